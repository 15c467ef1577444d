//! Float ops in terms of other formats: computing in a wider one, rounding modes and scaled conversions.

use std::cmp::Ordering;

use terrace_dialects::arith::CmpFPredicate::{Oeq, Oge, Ogt, Olt, One};
use terrace_dialects::arith::*;
use terrace_dialects::{arith, math, vector};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Float, FloatKind, Op, Type, Value};

use super::{Def, Expansion, add_expansion, first_operand, with_constant};
use crate::{Conversion, Conversions, Converted, Failure, KeepTypes, Values};

pub(super) const SCALINGS: &[(Def, Expansion)] = &[(ScalingExtF::def, scale_up), (ScalingTruncF::def, scale_down)];

pub(super) fn kind_of(b: &Builder<'_>, value: Value) -> Option<FloatKind> {
    b.type_of(value).element_or_self(b.ctx).float_kind(b.ctx)
}

/// A value's type with other elements.
pub(super) fn like(b: &Builder<'_>, value: Value, element: Type) -> Type {
    b.type_of(value).with_element(b.ctx, element)
}

pub(super) fn to_bits(b: &mut Builder<'_>, float: Value) -> Value {
    let width = kind_of(b, float).expect("only a float has its bits taken").width();
    Bitcast::emit(b, like(b, float, b.ctx.int_type(width)), float)
}

/// The nearest float of another format.
pub(super) fn convert(b: &mut Builder<'_>, value: Value, to: FloatKind) -> Value {
    let (from, ty) = (kind_of(b, value).expect("only a float is converted"), like(b, value, b.ctx.float_type(to)));
    match to.width().cmp(&from.width()) {
        Ordering::Greater => ExtF::emit(b, ty, value),
        Ordering::Less => TruncF::emit(b, ty, value),
        Ordering::Equal if from == to => value,
        Ordering::Equal => {
            let wide = convert(b, value, FloatKind::F32);
            TruncF::emit(b, ty, wide)
        }
    }
}

/// The least positive float that is not subnormal.
pub(super) fn least_normal(kind: FloatKind) -> f64 {
    Float::from_bits(kind, if kind == FloatKind::F8E8M0FNU { 0 } else { 1 << (kind.precision() - 1) }).to_f64()
}

/// Does the op in `f32` if it has floats of a kind that is `chosen`, and returns its results in their own types.
pub(super) fn promote(b: &mut Builder<'_>, op: Op, chosen: impl Fn(FloatKind) -> bool) -> Option<Values> {
    let is_chosen = |b: &Builder<'_>, value| kind_of(b, value).is_some_and(&chosen);
    if !b.operands(op).iter().copied().chain(b.results(op)).any(|value| is_chosen(b, value)) {
        return None;
    }
    // A fused product and sum need more digits than `f32` has, to be rounded just once.
    let wide = if b.is::<math::Fma>(op) || b.is::<vector::Fma>(op) { FloatKind::F64 } else { FloatKind::F32 };
    let mut state = b.state_of(op);
    for operand in &mut state.operands {
        if is_chosen(b, *operand) {
            *operand = convert(b, *operand, wide);
        }
    }
    for (ty, result) in state.result_types.iter_mut().zip(b.results(op)) {
        if is_chosen(b, result) {
            *ty = like(b, result, b.ctx.float_type(wide));
        }
    }
    let promoted = b.create(state);
    let pairs = b.results(promoted).zip(b.results(op));
    Some(pairs.map(|(new, old)| kind_of(b, old).map_or(new, |kind| convert(b, new, kind))).collect())
}

/// Has every op that computes with floats of the `chosen` kinds do so in a wider format.
pub(super) fn add_promotions(conversions: &mut Conversions<KeepTypes>, chosen: fn(FloatKind) -> bool) {
    add_expansion(conversions, math::IsNormal::def(), move |b, op| {
        let x = first_operand(b, op)?;
        let kind = kind_of(b, x).filter(|&kind| chosen(kind))?;
        let wide = convert(b, x, FloatKind::F32);
        let magnitude = math::AbsF::emit(b, wide);
        let least = Constant::float(b, b.type_of(wide), least_normal(kind));
        let (is_large, is_finite) = (CmpF::emit(b, magnitude, least, Oge), math::IsFinite::emit(b, wide));
        Some(AndI::emit(b, is_large, is_finite))
    });
    let conversions_of_floats = [ExtF::def(), TruncF::def(), ScalingExtF::def(), ScalingTruncF::def()];
    let computing = arith::DIALECT.all_ops().chain(math::DIALECT.all_ops());
    let computing =
        computing.filter(|def| def.attr_index("fastmath").is_some() && !conversions_of_floats.contains(def));
    let with_integers = [SIToFP::def(), UIToFP::def(), FPToSI::def(), FPToUI::def()];
    for def in
        computing.chain(with_integers).chain([vector::Fma::def(), vector::Reduction::def(), vector::Print::def()])
    {
        conversions.add_for(def, move |cv, op| {
            let results = promote(cv, op, chosen).ok_or(Failure::NoMatch)?;
            cv.replace(op, &results);
            Ok(())
        });
    }
}

/// The op's scale, as a power of two in this format.
fn scale_of(b: &mut Builder<'_>, op: Op, kind: FloatKind) -> Value {
    let power = convert(b, b.operand(op, 1), FloatKind::F8E8M0FNU);
    convert(b, power, kind)
}

fn has_matching_scale(b: &Builder<'_>, op: Op) -> bool {
    like(b, b.operand(op, 0), Type::I1) == like(b, b.operand(op, 1), Type::I1)
}

fn scale_up(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let kind = kind_of(b, b.result(op, 0)).filter(|_| has_matching_scale(b, op))?;
    let scale = scale_of(b, op, kind);
    let input = convert(b, b.operand(op, 0), kind);
    Some(MulF::emit(b, input, scale))
}

fn scale_down(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let (ctx, op) = (b.ctx, ScalingTruncF(op));
    let scale = scale_of(b, op.0, kind_of(b, op.input(b)).filter(|_| has_matching_scale(b, op.0))?);
    let (scaled, mode) = (DivF::emit(b, op.input(b), scale), op.roundingmode(ctx, b));
    let narrowed = TruncF::build(b, b.type_of(op.result(b)), scaled);
    narrowed.set_roundingmode(ctx, b, mode);
    Some(narrowed.result(b))
}

/// Rounds to nearest even, and then steps to the neighbouring float if the mode asks for that one. LLVM takes the mode
/// of its own conversion as a promise about the processor's setting, so it would not round that way.
pub(super) fn round_in_mode(cv: &mut Conversion<'_, '_, KeepTypes>, op: TruncF) -> Converted {
    let (Some(mode), Some(x)) = (op.roundingmode(cv.ctx, cv), first_operand(cv, op.0)) else {
        return Err(Failure::NoMatch);
    };
    let (from, to) = kind_of(cv, x).zip(kind_of(cv, op.result(cv))).ok_or(Failure::NoMatch)?;
    let has_ordered_bits = to != FloatKind::F80 && Float::from_f64(to, f64::INFINITY).is_infinite();
    let is_usual =
        mode == if to == FloatKind::F8E8M0FNU { RoundingMode::TowardZero } else { RoundingMode::ToNearestEven };
    if !is_usual && !has_ordered_bits {
        return Err(cv
            .error(op, format!("cannot be run: Terrace has no rounding '{}' to '{}'", mode.keyword(), to.name()))
            .into());
    }
    let nearest = convert(cv, x, to);
    let rounded = if is_usual { nearest } else { step_for_mode(cv, x, from, nearest, mode) };
    cv.replace(op, &[rounded]);
    Ok(())
}

fn step_for_mode(b: &mut Builder<'_>, x: Value, kind: FloatKind, nearest: Value, mode: RoundingMode) -> Value {
    let (ty, bits) = (b.type_of(nearest), to_bits(b, nearest));
    let [larger, smaller] = [1, -1].map(|step| {
        let stepped = with_constant(b, AddI::emit, bits, step);
        Bitcast::emit(b, ty, stepped)
    });
    let back = convert(b, nearest, kind);
    let [size, nearest_size] = [x, back].map(|value| math::AbsF::emit(b, value));
    let is_too_large = CmpF::emit(b, nearest_size, size, Ogt);
    let must_step = match mode {
        RoundingMode::Upward => CmpF::emit(b, back, x, Olt),
        RoundingMode::Downward => CmpF::emit(b, back, x, Ogt),
        RoundingMode::TowardZero | RoundingMode::ToNearestEven => is_too_large,
        RoundingMode::ToNearestAway => {
            let next = convert(b, larger, kind);
            let (below, above) = (SubF::emit(b, x, back), SubF::emit(b, next, x));
            let (is_tie, is_inexact) = (CmpF::emit(b, below, above, Oeq), CmpF::emit(b, back, x, One));
            AndI::emit(b, is_tie, is_inexact)
        }
    };
    let neighbour = Select::emit(b, is_too_large, smaller, larger);
    Select::emit(b, must_step, neighbour, nearest)
}
