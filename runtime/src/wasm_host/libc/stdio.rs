//! `stdio.h`, for the standard output and the standard error. A `FILE *` is its file descriptor.

use super::printf::format;
use super::{bytes, load_word, put_string, string};
use crate::format::Sink;
use crate::host::loader;
use crate::host::streams::Stream;

const OUTPUT: u64 = Stream::Output as u64;
const ERROR: u64 = Stream::Error as u64;

pub(super) fn variable(name: &str) -> Option<*const u8> {
    static FILES: [u64; 2] = [OUTPUT, ERROR];
    ["stdout", "stderr"].iter().position(|&file| file == name).map(|index| std::ptr::from_ref(&FILES[index]).cast())
}

builtins! {
    fn putchar(byte: i32) -> i32 { put_byte(OUTPUT, byte) }
    fn putc(byte: i32, file: u64) -> i32 { put_byte(file, byte) }
    fn fputc(byte: i32, file: u64) -> i32 { put_byte(file, byte) }
    fn puts(text: *const u8) -> i32 { put(OUTPUT, string(text)) + put(OUTPUT, b"\n") }
    fn fputs(text: *const u8, file: u64) -> i32 { put(file, string(text)).signum() }
    fn write(file: i32, start: *const u8, length: u64) -> i64 { put(file as u64, bytes(start, length)).into() }

    fn fwrite(start: *const u8, size: u64, count: u64, file: u64) -> u64 {
        if put(file, bytes(start, size.saturating_mul(count))) > 0 { count } else { 0 }
    }

    fn fflush(_file: u64) -> i32 {
        loader::flush();
        0
    }

    fn printf(text: *const u8, rest: *const u8) -> i32 { put(OUTPUT, &format(text, rest)) }
    fn fprintf(file: u64, text: *const u8, rest: *const u8) -> i32 { put(file, &format(text, rest)) }
    fn sprintf(target: *mut u8, text: *const u8, rest: *const u8) -> i32 { fit(target, u64::MAX, &format(text, rest)) }
    fn snprintf(target: *mut u8, room: u64, text: *const u8, rest: *const u8) -> i32 {
        fit(target, room, &format(text, rest))
    }

    fn vprintf(text: *const u8, list: *const u8) -> i32 { put(OUTPUT, &format_list(text, list)) }
    fn vfprintf(file: u64, text: *const u8, list: *const u8) -> i32 { put(file, &format_list(text, list)) }
    fn vsprintf(target: *mut u8, text: *const u8, list: *const u8) -> i32 { fit(target, u64::MAX, &format_list(text, list)) }
    fn vsnprintf(target: *mut u8, room: u64, text: *const u8, list: *const u8) -> i32 {
        fit(target, room, &format_list(text, list))
    }
}

/// Returns the length, or -1 for any other file.
fn put(file: u64, text: &[u8]) -> i32 {
    match file {
        OUTPUT => Stream::Output.put(text),
        ERROR => Stream::Error.put(text),
        _ => return -1,
    }
    text.len() as i32
}

fn put_byte(file: u64, byte: i32) -> i32 {
    if put(file, &[byte as u8]) < 0 { -1 } else { byte & 0xff }
}

/// Writes as much as there is room for, and returns the whole length.
fn fit(target: *mut u8, room: u64, text: &[u8]) -> i32 {
    if room > 0 {
        put_string(target, &text[..(room - 1).min(text.len() as u64) as usize]);
    }
    text.len() as i32
}

/// A `va_list` is that of x86-64, with every argument in the area that its second word points to.
fn format_list(text: *const u8, list: *const u8) -> Vec<u8> {
    format(text, load_word(list.wrapping_add(8)) as *const u8)
}
