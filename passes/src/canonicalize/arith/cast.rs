//! Chains of conversions are shortened, and ops move inside the extensions of their operands.

use std::cmp::Ordering;

use terrace_dialects::arith::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op, Value};

use super::{become_op, known_int, width_of};
use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(skip_inner::<ExtSI, ExtSI>);
    patterns.add(skip_inner::<ExtUI, ExtUI>);
    patterns.add(skip_inner::<Bitcast, Bitcast>);
    patterns.add(skip_inner::<IndexCast, ExtSI>);
    patterns.add(skip_inner::<IndexCastUI, ExtUI>);
    patterns.add(extend_zero_extended);
    patterns.add(truncate_resized);
    patterns.add(truncate_shifted);
    patterns.add(truncate_extended_float);
    patterns.add(truncate_converted_int);
    patterns.add_for(&[IndexCast::def(), IndexCastUI::def()], cast_index_back);
    patterns.add_for(&[AndI::def(), OrI::def(), XOrI::def()], combine_before_extending);
    patterns.add_for(&[MulF::def(), DivF::def()], cancel_negations);
}

/// Converts straight from what the inner conversion was given.
fn skip_inner<Outer: OpType, Inner: OpType>(b: &mut Builder<'_>, op: Outer) -> Option<()> {
    let (op, inner) = (op.into(), b.defined_by::<Inner>(b.operand(op.into(), 0))?.into());
    let origin = Some(b.operand(inner, 0)).filter(|&origin| origin != b.operand(op, 0))?;
    b.set_operand(op, 0, origin);
    Some(())
}

/// What was extended with zeros has no sign to copy.
fn extend_zero_extended(b: &mut Builder<'_>, op: ExtSI) -> Option<()> {
    let origin = b.defined_by::<ExtUI>(op.input(b))?.input(b);
    become_op(b, op, ExtUI::state(b, b.type_of(op.result(b)), origin))
}

fn is_extension(b: &Builder<'_>, op: Op) -> bool {
    b.is::<ExtSI>(op) || b.is::<ExtUI>(op)
}

fn truncate_resized(b: &mut Builder<'_>, op: TruncI) -> Option<()> {
    let inner = b.defining_op(op.input(b)).filter(|&inner| is_extension(b, inner) || b.is::<TruncI>(inner))?;
    let (origin, ty) = (b.operand(inner, 0), b.type_of(op.result(b)));
    let state = match width_of(b, op.result(b)).cmp(&width_of(b, origin)) {
        Ordering::Less => TruncI::state(b, ty, origin),
        Ordering::Equal => return None,
        Ordering::Greater if b.is::<ExtSI>(inner) => ExtSI::state(b, ty, origin),
        Ordering::Greater => ExtUI::state(b, ty, origin),
    };
    become_op(b, op, state)
}

/// When just the bits that are shifted in get cut off, it does not matter what they are.
fn truncate_shifted(b: &mut Builder<'_>, op: TruncI) -> Option<()> {
    let shift = b.defined_by::<ShRSI>(op.input(b))?;
    let (x, amount, result) = (shift.lhs(b), shift.rhs(b), op.result(b));
    if known_int(b, amount)?.to_u64()? != u64::from(width_of(b, x)? - width_of(b, result)?) {
        return None;
    }
    let (ty, mut state) = (b.type_of(result), ShRUI::state(b, x, amount));
    state.properties = b.properties(shift.0).into();
    let logical = b.create(state);
    become_op(b, op, TruncI::state(b, ty, b.result(logical, 0)))
}

fn truncate_extended_float(b: &mut Builder<'_>, op: TruncF) -> Option<()> {
    let origin = b.defined_by::<ExtF>(op.input(b)).filter(|inner| inner.is_lossless(b.ctx, b))?.input(b);
    (width_of(b, origin) > width_of(b, op.result(b))).then(|| b.set_operand(op.0, 0, origin))
}

/// An integer goes straight to the narrow float, unless it was rounded on the way: twice is not the same as once.
fn truncate_converted_int(b: &mut Builder<'_>, op: TruncF) -> Option<()> {
    let inner = b.defining_op(op.input(b)).filter(|&inner| b.is::<SIToFP>(inner) || b.is::<UIToFP>(inner))?;
    let precision = b.type_of(op.input(b)).element_or_self(b.ctx).float_kind(b.ctx)?.precision();
    if op.roundingmode(b.ctx, b).is_some() || width_of(b, b.operand(inner, 0))? > precision {
        return None;
    }
    let mut state = b.state_of(inner);
    (state.result_types, state.loc) = (b.result_types(op.0), b.loc);
    become_op(b, op, state)
}

/// A cast there and back changes nothing if the type between is wide enough.
fn cast_index_back(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let between = b.operand(op, 0);
    let origin = b.operand(b.defining_op(between).filter(|&inner| b.def(inner) == b.def(op))?, 0);
    let result = b.result(op, 0);
    let is_same = origin != result && b.type_of(origin) == b.type_of(result);
    (is_same && width_of(b, between) >= width_of(b, origin)).then(|| b.replace(op, &[origin]))
}

/// If both operands of an op are extended alike from one type: the first extension, and what both extend.
pub(super) fn before_extension(b: &Builder<'_>, op: Op) -> Option<(Op, [Value; 2])> {
    let first = b.defining_op(b.operand(op, 0)).filter(|&first| is_extension(b, first))?;
    let second = b.defining_op(b.operand(op, 1)).filter(|&second| b.def(second) == b.def(first))?;
    let narrow = [first, second].map(|extension| b.operand(extension, 0));
    (b.type_of(narrow[0]) == b.type_of(narrow[1])).then_some((first, narrow))
}

fn combine_before_extending(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (extension, [x, y]) = before_extension(b, op)?;
    let (mut narrow, mut wide) = (b.state_of(op), b.state_of(extension));
    (narrow.operands[0], narrow.operands[1], narrow.result_types[0]) = (x, y, b.type_of(x));
    let combined = b.create(narrow);
    (wide.operands[0], wide.loc) = (b.result(combined, 0), b.loc);
    become_op(b, op, wide)
}

/// `-x * -y` is `x * y`, and likewise for a quotient.
fn cancel_negations(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let negated = |index| Some(b.defined_by::<NegF>(b.operand(op, index))?.operand(b));
    let operands = [negated(0)?, negated(1)?];
    b.set_operands(op, &operands);
    Some(())
}
