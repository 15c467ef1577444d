//! Selections that are simpler another way.

use terrace_dialects::arith::*;
use terrace_ir::{Builder, Type};

use super::known_int;
use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(skip_decided_selects);
    patterns.add(swap_for_negated_condition);
    patterns.add(condition_as_number);
}

/// An operand that selects by the same condition is already decided.
fn skip_decided_selects(b: &mut Builder<'_>, op: Select) -> Option<()> {
    let (side, decided) = [1, 2].into_iter().find_map(|side| {
        let inner =
            b.defined_by::<Select>(b.operand(op.0, side)).filter(|inner| inner.condition(b) == op.condition(b))?;
        Some((side, b.operand(inner.0, side))).filter(|&(_, decided)| decided != inner.result(b))
    })?;
    b.set_operand(op.0, side, decided);
    Some(())
}

fn swap_for_negated_condition(b: &mut Builder<'_>, op: Select) -> Option<()> {
    let negation = b.defined_by::<XOrI>(op.condition(b))?;
    known_int(b, negation.rhs(b)).filter(|mask| mask.is_one())?;
    let operands = [negation.lhs(b), op.false_value(b), op.true_value(b)];
    b.set_operands(op.0, &operands);
    Some(())
}

/// A choice between the integers 1 and 0 is the condition, or its negation.
fn condition_as_number(b: &mut Builder<'_>, op: Select) -> Option<()> {
    let (mut truth, ty) = (op.condition(b), b.type_of(op.result(b)));
    let (if_true, if_false) = (known_int(b, op.true_value(b))?, known_int(b, op.false_value(b))?);
    let is_negated = if_true.is_zero() && if_false.is_one();
    if !ty.is_signless_int(b.ctx) || !(is_negated || if_true.is_one() && if_false.is_zero()) {
        return None;
    }
    if is_negated {
        let one = Constant::bool(b, true);
        truth = XOrI::emit(b, truth, one);
    }
    let number = if ty == Type::I1 { truth } else { ExtUI::emit(b, ty, truth) };
    b.replace(op, &[number]);
    Some(())
}
