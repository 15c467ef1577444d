//! Subviews, reinterpreting casts and views of bytes.

use terrace_dialects::memref::{Cast, ExtractStridedMetadata, ReinterpretCast, SubView, View, layout, ranked};
use terrace_dialects::mixed::{self, Extent};
use terrace_dialects::slice::Slice;
use terrace_ir::{Builder, DYNAMIC, Strided, Value};

use super::{better_known, replace_with_cast};
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(constant_subview);
    patterns.add(subview_of_cast);
    patterns.add(whole_subview);
    patterns.add(reinterpret_of_metadata);
    patterns.add(constant_reinterpret);
    patterns.add(view_of_cast);
}

fn rebuild_subview(b: &mut Builder<'_>, op: SubView, source: Value, slice: &Slice) -> Option<()> {
    let memref = Some(ranked(b.ctx, b, source)).filter(|memref| slice.out_of_bounds(&memref.shape).is_none())?;
    let ty = SubView::result_type(b.ctx, memref, slice, &op.dropped_dims(b.ctx, b))?;
    replace_with_cast(b, op, ty, |b| SubView::emit_with(b, ty, source, slice))
}

fn constant_subview(b: &mut Builder<'_>, op: SubView) -> Option<()> {
    let mut slice = Slice::of(b.ctx, b, op);
    slice.fold_constants(b.ctx, b).then(|| rebuild_subview(b, op, op.source(b), &slice))?
}

fn subview_of_cast(b: &mut Builder<'_>, op: SubView) -> Option<()> {
    rebuild_subview(b, op, better_known(b.ctx, b, op.source(b))?, &Slice::of(b.ctx, b, op))
}

fn whole_subview(b: &mut Builder<'_>, op: SubView) -> Option<()> {
    let (source, slice) = (op.source(b), Slice::of(b.ctx, b, op));
    let takes_all = slice.sizes.iter().copied().eq(ranked(b.ctx, b, source).shape.iter().map(|&size| size.into()));
    (takes_all && slice.is_prefix(b.ctx, b)).then(|| replace_with_cast(b, op, b.type_of(source), |_| source))?
}

/// A memref that is taken apart and put together again is that memref; put together otherwise, it has its buffer.
fn reinterpret_of_metadata(b: &mut Builder<'_>, op: ReinterpretCast) -> Option<()> {
    let (ctx, metadata) = (b.ctx, b.defined_by::<ExtractStridedMetadata>(op.source(b))?);
    let (source, mut wanted) = (metadata.source(b), Slice::of(ctx, b, op));
    wanted.fold_constants(ctx, b);
    if wanted != metadata.layout(ctx, b) || replace_with_cast(b, op, b.type_of(source), |_| source).is_none() {
        b.set_operand(op.0, 0, source);
    }
    Some(())
}

fn constant_reinterpret(b: &mut Builder<'_>, op: ReinterpretCast) -> Option<()> {
    let (ctx, source, mut slice) = (b.ctx, op.source(b), Slice::of(b.ctx, b, op));
    slice.fold_constants(ctx, b).then_some(())?;
    let offset = slice.offsets.first().copied().map_or(DYNAMIC, Extent::as_static);
    let strided = Strided { offset, strides: mixed::statics(&slice.strides) };
    let ty = layout::reshaped(ctx, ranked(ctx, b, op.result(b)), &mixed::statics(&slice.sizes), Some(strided));
    replace_with_cast(b, op, ty, |b| ReinterpretCast::emit_with(b, ty, source, &slice))
}

fn view_of_cast(b: &mut Builder<'_>, op: View) -> Option<()> {
    let source = b.defined_by::<Cast>(op.source(b))?.source(b);
    layout::is_identity(b.ctx, b.type_of(source).as_memref(b.ctx)?).then(|| b.set_operand(op.0, 0, source))
}
