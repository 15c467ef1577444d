//! Passes that rewrite ops to those of lower dialects.

pub(crate) mod affine;
pub(crate) mod arithmetic;
pub(crate) mod asynchronous;
mod captures;
pub(crate) mod gpu;
pub(crate) mod linalg;
pub(crate) mod parallel_runtime;
pub(crate) mod scf_to_cf;
pub(crate) mod shape;
pub(crate) mod vector;

pub(crate) use terrace_dialects::vector::positions;

/// The most times that an op is written out for the rows or the elements of a vector.
pub(crate) const MOST_UNROLLED: i64 = 1 << 18;
