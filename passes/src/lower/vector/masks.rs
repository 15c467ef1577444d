//! Masks as constants and comparisons, and `vector.mask` as operands and choices.

use terrace_dialect_llvm::intr;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::vector::*;
use terrace_ir::{Builder, Type, Value};

use super::rows::{fill, inner_type, replace, replace_masked, spread, unrolled};
use super::transfer::mask_like_vector;
use crate::Patterns;

/// `narrow` compares lane numbers in 32 bits.
pub(super) fn add_makers(patterns: &mut Patterns, narrow: bool) {
    patterns.add(constant_mask);
    patterns.add(move |b, op| create_mask(b, op, if narrow { Type::I32 } else { Type::I64 }));
}

fn constant_mask(b: &mut Builder<'_>, op: ConstantMask) -> Option<()> {
    let (ctx, ty, bounds) = (b.ctx, b.type_of(op.result(b)), op.mask_dim_sizes(b.ctx, b));
    let axes = axes(ctx, ty);
    // From here on, every dimension is set whole.
    let depth = axes.iter().zip(bounds).rposition(|(axis, &bound)| axis.0 != bound).map_or(0, |dim| dim + 1);
    let result = if bounds[0] == 0 || depth == 0 {
        arith::Constant::emit(b, ctx.splat(ty, (bounds[0] != 0).into()))
    } else if let Some(shape) = unrolled(&axes) {
        let lanes = positions(&shape).map(|at| at.iter().zip(bounds).all(|(index, bound)| index < bound).into());
        arith::Constant::emit(b, ctx.dense(ty, &lanes.collect::<Vec<_>>()))
    } else {
        unrolled(&axes[..depth])?;
        let set = arith::Constant::emit(b, ctx.splat(inner_type(b, ty, depth), true.into()));
        let clear = arith::Constant::zero(b, ty);
        fill(b, clear, &bounds[..depth], |_, _| set)
    };
    replace(b, op, Some(result))
}

fn create_mask(b: &mut Builder<'_>, op: CreateMask, lane_type: Type) -> Option<()> {
    let (ty, bounds) = (b.type_of(op.result(b)), op.bounds(b).to_vec());
    let is_below_bound = |b: &mut Builder<'_>, index| {
        let index = arith::Constant::index(b, index);
        arith::CmpI::emit(b, index, bounds[0], CmpIPredicate::Slt)
    };
    let result = match axes(b.ctx, ty)[..] {
        [] => {
            let is_set = is_below_bound(b, 0);
            spread(b, ty, is_set)
        }
        [axis] => first_lanes(b, axis, bounds[0], if axis.0 < 1 << 24 { lane_type } else { Type::I64 }),
        [axis, ..] => {
            let (shape, inner) = (unrolled(&[axis])?, inner_type(b, ty, 1));
            let set = CreateMask::emit(b, inner, &bounds[1..]);
            let [clear, empty] = [inner, ty].map(|ty| arith::Constant::zero(b, ty));
            fill(b, empty, &shape, |b, at| {
                let is_set = is_below_bound(b, at[0]);
                arith::Select::emit(b, is_set, set, clear)
            })
        }
    };
    replace(b, op, Some(result))
}

/// The mask of a row's lanes below a bound.
fn first_lanes(b: &mut Builder<'_>, axis: (i64, bool), mut bound: Value, lane_type: Type) -> Value {
    let (ctx, ty) = (b.ctx, vector_with(b.ctx, [axis], lane_type));
    let shape = unrolled(&[axis]);
    let lanes = match &shape {
        Some(shape) => {
            let size = if lane_type == Type::I32 { 4 } else { 8 };
            let bytes = (0..shape[0]).flat_map(|lane| lane.to_le_bytes().into_iter().take(size));
            arith::Constant::emit(b, ctx.dense_from_bytes(ty, bytes.collect()).expect("each lane has its number"))
        }
        None => intr::StepVector::emit(b, ty),
    };
    if lane_type == Type::I32 {
        let [least, most] = [0, i32::MAX.into()].map(|limit| arith::Constant::index(b, limit));
        bound = arith::MinSI::emit(b, bound, most);
        bound = arith::MaxSI::emit(b, bound, least);
    }
    let bound = arith::IndexCast::emit(b, lane_type, bound);
    let bounds = spread(b, ty, bound);
    match shape {
        Some(_) => arith::CmpI::emit(b, bounds, lanes, CmpIPredicate::Sgt),
        None => arith::CmpI::emit(b, lanes, bounds, CmpIPredicate::Slt),
    }
}

/// The lanes that are set in both.
pub(super) fn both(b: &mut Builder<'_>, mask: Value, other: Option<Value>) -> Value {
    other.map_or(mask, |other| arith::AndI::emit(b, mask, other))
}

/// Hands the mask to an op that takes one as an operand.
pub(super) fn unwrap(b: &mut Builder<'_>, op: Mask) -> Option<()> {
    let (ctx, mask, passthru) = (b.ctx, op.mask(b), op.passthru(b));
    let Some(inner) = op.masked(b) else { return crate::canonicalize::vector::empty_mask(b, op) };
    let mut chooser = mask;
    if let Some(gather) = b.cast::<Gather>(inner) {
        let combined = both(b, mask, Some(gather.mask(b)));
        b.set_operand_group(inner, 3, &[combined]);
    } else {
        let transfer =
            Transfer::of(ctx, b, inner).filter(|transfer| transfer.walks.len() == axes(ctx, transfer.ty).len())?;
        let combined = both(b, mask, transfer.mask);
        b.set_operand_group(inner, 3, &[combined]);
        chooser = passthru.map_or(mask, |_| mask_like_vector(b, &transfer, mask));
    }
    let (point, result) = (b.point, b.results(inner).next());
    b.detach(inner);
    b.insert(inner, point);
    let chosen = passthru.zip(result).map(|(passthru, result)| arith::Select::emit(b, chooser, result, passthru));
    replace(b, op, chosen.or(result))
}

/// Puts values that change nothing in the lanes that are masked off.
pub(super) fn masked_reduction(b: &mut Builder<'_>, op: Reduction) -> Option<()> {
    replace_masked(b, op, |b, mask| {
        let (ctx, mask, vector, acc) = (b.ctx, mask?, op.vector(b), op.acc(b));
        let (kind, flags, ty) = (op.kind(ctx, b), op.fastmath(ctx, b), b.type_of(vector));
        let is_idempotent = !matches!(kind, CombiningKind::Add | CombiningKind::Mul | CombiningKind::Xor);
        let neutral = match acc.filter(|_| is_idempotent) {
            Some(acc) => spread(b, ty, acc),
            None => arith::Constant::emit(b, ctx.splat(ty, kind.neutral(ctx, ty.element_or_self(ctx)))),
        };
        let chosen = arith::Select::emit(b, mask, vector, neutral);
        let reduction = Reduction::build(b, chosen, acc, kind);
        // The neutral element may be a NaN or an infinity.
        reduction.set_fastmath(ctx, b, flags & arith::FastMath::REASSOC);
        Some(reduction.dest(b))
    })
}
