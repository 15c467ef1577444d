//! Two's complement integers of any width.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, ToPrimitive, Zero};

use super::MAX_DECIMAL_DIGITS;

/// A bit pattern of a fixed width. Operations wrap, say whether they read it as signed, and need equal widths.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct ApInt {
    width: u32,
    bits: Bits,
}

/// Always `Small` up to 64 bits and `Big` above, with no bit set beyond the width.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Bits {
    Small(u64),
    Big(Box<BigUint>),
}

fn mask(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

impl ApInt {
    /// `value`, zero-extended or truncated.
    pub fn from_u64(width: u32, value: u64) -> Self {
        let bits = if width <= 64 { Bits::Small(value & mask(width)) } else { Bits::Big(Box::new(value.into())) };
        Self { width, bits }
    }

    /// `value`, sign-extended or truncated.
    pub fn from_i64(width: u32, value: i64) -> Self {
        Self::from_i128(width, value.into())
    }

    /// The value in two's complement, wrapped to `width` bits.
    pub fn from_i128(width: u32, value: i128) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::wrap(width, value.into()) }
    }

    /// The value wrapped to `width` bits.
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::wrap(width, value.into()) }
    }

    /// One bit wide, and set for true.
    pub fn from_bool(value: bool) -> Self {
        Self::from_u64(1, value.into())
    }

    /// Little-endian bytes, zero-extended or truncated.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width <= 64 {
            return Self::from_u64(
                width,
                bytes.iter().take(8).rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
            );
        }
        Self::wrap(width, BigInt::from_bytes_le(Sign::Plus, bytes))
    }

    /// Unsigned digits. None if they need more than `width` bits.
    pub fn from_digits(width: u32, digits: &str, radix: u32) -> Option<Self> {
        if let Ok(value) = u64::from_str_radix(digits, radix) {
            return (64 - value.leading_zeros() <= width).then(|| Self::from_u64(width, value));
        }
        // Each digit adds at least three bits; this refuses a huge literal before the slow conversion.
        if (digits.trim_start_matches('0').len().saturating_sub(1)) * 3 > width as usize {
            return None;
        }
        let value = BigUint::parse_bytes(digits.as_bytes(), radix)?;
        (value.bits() <= u64::from(width)).then(|| Self::wrap(width, value.into()))
    }

    fn wrap(width: u32, value: BigInt) -> Self {
        let fits = value.sign() != Sign::Minus && value.bits() <= u64::from(width);
        let (_, bits) = if fits { value } else { value & ((BigInt::one() << width) - 1u8) }.into_parts();
        match bits.to_u64() {
            Some(small) if width <= 64 => Self { width, bits: Bits::Small(small) },
            _ => Self { width, bits: Bits::Big(Box::new(bits)) },
        }
    }

    /// An integer of `width` bits, none of them set.
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    /// Every bit set: -1 if signed, the largest value if unsigned.
    pub fn all_ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// The most negative value: only the sign bit is set.
    pub fn signed_min(width: u32) -> Self {
        Self::from_u64(width, 1).shl(width.saturating_sub(1))
    }

    /// The largest signed value: every bit but the sign is set.
    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }

    /// The number of bits, leading zeros included.
    pub fn width(&self) -> u32 {
        self.width
    }

    fn big(&self, signed: bool) -> BigInt {
        let value = match &self.bits {
            Bits::Small(bits) => BigInt::from(*bits),
            Bits::Big(bits) => BigInt::from(BigUint::clone(bits)),
        };
        if signed && self.is_negative() { value - (BigInt::one() << self.width) } else { value }
    }

    /// The value, if the width is at most 64.
    fn small(&self, signed: bool) -> Option<i128> {
        let Bits::Small(bits) = self.bits else { return None };
        Some(i128::from(bits) - (i128::from(signed && self.is_negative()) << self.width))
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        self.small(true).map_or_else(|| self.big(true).to_i64(), |value| Some(value as i64))
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128().and_then(|value| value.try_into().ok())
    }

    /// The signed value, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        self.small(true).or_else(|| self.big(true).to_i128())
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        match &self.bits {
            Bits::Small(bits) => Some((*bits).into()),
            Bits::Big(bits) => bits.to_u128(),
        }
    }

    /// Appends exactly `count` little-endian bytes, zero-extended or truncated.
    pub fn write_le_bytes(&self, count: usize, out: &mut Vec<u8>) {
        let end = out.len() + count;
        match &self.bits {
            Bits::Small(bits) => out.extend_from_slice(&bits.to_le_bytes()[..count.min(8)]),
            Bits::Big(bits) => out.extend(bits.to_bytes_le()),
        }
        out.resize(end, 0);
    }

    /// Appends the value in decimal.
    pub fn write_decimal(&self, signed: bool, out: &mut String) {
        match self.small(signed) {
            Some(value) if signed => out.push_str(itoa::Buffer::new().format(value as i64)),
            Some(value) => out.push_str(itoa::Buffer::new().format(value as u64)),
            None => out.push_str(&self.big(signed).to_string()),
        }
    }

    /// As [`Self::write_decimal`], but in hexadecimal where that would take more digits than the parser reads.
    pub fn write_literal(&self, signed: bool, out: &mut String) {
        // A decimal digit holds more than three bits.
        const MOST_BITS: u64 = 3 * MAX_DECIMAL_DIGITS as u64;
        match (u64::from(self.width) > MOST_BITS).then(|| self.big(signed)).filter(|big| big.bits() > MOST_BITS) {
            Some(big) => out.push_str(&format!("{big:#x}")),
            None => self.write_decimal(signed, out),
        }
    }

    /// Bit 0 is the least significant; bits beyond the width are clear.
    pub fn bit(&self, index: u32) -> bool {
        match &self.bits {
            Bits::Small(bits) => index < 64 && bits >> index & 1 == 1,
            Bits::Big(bits) => bits.bit(index.into()),
        }
    }

    /// Whether no bit is set.
    pub fn is_zero(&self) -> bool {
        self.to_u128() == Some(0)
    }

    /// Whether the lowest bit is set, and no other.
    pub fn is_one(&self) -> bool {
        self.to_u128() == Some(1)
    }

    /// Whether every bit is set, which is -1 if signed.
    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    /// Whether the top bit is set.
    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.bit(self.width - 1)
    }

    /// Whether the sign bit is set, and no other.
    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.count_ones() == 1
    }

    /// Whether every bit but the sign is set.
    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() + 1 == self.width
    }

    /// The number of bits that are set.
    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Small(bits) => bits.count_ones(),
            Bits::Big(bits) => bits.count_ones() as u32,
        }
    }

    /// Counted within the width, so zero gives the width.
    pub fn leading_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Small(bits) => self.width - (64 - bits.leading_zeros()),
            Bits::Big(bits) => self.width - bits.bits() as u32,
        }
    }

    /// The clear bits below the lowest set one; zero gives the width.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Small(bits) => bits.trailing_zeros().min(self.width),
            Bits::Big(bits) => bits.trailing_zeros().map_or(self.width, |zeros| zeros as u32),
        }
    }

    /// Truncates, or extends with the sign or with zeros.
    pub fn resize(&self, width: u32, signed: bool) -> Self {
        self.small(signed).map_or_else(|| Self::wrap(width, self.big(signed)), |value| Self::from_i128(width, value))
    }

    fn combine(
        &self,
        rhs: &Self,
        signed: bool,
        small: fn(i128, i128) -> i128,
        big: fn(BigInt, BigInt) -> BigInt,
    ) -> Self {
        assert_eq!(self.width, rhs.width, "integer constants of different widths are combined");
        match (self.small(signed), rhs.small(signed)) {
            (Some(a), Some(b)) => Self::from_i128(self.width, small(a, b)),
            _ => Self::wrap(self.width, big(self.big(signed), rhs.big(signed))),
        }
    }

    /// The sum, wrapping on overflow.
    pub fn add(&self, rhs: &Self) -> Self {
        self.combine(rhs, false, |a, b| a + b, |a, b| a + b)
    }

    /// The difference, wrapping on overflow.
    pub fn sub(&self, rhs: &Self) -> Self {
        self.combine(rhs, false, |a, b| a - b, |a, b| a - b)
    }

    /// The product, wrapping on overflow.
    pub fn mul(&self, rhs: &Self) -> Self {
        self.combine(rhs, false, i128::wrapping_mul, |a, b| a * b)
    }

    /// The quotient, rounded towards zero. None for a zero divisor and for signed overflow.
    pub fn div(&self, rhs: &Self, signed: bool) -> Option<Self> {
        let undefined = rhs.is_zero() || (signed && self.is_signed_min() && rhs.is_all_ones());
        (!undefined).then(|| self.combine(rhs, signed, |a, b| a / b, |a, b| a / b))
    }

    /// The remainder, with the dividend's sign. None for a zero divisor.
    pub fn rem(&self, rhs: &Self, signed: bool) -> Option<Self> {
        (!rhs.is_zero()).then(|| self.combine(rhs, signed, |a, b| a % b, |a, b| a % b))
    }

    /// The bits that are set in both.
    pub fn and(&self, rhs: &Self) -> Self {
        self.combine(rhs, false, |a, b| a & b, |a, b| a & b)
    }

    /// The bits that are set in either.
    pub fn or(&self, rhs: &Self) -> Self {
        self.combine(rhs, false, |a, b| a | b, |a, b| a | b)
    }

    /// The bits that are set in exactly one.
    pub fn xor(&self, rhs: &Self) -> Self {
        self.combine(rhs, false, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// Flips every bit within the width.
    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.width))
    }

    /// The two's complement; the most negative value gives itself.
    pub fn neg(&self) -> Self {
        Self::zero(self.width).sub(self)
    }

    /// Shifts left; by the width or more gives zero.
    pub fn shl(&self, amount: u32) -> Self {
        match &self.bits {
            Bits::Small(bits) => Self::from_u64(self.width, bits.checked_shl(amount).unwrap_or(0)),
            Bits::Big(bits) if bits.is_zero() || amount >= self.width => Self::zero(self.width),
            Bits::Big(_) => Self::wrap(self.width, self.big(false) << amount),
        }
    }

    /// Shifts right, filling with the sign or with zeros.
    pub fn shr(&self, amount: u32, signed: bool) -> Self {
        match self.small(signed) {
            Some(value) => Self::from_i128(self.width, value >> amount.min(127)),
            None => Self::wrap(self.width, self.big(signed) >> amount),
        }
    }

    /// Orders the two as two's complement numbers if `signed`, and as unsigned ones otherwise.
    pub fn compare(&self, rhs: &Self, signed: bool) -> Ordering {
        match (self.small(signed), rhs.small(signed)) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self.big(signed).cmp(&rhs.big(signed)),
        }
    }
}
