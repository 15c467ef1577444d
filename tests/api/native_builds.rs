//! `terrace build`: executables, and libraries that C and Python call.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::{Finished, binary, finish};

const BACKENDS: [&str; 2] = ["--backend=cranelift", "--backend=llvm"];
const KERNELS: &str = include_str!("../native/kernels.mlir");

/// A target's flag, its C compiler, and the command that runs `program` on the plainest of its processors.
const MACHINES: [(&str, &str, &[&str]); 2] = [
    ("--target=x86_64-linux-gnu", "cc", &["qemu-x86_64", "-cpu", "qemu64,-pni", "program"]),
    ("--target=aarch64-linux-gnu", "aarch64-linux-gnu-gcc", &["qemu-aarch64", "program"]),
];

/// A working folder, whose name needs quoting.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("-a b,c").tempdir().unwrap());
        files.iter().for_each(|(name, text)| std::fs::write(folder.0.path().join(name), text).unwrap());
        folder
    }

    fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn run(&self, words: &[&str]) -> Finished {
        finish(Command::new(words[0]).args(&words[1..]).current_dir(&self.0), "")
    }

    fn build(&self, flags: &[&str], module: &str) -> Finished {
        finish(binary().arg("build").args(flags).current_dir(&self.0).env("TMPDIR", self.0.path()), module)
    }
}

#[test]
fn an_executable_ends_as_a_run_does() {
    let programs: [(&[&str], &str); 4] = [
        (&["-e", "half"], "func.func @half() -> f32 { %0 = arith.constant 0.5 : f32 return %0 : f32 }"),
        (&[], "llvm.func @main(%argc: i32, %argv: !llvm.ptr) -> i32 { llvm.return %argc : i32 }"),
        (
            &[],
            "func.func @printNewline() { return }
             func.func @main() {
               %no = arith.constant false
               vector.print %no : i1
               cf.assert %no, \"it is not so\"
               return
             }",
        ),
        (
            &[],
            "llvm.func @main() {
               %address = llvm.mlir.constant(8 : i64) : i64
               %wild = llvm.inttoptr %address : i64 to !llvm.ptr
               llvm.store volatile %address, %wild : i64, !llvm.ptr
               llvm.return
             }",
        ),
    ];
    let folder = Folder::with(&[]);
    let ending = |end: Finished| (end.status, end.stdout, end.stderr.lines().next().map(String::from));
    for (flags, program) in programs {
        for backend in BACKENDS {
            folder.build(&[flags, &[backend, "-o=-program"]].concat(), program).output();
            let run = crate::terrace(&[&["run", backend], flags, &["--", "a", "b"]].concat(), program);
            assert_eq!(ending(folder.run(&["./-program", "a", "b"])), ending(run), "{backend}: {program}");
        }
    }
}

#[test]
fn a_build_is_reproducible_and_a_failed_one_keeps_the_old_file() {
    let (folders, program) = ([(); 2].map(|()| Folder::with(&[])), include_str!("../../examples/primes.mlir"));
    for backend in BACKENDS {
        folders[0].build(&[backend, "-o", "program"], program).output();
        folders[1].build(&[backend, "-o", "other", "--mlir-disable-threading"], program).output();
        let unlinkable = "func.func private @absent()\nfunc.func @main() { call @absent() : () -> () return }";
        folders[0]
            .build(&[backend, "-o", "program"], unlinkable)
            .fails(1, "<stdin>:2:21: error: 'absent' is used here");
        assert!(folders[0].read("program") == folders[1].read("other"), "{backend}");
    }
}

#[test]
fn wrong_flags_are_refused() {
    let folder = Folder::with(&[]);
    let build = |flags: &[&str]| folder.build(flags, "func.func @main() { return }");
    build(&[]).fails(2, "name a file for it with '-o'");
    build(&["--target=x86_64-pc-windows-msvc"]).fails(2, "Terrace builds for x86_64");
    build(&["--target=aarch64-linux-gnu", "-o", "program"]).fails(2, "use '--emit obj'");
    build(&["--cpu=abacus", "--emit=clif"]).fails(1, "no processor 'abacus'");
    assert!(build(&["--cpu=x86-64-v3", "--emit=clif"]).output().contains("function %main()"));
    assert!(build(&["--cpu=native", "--emit=llvm"]).output().contains("define void @_mlir_ciface_main()"));
}

#[test]
fn an_executable_finds_its_shared_libraries() {
    let folder = Folder::with(&[]);
    let library = "func.func @seven() -> i64 { %0 = arith.constant 7 : i64 vector.print %0 : i64 return %0 : i64 }";
    folder.build(&["--emit=shared", "-o", "./-lib.so"], library).output();
    let program = "func.func private @seven() -> i64
                   func.func @main() -> i64 { %0 = call @seven() : () -> i64 return %0 : i64 }";
    folder.build(&["-shared-libs=-lib.so,libmlir_runner_utils.so", "-o", "program"], program).output();
    assert_eq!(finish(&mut Command::new(folder.0.path().join("program")), "").output(), "7\n7\n");
}

#[test]
fn c_and_python_call_a_library() {
    let callers =
        [("caller.c", include_str!("../native/caller.c")), ("caller.py", include_str!("../native/caller.py"))];
    let folder = Folder::with(&callers);
    folder.build(&["--emit=header", "-o", "kernels.h"], KERNELS).output();
    let clang = terrace::llvm_text::Clang::find().unwrap();
    folder.run(&[clang.path().to_str().unwrap(), "-Wall", "-Werror", "-fsyntax-only", "-xc++", "kernels.h"]).output();
    for backend in BACKENDS {
        folder.build(&[backend, "-O1", "--emit=obj", "-o", "kernels.o"], KERNELS).output();
        folder.build(&[backend, "--emit=shared", "-o", "libkernels.so"], KERNELS).output();
        for library in ["kernels.o", "./libkernels.so"] {
            folder
                .run(&["cc", "-Wall", "-Werror", "-Wl,--fatal-warnings", "caller.c", library, "-o", "caller"])
                .output();
            let finished = folder.run(&["./caller"]);
            finished.fails(1, "<stdin>:30:15: error: division by zero");
            assert_eq!(finished.stdout, "1 20 4 60\n5 16 4\n2.5 1 0\n3 2\n", "{backend} {library}");
        }
        assert_eq!(folder.run(&["python3", "caller.py"]).output(), "done\n");
    }
}

#[test]
fn c_links_the_runtime_and_may_replace_a_part_of_it() {
    let module = "func.func private @fetch(memref<f32>) attributes {llvm.emit_c_interface}
                  func.func @show() {
                    %cell = memref.alloca() : memref<f32>
                    call @fetch(%cell) : (memref<f32>) -> ()
                    %value = memref.load %cell[] : memref<f32>
                    vector.print %value : f32
                    return
                  }";
    let caller = r#"#include <stdio.h>
                    #include "show.h"
                    void _mlir_ciface_fetch(terrace_memref_0d_f32 *cell) { *cell->aligned = 1.5; }
                    void printNewline(void) { puts("!"); }
                    int main(void) { show(); }"#;
    let folder = Folder::with(&[("caller.c", caller)]);
    folder.build(&["--emit=runtime", "-o", "libterrace_runtime.a"], "").output();
    folder.build(&["--emit=header", "-o", "show.h"], module).output();
    for backend in BACKENDS {
        folder.build(&[backend, "--emit=obj", "-o", "show.o"], module).output();
        folder.run(&["cc", "caller.c", "show.o", "libterrace_runtime.a", "-lm", "-Wl,-S", "-o", "caller"]).output();
        assert_eq!(folder.run(&["./caller"]).output(), "1.5!\n");
    }
}

/// Builds the module for each machine on each back end, links it with the C files, and checks what it prints.
fn check_everywhere(folder: &Folder, module: &str, c_files: &[&str], expected: &str) {
    for (target, compiler, run) in MACHINES {
        let mut link = vec![compiler, "-static", "-o", "program", "module.o"];
        if !c_files.is_empty() {
            folder.run(&[&[compiler, "-w", "-c", "-o", "caller.o"], c_files].concat()).output();
            link.push("caller.o");
        }
        link.push("-lm");
        for backend in BACKENDS {
            folder.build(&[backend, target, "--emit=obj", "-o", "module.o"], module).output();
            folder.run(&link).output();
            assert_eq!(folder.run(run).output(), expected, "{backend} {target}");
        }
    }
}

#[test]
fn an_object_runs_on_the_plainest_processor_of_each_architecture() {
    let module = include_str!("../native/portable.mlir");
    let expected = crate::terrace(&["run", "-entry-point-result=exit"], module).output();
    check_everywhere(&Folder::with(&[]), module, &[], &expected);
}

/// A type, the header's name for it, and the C expressions for its parts.
const STRUCTS: [(&str, &str, &str); 16] = [
    ("!llvm.struct<(i8)>", "terrace_struct1_i8", ".f0"),
    ("!llvm.struct<(i32, f32)>", "terrace_struct2_i32_f32", ".f0 .f1"),
    ("!llvm.struct<(f32, f32, f32)>", "terrace_struct3_f32_f32_f32", ".f0 .f1 .f2"),
    ("!llvm.struct<(f64, i16, i8)>", "terrace_struct3_f64_i16_i8", ".f0 .f1 .f2"),
    ("!llvm.struct<(i32, f64)>", "terrace_struct2_i32_f64", ".f0 .f1"),
    ("!llvm.struct<(ptr, i64)>", "terrace_struct2_ptr_i64", ".f0 .f1"),
    ("!llvm.struct<(ptr, ptr, i64)>", "terrace_struct3_ptr_ptr_i64", ".f0 .f1 .f2"),
    ("!llvm.struct<(array<2 x f64>, struct<(f64, f64)>)>", "terrace_struct2_2xf64_struct2_f64_f64", ".f0 .f1"),
    ("!llvm.struct<(array<5 x f32>)>", "terrace_struct1_5xf32", ".f0"),
    ("!llvm.struct<(array<11 x i8>)>", "terrace_struct1_11xi8", ".f0"),
    ("!llvm.struct<packed (i8, i32)>", "terrace_packed2_i8_i32", ".f0 .f1"),
    ("!llvm.struct<(vector<4xf32>)>", "terrace_struct1_vector_4_f32", ".f0"),
    ("!llvm.struct<(vector<4xf32>, vector<2xi64>)>", "terrace_struct2_vector_4_f32_vector_2_i64", ".f0 .f1"),
    ("!llvm.struct<(i128)>", "terrace_struct1_i128", ".f0"),
    ("!llvm.array<3 x i16>", "terrace_struct1_3xi16", ".f0"),
    ("i128", "__int128_t", ""),
];

/// `take_N` swaps a struct with C's `given`, and `pass_N` has C's `echo_N` do that. Before the struct come enough
/// integers and floats to leave all, one or none of the registers, and after it one more of each.
#[test]
fn structs_pass_as_c_passes_them() {
    let mut module = String::from("llvm.mlir.global external @given() : i8\nllvm.mlir.global external @seen() : i8\n");
    let mut c = String::from(
        r#"#include <stdio.h>
           #include <string.h>
           #include "module.h"
           _Alignas(16) char given[64], seen[96];
           #define CHECK(n, a, b) if (memcmp(&(a), &(b), sizeof(a))) printf("%d: %s differs\n", n, #a);
           #define TAIL(n) if (*(int64_t *)(seen + 64) != 77 || *(double *)(seen + 72) != 2.5) printf("%d: tail\n", n);
           "#,
    );
    let mut main = String::new();
    let cases = STRUCTS.iter().flat_map(|shape| [(0, 0), (5, 7), (7, 6), (9, 8)].map(|before| (shape, before)));
    for (n, ((ty, c_type, parts), (ints, floats))) in cases.enumerate() {
        let before = |int: &str, float: &str| int.repeat(ints) + &float.repeat(floats);
        let named = |prefix: &str, ty: &str, count| {
            String::from_iter((0..count).map(|i| ty.replace('#', &format!("{prefix}{i}"))))
        };
        let (types, values) = (before("i64, ", "f64, "), before("%i, ", "%f, "));
        let parameters = named("%i", "#: i64, ", ints) + &named("%f", "#: f64, ", floats);
        let places = "%given = llvm.mlir.addressof @given : !llvm.ptr %seen = llvm.mlir.addressof @seen : !llvm.ptr";
        writeln!(
            module,
            "llvm.func @take_{n}({parameters}%s: {ty}, %i: i64, %f: f64) -> {ty} {{ {places}
               llvm.store %s, %seen : {ty}, !llvm.ptr
               %int = llvm.getelementptr %seen[64] : (!llvm.ptr) -> !llvm.ptr, i8
               %float = llvm.getelementptr %seen[72] : (!llvm.ptr) -> !llvm.ptr, i8
               llvm.store %i, %int : i64, !llvm.ptr
               llvm.store %f, %float : f64, !llvm.ptr
               %r = llvm.load %given : !llvm.ptr -> {ty}
               llvm.return %r : {ty} }}
             llvm.func @echo_{n}({types}{ty}, i64, f64) -> {ty}
             llvm.func @pass_{n}(%at: !llvm.ptr, %i: i64, %f: f64) {{
               %s = llvm.load %at : !llvm.ptr -> {ty}
               %r = llvm.call @echo_{n}({values}%s, %i, %f) : ({types}{ty}, i64, f64) -> {ty}
               llvm.store %r, %at : {ty}, !llvm.ptr
               llvm.return }}"
        )
        .unwrap();
        let (zeros, parameters) =
            (before("0, ", "0, "), named("i", "int64_t #, ", ints) + &named("f", "double #, ", floats));
        let check = |part| {
            format!("CHECK({n}, (*(T{n} *)seen){part}, sent{part}) CHECK({n}, got{part}, (*(T{n} *)given){part})")
        };
        let checks = parts.split(' ').map(check).collect::<String>() + &format!("TAIL({n}) memset(seen, 0, 96);");
        writeln!(
            c,
            "typedef {c_type} T{n};
             T{n} echo_{n}({parameters}T{n} s, int64_t i, double f) {{
               *(T{n} *)seen = s, *(int64_t *)(seen + 64) = i, *(double *)(seen + 72) = f;
               return *(T{n} *)given; }}",
        )
        .unwrap();
        writeln!(
            main,
            "{{ T{n} sent, got; memcpy(&sent, given + 16, sizeof sent);
                got = take_{n}({zeros}sent, 77, 2.5); {checks}
                got = sent, pass_{n}(&got, 77, 2.5); {checks} }}"
        )
        .unwrap();
    }
    write!(c, "int main(void) {{ for (int i = 0; i < 64; i++) given[i] = i + 1; {main} puts(\"done\"); }}").unwrap();
    let folder = Folder::with(&[("caller.c", &c)]);
    folder.build(&["--emit=header", "-o", "module.h"], &module).output();
    check_everywhere(&folder, &module, &["caller.c"], "done\n");
}

#[test]
fn a_matrix_product_links_to_the_runtime_from_an_object_and_from_llvm_ir() {
    let module = "func.func @square(%a: memref<40x40xf32>, %c: memref<40x40xf32>) {
                    linalg.matmul ins(%a, %a : memref<40x40xf32>, memref<40x40xf32>) outs(%c : memref<40x40xf32>)
                    return
                  }";
    let caller =
        "void square(float *, float *, long, long, long, long, long, float *, float *, long, long, long, long, long);
                  float a[1600] = {[1] = 2, [42] = 3}, c[1600];
                  int main(void) { square(a, a, 0, 40, 40, 40, 1, c, c, 0, 40, 40, 40, 1); return c[2]; }";
    let folder = Folder::with(&[("main.c", caller)]);
    folder.build(&["--emit=runtime", "-o", "runtime.a"], "").output();
    folder.build(&["--emit=obj", "-o", "square.o"], module).output();
    let lowered = crate::terrace(&["opt", "--lower-to-llvm"], module).output();
    assert!(lowered.contains("@terrace_contract_f32"));
    let text = crate::terrace(&["translate", "--mlir-to-llvmir"], lowered).output();
    std::fs::write(folder.0.path().join("square.ll"), text).unwrap();
    let clang = terrace::llvm_text::Clang::find().unwrap();
    for code in ["square.o", "square.ll"] {
        let link =
            [&clang.path().to_string_lossy(), "main.c", code, "runtime.a", "-lm", "-Wl,--gc-sections", "-o", "program"];
        folder.run(&link).output();
        assert_eq!(folder.run(&["./program"]).status, Some(6), "{code}");
    }
}
