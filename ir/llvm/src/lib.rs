//! Terrace's LLVM dialect.
