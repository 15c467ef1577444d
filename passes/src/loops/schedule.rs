//! Choosing the steps for one nest, and their order.

use terrace_dialects::scf::If;
use terrace_ir::{Body, Builder, Op};

use super::analysis::{Access, Facts, Stride};
use super::channels::Pixels;
use super::counted::{Counted, holds_loop};
use super::jam::Jam;
use super::normalize::tidy;
use super::vectorize::Plan;
use super::{Step, Steps, borders, branches, channels, reorder, scalars, threads, unroll};

/// A loop of fewer ops ends before other threads could help much.
const LEAST_WORK_FOR_THREADS: u64 = 60_000;

/// Fewer iterations would keep threads unevenly busy.
const LEAST_TRIPS_FOR_THREADS: u64 = 4;

/// The most ops of a loop after it is jammed.
const MOST_JAMMED: usize = 200;

/// Transforms what is in `root`, which the guard has admitted.
pub(super) struct Scheduler<'a, 'b> {
    pub b: &'a mut Builder<'b>,
    pub facts: &'a Facts<'a>,
    pub root: Op,
    pub steps: Steps,
    pub changed: bool,
}

/// What the loops around one leave open to it.
#[derive(Clone, Copy)]
struct Freedom {
    threads: bool,
    /// False in a loop that only does a few iterations that another left over.
    grows: bool,
}

impl Scheduler<'_, '_> {
    pub fn run(&mut self) {
        let (facts, root) = (self.facts, self.root);
        tidy(self.b, facts, root);
        self.unroll();
        self.on_leaves(Step::Interchange, |b, leaf| reorder::interchange(b, facts, leaf));
        self.on_leaves(Step::Tile, |b, leaf| reorder::tile(b, facts, leaf));
        self.on_leaves(Step::Threads, |b, leaf| reorder::order_by_diagonals(b, facts, leaf));
        self.on_leaves(Step::Vectorize, |b, leaf| borders::peel_borders(b, facts, leaf).is_some());
        self.on_leaves(Step::Vectorize, |b, leaf| branches::flatten_branches(b, facts, leaf));
        self.step(Step::Scalars, |b| scalars::replace_scalars(b, facts, root));
        self.on_leaves(Step::Vectorize, |b, leaf| borders::split_at_crossing(b, facts, leaf).is_some());
        self.inside(root, Freedom { threads: self.steps.has(Step::Threads), grows: true });
        tidy(self.b, facts, root);
    }

    /// A loop over channels is kept where it can merge with the loop around it, which may need its borders peeled first.
    fn unroll(&mut self) {
        let (facts, root, merges) = (self.facts, self.root, self.steps.has(Step::Vectorize));
        let has_channels = |body: &Body, leaf| merges && channels::count(body, facts, leaf).is_some();
        self.step(Step::Unroll, |b| unroll::unroll_short_loops(b, facts, root, has_channels));
        self.on_leaves(Step::Vectorize, |b, leaf| {
            let row = leaf
                .parent(b.ctx, b)
                .filter(|row| has_channels(b, leaf) && Counted::all_in(b.ctx, b, row.op).len() == 1);
            row.and_then(|row| borders::peel_borders(b, facts, row)).is_some()
        });
        let can_merge = |body: &Body, leaf| merges && Pixels::of(body, facts, leaf).is_some();
        self.step(Step::Unroll, |b| unroll::unroll_short_loops(b, facts, root, can_merge));
    }

    fn step(&mut self, step: Step, apply: impl FnOnce(&mut Builder<'_>) -> bool) {
        if self.steps.has(step) && apply(self.b) {
            tidy(self.b, self.facts, self.root);
            self.changed = true;
        }
    }

    fn on_leaves(&mut self, step: Step, mut apply: impl FnMut(&mut Builder<'_>, Counted) -> bool) {
        let root = self.root;
        self.step(step, |b| {
            // A step that takes a loop apart leaves new leaves, of which some may be copies of those still to do.
            let (mut changed, mut done) = (false, Vec::new());
            for _ in 0..2 {
                let leaves = Counted::leaves_in(b.ctx, b, root).into_iter().filter(|leaf| !done.contains(&leaf.op));
                let leaves: Vec<Counted> = leaves.collect();
                let mut has_lost_any = false;
                for leaf in leaves {
                    has_lost_any |= !b.is_live(leaf.op);
                    changed |= b.is_live(leaf.op) && apply(b, leaf);
                    done.push(leaf.op);
                }
                if !has_lost_any {
                    break;
                }
            }
            changed
        });
    }

    /// Schedules the outermost loops in the op.
    fn inside(&mut self, op: Op, freedom: Freedom) {
        let blocks = self.b.regions(op).iter().filter_map(|&region| self.b.entry_block(region));
        for nested in
            blocks.flat_map(|block| self.b.ops(block)).filter(|&op| holds_loop(self.b, op)).collect::<Vec<_>>()
        {
            match Counted::of(self.b.ctx, self.b, nested) {
                Some(counted) => self.schedule(counted, freedom),
                None => self.inside(nested, freedom),
            }
        }
    }

    fn schedule(&mut self, counted: Counted, freedom: Freedom) {
        let facts = self.facts;
        let is_threaded = freedom.threads && self.suits_threads(counted);
        let freedom = Freedom { threads: freedom.threads && !is_threaded, ..freedom };
        let remainder = Freedom { threads: false, grows: false };
        let mut main = counted;
        if let Some(pixels) = self.pixels(counted) {
            let mut own = Facts::new(facts.ctx, facts.program);
            ((main, own.twins), self.changed) = (pixels.merge(self.b, facts), true);
            tidy(self.b, &own, main.op);
            let plan = Plan::of(self.b, &own, main, self.steps.has(Step::Approximate));
            main = plan.map_or(main, |plan| plan.apply(self.b, &own).0);
        } else if let Some(plan) =
            self.plan(counted).filter(|plan| counted.is_leaf(self.b) || (freedom.grows && self.prefers(counted, plan)))
        {
            (main, self.changed) = (plan.apply(self.b, facts).0, true);
        } else if let Some(jam) = freedom.grows.then(|| self.jam(counted)).flatten() {
            let rest;
            ((main, rest), self.changed) = (jam.apply(self.b), true);
            tidy(self.b, facts, main.op);
            if self.steps.has(Step::Scalars) && scalars::replace_scalars(self.b, facts, main.op) {
                tidy(self.b, facts, main.op);
            }
            self.inside(main.op, freedom);
            rest.into_iter().for_each(|rest| self.inside(rest.op, remainder));
        } else if !counted.is_leaf(self.b) {
            self.inside(counted.op, freedom);
        } else if !is_threaded && self.steps.has(Step::Scalars) {
            self.changed |= scalars::carry_stores(self.b, facts, counted);
        }
        if is_threaded && self.may_be_long(main) {
            self.changed |= threads::to_parallel(self.b, main).is_some();
        }
    }

    fn pixels(&self, row: Counted) -> Option<Pixels> {
        let inner = Counted::all_in(self.b.ctx, self.b, row.op);
        let &[leaf] = &inner[..] else { return None };
        Pixels::of(self.b, self.facts, leaf)
            .filter(|_| self.steps.has(Step::Vectorize) && leaf.parent(self.b.ctx, self.b) == Some(row))
    }

    fn plan(&self, counted: Counted) -> Option<Plan> {
        self.steps
            .has(Step::Vectorize)
            .then(|| Plan::of(self.b, self.facts, counted, self.steps.has(Step::Approximate)))?
    }

    /// Where the length is not known, the runtime is told of it and decides.
    fn may_be_long(&self, counted: Counted) -> bool {
        let (ctx, body) = (self.b.ctx, &**self.b);
        let is_open = |counted: &Counted| {
            self.facts.trips(body, counted.op) >= self.facts.program.typical_size / counted.step as u64
        };
        let mut loops = Counted::all_in(ctx, body, counted.op).into_iter().chain([counted]);
        self.steps.is_eager
            || self.facts.work(body, counted.op) >= LEAST_WORK_FOR_THREADS
            || loops.any(|counted| counted.static_trips(ctx, body).is_none() && is_open(&counted))
    }

    pub fn suits_threads(&self, counted: Counted) -> bool {
        let (ctx, body, facts) = (self.b.ctx, &**self.b, self.facts);
        // A row of a larger array is seldom long enough, unlike an array that an outer loop only goes over again.
        let is_row = || {
            let outer: Vec<Counted> =
                body.ancestors(counted.op).skip(1).filter_map(|op| Counted::of(ctx, body, op)).collect();
            let moves = |access: &Access| outer.iter().any(|&outer| access.stride(ctx, body, outer) != Stride::None);
            counted.is_leaf(body)
                && counted.static_trips(ctx, body).is_none()
                && facts.accesses(body, counted.op).iter().any(moves)
        };
        facts.trips(body, counted.op) >= LEAST_TRIPS_FOR_THREADS
            && self.may_be_long(counted)
            && !is_row()
            && threads::is_independent(body, facts, counted)
    }

    /// The leaf in which the loop spends most of its time.
    fn busiest_leaf(&self, counted: Counted) -> Option<Counted> {
        let (body, facts) = (&**self.b, self.facts);
        let time = |leaf: &Counted| facts.work(body, leaf.op).saturating_mul(facts.repetitions(body, leaf.op));
        Counted::leaves_in(facts.ctx, body, counted.op).into_iter().max_by_key(time)
    }

    /// Whether vectorising an outer loop is better than vectorising its leaves.
    fn prefers(&self, outer: Counted, plan: &Plan) -> bool {
        let Some(leaf) = self.busiest_leaf(outer).filter(|_| !plan.gathers) else { return false };
        // A leaf that adds up must combine its lanes each time it ends, and may be too short to fill them.
        self.plan(leaf).is_none_or(|own| own.gathers || (!leaf.inits(self.b).is_empty() && plan.gain >= 0.9 * own.gain))
    }

    /// Jams where that lets iterations share loads and stores, or overlaps their chains of dependent ops.
    fn jam(&self, counted: Counted) -> Option<Jam> {
        let (ctx, body, facts) = (self.b.ctx, &**self.b, self.facts);
        let leaf = self.steps.has(Step::Jam).then(|| self.busiest_leaf(counted))??;
        let (path, accesses) = (counted.path_to(ctx, body, leaf.op), facts.accesses(body, leaf.op));
        let is_reused = |writes: bool| {
            let mut own = accesses.iter().filter(|access| access.writes() == writes);
            own.any(|access| {
                access.stride(ctx, body, counted) == Stride::None && access.stride(ctx, body, leaf) != Stride::None
            })
        };
        let is_vectorized =
            |&inner: &Counted| self.plan(inner).is_some_and(|plan| inner == leaf || self.prefers(inner, &plan));
        let has_chain = || !leaf.inits(body).is_empty() || facts.carries_any(body, &accesses, leaf, Some(2));
        let copies = match path[1..] {
            _ if leaf.ops(body).into_iter().any(|op| body.is::<If>(op)) => return None,
            [_] | [_, _] if path[1..].iter().any(is_vectorized) => {
                if is_reused(true) {
                    4
                } else {
                    is_reused(false).then_some(2)?
                }
            }
            [_] if has_chain() => 4,
            [_, _] if is_reused(false) && has_chain() => 2,
            _ => return None,
        };
        let fits = |&copies: &i64| {
            copies as usize * counted.size(body) <= MOST_JAMMED && facts.trips(body, counted.op) >= 2 * copies as u64
        };
        [copies, 2].into_iter().filter(fits).find_map(|copies| Jam::of(body, facts, counted, copies))
    }
}
