//! Simplifying the control flow of regions, knowing only the `Branch` interface.

mod liveness;
mod merge;

use terrace_ir::interfaces::Branch;
use terrace_ir::{Block, Body, Context, Op, Region, Value};

use crate::Values;

/// How much the greedy driver simplifies regions.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RegionSimplification {
    Disabled,
    /// Erases what is unreachable or dead.
    Normal,
    /// Also merges identical blocks, and drops block arguments that always get the same value.
    Aggressive,
}

/// Returns whether anything changed.
pub(super) fn simplify(ctx: &Context, body: &mut Body, level: RegionSimplification) -> bool {
    // Without branches there is nothing to find that erasing dead ops one by one would miss.
    if level == RegionSimplification::Disabled || branching_regions(body).is_empty() {
        return false;
    }
    let mut changed = erase_unreachable_blocks(body) | liveness::erase_dead_code(ctx, body);
    if level == RegionSimplification::Aggressive {
        for region in branching_regions(body) {
            changed |= merge::merge_identical_blocks(ctx, body, region);
            changed |= merge::drop_redundant_arguments(ctx, body, region);
        }
    }
    changed
}

/// The regions that have several blocks, each before those inside it.
fn branching_regions(body: &Body) -> Vec<Region> {
    let mut regions = Vec::new();
    let mut visit = |op| {
        regions.extend(body.regions(op).iter().filter(|&&region| body.entry_block(region) != body.last_block(region)))
    };
    visit(body.root());
    body.walk(body.root(), &mut visit);
    regions
}

/// Returns whether there were any.
pub(super) fn erase_unreachable_blocks(body: &mut Body) -> bool {
    let (mut reached, mut changed) = (vec![false; body.block_capacity()], false);
    for region in branching_regions(body).into_iter().rev() {
        let mut stack = Vec::from_iter(body.entry_block(region));
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut reached[block.index()], true) {
                stack.extend(body.block_successors(block));
            }
        }
        let unreachable: Vec<_> = body.blocks(region).filter(|block| !reached[block.index()]).collect();
        changed |= !unreachable.is_empty();
        body.erase_blocks(&unreachable);
    }
    changed
}

/// Whether the block's arguments can be changed: it is no entry block, and what each branch passes to it is known.
fn has_known_inputs(body: &Body, block: Block) -> bool {
    body.prev_block(block).is_some()
        && body.predecessors(block).all(|(op, _)| body.def(op).interface::<Branch>().is_some())
}

/// What a branch passes to one of its successors. Nothing if that is not known.
fn passed<'a>(ctx: &Context, body: &'a Body, (op, successor): (Op, usize)) -> &'a [Value] {
    let range = body.def(op).interface::<Branch>().map(|branch| (branch.successor_operands)(ctx, body, op, successor));
    &body.operands(op)[range.unwrap_or_default()]
}

/// Changes what each branch to a block with [known inputs](has_known_inputs) passes to it.
fn edit_inputs(ctx: &Context, body: &mut Body, block: Block, edit: impl Fn(&[Value]) -> Values) {
    for (op, successor) in body.predecessors(block).collect::<Vec<_>>() {
        let values = edit(passed(ctx, body, (op, successor)));
        let branch = body.def(op).interface::<Branch>().expect("the block's inputs are known");
        (branch.set_successor_operands)(ctx, body, op, successor, &values);
    }
}

/// The items for which `keep` has a true in the same place.
pub(crate) fn kept<T: Copy, C: FromIterator<T>>(items: &[T], keep: &[bool]) -> C {
    items.iter().zip(keep).filter_map(|(&item, &keep)| keep.then_some(item)).collect()
}

/// Erases the block's unused arguments for which `keep` has a false.
pub(crate) fn retain_arguments(body: &mut Body, block: Block, keep: &[bool]) {
    (0..keep.len()).rev().filter(|&index| !keep[index]).for_each(|index| body.erase_argument(block, index));
}
