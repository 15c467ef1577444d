//! Folds of float arithmetic and comparison. Without fast-math flags, each keeps signed zeros and NaNs.

use std::cmp::Ordering;

use terrace_ir::decl::prelude::*;
use terrace_ir::{ApInt, Float};

use super::{Fold, input_of, sides};
use crate::arith::{CmpF, FastMath, MulF, NegF};
use crate::elementwise::{Constants, filled, float_bits, map_floats, result_type, splat_float};

/// An op that gives its left operand when the right one is `identity`, bit for bit.
pub(crate) fn arithmetic(evaluate: fn(Float, Float) -> Float, identity: Option<f64>) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let (lhs, _, constant) = sides(body, op, constants);
        if splat_float(ctx, constant).zip(identity).is_some_and(|(a, b)| a.to_f64().to_bits() == b.to_bits()) {
            return Some(lhs.into());
        }
        map_floats(ctx, result_type(body, op), constants, |[a, b]| Some(float_bits(evaluate(a, b)))).map(Folded::from)
    }
}

pub(crate) fn mul(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (_, rhs, constant) = sides(body, op, constants);
    if splat_float(ctx, constant).is_some_and(Float::is_zero)
        && MulF(op).fastmath(ctx, body).contains(FastMath::NNAN | FastMath::NSZ)
    {
        return Some(rhs.into());
    }
    arithmetic(Float::mul, Some(1.0))(ctx, body, op, constants)
}

/// The float that is on the `side` of the other, where -0 is below +0. A NaN wins, unless `skips_nan`.
pub(crate) fn choose(a: Float, b: Float, side: Ordering, skips_nan: bool) -> Float {
    let takes_first = match a.compare(b) {
        Some(order) => order.then(b.is_negative().cmp(&a.is_negative())) == side,
        None => a.is_nan() != skips_nan,
    };
    if takes_first { a } else { b }
}

pub(crate) fn extreme(side: Ordering, skips_nan: bool) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let (lhs, rhs, constant) = sides(body, op, constants);
        let never_wins = |bound: Float| {
            if skips_nan { bound.is_nan() } else { bound.is_infinite() && bound.is_negative() == side.is_gt() }
        };
        if lhs == rhs || splat_float(ctx, constant).is_some_and(never_wins) {
            return Some(lhs.into());
        }
        map_floats(ctx, result_type(body, op), constants, |[a, b]| Some(float_bits(choose(a, b, side, skips_nan))))
            .map(Folded::from)
    }
}

pub(crate) fn neg(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    match input_of::<NegF>(body, body.operand(op, 0)) {
        Some(original) => Some(original.into()),
        None => map_floats(ctx, result_type(body, op), constants, |[a]| Some(float_bits(a.neg()))).map(Folded::from),
    }
}

pub(crate) fn compare(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (predicate, ty) = (CmpF(op).predicate(ctx, body), result_type(body, op));
    let answer = |order| ApInt::from_bool(predicate.accepts(order));
    if constants.iter().any(|&constant| splat_float(ctx, constant).is_some_and(Float::is_nan)) {
        return filled(ctx, ty, answer(None)).map(Folded::from);
    }
    map_floats(ctx, ty, constants, |[a, b]| Some(answer(a.compare(b)))).map(Folded::from)
}
