//! Reshapes of reshapes, of casts, and of tensors that can as well be made in the new shape.

use terrace_dialects::mixed::{self, Extent};
use terrace_dialects::reassociation::{self, Groups};
use terrace_dialects::tensor::{self, Cast, CollapseShape, ExpandShape, FromElements, Reshape, Splat};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, DYNAMIC, Op, Value};

use super::{in_shape, meet, replace_by, replace_with_cast, shape_of};
use crate::Patterns;
use crate::canonicalize::reshapes::{self, Reshapes};

pub(super) fn add(patterns: &mut Patterns) {
    reshapes::add::<Tensors>(patterns);
    patterns.add_for(&[ExpandShape::def(), CollapseShape::def()], make_in_shape);
    patterns.add(expand_of_cast);
    patterns.add(collapse_of_cast);
    patterns.add(reshape_of_reshape);
}

struct Tensors;

impl Reshapes for Tensors {
    type Collapse = CollapseShape;
    type Expand = ExpandShape;

    fn is_plain(_: &Builder<'_>, _: Value) -> bool {
        true
    }

    fn forward(b: &mut Builder<'_>, op: Op, source: Value) -> Option<()> {
        replace_by(b, op, source)
    }

    fn expand(
        b: &mut Builder<'_>,
        op: Op,
        source: Value,
        groups: Groups,
        shape: &[i64],
        sizes: &[Extent],
    ) -> Option<()> {
        (*reassociation::collapse(shape, &groups) == *shape_of(b, source)).then_some(())?;
        replace_with_cast(b, op, shape, |b, ty| ExpandShape::emit_with(b, ty, source, groups, sizes))
    }

    fn collapse(b: &mut Builder<'_>, op: Op, source: Value, groups: Groups) -> Option<()> {
        let shape = reassociation::collapse(shape_of(b, source), &groups);
        replace_with_cast(b, op, &shape, |b, ty| CollapseShape::emit(b, ty, source, groups))
    }
}

fn make_in_shape(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (maker, ty) = (b.defining_op(b.operand(op, 0))?, b.type_of(b.result(op, 0)));
    ((b.is::<Splat>(maker) || b.is::<FromElements>(maker)) && tensor::is_static(b.ctx, ty)).then_some(())?;
    let mut state = b.state_of(maker);
    state.result_types[0] = ty;
    let made = b.create(state);
    let result = b.result(made, 0);
    b.replace(op, &[result]);
    Some(())
}

/// Takes constant sizes into the result's type, in each group whose collapsed size is then in step with it.
fn expand_of_cast(b: &mut Builder<'_>, op: ExpandShape) -> Option<()> {
    let (ctx, source) = (b.ctx, Cast::more_static_source(b.ctx, b, op.src(b))?);
    let (groups, stated, mut sizes) = (op.reassociation(ctx, b), shape_of(b, op.result(b)), op.sizes(ctx, b));
    for (group, &size) in groups.iter().zip(shape_of(b, source)).filter(|&(_, &size)| size != DYNAMIC) {
        let mut folded = sizes[group.clone()].to_vec();
        mixed::fold_constants(ctx, b, &mut folded, |size| size >= 0);
        if reassociation::product(&mixed::statics(&folded)) == size {
            sizes[group.clone()].copy_from_slice(&folded);
        }
    }
    let shape = meet(&mixed::statics(&sizes), stated)?;
    let collapsed = reassociation::collapse(&shape, &groups);
    (*collapsed != *shape_of(b, op.src(b))).then(|| meet(&collapsed, shape_of(b, source)))??;
    replace_with_cast(b, op, &shape, |b, ty| {
        let source = Cast::if_needed(b, in_shape(b, source, &collapsed), source);
        ExpandShape::emit_with(b, ty, source, groups, &sizes)
    })
}

fn collapse_of_cast(b: &mut Builder<'_>, op: CollapseShape) -> Option<()> {
    Tensors::collapse(b, op.0, Cast::more_static_source(b.ctx, b, op.src(b))?, op.reassociation(b.ctx, b))
}

fn reshape_of_reshape(b: &mut Builder<'_>, op: Reshape) -> Option<()> {
    let source = b.defined_by::<Reshape>(op.source(b))?.source(b);
    let counts = b.type_of(source).element_count(b.ctx).zip(b.type_of(op.result(b)).element_count(b.ctx));
    counts.is_none_or(|(from, to)| from == to).then(|| b.set_operand(op.0, 0, source))
}
