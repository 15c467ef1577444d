//! Floats of every builtin format: conversion, arithmetic and their text.

use std::cmp::Ordering;
use std::fmt::Write;
use std::ops::{Add, Div, Mul, Sub};

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as _, FloatConvert, Round, Status};

use super::ApInt;
use super::minifloat::{Minifloat, Specials};

macro_rules! float_kinds {
    ($($kind:ident = $name:literal, $width:literal, $precision:literal $(, ($exponent:literal, $bias:literal, $specials:ident))?;)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum FloatKind { $(#[doc = concat!("`", $name, "`.")] $kind),* }

        impl FloatKind {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The type's name in the text format.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            /// The format that the text format spells this way.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$kind),)* _ => None }
            }

            /// The bits in one number.
            pub fn width(self) -> u32 {
                match self { $(Self::$kind => $width),* }
            }

            /// Bits in the significand, the implicit one included.
            pub fn precision(self) -> u32 {
                match self { $(Self::$kind => $precision),* }
            }

            fn minifloat(self) -> Option<Minifloat> {
                match self {
                    $($(Self::$kind => Some(Minifloat {
                        exponent_bits: $exponent,
                        mantissa_bits: $precision - 1,
                        bias: $bias,
                        specials: Specials::$specials,
                    }),)?)*
                    _ => None,
                }
            }
        }
    };
}

float_kinds! {
    F16 = "f16", 16, 11;
    BF16 = "bf16", 16, 8;
    F32 = "f32", 32, 24;
    F64 = "f64", 64, 53;
    F80 = "f80", 80, 64;
    F128 = "f128", 128, 113;
    TF32 = "tf32", 19, 11, (8, 127, Ieee);
    F8E5M2 = "f8E5M2", 8, 3, (5, 15, Ieee);
    F8E4M3 = "f8E4M3", 8, 4, (4, 7, Ieee);
    F8E3M4 = "f8E3M4", 8, 5, (3, 3, Ieee);
    F8E4M3FN = "f8E4M3FN", 8, 4, (4, 7, NanAllOnes);
    F8E5M2FNUZ = "f8E5M2FNUZ", 8, 3, (5, 16, NanNegativeZero);
    F8E4M3FNUZ = "f8E4M3FNUZ", 8, 4, (4, 8, NanNegativeZero);
    F8E4M3B11FNUZ = "f8E4M3B11FNUZ", 8, 4, (4, 11, NanNegativeZero);
    F8E8M0FNU = "f8E8M0FNU", 8, 1, (8, 127, NanAllOnes);
    F6E2M3FN = "f6E2M3FN", 6, 4, (2, 1, Finite);
    F6E3M2FN = "f6E3M2FN", 6, 3, (3, 3, Finite);
    F4E2M1FN = "f4E2M1FN", 4, 2, (2, 1, Finite);
}

/// Evaluates `$body` with `$T` as the software float of that kind; for a minifloat, that of `f64`.
macro_rules! with_soft_float {
    ($kind:expr, $T:ident => $body:expr) => {
        match $kind {
            FloatKind::F16 => {
                type $T = Half;
                $body
            }
            FloatKind::BF16 => {
                type $T = BFloat;
                $body
            }
            FloatKind::F32 => {
                type $T = Single;
                $body
            }
            FloatKind::F80 => {
                type $T = X87DoubleExtended;
                $body
            }
            FloatKind::F128 => {
                type $T = Quad;
                $body
            }
            _ => {
                type $T = Double;
                $body
            }
        }
    };
}

/// Defines an operation that rounds once, to nearest even. A minifloat goes through `f64`, which is more than twice as
/// precise, so rounding twice gives the same result.
macro_rules! arithmetic {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*) = $soft:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, $($operand: Self),*) -> Self {
            $(assert_eq!(self.kind, $operand.kind, "float constants of different formats are combined");)*
            let bits = with_soft_float!(self.kind, T => {
                T::from_bits(self.soft_bits()).$soft($(T::from_bits($operand.soft_bits())),*).value.to_bits()
            });
            Self::from_soft_bits(self.kind, bits)
        }
    )*};
}

/// A float constant. Equality and hashing compare bits, so a NaN equals itself and the two zeros differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Float {
    kind: FloatKind,
    bits: u128,
}

#[allow(clippy::should_implement_trait, reason = "named like ApInt's operations, so that folds can pass either")]
impl Float {
    /// The number with this encoding. Bits above the format's width are dropped.
    pub fn from_bits(kind: FloatKind, bits: u128) -> Self {
        Self { kind, bits: bits & (u128::MAX >> (128 - kind.width())) }
    }

    /// Rounds to nearest, ties to even.
    pub fn from_f64(kind: FloatKind, value: f64) -> Self {
        let bits = match kind {
            FloatKind::F64 => value.to_bits().into(),
            FloatKind::F32 if !value.is_nan() => (value as f32).to_bits().into(),
            _ => return Self::from_f64(FloatKind::F64, value).convert(kind).0,
        };
        Self { kind, bits }
    }

    /// Reads a decimal literal as MLIR does: rounded to `f64` first, for every format.
    pub fn from_decimal(kind: FloatKind, text: &str) -> Option<Self> {
        text.parse().ok().map(|value| Self::from_f64(kind, value))
    }

    /// The nearest float to an integer.
    pub fn from_int(kind: FloatKind, value: &ApInt, signed: bool) -> Self {
        let negative = signed && value.is_negative();
        let magnitude = if negative { value.neg() } else { value.clone() };
        // Keep 128 bits, the last of which records whether any dropped bit was set.
        let dropped = (magnitude.width() - magnitude.leading_zeros()).saturating_sub(128);
        let sticky = u128::from(magnitude.trailing_zeros() < dropped);
        let top = magnitude.shr(dropped, false).to_u128().unwrap_or(u128::MAX) | sticky;
        let bits = with_soft_float!(kind, T => {
            let value = T::from_u128(top).value.scalbn(dropped as i32);
            (if negative { -value } else { value }).to_bits()
        });
        Self::from_soft_bits(kind, bits)
    }

    /// Its format.
    pub fn kind(self) -> FloatKind {
        self.kind
    }

    /// Its encoding, in the low bits.
    pub fn bits(self) -> u128 {
        self.bits
    }

    /// The bits in the format that `with_soft_float!` uses for this kind.
    fn soft_bits(self) -> u128 {
        self.kind.minifloat().map_or(self.bits, |format| format.decode(self.bits as u32).to_bits().into())
    }

    fn from_soft_bits(kind: FloatKind, bits: u128) -> Self {
        Self { kind, bits: kind.minifloat().map_or(bits, |format| format.encode(f64::from_bits(bits as u64)).into()) }
    }

    /// Every format's values are exact in `f128`.
    fn quad(self) -> Quad {
        with_soft_float!(self.kind, T => T::from_bits(self.soft_bits()).convert(&mut false).value)
    }

    /// The nearest value in another format, and whether it is the same value.
    pub fn convert(self, kind: FloatKind) -> (Self, bool) {
        let quad = self.quad();
        let bits = if kind.minifloat().is_some() {
            // Round to odd, so that the second rounding is the only one that counts.
            let mut inexact = false;
            let double: Double = quad.convert_r(Round::TowardZero, &mut inexact).value;
            double.to_bits() | u128::from(inexact)
        } else {
            with_soft_float!(kind, T => FloatConvert::<T>::convert(quad, &mut false).value.to_bits())
        };
        let result = Self::from_soft_bits(kind, bits);
        (result, result.quad().bitwise_eq(quad))
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self.kind {
            FloatKind::F64 => f64::from_bits(self.bits as u64),
            FloatKind::F32 => f32::from_bits(self.bits as u32).into(),
            _ => self.convert(FloatKind::F64).0.to_f64(),
        }
    }

    /// Rounds towards zero. None for a NaN and for a value that the integer cannot hold.
    pub fn to_int(self, width: u32, signed: bool) -> Option<ApInt> {
        let quad = self.quad();
        if !quad.is_finite() {
            return None;
        }
        let shift = if quad.is_zero() { 0 } else { (quad.ilogb() - 120).max(0) };
        let top = quad.scalbn(-shift).to_i128(128);
        let exact = ApInt::from_i128(128 + shift as u32, top.value).shl(shift as u32);
        let result = exact.resize(width, true);
        let wide = width.max(exact.width()) + 1;
        let fits = result.resize(wide, signed) == exact.resize(wide, true);
        (fits && !top.status.contains(Status::INVALID_OP)).then_some(result)
    }

    /// Whether it is a NaN, quiet or signalling.
    pub fn is_nan(self) -> bool {
        self.quad().is_nan()
    }

    /// Whether it is an infinity of either sign.
    pub fn is_infinite(self) -> bool {
        self.quad().is_infinite()
    }

    /// Whether this is either zero.
    pub fn is_zero(self) -> bool {
        self.quad().is_zero()
    }

    /// Whether the sign is set, on zeros and NaNs too.
    pub fn is_negative(self) -> bool {
        self.quad().is_negative()
    }

    /// The numeric order; None if either is a NaN.
    pub fn compare(self, rhs: Self) -> Option<Ordering> {
        self.quad().partial_cmp(&rhs.quad())
    }

    /// The same number with the other sign.
    pub fn neg(self) -> Self {
        Self::from_soft_bits(self.kind, with_soft_float!(self.kind, T => (-T::from_bits(self.soft_bits())).to_bits()))
    }

    arithmetic! {
        /// The sum, rounded to nearest even.
        add(rhs) = add;
        /// The difference, rounded to nearest even.
        sub(rhs) = sub;
        /// The product, rounded to nearest even.
        mul(rhs) = mul;
        /// The quotient, rounded to nearest even.
        div(rhs) = div;
        /// C's `fmod`.
        rem(rhs) = c_fmod;
        /// `self * factor + addend`.
        mul_add(factor, addend) = mul_add;
    }

    /// Appends the literal that MLIR prints: six digits if they read back the same, else all digits, else the bits.
    /// Returns whether it wrote the bits in hexadecimal.
    pub fn write_literal(self, out: &mut String) -> bool {
        let start = out.len();
        if self.quad().is_finite() {
            let reads_back = with_soft_float!(self.kind, T => {
                let _ = write!(out, "{:#0width$.6}", T::from_bits(self.soft_bits()), width = 0);
                T::from_str_r(&out[start..], Round::NearestTiesToEven)
                    .is_ok_and(|read| Self::from_soft_bits(self.kind, read.value.to_bits()) == self)
            });
            if !reads_back {
                out.truncate(start);
                let _ = with_soft_float!(self.kind, T => write!(out, "{}", T::from_bits(self.soft_bits())));
            }
            // Literals are read through `f64`, so the digits of a wider format may not be enough.
            let survives = self.kind.width() <= 64 || Self::from_decimal(self.kind, &out[start..]) == Some(self);
            if survives && out[start..].contains('.') {
                return false;
            }
            out.truncate(start);
        }
        let _ = write!(out, "0x{:X}", self.bits);
        true
    }
}
