//! C's format strings.

use super::{load_word, string, string_within};
use crate::Fault;
use crate::host::guard::raise;

/// One conversion's flags, width and precision.
struct Style<'a> {
    flags: &'a [u8],
    /// Negative to pad on the right.
    width: i32,
    precision: Option<usize>,
}

fn take_while<'a>(text: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    text.split_off(..text.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default()
}

fn number(text: &mut &[u8], next: &mut impl FnMut() -> u64) -> i32 {
    if !take_while(text, b"*").is_empty() {
        return next() as i32;
    }
    take_while(text, b"0123456789")
        .iter()
        .fold(0, |sum: i32, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

/// `arguments` has a word for each argument.
pub(super) fn format(text: *const u8, mut arguments: *const u8) -> Vec<u8> {
    let mut next = || {
        arguments = arguments.wrapping_add(8);
        load_word(arguments.wrapping_sub(8))
    };
    let (mut text, mut out) = (string(text), Vec::new());
    while let Some(&byte) = text.split_off_first() {
        if byte != b'%' {
            out.push(byte);
            continue;
        }
        let (flags, width) = (take_while(&mut text, b"-+ #0'"), number(&mut text, &mut next));
        let has_precision = !take_while(&mut text, b".").is_empty();
        let precision = has_precision.then(|| number(&mut text, &mut next).try_into().ok()).flatten();
        let style = Style { flags, width, precision };
        let bits = match take_while(&mut text, b"hljztq") {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            _ => 64,
        };
        match text.split_off_first().copied().unwrap_or(b' ') {
            b'%' => out.push(b'%'),
            b'c' => style.pad(&mut out, "", &[next() as u8], false),
            b's' => match next() as *const u8 {
                start if start.is_null() => style.pad(&mut out, "", b"(null)", false),
                start => {
                    style.pad(&mut out, "", string_within(start, precision.map_or(u64::MAX, |most| most as u64)), false)
                }
            },
            b'p' => match next() {
                0 => style.pad(&mut out, "", b"(nil)", false),
                address => style.pad(&mut out, "0x", format!("{address:x}").as_bytes(), true),
            },
            letter @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X') => style.integer(&mut out, letter, next(), bits),
            letter if b"fFeEgGaA".contains(&letter) => style.float(&mut out, letter, f64::from_bits(next())),
            other => raise(Fault::new(format!(
                "the program printed with '%{}', which is not built in",
                other.escape_ascii()
            ))),
        }
    }
    out
}

impl Style<'_> {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            () if is_negative => "-",
            () if self.has(b'+') => "+",
            () if self.has(b' ') => " ",
            () => "",
        }
    }

    fn pad(&self, out: &mut Vec<u8>, prefix: &str, body: &[u8], may_use_zeros: bool) {
        let room = (self.width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        let [before, zeros, after] = match () {
            () if self.width < 0 || self.has(b'-') => [0, 0, room],
            () if may_use_zeros && self.has(b'0') => [0, room, 0],
            () => [room, 0, 0],
        };
        let fill = std::iter::repeat_n;
        out.extend(fill(b' ', before).chain(prefix.bytes()).chain(fill(b'0', zeros)));
        out.extend(body.iter().copied().chain(fill(b' ', after)));
    }

    fn integer(&self, out: &mut Vec<u8>, letter: u8, word: u64, bits: u32) {
        let (value, signed) = (word << (64 - bits) >> (64 - bits), (word << (64 - bits)) as i64 >> (64 - bits));
        let marked = |prefix| if self.has(b'#') && value != 0 { prefix } else { "" };
        let (prefix, digits) = match letter {
            b'u' => ("", value.to_string()),
            b'o' => ("", format!("{}{value:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{value:x}")),
            b'X' => (marked("0X"), format!("{value:X}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let digits = if value == 0 && !(letter == b'o' && self.has(b'#')) { "" } else { &digits };
        let zeros = "0".repeat(self.precision.unwrap_or(1).saturating_sub(digits.len()));
        self.pad(out, prefix, (zeros + digits).as_bytes(), self.precision.is_none());
    }

    fn float(&self, out: &mut Vec<u8>, letter: u8, value: f64) {
        let mut prefix = self.sign(value.is_sign_negative()).to_owned();
        // Rust formats no more digits than this, and all after the first 1100 are zeros.
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6).min(60_000));
        let fixed = |decimals: usize| (format!("{magnitude:.decimals$}"), String::new());
        let scientific = |decimals: usize| {
            let text = format!("{magnitude:.decimals$e}");
            let (digits, exponent) = crate::format::split_exponent(text.as_bytes());
            ((text[..digits.len()].to_owned(), format!("e{exponent:+03}")), exponent)
        };
        let (mut digits, suffix) = match letter.to_ascii_lowercase() {
            _ if !value.is_finite() => (if value.is_nan() { "nan" } else { "inf" }.to_owned(), String::new()),
            b'f' => fixed(precision),
            b'e' => scientific(precision).0,
            b'a' => {
                prefix.push_str("0x");
                hexadecimal(magnitude, self.precision)
            }
            _ => {
                let decimals = precision.max(1) as i32 - 1;
                let (long, exponent) = scientific(decimals as usize);
                let (mut digits, suffix) =
                    if (-4..=decimals).contains(&exponent) { fixed((decimals - exponent) as usize) } else { long };
                if !self.has(b'#') {
                    digits.truncate(crate::format::without_trailing_zeros(digits.as_bytes()).len());
                }
                (digits, suffix)
            }
        };
        if self.has(b'#') && value.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        digits += &suffix;
        if letter.is_ascii_uppercase() {
            [&mut prefix, &mut digits].into_iter().for_each(|text| text.make_ascii_uppercase());
        }
        self.pad(out, &prefix, digits.as_bytes(), value.is_finite());
    }
}

/// The digits and the exponent of `%a`.
fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    let (biased, fraction) = (magnitude.to_bits() >> 52, magnitude.to_bits() & ((1 << 52) - 1));
    let exponent = if magnitude == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
    let shown = precision.unwrap_or(13usize.saturating_sub(fraction.trailing_zeros() as usize / 4));
    let kept = shown.min(13);
    let scaled = ((biased.min(1) << 52 | fraction) as f64 / (1u64 << (52 - 4 * kept)) as f64).round_ties_even() as u64;
    let mut digits = format!("{scaled:0width$x}", width = kept + 1) + &"0".repeat(shown - kept);
    if shown > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{exponent:+}"))
}
