//! The `tensor` dialect: making, reading and reshaping arrays that are values. An op that "changes" a tensor gives a
//! new one; bufferization decides where that can reuse the old one's memory.

mod create;
mod elements;
mod metadata;
mod reshape;
mod slices;

pub use create::{Concat, Empty, FromElements, Generate, Pad, Splat, Yield};
pub use elements::{Extract, Gather, Insert, Scatter};
pub use metadata::{Bitcast, Cast, Dim, Rank};
pub use reshape::{CollapseShape, ExpandShape, Reshape};
pub use slices::{ExtractSlice, InsertSlice, ParallelInsertSlice, dropped_dims};
use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, TensorType};

use crate::arith;

/// The `tensor` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[create::OPS, elements::OPS, metadata::OPS, reshape::OPS, slices::OPS],
    materialize_constant: Some(arith::Constant::materialize),
    ..Dialect::inlinable("tensor")
};

/// The type of a value that the verifier has found to be a ranked tensor.
#[track_caller]
pub fn ranked<'c>(ctx: &'c Context, body: &Body, value: Value) -> &'c TensorType {
    body.type_of(value).as_tensor(ctx).expect("the value is a ranked tensor; verify the IR first")
}

/// A tensor type with the element type and encoding of `like`.
pub fn reshaped(ctx: &Context, like: &TensorType, shape: &[i64]) -> Type {
    ctx.intern_type(TypeKind::Tensor(TensorType { shape: shape.into(), ..like.clone() }))
}

/// Whether the type is ranked and gives every size.
pub fn is_static(ctx: &Context, ty: Type) -> bool {
    ty.shape(ctx).is_some_and(|shape| !shape.contains(&DYNAMIC))
}

/// Whether a constant's elements can be this integer or float.
fn is_number(ctx: &Context, attr: Attr) -> bool {
    matches!(attr.kind(ctx), AttrKind::Int(..) | AttrKind::Float(..))
}

/// The op's result filled with one number, if its shape is static.
fn filled_result(ctx: &Context, body: &Body, op: Op, number: Attr) -> Option<Folded> {
    let ty = body.type_of(body.result(op, 0));
    (is_static(ctx, ty) && is_number(ctx, number)).then(|| ctx.splat(ty, number).into())
}
