//! Copies and transfers.

use terrace_dialect_llvm::{self as llvm, GepIndex, build, intr};
use terrace_dialects::memref::{self, DmaOperands, layout, ranked};
use terrace_ir::Value;

use super::{byte_size, constant, element_at, parts_of, spill, with_temporary_stack};
use crate::Converted;
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm, UnrankedDescriptor, call_external};

pub(super) fn add(conversions: &mut LlvmConversions) {
    conversions.add(copy);
    conversions.add(dma_start);
    // The transfer was done when it started.
    conversions.add(|cv, op: memref::DmaWait| {
        cv.erase(op);
        Ok(())
    });
}

fn is_contiguous(cv: &ToLlvm<'_, '_>, memref: Value) -> bool {
    cv.type_of(memref).as_memref(cv.ctx).is_some_and(|memref| layout::is_contiguous(cv.ctx, memref))
}

fn copy(cv: &mut ToLlvm<'_, '_>, op: memref::Copy) -> Converted {
    let memrefs = [op.source(cv), op.target(cv)];
    let descriptors = [cv.value(memrefs[0])?, cv.value(memrefs[1])?];
    if memrefs.iter().all(|&memref| is_contiguous(cv, memref)) {
        copy_bytes(cv, memrefs[0], descriptors.map(Descriptor))?;
    } else {
        copy_in_runtime(cv, memrefs, descriptors)?;
    }
    cv.erase(op);
    Ok(())
}

/// The bytes that a memref's elements take if they follow one another.
pub(in crate::to_llvm) fn extent_in_bytes(
    cv: &mut ToLlvm<'_, '_>,
    memref: Value,
    descriptor: Descriptor,
) -> Converted<Value> {
    let (parts, mut count) = (parts_of(cv, memref)?, constant(cv, 1));
    for dim in 0..parts.memref.rank() {
        let size = descriptor.size(cv, dim);
        count = llvm::Mul::emit(cv, count, size);
    }
    let element_size = byte_size(cv, parts.element, GepIndex::Constant(1));
    Ok(llvm::Mul::emit(cv, count, element_size))
}

fn copy_bytes(cv: &mut ToLlvm<'_, '_>, source: Value, descriptors: [Descriptor; 2]) -> Converted {
    let (parts, bytes) = (parts_of(cv, source)?, extent_in_bytes(cv, source, descriptors[0])?);
    let [from, to] = descriptors.map(|descriptor| {
        let (aligned, offset) = (descriptor.aligned(cv), descriptor.offset(cv));
        element_at(cv, parts.element, aligned, GepIndex::Value(offset))
    });
    intr::Memcpy::build(cv, to, from, bytes, false);
    Ok(())
}

/// Calls `memrefCopy`, which takes the addresses of two unranked descriptors.
fn copy_in_runtime(cv: &mut ToLlvm<'_, '_>, memrefs: [Value; 2], descriptors: [Value; 2]) -> Converted {
    let (ctx, types) = (cv.ctx, cv.types);
    let element = cv.convert_type(cv.type_of(memrefs[0]).element_or_self(ctx))?;
    let unranked = llvm::StructType::literal(ctx, &[types.index, types.pointer]);
    with_temporary_stack(cv, |cv| {
        let descriptors = [0, 1].map(|side| {
            let Some(shape) = cv.type_of(memrefs[side]).shape(ctx) else { return descriptors[side] };
            let (rank, one) = (build::int(cv, types.index, shape.len() as i64), constant(cv, 1));
            let ranked = spill(cv, descriptors[side], one);
            UnrankedDescriptor::pack(cv, unranked, rank, ranked).0
        });
        let one = constant(cv, 1);
        let [from, to] = descriptors.map(|descriptor| spill(cv, descriptor, one));
        let element_size = byte_size(cv, element, GepIndex::Constant(1));
        call_external(cv, "memrefCopy", None, &[element_size, from, to]);
    });
    Ok(())
}

/// A CPU has no engine for transfers, so it copies at once.
fn dma_start(cv: &mut ToLlvm<'_, '_>, op: memref::DmaStart) -> Converted {
    let DmaOperands { source, target, count, stride, .. } = op.parts(cv.ctx, cv)?;
    let [source, target] = [source, target].map(|position| (position.memref, position.indices.to_vec()));
    let element_of = |memref| ranked(cv.ctx, cv, memref).element;
    if stride.is_some()
        || element_of(source.0) != element_of(target.0)
        || !is_contiguous(cv, source.0)
        || !is_contiguous(cv, target.0)
    {
        let needed = "can run on a CPU only without a stride, between contiguous memrefs of one element type";
        return Err(cv.error(op, needed).with_help("use 'memref.subview' and 'memref.copy'").into());
    }
    let (element, _, count) = (parts_of(cv, source.0)?.element, parts_of(cv, target.0)?, cv.value(count)?);
    let from = Descriptor::element_address(cv, source.0, &source.1, false)?;
    let to = Descriptor::element_address(cv, target.0, &target.1, false)?;
    let bytes = byte_size(cv, element, GepIndex::Value(count));
    intr::Memmove::build(cv, to, from, bytes, false);
    cv.erase(op);
    Ok(())
}
