//! Older MLIR text: what it is upgraded to must be read as today's.

#![no_main]

use terrace_fuzz::{read, text_target};

text_target!(|ctx, text| {
    // Its error is the one that suggests upgrading.
    let _ = terrace::parse(ctx, "input", text);
    let upgraded = terrace::upgrade(ctx, "input", text)?.text;
    read(ctx, &upgraded).unwrap_or_else(|error| panic!("{}in\n{upgraded}", error.render(ctx)));
    Ok(())
});
