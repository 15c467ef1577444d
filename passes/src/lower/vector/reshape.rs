//! Broadcasts, reshapes, transposes and slices, as moves and shuffles of rows.

use terrace_dialects::ub;
use terrace_dialects::vector::*;
use terrace_ir::{Builder, Dims, Value};

use super::rows::{
    self, around_rows, assemble, blank, fill, inner_type, join, part, parts, replace, shuffle, unrolled,
};
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns, shuffles_transposes: bool) {
    patterns.add(shape_cast);
    patterns.add(move |b, op| transpose(b, op, shuffles_transposes));
    patterns.add(extract_slice);
    patterns.add(insert_slice);
    patterns.add(interleave);
    patterns.add(deinterleave);
}

/// A broadcast of a vector, a dimension at a time.
pub(super) fn broadcast(b: &mut Builder<'_>, op: Broadcast) -> Option<()> {
    let (source, ty) = (op.source(b), b.type_of(op.vector(b)));
    let (from, to) = (b.type_of(source).as_vector(b.ctx)?, axes(b.ctx, ty));
    let shape = unrolled(to.get(..1).filter(|_| to.len() > 1)?)?;
    let inner = inner_type(b, ty, 1);
    let result = if from.shape.len() == to.len() && from.shape[0] != 1 {
        assemble(b, ty, &shape, |b, at| {
            let own = part(b, source, at);
            rows::spread(b, inner, own)
        })
    } else {
        let own = if from.shape.len() == to.len() { part(b, source, &[0]) } else { source };
        let repeated = rows::spread(b, inner, own);
        assemble(b, ty, &shape, |_, _| repeated)
    };
    replace(b, op, Some(result))
}

/// `count` elements from `start` on, of rows that are numbered as if they were joined.
fn run(b: &mut Builder<'_>, rows: &[Value], start: i64, count: i64) -> Value {
    let width = vector_of(b.ctx, b, rows[0]).shape[0];
    let (first, last) = (start / width, (start + count - 1) / width);
    if first == last && count == width {
        return rows[first as usize];
    }
    if last - first <= 1 {
        return shuffle(b, [rows[first as usize], rows[last as usize]], (start % width..).take(count as usize));
    }
    let middle = (first + last + 1) / 2 * width;
    let halves = [run(b, rows, start, middle - start), run(b, rows, middle, start + count - middle)];
    shuffle(b, halves, 0..count)
}

/// The same elements in rows of another width.
fn recut(b: &mut Builder<'_>, rows: &[Value], width: i64) -> Vec<Value> {
    let count = rows.len() as i64 * vector_of(b.ctx, b, rows[0]).shape[0];
    (0..count / width).map(|index| run(b, rows, index * width, width)).collect()
}

fn shape_cast(b: &mut Builder<'_>, op: ShapeCast) -> Option<()> {
    let result = reshaped(b, op)?;
    replace(b, op, Some(result))
}

pub(crate) fn reshaped(b: &mut Builder<'_>, op: ShapeCast) -> Option<Value> {
    let (source, ty) = (op.source(b), b.type_of(op.result(b)));
    let (from, to) = (axes_of(b.ctx, b, source), axes(b.ctx, ty));
    let (outer, new_outer) = (around_rows(b, source)?, around_rows(b, op.result(b))?);
    Some(if from.last() == to.last() {
        let rows = parts(b, source, &outer);
        join(b, ty, &new_outer, rows)
    } else if let (Some(&(2.., _)), Some(&(width, _))) = (from.last(), to.last()) {
        unrolled(&from)?;
        let rows = parts(b, source, &outer);
        let rows = recut(b, &rows, width);
        join(b, ty, &new_outer, rows)
    } else {
        let elements: Vec<_> = positions(&unrolled(&from)?).map(|at| Extract::at(b, source, &at)).collect();
        FromElements::emit(b, ty, &elements)
    })
}

/// The columns of a matrix. Each round of interleaving its upper half with its lower one rotates the bits of the
/// elements' numbers by one, so there must be a power of two of rows.
fn columns_by_shuffles(b: &mut Builder<'_>, mut rows: Vec<Value>) -> Vec<Value> {
    let (height, width) = (rows.len(), vector_of(b.ctx, b, rows[0]).shape[0]);
    for _ in 0..height.ilog2() {
        let half = |index: usize| {
            let lanes = (index as i64 % 2 * width..).take(width as usize);
            shuffle(b, [rows[index / 2], rows[(index + height) / 2]], lanes.map(|lane| lane % 2 * width + lane / 2))
        };
        rows = (0..height).map(half).collect();
    }
    recut(b, &rows, height as i64)
}

fn transpose(b: &mut Builder<'_>, op: Transpose, shuffles: bool) -> Option<()> {
    let (ctx, source, ty) = (b.ctx, op.vector(b), b.type_of(op.result(b)));
    if op.keeps_order(ctx, b) {
        let result = ShapeCast::emit(b, ty, source);
        return replace(b, op, Some(result));
    }
    let (inverse, outer) = (Transpose::inverse(op.permutation(ctx, b)), around_rows(b, op.result(b))?);
    let last = outer.len();
    // Where the first element of a row of the result comes from, with `lane` in the place of the row's own index.
    let origin =
        |at: &[i64], lane: i64| -> Dims { inverse.iter().map(|&dim| *at.get(dim as usize).unwrap_or(&lane)).collect() };
    let across = inverse[last] as usize;
    if across == last {
        let result = assemble(b, ty, &outer, |b, at| part(b, source, &origin(at, 0)[..last]));
        return replace(b, op, Some(result));
    }
    let (height, row) = (unrolled(&axes(ctx, ty))?[last], inner_type(b, ty, last));
    let (mut result, mut others) = (ub::Poison::emit(b, ty), outer.clone());
    others[across] = 1;
    for mut at in positions(&others) {
        let matrix: Vec<_> = (0..height).map(|lane| part(b, source, &origin(&at, lane)[..last])).collect();
        let columns = if shuffles && matrix.len().is_power_of_two() {
            columns_by_shuffles(b, matrix)
        } else {
            let column = |index| {
                let elements: Vec<_> = matrix.iter().map(|&row| part(b, row, &[index])).collect();
                FromElements::emit(b, row, &elements)
            };
            (0..outer[across]).map(column).collect()
        };
        for (index, column) in (0..).zip(columns) {
            at[across] = index;
            result = rows::with_part(b, result, &at, column);
        }
    }
    replace(b, op, Some(result))
}

fn extract_slice(b: &mut Builder<'_>, op: ExtractStridedSlice) -> Option<()> {
    let (ctx, source, ty) = (b.ctx, op.source(b), b.type_of(op.result(b)));
    if b.type_of(source) == ty {
        return replace(b, op, Some(source));
    }
    let (offsets, sizes, shape) = (op.offsets(ctx, b), op.sizes(ctx, b), unrolled(&axes(ctx, ty)[..1])?);
    let picks = offsets[0]..offsets[0] + sizes[0];
    let result = if offsets.len() > 1 {
        let empty = blank(b, ty);
        fill(b, empty, &shape, |b, at| {
            let inner = part(b, source, &[offsets[0] + at[0]]);
            ExtractStridedSlice::at(b, inner, &offsets[1..], &sizes[1..])
        })
    } else if vector_of(ctx, b, source).is_scalable() {
        let (picked, empty) = (picks.map(|index| part(b, source, &[index])).collect::<Vec<_>>(), blank(b, ty));
        fill(b, empty, &shape, |_, at| picked[at[0] as usize])
    } else {
        shuffle(b, [source; 2], picks)
    };
    replace(b, op, Some(result))
}

fn insert_slice(b: &mut Builder<'_>, op: InsertStridedSlice) -> Option<()> {
    let (ctx, new, dest) = (b.ctx, op.value_to_store(b), op.dest(b));
    let (offsets, own) = (op.offsets(ctx, b), axes_of(ctx, b, new));
    let insert_inside = |b: &mut Builder<'_>, new, whole, position: &[i64]| {
        let old = part(b, dest, position);
        let changed = InsertStridedSlice::at(b, new, old, &offsets[position.len()..]);
        rows::with_part(b, whole, position, changed)
    };
    let result = if b.type_of(new) == b.type_of(dest) {
        new
    } else if own.len() < offsets.len() {
        insert_inside(b, new, dest, &offsets[..offsets.len() - own.len()])
    } else if own.len() > 1 {
        (0..unrolled(&own[..1])?[0]).fold(dest, |whole, index| {
            let inner = part(b, new, &[index]);
            insert_inside(b, inner, whole, &[offsets[0] + index])
        })
    } else {
        let (count, width) = (own[0].0, unrolled(&axes_of(ctx, b, dest))?[0]);
        let widened = shuffle(b, [new; 2], (0..width).map(|lane| if lane < count { lane } else { 0 }));
        let pick = |lane| if (0..count).contains(&(lane - offsets[0])) { lane - offsets[0] } else { width + lane };
        shuffle(b, [widened, dest], (0..width).map(pick))
    };
    replace(b, op, Some(result))
}

fn interleave(b: &mut Builder<'_>, op: Interleave) -> Option<()> {
    let (ty, outer) = (b.type_of(op.result(b)), around_rows(b, op.lhs(b)).filter(|outer| !outer.is_empty())?);
    let result = assemble(b, ty, &outer, |b, at| {
        let [lhs, rhs] = [op.lhs(b), op.rhs(b)].map(|operand| part(b, operand, at));
        Interleave::emit(b, inner_type(b, ty, at.len()), lhs, rhs)
    });
    replace(b, op, Some(result))
}

fn deinterleave(b: &mut Builder<'_>, op: Deinterleave) -> Option<()> {
    let (source, ty) = (op.source(b), b.type_of(op.res1(b)));
    let outer = around_rows(b, source).filter(|outer| !outer.is_empty())?;
    let row = inner_type(b, ty, outer.len());
    let split: Vec<_> = parts(b, source, &outer).into_iter().map(|whole| Deinterleave::build(b, row, whole)).collect();
    let results = [0, 1].map(|half| {
        let rows = split.iter().map(|split| b.result(split.0, half)).collect();
        join(b, ty, &outer, rows)
    });
    b.replace(op, &results);
    Some(())
}
