//! Folds of the ops that move elements to other positions.

use terrace_ir::Dims;
use terrace_ir::decl::prelude::*;

use super::fold::{MOST_EXPANDED, as_result, from_bytes};
use super::{Broadcast, ExtractStridedSlice, InsertStridedSlice, ShapeCast, Transpose, positions, vector_of};
use crate::elementwise::{Constants, result_type};
use crate::ub;

/// What an op gives that only moves the elements of a constant, if they are all alike.
fn uniform(ctx: &Context, body: &Body, op: Op, source: Option<Attr>) -> Option<Folded> {
    match source? {
        source if ub::is_poison(ctx, source) => Some(source.into()),
        source => Some(ctx.splat(result_type(body, op), source.as_splat(ctx)?).into()),
    }
}

fn row_major(shape: &[i64], position: impl Iterator<Item = i64>) -> usize {
    shape.iter().zip(position).fold(0, |number, (size, index)| number * size + index) as usize
}

pub(super) fn shape_cast(ctx: &Context, body: &Body, op: ShapeCast, constants: &Constants) -> Option<Folded> {
    let source = op.source(body);
    as_result(body, op, source)
        .or_else(|| as_result(body, op, body.defined_by::<ShapeCast>(source)?.source(body)))
        .or_else(|| uniform(ctx, body, op.0, constants[0]))
        .or_else(|| from_bytes(ctx, result_type(body, op.0), constants[0]?.as_dense(ctx)?.data().to_vec()))
}

pub(super) fn transpose(ctx: &Context, body: &Body, op: Transpose, constants: &Constants) -> Option<Folded> {
    uniform(ctx, body, op.0, constants[0])
        .or_else(|| as_result(body, op, op.vector(body)).filter(|_| op.keeps_order(ctx, body)))
}

pub(super) fn extract_slice(
    ctx: &Context,
    body: &Body,
    op: ExtractStridedSlice,
    constants: &Constants,
) -> Option<Folded> {
    as_result(body, op, op.source(body)).or_else(|| uniform(ctx, body, op.0, constants[0])).or_else(|| {
        let (dense, offsets) = (constants[0]?.as_dense(ctx)?, op.all_offsets(ctx, body));
        let [whole, part] = [op.source(body), op.result(body)].map(|value| &vector_of(ctx, body, value).shape);
        let number = |at: Dims| row_major(whole, at.iter().zip(&offsets).map(|(index, offset)| index + offset));
        let bytes = positions(part).flat_map(|at| dense.bytes_at(number(at))).copied();
        from_bytes(ctx, result_type(body, op.0), bytes.collect())
    })
}

pub(super) fn insert_slice(
    ctx: &Context,
    body: &Body,
    op: InsertStridedSlice,
    constants: &Constants,
) -> Option<Folded> {
    let (part, dest, offsets) = (op.value_to_store(body), op.dest(body), op.offsets(ctx, body));
    if let Some(whole) = as_result(body, op, part) {
        return Some(whole);
    }
    let is_there = |slice: ExtractStridedSlice| slice.source(body) == dest && slice.all_offsets(ctx, body) == offsets;
    let repeated = |value| {
        let scalar = body.defined_by::<Broadcast>(value)?.source(body);
        body.type_of(scalar).as_vector(ctx).is_none().then_some(scalar)
    };
    if body.defined_by(part).is_some_and(is_there) || repeated(part).is_some_and(|one| repeated(dest) == Some(one)) {
        return Some(dest.into());
    }
    let (new, old, ty) = (constants[0]?.as_dense(ctx)?, constants[1]?.as_dense(ctx)?, body.type_of(dest));
    let [part, whole] = [part, dest].map(|value| vector_of(ctx, body, value));
    let count = ty.element_count(ctx).filter(|&count| count <= MOST_EXPANDED && !whole.is_scalable())?;
    let mut elements: Vec<_> = (0..count as usize).map(|number| old.bytes_at(number)).collect();
    for (number, at) in positions(&part.shape).enumerate() {
        let at = std::iter::repeat_n(0, offsets.len() - at.len()).chain(at);
        elements[row_major(&whole.shape, at.zip(&offsets).map(|(index, offset)| index + offset))] =
            new.bytes_at(number);
    }
    from_bytes(ctx, ty, elements.concat())
}
