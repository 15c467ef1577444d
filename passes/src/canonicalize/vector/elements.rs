//! The ops that take vectors apart and put them together.

use terrace_dialects::arith;
use terrace_dialects::mixed::{self, Extent};
use terrace_dialects::vector::*;
use terrace_ir::{ApInt, Builder, OpState, Type, Value};

use super::become_op;
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(broadcast_once);
    patterns.add(bitcast_once);
    patterns.add(extract_at_constants);
    patterns.add(extract_once);
    patterns.add(extract_from_inserted);
    patterns.add(extract_from_broadcast);
    patterns.add(extract_from_shuffle);
    patterns.add(extract_from_elements);
    patterns.add(insert_at_constants);
    patterns.add(insert_over_insert);
    patterns.add(insert_as_broadcast);
    patterns.add(shuffle_as_broadcast);
    patterns.add(elements_as_broadcast);
    patterns.add(compare_step);
}

fn broadcast_once(b: &mut Builder<'_>, op: Broadcast) -> Option<()> {
    let origin = b.defined_by::<Broadcast>(op.source(b)).filter(|&inner| inner != op)?.source(b);
    b.set_operand(op.0, 0, origin);
    Some(())
}

fn bitcast_once(b: &mut Builder<'_>, op: BitCast) -> Option<()> {
    let origin = b.defined_by::<BitCast>(op.source(b)).filter(|&inner| inner != op)?.source(b);
    b.set_operand(op.0, 0, origin);
    Some(())
}

/// The position with the values that are constants in bounds written out, if there are any.
fn with_constants(b: &Builder<'_>, vector: Value, mut position: mixed::Extents) -> Option<mixed::Extents> {
    let mut changed = false;
    for (index, &size) in position.iter_mut().zip(&vector_of(b.ctx, b, vector).shape) {
        changed |= mixed::fold_constants(b.ctx, b, std::slice::from_mut(index), |at| (0..size).contains(&at));
    }
    changed.then_some(position)
}

fn extraction(b: &Builder<'_>, ty: Type, source: Value, position: &[Extent]) -> OpState {
    let (statics, values) = mixed::split(position);
    Extract::state(b, ty, source, &values, &statics)
}

/// Takes the result from another vector or position, unless that has another type there.
pub(super) fn extract_instead(b: &mut Builder<'_>, op: Extract, source: Value, position: &[Extent]) -> Option<()> {
    let (ty, vector) = (b.type_of(op.result(b)), vector_of(b.ctx, b, source));
    if position.len() > vector.shape.len() || without_leading(b.ctx, vector, position.len()) != ty {
        return None;
    }
    become_op(b, op, extraction(b, ty, source, position))
}

pub(super) fn extract_at_constants(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let position = with_constants(b, op.source(b), op.position(b.ctx, b))?;
    extract_instead(b, op, op.source(b), &position)
}

pub(super) fn extract_once(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let inner = b.defined_by::<Extract>(op.source(b)).filter(|&inner| inner != op)?;
    let position = [&inner.position(b.ctx, b)[..], &op.position(b.ctx, b)].concat();
    position
        .iter()
        .all(|index| index.as_constant().is_some())
        .then(|| extract_instead(b, op, inner.source(b), &position))?
}

/// What lies inside an inserted vector is taken from that.
fn extract_from_inserted(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (insert, position) = (b.defined_by::<Insert>(op.source(b))?, op.position(b.ctx, b));
    let (part, inside) = (insert.value_to_store(b), position.strip_prefix(&insert.position(b.ctx, b)[..])?);
    b.type_of(part).as_vector(b.ctx)?;
    extract_instead(b, op, part, inside)
}

fn extract_from_broadcast(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (ctx, origin) = (b.ctx, b.defined_by::<Broadcast>(op.source(b))?.source(b));
    let (ty, position) = (b.type_of(op.result(b)), op.position(ctx, b));
    let (from, to) = (b.type_of(origin).as_vector(ctx), vector_of(ctx, b, op.source(b)));
    let added = to.shape.len() - from.map_or(0, |from| from.shape.len());
    if position.len() <= added && ty.as_vector(ctx).is_some() {
        return become_op(b, op, Broadcast::state(b, ty, origin));
    }
    // Along a dimension that was stretched, every index is the first.
    let from = from?;
    let kept = position.get(added..)?.iter().zip(&from.shape).zip(&from.scalable);
    let position: Vec<_> =
        kept.map(|((&at, &size), &scalable)| if size == 1 && !scalable { 0.into() } else { at }).collect();
    extract_instead(b, op, origin, &position)
}

fn extract_from_shuffle(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (shuffle, mut position) = (b.defined_by::<Shuffle>(op.source(b))?, op.position(b.ctx, b));
    let picked = *shuffle.mask(b.ctx, b).get(usize::try_from(position.first()?.as_constant()?).ok()?)?;
    let first_count = *vector_of(b.ctx, b, shuffle.v1(b)).shape.first()?;
    let (source, index) =
        if picked < first_count { (shuffle.v1(b), picked) } else { (shuffle.v2(b), picked - first_count) };
    position[0] = index.into();
    extract_instead(b, op, source, &position)
}

/// A part of a vector that was built from elements is built from some of them.
fn extract_from_elements(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (built, ty) = (b.defined_by::<FromElements>(op.source(b))?, b.type_of(op.result(b)));
    let mut elements = built.elements(b);
    for (&index, &size) in op.static_position(b.ctx, b).iter().zip(&vector_of(b.ctx, b, op.source(b)).shape) {
        elements = elements.chunks(elements.len() / size as usize).nth(index.try_into().ok()?)?;
    }
    ty.as_vector(b.ctx).filter(|vector| !vector.is_scalable())?;
    become_op(b, op, FromElements::state(b, ty, elements))
}

fn insert_at_constants(b: &mut Builder<'_>, op: Insert) -> Option<()> {
    let (statics, values) = mixed::split(&with_constants(b, op.dest(b), op.position(b.ctx, b))?);
    become_op(b, op, Insert::state(b, op.value_to_store(b), op.dest(b), &values, &statics))
}

/// What is overwritten at once need not be written.
fn insert_over_insert(b: &mut Builder<'_>, op: Insert) -> Option<()> {
    let inner = b.defined_by::<Insert>(op.dest(b)).filter(|&inner| inner != op)?;
    let dest = inner.dest(b);
    (inner.position(b.ctx, b) == op.position(b.ctx, b)).then(|| b.set_operand(op.0, 1, dest))
}

/// The scalar that a vector is a broadcast of; a scalar itself.
fn repeated_scalar(b: &Builder<'_>, value: Value) -> Option<Value> {
    let origin = b.defined_by::<Broadcast>(value).map_or(value, |broadcast| broadcast.source(b));
    b.type_of(origin).as_vector(b.ctx).is_none().then_some(origin)
}

/// An insertion that fills the whole vector, or that puts a scalar among its copies.
fn insert_as_broadcast(b: &mut Builder<'_>, op: Insert) -> Option<()> {
    let (part, dest) = (op.value_to_store(b), op.dest(b));
    let (vector, depth) = (vector_of(b.ctx, b, dest), op.static_position(b.ctx, b).len());
    let fills = vector.shape[..depth].iter().all(|&size| size == 1) && !vector.scalable[..depth].contains(&true);
    let source = match repeated_scalar(b, part) {
        Some(scalar) if repeated_scalar(b, dest) == Some(scalar) => scalar,
        _ if fills => part,
        _ => return None,
    };
    become_op(b, op, Broadcast::state(b, b.type_of(dest), source))
}

/// One pick from vectors of no dimension, or any from copies of one scalar.
fn shuffle_as_broadcast(b: &mut Builder<'_>, op: Shuffle) -> Option<()> {
    let (first, second) = (op.v1(b), op.v2(b));
    let source = match op.mask(b.ctx, b) {
        &[pick] if vector_of(b.ctx, b, first).shape.is_empty() => [first, second][usize::from(pick == 1)],
        _ => repeated_scalar(b, first).filter(|&scalar| repeated_scalar(b, second) == Some(scalar))?,
    };
    become_op(b, op, Broadcast::state(b, b.type_of(op.vector(b)), source))
}

fn elements_as_broadcast(b: &mut Builder<'_>, op: FromElements) -> Option<()> {
    let (&first, rest) = op.elements(b).split_first()?;
    if rest.iter().any(|&element| element != first) {
        return None;
    }
    become_op(b, op, Broadcast::state(b, b.type_of(op.dest(b)), first))
}

/// A comparison of 0, 1, 2 and so on with a constant that comes out the same for all of them.
fn compare_step(b: &mut Builder<'_>, op: arith::CmpI) -> Option<()> {
    let (ctx, steps) = (b.ctx, vector_of(b.ctx, b, b.defined_by::<Step>(op.lhs(b))?.result(b)));
    let bound = b.constant(ctx, op.rhs(b))?.as_splat(ctx)?.as_int(ctx).filter(|_| !steps.is_scalable())?;
    let (predicate, last) = (op.predicate(ctx, b), steps.shape[0] - 1);
    let [first, rest @ ..] =
        [0, last, bound.to_i64()?.clamp(0, last)].map(|step| predicate.holds(&ApInt::from_i64(64, step), bound));
    let answers = ctx.splat(b.type_of(op.result(b)), first.into());
    (rest == [first; 2]).then(|| become_op(b, op, arith::Constant::state(b, answers)))?
}
