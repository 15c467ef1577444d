//! Unrolling short loops in full, so that the loop around them becomes the innermost.

use terrace_dialects::arith::Constant;
use terrace_ir::{Body, Builder, Op, ValueMap};

use super::analysis::{Facts, Stride};
use super::counted::{Counted, copy_op};
use crate::Values;

const MOST_TRIPS: u64 = 8;

/// The most ops that one loop may become.
const MOST_OPS: u64 = 450;

/// Leaves alone the loops that `is_kept`.
pub(super) fn unroll_short_loops(
    b: &mut Builder<'_>,
    facts: &Facts<'_>,
    root: Op,
    is_kept: impl Fn(&Body, Counted) -> bool,
) -> bool {
    let (ctx, mut changed) = (b.ctx, false);
    for counted in Counted::all_in(ctx, b, root) {
        let Some(trips @ 1..=MOST_TRIPS) = counted.static_trips(ctx, b) else { continue };
        let is_inner =
            b.ancestors(counted.op).skip(1).take_while(|&op| op != root).any(|op| Counted::of(ctx, b, op).is_some());
        let fills_vectors = || {
            let accesses = facts.accesses(b, counted.op);
            trips % 4 == 0
                && accesses.iter().any(|access| access.writes() && access.stride(ctx, b, counted) == Stride::Near)
        };
        if is_inner
            && counted.is_leaf(b)
            && trips * counted.size(b) as u64 <= MOST_OPS
            && !fills_vectors()
            && !is_kept(b, counted)
        {
            unroll(b, counted, trips);
            changed = true;
        }
    }
    changed
}

fn unroll(b: &mut Builder<'_>, counted: Counted, trips: u64) {
    let (ops, carried, mut values) = (counted.ops(b), counted.carried(b), counted.inits(b));
    let first = b.constant_int(b.ctx, counted.lower(b)).unwrap_or(0);
    b.move_before(counted.op);
    for trip in 0..trips as i64 {
        let mut map = ValueMap::default();
        map.insert(counted.variable, Constant::index(b, first + trip * counted.step));
        carried.iter().zip(&values).for_each(|(&inside, &value)| map.insert(inside, value));
        ops.iter().for_each(|&op| _ = copy_op(b, op, &mut map));
        values = b.operands(counted.terminator(b)).iter().map(|&value| map.get_or_same(value)).collect::<Values>();
    }
    b.replace(counted.op, &values);
}
