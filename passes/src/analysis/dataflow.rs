//! Sparse forward dataflow: finds a fact for each value, and at the same time which code can run.
//!
//! An analysis says what each plain op makes of the facts about its operands. [`solve`] carries the facts along
//! branches ([`Branch`], [`Choice`]), through regions ([`RegionFlow`]) and through calls ([`Call`], [`Callable`]).
//! Whatever an op without those interfaces passes on is unknown.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{Branch, Call, Callable, Choice, Function, RegionEdges, RegionFlow};
use terrace_ir::{Attr, Block, Body, Context, Op, Value, function};

use super::{SymbolUses, Units};

/// What can be known about a value, and how ops turn facts about their operands into facts about their results.
pub trait ForwardAnalysis {
    /// Joining must come to an end: a value's fact may change only a few times.
    type Fact: Clone + PartialEq;

    /// The fact that holds for any value.
    fn unknown(&self) -> Self::Fact;

    /// A fact that holds wherever either does.
    fn join(&self, a: &Self::Fact, b: &Self::Fact) -> Self::Fact;

    /// Sets the facts about the op's results, which start as unknown.
    fn transfer(&self, ctx: &Context, body: &Body, op: Op, operands: &[Self::Fact], results: &mut [Self::Fact]);

    /// The constant that a value with this fact is. It decides where branches go.
    fn constant(&self, _fact: &Self::Fact) -> Option<Attr> {
        None
    }
}

/// What was found in one body.
pub struct Facts<F> {
    values: Vec<Option<F>>,
    live: Vec<bool>,
    inner: FxHashMap<Op, Self>,
}

impl<F> Facts<F> {
    /// None for a value that is never computed, or is newer than the analysis.
    pub fn get(&self, value: Value) -> Option<&F> {
        self.values.get(value.index())?.as_ref()
    }

    /// Whether control can reach the block.
    pub fn is_live(&self, block: Block) -> bool {
        self.live.get(block.index()) == Some(&true)
    }

    /// The facts in the body of an isolated op.
    pub fn inner(&self, op: Op) -> Option<&Self> {
        self.inner.get(&op)
    }
}

/// Analyses a body and those inside it. A function's arguments are unknown unless all its calls are in there.
pub fn solve<A: ForwardAnalysis>(ctx: &Context, body: &Body, analysis: &A) -> Facts<A::Fact> {
    let units = Units::new(ctx, body);
    let states = units.0.iter().map(|unit| State::new(unit.body)).collect();
    let mut solver = Solver { ctx, analysis, units: &units, states, queue: VecDeque::new() };
    solver.link_calls();
    solver.open(0, body.root());
    while let Some((unit, op)) = solver.queue.pop_front() {
        solver.states[unit].queued[op.index()] = false;
        solver.visit(unit, op);
    }
    solver.take_facts(0)
}

/// The solver's part for one unit.
struct State<F> {
    values: Vec<Option<F>>,
    live: Vec<bool>,
    queued: Vec<bool>,
    /// The unit of the function that each call is known to run.
    callees: FxHashMap<Op, usize>,
    /// The calls that are known to run this unit.
    callers: Vec<(usize, Op)>,
    /// Whether there may be others.
    escapes: bool,
    /// What it returns. None until it is found to.
    returned: Option<Vec<F>>,
}

impl<F: Clone> State<F> {
    fn new(body: &Body) -> Self {
        Self {
            values: vec![None; body.value_capacity()],
            live: vec![false; body.block_capacity()],
            queued: vec![false; body.op_capacity()],
            callees: FxHashMap::default(),
            callers: Vec::new(),
            escapes: false,
            returned: None,
        }
    }
}

struct Solver<'a, A: ForwardAnalysis> {
    ctx: &'a Context,
    analysis: &'a A,
    units: &'a Units<'a>,
    states: Vec<State<A::Fact>>,
    queue: VecDeque<(usize, Op)>,
}

fn is_followed(ctx: &Context, function: &Body) -> bool {
    let callable = function.def(function.root()).interface::<Callable>();
    callable.is_some_and(|callable| (callable.is_final)(ctx, function))
        && !function::is_declaration(function, function.root())
}

fn arguments_of(ctx: &Context, body: &Body, call: Op) -> std::ops::Range<usize> {
    body.def(call).interface::<Call>().map_or(0..0, |interface| (interface.arguments)(ctx, body, call))
}

fn has_types_of(ctx: &Context, body: &Body, call: Op, callee: &Body) -> bool {
    let inputs = body.types_of(&body.operands(call)[arguments_of(ctx, body, call)]);
    let function = callee.def(callee.root()).interface::<Function>();
    function
        .is_some_and(|function| (function.signature)(ctx, callee, callee.root()) == (&inputs, &body.result_types(call)))
}

impl<'a, A: ForwardAnalysis> Solver<'a, A> {
    fn body(&self, unit: usize) -> &'a Body {
        self.units.0[unit].body
    }

    fn link_calls(&mut self) {
        let (ctx, units) = (self.ctx, self.units);
        for unit in (0..units.0.len()).filter(|_| units.0.len() > 1) {
            let body = self.body(unit);
            for found in body.analysis::<SymbolUses>(ctx).iter() {
                let symbol = units.path(ctx, unit, found.reference).pop();
                let Some(&callee) = symbol.and_then(|(table, op)| units.0[table].inner.get(&op)) else { continue };
                let function = self.body(callee);
                if found.is_call && is_followed(ctx, function) && has_types_of(ctx, body, found.op, function) {
                    self.states[unit].callees.insert(found.op, callee);
                    self.states[callee].callers.push((unit, found.op));
                } else {
                    self.states[callee].escapes = true;
                }
            }
        }
    }

    fn take_facts(&mut self, unit: usize) -> Facts<A::Fact> {
        let inner = self.units.0[unit].inner.iter().map(|(&op, &inner)| (op, self.take_facts(inner))).collect();
        let State { values, live, .. } = &mut self.states[unit];
        Facts { values: std::mem::take(values), live: std::mem::take(live), inner }
    }

    fn enqueue(&mut self, unit: usize, op: Op) {
        let (block, state) = (self.body(unit).parent_block(op), &mut self.states[unit]);
        let is_live = block.is_some_and(|block| state.live[block.index()]);
        if is_live && !std::mem::replace(&mut state.queued[op.index()], true) {
            self.queue.push_back((unit, op));
        }
    }

    fn join(&mut self, unit: usize, value: Value, fact: &A::Fact) {
        let known = &mut self.states[unit].values[value.index()];
        let joined = known.as_ref().map_or_else(|| fact.clone(), |known| self.analysis.join(known, fact));
        if known.as_ref() != Some(&joined) {
            *known = Some(joined);
            self.body(unit).users(value).for_each(|user| self.enqueue(unit, user));
        }
    }

    /// Gives the last of the `inputs` these facts. Those before them are unknown.
    fn pass(&mut self, unit: usize, inputs: &[Value], facts: &[A::Fact]) {
        let (unknown, mut facts) = (self.analysis.unknown(), facts.iter());
        inputs.iter().rev().for_each(|&input| self.join(unit, input, facts.next_back().unwrap_or(&unknown)));
    }

    fn pass_results(&mut self, unit: usize, op: Op, facts: &[A::Fact]) {
        self.pass(unit, &self.body(unit).results(op).collect::<SmallVec<[_; 4]>>(), facts);
    }

    fn enter(&mut self, unit: usize, block: Block, facts: &[A::Fact]) {
        let body = self.body(unit);
        self.pass(unit, body.arguments(block), facts);
        if !std::mem::replace(&mut self.states[unit].live[block.index()], true) {
            body.ops(block).for_each(|op| self.enqueue(unit, op));
        }
    }

    /// Assumes that the op's regions run, with any arguments.
    fn open(&mut self, unit: usize, op: Op) {
        let body = self.body(unit);
        body.regions(op)
            .iter()
            .filter_map(|&region| body.entry_block(region))
            .for_each(|entry| self.enter(unit, entry, &[]));
    }

    /// None while an operand is not known to be computed.
    fn operand_facts(&self, unit: usize, op: Op) -> Option<SmallVec<[A::Fact; 4]>> {
        let body = self.body(unit);
        // In a graph, ops could wait for each other for ever.
        let is_graph = |parent| body.has_trait(parent, Traits::GRAPH_REGIONS) || !body.def(parent).is_registered();
        let otherwise = || body.parent_op(op).is_some_and(is_graph).then(|| self.analysis.unknown());
        body.operands(op)
            .iter()
            .map(|value| self.states[unit].values[value.index()].clone().or_else(otherwise))
            .collect()
    }

    fn constants(&self, facts: &[A::Fact]) -> SmallVec<[Option<Attr>; 4]> {
        facts.iter().map(|fact| self.analysis.constant(fact)).collect()
    }

    fn visit(&mut self, unit: usize, op: Op) {
        let (ctx, body) = (self.ctx, self.body(unit));
        let Some(operands) = self.operand_facts(unit, op) else { return };
        if let Some(&inner) = self.units.0[unit].inner.get(&op) {
            let function = self.body(inner);
            if self.states[inner].escapes || !is_followed(ctx, function) || !self.units.is_internal(ctx, unit, op) {
                self.open(inner, function.root());
            }
        } else if let Some(&callee) = self.states[unit].callees.get(&op) {
            self.call(unit, op, callee, &operands[arguments_of(ctx, body, op)]);
        } else if let Some(flow) = body.def(op).interface::<RegionFlow>() {
            self.follow(unit, op, (flow.on_entry)(ctx, body, op, &self.constants(&operands)), &operands);
        } else {
            self.open(unit, op);
            let mut results = SmallVec::<[_; 2]>::from_elem(self.analysis.unknown(), body.results(op).len());
            self.analysis.transfer(ctx, body, op, &operands, &mut results);
            self.pass_results(unit, op, &results);
        }
        if !body.successors(op).is_empty() {
            self.branch(unit, op, &operands);
        } else if body.next_op(op).is_none() {
            self.exit(unit, op, &operands);
        }
    }

    fn call(&mut self, unit: usize, call: Op, callee: usize, arguments: &[A::Fact]) {
        let (function, unknown) = (self.body(callee), self.analysis.unknown());
        // An attribute may say that the callee gets something else, such as a copy.
        let is_plain =
            |index| function::dictionary_at(self.ctx, function, function.root(), "arg_attrs", index).is_none();
        let passed = arguments.iter().enumerate().map(|(index, fact)| if is_plain(index) { fact } else { &unknown });
        let passed: SmallVec<[_; 4]> = passed.cloned().collect();
        if let Some(entry) = function.entry_block(function.regions(function.root())[0]) {
            self.enter(callee, entry, &passed);
        }
        if let Some(returned) = self.states[callee].returned.clone() {
            self.pass_results(unit, call, &returned);
        }
    }

    fn follow(&mut self, unit: usize, op: Op, edges: RegionEdges, operands: &[A::Fact]) {
        for edge in edges {
            match edge.region.and_then(|region| self.body(unit).entry_block(region)) {
                Some(entry) => self.enter(unit, entry, &operands[edge.operands]),
                None => self.pass_results(unit, op, &operands[edge.operands]),
            }
        }
    }

    fn branch(&mut self, unit: usize, op: Op, operands: &[A::Fact]) {
        let (ctx, body) = (self.ctx, self.body(unit));
        let choice = body.def(op).interface::<Choice>();
        let taken = choice.and_then(|choice| (choice.successor)(ctx, body, op, &self.constants(operands)));
        let ranges = body.def(op).interface::<Branch>().map(|branch| (branch.successor_operands)(ctx, body, op));
        for (index, &block) in body.successors(op).iter().enumerate() {
            if taken.is_none_or(|taken| taken == index) {
                self.enter(unit, block, ranges.as_ref().map_or(&[], |ranges| &operands[ranges[index].clone()]));
            }
        }
    }

    /// The op ends a region.
    fn exit(&mut self, unit: usize, op: Op, operands: &[A::Fact]) {
        let (ctx, body) = (self.ctx, self.body(unit));
        let Some(parent) = body.parent_op(op) else { return };
        if parent == body.root() {
            self.give_back(unit, if body.has_trait(op, Traits::RETURN_LIKE) { operands } else { &[] });
        } else if let Some(flow) = body.def(parent).interface::<RegionFlow>() {
            if RegionFlow::is_exit(body, op) {
                self.follow(unit, parent, (flow.on_exit)(ctx, body, parent, op, &self.constants(operands)), operands);
            } else {
                self.open(unit, parent);
                self.pass_results(unit, parent, &[]);
            }
        }
    }

    fn give_back(&mut self, unit: usize, facts: &[A::Fact]) {
        let state = &mut self.states[unit];
        let joined = match &state.returned {
            None => facts.to_vec(),
            Some(known) if known.len() != facts.len() => Vec::new(),
            Some(known) => known.iter().zip(facts).map(|(known, fact)| self.analysis.join(known, fact)).collect(),
        };
        if state.returned.as_ref() != Some(&joined) {
            state.returned = Some(joined);
            state.callers.clone().into_iter().for_each(|(caller, call)| self.enqueue(caller, call));
        }
    }
}
