//! Passes on `tensor.empty`, which run before bufferization.

use terrace_dialects::bufferization::{AllocTensor, MaterializeInDestination, ToTensor};
use terrace_dialects::slice::Slice;
use terrace_dialects::tensor::{Empty, ExtractSlice, InsertSlice, ParallelInsertSlice};
use terrace_ir::interfaces::DestinationStyle;
use terrace_ir::{Body, Builder, Context, Dominance, Op, Use};

use crate::{PassDef, Patterns, pass, rewrite_once};

pub(crate) const TO_ALLOC_TENSOR: PassDef = PassDef {
    name: "empty-tensor-to-alloc-tensor",
    doc: "Replaces each tensor.empty by a bufferization.alloc_tensor",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        patterns.add(to_alloc_tensor);
        pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
    },
};

pub(crate) const ELIMINATE: PassDef = PassDef {
    name: "eliminate-empty-tensors",
    doc: "Computes a tensor in the place where it is later stored, instead of in a tensor.empty",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            eliminate(cx.ctx, body);
            Ok(())
        })
    },
};

fn to_alloc_tensor(b: &mut Builder<'_>, op: Empty) -> Option<()> {
    let (ty, sizes) = (b.type_of(op.result(b)), op.dynamic_sizes(b).to_vec());
    let tensor = AllocTensor::emit(b, ty, &sizes, None, None);
    b.replace(op, &[tensor]);
    Some(())
}

/// The operand that the stored tensor is an update of, through any number of steps, if that is a `tensor.empty`.
fn empty_start(ctx: &Context, body: &Body, store: Op) -> Option<Use> {
    let mut operand = Use { op: store, index: 0 };
    loop {
        let value = body.operand(operand.op, operand.index);
        let op = body.defining_op(value)?;
        if body.is::<Empty>(op) {
            return Some(operand).filter(|operand| operand.op != store);
        }
        let tied = || body.def(op).interface::<DestinationStyle>()?.ties(ctx, body, op).find(|&(it, _)| it == value);
        let index = if body.is::<InsertSlice>(op) { 1 } else { tied()?.1 };
        // With a second user, a step has to be kept somewhere else anyway.
        operand = Some(Use { op, index }).filter(|_| body.has_one_use(value) && op != store)?;
    }
}

fn eliminate(ctx: &Context, body: &mut Body) {
    let is_store = |&op: &Op| {
        body.is::<InsertSlice>(op) || body.is::<ParallelInsertSlice>(op) || body.is::<MaterializeInDestination>(op)
    };
    let stores: Vec<Op> = body.nested_ops(body.root()).into_iter().filter(is_store).collect();
    let mut dominance = Dominance::default();
    // Every question is asked before the first change, which would outdate the order that `dominance` keeps.
    let with_start = |store: Op| {
        let start = empty_start(ctx, body, store)?;
        let is_ready = body.operands(store)[1..].iter().all(|&value| dominance.value_dominates(body, value, start.op));
        is_ready.then_some((store, start))
    };
    let chains: Vec<_> = stores.into_iter().filter_map(with_start).collect();
    let b = &mut Builder::new(ctx, body);
    chains.into_iter().for_each(|(store, start)| _ = start_in_destination(b, store, start));
}

fn start_in_destination(b: &mut Builder<'_>, store: Op, start: Use) -> Option<()> {
    let (ctx, dest, empty) = (b.ctx, b.operand(store, 1), b.defined_by::<Empty>(b.operand(start.op, start.index))?);
    let ty = b.type_of(empty.result(b));
    b.move_before(start.op);
    let place = match b.cast::<MaterializeInDestination>(store) {
        None => ExtractSlice::emit_with(b, ty, dest, &Slice::of(ctx, b, store)),
        Some(_) if b.type_of(dest) == ty => dest,
        Some(materialize) => {
            // A tensor in the buffer is written earlier than the store would write, so nothing else may use it.
            let is_private = materialize.restrict(ctx, b) && b.has_one_use(dest);
            (is_private && b.type_of(dest).shape(ctx) == ty.shape(ctx)).then_some(())?;
            let view = ToTensor::build(b, ty, dest);
            view.set_restrict(ctx, b, true);
            view.set_writable(ctx, b, true);
            materialize.set_restrict(ctx, b, false);
            view.result(b)
        }
    };
    b.set_operand(start.op, start.index, place);
    if !b.is_used(empty.0) {
        b.erase(empty);
    }
    Some(())
}
