//! Terrace's dialects above the LLVM dialect: their ops, syntax, checks and folds. Rewrites are in `terrace-passes`.

pub mod affine;
pub mod arith;
pub mod asynchronous;
pub mod bufferization;
pub mod cf;
pub mod checked;
mod elementwise;
pub mod func;
pub mod gpu;
pub mod index;
pub mod linalg;
pub mod math;
pub mod memref;
pub mod mixed;
pub mod reassociation;
pub mod scf;
pub mod shape;
mod shaped;
pub mod slice;
pub mod tensor;
pub mod ub;
mod unsupported;
pub mod vector;
pub mod views;

use terrace_ir::Context;

/// Registers every dialect of this crate.
pub fn register(ctx: &mut Context) {
    ctx.list_unsupported(unsupported::DIALECTS);
    ctx.list_unsupported(unsupported::OPS);
    ctx.register(&affine::DIALECT);
    ctx.register(&arith::DIALECT);
    ctx.register(&asynchronous::DIALECT);
    ctx.register(&bufferization::DIALECT);
    ctx.register(&cf::DIALECT);
    ctx.register(&checked::DIALECT);
    ctx.register(&func::DIALECT);
    ctx.register(&gpu::DIALECT);
    ctx.register(&memref::DIALECT);
    ctx.register(&index::DIALECT);
    ctx.register(&linalg::DIALECT);
    ctx.register(&math::DIALECT);
    ctx.register(&scf::DIALECT);
    ctx.register(&shape::DIALECT);
    ctx.register(&tensor::DIALECT);
    ctx.register(&ub::DIALECT);
    ctx.register(&vector::DIALECT);
    ctx.register(&views::DIALECT);
}
