//! The `linalg` dialect: whole-array computations on tensors or memrefs.
//!
//! Most ops are [structured](terrace_ir::interfaces::Structured): a nest of loops, an indexing map for each operand and
//! a block that computes one element. [`Generic`] spells these out, a named op gets them from its declaration, and
//! [`LoopNest`] reads them from any.

mod attrs;
mod composite;
mod contraction;
mod definition;
mod generic;
mod named;
mod nest;
mod pack;
mod primitives;
mod scalar;
mod syntax;

pub use attrs::{Cast, CastAttr, Function, FunctionAttr, IteratorTypeAttr, WinogradSize};
pub(crate) use attrs::{IteratorName, iterator_name, iterators_from_names};
pub use composite::{Softmax, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform};
pub use definition::{build_named, has_default_maps};
pub use generic::{Generic, Index, Yield};
pub use named::*;
pub use nest::{LoopNest, is_projected_permutation};
pub use pack::{Pack, Tiling, Unpack};
pub use primitives::{Broadcast, Map, Reduce, Transpose};
use terrace_ir::decl::Dialect;

/// The `linalg` dialect, on tensors and memrefs.
pub static DIALECT: Dialect = Dialect {
    ops: &[generic::OPS, named::OPS, primitives::OPS, pack::OPS, composite::OPS],
    attrs: &[attrs::ATTRS],
    materialize_constant: Some(crate::arith::Constant::materialize),
    ..Dialect::inlinable("linalg")
};
