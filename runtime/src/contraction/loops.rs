//! Loops with strides, and several of them counted as one.

use std::ops::Range;

/// The places of the output and the two factors in a list of strides, offsets or pointers.
pub(super) const OUT: usize = 0;
pub(super) const A: usize = 1;
pub(super) const B: usize = 2;

/// For each operand, a distance in elements.
pub(super) type Offsets = [isize; 3];

/// One loop, as compiled code writes it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Loop {
    pub size: i64,
    /// How many elements one step moves in the output and in each factor.
    pub strides: [i64; 3],
}

impl Loop {
    pub(super) const ONCE: Self = Self { size: 1, strides: [0; 3] };

    #[inline(always)]
    pub(super) fn at(&self, index: usize) -> Offsets {
        let offset = |operand: usize| (self.strides[operand] as isize).wrapping_mul(index as isize);
        [offset(OUT), offset(A), offset(B)]
    }

    /// Whether a step of this loop goes on in the operand where `inner` ends.
    fn continues(&self, inner: &Self, operand: usize) -> bool {
        self.strides[operand] == inner.strides[operand].wrapping_mul(inner.size)
    }
}

/// By their steps in the output. There are too few to be worth the code of the standard sort.
pub(super) fn sort_outermost_first(loops: &mut [Loop]) {
    let step = |each: &Loop| each.strides[OUT].unsigned_abs();
    for end in 1..loops.len() {
        let place = loops[..end].partition_point(|earlier| step(earlier) >= step(&loops[end]));
        (place..end).rev().for_each(|at| loops.swap(at, at + 1));
    }
}

/// Nested loops, none empty, whose iterations are numbered in order. Neighbours that can be one loop are.
pub(super) struct Loops(pub Vec<Loop>);

impl FromIterator<Loop> for Loops {
    fn from_iter<I: IntoIterator<Item = Loop>>(loops: I) -> Self {
        let mut merged = Vec::<Loop>::new();
        for inner in loops.into_iter().filter(|each| each.size > 1) {
            match merged.last_mut().filter(|outer| (0..3).all(|operand| outer.continues(&inner, operand))) {
                Some(outer) => *outer = Loop { size: outer.size * inner.size, ..inner },
                None => merged.push(inner),
            }
        }
        Self(merged)
    }
}

impl Loops {
    pub fn count(&self) -> usize {
        self.0.iter().map(|each| each.size as usize).product()
    }

    pub fn innermost(&self) -> Loop {
        self.0.last().copied().unwrap_or(Loop::ONCE)
    }

    /// The distance between all successive iterations in the operand, if there is one.
    pub fn stride(&self, operand: usize) -> Option<isize> {
        let is_even = self.0.windows(2).all(|pair| pair[0].continues(&pair[1], operand));
        is_even.then(|| self.innermost().strides[operand] as isize)
    }

    pub fn at(&self, mut iteration: usize) -> Offsets {
        self.0.iter().rev().fold([0; 3], |offsets, each| {
            let index = iteration % each.size as usize;
            iteration /= each.size as usize;
            sum(offsets, each.at(index))
        })
    }

    /// [`Self::at`] for each iteration, dividing only where the innermost loop starts.
    #[inline(always)]
    pub fn offsets(&self, iterations: Range<usize>) -> impl Iterator<Item = Offsets> {
        let (inner, mut left, mut offsets) = (self.innermost(), 0, [0; 3]);
        iterations.map(move |iteration| {
            if left == 0 {
                (left, offsets) = (inner.size as usize - iteration % inner.size as usize, self.at(iteration));
            } else {
                offsets = sum(offsets, inner.at(1));
            }
            left -= 1;
            offsets
        })
    }
}

#[inline(always)]
fn sum(x: Offsets, y: Offsets) -> Offsets {
    [x[OUT].wrapping_add(y[OUT]), x[A].wrapping_add(y[A]), x[B].wrapping_add(y[B])]
}

/// The part with this number, when `0..count` is cut into parts of `size`.
pub(super) fn part(number: usize, size: usize, count: usize) -> Range<usize> {
    number * size..count.min((number + 1) * size)
}
