//! Which types LLVM has, and which of them may stand where.

use terrace_ir::FloatKind;
use terrace_ir::decl::prelude::*;
use terrace_ir::decl::{ParamDef, Parametric};

use super::*;

/// Whether LLVM has this float type.
pub fn is_compatible_float(ctx: &Context, ty: Type) -> bool {
    use FloatKind::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.float_kind(ctx), Some(BF16 | F16 | F32 | F64 | F80 | F128)) || is_any(ctx, ty, &[PpcFp128Type::def()])
}

/// Whether LLVM has a type of this kind, whatever is inside it.
pub fn is_compatible_outer(ctx: &Context, ty: Type) -> bool {
    match ty.kind(ctx) {
        TypeKind::Dialect(parametric) => parametric.def.name.starts_with("llvm."),
        TypeKind::Vector(vector) => vector.shape.len() == 1,
        _ => ty.is_signless_int(ctx) || is_compatible_float(ctx, ty),
    }
}

/// Whether LLVM has this type and all that is inside it.
pub fn is_compatible(ctx: &Context, ty: Type) -> bool {
    all_compatible(ctx, &[ty], &mut Vec::new())
}

fn all_compatible(ctx: &Context, types: &[Type], seen: &mut Vec<StructType>) -> bool {
    types.iter().all(|&ty| {
        if !is_compatible_outer(ctx, ty) {
            false
        } else if let Some(element) = ty.element(ctx).or_else(|| pointee(ctx, ty)) {
            all_compatible(ctx, &[element], seen)
        } else if let Some(record) = StructType::cast(ctx, ty) {
            if record.name(ctx).is_some() {
                if seen.contains(&record) {
                    return true;
                }
                seen.push(record);
            }
            all_compatible(ctx, record.fields(ctx), seen)
        } else if let Some(array) = ArrayType::cast(ctx, ty) {
            all_compatible(ctx, &[array.element(ctx)], seen)
        } else if let Some(function) = FuncType::cast(ctx, ty) {
            all_compatible(ctx, function.results(ctx), seen) && all_compatible(ctx, function.params(ctx), seen)
        } else {
            TargetType::cast(ctx, ty).is_none_or(|target| all_compatible(ctx, target.types(ctx), seen))
        }
    })
}

#[inline]
fn is_any(ctx: &Context, ty: Type, defs: &[&'static ParamDef]) -> bool {
    ty.as_dialect(ctx).is_some_and(|parametric| defs.contains(&parametric.def))
}

pub(crate) fn is_pointee(ctx: &Context, ty: Type) -> bool {
    !is_any(ctx, ty, &[VoidType::def(), TokenType::def(), LabelType::def(), MetadataType::def()])
}

pub(super) fn is_field(ctx: &Context, ty: Type) -> bool {
    is_pointee(ctx, ty) && !is_any(ctx, ty, &[FuncType::def()])
}

pub(super) fn is_array_element(ctx: &Context, ty: Type) -> bool {
    is_field(ctx, ty) && !is_any(ctx, ty, &[X86AmxType::def()])
}

/// Whether a function can take it, and an op give it.
pub(crate) fn is_value(ctx: &Context, ty: Type) -> bool {
    !is_any(ctx, ty, &[VoidType::def(), FuncType::def()])
}

/// Refuses a type whose element is not `allowed`.
pub(super) fn check_parts(ctx: &Context, ty: &Parametric, allowed: fn(&Context, Type) -> bool) -> Result<(), String> {
    match ty.params.iter().flatten().filter_map(|param| param.as_type(ctx)).find(|&part| !allowed(ctx, part)) {
        Some(part) => Err(format!("cannot have elements of the type '{}'", part.display(ctx))),
        None => Ok(()),
    }
}

pub(super) fn check_function(ctx: &Context, ty: &Parametric) -> Result<(), String> {
    let result = decode_verified::<TypeAttr>(ctx, ty.params[0]);
    check_signature(ctx, result, decode_verified::<TypeList>(ctx, ty.params[1]))
}

pub(crate) fn check_signature(ctx: &Context, result: Type, params: &[Type]) -> Result<(), String> {
    if is_any(ctx, result, &[FuncType::def(), LabelType::def(), MetadataType::def()]) {
        return Err(format!("cannot return '{}'", result.display(ctx)));
    }
    match params.iter().find(|&&param| !is_value(ctx, param)) {
        Some(param) => Err(format!("cannot take '{}'", param.display(ctx))),
        None => Ok(()),
    }
}

/// The element of a one-dimensional vector.
#[inline]
pub(crate) fn lane(ctx: &Context, ty: Type) -> Option<Type> {
    ty.as_vector(ctx).filter(|vector| vector.shape.len() == 1).map(|vector| vector.element)
}

#[inline]
fn scalar(ctx: &Context, ty: Type) -> Type {
    lane(ctx, ty).unwrap_or(ty)
}

/// The rule for a result that is a value and whether something happened.
pub(crate) fn with_flag(ctx: &Context, ty: Type) -> Option<Type> {
    Some(StructType::literal(ctx, &[ty, bool_like(ctx, ty)?]))
}

macro_rules! constraints {
    ($($NAME:ident = $description:literal, $accepts:expr;)*) => {
        $(pub(crate) const $NAME: TypeConstraint = TypeConstraint::new($description, $accepts);)*
    };
}

constraints! {
    LLVM = "a type that LLVM has", is_compatible_outer;
    VALUE = "a type that LLVM has values of", |ctx, ty| is_compatible_outer(ctx, ty) && is_value(ctx, ty);
    SIZED = "a type that LLVM can keep in memory", |ctx, ty| {
        is_compatible_outer(ctx, ty)
            && is_field(ctx, ty)
            && StructType::cast(ctx, ty).is_none_or(|ty| !ty.is_opaque(ctx))
            && TargetType::cast(ctx, ty).is_none_or(|ty| ty.is_storable(ctx))
    };
    AGGREGATE = "an LLVM struct or array", |ctx, ty| is_any(ctx, ty, &[StructType::def(), ArrayType::def()]);
    STRUCT = "an LLVM struct", |ctx, ty| is_any(ctx, ty, &[StructType::def()]);
    NON_AGGREGATE = "an LLVM type other than a struct or an array", |ctx, ty| {
        is_compatible_outer(ctx, ty) && !is_any(ctx, ty, &[StructType::def(), ArrayType::def()])
    };
    TOKEN = "'!llvm.token'", |ctx, ty| is_any(ctx, ty, &[TokenType::def()]);
    POINTER = "an LLVM pointer", is_pointer;
    POINTERS = "an LLVM pointer or a vector of them", |ctx, ty| is_pointer(ctx, scalar(ctx, ty));
    BOOLS = "i1 or a vector of it", |ctx, ty| scalar(ctx, ty) == Type::I1;
    INTS = "a signless integer or a vector of them", |ctx, ty| scalar(ctx, ty).is_signless_int(ctx);
    FLOATS = "a float that LLVM has, or a vector of them", |ctx, ty| is_compatible_float(ctx, scalar(ctx, ty));
    ONE_FLOAT = "a float that LLVM has", is_compatible_float;
    COMPARABLE = "a signless integer or a pointer, or a vector of them", |ctx, ty| {
        let scalar = scalar(ctx, ty);
        scalar.is_signless_int(ctx) || is_pointer(ctx, scalar)
    };
    LANES = "a vector of one dimension, of elements that LLVM has", |ctx, ty| {
        lane(ctx, ty).is_some_and(|lane| is_compatible_outer(ctx, lane))
    };
    MASK = "a vector of i1", |ctx, ty| lane(ctx, ty) == Some(Type::I1);
    INT_LANES = "a vector of signless integers", |ctx, ty| lane(ctx, ty).is_some_and(|lane| lane.is_signless_int(ctx));
    FLOAT_LANES = "a vector of floats", |ctx, ty| lane(ctx, ty).is_some_and(|lane| is_compatible_float(ctx, lane));
    POINTER_LANES = "a vector of pointers", |ctx, ty| lane(ctx, ty).is_some_and(|lane| is_pointer(ctx, lane));
}
