//! Constraints on the types of operands and results, and rules that derive one type from another.

use crate::{Context, Type, TypeKind};

/// A kind of type, with the words that an error uses for it.
#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// Completes "must be ...".
    pub description: &'static str,
    /// Whether a type is of this kind.
    pub accepts: fn(&Context, Type) -> bool,
}

impl TypeConstraint {
    /// A constraint of a dialect's own; `description` completes "must be ...".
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

/// Every type.
pub const ANY: TypeConstraint = TypeConstraint::new("any type", |_, _| true);
/// An integer of any width and signedness, but not `index`.
pub const INTEGER: TypeConstraint = TypeConstraint::new("an integer", |ctx, ty| ty.int_width(ctx).is_some());
/// An integer such as `i32`, but not `si32`, `ui32` or `index`.
pub const SIGNLESS_INT: TypeConstraint = TypeConstraint::new("a signless integer", |ctx, ty| ty.is_signless_int(ctx));
/// A signless integer, or `index`.
pub const INT_OR_INDEX: TypeConstraint = TypeConstraint::new("a signless integer or index", is_signless_or_index);
/// A float of any format.
pub const FLOAT: TypeConstraint = TypeConstraint::new("a float", |ctx, ty| ty.is_float(ctx));
/// A function type.
pub const FUNCTION: TypeConstraint = TypeConstraint::new("a function type", |ctx, ty| ty.as_function(ctx).is_some());
/// A vector, fixed or scalable.
pub const VECTOR: TypeConstraint = TypeConstraint::new("a vector", |ctx, ty| ty.as_vector(ctx).is_some());
/// A tensor of known rank.
pub const TENSOR: TypeConstraint = TypeConstraint::new("a ranked tensor", |ctx, ty| ty.as_tensor(ctx).is_some());
/// A tensor, ranked or not.
pub const ANY_TENSOR: TypeConstraint = TypeConstraint::new("a tensor", |ctx, ty| ty.is_tensor(ctx));
/// A memref of known rank.
pub const MEMREF: TypeConstraint = TypeConstraint::new("a ranked memref", |ctx, ty| ty.as_memref(ctx).is_some());
/// A memref, ranked or not.
pub const ANY_MEMREF: TypeConstraint = TypeConstraint::new("a memref", |ctx, ty| ty.is_memref(ctx));

/// `i1`, or a vector or a tensor of it.
pub const BOOL_LIKE: TypeConstraint =
    TypeConstraint::new("i1, or a vector or tensor of it", |ctx, ty| scalar_of(ctx, ty) == Type::I1);
/// [`INT_OR_INDEX`], or a vector or a tensor of that.
pub const INT_LIKE: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a vector or tensor of them", |ctx, ty| {
        is_signless_or_index(ctx, ty) || is_signless_or_index(ctx, scalar_of(ctx, ty))
    });
/// A float, or a vector or a tensor of floats.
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
