//! Decides which operands get a copy, in one pass from the top of a body.
//!
//! When a tensor is defined, its reads are entered in the class of its buffer. An op may write in place if its class
//! has no read ahead. A loop takes over the buffers that it carries, and each iteration must hand on buffers that
//! nothing else uses.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use terrace_dialects::slice::Slice;
use terrace_ir::{Block, Body, Context, Op, Use, Value};

use super::config::{Boundary, Config};
use super::functions::{Parameter, Summary};
use super::memory::{Class, Memory, PATIENCE, Place, Read};
use super::schedule::{Event, FOREVER, Schedule, Step, Time, tensor_operands};
use super::{Execution, Origin};

/// What the rewriter is to do.
#[derive(Default)]
pub(super) struct Plan {
    /// The operands that get a new buffer, and whether their elements are copied to it.
    pub copies: FxHashMap<Use, bool>,
    /// The ops that would store a tensor where it already is.
    pub redundant_stores: FxHashSet<Op>,
    /// The carried arguments that may be handed another buffer, and whether that may have a layout.
    pub exchanged: FxHashMap<Value, bool>,
}

/// Where a tensor is.
#[derive(Clone, Copy)]
struct Location {
    class: Class,
    place: Place,
    is_undefined: bool,
    /// Whether its memref is likely to have a layout. Only the choice of types depends on this.
    is_strided: bool,
}

pub(super) struct Analysis<'a> {
    ctx: &'a Context,
    body: &'a Body,
    config: &'a Config,
    schedule: &'a Schedule,
    always_copies: bool,
    reading: FxHashSet<Use>,
    memory: Memory,
    locations: FxHashMap<Value, Location>,
    /// Where each copy is.
    copied: FxHashMap<Use, Location>,
    /// The carried arguments of each scope.
    carried: FxHashMap<usize, Vec<Value>>,
    /// For the place of an argument that a finished loop never exchanged, the place that the loop was given.
    settled: FxHashMap<Place, Location>,
    pub plan: Plan,
}

impl<'a> Analysis<'a> {
    /// `is_writable` says whether the body may overwrite the root's argument with this number.
    pub fn run(
        ctx: &'a Context,
        body: &'a Body,
        config: &'a Config,
        schedule: &'a Schedule,
        is_writable: impl Fn(usize) -> bool,
    ) -> Self {
        let mut this = Self {
            ctx,
            body,
            config,
            schedule,
            always_copies: config.always_copies(ctx, body),
            reading: schedule.reading_uses(ctx, body),
            memory: Memory::default(),
            locations: FxHashMap::default(),
            copied: FxHashMap::default(),
            carried: FxHashMap::default(),
            settled: FxHashMap::default(),
            plan: Plan::default(),
        };
        for &event in &schedule.events {
            match event {
                Event::Block(block, scope, now) => this.start_block(block, scope, now, &is_writable),
                Event::Start(op) => this.decide_operands(op, &schedule.steps[&op]),
                Event::End(op) => this.define_results(op, &schedule.steps[&op]),
                Event::ScopeEnd(scope) => this.end_loop(scope),
            }
        }
        this
    }

    fn new_location(&mut self, now: Time, is_writable: bool, is_strided: bool) -> Location {
        let (class, place) = (self.memory.new_class(now, is_writable), self.memory.new_place());
        Location { class, place, is_undefined: false, is_strided }
    }

    /// Where an op finds its operand: in its copy, if it has one.
    fn location(&mut self, operand: Use) -> Location {
        let known =
            self.copied.get(&operand).or_else(|| self.locations.get(&self.body.operand(operand.op, operand.index)));
        // Only in a graph region, or in code that cannot be reached, does a use come before its definition.
        known.copied().unwrap_or_else(|| self.new_location(0, false, true))
    }

    fn slice_of(&mut self, outer: Place, slice: Option<&Slice>) -> Place {
        let Some(mut slice) = slice.cloned() else { return outer };
        slice.fold_constants(self.ctx, self.body);
        self.memory.slice_of(outer, slice)
    }

    fn define(&mut self, value: Value, location: Location, now: Time) {
        self.locations.insert(value, location);
        let schedule = self.schedule;
        for operand in self.body.uses(value) {
            let step = &schedule.steps[&operand.op];
            let access = &step.usage.operands[operand.index];
            if !access.escapes && (location.is_undefined || !self.reading.contains(&operand)) {
                continue;
            }
            // What a loop reads from outside it, it needs until its last iteration is over.
            let entered = schedule.scopes_from(step.scope).take_while(|scope| scope.start > now);
            let loop_end = entered.filter_map(|scope| match scope.execution {
                Execution::Choice => None,
                Execution::Loop | Execution::Parallel => Some(scope.end),
                Execution::Deferred => Some(FOREVER),
            });
            let own_time = match () {
                () if access.escapes => FOREVER,
                () if schedule.targets.contains_key(&operand) => step.start,
                () => step.end,
            };
            let (time, read) = match loop_end.max() {
                Some(end) => (end.max(own_time), Read { user: None, except: None }),
                None => {
                    let except = access.stores.as_ref().map(|(_, slice)| self.slice_of(location.place, slice.as_ref()));
                    (own_time, Read { user: Some(operand), except })
                }
            };
            self.memory.add_read(location.class, time, read);
        }
    }

    /// Keeps everything else from writing to the class until then.
    fn reserve(&mut self, class: Class, until: Time) {
        self.memory.add_read(class, until, Read { user: None, except: None });
    }

    /// Where a tensor is that may come from any of these operands.
    fn join(&mut self, sources: &[Use], now: Time) -> Location {
        let mut joined: Option<Location> = None;
        for &source in sources {
            let mut next = Location { is_undefined: false, ..self.location(source) };
            if let Some(given) = self.settled.get(&next.place) {
                (next.place, next.is_strided) = (given.place, given.is_strided);
            }
            let all = joined.get_or_insert(next);
            self.memory.merge(all.class, next.class);
            all.is_strided |= next.is_strided;
            if all.place != next.place {
                all.place = self.memory.new_place();
            }
        }
        joined.unwrap_or_else(|| self.new_location(now, false, true))
    }

    fn start_block(&mut self, block: Block, scope: usize, now: Time, is_writable: impl Fn(usize) -> bool) {
        let (ctx, body, schedule) = (self.ctx, self.body, self.schedule);
        let tensors =
            body.arguments(block).iter().enumerate().filter(|(_, value)| body.type_of(**value).is_tensor(ctx));
        for (index, &argument) in tensors {
            let location = match schedule.sources.get(&argument) {
                Some(sources) if schedule.carried.contains_key(&argument) => self.carry(argument, sources, scope, now),
                Some(sources) => self.join(sources, now),
                None if body.block_op(block) == Some(body.root()) && body.prev_block(block).is_none() => {
                    self.new_location(0, is_writable(index), self.config.boundary != Some(Boundary::Identity))
                }
                None => self.new_location(now, false, true),
            };
            self.define(argument, location, now);
        }
    }

    /// Inside a loop, a carried argument is in a class of its own, which [`Self::end_loop`] merges with its sources'.
    fn carry(&mut self, argument: Value, sources: &[Use], scope: usize, now: Time) -> Location {
        let schedule = self.schedule;
        let entries: SmallVec<[Use; 2]> =
            sources.iter().copied().filter(|it| schedule.steps[&it.op].start < now).collect();
        let is_strided = entries.into_iter().any(|entry| self.location(entry).is_strided);
        let location = self.new_location(now, true, is_strided);
        self.carried.entry(scope).or_default().push(argument);
        // Threads may change a tensor that they share only where they store to it.
        let is_store = |operand: Use| schedule.steps[&operand.op].usage.operands[operand.index].is_shared;
        if schedule.scopes[scope].execution != Execution::Loop && !self.body.uses(argument).any(is_store) {
            self.reserve(location.class, schedule.scopes[scope].end);
        }
        location
    }

    fn end_loop(&mut self, scope: usize) {
        let schedule = self.schedule;
        let start = schedule.scopes[scope].start;
        for argument in self.carried.remove(&scope).unwrap_or_default() {
            let own = self.locations[&argument];
            let (entries, returns): (Vec<Use>, Vec<Use>) =
                schedule.sources[&argument].iter().partition(|source| schedule.steps[&source.op].start < start);
            let given = self.join(&entries, start);
            self.memory.merge(own.class, given.class);
            for source in returns {
                let next = self.location(source);
                self.memory.merge(own.class, next.class);
                if next.place != own.place {
                    *self.plan.exchanged.entry(argument).or_default() |= next.is_strided;
                }
            }
            self.settled.extend((!self.plan.exchanged.contains_key(&argument)).then_some((own.place, given)));
        }
    }

    fn copy(&mut self, operand: Use, now: Time) {
        let is_undefined = self.location(operand).is_undefined;
        let copy = Location { is_undefined, ..self.new_location(now, true, false) };
        self.plan.copies.insert(operand, self.reading.contains(&operand) && !is_undefined);
        self.copied.insert(operand, copy);
    }

    fn decide_operands(&mut self, op: Op, step: &Step) {
        let (schedule, mut returns) = (self.schedule, SmallVec::<[(Use, Value); 2]>::new());
        for operand in tensor_operands(self.ctx, self.body, op) {
            let mut targets = schedule.targets.get(&operand).into_iter().flatten();
            match targets.find_map(|target| Some((*target, &schedule.scopes[*schedule.carried.get(target)?]))) {
                Some((_, scope)) if step.start < scope.start => self.write(operand, step, scope.end),
                Some((argument, _)) => returns.push((operand, argument)),
                None if step.usage.operands[operand.index].writes => self.write(operand, step, step.end),
                None => {}
            }
        }
        if !self.always_copies {
            self.hand_on(step, &returns);
        }
    }

    /// Makes sure that each argument of the next iteration has a writable buffer to itself.
    fn hand_on(&mut self, step: &Step, returns: &[(Use, Value)]) {
        let (schedule, mut taken, mut others) = (self.schedule, FxHashSet::default(), Vec::new());
        for &(operand, argument) in returns {
            let (next, scope) = (self.location(operand), schedule.carried[&argument]);
            // The classes of a loop further in are not merged with their sources' yet.
            let is_direct = schedule.loop_around(step).is_some_and(|inner| inner.start == schedule.scopes[scope].start);
            if !is_direct || self.memory.get(next.class).has_escaped() {
                self.copy(operand, step.start);
            } else if next.place == self.locations[&argument].place {
                taken.insert(self.memory.find(next.class));
            } else {
                others.push((operand, next.class, schedule.scopes[scope].start));
            }
        }
        for (operand, class, start) in others {
            let buffers = self.memory.get(class);
            if !buffers.is_writable || buffers.oldest < start || !taken.insert(self.memory.find(class)) {
                self.copy(operand, step.start);
            }
        }
    }

    /// Decides an operand whose buffer is written to from now until then.
    fn write(&mut self, operand: Use, step: &Step, until: Time) {
        let (access, old) = (&step.usage.operands[operand.index], self.location(operand));
        let place = self.slice_of(old.place, access.stores.as_ref().and_then(|(_, slice)| slice.as_ref()));
        let stored = access.stores.as_ref().map(|&(index, _)| Use { index, ..operand });
        if !self.always_copies && stored.is_some_and(|stored| self.location(stored).place == place) {
            self.plan.redundant_stores.insert(operand.op);
            return;
        }
        let is_in_place = match self.always_copies {
            true => access.is_shared || access.escapes,
            false => access.is_shared || self.is_free(operand, step, old.class, place),
        };
        if !is_in_place {
            return self.copy(operand, step.start);
        }
        self.memory.get_mut(old.class).is_written = true;
        self.reserve(old.class, until);
        if let Some(stored) = stored {
            let class = self.location(stored).class;
            if self.memory.find(class) == self.memory.find(old.class) {
                self.copy(stored, step.start);
            }
        }
    }

    /// Whether nothing needs what is at `place` once the op starts to write there.
    fn is_free(&self, operand: Use, step: &Step, class: Class, place: Place) -> bool {
        let (schedule, buffers) = (self.schedule, self.memory.get(class));
        let access = &step.usage.operands[operand.index];
        // Other threads use a buffer from outside their loop too, and so does the next iteration if it has escaped.
        let is_contested = schedule.scopes_from(step.scope).any(|scope| {
            buffers.oldest < scope.start
                && match scope.execution {
                    Execution::Choice => false,
                    Execution::Loop => access.escapes,
                    Execution::Parallel | Execution::Deferred => true,
                }
        });
        let is_harmless = |read: &Read| match read.user {
            Some(other) if other.op == operand.op => {
                let is_in_step = || {
                    let location = self.locations.get(&self.body.operand(other.op, other.index));
                    access.in_step_with.contains(&other.index) && location.is_some_and(|it| it.place == place)
                };
                // Another operand that is written finds the buffer reserved, and a stored one is copied if need be.
                other == operand
                    || step.usage.operands[other.index].writes
                    || self.copied.contains_key(&other)
                    || access.stores.as_ref().is_some_and(|&(stored, _)| stored == other.index)
                    || is_in_step()
            }
            _ => read.except.is_some_and(|except| self.memory.is_within(place, except)),
        };
        let mut from = step.start;
        let reads = schedule.scopes_from(step.scope).flat_map(|scope| {
            let end = if scope.end == FOREVER { FOREVER } else { scope.end + 1 };
            buffers.reads(std::mem::replace(&mut from, end.max(scope.alternatives_end)), end)
        });
        let limit = PATIENCE + step.usage.operands.len();
        buffers.is_writable
            && !is_contested
            && reads.enumerate().all(|(count, read)| count < limit && is_harmless(read))
    }

    fn define_results(&mut self, op: Op, step: &Step) {
        let (ctx, body, schedule) = (self.ctx, self.body, self.schedule);
        for (result, origin) in body.results(op).zip(&step.usage.results) {
            if body.type_of(result).is_tensor(ctx) {
                let location = match schedule.sources.get(&result) {
                    Some(sources) => self.join(sources, step.end),
                    None => self.locate(op, step, origin),
                };
                self.define(result, location, step.end);
            }
        }
    }

    fn locate(&mut self, op: Op, step: &Step, origin: &Origin) -> Location {
        match *origin {
            Origin::New => self.new_location(step.end, true, false),
            Origin::Undefined => Location { is_undefined: true, ..self.new_location(step.end, true, false) },
            Origin::Same(index) => {
                let source = self.location(Use { op, index });
                Location { is_undefined: source.is_undefined && !step.usage.operands[index].writes, ..source }
            }
            Origin::Slice(index, ref slice) => {
                let source = self.location(Use { op, index });
                Location { place: self.slice_of(source.place, Some(slice)), is_strided: true, ..source }
            }
            Origin::View(index) => {
                let source = self.location(Use { op, index });
                Location { place: self.memory.place_within(source.place), ..source }
            }
            Origin::AnyOf { ref operands, ref results, is_writable } => {
                let location =
                    self.new_location(step.end, is_writable, self.config.boundary != Some(Boundary::Identity));
                for &index in operands {
                    let class = self.location(Use { op, index }).class;
                    self.memory.merge(location.class, class);
                }
                for &index in results {
                    self.memory.merge(location.class, self.locations[&self.body.result(op, index)].class);
                }
                location
            }
        }
    }

    /// What callers need to know about the function, given its arguments and the ops that return from it.
    pub fn summary(mut self, arguments: &[Value], result_count: usize, returns: &[Op]) -> (Plan, Summary) {
        let (ctx, body) = (self.ctx, self.body);
        let parameter = |argument: &Value| match self.locations.get(argument) {
            None => Parameter::default(),
            Some(location) => Parameter {
                reads: body.uses(*argument).any(|operand| self.reading.contains(&operand)),
                writes: self.memory.get(location.class).is_written,
                escapes: self.memory.get(location.class).has_escaped(),
            },
        };
        let parameters = arguments.iter().map(parameter).collect();
        let mut classes = vec![None; result_count];
        for operand in returns.iter().flat_map(|&op| tensor_operands(ctx, body, op)) {
            let class = self.location(operand).class;
            self.memory.merge(*classes[operand.index].get_or_insert(class), class);
        }
        let mut members = FxHashMap::<Class, SmallVec<[usize; 2]>>::default();
        for (index, argument) in arguments.iter().enumerate() {
            if let Some(location) = self.locations.get(argument) {
                members.entry(self.memory.find(location.class)).or_default().push(index);
            }
        }
        let mut previous = FxHashMap::default();
        let origin = |(index, class): (usize, Option<Class>)| {
            let Some(class) = class.map(|class| self.memory.find(class)) else { return Origin::New };
            let buffers = self.memory.get(class);
            Origin::AnyOf {
                operands: members.get(&class).cloned().unwrap_or_default(),
                results: previous.insert(class, index).into_iter().collect(),
                is_writable: buffers.is_writable && !buffers.has_escaped(),
            }
        };
        let results = classes.into_iter().enumerate().map(origin).collect();
        (self.plan, Summary { parameters, results })
    }
}
