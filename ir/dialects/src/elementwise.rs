//! Computing on constants element by element, alike for scalars, splats and dense vectors and tensors.

use terrace_ir::{ApInt, Attr, AttrKind, Body, Context, DenseElements, Float, FloatKind, Op, Type};

use crate::ub;

/// The constant, if any, that each operand of an op is.
pub(crate) type Constants = [Option<Attr>];

pub(crate) fn result_type(body: &Body, op: Op) -> Type {
    body.type_of(body.result(op, 0))
}

pub(crate) fn float_bits(value: Float) -> ApInt {
    ApInt::from_u128(value.kind().width(), value.bits())
}

pub(crate) fn float_of(kind: FloatKind, bits: &ApInt) -> Float {
    Float::from_bits(kind, bits.to_u128().expect("no float is wider than 128 bits"))
}

/// The format of the floats in a constant.
pub(crate) fn float_kind_of(ctx: &Context, constant: Option<Attr>) -> Option<FloatKind> {
    constant?.ty(ctx)?.element_or_self(ctx).float_kind(ctx)
}

/// The integer that a constant is, or is filled with.
pub(crate) fn splat_int(ctx: &Context, constant: Option<Attr>) -> Option<&ApInt> {
    constant?.as_splat(ctx)?.as_int(ctx)
}

/// The float that a constant is, or is filled with.
pub(crate) fn splat_float(ctx: &Context, constant: Option<Attr>) -> Option<Float> {
    constant?.as_splat(ctx)?.as_float(ctx)
}

/// The constant of a type whose every element has these bits. None for a tensor whose shape is not known.
pub(crate) fn filled(ctx: &Context, ty: Type, bits: ApInt) -> Option<Attr> {
    if ty.element(ctx).is_some() {
        return from_elements(ctx, ty, [Some(bits)]);
    }
    Some(match ty.float_kind(ctx) {
        Some(kind) => ctx.ap_float(float_of(kind, &bits)),
        None => ctx.ap_int(ty, bits),
    })
}

fn from_elements(ctx: &Context, ty: Type, elements: impl IntoIterator<Item = Option<ApInt>>) -> Option<Attr> {
    let size = DenseElements::element_size_of(ctx, ty.element(ctx)?)?;
    let mut data = Vec::new();
    for element in elements {
        element?.write_le_bytes(size, &mut data);
    }
    ctx.dense_from_bytes(ty, data)
}

fn bits_at(ctx: &Context, constant: Attr, index: usize) -> Option<ApInt> {
    match constant.kind(ctx) {
        AttrKind::Int(_, value) => Some(value.clone()),
        AttrKind::Float(_, value) => Some(float_bits(*value)),
        AttrKind::Dense(dense) => {
            Some(ApInt::from_le_bytes(dense.ty().element(ctx)?.scalar_width(ctx)?, dense.bytes_at(index)))
        }
        _ => None,
    }
}

fn poison_among(ctx: &Context, operands: &Constants) -> Option<Attr> {
    operands.iter().flatten().copied().find(|&constant| ub::is_poison(ctx, constant))
}

/// The constant of type `ty` that `compute` makes of the bits of the first `N` operands' elements, or poison if one of
/// them is. None unless they are all numbers and `compute` has an answer for each element. Splats give a splat.
pub(crate) fn map<const N: usize>(
    ctx: &Context,
    ty: Type,
    operands: &Constants,
    compute: impl Fn(&[ApInt; N]) -> Option<ApInt>,
) -> Option<Attr> {
    let operands = &operands[..N];
    if let Some(poison) = poison_among(ctx, operands) {
        return Some(poison);
    }
    let mut count = 1;
    for operand in operands {
        count = match (*operand)?.kind(ctx) {
            AttrKind::Int(..) | AttrKind::Float(..) => count,
            AttrKind::Dense(dense) if dense.is_splat() => count,
            AttrKind::Dense(dense) => dense.stored_len(),
            _ => return None,
        };
    }
    let element = |index| {
        let mut bits = std::array::from_fn(|_| ApInt::zero(0));
        for (bits, operand) in bits.iter_mut().zip(operands) {
            *bits = bits_at(ctx, (*operand)?, index)?;
        }
        compute(&bits)
    };
    if count == 1 { filled(ctx, ty, element(0)?) } else { from_elements(ctx, ty, (0..count).map(element)) }
}

/// As [`map`], on floats of one format.
pub(crate) fn map_floats<const N: usize>(
    ctx: &Context,
    ty: Type,
    operands: &Constants,
    compute: impl Fn([Float; N]) -> Option<ApInt>,
) -> Option<Attr> {
    let kind = float_kind_of(ctx, operands[0]);
    map(ctx, ty, operands, |bits: &[ApInt; N]| {
        let kind = kind?;
        compute(bits.each_ref().map(|bits| float_of(kind, bits)))
    })
}
