//! Constraints on the types of operands and results, and rules that derive one type from another.

use crate::{Context, Type, TypeKind};

/// A kind of type, with the words that an error uses for it.
#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// Completes "must be ...".
    pub description: &'static str,
    pub accepts: fn(&Context, Type) -> bool,
}

impl TypeConstraint {
    pub const fn new(description: &'static str, accepts: fn(&Context, Type) -> bool) -> Self {
        Self { description, accepts }
    }
}

/// The element of a vector or tensor; any other type itself.
pub fn scalar_of(ctx: &Context, ty: Type) -> Type {
    if ty.is_memref(ctx) { ty } else { ty.element_or_self(ctx) }
}

fn is_signless_or_index(ctx: &Context, ty: Type) -> bool {
    ty == Type::INDEX || ty.is_signless_int(ctx)
}

pub const ANY: TypeConstraint = TypeConstraint::new("any type", |_, _| true);
pub const INTEGER: TypeConstraint = TypeConstraint::new("an integer", |ctx, ty| ty.int_width(ctx).is_some());
pub const SIGNLESS_INT: TypeConstraint = TypeConstraint::new("a signless integer", |ctx, ty| ty.is_signless_int(ctx));
pub const INT_OR_INDEX: TypeConstraint = TypeConstraint::new("a signless integer or index", is_signless_or_index);
pub const FLOAT: TypeConstraint = TypeConstraint::new("a float", |ctx, ty| ty.is_float(ctx));
pub const FUNCTION: TypeConstraint = TypeConstraint::new("a function type", |ctx, ty| ty.as_function(ctx).is_some());
pub const VECTOR: TypeConstraint = TypeConstraint::new("a vector", |ctx, ty| ty.as_vector(ctx).is_some());
pub const TENSOR: TypeConstraint = TypeConstraint::new("a ranked tensor", |ctx, ty| ty.as_tensor(ctx).is_some());
pub const ANY_TENSOR: TypeConstraint = TypeConstraint::new("a tensor", |ctx, ty| ty.is_tensor(ctx));
pub const MEMREF: TypeConstraint = TypeConstraint::new("a ranked memref", |ctx, ty| ty.as_memref(ctx).is_some());
pub const ANY_MEMREF: TypeConstraint = TypeConstraint::new("a memref", |ctx, ty| ty.is_memref(ctx));

pub const BOOL_LIKE: TypeConstraint =
    TypeConstraint::new("i1, or a vector or tensor of it", |ctx, ty| scalar_of(ctx, ty) == Type::I1);
pub const INT_LIKE: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a vector or tensor of them", |ctx, ty| {
        is_signless_or_index(ctx, ty) || is_signless_or_index(ctx, scalar_of(ctx, ty))
    });
pub const FLOAT_LIKE: TypeConstraint = TypeConstraint::new("a float, or a vector or tensor of floats", |ctx, ty| {
    ty.is_float(ctx) || scalar_of(ctx, ty).is_float(ctx)
});

/// The rule for a value that has another's type.
pub fn same(_: &Context, ty: Type) -> Option<Type> {
    Some(ty)
}

/// The rule for an element of a vector, tensor or memref.
pub fn element_of(ctx: &Context, ty: Type) -> Option<Type> {
    ty.element(ctx)
}

/// The rule for `i1` in the shape of another value.
pub fn bool_like(ctx: &Context, ty: Type) -> Option<Type> {
    let shaped = matches!(ty.kind(ctx), TypeKind::Vector(_) | TypeKind::Tensor(_) | TypeKind::UnrankedTensor(_));
    Some(if shaped { ty.with_element(ctx, Type::I1) } else { Type::I1 })
}
