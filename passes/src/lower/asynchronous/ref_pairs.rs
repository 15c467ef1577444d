//! `--async-runtime-ref-counting-opt`: removes a reference that is taken and given up again in one block, unless it
//! keeps its object alive for some use.

use rustc_hash::FxHashMap;
use terrace_dialects::asynchronous::is_awaitable;
use terrace_dialects::asynchronous::runtime::{AddRef, DropRef};
use terrace_ir::{Block, Body, Context, Op, Value};

use super::ref_counting::consumes;
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "async-runtime-ref-counting-opt",
    doc: "Removes pairs of async.runtime.add_ref and drop_ref that make no difference",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            run(cx.ctx, body);
            Ok(())
        })
    },
};

/// What has happened to one value in one block so far.
#[derive(Default)]
struct History {
    /// The references that have been taken, and that no use has needed yet.
    unneeded: Vec<AddRef>,
    /// Whether another reference may have been given up since, so that they are needed by any further use.
    is_exposed: bool,
}

fn run(ctx: &Context, body: &mut Body) {
    let (mut histories, mut needless) = (FxHashMap::<(Block, Value), History>::default(), Vec::<Op>::new());
    body.walk(body.root(), &mut |op| {
        for (index, &value) in body.operands(op).iter().enumerate() {
            if !is_awaitable(ctx, body.type_of(value)) {
                continue;
            }
            for (depth, block) in body.ancestors(op).filter_map(|around| body.parent_block(around)).enumerate() {
                let history = histories.entry((block, value)).or_default();
                let dropped = body.cast::<DropRef>(op).map(|drop| drop.count(ctx, body));
                let is_undone = |add: &mut AddRef| depth == 0 && dropped == Some(add.count(ctx, body));
                if let Some(add) = history.unneeded.pop_if(is_undone) {
                    needless.extend([add.0, op]);
                    continue;
                }
                if std::mem::take(&mut history.is_exposed) {
                    history.unneeded.clear();
                }
                history.unneeded.extend(body.cast::<AddRef>(op).filter(|_| depth == 0));
                history.is_exposed = dropped.is_some() || consumes(body, op, index);
            }
        }
    });
    needless.into_iter().for_each(|op| body.erase(op));
}
