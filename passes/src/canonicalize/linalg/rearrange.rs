//! Chains of transposes and broadcasts.

use terrace_dialects::linalg::{Broadcast, Transpose};
use terrace_dialects::mixed::Extents;
use terrace_dialects::tensor;
use terrace_ir::{Builder, DYNAMIC, Dims};

use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(merge_transposes);
    patterns.add(merge_broadcasts);
    patterns.add(transpose_before_broadcast);
}

fn merge_transposes(b: &mut Builder<'_>, op: Transpose) -> Option<()> {
    let (ctx, first) = (b.ctx, b.defined_by::<Transpose>(op.input(b))?);
    let permutation: Dims = op.permutation(ctx, b).iter().map(|&dim| first.permutation(ctx, b)[dim as usize]).collect();
    let input = first.input(b);
    b.set_operand(op.0, 0, input);
    op.set_permutation(ctx, b, &permutation);
    Some(())
}

/// The dimensions of a broadcast's result that come from its input.
fn kept_dims(b: &Builder<'_>, op: Broadcast) -> Dims {
    let (rank, added) = (tensor::ranked(b.ctx, b, op.init(b)).shape.len(), op.dimensions(b.ctx, b));
    (0..rank as i64).filter(|dim| !added.contains(dim)).collect()
}

fn merge_broadcasts(b: &mut Builder<'_>, op: Broadcast) -> Option<()> {
    let (ctx, first) = (b.ctx, b.defined_by::<Broadcast>(op.input(b))?);
    let (kept, input) = (kept_dims(b, op), first.input(b));
    let earlier = first.dimensions(ctx, b).iter().map(|&dim| kept[dim as usize]);
    let mut dims: Dims = earlier.chain(op.dimensions(ctx, b).iter().copied()).collect();
    dims.sort_unstable();
    b.set_operand(op.0, 0, input);
    op.set_dimensions(ctx, b, &dims);
    Some(())
}

/// The smaller tensor is the cheaper to transpose.
fn transpose_before_broadcast(b: &mut Builder<'_>, op: Transpose) -> Option<()> {
    let (ctx, broadcast) = (b.ctx, b.defined_by::<Broadcast>(op.input(b)).filter(|_| b.has_one_use(op.input(b)))?);
    let (kept, input, init) = (kept_dims(b, broadcast), broadcast.input(b), op.init(b));
    let (mut permutation, mut added) = (Dims::new(), Dims::new());
    for (place, dim) in (0..).zip(op.permutation(ctx, b)) {
        match kept.iter().position(|kept| kept == dim) {
            Some(dim) => permutation.push(dim as i64),
            None => added.push(place),
        }
    }
    let (ty, sizes) = (tensor::ranked(ctx, b, input), tensor::Dim::sizes(b, input));
    let shape: Dims = permutation.iter().map(|&dim| ty.shape[dim as usize]).collect();
    let dynamic = permutation.iter().filter(|&&dim| ty.shape[dim as usize] == DYNAMIC);
    let dynamic: Extents = dynamic.map(|&dim| sizes[dim as usize]).collect();
    let dynamic: Vec<_> = dynamic.into_iter().map(|size| size.into_value(b)).collect();
    let empty = tensor::Empty::emit(b, tensor::reshaped(ctx, ty, &shape), &dynamic);
    let transposed = Transpose::define(b, input, empty, &permutation);
    let result = Broadcast::define(b, b.result(transposed.0, 0), init, &added);
    b.replace(op, &[b.result(result.0, 0)]);
    Some(())
}
