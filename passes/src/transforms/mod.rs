//! Passes that keep ops in their dialects.

pub(crate) mod cse;
pub(crate) mod equivalence;
pub(crate) mod expand_memref;
pub(crate) mod expand_strided_metadata;
pub(crate) mod opaque_pointers;
pub(crate) mod parallel_loops;
pub(crate) mod reconcile_casts;
pub(crate) mod retype;
