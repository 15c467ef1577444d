//! Chains of ops that move elements to other positions.

use terrace_dialects::mixed::Extents;
use terrace_dialects::vector::*;
use terrace_ir::{Builder, Dims, Op, Type, Value};

use super::become_op;
use super::elements::extract_instead;
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(transpose_once);
    patterns.add(transpose_of_broadcast);
    patterns.add(transpose_of_reshape);
    patterns.add(reshape_once);
    patterns.add(reshape_of_broadcast);
    patterns.add(broadcast_of_reshape);
    patterns.add(slice_once);
    patterns.add(slice_of_inserted);
    patterns.add(slice_of_broadcast);
    patterns.add(slice_as_extract);
    patterns.add(extract_from_transposed);
    patterns.add(extract_from_reshaped);
    patterns.add(extract_from_slice);
    patterns.add(extract_from_inserted_slice);
    patterns.add(elements_of_broadcast);
    patterns.add(elements_as_reshape);
    patterns.add(shuffle_as_interleave);
}

const UNIT: (i64, bool) = (1, false);

fn result_type(b: &Builder<'_>, op: impl Into<Op>) -> Type {
    b.type_of(b.result(op.into(), 0))
}

fn become_broadcast(b: &mut Builder<'_>, op: impl Into<Op> + Copy, source: Value) -> Option<()> {
    become_op(b, op, Broadcast::state(b, result_type(b, op), source))
}

fn become_reshape(b: &mut Builder<'_>, op: impl Into<Op> + Copy, source: Value) -> Option<()> {
    become_op(b, op, ShapeCast::state(b, result_type(b, op), source))
}

/// A value's dimensions from the first that is not of size 1 on.
fn significant(b: &Builder<'_>, value: Value) -> Axes {
    axes_of(b.ctx, b, value).into_iter().skip_while(|&axis| axis == UNIT).collect()
}

fn rank(b: &Builder<'_>, value: Value) -> usize {
    b.type_of(value).as_vector(b.ctx).map_or(0, |vector| vector.shape.len())
}

fn transpose_once(b: &mut Builder<'_>, op: Transpose) -> Option<()> {
    let inner = b.defined_by::<Transpose>(op.vector(b)).filter(|&inner| inner != op)?;
    let both: Dims = op.permutation(b.ctx, b).iter().map(|&dim| inner.permutation(b.ctx, b)[dim as usize]).collect();
    become_op(b, op, Transpose::state(b, result_type(b, op), inner.vector(b), &both))
}

/// The order of dimensions along which nothing changes does not matter.
fn transpose_of_broadcast(b: &mut Builder<'_>, op: Transpose) -> Option<()> {
    let (source, permutation) = (b.defined_by::<Broadcast>(op.vector(b))?.source(b), op.permutation(b.ctx, b));
    let mut own = axes_of(b.ctx, b, source).into_iter().rev().zip((0..permutation.len()).rev());
    own.all(|(axis, dim)| axis == UNIT || permutation[dim] == dim as i64).then(|| become_broadcast(b, op, source))?
}

fn transpose_of_reshape(b: &mut Builder<'_>, op: Transpose) -> Option<()> {
    let source = b.defined_by::<ShapeCast>(op.vector(b)).filter(|_| op.keeps_order(b.ctx, b))?.source(b);
    become_reshape(b, op, source)
}

fn reshape_once(b: &mut Builder<'_>, op: ShapeCast) -> Option<()> {
    let inner = b.defining_op(op.source(b)).filter(|&inner| inner != op.0)?;
    let keeps_order = b.is::<ShapeCast>(inner) || b.cast::<Transpose>(inner)?.keeps_order(b.ctx, b);
    let source = b.operand(inner, 0);
    keeps_order.then(|| b.set_operand(op.0, 0, source))
}

fn reshape_of_broadcast(b: &mut Builder<'_>, op: ShapeCast) -> Option<()> {
    let (source, result) = (b.defined_by::<Broadcast>(op.source(b))?.source(b), op.result(b));
    let own = significant(b, source);
    if b.type_of(source).as_vector(b.ctx).is_some() && own == significant(b, op.source(b)) {
        return become_reshape(b, op, source);
    }
    let is_repeated = [op.source(b), result].iter().all(|&value| axes_of(b.ctx, b, value).ends_with(&own));
    (is_repeated && rank(b, source) <= rank(b, result)).then(|| become_broadcast(b, op, source))?
}

fn broadcast_of_reshape(b: &mut Builder<'_>, op: Broadcast) -> Option<()> {
    let source = b.defined_by::<ShapeCast>(op.source(b))?.source(b);
    let fits = significant(b, source) == significant(b, op.source(b)) && rank(b, source) <= rank(b, op.vector(b));
    fits.then(|| b.set_operand(op.0, 0, source))
}

/// Takes a slice from another vector of the same rank.
fn slice_instead(b: &mut Builder<'_>, op: ExtractStridedSlice, source: Value, offsets: &[i64]) -> Option<()> {
    let slice = ExtractStridedSlice::at(b, source, offsets, &vector_of(b.ctx, b, op.result(b)).shape[..offsets.len()]);
    b.replace(op, &[slice]);
    Some(())
}

fn slice_once(b: &mut Builder<'_>, op: ExtractStridedSlice) -> Option<()> {
    let (ctx, inner) = (b.ctx, b.defined_by::<ExtractStridedSlice>(op.source(b)).filter(|&inner| inner != op)?);
    let count = op.offsets(ctx, b).len().max(inner.offsets(ctx, b).len());
    let sums = op.all_offsets(ctx, b).into_iter().zip(inner.all_offsets(ctx, b)).map(|(outer, inner)| outer + inner);
    slice_instead(b, op, inner.source(b), &sums.take(count).collect::<Dims>())
}

/// Where a box lies with respect to what was inserted.
enum Overlap {
    Apart,
    /// At these offsets in the inserted vector.
    Inside(Dims),
}

fn overlap(b: &Builder<'_>, insert: InsertStridedSlice, offsets: &[i64], sizes: &[i64]) -> Option<Overlap> {
    let own = &vector_of(b.ctx, b, insert.value_to_store(b)).shape;
    let added = offsets.len() - own.len();
    let inside: Dims = offsets.iter().zip(insert.offsets(b.ctx, b)).map(|(offset, start)| offset - start).collect();
    let spans = || inside.iter().zip(sizes).zip(std::iter::repeat_n(&1, added).chain(own));
    if spans().any(|((&start, size), &limit)| start + size <= 0 || start >= limit) {
        return Some(Overlap::Apart);
    }
    spans()
        .all(|((&start, size), &limit)| start >= 0 && start + size <= limit)
        .then(|| Overlap::Inside(inside[added..].into()))
}

fn slice_of_inserted(b: &mut Builder<'_>, op: ExtractStridedSlice) -> Option<()> {
    let (ctx, insert) = (b.ctx, b.defined_by::<InsertStridedSlice>(op.source(b))?);
    let (offsets, dest) = (op.all_offsets(ctx, b), insert.dest(b));
    match overlap(b, insert, &offsets, &vector_of(ctx, b, op.result(b)).shape)? {
        Overlap::Apart => slice_instead(b, op, dest, &op.offsets(ctx, b)),
        Overlap::Inside(inside) if inside.len() == offsets.len() => {
            slice_instead(b, op, insert.value_to_store(b), &inside)
        }
        Overlap::Inside(_) => None,
    }
}

fn slice_of_broadcast(b: &mut Builder<'_>, op: ExtractStridedSlice) -> Option<()> {
    let (ctx, mut source) = (b.ctx, b.defined_by::<Broadcast>(op.source(b))?.source(b));
    let (own, offsets, sizes) =
        (axes_of(ctx, b, source), op.all_offsets(ctx, b), &vector_of(ctx, b, op.result(b)).shape);
    let spans = own.iter().zip(offsets.len() - own.len()..);
    let (offsets, sizes): (Dims, Dims) =
        spans.map(|(&axis, dim)| if axis == UNIT { (0, 1) } else { (offsets[dim], sizes[dim]) }).unzip();
    if own.iter().zip(&sizes).any(|(axis, &size)| axis.0 != size) {
        source = ExtractStridedSlice::at(b, source, &offsets, &sizes);
    }
    become_broadcast(b, op, source)
}

/// A slice that is all of what a vector holds at one position.
fn slice_as_extract(b: &mut Builder<'_>, op: ExtractStridedSlice) -> Option<()> {
    let (ctx, source) = (b.ctx, Some(op.source(b)).filter(|&source| !vector_of(b.ctx, b, source).is_scalable())?);
    let (part, offsets) = (&vector_of(ctx, b, op.result(b)).shape, op.all_offsets(ctx, b));
    let depth = part[..part.len() - 1].iter().take_while(|&&size| size == 1).count();
    (depth > 0 && part[depth..] == vector_of(ctx, b, source).shape[depth..]).then_some(())?;
    let inner = Extract::at(b, source, &offsets[..depth]);
    become_reshape(b, op, inner)
}

fn extract_from_transposed(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (transpose, position) = (b.defined_by::<Transpose>(op.source(b))?, op.position(b.ctx, b));
    let inverse = Transpose::inverse(transpose.permutation(b.ctx, b));
    (position.len()..inverse.len()).all(|dim| inverse[dim] == dim as i64).then_some(())?;
    let origin: Extents = inverse[..position.len()].iter().map(|&dim| position[dim as usize]).collect();
    extract_instead(b, op, transpose.vector(b), &origin)
}

/// The position of an extraction, if it is constant and not poison.
fn constant_position(b: &Builder<'_>, op: Extract) -> Option<Dims> {
    Some(op.static_position(b.ctx, b)).filter(|position| position.iter().all(|&index| index >= 0)).map(Dims::from_slice)
}

fn extract_at(b: &mut Builder<'_>, op: Extract, source: Value, position: &[i64]) -> Option<()> {
    extract_instead(b, op, source, &position.iter().map(|&index| index.into()).collect::<Extents>())
}

fn extract_from_reshaped(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (ctx, reshaped) = (b.ctx, op.source(b));
    let (source, position) = (b.defined_by::<ShapeCast>(reshaped)?.source(b), op.position(ctx, b));
    let (from, to) = (axes_of(ctx, b, source), axes_of(ctx, b, reshaped));
    let (indexed, kept) = to.split_at(position.len());
    if !kept.is_empty() && axes(ctx, result_type(b, op))[..] == *kept && indexed.iter().all(|&axis| axis == UNIT) {
        return become_reshape(b, op, source);
    }
    let outer = from.strip_suffix(kept)?;
    if indexed.strip_suffix(outer).is_some_and(|added| added.iter().all(|&axis| axis == UNIT)) {
        return extract_instead(b, op, source, &position[indexed.len() - outer.len()..]);
    }
    let position = constant_position(b, op).filter(|_| outer.iter().chain(indexed).all(|axis| !axis.1))?;
    let mut number = indexed.iter().zip(position).fold(0, |number, (axis, index)| number * axis.0 + index);
    let mut origin = Dims::from_elem(0, outer.len());
    for (index, axis) in origin.iter_mut().zip(outer).rev() {
        (*index, number) = (number % axis.0, number / axis.0);
    }
    extract_at(b, op, source, &origin)
}

fn extract_from_slice(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (slice, position) = (b.defined_by::<ExtractStridedSlice>(op.source(b))?, constant_position(b, op)?);
    let origin: Dims = position.iter().zip(slice.all_offsets(b.ctx, b)).map(|(index, offset)| index + offset).collect();
    let [from, to] = [slice.source(b), op.source(b)].map(|vector| &vector_of(b.ctx, b, vector).shape[origin.len()..]);
    (from == to).then(|| extract_at(b, op, slice.source(b), &origin))?
}

fn extract_from_inserted_slice(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (insert, position) = (b.defined_by::<InsertStridedSlice>(op.source(b))?, constant_position(b, op)?);
    let (mut offsets, mut sizes) = (position.clone(), vector_of(b.ctx, b, op.source(b)).shape.clone());
    let kept = sizes.len() - position.len();
    offsets.resize(sizes.len(), 0);
    sizes[..position.len()].fill(1);
    match overlap(b, insert, &offsets, &sizes)? {
        Overlap::Apart => extract_at(b, op, insert.dest(b), &position),
        Overlap::Inside(inside) => {
            extract_at(b, op, insert.value_to_store(b), &inside[..inside.len().checked_sub(kept)?])
        }
    }
}

fn elements_of_broadcast(b: &mut Builder<'_>, op: ToElements) -> Option<()> {
    let (ctx, source) = (b.ctx, b.defined_by::<Broadcast>(op.source(b))?.source(b));
    let (own, shape) = (b.type_of(source).as_vector(ctx)?, &vector_of(ctx, b, op.source(b)).shape);
    let types = vec![own.element; b.type_of(source).element_count(ctx)? as usize];
    let mut state = b.state_of(op.0);
    (state.operands[0], state.result_types) = (source, types.into());
    let parts = b.create(state);
    let number = |at: Dims| {
        own.shape
            .iter()
            .zip(&at[at.len() - own.shape.len()..])
            .fold(0, |number, (size, index)| number * size + index % size)
    };
    let elements: Vec<_> = positions(shape).map(|at| b.result(parts, number(at) as usize)).collect();
    b.replace(op, &elements);
    Some(())
}

/// All the elements that a vector holds at one position, in order.
fn elements_as_reshape(b: &mut Builder<'_>, op: FromElements) -> Option<()> {
    let (ctx, elements) = (b.ctx, op.elements(b));
    let first = b.defined_by::<Extract>(elements[0])?;
    let (source, start) = (first.source(b), constant_position(b, first)?);
    let vector =
        Some(vector_of(ctx, b, source)).filter(|vector| !vector.is_scalable() && vector.shape.len() == start.len())?;
    let count_from = |depth: usize| vector.shape[depth..].iter().fold(1i64, |count, &size| count.saturating_mul(size));
    let depth = (0..start.len()).rfind(|&depth| count_from(depth) == elements.len() as i64)?;
    let is_at = |(&element, at): (&Value, Dims)| {
        let is_there = |own: Extract| {
            own.source(b) == source && own.static_position(ctx, b).strip_prefix(&start[..depth]) == Some(&at)
        };
        b.defined_by(element).is_some_and(is_there)
    };
    elements.iter().zip(positions(&vector.shape[depth..])).all(is_at).then_some(())?;
    let part = if depth == 0 { source } else { Extract::at(b, source, &start[..depth]) };
    become_reshape(b, op, part)
}

fn shuffle_as_interleave(b: &mut Builder<'_>, op: Shuffle) -> Option<()> {
    let (first, second) = (op.v1(b), op.v2(b));
    let &[length] = &vector_of(b.ctx, b, first).shape[..] else { return None };
    let by_turns = op.mask(b.ctx, b).iter().copied().eq((0..length).flat_map(|lane| [lane, length + lane]));
    (by_turns && b.type_of(first) == b.type_of(second)).then_some(())?;
    become_op(b, op, Interleave::state(b, result_type(b, op), first, second))
}
