//! Folds of `index` ops. Constants have 64 bits; an op is folded only if it gives the same low half at 32 bits.

use std::cmp::Ordering;

use terrace_ir::ApInt;
use terrace_ir::decl::prelude::*;

use super::{Cmp, MaxS, MaxU, MinS, MinU};
use crate::arith::CmpIPredicate;
use crate::arith::fold::Fold;
use crate::arith::fold::integer::limits;
use crate::elementwise::{Constants, result_type, splat_int};

fn narrow(value: &ApInt) -> ApInt {
    value.resize(32, false)
}

/// An op that gives its left operand when the right one is `identity`.
pub(super) fn binary(evaluate: impl Fn(&ApInt, &ApInt) -> Option<ApInt>, identity: Option<i64>) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let rhs = splat_int(ctx, constants[1])?;
        let Some(lhs) = splat_int(ctx, constants[0]) else {
            return (rhs.to_i64() == identity).then(|| body.operand(op, 0).into());
        };
        let wide = evaluate(lhs, rhs)?;
        (narrow(&wide) == evaluate(&narrow(lhs), &narrow(rhs))?).then(|| ctx.ap_int(Type::INDEX, wide).into())
    }
}

pub(super) fn mul(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    if splat_int(ctx, constants[1])?.is_zero() {
        return Some(body.operand(op, 1).into());
    }
    binary(|a, b| Some(a.mul(b)), Some(1))(ctx, body, op, constants)
}

/// A quotient that overflows is undefined, so it may as well wrap: that lets the 64-bit one stand.
pub(super) fn signed_quotient(evaluate: impl Fn(&ApInt, &ApInt) -> Option<ApInt>) -> impl Fold {
    binary(move |a, b| if a.width() == 32 && b.is_all_ones() { Some(a.neg()) } else { evaluate(a, b) }, None)
}

pub(super) fn extreme(beats: CmpIPredicate) -> impl Fold {
    binary(move |a, b| Some(if beats.holds(a, b) { a } else { b }.clone()), None)
}

pub(super) fn cast(signed: bool) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let (input, ty) = (splat_int(ctx, constants[0])?, result_type(body, op));
        let width = ty.scalar_width(ctx)?;
        let result = input.resize(width, signed);
        (ty == Type::INDEX || result == narrow(input).resize(width, signed)).then(|| ctx.ap_int(ty, result).into())
    }
}

/// What a value is known to lie between, both included, and whether as a signed number.
fn range(ctx: &Context, body: &Body, value: Value, width: u32) -> Option<([ApInt; 2], bool)> {
    let op = body.defining_op(value)?;
    let (is_max, is_min) = (body.is::<MaxS>(op) || body.is::<MaxU>(op), body.is::<MinS>(op) || body.is::<MinU>(op));
    if !is_max && !is_min {
        return None;
    }
    let signed = body.is::<MaxS>(op) || body.is::<MinS>(op);
    let mut range = limits(width, signed);
    range[usize::from(is_min)] = splat_int(ctx, body.constant(ctx, body.operand(op, 1)))?.resize(width, false);
    Some((range, signed))
}

/// The answer at one width, if it is the same for every value that the left operand can have.
fn compare_at(ctx: &Context, body: &Body, op: Cmp, constants: &Constants, width: u32) -> Option<bool> {
    let (predicate, rhs) = (op.pred(ctx, body), splat_int(ctx, constants[1])?.resize(width, false));
    if let Some(lhs) = splat_int(ctx, constants[0]) {
        return Some(predicate.holds(&lhs.resize(width, false), &rhs));
    }
    let ([low, high], signed) = range(ctx, body, op.lhs(body), width)?;
    let is_equality = matches!(predicate, CmpIPredicate::Eq | CmpIPredicate::Ne);
    let signed = if is_equality { signed } else { predicate.is_signed() };
    // Read with the other signedness, a range may wrap around.
    if low.compare(&high, signed).is_gt() {
        return None;
    }
    let possible = low.compare(&rhs, signed)..=high.compare(&rhs, signed);
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
    let mut answers = orders.filter(|order| possible.contains(order)).map(|order| predicate.accepts(order));
    answers.next().filter(|&first| answers.all(|answer| answer == first))
}

pub(super) fn compare(ctx: &Context, body: &Body, op: Cmp, constants: &Constants) -> Option<Folded> {
    let answer = if op.lhs(body) == op.rhs(body) {
        op.pred(ctx, body).accepts(Ordering::Equal)
    } else {
        compare_at(ctx, body, op, constants, 64)
            .filter(|&wide| compare_at(ctx, body, op, constants, 32) == Some(wide))?
    };
    Some(Attr::from(answer).into())
}
