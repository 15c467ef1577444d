//! Reading the fields of descriptors.

use terrace_dialect_llvm::{self as llvm, GepFlags, GepIndex, build};
use terrace_dialects::memref;
use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::{DYNAMIC, Value};

use super::{AnyDescriptor, constant, element_at, field_address, load_pointer, spill, with_temporary_stack};
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm};
use crate::{Converted, Values};

pub(super) fn add(conversions: &mut LlvmConversions) {
    conversions.add(dim);
    conversions.add(rank);
    conversions.add(aligned_pointer);
    conversions.add(strided_metadata);
}

/// The value of a constant, also of one that an earlier pass has converted.
fn known_index(cv: &ToLlvm<'_, '_>, index: Value) -> Option<usize> {
    let converted = cv.defined_by::<UnrealizedCast>(index).and_then(|cast| cv.operands(cast.0).first().copied());
    cv.constant_int(cv.ctx, converted.unwrap_or(index))?.try_into().ok()
}

fn dim(cv: &mut ToLlvm<'_, '_>, op: memref::Dim) -> Converted {
    let (source, index, index_type) = (op.source(cv), op.index(cv), cv.types.index);
    let shape = cv.type_of(source).shape(cv.ctx).unwrap_or_default();
    let size = match (AnyDescriptor::of(cv, source)?, known_index(cv, index).filter(|&dim| dim < shape.len())) {
        (AnyDescriptor::Ranked(descriptor), Some(dim)) if shape[dim] == DYNAMIC => descriptor.size(cv, dim),
        (AnyDescriptor::Ranked(_), Some(dim)) => constant(cv, shape[dim]),
        (AnyDescriptor::Ranked(descriptor), None) => {
            let index = cv.value(index)?;
            // An array can be indexed by a value only in memory.
            with_temporary_stack(cv, |cv| {
                let (one, sizes) = (constant(cv, 1), descriptor.sizes(cv));
                let (array, slot) = (cv.type_of(sizes), spill(cv, sizes, one));
                let address =
                    build::gep(cv, array, slot, &[GepIndex::Constant(0), GepIndex::Value(index)], GepFlags::NONE);
                llvm::Load::emit(cv, index_type, address)
            })
        }
        (AnyDescriptor::Unranked(descriptor, pointer), _) => {
            let (index, ranked) = (cv.value(index)?, descriptor.ranked(cv));
            let (offset, one) = (field_address(cv, ranked, pointer, 2), constant(cv, 1));
            let after_offset = llvm::Add::emit(cv, one, index);
            let address = element_at(cv, index_type, offset, GepIndex::Value(after_offset));
            llvm::Load::emit(cv, index_type, address)
        }
    };
    cv.replace(op, &[size]);
    Ok(())
}

fn rank(cv: &mut ToLlvm<'_, '_>, op: memref::Rank) -> Converted {
    let memref = op.memref(cv);
    let rank = match cv.type_of(memref).shape(cv.ctx) {
        Some(shape) => constant(cv, shape.len() as i64),
        None => crate::to_llvm::UnrankedDescriptor(cv.value(memref)?).rank(cv),
    };
    cv.replace(op, &[rank]);
    Ok(())
}

fn aligned_pointer(cv: &mut ToLlvm<'_, '_>, op: memref::ExtractAlignedPointerAsIndex) -> Converted {
    let aligned = match AnyDescriptor::of(cv, op.source(cv))? {
        AnyDescriptor::Ranked(descriptor) => descriptor.aligned(cv),
        AnyDescriptor::Unranked(descriptor, pointer) => {
            let ranked = descriptor.ranked(cv);
            load_pointer(cv, ranked, pointer, 1)
        }
    };
    let index = cv.types.index;
    let address = llvm::PtrToInt::emit(cv, index, aligned);
    cv.replace(op, &[address]);
    Ok(())
}

fn strided_metadata(cv: &mut ToLlvm<'_, '_>, op: memref::ExtractStridedMetadata) -> Converted {
    let (source, base_type, rank) = (op.source(cv), cv.type_of(op.base_buffer(cv)), op.sizes(cv).len());
    let source = Descriptor(cv.value(source)?);
    let (allocated, aligned) = (source.allocated(cv), source.aligned(cv));
    let mut results =
        Values::from_slice(&[Descriptor::of_static(cv, base_type, allocated, aligned)?.0, source.offset(cv)]);
    results.extend((0..rank).map(|dim| source.size(cv, dim)));
    results.extend((0..rank).map(|dim| source.stride(cv, dim)));
    cv.replace(op, &results);
    Ok(())
}
