//! `tensor.pad`.

use terrace_dialects::affine;
use terrace_dialects::mixed::{self, Extent, Extents};
use terrace_dialects::tensor::{Cast, Pad};
use terrace_ir::Builder;
use terrace_ir::affine::AffineExpr;

use super::{meet, refine_result, refined_producer, replace_by, shape_of};
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(pad_by_nothing);
    patterns.add(refine_pad);
    patterns.add(cast_of_pad);
    patterns.add(pad_of_pad);
}

fn folded_amounts(b: &Builder<'_>, op: Pad) -> [Extents; 2] {
    op.amounts(b.ctx, b).map(|list| list.into_iter().map(|amount| amount.folded(b.ctx, b)).collect())
}

fn set_amounts(b: &mut Builder<'_>, op: Pad, [low, high]: [Extents; 2]) {
    let (ctx, low, high) = (b.ctx, mixed::split(&low), mixed::split(&high));
    op.set_static_low(ctx, b, &low.0);
    op.set_static_high(ctx, b, &high.0);
    b.set_operand_group(op.0, 1, &low.1);
    b.set_operand_group(op.0, 2, &high.1);
}

fn pad_by_nothing(b: &mut Builder<'_>, op: Pad) -> Option<()> {
    let adds_nothing = folded_amounts(b, op).iter().flatten().all(|&amount| amount == Extent::Constant(0));
    (adds_nothing && !op.nofold(b.ctx, b)).then(|| replace_by(b, op, op.source(b)))?
}

/// Looks through a cast of the source, and makes constants of the amounts if that tells more about the result.
fn refine_pad(b: &mut Builder<'_>, op: Pad) -> Option<()> {
    let (better, amounts) = (Cast::more_static_source(b.ctx, b, op.source(b)), folded_amounts(b, op));
    let (source, stated) = (better.unwrap_or(op.source(b)), shape_of(b, op.result(b)));
    let padded = Pad::padded_shape(shape_of(b, source), &mixed::statics(&amounts[0]), &mixed::statics(&amounts[1]));
    let shape =
        meet(&padded, stated).filter(|_| padded.iter().all(|&size| size >= 0 || size == terrace_ir::DYNAMIC))?;
    (better.is_some() || *shape != *stated).then(|| b.set_operand(op.0, 0, source))?;
    if *shape != *stated {
        set_amounts(b, op, amounts);
        refine_result(b, op.0, &shape);
    }
    Some(())
}

fn cast_of_pad(b: &mut Builder<'_>, op: Cast) -> Option<()> {
    // Under a condition, the cast's promise may not hold where the padding is done.
    let is_only_path = |pad: &Pad| b.has_one_use(pad.result(b)) && b.parent_block(pad.0) == b.parent_block(op.0);
    let (padded, ty) = (refined_producer(b, op).filter(is_only_path)?.result(b), b.type_of(op.dest(b)));
    b.set_type(padded, ty);
    b.replace(op, &[padded]);
    Some(())
}

fn pad_of_pad(b: &mut Builder<'_>, op: Pad) -> Option<()> {
    let (ctx, inner) = (b.ctx, b.defined_by::<Pad>(op.source(b))?);
    let is_alike = op.uniform_value(ctx, b)? == inner.uniform_value(ctx, b)?;
    (is_alike && !op.nofold(ctx, b) && !inner.nofold(ctx, b)).then_some(())?;
    let (own, earlier, source) = (op.amounts(ctx, b), inner.amounts(ctx, b), inner.source(b));
    let sum = AffineExpr::Symbol(0) + AffineExpr::Symbol(1);
    let amounts: [Extents; 2] = [0, 1].map(|side| {
        own[side].iter().zip(&earlier[side]).map(|(&x, &y)| affine::Apply::emit_folded(b, &sum, &[x, y])).collect()
    });
    let padded = Pad::padded_shape(shape_of(b, source), &mixed::statics(&amounts[0]), &mixed::statics(&amounts[1]));
    if let Some(shape) = meet(&padded, shape_of(b, op.result(b))) {
        b.set_operand(op.0, 0, source);
        set_amounts(b, op, amounts);
        refine_result(b, op.0, &shape);
        return Some(());
    }
    None
}
