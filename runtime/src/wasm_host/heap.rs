//! The program's heap, on top of Rust's.
//!
//! Running out is a fault, where C returns null: a lowered `memref.alloc` does not check, and with memory this small an
//! access far from null would land in something else.

use std::alloc::{self, Layout};
use std::ffi::c_void;

use super::PAGE_BYTES;
use super::guard::raise;
use crate::Fault;

/// What lies before each allocation.
#[repr(C, align(16))]
struct Header {
    size: usize,
    /// Also the distance from the start of Rust's allocation.
    alignment: usize,
    /// The allocation's address mixed with [`SEAL`], while it is live.
    seal: u64,
}

const SEAL: u64 = 0x9e37_79b9_7f4a_7c15;

fn header(memory: *mut c_void) -> *mut Header {
    memory.cast::<Header>().wrapping_sub(1)
}

pub(super) fn exhausted(size: u64) -> ! {
    raise(Fault::new(format!("the program ran out of memory when it asked for {size} bytes")))
}

fn layout(alignment: u64, size: u64) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(alignment)?.try_into().ok()?, alignment.try_into().ok()?).ok()
}

pub(super) fn is_live(memory: *mut c_void) -> bool {
    let (address, pages) = (memory as usize, std::arch::wasm32::memory_size::<0>());
    let is_readable = address >= size_of::<Header>() && address.is_multiple_of(16) && address / PAGE_BYTES <= pages;
    // SAFETY: all of an instance's memory can be read.
    is_readable && unsafe { (*header(memory)).seal } == address as u64 ^ SEAL
}

fn live_size(memory: *mut c_void) -> usize {
    if !is_live(memory) {
        raise(Fault::new("the program corrupted the heap, by freeing what it should not or writing out of bounds"));
    }
    // SAFETY: a live allocation has a header.
    unsafe { (*header(memory)).size }
}

pub(crate) fn allocate(size: u64) -> *mut c_void {
    allocate_aligned(1, size)
}

pub(crate) fn allocate_zeroed(count: u64, size: u64) -> *mut c_void {
    let memory = allocate(count.saturating_mul(size));
    // SAFETY: that many bytes were just allocated.
    unsafe { memory.write_bytes(0, (count * size) as usize) };
    memory
}

pub(crate) fn allocate_aligned(alignment: u64, size: u64) -> *mut c_void {
    let alignment = alignment.max(size_of::<Header>() as u64);
    if !alignment.is_power_of_two() {
        return std::ptr::null_mut();
    }
    // SAFETY: the layout is not empty, and has room for a header before the aligned memory.
    unsafe {
        let start = layout(alignment, size).map(|layout| alloc::alloc(layout)).filter(|start| !start.is_null());
        let memory = start.unwrap_or_else(|| exhausted(size)).add(alignment as usize).cast::<c_void>();
        header(memory).write(Header { size: size as usize, alignment: alignment as usize, seal: memory as u64 ^ SEAL });
        memory
    }
}

pub(crate) fn resize(memory: *mut c_void, size: u64) -> *mut c_void {
    if memory.is_null() {
        return allocate(size);
    }
    let (kept, resized) = (live_size(memory), allocate(size));
    // SAFETY: both are live, and have at least this many bytes.
    unsafe { resized.copy_from(memory, kept.min(size as usize)) };
    release(memory);
    resized
}

pub(crate) fn release(memory: *mut c_void) {
    if memory.is_null() {
        return;
    }
    let size = live_size(memory);
    // SAFETY: the header says how the live allocation was made.
    unsafe {
        let alignment = (*header(memory)).alignment;
        (&raw mut (*header(memory)).seal).write_volatile(0);
        alloc::dealloc(
            memory.cast::<u8>().sub(alignment),
            Layout::from_size_align_unchecked(size + alignment, alignment),
        );
    }
}
