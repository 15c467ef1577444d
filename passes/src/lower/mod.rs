//! Passes that rewrite ops to those of lower dialects.

pub(crate) mod affine;
pub(crate) mod arithmetic;
pub(crate) mod linalg;
pub(crate) mod parallel_runtime;
pub(crate) mod scf_to_cf;
pub(crate) mod shape;

use terrace_ir::Dims;

/// The most times that an op is written out for the rows or the elements of a vector.
pub(crate) const MOST_UNROLLED: i64 = 1 << 18;

/// Every position in a shape, in row-major order. A shape with no dimension has one.
pub(crate) fn positions(shape: &[i64]) -> impl Iterator<Item = Dims> {
    std::iter::successors(Some(Dims::from_elem(0, shape.len())), |position| {
        let dim = (0..shape.len()).rfind(|&dim| position[dim] + 1 < shape[dim])?;
        let mut next = position.clone();
        next[dim] += 1;
        next[dim + 1..].fill(0);
        Some(next)
    })
}
pub(crate) mod tensor_to_linalg;
