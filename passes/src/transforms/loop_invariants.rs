//! `--loop-invariant-code-motion` and its affine twin: moving before a loop what it does alike in each iteration.

use rustc_hash::FxHashMap;
use terrace_dialects::affine;
use terrace_ir::decl::{Effect, Traits};
use terrace_ir::interfaces::{Loop, RegionFlow, has_only_effects, is_effect_free, is_speculatable};
use terrace_ir::{Body, Context, InsertPoint, Op, Value};

use crate::analysis::Place;
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "loop-invariant-code-motion",
    doc: "Moves ops that touch no memory out of the loops that their operands do not depend on",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            hoist_from(cx.ctx, body, body.root());
            Ok(())
        })
    },
};

pub(crate) const AFFINE: PassDef = PassDef {
    name: "affine-loop-invariant-code-motion",
    doc: "Moves invariant ops out of affine loops, with the loads and stores that nothing else in the loop disturbs",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            for op in loops(body, body.root()) {
                if body.is::<affine::For>(op) {
                    let accesses = Accesses::of(cx.ctx, body, op);
                    hoist(cx.ctx, body, op, accesses);
                }
            }
            Ok(())
        })
    },
};

/// Moves what touches no memory out of the loops in `root`, and out of `root` if it is one.
pub(crate) fn hoist_from(ctx: &Context, body: &mut Body, root: Op) {
    loops(body, root).into_iter().for_each(|op| hoist(ctx, body, op, None));
}

/// Each loop comes after those inside it.
fn loops(body: &Body, root: Op) -> Vec<Op> {
    let mut found = Vec::new();
    let mut visit = |op| {
        if !body.regions(op).is_empty() && body.def(op).interface::<Loop>().is_some() {
            found.push(op);
        }
    };
    visit(root);
    body.walk(root, &mut visit);
    found.reverse();
    found
}

/// `accesses` are the loop's, if loads and stores may move.
fn hoist(ctx: &Context, body: &mut Body, looping: Op, mut accesses: Option<Accesses>) {
    let regions = body.regions(looping);
    let is_sequential = body.def(looping).interface::<RegionFlow>().is_some();
    let is_one_block = matches!(regions, &[region] if body.single_block(region).is_some());
    // Whether the current op is certain to run, and nothing that stays before it could be seen to have run.
    let mut is_next = is_sequential && is_one_block && Loop::trips_of(ctx, body, looping).is_some();
    let runs = is_next;
    let blocks = regions.iter().flat_map(|&region| body.blocks(region));
    for op in blocks.flat_map(|block| body.ops(block)).collect::<Vec<_>>() {
        let moves = !body.has_trait(op, Traits::TERMINATOR)
            && is_invariant(body, op, looping)
            && (is_speculatable(ctx, body, op)
                || (is_next && body.regions(op).is_empty() && is_effect_free(ctx, body, op))
                || (runs && accesses.as_mut().is_some_and(|accesses| accesses.release(ctx, body, op))));
        if moves {
            body.insert(op, InsertPoint::Before(looping));
        } else if is_next {
            is_next = has_only_effects(ctx, body, op, &mut |_, effect| matches!(effect, Effect::Read(_)));
        }
    }
}

/// Whether an op that stands directly in the loop uses none of the loop's own values.
fn is_invariant(body: &Body, op: Op, looping: Op) -> bool {
    let is_outer = |&value: &Value| body.defining_block(value).and_then(|block| body.block_op(block)) != Some(looping);
    let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
    body.operands(op).iter().all(is_outer)
        && blocks.flat_map(|block| body.ops(block)).all(|nested| is_invariant(body, nested, looping))
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counts {
    reads: usize,
    writes: usize,
}

/// The loads and stores in an op.
#[derive(Default)]
struct Accesses {
    places: FxHashMap<Place, Counts>,
    total: Counts,
    /// Whether it allocates or frees.
    manages: bool,
}

impl Accesses {
    /// None if the op does anything but read, write and allocate named buffers.
    fn of(ctx: &Context, body: &Body, op: Op) -> Option<Self> {
        let mut all = Self::default();
        let is_known = has_only_effects(ctx, body, op, &mut |op, effect| {
            all.manages |= matches!(effect, Effect::Allocate(_) | Effect::Free(_));
            let (field, writes) = match effect {
                Effect::Read(Some(field)) => (field, 0),
                Effect::Write(Some(field)) | Effect::Free(Some(field)) => (field, 1),
                Effect::Allocate(_) => return true,
                _ => return false,
            };
            for buffer in body.field_values(op, field) {
                for counts in [all.places.entry(Place::of(ctx, body, buffer)).or_default(), &mut all.total] {
                    (counts.reads, counts.writes) = (counts.reads + 1 - writes, counts.writes + writes);
                }
            }
            true
        });
        is_known.then_some(all)
    }

    /// The accesses that may touch the place.
    fn overlapping(&self, place: Place) -> Counts {
        let [own, any] = [place, Place::Any].map(|place| self.places.get(&place).copied().unwrap_or_default());
        let both = Counts { reads: own.reads + any.reads, writes: own.writes + any.writes };
        if place == Place::Any { self.total } else { both }
    }

    /// Whether an op in the loop does the same if it runs once, before it. If so, its accesses no longer count.
    fn release(&mut self, ctx: &Context, body: &Body, op: Op) -> bool {
        let Some(own) = Self::of(ctx, body, op).filter(|own| !own.manages) else { return false };
        let is_undisturbed = |(&place, counts): (&Place, &Counts)| {
            let all = self.overlapping(place);
            (counts.reads == 0 || all.writes == 0) && (counts.writes == 0 || all == own.overlapping(place))
        };
        let is_free = own.places.iter().all(is_undisturbed);
        for (&place, gone) in own.places.iter().filter(|_| is_free) {
            for counts in [self.places.entry(place).or_default(), &mut self.total] {
                (counts.reads, counts.writes) = (counts.reads - gone.reads, counts.writes - gone.writes);
            }
        }
        is_free
    }
}
