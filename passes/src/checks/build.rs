//! Building a check. Numbers and truths are [`Extent`]s, so that what is known now costs nothing when it runs.

use terrace_dialects::arith::{self, CmpIPredicate, Constant};
use terrace_dialects::checked::Require;
use terrace_dialects::mixed::{Extent, Extents};
use terrace_dialects::{memref, tensor};
use terrace_ir::interfaces::DestinationStyle;
use terrace_ir::{Builder, Value};

use crate::Values;

pub(super) const FALSE: Extent = Extent::Constant(0);
pub(super) const TRUE: Extent = Extent::Constant(1);

pub(super) fn known(b: &Builder<'_>, number: impl Into<Extent>) -> Extent {
    number.into().folded(b.ctx, b)
}

fn emit(b: &mut Builder<'_>, make: fn(&mut Builder<'_>, Value, Value) -> Value, x: Extent, y: Extent) -> Extent {
    let (x, y) = (x.into_value(b), y.into_value(b));
    make(b, x, y).into()
}

pub(super) fn add(b: &mut Builder<'_>, x: impl Into<Extent>, y: impl Into<Extent>) -> Extent {
    match (known(b, x), known(b, y)) {
        (Extent::Constant(x), Extent::Constant(y)) => x.wrapping_add(y).into(),
        (Extent::Constant(0), other) | (other, Extent::Constant(0)) => other,
        (x, y) => emit(b, arith::AddI::emit, x, y),
    }
}

pub(super) fn sub(b: &mut Builder<'_>, x: impl Into<Extent>, y: impl Into<Extent>) -> Extent {
    match (known(b, x), known(b, y)) {
        (x, Extent::Constant(y)) => add(b, x, y.wrapping_neg()),
        (x, y) => emit(b, arith::SubI::emit, x, y),
    }
}

pub(super) fn mul(b: &mut Builder<'_>, x: impl Into<Extent>, y: impl Into<Extent>) -> Extent {
    match (known(b, x), known(b, y)) {
        (Extent::Constant(x), Extent::Constant(y)) => x.wrapping_mul(y).into(),
        (Extent::Constant(1), other) | (other, Extent::Constant(1)) => other,
        (x, y) => emit(b, arith::MulI::emit, x, y),
    }
}

pub(super) fn product(b: &mut Builder<'_>, factors: &[Extent]) -> Extent {
    factors.iter().fold(1.into(), |all, &factor| mul(b, all, factor))
}

fn compare(b: &mut Builder<'_>, predicate: CmpIPredicate, holds: fn(i64, i64) -> bool, x: Extent, y: Extent) -> Extent {
    match (known(b, x), known(b, y)) {
        (Extent::Constant(x), Extent::Constant(y)) => i64::from(holds(x, y)).into(),
        (x, y) if x == y => i64::from(holds(0, 0)).into(),
        (x, y) => {
            let (x, y) = (x.into_value(b), y.into_value(b));
            arith::CmpI::emit(b, x, y, predicate).into()
        }
    }
}

pub(super) fn equal(b: &mut Builder<'_>, x: impl Into<Extent>, y: impl Into<Extent>) -> Extent {
    compare(b, CmpIPredicate::Eq, |x, y| x == y, x.into(), y.into())
}

pub(super) fn at_most(b: &mut Builder<'_>, x: impl Into<Extent>, y: impl Into<Extent>) -> Extent {
    compare(b, CmpIPredicate::Sle, |x, y| x <= y, x.into(), y.into())
}

/// Whether `0 <= index < size`, for a size that is not negative.
pub(super) fn is_below(b: &mut Builder<'_>, index: impl Into<Extent>, size: impl Into<Extent>) -> Extent {
    compare(b, CmpIPredicate::Ult, |x, y| (x as u64) < y as u64, index.into(), size.into())
}

/// Whether `count` elements from `start` lie within `size`.
pub(super) fn fits(b: &mut Builder<'_>, start: Extent, count: Extent, size: Extent) -> Extent {
    let room = sub(b, size, start);
    let parts = [at_most(b, 0, start), at_most(b, 0, count), at_most(b, count, room)];
    parts.into_iter().fold(TRUE, |all, part| and(b, all, part))
}

pub(super) fn and(b: &mut Builder<'_>, x: Extent, y: Extent) -> Extent {
    match (x, y) {
        (TRUE, other) | (other, TRUE) => other,
        (FALSE, _) | (_, FALSE) => FALSE,
        _ => emit(b, arith::AndI::emit, x, y),
    }
}

pub(super) fn or(b: &mut Builder<'_>, x: Extent, y: Extent) -> Extent {
    match (x, y) {
        (FALSE, other) | (other, FALSE) => other,
        (TRUE, _) | (_, TRUE) => TRUE,
        _ => emit(b, arith::OrI::emit, x, y),
    }
}

pub(super) fn truth(b: &mut Builder<'_>, condition: Extent) -> Value {
    condition.as_value().unwrap_or_else(|| Constant::bool(b, condition == TRUE))
}

pub(super) fn select(b: &mut Builder<'_>, condition: Extent, then: Extent, otherwise: Extent) -> Extent {
    let Extent::Value(condition) = condition else { return if condition == TRUE { then } else { otherwise } };
    let (then, otherwise) = (then.into_value(b), otherwise.into_value(b));
    arith::Select::emit(b, condition, then, otherwise).into()
}

/// Whether an array with these sizes has no elements.
pub(super) fn is_empty(b: &mut Builder<'_>, sizes: &[Extent]) -> Extent {
    sizes.iter().fold(FALSE, |any, &size| {
        let is_zero = equal(b, size, 0);
        or(b, any, is_zero)
    })
}

/// A position in a list, to show in a message.
pub(super) fn number(position: usize) -> Extent {
    (position as i64).into()
}

/// Stops the program unless the condition holds. Each `{}` in the message shows a value.
pub(super) fn require(b: &mut Builder<'_>, condition: Extent, message: &str, values: &[Extent]) {
    if condition != TRUE {
        let (condition, values) = (truth(b, condition), Values::from_iter(values.iter().map(|x| x.into_value(b))));
        Require::build(b, condition, &values, b.ctx.name(message));
    }
}

/// The size of a dimension of a ranked array, or of one that is known to have that dimension.
pub(super) fn size(b: &mut Builder<'_>, mut array: Value, dim: usize) -> Extent {
    let ctx = b.ctx;
    if b.type_of(array).is_memref(ctx) {
        let size = memref::Dim::known_size(ctx, b, array, dim).unwrap_or_else(|| {
            let dim = Constant::index(b, dim as i64);
            memref::Dim::emit(b, array, dim).into()
        });
        return known(b, size);
    }
    // Asking an op's destination leaves its result with the uses that it had, which matters for fusing it.
    let destination = |b: &Builder<'_>, array| {
        let op = b.defining_op(array)?;
        let (_, init) = b.def(op).interface::<DestinationStyle>()?.ties(ctx, b, op).find(|tie| tie.0 == array)?;
        Some(b.operand(op, init))
    };
    for _ in 0..64 {
        let Some(init) = destination(b, array) else { break };
        array = init;
    }
    let size = tensor::Dim::size(b, array, dim);
    known(b, size)
}

/// None if the array is unranked, or no array.
pub(super) fn sizes(b: &mut Builder<'_>, array: Value) -> Option<Extents> {
    let ty = Some(b.type_of(array)).filter(|ty| ty.is_memref(b.ctx) || ty.is_tensor(b.ctx))?;
    Some((0..ty.shape(b.ctx)?.len()).map(|dim| size(b, array, dim)).collect())
}

pub(super) fn rank(b: &mut Builder<'_>, array: Value) -> Extent {
    let ty = b.type_of(array);
    match ty.shape(b.ctx) {
        Some(shape) => number(shape.len()),
        None if ty.is_memref(b.ctx) => memref::Rank::emit(b, array).into(),
        None => tensor::Rank::emit(b, array).into(),
    }
}
