//! Canonical forms of `arith` ops.

mod cast;
mod compare;
mod integer;
mod select;

use terrace_dialects::arith::Constant;
use terrace_ir::{ApInt, Builder, Op, OpState, Type, Value};

use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    integer::patterns(patterns);
    cast::patterns(patterns);
    compare::patterns(patterns);
    select::patterns(patterns);
}

/// The integer that a value is known to be, or to be filled with.
fn known_int<'c>(b: &Builder<'c>, value: Value) -> Option<&'c ApInt> {
    b.constant(b.ctx, value)?.as_splat(b.ctx)?.as_int(b.ctx)
}

/// Whether a constant can have this type: a tensor of unknown shape has none.
fn has_constants(b: &Builder<'_>, ty: Type) -> bool {
    !ty.is_tensor(b.ctx) || ty.element_count(b.ctx).is_some()
}

/// An integer constant, or a vector or tensor filled with it.
fn int_constant(b: &mut Builder<'_>, ty: Type, value: ApInt) -> Value {
    let ctx = b.ctx;
    Constant::emit(b, ctx.splat(ty, ctx.ap_int(ty.element_or_self(ctx), value)))
}

/// The bits in each element of a value.
fn width_of(b: &Builder<'_>, value: Value) -> Option<u32> {
    b.type_of(value).element_or_self(b.ctx).scalar_width(b.ctx)
}

/// Replaces an op by a new one with the same results.
pub(super) fn become_op(b: &mut Builder<'_>, op: impl Into<Op>, state: OpState) -> Option<()> {
    let new = b.create(state);
    let results: crate::Values = b.results(new).collect();
    b.replace(op, &results);
    Some(())
}
