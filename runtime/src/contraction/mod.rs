//! Contractions: `out += a * b` over a nest of loops, each of which moves every operand by a fixed stride.
//!
//! Matrix products, convolutions and their batched, grouped and transposed forms all are such nests. `matrices` hands
//! those that reuse both factors to a tuned GEMM, and `direct` streams through the others. Only the nest decides which,
//! and one thread sums each element, so neither the processor nor the number of threads changes the order of a sum.

mod direct;
mod loops;
mod matrices;
mod overlap;
#[cfg(test)]
mod tests;

use std::ops::{Add, Mul};

pub(crate) use loops::Loop;
use loops::{A, B, Loops, OUT, Offsets};

/// With fewer products than this, a sum is exactly that of the plain loops.
const LEAST_TO_REORDER: u64 = 40_000;

/// Fewer products than this take less time than choosing a method.
const LEAST_TO_PLAN: u64 = 200;

/// The signature of `matrixmultiply`'s functions: m, k, n, alpha, A, B, beta and C, each matrix with its two strides.
type Gemm<T> =
    unsafe fn(usize, usize, usize, T, *const T, isize, isize, *const T, isize, isize, T, *mut T, isize, isize);

pub(crate) trait Real: Copy + Add<Output = Self> + Mul<Output = Self> {
    const ZERO: Self;
    const ONE: Self;
    const GEMM: Gemm<Self>;
}

impl Real for f32 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const GEMM: Gemm<Self> = matrixmultiply::sgemm;
}

impl Real for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const GEMM: Gemm<Self> = matrixmultiply::dgemm;
}

/// An element of the output and of each factor.
#[derive(Clone, Copy)]
pub(crate) struct Operands<T>(pub [*mut T; 3]);

// SAFETY: threads share these only when the output overlaps nothing, and each writes its own part of it.
unsafe impl<T> Sync for Operands<T> {}

impl<T> Operands<T> {
    #[inline(always)]
    fn moved(&self, offsets: Offsets) -> Self {
        let moved = |operand: usize| self.0[operand].wrapping_offset(offsets[operand]);
        Self([moved(OUT), moved(A), moved(B)])
    }
}

/// Adds the products to the output. If it may overlap itself or a factor, they are added one by one, in order.
///
/// # Safety
/// Every element that the loops reach from `first` may be read, and those of the output written.
pub(crate) unsafe fn contract<T: Real>(first: Operands<T>, nest: &[Loop]) {
    let products = nest.iter().fold(1, |count: u64, each| count.saturating_mul(each.size.max(0) as u64));
    if products == 0 {
        return;
    }
    // SAFETY: the caller vouches for the elements, and only `in_order` gets an output that may overlap.
    unsafe {
        if products < LEAST_TO_PLAN || isize::try_from(products).is_err() || overlap::is_possible(&first, nest) {
            return in_order(first, nest);
        }
        let may_reorder = products >= LEAST_TO_REORDER;
        match may_reorder.then(|| matrices::Product::of(nest)).flatten() {
            Some(product) => product.run(first),
            None => direct::run(first, nest, may_reorder),
        }
    }
}

unsafe fn in_order<T: Real>(at: Operands<T>, nest: &[Loop]) {
    // SAFETY: the caller of `contract` vouches for the elements.
    let add_product = |Operands([out, a, b]): Operands<T>| unsafe {
        out.write_unaligned(out.read_unaligned() + a.read_unaligned() * b.read_unaligned());
    };
    match nest {
        [] => add_product(at),
        [last] => (0..last.size).for_each(|index| add_product(at.moved(last.at(index as usize)))),
        [outer, inner @ ..] => {
            // SAFETY: these are some of the same elements.
            (0..outer.size).for_each(|index| unsafe { in_order(at.moved(outer.at(index as usize)), inner) });
        }
    }
}

/// The loops along which an element is summed, in their order.
fn summed(nest: &[Loop]) -> Loops {
    nest.iter().copied().filter(|each| each.strides[OUT] == 0).collect()
}

/// The chosen ones of the loops that move the output, with the longest steps outside.
fn free(nest: &[Loop], is_chosen: impl Fn(&Loop) -> bool) -> Loops {
    let mut chosen: Vec<_> = nest.iter().copied().filter(|each| each.strides[OUT] != 0 && is_chosen(each)).collect();
    loops::sort_outermost_first(&mut chosen);
    chosen.into_iter().collect()
}
