//! Integer and float literals.

use terrace_ir::{ApInt, Float, FloatKind};

/// A literal that is too wide for its type loses its high bits, as in LLVM.
pub(super) fn integer(text: &str, width: u32) -> Option<ApInt> {
    if let Ok(small) = text.parse::<i64>() {
        return Some(ApInt::from_i64(width, small));
    }
    let (digits, radix) = match text.as_bytes() {
        b"true" | b"false" => return (width == 1).then(|| ApInt::from_bool(text == "true")),
        [b'u' | b's', b'0', b'x', ..] => (&text[3..], 16),
        _ => (text.strip_prefix('-').unwrap_or(text), 10),
    };
    if !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let magnitude = ApInt::from_digits(width.max(128), digits, radix)?;
    Some(match text.as_bytes()[0] {
        b'-' => magnitude.neg().resize(width, false),
        // The highest bit that is set is the sign.
        b's' => magnitude.resize((magnitude.width() - magnitude.leading_zeros()).max(1), false).resize(width, true),
        _ => magnitude.resize(width, false),
    })
}

/// None unless the type holds the literal exactly. Decimals and plain `0x` digits are those of a `double`.
pub(super) fn float(text: &str, kind: FloatKind) -> Option<Float> {
    let Some(hex) = text.strip_prefix("0x") else {
        return narrow(text.parse().ok().filter(|_| text.contains('.'))?, kind);
    };
    let bits = |digits: &str, most: usize| u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= most);
    let bits = match (hex.split_at_checked(1)?, kind) {
        (("H", digits), FloatKind::F16) | (("R", digits), FloatKind::BF16) => bits(digits, 4)?,
        (("K", digits), FloatKind::F80) => bits(digits, 20)?,
        // The low half is written first.
        (("L", digits), FloatKind::F128) => bits(digits, 32)?.rotate_left(64),
        _ => return narrow(f64::from_bits(bits(hex, 16)? as u64), kind),
    };
    Some(Float::from_bits(kind, bits))
}

fn narrow(value: f64, kind: FloatKind) -> Option<Float> {
    let (bits, width) = (value.to_bits(), kind.width());
    if kind == FloatKind::F64 {
        return Some(Float::from_bits(kind, bits.into()));
    }
    if value.is_nan() && width < 64 {
        // Converting would make a signalling NaN quiet, so move the payload by hand.
        let fraction = kind.precision() - 1;
        let exponent = (1 << (width - 1)) - (1 << fraction);
        let narrowed = (bits >> 63) << (width - 1) | exponent | (bits << 12) >> (64 - fraction);
        return (bits << (12 + fraction) == 0).then(|| Float::from_bits(kind, narrowed.into()));
    }
    let (converted, is_exact) = Float::from_bits(FloatKind::F64, bits.into()).convert(kind);
    is_exact.then_some(converted)
}
