//! `--finalize-memref-to-llvm`: memrefs become descriptors, and their ops address arithmetic.
//!
//! Subviews, collapsing and expanding are left to `--expand-strided-metadata`, and `realloc` to `--expand-realloc`.

mod access;
mod allocation;
mod blocks;
mod copy;
mod metadata;
mod reshape;
mod views;

pub(crate) use allocation::{NOT_ALLOCATED, round_up};
pub(super) use allocation::{allocate_with, allocated_pointer};
pub(super) use copy::extent_in_bytes;
use terrace_dialect_llvm::{self as llvm, GepFlags, GepIndex, build};
use terrace_dialects::mixed::Extent;
use terrace_ir::{MemRefType, Type, Value};

use super::{Descriptor, INDEX_BITWIDTH, LlvmConversions, ToLlvm, UnrankedDescriptor, llvm_pass};
use crate::OptionKind::Bool;
use crate::{Converted, Failure, OptionDef, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "finalize-memref-to-llvm",
    doc: "Converts the memref dialect to the LLVM dialect",
    options: &[
        INDEX_BITWIDTH,
        OptionDef::new("use-aligned-alloc", Bool(false), "Allocate with aligned_alloc instead of malloc"),
        OptionDef::new("use-generic-functions", Bool(false), "Allocate and free through _mlir_memref_to_llvm_*"),
    ],
    create: |options, registry| llvm_pass(options, registry, &[add_conversions]),
};

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    access::add(conversions);
    allocation::add(conversions);
    copy::add(conversions);
    metadata::add(conversions);
    reshape::add(conversions);
    views::add(conversions);
}

/// What converting a ranked memref type gives.
#[derive(Clone, Copy)]
struct Parts<'c> {
    memref: &'c MemRefType,
    descriptor: Type,
    element: Type,
    pointer: Type,
}

fn parts_of<'c>(cv: &mut ToLlvm<'c, '_>, memref: Value) -> Converted<Parts<'c>> {
    let (ctx, ty) = (cv.ctx, cv.type_of(memref));
    let (memref, pointer) = ty.as_memref(ctx).zip(cv.types.element_pointer(ctx, ty)).ok_or(Failure::NoMatch)?;
    Ok(Parts { memref, descriptor: cv.convert_type(ty)?, element: cv.convert_type(memref.element)?, pointer })
}

/// The descriptor of a memref that may be unranked.
#[derive(Clone, Copy)]
enum AnyDescriptor {
    Ranked(Descriptor),
    /// With the type of the pointers inside it.
    Unranked(UnrankedDescriptor, Type),
}

impl AnyDescriptor {
    fn of(cv: &mut ToLlvm<'_, '_>, memref: Value) -> Converted<Self> {
        let (ctx, ty) = (cv.ctx, cv.type_of(memref));
        let pointer = cv.types.element_pointer(ctx, ty).ok_or(Failure::NoMatch)?;
        let value = cv.value(memref)?;
        Ok(match ty.as_memref(ctx) {
            Some(_) => Self::Ranked(Descriptor(value)),
            None => Self::Unranked(UnrankedDescriptor(value), pointer),
        })
    }

    /// The allocated and the aligned pointer.
    fn pointers(self, cv: &mut ToLlvm<'_, '_>) -> [Value; 2] {
        match self {
            Self::Ranked(descriptor) => [descriptor.allocated(cv), descriptor.aligned(cv)],
            Self::Unranked(descriptor, pointer) => {
                let ranked = descriptor.ranked(cv);
                [0, 1].map(|field| load_pointer(cv, ranked, pointer, field))
            }
        }
    }
}

/// The address of an element of an array that starts at `base`.
fn element_at(cv: &mut ToLlvm<'_, '_>, element: Type, base: Value, index: GepIndex) -> Value {
    build::gep(cv, element, base, &[index], GepFlags::NONE)
}

/// Reads the allocated (0) or the aligned (1) pointer of a ranked descriptor in memory.
fn load_pointer(cv: &mut ToLlvm<'_, '_>, ranked: Value, pointer: Type, field: i32) -> Value {
    let address = if field == 0 { ranked } else { element_at(cv, pointer, ranked, GepIndex::Constant(field)) };
    llvm::Load::emit(cv, pointer, address)
}

/// The address of a field of a ranked descriptor in memory: 2 is the offset, and 3 the first size.
fn field_address(cv: &mut ToLlvm<'_, '_>, ranked: Value, pointer: Type, field: i32) -> Value {
    let fields = [pointer, pointer, cv.types.index, cv.types.index];
    let record = llvm::StructType::literal(cv.ctx, &fields[..=field as usize]);
    build::gep(cv, record, ranked, &[GepIndex::Constant(0), GepIndex::Constant(field)], GepFlags::NONE)
}

fn constant(cv: &mut ToLlvm<'_, '_>, value: i64) -> Value {
    let index = cv.types.index;
    build::index(cv, index, value)
}

fn extent_value(cv: &mut ToLlvm<'_, '_>, extent: Extent) -> Converted<Value> {
    match extent {
        Extent::Constant(value) => Ok(constant(cv, value)),
        Extent::Value(value) => cv.value(value),
    }
}

/// The bytes that `count` elements take, as the target lays them out.
pub(crate) fn byte_size(cv: &mut ToLlvm<'_, '_>, element: Type, count: GepIndex) -> Value {
    let types = cv.types;
    let null = llvm::Zero::emit(cv, types.pointer);
    let end = element_at(cv, element, null, count);
    llvm::PtrToInt::emit(cv, types.index, end)
}

/// The pointer in the address space of the type.
pub(super) fn in_space(cv: &mut ToLlvm<'_, '_>, ty: Type, pointer: Value) -> Value {
    if cv.type_of(pointer) == ty { pointer } else { llvm::AddrSpaceCast::emit(cv, ty, pointer) }
}

/// A copy of a value on the stack.
pub(super) fn spill(cv: &mut ToLlvm<'_, '_>, value: Value, one: Value) -> Value {
    let (pointer, ty) = (cv.types.pointer, cv.type_of(value));
    let slot = build::alloca(cv, pointer, ty, one, None);
    llvm::Store::build(cv, value, slot);
    slot
}

/// Runs `build`, and then gives back the stack that it took.
pub(super) fn with_temporary_stack<R>(cv: &mut ToLlvm<'_, '_>, build: impl FnOnce(&mut ToLlvm<'_, '_>) -> R) -> R {
    let pointer = cv.types.pointer;
    let mark = llvm::intr::StackSave::emit(cv, pointer);
    let result = build(cv);
    llvm::intr::StackRestore::build(cv, mark);
    result
}
