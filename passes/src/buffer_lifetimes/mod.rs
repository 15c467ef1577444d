//! Where buffers are allocated, and when they are freed.
//!
//! `graph` finds where each memref of a function comes from and goes to. `ownership` decides which values own their
//! buffers and which borrow them, `liveness` when each owner is last needed, and `insertion` adds the frees. `calls`
//! carries what is learned from callees to callers. `placement` moves allocations, using the same graph.

mod calls;
mod graph;
mod insertion;
mod liveness;
mod lowering;
mod manual;
mod ownership;
mod placement;
mod simplification;

pub(crate) use insertion::PASS as OWNERSHIP;
pub(crate) use lowering::{PASS as LOWER_DEALLOCATIONS, lower_deallocations};
pub(crate) use manual::{PASS as MARK_MANUAL, is_runner_utility};
pub(crate) use placement::{HOISTING, LOOP_HOISTING, PROMOTE_TO_STACK};
pub(crate) use simplification::{PASS as SIMPLIFICATION, add_dealloc_canonicalizations};
use terrace_dialects::memref::BufferRole;
use terrace_ir::{Body, Op};

use crate::{OptionDef, OptionKind, Options, Pass, PassDef, Pipeline, Registry};

const DYNAMIC_OWNERSHIP: OptionDef = OptionDef::new(
    "private-function-dynamic-ownership",
    OptionKind::Bool(false),
    "A private function tells its caller whether it owns a result, instead of copying one that it may not",
);

pub(crate) const PIPELINE: PassDef = PassDef {
    name: "buffer-deallocation-pipeline",
    doc: "Frees each buffer after its last use, with memref.dealloc",
    options: &[DYNAMIC_OWNERSHIP],
    create: pipeline,
};

pub(crate) const DEALLOCATION: PassDef =
    PassDef { name: "buffer-deallocation", doc: "Another name for buffer-deallocation-pipeline", ..PIPELINE };

fn pipeline(options: &Options, registry: &Registry) -> Pass {
    let (mut pipeline, dynamic) = (Pipeline::new(), DYNAMIC_OWNERSHIP.name);
    let passes = format!(
        "expand-realloc{{emit-deallocs=false}},canonicalize,{}{{{dynamic}={}}},{},{},cse,canonicalize",
        OWNERSHIP.name,
        options.bool(dynamic),
        SIMPLIFICATION.name,
        LOWER_DEALLOCATIONS.name,
    );
    let added = pipeline.add_text(registry, &passes);
    Box::new(move |cx, body| match &added {
        Ok(()) => pipeline.run_steps(cx, body, false),
        Err(error) => Err(body.error(body.root(), format!("cannot have its buffers freed: {error}"))),
    })
}

fn role(body: &Body, op: Op) -> Option<BufferRole> {
    body.def(op).interface().copied()
}
