//! Rounded divisions, minima and maxima, as simpler ops.

use terrace_dialects::arith::CmpIPredicate::{Eq, Ne, Sgt, Slt, Ugt, Ult};
use terrace_dialects::arith::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op, Value};

use super::floats::to_bits;
use super::{Binary, Def, Expansion, first_operand, select_if, with_constant};

pub(crate) const DIVISIONS: &[(Def, Expansion)] =
    &[(CeilDivSI::def, ceil_div_signed), (CeilDivUI::def, ceil_div_unsigned), (FloorDivSI::def, floor_div_signed)];

pub(super) const EXTREMES: &[(Def, Expansion)] = &[
    (MaxSI::def, |b, op| integer_extreme(b, op, Sgt)),
    (MaxUI::def, |b, op| integer_extreme(b, op, Ugt)),
    (MinSI::def, |b, op| integer_extreme(b, op, Slt)),
    (MinUI::def, |b, op| integer_extreme(b, op, Ult)),
    (MaximumF::def, |b, op| float_extreme(b, op, CmpFPredicate::Ugt, AndI::emit)),
    (MinimumF::def, |b, op| float_extreme(b, op, CmpFPredicate::Ult, OrI::emit)),
    (MaxNumF::def, |b, op| number_extreme(b, op, CmpFPredicate::Ugt)),
    (MinNumF::def, |b, op| number_extreme(b, op, CmpFPredicate::Ult)),
];

/// The quotient rounded towards zero, and whether that left a remainder.
fn divide(b: &mut Builder<'_>, x: Value, y: Value) -> (Value, Value) {
    let quotient = DivSI::emit(b, x, y);
    let product = MulI::emit(b, quotient, y);
    (quotient, CmpI::emit(b, x, product, Ne))
}

/// Whether the division is inexact and the signs of its operands are in this relation.
fn must_round(
    b: &mut Builder<'_>,
    operands: [Value; 2],
    zero: Value,
    is_inexact: Value,
    signs: CmpIPredicate,
) -> Value {
    let [x_negative, y_negative] = operands.map(|operand| CmpI::emit(b, operand, zero, Slt));
    let related = CmpI::emit(b, x_negative, y_negative, signs);
    AndI::emit(b, is_inexact, related)
}

/// Nothing is negated, so this holds at the type's limits too.
fn ceil_div_signed(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let (x, y) = (first_operand(b, op)?, b.operand(op, 1));
    let [zero, one] = [0, 1].map(|number| Constant::int(b, b.type_of(x), number));
    let (quotient, is_inexact) = divide(b, x, y);
    let rounds = must_round(b, [x, y], zero, is_inexact, Eq);
    let above = AddI::emit(b, quotient, one);
    Some(Select::emit(b, rounds, above, quotient))
}

fn floor_div_signed(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let (x, y) = (first_operand(b, op)?, b.operand(op, 1));
    let (quotient, is_inexact) = divide(b, x, y);
    let zero = Constant::int(b, b.type_of(x), 0);
    let rounds = must_round(b, [x, y], zero, is_inexact, Ne);
    let below = with_constant(b, AddI::emit, quotient, -1);
    Some(Select::emit(b, rounds, below, quotient))
}

fn ceil_div_unsigned(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let (x, y) = (first_operand(b, op)?, b.operand(op, 1));
    let zero = Constant::int(b, b.type_of(x), 0);
    let is_zero = CmpI::emit(b, x, zero, Eq);
    let one = Constant::int(b, b.type_of(x), 1);
    let before = SubI::emit(b, x, one);
    let quotient = DivUI::emit(b, before, y);
    let above = AddI::emit(b, quotient, one);
    Some(Select::emit(b, is_zero, zero, above))
}

fn integer_extreme(b: &mut Builder<'_>, op: Op, beats: CmpIPredicate) -> Option<Value> {
    let (x, y) = (b.operand(op, 0), b.operand(op, 1));
    Some(select_if(b, (x, beats, y), x, y))
}

/// The operand that `beats` the other, or the first if either is a NaN; but the second if `tested` is a NaN.
fn choose_float(b: &mut Builder<'_>, [x, y]: [Value; 2], beats: CmpFPredicate, tested: Value) -> Value {
    let wins = CmpF::emit(b, x, y, beats);
    let winner = Select::emit(b, wins, x, y);
    let is_nan = CmpF::emit(b, tested, tested, CmpFPredicate::Uno);
    Select::emit(b, is_nan, y, winner)
}

fn number_extreme(b: &mut Builder<'_>, op: Op, beats: CmpFPredicate) -> Option<Value> {
    let (x, y) = (b.operand(op, 0), b.operand(op, 1));
    Some(choose_float(b, [x, y], beats, x))
}

/// Floats that compare equal differ at most in the sign of a zero, which `merge_signs` settles.
fn float_extreme(b: &mut Builder<'_>, op: Op, beats: CmpFPredicate, merge_signs: Binary) -> Option<Value> {
    let (x, y) = (b.operand(op, 0), b.operand(op, 1));
    let chosen = choose_float(b, [x, y], beats, y);
    let [x_bits, y_bits] = [x, y].map(|operand| to_bits(b, operand));
    let merged = merge_signs(b, x_bits, y_bits);
    let merged = Bitcast::emit(b, b.type_of(x), merged);
    let are_equal = CmpF::emit(b, x, y, CmpFPredicate::Oeq);
    Some(Select::emit(b, are_equal, merged, chosen))
}
