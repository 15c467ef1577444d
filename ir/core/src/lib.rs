//! Terrace's IR: storage, types, attributes, syntax and the verifier.
