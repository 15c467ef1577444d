//! `--linalg-fuse-elementwise-ops`: a structured op on tensors computes its inputs' elements itself, where elementwise
//! ops would have stored them.
//!
//! Ops are visited from the last. Each takes in all the producers that it can (`group`) and is then built once, so a
//! chain of any length takes linear time.

mod group;

use rustc_hash::FxHashMap;
use terrace_dialects::linalg::{Generic, LoopNest};
use terrace_dialects::tensor;
use terrace_ir::interfaces::{IteratorKind, is_dead, is_removable};
use terrace_ir::{Attr, Block, Body, Builder, Context, Op, Type, Value};

use self::group::Group;
use crate::lower::linalg::factors;
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "linalg-fuse-elementwise-ops",
    doc: "Merges elementwise linalg ops on tensors, and splat constants, into the linalg ops that read them",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            let fused = fuse(cx.ctx, body);
            cx.count("ops that took in their producers", fused);
            Ok(())
        })
    },
};

/// For each structured op on tensors, the number of its stretch: ops in one block with no write or free between them.
/// A tensor may stand for a buffer, so a producer's reads must not move past those.
type Stretches = FxHashMap<Op, usize>;

/// Whether each iteration sets an element of its own in every init, and each element is set.
pub(crate) fn is_elementwise(nest: &LoopNest<'_>) -> bool {
    nest.iterators.iter().all(|&kind| kind == IteratorKind::Parallel)
        && nest.maps[nest.input_count..].iter().all(|map| map.permutation().is_some())
}

/// The number that a constant tensor repeats, and its type.
pub(crate) fn splat_value(ctx: &Context, body: &Body, tensor: Value) -> Option<(Attr, Type)> {
    let (ty, scalar) = (body.type_of(tensor), body.constant(ctx, tensor)?.as_splat(ctx)?);
    let element = ty.element_or_self(ctx);
    let is_number = element.is_float(ctx) || element.is_signless_int(ctx) || element == Type::INDEX;
    (ty.is_tensor(ctx) && is_number).then_some((scalar, element))
}

fn on_tensors<'c>(ctx: &'c Context, body: &Body, op: Op) -> Option<LoopNest<'c>> {
    let is_library_call = body.cast::<Generic>(op).is_some_and(|generic| generic.library_call(ctx, body).is_some());
    body.results(op).next().filter(|&result| body.type_of(result).is_tensor(ctx) && !is_library_call)?;
    LoopNest::of(ctx, body, op)
}

fn fuse(ctx: &Context, body: &mut Body) -> usize {
    let mut ops = Vec::new();
    body.walk(body.root(), &mut |op| ops.extend(on_tensors(ctx, body, op).map(|_| op)));
    let (stretches, mut count) = (stretches(ctx, body, &ops), 0);
    take_sizes_from_inits(ctx, body, &ops);
    let b = &mut Builder::new(ctx, body);
    for &op in ops.iter().rev() {
        // A contraction is left as the runtime's library knows it.
        let root = b.is_live(op).then(|| on_tensors(ctx, b, op)).flatten().filter(|nest| factors(b, nest).is_none());
        let Some(group) = root.and_then(|root| Group::around(ctx, b, root, &stretches)) else { continue };
        let mut unused = group.replace(b);
        while let Some(value) = unused.pop() {
            let maker = b.is_value_live(value).then(|| b.defining_op(value)).flatten();
            if let Some(op) = maker.filter(|&op| b.type_of(value).is_tensor(ctx) && is_dead(ctx, b, op)) {
                unused.extend(b.operands(op));
                b.erase(op);
            }
        }
        count += 1;
    }
    count
}

fn stretches(ctx: &Context, body: &Body, ops: &[Op]) -> Stretches {
    let mut blocks: Vec<Block> = ops.iter().filter_map(|&op| body.parent_block(op)).collect();
    blocks.sort_unstable_by_key(|block| block.index());
    blocks.dedup();
    let (mut stretches, mut current) = (Stretches::default(), 0);
    for block in blocks {
        current += 1;
        for op in body.ops(block) {
            // An op with effects is alone in its stretch, as it may write before it has read all of its inputs.
            let has_effects = usize::from(!is_removable(ctx, body, op));
            stretches.extend(on_tensors(ctx, body, op).map(|_| (op, current + has_effects)));
            current += 2 * has_effects;
        }
    }
    stretches
}

/// Asking for a result's size would keep its op alive, and the init has the same.
fn take_sizes_from_inits(ctx: &Context, body: &mut Body, ops: &[Op]) {
    let mut origins = FxHashMap::<Value, Value>::default();
    for &op in ops {
        let Some(nest) = LoopNest::of(ctx, body, op) else { continue };
        for (result, init) in body.results(op).zip(nest.inits()) {
            let origin = *origins.get(init).unwrap_or(init);
            origins.insert(result, origin);
            body.replace_uses_if(result, origin, |body, user| body.is::<tensor::Dim>(user.op));
        }
    }
}
