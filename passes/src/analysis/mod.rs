//! What passes need to know about a program. [`SymbolUses`] and [`CallGraph`] are asked for with
//! [`Body::analysis`](terrace_ir::Body::analysis), which keeps them until the body changes.

mod call_graph;
pub(crate) mod constraints;
pub mod dataflow;
mod places;
mod symbol_uses;
mod units;

pub use call_graph::{CallGraph, CallNode};
pub(crate) use places::Place;
pub use symbol_uses::{SymbolUse, SymbolUses};
pub(crate) use units::Units;
