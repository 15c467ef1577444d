//! Unroll-and-jam: several iterations of an outer loop share one run of the loops inside it.

use rustc_hash::FxHashSet;
use terrace_dialects::scf::{For, If, Yield};
use terrace_ir::interfaces::is_speculatable;
use terrace_ir::{Block, Body, Builder, Op, Value, ValueMap};

use super::analysis::{Access, Facts};
use super::counted::{Counted, copy_op, holds_loop, plus, statements};
use crate::Values;

pub(super) struct Jam {
    counted: Counted,
    copies: i64,
    /// The values that are the same in all copies.
    shared: FxHashSet<Value>,
}

impl Jam {
    /// None if the loops inside depend on the iteration, or if a conflict would turn around.
    pub fn of(body: &Body, facts: &Facts<'_>, counted: Counted, copies: i64) -> Option<Self> {
        let mut jam = Self { counted, copies, shared: FxHashSet::default() };
        counted.inits(body).is_empty().then_some(())?;
        for op in body.nested_ops(counted.op) {
            let is_shared = |operands: &[Value]| {
                operands.iter().all(|value| !counted.defines(body, *value) || jam.shared.contains(value))
            };
            if holds_loop(body, op) {
                let inner = Counted::of(facts.ctx, body, op);
                let controls = if inner.is_some() { 3 } else { body.cast::<If>(op).map(|_| 1)? };
                is_shared(&body.operands(op)[..controls]).then_some(())?;
                jam.shared.extend(inner.map(|inner| inner.variable));
            } else if body.parent_op(op).is_some_and(|parent| holds_loop(body, parent))
                && body.regions(op).is_empty()
                && is_speculatable(facts.ctx, body, op)
                && is_shared(body.operands(op))
            {
                jam.shared.extend(body.results(op));
            }
        }
        let accesses = facts.accesses(body, counted.op);
        let turns_around = |(position, first): (usize, &Access)| {
            accesses
                .iter()
                .enumerate()
                .any(|(other, second)| jam.turns_around(body, facts, [first, second], other < position))
        };
        (!accesses.iter().enumerate().any(turns_around)).then_some(jam)
    }

    /// Whether a later copy's `second` could come to run before a `first` that it conflicts with.
    fn turns_around(&self, body: &Body, facts: &Facts<'_>, pair: [&Access; 2], second_stands_first: bool) -> bool {
        let scope = (self.counted, Some(self.copies));
        if !facts.is_carried(body, pair, scope.0, scope.1) {
            return false;
        }
        let [first, second] = pair.map(|access| self.counted.path_to(facts.ctx, body, access.op));
        let common: Vec<Counted> =
            first.iter().zip(&second).take_while(|(x, y)| x == y).skip(1).map(|(&x, _)| x).collect();
        let [first, second] = pair.map(|access| start_of_run(body, access.op));
        let equal: Vec<_> = common.iter().map(|&counted| (counted, std::cmp::Ordering::Equal)).collect();
        facts.is_carried_backwards(body, pair, scope, &common)
            || (second_stands_first && first != second && facts.is_carried_with(body, pair, scope, &equal))
    }

    /// Returns the new loop, and the old one if any iterations are left for it.
    pub fn apply(&self, b: &mut Builder<'_>) -> (Counted, Option<Counted>) {
        let counted = self.counted;
        b.move_before(counted.op);
        let (bounds, rest) = counted.groups(b, self.copies);
        let jammed = For::define(b, bounds, &[], |b, first, _| {
            let mut maps = vec![ValueMap::default(); self.copies as usize];
            maps.iter_mut()
                .zip(0..)
                .for_each(|(map, copy)| map.insert(counted.variable, plus(b, first, copy * counted.step)));
            self.block(b, counted.block, &mut maps)
        });
        counted.resume(b, rest, &[]);
        (Counted::new(b, jammed, counted.step * self.copies), counted.unless_empty(b))
    }

    /// Copies each run of ops between loops once for each map. Returns what all copies yield.
    fn block(&self, b: &mut Builder<'_>, block: Block, maps: &mut [ValueMap]) -> Values {
        let ops = statements(b, block);
        let nests: Vec<bool> = ops.iter().map(|&op| holds_loop(b, op)).collect();
        let mut start = 0;
        for end in (0..=ops.len()).filter(|&end| nests.get(end).is_none_or(|&is_nest| is_nest)) {
            for map in maps.iter_mut() {
                ops[start..end].iter().for_each(|&op| _ = copy_op(b, op, map));
            }
            ops.get(end).into_iter().for_each(|&op| self.nest(b, op, maps));
            start = end + 1;
        }
        each_copy(maps, b.last_op(block).map_or(&[], |end| b.operands(end)))
    }

    /// Builds one loop or conditional for all copies.
    fn nest(&self, b: &mut Builder<'_>, op: Op, maps: &mut [ValueMap]) {
        b.loc = b.loc(op);
        let results: Values = b.results(op).collect();
        let (types, control) = (b.types_of(&results).repeat(maps.len()), each_copy(&maps[..1], b.operands(op)));
        let new = if let Some(inner) = Counted::of(b.ctx, b, op) {
            let (inits, carried) = (each_copy(maps, &inner.inits(b)), inner.carried(b));
            let new = For::define(b, [control[0], control[1], control[2]], &inits, |b, variable, inside| {
                maps.iter_mut().for_each(|map| map.insert(inner.variable, variable));
                share_out(maps, &carried, inside);
                self.block(b, inner.block, maps)
            });
            new.0
        } else {
            let new = If::build(b, &types, control[0]).0;
            for arm in 0..2 {
                let (Some(block), region) = (b.entry_block(b.regions(op)[arm]), b.regions(new)[arm]) else { continue };
                b.with_new_block(region, &[], |b, _| {
                    let values = self.block(b, block, maps);
                    Yield::build(b, &values);
                });
            }
            new
        };
        share_out(maps, &results, &b.results(new).collect::<Values>());
    }
}

/// The first op of the run that is copied as a whole together with this one.
fn start_of_run(body: &Body, op: Op) -> Option<Op> {
    let statement = body.ancestors(op).take_while(|&op| !holds_loop(body, op)).last();
    std::iter::successors(statement, |&op| body.prev_op(op)).take_while(|&op| !holds_loop(body, op)).last()
}

fn each_copy(maps: &[ValueMap], values: &[Value]) -> Values {
    maps.iter().flat_map(|map| values.iter().map(|&value| map.get_or_same(value))).collect()
}

/// The reverse of [`each_copy`].
fn share_out(maps: &mut [ValueMap], originals: &[Value], copies: &[Value]) {
    for (map, own) in maps.iter_mut().zip(copies.chunks(originals.len().max(1))) {
        originals.iter().zip(own).for_each(|(&original, &copy)| map.insert(original, copy));
    }
}
