//! What the general optimising passes need to know about this dialect's functions and stack slots.

mod alias_scopes;
pub(crate) mod inlining;
pub(crate) mod slots;
