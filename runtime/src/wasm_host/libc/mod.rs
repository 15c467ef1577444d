//! The usual parts of libc and libm, with the types that they have on x86-64 Linux: `long` and `size_t` have 64 bits,
//! and so has a pointer in memory.
//!
//! Every address is either memory or a trap in WebAssembly, so the safety of the helpers here means only that a
//! program which passes a wrong pointer harms no more than its own instance.

mod characters;
mod math;
mod numbers;
mod printf;
mod stdio;
mod stdlib;
mod strings;

use std::ffi::CStr;

use super::guard::raise;
use crate::Fault;

/// The runtime's own stack takes this much, from address 0.
const FIRST_ADDRESS: usize = 1 << 20;

pub(crate) fn lookup(name: &str) -> Option<*const u8> {
    let tables = [
        strings::lookup,
        stdio::lookup,
        stdio::variable,
        stdlib::lookup,
        numbers::lookup,
        characters::lookup,
        math::lookup,
        math::plain,
    ];
    tables.iter().find_map(|lookup| lookup(name))
}

fn check(start: *const u8, length: u64) {
    if (start as usize) < FIRST_ADDRESS || length > u64::from(u32::MAX) - start as u64 {
        raise(Fault::new(format!("the program accessed memory that it may not, at address {:#x}", start as usize)));
    }
}

/// The program's bytes at this address.
fn bytes<'a>(start: *const u8, length: u64) -> &'a mut [u8] {
    if length == 0 {
        return &mut [];
    }
    check(start, length);
    // SAFETY: the program passes memory of its own.
    unsafe { std::slice::from_raw_parts_mut(start.cast_mut(), length as usize) }
}

/// The program's C string, without its terminator.
fn string<'a>(start: *const u8) -> &'a [u8] {
    check(start, 1);
    // SAFETY: the program passes a C string.
    unsafe { CStr::from_ptr(start.cast()) }.to_bytes()
}

/// As [`string`], but it reads at most `most` bytes.
fn string_within<'a>(start: *const u8, most: u64) -> &'a [u8] {
    bytes(start, (0..most).find(|&index| bytes(start.wrapping_add(index as usize), 1)[0] == 0).unwrap_or(most))
}

/// Writes the text and a terminator.
fn put_string(target: *mut u8, text: &[u8]) {
    let room = bytes(target, text.len() as u64 + 1);
    room[..text.len()].copy_from_slice(text);
    room[text.len()] = 0;
}

fn load_word(place: *const u8) -> u64 {
    u64::from_le_bytes(bytes(place, 8).try_into().expect("there are eight bytes"))
}

fn store_pointer(place: *mut u8, pointer: *const u8) {
    bytes(place, 8).copy_from_slice(&(pointer as u64).to_le_bytes());
}
