//! Folds of conversions.

use terrace_ir::decl::prelude::*;
use terrace_ir::{ApInt, Float};

use super::{Fold, input_of};
use crate::arith::{Bitcast, ExtF, ExtSI, ExtUI, FastMath, TruncF};
use crate::elementwise::{Constants, float_bits, map, map_floats, result_type};

fn result_element(ctx: &Context, body: &Body, op: Op) -> Type {
    result_type(body, op).element_or_self(ctx)
}

/// The value that an inner conversion started from, if the op converts back to its type.
fn round_trip(body: &Body, op: Op, origin: Option<Value>) -> Option<Folded> {
    origin.filter(|&origin| body.type_of(origin) == result_type(body, op)).map(Folded::from)
}

pub(crate) fn resize(signed: bool) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let width = result_element(ctx, body, op).scalar_width(ctx)?;
        map(ctx, result_type(body, op), constants, |[value]| Some(value.resize(width, signed))).map(Folded::from)
    }
}

pub(crate) fn truncate(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let input = body.operand(op, 0);
    round_trip(body, op, input_of::<ExtSI>(body, input).or(input_of::<ExtUI>(body, input)))
        .or_else(|| resize(false)(ctx, body, op, constants))
}

/// Only where no rounding is needed, so that the rounding mode does not matter.
fn convert_exactly(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let kind = result_element(ctx, body, op).float_kind(ctx)?;
    let convert = |[value]: [Float; 1]| {
        let (converted, is_exact) = value.convert(kind);
        is_exact.then(|| float_bits(converted))
    };
    map_floats(ctx, result_type(body, op), constants, convert).map(Folded::from)
}

pub(crate) fn extend_float(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let contracts = |flags: Option<FastMath>| flags.is_some_and(|flags| flags.contains(FastMath::CONTRACT));
    let skipped = body
        .defined_by::<TruncF>(body.operand(op, 0))
        .filter(|narrowing| contracts(narrowing.fastmath(ctx, body)) && contracts(ExtF(op).fastmath(ctx, body)));
    round_trip(body, op, skipped.map(|narrowing| narrowing.input(body)))
        .or_else(|| convert_exactly(ctx, body, op, constants))
}

pub(crate) fn truncate_float(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let lossless = body.defined_by::<ExtF>(body.operand(op, 0)).filter(|widening| widening.is_lossless(ctx, body));
    round_trip(body, op, lossless.map(|widening| widening.input(body)))
        .or_else(|| convert_exactly(ctx, body, op, constants))
}

pub(crate) fn int_to_float(signed: bool) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let kind = result_element(ctx, body, op).float_kind(ctx)?;
        map(ctx, result_type(body, op), constants, |[value]| Some(float_bits(Float::from_int(kind, value, signed))))
            .map(Folded::from)
    }
}

pub(crate) fn float_to_int(signed: bool) -> impl Fold {
    move |ctx: &Context, body: &Body, op: Op, constants: &Constants| {
        let width = result_element(ctx, body, op).scalar_width(ctx)?;
        map_floats(ctx, result_type(body, op), constants, |[value]| value.to_int(width, signed)).map(Folded::from)
    }
}

pub(crate) fn bitcast(ctx: &Context, body: &Body, op: Op, constants: &Constants) -> Option<Folded> {
    let input = body.operand(op, 0);
    round_trip(body, op, Some(input)).or_else(|| round_trip(body, op, input_of::<Bitcast>(body, input))).or_else(|| {
        map(ctx, result_type(body, op), constants, |[bits]: &[ApInt; 1]| Some(bits.clone())).map(Folded::from)
    })
}
