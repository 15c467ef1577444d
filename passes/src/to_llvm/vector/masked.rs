//! Accesses of a row under a mask, as LLVM's masked intrinsics.

use terrace_dialect_llvm::{self as llvm, GepFlags, GepIndex, build, intr};
use terrace_dialects::vector::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, DYNAMIC, Op, Type, Value};

use super::elements::repeat;
use super::memory::stored_row;
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm};
use crate::{Converted, Failure, Values};

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    for def in [MaskedLoad::def(), ExpandLoad::def(), Gather::def()] {
        conversions.add_for(def, load);
    }
    for def in [MaskedStore::def(), CompressStore::def(), Scatter::def()] {
        conversions.add_for(def, store);
    }
}

enum Place {
    /// Lane `i` is element `i` from an address on.
    Row(Value),
    /// The lanes that are enabled are the elements from an address on.
    Packed(Value),
    /// Each lane has its own address.
    Lanes(Value),
}

/// The converted operands of an op that has a base, its indices, perhaps offsets, a mask and a row.
struct Access {
    place: Place,
    mask: Value,
    /// With each element in whole bytes.
    row: Value,
    alignment: i64,
}

impl Access {
    fn of(cv: &mut ToLlvm<'_, '_>, op: Op) -> Converted<Self> {
        let (ctx, types, base, indices) =
            (cv.ctx, cv.types, cv.operand(op, 0), Values::from_slice(cv.operand_group(op, 1)));
        let vectors = Values::from_slice(&cv.operands(op)[1 + indices.len()..]);
        let memref = cv.type_of(base).as_memref(ctx).ok_or(Failure::NoMatch)?;
        let stride = *memref.strided(ctx).ok_or(Failure::NoMatch)?.strides.last().unwrap_or(&1);
        let (axes, is_packed) = (axes_of(ctx, cv, vectors[0]), cv.is::<ExpandLoad>(op) || cv.is::<CompressStore>(op));
        if axes.len() != 1 || Mask::around(cv, op).is_some() || (is_packed && stride != 1) {
            return Err(Failure::NoMatch);
        }
        let (element, ty) = (cv.convert_type(memref.element)?, cv.converted_type_of(vectors[vectors.len() - 1])?);
        let (stored, vectors) = (stored_row(cv, ty, element)?, cv.values(&vectors)?);
        let (mut offsets, &[.., mask, row]) = ((vectors.len() == 3).then(|| vectors[0]), &vectors[..]) else {
            return Err(Failure::NoMatch);
        };
        let start = Descriptor::element_address(cv, base, &indices, false)?;
        if stride != 1 {
            let stride = match stride {
                DYNAMIC => Descriptor(cv.value(base)?).stride(cv, memref.rank() - 1),
                stride => build::index(cv, types.index, stride),
            };
            offsets = Some(scaled(cv, offsets, vector_with(ctx, axes.clone(), types.index), stride));
        }
        let place = match offsets {
            Some(offsets) => {
                let addresses = vector_with(ctx, axes, cv.type_of(start));
                Place::Lanes(build::gep_of_type(
                    cv,
                    addresses,
                    element,
                    start,
                    &[GepIndex::Value(offsets)],
                    GepFlags::NONE,
                ))
            }
            None if is_packed => Place::Packed(start),
            None => Place::Row(start),
        };
        let aligned = if types.options.vector_alignment { stored } else { element };
        let given = cv.property(op, 0).and_then(|bytes| bytes.as_i64(ctx)).filter(|_| stride == 1);
        let alignment = given.unwrap_or_else(|| types.layout.preferred_alignment(ctx, aligned) as i64).min(1 << 30);
        Ok(Self { place, mask, row: if stored == ty { row } else { llvm::ZExt::emit(cv, stored, row) }, alignment })
    }
}

/// Offsets, or else the lanes' numbers, times a stride.
fn scaled(b: &mut Builder<'_>, offsets: Option<Value>, ty: Type, stride: Value) -> Value {
    let width = |ty: Type| ty.element_or_self(b.ctx).int_width(b.ctx);
    let steps = match offsets.map(|offsets| (offsets, width(b.type_of(offsets)).cmp(&width(ty)))) {
        None => intr::StepVector::emit(b, ty),
        Some((offsets, std::cmp::Ordering::Less)) => llvm::SExt::emit(b, ty, offsets),
        Some((offsets, std::cmp::Ordering::Greater)) => llvm::Trunc::emit(b, ty, offsets),
        Some((offsets, _)) => offsets,
    };
    let strides = repeat(b, ty, stride, true);
    llvm::Mul::emit(b, steps, strides)
}

/// Hands the alignment that `op` states to the operand of an intrinsic that is its address.
fn align_operand(b: &mut Builder<'_>, op: Op, intrinsic: Op, address: usize) {
    let (ctx, Some(alignment)) = (b.ctx, b.property(op, 0)) else { return };
    let entries = |index| ctx.dictionary((index == address).then(|| (ctx.name("llvm.align"), alignment)));
    b.set_attr(ctx, intrinsic, "arg_attrs", Some(ctx.array(&[0, 1, 2].map(entries))));
}

fn load(cv: &mut ToLlvm<'_, '_>, op: Op) -> Converted {
    let (ty, Access { place, mask, row, alignment }) = (cv.converted_type_of(cv.result(op, 0))?, Access::of(cv, op)?);
    let stored = cv.type_of(row);
    let loaded = match place {
        Place::Row(start) => intr::MaskedLoad::emit(cv, stored, start, mask, Some(row), alignment),
        Place::Lanes(addresses) => intr::MaskedGather::emit(cv, stored, addresses, mask, Some(row), alignment),
        Place::Packed(start) => {
            let load = intr::MaskedExpandLoad::build(cv, start, mask, row);
            align_operand(cv, op, load.0, 0);
            load.res(cv)
        }
    };
    let result = if stored == ty { loaded } else { llvm::Trunc::emit(cv, ty, loaded) };
    cv.replace(op, &[result]);
    Ok(())
}

fn store(cv: &mut ToLlvm<'_, '_>, op: Op) -> Converted {
    let Access { place, mask, row, alignment } = Access::of(cv, op)?;
    match place {
        Place::Row(start) => _ = intr::MaskedStore::build(cv, row, start, mask, alignment),
        Place::Lanes(addresses) => _ = intr::MaskedScatter::build(cv, row, addresses, mask, alignment),
        Place::Packed(start) => {
            let store = intr::MaskedCompressStore::build(cv, row, start, mask);
            align_operand(cv, op, store.0, 1);
        }
    }
    cv.erase(op);
    Ok(())
}
