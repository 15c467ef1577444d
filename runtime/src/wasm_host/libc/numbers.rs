//! Reading numbers from text.

use std::ptr::null_mut;
use std::str::FromStr;
use std::sync::atomic::{AtomicI32, Ordering};

use super::characters::is_space;
use super::{store_pointer, string};

static ERRNO: AtomicI32 = AtomicI32::new(0);
const ERANGE: i32 = 34;

builtins! {
    fn __errno_location() -> *mut i32 { ERRNO.as_ptr() }

    fn atoi(text: *const u8) -> i32 { signed(text, null_mut(), 10) as i32 }
    fn atol(text: *const u8) -> i64 { signed(text, null_mut(), 10) }
    fn atoll(text: *const u8) -> i64 { signed(text, null_mut(), 10) }
    fn atof(text: *const u8) -> f64 { float(text, null_mut()) }
    fn strtol(text: *const u8, end: *mut u8, base: u32) -> i64 { signed(text, end, base) }
    fn strtoll(text: *const u8, end: *mut u8, base: u32) -> i64 { signed(text, end, base) }
    fn strtoul(text: *const u8, end: *mut u8, base: u32) -> u64 { unsigned(text, end, base) }
    fn strtoull(text: *const u8, end: *mut u8, base: u32) -> u64 { unsigned(text, end, base) }
    fn strtod(text: *const u8, end: *mut u8) -> f64 { float(text, end) }
    fn strtof(text: *const u8, end: *mut u8) -> f32 { float(text, end) }
}

fn without_spaces<'a>(text: *const u8) -> &'a [u8] {
    let all = string(text);
    &all[all.iter().take_while(|byte| is_space(byte)).count()..]
}

/// Tells the program where the number ended: after `length` bytes of `number`, or with none at the start of the text.
fn set_end(end: *mut u8, text: *const u8, number: &[u8], length: usize) {
    if !end.is_null() {
        store_pointer(end, if length == 0 { text } else { number[length..].as_ptr() });
    }
}

/// The value, which stops growing once it is out of any range.
fn integer(text: *const u8, end: *mut u8, base: u32) -> i128 {
    let (sign, digits) = match without_spaces(text) {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (base, digits) = match (base, digits) {
        (0 | 16, [b'0', b'x' | b'X', first, ..]) if first.is_ascii_hexdigit() => (16, &digits[2..]),
        (0, [b'0', ..]) => (8, digits),
        (0, _) => (10, digits),
        (2..=36, _) => (base, digits),
        _ => (10, &[][..]),
    };
    let values = digits.iter().map_while(|&digit| char::from(digit).to_digit(base));
    set_end(end, text, digits, values.clone().count());
    sign * values.fold(0, |value: i128, digit| (value * i128::from(base) + i128::from(digit)).min(1 << 64))
}

fn out_of_range<T>(nearest: T) -> T {
    ERRNO.store(ERANGE, Ordering::Relaxed);
    nearest
}

fn signed(text: *const u8, end: *mut u8, base: u32) -> i64 {
    let value = integer(text, end, base);
    value.try_into().unwrap_or_else(|_| out_of_range(if value < 0 { i64::MIN } else { i64::MAX }))
}

fn unsigned(text: *const u8, end: *mut u8, base: u32) -> u64 {
    let value = integer(text, end, base);
    if value.abs() >> 64 == 0 { value as u64 } else { out_of_range(u64::MAX) }
}

/// The longest start of the text that is a decimal number, an infinity or a NaN.
fn float<T: FromStr + Default>(text: *const u8, end: *mut u8) -> T {
    let number = without_spaces(text);
    let longest = number.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    let parse = |length| Some((str::from_utf8(&number[..length]).ok()?.parse().ok()?, length));
    let (value, length) = (1..=longest).rev().find_map(parse).unwrap_or_default();
    set_end(end, text, number, length);
    value
}
