//! Removes what translation and the other passes leave behind.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, Inst, InstBuilder, Opcode, Value, ValueDef};

use super::graph::{
    Edge, Incoming, Values, block_arguments, condition, edges_from, evaluate, incoming_edges, terminator,
};

/// Bounds the passes over a function. Each level of loop nesting can take one.
const ROUNDS: usize = 8;

pub(crate) fn tidy(function: &mut Function) {
    for _ in 0..ROUNDS {
        let order = remove_unreachable_blocks(function);
        let incoming = incoming_edges(function);
        for _ in 0..ROUNDS {
            if !remove_copies(function, &order, &incoming) {
                break;
            }
        }
        function.dfg.resolve_all_aliases();
        if !fold_branches(function, &order) {
            break;
        }
    }
    let order = remove_unreachable_blocks(function);
    remove_dead_code(function);
    merge_blocks(function, &order);
}

/// Returns the remaining blocks in reverse post-order.
pub(super) fn remove_unreachable_blocks(function: &mut Function) -> Vec<Block> {
    let dominators = DominatorTree::with_function(function, &ControlFlowGraph::with_function(function));
    let unreachable: Vec<Block> = function.layout.blocks().filter(|&block| !dominators.is_reachable(block)).collect();
    unreachable.into_iter().for_each(|block| function.layout.remove_block_and_insts(block));
    dominators.cfg_rpo().copied().collect()
}

/// Replaces each parameter that only ever receives one value.
fn remove_copies(function: &mut Function, order: &[Block], incoming: &Incoming) -> bool {
    let mut changed = false;
    for &block in &order[1..] {
        if function.dfg.num_block_params(block) == 0 {
            continue;
        }
        let arguments: Vec<Values> = incoming[block].iter().map(|edge| edge.arguments(function)).collect();
        let only_value = |(index, &parameter): (usize, &Value)| {
            let values = arguments.iter().map(|arguments| function.dfg.resolve_aliases(arguments[index]));
            let mut others = values.filter(|&value| value != parameter);
            others.next().filter(|&first| others.all(|other| other == first))
        };
        let parameters = Values::from_slice(function.dfg.block_params(block));
        let copies: Vec<Option<Value>> = parameters.iter().enumerate().map(only_value).collect();
        changed |= retain_parameters(function, block, &incoming[block], |index| copies[index].is_none());
        for (parameter, original) in parameters.into_iter().zip(copies) {
            if let Some(original) = original {
                function.dfg.change_to_alias(parameter, original);
            }
        }
    }
    changed
}

/// Returns whether any parameter went.
fn retain_parameters(function: &mut Function, block: Block, edges: &[Edge], keep: impl Fn(usize) -> bool) -> bool {
    if (0..function.dfg.num_block_params(block)).all(&keep) {
        return false;
    }
    let kept = |values: &[Value]| -> Values { (0..values.len()).filter(|&i| keep(i)).map(|i| values[i]).collect() };
    let parameters = kept(function.dfg.block_params(block));
    function.dfg.detach_block_params(block);
    parameters.into_iter().for_each(|parameter| function.dfg.attach_block_param(block, parameter));
    for edge in edges {
        let arguments = kept(&edge.arguments(function));
        edge.redirect(function, block, &arguments);
    }
    true
}

fn fold_branches(function: &mut Function, order: &[Block]) -> bool {
    let mut changed = false;
    for &block in order {
        if let Some(truth) = condition(function, block).and_then(|value| evaluate(function, value, &|_| None, 3)) {
            let taken = Edge { branch: terminator(function, block), index: usize::from(truth == 0) };
            let (target, arguments) = (taken.target(function), block_arguments(&taken.arguments(function)));
            function.replace(taken.branch).jump(target, &arguments);
            changed = true;
        }
    }
    changed
}

fn has_effect(function: &Function, inst: Inst) -> bool {
    let opcode = function.dfg.insts[inst].opcode();
    opcode.is_terminator() || opcode.is_call() || opcode.can_store() || opcode.can_trap() || opcode.other_side_effects()
}

/// Removes the instructions and parameters that no effect depends on, cycles of them included.
pub(super) fn remove_dead_code(function: &mut Function) {
    let incoming = incoming_edges(function);
    let blocks: Vec<Block> = function.layout.blocks().collect();
    let insts: Vec<Inst> = blocks.iter().flat_map(|&block| function.layout.block_insts(block)).collect();
    let roots = insts.iter().filter(|&&inst| has_effect(function, inst));
    let mut pending: Vec<Value> = roots.flat_map(|&inst| function.dfg.inst_args(inst)).copied().collect();
    let mut live = EntitySet::new();
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            match function.dfg.value_def(value) {
                ValueDef::Result(inst, _) => pending.extend(function.dfg.inst_args(inst)),
                ValueDef::Param(block, index) => {
                    pending.extend(incoming[block].iter().map(|edge| edge.argument(function, index)))
                }
                ValueDef::Union(a, b) => pending.extend([a, b]),
            }
        }
    }
    for inst in insts {
        if !has_effect(function, inst) && !function.dfg.inst_results(inst).iter().any(|&result| live.contains(result)) {
            function.layout.remove_inst(inst);
        }
    }
    for &block in &blocks[1..] {
        let parameters = Values::from_slice(function.dfg.block_params(block));
        retain_parameters(function, block, &incoming[block], |index| live.contains(parameters[index]));
    }
}

/// Appends to each block the successor that only it jumps to.
fn merge_blocks(function: &mut Function, order: &[Block]) {
    let incoming = incoming_edges(function);
    for &block in order {
        while function.layout.is_block_inserted(block)
            && let Some(edge) = edges_from(function, block).next()
            && function.dfg.insts[edge.branch].opcode() == Opcode::Jump
            && let next = edge.target(function)
            && incoming[next].len() == 1
            && function.dfg.num_block_params(next) == 0
        {
            function.layout.remove_inst(edge.branch);
            while let Some(inst) = function.layout.first_inst(next) {
                function.layout.remove_inst(inst);
                function.layout.append_inst(inst, block);
            }
            function.layout.remove_block(next);
        }
    }
}
