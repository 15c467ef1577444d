//! What the export's options and threads change, and what they must not.

use terrace_backend_llvm_text::{ExportOptions, export};
use terrace_ir::{Context, ParseOptions};

fn exported(text: &str, threading: bool, adjust: impl FnOnce(&mut ExportOptions)) -> String {
    let (mut ctx, mut options, mut out) = (Context::new(), ExportOptions::default(), String::new());
    terrace_dialect_llvm::register(&mut ctx);
    ctx.set_threading(threading);
    adjust(&mut options);
    let module = terrace_ir::parse(&ctx, ctx.add_source("in.mlir", text), ParseOptions::default()).unwrap();
    terrace_ir::verify(&ctx, &module).unwrap();
    export(&ctx, &module, &options, &mut out).unwrap();
    out
}

#[test]
fn pieces_share_structs_declarations_and_metadata_at_any_thread_count() {
    let function = |number| {
        format!(
            "llvm.func @f{number}(%p: !llvm.ptr, %s: !llvm.struct<\"s\", (f32)>) {{
               %0 = llvm.extractvalue %s[0] : !llvm.struct<\"s\", (f32)>
               %1 = llvm.intr.exp(%0) : (f32) -> f32
               llvm.store %1, %p {{nontemporal}} : f32, !llvm.ptr
               llvm.return
             }}\n"
        )
    };
    let text: String = (0..5000).map(function).collect();
    let [serial, parallel] = [false, true].map(|threading| exported(&text, threading, |_| ()));
    assert!(serial == parallel);
    for (part, count) in [("%s = type", 1), ("declare float @llvm.exp.f32", 1), ("!nontemporal !0\n", 5000)] {
        assert_eq!(serial.matches(part).count(), count, "{part}");
    }
}

#[test]
fn older_versions_get_their_own_spelling() {
    let text = "llvm.func @f(%n: i32, %x: f32) -> f32 {
                  %wide = llvm.zext nneg %n : i32 to i64
                  %slot = llvm.alloca %wide x i8 : (i64) -> !llvm.ptr
                  llvm.intr.lifetime.start %slot : !llvm.ptr
                  %y = llvm.intr.tan(%x) : (f32) -> f32
                  llvm.return %y : f32
                }";
    let [old, new] = [16, 22].map(|version| exported(text, false, |options| options.llvm_version = version));
    for (in_old, in_new) in
        [("zext i32", "zext nneg i32"), ("start.p0(i64 -1, ptr %", "start.p0(ptr %"), ("@tanf(", "@llvm.tan.f32(")]
    {
        assert!(old.contains(in_old) && !old.contains(in_new), "{old}");
        assert!(new.contains(in_new) && !new.contains(in_old), "{new}");
    }
}

#[test]
fn locations_are_written_on_request() {
    let text = "llvm.func @f() {\n  llvm.return\n}";
    assert!(!exported(text, false, |_| ()).contains("!dbg"));
    let located = exported(text, false, |options| options.debug_locations = true);
    assert!(
        located.contains("!DILocation(line: 2, column: 3,") && located.contains("filename: \"in.mlir\""),
        "{located}"
    );
}
