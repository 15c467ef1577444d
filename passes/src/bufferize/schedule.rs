//! Puts a body's ops on one line of time, so that "is this tensor read later?" is a comparison of numbers.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use terrace_ir::interfaces::{Branch, SuccessorOperands};
use terrace_ir::{Block, Body, Context, DominatorTree, Op, Region, Result, Use, Value};

use super::config::Config;
use super::functions::Callees;
use super::{Execution, Origin, Usage};

pub(super) type Time = u32;

/// When a buffer is read that can be reached from then on.
pub(super) const FOREVER: Time = Time::MAX;

/// A stretch of time that runs in one way: a branch, the regions of a loop, or the blocks of a cycle.
pub(super) struct Scope {
    pub execution: Execution,
    pub parent: Option<usize>,
    pub start: Time,
    pub end: Time,
    /// When the other branches of its op end; they do not run if it does.
    pub alternatives_end: Time,
}

/// An op with tensor operands or results.
pub(super) struct Step {
    pub usage: Usage,
    pub scope: usize,
    pub start: Time,
    pub end: Time,
    /// False for an op that keeps its tensors.
    pub is_bufferized: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Event {
    Start(Op),
    End(Op),
    /// A block starts, in a scope.
    Block(Block, usize, Time),
    ScopeEnd(usize),
}

#[derive(Default)]
pub(super) struct Schedule {
    pub events: Vec<Event>,
    pub steps: FxHashMap<Op, Step>,
    /// The first is the whole body.
    pub scopes: Vec<Scope>,
    /// For a result or an argument that is handed its tensor, the operands that it may come from.
    pub sources: FxHashMap<Value, SmallVec<[Use; 2]>>,
    /// The other way round.
    pub targets: FxHashMap<Use, SmallVec<[Value; 2]>>,
    /// The arguments that are handed a tensor at the start of a loop, with the loop's scope.
    pub carried: FxHashMap<Value, usize>,
    /// The ops whose regions take no other ops.
    pub sealed: FxHashSet<Op>,
}

pub(super) fn tensor_operands(ctx: &Context, body: &Body, op: Op) -> impl Iterator<Item = Use> {
    let is_tensor = move |&index: &usize| body.type_of(body.operand(op, index)).is_tensor(ctx);
    (0..body.operands(op).len()).filter(is_tensor).map(move |index| Use { op, index })
}

pub(super) fn has_tensors(ctx: &Context, body: &Body, op: Op) -> bool {
    body.operands(op).iter().copied().chain(body.results(op)).any(|value| body.type_of(value).is_tensor(ctx))
}

/// A region's blocks, each after those that dominate it. Those that cannot be reached come last.
pub(crate) fn ordered_blocks(body: &Body, region: Region) -> SmallVec<[Block; 1]> {
    if body.entry_block(region) == body.last_block(region) {
        return body.blocks(region).collect();
    }
    let tree = DominatorTree::new(body, region);
    tree.reverse_postorder()
        .iter()
        .copied()
        .chain(body.blocks(region).filter(|&block| !tree.is_reachable(block)))
        .collect()
}

/// For each block, the place of the last block of the cycles that start at it, if any do. A cycle that overlaps a later
/// one is widened to hold it.
pub(crate) fn cycle_ends(body: &Body, blocks: &[Block]) -> Vec<Option<usize>> {
    let places: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let (mut ends, mut later) = (vec![None; blocks.len()], Vec::<Range<usize>>::new());
    for (start, &block) in blocks.iter().enumerate().rev() {
        let latches = body.predecessors(block).filter_map(|(branch, _)| places.get(&body.parent_block(branch)?));
        let Some(mut end) = latches.copied().max().filter(|&end| end >= start) else { continue };
        while let Some(inner) = later.pop_if(|inner| inner.start <= end) {
            end = end.max(inner.end);
        }
        later.push(start..end);
        ends[start] = Some(end);
    }
    ends
}

struct Scheduler<'a> {
    ctx: &'a Context,
    body: &'a Body,
    config: &'a Config,
    callees: &'a Callees,
    schedule: Schedule,
    now: Time,
    scope: usize,
}

impl Schedule {
    /// Fails on an op that must be bufferized and cannot be.
    pub fn of(ctx: &Context, body: &Body, config: &Config, callees: &Callees) -> Result<Self> {
        let mut scheduler = Scheduler { ctx, body, config, callees, schedule: Self::default(), now: 0, scope: 0 };
        let whole = Scope { execution: Execution::Choice, parent: None, start: 0, end: FOREVER, alternatives_end: 0 };
        scheduler.schedule.scopes.push(whole);
        body.regions(body.root()).iter().try_for_each(|&region| scheduler.region(region, false))?;
        Ok(scheduler.schedule)
    }

    /// The scope and those around it, from the inside out.
    pub fn scopes_from(&self, scope: usize) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self.scopes[scope]), |scope| Some(&self.scopes[scope.parent?]))
    }

    /// The innermost scope around an op that can run more than once.
    pub fn loop_around(&self, step: &Step) -> Option<&Scope> {
        self.scopes_from(step.scope).find(|scope| scope.execution != Execution::Choice)
    }

    /// The operands whose elements matter, be it to their op or to a user of what that makes of them.
    pub fn reading_uses(&self, ctx: &Context, body: &Body) -> FxHashSet<Use> {
        let is_read = |operand: &Use| {
            let access = &self.steps[&operand.op].usage.operands[operand.index];
            access.reads && !self.targets.contains_key(operand)
        };
        let mut pending: Vec<Use> =
            self.steps.keys().flat_map(|&op| tensor_operands(ctx, body, op)).filter(is_read).collect();
        let (mut reading, mut read) = (FxHashSet::default(), FxHashSet::default());
        while let Some(operand) = pending.pop() {
            let value = body.operand(operand.op, operand.index);
            if !reading.insert(operand) || !read.insert(value) {
                continue;
            }
            if let Some(sources) = self.sources.get(&value) {
                pending.extend(sources);
            } else if let Some(op) = body.defining_op(value) {
                let origin = &self.steps[&op].usage.results[value.index() - body.result(op, 0).index()];
                // What an op overwrites matters to it or not, whatever is done with the result.
                let is_view = |&&index: &&usize| !self.steps[&op].usage.operands[index].writes;
                pending.extend(origin.operands().iter().filter(is_view).map(|&index| Use { op, index }));
            }
        }
        reading
    }
}

impl Scheduler<'_> {
    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    fn open(&mut self, execution: Execution) -> usize {
        let (start, parent) = (self.tick(), Some(self.scope));
        self.scope = self.schedule.scopes.len();
        self.schedule.scopes.push(Scope { execution, parent, start, end: start, alternatives_end: start });
        self.scope
    }

    fn close(&mut self) {
        let end = self.tick();
        self.schedule.events.push(Event::ScopeEnd(self.scope));
        let scope = &mut self.schedule.scopes[self.scope];
        (scope.end, self.scope) = (end, scope.parent.unwrap_or(0));
    }

    fn add_flow(&mut self, source: Use, target: Value) {
        if self.body.type_of(target).is_tensor(self.ctx) {
            self.schedule.sources.entry(target).or_default().push(source);
            self.schedule.targets.entry(source).or_default().push(target);
        }
    }

    /// Records what branches hand to a block, if they are all to be bufferized.
    /// `known` keeps each branch's answer, since asking again for each successor would be quadratic in a large switch.
    fn add_branches_to(&mut self, block: Block, known: &mut FxHashMap<Op, SuccessorOperands>) {
        let (ctx, body) = (self.ctx, self.body);
        let passed = |(op, successor): (Op, usize)| {
            let branch = body.def(op).interface::<Branch>().filter(|_| self.config.covers(body, op))?;
            let operands = &known.entry(op).or_insert_with(|| (branch.successor_operands)(ctx, body, op))[successor];
            (operands.len() == body.arguments(block).len()).then_some((op, operands.start))
        };
        let Some(edges) = body.predecessors(block).map(passed).collect::<Option<Vec<_>>>() else { return };
        for (index, &argument) in body.arguments(block).iter().enumerate() {
            if body.type_of(argument).is_tensor(ctx) {
                self.schedule.sources.entry(argument).or_default();
                edges.iter().for_each(|&(op, first)| self.add_flow(Use { op, index: first + index }, argument));
            }
        }
    }

    /// `starts_loop` says that the entry block is where the current scope's loop starts.
    fn region(&mut self, region: Region, starts_loop: bool) -> Result<()> {
        let (body, mut open_ends) = (self.body, Vec::new());
        let blocks = ordered_blocks(body, region);
        let ends = if blocks.len() > 1 { cycle_ends(body, &blocks) } else { Vec::new() };
        let mut branches = FxHashMap::default();
        blocks.iter().skip(1).for_each(|&block| self.add_branches_to(block, &mut branches));
        for (place, &block) in blocks.iter().enumerate() {
            let cycle_end = ends.get(place).copied().flatten();
            if let Some(end) = cycle_end {
                self.open(Execution::Loop);
                open_ends.push(end);
            }
            if cycle_end.is_some() || (starts_loop && place == 0) {
                let handed =
                    body.arguments(block).iter().filter(|argument| self.schedule.sources.contains_key(argument));
                self.schedule.carried.extend(handed.map(|&argument| (argument, self.scope)));
            }
            let start = self.tick();
            self.schedule.events.push(Event::Block(block, self.scope, start));
            body.ops(block).try_for_each(|op| self.op(op))?;
            while open_ends.pop_if(|end| *end == place).is_some() {
                self.close();
            }
        }
        Ok(())
    }

    /// The op's usage, and whether it is bufferized.
    fn describe(&self, op: Op, has_tensors: bool) -> Result<(Usage, bool)> {
        let (ctx, body, config) = (self.ctx, self.body, self.config);
        let (mut usage, is_covered) = (Usage::new(body, op), config.covers(body, op));
        let is_described = match config.models.get(body.def(op)) {
            Some(model) => (model.describe)(ctx, body, op, &mut usage).is_some(),
            None => self.callees.describe(ctx, body, op, &mut usage).is_some(),
        };
        let is_handed_on = |operand: Use| self.schedule.targets.contains_key(&operand);
        let only_hands_on = || body.results(op).is_empty() && tensor_operands(ctx, body, op).all(is_handed_on);
        if !has_tensors || (is_covered && is_described) || (!is_described && only_hands_on()) {
            return Ok((usage, has_tensors));
        }
        let stays_with_parent = body.parent_op(op).is_some_and(|parent| !config.covers(body, parent))
            && body.has_trait(op, terrace_ir::decl::Traits::TERMINATOR);
        if is_covered && !config.allows_unknown_ops && !stays_with_parent {
            return Err(super::models::refusal(body, op));
        }
        // Whatever bufferizes it later may give it views of its operands as results.
        let mut opaque = Usage { execution: usage.execution, is_sealed: usage.is_sealed, ..Usage::new(body, op) };
        opaque.operands.iter_mut().for_each(|access| access.escapes = true);
        opaque.results.fill(Origin::existing(false));
        Ok((opaque, false))
    }

    fn op(&mut self, op: Op) -> Result<()> {
        let (body, has_tensors) = (self.body, has_tensors(self.ctx, self.body, op));
        if !has_tensors && body.regions(op).is_empty() {
            return Ok(());
        }
        let (mut usage, is_bufferized) = self.describe(op, has_tensors)?;
        std::mem::take(&mut usage.flows).into_iter().for_each(|(source, target)| self.add_flow(source, target));
        self.schedule.sealed.extend(usage.is_sealed.then_some(op));
        self.schedule.events.extend(has_tensors.then_some(Event::Start(op)));
        let start = self.tick();
        self.regions(op, usage.execution)?;
        if has_tensors {
            let end = self.tick();
            self.schedule.events.push(Event::End(op));
            self.schedule.steps.insert(op, Step { usage, scope: self.scope, start, end, is_bufferized });
        }
        Ok(())
    }

    fn regions(&mut self, op: Op, execution: Execution) -> Result<()> {
        let regions = self.body.regions(op);
        if execution == Execution::Choice {
            let mut branches = SmallVec::<[usize; 2]>::new();
            for &region in regions {
                branches.push(self.open(execution));
                self.region(region, false)?;
                self.close();
            }
            branches.into_iter().for_each(|branch| self.schedule.scopes[branch].alternatives_end = self.now);
        } else if !regions.is_empty() {
            self.open(execution);
            regions.iter().enumerate().try_for_each(|(index, &region)| self.region(region, index == 0))?;
            self.close();
        }
        Ok(())
    }
}
