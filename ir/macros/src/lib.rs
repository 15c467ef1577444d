//! The declaration macros of Terrace's IR.
