//! Bufferization: giving each tensor a buffer, and reusing buffers wherever no later op needs their old contents.
//!
//! An op takes part through a [`Model`]. For each body, `schedule` puts the ops in order, `analysis` decides which
//! operands need a copy, and `rewriter` changes the ops. `functions` carries what is learned from callees to callers.

mod analysis;
pub(crate) mod buffers;
pub(crate) mod clones;
mod config;
pub(crate) mod empty_tensors;
mod functions;
mod memory;
mod model;
mod models;
pub(crate) mod results;
pub(crate) mod reuse;
mod rewriter;
mod schedule;
pub(crate) mod splats;

pub(crate) use buffers::cast_is_safe;
pub use buffers::{allocate_like, copy_of};
pub(crate) use config::PASS;
pub(crate) use functions::bottom_up;
pub use model::{Access, Execution, Model, Models, Origin, Usage};
pub(crate) use models::MODELS;
pub use rewriter::Rewriter;
pub(crate) use schedule::{cycle_ends, ordered_blocks};
