//! MLIR's async runtime API.

use std::ffi::c_void;

use crate::Fault;
use crate::host::guard::raise;
use crate::host::streams::Stream;
use crate::host::threads::{self, ensure_stack};
use crate::tasks::{Member, Object, Resume, Task};

builtins! {
    fn mlirAsyncRuntimeAddRef(object: Object, count: i64) { object.retain(count) }
    fn mlirAsyncRuntimeDropRef(object: Object, count: i64) { surely(|| object.release(count)) }

    fn mlirAsyncRuntimeCreateToken() -> Object { or_raise(Object::token) }
    fn mlirAsyncRuntimeCreateValue(bytes: i64) -> Object { or_raise(|| Object::value(bytes)) }
    fn mlirAsyncRuntimeCreateGroup(size: i64) -> Object { or_raise(|| Object::group(size)) }
    fn mlirAsyncRuntimeGetValueStorage(value: Object) -> *mut u8 { value.storage() }
    fn mlirAsyncRuntimeAddTokenToGroup(token: Object, group: Object) -> i64 { surely(|| group.add(token)) }

    fn mlirAsyncRuntimeEmplaceToken(token: Object) { surely(|| token.complete(false)) }
    fn mlirAsyncRuntimeEmplaceValue(value: Object) { surely(|| value.complete(false)) }
    fn mlirAsyncRuntimeSetTokenError(token: Object) { surely(|| token.complete(true)) }
    fn mlirAsyncRuntimeSetValueError(value: Object) { surely(|| value.complete(true)) }

    fn mlirAsyncRuntimeIsTokenError(token: Object) -> bool { token.has_failed() }
    fn mlirAsyncRuntimeIsValueError(value: Object) -> bool { value.has_failed() }
    fn mlirAsyncRuntimeIsGroupError(group: Object) -> bool { group.has_failed() }

    fn mlirAsyncRuntimeAwaitToken(token: Object) { wait(token) }
    fn mlirAsyncRuntimeAwaitValue(value: Object) { wait(value) }
    fn mlirAsyncRuntimeAwaitAllInGroup(group: Object) { wait(group) }

    fn mlirAsyncRuntimeExecute(handle: *mut c_void, resume: Resume) {
        surely(|| Member::with(|member| member.launch(Task { resume, handle: handle as usize })));
    }

    fn mlirAsyncRuntimeAwaitTokenAndExecute(token: Object, handle: *mut c_void, resume: Resume) {
        resume_after(token, handle, resume);
    }

    fn mlirAsyncRuntimeAwaitValueAndExecute(value: Object, handle: *mut c_void, resume: Resume) {
        resume_after(value, handle, resume);
    }

    fn mlirAsyncRuntimeAwaitAllInGroupAndExecute(group: Object, handle: *mut c_void, resume: Resume) {
        resume_after(group, handle, resume);
    }

    /// The name is misspelt as MLIR's is.
    fn mlirAsyncRuntimGetNumWorkerThreads() -> i64 { surely(|| threads::spare() as i64 + 1) }

    fn mlirAsyncRuntimePrintCurrentThreadId() {
        thread_local!(static MARK: u8 = const { 0 });
        let line = format!("Current thread id: {}\n", MARK.with(|mark| std::ptr::from_ref(mark).addr()));
        Stream::Output.write(|sink| sink.put(line.as_bytes()));
    }

    /// Finishes all tasks, and counts the tokens, values and groups that have not been freed.
    fn terrace_async_live_objects() -> i64 { or_raise(|| Member::with(Member::live_objects)) }
}

/// Does work that a stack overflow must not cut short, as it allocates or takes locks.
fn surely<T>(work: impl FnOnce() -> T) -> T {
    ensure_stack();
    work()
}

fn or_raise<T>(work: impl FnOnce() -> Result<T, Fault>) -> T {
    surely(work).unwrap_or_else(|fault| raise(fault))
}

fn wait(object: Object) {
    or_raise(|| Member::with(|member| member.wait(object)));
}

fn resume_after(object: Object, handle: *mut c_void, resume: Resume) {
    surely(|| object.then(Task { resume, handle: handle as usize }));
}
