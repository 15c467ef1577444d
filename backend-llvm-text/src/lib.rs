//! Terrace's back end for LLVM IR text and clang.
