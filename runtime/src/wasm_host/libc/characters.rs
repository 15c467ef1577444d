//! `ctype.h`, in the C locale. Its macros read tables, which are laid out as glibc's.

use std::sync::LazyLock;

fn is(character: i32, test: fn(&u8) -> bool) -> i32 {
    u8::try_from(character).is_ok_and(|byte| test(&byte)).into()
}

fn changed(character: i32, change: fn(&u8) -> u8) -> i32 {
    u8::try_from(character).map_or(character, |byte| change(&byte).into())
}

pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// In the order of their bits in the table, whose two bytes are swapped.
const CLASSES: [fn(&u8) -> bool; 12] = [
    u8::is_ascii_uppercase,
    u8::is_ascii_lowercase,
    u8::is_ascii_alphabetic,
    u8::is_ascii_digit,
    u8::is_ascii_hexdigit,
    is_space,
    |byte| matches!(byte, b' '..=b'~'),
    u8::is_ascii_graphic,
    |byte| matches!(byte, b' ' | b'\t'),
    u8::is_ascii_control,
    u8::is_ascii_punctuation,
    u8::is_ascii_alphanumeric,
];

/// A pointer to the entry for 0, in a table from -128 to 255.
fn table<T>(entry: impl Fn(i32) -> T) -> u64 {
    Vec::from_iter((-128..256).map(entry)).leak()[128..].as_ptr() as u64
}

static CLASS_BITS: LazyLock<u64> = LazyLock::new(|| {
    table(|c| CLASSES.iter().zip(0..).map(|(&test, bit)| (is(c, test) as u16) << bit).sum::<u16>().swap_bytes())
});
static UPPER: LazyLock<u64> = LazyLock::new(|| table(|c| changed(c, u8::to_ascii_uppercase)));
static LOWER: LazyLock<u64> = LazyLock::new(|| table(|c| changed(c, u8::to_ascii_lowercase)));

builtins! {
    fn isupper(c: i32) -> i32 { is(c, CLASSES[0]) }
    fn islower(c: i32) -> i32 { is(c, CLASSES[1]) }
    fn isalpha(c: i32) -> i32 { is(c, CLASSES[2]) }
    fn isdigit(c: i32) -> i32 { is(c, CLASSES[3]) }
    fn isxdigit(c: i32) -> i32 { is(c, CLASSES[4]) }
    fn isspace(c: i32) -> i32 { is(c, CLASSES[5]) }
    fn isprint(c: i32) -> i32 { is(c, CLASSES[6]) }
    fn isgraph(c: i32) -> i32 { is(c, CLASSES[7]) }
    fn isblank(c: i32) -> i32 { is(c, CLASSES[8]) }
    fn iscntrl(c: i32) -> i32 { is(c, CLASSES[9]) }
    fn ispunct(c: i32) -> i32 { is(c, CLASSES[10]) }
    fn isalnum(c: i32) -> i32 { is(c, CLASSES[11]) }
    fn toupper(c: i32) -> i32 { changed(c, u8::to_ascii_uppercase) }
    fn tolower(c: i32) -> i32 { changed(c, u8::to_ascii_lowercase) }

    fn __ctype_b_loc() -> *const u64 { &*CLASS_BITS }
    fn __ctype_toupper_loc() -> *const u64 { &*UPPER }
    fn __ctype_tolower_loc() -> *const u64 { &*LOWER }
}
