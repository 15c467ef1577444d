//! Dropping a compiled module gives everything back. The test is alone in its process, since it counts all of its memory.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use terrace::jit::{Module, Options};

static HELD: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it only counts what it passes on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Code, and the buffers that it allocates, are not Rust's.
fn mapped_pages() -> usize {
    std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn rounds_of_compiling_calling_and_dropping_do_not_grow_memory() {
    let text = "func.func @f(%x: f32) -> tensor<500000xf32> {
      %all = tensor.splat %x : tensor<500000xf32>
      return %all : tensor<500000xf32>
    }";
    let (ctx, registry) = (terrace::context(), terrace::passes::Registry::new());
    let parsed = terrace::parse(&ctx, "splat.mlir", text).unwrap();
    let rounds = |count: usize| {
        for _ in 0..count {
            let module = Module::compile(&ctx, &registry, parsed.clone(), Options::default()).unwrap();
            // SAFETY: the function stays within its tensor.
            let all: Vec<f32> = unsafe { module.function("f").unwrap().call((2f32,)) }.unwrap();
            assert_eq!(all[499_999], 2.0);
        }
        (HELD.load(Relaxed), mapped_pages())
    };
    let ((bytes, pages), (later_bytes, later_pages)) = (rounds(5), rounds(40));
    // The thread pool's queues come and go by a few kilobytes.
    assert!(later_bytes < bytes + 16_000, "from {bytes} to {later_bytes} bytes");
    // One module's code takes 256 pages, and one result nearly twice as many.
    assert!(later_pages < pages + 2000, "from {pages} to {later_pages} pages");
}
