//! Taking a vector apart into its rows, which are what a machine computes with, and putting it together again.

use terrace_dialects::vector::{self, Extract, Insert, Mask, axes_of, vector_with};
use terrace_dialects::{arith, scf, ub};
use terrace_ir::{Builder, Dims, InsertPoint, Op, Type, Value};

use crate::lower::{MOST_UNROLLED, positions};

/// The sizes of these dimensions, if ops can be written out for each position in them.
pub(super) fn unrolled(axes: &[(i64, bool)]) -> Option<Dims> {
    let count = axes.iter().try_fold(1, |count: i64, &(size, scalable)| count.checked_mul(size).filter(|_| !scalable));
    (count? <= MOST_UNROLLED).then(|| axes.iter().map(|axis| axis.0).collect())
}

/// The same for all of a vector's dimensions but the last.
pub(super) fn around_rows(b: &Builder<'_>, vector: Value) -> Option<Dims> {
    let axes = axes_of(b.ctx, b, vector);
    unrolled(&axes[..axes.len().saturating_sub(1)])
}

/// The type of what a vector holds once `count` dimensions are indexed.
pub(super) fn inner_type(b: &Builder<'_>, ty: Type, count: usize) -> Type {
    ty.as_vector(b.ctx).filter(|_| count > 0).map_or(ty, |vector| vector::without_leading(b.ctx, vector, count))
}

/// What a vector holds at a position; with no position, the vector itself.
pub(super) fn part(b: &mut Builder<'_>, whole: Value, position: &[i64]) -> Value {
    if position.is_empty() { whole } else { Extract::at(b, whole, position) }
}

pub(super) fn with_part(b: &mut Builder<'_>, whole: Value, position: &[i64], part: Value) -> Value {
    if position.is_empty() { part } else { Insert::emit(b, part, whole, &[], position) }
}

/// What a vector holds at each position of its leading dimensions, which have these sizes.
pub(super) fn parts(b: &mut Builder<'_>, whole: Value, shape: &[i64]) -> Vec<Value> {
    positions(shape).map(|position| part(b, whole, &position)).collect()
}

/// Puts what `build` gives at each position of a vector's leading dimensions.
pub(super) fn fill(
    b: &mut Builder<'_>,
    start: Value,
    shape: &[i64],
    mut build: impl FnMut(&mut Builder<'_>, &[i64]) -> Value,
) -> Value {
    positions(shape).fold(start, |whole, position| {
        let built = build(b, &position);
        with_part(b, whole, &position, built)
    })
}

/// As [`fill`], for a new vector.
pub(super) fn assemble(
    b: &mut Builder<'_>,
    ty: Type,
    shape: &[i64],
    mut build: impl FnMut(&mut Builder<'_>, &[i64]) -> Value,
) -> Value {
    if shape.is_empty() {
        return build(b, &[]);
    }
    let empty = ub::Poison::emit(b, ty);
    fill(b, empty, shape, build)
}

/// A vector of these parts, in row-major order.
pub(super) fn join(b: &mut Builder<'_>, ty: Type, shape: &[i64], parts: Vec<Value>) -> Value {
    let mut parts = parts.into_iter();
    assemble(b, ty, shape, |_, _| parts.next().expect("there is a part for each position"))
}

/// A vector that will be overwritten: zeros as in MLIR, if its elements are numbers.
pub(super) fn blank(b: &mut Builder<'_>, ty: Type) -> Value {
    let is_number = ty.element_or_self(b.ctx).scalar_width(b.ctx).is_some();
    if is_number { arith::Constant::zero(b, ty) } else { ub::Poison::emit(b, ty) }
}

/// A value repeated to fill a type, which may be its own.
pub(super) fn spread(b: &mut Builder<'_>, ty: Type, value: Value) -> Value {
    if b.type_of(value) == ty { value } else { vector::Broadcast::emit(b, ty, value) }
}

/// The length of a dimension at run time.
pub(super) fn length(b: &mut Builder<'_>, (size, scalable): (i64, bool)) -> Value {
    let size = arith::Constant::index(b, size);
    if !scalable {
        return size;
    }
    let scale = vector::VScale::emit(b);
    arith::MulI::emit(b, scale, size)
}

pub(super) fn shuffle(b: &mut Builder<'_>, [first, second]: [Value; 2], picks: impl Iterator<Item = i64>) -> Value {
    let (picks, mut axes) = (picks.collect::<Vec<_>>(), axes_of(b.ctx, b, first));
    axes[0].0 = picks.len() as i64;
    let ty = vector_with(b.ctx, axes, b.type_of(first).element_or_self(b.ctx));
    vector::Shuffle::emit(b, ty, first, second, &picks)
}

/// Replaces an op by what `build` makes, if it applies. An op under a `vector.mask` is replaced together with that, and
/// `build` gets the mask.
pub(crate) fn replace_masked(
    b: &mut Builder<'_>,
    op: impl Into<Op>,
    build: impl FnOnce(&mut Builder<'_>, Option<Value>) -> Option<Value>,
) -> Option<()> {
    let op = op.into();
    let around = Mask::around(b, op);
    let outermost = around.map_or(op, Op::from);
    b.point = InsertPoint::Before(outermost);
    let mask = around.map(|around| around.mask(b));
    let value = build(b, mask)?;
    replace(b, outermost, Some(value))
}

/// Replaces an op that has one result or none.
pub(super) fn replace(b: &mut Builder<'_>, op: impl Into<Op>, value: Option<Value>) -> Option<()> {
    b.replace(op, value.as_slice());
    Some(())
}

/// Builds a loop along a dimension, which may carry a value.
pub(super) fn count_to(
    b: &mut Builder<'_>,
    axis: (i64, bool),
    init: Option<Value>,
    step: impl FnOnce(&mut Builder<'_>, Value, Option<Value>) -> Option<Value>,
) -> Option<Value> {
    let bounds = [arith::Constant::index(b, 0), length(b, axis), arith::Constant::index(b, 1)];
    let body = |b: &mut Builder<'_>, index, carried: &[Value]| Vec::from_iter(step(b, index, carried.first().copied()));
    let built = scf::For::define(b, bounds, init.as_slice(), body);
    b.results(built.0).next()
}
