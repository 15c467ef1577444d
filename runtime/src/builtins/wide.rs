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
        let (dividend, by) = (load(a, signed), load(b, signed));
        let quotient = &dividend / &by;
        store(&(dividend - &quotient * by), b);
        store(&quotient, a);
    }

    fn terrace_wide_to_f32(value: *mut u64, count: u64, signed: u64) -> f32 {
        // SAFETY: the back end passes an integer of this length.
        load(unsafe { words(value, count) }, signed).to_f32().unwrap_or(f32::NAN)
    }

    fn terrace_wide_to_f64(value: *mut u64, count: u64, signed: u64) -> f64 {
        // SAFETY: the back end passes an integer of this length.
        load(unsafe { words(value, count) }, signed).to_f64().unwrap_or(f64::NAN)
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
