//! Casts and views: new descriptors of the same buffer.

use terrace_dialect_llvm::{self as llvm, GepIndex, build, intr};
use terrace_dialects::memref;
use terrace_dialects::mixed;
use terrace_dialects::slice::Slice;
use terrace_ir::decl::{Folded, OpType, Traits};
use terrace_ir::{Block, Body, DYNAMIC, InsertPoint, Op, Strided, Type, Value, interfaces};

use super::{AnyDescriptor, constant, element_at, extent_value, in_space, parts_of};
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm, UnrankedDescriptor};
use crate::{Converted, Failure};

pub(super) fn add(conversions: &mut LlvmConversions) {
    conversions.add(cast);
    conversions.add(memory_space_cast);
    conversions.add(reinterpret_cast);
    conversions.add(transpose);
    conversions.add(view);
    for def in [memref::SubView::def(), memref::ExpandShape::def(), memref::CollapseShape::def()] {
        conversions.add_for(def, idle_view);
    }
}

/// A view that changes nothing needs no expanding.
fn idle_view(cv: &mut ToLlvm<'_, '_>, op: Op) -> Converted {
    let constants = vec![None; cv.operands(op).len()];
    let Some(Folded::Value(source)) = cv.def(op).fold.and_then(|fold| fold(cv.ctx, cv, op, &constants)) else {
        return Err(Failure::NoMatch);
    };
    cv.replace(op, &[source]);
    Ok(())
}

/// The function's entry block, if a cast outside it can keep its ranked descriptor in one slot there, so that a loop
/// does not use up the stack. That needs the result to be finished with before the cast runs again.
fn home_of_slot(body: &Body, op: memref::Cast) -> Option<Block> {
    let entry = body.entry_block(body.parent_region(op.0)?).filter(|&entry| body.parent_block(op.0) != Some(entry))?;
    let only_reads = |user| {
        let is_call = body.def(user).interface::<interfaces::Call>().is_some();
        is_call || body.is::<memref::Copy>(user) || body.is::<memref::Dim>(user) || body.is::<memref::Cast>(user)
    };
    (body.has_trait(body.block_op(entry)?, Traits::ISOLATED) && body.users(op.dest(body)).all(only_reads))
        .then_some(entry)
}

fn cast(cv: &mut ToLlvm<'_, '_>, op: memref::Cast) -> Converted {
    let (ctx, types, source, result) = (cv.ctx, cv.types, op.source(cv), op.dest(cv));
    let (ty, descriptor) = (cv.converted_type_of(result)?, cv.value(source)?);
    let cast = match (cv.type_of(source).shape(ctx), cv.type_of(result).shape(ctx)) {
        (Some(_), Some(_)) => descriptor,
        (Some(shape), None) => {
            let point = home_of_slot(cv, op).map_or(cv.point, |entry| InsertPoint::start(cv, entry));
            let slot = cv.at(point, |b| {
                let (one, ranked) = (build::index(b, types.index, 1), b.type_of(descriptor));
                build::alloca(b, types.pointer, ranked, one, None)
            });
            llvm::Store::build(cv, descriptor, slot);
            let rank = constant(cv, shape.len() as i64);
            UnrankedDescriptor::pack(cv, ty, rank, slot).0
        }
        (None, _) => {
            let ranked = UnrankedDescriptor(descriptor).ranked(cv);
            llvm::Load::emit(cv, ty, ranked)
        }
    };
    cv.replace(op, &[cast]);
    Ok(())
}

fn memory_space_cast(cv: &mut ToLlvm<'_, '_>, op: memref::MemorySpaceCast) -> Converted {
    let (ctx, source, result) = (cv.ctx, op.source(cv), cv.type_of(op.dest(cv)));
    let (ty, pointer) = (cv.convert_type(result)?, cv.types.element_pointer(ctx, result).ok_or(Failure::NoMatch)?);
    let cast = match AnyDescriptor::of(cv, source)? {
        AnyDescriptor::Ranked(descriptor) => {
            let mut fields = descriptor.unpack(cv, result.shape(ctx).map_or(0, <[i64]>::len));
            fields[..2].iter_mut().for_each(|field| *field = in_space(cv, pointer, *field));
            Descriptor::pack(cv, ty, &fields).0
        }
        AnyDescriptor::Unranked(descriptor, old_pointer) => {
            let (rank, old) = (descriptor.rank(cv), descriptor.ranked(cv));
            let (cast, new, size) = UnrankedDescriptor::on_stack(cv, result, rank)?;
            let pointers = [0, 1].map(|field| super::load_pointer(cv, old, old_pointer, field));
            let pointers = pointers.map(|old| in_space(cv, pointer, old));
            UnrankedDescriptor::store_pointers(cv, new, pointers);
            let from = element_at(cv, old_pointer, old, GepIndex::Constant(2));
            let to = element_at(cv, pointer, new, GepIndex::Constant(2));
            let pointers_size = constant(cv, 2 * cv.types.layout.store_size(ctx, pointer) as i64);
            let rest = llvm::Sub::emit(cv, size, pointers_size);
            intr::Memcpy::build(cv, to, from, rest, false);
            cast.0
        }
    };
    cv.replace(op, &[cast]);
    Ok(())
}

fn reinterpret_cast(cv: &mut ToLlvm<'_, '_>, op: memref::ReinterpretCast) -> Converted {
    let (ty, layout) = (cv.converted_type_of(op.result(cv))?, Slice::of(cv.ctx, cv, op));
    let source = AnyDescriptor::of(cv, op.source(cv))?;
    let mut descriptor = Descriptor::poison(cv, ty);
    let [allocated, aligned] = source.pointers(cv);
    descriptor.set_allocated(cv, allocated);
    descriptor.set_aligned(cv, aligned);
    let offset = extent_value(cv, layout.offsets[0])?;
    descriptor.set_offset(cv, offset);
    for (dim, (size, stride)) in layout.sizes.into_iter().zip(layout.strides).enumerate() {
        let size = extent_value(cv, size)?;
        descriptor.set_size(cv, dim, size);
        let stride = extent_value(cv, stride)?;
        descriptor.set_stride(cv, dim, stride);
    }
    cv.replace(op, &[descriptor.0]);
    Ok(())
}

/// A new descriptor with the pointers of `source`, the aligned one moved on by `shift` bytes.
fn with_buffer_of(cv: &mut ToLlvm<'_, '_>, ty: Type, source: Descriptor, shift: Option<Value>) -> Descriptor {
    let (mut descriptor, allocated) = (Descriptor::poison(cv, ty), source.allocated(cv));
    descriptor.set_allocated(cv, allocated);
    let aligned = source.aligned(cv);
    let aligned = shift.map_or(aligned, |shift| element_at(cv, Type::I8, aligned, GepIndex::Value(shift)));
    descriptor.set_aligned(cv, aligned);
    descriptor
}

fn transpose(cv: &mut ToLlvm<'_, '_>, op: memref::Transpose) -> Converted {
    let (source, permutation) = (op.source(cv), op.permutation(cv.ctx, cv));
    let order = permutation.permutation().ok_or(Failure::NoMatch)?;
    let (ty, source) = (cv.converted_type_of(op.result(cv))?, Descriptor(cv.value(source)?));
    let mut descriptor = source;
    if !permutation.is_identity() {
        descriptor = with_buffer_of(cv, ty, source, None);
        let offset = source.offset(cv);
        descriptor.set_offset(cv, offset);
        for (dim, from) in order.into_iter().enumerate() {
            let size = source.size(cv, from);
            descriptor.set_size(cv, dim, size);
            let stride = source.stride(cv, from);
            descriptor.set_stride(cv, dim, stride);
        }
    }
    cv.replace(op, &[descriptor.0]);
    Ok(())
}

fn view(cv: &mut ToLlvm<'_, '_>, op: memref::View) -> Converted {
    let (parts, source, shift) = (parts_of(cv, op.result(cv))?, op.source(cv), op.byte_shift(cv));
    let (source, shift, shape) = (Descriptor(cv.value(source)?), cv.value(shift)?, &parts.memref.shape);
    let (sizes, strides) = (mixed::merge(shape, op.sizes(cv)), Strided::row_major(shape).strides);
    let (mut descriptor, zero) = (with_buffer_of(cv, parts.descriptor, source, Some(shift)), constant(cv, 0));
    descriptor.set_offset(cv, zero);
    let mut inner = None;
    for dim in (0..shape.len()).rev() {
        let size = extent_value(cv, sizes[dim])?;
        descriptor.set_size(cv, dim, size);
        let stride = match inner {
            Some((stride, size)) if strides[dim] == DYNAMIC => llvm::Mul::emit(cv, stride, size),
            _ => constant(cv, strides[dim]),
        };
        descriptor.set_stride(cv, dim, stride);
        inner = Some((stride, size));
    }
    cv.replace(op, &[descriptor.0]);
    Ok(())
}
