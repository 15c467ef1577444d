//! Giving what stands before and after an inner loop outer loops of its own, so that the two loops nest perfectly.

use rustc_hash::FxHashSet;
use terrace_ir::interfaces::is_removable;
use terrace_ir::{Body, Builder, InsertPoint, Op, ValueMap};

use super::analysis::{Access, Facts};
use super::counted::{Counted, holds_loop};
use crate::rewrite::erase_dead;

/// The ops of the block that those of `part` need, these included.
fn needed_by(body: &Body, outer: Counted, part: impl Iterator<Item = Op>) -> FxHashSet<Op> {
    let mut pending: Vec<Op> = part.collect();
    let mut needed = FxHashSet::from_iter(pending.iter().copied());
    while let Some(op) = pending.pop() {
        for user in body.nested_ops(op).into_iter().chain([op]) {
            let sources = body.operands(user).iter().filter_map(|&operand| body.defining_op(operand));
            pending.extend(
                sources.filter(|&source| body.parent_block(source) == Some(outer.block) && needed.insert(source)),
            );
        }
    }
    needed
}

/// Leaves in `outer` only `inner`, and ops that can be repeated in each iteration of that. False if that is not legal.
pub(super) fn isolate(b: &mut Builder<'_>, facts: &Facts<'_>, outer: Counted, inner: Counted) -> bool {
    let (ctx, ops) = (b.ctx, outer.ops(b));
    let place = ops.iter().position(|&op| op == inner.op).unwrap_or(0);
    let writers = |ops: &[Op]| ops.iter().copied().filter(|&op| !is_removable(ctx, b, op)).collect::<Vec<_>>();
    let parts = [writers(&ops[..place]), vec![inner.op], writers(&ops[place + 1..])];
    let needed = parts.each_ref().map(|part| needed_by(b, outer, part.iter().copied()));
    let all = facts.accesses(b, outer.op);
    let is_undisturbed = |access: &Access| {
        let conflicts = |other| {
            facts.may_clash(b, access, other)
                || [[access, other], [other, access]].into_iter().any(|pair| facts.is_carried(b, pair, outer, None))
        };
        !access.writes() && !all.iter().any(conflicts)
    };
    // An op that is needed in a later part is done again there.
    let can_repeat =
        |op: &Op| !holds_loop(b, *op) && is_removable(ctx, b, *op) && facts.accesses(b, *op).iter().all(is_undisturbed);
    if !ops[..place].iter().filter(|op| needed[1].contains(op) || needed[2].contains(op)).all(can_repeat) {
        return false;
    }
    let accesses = needed.each_ref().map(|part| {
        ops.iter().filter(|op| part.contains(op)).flat_map(|&op| facts.accesses(b, op)).collect::<Vec<_>>()
    });
    let turns_around = |(later, earlier): (usize, usize)| {
        accesses[later]
            .iter()
            .any(|first| accesses[earlier].iter().any(|second| facts.is_carried(b, [first, second], outer, None)))
    };
    if [(1, 0), (2, 0), (2, 1)].into_iter().any(turns_around) {
        return false;
    }
    let keep = |b: &mut Builder<'_>, own: Vec<Op>, part: &FxHashSet<Op>| {
        own.iter().zip(&ops).rev().filter(|(_, original)| !part.contains(original)).for_each(|(&op, _)| b.erase(op));
    };
    for (part, point) in [(0, InsertPoint::Before(outer.op)), (2, InsertPoint::after(b, outer.op))] {
        if !parts[part].is_empty() {
            let copy = b.at(point, |b| outer.copy(b, &mut ValueMap::default()));
            keep(b, copy.ops(b), &needed[part]);
        }
    }
    keep(b, ops.clone(), &needed[1]);
    let left = outer.ops(b).into_iter().filter(|&op| op != inner.op).collect::<Vec<_>>();
    erase_dead(ctx, b, &left);
    true
}
