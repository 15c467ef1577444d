//! What the runtime needs from a Unix process.

pub(crate) mod device;
pub(crate) mod guard;
pub(crate) mod heap;
mod large_blocks;
pub(crate) mod libraries;
pub(crate) mod machine;
pub(crate) mod parallel;
pub(crate) mod signals;
pub(crate) mod storage;
pub(crate) mod streams;
pub(crate) mod threads;

use std::time::{Duration, SystemTime};

pub(crate) use machine::lookup;

const SECOND_STACK_BYTES: u64 = 1 << 30;

pub(crate) fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Reserves zeroed memory, which costs nothing until it is touched.
fn reserve(bytes: usize) -> Option<*mut u8> {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE);
    // SAFETY: a fresh anonymous mapping overlaps nothing.
    let memory = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
    (memory != libc::MAP_FAILED).then_some(memory.cast())
}

/// # Safety
/// The memory is what [`reserve`] returned for this size, and is no longer used.
unsafe fn unreserve(memory: *mut u8, bytes: usize) {
    // SAFETY: the caller vouches for the memory.
    unsafe { libc::munmap(memory.cast(), bytes) };
}
