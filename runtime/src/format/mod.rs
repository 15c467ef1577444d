//! Numbers and memrefs as text, exactly as MLIR's runner utilities print them. Nothing here does I/O.

pub(crate) mod memref;

use std::io::{Cursor, Write};

use half::{bf16, f16};
use num_bigint::{BigInt, BigUint};

/// Where text goes. It takes bytes, since a memref of `i8` prints as raw characters.
pub(crate) trait Sink {
    fn put(&mut self, bytes: &[u8]);
}

impl Sink for Vec<u8> {
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// A value that the runner utilities print.
pub(crate) trait Print {
    fn print(&self, out: &mut dyn Sink);
}

/// Formats a number into `buffer`, with no allocation.
fn short_text<'a>(buffer: &'a mut [u8; 32], number: std::fmt::Arguments<'_>) -> &'a [u8] {
    let mut cursor = Cursor::new(&mut buffer[..]);
    cursor.write_fmt(number).expect("a number fits the buffer");
    let length = cursor.position() as usize;
    &buffer[..length]
}

macro_rules! print_in_decimal {
    ($($type:ty),*) => {$(
        impl Print for $type {
            fn print(&self, out: &mut dyn Sink) {
                out.put(short_text(&mut [0; 32], format_args!("{self}")));
            }
        }
    )*};
}
print_in_decimal!(i16, i32, i64, u64);

macro_rules! print_as_f64 {
    ($($type:ty),*) => {$(
        impl Print for $type {
            fn print(&self, out: &mut dyn Sink) {
                f64::from(*self).print(out);
            }
        }
    )*};
}
print_as_f64!(f16, bf16, f32);

impl Print for i8 {
    fn print(&self, out: &mut dyn Sink) {
        out.put(&[*self as u8]);
    }
}

/// As C's `%g`.
impl Print for f64 {
    fn print(&self, out: &mut dyn Sink) {
        if self.is_sign_negative() {
            out.put(b"-");
        }
        if !self.is_finite() {
            return out.put(if self.is_nan() { b"nan" } else { b"inf" });
        }
        let (mut rounded, mut fixed) = ([0; 32], [0; 32]);
        let (digits, exponent) = split_exponent(short_text(&mut rounded, format_args!("{:.5e}", self.abs())));
        if (-4..6).contains(&exponent) {
            let decimals = (5 - exponent) as usize;
            out.put(without_trailing_zeros(short_text(&mut fixed, format_args!("{:.decimals$}", self.abs()))));
        } else {
            out.put(without_trailing_zeros(digits));
            out.put(short_text(&mut fixed, format_args!("e{exponent:+03}")));
        }
    }
}

/// Splits Rust's `1.5e-7` at the `e`.
pub(crate) fn split_exponent(text: &[u8]) -> (&[u8], i32) {
    let parts = str::from_utf8(text).ok().and_then(|text| text.split_once('e'));
    let (digits, exponent) = parts.expect("a finite number has an exponent");
    (digits.as_bytes(), exponent.parse().expect("an exponent is an integer"))
}

pub(crate) fn without_trailing_zeros(mut digits: &[u8]) -> &[u8] {
    if digits.contains(&b'.') {
        while let [rest @ .., b'0'] = digits {
            digits = rest;
        }
    }
    digits.strip_suffix(b".").unwrap_or(digits)
}

/// An entry point's floating-point result: C's `%e`, with LLVM's spelling of what is not finite.
pub(crate) fn scientific(value: f64) -> String {
    if value.is_nan() {
        return "nan".into();
    }
    if value.is_infinite() {
        return if value < 0.0 { "-INF" } else { "INF" }.into();
    }
    let text = format!("{value:.6e}");
    let (digits, exponent) = split_exponent(text.as_bytes());
    format!("{}e{exponent:+03}", &text[..digits.len()])
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Complex<T>(T, T);

impl<T: Print> Print for Complex<T> {
    fn print(&self, out: &mut dyn Sink) {
        out.put(b"(");
        self.0.print(out);
        out.put(b",");
        self.1.print(out);
        out.put(b")");
    }
}

/// An element of `memref<...xvector<4x4xf32>>`.
#[repr(C)]
pub(crate) struct Vector4x4([[f32; 4]; 4]);

impl Print for Vector4x4 {
    fn print(&self, out: &mut dyn Sink) {
        for (row, before) in self.0.iter().zip(["((", "),   (", "),   (", "),  ("]) {
            out.put(before.as_bytes());
            print_list(row, out);
        }
        out.put(b"))");
    }
}

fn print_list<T: Print>(items: &[T], out: &mut dyn Sink) {
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.put(b", ");
        }
        item.print(out);
    }
}

/// The integer in the low `bits` bits of `words`, least significant word first.
pub(crate) fn wide_integer(words: &[u64], bits: u64, signed: bool) -> BigInt {
    let all = BigUint::new(words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect());
    let modulus = BigUint::from(1u8) << bits;
    let value = BigInt::from(all & (&modulus - 1u8));
    if signed && bits > 0 && value.bit(bits - 1) { value - BigInt::from(modulus) } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_c_prints_them() {
        let mut random = rand_mt::Mt64::new(1);
        let edges =
            [0.0, -0.0, 999999.5, 999999.4, 100000.5, 0.0001, 0.00009999995, 1234565.0, f64::NAN, -f64::INFINITY];
        let samples = (0..30_000).map(|i| match (i % 3, random.next_u64()) {
            (0, bits) => f64::from_bits(bits),
            (1, bits) => (bits % 40_000_000) as f64 / 16.0,
            (_, bits) => 1.0 / (bits % 100_000) as f64,
        });
        for value in edges.into_iter().chain(samples) {
            let mut expected = [0u8; 32];
            // SAFETY: the buffer's length is passed, and the format takes one double.
            let length = unsafe { libc::snprintf(expected.as_mut_ptr().cast(), 32, c"%g".as_ptr(), value) };
            let mut text = Vec::new();
            value.print(&mut text);
            assert_eq!(str::from_utf8(&text), str::from_utf8(&expected[..length as usize]), "{value:e}");
        }
    }

    #[test]
    fn results_print_in_scientific_form() {
        assert_eq!(scientific(-420.0), "-4.200000e+02");
        assert_eq!(scientific(1e-100), "1.000000e-100");
    }

    #[test]
    fn wide_integers_ignore_the_bits_above_their_width() {
        assert_eq!(wide_integer(&[0, u64::MAX], 65, true).to_string(), "-18446744073709551616");
        assert_eq!(wide_integer(&[1, u64::MAX], 65, false).to_string(), "18446744073709551617");
        assert_eq!(wide_integer(&[], 0, true).to_string(), "0");
    }
}
