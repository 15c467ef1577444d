//! `--decompose-linalg-ops`: the ops that are not one loop nest become some that are.

use terrace_dialects::arith::{self, CmpIPredicate, Constant};
use terrace_dialects::linalg::{Generic, Index, Pack, Softmax, Unpack};
use terrace_dialects::mixed::{self, Extents};
use terrace_dialects::{math, memref, scf, tensor};
use terrace_ir::affine::AffineMap;
use terrace_ir::interfaces::IteratorKind;
use terrace_ir::{Builder, Op, Result, Type, Value, ensure};

use super::{fill, outcome, projection, rewrite_each, size_of, winograd};
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "decompose-linalg-ops",
    doc: "Rewrites linalg's softmax, pack, unpack and Winograd transforms as linalg.generic",
    options: &[],
    create: |_, _| pass(|cx, body| rewrite_each(cx.ctx, body, decompose).map(drop)),
};

/// Leaves a structured op as it is.
pub(super) fn decompose(b: &mut Builder<'_>, op: Op) -> Result<()> {
    let result = if let Some(op) = b.cast(op) {
        softmax(b, op)?
    } else if let Some(op) = b.cast(op) {
        pack(b, op)
    } else if let Some(op) = b.cast(op) {
        unpack(b, op)
    } else if let Some(result) = winograd::decompose(b, op) {
        result?
    } else {
        return Ok(());
    };
    let count = b.results(op).len();
    b.replace(op, &[result][..count]);
    Ok(())
}

/// The one float type of the op's input and output.
pub(super) fn float_element(b: &Builder<'_>, op: Op) -> Result<Type> {
    let (ctx, [input, output]) =
        (b.ctx, [0, 1].map(|operand| b.type_of(b.operand(op, operand)).element_or_self(b.ctx)));
    let names = || (input.display(ctx), output.display(ctx));
    ensure!(
        input == output && input.is_float(ctx),
        b,
        op,
        "needs one float type, not '{}' and '{}'",
        names().0,
        names().1
    );
    Ok(input)
}

fn rank_of(b: &Builder<'_>, array: Value) -> usize {
    b.type_of(array).shape(b.ctx).map_or(0, <[i64]>::len)
}

/// The greatest element of each row is subtracted first, so that no exponential overflows.
fn softmax(b: &mut Builder<'_>, op: Softmax) -> Result<Value> {
    let (ctx, input, output, element) = (b.ctx, op.input(b), op.output(b), float_element(b, op.0)?);
    let (rank, along, on_tensors) = (rank_of(b, input), op.dimension(ctx, b) as usize, b.type_of(input).is_tensor(ctx));
    let other_dims = || (0..rank).filter(|&dim| dim != along);
    let sizes: Extents = other_dims().map(|dim| size_of(b, input, dim)).collect();
    let per_row = |b: &mut Builder<'_>, start: f64| {
        let (shape, dynamic) = mixed::split(&sizes);
        let array = match on_tensors {
            true => tensor::Empty::of_sizes(b, &sizes, element),
            false => memref::Alloc::emit(b, ctx.memref_type(&shape, element, None, None), &dynamic, &[]),
        };
        let start = Constant::float(b, element, start);
        fill(b, start, array)
    };
    let step =
        |b: &mut Builder<'_>, inputs: &[Value], init: Value, compute: fn(&mut Builder<'_>, &[Value]) -> Value| {
            let map = |&array: &Value| {
                if rank_of(b, array) == rank { projection(rank, 0..rank) } else { projection(rank, other_dims()) }
            };
            let maps: Vec<_> = inputs.iter().chain([&init]).map(map).collect();
            let mut iterators = vec![IteratorKind::Parallel; rank];
            if rank_of(b, init) < rank {
                iterators[along] = IteratorKind::Reduction;
            }
            let generic = Generic::define(b, [inputs, &[init]], maps, &iterators, |b, elements| [compute(b, elements)]);
            outcome(b, generic.0, init)
        };
    let (maxima, sums) = (per_row(b, f64::NEG_INFINITY)?, per_row(b, 0.0)?);
    let maxima = step(b, &[input], maxima, |b, x| arith::MaxNumF::emit(b, x[0], x[1]));
    let powers = step(b, &[input, maxima], output, |b, x| {
        let exponent = arith::SubF::emit(b, x[0], x[1]);
        math::Exp::emit(b, exponent)
    });
    let sums = step(b, &[powers], sums, |b, x| arith::AddF::emit(b, x[0], x[1]));
    let result = step(b, &[sums], powers, |b, x| arith::DivF::emit(b, x[1], x[0]));
    for scratch in [maxima, sums].into_iter().filter(|_| !on_tensors) {
        memref::Dealloc::build(b, scratch);
    }
    Ok(result)
}

/// A tensor like `dest` whose elements are computed from their indices.
fn tabulate(b: &mut Builder<'_>, dest: Value, element: impl FnOnce(&mut Builder<'_>, &[Value]) -> Value) -> Value {
    let rank = rank_of(b, dest);
    let (maps, iterators) = ([AffineMap::identity(rank as u32)], vec![IteratorKind::Parallel; rank]);
    let generic = Generic::define(b, [&[], &[dest]], maps, &iterators, |b, _| {
        let indices: Vec<_> = (0..rank as i64).map(|dim| Index::emit(b, dim)).collect();
        [element(b, &indices)]
    });
    b.result(generic.0, 0)
}

fn pack(b: &mut Builder<'_>, op: Pack) -> Value {
    let (tiling, source, dest, padding) = (op.tiling(b.ctx, b), op.source(b), op.dest(b), op.padding_value(b));
    let tiles: Vec<_> = tiling.tiles.iter().map(|tile| tile.into_value(b)).collect();
    let padded = tiling.inner.iter().filter(|_| padding.is_some());
    let limits: Vec<_> = padded.map(|&dim| (dim as usize, size_of(b, source, dim as usize).into_value(b))).collect();
    tabulate(b, dest, |b, indices| {
        let (outer, inner) = indices.split_at(tiling.outer.len());
        let mut place = outer.to_vec();
        tiling.outer.iter().zip(outer).for_each(|(&dim, &index)| place[dim as usize] = index);
        for ((&dim, &tile), &within) in tiling.inner.iter().zip(&tiles).zip(inner) {
            let start = arith::MulI::emit(b, place[dim as usize], tile);
            place[dim as usize] = arith::AddI::emit(b, start, within);
        }
        let read = |b: &mut Builder<'_>| [tensor::Extract::emit(b, source, &place)];
        let Some(padding) = padding else { return read(b)[0] };
        let is_inside = limits.iter().fold(Constant::bool(b, true), |so_far, &(dim, limit)| {
            let is_below = arith::CmpI::emit(b, place[dim], limit, CmpIPredicate::Ult);
            arith::AndI::emit(b, so_far, is_below)
        });
        let ty = b.type_of(padding);
        let choice = scf::If::define(b, &[ty], is_inside, read, |_| [padding]);
        b.result(choice.0, 0)
    })
}

fn unpack(b: &mut Builder<'_>, op: Unpack) -> Value {
    let (tiling, source, dest) = (op.tiling(b.ctx, b), op.source(b), op.dest(b));
    let tiles: Vec<_> = tiling.tiles.iter().map(|tile| tile.into_value(b)).collect();
    tabulate(b, dest, |b, indices| {
        let outer = |&dim: &i64| match tiling.tile_of(dim) {
            Some((tile, _)) => arith::DivUI::emit(b, indices[dim as usize], tiles[tile]),
            None => indices[dim as usize],
        };
        let mut place: Vec<_> = tiling.outer.iter().map(outer).collect();
        place.extend(
            tiling.inner.iter().zip(&tiles).map(|(&dim, &tile)| arith::RemUI::emit(b, indices[dim as usize], tile)),
        );
        tensor::Extract::emit(b, source, &place)
    })
}
