//! Passes that rewrite ops to those of lower dialects.

pub(crate) mod affine;
pub(crate) mod scf_to_cf;
