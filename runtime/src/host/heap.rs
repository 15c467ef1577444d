//! The program's heap, which is C's.

use std::ffi::c_void;

use super::large_blocks;
use super::signals::in_allocator;

pub(crate) fn allocate(size: u64) -> *mut c_void {
    // SAFETY: any size may be asked for.
    in_allocator(|| large_blocks::take(size as usize, 1, || unsafe { libc::malloc(size as usize) }))
}

pub(crate) fn allocate_zeroed(count: u64, size: u64) -> *mut c_void {
    // SAFETY: any size may be asked for.
    let allocate = || unsafe { libc::calloc(count as usize, size as usize) };
    in_allocator(|| large_blocks::fresh(count.saturating_mul(size) as usize, allocate))
}

pub(crate) fn allocate_aligned(alignment: u64, size: u64) -> *mut c_void {
    let (alignment, size) = ((alignment as usize).max(size_of::<usize>()), size as usize);
    let allocate = || {
        let mut memory = std::ptr::null_mut();
        // SAFETY: `memory` is a place for a pointer, and a failure leaves it null.
        unsafe { libc::posix_memalign(&mut memory, alignment, size) };
        memory
    };
    in_allocator(|| large_blocks::take(size, alignment, allocate))
}

pub(crate) fn resize(memory: *mut c_void, size: u64) -> *mut c_void {
    // SAFETY: this is reached only from the program, which resizes what it allocated.
    in_allocator(|| unsafe { libc::realloc(memory, size as usize) })
}

pub(crate) fn release(memory: *mut c_void) {
    // SAFETY: this is reached only from the program, which frees what it allocated.
    in_allocator(|| unsafe { large_blocks::give_back(memory) });
}
