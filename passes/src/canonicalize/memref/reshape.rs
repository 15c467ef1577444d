//! Reshapes of reshapes, and of casts.

use terrace_dialects::arith;
use terrace_dialects::memref::{CollapseShape, Dim, ExpandShape, Load, Reshape, layout, ranked};
use terrace_dialects::mixed::{self, Extent};
use terrace_dialects::reassociation::{self, Groups};
use terrace_ir::{Builder, Op, Type, Value};

use super::{better_known, replace_with_cast};
use crate::Patterns;
use crate::canonicalize::reshapes::{self, Reshapes};

pub(super) fn add(patterns: &mut Patterns) {
    reshapes::add::<MemRefs>(patterns);
    patterns.add(expand_of_cast);
    patterns.add(collapse_of_cast);
    patterns.add(dim_of_reshape);
}

struct MemRefs;

impl Reshapes for MemRefs {
    type Collapse = CollapseShape;
    type Expand = ExpandShape;

    fn is_plain(b: &Builder<'_>, value: Value) -> bool {
        layout::is_identity(b.ctx, ranked(b.ctx, b, value))
    }

    fn forward(b: &mut Builder<'_>, op: Op, source: Value) -> Option<()> {
        replace_with_cast(b, op, b.type_of(source), |_| source)
    }

    fn expand(
        b: &mut Builder<'_>,
        op: Op,
        source: Value,
        groups: Groups,
        shape: &[i64],
        sizes: &[Extent],
    ) -> Option<()> {
        let memref = ranked(b.ctx, b, source);
        (reassociation::collapse(shape, &groups) == memref.shape).then_some(())?;
        let ty = ExpandShape::result_type(b.ctx, memref, shape, &groups)?;
        replace_with_cast(b, op, ty, |b| ExpandShape::emit_with(b, ty, source, groups, sizes))
    }

    fn collapse(b: &mut Builder<'_>, op: Op, source: Value, groups: Groups) -> Option<()> {
        let ty = CollapseShape::result_type(b.ctx, ranked(b.ctx, b, source), &groups)?;
        replace_with_cast(b, op, ty, |b| CollapseShape::emit(b, ty, source, groups))
    }
}

fn expand_of_cast(b: &mut Builder<'_>, op: ExpandShape) -> Option<()> {
    let (source, mut sizes) = (better_known(b.ctx, b, op.src(b))?, op.sizes(b.ctx, b));
    mixed::fold_constants(b.ctx, b, &mut sizes, |size| size >= 0);
    MemRefs::expand(b, op.0, source, op.reassociation(b.ctx, b), &mixed::statics(&sizes), &sizes)
}

fn collapse_of_cast(b: &mut Builder<'_>, op: CollapseShape) -> Option<()> {
    MemRefs::collapse(b, op.0, better_known(b.ctx, b, op.src(b))?, op.reassociation(b.ctx, b))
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
