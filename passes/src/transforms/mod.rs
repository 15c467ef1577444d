//! Passes that keep ops in their dialects.

pub(crate) mod cse;
pub(crate) mod equivalence;
pub(crate) mod reconcile_casts;
