//! Ops that only hand tensors on: choices, loops and the like.

use terrace_dialects::{affine, arith, memref, scf, vector};
use terrace_ir::decl::Traits;
use terrace_ir::{Body, Builder, Context, Op, OpState, Region, Result, Type, Use};

use crate::bufferize::{Execution, Models, Rewriter, Usage};

pub(super) fn add(models: &mut Models) {
    models.add::<affine::For>(describe_counted_loop, nothing_more);
    models.add::<affine::If>(describe_choice, nothing_more);
    models.add::<arith::Select>(describe_select, nothing_more);
    models.add::<memref::AllocaScope>(describe_choice, nothing_more);
    models.add::<scf::If>(describe_choice, nothing_more);
    models.add::<scf::IndexSwitch>(describe_choice, nothing_more);
    models.add::<scf::ExecuteRegion>(describe_choice, nothing_more);
    models.add::<scf::For>(describe_counted_loop, nothing_more);
    models.add::<scf::While>(describe_while, nothing_more);
    models.add::<scf::Forall>(describe_forall, rewrite_forall);
    models.add::<scf::InParallel>(describe_in_parallel, nothing_more);
    models.add::<vector::Mask>(describe_choice, rewrite_mask);
}

/// The rewrite of an op whose tensors are all in its flows.
fn nothing_more(_: &mut Rewriter<'_>, _: Op) -> Result<()> {
    Ok(())
}

/// Creates an op that takes over the blocks of another.
pub(super) fn rebuild(b: &mut Builder<'_>, old: Op, state: OpState) -> Op {
    let new = b.create(state);
    for index in 0..b.regions(old).len() {
        let (from, to) = (b.regions(old)[index], b.regions(new)[index]);
        b.move_blocks(from, to, None);
    }
    new
}

/// The terminators that leave a region.
fn exits(body: &Body, region: Region) -> impl Iterator<Item = Op> {
    body.blocks(region).filter_map(|block| body.last_op(block)).filter(|&op| body.has_trait(op, Traits::RETURN_LIKE))
}

fn describe_select(_: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    let is_whole = body.type_of(body.operand(op, 0)) == Type::I1;
    is_whole.then(|| usage.flows.extend([1, 2].map(|index| (Use { op, index }, body.result(op, 0)))))
}

pub(super) fn describe_choice(_: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    usage.execution = Execution::Choice;
    for exit in body.regions(op).iter().flat_map(|&region| exits(body, region)) {
        usage.pass(body, exit, body.results(op));
    }
    Some(())
}

/// For a loop whose last operands are carried in the last arguments of its block, and then become its results.
fn describe_counted_loop(_: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    usage.execution = Execution::Loop;
    let (region, count) = (body.regions(op)[0], body.results(op).len());
    let arguments = scf::arguments(body, region);
    for source in std::iter::once(op).chain(exits(body, region)) {
        usage.pass(body, source, arguments[arguments.len() - count..].iter().copied());
        usage.pass(body, source, body.results(op));
    }
    Some(())
}

fn describe_while(_: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    usage.execution = Execution::Loop;
    let (before, after) = (scf::While(op).before(body), scf::While(op).after(body));
    for source in [op, scf::terminator(body, after)] {
        usage.pass(body, source, scf::arguments(body, before).iter().copied());
    }
    usage.pass(body, scf::terminator(body, before), scf::arguments(body, after).iter().copied());
    usage.pass(body, scf::terminator(body, before), body.results(op));
    Some(())
}

fn describe_forall(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    describe_counted_loop(ctx, body, op, usage)?;
    usage.execution = Execution::Parallel;
    Some(())
}

/// The threads write straight to the outputs' buffers, so the loop needs neither outputs nor results.
fn rewrite_forall(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let forall = scf::Forall(op);
    let (outputs, block) = (forall.outputs(rewriter).to_vec(), scf::only_block(rewriter, forall.body(rewriter)));
    for &output in outputs.iter().rev() {
        let last = rewriter.arguments(block).len() - 1;
        let shared = rewriter.arguments(block)[last];
        rewriter.replace_all_uses(shared, output);
        rewriter.erase_argument(block, last);
    }
    rewriter.set_operand_group(op, 3, &[]);
    let state = OpState { result_types: Default::default(), ..rewriter.state_of(op) };
    rebuild(rewriter, op, state);
    rewriter.replace(op, &outputs);
    Ok(())
}

fn describe_in_parallel(_: &Context, _: &Body, _: Op, usage: &mut Usage) -> Option<()> {
    (usage.execution, usage.is_sealed) = (Execution::Choice, true);
    Some(())
}

/// A write to a buffer has no result, so the mask around it has none either.
fn rewrite_mask(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (mask, terminator) = (vector::Mask(op), vector::Mask(op).terminator(rewriter));
    // The tensor that stood for the write's result is still beside it.
    let writes_buffer = |inner| rewriter.is::<vector::TransferWrite>(inner) && rewriter.results(inner).is_empty();
    if rewriter.ops(scf::only_block(rewriter, mask.region(rewriter))).any(writes_buffer) {
        let buffers = rewriter.operands(terminator).to_vec();
        rewriter.set_operand_group(terminator, 0, &[]);
        let state = OpState { result_types: Default::default(), ..rewriter.state_of(op) };
        rebuild(rewriter, op, state);
        rewriter.replace(op, &buffers);
    }
    Ok(())
}
