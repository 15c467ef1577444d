//! What is known about a nest. Each file adds its questions to [`Facts`].

mod accesses;
mod dependences;
mod linear;
mod model;
mod program;
mod ranges;
mod reductions;
mod work;

use std::cell::RefCell;

pub(super) use accesses::{Access, Stride};
pub(super) use linear::{Linear, as_index};
pub(super) use program::Program;
pub(super) use ranges::{Range, int_bits};
pub(crate) use reductions::REORDERABLE;
pub(super) use reductions::Reduction;
use rustc_hash::FxHashMap;
use terrace_ir::{Context, Value};

pub(super) struct Facts<'a> {
    pub ctx: &'a Context,
    pub program: &'a Program,
    /// Pairs of views that are either apart or the same. The guard has shown all other pairs to be apart.
    pub twins: Vec<[Value; 2]>,
    /// No step widens the range of a value that exists, so these stay true.
    ranges: RefCell<FxHashMap<Value, Range>>,
}

impl<'a> Facts<'a> {
    pub fn new(ctx: &'a Context, program: &'a Program) -> Self {
        Self { ctx, program, twins: Vec::new(), ranges: RefCell::default() }
    }
}
