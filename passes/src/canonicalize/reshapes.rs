//! Two reshapes in a row as one, for memrefs and for tensors.

use terrace_dialects::arith;
use terrace_dialects::mixed::{self, Extent, Extents};
use terrace_dialects::reassociation::{self, Groups, Reassociation};
use terrace_ir::decl::OpType;
use terrace_ir::decl::values::{I64Array, decode_verified};
use terrace_ir::{Builder, Op, Value};

use crate::Patterns;

/// A dialect's `expand_shape` and `collapse_shape`. Each method that replaces `op` gives None if it cannot.
pub(super) trait Reshapes: 'static {
    type Expand: OpType;
    type Collapse: OpType;

    /// Whether the value is row-major and contiguous. Then so is whatever it is reshaped to.
    fn is_plain(b: &Builder<'_>, value: Value) -> bool;

    /// Replaces the op by `source` as it is.
    fn forward(b: &mut Builder<'_>, op: Op, source: Value) -> Option<()>;

    fn expand(
        b: &mut Builder<'_>,
        op: Op,
        source: Value,
        groups: Groups,
        shape: &[i64],
        sizes: &[Extent],
    ) -> Option<()>;

    fn collapse(b: &mut Builder<'_>, op: Op, source: Value, groups: Groups) -> Option<()>;
}

pub(super) fn add<D: Reshapes>(patterns: &mut Patterns) {
    patterns.add_for(&[D::Expand::def()], expand_of_expand::<D>);
    patterns.add_for(&[D::Expand::def()], expand_of_collapse::<D>);
    patterns.add_for(&[D::Collapse::def()], collapse_of_collapse::<D>);
    patterns.add_for(&[D::Collapse::def()], collapse_of_expand::<D>);
}

fn groups_of(b: &Builder<'_>, reshape: Op) -> Groups {
    decode_verified::<Reassociation>(b.ctx, b.property(reshape, 0))
}

fn sizes_of(b: &Builder<'_>, expand: Op) -> Extents {
    mixed::merge(decode_verified::<I64Array>(b.ctx, b.property(expand, 1)), &b.operands(expand)[1..])
}

fn shape_of<'c>(b: &Builder<'c>, value: Value) -> &'c [i64] {
    b.type_of(value).shape(b.ctx).unwrap_or_default()
}

/// The `T` that the op reshapes the result of, and the source of that, if it is plain.
fn inner<D: Reshapes, T: OpType>(b: &Builder<'_>, op: Op) -> Option<(Op, Value)> {
    let inner = b.defined_by::<T>(b.operand(op, 0))?.into();
    Some((inner, b.operand(inner, 0))).filter(|&(_, source)| D::is_plain(b, source))
}

fn expand_of_expand<D: Reshapes>(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (inner, source) = inner::<D, D::Expand>(b, op)?;
    let groups = reassociation::compose(&groups_of(b, inner), &groups_of(b, op));
    D::expand(b, op, source, groups, shape_of(b, b.result(op, 0)), &sizes_of(b, op))
}

fn collapse_of_collapse<D: Reshapes>(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (inner, source) = inner::<D, D::Collapse>(b, op)?;
    D::collapse(b, op, source, reassociation::compose(&groups_of(b, op), &groups_of(b, inner)))
}

fn expand_of_collapse<D: Reshapes>(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (inner, source) = inner::<D, D::Collapse>(b, op)?;
    let from = (shape_of(b, source), &groups_of(b, inner));
    let to = (shape_of(b, b.result(op, 0)), &groups_of(b, op));
    if from.0.len() > to.0.len() {
        D::collapse(b, op, source, reassociation::infer(from, to)?)
    } else if from.0.len() < to.0.len() {
        D::expand(b, op, source, reassociation::infer(to, from)?, to.0, &sizes_of(b, op))
    } else {
        None
    }
}

fn collapse_of_expand<D: Reshapes>(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (inner, source) = inner::<D, D::Expand>(b, op)?;
    let (split, joined) = (groups_of(b, inner), groups_of(b, op));
    if split == joined {
        return D::forward(b, op, source);
    }
    if split.len() > joined.len() {
        return D::collapse(b, op, source, reassociation::between(&joined, &split)?);
    }
    let (groups, inner_sizes) = (reassociation::between(&split, &joined)?, sizes_of(b, inner));
    let sizes: Extents = joined.into_iter().map(|group| product(b, &inner_sizes[group])).collect();
    D::expand(b, op, source, groups, shape_of(b, b.result(op, 0)), &sizes)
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
