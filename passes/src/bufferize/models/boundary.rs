//! The ops of the `bufferization` dialect, and constants.

use terrace_dialects::bufferization::{AllocTensor, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor};
use terrace_dialects::{arith, memref};
use terrace_ir::{Body, Context, Op, Result};

use crate::bufferize::{Access, Models, Origin, Rewriter, Usage, buffers};

pub(super) fn add(models: &mut Models) {
    models.add::<arith::Constant>(describe_constant, rewrite_constant);
    models.add::<AllocTensor>(describe_alloc, rewrite_alloc);
    models.add::<DeallocTensor>(describe_dealloc, rewrite_dealloc);
    models.add::<MaterializeInDestination>(describe_materialize, rewrite_materialize);
    models.add::<ToBuffer>(describe_to_buffer, rewrite_to_buffer);
    models.add::<ToTensor>(describe_to_tensor, rewrite_to_tensor);
}

fn describe_constant(_: &Context, _: &Body, _: Op, usage: &mut Usage) -> Option<()> {
    usage.results[0] = Origin::existing(false);
    Some(())
}

fn rewrite_constant(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, loc, constant) = (rewriter.ctx, rewriter.loc, arith::Constant(op));
    let ty = rewriter.config.buffer_type(ctx, rewriter.type_of(constant.result(rewriter)), false);
    let elements = constant.value(ctx, rewriter);
    let name = rewriter.module.global(ctx, elements, ty, loc);
    let buffer = memref::GetGlobal::emit(rewriter, ty, name);
    rewriter.replace_op(op, &[buffer]);
    Ok(())
}

fn describe_alloc(_: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    if AllocTensor(op).copy(body).is_none() {
        usage.results[0] = Origin::Undefined;
    }
    Some(())
}

fn rewrite_alloc(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, alloc, alignment) = (rewriter.ctx, AllocTensor(op), rewriter.config.alignment);
    let space = alloc.memory_space(ctx, rewriter);
    let Some(copied) = alloc.copy(rewriter) else {
        let sizes = alloc.dynamic_sizes(rewriter).to_vec();
        return super::creation::allocate_result(rewriter, op, &sizes, space);
    };
    let source = rewriter.buffer(copied);
    let space = space.or(rewriter.type_of(source).memory_space(ctx));
    let copy = buffers::copy_of(rewriter, source, space, alignment);
    rewriter.replace_op(op, &[copy]);
    Ok(())
}

/// Freeing spoils a buffer as a write does, and nothing may use it afterwards.
fn describe_dealloc(_: &Context, _: &Body, _: Op, usage: &mut Usage) -> Option<()> {
    usage.operands[0] = Access { writes: true, escapes: true, ..Access::default() };
    Some(())
}

fn rewrite_dealloc(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let buffer = rewriter.operand_buffer(op, 0);
    memref::Dealloc::build(rewriter, buffer);
    rewriter.replace_op(op, &[]);
    Ok(())
}

fn describe_materialize(_: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    if !body.results(op).is_empty() {
        let access = usage.update(0, 1);
        (access.reads, access.stores) = (false, Some((0, None)));
    }
    Some(())
}

fn rewrite_materialize(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    if rewriter.is_copied(op, 1) && !rewriter.config.always_copies(rewriter.ctx, rewriter) {
        return Err(rewriter.error(op, "cannot write to its destination, which is read-only or is read again later"));
    }
    let (source, has_result) = (rewriter.operand_buffer(op, 0), !rewriter.results(op).is_empty());
    let dest = if has_result { rewriter.operand_buffer(op, 1) } else { rewriter.operand(op, 1) };
    if source != dest && !rewriter.is_redundant(op) {
        memref::Copy::build(rewriter, source, dest);
    }
    rewriter.replace_op(op, has_result.then_some(dest).as_slice());
    Ok(())
}

fn describe_to_buffer(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    let access = &mut usage.operands[0];
    (access.writes, access.escapes) = (!ToBuffer(op).read_only(ctx, body), true);
    Some(())
}

fn rewrite_to_buffer(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    if rewriter.is_stand_in(rewriter.operand(op, 0)) {
        let (buffer, ty) = (rewriter.operand_buffer(op, 0), rewriter.type_of(rewriter.result(op, 0)));
        let converted = rewriter.convert(buffer, ty)?;
        rewriter.replace_op(op, &[converted]);
    }
    Ok(())
}

fn describe_to_tensor(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    if ToTensor(op).restrict(ctx, body) {
        usage.results[0] = Origin::existing(ToTensor(op).writable(ctx, body));
    }
    Some(())
}

fn rewrite_to_tensor(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, buffer, alignment) = (rewriter.ctx, rewriter.operand(op, 0), rewriter.config.alignment);
    if ToTensor(op).restrict(ctx, rewriter) || rewriter.config.always_copies(ctx, rewriter) {
        rewriter.take_over(op, rewriter.result(op, 0));
    } else {
        // Other tensors and memrefs may share the buffer, and the analysis cannot see them.
        let space = rewriter.type_of(buffer).memory_space(ctx);
        let snapshot = buffers::copy_of(rewriter, buffer, space, alignment);
        rewriter.replace_op(op, &[snapshot]);
    }
    Ok(())
}
