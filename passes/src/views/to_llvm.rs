//! Buffers, ranges and views as struct values of the LLVM dialect.
//!
//! | Type | Fields; counts are in elements |
//! |---|---|
//! | Buffer | Allocated pointer, aligned pointer, size |
//! | Range | Minimum, maximum, step |
//! | View | Data pointer, offset, array of sizes, array of strides |

use terrace_dialect_llvm::{self as llvm, ArrayType, GepFlags, GepIndex, StructType, build};
use terrace_dialects::views::{self, BufferType, RangeType, ViewType};
use terrace_ir::{Context, Op, Type, Value};

use super::geometry::{Geometry, Indexing, Range};
use crate::to_llvm::memref::{byte_size, round_up};
use crate::to_llvm::{LlvmConversions, LlvmTypes, ToLlvm, call_free, call_malloc};
use crate::{Converted, Types, Values};

const ALLOCATED: i64 = 0;
const ALIGNED: i64 = 1;
const BUFFER_SIZE: i64 = 2;

const DATA: i64 = 0;
const OFFSET: i64 = 1;
const SIZES: i64 = 2;
const STRIDES: i64 = 3;

pub(crate) fn convert_type(types: &LlvmTypes, ctx: &Context, ty: Type) -> Option<Types> {
    let (pointer, index) = (types.pointer, types.index);
    let fields: &[Type] = if let Some(view) = ViewType::cast(ctx, ty) {
        let list = types.one(ctx, view.element(ctx)).map(|_| ArrayType::get(ctx, view.rank(ctx) as u64, index))?;
        &[pointer, index, list, list]
    } else if let Some(buffer) = BufferType::cast(ctx, ty) {
        &types.one(ctx, buffer.element(ctx)).map(|_| [pointer, pointer, index])?
    } else {
        &RangeType::cast(ctx, ty).map(|_| [index; 3])?
    };
    Some(Types::from_slice(&[StructType::literal(ctx, fields)]))
}

pub(crate) fn add_conversions(conversions: &mut LlvmConversions) {
    conversions.add(buffer_alloc);
    conversions.add(|cv, op: views::BufferDealloc| {
        let allocated = field(cv, op.buffer(cv), &[ALLOCATED])?;
        call_free(cv, allocated);
        cv.erase(op);
        Ok(())
    });
    conversions.add(|cv, op: views::BufferSize| replace_by_field(cv, op.0, &[BUFFER_SIZE]));
    conversions.add(|cv, op: views::Dim| replace_by_field(cv, op.0, &[SIZES, op.index(cv.ctx, cv) as i64]));
    conversions.add(|cv, op: views::Range| {
        let fields = cv.converted_operands(op)?;
        let range = build::pack(cv, &fields);
        cv.replace(op, &[range]);
        Ok(())
    });
    conversions.add(view);
    conversions.add(slice);
    conversions.add(|cv, op: views::SubView| {
        let bounds = cv.values_of(|body| op.bounds(body))?;
        replace_by_slice(cv, op.0, &Indexing::triples(&bounds))
    });
    conversions.add(transpose);
    conversions.add(|cv, op: views::Load| {
        let (ty, address) = (cv.converted_type_of(op.result(cv))?, address(cv, op.0, 0)?);
        let element = llvm::Load::emit(cv, ty, address);
        cv.replace(op, &[element]);
        Ok(())
    });
    conversions.add(|cv, op: views::Store| {
        let value = op.value(cv);
        let (value, address) = (cv.value(value)?, address(cv, op.0, 1)?);
        llvm::Store::build(cv, value, address);
        cv.erase(op);
        Ok(())
    });
}

/// A field of the descriptor that stands for an unconverted value.
fn field(cv: &mut ToLlvm<'_, '_>, value: Value, position: &[i64]) -> Converted<Value> {
    cv.value(value).map(|descriptor| build::extract_value(cv, descriptor, position))
}

fn replace_by_field(cv: &mut ToLlvm<'_, '_>, op: Op, position: &[i64]) -> Converted {
    field(cv, cv.operand(op, 0), position).map(|value| cv.replace(op, &[value]))
}

fn buffer_alloc(cv: &mut ToLlvm<'_, '_>, op: views::BufferAlloc) -> Converted {
    let (ctx, types, buffer) = (cv.ctx, cv.types, BufferType(cv.type_of(op.buffer(cv))));
    let element = cv.convert_type(buffer.element(ctx))?;
    let size = match op.size(cv) {
        Some(size) => cv.value(size)?,
        None => build::index(cv, types.index, buffer.size(ctx)),
    };
    // `malloc` aligns enough for a number, but not for every vector.
    let natural = buffer.element(ctx).as_vector(ctx).map(|_| types.layout.abi_alignment(ctx, element) as i64);
    let alignment = op.alignment(ctx, cv).max(natural).map(|alignment| build::index(cv, types.index, alignment));
    let bytes = byte_size(cv, element, GepIndex::Value(size));
    let bytes = alignment.map_or(bytes, |alignment| llvm::Add::emit(cv, bytes, alignment));
    let allocated = call_malloc(cv, bytes);
    let aligned = alignment.map_or(allocated, |alignment| {
        let address = llvm::PtrToInt::emit(cv, types.index, allocated);
        let address = round_up(cv, address, alignment);
        llvm::IntToPtr::emit(cv, types.pointer, address)
    });
    let descriptor = build::pack(cv, &[allocated, aligned, size]);
    cv.replace(op, &[descriptor]);
    Ok(())
}

/// The parts of an unconverted range. Those of a visible `linalg.range` are taken directly, so constants stay known.
fn range_parts(cv: &mut ToLlvm<'_, '_>, range: Value) -> Converted<Range> {
    match cv.defined_by::<views::Range>(range) {
        Some(op) => cv.converted_operands(op).map(|parts| [parts[0], parts[1], parts[2]]),
        None => cv.value(range).map(|range| [0, 1, 2].map(|part| build::extract_value(cv, range, &[part]))),
    }
}

/// The data pointer and the geometry of an unconverted view.
fn unpack(cv: &mut ToLlvm<'_, '_>, view: Value) -> Converted<(Value, Geometry)> {
    let (rank, descriptor) = (ViewType::of(cv, view).rank(cv.ctx) as i64, cv.value(view)?);
    let [data, offset] = [DATA, OFFSET].map(|field| build::extract_value(cv, descriptor, &[field]));
    let [sizes, strides] =
        [SIZES, STRIDES].map(|list| (0..rank).map(|dim| build::extract_value(cv, descriptor, &[list, dim])).collect());
    Ok((data, Geometry { offset, sizes, strides }))
}

fn replace_by_view(cv: &mut ToLlvm<'_, '_>, op: Op, data: Value, geometry: &Geometry) -> Converted {
    let ty = cv.converted_type_of(cv.result(op, 0))?;
    let mut descriptor = llvm::Poison::emit(cv, ty);
    for (field, value) in [(DATA, data), (OFFSET, geometry.offset)] {
        descriptor = llvm::InsertValue::emit(cv, descriptor, value, &[field]);
    }
    for (list, values) in [(SIZES, &geometry.sizes), (STRIDES, &geometry.strides)] {
        for (dim, &value) in (0..).zip(values) {
            descriptor = llvm::InsertValue::emit(cv, descriptor, value, &[list, dim]);
        }
    }
    cv.replace(op, &[descriptor]);
    Ok(())
}

fn view(cv: &mut ToLlvm<'_, '_>, op: views::View) -> Converted {
    let (data, index) = (field(cv, op.buffer(cv), &[ALIGNED])?, cv.types.index);
    let ranges = Values::from_slice(op.ranges(cv)).into_iter().map(|range| range_parts(cv, range));
    let ranges = ranges.collect::<Converted<Vec<_>>>()?;
    let geometry = Geometry::row_major(cv, index, &ranges);
    replace_by_view(cv, op.0, data, &geometry)
}

fn slice(cv: &mut ToLlvm<'_, '_>, op: views::Slice) -> Converted {
    // A pattern that does not apply must build nothing.
    cv.converted_type_of(op.view(cv))?;
    let indexings = Values::from_slice(op.indexings(cv)).into_iter().map(|indexing| match cv.type_of(indexing) {
        Type::INDEX => cv.value(indexing).map(Indexing::Index),
        _ => range_parts(cv, indexing).map(Indexing::Range),
    });
    let indexings = indexings.collect::<Converted<Vec<_>>>()?;
    replace_by_slice(cv, op.0, &indexings)
}

fn replace_by_slice(cv: &mut ToLlvm<'_, '_>, op: Op, indexings: &[Indexing]) -> Converted {
    let (data, whole) = unpack(cv, cv.operand(op, 0))?;
    let part = whole.slice(cv, indexings);
    replace_by_view(cv, op, data, &part)
}

fn transpose(cv: &mut ToLlvm<'_, '_>, op: views::Transpose) -> Converted {
    let (view, sources) = (op.view(cv), op.sources(cv.ctx, cv));
    if sources.is_sorted() {
        return cv.value(view).map(|same| cv.replace(op, &[same]));
    }
    let (data, old) = unpack(cv, view)?;
    let [sizes, strides] = [old.sizes, old.strides].map(|list| sources.iter().map(|&dim| list[dim]).collect());
    replace_by_view(cv, op.0, data, &Geometry { offset: old.offset, sizes, strides })
}

/// The address of the element that a load or a store names. Its operand `position` is the view, and indices follow.
fn address(cv: &mut ToLlvm<'_, '_>, op: Op, position: usize) -> Converted<Value> {
    let view = cv.operand(op, position);
    let element = ViewType::of(cv, view).element(cv.ctx);
    let (element, indices) = (cv.convert_type(element)?, cv.values_of(|body| &body.operands(op)[position + 1..])?);
    let (data, mut offset) = (field(cv, view, &[DATA])?, field(cv, view, &[OFFSET])?);
    for (dim, index) in (0..).zip(indices) {
        let stride = field(cv, view, &[STRIDES, dim])?;
        let skipped = llvm::Mul::emit(cv, index, stride);
        offset = llvm::Add::emit(cv, offset, skipped);
    }
    Ok(build::gep(cv, element, data, &[offset.into()], GepFlags::NONE))
}
