//! Splitting an index into digits, and joining them.

use terrace_dialects::affine::{DelinearizeIndex, LinearizeIndex};
use terrace_dialects::arith::{self, Constant};
use terrace_dialects::mixed::{self, Extent};
use terrace_ir::{Builder, Value};

use super::expression::modulo;
use super::{Lower, Lowerings};
use crate::{Converted, Values};

pub(super) fn add(conversions: &mut Lowerings) {
    conversions.add(delinearize);
    conversions.add(linearize);
}

/// What one is worth in each digit but the last, outermost first.
fn strides(b: &mut Builder<'_>, basis: &[Extent], digits: usize) -> Values {
    let (mut strides, mut stride) = (Values::new(), Extent::Constant(1));
    for &size in basis.iter().rev().take(digits.saturating_sub(1)) {
        stride = match (size, stride) {
            (Extent::Constant(size), Extent::Constant(inner)) => size.wrapping_mul(inner).into(),
            (size, Extent::Constant(1)) => size,
            (size, _) => {
                let size = size.into_value(b);
                arith::MulI::emit(b, size, strides[strides.len() - 1]).into()
            }
        };
        strides.push(stride.into_value(b));
    }
    strides.reverse();
    strides
}

fn delinearize(cv: &mut Lower<'_, '_>, op: DelinearizeIndex) -> Converted {
    let (basis, index) = (mixed::merge(op.static_basis(cv.ctx, cv), op.dynamic_basis(cv)), op.linear_index(cv));
    let count = cv.results(op.0).len();
    let (mut digits, mut rest) = (Values::new(), index);
    for stride in strides(cv, &basis, count) {
        // Only the index itself can be negative.
        let divide = if digits.is_empty() { arith::FloorDivSI::emit } else { arith::DivSI::emit };
        digits.push(divide(cv, rest, stride));
        rest = modulo(cv, index, stride);
    }
    digits.push(rest);
    cv.replace(op, &digits[..count]);
    Ok(())
}

fn linearize(cv: &mut Lower<'_, '_>, op: LinearizeIndex) -> Converted {
    let basis = mixed::merge(op.static_basis(cv.ctx, cv), op.dynamic_basis(cv));
    let mut terms = Values::from_slice(op.multi_index(cv));
    let strides = strides(cv, &basis, terms.len());
    terms.iter_mut().zip(strides).for_each(|(term, stride)| *term = arith::MulI::emit(cv, *term, stride));
    let sum: Option<Value> = terms.into_iter().reduce(|sum, term| arith::AddI::emit(cv, sum, term));
    let sum = sum.unwrap_or_else(|| Constant::index(cv, 0));
    cv.replace(op, &[sum]);
    Ok(())
}
