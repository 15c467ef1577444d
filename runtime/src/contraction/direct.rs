//! Contractions that use a factor's elements too seldom to repay packing: matrix-vector products, depthwise and
//! single-channel convolutions, and batches of small matrices.
//!
//! The kernels work on arrays that the compiler keeps in vector registers. They fuse nothing, so they give the same
//! bits on every processor and in WebAssembly.

use std::array::from_fn;
use std::ops::Range;

use super::loops::{A, B, Loop, Loops, OUT, Offsets, part};
use super::{Operands, Real, free, summed};
use crate::host::parallel;

/// How many sums are under way at once.
const LANES: usize = 32;

/// How many products an element gets between its load and its store.
const TERMS: usize = 16;

/// How many elements of the output get those before any gets the next. They stay in the nearest cache.
const GROUP: usize = 2048;

const LEAST_PRODUCTS_FOR_THREADS: usize = 400_000;

struct Plan<T> {
    first: Operands<T>,
    /// The loops that move the output, except `across`.
    lines: Loops,
    /// The loop whose iterations are the lanes. With none, the lanes are parts of one sum.
    across: Option<Loop>,
    depth: Loops,
}

/// Each element gets its products in the loops' order, unless `may_reorder`.
///
/// # Safety
/// As for [`super::contract`], and the output overlaps nothing.
pub(super) unsafe fn run<T: Real>(first: Operands<T>, nest: &[Loop], may_reorder: bool) {
    let (mut lines, depth) = (free(nest, |_| true), summed(nest));
    let products = lines.count() * depth.count();
    let is_dense = |each: &Loop| each.size >= 4 && matches!(each.strides, [1, 1, 0 | 1] | [1, 0, 1]);
    let merit = |each: &Loop| (is_dense(each), each.size.min(8), each.strides[OUT] == 1, each.size);
    let best = (0..lines.0.len()).max_by_key(|&index| merit(&lines.0[index]));
    let can_split_sums = may_reorder && matches!(depth.innermost(), Loop { size: 32.., strides: [_, 1, 1] });
    let across = best.filter(|&best| is_dense(&lines.0[best]) || !can_split_sums).map(|best| lines.0.remove(best));
    let plan = Plan { first, lines, across: across.or((!can_split_sums).then_some(Loop::ONCE)), depth };

    let (count, is_shared) = (plan.lines.count(), products >= LEAST_PRODUCTS_FOR_THREADS);
    let Some(width) = plan.across.map(|across| across.size as usize) else {
        // SAFETY: the caller vouches for the elements, and each line has its own of the output.
        return parallel::for_ranges(count, is_shared, &|lines| unsafe { plan.dispatch(lines, 0..1) });
    };
    // A lone line is cut, so that threads have something to share.
    let most = if is_shared && count < 4 { width.div_ceil(4).next_multiple_of(LANES).min(GROUP) } else { GROUP };
    let (pieces, group) = (width.div_ceil(most), (GROUP / width).min(count.div_ceil(8)).max(1));
    parallel::for_ranges(count.div_ceil(group) * pieces, is_shared, &|tasks| {
        for task in tasks {
            // SAFETY: the caller vouches for the elements, and each task has its own of the output.
            unsafe { plan.dispatch(part(task / pieces, group, count), part(task % pieces, most, width)) };
        }
    });
}

impl<T: Real> Plan<T> {
    unsafe fn dispatch(&self, lines: Range<usize>, lanes: Range<usize>) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has the feature, and the caller vouches for the elements.
            return unsafe { self.compute_with_avx2(lines, lanes) };
        }
        // SAFETY: the caller vouches for the elements.
        unsafe { self.compute(lines, lanes) }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    unsafe fn compute_with_avx2(&self, lines: Range<usize>, lanes: Range<usize>) {
        // SAFETY: the caller vouches for the elements.
        unsafe { self.compute(lines, lanes) }
    }

    #[inline(always)]
    unsafe fn compute(&self, lines: Range<usize>, lanes: Range<usize>) {
        let Some(across) = self.across else {
            for line in self.lines.offsets(lines) {
                // SAFETY: the caller vouches for the elements.
                unsafe { split_sum(self.first.moved(line), &self.depth) };
            }
            return;
        };
        let (depth, first) = (self.depth.count(), self.first.moved(across.at(lanes.start)));
        let mut terms = [[0; 3]; TERMS];
        for layer in (0..depth.div_ceil(TERMS)).map(|layer| part(layer, TERMS, depth)) {
            let terms = &mut terms[..layer.len()];
            terms.iter_mut().zip(self.depth.offsets(layer)).for_each(|(term, offsets)| *term = offsets);
            for line in self.lines.offsets(lines.clone()) {
                let (at, width) = (first.moved(line), lanes.len());
                // SAFETY: the caller vouches for the elements. Constant strides make vector loads and broadcasts;
                // with any doubt about the output's, the compiler keeps the sums in scalar registers.
                unsafe {
                    match across.strides {
                        [1, 1, 1] => add_line(at, [1, 1, 1], width, terms),
                        [1, 1, 0] => add_line(at, [1, 1, 0], width, terms),
                        [1, 0, 1] => add_line(at, [1, 0, 1], width, terms),
                        [1, 2, 0] => add_narrowly(at, [1, 2, 0], width, terms),
                        [1, a, 0] => add_narrowly(at, [1, a, 0], width, terms),
                        strides => _ = add_lanes_from::<T, 4>(at, strides, 0..width, terms, true),
                    }
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn load<T: Real, const WIDTH: usize>(first: *const T, stride: i64) -> [T; WIDTH] {
    // SAFETY: the caller vouches for the elements.
    unsafe {
        match stride {
            0 => [first.read_unaligned(); WIDTH],
            1 => first.cast::<[T; WIDTH]>().read_unaligned(),
            _ => from_fn(|lane| first.wrapping_offset((stride as isize).wrapping_mul(lane as isize)).read_unaligned()),
        }
    }
}

#[inline(always)]
fn add_products<T: Real, const WIDTH: usize>(sums: &mut [T; WIDTH], a: [T; WIDTH], b: [T; WIDTH]) {
    for lane in 0..WIDTH {
        sums[lane] = sums[lane] + a[lane] * b[lane];
    }
}

#[inline(always)]
unsafe fn add_line<T: Real>(at: Operands<T>, strides: [i64; 3], width: usize, terms: &[Offsets]) {
    // SAFETY: the caller vouches for the line.
    unsafe {
        let done = add_lanes_from::<T, LANES>(at, strides, 0..width, terms, false);
        add_narrowly(at.moved(Loop { size: 0, strides }.at(done)), strides, width - done, terms);
    }
}

/// For the end of a line, and for lanes that are loaded one by one.
#[inline(always)]
unsafe fn add_narrowly<T: Real>(at: Operands<T>, strides: [i64; 3], width: usize, terms: &[Offsets]) {
    // SAFETY: the caller vouches for the line.
    unsafe {
        let done = add_lanes_from::<T, 8>(at, strides, 0..width, terms, false);
        add_lanes_from::<T, 4>(at, strides, done..width, terms, true);
    }
}

/// Adds the terms to `WIDTH` lanes at a time, and if it `finishes` to those left over. Returns the first lane not done.
#[inline(always)]
unsafe fn add_lanes_from<T: Real, const WIDTH: usize>(
    at: Operands<T>,
    strides: [i64; 3],
    Range { mut start, end }: Range<usize>,
    terms: &[Offsets],
    finishes: bool,
) -> usize {
    let across = Loop { size: 0, strides };
    while start + WIDTH <= end {
        // SAFETY: the caller vouches for the lanes.
        unsafe { add_terms::<T, WIDTH>(at.moved(across.at(start)), across, terms) };
        start += WIDTH;
    }
    while finishes && start < end {
        // SAFETY: the caller vouches for the lanes.
        unsafe { add_terms::<T, 1>(at.moved(across.at(start)), across, terms) };
        start += 1;
    }
    start
}

#[inline(always)]
unsafe fn add_terms<T: Real, const WIDTH: usize>(at: Operands<T>, across: Loop, terms: &[Offsets]) {
    // SAFETY: the caller vouches for the lanes.
    unsafe {
        let mut sums = load::<T, WIDTH>(at.0[OUT], across.strides[OUT]);
        for &term in terms {
            let Operands([_, a, b]) = at.moved(term);
            add_products(&mut sums, load(a, across.strides[A]), load(b, across.strides[B]));
        }
        match across.strides[OUT] {
            1 => at.0[OUT].cast::<[T; WIDTH]>().write_unaligned(sums),
            _ => (0..WIDTH).for_each(|lane| at.moved(across.at(lane)).0[OUT].write_unaligned(sums[lane])),
        }
    }
}

/// Adds all its products to one element. The innermost loop of `depth` steps by one in both factors.
#[inline(always)]
unsafe fn split_sum<T: Real>(at: Operands<T>, depth: &Loops) {
    let (length, mut sums) = (depth.innermost().size as usize, [T::ZERO; LANES]);
    // SAFETY: the caller vouches for the elements.
    unsafe {
        let mut rest = at.0[OUT].read_unaligned();
        for start in (0..depth.count()).step_by(length) {
            let Operands([_, a, b]) = at.moved(depth.at(start));
            for index in (0..length / LANES).map(|block| block * LANES) {
                add_products(&mut sums, load(a.wrapping_add(index), 1), load(b.wrapping_add(index), 1));
            }
            for index in length / LANES * LANES..length {
                rest = rest + a.wrapping_add(index).read_unaligned() * b.wrapping_add(index).read_unaligned();
            }
        }
        let eight: [T; 8] = from_fn(|lane| (sums[lane] + sums[lane + 16]) + (sums[lane + 8] + sums[lane + 24]));
        at.0[OUT].write_unaligned(eight.into_iter().fold(rest, |sum, lane| sum + lane));
    }
}
