//! Terrace's back end for Cranelift.
