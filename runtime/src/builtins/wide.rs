//! Arithmetic on integers wider than a register. Each is `count` words in memory, least significant first, and a
//! signed one has its sign in the top bit of the last word.

use std::slice;

use num_bigint::{BigInt, Sign};
use num_traits::{FromPrimitive, ToPrimitive};

use super::arithmetic::divisor;
use crate::format::wide_integer;

builtins! {
    /// Multiplies `a` by `b` in place.
    fn terrace_wide_multiply(a: *mut u64, b: *const u64, count: u64) {
        // SAFETY: the back end passes two separate integers of this length.
        let (a, b) = unsafe { (words(a, count), words(b.cast_mut(), count)) };
        store(&(load(a, 0) * load(b, 0)), a);
    }

    /// Replaces `a` with the quotient and `b` with the remainder.
    fn terrace_wide_divide(a: *mut u64, b: *mut u64, count: u64, signed: u64) {
        // SAFETY: the back end passes two separate integers of this length.
        let (a, b) = unsafe { (words(a, count), words(b, count)) };
        divisor(b.iter().any(|&word| word != 0));
        if let ([a0, a1], [b0, b1]) = (&mut *a, &mut *b) {
            let (x, y) = (u128::from(*a1) << 64 | u128::from(*a0), u128::from(*b1) << 64 | u128::from(*b0));
            let quotient = if signed != 0 { (x as i128).wrapping_div(y as i128) as u128 } else { x / y };
            let remainder = x.wrapping_sub(quotient.wrapping_mul(y));
            (*a0, *a1, *b0, *b1) = (quotient as u64, (quotient >> 64) as u64, remainder as u64, (remainder >> 64) as u64);
            return;
        }
        let (dividend, by) = (load(a, signed), load(b, signed));
        let quotient = &dividend / &by;
        store(&(dividend - &quotient * by), b);
        store(&quotient, a);
    }

    fn terrace_wide_to_f32(value: *mut u64, count: u64, signed: u64) -> f32 {
        // SAFETY: the back end passes an integer of this length.
        to_float(&load(unsafe { words(value, count) }, signed), |top| (top as f32).into()) as f32
    }

    fn terrace_wide_to_f64(value: *mut u64, count: u64, signed: u64) -> f64 {
        // SAFETY: the back end passes an integer of this length.
        to_float(&load(unsafe { words(value, count) }, signed), |top| top as f64)
    }

    fn terrace_wide_from_f64(result: *mut u64, count: u64, value: f64) {
        // SAFETY: the back end passes room for an integer of this length.
        store(&BigInt::from_f64(value).unwrap_or_default(), unsafe { words(result, count) });
    }
}

unsafe fn words<'a>(first: *mut u64, count: u64) -> &'a mut [u64] {
    // SAFETY: the caller vouches for the words.
    unsafe { slice::from_raw_parts_mut(first, count as usize) }
}

fn load(words: &[u64], signed: u64) -> BigInt {
    wide_integer(words, 64 * words.len() as u64, signed != 0)
}

/// Rounds the top 64 bits with `round`. The lowest of them also stands for all below, so a tie is told from a near one.
fn to_float(value: &BigInt, round: fn(u64) -> f64) -> f64 {
    let dropped = value.bits().saturating_sub(64);
    let inexact = value.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let top = (value.magnitude() >> dropped).to_u64().unwrap_or(0) | u64::from(inexact);
    let scale = f64::from_bits((1023 + dropped.min(1024)) << 52);
    round(top) * if value.sign() == Sign::Minus { -scale } else { scale }
}

fn store(value: &BigInt, words: &mut [u64]) {
    let mut digits = value.iter_u64_digits();
    let mut carry = true;
    for word in words {
        *word = digits.next().unwrap_or(0);
        if value.sign() == Sign::Minus {
            (*word, carry) = (!*word).overflowing_add(carry.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_just_above_a_tie_rounds_up() {
        let digits = "418767033630244554546811373513132045522";
        assert_eq!(Ok(to_float(&digits.parse().unwrap(), |top| top as f64)), digits.parse());
        assert_eq!(to_float(&(BigInt::from(-1) << 2000), |top| top as f64), f64::NEG_INFINITY);
    }
}
