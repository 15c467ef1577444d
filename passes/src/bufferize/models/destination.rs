//! Ops that work on memrefs as they do on tensors, such as linalg's.

use smallvec::SmallVec;
use terrace_dialects::vector::{Mask, Transfer, TransferWrite};
use terrace_ir::interfaces::{DestinationStyle, Structured};
use terrace_ir::{Body, Context, Op, Result, Use, Value};

use crate::bufferize::schedule::tensor_operands;
use crate::bufferize::{Execution, Model, Models, Rewriter, Usage};

pub(super) const MODEL: Model = Model { describe, rewrite };

pub(super) fn add(models: &mut Models) {
    models.add::<TransferWrite>(describe_transfer, rewrite);
}

/// A write of every element does not need the old ones.
fn describe_transfer(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    let overwrites = Mask::around(body, op).is_none() && Transfer::of(ctx, body, op)?.covers_base(ctx, body);
    usage.operands[1].reads = !overwrites;
    describe(ctx, body, op, usage)
}

fn tied_operands(ctx: &Context, body: &Body, op: Op) -> SmallVec<[usize; 2]> {
    let style = body.def(op).interface::<DestinationStyle>();
    style.into_iter().flat_map(|style| style.ties(ctx, body, op)).map(|(_, init)| init).collect()
}

fn describe(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    let inits = tied_operands(ctx, body, op);
    let results = body.result_types(op);
    // On buffers it has no results, or else the same ones.
    let are_tied = |count: usize| count == inits.len() && (count == 0 || count == results.len());
    are_tied(results.iter().filter(|ty| ty.is_tensor(ctx)).count()).then_some(())?;
    inits.iter().enumerate().for_each(|(result, &init)| _ = usage.update(result, init));
    let Some(structured) = body.def(op).interface::<Structured>() else { return Some(()) };
    usage.execution = Execution::Parallel;
    let maps = (structured.indexing_maps)(ctx, body, op);
    for (index, access) in usage.operands.iter_mut().enumerate() {
        access.reads = Structured::reads(body, op, index);
        if access.writes {
            // With any other map, the loops may reach an element twice, or never.
            if maps[index].as_affine_map(ctx).is_some_and(|map| map.permutation().is_some()) {
                access.in_step_with = (0..maps.len()).filter(|&other| maps[other] == maps[index]).collect();
            } else {
                access.reads = true;
            }
        }
    }
    Some(())
}

fn rewrite(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let inits = tied_operands(rewriter.ctx, rewriter, op);
    write_in_place(rewriter, op, &inits);
    Ok(())
}

/// Gives the op the buffers of its tensor operands. If there are `inits`, its results are those; on buffers it has none.
pub(super) fn write_in_place(rewriter: &mut Rewriter<'_>, op: Op, inits: &[usize]) {
    for Use { index, .. } in tensor_operands(rewriter.ctx, rewriter, op).collect::<SmallVec<[_; 4]>>() {
        let buffer = rewriter.operand_buffer(op, index);
        rewriter.set_operand(op, index, buffer);
    }
    if !inits.is_empty() {
        let mut state = rewriter.state_of(op);
        let buffers: SmallVec<[Value; 2]> = inits.iter().map(|&init| state.operands[init]).collect();
        state.result_types.clear();
        super::control::rebuild(rewriter, op, state);
        rewriter.replace_op(op, &buffers);
    }
}
