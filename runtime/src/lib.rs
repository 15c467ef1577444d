//! What programs compiled by Terrace call, and how Rust calls them. It knows no compiler crate.
//!
//! - `builtins` holds the functions that compiled code calls by name; [`Symbols`] finds them.
//! - `contraction` computes matrix products and convolutions.
//! - `format` turns numbers and memrefs into text, with no I/O.
//! - `tasks` is the async runtime.
//! - `host` is everything that needs the operating system: streams, faults, threads and libraries.
//!   On wasm32, `wasm_host` takes its place, and adds the usual parts of libc.
//! - `standalone` is what a built program links to.
//!
//! Depend on `terrace` instead: what it does not export from here is not a stable API.

// This crate is the boundary with compiled code, which speaks in raw pointers.
#![allow(unsafe_code)]

#[macro_use]
mod builtins;
mod contraction;
#[cfg(not(target_family = "wasm"))]
mod entry;
mod fault;
mod format;
#[cfg_attr(target_family = "wasm", path = "wasm_host/mod.rs")]
mod host;
mod memref;
#[cfg(not(target_family = "wasm"))]
mod standalone;
mod tasks;

#[cfg(not(target_family = "wasm"))]
pub use entry::{EntryResult, Returned, call_entry, call_packed, fail, free, run_program};
pub use fault::{Fault, FaultLocation};
#[cfg(not(target_family = "wasm"))]
pub use host::guard::guard;
#[cfg(not(target_family = "wasm"))]
pub use host::libraries::{LoadError, Provider, Symbols};
#[cfg(not(target_family = "wasm"))]
pub use host::streams::ending_on_closed_pipe;
#[cfg(not(target_family = "wasm"))]
pub use standalone::describe_program;

/// This crate as a static library, for the machine that it was built for.
#[cfg(feature = "archive")]
pub static ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libterrace_runtime.a"));
