//! The `arith` dialect: constants, and arithmetic on integers and floats, alone or in vectors and tensors.

mod attrs;
mod cast;
mod constant;
pub(crate) mod eval;
mod float;
pub(crate) mod fold;
mod integer;

pub use attrs::*;
pub use cast::*;
pub use constant::*;
pub use float::*;
pub use integer::*;
use terrace_ir::decl::Dialect;

/// The `arith` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[constant::OPS, integer::OPS, float::OPS, cast::OPS],
    attrs: &[attrs::ATTRS],
    materialize_constant: Some(Constant::materialize),
    ..Dialect::inlinable("arith")
};
