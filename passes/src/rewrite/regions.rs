//! Simplifying the control flow of regions, knowing only the `Branch` interface.

use terrace_ir::{Body, Context, DominatorTree, Region};

/// How much the greedy driver simplifies regions.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RegionSimplification {
    Disabled,
    /// Erases what is unreachable or dead.
    Normal,
    /// Also merges identical blocks.
    Aggressive,
}

/// Returns whether anything changed.
pub(super) fn simplify(_: &Context, body: &mut Body, level: RegionSimplification) -> bool {
    level != RegionSimplification::Disabled && erase_unreachable_blocks(body)
}

/// Returns whether there were any.
pub(super) fn erase_unreachable_blocks(body: &mut Body) -> bool {
    let mut regions: Vec<Region> = body.regions(body.root()).to_vec();
    let mut changed = false;
    while let Some(region) = regions.pop() {
        if body.entry_block(region) != body.last_block(region) {
            let tree = DominatorTree::new(body, region);
            let unreachable: Vec<_> = body.blocks(region).filter(|&block| !tree.is_reachable(block)).collect();
            changed |= !unreachable.is_empty();
            body.erase_blocks(&unreachable);
        }
        regions.extend(body.blocks(region).flat_map(|block| body.ops(block)).flat_map(|op| body.regions(op)));
    }
    changed
}
