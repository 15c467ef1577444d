//! The descriptor of an unranked memref: `{rank, pointer to a ranked descriptor}`.

use terrace_dialect_llvm::{Add, GepFlags, GepIndex, InsertValue, Mul, PointerType, Poison, Store, build, intr};
use terrace_ir::{Builder, Type, Value};

use super::{ToLlvm, call_free, call_malloc};
use crate::Converted;

/// A struct value that stands for an unranked memref. The ranked descriptor that it points to is on the stack, except
/// while it is being returned from a function.
#[derive(Clone, Copy, Debug)]
pub struct UnrankedDescriptor(pub Value);

/// Room on the stack for a ranked descriptor of `size` bytes.
fn stack_space(cv: &mut ToLlvm<'_, '_>, size: Value) -> Value {
    let types = cv.types;
    let alignment = types.layout.abi_alignment(cv.ctx, types.pointer) as i64;
    build::alloca(cv, types.pointer, Type::I8, size, Some(alignment))
}

impl UnrankedDescriptor {
    /// The descriptor of this struct type from its fields.
    pub fn pack(b: &mut Builder<'_>, ty: Type, rank: Value, ranked: Value) -> Self {
        let empty = Poison::emit(b, ty);
        let with_rank = InsertValue::emit(b, empty, rank, &[0]);
        Self(InsertValue::emit(b, with_rank, ranked, &[1]))
    }

    /// A new descriptor for a memref of this type, the address of its unset ranked descriptor, and that one's size.
    pub(super) fn on_stack(cv: &mut ToLlvm<'_, '_>, memref: Type, rank: Value) -> Converted<(Self, Value, Value)> {
        let ty = cv.convert_type(memref)?;
        let empty = Poison::emit(cv, ty);
        let with_rank = Self(InsertValue::emit(cv, empty, rank, &[0]));
        let size = with_rank.ranked_size(cv, memref);
        let memory = stack_space(cv, size);
        Ok((Self(InsertValue::emit(cv, with_rank.0, memory, &[1])), memory, size))
    }

    /// Sets the allocated and the aligned pointer of the ranked descriptor at an address.
    pub(super) fn store_pointers(b: &mut Builder<'_>, ranked: Value, [allocated, aligned]: [Value; 2]) {
        Store::build(b, allocated, ranked);
        let second = build::gep(b, b.type_of(aligned), ranked, &[GepIndex::Constant(1)], GepFlags::NONE);
        Store::build(b, aligned, second);
    }

    /// Builds a read of the rank.
    pub fn rank(self, b: &mut Builder<'_>) -> Value {
        build::extract_value(b, self.0, &[0])
    }

    /// The address of the ranked descriptor.
    pub fn ranked(self, b: &mut Builder<'_>) -> Value {
        build::extract_value(b, self.0, &[1])
    }

    /// The bytes in the ranked descriptor, for a memref of this type.
    pub fn ranked_size(self, cv: &mut ToLlvm<'_, '_>, memref: Type) -> Value {
        let (ctx, types) = (cv.ctx, cv.types);
        let pointer = PointerType(types.element_pointer(ctx, memref).unwrap_or(types.pointer));
        let pointer_bytes = types.layout.pointer(pointer.address_space(ctx)).bits.div_ceil(8);
        let index_bytes = types.layout.store_size(ctx, types.index) as i64;
        let [one, two, index_size, pointer_size] =
            [1, 2, index_bytes, pointer_bytes.into()].map(|value| build::index(cv, types.index, value));
        let pointers_size = Mul::emit(cv, two, pointer_size);
        let rank = self.rank(cv);
        let sizes_and_strides = Mul::emit(cv, two, rank);
        let indices = Add::emit(cv, sizes_and_strides, one);
        let indices_size = Mul::emit(cv, indices, index_size);
        Add::emit(cv, pointers_size, indices_size)
    }

    /// A twin whose ranked descriptor is on the heap, so that it outlives the function that returns it.
    pub(super) fn copy_to_heap(self, cv: &mut ToLlvm<'_, '_>, memref: Type) -> Self {
        let size = self.ranked_size(cv, memref);
        let memory = call_malloc(cv, size);
        self.copy_into(cv, memory, size);
        self.pointing_to(cv, memory)
    }

    /// The caller's side of [`Self::copy_to_heap`].
    pub(super) fn move_to_stack(self, cv: &mut ToLlvm<'_, '_>, memref: Type) -> Self {
        let size = self.ranked_size(cv, memref);
        let memory = stack_space(cv, size);
        let source = self.copy_into(cv, memory, size);
        call_free(cv, source);
        self.pointing_to(cv, memory)
    }

    /// Returns the address that it copied from.
    fn copy_into(self, b: &mut Builder<'_>, memory: Value, size: Value) -> Value {
        let source = self.ranked(b);
        intr::Memcpy::build(b, memory, source, size, false);
        source
    }

    fn pointing_to(self, b: &mut Builder<'_>, memory: Value) -> Self {
        let ty = b.type_of(self.0);
        let empty = Poison::emit(b, ty);
        let rank = self.rank(b);
        let with_rank = InsertValue::emit(b, empty, rank, &[0]);
        Self(InsertValue::emit(b, with_rank, memory, &[1]))
    }
}
