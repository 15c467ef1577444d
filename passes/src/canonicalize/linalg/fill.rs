//! Ops on a tensor that is filled with one value.

use terrace_dialects::affine::Apply;
use terrace_dialects::linalg::{self, Fill, build_named};
use terrace_dialects::mixed::{Extent, Extents};
use terrace_dialects::slice::Slice;
use terrace_dialects::tensor;
use terrace_ir::affine::AffineExpr::Symbol;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op, Value};

use super::replace_with_casts;
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add_for(&[tensor::ExpandShape::def(), tensor::CollapseShape::def()], fill_after_reshape);
    patterns.add_for(&[linalg::Copy::def(), linalg::Transpose::def(), linalg::Pack::def()], fill_destination);
    patterns.add(extract_from_fill);
    patterns.add(copy_over_fill);
    patterns.add(pad_fill);
    patterns.add(insert_pad_into_fill);
    patterns.add(concat_fills);
}

/// The value and the init of the fill that gives this tensor.
fn filled(b: &Builder<'_>, tensor: Value) -> Option<(Value, Value)> {
    b.defined_by::<Fill>(tensor).map(|fill| (fill.inputs(b)[0], fill.outputs(b)[0]))
}

fn are_equal(b: &Builder<'_>, x: Value, y: Value) -> bool {
    x == y || b.constant(b.ctx, x).is_some_and(|constant| b.constant(b.ctx, y) == Some(constant))
}

fn replace_by_fill(b: &mut Builder<'_>, op: Op, value: Value, init: Value) -> Option<()> {
    let fill = build_named::<Fill>(b, &[value], init, &[]).ok()?;
    let result = b.result(fill.0, 0);
    replace_with_casts(b, op, &[result])
}

/// Applies the op to these operands in the place of its first ones, and fills its result.
fn fill_afterwards(b: &mut Builder<'_>, op: Op, value: Value, inits: &[Value]) -> Option<()> {
    let mut state = b.state_of(op);
    state.operands[..inits.len()].copy_from_slice(inits);
    let new = b.create(state);
    replace_by_fill(b, op, value, b.result(new, 0))
}

fn fill_after_reshape(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (value, init) = filled(b, b.operand(op, 0))?;
    fill_afterwards(b, op, value, &[init])
}

fn concat_fills(b: &mut Builder<'_>, op: tensor::Concat) -> Option<()> {
    let (values, inits): (Vec<_>, Vec<_>) =
        op.inputs(b).iter().map(|&input| filled(b, input)).collect::<Option<_>>()?;
    let &value = values.first().filter(|&&first| values.iter().all(|&value| are_equal(b, value, first)))?;
    fill_afterwards(b, op.0, value, &inits)
}

/// For an op that moves the elements of its first operand to its second.
fn fill_destination(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let ((value, _), dest) = (filled(b, b.operand(op, 0))?, b.operand(op, 1));
    let padding = b.cast::<linalg::Pack>(op).and_then(|pack| pack.padding_value(b));
    let fits =
        b.type_of(dest).element(b.ctx) == Some(b.type_of(value)) && padding.is_none_or(|x| are_equal(b, x, value));
    fits.then(|| replace_by_fill(b, op, value, dest))?
}

fn copy_over_fill(b: &mut Builder<'_>, op: linalg::Copy) -> Option<()> {
    filled(b, op.outputs(b)[0]).map(|(_, init)| b.set_operand(op.0, 1, init))
}

fn extract_from_fill(b: &mut Builder<'_>, op: tensor::Extract) -> Option<()> {
    filled(b, op.tensor(b)).map(|(value, _)| b.replace(op, &[value]))
}

fn pad_fill(b: &mut Builder<'_>, op: tensor::Pad) -> Option<()> {
    let ((value, init), padding) = (filled(b, op.source(b))?, op.uniform_value(b.ctx, b)?);
    are_equal(b, value, padding).then_some(())?;
    let ([low, high], element) = (op.amounts(b.ctx, b), b.type_of(value));
    b.type_of(op.result(b)).as_tensor(b.ctx).filter(|ty| ty.encoding.is_none())?;
    let size = |dim| {
        let size = tensor::Dim::size(b, init, dim);
        Apply::emit_folded(b, &(Symbol(0) + Symbol(1) + Symbol(2)), &[low[dim], high[dim], size])
    };
    let sizes: Extents = (0..low.len()).map(size).collect();
    let empty = tensor::Empty::of_sizes(b, &sizes, element);
    replace_by_fill(b, op.0, value, empty)
}

/// Whether some dimension shows that the slices have no element in common.
fn are_apart(a: &Slice, b: &Slice) -> bool {
    let span = |slice: &Slice, dim: usize| {
        let [offset, size, stride] =
            [slice.offsets[dim], slice.sizes[dim], slice.strides[dim]].map(Extent::as_constant);
        Some((offset?, size?.checked_mul(stride.filter(|&stride| stride > 0)?)?.checked_add(offset?)?))
    };
    (0..a.offsets.len()).any(|dim| span(a, dim).zip(span(b, dim)).is_some_and(|(a, b)| a.1 <= b.0 || b.1 <= a.0))
}

/// Padding need not be inserted where the same value is already.
fn insert_pad_into_fill(b: &mut Builder<'_>, op: tensor::InsertSlice) -> Option<()> {
    /// Keeps a long chain of insertions from taking quadratic time.
    const LONGEST_CHAIN: usize = 32;
    let (ctx, pad) = (b.ctx, b.defined_by::<tensor::Pad>(op.source(b))?);
    let (mut slice, [low, _]) = (Slice::of(ctx, b, op), pad.amounts(ctx, b));
    (low.len() == slice.offsets.len() && slice.strides.iter().all(|&stride| stride == Extent::Constant(1)))
        .then_some(())?;
    let before = |&dest: &Value| {
        let other = b.defined_by::<tensor::InsertSlice>(dest)?;
        are_apart(&slice, &Slice::of(ctx, b, other)).then(|| other.dest(b))
    };
    let (value, _) = filled(b, std::iter::successors(Some(op.dest(b)), before).take(LONGEST_CHAIN).last()?)?;
    are_equal(b, value, pad.uniform_value(ctx, b)?).then_some(())?;
    for (offset, &low) in slice.offsets.iter_mut().zip(&low) {
        *offset = Apply::emit_folded(b, &(Symbol(0) + Symbol(1)), &[low, *offset]);
    }
    let (source, dest) = (pad.source(b), op.dest(b));
    slice.sizes = tensor::Dim::sizes(b, source);
    let result = tensor::InsertSlice::emit_with(b, source, dest, &slice);
    b.replace(op, &[result]);
    Some(())
}
