//! Allocating, copying and sorting memory.

use std::cmp::Ordering;
use std::ffi::c_void;

use crate::host::heap::{allocate, allocate_aligned, allocate_zeroed, release, resize};
use crate::host::storage::{self, ThreadLocal};
use crate::memref::{Descriptor, Unranked, View};

builtins! {
    fn malloc(size: u64) -> *mut c_void { allocate(size) }
    fn calloc(count: u64, size: u64) -> *mut c_void { allocate_zeroed(count, size) }
    fn realloc(memory: *mut c_void, size: u64) -> *mut c_void { resize(memory, size) }

    fn free(memory: *mut c_void) { release(memory) }
    fn mlirFree(memory: *mut c_void) { release(memory) }
    fn mlirAlignedFree(memory: *mut c_void) { release(memory) }
    fn _mlir_memref_to_llvm_free(memory: *mut c_void) { release(memory) }

    fn aligned_alloc(alignment: u64, size: u64) -> *mut c_void { allocate_aligned(alignment, size) }
    fn mlirAlloc(size: u64) -> *mut c_void { allocate(size) }
    fn mlirAlignedAlloc(alignment: u64, size: u64) -> *mut c_void { allocate_aligned(alignment, size) }
    fn _mlir_memref_to_llvm_alloc(size: u64) -> *mut c_void { allocate(size) }
    fn _mlir_memref_to_llvm_aligned_alloc(alignment: u64, size: u64) -> *mut c_void { allocate_aligned(alignment, size) }

    fn memrefCopy(element_size: i64, source: *const Unranked, target: *const Unranked) {
        // SAFETY: the program passes two memrefs of one shape, with elements of this size.
        unsafe { copy(element_size as usize, View::unranked(source), View::unranked(target)) }
    }

    fn _mlir_ciface_stdSortI64(count: u64, memref: *const Descriptor) {
        // SAFETY: the program passes a contiguous memref with this many elements.
        unsafe { sort(count, memref, i64::cmp) }
    }

    fn _mlir_ciface_stdSortF32(count: u64, memref: *const Descriptor) {
        // SAFETY: the program passes a contiguous memref with this many elements.
        unsafe { sort(count, memref, f32::total_cmp) }
    }

    fn _mlir_ciface_stdSortF64(count: u64, memref: *const Descriptor) {
        // SAFETY: the program passes a contiguous memref with this many elements.
        unsafe { sort(count, memref, f64::total_cmp) }
    }

    /// A dynamic `alloca`, for back ends whose frames have a fixed size.
    fn terrace_stack_allocate(size: u64, alignment: u64) -> *mut u8 { storage::allocate(size, alignment) }
    fn terrace_stack_save() -> u64 { storage::stack_depth() }
    fn terrace_stack_restore(depth: u64) { storage::set_stack_depth(depth) }

    /// This thread's copy of a thread-local global.
    fn terrace_thread_local(variable: *const ThreadLocal) -> *mut u8 {
        // SAFETY: the back end lays the variable out as `ThreadLocal` says.
        unsafe { storage::thread_local(&*variable) }
    }
}

unsafe fn copy<'a>(element_size: usize, mut source: View<'a>, mut target: View<'a>) {
    // Innermost dimensions that are contiguous on both sides move as one run.
    let mut run = 1;
    while let [outer @ .., size] = source.sizes
        && (source.strides[outer.len()], target.strides[outer.len()]) == (run, run)
    {
        run *= size;
        (source.sizes, target.sizes) = (outer, outer);
    }
    source.for_each_pair(&target, &mut |from, to| {
        let (from, to) = (source.address(from, element_size), target.address(to, element_size));
        // SAFETY: both views hold a whole run at these offsets. The constant sizes compile to single moves.
        unsafe {
            match run as usize * element_size {
                4 => from.copy_to(to, 4),
                8 => from.copy_to(to, 8),
                bytes => from.copy_to(to, bytes),
            }
        }
    });
}

/// The first `count` elements of a contiguous memref of rank 1.
pub(super) unsafe fn elements<'a, T>(count: u64, memref: *const Descriptor) -> &'a mut [T] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: the caller vouches for the memref and its length.
    unsafe {
        let view = View::ranked(1, memref);
        std::slice::from_raw_parts_mut(view.address(view.offset, size_of::<T>()).cast(), count as usize)
    }
}

unsafe fn sort<T>(count: u64, memref: *const Descriptor, order: impl FnMut(&T, &T) -> Ordering) {
    // SAFETY: the caller vouches for the memref and its length.
    unsafe { elements(count, memref) }.sort_unstable_by(order);
}
