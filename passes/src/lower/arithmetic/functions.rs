//! `math` ops as calls of functions that are written out in the module.

use terrace_dialects::arith::CmpIPredicate::{Eq, Ne, Slt};
use terrace_dialects::arith::*;
use terrace_dialects::cf::{Br, CondBr};
use terrace_dialects::func::{Func, Return};
use terrace_dialects::math::{CountLeadingZeros, FPowI, IPowI};
use terrace_ir::{Builder, Op, Type, Value};

use super::libm::{by_element, replace_by_call};
use super::{Binary, compare_with, with_constant};
use crate::{Conversion, Conversions, Converted, Failure, KeepTypes, Types};

pub(super) fn add_powers(conversions: &mut Conversions<KeepTypes>, least_exponent_width: i64) {
    conversions.add(|cv, op: IPowI| by_element_or_call(cv, op.0, integer_power));
    conversions.add(move |cv, op: FPowI| {
        let width = cv.type_of(op.rhs(cv)).element_or_self(cv.ctx).scalar_width(cv.ctx);
        width.filter(|&width| i64::from(width) >= least_exponent_width).ok_or(Failure::NoMatch)?;
        by_element_or_call(cv, op.0, float_power)
    });
}

pub(super) fn count_leading_zeros(cv: &mut Conversion<'_, '_, KeepTypes>, op: CountLeadingZeros) -> Converted {
    cv.type_of(op.operand(cv)).element_or_self(cv.ctx).int_width(cv.ctx).ok_or(Failure::NoMatch)?;
    by_element_or_call(cv, op.0, leading_zeros)
}

/// Builds a function's result from its arguments.
type Definition = fn(&mut Builder<'_>, &[Value]) -> Value;

fn by_element_or_call(cv: &mut Conversion<'_, '_, KeepTypes>, op: Op, definition: Definition) -> Converted {
    if let Some(vector) = by_element(cv, op) {
        cv.replace(op, &[vector]);
        return Ok(());
    }
    let (ctx, mut types) = (cv.ctx, cv.types_of(cv.operands(op)));
    if types.iter().any(|ty| ty.scalar_width(ctx).is_none()) {
        return Err(Failure::NoMatch);
    }
    types.dedup();
    let stem = format!("__mlir_{}", cv.def(op).name.replace('.', "_"));
    let name = types.iter().fold(stem, |name, ty| name + "_" + &ty.display(ctx));
    replace_by_call(cv, op, &name, |b, name, ty| {
        let function = Func::define(b, name, ty, |b, arguments| {
            let result = definition(b, arguments);
            Return::build(b, &[result]);
        });
        function.set_sym_visibility(ctx, b, Some(ctx.name("private")));
    })
}

/// Runs `step` on the state, whose first value is an unsigned integer, until that is zero. Each step gets that
/// integer's lowest bit and the rest of the state, and then the bit is shifted out. Returns the last value.
fn for_each_bit(
    b: &mut Builder<'_>,
    state: &[Value],
    step: impl FnOnce(&mut Builder<'_>, Value, &[Value]) -> Vec<Value>,
) -> Value {
    let (types, loc): (Types, _) = (b.types_of(state), b.loc);
    let region = b.point.block(b).and_then(|block| b.block_region(block)).expect("the builder is in a function");
    let [head, body, exit] = [&types[..], &[], &[]].map(|arguments| b.append_block(region, arguments, loc));
    Br::build(b, state, head);
    b.move_to_end(head);
    let state = b.arguments(head).to_vec();
    let is_done = compare_with(b, state[0], Eq, 0);
    CondBr::build(b, is_done, &[], &[], exit, body);
    b.move_to_end(body);
    let lowest = with_constant(b, AndI::emit, state[0], 1);
    let is_set = compare_with(b, lowest, Ne, 0);
    // A shift by the whole width would be poison.
    let rest = if types[0] == Type::I1 { Constant::bool(b, false) } else { with_constant(b, ShRUI::emit, state[0], 1) };
    let next = [vec![rest], step(b, is_set, &state[1..])].concat();
    Br::build(b, &next, head);
    b.move_to_end(exit);
    state[state.len() - 1]
}

/// `base` to the magnitude of `exponent`, by repeated squaring, and whether `exponent` is negative.
fn power(b: &mut Builder<'_>, [base, exponent, one]: [Value; 3], multiply: Binary) -> (Value, Value) {
    let zero = Constant::zero(b, b.type_of(exponent));
    let (is_negative, negated) = (CmpI::emit(b, exponent, zero, Slt), SubI::emit(b, zero, exponent));
    let magnitude = Select::emit(b, is_negative, negated, exponent);
    let result = for_each_bit(b, &[magnitude, base, one], |b, is_set, state| {
        let (square, product) = (multiply(b, state[0], state[0]), multiply(b, state[1], state[0]));
        vec![square, Select::emit(b, is_set, product, state[1])]
    });
    (result, is_negative)
}

fn float_power(b: &mut Builder<'_>, arguments: &[Value]) -> Value {
    let one = Constant::float(b, b.type_of(arguments[0]), 1.0);
    let (result, is_negative) = power(b, [arguments[0], arguments[1], one], MulF::emit);
    let inverse = DivF::emit(b, one, result);
    Select::emit(b, is_negative, inverse, result)
}

/// For a negative exponent, the base is first inverted, which gives 0, 1 or -1, and faults on zero.
fn integer_power(b: &mut Builder<'_>, arguments: &[Value]) -> Value {
    let (base, exponent, ty) = (arguments[0], arguments[1], b.type_of(arguments[0]));
    let (one, is_negative) = (Constant::int(b, ty, 1), compare_with(b, exponent, Slt, 0));
    let divisor = Select::emit(b, is_negative, base, one);
    // With one bit, 1 is -1, and its signed quotient would overflow.
    let inverse = if ty == Type::I1 { DivUI::emit(b, one, divisor) } else { DivSI::emit(b, one, divisor) };
    let base = Select::emit(b, is_negative, inverse, base);
    power(b, [base, exponent, one], MulI::emit).0
}

fn leading_zeros(b: &mut Builder<'_>, arguments: &[Value]) -> Value {
    let ty = b.type_of(arguments[0]);
    let width = Constant::int(b, ty, ty.scalar_width(b.ctx).unwrap_or(0).into());
    for_each_bit(b, &[arguments[0], width], |b, _, state| vec![with_constant(b, SubI::emit, state[0], 1)])
}
