//! The `vector` dialect: values of several elements, of any rank, that a machine can work on at once.

mod attrs;
mod compute;
mod contraction;
mod elements;
mod fold;
mod fold_reshape;
mod masks;
mod memory;
mod print;
mod reshape;
mod transfer;

pub use attrs::*;
pub use compute::*;
pub use contraction::*;
pub use elements::*;
pub use masks::*;
pub use memory::*;
pub use print::*;
pub use reshape::*;
use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;
use terrace_ir::{Dims, VectorType};
pub use transfer::*;

use crate::arith;

/// The `vector` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        compute::OPS,
        contraction::OPS,
        elements::OPS,
        masks::OPS,
        memory::OPS,
        print::OPS,
        reshape::OPS,
        transfer::OPS,
    ],
    attrs: &[attrs::ATTRS],
    materialize_constant: Some(arith::Constant::materialize),
    ..Dialect::inlinable("vector")
};

const FIXED_VECTOR: TypeConstraint = TypeConstraint::new("a vector that is not scalable", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| !vector.is_scalable())
});

const RANKED_VECTOR: TypeConstraint = TypeConstraint::new("a vector with at least one dimension", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| !vector.shape.is_empty())
});

const ROW_VECTOR: TypeConstraint = TypeConstraint::new("a vector with one dimension", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| vector.shape.len() == 1)
});

const MASK: TypeConstraint =
    TypeConstraint::new("a vector of i1", |ctx, ty| ty.as_vector(ctx).is_some_and(|vector| vector.element == Type::I1));

const ARRAY: TypeConstraint = TypeConstraint::new("a ranked memref or tensor", |ctx, ty| {
    ty.as_memref(ctx).is_some() || ty.as_tensor(ctx).is_some()
});

/// For each dimension of a vector, its size and whether that is scalable.
pub type Axes = SmallVec<[(i64, bool); 4]>;

/// The dimensions of a vector. Any other type has none.
pub fn axes(ctx: &Context, ty: Type) -> Axes {
    let pairs = |vector: &VectorType| vector.shape.iter().copied().zip(vector.scalable.iter().copied()).collect();
    ty.as_vector(ctx).map(pairs).unwrap_or_default()
}

/// The [`axes`] of a value's type.
pub fn axes_of(ctx: &Context, body: &Body, value: Value) -> Axes {
    axes(ctx, body.type_of(value))
}

/// The vector type with these dimensions.
pub fn vector_with(ctx: &Context, axes: impl IntoIterator<Item = (i64, bool)>, element: Type) -> Type {
    let (shape, scalable) = axes.into_iter().unzip();
    ctx.intern_type(TypeKind::Vector(VectorType { shape, scalable, element }))
}

/// The type of a value that its op declares to be a vector.
pub fn vector_of<'c>(ctx: &'c Context, body: &Body, value: Value) -> &'c VectorType {
    body.type_of(value).as_vector(ctx).expect("the value is declared to be a vector; verify the IR first")
}

/// The type that is left of a vector once `count` leading dimensions are indexed: its element, if all of them are.
pub fn without_leading(ctx: &Context, vector: &VectorType, count: usize) -> Type {
    if count >= vector.shape.len() {
        return vector.element;
    }
    let (shape, scalable) = (vector.shape[count..].into(), vector.scalable[count..].into());
    ctx.intern_type(TypeKind::Vector(VectorType { shape, scalable, element: vector.element }))
}

/// Every position in a shape, in row-major order. A shape with no dimension has one.
pub fn positions(shape: &[i64]) -> impl Iterator<Item = Dims> {
    std::iter::successors(Some(Dims::from_elem(0, shape.len())), |position| {
        let dim = (0..shape.len()).rfind(|&dim| position[dim] + 1 < shape[dim])?;
        let mut next = position.clone();
        next[dim] += 1;
        next[dim + 1..].fill(0);
        Some(next)
    })
}
