//! Conversions between number types.

use std::cmp::Ordering;

use terrace_ir::FloatKind;
use terrace_ir::decl::prelude::*;

use super::fold::cast as fold;
use super::{DIALECT, FastMathAttr, Overflow, OverflowAttr, RoundingMode};

const FIXED_INT_LIKE: TypeConstraint =
    TypeConstraint::new("a signless integer, or a vector or tensor of them", |ctx, ty| {
        scalar_of(ctx, ty).is_signless_int(ctx)
    });

const INT_HOLDER: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a vector, tensor or memref of them", |ctx, ty| {
        (INT_OR_INDEX.accepts)(ctx, ty.element_or_self(ctx))
    });

const BITS_HOLDER: TypeConstraint =
    TypeConstraint::new("a signless integer or a float, or a vector, tensor or memref of them", |ctx, ty| {
        let element = ty.element_or_self(ctx);
        element.is_signless_int(ctx) || element.is_float(ctx)
    });

ops! {
    template Cast {
        traits: [PURE, ELEMENTWISE],
        format: " $input%attrs : %type(input) to %type(result)",
        verify: verify_same_shape,
    }

    template IntToInt { operands: { input: FIXED_INT_LIKE }, results: { result: FIXED_INT_LIKE } }
    template IntToFloat { operands: { input: FIXED_INT_LIKE }, results: { result: FLOAT_LIKE } }
    template FloatToInt { operands: { input: FLOAT_LIKE }, results: { result: FIXED_INT_LIKE } }
    template IndexToInt { operands: { input: INT_HOLDER }, results: { result: INT_HOLDER }, verify: verify_one_index }

    template FloatToFloat {
        operands: { input: FLOAT_LIKE },
        results: { result: FLOAT_LIKE },
        attrs: { fastmath?: FastMathAttr },
    }

    template Scaled { operands: { scale: FLOAT_LIKE } }

    /// Widens an integer with copies of its sign.
    ExtSI = "arith.extsi": Cast + IntToInt { verify: verify_wider, fold: fold::resize(true) }

    /// Widens an integer with zeros.
    ExtUI = "arith.extui": Cast + IntToInt { verify: verify_wider, fold: fold::resize(false) }

    /// The low bits of an integer.
    TruncI = "arith.trunci": Cast + IntToInt {
        attrs: { overflowFlags: OverflowAttr = Overflow::NONE },
        format: " $input{ overflow$overflowFlags}%attrs : %type(input) to %type(result)",
        verify: verify_narrower,
        fold: fold::truncate,
    }

    /// A float in a wider format.
    ExtF = "arith.extf": Cast + FloatToFloat {
        format: " $input{ fastmath$fastmath}%attrs : %type(input) to %type(result)",
        verify: verify_wider,
        fold: fold::extend_float,
    }

    /// A float rounded to a narrower format: to nearest even, unless another mode is given.
    TruncF = "arith.truncf": Cast + FloatToFloat {
        attrs: { roundingmode?: RoundingMode },
        format: " $input{ $roundingmode}{ fastmath$fastmath}%attrs : %type(input) to %type(result)",
        verify: verify_narrower,
        fold: fold::truncate_float,
    }

    /// Widens a float and multiplies it by the scale, taken as a power of two (`f8E8M0FNU`).
    ScalingExtF = "arith.scaling_extf": Cast + FloatToFloat + Scaled {
        format: " $input, $scale{ fastmath$fastmath}%attrs : %type(input), %type(scale) to %type(result)",
        verify: verify_wider,
    }

    /// Divides a float by the scale, taken as a power of two (`f8E8M0FNU`), and narrows it.
    ScalingTruncF = "arith.scaling_truncf": Cast + FloatToFloat + Scaled {
        attrs: { roundingmode?: RoundingMode },
        format: " $input, $scale{ $roundingmode}{ fastmath$fastmath}%attrs : %type(input), %type(scale) to %type(result)",
        verify: verify_narrower,
    }

    /// The float nearest to a signed integer.
    SIToFP = "arith.sitofp": Cast + IntToFloat { fold: fold::int_to_float(true) }

    /// The float nearest to an unsigned integer.
    UIToFP = "arith.uitofp": Cast + IntToFloat { fold: fold::int_to_float(false) }

    /// Rounds a float towards zero, to a signed integer. If that does not fit, it gives poison.
    FPToSI = "arith.fptosi": Cast + FloatToInt { fold: fold::float_to_int(true) }

    /// Rounds a float towards zero, to an unsigned integer. If that does not fit, it gives poison.
    FPToUI = "arith.fptoui": Cast + FloatToInt { fold: fold::float_to_int(false) }

    /// Converts to or from `index`, widening with the sign.
    IndexCast = "arith.index_cast": Cast + IndexToInt { fold: fold::resize(true) }

    /// Converts to or from `index`, widening with zeros.
    IndexCastUI = "arith.index_castui": Cast + IndexToInt { fold: fold::resize(false) }

    /// The same bits as another type of the same width.
    Bitcast = "arith.bitcast": Cast {
        operands: { input: BITS_HOLDER },
        results: { result: BITS_HOLDER },
        verify: verify_same_width,
        fold: fold::bitcast,
    }
}

impl ExtF {
    /// Whether every value of the input's format is one of the result's. More bits do not always make it so.
    pub fn is_lossless(self, ctx: &Context, body: &Body) -> bool {
        let [from, to] = input_and_result(body, self.0).map(|ty| ty.element_or_self(ctx).float_kind(ctx));
        match to {
            Some(FloatKind::F32 | FloatKind::F64 | FloatKind::F80 | FloatKind::F128 | FloatKind::BF16) => true,
            Some(FloatKind::F16 | FloatKind::TF32) => from != Some(FloatKind::F8E8M0FNU),
            _ => false,
        }
    }
}

fn input_and_result(body: &Body, op: Op) -> [Type; 2] {
    [body.operand(op, 0), body.result(op, 0)].map(|value| body.type_of(value))
}

fn cannot_convert(ctx: &Context, body: &Body, op: Op, reason: &str) -> Diagnostic {
    let [from, to] = input_and_result(body, op).map(|ty| ty.display(ctx));
    body.error(op, format!("cannot convert '{from}' to '{to}': {reason}"))
}

fn verify_same_shape(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let [from, to] = input_and_result(body, op);
    let agrees = match (from.kind(ctx), to.kind(ctx)) {
        (TypeKind::Tensor(from), TypeKind::Tensor(to)) => from.shape == to.shape && from.encoding == to.encoding,
        _ => from.is_memref(ctx) == to.is_memref(ctx) && from.shape(ctx) == to.shape(ctx),
    };
    if agrees { Ok(()) } else { Err(cannot_convert(ctx, body, op, "only the element type may change")) }
}

fn verify_widths(ctx: &Context, body: &Body, op: Op, wanted: Ordering, reason: &str) -> Result<()> {
    let [from, to] = input_and_result(body, op).map(|ty| ty.element_or_self(ctx).scalar_width(ctx));
    if to.cmp(&from) == wanted { Ok(()) } else { Err(cannot_convert(ctx, body, op, reason)) }
}

fn verify_wider(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_widths(ctx, body, op, Ordering::Greater, "the result must be wider")
}

fn verify_narrower(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_widths(ctx, body, op, Ordering::Less, "the result must be narrower")
}

fn verify_same_width(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_widths(ctx, body, op, Ordering::Equal, "both must have the same number of bits")
}

/// Checks that an op converts between `index` and an integer.
pub(crate) fn verify_one_index(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let [from, to] = input_and_result(body, op).map(|ty| ty.element_or_self(ctx) == Type::INDEX);
    if from != to { Ok(()) } else { Err(cannot_convert(ctx, body, op, "one must be index and the other an integer")) }
}

/// Builds the cast of numbers to another type of the same shape, if one is needed. None if no op does it.
pub fn convert(b: &mut Builder<'_>, value: Value, to: Type, signed: bool) -> Option<Value> {
    let (ctx, from) = (b.ctx, b.type_of(value));
    let widths = |ty: Type| (ty.int_width(ctx), ty.scalar_width(ctx).filter(|_| ty.is_float(ctx)));
    Some(match (widths(scalar_of(ctx, from)), widths(scalar_of(ctx, to))) {
        _ if from == to => value,
        (_, (Some(_), _)) if scalar_of(ctx, from) == Type::INDEX => IndexCast::emit(b, to, value),
        ((Some(old), _), (Some(new), _)) if old < new && signed => ExtSI::emit(b, to, value),
        ((Some(old), _), (Some(new), _)) if old < new => ExtUI::emit(b, to, value),
        ((Some(old), _), (Some(new), _)) if old > new => TruncI::emit(b, to, value),
        ((_, Some(old)), (_, Some(new))) if old < new => ExtF::emit(b, to, value),
        ((_, Some(old)), (_, Some(new))) if old > new => TruncF::emit(b, to, value),
        ((Some(_), _), (_, Some(_))) if signed => SIToFP::emit(b, to, value),
        ((Some(_), _), (_, Some(_))) => UIToFP::emit(b, to, value),
        ((_, Some(_)), (Some(_), _)) if signed => FPToSI::emit(b, to, value),
        ((_, Some(_)), (Some(_), _)) => FPToUI::emit(b, to, value),
        _ => return None,
    })
}
