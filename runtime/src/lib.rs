//! What programs compiled by Terrace call, and how Rust calls them. It knows no compiler crate.
//!
//! - `builtins` holds the functions that compiled code calls by name; [`Symbols`] finds them.
//! - `format` turns numbers and memrefs into text, with no I/O.
//! - `tasks` is the async runtime.
//! - `host` is everything that needs the operating system: streams, faults, threads and libraries.

// This crate is the boundary with compiled code, which speaks in raw pointers.
#![allow(unsafe_code)]

mod builtins;
mod entry;
mod fault;
mod format;
mod host;
mod memref;
mod tasks;

pub use entry::{EntryResult, Returned, call_entry};
pub use fault::{Fault, FaultLocation};
pub use host::guard::guard;
pub use host::libraries::{LoadError, Symbols};
