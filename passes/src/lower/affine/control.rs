//! Affine loops and conditions become those of `scf`.

use terrace_dialects::affine::{Application, For, If, Parallel, Yield};
use terrace_dialects::arith::{self, AtomicRMWKind as Kind, CmpIPredicate, Constant};
use terrace_dialects::scf;
use terrace_ir::affine::AffineMap;
use terrace_ir::{ApInt, Builder, Op, Result, Type, Value, bail};

use super::expression::{Combine, expand, extremum};
use super::{Lower, Lowerings};
use crate::{Converted, Values};

pub(super) fn add(conversions: &mut Lowerings) {
    conversions.add(for_loop);
    conversions.add(conditional);
    conversions.add(parallel);
    conversions.add(|cv, op: Yield| {
        let state = scf::Yield::state(cv, op.values(cv));
        cv.replace_with(op, state);
        Ok(())
    });
}

/// Replaces an op by one that takes over its blocks.
fn hand_over(cv: &mut Lower<'_, '_>, old: Op, new: Op) -> Converted {
    for index in 0..cv.regions(old).len() {
        let (from, to) = (cv.regions(old)[index], cv.regions(new)[index]);
        cv.move_blocks(from, to, None);
    }
    let results: Values = cv.results(new).collect();
    cv.replace(old, &results);
    Ok(())
}

fn range(b: &mut Builder<'_>, [lower, upper]: &[Application; 2]) -> Result<(Value, Value)> {
    Ok((extremum(b, lower, arith::MaxSI::emit)?, extremum(b, upper, arith::MinSI::emit)?))
}

fn for_loop(cv: &mut Lower<'_, '_>, op: For) -> Converted {
    let ctx = cv.ctx;
    let bounds = [
        Application::new(op.lower_bound_map(ctx, cv), op.lower_operands(cv)),
        Application::new(op.upper_bound_map(ctx, cv), op.upper_operands(cv)),
    ];
    let (step, types, inits) = (op.step(ctx, cv), cv.result_types(op.0), Values::from_slice(op.inits(cv)));
    let ((lower, upper), step) = (range(cv, &bounds)?, Constant::index(cv, step));
    let new = scf::For::build(cv, &types, lower, upper, step, &inits);
    hand_over(cv, op.0, new.0)
}

fn conditional(cv: &mut Lower<'_, '_>, op: If) -> Converted {
    let (set, types) = (op.condition(cv.ctx, cv), cv.result_types(op.0));
    let inputs = Application::new(&AffineMap::new(set.dims, set.symbols, []), op.operands(cv));
    let (zero, mut all) = (Constant::index(cv, 0), None);
    for constraint in &set.constraints {
        let value = expand(cv, &constraint.expr, &inputs)?;
        let predicate = if constraint.is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge };
        let holds = arith::CmpI::emit(cv, value, zero, predicate);
        all = Some(all.map_or(holds, |all| arith::AndI::emit(cv, all, holds)));
    }
    let condition = all.unwrap_or_else(|| Constant::bool(cv, true));
    let new = scf::If::build(cv, &types, condition);
    hand_over(cv, op.0, new.0)
}

/// The value that a reduction starts from, and how it combines two.
fn reduction(b: &mut Builder<'_>, kind: Kind, ty: Type) -> Result<(Value, Combine)> {
    let ctx = b.ctx;
    if kind == Kind::Assign || !(ty.is_float(ctx) || ty.is_signless_int(ctx)) {
        let (keyword, ty) = (kind.keyword(), ty.display(ctx));
        bail!(b.loc, "the arith dialect has no op for the reduction '{keyword}' of '{ty}', so it cannot be lowered");
    }
    let float = |value| ctx.float(ty, value);
    let int = |make: fn(u32) -> ApInt| ctx.ap_int(ty, make(ty.int_width(ctx).unwrap_or(0)));
    let (start, combine): (_, Combine) = match kind {
        Kind::AddF => (float(0.0), arith::AddF::emit),
        Kind::MulF => (float(1.0), arith::MulF::emit),
        Kind::MaximumF => (float(f64::NEG_INFINITY), arith::MaximumF::emit),
        Kind::MinimumF => (float(f64::INFINITY), arith::MinimumF::emit),
        Kind::MaxNumF => (float(f64::NAN), arith::MaxNumF::emit),
        Kind::MinNumF => (float(f64::NAN), arith::MinNumF::emit),
        Kind::AddI => (int(ApInt::zero), arith::AddI::emit),
        Kind::MulI => (ctx.int(ty, 1), arith::MulI::emit),
        Kind::AndI => (int(ApInt::all_ones), arith::AndI::emit),
        Kind::OrI => (int(ApInt::zero), arith::OrI::emit),
        Kind::XOrI => (int(ApInt::zero), arith::XOrI::emit),
        Kind::MaxS => (int(ApInt::signed_min), arith::MaxSI::emit),
        Kind::MinS => (int(ApInt::signed_max), arith::MinSI::emit),
        Kind::MaxU => (int(ApInt::zero), arith::MaxUI::emit),
        Kind::MinU => (int(ApInt::all_ones), arith::MinUI::emit),
        Kind::Assign => unreachable!("refused above"),
    };
    Ok((Constant::emit(b, start), combine))
}

fn parallel(cv: &mut Lower<'_, '_>, op: Parallel) -> Converted {
    let (ctx, types, region) = (cv.ctx, cv.result_types(op.0), op.body(cv));
    let (ranges, mut steps, kinds) = (op.ranges(ctx, cv), op.step_sizes(ctx, cv), op.reduction_kinds(ctx, cv));
    let (mut lower, mut upper): (Vec<_>, Vec<_>) =
        ranges.iter().map(|bounds| range(cv, bounds)).collect::<Result<_>>()?;
    if steps.is_empty() {
        // A grid without dimensions has one point, but `scf.parallel` needs a dimension.
        let (block, loc) = (scf::only_block(cv, region), cv.loc);
        cv.add_argument(block, Type::INDEX, loc);
        (lower, upper, steps) = (vec![Constant::index(cv, 0)], vec![Constant::index(cv, 1)], vec![1]);
    }
    let steps: Values = steps.into_iter().map(|step| Constant::index(cv, step)).collect();
    let (inits, combiners): (Vec<_>, Vec<_>) =
        kinds.into_iter().zip(&types).map(|(kind, &ty)| reduction(cv, kind, ty)).collect::<Result<_>>()?;
    let new = scf::Parallel::build(cv, &types, &lower, &upper, &steps, &inits);
    let end = scf::terminator(cv, region);
    cv.move_before(end);
    let mut reduce = scf::Reduce::state(cv, cv.operands(end));
    for (combine, ty) in combiners.into_iter().zip(types) {
        let combiner = cv.new_region();
        cv.with_new_block(combiner, &[ty, ty], |b, pair| {
            let combined = combine(b, pair[0], pair[1]);
            scf::ReduceReturn::build(b, combined);
        });
        reduce.regions.push(combiner);
    }
    cv.create(reduce);
    cv.erase(end);
    hand_over(cv, op.0, new.0)
}
