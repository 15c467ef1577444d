//! The text of a pipeline: what it displays as must be read as the same, and it must run or get a diagnostic.

#![no_main]

use terrace::passes::{Pipeline, Registry};
use terrace_fuzz::{read, text_target};

text_target!(|ctx, text| {
    let registry = Registry::new();
    let pipeline = Pipeline::parse(&registry, text)?;
    let shown = pipeline.to_string();
    assert_eq!(Pipeline::parse(&registry, &shown).map(|again| again.to_string()), Ok(shown));
    pipeline.run(ctx, &mut read(ctx, include_str!("../../examples/primes.mlir"))?)
});
