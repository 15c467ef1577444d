//! The `host` of the WebAssembly build: one thread, and a loader in JavaScript in place of a system.
//!
//! Pointers have 32 bits here and 64 in a program. The loader narrows those that a program passes, and this module
//! widens those that it passes back to a program's functions. A fault is a JavaScript exception, which nothing here
//! catches: the loader drops the whole instance.

pub(crate) mod heap;
mod libc;
mod loader;
#[path = "../host/storage.rs"]
pub(crate) mod storage;

use std::time::Duration;

pub(crate) use libc::lookup;

const SECOND_STACK_BYTES: u64 = 256 << 20;
const PAGE_BYTES: usize = 1 << 16;

/// Fresh zeroed memory, outside the heap.
fn reserve(bytes: usize) -> Option<*mut u8> {
    let first_page = std::arch::wasm32::memory_grow::<0>(bytes.div_ceil(PAGE_BYTES));
    Some(first_page.checked_mul(PAGE_BYTES)? as *mut u8)
}

/// Memory cannot shrink, and goes with the instance.
unsafe fn unreserve(_memory: *mut u8, _bytes: usize) {}

pub(crate) fn now() -> Duration {
    Duration::from_secs_f64(loader::seconds())
}

pub(crate) mod guard {
    use super::loader;
    use crate::Fault;

    pub(crate) fn raise(fault: Fault) -> ! {
        if let Some(status) = fault.exit_status {
            loader::exit(status);
        }
        let (file, line, column) = fault.location.as_ref().map_or(("", 0, 0), |at| (&at.file[..], at.line, at.column));
        loader::fault(
            fault.message.as_ptr(),
            fault.message.len(),
            file.as_ptr(),
            file.len(),
            line as u32,
            column as u32,
        )
    }
}

pub(crate) mod streams {
    use crate::format::Sink;

    /// Numbered as C's file descriptors.
    #[derive(Clone, Copy)]
    pub(crate) enum Stream {
        Output = 1,
        Error = 2,
    }

    impl Sink for Stream {
        fn put(&mut self, bytes: &[u8]) {
            super::loader::write(*self as u32, bytes.as_ptr(), bytes.len());
        }
    }

    impl Stream {
        pub fn write(mut self, text: impl FnOnce(&mut dyn Sink)) {
            text(&mut self);
        }
    }
}

pub(crate) mod parallel {
    use std::ffi::c_void;

    pub(crate) type Body = unsafe extern "C" fn(environment: u64, begin: i64, end: i64);

    /// # Safety
    /// `body` may be called with `environment`.
    pub(crate) unsafe fn run(count: i64, body: Body, environment: *mut c_void) {
        if count > 0 {
            // SAFETY: the caller vouches for the body.
            unsafe { body(environment as u64, 0, count) }
        }
    }

    pub(crate) fn for_ranges(count: usize, _is_shared: bool, work: &(dyn Fn(std::ops::Range<usize>) + Sync)) {
        work(0..count);
    }
}

pub(crate) mod threads {
    use crate::Fault;
    use crate::tasks::{Resume, Task};

    pub(crate) fn ensure_stack() {}

    pub(crate) fn spare() -> usize {
        0
    }

    pub(crate) fn spawn(_job: impl FnOnce() + Send + 'static) {
        unreachable!("only spare threads are given jobs")
    }

    /// # Safety
    /// The task's function may be called with its handle.
    pub(crate) unsafe fn run(task: Task) -> Result<(), Fault> {
        // SAFETY: the caller vouches for the task, whose function is the program's and so takes 64 bits.
        unsafe { std::mem::transmute::<Resume, unsafe extern "C" fn(u64)>(task.resume)(task.handle as u64) };
        Ok(())
    }
}
