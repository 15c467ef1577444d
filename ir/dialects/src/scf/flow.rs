//! How control passes through the ops of this dialect.

use smallvec::smallvec;
use terrace_ir::ApInt;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{Loop, RegionEdge, RegionFlow, Speculation, Trips, known_condition};

use super::{Condition, For, IndexSwitch, While};
use crate::arith::{AddI, Overflow};

pub(super) const COUNTED: Loop = Loop { trips: |ctx, body, op| trips(ctx, body, For(op)).unwrap_or(Trips::Unknown) };

/// With any other step, the counter may stand still or wrap round.
pub(super) const ENDS: Speculation =
    Speculation { is_safe: |ctx, body, op| body.constant_int(ctx, For(op).step(body)) == Some(1) };

pub(super) const IF: RegionFlow = RegionFlow {
    on_entry: |_, body, op, constants| {
        RegionFlow::one_of(body, op, known_condition(constants).map(|holds| (!holds).into()))
    },
    ..RegionFlow::ONCE
};

pub(super) const SWITCH: RegionFlow = RegionFlow {
    on_entry: |ctx, body, op, constants| {
        let index = constants.first().and_then(|index| index.as_ref()?.as_i64(ctx));
        let case = |index| IndexSwitch(op).cases(ctx, body).iter().position(|&case| case == index);
        RegionFlow::one_of(body, op, index.map(|index| case(index).map_or(0, |case| case + 1)))
    },
    ..RegionFlow::ONCE
};

pub(super) const WHILE: RegionFlow = RegionFlow {
    on_entry: |_, body, op, _| smallvec![RegionEdge::enter(While(op).before(body), 0..body.operands(op).len())],
    on_exit: |_, body, op, exit, constants| {
        let count = body.operands(exit).len();
        if !body.is::<Condition>(exit) {
            return smallvec![RegionEdge::enter(While(op).before(body), 0..count)];
        }
        let edges = [(true, RegionEdge::enter(While(op).after(body), 1..count)), (false, RegionEdge::leave(1..count))];
        let is_possible = |outcome| known_condition(constants).is_none_or(|holds| holds == outcome);
        edges.into_iter().filter_map(|(outcome, edge)| is_possible(outcome).then_some(edge)).collect()
    },
};

fn trips(ctx: &Context, body: &Body, op: For) -> Option<Trips> {
    let (lower, upper, signed) = (op.lower(body), op.upper(body), !op.is_unsigned(ctx, body));
    if lower == upper {
        return Some(Trips::None);
    }
    let constant = |value| body.constant(ctx, value)?.as_int(ctx);
    let is_positive = |value: &ApInt| !(value.is_zero() || signed && value.is_negative());
    // The distance between the bounds, as an unsigned number.
    let span = if let (Some(lower), Some(upper)) = (constant(lower), constant(upper)) {
        upper.compare(lower, signed).is_gt().then(|| upper.sub(lower))
    } else {
        let sum = body.defined_by::<AddI>(upper).filter(|sum| sum.lhs(body) == lower)?;
        sum.overflow_flags(ctx, body).contains(if signed { Overflow::NSW } else { Overflow::NUW }).then_some(())?;
        Some(constant(sum.rhs(body))?.clone()).filter(is_positive)
    };
    let Some(span) = span else { return Some(Trips::None) };
    let step = constant(op.step(body)).filter(|step| is_positive(step))?;
    Some(if span.compare(step, false).is_le() { Trips::One } else { Trips::AtLeastOne })
}
