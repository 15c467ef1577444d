//! Canonical forms of `scf.while`.

use terrace_dialects::arith::{CmpI, Constant};
use terrace_dialects::scf::{self, Condition, If, While};
use terrace_ir::{Body, Builder, InsertPoint, Use, Value};

use super::{does_nothing, is_local, with_results};
use crate::canonicalize::cf::replace_by_bool;
use crate::transforms::parallel_loops::inline_region;
use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(propagate_condition);
    patterns.add(fold_repeated_comparison);
    patterns.add(pass_arguments_in_order);
    patterns.add(move_guarded_work_to_body);
}

fn condition_of(body: &Body, op: While) -> Condition {
    Condition(scf::terminator(body, op.before(body)))
}

/// Each value that is passed to the second region, with the argument that it becomes.
fn passed(body: &Body, op: While) -> impl Iterator<Item = (Value, Value)> {
    condition_of(body, op).values(body).iter().copied().zip(scf::arguments(body, op.after(body)).iter().copied())
}

/// In the second region, the condition is true.
fn propagate_condition(b: &mut Builder<'_>, op: While) -> Option<()> {
    let condition = condition_of(b, op).condition(b);
    let uses: Vec<Use> =
        passed(b, op).filter(|&(value, _)| value == condition).flat_map(|(_, argument)| b.uses(argument)).collect();
    replace_by_bool(b, &uses, true)
}

/// The comparison that let the loop go on has a known answer in the second region.
fn fold_repeated_comparison(b: &mut Builder<'_>, op: While) -> Option<()> {
    let test = b.defined_by::<CmpI>(condition_of(b, op).condition(b))?;
    let (ctx, holds) = (b.ctx, test.predicate(b.ctx, b));
    let answer = |value: Value, Use { op: user, index }: Use| {
        let predicate = b.cast::<CmpI>(user)?.predicate(ctx, b);
        let is_same = b.operand(test.0, index) == value && b.operand(test.0, 1 - index) == b.operand(user, 1 - index);
        (is_same && (predicate == holds || predicate == holds.inverted())).then_some((user, predicate == holds))
    };
    let (repeat, answer) =
        passed(b, op).find_map(|(value, argument)| b.uses(argument).find_map(|operand| answer(value, operand)))?;
    let constant = Constant::bool(b, answer);
    b.replace(repeat, &[constant]);
    Some(())
}

/// If the first region passes on just its arguments, it does so in their order.
fn pass_arguments_in_order(b: &mut Builder<'_>, op: While) -> Option<()> {
    let (condition, arguments) = (condition_of(b, op), Values::from_slice(scf::arguments(b, op.before(b))));
    let mut sorted: Vec<(Option<usize>, usize)> =
        condition.values(b).iter().map(|&value| b.argument_index(value)).zip(0..).collect();
    sorted.sort_unstable();
    let reordered = sorted.iter().map(|&(_, position)| condition.values(b)[position]);
    (*condition.values(b) != *arguments && reordered.eq(arguments.iter().copied())).then_some(())?;

    b.set_operand_group(condition.0, 1, &arguments);
    let after = scf::only_block(b, op.after(b));
    let (old_arguments, new) = (b.take_arguments(after), with_results(b, op.0, &b.types_of(&arguments)));
    for ((_, position), result) in sorted.into_iter().zip(b.results(new)) {
        let ((old, loc), ty, old_result) = (old_arguments[position], b.type_of(result), b.result(op.0, position));
        let argument = b.add_argument(after, ty, loc);
        b.replace_all_uses(old, argument);
        b.replace_all_uses(old_result, result);
    }
    b.erase(op);
    Some(())
}

/// Work that the first region does last, and only if the loop goes on, belongs at the start of the second.
fn move_guarded_work_to_body(b: &mut Builder<'_>, op: While) -> Option<()> {
    let (before, after, condition) = (op.before(b), scf::only_block(b, op.after(b)), condition_of(b, op));
    let guard = b.cast::<If>(b.prev_op(condition.0)?).filter(|guard| guard.condition(b) == condition.condition(b))?;
    let (then, otherwise) = (guard.then_region(b), guard.else_region(b));
    does_nothing(b, otherwise).then_some(())?;

    let mut values = Values::from_slice(condition.values(b));
    for (position, value) in values.iter_mut().enumerate() {
        if let Some(index) = guard.results(b).position(|result| result == *value) {
            let (argument, if_going_on) = (b.arguments(after)[position], scf::yielded(b, then)[index]);
            *value = scf::yielded(b, otherwise)[index];
            b.replace_all_uses(argument, if_going_on);
        }
    }
    b.set_operand_group(condition.0, 1, &values);
    b.at(InsertPoint::start(b, after), |b| inline_region(b, then, &[]));
    b.erase(guard);

    // What the second region now uses of the first has to be passed to it.
    let (mut captured, mut arguments) = (Vec::new(), rustc_hash::FxHashMap::default());
    b.walk_region(op.after(b), &mut |user| {
        let operands = b.operands(user).iter().zip(0..);
        captured.extend(
            operands.filter(|&(&value, _)| is_local(b, value, before)).map(|(&value, index)| (value, user, index)),
        );
    });
    for (value, user, index) in captured {
        let (ty, loc) = (b.type_of(value), b.value_loc(value));
        let argument = *arguments.entry(value).or_insert_with(|| {
            values.push(value);
            b.add_argument(after, ty, loc)
        });
        b.set_operand(user, index, argument);
    }
    b.set_operand_group(condition.0, 1, &values);
    let new = with_results(b, op.0, &b.types_of(&values));
    b.replace(op, &b.results(new).take(op.results(b).len()).collect::<Values>());
    Some(())
}
