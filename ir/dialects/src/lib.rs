//! Terrace's dialects above the LLVM dialect: their ops, syntax, checks and folds. Rewrites are in `terrace-passes`.

pub mod func;
pub mod mixed;

use terrace_ir::Context;

/// Registers every dialect of this crate.
pub fn register(ctx: &mut Context) {
    ctx.register(&func::DIALECT);
}
