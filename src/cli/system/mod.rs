//! Files, streams and the clock: the operating system's, or on WebAssembly a host's.

#[cfg(target_family = "wasm")]
mod hosted;
#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(target_family = "wasm")]
pub use hosted::*;
#[cfg(not(target_family = "wasm"))]
pub use native::*;
