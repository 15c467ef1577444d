//! Stopping, threads and clocks.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{Mutex, PoisonError};

use crate::host::guard::raise;
use crate::host::{now, parallel};
use crate::{Fault, FaultLocation};

static EXIT_HANDLERS: Mutex<Vec<extern "C" fn()>> = Mutex::new(Vec::new());

/// Takes the function that was last registered with `atexit`.
pub(crate) fn next_exit_handler() -> Option<extern "C" fn()> {
    EXIT_HANDLERS.lock().unwrap_or_else(PoisonError::into_inner).pop()
}

builtins! {
    /// Stops the program. `file` is null or empty when the place is unknown.
    fn terrace_fault(message: *const c_char, file: *const c_char, line: u64, column: u64) -> ! {
        // SAFETY: the program passes C strings or null.
        let (message, location) = unsafe { (text(message), place(file, line, column)) };
        raise(Fault { location, ..Fault::new(message) })
    }

    /// What C's `assert` calls.
    fn __assert_fail(condition: *const c_char, file: *const c_char, line: u32, _function: *const c_char) -> ! {
        // SAFETY: the program passes C strings.
        let (mut message, file) = unsafe { (text(condition), text(file)) };
        message.insert_str(0, "assertion failed: ");
        raise(Fault { location: Some(FaultLocation { file, line: line.into(), column: 1 }), ..Fault::new(message) })
    }

    fn abort() -> ! {
        raise(Fault::new("the program called abort"))
    }

    fn exit(status: c_int) -> ! {
        raise(Fault { exit_status: Some(status), ..Fault::new(format!("the program exited with status {status}")) })
    }

    fn atexit(handler: extern "C" fn()) -> c_int {
        EXIT_HANDLERS.lock().unwrap_or_else(PoisonError::into_inner).push(handler);
        0
    }

    /// A symbol too, for LLVM IR that other tools compile.
    #[cfg_attr(not(target_family = "wasm"), unsafe(no_mangle))]
    fn terrace_parallel_for(count: i64, body: parallel::Body, environment: *mut c_void) {
        // SAFETY: the program passes a body whose iterations may run at the same time.
        unsafe { parallel::run(count, body, environment) }
    }

    fn rtclock() -> f64 { now().as_secs_f64() }
    fn nanoTime() -> i64 { now().as_nanos() as i64 }
    fn _mlir_ciface_nanoTime() -> i64 { now().as_nanos() as i64 }
}

/// None if `file`, a C string, is null or empty.
pub(super) unsafe fn place(file: *const c_char, line: u64, column: u64) -> Option<FaultLocation> {
    // SAFETY: the caller vouches for the string.
    let file = unsafe { text(file) };
    (!file.is_empty()).then_some(FaultLocation { file, line, column })
}

pub(super) unsafe fn text(string: *const c_char) -> String {
    if string.is_null() {
        return String::new();
    }
    // SAFETY: the caller vouches for the string.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
