//! The `vector` dialect: values of several elements, of any rank, that a machine can work on at once.

mod attrs;
mod compute;
mod elements;
mod fold;
mod memory;
mod print;

pub use attrs::*;
pub use compute::*;
pub use elements::*;
pub use memory::*;
pub use print::*;
use terrace_ir::VectorType;
use terrace_ir::decl::prelude::*;

use crate::arith;

pub static DIALECT: Dialect = Dialect {
    ops: &[compute::OPS, elements::OPS, memory::OPS, print::OPS],
    attrs: &[attrs::ATTRS],
    materialize_constant: Some(arith::Constant::materialize),
    ..Dialect::new("vector")
};

const FIXED_VECTOR: TypeConstraint = TypeConstraint::new("a vector that is not scalable", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| !vector.is_scalable())
});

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
