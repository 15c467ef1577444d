//! In a graph region, such as a module's own block, an op may use a later result. Passes follow values back to where they
//! come from, so they cannot work on known ops that depend on themselves.

use rustc_hash::FxHashMap;
use terrace_ir::decl::Traits;
use terrace_ir::{Block, Body, Op, Result};

pub(super) fn refuse_cycles(module: &Body) -> Result<()> {
    let mut found = cycle_in_regions(module, module.root());
    module.walk_deep(&mut |body, op| {
        let (body, op) = body.inner(op).map_or((body, op), |inner| (inner, inner.root()));
        found = found.or_else(|| cycle_in_regions(body, op));
    });
    found.map_or(Ok(()), |(body, op)| Err(body.error(op, "depends on its own result, so no pass can work on it")))
}

fn cycle_in_regions(body: &Body, op: Op) -> Option<(&Body, Op)> {
    let is_graph = || body.has_trait(op, Traits::GRAPH_REGIONS) || !body.def(op).is_registered();
    let regions = Some(body.regions(op)).filter(|regions| !regions.is_empty() && is_graph())?;
    let mut blocks = regions.iter().filter_map(|&region| body.entry_block(region));
    Some((body, blocks.find_map(|block| cycle_in(body, block))?))
}

/// A search in depth, which meets an op that it has not yet left.
fn cycle_in(body: &Body, block: Block) -> Option<Op> {
    let is_member = |&op: &Op| body.def(op).is_registered() && body.parent_block(op) == Some(block);
    let starts = body.ops(block).filter(|op| !body.results(*op).is_empty() && is_member(op));
    let (mut pending, mut is_left) = (Vec::from_iter(starts.map(|op| (op, false))), FxHashMap::default());
    while let Some((op, leaves)) = pending.pop() {
        match is_left.get(&op) {
            Some(false) if !leaves => return Some(op),
            Some(_) => _ = is_left.insert(op, true),
            None => {
                is_left.insert(op, false);
                pending.push((op, true));
                let users = std::iter::once(op).chain(body.nested_ops(op));
                let sources = users.flat_map(|user| body.operands(user)).filter_map(|&value| body.defining_op(value));
                pending.extend(sources.filter(is_member).map(|source| (source, false)));
            }
        }
    }
    None
}
