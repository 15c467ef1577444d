//! Folds of vector ops.

use terrace_ir::DenseElements;
use terrace_ir::decl::prelude::*;

use super::{BitCast, Broadcast, Extract, FromElements, Insert, POISON_INDEX, Shuffle, ToElements, vector_of};
use crate::elementwise::{Constants, result_type};
use crate::mixed::{Extent, Extents};
use crate::ub::{self, PoisonAttr};

/// The most elements that a fold writes out where a splat stood for them.
pub(super) const MOST_EXPANDED: u64 = 256;

/// How far back a chain of insertions is searched, so that folding stays linear.
const LONGEST_CHAIN: usize = 64;

fn is_poison(ctx: &Context, constant: Option<Attr>) -> bool {
    constant.is_some_and(|constant| ub::is_poison(ctx, constant))
}

fn poison(ctx: &Context) -> Option<Folded> {
    Some(PoisonAttr::get(ctx).into())
}

/// A value, if it has the type of the op's result.
pub(super) fn as_result(body: &Body, op: impl Into<Op>, value: Value) -> Option<Folded> {
    (body.type_of(value) == result_type(body, op.into())).then_some(value.into())
}

/// A scalar or a vector of these elements' bytes.
pub(super) fn from_bytes(ctx: &Context, ty: Type, bytes: Vec<u8>) -> Option<Folded> {
    if ty.as_vector(ctx).is_some() { ctx.dense_from_bytes(ty, bytes) } else { Some(ctx.scalar_from_bytes(ty, &bytes)) }
        .map(Folded::from)
}

/// The bytes of `count` elements from a row-major position on.
fn bytes_of(dense: &DenseElements, start: u64, count: u64) -> impl Iterator<Item = u8> {
    (start..start + count).flat_map(|index| dense.bytes_at(index as usize)).copied()
}

fn count_of(ctx: &Context, ty: Type) -> Option<u64> {
    if ty.as_vector(ctx).is_some() { ty.element_count(ctx) } else { Some(1) }
}

fn folded_position(ctx: &Context, body: &Body, position: Extents) -> Extents {
    position.into_iter().map(|index| index.folded(ctx, body)).collect()
}

fn is_out_of_bounds(position: &[Extent]) -> bool {
    position.contains(&Extent::Constant(POISON_INDEX))
}

/// The row-major number of the first element at a position, if that is constant and in bounds.
fn offset(shape: &[i64], position: &[Extent]) -> Option<u64> {
    shape.iter().enumerate().try_fold(0u64, |offset, (dim, &size)| {
        let index =
            position.get(dim).map_or(Some(0), |index| index.as_constant()).filter(|at| (0..size).contains(at))?;
        offset.checked_mul(size as u64)?.checked_add(index as u64)
    })
}

pub(super) fn broadcast(ctx: &Context, body: &Body, op: Broadcast, constants: &Constants) -> Option<Folded> {
    as_result(body, op, op.source(body)).or_else(|| match constants[0]? {
        source if ub::is_poison(ctx, source) => poison(ctx),
        source => Some(ctx.splat(result_type(body, op.0), source.as_splat(ctx)?).into()),
    })
}

pub(super) fn extract(ctx: &Context, body: &Body, op: Extract, constants: &Constants) -> Option<Folded> {
    let (position, ty) = (folded_position(ctx, body, op.position(ctx, body)), result_type(body, op.0));
    let mut source = op.source(body);
    if is_poison(ctx, constants[0]) || is_out_of_bounds(&position) {
        return poison(ctx);
    }
    if position.is_empty() && body.type_of(source) == ty {
        return Some(source.into());
    }
    for _ in 0..LONGEST_CHAIN {
        let Some(insert) = body.defined_by::<Insert>(source) else { break };
        let written = folded_position(ctx, body, insert.position(ctx, body));
        if written == position {
            return as_result(body, op, insert.value_to_store(body));
        }
        let differ = |(a, b): (&Extent, &Extent)| a.as_constant().zip(b.as_constant()).is_some_and(|(a, b)| a != b);
        if !written.iter().zip(&position).any(differ) {
            return None;
        }
        source = insert.dest(body);
    }
    if let Some(broadcast) = body.defined_by::<Broadcast>(source) {
        return as_result(body, op, broadcast.source(body));
    }
    let start = offset(&vector_of(ctx, body, source).shape, &position);
    if let Some(built) = body.defined_by::<FromElements>(source) {
        return as_result(body, op, built.elements(body)[start? as usize]);
    }
    let dense = body.constant(ctx, source)?.as_dense(ctx)?;
    let (start, count) = if dense.is_splat() { (0, 1) } else { (start?, count_of(ctx, ty)?) };
    from_bytes(ctx, ty, bytes_of(dense, start, count).collect())
}

pub(super) fn insert(ctx: &Context, body: &Body, op: Insert, constants: &Constants) -> Option<Folded> {
    let (position, ty) = (folded_position(ctx, body, op.position(ctx, body)), result_type(body, op.0));
    if is_out_of_bounds(&position) {
        return poison(ctx);
    }
    if let Some(whole) = as_result(body, op, op.value_to_store(body)) {
        return Some(whole);
    }
    let (part, dest) = (constants[0]?, constants[1]?);
    if part.as_splat(ctx).is_some_and(|element| dest.as_splat(ctx) == Some(element)) {
        return Some(dest.into());
    }
    let (vector, count) = (vector_of(ctx, body, op.dest(body)), ty.element_count(ctx)?);
    // Each insertion of a chain would keep a copy of a large constant.
    if vector.is_scalable() || count > MOST_EXPANDED {
        return None;
    }
    let (dest, start) = (dest.as_dense(ctx)?, offset(&vector.shape, &position)?);
    let part = part.as_dense(ctx).or_else(|| ctx.splat(ty, part.as_splat(ctx)?).as_dense(ctx))?;
    let end = start + count_of(ctx, body.type_of(op.value_to_store(body)))?;
    let bytes = bytes_of(dest, 0, start).chain(bytes_of(part, 0, end - start)).chain(bytes_of(dest, end, count - end));
    from_bytes(ctx, ty, bytes.collect())
}

pub(super) fn shuffle(ctx: &Context, body: &Body, op: Shuffle, constants: &Constants) -> Option<Folded> {
    let (mask, ty) = (op.mask(ctx, body), result_type(body, op.0));
    let first_count = *vector_of(ctx, body, op.v1(body)).shape.first()?;
    for (operand, start) in [(op.v1(body), 0), (op.v2(body), first_count)] {
        if body.type_of(operand) == ty && mask.iter().zip(0..).all(|(&index, at)| index.checked_sub(start) == Some(at))
        {
            return Some(operand.into());
        }
    }
    let sides = [constants[0]?, constants[1]?];
    if sides.iter().all(|&side| ub::is_poison(ctx, side)) {
        return poison(ctx);
    }
    let row = ty.element_count(ctx).filter(|&count| count <= MOST_EXPANDED)? / mask.len() as u64;
    let known = sides.iter().find_map(|side| side.as_dense(ctx))?;
    let mut bytes = Vec::new();
    for &index in mask {
        let (side, at) = if index < first_count { (sides[0], index) } else { (sides[1], index - first_count) };
        // Any row will do for one that is poison.
        let (dense, at) =
            if at < 0 || ub::is_poison(ctx, side) { (known, 0) } else { (side.as_dense(ctx)?, at as u64) };
        bytes.extend(bytes_of(dense, if dense.is_splat() { 0 } else { at * row }, row));
    }
    from_bytes(ctx, ty, bytes)
}

pub(super) fn from_elements(ctx: &Context, body: &Body, op: FromElements, constants: &Constants) -> Option<Folded> {
    let elements = op.elements(body);
    if let Some(parts) = body.defined_by::<ToElements>(elements[0]) {
        let is_whole = parts.elements(body).eq(elements.iter().copied());
        return as_result(body, op, parts.source(body)).filter(|_| is_whole);
    }
    let numbers: Option<Vec<_>> = constants.iter().map(|constant| (*constant)?.as_splat(ctx)).collect();
    Some(ctx.dense(result_type(body, op.0), &numbers?).into())
}

pub(super) fn to_elements(ctx: &Context, body: &Body, op: ToElements, constants: &Constants) -> Option<Folded> {
    let (source, count) = (op.source(body), op.elements(body).len());
    let repeated = body.defined_by::<Broadcast>(source).map(|broadcast| broadcast.source(body));
    let mut results: Vec<Folded> = if let Some(built) = body.defined_by::<FromElements>(source) {
        built.elements(body).iter().map(|&element| element.into()).collect()
    } else if let Some(scalar) = repeated.filter(|&scalar| body.type_of(scalar).as_vector(ctx).is_none()) {
        vec![scalar.into(); count]
    } else {
        let dense = constants[0]?.as_dense(ctx)?;
        (0..count).map(|index| dense.get(ctx, index).into()).collect()
    };
    if count == 1 { results.pop() } else { Some(Folded::Results(results)) }
}

pub(super) fn bitcast(ctx: &Context, body: &Body, op: BitCast, constants: &Constants) -> Option<Folded> {
    let (source, ty) = (op.source(body), result_type(body, op.0));
    let origin = body.defined_by::<BitCast>(source).map_or(source, |inner| inner.source(body));
    as_result(body, op, source).or_else(|| as_result(body, op, origin)).or_else(|| {
        // Whole copies of a splat's element make a splat on a machine of either byte order.
        let dense = constants[0]?.as_dense(ctx).filter(|dense| dense.is_splat())?;
        let [from, to] = [dense.ty(), ty].map(|ty| ty.element(ctx).filter(|&element| element != Type::INDEX));
        let (from, to) = (from?.scalar_width(ctx)?, to?.scalar_width(ctx)?);
        let copies = to.checked_div(from).filter(|&copies| from % 8 == 0 && copies * from == to)?;
        from_bytes(ctx, ty, dense.data().repeat(copies as usize))
    })
}
