//! Canonical forms of `scf.for`, `scf.parallel` and `scf.forall`.

use terrace_dialects::scf::{self, Axis, For, Forall, Parallel};
use terrace_ir::interfaces::{Loop, Trips};
use terrace_ir::{Block, Body, Builder, Type, Value};

use super::{does_nothing, is_local, redirect, replace_by_region};
use crate::rewrite::{kept, retain_arguments};
use crate::transforms::parallel_loops::{index_value, inline_iteration, inline_region, move_regions};
use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(simplify_trivial_for);
    patterns.add(drop_trivial_parallel_dimensions);
    patterns.add(merge_nested_parallel);
    patterns.add(fold_forall_bounds);
    patterns.add(drop_trivial_forall_dimensions);
    patterns.add(drop_untouched_outputs);
}

fn simplify_trivial_for(b: &mut Builder<'_>, op: For) -> Option<()> {
    let (region, mut values) = (op.body(b), Values::from_slice(op.inits(b)));
    match Loop::trips_of(b.ctx, b, op.0) {
        Trips::Unknown => return None,
        Trips::None => {}
        Trips::One => {
            values.insert(0, op.lower(b));
            return replace_by_region(b, op.0, region, &values);
        }
        Trips::AtLeastOne => {
            values = scf::yielded(b, region).into();
            (does_nothing(b, region) && !values.iter().any(|&value| is_local(b, value, region))).then_some(())?;
        }
    }
    b.replace(op, &values);
    Some(())
}

fn has_no_points(b: &Builder<'_>, axes: &[Axis]) -> bool {
    axes.iter().any(|axis| axis.trip_count(b.ctx, b) == Some(0))
}

/// For each axis, whether it may have more than one point.
fn varying(b: &Builder<'_>, axes: &[Axis]) -> Vec<bool> {
    axes.iter().map(|axis| axis.trip_count(b.ctx, b) != Some(1)).collect()
}

/// Replaces the induction variables of the axes that have one point. Returns whether any was used.
fn fix_variables(b: &mut Builder<'_>, block: Block, axes: &[Axis], varies: &[bool]) -> bool {
    let mut changed = false;
    for (dimension, axis) in axes.iter().enumerate() {
        let variable = b.arguments(block)[dimension];
        if !varies[dimension] && b.has_uses(variable) {
            let lower = index_value(b, axis.lower);
            changed |= redirect(b, variable, lower);
        }
    }
    changed
}

fn drop_trivial_parallel_dimensions(b: &mut Builder<'_>, op: Parallel) -> Option<()> {
    let (axes, inits) = (op.axes(b), Values::from_slice(op.inits(b)));
    let varies = varying(b, &axes);
    if has_no_points(b, &axes) {
        b.replace(op, &inits);
    } else if !varies.contains(&true) {
        let results = inline_iteration(b, op, &Values::from_slice(op.lower(b)), &inits);
        b.replace(op, &results);
    } else {
        varies.contains(&false).then_some(())?;
        let block = scf::only_block(b, op.body(b));
        fix_variables(b, block, &axes, &varies);
        retain_arguments(b, block, &varies);
        for group in 0..3 {
            let bounds: Values = kept(b.operand_group(op.0, group), &varies);
            b.set_operand_group(op.0, group, &bounds);
        }
    }
    Some(())
}

/// Loops without reductions that hold just each other, with bounds from outside both, are one loop.
fn merge_nested_parallel(b: &mut Builder<'_>, op: Parallel) -> Option<()> {
    let (region, end) = (op.body(b), op.reduce(b).0);
    let inner = b.cast::<Parallel>(b.prev_op(end)?).filter(|inner| b.prev_op(inner.0).is_none())?;
    let is_independent = !b.operands(inner.0).iter().any(|&bound| is_local(b, bound, region));
    (op.inits(b).is_empty() && inner.inits(b).is_empty() && is_independent).then_some(())?;
    for group in 0..3 {
        let bounds = [b.operand_group(op.0, group), b.operand_group(inner.0, group)].concat();
        b.set_operand_group(op.0, group, &bounds);
    }
    let (block, loc) = (scf::only_block(b, region), b.loc(inner));
    let variables: Values = (0..inner.steps(b).len()).map(|_| b.add_argument(block, Type::INDEX, loc)).collect();
    // Hints such as a mapping to hardware were for the dimensions that it had.
    b.set_discardable(op.0, None);
    b.move_before(inner);
    inline_region(b, inner.body(b), &variables);
    b.erase(inner);
    Some(())
}

/// Builds a loop like this one, with its body and attributes, but with other bounds and outputs.
fn rebuild(b: &mut Builder<'_>, op: Forall, axes: &[Axis], outputs: &[Value]) -> Forall {
    let (ctx, new, discardable) = (b.ctx, Forall::over(b, axes, outputs), b.discardable(op.0));
    let mapping = op.mapping(ctx, b);
    new.set_mapping(ctx, b, mapping);
    b.set_discardable(new.0, discardable);
    move_regions(b, op.0, new.0);
    new
}

fn replace_axes(b: &mut Builder<'_>, op: Forall, axes: &[Axis]) {
    let new = rebuild(b, op, axes, &Values::from_slice(op.outputs(b)));
    b.replace(op, &new.results(b).collect::<Values>());
}

fn fold_forall_bounds(b: &mut Builder<'_>, op: Forall) -> Option<()> {
    let axes = op.axes(b.ctx, b);
    let folded: Vec<Axis> = axes.iter().map(|axis| axis.folded(b.ctx, b)).collect();
    (folded != axes).then(|| replace_axes(b, op, &folded))
}

fn updates_nothing(body: &Body, op: Forall) -> bool {
    let updates = body.regions(scf::terminator(body, op.body(body)))[0];
    body.first_op(scf::only_block(body, updates)).is_none()
}

fn drop_trivial_forall_dimensions(b: &mut Builder<'_>, op: Forall) -> Option<()> {
    let (axes, outputs, block) = (op.axes(b.ctx, b), Values::from_slice(op.outputs(b)), scf::only_block(b, op.body(b)));
    let varies = varying(b, &axes);
    // A loop that is mapped to hardware keeps its shape.
    if op.mapping(b.ctx, b).is_some_and(|mapping| !mapping.is_empty()) {
        return fix_variables(b, block, &axes, &varies).then_some(());
    }
    if has_no_points(b, &axes) {
        b.replace(op, &outputs);
    } else if varies.contains(&false) {
        fix_variables(b, block, &axes, &varies);
        retain_arguments(b, block, &varies);
        replace_axes(b, op, &kept::<_, Vec<_>>(&axes, &varies));
    } else {
        (axes.is_empty() && updates_nothing(b, op)).then_some(())?;
        inline_region(b, op.body(b), &outputs);
        b.replace(op, &outputs);
    }
    Some(())
}

/// A shared tensor that no thread writes into comes out as it went in.
fn drop_untouched_outputs(b: &mut Builder<'_>, op: Forall) -> Option<()> {
    let (block, end) = (scf::only_block(b, op.body(b)), scf::terminator(b, op.body(b)));
    let (shared, outputs) = (Values::from_slice(op.shared(b)), Values::from_slice(op.outputs(b)));
    let keep: Vec<bool> =
        shared.iter().map(|&tensor| b.users(tensor).any(|user| b.parent_op(user) == Some(end))).collect();
    keep.contains(&false).then_some(())?;
    (0..keep.len()).filter(|&index| !keep[index]).for_each(|index| b.replace_all_uses(shared[index], outputs[index]));
    let axes = op.axes(b.ctx, b);
    retain_arguments(b, block, &[vec![true; axes.len()], keep.clone()].concat());
    let mut remaining = rebuild(b, op, &axes, &kept::<_, Values>(&outputs, &keep)).results(b);
    let result = |(&output, keep): (_, bool)| keep.then(|| remaining.next()).flatten().unwrap_or(output);
    b.replace(op, &outputs.iter().zip(keep).map(result).collect::<Values>());
    Some(())
}
