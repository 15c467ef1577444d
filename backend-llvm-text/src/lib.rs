//! The back end for LLVM IR text: it writes the LLVM dialect as text, and has clang turn that into running code.

#[cfg(feature = "clang")]
mod clang;
mod export;

#[cfg(feature = "clang")]
pub use clang::{Clang, CompileOptions, Library};
pub use export::{ExportOptions, export};
