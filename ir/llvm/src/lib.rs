//! Terrace's LLVM dialect: what every other dialect lowers to, and all that the back ends read.

use terrace_ir::Context;
use terrace_ir::decl::Dialect;

pub static DIALECT: Dialect = Dialect::new("llvm");

/// Registers the dialects of this crate.
pub fn register(ctx: &mut Context) {
    ctx.register(&DIALECT);
}
