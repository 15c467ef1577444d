//! The `affine` dialect: index arithmetic as affine maps, and the loops, conditions and accesses built on them.

mod access;
mod application;
mod apply;
mod basis;
mod control;
mod control_syntax;
mod dma;
mod operands;
mod syntax;

pub use access::{Load, Prefetch, Store, VectorLoad, VectorStore};
pub use application::Application;
pub use apply::{Apply, Max, Min};
pub use basis::{DelinearizeIndex, LinearizeIndex};
pub use control::{For, If, Parallel, Yield};
pub use dma::{DmaStart, DmaWait, Element};
pub use operands::{is_only_dim, is_valid_dim, is_valid_symbol};
use terrace_ir::decl::Dialect;
use terrace_ir::interfaces::Inlinable;

use crate::arith;

/// The `affine` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[apply::OPS, control::OPS, access::OPS, dma::OPS, basis::OPS],
    materialize_constant: Some(arith::Constant::materialize),
    inlinable: Inlinable::WhereValid,
    ..Dialect::new("affine")
};
