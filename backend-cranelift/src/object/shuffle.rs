//! The byte shuffle that Cranelift calls on x86-64 processors without SSSE3. No system library has it.

use cranelift_codegen::FinalizedRelocTarget;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{
    AbiParam, ExternalName, Function, InstBuilder, LibCall, MemFlagsData, StackSlotData, StackSlotKind, types,
};
use cranelift_codegen::isa::CallConv;

use crate::machine::Code;

pub(super) fn name() -> String {
    cranelift_module::default_libcall_names()(LibCall::X86Pshufb)
}

pub(super) fn is_called_by(code: &Code) -> bool {
    let target = FinalizedRelocTarget::ExternalName(ExternalName::LibCall(LibCall::X86Pshufb));
    code.0.buffer.relocs().iter().any(|reloc| reloc.target == target)
}

/// Each byte of the second vector picks one of the first by its low four bits, or zero if its top bit is set.
pub(super) fn function(call_conv: CallConv) -> Function {
    let mut function = Function::new();
    function.signature.call_conv = call_conv;
    function.signature.params = vec![AbiParam::new(types::I8X16); 2];
    function.signature.returns = vec![AbiParam::new(types::I8X16)];
    // The source lies at the start, and zeros where an index with its top bit set points.
    let (zeros, indices) = (0x80, 16);
    let slot = function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0x90, 4));
    let block = function.dfg.make_block();
    let [source, mask] = [(); 2].map(|()| function.dfg.append_block_param(block, types::I8X16));
    let (mut cursor, flags) = (FuncCursor::new(&mut function), MemFlagsData::trusted());
    cursor.insert_block(block);
    let memory = cursor.ins().stack_addr(types::I64, slot, 0);
    let zero = cursor.ins().bxor(source, source);
    for (value, offset) in [(source, 0), (mask, indices), (zero, zeros)] {
        cursor.ins().store(flags, value, memory, offset);
    }
    let meaningful = cursor.ins().iconst(types::I64, 0x8F);
    for lane in indices..indices + 16 {
        let index = cursor.ins().uload8(types::I64, flags, memory, lane);
        let index = cursor.ins().band(index, meaningful);
        let address = cursor.ins().iadd(memory, index);
        let byte = cursor.ins().load(types::I8, flags, address, 0);
        cursor.ins().store(flags, byte, memory, lane);
    }
    let result = cursor.ins().load(types::I8X16, flags, memory, indices);
    cursor.ins().return_(&[result]);
    function
}
