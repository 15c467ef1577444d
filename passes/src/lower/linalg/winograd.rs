//! The three transforms of Winograd's convolution. Each is `M x Mᵀ` on every tile `x`, for a constant matrix `M`.

use terrace_dialects::arith::{self, Constant};
use terrace_dialects::linalg::{
    Generic, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform, WinogradSize,
};
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::interfaces::IteratorKind::{Parallel, Reduction};
use terrace_ir::{Builder, Op, Result, Type, Value};

use super::decompose::float_element;
use super::fill;

/// The rows of numerators, and their one denominator.
type Matrix = (&'static [&'static [i8]], f64);

/// For a side of size 1, which is not transformed.
const UNIT: Matrix = (&[&[1]], 1.0);

/// The matrices for the filter, the input and the output. They are scaled so that transformed values equal MLIR's.
#[rustfmt::skip]
fn matrices(size: WinogradSize) -> [Matrix; 3] {
    match size {
        WinogradSize::F2x3 => [
            (&[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]], 2.0),
            (&[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]], 1.0),
            (&[&[1, 1, 1, 0], &[0, -1, 1, 1]], 1.0),
        ],
        WinogradSize::F4x3 => [
            (&[&[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12]], 12.0),
            (&[&[4, 0, -5, 0, 1, 0], &[0, 4, -4, -1, 1, 0], &[0, -4, -4, 1, 1, 0],
               &[0, 4, -2, -4, 2, 0], &[0, -4, -2, 4, 2, 0], &[0, 4, 0, -5, 0, 1]], 16.0),
            (&[&[4, 8, 8, 4, 4, 0], &[0, -8, 8, -8, 8, 0], &[0, 8, 8, 16, 16, 0], &[0, -8, 8, -32, 32, 16]], 1.0),
        ],
        WinogradSize::F2x5 => [
            (&[&[60, 0, 0, 0, 0], &[10, -10, 10, -10, 10], &[-10, -10, -10, -10, -10],
               &[-16, 8, -4, 2, -1], &[1, 2, 4, 8, 16], &[0, 0, 0, 0, 60]], 60.0),
            (&[&[2, 3, -4, -3, 2, 0], &[0, 2, 1, -5, 2, 0], &[0, -2, -5, -1, 2, 0],
               &[0, 4, -2, -4, 2, 0], &[0, -2, -4, 2, 4, 0], &[0, 2, 3, -4, -3, 2]], 16.0),
            (&[&[8, 16, 16, 32, 16, 0], &[0, -16, 16, -16, 32, 8]], 1.0),
        ],
    }
}

fn constant(b: &mut Builder<'_>, (rows, denominator): Matrix, element: Type) -> Value {
    let ctx = b.ctx;
    let values: Vec<_> = rows.concat().into_iter().map(|x| ctx.float(element, f64::from(x) / denominator)).collect();
    Constant::emit(b, ctx.dense(ctx.tensor_type(&[rows.len() as i64, rows[0].len() as i64], element), &values))
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Filter,
    Input,
    Output,
}

/// The result of a transform, or None for any other op.
pub(super) fn decompose(b: &mut Builder<'_>, op: Op) -> Option<Result<Value>> {
    let ctx = b.ctx;
    let (stage, size) = (b.cast(op).map(|op: WinogradFilterTransform| (Stage::Filter, op.fmr(ctx, b))))
        .or_else(|| b.cast(op).map(|op: WinogradInputTransform| (Stage::Input, op.fmr(ctx, b))))
        .or_else(|| b.cast(op).map(|op: WinogradOutputTransform| (Stage::Output, op.fmr(ctx, b))))?;
    Some(transform(b, op, stage, size))
}

fn transform(b: &mut Builder<'_>, op: Op, stage: Stage, size: WinogradSize) -> Result<Value> {
    let (element, input, mut init) = (float_element(b, op)?, b.operand(op, 0), b.operand(op, 1));
    let tiles = b.type_of(if stage == Stage::Output { input } else { init }).shape(b.ctx).unwrap_or_default();
    let [(left, down), (right, across)] = [tiles[0], tiles[1]].map(|side| {
        let (matrix, step) = if side == 1 { (UNIT, 1) } else { (matrices(size)[stage as usize], size.sizes()[0]) };
        (constant(b, matrix, element), step)
    });
    // Element (i, j) of a new tile sums over (y, x) of an old one; the tile is at (row, column).
    let d = AffineExpr::Dim;
    let [i, j, y, x, n, c, row, column] = [0, 1, 2, 3, 4, 5, 6, 7];
    let image = |y, x| vec![d(n), d(row) * down + d(y), d(column) * across + d(x), d(c)];
    let list = |dims: &[u32]| dims.iter().copied().map(d).collect::<Vec<_>>();
    let (loops, from, to) = match stage {
        Stage::Filter => (6, list(&[n, y, x, c]), list(&[i, j, c, n])),
        Stage::Input => (8, image(y, x), list(&[i, j, row, column, n, c])),
        Stage::Output => (8, list(&[y, x, row, column, n, c]), image(i, j)),
    };
    if stage != Stage::Output {
        let zero = Constant::zero(b, element);
        init = fill(b, zero, init)?;
    }
    let maps = [list(&[i, y]), from, list(&[j, x]), to].map(|results| AffineMap::new(loops, 0, results));
    let iterators: Vec<_> =
        (0..loops).map(|index| if index == y || index == x { Reduction } else { Parallel }).collect();
    let generic = Generic::define(b, [&[left, input, right], &[init]], maps, &iterators, |b, elements| {
        let product = elements[1..3].iter().fold(elements[0], |product, &factor| arith::MulF::emit(b, product, factor));
        [arith::AddF::emit(b, elements[3], product)]
    });
    Ok(b.result(generic.0, 0))
}
