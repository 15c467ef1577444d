//! What `vector.print` lowers to.

use std::ffi::{CStr, c_char};

use half::{bf16, f16};

use crate::format::{Print, Sink, wide_integer};
use crate::host::streams::Stream;

fn print(value: impl Print) {
    Stream::Output.write(|out| value.print(out));
}

builtins! {
    fn printI64(value: i64) { print(value) }
    fn printU64(value: u64) { print(value) }
    fn printF32(value: f32) { print(value) }
    fn printF64(value: f64) { print(value) }
    // The halves come as their bits. Callers need not extend them, so the upper bits are ignored.
    fn printF16(bits: u32) { print(f16::from_bits(bits as u16)) }
    fn printBF16(bits: u32) { print(bf16::from_bits(bits as u16)) }
    fn printOpen() { Stream::Output.put(b"( ") }
    fn printClose() { Stream::Output.put(b" )") }
    fn printComma() { Stream::Output.put(b", ") }
    fn printNewline() { Stream::Output.put(b"\n") }

    fn printString(text: *const c_char) {
        // SAFETY: the program passes a C string.
        Stream::Output.put(unsafe { CStr::from_ptr(text) }.to_bytes());
    }

    fn printFlops(flops: f64) {
        Stream::Error.put(format!("{:.6} GFLOPS\n", flops / 1e9).as_bytes());
    }

    /// Prints in decimal the integer in the low `bits` bits of `words`, least significant word first.
    fn terrace_print_int(words: *const u64, bits: u64, signed: u64) {
        // SAFETY: the program passes as many words as the width needs.
        let words = unsafe { std::slice::from_raw_parts(words, bits.div_ceil(64) as usize) };
        Stream::Output.put(wide_integer(words, bits, signed != 0).to_string().as_bytes());
    }
}
