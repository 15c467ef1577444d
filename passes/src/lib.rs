//! Terrace's pass manager, rewrite and conversion drivers, transforms and conversions.
//!
//! | To add | Write | And list it in |
//! |---|---|---|
//! | A pass | A [`PassDef`] | `builtin_passes.rs`, or [`Registry::add_pass`] |
//! | A canonicalisation | A function for [`Patterns::add`] | `canonicalize/mod.rs`, or [`Registry::add_canonicalizations`] |
//! | A conversion to the LLVM dialect | A function for [`Conversions::add`] | `to_llvm/mod.rs`, or [`Registry::add_llvm_conversions`] |
//! | The bufferization of an op | A [`bufferize::Model`] | `bufferize/models/mod.rs`, or [`Registry::add_bufferizations`] |
//! | A step of the default pipeline | A [`Lowering`] | `default_pipeline.rs`, or [`Registry::add_lowering`] |
//!
//! `transforms/` keeps ops in their dialects, `lower/` rewrites them to lower ones, and `to_llvm/` ends in the LLVM
//! dialect. `bufferize/` gives tensors buffers, and `buffer_lifetimes/` places and frees those. `loops/` optimises
//! loop nests. `views/` lowers linalg views, and `checks/` makes a program check itself.
//! `reports/` only describes the IR. `manager/`, `rewrite/` and `convert/` are the drivers and `analysis/` the
//! analyses; they name no op.

pub mod analysis;
mod buffer_lifetimes;
pub mod bufferize;
mod builtin_passes;
mod canonicalize;
mod checks;
mod convert;
mod default_pipeline;
mod loops;
mod lower;
mod manager;
mod reports;
mod rewrite;
mod settings;
pub mod to_llvm;
mod transforms;
mod views;

pub use convert::{Conversion, Conversions, Converted, Failure, KeepTypes, TypeConverter, Types, Values};
pub use default_pipeline::{Lowering, require_exportable, require_lowered};
pub use manager::{
    Message, Observer, OptionDef, OptionKind, Options, Pass, PassContext, PassDef, Pipeline, PipelineError, Registry,
    StepInfo, pass,
};
pub use rewrite::{GreedyConfig, Patterns, RegionSimplification, rewrite_greedily, rewrite_once};
pub use settings::Settings;
