//! The ops that are not intrinsics.

pub(crate) mod aggregates;
pub(crate) mod arithmetic;
pub(crate) mod calls;
pub(crate) mod constants;
pub(crate) mod control;
pub(crate) mod function;
pub(crate) mod globals;
pub(crate) mod memory;

pub use aggregates::*;
pub use arithmetic::*;
pub use calls::*;
pub use constants::*;
pub use control::*;
pub use function::*;
pub use globals::*;
pub use memory::*;

/// What the dialect's files of op declarations need.
pub(crate) mod prelude {
    pub(crate) use terrace_ir::decl::prelude::*;
    pub(crate) use terrace_ir::interfaces;

    pub(crate) use crate::attrs::kinds::*;
    pub(crate) use crate::attrs::*;
    pub(crate) use crate::types::constraints::*;
    pub(crate) use crate::types::*;
    pub(crate) use crate::{DIALECT, optimize, verify};
}
