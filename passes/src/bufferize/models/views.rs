//! Tensor ops that become views of a buffer, or that store to one.

use terrace_dialects::memref::{self, layout};
use terrace_dialects::reassociation::Groups;
use terrace_dialects::slice::Slice;
use terrace_dialects::tensor;
use terrace_ir::{Body, Builder, Context, DYNAMIC, MemRefType, Op, Result, Type, Value};

use crate::bufferize::{Models, Origin, Rewriter, Usage, buffers};

pub(super) fn add(models: &mut Models) {
    models.add::<tensor::Cast>(describe_cast, rewrite_cast);
    models.add::<tensor::ExtractSlice>(describe_extract, rewrite_extract);
    models.add::<tensor::InsertSlice>(describe_insert, rewrite_insert);
    models.add::<tensor::ParallelInsertSlice>(describe_insert, rewrite_insert);
    models.add::<tensor::ExpandShape>(describe_reshape, rewrite_expand);
    models.add::<tensor::CollapseShape>(describe_reshape, rewrite_collapse);
    models.add::<tensor::Reshape>(describe_reshape, rewrite_reshape);
}

/// The type of the op's result as a buffer without a layout, in the memory space of another.
fn plain_result(b: &Builder<'_>, op: Op, like: Value) -> Type {
    buffers::plain_type(b.ctx, b.type_of(b.result(op, 0)), b.type_of(like).memory_space(b.ctx))
}

/// The buffer itself if it has no layout, and otherwise a copy.
fn without_layout(rewriter: &mut Rewriter<'_>, buffer: Value) -> Result<Value> {
    let (ctx, ty, alignment) = (rewriter.ctx, rewriter.type_of(buffer), rewriter.config.alignment);
    if ty.shape(ctx).is_none() {
        return Ok(buffers::copy_of(rewriter, buffer, ty.memory_space(ctx), alignment));
    }
    rewriter.convert(buffer, buffers::plain_type(ctx, ty, ty.memory_space(ctx)))
}

fn describe_cast(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    let keeps_layout =
        [body.operand(op, 0), body.result(op, 0)].iter().all(|&it| body.type_of(it).shape(ctx).is_some());
    usage.view(if keeps_layout { Origin::Same(0) } else { Origin::View(0) });
    Some(())
}

fn rewrite_cast(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, source) = (rewriter.ctx, rewriter.operand_buffer(op, 0));
    let plain = plain_result(rewriter, op, source);
    let ty = match (rewriter.type_of(source).as_memref(ctx), plain.shape(ctx)) {
        (Some(from), Some(shape)) => ctx.memref_type(shape, from.element, from.layout, from.space),
        _ => buffers::with_any_layout(ctx, plain),
    };
    let cast = memref::Cast::emit_if_needed(rewriter, ty, source);
    rewriter.replace_op(op, &[cast]);
    Ok(())
}

/// A view of a slice of a buffer, without the `dropped` dimensions. An error is reported at `op`.
pub(super) fn subview(b: &mut Builder<'_>, op: Op, buffer: Value, slice: &Slice, dropped: &[bool]) -> Result<Value> {
    layout::strided_or_error(b.ctx, b, op, buffer)?;
    let ty = memref::SubView::result_type(b.ctx, memref::ranked(b.ctx, b, buffer), slice, dropped);
    Ok(memref::SubView::emit_with(b, ty.expect("the buffer is strided"), buffer, slice))
}

/// The part of a buffer that an op extracts or inserts.
fn own_subview(b: &mut Builder<'_>, op: Op, buffer: Value) -> Result<Value> {
    subview(b, op, buffer, &Slice::of(b.ctx, b, op), &tensor::dropped_dims(b.ctx, b, op))
}

fn describe_extract(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    usage.view(Origin::Slice(0, Slice::of(ctx, body, op)));
    Some(())
}

fn rewrite_extract(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let source = rewriter.operand_buffer(op, 0);
    let view = own_subview(rewriter, op, source)?;
    rewriter.replace_op(op, &[view]);
    Ok(())
}

fn describe_insert(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    usage.results.fill(Origin::Same(1));
    let access = &mut usage.operands[1];
    (access.writes, access.is_shared) = (true, body.is::<tensor::ParallelInsertSlice>(op));
    access.stores = Some((0, Some(Slice::of(ctx, body, op))));
    Some(())
}

fn rewrite_insert(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (dest, source) = (rewriter.operand_buffer(op, 1), rewriter.operand_buffer(op, 0));
    if !rewriter.is_redundant(op) {
        rewriter.outside(op, |b| own_subview(b, op, dest).map(|view| memref::Copy::build(b, source, view)))?;
    }
    let results = rewriter.results(op).len();
    rewriter.replace_op(op, &[dest][..results]);
    Ok(())
}

fn describe_reshape(_: &Context, _: &Body, _: Op, usage: &mut Usage) -> Option<()> {
    usage.view(Origin::View(0));
    Some(())
}

fn rewrite_expand(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, expand, source) = (rewriter.ctx, tensor::ExpandShape(op), rewriter.operand_buffer(op, 0));
    layout::strided_or_error(ctx, rewriter, op, source)?;
    let (groups, sizes) = (expand.reassociation(ctx, rewriter), expand.sizes(ctx, rewriter));
    let shape = &tensor::ranked(ctx, rewriter, expand.result(rewriter)).shape;
    let ty = memref::ExpandShape::result_type(ctx, memref::ranked(ctx, rewriter, source), shape, &groups);
    let view = memref::ExpandShape::emit_with(rewriter, ty.expect("the buffer is strided"), source, groups, &sizes);
    rewriter.replace_op(op, &[view]);
    Ok(())
}

/// Whether the type alone shows that each group of dimensions has no gaps.
fn is_surely_collapsible(ctx: &Context, memref: &MemRefType, groups: &Groups) -> bool {
    let has_no_gaps = |strides: &[i64]| {
        groups.iter().all(|group| {
            let dims = group.clone().filter(|&dim| memref.shape[dim] != 1);
            dims.clone().zip(dims.skip(1)).all(|(outer, inner)| {
                strides[outer] != DYNAMIC && strides[outer] == layout::mul(strides[inner], memref.shape[inner])
            })
        })
    };
    layout::is_identity(ctx, memref) || memref.strided(ctx).is_some_and(|layout| has_no_gaps(&layout.strides))
}

fn rewrite_collapse(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, mut source) = (rewriter.ctx, rewriter.operand_buffer(op, 0));
    let (groups, memref) =
        (tensor::CollapseShape(op).reassociation(ctx, rewriter), memref::ranked(ctx, rewriter, source));
    let mut ty = memref::CollapseShape::result_type(ctx, memref, &groups);
    if ty.is_none() || !is_surely_collapsible(ctx, memref, &groups) {
        (source, ty) = (without_layout(rewriter, source)?, None);
    }
    let ty = ty.unwrap_or_else(|| plain_result(rewriter, op, source));
    let view = memref::CollapseShape::emit(rewriter, ty, source, groups);
    rewriter.replace_op(op, &[view]);
    Ok(())
}

fn rewrite_reshape(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (source, shape) = (rewriter.operand_buffer(op, 0), rewriter.operand_buffer(op, 1));
    let (source, ty) = (without_layout(rewriter, source)?, plain_result(rewriter, op, source));
    let view = memref::Reshape::emit(rewriter, ty, source, shape);
    rewriter.replace_op(op, &[view]);
    Ok(())
}
