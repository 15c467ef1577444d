//! Regroups the address of each access in a loop as `invariant + varying + constant`. The first part is computed before
//! the loop, the second is shared between accesses, and the machine's addressing modes add the three for free.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Block, Function, Inst, InstBuilder, InstructionData, Opcode, Value, types};
use cranelift_codegen::loop_analysis::Loop;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::graph::{Graph, constant, defining_block, definition, terminator};

/// How many operations of one address are taken apart.
const MOST_STEPS: usize = 32;

/// Through how many loops the invariant part of an address moves out.
const MOST_LEVELS: u32 = 4;

/// In how many blocks up the dominator tree a sum is looked for.
const NEARBY_BLOCKS: usize = 3;

/// Values and their factors, ordered by value.
type Terms = SmallVec<[(Value, i64); 4]>;

pub(super) fn simplify_addresses(function: &mut Function, graph: &Graph) {
    let mut sums = Sums { graph, known: FxHashMap::default() };
    // In this order a block's own accesses come before the sums that later loops put at its end.
    for &block in graph.dominators.cfg_rpo() {
        let Some(current) = graph.loops.innermost_loop(block) else { continue };
        for inst in function.layout.block_insts(block).collect::<Vec<Inst>>() {
            let (InstructionData::Load { arg: address, offset, .. }
            | InstructionData::Store { args: [_, address], offset, .. }) = function.dfg.insts[inst]
            else {
                continue;
            };
            let (terms, displacement) = take_apart(function, graph, current, address);
            let Ok(displacement) = i32::try_from(displacement.wrapping_add(offset.into())) else { continue };
            let Some(address) = sums.by_level(function, (inst, Some(current)), terms, MOST_LEVELS) else {
                continue;
            };
            if let InstructionData::Load { arg, offset, .. } | InstructionData::Store { args: [_, arg], offset, .. } =
                &mut function.dfg.insts[inst]
            {
                (*arg, *offset) = (address, displacement.into());
            }
        }
    }
}

fn varies(function: &Function, graph: &Graph, current: Loop, value: Value) -> bool {
    defining_block(function, value).is_some_and(|block| graph.loops.is_in_loop(block, current))
}

/// Writes an address as a sum of terms and a constant, all modulo 2^64.
fn take_apart(function: &Function, graph: &Graph, current: Loop, address: Value) -> (Terms, i64) {
    let (mut terms, mut displacement, mut steps) = (Terms::new(), 0i64, 0);
    let mut pending = Terms::from_elem((address, 1), 1);
    while let Some((value, factor)) = pending.pop() {
        let number = |value| constant(function, value);
        if let Some(number) = number(value) {
            displacement = displacement.wrapping_add(number.wrapping_mul(factor));
            continue;
        }
        steps += 1;
        // Invariant sums come apart too, so that addresses a constant apart share one register. Those from outside
        // the enclosing loop stay whole, as their parts would have to be kept alive through it.
        let is_near = graph.loops.loop_parent(current).is_none_or(|outer| varies(function, graph, outer, value));
        match definition(function, value).filter(|_| steps <= MOST_STEPS && is_near) {
            Some(InstructionData::Binary { opcode: Opcode::Iadd, args: [a, b] }) => {
                pending.extend([(a, factor), (b, factor)])
            }
            Some(InstructionData::Binary { opcode: Opcode::Isub, args: [a, b] }) => {
                pending.extend([(a, factor), (b, factor.wrapping_neg())]);
            }
            Some(InstructionData::Binary { opcode: Opcode::Imul, args: [a, b] }) if let Some(by) = number(b) => {
                pending.push((a, factor.wrapping_mul(by)));
            }
            Some(InstructionData::Binary { opcode: Opcode::Ishl, args: [a, b] }) if let Some(by) = number(b) => {
                pending.push((a, factor.wrapping_shl(by as u32)));
            }
            _ => match terms.iter_mut().find(|(other, _)| *other == value) {
                Some((_, total)) => *total = total.wrapping_add(factor),
                None => terms.push((value, factor)),
            },
        }
    }
    terms.retain(|(_, factor)| *factor != 0);
    terms.sort_unstable();
    (terms, displacement)
}

/// The sums that each block has computed so far.
struct Sums<'a> {
    graph: &'a Graph,
    known: FxHashMap<(Block, Terms), Value>,
}

impl Sums<'_> {
    /// The sum of the terms before `inst`, which is in the loop `current`. What does not vary there is summed before
    /// that loop, in the same way.
    fn by_level(
        &mut self,
        function: &mut Function,
        (inst, current): (Inst, Option<Loop>),
        terms: Terms,
        levels: u32,
    ) -> Option<Value> {
        let graph = self.graph;
        let preheader =
            current.filter(|_| levels > 0).and_then(|current| graph.dominators.idom(graph.loops.loop_header(current)));
        let (Some(current), Some(preheader)) = (current, preheader) else { return self.before(function, inst, terms) };
        let (varying, invariant): (Terms, Terms) =
            terms.into_iter().partition(|&(value, _)| varies(function, graph, current, value));
        let outside = (terminator(function, preheader), graph.loops.innermost_loop(preheader));
        match (self.by_level(function, outside, invariant, levels - 1), self.before(function, inst, varying)) {
            (Some(invariant), Some(varying)) => self.before(function, inst, smallvec![(invariant, 1), (varying, 1)]),
            (invariant, varying) => invariant.or(varying),
        }
    }

    /// The sum of the terms, computed before `inst`. A common scale comes last, where an addressing mode can take it.
    fn before(&mut self, function: &mut Function, inst: Inst, terms: Terms) -> Option<Value> {
        let shift = terms.iter().map(|(_, factor)| factor.trailing_zeros()).min()?.min(3);
        let block = function.layout.inst_block(inst)?;
        let mut nearby =
            std::iter::successors(Some(block), |&block| self.graph.dominators.idom(block)).take(NEARBY_BLOCKS);
        if let Some(&known) = nearby.find_map(|block| self.known.get(&(block, terms.clone()))) {
            return Some(known);
        }
        let key = (block, terms);
        let sum = match key.1[..] {
            [(value, factor)] => scale(&mut FuncCursor::new(function).at_inst(inst), value, factor),
            [ref others @ .., (value, factor)] if shift == 0 => {
                let (others, last) = (
                    self.before(function, inst, others.into())?,
                    self.before(function, inst, [(value, factor)][..].into())?,
                );
                FuncCursor::new(function).at_inst(inst).ins().iadd(others, last)
            }
            _ => {
                let unscaled = self.before(
                    function,
                    inst,
                    key.1.iter().map(|&(value, factor)| (value, factor >> shift)).collect(),
                )?;
                scale(&mut FuncCursor::new(function).at_inst(inst), unscaled, 1 << shift)
            }
        };
        self.known.insert(key, sum);
        Some(sum)
    }
}

fn scale(cursor: &mut FuncCursor<'_>, value: Value, factor: i64) -> Value {
    match factor {
        1 => value,
        -1 => cursor.ins().ineg(value),
        _ if factor.count_ones() == 1 => {
            let shift = cursor.ins().iconst(types::I64, i64::from(factor.trailing_zeros()));
            cursor.ins().ishl(value, shift)
        }
        _ => cursor.ins().imul_imm_s(value, factor),
    }
}
