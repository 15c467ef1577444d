//! The functions that the driver gives to kernels.

use std::ffi::CString;

use cudarc::driver::sys::CUresult::{CUDA_ERROR_ASSERT, CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_NOT_FOUND};

use crate::Outcome;
use crate::memory::{Space, from_bytes};
use crate::thread::{Surroundings, Thread};

/// Reads a number of so many bytes from a generic address.
type Read<'a> = dyn FnMut(u64, usize) -> Outcome<u64> + 'a;

pub fn call(name: &str, arguments: &[u64], thread: &mut Thread<'_>, around: &mut Surroundings<'_>) -> Outcome<u64> {
    let mut read = |address, bytes| thread.memory(around, Space::Generic, address, bytes).map(|it| from_bytes(it));
    match (name, arguments) {
        ("vprintf", &[format, values]) => print(&string(&mut read, format)?, values, &mut read),
        ("__assertfail", &[message, file, line, ..]) => {
            eprintln!("{}:{line}: Assertion `{}` failed.", string(&mut read, file)?, string(&mut read, message)?);
            Err(CUDA_ERROR_ASSERT)
        }
        ("malloc", &[bytes]) => Ok(around.global.allocate(bytes as usize).unwrap_or(0)),
        ("free", &[address]) => {
            (address == 0 || around.global.free(address)).then_some(0).ok_or(CUDA_ERROR_ILLEGAL_ADDRESS)
        }
        _ => Err(CUDA_ERROR_NOT_FOUND),
    }
}

fn string(read: &mut Read<'_>, start: u64) -> Outcome<String> {
    let bytes = (start..).map(|address| read(address, 1).map(|byte| byte as u8)).take_while(|byte| *byte != Ok(0));
    Ok(String::from_utf8_lossy(&bytes.collect::<Outcome<Vec<_>>>()?).into_owned())
}

/// As the driver does, this leaves the formatting to the host's C library. Returns how many values it read.
#[allow(unsafe_code)]
fn print(mut format: &str, mut values: u64, read: &mut Read<'_>) -> Outcome<u64> {
    let (mut count, c_string) = (0, |text: &str| CString::new(text).unwrap_or_default());
    while !format.is_empty() {
        let (plain, rest) = format.split_once('%').unwrap_or((format, ""));
        let end = rest.find(|letter| !"+-#. 0123456789hl".contains(letter)).map_or(0, |at| at + 1);
        let conversion = rest.get(..end).ok_or(CUDA_ERROR_NOT_FOUND)?;
        let mut next = |bytes: usize| {
            values = values.next_multiple_of(bytes as u64) + bytes as u64;
            count += 1;
            read(values - bytes as u64, bytes)
        };
        let piece = c_string(&format!("{plain}{}{conversion}", if end == 0 { "" } else { "%" }));
        // SAFETY: each format has at most one conversion, and is given a value of that kind.
        unsafe {
            match conversion.chars().last() {
                None | Some('%') => libc::printf(piece.as_ptr(), 0),
                Some('a' | 'e' | 'f' | 'g' | 'A' | 'E' | 'G') => libc::printf(piece.as_ptr(), f64::from_bits(next(8)?)),
                Some('c' | 'd' | 'i' | 'o' | 'u' | 'x' | 'X') => {
                    libc::printf(piece.as_ptr(), next(if conversion.contains('l') { 8 } else { 4 })?)
                }
                Some(_) => return Err(CUDA_ERROR_NOT_FOUND),
            };
        }
        format = &rest[end..];
    }
    Ok(count)
}
