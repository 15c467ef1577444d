//! Checks of intrinsics whose types depend on each other.

use super::check_type;
use crate::intr::{Deinterleave2, StepVector};
use crate::ops::aggregates::shuffled_type;
use crate::ops::prelude::*;

fn values(body: &Body, op: Op) -> impl Iterator<Item = Value> {
    body.operands(op).iter().copied().chain(body.results(op))
}

/// All of the op's vectors have one length.
pub(crate) fn same_length(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let mut shapes = values(body, op)
        .filter_map(|value| body.type_of(value).as_vector(ctx))
        .map(|vector| (&vector.shape, &vector.scalable));
    let first = shapes.next();
    ensure!(shapes.all(|shape| Some(shape) == first), body, op, "needs all its vectors to have one length");
    Ok(())
}

/// The result of arithmetic that also says whether it overflowed.
pub(crate) fn checked(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let operand = body.type_of(body.operand(op, 0));
    check_type(
        ctx,
        body,
        op,
        "its result",
        body.type_of(body.result(op, 0)),
        with_flag(ctx, operand).unwrap_or(operand),
    )
}

pub(crate) fn three_way(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let width = body.type_of(body.result(op, 0)).element_or_self(ctx).int_width(ctx);
    ensure!(width >= Some(2), body, op, "needs a result of at least 2 bits");
    Ok(())
}

pub(crate) fn step_vector(ctx: &Context, body: &Body, op: StepVector) -> Result<()> {
    ensure!(
        body.type_of(op.res(body)).element_or_self(ctx).int_width(ctx) >= Some(8),
        body,
        op,
        "needs elements of at least 8 bits"
    );
    Ok(())
}

pub(crate) fn deinterleave(ctx: &Context, body: &Body, op: Deinterleave2) -> Result<()> {
    let ty = body.type_of(op.vec(body));
    let count = ty.element_count(ctx).filter(|count| count % 2 == 0);
    let half = count.and_then(|count| shuffled_type(ctx, ty, count as usize / 2));
    let half = half.ok_or_else(|| body.error(op, "needs a vector with an even number of elements"))?;
    check_type(ctx, body, op.0, "its result", body.type_of(op.res(body)), StructType::literal(ctx, &[half, half]))
}

/// For inserting a vector into its first operand, or extracting one from it.
pub(crate) fn subvector(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let mut vectors = values(body, op).filter_map(|value| body.type_of(value).as_vector(ctx));
    let (Some(whole), Some(part)) = (vectors.next(), vectors.next()) else { return Ok(()) };
    ensure!(whole.is_scalable() || !part.is_scalable(), body, op, "cannot have a scalable part of a fixed vector");
    ensure!(whole.element == part.element, body, op, "needs its vectors to have one element type");
    Ok(())
}
