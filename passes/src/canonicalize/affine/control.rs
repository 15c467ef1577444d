//! Affine loops, conditions and accesses.

use terrace_dialects::affine::{Application, For, If, Load, Parallel, Prefetch, Store, VectorLoad, VectorStore};
use terrace_ir::affine::{AffineMap, IntegerSet};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, InsertPoint, Op, Value};

use super::maps::simplify;
use super::ranges::{constant_bounds, keep_extremes};
use crate::canonicalize::memref::absorb_casts;
use crate::rewrite::erase_dead;
use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    let accesses = [Load::def(), Store::def(), VectorLoad::def(), VectorStore::def(), Prefetch::def()];
    patterns.add_for(&accesses, absorb_casts);
    patterns.add_for(&accesses, simplify_subscripts);
    patterns.add(simplify_bounds);
    patterns.add(loop_with_known_results);
    patterns.add(simplify_grid);
    patterns.add(simplify_condition);
    patterns.add(constant_condition);
    patterns.add(empty_else);
}

/// The map with its operands, simplified and then edited. None if that changes nothing.
fn improved(
    b: &Builder<'_>,
    map: &AffineMap,
    operands: &[Value],
    edit: impl FnOnce(&mut Application),
) -> Option<Application> {
    let old = Application::new(map, operands);
    let mut new = old.clone();
    simplify(b, &mut new);
    edit(&mut new);
    (new != old).then_some(new)
}

/// Every access has its map as its first attribute, and that map's operands as its last.
fn simplify_subscripts(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, group) = (b.ctx, b.def(op).operands.len() - 1);
    let new = improved(b, Load(op).map(ctx, b), b.operand_group(op, group), |_| {})?;
    b.set_operand_group(op, group, &new.operands());
    Load(op).set_map(ctx, b, &new.map());
    Some(())
}

/// The lower bound is the first attribute and the first operand group, and the upper bound the second of each.
fn simplify_bounds(b: &mut Builder<'_>, op: For) -> Option<()> {
    let ctx = b.ctx;
    let (side, new) =
        [op.lower_bound_map(ctx, b), op.upper_bound_map(ctx, b)].into_iter().enumerate().find_map(|(side, map)| {
            Some((side, improved(b, map, b.operand_group(op.0, side), |new| keep_extremes(b, new, side == 0))?))
        })?;
    b.set_operand_group(op.0, side, &new.operands());
    b.set_property(ctx, op.0, side, Some(ctx.affine_map(new.map())));
    Some(())
}

/// A loop that never runs, or whose body only yields.
fn loop_with_known_results(b: &mut Builder<'_>, op: For) -> Option<()> {
    let span = constant_bounds(b, op).map(|(lower, upper)| i128::from(upper) - i128::from(lower));
    let (inits, block) = (Values::from_slice(op.inits(b)), b.entry_block(op.body(b))?);
    let results = if span.is_some_and(|span| span <= 0) {
        // Without results MLIR keeps such a loop, and tests of later passes rely on that.
        Some(inits).filter(|inits| !inits.is_empty())?
    } else {
        let end = b.last_op(block).filter(|&end| b.first_op(block) == Some(end))?;
        let runs_once = span.is_some_and(|span| span <= op.step(b.ctx, b).into());
        let result = |(place, &value): (usize, &Value)| match b.arguments(block).iter().position(|&own| own == value) {
            None => span.map(|_| value),
            Some(index) => Some(inits[index.checked_sub(1).filter(|&carried| runs_once || carried == place)?]),
        };
        b.operands(end).iter().enumerate().map(result).collect::<Option<Values>>()?
    };
    b.replace(op, &results);
    Some(())
}

fn simplify_grid(b: &mut Builder<'_>, op: Parallel) -> Option<()> {
    let ctx = b.ctx;
    let (lower_map, upper_map) = (op.lower_bounds_map(ctx, b), op.upper_bounds_map(ctx, b));
    let (lower, upper) = op.operands(b).split_at(lower_map.inputs());
    let [lower, upper] = match (improved(b, lower_map, lower, |_| {}), improved(b, upper_map, upper, |_| {})) {
        (None, None) => return None,
        (new_lower, new_upper) => [
            new_lower.unwrap_or_else(|| Application::new(lower_map, lower)),
            new_upper.unwrap_or_else(|| Application::new(upper_map, upper)),
        ],
    };
    b.set_operands(op.0, &[lower.operands(), upper.operands()].concat());
    op.set_lower_bounds_map(ctx, b, &lower.map());
    op.set_upper_bounds_map(ctx, b, &upper.map());
    Some(())
}

fn simplify_condition(b: &mut Builder<'_>, op: If) -> Option<()> {
    let (ctx, set) = (b.ctx, op.condition(b.ctx, b));
    let map = AffineMap::new(set.dims, set.symbols, set.constraints.iter().map(|constraint| constraint.expr.clone()));
    let new = improved(b, &map, op.operands(b), |_| {})?;
    b.set_operands(op.0, &new.operands());
    let (AffineMap { dims, symbols, results }, mut constraints) = (new.map(), set.constraints.clone());
    constraints.iter_mut().zip(results).for_each(|(constraint, expr)| constraint.expr = expr);
    op.set_condition(ctx, b, &IntegerSet { dims, symbols, constraints });
    Some(())
}

fn constant_condition(b: &mut Builder<'_>, op: If) -> Option<()> {
    let verdicts = op.condition(b.ctx, b).constraints.iter().map(|constraint| {
        constraint.expr.as_constant().map(|value| if constraint.is_equality { value == 0 } else { value >= 0 })
    });
    let holds = !verdicts.clone().any(|verdict| verdict == Some(false));
    if holds && verdicts.clone().any(|verdict| verdict.is_none()) {
        return None;
    }
    let (mut results, mut moved) = (Values::new(), Vec::new());
    if let Some(block) = b.entry_block(b.regions(op.0)[usize::from(!holds)]) {
        let end = b.last_op(block)?;
        results.extend_from_slice(b.operands(end));
        b.erase(end);
        moved.extend(b.ops(block));
        b.inline_block(block, InsertPoint::Before(op.0), &[]);
    }
    b.replace(op, &results);
    erase_dead(b.ctx, b, &moved);
    Some(())
}

fn empty_else(b: &mut Builder<'_>, op: If) -> Option<()> {
    let region = op.else_region(b);
    let block = b.entry_block(region).filter(|_| b.results(op.0).is_empty())?;
    (b.first_op(block) == b.last_op(block)).then(|| b.clear_region(region))
}
