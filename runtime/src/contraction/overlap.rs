//! Whether the order of a contraction's steps could show, because it writes what another step touches.

use super::Operands;
use super::loops::{A, B, Loop, OUT};

/// False only if every iteration of the loops that move the output has an element of its own, in neither factor.
pub(super) fn is_possible<T>(first: &Operands<T>, nest: &[Loop]) -> bool {
    let moving = || nest.iter().enumerate().filter(|(_, each)| each.size > 1 && each.strides[OUT] != 0);
    let step = |each: &Loop| i128::from(each.strides[OUT]).abs();
    let clears_the_shorter = |(index, outer): (usize, &Loop)| {
        let shorter = moving().filter(|&(other, inner)| other != index && step(inner) <= step(outer));
        shorter.fold(0, |reach: i128, (_, inner)| reach.saturating_add(step(inner) * i128::from(inner.size - 1)))
            < step(outer)
    };
    let is_apart = |factor| {
        let spans = |period| [OUT, factor].map(|operand| span(first, nest, operand, period));
        let [(out, out_length), (other, other_length)] = spans(None);
        // Blocks of one matrix interleave, but lie in different columns: apart, modulo the length of a row.
        let is_apart_modulo = |(_, row): (usize, &Loop)| {
            let [(out, out_length), (other, other_length)] = spans(Some(row.strides[OUT]));
            let period = step(row) * size_of::<T>() as i128;
            let distance = (other - out).rem_euclid(period);
            out_length <= distance && distance + other_length <= period
        };
        out + out_length <= other || other + other_length <= out || moving().any(is_apart_modulo)
    };
    !(moving().all(clears_the_shorter) && is_apart(A) && is_apart(B))
}

/// The first byte that the loops reach in the operand, and the length from there, without steps by whole periods.
fn span<T>(first: &Operands<T>, nest: &[Loop], operand: usize, period: Option<i64>) -> (i128, i128) {
    let element = size_of::<T>() as i128;
    let counts = |each: &&Loop| period.is_none_or(|period| each.strides[operand].wrapping_rem(period) != 0);
    nest.iter().filter(counts).fold((first.0[operand] as usize as i128, element), |(start, length), each| {
        // No memory is that large, and the sums then cannot overflow.
        let reach = i128::from(each.strides[operand].saturating_mul(each.size - 1)) * element;
        (start + reach.min(0), length + reach.abs())
    })
}
