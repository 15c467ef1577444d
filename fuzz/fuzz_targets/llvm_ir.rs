//! LLVM IR text: it is imported, printed, read back and compiled.

#![no_main]

use terrace::llvm_text::import;
use terrace_fuzz::{assert_reads_back, choices, compile, text_target};

text_target!(|ctx, text| {
    let module = import(ctx, ctx.add_source("input", text))?;
    terrace::ir::verify(ctx, &module)?;
    assert_reads_back(ctx, &module);
    compile(ctx, module, &mut choices(text))
});
