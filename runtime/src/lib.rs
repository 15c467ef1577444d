//! What programs compiled by Terrace call, and how Rust calls them. It knows no compiler crate.
//!
//! - `builtins` holds the functions that compiled code calls by name; [`Symbols`] finds them.
//! - `format` turns numbers and memrefs into text, with no I/O.
//! - `tasks` is the async runtime.
//! - `host` is everything that needs the operating system: streams, faults, threads and libraries.
//! - `standalone` is what a built program links to.

// This crate is the boundary with compiled code, which speaks in raw pointers.
#![allow(unsafe_code)]

mod builtins;
mod entry;
mod fault;
mod format;
mod host;
mod memref;
mod standalone;
mod tasks;

pub use entry::{EntryResult, Returned, call_entry, run_program};
pub use fault::{Fault, FaultLocation};
pub use host::guard::guard;
pub use host::libraries::{LoadError, Provider, Symbols};
pub use standalone::describe_program;

/// This crate as a static library, for the machine that it was built for.
#[cfg(feature = "archive")]
pub static ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libterrace_runtime.a"));
