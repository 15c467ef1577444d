//! The narrow float formats that `rustc_apfloat` cannot describe. Every one of their values is an exact `f64`.

/// What a format does with its special encodings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    /// The top exponent holds the infinities and the NaNs.
    Ieee,
    /// No infinity; all ones is NaN.
    NanAllOnes,
    /// No infinity and no negative zero, whose encoding is NaN.
    NanNegativeZero,
    /// No infinity and no NaN.
    Finite,
}

#[derive(Clone, Copy)]
pub(super) struct Minifloat {
    pub exponent_bits: u32,
    /// A format with none is a pure power of two: it has no sign and no zero either.
    pub mantissa_bits: u32,
    pub bias: i32,
    pub specials: Specials,
}

impl Minifloat {
    fn magnitude_mask(self) -> u32 {
        (1 << (self.exponent_bits + self.mantissa_bits)) - 1
    }

    fn sign_bit(self) -> u32 {
        if self.mantissa_bits == 0 { 0 } else { self.magnitude_mask() + 1 }
    }

    fn largest_finite(self) -> u32 {
        match self.specials {
            Specials::Ieee => self.magnitude_mask() - (1 << self.mantissa_bits),
            Specials::NanAllOnes => self.magnitude_mask() - 1,
            Specials::NanNegativeZero | Specials::Finite => self.magnitude_mask(),
        }
    }

    /// The value of a code without its sign, as if there were no special encodings.
    fn magnitude(self, code: u32) -> f64 {
        let (exponent, mantissa) = (code >> self.mantissa_bits, code & ((1 << self.mantissa_bits) - 1));
        let (exponent, significand) = match exponent {
            0 if self.mantissa_bits > 0 => (1, mantissa),
            _ => (exponent, mantissa | 1 << self.mantissa_bits),
        };
        let power = exponent as i32 - self.bias - self.mantissa_bits as i32;
        f64::from(significand) * f64::from_bits(((power + 1023) as u64) << 52)
    }

    pub fn decode(self, bits: u32) -> f64 {
        let (code, negative) = (bits & self.magnitude_mask(), bits & self.sign_bit() != 0);
        let magnitude = match self.specials {
            Specials::Ieee if code == self.largest_finite() + 1 => f64::INFINITY,
            Specials::NanNegativeZero if code == 0 && negative => f64::NAN,
            _ if code > self.largest_finite() => f64::NAN,
            _ => self.magnitude(code),
        };
        if negative { -magnitude } else { magnitude }
    }

    /// Rounds to nearest, ties to even. Too large a value becomes infinity, else NaN, else the largest one.
    pub fn encode(self, value: f64) -> u32 {
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let nan = match self.specials {
            Specials::Ieee => sign | (self.largest_finite() + 1) | 1 << (self.mantissa_bits - 1),
            Specials::NanAllOnes => sign | self.magnitude_mask(),
            Specials::NanNegativeZero => self.sign_bit(),
            Specials::Finite => 0,
        };
        if value.is_nan() || (value < 0.0 && self.sign_bit() == 0) {
            return nan;
        }
        let overflow = self.largest_finite() + 1;
        // Find the first code whose upper rounding boundary is not below the value.
        let (mut low, mut high) = (0, overflow);
        while low < high {
            let code = low.midpoint(high);
            let boundary = self.magnitude(code).midpoint(self.magnitude(code + 1));
            let tie_rounds_up = code % 2 == 1 || self.mantissa_bits == 0;
            if value.abs() > boundary || (value.abs() == boundary && tie_rounds_up) {
                low = code + 1
            } else {
                high = code
            }
        }
        match self.specials {
            Specials::NanNegativeZero if low == 0 => 0,
            Specials::NanAllOnes | Specials::NanNegativeZero if low == overflow => nan,
            Specials::Finite => sign | low.min(self.largest_finite()),
            _ => sign | low,
        }
    }
}
