//! Canonical forms of structured control flow.

mod conditionals;
mod flow;
mod loops;
mod while_loops;

use terrace_ir::{Body, Builder, Op, Region, Type, Value};

use crate::Patterns;
use crate::transforms::parallel_loops::{inline_region, move_regions};

pub(super) fn patterns(patterns: &mut Patterns) {
    conditionals::patterns(patterns);
    loops::patterns(patterns);
    while_loops::patterns(patterns);
    flow::patterns(patterns);
}

/// Whether a value that a terminator of the region uses is defined in that region, rather than outside its op.
fn is_local(body: &Body, value: Value, region: Region) -> bool {
    body.defining_block(value).and_then(|block| body.block_region(block)) == Some(region)
}

/// Whether the region's block, if it has one, holds just its terminator.
fn does_nothing(body: &Body, region: Region) -> bool {
    body.entry_block(region).is_none_or(|block| body.first_op(block) == body.last_op(block))
}

/// Replaces the op by one run of one of its regions.
fn replace_by_region(b: &mut Builder<'_>, op: Op, region: Region, arguments: &[Value]) -> Option<()> {
    let results =
        if b.entry_block(region).is_some() { inline_region(b, region, arguments) } else { Default::default() };
    b.replace(op, &results);
    Some(())
}

/// Builds an op like this one but for its result types, and gives it this one's blocks.
pub(crate) fn with_results(b: &mut Builder<'_>, op: Op, types: &[Type]) -> Op {
    let mut state = b.state_of(op);
    state.result_types = types.into();
    state.regions = (0..b.regions(op).len()).map(|_| b.new_region()).collect();
    let new = b.create(state);
    move_regions(b, op, new);
    new
}

/// Replaces the uses of the value, and says whether it had any.
fn redirect(body: &mut Body, old: Value, new: Value) -> bool {
    let is_used = old != new && body.has_uses(old);
    body.replace_all_uses(old, new);
    is_used
}
