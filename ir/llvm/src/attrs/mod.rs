//! The dialect's attributes.

pub(crate) mod enums;
pub(crate) mod kinds;
pub(crate) mod metadata;
pub(crate) mod symbols;

pub use enums::*;
pub use metadata::*;
pub use symbols::*;
