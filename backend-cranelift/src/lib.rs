//! Terrace's back end for Cranelift: it translates the LLVM dialect to Cranelift IR, optimises that, and runs it.
//!
//! | Module | Job |
//! |---|---|
//! | `coroutines` | Coroutines as ordinary functions and a frame, still in the LLVM dialect |
//! | `legalize` | Operations on any integer, float or vector, in the few types that Cranelift has |
//! | `abi` | Calls and returns |
//! | `translate` | The LLVM dialect's functions and globals, through those two |
//! | `optimize` | Inlining, control flow and addresses, around Cranelift's mid-end |
//! | `program` | Drives the above over a module, on threads. Every output starts from its result |
//! | `wasm` | The output for WebAssembly |
//! | `machine` | Machine code for a function. Only it and the two below know an ISA or the host |
//! | `jit`, `object` | Place that code in this process, or in an object file |
//!
//! Depend on `terrace` instead: what it does not export from here is not a stable API.

// Some of what the outputs share serves only the native ones.
#![cfg_attr(not(feature = "jit"), allow(dead_code))]

mod abi;
mod coroutines;
mod data;
#[cfg(feature = "jit")]
mod jit;
mod legalize;
#[cfg(feature = "jit")]
mod machine;
mod names;
#[cfg(feature = "object")]
mod object;
mod optimize;
mod program;
mod translate;
#[cfg(feature = "wasm")]
mod wasm;

#[cfg(feature = "jit")]
pub use jit::Jit;
#[cfg(feature = "object")]
pub use object::{clif_text, compile_object};
pub use program::Options;
#[cfg(feature = "wasm")]
pub use wasm::{compile_wasm, wasm_clif_text};
