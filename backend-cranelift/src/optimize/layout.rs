//! Shapes loops for Cranelift, which hoists into a header's dominator and emits blocks in reverse post-order.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Block, Function, InstBuilder, InstructionData, Opcode};

use super::graph::{Edge, Graph, condition, definition, terminator};

/// Gives each loop a block that runs only when the loop is about to.
pub(super) fn add_preheaders(function: &mut Function) {
    let graph = Graph::of(function);
    let entries = graph.loops.loops().flat_map(|current| graph.entries_and_back_edges(function, current).0);
    let branches: Vec<Edge> = entries.filter(|edge| function.dfg.insts[edge.branch].opcode() != Opcode::Jump).collect();
    for edge in branches {
        edge.split(function);
    }
}

/// Keeps the code after an early exit out of the middle of its loop, so that staying in the loop falls through.
pub(super) fn keep_loops_together(function: &mut Function, graph: &Graph) {
    for block in function.layout.blocks().collect::<Vec<Block>>() {
        let (Some(current), Some(condition)) = (graph.loops.innermost_loop(block), condition(function, block)) else {
            continue;
        };
        let branch = terminator(function, block);
        let targets = [0, 1].map(|index| Edge { branch, index }.target(function));
        let stays = targets.map(|target| graph.loops.is_in_loop(target, current));
        if stays[0] == stays[1] {
            continue;
        }
        // Of two forward edges, the second one's target comes next. Of two blocks that only hold an edge's moves,
        // the first one's does.
        let exit = usize::from(stays[0]);
        let closes_loop = targets[1 - exit] == graph.loops.loop_header(current);
        if graph.incoming[targets[exit]].len() > 1 {
            Edge { branch, index: exit }.split(function);
        }
        if exit == usize::from(closes_loop) {
            continue;
        }
        let compared = definition(function, condition);
        let mut cursor = FuncCursor::new(function).at_inst(branch);
        let opposite = match compared {
            Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => cursor.ins().icmp(cond.complement(), a, b),
            Some(InstructionData::FloatCompare { cond, args: [a, b], .. }) => {
                cursor.ins().fcmp(cond.complement(), a, b)
            }
            _ => cursor.ins().icmp_imm_u(IntCC::Equal, condition, 0),
        };
        if let InstructionData::Brif { arg, blocks, .. } = &mut function.dfg.insts[branch] {
            *arg = opposite;
            blocks.reverse();
        }
    }
}
