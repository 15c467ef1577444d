//! The folds of the dialect: an op's results where they are constants or values that already exist.

pub(super) mod cast;
pub(crate) mod float;
pub(crate) mod integer;
pub(super) mod select;

use terrace_ir::decl::prelude::*;

use crate::elementwise::Constants;

/// A fold that was made for some parameters, such as a signedness.
pub(crate) trait Fold: Fn(&Context, &Body, Op, &Constants) -> Option<Folded> {}

impl<F: Fn(&Context, &Body, Op, &Constants) -> Option<Folded>> Fold for F {}

/// The two operands of an op and the constant that the second is. If they commute, a constant comes second.
fn sides(body: &Body, op: Op, constants: &Constants) -> (Value, Value, Option<Attr>) {
    let first =
        usize::from(constants[1].is_none() && constants[0].is_some() && body.has_trait(op, Traits::COMMUTATIVE));
    (body.operand(op, first), body.operand(op, 1 - first), constants[1 - first])
}

/// The operands of the binary op `T`, if one defines this value.
fn operands_of<T: OpType>(body: &Body, value: Value) -> Option<(Value, Value)> {
    let op = body.defined_by::<T>(value)?.into();
    Some((body.operand(op, 0), body.operand(op, 1)))
}

/// The other operand, if `value` is a `T` of `known` and another, in either order.
fn partner<T: OpType>(body: &Body, value: Value, known: Value) -> Option<Value> {
    let (lhs, rhs) = operands_of::<T>(body, value)?;
    if rhs == known { Some(lhs) } else { (lhs == known).then_some(rhs) }
}

/// The operand of the unary op `T`, if one defines this value.
fn input_of<T: OpType>(body: &Body, value: Value) -> Option<Value> {
    Some(body.operand(body.defined_by::<T>(value)?.into(), 0))
}
