//! Terrace's dialects above the LLVM dialect.
