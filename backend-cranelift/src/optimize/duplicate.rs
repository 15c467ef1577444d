//! Jump threading and loop rotation, which both give an edge its own copy of a small block.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{Block, Function, Inst, Opcode, Value, ValueDef};
use rustc_hash::FxHashMap;

use super::graph::{self, Edge, Graph, Values, condition, constant, defining_block, edges_from, evaluate, size};

/// The largest block worth copying, in instructions.
const SMALL: usize = 16;

/// Sends each edge whose constant arguments decide its target's branch through a copy, where the branch then folds.
pub(super) fn thread_jumps(function: &mut Function) -> bool {
    let graph = Graph::of(function);
    let mut copies = Vec::new();
    for block in function.layout.blocks() {
        let Some(condition) = condition(function, block) else { continue };
        // Copying a loop's header would peel the loop, or give it a second entry.
        if graph.incoming[block].len() < 2
            || graph.loops.is_loop_header(block).is_some()
            || size(function, block) > SMALL
        {
            continue;
        }
        let decides = |edge: &&Edge| {
            let passed = |value| match function.dfg.value_def(value) {
                ValueDef::Param(owner, index) if owner == block => constant(function, edge.argument(function, index)),
                _ => None,
            };
            evaluate(function, condition, &passed, 3).is_some()
        };
        copies.extend(graph.incoming[block].iter().filter(decides).map(|&edge| (block, vec![edge])));
    }
    copy_blocks(function, &graph, copies)
}

/// Moves each loop's test from its top to its bottom, with a copy in front, so that an iteration takes one branch.
pub(super) fn rotate_loops(function: &mut Function) -> bool {
    // Otherwise an outer header's copy could enter the inner loop at its old header.
    super::layout::add_preheaders(function);
    let graph = Graph::of(function);
    let mut copies = Vec::new();
    for current in graph.loops.loops() {
        let header = graph.loops.loop_header(current);
        let exits =
            |block| edges_from(function, block).any(|edge| !graph.loops.is_in_loop(edge.target(function), current));
        let (entries, back_edges) = graph.entries_and_back_edges(function, current);
        let tests_at_top = condition(function, header).is_some() && exits(header);
        if tests_at_top
            && size(function, header) <= SMALL
            && !back_edges.iter().any(|edge| exits(edge.source(function)))
        {
            copies.push((header, entries));
        }
    }
    copy_blocks(function, &graph, copies)
}

/// Makes one copy of a block for each group of edges into it.
fn copy_blocks(function: &mut Function, graph: &Graph, copies: Vec<(Block, Vec<Edge>)>) -> bool {
    if copies.is_empty() {
        return false;
    }
    keep_values_local(function, graph, copies.iter().map(|(block, _)| *block));
    // All copies are made before any edge moves, so each is a copy of the block as it was chosen.
    let made: Vec<Block> = copies.iter().map(|&(block, _)| copy_block(function, block)).collect();
    for ((_, edges), copy) in copies.into_iter().zip(made) {
        for edge in edges {
            let arguments = edge.arguments(function);
            edge.redirect(function, copy, &arguments);
        }
    }
    true
}

/// Makes the values of these blocks reach other blocks only as branch arguments, so that the blocks can be copied.
///
/// Every use outside a block lies under one of its children in the dominator tree, and every edge into such a child
/// comes from under the block. So each child takes a parameter for each value; the needless ones are tidied away.
pub(super) fn keep_values_local(function: &mut Function, graph: &Graph, blocks: impl IntoIterator<Item = Block>) {
    let mut chosen = EntitySet::new();
    chosen.extend(blocks);
    let mut escaping = SecondaryMap::<Block, Vec<Value>>::new();
    let mut seen = EntitySet::new();
    for block in function.layout.blocks() {
        for value in function.layout.block_insts(block).flat_map(|inst| function.dfg.inst_values(inst)) {
            let home = defining_block(function, value).filter(|&home| home != block && chosen.contains(home));
            if let Some(home) = home.filter(|_| seen.insert(value)) {
                escaping[home].push(value);
            }
        }
    }

    let inherited = |block| graph.dominators.idom(block).map_or(&[][..], |parent| &escaping[parent][..]);
    let mut current = FxHashMap::default();
    let mut pending: Vec<Block> = function.layout.entry_block().into_iter().collect();
    while let Some(block) = pending.pop() {
        for &value in inherited(block) {
            let ty = function.dfg.value_type(value);
            current.insert(value, function.dfg.append_block_param(block, ty));
        }
        for edge in edges_from(function, block) {
            let target = edge.target(function);
            if !inherited(target).is_empty() {
                let mut arguments = edge.arguments(function);
                arguments.extend_from_slice(inherited(target));
                edge.redirect(function, target, &arguments);
            }
        }
        let mut next = function.layout.first_inst(block);
        while let Some(inst) = next {
            function.dfg.map_inst_values(inst, |value| current.get(&value).copied().unwrap_or(value));
            next = function.layout.next_inst(inst);
        }
        pending.extend(graph.dominators.children(block));
    }
}

/// Copies a block whose values are local. It must not end in a jump table, which the copy would share.
pub(super) fn copy_block(function: &mut Function, block: Block) -> Block {
    debug_assert_ne!(function.dfg.insts[graph::terminator(function, block)].opcode(), Opcode::BrTable);
    let copy = graph::new_block(function);
    let mut copies = FxHashMap::default();
    for parameter in Values::from_slice(function.dfg.block_params(block)) {
        let ty = function.dfg.value_type(parameter);
        copies.insert(parameter, function.dfg.append_block_param(copy, ty));
    }
    for inst in function.layout.block_insts(block).collect::<Vec<Inst>>() {
        let clone = function.dfg.clone_inst(inst);
        function.dfg.map_inst_values(clone, |value| copies.get(&value).copied().unwrap_or(value));
        copies.extend(
            function.dfg.inst_results(inst).iter().copied().zip(function.dfg.inst_results(clone).iter().copied()),
        );
        function.layout.append_inst(clone, copy);
        function.srclocs[clone] = function.srclocs[inst];
    }
    copy
}
