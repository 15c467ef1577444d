//! What the integer ops compute, beyond what `ApInt` has. None stands for poison and for undefined behaviour.

use terrace_ir::ApInt;

pub(crate) type Binary = fn(&ApInt, &ApInt) -> Option<ApInt>;

/// The quotient rounded towards zero, moved by `step` if it is inexact and the exact one lies on that side.
fn rounded_div(lhs: &ApInt, rhs: &ApInt, signed: bool, step: i64) -> Option<ApInt> {
    let quotient = lhs.div(rhs, signed)?;
    let is_negative = signed && lhs.is_negative() != rhs.is_negative();
    let moves = is_negative == (step < 0) && !lhs.rem(rhs, signed)?.is_zero();
    Some(if moves { quotient.add(&ApInt::from_i64(lhs.width(), step)) } else { quotient })
}

pub(crate) fn ceil_div_signed(lhs: &ApInt, rhs: &ApInt) -> Option<ApInt> {
    rounded_div(lhs, rhs, true, 1)
}

pub(crate) fn ceil_div_unsigned(lhs: &ApInt, rhs: &ApInt) -> Option<ApInt> {
    rounded_div(lhs, rhs, false, 1)
}

pub(crate) fn floor_div_signed(lhs: &ApInt, rhs: &ApInt) -> Option<ApInt> {
    rounded_div(lhs, rhs, true, -1)
}

fn shift_amount(amount: &ApInt) -> Option<u32> {
    u32::try_from(amount.to_u64()?).ok().filter(|&bits| bits < amount.width())
}

pub(crate) fn shl(lhs: &ApInt, rhs: &ApInt) -> Option<ApInt> {
    Some(lhs.shl(shift_amount(rhs)?))
}

pub(crate) fn shr_signed(lhs: &ApInt, rhs: &ApInt) -> Option<ApInt> {
    Some(lhs.shr(shift_amount(rhs)?, true))
}

pub(crate) fn shr_unsigned(lhs: &ApInt, rhs: &ApInt) -> Option<ApInt> {
    Some(lhs.shr(shift_amount(rhs)?, false))
}

/// The upper half of the whole product.
pub(crate) fn mul_high(lhs: &ApInt, rhs: &ApInt, signed: bool) -> ApInt {
    let width = lhs.width();
    lhs.resize(2 * width, signed).mul(&rhs.resize(2 * width, signed)).shr(width, false).resize(width, false)
}
