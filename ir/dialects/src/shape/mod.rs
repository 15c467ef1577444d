//! The `shape` dialect: computing with the shapes of arrays, and stating what must hold of them.
//!
//! A shape is a `!shape.shape` or an extent tensor (`tensor<?xindex>`), and a size is a `!shape.size` or an `index`.
//! Only the dialect's own types can hold an error, so an op that is given one of them must return one.

mod constraints;
mod library;
mod shapes;
mod sizes;

pub use constraints::{Assuming, AssumingAll, AssumingYield, ConstWitness, CstrBroadcastable, CstrEq, CstrRequire};
pub use library::{Func, FunctionLibrary, Return};
pub use shapes::{
    Any, Broadcast, Concat, ConstShape, DebugPrint, FromExtentTensor, FromExtents, IsBroadcastable, Max, Meet, Min,
    Print, ShapeEq, ShapeOf, SplitAt, ToExtentTensor, ValueAsShape, ValueOf, WithShape,
};
pub use sizes::{Add, ConstSize, Dim, Div, GetExtent, IndexToSize, Mul, NumElements, Rank, Reduce, SizeToIndex, Yield};
use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, Dims};

use crate::arith;

/// The `shape` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[constraints::OPS, library::OPS, shapes::OPS, sizes::OPS],
    types: &[TYPES],
    materialize_constant: Some(materialize),
    verify_attr: Some(library::verify_attr),
    ..Dialect::inlinable("shape")
};

types! {
    /// A list of sizes, or an error.
    ShapeType = "shape.shape";

    /// A number of elements, or an error.
    SizeType = "shape.size";

    /// A value together with its shape.
    ValueShapeType = "shape.value_shape";

    /// Evidence that a constraint holds. It orders code after a check, and is nothing at run time.
    WitnessType = "shape.witness";
}

fn shape_type(ctx: &Context) -> Type {
    ShapeType::get(ctx)
}

fn size_type(ctx: &Context) -> Type {
    SizeType::get(ctx)
}

fn value_shape_type(ctx: &Context) -> Type {
    ValueShapeType::get(ctx)
}

fn witness_type(ctx: &Context) -> Type {
    WitnessType::get(ctx)
}

fn is_extent_tensor(ctx: &Context, ty: Type) -> bool {
    ty.as_tensor(ctx).is_some_and(|tensor| tensor.shape.len() == 1 && tensor.element == Type::INDEX)
}

fn is_shape(ctx: &Context, ty: Type) -> bool {
    is_extent_tensor(ctx, ty) || ty == shape_type(ctx)
}

fn is_size(ctx: &Context, ty: Type) -> bool {
    ty == Type::INDEX || ty == size_type(ctx)
}

/// Whether a value of the type can be an error instead of a shape or a size.
pub fn can_be_error(ctx: &Context, ty: Type) -> bool {
    [shape_type(ctx), size_type(ctx), value_shape_type(ctx)].contains(&ty)
}

const SHAPE: TypeConstraint = TypeConstraint::new("'!shape.shape' or a tensor of indices of rank 1", is_shape);
const SIZE: TypeConstraint = TypeConstraint::new("'!shape.size' or index", is_size);
const SHAPED: TypeConstraint = TypeConstraint::new("a tensor, memref or vector", |ctx, ty| {
    ty.is_tensor(ctx) || ty.is_memref(ctx) || ty.as_vector(ctx).is_some()
});

fn verify_passes_errors_on(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let result = body.type_of(body.result(op, 0));
    let gets_errors = body.operands(op).iter().any(|&operand| can_be_error(ctx, body.type_of(operand)));
    let wanted = if result == Type::INDEX { "!shape.size" } else { "!shape.shape" };
    let fits = !gets_errors || can_be_error(ctx, result);
    ensure!(fits, body, op, "may be given an error, so it must return '{wanted}', not '{}'", result.display(ctx));
    Ok(())
}

/// Whether the type can be that of a shape of this rank.
fn admits_rank(ctx: &Context, ty: Type, rank: i64) -> bool {
    rank == DYNAMIC || ty.shape(ctx).is_none_or(|shape| shape == [DYNAMIC] || shape == [rank])
}

fn extents_attr(ctx: &Context, extents: &[i64]) -> Attr {
    let elements: Vec<_> = extents.iter().map(|&extent| ctx.int(Type::INDEX, extent)).collect();
    ctx.dense(ctx.tensor_type(&[extents.len() as i64], Type::INDEX), &elements)
}

fn extents_of(ctx: &Context, attr: Attr) -> Option<Dims> {
    let dense = attr.as_dense(ctx)?;
    (0..dense.ty().element_count(ctx)? as usize).map(|index| dense.get(ctx, index).as_i64(ctx)).collect()
}

/// The extents of a constant shape, unless one stands for an unknown size.
fn known_extents(ctx: &Context, constant: Option<Attr>) -> Option<Dims> {
    extents_of(ctx, constant?).filter(|extents| !extents.contains(&DYNAMIC))
}

/// A constant for `result`, if its type can be a constant's.
fn folded_shape(ctx: &Context, body: &Body, result: Value, extents: &[i64]) -> Option<Folded> {
    let fits = body.type_of(result).shape(ctx).is_none_or(|shape| shape == [extents.len() as i64]);
    fits.then(|| extents_attr(ctx, extents).into())
}

fn materialize(b: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
    let ctx = b.ctx;
    if is_shape(ctx, ty) && value.as_dense(ctx).is_some() {
        Some(ConstShape::emit(b, ty, value))
    } else if ty == size_type(ctx) {
        Some(ConstSize::emit(b, value.as_i64(ctx)?))
    } else if ty == witness_type(ctx) {
        Some(ConstWitness::emit(b, value.as_bool()?))
    } else {
        arith::Constant::materialize(b, value, ty)
    }
}
