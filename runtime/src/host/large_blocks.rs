//! Spares large allocations their page faults, which often cost more than what a program then does with the memory.
//!
//! C's allocator hands large blocks back to the system, so some are kept here for the next allocation. They remain C's,
//! and whoever gets one from a program may still `free` it.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

const LEAST_BYTES: usize = 128 << 10;
const MOST_KEPT_BLOCKS: usize = 16;
const MOST_KEPT_BYTES: usize = 256 << 20;

/// The address and the size of each block, the last freed last.
static KEPT: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

fn kept() -> MutexGuard<'static, Vec<(usize, usize)>> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A kept block that is at most half as large again as this, or else what `allocate` gives.
pub(super) fn take(size: usize, alignment: usize, allocate: impl Fn() -> *mut c_void) -> *mut c_void {
    if size < LEAST_BYTES {
        return allocate();
    }
    let mut blocks = kept();
    let fits = |&(address, room): &(usize, usize)| {
        room >= size && room - size <= size / 2 && alignment.is_power_of_two() && address.is_multiple_of(alignment)
    };
    // The last to be freed is the likeliest to be in a cache.
    if let Some(index) = blocks.iter().rposition(fits) {
        return blocks.remove(index).0 as *mut c_void;
    }
    drop(blocks);
    fresh(size, allocate)
}

/// What `allocate` gives, if need be with the room that kept blocks take.
pub(super) fn fresh(size: usize, allocate: impl Fn() -> *mut c_void) -> *mut c_void {
    let mut memory = allocate();
    if memory.is_null() && size > 0 {
        // SAFETY: a kept block is C's, and nothing uses it.
        kept().drain(..).for_each(|(address, _)| unsafe { libc::free(address as *mut c_void) });
        memory = allocate();
    }
    ask_for_huge_pages(memory, size);
    memory
}

/// Frees the block, now or later.
///
/// # Safety
/// As for C's `free`.
pub(super) unsafe fn give_back(memory: *mut c_void) {
    // SAFETY: the caller vouches for the block, and a kept block is C's and unused.
    unsafe {
        let size = usable_size(memory);
        if !(LEAST_BYTES..=MOST_KEPT_BYTES).contains(&size) {
            return libc::free(memory);
        }
        let mut blocks = kept();
        if blocks.iter().any(|&(address, _)| address == memory as usize) {
            // As C's allocator does about a block that is freed twice.
            libc::abort();
        }
        blocks.push((memory as usize, size));
        while blocks.len() > MOST_KEPT_BLOCKS || blocks.iter().map(|&(_, size)| size).sum::<usize>() > MOST_KEPT_BYTES {
            libc::free(blocks.remove(0).0 as *mut c_void);
        }
    }
}

#[cfg(target_os = "linux")]
use libc::malloc_usable_size as usable_size;

/// Other systems keep nothing.
#[cfg(not(target_os = "linux"))]
unsafe fn usable_size(_memory: *mut c_void) -> usize {
    0
}

/// One fault then maps 2 MiB.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn ask_for_huge_pages(memory: *mut c_void, size: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    #[cfg(target_os = "linux")]
    if size >= 2 * HUGE_PAGE && !memory.is_null() {
        // SAFETY: the advice changes no byte. It covers whole pages, since a mapping that is split cannot be resized.
        unsafe {
            let before = memory as usize % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(memory.byte_sub(before), before + usable_size(memory), libc::MADV_HUGEPAGE);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::host::heap::{allocate, allocate_aligned, allocate_zeroed, release};

    #[test]
    fn a_freed_block_is_reused_where_it_fits_and_few_are_kept() {
        let first = allocate(1 << 20);
        // SAFETY: the block has that many bytes.
        unsafe { first.write_bytes(1, 1 << 20) };
        release(first);
        let unfit =
            [allocate(2 << 20), allocate(1 << 19), allocate_zeroed(1, 1 << 20), allocate_aligned(1 << 30, 1 << 20)];
        assert!(!unfit.contains(&first) && kept().len() == 1);
        assert!(allocate(900 << 10) == first && kept().is_empty());

        [first].into_iter().chain(unfit).chain([(); 20].map(|()| allocate(1 << 18))).for_each(release);
        assert_eq!(kept().len(), MOST_KEPT_BLOCKS);
        [(); 3].map(|()| allocate(100 << 20)).into_iter().for_each(release);
        assert_eq!(kept().len(), 2);
        assert!(allocate(1 << 62).is_null() && kept().is_empty());
    }
}
