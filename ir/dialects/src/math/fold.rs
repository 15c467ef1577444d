//! Folds of `math` ops.
//!
//! An inexact function is folded for `f32` and `f64` only, by the host's math library where Rust reaches it, since the
//! running program calls that one. One that gives a NaN is left alone: its sign is the machine's choice.

use std::cmp::Ordering;

use terrace_ir::decl::prelude::*;
use terrace_ir::{ApInt, Float, FloatKind};

use crate::arith::fold::Fold;
use crate::arith::fold::float::choose;
use crate::elementwise::{Constants, float_bits, map, map_floats, result_type};

fn on_floats<const N: usize>(evaluate: impl Fn([Float; N]) -> Option<ApInt>) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        map_floats(ctx, result_type(body, op), constants, &evaluate).map(Folded::from)
    }
}

pub(super) fn exact<const N: usize>(evaluate: fn([Float; N]) -> Float) -> impl Fold {
    on_floats(move |operands| Some(float_bits(evaluate(operands))))
}

fn inexact<const N: usize>(single: impl Fn([f32; N]) -> f32, double: impl Fn([f64; N]) -> f64) -> impl Fold {
    on_floats(move |operands: [Float; N]| {
        let (kind, operands) = (operands[0].kind(), operands.map(Float::to_f64));
        let result = match kind {
            FloatKind::F32 => single(operands.map(|operand| operand as f32)).into(),
            FloatKind::F64 => double(operands),
            _ => return None,
        };
        (!result.is_nan()).then(|| float_bits(Float::from_f64(kind, result)))
    })
}

pub(super) fn unary(single: fn(f32) -> f32, double: fn(f64) -> f64) -> impl Fold {
    inexact(move |[x]| single(x), move |[x]| double(x))
}

pub(super) fn through_f64(double: fn(f64) -> f64) -> impl Fold {
    inexact(move |[x]| double(x.into()) as f32, move |[x]| double(x))
}

pub(super) fn binary(single: fn(f32, f32) -> f32, double: fn(f64, f64) -> f64) -> impl Fold {
    inexact(move |[x, y]| single(x, y), move |[x, y]| double(x, y))
}

pub(super) fn rounding(round: fn(f64) -> f64) -> impl Fold {
    on_floats(move |[x]| {
        let (double, is_exact) = x.convert(FloatKind::F64);
        is_exact.then(|| float_bits(Float::from_f64(x.kind(), round(double.to_f64()))))
    })
}

pub(super) fn with_sign(x: Float, negative: bool) -> Float {
    if x.is_negative() == negative { x } else { x.neg() }
}

pub(super) fn clamp([value, min, max]: [Float; 3]) -> Float {
    choose(choose(value, max, Ordering::Less, false), min, Ordering::Greater, false)
}

pub(super) fn test(holds: fn(Float) -> Option<bool>) -> impl Fold {
    on_floats(move |[x]| holds(x).map(ApInt::from_bool))
}

pub(super) fn is_normal(x: Float) -> Option<bool> {
    // The formats whose bits are a sign, an exponent that is zero for subnormals, and the fraction.
    let kind = Some(x.kind()).filter(|kind| !matches!(kind, FloatKind::F80 | FloatKind::F8E8M0FNU))?;
    Some(!x.is_nan() && !x.is_infinite() && with_sign(x, false).bits() >> (kind.precision() - 1) != 0)
}

pub(super) fn integer(evaluate: fn(&ApInt) -> ApInt) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        map(ctx, result_type(body, op), constants, |[x]| Some(evaluate(x))).map(Folded::from)
    }
}

pub(super) fn count(count: fn(&ApInt) -> u32) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        map(ctx, result_type(body, op), constants, |[x]| Some(ApInt::from_u64(x.width(), count(x).into())))
            .map(Folded::from)
    }
}

/// Each bit of an exponent costs two multiplications, which is too slow for integers wider than this.
const WIDEST_POWER: u32 = 1024;

pub(super) fn integer_power(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let power = |[base, exponent]: &[ApInt; 2]| {
        let width = Some(base.width()).filter(|&width| width <= WIDEST_POWER)?;
        // Only 1 and -1 have an inverse, which is themselves.
        if exponent.is_negative() && !base.is_one() && !base.is_all_ones() {
            return (!base.is_zero()).then(|| ApInt::zero(width));
        }
        Some((0..width - exponent.leading_zeros()).rev().fold(ApInt::from_u64(width, 1), |power, bit| {
            let square = power.mul(&power);
            if exponent.bit(bit) { square.mul(base) } else { square }
        }))
    };
    map(ctx, result_type(body, op), constants, power).map(Folded::from)
}
