//! LLVM IR text: it is imported, printed, read back and exported.

#![no_main]

use terrace::llvm_text::{ExportOptions, export, import};
use terrace_fuzz::{assert_reads_back, attempt};

libfuzzer_sys::fuzz_target!(|text: &str| {
    attempt(|ctx| {
        let module = import(ctx, ctx.add_source("input", text))?;
        terrace::ir::verify(ctx, &module)?;
        assert_reads_back(ctx, &module);
        export(ctx, &module, &ExportOptions::default(), &mut String::new())
    });
});
