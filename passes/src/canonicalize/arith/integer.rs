//! Integer arithmetic: constants are gathered, and unused halves dropped.

use terrace_dialects::arith::*;
use terrace_ir::decl::OpType;
use terrace_ir::decl::values::AttrValue;
use terrace_ir::{ApInt, Builder, Op, OpState, Value};

use super::{become_op, has_constants, int_constant, known_int};
use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add_for(&[AddI::def(), SubI::def()], gather_offsets);
    patterns.add(subtract_negated);
    patterns.add(cancel_minuend);
    patterns.add(gather_factors);
    patterns.add(drop_carry);
    patterns.add_for(&[MulSIExtended::def(), MulUIExtended::def()], drop_high_half);
    patterns.add(sign_as_high_half);
}

/// The flags of an op that may wrap, which are its only attribute.
fn flags_of(b: &Builder<'_>, op: Op) -> Overflow {
    b.property(op, 0).and_then(|flags| OverflowAttr::decode(b.ctx, flags)).unwrap_or_default()
}

fn become_with_flags(b: &mut Builder<'_>, op: Op, mut state: OpState, flags: Overflow) -> Option<()> {
    state.set_property(b.ctx, 0, OverflowAttr::get(b.ctx, flags));
    become_op(b, op, state)
}

fn flag_if(holds: bool, flag: Overflow) -> Overflow {
    if holds { flag } else { Overflow::NONE }
}

fn fits_signed(exact: &ApInt, width: u32) -> bool {
    exact.resize(width, true).resize(exact.width(), true) == *exact
}

/// A sum or difference of a value and a constant.
struct Offset<'c> {
    value: Value,
    negates_value: bool,
    constant: &'c ApInt,
    negates_constant: bool,
}

impl<'c> Offset<'c> {
    fn of(b: &Builder<'c>, op: Op) -> Option<Self> {
        let subtracts = b.is::<SubI>(op);
        if !subtracts && !b.is::<AddI>(op) {
            return None;
        }
        let (lhs, rhs) = (b.operand(op, 0), b.operand(op, 1));
        Some(match known_int(b, rhs) {
            Some(constant) => Self { value: lhs, negates_value: false, constant, negates_constant: subtracts },
            None => {
                Self { value: rhs, negates_value: subtracts, constant: known_int(b, lhs)?, negates_constant: false }
            }
        })
    }

    /// What it adds, with room for another such term.
    fn term(&self, signed: bool) -> ApInt {
        let wide = self.constant.resize(self.constant.width() + 2, signed);
        if self.negates_constant { wide.neg() } else { wide }
    }
}

/// `(x + 1) + 2` is `x + 3`, and likewise with differences. A flag is kept only if the new constant leaves it true.
fn gather_offsets(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let outer = Offset::of(b, op)?;
    let inner_op = b.defining_op(outer.value)?;
    let inner = Offset::of(b, inner_op).filter(|inner| inner.value != outer.value)?;
    let (x, width) = (inner.value, inner.constant.width());
    let negates_x = outer.negates_value != inner.negates_value;
    let subtracts_both = outer.negates_constant && inner.negates_constant;
    let [unsigned, signed] = [false, true].map(|signed| {
        let (outer_term, inner_term) = (outer.term(signed), inner.term(signed));
        let sum = if outer.negates_value { outer_term.sub(&inner_term) } else { outer_term.add(&inner_term) };
        if subtracts_both { sum.neg() } else { sum }
    });
    // Out of range on the other side, the two ops were poison for every x.
    let keeps_nuw = if negates_x { unsigned.is_negative() || !unsigned.bit(width) } else { !unsigned.is_negative() };
    let kept = flag_if(keeps_nuw, Overflow::NUW) | flag_if(fits_signed(&signed, width), Overflow::NSW);
    let flags = flags_of(b, op) & flags_of(b, inner_op) & kept;
    let constant = int_constant(b, b.type_of(x), signed.resize(width, true));
    let state = match (negates_x, subtracts_both) {
        (true, _) => SubI::state(b, constant, x),
        (false, true) => SubI::state(b, x, constant),
        (false, false) => AddI::state(b, x, constant),
    };
    become_with_flags(b, op, state, flags)
}

/// `x + y * -1` is `x - y`.
fn subtract_negated(b: &mut Builder<'_>, op: AddI) -> Option<()> {
    let negated = |value| {
        let product = b.defined_by::<MulI>(value)?;
        known_int(b, product.rhs(b))?.is_all_ones().then(|| product.lhs(b))
    };
    let (lhs, rhs) = (op.lhs(b), op.rhs(b));
    let (x, y) = negated(rhs).map(|y| (lhs, y)).or_else(|| Some((rhs, negated(lhs)?)))?;
    become_op(b, op, SubI::state(b, x, y))
}

/// `(x - y) - x` is `0 - y`.
fn cancel_minuend(b: &mut Builder<'_>, op: SubI) -> Option<()> {
    let ty = b.type_of(op.lhs(b));
    let inner = b.defined_by::<SubI>(op.lhs(b)).filter(|inner| inner.lhs(b) == op.rhs(b) && has_constants(b, ty))?;
    let (zero, flags) = (Constant::zero(b, ty), flags_of(b, op.0) & flags_of(b, inner.0));
    become_with_flags(b, op.0, SubI::state(b, zero, inner.rhs(b)), flags)
}

/// `(x * 2) * 3` is `x * 6`.
fn gather_factors(b: &mut Builder<'_>, op: MulI) -> Option<()> {
    let inner = b.defined_by::<MulI>(op.lhs(b)).filter(|inner| inner.lhs(b) != op.lhs(b))?;
    let (x, first, second) = (inner.lhs(b), known_int(b, inner.rhs(b))?, known_int(b, op.rhs(b))?);
    let width = first.width();
    let exact = first.resize(2 * width, true).mul(&second.resize(2 * width, true));
    let kept = Overflow::NUW | flag_if(fits_signed(&exact, width), Overflow::NSW);
    let flags = flags_of(b, op.0) & flags_of(b, inner.0) & kept;
    let factor = int_constant(b, b.type_of(x), exact.resize(width, true));
    become_with_flags(b, op.0, MulI::state(b, x, factor), flags)
}

/// Replaces an op whose second result is unused by one that gives only the first.
fn keep_first_result(b: &mut Builder<'_>, op: Op, emit: fn(&mut Builder<'_>, Value, Value) -> Value) -> Option<()> {
    if b.has_uses(b.result(op, 1)) {
        return None;
    }
    let (old, new) = (b.result(op, 0), emit(b, b.operand(op, 0), b.operand(op, 1)));
    b.replace_all_uses(old, new);
    b.erase(op);
    Some(())
}

fn drop_carry(b: &mut Builder<'_>, op: AddUIExtended) -> Option<()> {
    keep_first_result(b, op.0, AddI::emit)
}

fn drop_high_half(b: &mut Builder<'_>, op: Op) -> Option<()> {
    keep_first_result(b, op, MulI::emit)
}

/// The high half of `x * 1` is the sign of `x`. With one bit, that constant is -1.
fn sign_as_high_half(b: &mut Builder<'_>, op: MulSIExtended) -> Option<()> {
    known_int(b, op.rhs(b)).filter(|factor| factor.is_one() && factor.width() > 1)?;
    let (x, ty) = (op.lhs(b), b.type_of(op.lhs(b)));
    ty.element_or_self(b.ctx).int_width(b.ctx)?;
    let zero = Constant::zero(b, ty);
    let is_negative = CmpI::emit(b, x, zero, CmpIPredicate::Slt);
    let high = ExtSI::emit(b, ty, is_negative);
    b.replace(op, &[x, high]);
    Some(())
}
