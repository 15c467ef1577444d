//! PTX's types. A value is kept in 64 bits, of which a type reads the lowest.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Unsigned,
    Signed,
    Float,
    BrainFloat,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
    /// Whether a register holds two elements.
    pub is_pair: bool,
}

pub fn low_bits(value: u64, count: u32) -> u64 {
    value & u64::MAX.checked_shr(64 - count).unwrap_or(0)
}

impl Type {
    pub fn parse(word: &str) -> Option<Self> {
        let (word, is_pair) = word.strip_suffix("x2").map_or((word, false), |element| (element, true));
        let (kind, bits) = match word {
            "pred" => (Kind::Unsigned, "1"),
            "bf16" => (Kind::BrainFloat, "16"),
            "tf32" => (Kind::Float, "32"),
            _ => match word.split_at_checked(1)? {
                ("b" | "u", bits) => (Kind::Unsigned, bits),
                ("s", bits) => (Kind::Signed, bits),
                ("f", bits) => (Kind::Float, bits),
                _ => return None,
            },
        };
        Some(Self { kind, bits: bits.parse().ok().filter(|&bits| bits <= 64)?, is_pair })
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::BrainFloat)
    }

    pub fn bytes(self) -> usize {
        (self.bits as usize / 8) << u8::from(self.is_pair)
    }

    pub fn int(self, value: u64) -> i128 {
        let spare = 64 - self.bits;
        if self.kind == Kind::Signed {
            ((value << spare) as i64 >> spare).into()
        } else {
            (value << spare >> spare).into()
        }
    }

    pub fn wrap(self, number: i128) -> u64 {
        self.int(number as u64) as u64
    }

    pub fn saturate(self, number: i128) -> u64 {
        let least = if self.kind == Kind::Signed { -1 << (self.bits - 1) } else { 0 };
        number.clamp(least, least + (1 << self.bits) - 1) as u64
    }

    pub fn float(self, value: u64) -> f64 {
        match (self.kind, self.bits) {
            (Kind::BrainFloat, _) => half::bf16::from_bits(value as u16).into(),
            (_, 16) => half::f16::from_bits(value as u16).into(),
            (_, 32) => f32::from_bits(value as u32).into(),
            _ => f64::from_bits(value),
        }
    }

    /// The nearest value of a float type.
    pub fn round(self, number: f64) -> u64 {
        fn narrow<T: Float>(number: f64) -> u64
        where
            Double: FloatConvert<T>,
        {
            Double::from_bits(number.to_bits().into()).convert(&mut false).value.to_bits() as u64
        }
        match (self.kind, self.bits) {
            (_, 64) => number.to_bits(),
            _ if number.is_nan() => low_bits(u64::MAX, self.bits - 1),
            (_, 32) => (number as f32).to_bits().into(),
            (Kind::BrainFloat, _) => narrow::<BFloat>(number),
            _ => narrow::<Half>(number),
        }
    }

    pub fn round_int(self, number: i128) -> u64 {
        (match (self.kind, self.bits) {
            (Kind::BrainFloat, _) => BFloat::from_i128(number).value.to_bits(),
            (_, 16) => Half::from_i128(number).value.to_bits(),
            (_, 32) => Single::from_i128(number).value.to_bits(),
            _ => Double::from_i128(number).value.to_bits(),
        }) as u64
    }
}
