//! The elementary functions on `f64`, good to a few units in the last place. A pair of floats stands for their sum.

use std::f64::consts::{self, FRAC_2_PI, FRAC_2_SQRT_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use terrace_dialects::arith::*;
use terrace_dialects::vector::Extract;
use terrace_ir::{Builder, DYNAMIC, Type, Value};

use super::real::{Formulas, Real, evaluate};
use crate::lower::arithmetic::{compare_with, with_constant};

const INFINITY: f64 = f64::INFINITY;
const LN_2: [f64; 2] = [consts::LN_2, 2.3190468138462996e-17];
pub(super) const LOG2_E: [f64; 2] = [consts::LOG2_E, 2.0355273740931033e-17];
pub(super) const LOG10_E: [f64; 2] = [consts::LOG10_E, 1.098319650216765e-17];
const TWO_THIRDS: [f64; 2] = [2.0 / 3.0, 3.700743415417188e-17];
const HALF_PI: [f64; 3] = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];

/// Adding this to a float of moderate size rounds it to an integer, which is then in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// The coefficients `term(n)` of a series.
fn series(range: std::ops::Range<i32>, term: fn(i32) -> f64) -> Vec<f64> {
    range.map(term).collect()
}

fn alternating(n: i32) -> f64 {
    if n % 2 == 0 { 1.0 } else { -1.0 }
}

/// The result, but a zero keeps its sign.
fn odd<'e>(x: Real<'e>, result: Real<'e>) -> Real<'e> {
    x.equals(0.0).choose(x, result)
}

fn exact_sum<'e>(a: Real<'e>, b: Real<'e>) -> [Real<'e>; 2] {
    let sum = a + b;
    let b_part = sum - a;
    [sum, (a - (sum - b_part)) + (b - b_part)]
}

fn times<'e>([high, low]: [Real<'e>; 2], factor: [f64; 2]) -> [Real<'e>; 2] {
    let product = high * factor[0];
    [product, high.fma(factor[0], -product) + high.fma(factor[1], low * factor[0])]
}

/// For an integer from -1022 to 1023.
fn power_of_two(n: Real<'_>) -> Real<'_> {
    (n + (ROUNDER + 1023.0)).map(&|b, biased| {
        let bits = Bitcast::emit(b, Type::I64, biased);
        let bits = with_constant(b, ShLI::emit, bits, 52);
        Bitcast::emit(b, Type::F64, bits)
    })
}

/// `n` and `p` such that `exp(high + low)` is `2^n * (1 + p)`.
fn exp_parts<'e>([high, low]: [Real<'e>; 2]) -> [Real<'e>; 2] {
    let high = high.clamp(-1100.0, 1100.0);
    let n = high.fma(LOG2_E[0], ROUNDER) - ROUNDER;
    let r = n.fma(-LN_2[0], high) + n.fma(-LN_2[1], low);
    [n, (r * r).fma(r.polynomial(&series(2..15, |n| 1.0 / factorial(n))), r)]
}

fn exp_of_pair(x: [Real<'_>; 2]) -> Real<'_> {
    let [n, p] = exp_parts(x);
    let half = (n * 0.5).floor();
    (p + 1.0) * power_of_two(half) * power_of_two(n - half)
}

pub(super) fn exp(x: Real<'_>) -> Real<'_> {
    exp_of_pair([x, x.constant(0.0)])
}

pub(super) fn exp2(x: Real<'_>) -> Real<'_> {
    exp_of_pair(times([x.clamp(-1500.0, 1500.0), x.constant(0.0)], LN_2))
}

/// `exp(x) - 1` for an `x` of at most 100.
fn small_expm1(x: Real<'_>) -> Real<'_> {
    let [n, p] = exp_parts([x.clamp(-100.0, 100.0), x.constant(0.0)]);
    let scale = power_of_two(n);
    scale.fma(p, scale - 1.0)
}

pub(super) fn expm1(x: Real<'_>) -> Real<'_> {
    odd(x, x.above(100.0).choose(exp(x), small_expm1(x)))
}

/// The logarithm of a positive finite number, with some 64 bits.
fn log_pair(x: Real<'_>) -> [Real<'_>; 2] {
    let is_subnormal = x.below(f64::MIN_POSITIVE);
    let [fraction, exponent] = is_subnormal.choose(x * (1u64 << 54) as f64, x).build_all(&|b, x| {
        let bits = Bitcast::emit(b, Type::I64, x);
        let (fraction, exponent) =
            (with_constant(b, AndI::emit, bits, (1 << 52) - 1), with_constant(b, ShRUI::emit, bits, 52));
        let fraction = with_constant(b, OrI::emit, fraction, 1023 << 52);
        [Bitcast::emit(b, Type::F64, fraction), SIToFP::emit(b, Type::F64, exponent)]
    });
    let is_high = fraction.above(SQRT_2);
    let m = is_high.choose(fraction * 0.5, fraction);
    let exponent = exponent - is_subnormal.choose(1077.0, 1023.0) + is_high.choose(1.0, 0.0);

    // log(m) = 2f + 2f^3/3 + 2f^5/5 + ..., where f = (m - 1) / (m + 1).
    let (above, below) = (m - 1.0, m + 1.0);
    let f = above / below;
    let f_low = ((-f).fma(below, above) - f * (m - (below - 1.0))) / below;
    let square = f * f;
    let cube = square * f;
    let cube_low = square.fma(f, -cube) + f.fma(f, -square) * f + 3.0 * square * f_low;
    let [third, third_low] = times([cube, cube_low], TWO_THIRDS);
    let rest = cube * square * square.polynomial(&series(2..14, |n| 2.0 / f64::from(2 * n + 1)));
    let [whole, whole_low] = times([exponent, x.constant(0.0)], LN_2);
    let [part, part_low] = exact_sum(2.0 * f, third);
    let [sum, sum_low] = exact_sum(whole, part);
    exact_sum(sum, rest + third_low + 2.0 * f_low + part_low + whole_low + sum_low)
}

/// A logarithm of `x`, given what it is if `x` is positive and finite.
fn logarithm<'e>(x: Real<'e>, usual: Real<'e>) -> Real<'e> {
    let other = x.equals(0.0).choose(-INFINITY, x.below(0.0).choose(f64::NAN, x));
    x.above(0.0).and(x.below(INFINITY)).choose(usual, other)
}

pub(super) fn log(x: Real<'_>) -> Real<'_> {
    logarithm(x, log_pair(x)[0])
}

pub(super) fn log_times(x: Real<'_>, factor: [f64; 2]) -> Real<'_> {
    let [high, low] = times(log_pair(x), factor);
    logarithm(x, high + low)
}

pub(super) fn log1p(x: Real<'_>) -> Real<'_> {
    let [sum, lost] = exact_sum(x, x.constant(1.0));
    let [high, low] = log_pair(sum);
    odd(x, logarithm(sum, high + (low + lost / sum)))
}

pub(super) fn pow<'e>(x: Real<'e>, y: Real<'e>) -> Real<'e> {
    let size = x.abs();
    let [high, low] = log_pair(size);
    let product = y * logarithm(size, high);
    let product_low = product.abs().below(1100.0).choose(y.fma(high, -product) + y * low, 0.0);
    let result = size.equals(1.0).and(y.equals(y)).choose(1.0, exp_of_pair([product, product_low]));
    let is_odd = (y - 2.0 * (y * 0.5).floor()).equals(1.0).and(y.floor().equals(y));
    let is_imaginary = x.below(0.0).and(x.above(-INFINITY)).and(y.floor().below(y));
    let result = is_imaginary.choose(f64::NAN, is_odd.choose(result.with_sign_of(x), result));
    y.equals(0.0).choose(1.0, x.equals(1.0).choose(1.0, result))
}

pub(super) fn cbrt(x: Real<'_>) -> Real<'_> {
    let size = x.abs();
    let guess = exp(log_pair(size)[0] / 3.0);
    let root = guess - (guess - size / (guess * guess)) / 3.0;
    size.above(0.0).and(size.below(INFINITY)).choose(root.with_sign_of(x), x)
}

/// The first 1216 bits of 2/π, the least significant word first, with zeros above them.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 21] = [
    0x56033046fc7b6bab, 0x6bfb5fb11f8d5d08, 0x3d0739f78a5292ea, 0x7527bac7ebe5f17b, 0x4f463f669e5fea2d,
    0x6d367ecf27cb09b7, 0xef2f118b5a0a6d1f, 0x1ff897ffde05980f, 0x9c845f8bbdf9283b, 0x3991d639835339f4,
    0xe99c7026b45f7e41, 0xe88235f52ebb4484, 0xfe1deb1cb129a73e, 0x06492eea09d1921c, 0xb7246e3a424dd2e0,
    0xfe5163abdebbc561, 0xdb6295993c439041, 0xfc2757d1f534ddc0, 0xa2f9836e4e441529, 0, 0,
];

/// `n` modulo 4 and `r` such that `x` is `n * π/2 + r`, for an `x` above 2^20. It multiplies the digits of `x` by just
/// those of 2/π that reach the last two bits of the integer part and the 190 after them.
fn reduce_large(b: &mut Builder<'_>, x: Value) -> [Value; 2] {
    let (ctx, wide, bits) = (b.ctx, b.ctx.int_type(256), Bitcast::emit(b, Type::I64, x));
    let (fraction, exponent) =
        (with_constant(b, AndI::emit, bits, (1 << 52) - 1), with_constant(b, ShRUI::emit, bits, 52));
    let (digits, top) =
        (with_constant(b, OrI::emit, fraction, 1 << 52), Constant::int(b, Type::I64, 1216 - 190 + 1075));
    let skipped = SubI::emit(b, top, exponent);
    let (first, shift) = (with_constant(b, ShRUI::emit, skipped, 6), with_constant(b, AndI::emit, skipped, 63));
    let table_type = ctx.vector_type(&[TWO_OVER_PI.len() as i64], Type::I64);
    let table = Constant::emit(b, ctx.dense(table_type, &TWO_OVER_PI.map(|word| ctx.int(Type::I64, word as i64))));
    let (first, mut window) = (IndexCast::emit(b, Type::INDEX, first), Constant::zero(b, wide));
    for offset in (0..4).rev() {
        let index = with_constant(b, AddI::emit, first, offset);
        let word = Extract::emit(b, Type::I64, table, &[index], &[DYNAMIC]);
        let (word, above) = (ExtUI::emit(b, wide, word), with_constant(b, ShLI::emit, window, 64));
        window = OrI::emit(b, above, word);
    }
    let [shift, digits] = [shift, digits].map(|value| ExtUI::emit(b, wide, value));
    let window = ShRUI::emit(b, window, shift);
    let product = MulI::emit(b, window, digits);

    // As a signed number, the fraction is the distance from the nearest integer.
    let (fraction, zero) = (with_constant(b, ShLI::emit, product, 66), Constant::zero(b, wide));
    let (is_negative, negated) = (compare_with(b, fraction, CmpIPredicate::Slt, 0), SubI::emit(b, zero, fraction));
    let (distance, whole) =
        (Select::emit(b, is_negative, negated, fraction), with_constant(b, ShLI::emit, product, 64));
    let parts = [(whole, 254), (distance, 192), (distance, 128)].map(|(value, shift)| {
        let word = with_constant(b, ShRUI::emit, value, shift);
        let word = TruncI::emit(b, Type::I64, word);
        UIToFP::emit(b, Type::F64, word)
    });
    let results = evaluate(b, &[is_negative, parts[0], parts[1], parts[2]], &|x| {
        let (is_negative, word) = (x[0], 1.0 / (1u128 << 64) as f64);
        let r = x[3].fma(word, x[2]) * (word * FRAC_PI_2);
        vec![x[1] + is_negative.choose(1.0, 0.0), is_negative.choose(-r, r)]
    });
    [results[0], results[1]]
}

pub(super) fn sin_cos(x: Real<'_>) -> [Real<'_>; 2] {
    let size = x.abs();
    let n = size.fma(FRAC_2_PI, ROUNDER) - ROUNDER;
    let r = HALF_PI.iter().fold(size, |rest, &part| n.fma(-part, rest));
    let is_large = size.above(f64::from(1 << 20)).and(size.below(INFINITY));
    let [n, r] = is_large.branch(&|b| reduce_large(b, size.value), [n, r]);
    let square = r * r;
    let sin = (r * square).fma(square.polynomial(&series(1..9, |n| alternating(n) / factorial(2 * n + 1))), r);
    let cos = square.polynomial(&series(0..10, |n| alternating(n) / factorial(2 * n)));
    let quadrant = n - 4.0 * (n * 0.25).floor();
    let is_odd = (quadrant - 2.0).abs().equals(1.0);
    let (sin, cos) = (is_odd.choose(cos, sin), is_odd.choose(-sin, cos));
    let sign = quadrant.above(1.5).choose(-1.0, 1.0);
    [sin * sign * x.constant(1.0).with_sign_of(x), cos * sign]
}

pub(super) fn tan(x: Real<'_>) -> Real<'_> {
    let [sin, cos] = sin_cos(x);
    sin / cos
}

/// `sqrt(1 - x^2)`.
pub(super) fn complement(x: Real<'_>) -> Real<'_> {
    (-x).fma(x, 1.0).sqrt()
}

pub(super) fn atan2<'e>(y: Real<'e>, x: Real<'e>) -> Real<'e> {
    let (height, width) = (y.abs(), x.abs());
    let is_steep = height.above(width);
    let ratio = is_steep.choose(width, height) / is_steep.choose(height, width);
    let ratio = height.equals(width).choose(height.equals(0.0).choose(0.0, 1.0), ratio);
    let is_far = ratio.above(SQRT_2 - 1.0);
    let t = is_far.choose((ratio - 1.0) / (ratio + 1.0), ratio);
    let square = t * t;
    let angle = (t * square).fma(square.polynomial(&series(1..22, |n| alternating(n) / f64::from(2 * n + 1))), t);
    let angle = is_far.choose(angle + HALF_PI[1] / 2.0 + FRAC_PI_4, angle);
    let angle = is_steep.choose(FRAC_PI_2 - angle, angle);
    x.constant(1.0).with_sign_of(x).below(0.0).choose(PI - angle, angle).with_sign_of(y)
}

/// `exp(size) / 2`, which may be finite where `exp(size)` is not.
fn half_exp(size: Real<'_>) -> Real<'_> {
    exp_of_pair(exact_sum(size.clamp(0.0, 1000.0), size.constant(-LN_2[0])))
}

pub(super) fn sinh(x: Real<'_>) -> Real<'_> {
    let size = x.abs();
    let t = small_expm1(size);
    size.above(40.0).choose(half_exp(size), 0.5 * (t + t / (t + 1.0))).with_sign_of(x)
}

pub(super) fn cosh(x: Real<'_>) -> Real<'_> {
    let half = half_exp(x.abs());
    half + 0.25 / half
}

pub(super) fn tanh(x: Real<'_>) -> Real<'_> {
    let t = small_expm1(2.0 * x.abs());
    (t / (t + 2.0)).with_sign_of(x)
}

/// `log1p(small)`, or where that would overflow `log(2 * size)`.
fn inverse_hyperbolic<'e>(size: Real<'e>, small: Real<'e>) -> Real<'e> {
    let is_large = size.above(1e9);
    log1p(is_large.choose(size - 1.0, small)) + is_large.choose(LN_2[0], 0.0)
}

pub(super) fn asinh(x: Real<'_>) -> Real<'_> {
    let size = x.abs();
    inverse_hyperbolic(size, size + x * x / (1.0 + x.fma(x, 1.0).sqrt())).with_sign_of(x)
}

pub(super) fn acosh(x: Real<'_>) -> Real<'_> {
    x.below(1.0).choose(f64::NAN, inverse_hyperbolic(x, x - 1.0 + x.fma(x, -1.0).sqrt()))
}

pub(super) fn atanh(x: Real<'_>) -> Real<'_> {
    let size = x.abs();
    size.above(1.0).choose(f64::NAN, 0.5 * log1p(2.0 * size / (1.0 - size))).with_sign_of(x)
}

/// Chebyshev's approximation of `(1 + 2a) * exp(a^2) * erfc(a)` for `a` from 0 to 28, in powers of `(a - 4) / (a + 4)`.
#[rustfmt::skip]
const SCALED_ERFC: [f64; 23] = [
    1.2329951186255526, -0.1396211168405629, 0.01537965210262074, 0.06809705425473732, -0.10103906603635213,
    0.09373283499679412, -0.06633036581152939, 0.03716751556249286, -0.016197734059115006, 0.005031969755895426,
    -0.00075777334141333, -0.00019925550755614952, 0.000150622243948303, -2.4403169244974074e-05,
    -1.1224789135154701e-05, 5.7178872846321855e-06, 3.0135049944875397e-07, -8.351619688696847e-07,
    6.270727157198311e-08, 1.1534943745754157e-07, -7.71541861441783e-09, -1.3670989863347383e-08,
    -1.8206098680308682e-09,
];

/// `erfc(|x|)`.
fn tail(x: Real<'_>) -> Real<'_> {
    let size = x.abs().clamp(0.0, 28.0);
    let (square, scaled) = (size * size, ((size - 4.0) / (size + 4.0)).polynomial(&SCALED_ERFC));
    scaled / size.fma(2.0, 1.0) * exp_of_pair([-square, -size.fma(size, -square)])
}

pub(super) fn erfc(x: Real<'_>) -> Real<'_> {
    let tail = tail(x);
    x.below(0.0).choose(2.0 - tail, tail)
}

pub(super) fn erf(x: Real<'_>) -> Real<'_> {
    let terms = series(0..19, |n| FRAC_2_SQRT_PI * alternating(n) / (factorial(n) * f64::from(2 * n + 1)));
    x.abs().below(1.0).choose(x * (x * x).polynomial(&terms), (1.0 - tail(x)).with_sign_of(x))
}

/// A comparison, which fails for a NaN.
fn is_not_negative(x: Real<'_>) -> Real<'_> {
    x.above(-f64::from_bits(1))
}

/// Long division in base 2, in which every step is exact.
pub(super) fn remainder<'e>(x: Real<'e>, y: Real<'e>) -> Real<'e> {
    let (rest, divisor) = (x.abs(), y.abs());
    let is_usual = rest.below(INFINITY).and(divisor.above(0.0));
    let state = [is_usual.choose(rest, f64::NAN), is_usual.choose(divisor, f64::NAN), divisor];
    let state = Real::repeat(state, &|x| vec![is_not_negative(x[0] - x[1] - x[1])], &|x| vec![x[0], x[1] * 2.0, x[2]]);
    let step: Formulas<'_> = &|x| vec![x[0].below(x[1]).choose(x[0], x[0] - x[1]), x[1] * 0.5, x[2]];
    let goes_on: Formulas<'_> = &|x| vec![is_not_negative(x[0] - x[2])];
    Real::repeat(state, goes_on, step)[0].with_sign_of(x)
}
