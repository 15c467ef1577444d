//! Terrace's LLVM dialect: what every other dialect lowers to, and all that the back ends read.
//!
//! Ops, types and attributes are at the top level, and intrinsics in [`intr`]. [`build`] has short ways to create the
//! ops that lowerings need most, and [`DataLayout`] gives sizes and alignments.

mod attrs;
pub mod build;
pub mod dlti;
pub mod intr;
mod layout;
#[doc(hidden)]
pub mod linking;
pub mod nvvm;
mod ops;
mod optimize;
mod types;
mod verify;

pub use attrs::*;
pub use layout::{Alignment, DataLayout, PointerLayout};
pub use ops::*;
use terrace_ir::Context;
use terrace_ir::decl::Dialect;
pub use types::*;

/// The `llvm` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        ops::aggregates::OPS,
        ops::arithmetic::OPS,
        ops::calls::OPS,
        ops::constants::OPS,
        ops::control::OPS,
        ops::function::OPS,
        ops::globals::OPS,
        ops::memory::OPS,
        intr::debug::OPS,
        intr::math::OPS,
        intr::memory::OPS,
        intr::predicated::OPS,
        intr::system::OPS,
        intr::vector::OPS,
    ],
    types: &[types::TYPES],
    attrs: &[
        attrs::debug::ATTRS,
        attrs::enums::ATTRS,
        attrs::loops::ATTRS,
        attrs::metadata::ATTRS,
        attrs::symbols::ATTRS,
    ],
    materialize_constant: Some(ops::constants::materialize),
    verify_attr: Some(verify::globals::dialect_attr),
    ..Dialect::inlinable("llvm")
};

/// Registers the dialects of this crate.
pub fn register(ctx: &mut Context) {
    ctx.register(&DIALECT);
    ctx.register(&dlti::DIALECT);
    ctx.register(&nvvm::DIALECT);
}
