//! How a fault leaves compiled code: by a jump to the thread's innermost guard. Calls keep the C ABI and cost nothing.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use super::signals::{self, Signal};
use super::{machine, storage, streams};
use crate::Fault;

/// Why a guard was jumped to. A signal handler must not allocate, so the guard makes its [`Fault`].
pub(super) enum Cause {
    Raised(Fault),
    Signal(Signal),
}

struct Landing {
    mark: usize,
    cause: Option<Cause>,
}

thread_local! {
    static INNERMOST: Cell<*mut Landing> = const { Cell::new(ptr::null_mut()) };
}

/// Runs `call`, which calls compiled code, and waits for the tasks that it launches. If any of that faults, the fault
/// comes back as an `Err`, with the program's output flushed. Memory that the program had allocated stays allocated.
///
/// # Safety
/// A fault skips the rest of `call` without running destructors, so it must own nothing that needs one while compiled
/// code runs. It must not panic.
pub unsafe fn guard<T, F: FnMut() -> T>(call: F) -> Result<T, Fault> {
    // SAFETY: the caller vouches for `call`.
    crate::tasks::scope(|| unsafe { catch(call) }).inspect_err(|_| streams::flush())
}

/// A [`guard`] for one part of a run, such as a task.
pub(super) unsafe fn catch<T, F: FnMut() -> T>(call: F) -> Result<T, Fault> {
    unsafe extern "C" fn run<T, F: FnMut() -> T>(data: *mut c_void) {
        // SAFETY: `catch` passes its own pair, which nothing else touches until this returns.
        let (call, result) = unsafe { &mut *data.cast::<(F, Option<T>)>() };
        *result = Some(call());
    }

    signals::prepare_thread();
    let stack_depth = storage::stack_depth();
    let mut data = (call, None::<T>);
    let mut landing = Landing { mark: 0, cause: None };
    let innermost = &raw mut landing;
    let outer = INNERMOST.replace(innermost);
    // SAFETY: `data` and `landing` outlive the call, and the caller vouches for the frames that a fault skips.
    unsafe { machine::enter((&raw mut data).cast(), run::<T, F>, &raw mut (*innermost).mark) };
    INNERMOST.set(outer);

    let Some(cause) = landing.cause else { return Ok(data.1.expect("the call returned")) };
    storage::set_stack_depth(stack_depth);
    Err(match cause {
        Cause::Raised(fault) => fault,
        Cause::Signal(signal) => signal.into_fault(landing.mark),
    })
}

/// Jumps to the innermost guard. Returns `cause` if this thread has none.
pub(super) fn jump(cause: Cause) -> Cause {
    let landing = INNERMOST.get();
    if landing.is_null() {
        return cause;
    }
    // SAFETY: a guard is registered only while its call to `enter` is on this thread's stack.
    unsafe {
        (&raw mut (*landing).cause).write(Some(cause));
        machine::leave((*landing).mark)
    }
}

/// Leaves compiled code with this fault. With no guard, as on a thread that the program started itself, it ends the
/// process as the command line would.
pub(crate) fn raise(fault: Fault) -> ! {
    let Cause::Raised(fault) = jump(Cause::Raised(fault)) else { unreachable!("the cause comes back unchanged") };
    streams::flush();
    if fault.exit_status.is_none() {
        eprintln!("{fault}");
    }
    std::process::exit(fault.exit_status.unwrap_or(1))
}
