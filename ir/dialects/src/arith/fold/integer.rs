//! Folds of integer arithmetic and comparison.

use std::cmp::Ordering;

use terrace_ir::ApInt;
use terrace_ir::decl::prelude::*;

use super::{Fold, input_of, operands_of, partner, sides};
use crate::arith::{AddI, AndI, CmpI, CmpIPredicate, ExtSI, ExtUI, MulI, Overflow, SubI, XOrI, eval};
use crate::elementwise::{Constants, filled, map, result_type, splat_int};

fn compute(
    ctx: &Context,
    body: &Body,
    op: Op,
    constants: &Constants,
    evaluate: impl Fn(&ApInt, &ApInt) -> Option<ApInt>,
) -> Option<Folded> {
    map(ctx, result_type(body, op), constants, |[lhs, rhs]| evaluate(lhs, rhs)).map(Folded::from)
}

/// `number` in the type of a value.
fn number_like(ctx: &Context, body: &Body, value: Value, number: i64) -> Option<Folded> {
    let ty = body.type_of(value);
    filled(ctx, ty, ApInt::from_i64(ty.element_or_self(ctx).scalar_width(ctx)?, number)).map(Folded::from)
}

fn is(ctx: &Context, constant: Option<Attr>, test: fn(&ApInt) -> bool) -> bool {
    splat_int(ctx, constant).is_some_and(test)
}

/// Whether `value` is `of` with every bit flipped.
fn is_complement(ctx: &Context, body: &Body, value: Value, of: Value) -> bool {
    partner::<XOrI>(body, value, of).is_some_and(|mask| is(ctx, body.constant(ctx, mask), ApInt::is_all_ones))
}

pub(crate) fn add(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (lhs, rhs, constant) = sides(body, op, constants);
    if is(ctx, constant, ApInt::is_zero) {
        return Some(lhs.into());
    }
    // (a - b) + b
    let restored = |difference, addend| operands_of::<SubI>(body, difference).filter(|&(_, b)| b == addend);
    if let Some((minuend, _)) = restored(lhs, rhs).or_else(|| restored(rhs, lhs)) {
        return Some(minuend.into());
    }
    compute(ctx, body, op, constants, |a, b| Some(a.add(b)))
}

pub(crate) fn sub(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (lhs, rhs, constant) = sides(body, op, constants);
    if lhs == rhs {
        return number_like(ctx, body, lhs, 0);
    }
    if is(ctx, constant, ApInt::is_zero) {
        return Some(lhs.into());
    }
    // (a + b) - b, and a - (a - b)
    let taken = || operands_of::<SubI>(body, rhs).filter(|&(a, _)| a == lhs).map(|(_, b)| b);
    if let Some(left) = partner::<AddI>(body, lhs, rhs).or_else(taken) {
        return Some(left.into());
    }
    compute(ctx, body, op, constants, |a, b| Some(a.sub(b)))
}

pub(crate) fn mul(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (lhs, rhs, constant) = sides(body, op, constants);
    match splat_int(ctx, constant) {
        Some(factor) if factor.is_zero() => Some(rhs.into()),
        Some(factor) if factor.is_one() => Some(lhs.into()),
        _ => compute(ctx, body, op, constants, |a, b| Some(a.mul(b))),
    }
}

pub(crate) fn div(signed: bool) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let (lhs, rhs, _) = sides(body, op, constants);
        // (a * b) / b, if the product did not wrap
        let flag = if signed { Overflow::NSW } else { Overflow::NUW };
        let is_exact = body.defined_by::<MulI>(lhs).is_some_and(|mul| mul.overflow_flags(ctx, body).contains(flag));
        match partner::<MulI>(body, lhs, rhs).filter(|_| is_exact) {
            Some(factor) => Some(factor.into()),
            None if signed => quotient(|a, b| a.div(b, true))(ctx, body, op, constants),
            None => quotient(|a, b| a.div(b, false))(ctx, body, op, constants),
        }
    }
}

fn with_right_identity(is_identity: fn(&ApInt) -> bool, evaluate: eval::Binary) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        if is(ctx, constants[1], is_identity) {
            return Some(body.operand(op, 0).into());
        }
        compute(ctx, body, op, constants, evaluate)
    }
}

pub(crate) fn quotient(evaluate: eval::Binary) -> impl Fold {
    with_right_identity(ApInt::is_one, evaluate)
}

pub(crate) fn shift(evaluate: eval::Binary) -> impl Fold {
    with_right_identity(ApInt::is_zero, evaluate)
}

pub(crate) fn rem(signed: bool) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        if is(ctx, constants[1], ApInt::is_one) {
            return number_like(ctx, body, body.operand(op, 0), 0);
        }
        compute(ctx, body, op, constants, |a, b| a.rem(b, signed))
    }
}

pub(crate) fn and(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (lhs, rhs, constant) = sides(body, op, constants);
    if is(ctx, constant, ApInt::is_zero) || partner::<AndI>(body, rhs, lhs).is_some() {
        Some(rhs.into())
    } else if lhs == rhs || is(ctx, constant, ApInt::is_all_ones) || partner::<AndI>(body, lhs, rhs).is_some() {
        Some(lhs.into())
    } else if is_complement(ctx, body, lhs, rhs) || is_complement(ctx, body, rhs, lhs) {
        number_like(ctx, body, lhs, 0)
    } else {
        compute(ctx, body, op, constants, |a, b| Some(a.and(b)))
    }
}

pub(crate) fn or(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (lhs, rhs, constant) = sides(body, op, constants);
    if lhs == rhs || is(ctx, constant, ApInt::is_zero) {
        Some(lhs.into())
    } else if is(ctx, constant, ApInt::is_all_ones) {
        Some(rhs.into())
    } else if is_complement(ctx, body, lhs, rhs) || is_complement(ctx, body, rhs, lhs) {
        number_like(ctx, body, lhs, -1)
    } else {
        compute(ctx, body, op, constants, |a, b| Some(a.or(b)))
    }
}

pub(crate) fn xor(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (lhs, rhs, constant) = sides(body, op, constants);
    if is(ctx, constant, ApInt::is_zero) {
        Some(lhs.into())
    } else if lhs == rhs {
        number_like(ctx, body, lhs, 0)
    } else if let Some(left) = partner::<XOrI>(body, lhs, rhs).or_else(|| partner::<XOrI>(body, rhs, lhs)) {
        Some(left.into())
    } else {
        compute(ctx, body, op, constants, |a, b| Some(a.xor(b)))
    }
}

/// The least and the greatest integer of a width.
pub(crate) fn limits(width: u32, signed: bool) -> [ApInt; 2] {
    if signed {
        [ApInt::signed_min(width), ApInt::signed_max(width)]
    } else {
        [ApInt::zero(width), ApInt::all_ones(width)]
    }
}

/// A maximum or a minimum: the operand that `beats` the other.
pub(crate) fn extreme(beats: CmpIPredicate) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let (lhs, rhs, constant) = sides(body, op, constants);
        if lhs == rhs {
            return Some(lhs.into());
        }
        if let Some(bound) = splat_int(ctx, constant) {
            let limits = limits(bound.width(), beats.is_signed());
            if limits.contains(bound) {
                return Some(if limits.iter().any(|limit| beats.holds(limit, bound)) { lhs } else { rhs }.into());
            }
        }
        compute(ctx, body, op, constants, |a, b| Some(if beats.holds(a, b) { a } else { b }.clone()))
    }
}

pub(crate) fn add_extended(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (lhs, _, constant) = sides(body, op, constants);
    let overflow = body.result(op, 1);
    if is(ctx, constant, ApInt::is_zero) {
        return Some(Folded::Results(vec![lhs.into(), number_like(ctx, body, overflow, 0)?]));
    }
    let sum = compute(ctx, body, op, constants, |a, b| Some(a.add(b)))?;
    let carries = |[a, b]: &[ApInt; 2]| Some(ApInt::from_bool(a.add(b).compare(a, false).is_lt()));
    Some(Folded::Results(vec![sum, map(ctx, body.type_of(overflow), constants, carries)?.into()]))
}

pub(crate) fn mul_extended(signed: bool) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let (lhs, rhs, constant) = sides(body, op, constants);
        Some(Folded::Results(match splat_int(ctx, constant) {
            Some(factor) if factor.is_zero() => vec![rhs.into(), rhs.into()],
            Some(factor) if factor.is_one() && !signed => vec![lhs.into(), number_like(ctx, body, lhs, 0)?],
            _ => vec![
                compute(ctx, body, op, constants, |a, b| Some(a.mul(b)))?,
                compute(ctx, body, op, constants, |a, b| Some(eval::mul_high(a, b, signed)))?,
            ],
        }))
    }
}

pub(crate) fn compare(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let (predicate, (lhs, rhs, constant)) = (CmpI(op).predicate(ctx, body), sides(body, op, constants));
    if lhs == rhs {
        return number_like(ctx, body, body.result(op, 0), predicate.accepts(Ordering::Equal).into());
    }
    // A truth value, extended or not, that is compared so as to give itself.
    let tested = match (predicate, splat_int(ctx, constant)) {
        (CmpIPredicate::Eq, Some(one)) if one.is_one() => input_of::<ExtUI>(body, lhs).or(Some(lhs)),
        (CmpIPredicate::Ne, Some(zero)) if zero.is_zero() => {
            input_of::<ExtUI>(body, lhs).or(input_of::<ExtSI>(body, lhs)).or(Some(lhs))
        }
        _ => None,
    };
    match tested.filter(|&tested| body.type_of(tested) == result_type(body, op)) {
        Some(truth) => Some(truth.into()),
        None => compute(ctx, body, op, constants, |a, b| Some(ApInt::from_bool(predicate.holds(a, b)))),
    }
}
