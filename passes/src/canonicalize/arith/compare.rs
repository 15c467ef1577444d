//! Comparisons: a constant goes on the right, and the narrowest integers are compared.

use std::cmp::Ordering;

use terrace_dialects::arith::*;
use terrace_ir::{Builder, Float, Op};

use super::cast::before_extension;
use super::{become_op, int_constant, known_int, width_of};
use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(constant_to_the_right);
    patterns.add(compare_before_extending);
    patterns.add(invert_comparison);
    patterns.add(compare_before_converting);
}

fn constant_to_the_right(b: &mut Builder<'_>, op: CmpI) -> Option<()> {
    let (ctx, lhs, rhs) = (b.ctx, op.lhs(b), op.rhs(b));
    b.constant(ctx, lhs).filter(|_| b.constant(ctx, rhs).is_none())?;
    let swapped = op.predicate(ctx, b).swapped();
    op.set_predicate(ctx, b, swapped);
    b.set_operands(op.0, &[rhs, lhs]);
    Some(())
}

fn compare_before_extending(b: &mut Builder<'_>, op: CmpI) -> Option<()> {
    let (_, narrow) = before_extension(b, op.0)?;
    matches!(op.predicate(b.ctx, b), CmpIPredicate::Eq | CmpIPredicate::Ne).then(|| b.set_operands(op.0, &narrow))
}

fn invert_comparison(b: &mut Builder<'_>, op: XOrI) -> Option<()> {
    let comparison = b.defined_by::<CmpI>(op.lhs(b))?;
    known_int(b, op.rhs(b)).filter(|mask| mask.is_one())?;
    let inverted = comparison.predicate(b.ctx, b).inverted();
    become_op(b, op, CmpI::state(b, comparison.lhs(b), comparison.rhs(b), inverted))
}

/// An integer that is converted to a float and compared with a constant is compared as an integer.
fn compare_before_converting(b: &mut Builder<'_>, op: CmpF) -> Option<()> {
    let (ctx, predicate) = (b.ctx, op.predicate(b.ctx, b));
    let conversion = b.defining_op(op.lhs(b)).filter(|&inner| b.is::<SIToFP>(inner) || b.is::<UIToFP>(inner))?;
    let (x, signed) = (b.operand(conversion, 0), b.is::<SIToFP>(conversion));
    let bound = b.constant(ctx, op.rhs(b))?.as_float(ctx).filter(|bound| !bound.is_nan())?;
    let (kind, width) = (bound.kind(), width_of(b, x)?);
    // Rounding cannot carry an integer across a bound that is below the first integer to be rounded.
    let keeps_order = width <= kind.precision() || bound.to_f64().abs() < f64::from(kind.precision()).exp2();
    if !keeps_order || kind.width() < 16 {
        return None;
    }
    let [less, equal, greater] =
        [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| predicate.accepts(Some(order)));
    let Some(whole) = bound.to_int(width, signed) else {
        return become_truth(b, op.0, if bound.is_negative() { greater } else { less });
    };
    // Where the bound has a fraction, an integer equal to its whole part lies on one side of it.
    let equal = match Float::from_int(kind, &whole, signed).compare(bound)? {
        Ordering::Less => less,
        Ordering::Equal => equal,
        Ordering::Greater if signed => greater,
        Ordering::Greater => return become_truth(b, op.0, greater),
    };
    let agrees = |candidate: &&CmpIPredicate| {
        let is_equality = matches!(candidate, CmpIPredicate::Eq | CmpIPredicate::Ne);
        (is_equality || candidate.is_signed() == signed)
            && [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| candidate.accepts(order))
                == [less, equal, greater]
    };
    let Some(&predicate) = CmpIPredicate::ALL.iter().find(agrees) else { return become_truth(b, op.0, equal) };
    let whole = int_constant(b, b.type_of(x), whole);
    become_op(b, op, CmpI::state(b, x, whole, predicate))
}

fn become_truth(b: &mut Builder<'_>, op: Op, truth: bool) -> Option<()> {
    become_op(b, op, Constant::state(b, truth.into()))
}
