//! Orders the accesses of a block in a loop so that few values are alive at once.
//!
//! The mid-end puts each pure operation just before its first use, but leaves loads where they were. So a stencil would
//! load all its operands before it adds any. Here each load waits for its first use, where the machine can often fold
//! it in; and each store waits for the loads before it, which lets those wait too.

use cranelift_codegen::ir::{Function, Inst, Opcode};

use super::graph::Graph;

/// Each waiting store keeps its value in a register.
const MOST_WAITING_STORES: usize = 4;

/// Keeps the work linear.
const MOST_WAITING_LOADS: usize = 256;

pub(super) fn delay_accesses(function: &mut Function, graph: &Graph) {
    for &block in graph.dominators.cfg_rpo().filter(|&&block| graph.loops.innermost_loop(block).is_some()) {
        // All these loads came before all these stores. The stores must follow `latest`, the last access in place.
        let (mut loads, mut stores, mut latest) = (Vec::<Inst>::new(), Vec::<Inst>::new(), None);
        for inst in function.layout.block_insts(block).collect::<Vec<Inst>>() {
            let opcode = function.dfg.insts[inst].opcode();
            let ends_wait = match opcode {
                Opcode::Load => !stores.is_empty() || loads.len() >= MOST_WAITING_LOADS,
                Opcode::Store => stores.len() >= MOST_WAITING_STORES,
                _ => !is_pure(opcode),
            };
            if ends_wait {
                // Going no further than need be keeps the loop's counter from being alive twice.
                let mut place = latest
                    .filter(|_| !stores.is_empty())
                    .and_then(|latest| function.layout.next_inst(latest))
                    .unwrap_or(inst);
                for access in loads.drain(..).chain(stores.drain(..)).rev() {
                    place = put_before(function, access, place);
                }
            }
            let is_used = |load: &mut Inst| function.dfg.inst_args(inst).contains(&function.dfg.first_result(*load));
            for load in loads.extract_if(.., is_used).collect::<Vec<_>>() {
                latest = Some(put_before(function, load, inst));
            }
            match opcode {
                Opcode::Load => loads.push(inst),
                Opcode::Store => {
                    stores.push(inst);
                    latest = Some(inst);
                }
                _ => {}
            }
        }
    }
}

fn is_pure(opcode: Opcode) -> bool {
    let touches_memory = opcode.can_load() || opcode.can_store() || opcode.is_call();
    !(touches_memory || opcode.can_trap() || opcode.other_side_effects() || opcode.is_terminator())
}

fn put_before(function: &mut Function, inst: Inst, place: Inst) -> Inst {
    function.layout.remove_inst(inst);
    function.layout.insert_inst(inst, place);
    inst
}
