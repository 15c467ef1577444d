//! Ramps, shuffles and reductions: the operations between lanes.

use terrace_dialects::arith::{self, Constant, FastMath};
use terrace_dialects::vector::{self, CombiningKind};
use terrace_ir::{Builder, Result, bail};

use super::number::Number;
use crate::tree::BinaryOp;
use crate::types::MAX_LANES;
use crate::{Kind, Type};

/// In the mask of a shuffle, a lane that is never used.
const ANY_LANE: i64 = -1;

/// The type of `count` of these, one after the other.
pub(super) fn repeated(ty: Type, count: u32, b: &Builder<'_>) -> Result<Type> {
    match ty.lanes.checked_mul(count) {
        Some(lanes @ 1..=MAX_LANES) => Ok(ty.with_lanes(lanes)),
        _ => bail!(b.loc, "a vector needs from 1 to {MAX_LANES} lanes"),
    }
}

impl Number {
    pub fn lane(self, lane: u32, b: &mut Builder<'_>) -> Self {
        match self.ty.lanes {
            1 => self,
            _ => Self { value: vector::Extract::at(b, self.value, &[lane.into()]), ty: self.ty.with_lanes(1) },
        }
    }

    /// One or more scalars and vectors of one element type, one after the other.
    pub fn concat(parts: &[Self], b: &mut Builder<'_>) -> Self {
        Self::shuffle(parts, 0..parts.iter().map(|part| part.ty.lanes).sum(), b)
    }

    /// One or more lanes of the parts, which are counted through all of them.
    pub fn shuffle(parts: &[Self], picks: impl IntoIterator<Item = u32>, b: &mut Builder<'_>) -> Self {
        let picks = Vec::from_iter(picks);
        let ty = parts[0].ty.with_lanes(picks.len() as u32);
        if let [only] = *parts
            && picks.iter().copied().eq(0..only.ty.lanes)
        {
            return only;
        }
        if ty.lanes == 1 || parts.iter().any(|part| part.ty.lanes == 1) {
            let lanes = Vec::from_iter(parts.iter().flat_map(|&part| (0..part.ty.lanes).map(move |lane| (part, lane))));
            let picked = picks.iter().map(|&pick| lanes[pick as usize]).map(|(part, lane)| part.lane(lane, b).value);
            return match Vec::from_iter(picked)[..] {
                [value] => Self { value, ty },
                ref values => Self { value: vector::FromElements::emit(b, ty.in_ir(b.ctx), values), ty },
            };
        }
        let (first, second) = match parts.split_at(parts.len().div_ceil(2)) {
            (first, []) => (first[0], first[0]),
            (first, second) => (Self::concat(first, b), Self::concat(second, b)),
        };
        // A shuffle of two lengths would be lowered lane by lane.
        let (count, longer) = (first.ty.lanes, first.ty.lanes.max(second.ty.lanes));
        let [first, second] = [first, second].map(|part| match part.ty.lanes {
            lanes if lanes == longer => part.value,
            lanes => {
                let padded = Vec::from_iter((0..longer).map(|lane| if lane < lanes { lane.into() } else { ANY_LANE }));
                vector::Shuffle::emit(b, ty.with_lanes(longer).in_ir(b.ctx), part.value, part.value, &padded)
            }
        });
        let place = |pick: u32| i64::from(if pick < count { pick } else { pick - count + longer });
        let mask = Vec::from_iter(picks.into_iter().map(place));
        Self { value: vector::Shuffle::emit(b, ty.in_ir(b.ctx), first, second, &mask), ty }
    }

    /// `self`, `self + stride` and so on, `count` times.
    pub fn ramp(self, stride: Self, count: u32, b: &mut Builder<'_>) -> Self {
        let (ctx, base) = (b.ctx, self.broadcast(count, b));
        let (element, scale) = (self.ty.with_lanes(1).in_ir(ctx), stride.known(b));
        let step = |lane: u32| match i64::from(lane / self.ty.lanes) {
            step if self.ty.is_float() => ctx.float(element, step as f64),
            step => ctx.int(element, step.wrapping_mul(scale.unwrap_or(1) as i64)),
        };
        if base.ty.lanes == 1 {
            return base;
        }
        let steps = ctx.dense(base.ty.in_ir(ctx), &Vec::from_iter((0..base.ty.lanes).map(step)));
        let steps = base.with(Constant::emit(b, steps));
        base.add(if scale.is_some() { steps } else { steps.mul(stride.broadcast(count, b), b) }, b)
    }

    /// The same bits as another type.
    pub fn reinterpret(self, to: Type, b: &mut Builder<'_>) -> Result<Self> {
        let (ctx, from) = (b.ctx, self.ty);
        if from.bits * from.lanes != to.bits * to.lanes {
            bail!(b.loc, "'{from}' and '{to}' have different sizes");
        }
        let row = |ty: Type| ctx.vector_type(&[ty.lanes.into()], ty.with_lanes(1).in_ir(ctx));
        let value = if from.in_ir(ctx) == to.in_ir(ctx) {
            self.value
        } else if from.lanes == to.lanes {
            arith::Bitcast::emit(b, to.in_ir(ctx), self.value)
        } else {
            let source = if from.lanes == 1 { vector::Broadcast::emit(b, row(from), self.value) } else { self.value };
            let cast = vector::BitCast::emit(b, row(to), source);
            if to.lanes == 1 { vector::Extract::at(b, cast, &[0]) } else { cast }
        };
        Ok(Self { value, ty: to })
    }

    /// Combines each group of neighbouring lanes into one of `lanes`, by the operation that Halide calls `name`.
    pub fn reduce(self, name: &str, lanes: u32, b: &mut Builder<'_>) -> Result<Self> {
        use CombiningKind as K;
        let by_kind = |float, signed, unsigned| match self.ty.kind {
            Kind::Float | Kind::BFloat => float,
            Kind::Int => signed,
            Kind::UInt | Kind::Handle => unsigned,
        };
        let operation = match name {
            "add" => Some((BinaryOp::Add, K::Add)),
            "mul" => Some((BinaryOp::Mul, K::Mul)),
            "min" => Some((BinaryOp::Min, by_kind(K::MinNumF, K::MinSI, K::MinUI))),
            "max" => Some((BinaryOp::Max, by_kind(K::MaxNumF, K::MaxSI, K::MaxUI))),
            "and" if self.ty.bits == 1 => Some((BinaryOp::And, K::And)),
            "or" if self.ty.bits == 1 => Some((BinaryOp::Or, K::Or)),
            "saturating_add" if !self.ty.is_float() => None,
            _ => bail!(b.loc, "there is no reduction '{name}' of '{}'", self.ty),
        };
        if !self.ty.lanes.is_multiple_of(lanes) {
            bail!(b.loc, "'{}' cannot be reduced to {lanes} lanes", self.ty);
        }
        let group = self.ty.lanes / lanes;
        if let (Some((_, kind)), 1, 2..) = (operation, lanes, group) {
            let (ctx, op) = (b.ctx, vector::Reduction::build(b, self.value, None, kind));
            if self.ty.is_float() {
                op.set_fastmath(ctx, b, FastMath::REASSOC);
            }
            return Ok(Self { value: op.dest(b), ty: self.ty.with_lanes(1) });
        }
        let member = |at, b: &mut Builder<'_>| Self::shuffle(&[self], (0..lanes).map(|lane| lane * group + at), b);
        Ok((1..group).fold(member(0, b), |total, at| match operation {
            Some((op, _)) => total.binary(op, member(at, b), b),
            None => total.saturating_add(member(at, b), b),
        }))
    }
}

/// The call of a shuffle. `constants` are the literals that end its arguments.
pub(super) fn shuffle(name: &str, parts: &[Number], constants: &[i128], b: &mut Builder<'_>) -> Result<Number> {
    let total: i128 = parts.iter().map(|part| i128::from(part.ty.lanes)).sum();
    let limit = i128::from(MAX_LANES) + 1;
    let picks: Vec<i128> = match (name, constants) {
        ("concat_vectors", []) => (0..total).collect(),
        ("interleave_vectors", []) => {
            let count = parts.len() as i128;
            (0..total).map(|lane| lane % count * (total / count) + lane / count).collect()
        }
        ("slice_vectors", &[first, stride, count]) => (0..count.min(limit)).map(|lane| first + lane * stride).collect(),
        ("broadcast", &[count]) => (0..(count * total).min(limit)).map(|lane| lane % total).collect(),
        ("extract_element", [_]) | ("shuffle", _) => constants.to_vec(),
        _ => Vec::new(),
    };
    let is_uniform = parts.iter().all(|part| part.ty.with_lanes(1) == parts[0].ty.with_lanes(1));
    if picks.is_empty() || !is_uniform || picks.iter().any(|pick| !(0..total).contains(pick)) {
        bail!(b.loc, "'{name}' needs vectors of one element type, and lanes that they have");
    }
    repeated(parts[0].ty.with_lanes(1), picks.len() as u32, b)?;
    Ok(Number::shuffle(parts, picks.into_iter().map(|pick| pick as u32), b))
}
