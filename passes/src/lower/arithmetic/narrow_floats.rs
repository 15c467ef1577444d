//! Conversions to and from float formats that the machine lacks, with integer ops on their bits.

use terrace_dialects::arith::CmpIPredicate::{Eq, Ne, Ugt, Ult};
use terrace_dialects::arith::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Float, FloatKind, Type, Value};

use super::floats::{convert, kind_of, least_normal, like, to_bits};
use super::{add_expansion, compare_with, first_operand, with_constant};
use crate::{Conversions, KeepTypes};

/// Adds the conversions whose narrow side is of a `chosen` kind.
pub(super) fn add_conversions(
    conversions: &mut Conversions<KeepTypes>,
    chosen: impl Fn(FloatKind) -> bool + Copy + Send + Sync + 'static,
) {
    add_expansion(conversions, ExtF::def(), move |b, op| {
        let x = first_operand(b, op)?;
        let (from, to) = (kind_of(b, x).filter(|&kind| chosen(kind))?, kind_of(b, b.result(op, 0))?);
        let wide = if from == FloatKind::F8E8M0FNU { power_to_f32(b, x) } else { to_f32(b, x, Format::of(from)) };
        Some(convert(b, wide, to))
    });
    add_expansion(conversions, TruncF::def(), move |b, op| {
        let x = first_operand(b, op).filter(|_| TruncF(op).roundingmode(b.ctx, b).is_none())?;
        let to = kind_of(b, b.result(op, 0)).filter(|&kind| chosen(kind))?;
        let from = kind_of(b, x).filter(|kind| kind.width() <= 64)?;
        let from = if from == FloatKind::F64 { from } else { FloatKind::F32 };
        let (x, from) = (convert(b, x, from), Format::of(from));
        let code =
            if to == FloatKind::F8E8M0FNU { exponent_code(b, x, from) } else { round(b, x, from, Format::of(to)) };
        let code = TruncI::emit(b, like(b, x, b.ctx.int_type(to.width())), code);
        Some(Bitcast::emit(b, b.type_of(b.result(op, 0)), code))
    });
}

/// How a format with a sign, an exponent and a fraction encodes its values.
#[derive(Clone, Copy)]
struct Format {
    kind: FloatKind,
    fraction_bits: i64,
    bias: i64,
    sign: i64,
}

impl Format {
    fn of(kind: FloatKind) -> Self {
        let exponent = (least_normal(kind).to_bits() >> 52) as i64 - 1023;
        Self { kind, fraction_bits: (kind.precision() - 1).into(), bias: 1 - exponent, sign: 1 << (kind.width() - 1) }
    }

    fn code(self, value: f64) -> i64 {
        Float::from_f64(self.kind, value).bits() as i64
    }

    /// Whether the code of -0 is the one NaN.
    fn lacks_negative_zero(self) -> bool {
        self.code(f64::NAN) == self.sign
    }

    /// The code of the largest finite value.
    fn largest(self) -> i64 {
        let overflow = Float::from_f64(self.kind, f64::INFINITY);
        overflow.bits() as i64 - i64::from(overflow.is_nan() || overflow.is_infinite())
    }
}

/// `replacement` where an integer is in this relation to a constant, and `otherwise` elsewhere.
fn replace_if(b: &mut Builder<'_>, test: (Value, CmpIPredicate, i64), replacement: i64, otherwise: Value) -> Value {
    let holds = compare_with(b, test.0, test.1, test.2);
    let replacement = Constant::int(b, b.type_of(otherwise), replacement);
    Select::emit(b, holds, replacement, otherwise)
}

fn widened_bits(b: &mut Builder<'_>, x: Value) -> Value {
    let bits = to_bits(b, x);
    ExtUI::emit(b, like(b, x, Type::I32), bits)
}

fn to_f32(b: &mut Builder<'_>, x: Value, from: Format) -> Value {
    let (to, ty, bits) = (Format::of(FloatKind::F32), like(b, x, Type::F32), widened_bits(b, x));
    let magnitude = with_constant(b, AndI::emit, bits, from.sign - 1);
    // With the fraction in place, one product corrects the bias, and makes subnormals normal.
    let placed = with_constant(b, ShLI::emit, magnitude, to.fraction_bits - from.fraction_bits);
    let placed = Bitcast::emit(b, ty, placed);
    let factor = Constant::float(b, ty, ((to.bias - from.bias) as f64).exp2());
    let scaled = MulF::emit(b, placed, factor);
    let mut result = to_bits(b, scaled);
    result = replace_if(b, (magnitude, Ugt, from.largest()), to.code(f64::NAN), result);
    if Float::from_f64(from.kind, f64::INFINITY).is_infinite() {
        result = replace_if(b, (magnitude, Eq, from.code(f64::INFINITY)), to.code(f64::INFINITY), result);
    }
    let sign = XOrI::emit(b, bits, magnitude);
    let sign = with_constant(b, ShLI::emit, sign, (32 - from.kind.width()).into());
    result = OrI::emit(b, result, sign);
    if from.lacks_negative_zero() {
        result = replace_if(b, (bits, Eq, from.sign), to.code(f64::NAN), result);
    }
    Bitcast::emit(b, ty, result)
}

/// The code of the nearest value, ties to even, in an integer as wide as `x`.
fn round(b: &mut Builder<'_>, x: Value, from: Format, to: Format) -> Value {
    let (ty, bits, dropped) = (b.type_of(x), to_bits(b, x), from.fraction_bits - to.fraction_bits);
    let magnitude = with_constant(b, AndI::emit, bits, from.sign.wrapping_sub(1));

    // A normal result: rebias, and add just under a half, or a half if the last bit that is kept is odd.
    let kept = with_constant(b, ShRUI::emit, magnitude, dropped);
    let odd = with_constant(b, AndI::emit, kept, 1);
    let nudge = (1 << (dropped - 1)) - 1 - ((from.bias - to.bias) << from.fraction_bits);
    let nudged = with_constant(b, AddI::emit, magnitude, nudge);
    let nudged = AddI::emit(b, nudged, odd);
    let normal = with_constant(b, ShRUI::emit, nudged, dropped);

    // A subnormal one: adding a float whose last place is the result's has the machine do the rounding.
    let anchor = least_normal(to.kind) * (dropped as f64).exp2();
    let (size, addend) = (Bitcast::emit(b, ty, magnitude), Constant::float(b, ty, anchor));
    let sum = AddF::emit(b, size, addend);
    let sum = to_bits(b, sum);
    let subnormal = with_constant(b, SubI::emit, sum, from.code(anchor));

    let is_subnormal = compare_with(b, magnitude, Ult, from.code(least_normal(to.kind)));
    let mut code = Select::emit(b, is_subnormal, subnormal, normal);
    code = replace_if(b, (code, Ugt, to.largest()), to.code(f64::INFINITY), code);
    code = replace_if(b, (magnitude, Ugt, from.code(f64::INFINITY)), to.code(f64::NAN), code);
    let sign = with_constant(b, ShRUI::emit, bits, (from.kind.width() - to.kind.width()).into());
    let sign = with_constant(b, AndI::emit, sign, to.sign);
    let signed = OrI::emit(b, code, sign);
    if !to.lacks_negative_zero() {
        return signed;
    }
    let has_sign = compare_with(b, code, Ne, 0);
    Select::emit(b, has_sign, signed, code)
}

/// `f8E8M0FNU` is the exponent of an `f32`, except that its least code is not zero and its greatest is the NaN.
fn power_to_f32(b: &mut Builder<'_>, x: Value) -> Value {
    let (to, code) = (Format::of(FloatKind::F32), widened_bits(b, x));
    let mut bits = with_constant(b, ShLI::emit, code, to.fraction_bits);
    bits = replace_if(b, (code, Eq, 0), to.code(least_normal(FloatKind::F8E8M0FNU)), bits);
    bits = replace_if(b, (code, Eq, 255), to.code(f64::NAN), bits);
    Bitcast::emit(b, like(b, x, Type::F32), bits)
}

/// The `f8E8M0FNU` code of a float's exponent; its sign and fraction are dropped.
fn exponent_code(b: &mut Builder<'_>, x: Value, from: Format) -> Value {
    let bits = to_bits(b, x);
    let magnitude = with_constant(b, AndI::emit, bits, from.sign.wrapping_sub(1));
    let exponent = with_constant(b, ShRUI::emit, magnitude, from.fraction_bits);
    let rebiased = with_constant(b, SubI::emit, exponent, from.bias - 127);
    let raised = with_constant(b, MaxSI::emit, rebiased, 0);
    with_constant(b, MinSI::emit, raised, 255)
}
