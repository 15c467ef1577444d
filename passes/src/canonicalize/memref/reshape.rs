//! Reshapes of reshapes, and of casts.

use terrace_dialects::arith;
use terrace_dialects::memref::{CollapseShape, Dim, ExpandShape, Load, Reshape, layout, ranked};
use terrace_dialects::mixed::{self, Extent, Extents};
use terrace_dialects::reassociation::{self, Groups};
use terrace_ir::{Builder, Op, Type, Value};

use super::{better_known, replace_with_cast};
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(expand_of_expand);
    patterns.add(expand_of_collapse);
    patterns.add(expand_of_cast);
    patterns.add(collapse_of_collapse);
    patterns.add(collapse_of_expand);
    patterns.add(collapse_of_cast);
    patterns.add(dim_of_reshape);
}

/// Replaces the op by an expansion of `source` to the sizes, unless that would be invalid.
fn expand(b: &mut Builder<'_>, op: Op, source: Value, groups: Groups, shape: &[i64], sizes: &[Extent]) -> Option<()> {
    let memref = ranked(b.ctx, b, source);
    (reassociation::collapse(shape, &groups) == memref.shape).then_some(())?;
    let ty = ExpandShape::result_type(b.ctx, memref, shape, &groups)?;
    replace_with_cast(b, op, ty, |b| ExpandShape::emit_with(b, ty, source, groups, sizes))
}

fn collapse(b: &mut Builder<'_>, op: Op, source: Value, groups: Groups) -> Option<()> {
    let ty = CollapseShape::result_type(b.ctx, ranked(b.ctx, b, source), &groups)?;
    replace_with_cast(b, op, ty, |b| CollapseShape::emit(b, ty, source, groups))
}

/// The source of a reshape, if that is row-major and contiguous. Then so is whatever it is reshaped to.
fn plain_source(b: &Builder<'_>, reshape: Op) -> Option<Value> {
    Some(b.operand(reshape, 0)).filter(|&source| layout::is_identity(b.ctx, ranked(b.ctx, b, source)))
}

fn shape_of<'c>(b: &Builder<'c>, memref: Value) -> &'c [i64] {
    &ranked(b.ctx, b, memref).shape
}

fn expand_of_expand(b: &mut Builder<'_>, op: ExpandShape) -> Option<()> {
    let (ctx, inner) = (b.ctx, b.defined_by::<ExpandShape>(op.src(b))?);
    let groups = reassociation::compose(&inner.reassociation(ctx, b), &op.reassociation(ctx, b));
    expand(b, op.0, plain_source(b, inner.0)?, groups, shape_of(b, op.result(b)), &op.sizes(ctx, b))
}

fn collapse_of_collapse(b: &mut Builder<'_>, op: CollapseShape) -> Option<()> {
    let (ctx, inner) = (b.ctx, b.defined_by::<CollapseShape>(op.src(b))?);
    let groups = reassociation::compose(&op.reassociation(ctx, b), &inner.reassociation(ctx, b));
    collapse(b, op.0, plain_source(b, inner.0)?, groups)
}

fn expand_of_collapse(b: &mut Builder<'_>, op: ExpandShape) -> Option<()> {
    let (ctx, inner) = (b.ctx, b.defined_by::<CollapseShape>(op.src(b))?);
    let source = plain_source(b, inner.0)?;
    let from = (shape_of(b, source), &inner.reassociation(ctx, b));
    let to = (shape_of(b, op.result(b)), &op.reassociation(ctx, b));
    if from.0.len() > to.0.len() {
        collapse(b, op.0, source, reassociation::infer(from, to)?)
    } else if from.0.len() < to.0.len() {
        expand(b, op.0, source, reassociation::infer(to, from)?, to.0, &op.sizes(ctx, b))
    } else {
        None
    }
}

fn collapse_of_expand(b: &mut Builder<'_>, op: CollapseShape) -> Option<()> {
    let (ctx, inner) = (b.ctx, b.defined_by::<ExpandShape>(op.src(b))?);
    let (source, split, joined) = (plain_source(b, inner.0)?, inner.reassociation(ctx, b), op.reassociation(ctx, b));
    if split == joined {
        return replace_with_cast(b, op, b.type_of(source), |_| source);
    }
    if split.len() > joined.len() {
        return collapse(b, op.0, source, reassociation::between(&joined, &split)?);
    }
    let (groups, inner_sizes) = (reassociation::between(&split, &joined)?, inner.sizes(ctx, b));
    let sizes: Extents = joined.into_iter().map(|group| product(b, &inner_sizes[group])).collect();
    let expanded = ExpandShape::emit_with(b, b.type_of(op.result(b)), source, groups, &sizes);
    b.replace(op, &[expanded]);
    Some(())
}

fn product(b: &mut Builder<'_>, factors: &[Extent]) -> Extent {
    let constant = factors.iter().filter_map(|factor| factor.as_constant()).fold(1, i64::wrapping_mul);
    let values = factors.iter().filter_map(|factor| factor.as_value());
    match values.reduce(|product, value| arith::MulI::emit(b, product, value)) {
        None => constant.into(),
        Some(value) if constant == 1 => value.into(),
        Some(value) => {
            let constant = arith::Constant::index(b, constant);
            arith::MulI::emit(b, value, constant).into()
        }
    }
}

fn expand_of_cast(b: &mut Builder<'_>, op: ExpandShape) -> Option<()> {
    let (source, mut sizes) = (better_known(b.ctx, b, op.src(b))?, op.sizes(b.ctx, b));
    mixed::fold_constants(b.ctx, b, &mut sizes, |size| size >= 0);
    expand(b, op.0, source, op.reassociation(b.ctx, b), &mixed::statics(&sizes), &sizes)
}

fn collapse_of_cast(b: &mut Builder<'_>, op: CollapseShape) -> Option<()> {
    collapse(b, op.0, better_known(b.ctx, b, op.src(b))?, op.reassociation(b.ctx, b))
}

/// Reads the size from the shape, right after the reshape, since the shape may be overwritten later.
fn dim_of_reshape(b: &mut Builder<'_>, op: Dim) -> Option<()> {
    let (reshape, index) = (b.defined_by::<Reshape>(op.source(b))?, op.index(b));
    // In another block the index may be valid only under a condition.
    (b.parent_block(op.0) == b.parent_block(reshape.0)).then_some(())?;
    let mut between = std::iter::successors(Some(reshape.0), |&at| b.next_op(at)).take_while(|&at| at != op.0);
    between.all(|at| b.defining_op(index) != Some(at)).then_some(())?;
    b.move_after(reshape);
    let mut size = Load::emit(b, reshape.shape(b), &[index]);
    if b.type_of(size) != Type::INDEX {
        size = arith::IndexCast::emit(b, Type::INDEX, size);
    }
    b.replace(op, &[size]);
    Some(())
}
