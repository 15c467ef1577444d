//! The passes of the `async` dialect, short of its conversion to the LLVM dialect.

mod coroutine;
mod outline;
pub(crate) mod parallel_for;
pub(crate) mod ref_counting;
pub(crate) mod ref_pairs;
pub(crate) mod tensors;
pub(crate) mod to_runtime;

use terrace_ir::{Body, Op};

/// The ops that are `wanted`, in the order of the text.
fn find(body: &Body, wanted: impl Fn(Op) -> bool) -> Vec<Op> {
    let mut found = Vec::new();
    body.walk(body.root(), &mut |op| found.extend(wanted(op).then_some(op)));
    found
}
