//! Passes that keep ops in their dialects.

pub(crate) mod affine_structures;
pub(crate) mod cse;
pub(crate) mod equivalence;
pub(crate) mod expand_memref;
pub(crate) mod expand_strided_metadata;
pub(crate) mod fuse_elementwise;
pub(crate) mod inline;
pub(crate) mod loop_invariants;
pub(crate) mod mem2reg;
pub(crate) mod opaque_pointers;
pub(crate) mod parallel_loops;
pub(crate) mod reconcile_casts;
pub(crate) mod retype;
pub(crate) mod sccp;
pub(crate) mod strict_fp;
pub(crate) mod strip_debuginfo;
pub(crate) mod symbols;
