//! MLIR text: it is read, printed, read back and compiled.

#![no_main]

use terrace_fuzz::{assert_reads_back, attempt, compile, read};

libfuzzer_sys::fuzz_target!(|text: &str| {
    attempt(|ctx| {
        let module = read(ctx, text)?;
        assert_reads_back(ctx, &module);
        compile(ctx, module, text.len() % 2 == 0)
    });
});
