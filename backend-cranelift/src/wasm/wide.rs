//! Cranelift's optimiser joins a comparison of two pairs of words into one of `i128`s, which WebAssembly lacks.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{Function, InstBuilder, InstructionData, Opcode, Value};
use rustc_hash::FxHashSet;

/// The low and the high word of an `i128`, in each of the forms that the optimiser gives one.
fn words(at: &mut FuncCursor<'_>, value: Value) -> Option<(Value, Value)> {
    match at.func.dfg.insts[at.func.dfg.value_def(value).inst()?] {
        InstructionData::Binary { opcode: Opcode::Iconcat, args: [low, high] } => Some((low, high)),
        InstructionData::Unary { opcode: Opcode::Uextend, arg } => {
            let low = if at.func.dfg.value_type(arg) == I64 { arg } else { at.ins().uextend(I64, arg) };
            Some((low, at.ins().iconst(I64, 0)))
        }
        InstructionData::Unary { opcode: Opcode::Sextend, arg } => {
            let low = if at.func.dfg.value_type(arg) == I64 { arg } else { at.ins().sextend(I64, arg) };
            let sign_bit = at.ins().iconst(I64, 63);
            Some((low, at.ins().sshr(low, sign_bit)))
        }
        _ => None,
    }
}

/// Compares the words again, and removes the `i128`s that are then unused.
pub(super) fn split_comparisons(function: &mut Function) {
    let (mut at, mut joins) = (FuncCursor::new(function), FxHashSet::default());
    while at.next_block().is_some() {
        while let Some(inst) = at.next_inst() {
            if let InstructionData::IntCompare { cond, args: [a, b], .. } = at.func.dfg.insts[inst]
                && at.func.dfg.value_type(a) == I128
                && let (Some((a_low, a_high)), Some((b_low, b_high))) = (words(&mut at, a), words(&mut at, b))
            {
                let is_tied = at.ins().icmp(IntCC::Equal, a_high, b_high);
                let by_low = at.ins().icmp(cond.unsigned(), a_low, b_low);
                let by_high = at.ins().icmp(cond, a_high, b_high);
                at.func.replace(inst).select(is_tied, by_low, by_high);
                joins.extend([a, b]);
            }
        }
    }
    if joins.is_empty() {
        return;
    }
    let cranelift_codegen::ir::function::FunctionStencil { layout, dfg, .. } = &mut **function;
    for inst in layout.blocks().flat_map(|block| layout.block_insts(block)) {
        dfg.inst_values(inst).for_each(|used| _ = joins.remove(&used));
    }
    joins.into_iter().filter_map(|join| dfg.value_def(join).inst()).for_each(|inst| layout.remove_inst(inst));
}
