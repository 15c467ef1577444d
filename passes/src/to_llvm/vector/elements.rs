//! The ops that take vectors apart and put them together.

use terrace_dialect_llvm::{self as llvm, ArrayType, IntPredicate, StructType, build, intr};
use terrace_dialects::mixed::{self, Extent, Extents};
use terrace_dialects::vector::*;
use terrace_ir::{Builder, Dims, Op, Type, Value};

use crate::lower::MOST_UNROLLED;
use crate::to_llvm::elementwise::{check_unrolled, from_rows, row_at, rows};
use crate::to_llvm::{LlvmConversions, ToLlvm};
use crate::{Converted, Failure, Values};

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    conversions.add(broadcast);
    conversions.add(extract);
    conversions.add(insert);
    conversions.add(shuffle);
    conversions.add(from_elements);
    conversions.add(to_elements);
    conversions.add(interleave);
    conversions.add(deinterleave);
    conversions.add(extract_run);
    conversions.add(insert_run);
    conversions.add(transpose_nothing);
}

fn finish(cv: &mut ToLlvm<'_, '_>, op: impl Into<Op>, value: Value) -> Converted {
    cv.replace(op, &[value]);
    Ok(())
}

/// A vector's sizes after conversion, where one of no dimension has a row of one element.
pub(super) fn converted_shape<'c>(b: &Builder<'c>, vector: Value) -> &'c [i64] {
    let shape = &vector_of(b.ctx, b, vector).shape;
    if shape.is_empty() { &[1] } else { shape }
}

fn lane(b: &mut Builder<'_>, index: Extent) -> Value {
    match index {
        Extent::Constant(index) => build::int(b, Type::I64, index),
        Extent::Value(index) => index,
    }
}

fn is_at(b: &mut Builder<'_>, index: Value, number: i64) -> Value {
    let number = build::int(b, b.type_of(index), number);
    llvm::ICmp::emit(b, index, number, IntPredicate::Eq)
}

/// Splits off the constant indices into arrays that a position starts with.
fn split_constants<'p>(b: &Builder<'_>, whole: Value, position: &'p [Extent]) -> (Dims, &'p [Extent]) {
    let depth = rows(b.ctx, b.type_of(whole)).0.len();
    let constants: Dims = position.iter().take(depth).map_while(|index| index.as_constant()).collect();
    let rest = &position[constants.len()..];
    (constants, rest)
}

/// What a converted vector holds at a position. An array takes no dynamic index, so each member is tried in turn.
pub(super) fn read(b: &mut Builder<'_>, whole: Value, position: &[Extent]) -> Value {
    let (constants, rest) = split_constants(b, whole, position);
    let part = row_at(b, whole, &constants);
    let Some((&index, rest)) = rest.split_first() else { return part };
    let index = lane(b, index);
    let Some(array) = ArrayType::cast(b.ctx, b.type_of(part)) else {
        return llvm::ExtractElement::emit(b, part, index);
    };
    let first = row_at(b, part, &[0]);
    let chosen = (1..array.count(b.ctx) as i64).fold(first, |chosen, at| {
        let (member, is_chosen) = (row_at(b, part, &[at]), is_at(b, index, at));
        llvm::Select::emit(b, is_chosen, member, chosen)
    });
    read(b, chosen, rest)
}

/// A converted vector with something else at a position.
fn write(b: &mut Builder<'_>, whole: Value, position: &[Extent], new: Value) -> Value {
    let Some((&index, inner)) = position.split_first() else { return new };
    let Some(array) = ArrayType::cast(b.ctx, b.type_of(whole)) else {
        let index = lane(b, index);
        return llvm::InsertElement::emit(b, whole, new, index);
    };
    if let Extent::Value(index) = index {
        let changed = if inner.is_empty() { new } else { write_inside(b, whole, position, 1, new) };
        return (0..array.count(b.ctx) as i64).fold(whole, |whole, at| {
            let (member, is_chosen) = (row_at(b, whole, &[at]), is_at(b, index, at));
            let member = llvm::Select::emit(b, is_chosen, changed, member);
            llvm::InsertValue::emit(b, whole, member, &[at])
        });
    }
    let (constants, rest) = split_constants(b, whole, position);
    let changed = if rest.is_empty() { new } else { write_inside(b, whole, position, constants.len(), new) };
    llvm::InsertValue::emit(b, whole, changed, &constants)
}

/// The part that the first `depth` indices lead to, with something else at the rest of the position.
fn write_inside(b: &mut Builder<'_>, whole: Value, position: &[Extent], depth: usize, new: Value) -> Value {
    let part = read(b, whole, &position[..depth]);
    write(b, part, &position[depth..], new)
}

/// The position in the converted vector, whose dynamic indices are the last of the converted `operands`. None if it is
/// known to be out of bounds.
fn converted_position(
    cv: &ToLlvm<'_, '_>,
    op: Op,
    whole: Value,
    statics: &[i64],
    operands: &[Value],
) -> Converted<Option<Extents>> {
    let (vector, dynamic) = (vector_of(cv.ctx, cv, whole), mixed::count_dynamic(statics));
    if dynamic > 0 {
        check_unrolled(cv, op, &vector.shape[..vector.shape.len() - 1])?;
    }
    let statics = if vector.shape.is_empty() { &[0] } else { statics };
    let mut position = mixed::merge(statics, &operands[operands.len() - dynamic..]);
    let originals = mixed::merge(statics, &cv.operands(op)[cv.operands(op).len() - dynamic..]);
    for ((index, original), size) in position.iter_mut().zip(originals).zip(&vector.shape) {
        let known = original.folded(cv.ctx, cv).as_constant().filter(|known| (0..*size).contains(known));
        *index = known.map_or(*index, Extent::Constant);
    }
    Ok((!statics.contains(&POISON_INDEX)).then_some(position))
}

fn extract(cv: &mut ToLlvm<'_, '_>, op: Extract) -> Converted {
    let (ty, operands) = (cv.converted_type_of(op.result(cv))?, cv.converted_operands(op)?);
    let part = match converted_position(cv, op.0, op.source(cv), op.static_position(cv.ctx, cv), &operands)? {
        Some(position) => read(cv, operands[0], &position),
        None => llvm::Poison::emit(cv, ty),
    };
    // The op may take a row of one element for that element, or the other way round.
    let result = match ty.as_vector(cv.ctx) {
        _ if cv.type_of(part) == ty => part,
        Some(_) => repeat(cv, ty, part, false),
        None => read(cv, part, &[0.into()]),
    };
    finish(cv, op, result)
}

fn insert(cv: &mut ToLlvm<'_, '_>, op: Insert) -> Converted {
    let (ty, operands) = (cv.converted_type_of(op.result(cv))?, cv.converted_operands(op)?);
    let result = match converted_position(cv, op.0, op.dest(cv), op.static_position(cv.ctx, cv), &operands)? {
        Some(position) => write(cv, operands[1], &position, operands[0]),
        None => llvm::Poison::emit(cv, ty),
    };
    finish(cv, op, result)
}

/// A row whose first element is a scalar, and with `spreads`, all the others too.
pub(super) fn repeat(b: &mut Builder<'_>, row: Type, scalar: Value, spreads: bool) -> Value {
    let (empty, zero) = (llvm::Poison::emit(b, row), build::int(b, Type::I32, 0));
    let first = llvm::InsertElement::emit(b, empty, scalar, zero);
    if !spreads {
        return first;
    }
    let length = vector_of(b.ctx, b, empty).shape[0];
    build::shuffle(b, first, empty, &vec![0; length as usize])
}

fn broadcast(cv: &mut ToLlvm<'_, '_>, op: Broadcast) -> Converted {
    let (ctx, ty, source) = (cv.ctx, cv.converted_type_of(op.vector(cv))?, cv.value(op.source(cv))?);
    if cv.type_of(source) == ty {
        return finish(cv, op, source);
    }
    let ((from, from_row), (to, to_row)) = (rows(ctx, cv.type_of(source)), rows(ctx, ty));
    let spreads = to_row.as_vector(ctx).is_some_and(|row| row.shape[0] > 1 || row.is_scalable());
    check_unrolled(cv, op, &to)?;
    check_unrolled(cv, op, to_row.shape(ctx).unwrap_or_default())?;
    let mut last: Option<(Dims, Value)> = None;
    let result = from_rows(cv, ty, |b, position| {
        let shared = position[to.len() - from.len()..].iter().zip(&from);
        let origin: Dims = shared.map(|(&index, &size)| if size == 1 { 0 } else { index }).collect();
        if let Some((_, row)) = last.as_ref().filter(|(last, _)| *last == origin) {
            return *row;
        }
        let mut row = row_at(b, source, &origin);
        if from_row != to_row {
            let scalar = if from_row.as_vector(ctx).is_some() { read(b, row, &[0.into()]) } else { row };
            row = repeat(b, to_row, scalar, spreads);
        }
        last = Some((origin, row));
        row
    });
    finish(cv, op, result)
}

fn shuffle(cv: &mut ToLlvm<'_, '_>, op: Shuffle) -> Converted {
    let (ctx, ty, operands) = (cv.ctx, cv.converted_type_of(op.vector(cv))?, cv.converted_operands(op)?);
    let (mask, first_count) = (op.mask(ctx, cv), converted_shape(cv, op.v1(cv))[0]);
    let picked = |b: &mut Builder<'_>, index| match ty.as_vector(ctx) {
        Some(_) => Extent::Value(build::index(b, Type::I64, index)),
        None => Extent::Constant(index),
    };
    let result = if cv.type_of(operands[0]) == ty && mask.iter().copied().eq(0..first_count) {
        operands[0]
    } else if ty.as_vector(ctx).is_some() && cv.type_of(operands[0]) == cv.type_of(operands[1]) {
        build::shuffle(cv, operands[0], operands[1], mask)
    } else {
        let empty = llvm::Poison::emit(cv, ty);
        (0..).zip(mask).filter(|&(_, &pick)| pick != POISON_INDEX).fold(empty, |whole, (at, &pick): (i64, _)| {
            let (source, index) =
                if pick < first_count { (operands[0], pick) } else { (operands[1], pick - first_count) };
            let index = picked(cv, index);
            let part = read(cv, source, &[index]);
            let at = picked(cv, at);
            write(cv, whole, &[at], part)
        })
    };
    finish(cv, op, result)
}

fn from_elements(cv: &mut ToLlvm<'_, '_>, op: FromElements) -> Converted {
    let (ty, elements) = (cv.converted_type_of(op.dest(cv))?, cv.converted_operands(op)?);
    let (row_type, shape) = (rows(cv.ctx, ty).1, converted_shape(cv, op.dest(cv)));
    let mut elements = elements.into_iter();
    let result = from_rows(cv, ty, |b, _| {
        let empty = llvm::Poison::emit(b, row_type);
        (0..shape[shape.len() - 1])
            .zip(&mut elements)
            .fold(empty, |row, (at, element)| write(b, row, &[at.into()], element))
    });
    finish(cv, op, result)
}

fn to_elements(cv: &mut ToLlvm<'_, '_>, op: ToElements) -> Converted {
    let source = cv.value(op.source(cv))?;
    let pairs = op.elements(cv).zip(positions(converted_shape(cv, op.source(cv))));
    let elements: Vec<Values> = pairs
        .map(|(result, position)| {
            let position: Extents = position.into_iter().map(Extent::from).collect();
            cv.has_uses(result).then(|| read(cv, source, &position)).into_iter().collect()
        })
        .collect();
    cv.replace_expanded(op, elements.iter().map(|element| &element[..]));
    Ok(())
}

/// The converted type of a vector of one row, with its length unless that is scalable.
fn only_row(cv: &mut ToLlvm<'_, '_>, vector: Value) -> Converted<(Type, Option<i64>)> {
    let ty = cv.converted_type_of(vector)?;
    let row = ty.as_vector(cv.ctx).ok_or(Failure::NoMatch)?;
    Ok((ty, Some(row.shape[0]).filter(|&length| !row.is_scalable() && length <= MOST_UNROLLED)))
}

fn interleave(cv: &mut ToLlvm<'_, '_>, op: Interleave) -> Converted {
    let ((_, length), operands) = (only_row(cv, op.result(cv))?, cv.converted_operands(op)?);
    let result = match length {
        Some(length) => {
            let picks: Vec<_> = (0..length).map(|lane| lane % 2 * (length / 2) + lane / 2).collect();
            build::shuffle(cv, operands[0], operands[1], &picks)
        }
        None => intr::Interleave2::emit(cv, operands[0], operands[1]),
    };
    finish(cv, op, result)
}

fn deinterleave(cv: &mut ToLlvm<'_, '_>, op: Deinterleave) -> Converted {
    let ((ty, length), source) = (only_row(cv, op.res1(cv))?, cv.value(op.source(cv))?);
    let halves = if let Some(length) = length {
        let whole = cv.type_of(source);
        let empty = llvm::Poison::emit(cv, whole);
        [0, 1].map(|first| build::shuffle(cv, source, empty, &(first..2 * length).step_by(2).collect::<Vec<_>>()))
    } else {
        let pair = StructType::literal(cv.ctx, &[ty, ty]);
        let both = intr::Deinterleave2::emit(cv, pair, source);
        [0, 1].map(|half| build::extract_value(cv, both, &[half]))
    };
    cv.replace(op, &halves);
    Ok(())
}

fn extract_run(cv: &mut ToLlvm<'_, '_>, op: ScalableExtract) -> Converted {
    let (ty, source, start) = (cv.converted_type_of(op.result(cv))?, cv.value(op.source(cv))?, op.pos(cv.ctx, cv));
    let run = intr::VectorExtract::emit(cv, ty, source, start);
    finish(cv, op, run)
}

fn insert_run(cv: &mut ToLlvm<'_, '_>, op: ScalableInsert) -> Converted {
    let (operands, start) = (cv.converted_operands(op)?, op.pos(cv.ctx, cv));
    let row = intr::VectorInsert::emit(cv, operands[1], operands[0], start);
    finish(cv, op, row)
}

fn transpose_nothing(cv: &mut ToLlvm<'_, '_>, op: Transpose) -> Converted {
    let source = Some(op.vector(cv)).filter(|_| op.permutation(cv.ctx, cv).is_sorted()).ok_or(Failure::NoMatch)?;
    finish(cv, op, source)
}
