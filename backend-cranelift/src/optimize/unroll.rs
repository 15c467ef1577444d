//! Unrolls small counted loops of one block.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, Function, InstBuilder, InstructionData, Opcode, ValueDef, types};
use cranelift_codegen::loop_analysis::Loop;

use super::duplicate::{copy_block, keep_values_local};
use super::graph::{self, Edge, Graph, Values, block_arguments, constant, defining_block, definition, terminator};

/// How many instructions an unrolled body may have.
const BUDGET: usize = 128;
const MOST_COPIES: usize = 4;
/// A loop that is not inside another and ends within this many iterations is not worth the code.
const SHORT_TRIP: i64 = 4096;

/// `do { ...; counter += step } while (counter < bound)`, where the counter is a 64-bit parameter of the block.
struct Counted {
    body: Block,
    entry: Edge,
    counter: usize,
    step: i64,
    less_than: IntCC,
    /// The number of iterations, if it is known.
    trip: Option<i64>,
    copies: usize,
}

pub(super) fn unroll_loops(function: &mut Function) -> bool {
    let graph = Graph::of(function);
    let loops: Vec<Counted> = graph.loops.loops().filter_map(|current| recognize(function, &graph, current)).collect();
    if loops.is_empty() {
        return false;
    }
    // A loop's exit could be the next one's entry, which must not be copied with it.
    let entries: Vec<Block> = loops.iter().map(|counted| counted.entry.split(function)).collect();
    let graph = Graph::of(function);
    keep_values_local(function, &graph, loops.iter().map(|counted| counted.body));
    for (counted, preheader) in loops.into_iter().zip(entries) {
        unroll(function, &counted, Edge { branch: terminator(function, preheader), index: 0 });
    }
    true
}

fn recognize(function: &Function, graph: &Graph, current: Loop) -> Option<Counted> {
    let body = graph.loops.loop_header(current);
    let back_edge = Edge { branch: terminator(function, body), index: 0 };
    let (entries, back_edges) = graph.entries_and_back_edges(function, current);
    let (&[entry], true) = (&entries[..], back_edges == [back_edge]) else { return None };
    let InstructionData::IntCompare { cond, args: [next, bound], .. } =
        definition(function, graph::condition(function, body)?)?
    else {
        return None;
    };
    let InstructionData::Binary { opcode: Opcode::Iadd, args: [value, step] } = definition(function, next)? else {
        return None;
    };
    let ValueDef::Param(owner, counter) = function.dfg.value_def(value) else { return None };
    let step = constant(function, step).filter(|step| (1..1 << 32).contains(step))?;
    let is_counted = owner == body
        && cond.unsigned() == IntCC::UnsignedLessThan
        && function.dfg.value_type(value) == types::I64
        && back_edge.argument(function, counter) == next
        && (defining_block(function, bound) != Some(body) || constant(function, bound).is_some());
    if !is_counted || function.layout.block_insts(body).any(|inst| function.dfg.insts[inst].opcode().is_call()) {
        return None;
    }

    let small = |value| constant(function, value).filter(|number| (0..1 << 62).contains(number));
    let ends = small(entry.argument(function, counter)).zip(small(bound));
    let trip = ends.map(|(first, bound)| ((bound - first + step - 1) / step).max(1));
    if graph.loops.loop_parent(current).is_none() && trip.is_some_and(|trip| trip < SHORT_TRIP) {
        return None;
    }
    let room = BUDGET / graph::size(function, body);
    let copies = match trip {
        Some(trip) if trip <= room.min(2 * MOST_COPIES) as i64 => trip as usize,
        _ => 1 << room.min(MOST_COPIES).checked_ilog2()?,
    };
    (copies > 1).then_some(Counted { body, entry, counter, step, less_than: cond, trip, copies })
}

fn unroll(function: &mut Function, counted: &Counted, entry: Edge) {
    let &Counted { body, counter, less_than, copies, .. } = counted;
    let chain: Vec<Block> = (0..copies).map(|_| copy_block(function, body)).collect();
    let back_edge = |function: &Function, block| Edge { branch: terminator(function, block), index: 0 };
    for pair in chain.windows(2) {
        let edge = back_edge(function, pair[0]);
        let arguments = block_arguments(&edge.arguments(function));
        function.replace(edge.branch).jump(pair[1], &arguments);
    }
    let (first, last) = (chain[0], back_edge(function, chain[copies - 1]));
    let (initial, carried): (Values, Values) = (entry.arguments(function), last.arguments(function));

    if let Some(trip) = counted.trip.filter(|trip| trip % copies as i64 == 0) {
        entry.redirect(function, first, &initial);
        last.redirect(function, first, &carried);
        if trip == copies as i64 {
            let exit = Edge { index: 1, ..last };
            let (target, arguments) = (exit.target(function), block_arguments(&exit.arguments(function)));
            function.replace(exit.branch).jump(target, &arguments);
        }
        return;
    }

    // The chain runs while all its iterations are due, and the original loop does the rest.
    let compared = graph::condition(function, body).and_then(|condition| definition(function, condition));
    let bound = compared.expect("the loop ends in a comparison").arguments(&function.dfg.value_lists)[1];
    let known_bound = constant(function, bound);
    let reach = counted.step * (copies as i64 - 1);
    let mut cursor = FuncCursor::new(function).at_inst(entry.branch);
    let bound = known_bound.map_or(bound, |bound| cursor.ins().iconst(types::I64, bound));
    // Raising the bound first keeps the subtraction from wrapping.
    let raised = if less_than == IntCC::SignedLessThan {
        let lowest = cursor.ins().iconst(types::I64, i64::MIN + reach);
        cursor.ins().smax(bound, lowest)
    } else {
        let lowest = cursor.ins().iconst(types::I64, reach);
        cursor.ins().umax(bound, lowest)
    };
    let limit = cursor.ins().iadd_imm_s(raised, -reach);
    let enters = cursor.ins().icmp(less_than, initial[counter], limit);
    let initial = block_arguments(&initial);
    function.replace(entry.branch).brif(enters, first, &initial, body, &initial);

    let rest = graph::new_block(function);
    function.layout.remove_inst(last.branch);
    function.layout.append_inst(last.branch, rest);
    let mut cursor = FuncCursor::new(function).at_bottom(chain[copies - 1]);
    let continues = cursor.ins().icmp(less_than, carried[counter], limit);
    cursor.ins().brif(continues, first, &block_arguments(&carried), rest, &[]);
}
