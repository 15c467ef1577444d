//! The ops of the `checked` dialect that keep track of buffers become calls of the runtime.

use terrace_dialect_llvm::{self as llvm, GepFlags, GepIndex, IntPredicate, Linkage, build};
use terrace_dialects::checked::{Address, Finish, Forget, IsLive, Start, Track};
use terrace_ir::{Type, Value};

use super::faults::source_place;
use super::memref::{allocated_pointer, extent_in_bytes};
use super::{Descriptor, LlvmConversions, ToLlvm, call_external};
use crate::Converted;

/// A global with the address of the runtime's table of freed buffers, or 0 until this module has freed one. Its own
/// address stands for the module.
const TABLE: &str = "terrace_freed_buffers";

/// The runtime finds a buffer's slot in that table from the highest bits of its address times this.
const SLOT_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
const SLOT_BITS: i64 = 14;

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    conversions.add(|cv, op: Address| {
        let (pointer, index) = (allocated_pointer(cv, op.memref(cv))?, cv.types.index);
        let address = llvm::PtrToInt::emit(cv, index, pointer);
        cv.replace(op, &[address]);
        Ok(())
    });
    conversions.add(is_live);
    conversions.add(track);
    conversions.add(|cv, op: Forget| {
        let address = cv.value(op.address(cv))?;
        let address = widened(cv, address);
        call_external(cv, "terrace_leaks_forget", None, &[address]);
        cv.erase(op);
        Ok(())
    });
    conversions.add(|cv, op: Start| call_for_module(cv, op.0, "terrace_leaks_start", &[]));
    conversions.add(|cv, op: Finish| call_for_module(cv, op.0, "terrace_leaks_finish", &[]));
}

fn table_global(cv: &mut ToLlvm<'_, '_>) -> Value {
    let (ctx, name, pointer) = (cv.ctx, cv.ctx.name(TABLE), cv.types.pointer);
    cv.cx.declare(name, |b| {
        llvm::Global::build(b, name, Linkage::Private, Type::I64).set_value(ctx, b, Some(ctx.int(Type::I64, 0)));
    });
    llvm::AddressOf::emit(cv, pointer, name)
}

/// The runtime takes 64 bits, whatever the width of an index.
fn widened(cv: &mut ToLlvm<'_, '_>, index: Value) -> Value {
    if cv.type_of(index) == Type::I64 { index } else { llvm::ZExt::emit(cv, Type::I64, index) }
}

fn call_for_module(cv: &mut ToLlvm<'_, '_>, op: terrace_ir::Op, function: &str, arguments: &[Value]) -> Converted {
    let global = table_global(cv);
    let owner = llvm::PtrToInt::emit(cv, Type::I64, global);
    call_external(cv, function, None, &[&[owner], arguments].concat());
    cv.erase(op);
    Ok(())
}

/// The address of a memref's buffer, and the bytes of its elements; 0 for an unranked one.
fn address_and_bytes(cv: &mut ToLlvm<'_, '_>, memref: Value) -> Converted<[Value; 2]> {
    let (pointer, descriptor) = (allocated_pointer(cv, memref)?, Descriptor(cv.value(memref)?));
    let bytes = match cv.type_of(memref).as_memref(cv.ctx) {
        Some(_) => extent_in_bytes(cv, memref, descriptor)?,
        None => build::int(cv, Type::I64, 0),
    };
    Ok([llvm::PtrToInt::emit(cv, Type::I64, pointer), widened(cv, bytes)])
}

fn track(cv: &mut ToLlvm<'_, '_>, op: Track) -> Converted {
    let [address, bytes] = address_and_bytes(cv, op.memref(cv))?;
    let (cx, b) = cv.parts();
    let [file, line, column] = source_place(cx, b);
    call_for_module(cv, op.0, "terrace_leaks_track", &[address, bytes, file, line, column])
}

/// Hands a memref's buffer to the runtime, which frees it later.
pub(super) fn quarantine(cv: &mut ToLlvm<'_, '_>, memref: Value) -> Converted {
    let [address, bytes] = address_and_bytes(cv, memref)?;
    let line = cv.loc.position(cv.ctx).map_or(0, |at| at.line);
    let line = build::int(cv, Type::I64, line.into());
    let call = call_external(cv, "terrace_quarantine", Some(Type::I64), &[address, bytes, line]);
    let (table, global) = (cv.result(call.0, 0), table_global(cv));
    llvm::Store::build(cv, table, global);
    Ok(())
}

fn is_live(cv: &mut ToLlvm<'_, '_>, op: IsLive) -> Converted {
    let (address, pointer) = (cv.value(op.address(cv))?, cv.types.pointer);
    let (address, global) = (widened(cv, address), table_global(cv));
    let [zero, one, factor, shift] =
        [0, 1, SLOT_FACTOR as i64, 64 - SLOT_BITS].map(|number| build::int(cv, Type::I64, number));
    let hash = llvm::Mul::emit(cv, address, factor);
    let (position, table) = (llvm::LShr::emit(cv, hash, shift), llvm::Load::emit(cv, Type::I64, global));
    let start = llvm::IntToPtr::emit(cv, pointer, table);
    let slot = build::gep(cv, Type::I64, start, &[GepIndex::Value(position)], GepFlags::NONE);
    // While there is no table, the global reads as an empty slot.
    let has_table = llvm::ICmp::emit(cv, table, zero, IntPredicate::Ne);
    let slot = llvm::Select::emit(cv, has_table, slot, global);
    let (found, mark) = (llvm::Load::emit(cv, Type::I64, slot), llvm::Or::emit(cv, address, one));
    let is_live = llvm::ICmp::emit(cv, found, mark, IntPredicate::Ne);
    cv.replace(op, &[is_live]);
    Ok(())
}
