//! The dialect's attributes.

pub(crate) mod debug;
mod dwarf;
pub(crate) mod enums;
pub(crate) mod kinds;
pub(crate) mod loops;
pub(crate) mod metadata;
mod parameters;
pub(crate) mod symbols;

pub use debug::*;
pub use dwarf::{DiFlags, DwarfEncoding, DwarfOperation, EmissionKind, NameTableKind, SubprogramFlags};
pub use enums::*;
pub use loops::*;
pub use metadata::*;
pub use parameters::ParameterAttr;
pub use symbols::*;
