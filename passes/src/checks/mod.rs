//! Checked mode: a program is given ops that stop it at its first bad access, with the values involved.
//!
//! `insert-checks` runs while memrefs and tensors still have their shapes. Each file beside this one knows the rules of
//! some ops, and `build` holds what they share. `hoist-checks` runs once there are loops, and takes checks out of them.

mod allocations;
mod bounds;
mod build;
mod hoist;
mod lifetimes;
mod linalg;
mod shapes;
mod vectors;

pub(crate) use allocations::PASS as GUARD_ALLOCATIONS;
pub(crate) use hoist::PASS as HOIST;
use terrace_dialects::{checked, gpu, memref, scf, vector};
use terrace_ir::builtin::Module;
use terrace_ir::{Body, Builder, Op, Result};

use self::lifetimes::Lifetimes;
use crate::{PassContext, PassDef};

pub(crate) const INSERT: PassDef = PassDef {
    name: "insert-checks",
    doc: "Makes a program check its indices, its shapes and the lifetimes of its buffers while it runs",
    options: &[],
    create: |_, _| {
        Box::new(|cx, body| {
            let lifetimes = Lifetimes::of(cx.ctx, body);
            for_each_host_body(cx, body, &|cx, body| instrument(&mut Builder::new(cx.ctx, body), &lifetimes))
        })
    },
};

/// As [`PassContext::for_each_body`], without the code for GPUs.
fn for_each_host_body(
    cx: &mut PassContext<'_>,
    body: &mut Body,
    work: &(dyn Fn(&mut PassContext<'_>, &mut Body) + Sync),
) -> Result<()> {
    if !body.is::<gpu::Module>(body.root()) {
        cx.for_each_inner(body, &body.isolated_ops(), &|cx, inner| for_each_host_body(cx, inner, work))?;
        if !body.is::<Module>(body.root()) {
            work(cx, body);
        }
    }
    Ok(())
}

/// The ops of a body, outer ones first, but for those in regions that cannot stop the program.
fn checkable_ops(body: &Body) -> Vec<Op> {
    let mut ops = body.nested_ops(body.root());
    let is_closed = |op| body.is::<gpu::Launch>(op) || body.is::<memref::GenericAtomicRMW>(op);
    if ops.iter().any(|&op| is_closed(op)) {
        ops.retain(|&op| body.ancestors(op).all(|outer| outer == op || !is_closed(outer)));
    }
    ops
}

fn instrument(b: &mut Builder<'_>, lifetimes: &Lifetimes) {
    let ops = checkable_ops(b);
    if ops.iter().any(|&op| std::ptr::eq(b.def(op).dialect, &checked::DIALECT)) {
        return;
    }
    for op in ops {
        // These hold nothing but the ops that they are about.
        let holder = b.parent_op(op).filter(|&outer| b.is::<vector::Mask>(outer) || b.is::<scf::InParallel>(outer));
        b.move_before(holder.unwrap_or(op));
        b.loc = b.loc(op);
        lifetimes.check(b, op);
        for rules in [bounds::check, shapes::check, vectors::check, linalg::check] {
            if rules(b, op).is_some() {
                break;
            }
        }
    }
    lifetimes.enclose_run(b);
}
