//! MLIR text: it is read, printed and read back. Then it goes through random passes, or is compiled.

#![no_main]

use terrace_fuzz::{assert_reads_back, choices, compile, read, run_any_passes, text_target};

text_target!(|ctx, text| {
    let (mut module, mut rng) = (read(ctx, text)?, choices(text));
    assert_reads_back(ctx, &module);
    if rng.bool() { run_any_passes(ctx, &mut module, &mut rng) } else { compile(ctx, module, &mut rng) }
});
