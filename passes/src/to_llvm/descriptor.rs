//! The descriptor of a ranked memref: `{allocated, aligned, offset, sizes[rank], strides[rank]}`.

use terrace_dialect_llvm::{Add, GepFlags, GepIndex, InsertValue, Mul, Overflow, Poison, build};
use terrace_ir::{Builder, DYNAMIC, OpState, Type, Value};

use super::ToLlvm;
use crate::{Converted, Failure, Values};

const ALLOCATED: i64 = 0;
const ALIGNED: i64 = 1;
const OFFSET: i64 = 2;
const SIZES: i64 = 3;
const STRIDES: i64 = 4;

/// A struct value that stands for a ranked memref. The offset and the strides count elements.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor(pub Value);

/// Builds an addition or a multiplication, whose first attribute is its flags.
fn without_overflow(
    b: &mut Builder<'_>,
    op: fn(&Builder<'_>, Value, Value) -> OpState,
    [lhs, rhs]: [Value; 2],
    flags: Overflow,
) -> Value {
    let mut state = op(b, lhs, rhs);
    state.set_property(b.ctx, 0, <Overflow as terrace_ir::decl::values::AttrValue>::encode(b.ctx, flags));
    let op = b.create(state);
    b.result(op, 0)
}

impl Descriptor {
    /// A descriptor of this struct type with no field set.
    pub fn poison(b: &mut Builder<'_>, ty: Type) -> Self {
        Self(Poison::emit(b, ty))
    }

    /// A descriptor of this struct type with only the allocated and the aligned pointer set.
    pub fn at(b: &mut Builder<'_>, ty: Type, [allocated, aligned]: [Value; 2]) -> Self {
        let mut descriptor = Self::poison(b, ty);
        descriptor.set_allocated(b, allocated);
        descriptor.set_aligned(b, aligned);
        descriptor
    }

    /// The address of an element of a ranked memref; with no indices, of the first. The memref and the indices are
    /// given unconverted. `in_bounds` promises that the element exists, which lets the back end assume no overflow.
    pub fn element_address(
        cv: &mut ToLlvm<'_, '_>,
        memref: Value,
        indices: &[Value],
        in_bounds: bool,
    ) -> Converted<Value> {
        let (ctx, index_type) = (cv.ctx, cv.types.index);
        let ty = cv.type_of(memref).as_memref(ctx).ok_or(Failure::NoMatch)?;
        let (layout, element) = (ty.strided(ctx).ok_or(Failure::NoMatch)?, cv.convert_type(ty.element)?);
        let descriptor = Self(cv.value(memref)?);
        let mut start = descriptor.aligned(cv);
        if layout.offset != 0 {
            let offset = if layout.offset == DYNAMIC {
                descriptor.offset(cv)
            } else {
                build::index(cv, index_type, layout.offset)
            };
            start = build::gep(cv, element, start, &[GepIndex::Value(offset)], GepFlags::NONE);
        }
        // A dynamic stride may be negative, unless it is a product of sizes.
        let goes_forward = ty.layout.is_none() || layout.strides.iter().all(|&stride| stride >= 0);
        let (overflow, flags) = match (in_bounds, goes_forward) {
            (false, _) => (Overflow::NONE, GepFlags::NONE),
            (true, false) => (Overflow::NSW, GepFlags::INBOUNDS),
            (true, true) => (Overflow::NSW | Overflow::NUW, GepFlags::INBOUNDS | GepFlags::NUW),
        };
        let mut position = None;
        for (dim, (&index, &stride)) in indices.iter().zip(&layout.strides).enumerate() {
            let mut step = cv.value(index)?;
            if stride != 1 {
                let stride =
                    if stride == DYNAMIC { descriptor.stride(cv, dim) } else { build::index(cv, index_type, stride) };
                step = without_overflow(cv, Mul::state, [step, stride], overflow);
            }
            position =
                Some(position.map_or(step, |position| without_overflow(cv, Add::state, [position, step], overflow)));
        }
        Ok(position.map_or(start, |position| build::gep(cv, element, start, &[GepIndex::Value(position)], flags)))
    }

    /// The descriptor of a memref whose sizes, strides and offset are all static.
    pub fn of_static(cv: &mut ToLlvm<'_, '_>, memref: Type, allocated: Value, aligned: Value) -> Converted<Self> {
        let ty = cv.convert_type(memref)?;
        let mut descriptor = Self::at(cv, ty, [allocated, aligned]);
        descriptor.set_static_layout(cv, memref)?;
        Ok(descriptor)
    }

    pub(super) fn set_static_layout(&mut self, cv: &mut ToLlvm<'_, '_>, memref: Type) -> Converted {
        let (ctx, index) = (cv.ctx, cv.types.index);
        let memref = memref.as_memref(ctx).ok_or(Failure::NoMatch)?;
        let layout = memref.strided(ctx).ok_or(Failure::NoMatch)?;
        let mut set_constant = |position: &[i64], value| {
            let value = build::index(cv, index, value);
            self.set(cv, position, value);
        };
        set_constant(&[OFFSET], layout.offset);
        for (dim, (&size, &stride)) in (0..).zip(memref.shape.iter().zip(&layout.strides)) {
            set_constant(&[SIZES, dim], size);
            set_constant(&[STRIDES, dim], stride);
        }
        Ok(())
    }

    /// The descriptor of this struct type from its fields, in the order of [`Self::unpack`].
    pub fn pack(b: &mut Builder<'_>, ty: Type, fields: &[Value]) -> Self {
        let (mut descriptor, rank) = (Self::poison(b, ty), (fields.len() - 3) / 2);
        (0..).zip(&fields[..3]).for_each(|(position, &field)| descriptor.set(b, &[position], field));
        for dim in 0..rank {
            descriptor.set_size(b, dim, fields[3 + dim]);
            descriptor.set_stride(b, dim, fields[3 + rank + dim]);
        }
        descriptor
    }

    /// The two pointers, the offset, the sizes and the strides.
    pub fn unpack(self, b: &mut Builder<'_>, rank: usize) -> Values {
        let mut fields = Values::from_slice(&[self.allocated(b), self.aligned(b), self.offset(b)]);
        fields.extend((0..rank).map(|dim| self.size(b, dim)));
        fields.extend((0..rank).map(|dim| self.stride(b, dim)));
        fields
    }

    /// The pointer that was allocated, and that is freed.
    pub fn allocated(self, b: &mut Builder<'_>) -> Value {
        build::extract_value(b, self.0, &[ALLOCATED])
    }

    /// The pointer that the offset counts from.
    pub fn aligned(self, b: &mut Builder<'_>) -> Value {
        build::extract_value(b, self.0, &[ALIGNED])
    }

    /// Builds a read of the offset, in elements from the aligned pointer.
    pub fn offset(self, b: &mut Builder<'_>) -> Value {
        build::extract_value(b, self.0, &[OFFSET])
    }

    /// Builds a read of one dimension's size.
    pub fn size(self, b: &mut Builder<'_>, dim: usize) -> Value {
        build::extract_value(b, self.0, &[SIZES, dim as i64])
    }

    /// The array of all sizes. A memref of rank 0 has none.
    pub fn sizes(self, b: &mut Builder<'_>) -> Value {
        build::extract_value(b, self.0, &[SIZES])
    }

    /// Builds a read of one dimension's stride, in elements.
    pub fn stride(self, b: &mut Builder<'_>, dim: usize) -> Value {
        build::extract_value(b, self.0, &[STRIDES, dim as i64])
    }

    fn set(&mut self, b: &mut Builder<'_>, position: &[i64], value: Value) {
        self.0 = InsertValue::emit(b, self.0, value, position);
    }

    /// Sets the pointer that is to be freed.
    pub fn set_allocated(&mut self, b: &mut Builder<'_>, pointer: Value) {
        self.set(b, &[ALLOCATED], pointer);
    }

    /// Sets the pointer that accesses start from.
    pub fn set_aligned(&mut self, b: &mut Builder<'_>, pointer: Value) {
        self.set(b, &[ALIGNED], pointer);
    }

    /// Sets the offset, in elements.
    pub fn set_offset(&mut self, b: &mut Builder<'_>, offset: Value) {
        self.set(b, &[OFFSET], offset);
    }

    /// Sets one dimension's size.
    pub fn set_size(&mut self, b: &mut Builder<'_>, dim: usize, size: Value) {
        self.set(b, &[SIZES, dim as i64], size);
    }

    /// Sets one dimension's stride, in elements.
    pub fn set_stride(&mut self, b: &mut Builder<'_>, dim: usize, stride: Value) {
        self.set(b, &[STRIDES, dim as i64], stride);
    }
}
