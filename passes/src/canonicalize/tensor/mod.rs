//! Canonical forms of `tensor` ops. Most move what is known about sizes into types, and leave a cast behind.

mod creation;
mod elements;
mod padding;
mod reshape;
mod slices;

use terrace_dialects::memref::layout::all_compatible;
use terrace_dialects::mixed::{self, Extents};
use terrace_dialects::tensor::{self, Bitcast, Cast};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, DYNAMIC, Dims, Op, Type, Value};

use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(cast_of_cast);
    patterns.add(bitcast_of_bitcast);
    creation::add(patterns);
    elements::add(patterns);
    padding::add(patterns);
    reshape::add(patterns);
    slices::add(patterns);
}

fn shape_of<'c>(b: &Builder<'c>, value: Value) -> &'c [i64] {
    &tensor::ranked(b.ctx, b, value).shape
}

/// The type of a ranked tensor, in another shape.
fn in_shape(b: &Builder<'_>, like: Value, shape: &[i64]) -> Type {
    tensor::reshaped(b.ctx, tensor::ranked(b.ctx, b, like), shape)
}

/// All that either shape says. None if they contradict each other, as they may in code that never runs.
fn meet(a: &[i64], b: &[i64]) -> Option<Dims> {
    all_compatible(a, b).then(|| a.iter().zip(b).map(|(&a, &b)| if a == DYNAMIC { b } else { a }).collect())
}

/// Replaces an op by a tensor of this shape that `make` builds, given its type, cast to the op's own type. None, with
/// nothing built, if the shapes contradict each other.
fn replace_with_cast(
    b: &mut Builder<'_>,
    op: impl Into<Op>,
    shape: &[i64],
    make: impl FnOnce(&mut Builder<'_>, Type) -> Value,
) -> Option<()> {
    let op = op.into();
    let (result, wanted) = (b.result(op, 0), b.type_of(b.result(op, 0)));
    all_compatible(shape, shape_of(b, result)).then(|| {
        let made = make(b, in_shape(b, result, shape));
        let cast = Cast::if_needed(b, wanted, made);
        b.replace(op, &[cast]);
    })
}

/// Replaces an op by a tensor that exists, cast to the op's type.
fn replace_by(b: &mut Builder<'_>, op: impl Into<Op>, value: Value) -> Option<()> {
    replace_with_cast(b, op, shape_of(b, value), |_, _| value)
}

/// Gives an op's result another type in place; its users get a cast to the old one.
fn refine_result(b: &mut Builder<'_>, op: Op, shape: &[i64]) {
    let (result, users) = (b.result(op, 0), b.uses(b.result(op, 0)).collect::<Vec<_>>());
    let (old, new) = (b.type_of(result), in_shape(b, result, shape));
    b.set_type(result, new);
    b.move_after(op);
    let cast = Cast::if_needed(b, old, result);
    users.into_iter().for_each(|user| b.set_operand(user.op, user.index, cast));
}

/// The sizes of an op's result, given the operands for the dynamic ones, if some of those are constants.
fn constant_sizes(b: &Builder<'_>, op: Op, dynamic: &[Value]) -> Option<Extents> {
    let mut sizes = mixed::merge(shape_of(b, b.result(op, 0)), dynamic);
    mixed::fold_constants(b.ctx, b, &mut sizes, |size| size >= 0).then_some(sizes)
}

/// For an op whose operands of this group are the dynamic sizes of its result: moves the constant ones into its type.
pub(super) fn fold_constant_sizes(b: &mut Builder<'_>, op: Op, group: usize) -> Option<()> {
    (!b.operand_group(op, group).is_empty()).then_some(())?;
    let (shape, values) = mixed::split(&constant_sizes(b, op, b.operand_group(op, group))?);
    b.set_operand_group(op, group, &values);
    refine_result(b, op, &shape);
    Some(())
}

/// The `T` that defines a cast's source, if the cast only adds to what the type of that says.
fn refined_producer<T: OpType>(b: &Builder<'_>, cast: Cast) -> Option<T> {
    let (source, to) = (cast.source(b), b.type_of(cast.dest(b)));
    b.defined_by(source).filter(|_| Cast::is_refinement(b.ctx, b.type_of(source), to))
}

/// The first cast goes unless it states a size that neither end does.
fn cast_of_cast(b: &mut Builder<'_>, op: Cast) -> Option<()> {
    let source = b.defined_by::<Cast>(op.source(b))?.source(b);
    let [from, middle, to] = [source, op.source(b), op.dest(b)].map(|value| b.type_of(value).shape(b.ctx));
    let ends = match (from, to) {
        (Some(from), Some(to)) => Some(meet(from, to)?),
        _ => from.or(to).map(Dims::from),
    };
    let adds_nothing = middle.is_none_or(|middle| ends.is_some_and(|ends| meet(&ends, middle) == Some(ends)));
    adds_nothing.then(|| b.set_operand(op.0, 0, source))
}

fn bitcast_of_bitcast(b: &mut Builder<'_>, op: Bitcast) -> Option<()> {
    let source = b.defined_by::<Bitcast>(op.source(b))?.source(b);
    let shapes = b.type_of(source).shape(b.ctx).zip(b.type_of(op.dest(b)).shape(b.ctx));
    shapes.is_none_or(|(from, to)| all_compatible(from, to)).then(|| b.set_operand(op.0, 0, source))
}
