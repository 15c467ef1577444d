//! What the loader in `www/src/runtime` supplies, and what it calls.

use std::ffi::c_void;

use super::guard::raise;
use super::heap;
use super::streams::Stream;
use crate::builtins::{self, process};
use crate::format::{self, Sink};

#[link(wasm_import_module = "loader")]
unsafe extern "C" {
    pub(super) safe fn write(stream: u32, bytes: *const u8, length: usize);
    pub(super) safe fn flush();
    /// Since 1970.
    pub(super) safe fn seconds() -> f64;
    pub(super) safe fn exit(status: i32) -> !;
    pub(super) safe fn fault(
        message: *const u8,
        message_length: usize,
        file: *const u8,
        file_length: usize,
        line: u32,
        column: u32,
    ) -> !;
}

/// A function's slot in the table, a variable's address, or null.
#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_lookup(name: *const u8, length: usize) -> *const u8 {
    // SAFETY: the loader passes a buffer of its own.
    let name = String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(name, length) });
    builtins::lookup(&name).or_else(|| builtins::linalg::lookup(&name)).unwrap_or_default()
}

/// Zeroed memory for a program's globals and stack.
#[unsafe(no_mangle)]
extern "C" fn terrace_reserve(bytes: usize) -> *mut u8 {
    super::reserve(bytes).unwrap_or_else(|| heap::exhausted(bytes as u64))
}

/// Memory that the program may free. The size is a float so that JavaScript need not check it.
#[unsafe(no_mangle)]
extern "C" fn terrace_allocate(bytes: f64) -> *mut c_void {
    heap::allocate_aligned(64, bytes as u64)
}

/// Frees memory if it is in the heap and has not been freed.
#[unsafe(no_mangle)]
extern "C" fn terrace_release(memory: *mut c_void) {
    if heap::is_live(memory) {
        heap::release(memory);
    }
}

/// Runs the tasks that a call has left.
#[unsafe(no_mangle)]
extern "C" fn terrace_finish_tasks() {
    crate::tasks::finish_scope(Ok(())).unwrap_or_else(|fault| raise(fault));
}

/// Runs the function that was last registered with `atexit`. False if there is none.
#[unsafe(no_mangle)]
extern "C" fn terrace_run_exit_handler() -> bool {
    process::next_exit_handler().map(|handler| handler()).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn terrace_print_float_result(value: f64) {
    Stream::Output.put((format::scientific(value) + "\n").as_bytes());
}
