//! Terrace's dialects above the LLVM dialect: their ops, syntax, checks and folds. Rewrites are in `terrace-passes`.

pub mod arith;
pub mod cf;
pub mod func;
pub mod mixed;
pub mod scf;
pub mod ub;

use terrace_ir::Context;

/// Registers every dialect of this crate.
pub fn register(ctx: &mut Context) {
    ctx.register(&arith::DIALECT);
    ctx.register(&cf::DIALECT);
    ctx.register(&func::DIALECT);
    ctx.register(&scf::DIALECT);
    ctx.register(&ub::DIALECT);
}
