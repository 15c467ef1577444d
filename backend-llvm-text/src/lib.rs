//! The back end for LLVM IR text: it writes and reads the LLVM dialect as text, and has clang turn that into running code.

#[cfg(feature = "clang")]
mod clang;
mod export;
mod import;

#[cfg(feature = "clang")]
pub use clang::{Clang, CompileOptions, Library, PtxOptions, compile_object, compile_ptx, object_text};
pub use export::{ExportOptions, export};
pub use import::import;
