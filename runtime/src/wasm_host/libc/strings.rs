//! `string.h`.

use std::cell::Cell;
use std::ptr::null;

use super::{bytes, put_string, string, string_within};
use crate::host::heap;

thread_local!(static NEXT_TOKEN: Cell<*mut u8> = const { Cell::new(std::ptr::null_mut()) });

builtins! {
    fn memcpy(target: *mut u8, source: *const u8, length: u64) -> *mut u8 { copy(target, source, length) }
    fn memmove(target: *mut u8, source: *const u8, length: u64) -> *mut u8 { copy(target, source, length) }
    fn memcmp(a: *const u8, b: *const u8, length: u64) -> i32 { compare(bytes(a, length), bytes(b, length)) }
    fn bcmp(a: *const u8, b: *const u8, length: u64) -> i32 { compare(bytes(a, length), bytes(b, length)) }
    fn bzero(target: *mut u8, length: u64) { bytes(target, length).fill(0) }

    fn memset(target: *mut u8, byte: i32, length: u64) -> *mut u8 {
        bytes(target, length).fill(byte as u8);
        target
    }

    fn memchr(start: *const u8, byte: i32, length: u64) -> *const u8 {
        let mut addresses = (0..length).map(|index| start.wrapping_add(index as usize));
        addresses.find(|&address| bytes(address, 1)[0] == byte as u8).unwrap_or(null())
    }

    fn strlen(text: *const u8) -> u64 { string(text).len() as u64 }
    fn strnlen(text: *const u8, most: u64) -> u64 { string_within(text, most).len() as u64 }
    fn strcmp(a: *const u8, b: *const u8) -> i32 { compare(string(a), string(b)) }
    fn strncmp(a: *const u8, b: *const u8, most: u64) -> i32 { compare(string_within(a, most), string_within(b, most)) }
    fn strcasecmp(a: *const u8, b: *const u8) -> i32 {
        compare(&string(a).to_ascii_lowercase(), &string(b).to_ascii_lowercase())
    }

    fn strcpy(target: *mut u8, source: *const u8) -> *mut u8 { append(target, 0, string(source)) }
    fn stpcpy(target: *mut u8, source: *const u8) -> *mut u8 {
        append(target, 0, string(source)).wrapping_add(string(source).len())
    }
    fn strcat(target: *mut u8, source: *const u8) -> *mut u8 { append(target, string(target).len(), string(source)) }
    fn strncat(target: *mut u8, source: *const u8, most: u64) -> *mut u8 {
        append(target, string(target).len(), string_within(source, most))
    }

    fn strncpy(target: *mut u8, source: *const u8, length: u64) -> *mut u8 {
        let text = string_within(source, length);
        let (copied, rest) = bytes(target, length).split_at_mut(text.len());
        copied.copy_from_slice(text);
        rest.fill(0);
        target
    }

    fn strdup(text: *const u8) -> *mut u8 { duplicate(string(text)) }
    fn strndup(text: *const u8, most: u64) -> *mut u8 { duplicate(string_within(text, most)) }

    fn strchr(text: *const u8, byte: i32) -> *const u8 { address(terminated(text).iter().find(|&&b| b == byte as u8)) }
    fn strrchr(text: *const u8, byte: i32) -> *const u8 { address(terminated(text).iter().rfind(|&&b| b == byte as u8)) }
    fn strpbrk(text: *const u8, set: *const u8) -> *const u8 { address(string(text).get(span(text, set, false))) }
    fn strspn(text: *const u8, set: *const u8) -> u64 { span(text, set, true) as u64 }
    fn strcspn(text: *const u8, set: *const u8) -> u64 { span(text, set, false) as u64 }

    fn strstr(text: *const u8, part: *const u8) -> *const u8 {
        let (text, part) = (terminated(text), string(part));
        address((0..text.len()).find(|&start| text[start..].starts_with(part)).map(|start| &text[start]))
    }

    fn strtok(text: *mut u8, separators: *const u8) -> *const u8 {
        let rest = if text.is_null() { NEXT_TOKEN.get() } else { text };
        let start = rest.wrapping_add(span(rest, separators, true));
        let end = start.wrapping_add(span(start, separators, false));
        NEXT_TOKEN.set(end.wrapping_add(usize::from(std::mem::take(&mut bytes(end, 1)[0]) != 0)));
        if start == end { null() } else { start }
    }
}

fn copy(target: *mut u8, source: *const u8, length: u64) -> *mut u8 {
    let [to, from] = [target.cast_const(), source].map(|start| bytes(start, length).as_mut_ptr());
    // SAFETY: the program passes two buffers of this length.
    unsafe { to.copy_from(from, length as usize) };
    target
}

/// The difference of the first bytes that differ. The shorter goes on with a zero.
fn compare(a: &[u8], b: &[u8]) -> i32 {
    let pairs = a.iter().chain(&[0]).zip(b.iter().chain(&[0]));
    pairs.map(|(&a, &b)| i32::from(a) - i32::from(b)).find(|&difference| difference != 0).unwrap_or(0)
}

fn append(target: *mut u8, start: usize, text: &[u8]) -> *mut u8 {
    put_string(target.wrapping_add(start), text);
    target
}

fn duplicate(text: &[u8]) -> *mut u8 {
    append(heap::allocate(text.len() as u64 + 1).cast(), 0, text)
}

fn terminated<'a>(text: *const u8) -> &'a [u8] {
    bytes(text, string(text).len() as u64 + 1)
}

fn address(byte: Option<&u8>) -> *const u8 {
    byte.map_or(null(), std::ptr::from_ref)
}

/// How many bytes at the start are in the set, or outside it.
fn span(text: *const u8, set: *const u8, inside: bool) -> usize {
    let (all, set) = ((0..).map(|index| bytes(text.wrapping_add(index), 1)[0]), string(set));
    all.take_while(|byte| *byte != 0 && set.contains(byte) == inside).count()
}
