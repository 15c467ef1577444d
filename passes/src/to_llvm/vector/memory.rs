//! `vector.load` and `vector.store`, a row at a time, and `vector.type_cast`.

use terrace_dialect_llvm::{self as llvm, GepFlags, GepIndex, build};
use terrace_dialects::vector::{Load, Store, TypeCast};
use terrace_ir::{Builder, DYNAMIC, Dims, Op, Type, Value};

use crate::lower::positions;
use crate::to_llvm::elementwise::{check_unrolled, from_rows, row_at, rows};
use crate::to_llvm::{Descriptor, ToLlvm};
use crate::{Converted, Failure, Values};

/// Where and how the rows of a vector lie in a memref.
struct Access {
    start: Value,
    element: Type,
    /// The sizes around the rows, and their strides in elements. Empty if the vector is moved in one piece.
    shape: Dims,
    strides: Values,
    /// A row as a value, and in memory, where each element takes whole bytes; LLVM would pack them.
    row: Type,
    stored_row: Type,
    first_alignment: i64,
    element_alignment: i64,
    nontemporal: bool,
}

/// The type of a row in a memref of these elements, each of which takes whole bytes there.
pub(super) fn stored_row(cv: &ToLlvm<'_, '_>, row: Type, element: Type) -> Converted<Type> {
    let (ctx, stored_bits) = (cv.ctx, 8 * cv.types.layout.size(cv.ctx, element));
    match element.scalar_width(ctx).filter(|&bits| u64::from(bits) != stored_bits) {
        Some(_) if element.is_float(ctx) => Err(Failure::NoMatch),
        Some(_) => Ok(row.with_element(ctx, ctx.int_type(stored_bits as u32))),
        None => Ok(row),
    }
}

impl Access {
    fn of(cv: &mut ToLlvm<'_, '_>, op: Op, base: Value, indices: &[Value], vector: Value) -> Converted<Self> {
        let (ctx, types, ty) = (cv.ctx, cv.types, cv.converted_type_of(vector)?);
        let memref = cv.type_of(base).as_memref(ctx).ok_or(Failure::NoMatch)?;
        let (element, layout) = (cv.convert_type(memref.element)?, memref.strided(ctx).ok_or(Failure::NoMatch)?);
        let (shape, row) = if element == ty { (Dims::new(), ty) } else { rows(ctx, ty) };
        check_unrolled(cv, op, &shape)?;
        let stored_row = stored_row(cv, row, element)?;
        let (start, descriptor) = (Descriptor::element_address(cv, base, indices, false)?, Descriptor(cv.value(base)?));
        let outer = (0..memref.rank()).rev().skip(1).take(shape.len()).rev();
        let strides = outer.map(|dim| match layout.strides[dim] {
            DYNAMIC => descriptor.stride(cv, dim),
            stride => build::index(cv, types.index, stride),
        });
        let strides = strides.collect();
        let alignment_of = |ty| types.layout.preferred_alignment(ctx, ty) as i64;
        let assumed = alignment_of(if types.options.vector_alignment { stored_row } else { element });
        let first_alignment = cv.attr(ctx, op, "alignment").and_then(|bytes| bytes.as_i64(ctx)).unwrap_or(assumed);
        let nontemporal = cv.attr(ctx, op, "nontemporal") == Some(true.into());
        let element_alignment = assumed.min(first_alignment);
        Ok(Self { start, element, shape, strides, row, stored_row, first_alignment, element_alignment, nontemporal })
    }

    fn address(&self, b: &mut Builder<'_>, position: &[i64]) -> Value {
        position.iter().zip(&self.strides).filter(|(index, _)| **index != 0).fold(
            self.start,
            |address, (&index, &stride)| {
                let index = build::index(b, b.type_of(stride), index);
                let offset = llvm::Mul::emit(b, index, stride);
                build::gep(b, self.element, address, &[GepIndex::Value(offset)], GepFlags::NONE)
            },
        )
    }

    fn alignment(&self, position: &[i64]) -> Option<i64> {
        Some(if position.iter().all(|&index| index == 0) { self.first_alignment } else { self.element_alignment })
    }

    fn load(&self, b: &mut Builder<'_>, position: &[i64]) -> Value {
        let (ctx, address) = (b.ctx, self.address(b, position));
        let load = llvm::Load::build(b, self.stored_row, address);
        load.set_alignment(ctx, b, self.alignment(position));
        load.set_nontemporal(ctx, b, self.nontemporal);
        if self.row == self.stored_row { load.res(b) } else { llvm::Trunc::emit(b, self.row, load.res(b)) }
    }

    fn store(&self, b: &mut Builder<'_>, position: &[i64], row: Value) {
        let (ctx, address) = (b.ctx, self.address(b, position));
        let row = if self.row == self.stored_row { row } else { llvm::ZExt::emit(b, self.stored_row, row) };
        let store = llvm::Store::build(b, row, address);
        store.set_alignment(ctx, b, self.alignment(position));
        store.set_nontemporal(ctx, b, self.nontemporal);
    }
}

pub(super) fn load(cv: &mut ToLlvm<'_, '_>, op: Load) -> Converted {
    let (indices, ty) = (Values::from_slice(op.indices(cv)), cv.converted_type_of(op.result(cv))?);
    let access = Access::of(cv, op.0, op.base(cv), &indices, op.result(cv))?;
    let vector =
        if access.shape.is_empty() { access.load(cv, &[]) } else { from_rows(cv, ty, |b, at| access.load(b, at)) };
    cv.replace(op, &[vector]);
    Ok(())
}

pub(super) fn store(cv: &mut ToLlvm<'_, '_>, op: Store) -> Converted {
    let (indices, vector) = (Values::from_slice(op.indices(cv)), cv.value(op.value_to_store(cv))?);
    let access = Access::of(cv, op.0, op.base(cv), &indices, op.value_to_store(cv))?;
    for position in positions(&access.shape) {
        let row = row_at(cv, vector, &position);
        access.store(cv, &position, row);
    }
    cv.erase(op);
    Ok(())
}

pub(super) fn type_cast(cv: &mut ToLlvm<'_, '_>, op: TypeCast) -> Converted {
    let (ctx, [from, to]) = (cv.ctx, [op.memref(cv), op.result(cv)].map(|memref| cv.type_of(memref)));
    let mut size = |memref: Type| -> Converted<Option<u64>> {
        let element = cv.convert_type(memref.element_or_self(ctx))?;
        Ok(memref.element_count(ctx).and_then(|count| count.checked_mul(cv.types.layout.size(ctx, element))))
    };
    if size(from)? != size(to)? {
        let error = cv.error(
            op,
            format!(
                "cannot view '{}' as '{}', whose rows are laid out differently",
                from.display(ctx),
                to.display(ctx)
            ),
        );
        return Err(error.with_help("use 'vector.load' and 'vector.store' on the memref itself").into());
    }
    let (ty, source) = (cv.convert_type(to)?, Descriptor(cv.value(op.memref(cv))?));
    let mut view = Descriptor::poison(cv, ty);
    let allocated = source.allocated(cv);
    view.set_allocated(cv, allocated);
    let aligned = source.aligned(cv);
    view.set_aligned(cv, aligned);
    view.set_static_layout(cv, to)?;
    cv.replace(op, &[view.0]);
    Ok(())
}
