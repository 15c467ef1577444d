//! The async runtime: tokens, values and groups (`object`), and the scheduler that runs tasks (`team`, `member`).
//!
//! All that it needs from the system is in `host::threads`. With no spare threads it never spins or sleeps: an await
//! runs tasks until it is over.

mod member;
mod object;
mod team;

pub(crate) use member::*;
pub(crate) use object::Object;
pub(crate) use team::Team;

pub(crate) type Resume = unsafe extern "C" fn(handle: *mut std::ffi::c_void);

/// A coroutine that is to be resumed.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub resume: Resume,
    pub handle: usize,
}
