//! Gathering the code that runs on a GPU into modules of its own.

mod copies;
mod merge;
mod outline;

use terrace_dialects::{arith, gpu, memref};
use terrace_ir::decl::Traits;
use terrace_ir::{Body, InsertPoint, Op, Region, Value, ValueMap, builtin};

use super::captures::free_values;
use crate::OptionKind::Text;
use crate::{OptionDef, PassDef, Patterns, pass, rewrite_once};

pub(crate) const OUTLINE: PassDef = PassDef {
    name: "gpu-kernel-outlining",
    doc: "Moves the region of each gpu.launch to a kernel in a gpu.module",
    options: &[OptionDef::new("data-layout-str", Text(""), "The dlti.dl_spec of the new modules")],
    create: |options, _| {
        let layout = options.text("data-layout-str").to_owned();
        pass(move |cx, body| if is_container(body) { outline::run(cx.ctx, body, &layout) } else { Ok(()) })
    },
};

pub(crate) const SINK: PassDef = PassDef {
    name: "gpu-launch-sink-index-computations",
    doc: "Repeats constants and cheap index ops inside each gpu.launch, so that they need not be arguments",
    options: &[],
    create: |_, _| {
        pass(|_, body| {
            launches(body).into_iter().for_each(|launch| sink(body, launch.body(body)));
            Ok(())
        })
    },
};

pub(crate) const MERGE: PassDef = PassDef {
    name: "gpu-merge-modules",
    doc: "Joins the gpu.modules that have the same attributes, so that they are compiled and loaded once",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            if is_container(body) {
                merge::run(cx.ctx, body);
            }
            Ok(())
        })
    },
};

pub(crate) const EXPAND_COPIES: PassDef = PassDef {
    name: "expand-strided-copies",
    doc: "Rewrites memref.copy as loops where the elements do not follow one another",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        patterns.add(copies::in_loops);
        pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
    },
};

fn is_container(body: &Body) -> bool {
    body.is::<builtin::Module>(body.root())
}

/// The ops that stand directly in a module.
pub(crate) fn members(module: &Body) -> Vec<Op> {
    module.blocks(module.regions(module.root())[0]).flat_map(|block| module.ops(block)).collect()
}

/// The launches of a body, but for those inside others.
fn launches(body: &Body) -> Vec<gpu::Launch> {
    let mut found = Vec::new();
    body.walk(body.root(), &mut |op| found.extend(body.cast::<gpu::Launch>(op)));
    found.retain(|launch| !body.ancestors(launch.0).any(|outer| outer != launch.0 && body.is::<gpu::Launch>(outer)));
    found
}

fn sink(body: &mut Body, region: Region) {
    let is_constant =
        |body: &Body, value| body.defining_op(value).is_some_and(|op| body.has_trait(op, Traits::CONSTANT));
    let captured: rustc_hash::FxHashSet<Value> = free_values(body, region).into_iter().collect();
    repeat_inside(body, region, &|body, op| {
        let is_cheap = body.is::<memref::Dim>(op) || body.is::<arith::Select>(op) || body.is::<arith::CmpI>(op);
        is_cheap && body.operands(op).iter().all(|&operand| captured.contains(&operand) || is_constant(body, operand))
    });
    repeat_inside(body, region, &|body, op| body.has_trait(op, Traits::CONSTANT));
}

/// Gives the region its own copy of each chosen op whose result it uses.
fn repeat_inside(body: &mut Body, region: Region, is_chosen: &dyn Fn(&Body, Op) -> bool) {
    let Some(first) = body.entry_block(region).and_then(|entry| body.first_op(entry)) else { return };
    let (mut users, mut copies) = (Vec::new(), ValueMap::default());
    body.walk_region(region, &mut |op| users.push(op));
    for value in free_values(body, region) {
        if let Some(op) = body.defining_op(value).filter(|&op| is_chosen(body, op)) {
            let copy = body.clone_op(None, op, &mut copies);
            body.insert(copy, InsertPoint::Before(first));
        }
    }
    for user in users {
        for index in 0..body.operands(user).len() {
            copies.get(body.operand(user, index)).into_iter().for_each(|copy| body.set_operand(user, index, copy));
        }
    }
}
