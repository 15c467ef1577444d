//! Between `scf.for` and `scf.parallel`.

use terrace_dialects::arith::{AddI, Constant, MinSI, SubI};
use terrace_dialects::scf::{self, For, Parallel, Reduce, ReduceReturn};
use terrace_ir::{Body, Builder, InsertPoint, Op};

use super::analysis::{Facts, Reduction};
use super::counted::{Counted, forget_promises, holds_loop};
use crate::Values;
use crate::transforms::parallel_loops::{inline_iteration, inline_region};

/// How many iterations of a parallel loop that holds no other stay together, to be vectorised.
const STRIP: i64 = 1024;

/// With this many parts, threads are evenly busy.
const ENOUGH_PARTS: u64 = 16;

/// Whether the iterations can run on threads, with the same outcome at any thread count and on every back end.
pub(super) fn is_independent(body: &Body, facts: &Facts<'_>, counted: Counted) -> bool {
    let ctx = facts.ctx;
    body.types_of(&counted.inits(body)).iter().all(|ty| ty.is_int_or_index(ctx))
        && Reduction::all_of(ctx, body, counted).is_some()
        && !facts.carries_any(body, &facts.accesses(body, counted.op), counted, None)
}

/// Rewrites a loop whose iterations are independent as `scf.parallel`.
pub(super) fn to_parallel(b: &mut Builder<'_>, counted: Counted) -> Option<Op> {
    let (ctx, reductions) = (b.ctx, Reduction::all_of(b.ctx, b, counted)?);
    b.move_before(counted.op);
    let (old, inits) = (For(counted.op), counted.inits(b));
    let (types, [lower, upper, step]) = (b.types_of(&inits), [old.lower(b), old.upper(b), old.step(b)]);
    let neutral = |(reduction, &ty): (&Reduction, _)| {
        Constant::emit(b, ctx.splat(ty, reduction.kind.neutral(ctx, ty.element_or_self(ctx))))
    };
    let neutrals: Values = reductions.iter().zip(&types).map(neutral).collect();
    reductions.iter().flat_map(|reduction| &reduction.combiners).for_each(|&op| forget_promises(b, op));
    let parallel = Parallel::build(b, &types, &[lower], &[upper], &[step], &inits);
    let (from, to, index) = (old.body(b), parallel.body(b), b.type_of(lower));
    b.with_new_block(to, &[index], |b, point| {
        let values = inline_region(b, from, &[point, &neutrals].concat());
        let reduce = Reduce::build(b, &values);
        for (reduction, &ty) in reductions.iter().zip(&types) {
            let combiner = b.new_region();
            b.with_new_block(combiner, &[ty, ty], |b, pair| {
                let total = reduction.kind.combine(b, pair[0], pair[1]);
                ReduceReturn::build(b, total);
            });
            b.add_region(reduce.0, combiner);
        }
    });
    b.replace(counted.op, &parallel.results(b).collect::<Values>());
    Some(parallel.0)
}

/// Gives the last dimension of a parallel loop, or strips of it, to an `scf.for` that can be vectorised. Returns the op
/// that takes the loop's place.
pub(super) fn expose_last_dimension(b: &mut Builder<'_>, facts: &Facts<'_>, op: Parallel) -> Option<Op> {
    let (ctx, ops) = (b.ctx, b.nested_ops(op.0));
    let [mut lower, mut upper, mut steps] = [op.lower(b), op.upper(b), op.steps(b)].map(Values::from_slice);
    let step = b.constant_int(ctx, *steps.last()?).filter(|step| (1..=STRIP).contains(step))?;
    let is_plain = |&op: &Op| b.is::<Reduce>(op) || facts.is_understood(b, op);
    let has_calls = ops.iter().any(|&op| facts.program.is_pure_call(ctx, b, op));
    (op.inits(b).is_empty() && ops.iter().all(is_plain) && !has_calls).then_some(())?;
    let axes = op.axes(b);
    let outer = axes[..axes.len() - 1].iter().map(|axis| axis.trip_count(ctx, b).unwrap_or(ENOUGH_PARTS));
    let is_whole = outer.fold(1, u64::saturating_mul) >= ENOUGH_PARTS;
    let is_light = !b.ops(scf::only_block(b, op.body(b))).any(|op| holds_loop(b, op));
    (is_whole || is_light).then_some(())?;

    b.move_before(op);
    let last = [lower.pop()?, upper.pop()?, steps.pop()?];
    let length = (!is_whole).then(|| Constant::index(b, step * STRIP));
    if let Some(length) = length {
        [(&mut lower, last[0]), (&mut upper, last[1]), (&mut steps, length)]
            .into_iter()
            .for_each(|(all, one)| all.push(one));
    }
    let new = Parallel::define(b, [&lower, &upper, &steps], |b, point| {
        let (outer, mut bounds) = (&point[..axes.len() - 1], last);
        if let (Some(length), Some(&start)) = (length, point.last()) {
            let left = SubI::emit(b, last[1], start);
            let length = MinSI::emit(b, left, length);
            bounds = [start, AddI::emit(b, start, length), last[2]];
        }
        For::define(b, bounds, &[], |b, variable, _| inline_iteration(b, op, &[outer, &[variable]].concat(), &[]));
    });
    b.point = InsertPoint::Before(new.0);
    b.erase(op);
    Some(new.0)
}
