//! A contraction as a batch of matrix products, in tiles that threads share.
//!
//! The rows, the columns and the depth may each be several loops. Where those do not step evenly through an operand, as
//! a convolution's do not through its image, the GEMM gets a copy of one block at a time.

use std::ops::Range;

use super::loops::{A, B, Loop, Loops, OUT, part};
use super::{Operands, Real, free, summed};
use crate::host::{parallel, threads};

/// The GEMM adds this many products together before it adds them to the output. Blocks of the same depth leave its
/// sums as they are.
const DEPTH: usize = 256;

/// The GEMM's widest kernel has this many rows and columns.
const KERNEL: usize = 16;

/// The most rows or columns in a tile. Both factors are packed anew for each tile, and copies must stay in the cache.
const LARGEST_TILE: usize = 1024;
const LARGEST_COPIED_TILE: usize = 256;

/// About 40 µs of work: less is not worth another thread's while.
const LEAST_PRODUCTS_PER_TASK: usize = 2 << 20;

pub(super) struct Product {
    batch: Loops,
    /// The loops that move the output and only the first factor.
    rows: Loops,
    /// Those that move it and only the second.
    columns: Loops,
    depth: Loops,
}

impl Product {
    /// None if the matrices are too thin or too small to repay packing them.
    pub fn of(nest: &[Loop]) -> Option<Self> {
        let moves = |a, b| free(nest, |each| (each.strides[A] != 0, each.strides[B] != 0) == (a, b));
        let (rows, columns, depth) = (moves(true, false), moves(false, true), summed(nest));
        let batch = free(nest, |each| (each.strides[A] != 0) == (each.strides[B] != 0));
        let sizes = [&rows, &columns, &depth].map(Loops::count);
        let pays = sizes.iter().all(|&size| size >= 4) && sizes.iter().product::<usize>() >= KERNEL.pow(3);
        pays.then_some(Self { batch, rows, columns, depth })
    }

    /// The rows and columns of a tile: as many as leave `tasks` tiles in the whole batch.
    fn tile(&self, tasks: usize) -> [usize; 2] {
        let sizes = [self.rows.count(), self.columns.count()];
        let mut cuts = [(&self.rows, A), (&self.columns, B)].map(|(side, factor)| {
            let is_even = side.stride(OUT).and(side.stride(factor)).and(self.depth.stride(factor)).is_some();
            side.count().div_ceil(if is_even { LARGEST_TILE } else { LARGEST_COPIED_TILE })
        });
        let tile = |cuts: [usize; 2]| [0, 1].map(|side| sizes[side].div_ceil(cuts[side]).next_multiple_of(KERNEL));
        while self.batch.count() * cuts[0] * cuts[1] < tasks && tile(cuts) != [KERNEL; 2] {
            let [rows, columns] = tile(cuts);
            cuts[usize::from(columns > rows)] *= 2;
        }
        tile(cuts)
    }

    /// # Safety
    /// As for [`super::contract`], and the output overlaps nothing.
    pub unsafe fn run<T: Real>(&self, first: Operands<T>) {
        let [batch, rows, columns, depth] = [&self.batch, &self.rows, &self.columns, &self.depth].map(Loops::count);
        let tasks = match batch * rows * columns * depth / LEAST_PRODUCTS_PER_TASK {
            0 | 1 => 1,
            // Two for each thread even out a late start, but small tiles pack more often.
            most => (threads::spare() + 1).min(most) * if most >= 64 && threads::spare() > 0 { 2 } else { 1 },
        };
        let [height, width] = self.tile(tasks);
        let (down, across) = (rows.div_ceil(height), columns.div_ceil(width));
        parallel::for_ranges(batch * down * across, tasks > 1, &|tiles| {
            let mut copies = [const { Vec::new() }; 3];
            for tile in tiles {
                let rows = (&self.rows, part(tile / across % down, height, rows));
                let columns = (&self.columns, part(tile % across, width, columns));
                let first = first.moved(self.batch.at(tile / across / down));
                // SAFETY: the caller vouches for the elements, and tiles share none of the output's.
                unsafe { self.multiply(first, rows, columns, &mut copies) };
            }
        });
    }

    unsafe fn multiply<T: Real>(
        &self,
        first: Operands<T>,
        rows: Side<'_>,
        columns: Side<'_>,
        copies: &mut [Vec<T>; 3],
    ) {
        let [out_copy, a_copy, b_copy] = copies;
        let block = |operand, sides: [&Side<'_>; 2]| Block::new(first.0[operand], operand, sides);
        let (out_block, depth) = (block(OUT, [&rows, &columns]), self.depth.count());
        // SAFETY: each matrix is a block of its operand, or a copy of one.
        unsafe {
            let (out, [out_row, out_column]) = out_block.matrix(out_copy);
            for layer in 0..depth.div_ceil(DEPTH) {
                let layer = (&self.depth, part(layer, DEPTH, depth));
                let (a, [a_row, a_column]) = block(A, [&rows, &layer]).matrix(a_copy);
                let (b, [b_row, b_column]) = block(B, [&layer, &columns]).matrix(b_copy);
                let (m, k, n) = (rows.1.len(), layer.1.len(), columns.1.len());
                T::GEMM(m, k, n, T::ONE, a, a_row, a_column, b, b_row, b_column, T::ONE, out, out_row, out_column);
            }
            if let Block::Scattered(scattered) = out_block {
                scattered.for_each_run(|place, index, length| copy_run(out.add(index), place, length));
            }
        }
    }
}

/// Some iterations of the loops that make one dimension of a matrix.
type Side<'a> = (&'a Loops, Range<usize>);

enum Block<T> {
    /// The first element, and the strides of rows and of columns.
    Even(*mut T, [isize; 2]),
    Scattered(Scattered<T>),
}

/// A block whose copy has one line after another.
struct Scattered<T> {
    lines: Vec<*mut T>,
    /// The offset and the length of each stretch of neighbouring elements in a line.
    runs: Vec<(isize, usize)>,
    line_length: usize,
    lines_are_rows: bool,
}

impl<T: Real> Block<T> {
    fn new(first: *mut T, operand: usize, [rows, columns]: [&Side<'_>; 2]) -> Self {
        if let (Some(row), Some(column)) = (rows.0.stride(operand), columns.0.stride(operand)) {
            let corner = row * rows.1.start as isize + column * columns.1.start as isize;
            return Self::Even(first.wrapping_offset(corner), [row, column]);
        }
        let step = |side: &Side<'_>| side.0.innermost().strides[operand].unsigned_abs();
        let lines_are_rows = step(columns) <= step(rows);
        let (outer, inner) = if lines_are_rows { (rows, columns) } else { (columns, rows) };
        let lines = outer.0.offsets(outer.1.clone()).map(|offsets| first.wrapping_offset(offsets[operand])).collect();
        let mut runs = Vec::<(isize, usize)>::new();
        for offsets in inner.0.offsets(inner.1.clone()) {
            match runs.last_mut().filter(|(start, length)| start + *length as isize == offsets[operand]) {
                Some((_, length)) => *length += 1,
                None => runs.push((offsets[operand], 1)),
            }
        }
        Self::Scattered(Scattered { lines, runs, line_length: inner.1.len(), lines_are_rows })
    }

    /// The block's first element and its strides: in place if it has any, and otherwise in `copy`.
    unsafe fn matrix(&self, copy: &mut Vec<T>) -> (*mut T, [isize; 2]) {
        match self {
            &Self::Even(corner, strides) => (corner, strides),
            Self::Scattered(block) => {
                copy.reserve(block.lines.len() * block.line_length);
                let (start, line) = (copy.as_mut_ptr(), block.line_length as isize);
                // SAFETY: the caller vouches for the block, and there is room for it.
                block.for_each_run(|place, index, length| unsafe { copy_run(place, start.add(index), length) });
                (start, if block.lines_are_rows { [line, 1] } else { [1, line] })
            }
        }
    }
}

impl<T> Scattered<T> {
    /// Gives each run's place in the operand, its index in the copy and its length.
    #[inline(always)]
    fn for_each_run(&self, mut visit: impl FnMut(*mut T, usize, usize)) {
        let mut index = 0;
        for line in &self.lines {
            for &(offset, length) in &self.runs {
                visit(line.wrapping_offset(offset), index, length);
                index += length;
            }
        }
    }
}

#[inline(always)]
unsafe fn copy_run<T>(from: *const T, to: *mut T, length: usize) {
    // SAFETY: the caller vouches for both runs. A single element is a move, and not a call.
    unsafe {
        match length {
            1 => to.write_unaligned(from.read_unaligned()),
            _ => from.cast::<u8>().copy_to_nonoverlapping(to.cast(), length * size_of::<T>()),
        }
    }
}
