//! Canonical forms of `scf.if`, `scf.index_switch` and `scf.execute_region`.

use terrace_dialects::arith::{AndI, Constant, Select, XOrI};
use terrace_dialects::scf::{self, ExecuteRegion, If, IndexSwitch, Yield};
use terrace_ir::interfaces::Function;
use terrace_ir::{Body, Builder, InsertPoint, Op, Region, Use, Value, ValueDef};

use super::{does_nothing, is_local, redirect, replace_by_region, with_results};
use crate::canonicalize::cf::{constant_bool, replace_by_bool, uses_in};
use crate::lower::scf_to_cf::inline_blocks;
use crate::transforms::parallel_loops::inline_region;
use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(take_known_branch);
    patterns.add(swap_negated_branches);
    patterns.add(combine_neighbours);
    patterns.add(combine_nested);
    patterns.add(propagate_condition);
    patterns.add(select_outside_values);
    patterns.add(drop_empty_else);
    patterns.add(take_known_case);
    patterns.add(inline_single_block);
    patterns.add(inline_several_blocks);
}

fn take_known_branch(b: &mut Builder<'_>, op: If) -> Option<()> {
    let holds = constant_bool(b, op.condition(b))?;
    replace_by_region(b, op.0, b.regions(op.0)[usize::from(!holds)], &[])
}

/// The value that this one is the negation of.
fn negated(b: &Builder<'_>, condition: Value) -> Option<Value> {
    let xor = b.defined_by::<XOrI>(condition)?;
    constant_bool(b, xor.rhs(b))?.then(|| xor.lhs(b))
}

fn swap_negated_branches(b: &mut Builder<'_>, op: If) -> Option<()> {
    let (condition, then, otherwise) = (negated(b, op.condition(b))?, op.then_region(b), op.else_region(b));
    let (then_block, else_block) = (b.entry_block(then)?, b.entry_block(otherwise)?);
    b.insert_block(then_block, otherwise, None);
    b.insert_block(else_block, then, None);
    b.set_operand(op.0, 0, condition);
    Some(())
}

/// Which of the op's regions the user is in, at any depth.
fn side_of(body: &Body, user: Op, op: If) -> Option<usize> {
    let region = body.ancestors(user).find(|&ancestor| body.parent_op(ancestor) == Some(op.0));
    let region = body.parent_region(region?)?;
    body.regions(op.0).iter().position(|&side| side == region)
}

/// The region's terminator, after giving the region a block if it has none.
fn end_of(b: &mut Builder<'_>, region: Region) -> Op {
    if b.entry_block(region).is_none() {
        b.with_new_block(region, &[], |b, _| Yield::build(b, &[]));
    }
    scf::terminator(b, region)
}

/// Makes one conditional of a run of them that test the same condition, or its negation.
fn combine_neighbours(b: &mut Builder<'_>, op: If) -> Option<()> {
    let tested = |op: If| negated(b, op.condition(b)).unwrap_or(op.condition(b));
    let alike = |other: Option<Op>| b.cast::<If>(other?).filter(|&other| tested(other) == tested(op));
    let first = std::iter::successors(Some(op), |op| alike(b.prev_op(op.0))).last()?;
    let second = alike(b.next_op(first.0))?;
    let mut run: Vec<If> = std::iter::successors(Some(second), |op| alike(b.next_op(op.0))).collect();
    run.insert(0, first);
    let is_flipped: Vec<bool> = run
        .iter()
        .map(|op| negated(b, op.condition(b)).is_some() != negated(b, first.condition(b)).is_some())
        .collect();

    // Gather each side's ops in the first conditional, and what they yield in `yielded`.
    let mut yielded = [Values::new(), Values::new()];
    for (&member, flipped) in run.iter().zip(is_flipped) {
        for (side, values) in yielded.iter_mut().enumerate() {
            let (from, to) = (b.regions(member.0)[side ^ usize::from(flipped)], b.regions(first.0)[side]);
            if b.entry_block(from).is_some() && member.0 == first.0 {
                values.extend_from_slice(scf::yielded(b, from));
            } else if b.entry_block(from).is_some() {
                let end = end_of(b, to);
                values.extend(b.at(InsertPoint::Before(end), |b| inline_region(b, from, &[])));
            }
        }
    }
    for (&region, values) in b.regions(first.0).to_vec().iter().zip(&yielded).filter(|(_, values)| !values.is_empty()) {
        let end = scf::terminator(b, region);
        b.set_operands(end, values);
    }
    b.move_before(first);
    let old_results: Values = run.iter().flat_map(|op| op.results(b)).collect();
    let combined = If(with_results(b, first.0, &b.types_of(&old_results)));
    for (position, (old, new)) in old_results.into_iter().zip(combined.results(b)).enumerate() {
        for Use { op: user, index } in b.uses(old).collect::<Vec<_>>() {
            let inside = side_of(b, user, combined).map(|side| scf::yielded(b, b.regions(combined.0)[side])[position]);
            b.set_operand(user, index, inside.unwrap_or(new));
        }
    }
    run.into_iter().for_each(|member| b.erase(member));
    Some(())
}

/// A conditional that only holds another tests both conditions at once.
fn combine_nested(b: &mut Builder<'_>, op: If) -> Option<()> {
    let (then, otherwise) = (op.then_region(b), op.else_region(b));
    let end = scf::terminator(b, then);
    let inner = b.cast::<If>(b.prev_op(end)?).filter(|inner| b.prev_op(inner.0).is_none())?;
    (does_nothing(b, otherwise) && does_nothing(b, inner.else_region(b))).then_some(())?;
    let (mut then_values, mut selected) = (Values::from_slice(b.operands(end)), Vec::new());
    let else_values = b.entry_block(otherwise).map_or(Values::new(), |_| scf::yielded(b, otherwise).into());
    for (position, value) in then_values.iter_mut().enumerate() {
        match b.value_def(*value) {
            // Both ways of not taking the inner branch must give the same.
            ValueDef::Result(source, index) if source == inner.0 => {
                (scf::yielded(b, inner.else_region(b))[index] == else_values[position]).then_some(())?;
                *value = scf::yielded(b, inner.then_region(b))[index];
            }
            _ => selected.push(position),
        }
    }
    let (condition, inner_then) = (op.condition(b), inner.then_region(b));
    let both = AndI::emit(b, condition, inner.condition(b));
    for position in selected {
        let chosen = Select::emit(b, condition, then_values[position], else_values[position]);
        let result = b.result(op.0, position);
        b.replace_all_uses(result, chosen);
    }
    b.set_operand(op.0, 0, both);
    b.set_operands(end, &then_values);
    b.at(InsertPoint::Before(end), |b| inline_region(b, inner_then, &[]));
    b.erase(inner);
    Some(())
}

/// Inside each branch, the condition is known.
fn propagate_condition(b: &mut Builder<'_>, op: If) -> Option<()> {
    /// With more uses than this, looking through the branches is likely to be quicker than looking at each use.
    const FEW_USES: usize = 16;
    let (condition, mut uses) = (op.condition(b), [Vec::new(), Vec::new()]);
    if b.uses(condition).nth(FEW_USES).is_none() {
        for operand in b.uses(condition).filter(|operand| operand.op != op.0) {
            side_of(b, operand.op, op).into_iter().for_each(|side| uses[side].push(operand));
        }
    } else {
        for (&region, uses) in b.regions(op.0).iter().zip(&mut uses) {
            b.walk_region(region, &mut |user| uses.extend(uses_in(b, user, condition)));
        }
    }
    let changed = replace_by_bool(b, &uses[0], true);
    replace_by_bool(b, &uses[1], false).or(changed)
}

/// A result for which both branches yield a value from outside needs no branch.
fn select_outside_values(b: &mut Builder<'_>, op: If) -> Option<()> {
    let (condition, regions, mut changed) = (op.condition(b), [op.then_region(b), op.else_region(b)], false);
    for (position, result) in op.results(b).enumerate() {
        let [then, otherwise] = regions.map(|region| scf::yielded(b, region)[position]);
        let is_outside = !is_local(b, then, regions[0]) && !is_local(b, otherwise, regions[1]);
        let value = match (constant_bool(b, then), constant_bool(b, otherwise)) {
            _ if !b.has_uses(result) => continue,
            _ if then == otherwise => then,
            (Some(true), Some(false)) => condition,
            (Some(false), Some(true)) => {
                let all_ones = Constant::bool(b, true);
                XOrI::emit(b, condition, all_ones)
            }
            _ if is_outside => Select::emit(b, condition, then, otherwise),
            _ => continue,
        };
        changed |= redirect(b, result, value);
    }
    changed.then_some(())
}

fn drop_empty_else(b: &mut Builder<'_>, op: If) -> Option<()> {
    let region = op.else_region(b);
    b.entry_block(region)?;
    (op.results(b).is_empty() && does_nothing(b, region)).then(|| b.clear_region(region))
}

fn take_known_case(b: &mut Builder<'_>, op: IndexSwitch) -> Option<()> {
    let index = b.constant_int(b.ctx, op.index(b))?;
    let case = op.cases(b.ctx, b).iter().position(|&case| case == index);
    replace_by_region(b, op.0, case.map_or(op.default_region(b), |case| op.case_regions(b)[case]), &[])
}

fn inline_single_block(b: &mut Builder<'_>, op: ExecuteRegion) -> Option<()> {
    let end = b.last_op(b.single_block(op.body(b))?)?;
    (!op.no_inline(b.ctx, b) && b.is::<Yield>(end)).then(|| replace_by_region(b, op.0, op.body(b), &[]))?
}

/// Those later in the block go first, so that splitting it moves each op once.
fn inline_several_blocks(b: &mut Builder<'_>, op: ExecuteRegion) -> Option<()> {
    let is_inlined = |op: &ExecuteRegion| !op.no_inline(b.ctx, b) && b.single_block(op.body(b)).is_none();
    let parent = b.parent_op(op.0).filter(|_| is_inlined(&op))?;
    (b.is::<ExecuteRegion>(parent) || b.def(parent).interface::<Function>().is_some()).then_some(())?;
    let rest = std::iter::successors(Some(op.0), |&op| b.next_op(op));
    for op in rest.filter_map(|op| b.cast(op)).filter(is_inlined).collect::<Vec<_>>().into_iter().rev() {
        b.move_before(op);
        inline_blocks(b, op);
    }
    Some(())
}
