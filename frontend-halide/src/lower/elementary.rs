//! `exp`, `log` and `pow` on vectors of `float32`, where the C library would be called for each lane. Like Halide's own,
//! they are arithmetic in single precision, and good to a few units in the last place.

use std::f64::consts::{LN_2, LOG2_E};

use terrace_dialects::{arith, math};
use terrace_ir::Builder;

use super::number::Number;
use crate::Type;
use crate::tree::BinaryOp::{Eq, Gt, Lt, Ne};

const FRACTION_BITS: u32 = 23;

/// Adding it rounds a small number to an integer, which is then in the low bits of the sum.
const ROUNDER: f64 = (3 << 22) as f64;

/// So few bits of ln 2 that the product with an exponent is exact.
const LN_2_HIGH: f64 = 355.0 / 512.0;

impl Number {
    fn real(self, value: f64, b: &mut Builder<'_>) -> Self {
        Self::float(self.ty, value, b)
    }

    fn bits_as(self, element: Type, b: &mut Builder<'_>) -> Self {
        let ty = element.with_lanes(self.ty.lanes);
        Self { value: arith::Bitcast::emit(b, ty.in_ir(b.ctx), self.value), ty }
    }

    /// The coefficients start with the constant one.
    fn polynomial(self, coefficients: &[f64], b: &mut Builder<'_>) -> Self {
        let terms = Vec::from_iter(coefficients.iter().rev().map(|&coefficient| self.real(coefficient, b)));
        terms[1..].iter().fold(terms[0], |sum, &term| sum.mul(self, b).add(term, b))
    }

    /// `2^k * exp(r)` for a small `r`.
    pub fn exp(self, b: &mut Builder<'_>) -> Self {
        let x = self.real(89.0, b).min(self.real(-104.0, b).max(self, b), b);
        let rounder = self.real(ROUNDER, b);
        let shifted = x.mul(self.real(LOG2_E, b), b).add(rounder, b);
        let k = shifted.sub(rounder, b);
        let r = k.mul(self.real(-LN_2_HIGH, b), b).add(x, b).add(k.mul(self.real(LN_2_HIGH - LN_2, b), b), b);
        let near_one = r.polynomial(&[1.0, 1.0, 2.0, 6.0, 24.0, 120.0, 720.0, 5040.0].map(f64::recip), b);
        // In two factors, since 2^k itself may be no normal float.
        let bits = shifted.bits_as(Type::I32, b);
        let exponents = bits.sub(bits.like(i128::from((ROUNDER as f32).to_bits()) - 2 * 127, b), b);
        let half = exponents.shr_by(1, b);
        [half, exponents.sub(half, b)].into_iter().fold(near_one, |product, exponent| {
            product.mul(exponent.shl(exponent.like(FRACTION_BITS.into(), b), b).bits_as(Type::F32, b), b)
        })
    }

    /// For `2^k * m` with `m` near 1, it is `k * ln 2 + 2 * atanh((m - 1) / (m + 1))`.
    pub fn log(self, b: &mut Builder<'_>) -> Self {
        let is_subnormal = self.compare(Lt, self.real(f32::MIN_POSITIVE.into(), b), b);
        let bits = is_subnormal.select(self.mul(self.like(1 << 24, b), b), self, b).bits_as(Type::I32, b);
        let least = bits.like(std::f32::consts::FRAC_1_SQRT_2.to_bits().into(), b);
        let moved = bits.sub(least, b);
        let k = moved.shr_by(FRACTION_BITS, b).cast(Type::F32, b);
        let k = is_subnormal.select(k.sub(self.like(24, b), b), k, b);
        let m = moved.and(bits.like((1 << FRACTION_BITS) - 1, b), b).add(least, b).bits_as(Type::F32, b);
        let ratio = m.sub(self.like(1, b), b).div(m.add(self.like(1, b), b), b);
        let series = ratio.mul(ratio, b).polynomial(&[1.0, 3.0, 5.0, 7.0, 9.0].map(|n| 2.0 / n), b);
        let ordinary = series.mul(ratio, b).add(k.mul(self.real(LN_2, b), b), b);

        let (infinity, nan) = (self.real(f64::INFINITY, b), self.real(f64::NAN, b));
        let not_positive = self.is(Eq, 0, b).select(self.real(f64::NEG_INFINITY, b), nan, b);
        self.is(Gt, 0, b).select(self.compare(Lt, infinity, b).select(ordinary, infinity, b), not_positive, b)
    }

    pub fn pow(self, exponent: Self, b: &mut Builder<'_>) -> Self {
        let magnitude = self.abs(b).log(b).mul(exponent, b).exp(b);
        let has_fraction = |x: Self, b: &mut Builder<'_>| x.compare(Ne, x.with(math::Floor::emit(b, x.value)), b);
        let is_odd = has_fraction(exponent.mul(self.real(0.5, b), b), b);
        let whole = is_odd.select(magnitude.neg(b), magnitude, b);
        let of_negative = has_fraction(exponent, b).select(self.real(f64::NAN, b), whole, b);
        exponent.is(Eq, 0, b).select(self.like(1, b), self.is(Lt, 0, b).select(of_negative, magnitude, b), b)
    }
}
