//! Reuses what was just loaded or stored. Cranelift's own analysis forgets it at each block of a loop, and at every
//! store, even one to a neighbouring place.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, Value};

use super::graph::Graph;

/// How many places are remembered. More would keep values alive for longer than registers last.
const MOST_KNOWN: usize = 8;

/// A place in memory, and the value that it holds.
#[derive(Clone, Copy)]
struct Known {
    base: Value,
    offset: i64,
    value: Value,
}

pub(super) fn remove_repeated_loads(function: &mut Function, graph: &Graph) {
    let mut at_end = SecondaryMap::<Block, Vec<Known>>::new();
    for &block in graph.dominators.cfg_rpo() {
        let mut known = match graph.incoming[block][..] {
            [only] => at_end[only.source(function)].clone(),
            _ => Vec::new(),
        };
        for inst in function.layout.block_insts(block).collect::<Vec<Inst>>() {
            let dfg = &mut function.dfg;
            match dfg.insts[inst] {
                InstructionData::Load { opcode: Opcode::Load, arg, offset, .. } => {
                    let new =
                        Known { base: dfg.resolve_aliases(arg), offset: offset.into(), value: dfg.first_result(inst) };
                    let place = |known: &Known| (known.base, known.offset, dfg.value_type(known.value));
                    if let Some(old) = known.iter().find(|old| place(old) == place(&new)) {
                        dfg.clear_results(inst);
                        dfg.change_to_alias(new.value, old.value);
                        function.layout.remove_inst(inst);
                    } else {
                        known.push(new);
                    }
                }
                InstructionData::Store { opcode: Opcode::Store, args: [value, base], offset, .. } => {
                    let new = Known { base: dfg.resolve_aliases(base), offset: offset.into(), value };
                    let end = |known: &Known| known.offset + i64::from(dfg.value_type(known.value).bytes());
                    known.retain(|old| old.base == new.base && (end(old) <= new.offset || end(&new) <= old.offset));
                    known.push(new);
                }
                other => {
                    let opcode = other.opcode();
                    if opcode.is_call() || opcode.can_store() || opcode.other_side_effects() {
                        known.clear();
                    }
                }
            }
            if known.len() > MOST_KNOWN {
                known.remove(0);
            }
        }
        at_end[block] = known;
    }
    function.dfg.resolve_all_aliases();
}
