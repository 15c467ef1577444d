//! Extracting and inserting slices.

use terrace_dialects::mixed::{self, Extent};
use terrace_dialects::slice::{self, Slice};
use terrace_dialects::tensor::{self, Cast, ExtractSlice, InsertSlice, ParallelInsertSlice};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, DYNAMIC, Op, OpState, Value};

use super::{in_shape, meet, refine_result, refined_producer, replace_with_cast, shape_of};
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(refine_extract);
    patterns.add(cast_of_extract);
    patterns.add_for(&[InsertSlice::def(), ParallelInsertSlice::def()], refine_insert);
    patterns.add(insert_over_insert);
}

fn is_in_bounds(b: &Builder<'_>, slice: &Slice, whole: Value) -> bool {
    slice.out_of_bounds(shape_of(b, whole)).is_none()
}

/// Gives the slice the sizes that the shape of its tensor states. None if they contradict it.
fn adopt_sizes(slice: &mut Slice, dropped: &[bool], shape: &[i64]) -> Option<()> {
    meet(&slice::kept(&mixed::statics(&slice.sizes), dropped), shape)?;
    let kept = slice.sizes.iter_mut().zip(dropped).filter(|&(_, &dropped)| !dropped);
    kept.zip(shape)
        .filter(|&(_, &size)| size != DYNAMIC)
        .for_each(|((entry, _), &size)| *entry = Extent::Constant(size));
    Some(())
}

fn refine_extract(b: &mut Builder<'_>, op: ExtractSlice) -> Option<()> {
    let (ctx, mut slice) = (b.ctx, Slice::of(b.ctx, b, op));
    let better = Cast::more_static_source(ctx, b, op.source(b));
    let source = better.unwrap_or(op.source(b));
    ((slice.fold_constants(ctx, b) || better.is_some()) && is_in_bounds(b, &slice, source)).then_some(())?;
    let shape = slice::kept(&mixed::statics(&slice.sizes), &tensor::dropped_dims(ctx, b, op));
    replace_with_cast(b, op, &shape, |b, ty| ExtractSlice::emit_with(b, ty, source, &slice))
}

fn cast_of_extract(b: &mut Builder<'_>, op: Cast) -> Option<()> {
    let extract = refined_producer::<ExtractSlice>(b, op)?;
    let (source, mut slice) = (extract.source(b), Slice::of(b.ctx, b, extract));
    adopt_sizes(&mut slice, &tensor::dropped_dims(b.ctx, b, extract), shape_of(b, op.dest(b)))?;
    is_in_bounds(b, &slice, source).then(|| {
        let refined = ExtractSlice::emit_with(b, b.type_of(op.dest(b)), source, &slice);
        b.replace(op, &[refined]);
    })
}

fn refine_insert(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, old, dropped) = (b.ctx, Slice::of(b.ctx, b, op), tensor::dropped_dims(b.ctx, b, op));
    let stated = [b.operand(op, 0), b.operand(op, 1)];
    let ([source, dest], mut slice) =
        (stated.map(|it| Cast::more_static_source(ctx, b, it).unwrap_or(it)), old.clone());
    slice.fold_constants(ctx, b);
    adopt_sizes(&mut slice, &dropped, shape_of(b, source))?;
    ((slice != old || [source, dest] != stated) && is_in_bounds(b, &slice, dest)).then_some(())?;
    let ty = in_shape(b, source, &slice::kept(&mixed::statics(&slice.sizes), &dropped));
    b.move_before(if b.is::<InsertSlice>(op) { op } else { b.parent_op(op)? });
    let mut state = OpState { discardable: b.discardable(op), ..OpState::new(b.def(op), b.loc(op)) };
    state.add_operands(&[Cast::if_needed(b, ty, source)]);
    state.add_operands(&[dest]);
    slice.add_to(ctx, &mut state);
    b.morph(op, &state);
    if dest != stated[1] {
        refine_result(b, op, shape_of(b, dest));
    }
    Some(())
}

fn insert_over_insert(b: &mut Builder<'_>, op: InsertSlice) -> Option<()> {
    let covers = |earlier: &InsertSlice| Slice::of(b.ctx, b, *earlier) == Slice::of(b.ctx, b, op);
    let dest = b.defined_by(op.dest(b)).filter(covers)?.dest(b);
    b.set_operand(op.0, 1, dest);
    Some(())
}
