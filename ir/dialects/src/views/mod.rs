//! Linalg views: the buffers, ranges and strided views of 2019's `linalg`, and the ops on them.
//!
//! They share the prefix `linalg.` with [today's dialect](crate::linalg), and six of them share an op's name too. Those
//! are declared as `linalg.view_fill` and so on, and written `linalg.fill(...)`.

mod compute;
mod structure;
mod types;

pub(crate) use compute::namesake;
pub use compute::{Copy, Dot, Fill, Matmul, Matvec};
pub use structure::{BufferAlloc, BufferDealloc, BufferSize, Dim, Load, Range, Slice, Store, SubView, Transpose, View};
use terrace_ir::decl::Dialect;
pub use types::{BufferType, RangeType, ViewType, is_view_related};

/// The part of `linalg` that works on the views of 2019.
pub static DIALECT: Dialect =
    Dialect { ops: &[structure::OPS, compute::OPS], types: &[types::TYPES], ..Dialect::new("linalg") };
