//! Edits of whole words and lines. Most edits of bytes end at the parser; these often reach the verifier and the passes.

use fastrand::Rng;

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "3", "-1", "-2", "7", "64", "65", "255", "4096", "2147483647", "-2147483648", "4294967296",
    "9223372036854775807", "-9223372036854775807", "-9223372036854775808", "18446744073709551615", "?",
];

#[rustfmt::skip]
const TYPES: &[&str] = &[
    "i0", "i1", "i3", "i8", "i16", "i32", "i64", "i65", "i128", "i200", "si32", "ui8", "index", "f16", "bf16", "f32", "f64",
    "f80", "f128", "f8E4M3FN", "complex<f32>", "vector<f32>", "vector<1xi1>", "vector<2x3xf32>", "vector<[4]xi32>",
    "vector<3xindex>", "tensor<f32>", "tensor<?xi32>", "tensor<*xf32>", "memref<0xf32>", "memref<*xi8>", "!llvm.ptr",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Type,
    /// A name that starts with this sign.
    Signed(char),
    /// An op's name.
    Dotted,
    Keyword,
    Other,
}

/// Cuts a text into pieces that join up again. The sizes in `4x8xf32` are pieces of their own.
fn words(mut text: &str) -> Vec<(Kind, &str)> {
    let mut all: Vec<(Kind, &str)> = Vec::new();
    while let Some(first) = text.chars().next() {
        let end_of = |is_part: fn(char) -> bool| text[1..].find(|c| !is_part(c)).map_or(text.len(), |at| at + 1);
        let in_name = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
        let (kind, end) = match first {
            '0'..='9' => (Kind::Number, end_of(|c| c.is_ascii_digit())),
            '?' => (Kind::Number, 1),
            'x' if all.last().is_some_and(|last| last.0 == Kind::Number) => (Kind::Other, 1),
            '%' | '@' | '^' | '#' | '!' => (Kind::Signed(first), end_of(in_name)),
            'a'..='z' | 'A'..='Z' => match &text[..end_of(in_name)] {
                word if TYPES.contains(&word) => (Kind::Type, word.len()),
                word => (if word.contains('.') { Kind::Dotted } else { Kind::Keyword }, word.len()),
            },
            _ => (Kind::Other, first.len_utf8()),
        };
        all.push((kind, &text[..end]));
        text = &text[end..];
    }
    all
}

/// Puts another word of its kind in the place of one word, or of all that are like it, which keeps types in agreement.
fn replace_word(text: &str, rng: &mut Rng) -> Option<String> {
    let words = words(text);
    let candidates: Vec<_> = (0..words.len()).filter(|&at| words[at].0 != Kind::Other).collect();
    let place = rng.choice(candidates)?;
    let (kind, old) = words[place];
    let new = match kind {
        Kind::Number if rng.u8(..4) > 0 => *rng.choice(NUMBERS)?,
        Kind::Type => *rng.choice(TYPES)?,
        _ => rng.choice(words.iter().filter(|word| word.0 == kind).collect::<Vec<_>>())?.1,
    };
    let everywhere = matches!(kind, Kind::Number | Kind::Type) && rng.u8(..3) > 0;
    let is_replaced = |at: usize| at == place || everywhere && words[at].1 == old;
    Some((0..words.len()).map(|at| if is_replaced(at) { new } else { words[at].1 }).collect())
}

fn edit_lines(text: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let [from, to] = [rng.choice(0..lines.len())?, rng.usize(..lines.len())];
    match rng.u8(..3) {
        0 => drop(lines.remove(from)),
        1 => lines.insert(to, lines[from]),
        _ => lines.swap(from, to),
    }
    Some(lines.join("\n"))
}

/// For `fuzz_mutator!`. One edit in five is libFuzzer's own.
pub fn text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let edited = std::str::from_utf8(&data[..size]).ok().and_then(|text| match rng.u8(..5) {
        0 => None,
        1 => edit_lines(text, &mut rng),
        _ => replace_word(text, &mut rng),
    });
    match edited.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}
