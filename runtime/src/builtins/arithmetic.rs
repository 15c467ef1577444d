//! The helpers that a C compiler's support library supplies, for what the processor has no instruction for.
//!
//! A half travels in the low bits of a floating-point register, so it appears here as an `f32` with those bits.

use std::ops::{Div, Mul};

use half::{bf16, f16};

use crate::Fault;
use crate::host::guard::raise;

builtins! {
    fn __divti3(a: i128, b: i128) -> i128 { a.wrapping_div(divisor(b)) }
    fn __modti3(a: i128, b: i128) -> i128 { a.wrapping_rem(divisor(b)) }
    fn __udivti3(a: u128, b: u128) -> u128 { a / divisor(b) }
    fn __umodti3(a: u128, b: u128) -> u128 { a % divisor(b) }
    fn __multi3(a: i128, b: i128) -> i128 { a.wrapping_mul(b) }

    fn __floattisf(value: i128) -> f32 { value as f32 }
    fn __floattidf(value: i128) -> f64 { value as f64 }
    fn __floatuntisf(value: u128) -> f32 { value as f32 }
    fn __floatuntidf(value: u128) -> f64 { value as f64 }
    fn __fixsfti(value: f32) -> i128 { value as i128 }
    fn __fixdfti(value: f64) -> i128 { value as i128 }
    fn __fixunssfti(value: f32) -> u128 { value as u128 }
    fn __fixunsdfti(value: f64) -> u128 { value as u128 }

    fn __extendhfsf2(half: f32) -> f32 { f16::from_bits(half.to_bits() as u16).to_f32() }
    fn __extendhfdf2(half: f32) -> f64 { f16::from_bits(half.to_bits() as u16).to_f64() }
    fn __extendbfsf2(half: f32) -> f32 { f32::from_bits(half.to_bits() << 16) }
    fn __truncsfhf2(value: f32) -> f32 { in_register(f16::from_f32(value).to_bits()) }
    fn __truncdfhf2(value: f64) -> f32 { in_register(f16::from_f32(round_to_odd(value)).to_bits()) }
    fn __truncsfbf2(value: f32) -> f32 { in_register(bf16::from_f32(value).to_bits()) }
    fn __truncdfbf2(value: f64) -> f32 { in_register(bf16::from_f32(round_to_odd(value)).to_bits()) }

    fn __powisf2(base: f32, exponent: i32) -> f32 { power(base, exponent) }
    fn __powidf2(base: f64, exponent: i32) -> f64 { power(base, exponent) }
}

/// Faults on zero.
pub(super) fn divisor<T: Default + PartialEq>(value: T) -> T {
    if value == T::default() {
        raise(Fault::new("division by zero"));
    }
    value
}

fn in_register(half: u16) -> f32 {
    f32::from_bits(half.into())
}

/// Narrows so that an inexact result is odd, which makes a second rounding give what one rounding would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

/// Repeated squaring. The order of the multiplications fixes the rounding, so `f32::powi` will not do.
fn power<T: Copy + From<u8> + Mul<Output = T> + Div<Output = T>>(mut base: T, exponent: i32) -> T {
    let (mut result, mut left) = (T::from(1), exponent.unsigned_abs());
    while left != 0 {
        if left & 1 != 0 {
            result = result * base;
        }
        base = base * base;
        left >>= 1;
    }
    if exponent < 0 { T::from(1) / result } else { result }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_rounds_once_on_its_way_to_a_half() {
        // SAFETY: the function takes no pointer.
        let narrowed =
            [2049.0, 2049.0 + 1e-9, 2051.0 - 1e-9].map(|value| unsafe { __extendhfsf2(__truncdfhf2(value)) });
        assert_eq!(narrowed, [2048.0, 2050.0, 2050.0]);
    }
}
