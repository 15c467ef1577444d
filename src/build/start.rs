//! An executable's `main`, which hands the program to the runtime. It is an object of its own, since the program may
//! have a function of that name too.

use terrace_dialect_llvm::linking::PROGRAM;
use terrace_ir::{Body, Context, Loc, Result};
use terrace_runtime::{FaultLocation, describe_program};

use crate::EntryResult;

/// `places` are those of the program's object.
pub(super) fn main_module(ctx: &Context, result: EntryResult, entry: Loc, places: &[(u64, Loc)]) -> Result<Body> {
    let location = |loc: Loc| {
        let at = loc.position(ctx)?;
        Some(FaultLocation { file: at.file.into(), line: at.line.into(), column: at.column.into() })
    };
    // Of a run of instructions from one op, only the end matters.
    let ends = places.chunk_by(|a, b| a.1 == b.1).filter_map(<[_]>::last).map(|&(end, loc)| (end, location(loc)));
    let description = describe_program(result.with_arguments(&[]), location(entry), ends);
    let escaped: String = description.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    let text = format!(
        r#"llvm.mlir.global private constant @description("{escaped}")
        llvm.mlir.global external constant @{PROGRAM}() : !llvm.ptr
        llvm.func @terrace_main(i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> i32
        llvm.func @main(%argc: i32, %argv: !llvm.ptr) -> i32 {{
          %table = llvm.mlir.addressof @{PROGRAM} : !llvm.ptr
          %description = llvm.mlir.addressof @description : !llvm.ptr
          %length = llvm.mlir.constant({length} : i64) : i64
          %status = llvm.call @terrace_main(%argc, %argv, %table, %description, %length)
              : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> i32
          llvm.return %status : i32
        }}"#,
        length = description.len()
    );
    crate::parse(ctx, "<main>", text)
}
