//! What the runtime needs from a Unix process.

pub(crate) mod guard;
pub(crate) mod libraries;
pub(crate) mod machine;
pub(crate) mod parallel;
pub(crate) mod signals;
pub(crate) mod storage;
pub(crate) mod streams;
pub(crate) mod threads;

/// Reserves zeroed memory, which costs nothing until it is touched.
fn reserve(bytes: usize) -> Option<*mut u8> {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE);
    // SAFETY: a fresh anonymous mapping overlaps nothing.
    let memory = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
    (memory != libc::MAP_FAILED).then_some(memory.cast())
}
