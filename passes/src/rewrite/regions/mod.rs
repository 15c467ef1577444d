//! Simplifying the control flow of regions, knowing only the `Branch` interface.

mod liveness;
mod merge;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::interfaces::{Branch, SuccessorOperands};
use terrace_ir::{Block, Body, Context, Op, Region, Value};

use crate::{PassDef, Values, pass};

pub(crate) const ERASE_UNREACHABLE: PassDef = PassDef {
    name: "erase-unreachable-blocks",
    doc: "Erases the blocks that no path from their region's entry leads to",
    options: &[],
    create: |_, _| {
        pass(|_, body| {
            erase_unreachable_blocks(body);
            Ok(())
        })
    },
};

/// How much the greedy driver simplifies regions.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RegionSimplification {
    /// Leaves blocks and their arguments as they are.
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
pub(crate) fn erase_unreachable_blocks(body: &mut Body) -> bool {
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
pub(crate) fn has_known_inputs(body: &Body, block: Block) -> bool {
    body.prev_block(block).is_some()
        && body.predecessors(block).all(|(op, _)| body.def(op).interface::<Branch>().is_some())
}

/// Reads what branches pass to their successors. It holds only while their numbers of operands stay the same.
#[derive(Default)]
struct Inputs {
    /// Kept for branches with many successors, for which finding them takes long.
    ranges: FxHashMap<Op, SuccessorOperands>,
}

impl Inputs {
    /// What the branch passes to the argument `index` of one of its successors.
    fn get(&mut self, ctx: &Context, body: &Body, (op, successor): (Op, usize), index: usize) -> Value {
        let find = || (branch_of(body, op).successor_operands)(ctx, body, op);
        let is_wide = body.successors(op).len() > 2;
        let first =
            if is_wide { self.ranges.entry(op).or_insert_with(find)[successor].start } else { find()[successor].start };
        body.operand(op, first + index)
    }
}

fn branch_of(body: &Body, op: Op) -> &'static Branch {
    body.def(op).interface().expect("only blocks whose inputs are known are edited")
}

/// Changes what is passed to some blocks with [known inputs](has_known_inputs). Each comes with what `edit` needs.
fn edit_inputs<T>(ctx: &Context, body: &mut Body, blocks: &[(Block, T)], edit: impl Fn(&[Value], &T) -> Values) {
    let edits: FxHashMap<Block, &T> = blocks.iter().map(|(block, how)| (*block, how)).collect();
    let mut seen = FxHashSet::default();
    let branches = blocks.iter().flat_map(|&(block, _)| body.predecessors(block)).map(|(op, _)| op);
    for op in branches.filter(|&op| seen.insert(op)).collect::<Vec<_>>() {
        edit_branch(ctx, body, op, |body, successor, values| {
            edits.get(&body.successors(op)[successor]).map_or_else(|| values.into(), |how| edit(values, how))
        });
    }
}

/// Changes what a branch passes to each successor. `edit` gets the successor's number and its old values.
pub(crate) fn edit_branch(ctx: &Context, body: &mut Body, op: Op, edit: impl Fn(&Body, usize, &[Value]) -> Values) {
    let (branch, operands) = (branch_of(body, op), body.operands(op));
    let ranges = (branch.successor_operands)(ctx, body, op).into_iter().enumerate();
    let lists: Vec<Values> = ranges.map(|(successor, range)| edit(body, successor, &operands[range])).collect();
    (branch.set_successor_operands)(ctx, body, op, &lists.iter().map(Values::as_slice).collect::<Vec<_>>());
}

/// The items for which `keep` has a true in the same place.
pub(crate) fn kept<T: Copy, C: FromIterator<T>>(items: &[T], keep: &[bool]) -> C {
    items.iter().zip(keep).filter_map(|(&item, &keep)| keep.then_some(item)).collect()
}

/// Erases the block's unused arguments for which `keep` has a false.
pub(crate) fn retain_arguments(body: &mut Body, block: Block, keep: &[bool]) {
    (0..keep.len()).rev().filter(|&index| !keep[index]).for_each(|index| body.erase_argument(block, index));
}
