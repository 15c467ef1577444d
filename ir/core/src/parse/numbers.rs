//! Number literals, and their values in a given type.

use super::Parser;
use crate::num::MAX_DECIMAL_DIGITS;
use crate::{ApInt, Attr, DYNAMIC, Float, FloatKind, Result, Signedness, Type, TypeKind};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Decimal,
    Hexadecimal,
    Float,
}

/// A literal whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    position: usize,
    negative: bool,
    form: Form,
    /// Without the sign and the `0x`.
    digits: &'a str,
}

impl Number<'_> {
    pub fn default_type(self) -> Type {
        if self.form == Form::Float { Type::F64 } else { Type::I64 }
    }

    fn radix(self) -> u32 {
        if self.form == Form::Hexadecimal { 16 } else { 10 }
    }
}

/// The byte that two hexadecimal digits spell. Arithmetic rather than a table, so that a loop of it is vectorised.
#[inline]
pub(crate) fn hex_pair(high: u8, low: u8) -> u8 {
    let digit = |byte: u8| (byte & 15) + 9 * (byte >> 6);
    digit(high) << 4 | digit(low)
}

impl<'a> Parser<'a> {
    /// Whether a number is next.
    pub fn at_integer(&self) -> bool {
        self.peek().is_ascii_digit() || self.at("-")
    }

    #[inline]
    pub(super) fn number(&mut self) -> Result<Number<'a>> {
        let position = self.position;
        let negative = self.eat("-");
        let digits_from = |from| self.scan(from, |byte| byte.is_ascii_digit());
        let (mut start, mut end, mut form) = (self.position, digits_from(self.position), Form::Decimal);
        if end == start {
            return Err(self.expected("a number"));
        }
        if &self.text[start..end] == "0" && self.byte_at(end) == b'x' && self.byte_at(end + 1).is_ascii_hexdigit() {
            (start, end, form) = (end + 1, self.scan(end + 1, |byte| byte.is_ascii_hexdigit()), Form::Hexadecimal);
        } else if self.byte_at(end) == b'.' {
            (end, form) = (digits_from(end + 1), Form::Float);
            let exponent = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
            if matches!(self.byte_at(end), b'e' | b'E') && self.byte_at(exponent).is_ascii_digit() {
                end = digits_from(exponent);
            }
        }
        self.seek(end);
        Ok(Number { position, negative, form, digits: &self.text[start..end] })
    }

    /// Reads an integer that fits in an `i64`.
    pub fn integer(&mut self) -> Result<i64> {
        self.integer_as("64 bits")
    }

    /// Reads an integer that fits in `T`; `range` describes that type in the error.
    pub fn integer_as<T: TryFrom<i128>>(&mut self, range: &str) -> Result<T> {
        if !self.at_integer() {
            return Err(self.expected("an integer"));
        }
        let number = self.number()?;
        if number.form == Form::Float {
            return Err(self.error_at(number.position, "expected an integer, found a float"));
        }
        let value = i128::from_str_radix(number.digits, number.radix()).ok();
        let value = value.and_then(|value| T::try_from(if number.negative { -value } else { value }).ok());
        value.ok_or_else(|| self.error_at(number.position, format!("this integer does not fit in {range}")))
    }

    /// Reads an integer, or `?` for [`DYNAMIC`].
    pub fn integer_or_dynamic(&mut self) -> Result<i64> {
        let start = self.position;
        if self.eat("?") {
            return Ok(DYNAMIC);
        }
        Some(self.integer()?)
            .filter(|&value| value != DYNAMIC)
            .ok_or_else(|| self.error_at(start, "this integer is too small"))
    }

    pub(super) fn int_value(&self, number: Number, ty: Type) -> Result<ApInt> {
        let fail = |problem: &str| Err(self.error_at(number.position, format!("{problem} '{}'", ty.display(self.ctx))));
        let (width, signedness) = match *ty.kind(self.ctx) {
            TypeKind::Int(width, signedness) => (width, signedness),
            TypeKind::Index => (64, Signedness::Signed),
            _ => return fail("a number cannot have the type"),
        };
        if number.form == Form::Float {
            return fail("a float literal cannot have the type");
        }
        if number.form == Form::Decimal && number.digits.len() > MAX_DECIMAL_DIGITS {
            let message = format!("this integer has more than the limit of {MAX_DECIMAL_DIGITS} digits");
            return Err(self.error_at(number.position, message).with_help("write it in hexadecimal"));
        }
        let Some(magnitude) = ApInt::from_digits(width, number.digits, number.radix()) else {
            return fail("this integer does not fit in");
        };
        let negative = number.negative && !magnitude.is_zero();
        let value = if negative { magnitude.neg() } else { magnitude };
        let fits = match signedness {
            Signedness::Signed => value.is_negative() == negative,
            Signedness::Unsigned => !negative,
            Signedness::Signless => value.is_negative() || !negative,
        };
        if fits { Ok(value) } else { fail("this integer does not fit in") }
    }

    #[inline]
    pub(super) fn float_value(&self, number: Number, kind: FloatKind) -> Result<Float> {
        let error = |message: String| self.error_at(number.position, message);
        match number.form {
            Form::Float => {
                let value: f64 = number.digits.parse().map_err(|_| error("this is not a valid float".into()))?;
                Ok(Float::from_f64(kind, if number.negative { -value } else { value }))
            }
            Form::Decimal => Err(error(format!("a constant of type '{}' needs a decimal point", kind.name()))
                .with_help(format!("write {}.0", number.digits))),
            Form::Hexadecimal if number.negative => Err(error("the bits of a float cannot have a minus sign".into())),
            Form::Hexadecimal => {
                let bits = ApInt::from_digits(kind.width(), number.digits, 16).and_then(|bits| bits.to_u128());
                let bits = bits.ok_or_else(|| error(format!("these bits do not fit in '{}'", kind.name())))?;
                Ok(Float::from_bits(kind, bits))
            }
        }
    }

    pub(super) fn number_attr(&self, number: Number, ty: Type) -> Result<Attr> {
        Ok(match ty.float_kind(self.ctx) {
            Some(kind) => self.ctx.ap_float(self.float_value(number, kind)?),
            None => self.ctx.ap_int(ty, self.int_value(number, ty)?),
        })
    }

    /// Reads `"0x..."` and returns the bytes that it spells.
    pub(super) fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.position;
        let text = self.string_bytes()?;
        let valid = |digits: &[u8]| {
            digits.iter().fold(digits.len().is_multiple_of(2), |valid, byte| valid & byte.is_ascii_hexdigit())
        };
        match text.strip_prefix(b"0x").filter(|digits| valid(digits)) {
            Some(digits) => Ok(digits.as_chunks().0.iter().map(|&[high, low]| hex_pair(high, low)).collect()),
            None => Err(self.error_at(start, "expected a string of \"0x\" and pairs of hexadecimal digits")),
        }
    }
}
