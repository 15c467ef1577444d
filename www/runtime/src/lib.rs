//! `terrace-runtime`, linked as a module of its own. Its `wasm_host` has the imports and the exports.

#[cfg(target_family = "wasm")]
extern crate terrace_runtime;
