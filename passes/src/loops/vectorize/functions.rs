//! `exp`, `log` and `tanh` of `f32` as arithmetic, which has a vector form where the C library has none.
//!
//! They are computed in `f64` with a relative error below 2^-35, so all but about one result in a thousand are the
//! nearest `f32`, and those are its neighbour. No product is fused, so every target gives the same.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use terrace_dialects::arith::{self, AddF, AddI, Bitcast, CmpF, CmpFPredicate, Constant, DivF, MulF, Select, SubF};
use terrace_dialects::math::{self, Exp, Log, Tanh};
use terrace_ir::decl::{OpDef, OpType};
use terrace_ir::{Body, Builder, Op, Type, Value};

use crate::lower::arithmetic::with_constant;

/// Adding this rounds a small number to an integer, which is then in the low bits of the sum.
const ROUNDER: f64 = (3u64 << 51) as f64;
const FRACTION_BITS: i64 = 52;
const EXPONENT_BIAS: i64 = 1023;

type Binary = fn(&mut Builder<'_>, Value, Value) -> Value;

pub(super) fn has_formula(body: &Body, op: Op) -> bool {
    (body.is::<Exp>(op) || body.is::<Log>(op) || body.is::<Tanh>(op)) && body.type_of(body.result(op, 0)) == Type::F32
}

/// `x` is an `f32`, or a vector of them.
pub(super) fn expand(b: &mut Builder<'_>, def: &OpDef, x: Value) -> Value {
    if def == Exp::def() {
        let wide = clamped(b, x, 110.0);
        let power = power_of_two(b, wide, LOG2_E);
        narrowed(b, power)
    } else if def == Tanh::def() {
        tanh(b, x)
    } else {
        log(b, x)
    }
}

/// The type with the value's shape and these elements.
fn shaped(b: &Builder<'_>, value: Value, element: Type) -> Type {
    if b.type_of(value).as_vector(b.ctx).is_some() { b.type_of(value).with_element(b.ctx, element) } else { element }
}

fn with(b: &mut Builder<'_>, emit: Binary, x: Value, number: f64) -> Value {
    let number = Constant::float(b, b.type_of(x), number);
    emit(b, x, number)
}

fn reinterpreted(b: &mut Builder<'_>, x: Value, element: Type) -> Value {
    Bitcast::emit(b, shaped(b, x, element), x)
}

fn widened(b: &mut Builder<'_>, x: Value) -> Value {
    arith::ExtF::emit(b, shaped(b, x, Type::F64), x)
}

fn narrowed(b: &mut Builder<'_>, x: Value) -> Value {
    arith::TruncF::emit(b, shaped(b, x, Type::F32), x)
}

fn is_less(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    CmpF::emit(b, x, y, CmpFPredicate::Olt)
}

/// As an `f64` of at most this magnitude. NaN stays.
fn clamped(b: &mut Builder<'_>, x: Value, limit: f64) -> Value {
    let [low, high] = [-limit, limit].map(|end| Constant::float(b, b.type_of(x), end));
    let is_low = is_less(b, x, low);
    let raised = Select::emit(b, is_low, low, x);
    let is_high = is_less(b, high, raised);
    let lowered = Select::emit(b, is_high, high, raised);
    widened(b, lowered)
}

/// By Estrin's scheme, whose chains are short. The coefficients start with the constant one.
fn polynomial(b: &mut Builder<'_>, mut power: Value, coefficients: impl Iterator<Item = f64>) -> Value {
    let mut terms: Vec<Value> = coefficients.map(|number| Constant::float(b, b.type_of(power), number)).collect();
    while terms.len() > 1 {
        let join = |pair: &[Value]| {
            pair.get(1).map_or(pair[0], |&high| {
                let product = MulF::emit(b, high, power);
                AddF::emit(b, product, pair[0])
            })
        };
        terms = terms.chunks(2).map(join).collect();
        power = MulF::emit(b, power, power);
    }
    terms[0]
}

/// `2^(x * scale)`, as `2^whole * 2^fraction`.
fn power_of_two(b: &mut Builder<'_>, x: Value, scale: f64) -> Value {
    let exponent = with(b, MulF::emit, x, scale);
    let shifted = with(b, AddF::emit, exponent, ROUNDER + EXPONENT_BIAS as f64);
    let whole = with(b, SubF::emit, shifted, ROUNDER + EXPONENT_BIAS as f64);
    let fraction = SubF::emit(b, exponent, whole);
    let series = (1..=10).scan(1.0, |term, n| Some(std::mem::replace(term, *term * LN_2 / f64::from(n))));
    let (near_one, bits) = (polynomial(b, fraction, series), reinterpreted(b, shifted, Type::I64));
    let power = with_constant(b, arith::ShLI::emit, bits, FRACTION_BITS);
    let power = reinterpreted(b, power, Type::F64);
    MulF::emit(b, near_one, power)
}

fn tanh(b: &mut Builder<'_>, x: Value) -> Value {
    let wide = clamped(b, x, 10.0);
    let power = power_of_two(b, wide, 2.0 * LOG2_E);
    let (above, below) = (with(b, SubF::emit, power, 1.0), with(b, AddF::emit, power, 1.0));
    let quotient = DivF::emit(b, above, below);
    // Near 0 the subtraction would cancel, and the nearest result is `x`.
    let (quotient, magnitude) = (narrowed(b, quotient), math::AbsF::emit(b, x));
    let is_tiny = with(b, is_less, magnitude, 1.0 / 4096.0);
    Select::emit(b, is_tiny, x, quotient)
}

/// For `x = 2^k * m` with `m` near 1, it is `k * ln 2 + 2 * atanh((m - 1) / (m + 1))`.
fn log(b: &mut Builder<'_>, x: Value) -> Value {
    let (wide, least) = (widened(b, x), FRAC_1_SQRT_2.to_bits() as i64);
    let bits = reinterpreted(b, wide, Type::I64);
    let moved = with_constant(b, AddI::emit, bits, (EXPONENT_BIAS << FRACTION_BITS) - least);
    let biased = with_constant(b, arith::ShRUI::emit, moved, FRACTION_BITS);
    let shifted = with_constant(b, arith::OrI::emit, biased, ROUNDER.to_bits() as i64);
    let shifted = reinterpreted(b, shifted, Type::F64);
    let exponent = with(b, SubF::emit, shifted, ROUNDER + EXPONENT_BIAS as f64);
    let fraction = with_constant(b, arith::AndI::emit, moved, (1 << FRACTION_BITS) - 1);
    let near_one = with_constant(b, AddI::emit, fraction, least);
    let near_one = reinterpreted(b, near_one, Type::F64);
    let (above, below) = (with(b, SubF::emit, near_one, 1.0), with(b, AddF::emit, near_one, 1.0));
    let ratio = DivF::emit(b, above, below);
    let square = MulF::emit(b, ratio, ratio);
    let series = polynomial(b, square, (0..7).map(|n| 2.0 / f64::from(2 * n + 1)));
    let (small, large) = (MulF::emit(b, series, ratio), with(b, MulF::emit, exponent, LN_2));
    let sum = AddF::emit(b, small, large);

    // The square root is right for infinity, for NaN and for negative numbers.
    let [zero, infinity, lowest] =
        [0.0, f64::INFINITY, f64::NEG_INFINITY].map(|number| Constant::float(b, b.type_of(x), number));
    let (root, is_zero) = (math::Sqrt::emit(b, x), CmpF::emit(b, x, zero, CmpFPredicate::Oeq));
    let (is_positive, is_finite) = (is_less(b, zero, x), is_less(b, x, infinity));
    let (special, is_ordinary) = (Select::emit(b, is_zero, lowest, root), arith::AndI::emit(b, is_positive, is_finite));
    let ordinary = narrowed(b, sum);
    Select::emit(b, is_ordinary, ordinary, special)
}
