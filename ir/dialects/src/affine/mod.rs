//! The `affine` dialect: index arithmetic as affine maps.

mod application;
mod apply;
mod operands;

pub use application::Application;
pub use apply::{Apply, Max, Min};
pub use operands::is_valid_symbol;
use terrace_ir::decl::Dialect;

use crate::arith;

pub static DIALECT: Dialect =
    Dialect { ops: &[apply::OPS], materialize_constant: Some(arith::Constant::materialize), ..Dialect::new("affine") };
