//! `memref.reshape`: a descriptor whose sizes are read from memory.

use terrace_dialect_llvm::{self as llvm, GepIndex, IntPredicate};
use terrace_dialects::memref;
use terrace_ir::{DYNAMIC, Strided, Type, Value};

use super::blocks::{block_before, may_branch, split_before};
use super::{AnyDescriptor, constant, element_at, field_address, parts_of};
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm, UnrankedDescriptor};
use crate::{Converted, Failure};

pub(super) fn add(conversions: &mut LlvmConversions) {
    conversions.add(to_ranked);
    conversions.add(to_unranked);
}

/// The entry of the shape at an address, as an index.
fn read_size(cv: &mut ToLlvm<'_, '_>, element: Type, address: Value) -> Value {
    let (ctx, index) = (cv.ctx, cv.types.index);
    let size = llvm::Load::emit(cv, element, address);
    match element.int_width(ctx).cmp(&index.int_width(ctx)) {
        std::cmp::Ordering::Less => llvm::SExt::emit(cv, index, size),
        std::cmp::Ordering::Equal => size,
        std::cmp::Ordering::Greater => llvm::Trunc::emit(cv, index, size),
    }
}

fn to_ranked(cv: &mut ToLlvm<'_, '_>, op: memref::Reshape) -> Converted {
    let (parts, entry) = (parts_of(cv, op.result(cv))?, parts_of(cv, op.shape(cv))?.element);
    let (source, shape) = (AnyDescriptor::of(cv, op.source(cv))?, &parts.memref.shape);
    let mut descriptor = Descriptor::poison(cv, parts.descriptor);
    let [allocated, aligned] = source.pointers(cv);
    descriptor.set_allocated(cv, allocated);
    descriptor.set_aligned(cv, aligned);
    let zero = constant(cv, 0);
    descriptor.set_offset(cv, zero);
    let mut span = None;
    for (dim, known) in Strided::row_major(shape).strides.into_iter().enumerate().rev() {
        let stride = span.filter(|_| known == DYNAMIC).unwrap_or_else(|| constant(cv, known));
        let size = if shape[dim] == DYNAMIC {
            let position = constant(cv, dim as i64);
            let address = Descriptor::element_address(cv, op.shape(cv), &[position], true)?;
            read_size(cv, entry, address)
        } else {
            constant(cv, shape[dim])
        };
        descriptor.set_size(cv, dim, size);
        descriptor.set_stride(cv, dim, stride);
        span = Some(llvm::Mul::emit(cv, stride, size));
    }
    cv.replace(op, &[descriptor.0]);
    Ok(())
}

fn to_unranked(cv: &mut ToLlvm<'_, '_>, op: memref::Reshape) -> Converted {
    let (ctx, index, result, shape) = (cv.ctx, cv.types.index, cv.type_of(op.result(cv)), op.shape(cv));
    if result.as_memref(ctx).is_some() || !may_branch(cv, op.0) {
        return Err(Failure::NoMatch);
    }
    let (source, rank) = (AnyDescriptor::of(cv, op.source(cv))?, Descriptor(cv.value(shape)?).size(cv, 0));
    let (descriptor, ranked, _) = UnrankedDescriptor::on_stack(cv, result, rank)?;
    let pointers = source.pointers(cv);
    let pointer = cv.type_of(pointers[0]);
    let offset = match source {
        AnyDescriptor::Ranked(source) => source.offset(cv),
        AnyDescriptor::Unranked(source, _) => {
            let ranked = source.ranked(cv);
            let address = element_at(cv, pointer, ranked, GepIndex::Constant(2));
            llvm::Load::emit(cv, index, address)
        }
    };
    UnrankedDescriptor::store_pointers(cv, ranked, pointers);
    let offset_address = element_at(cv, pointer, ranked, GepIndex::Constant(2));
    llvm::Store::build(cv, offset, offset_address);
    let sizes = field_address(cv, ranked, pointer, 3);
    let strides = element_at(cv, index, sizes, GepIndex::Value(rank));
    fill_dimensions(cv, op, rank, [sizes, strides])?;
    cv.replace(op, &[descriptor.0]);
    Ok(())
}

/// A loop that stores the sizes and the row-major strides, from the innermost dimension out.
fn fill_dimensions(cv: &mut ToLlvm<'_, '_>, op: memref::Reshape, rank: Value, arrays: [Value; 2]) -> Converted {
    let (shape, index) = (op.shape(cv), cv.types.index);
    let (parts, first_entry) = (parts_of(cv, shape)?, Descriptor::element_address(cv, shape, &[], true)?);
    let one = constant(cv, 1);
    let last = llvm::Sub::emit(cv, rank, one);
    let done = split_before(cv, op.0);
    let (test, step) = (block_before(cv, done, &[index; 2]), block_before(cv, done, &[]));
    llvm::Br::build(cv, &[last, one], test);

    cv.move_to_end(test);
    let (dim, stride, zero) = (cv.arguments(test)[0], cv.arguments(test)[1], constant(cv, 0));
    let is_left = llvm::ICmp::emit(cv, dim, zero, IntPredicate::Sge);
    llvm::CondBr::build(cv, is_left, &[], &[], step, done);

    cv.move_to_end(step);
    let address = match memref::layout::is_contiguous(cv.ctx, parts.memref) {
        true => element_at(cv, parts.element, first_entry, GepIndex::Value(dim)),
        false => Descriptor::element_address(cv, shape, &[dim], true)?,
    };
    let size = read_size(cv, parts.element, address);
    for (array, value) in arrays.into_iter().zip([size, stride]) {
        let address = element_at(cv, index, array, GepIndex::Value(dim));
        llvm::Store::build(cv, value, address);
    }
    let (next_stride, next_dim) = (llvm::Mul::emit(cv, stride, size), llvm::Sub::emit(cv, dim, one));
    llvm::Br::build(cv, &[next_dim, next_stride], test);
    Ok(())
}
