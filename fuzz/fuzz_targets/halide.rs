//! Halide's lowered statements: they are imported, printed and read back.

#![no_main]

use terrace::halide::{Options, import};
use terrace::passes::Registry;
use terrace_fuzz::{assert_reads_back, text_target};

text_target!(|ctx, text| {
    let imported = import(ctx, &Registry::new(), ctx.add_source("input", text), &Options::default())?;
    assert_reads_back(ctx, &imported.module);
    Ok(())
});
