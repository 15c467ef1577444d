//! Where each memref of a function comes from, what uses it, and whether it gets out of sight.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use terrace_dialects::bufferization::MANUAL_DEALLOCATION;
use terrace_dialects::memref::BufferRole;
use terrace_ir::decl::{Effect, Field, Traits};
use terrace_ir::interfaces::{Branch, Call, Function, SuccessorOperands};
use terrace_ir::{Block, Body, Context, Name, Op, Region, Use, Value};

use super::calls::Callees;
use super::manual::manual_buffers;
use super::role;
use crate::bufferize::{Execution, Models, ordered_blocks};

/// The number of a [`Node`].
pub(super) type Id = usize;
pub(super) type Ids = SmallVec<[Id; 2]>;

/// Whether a value is the one through which its buffer is to be freed. A buffer has at most one such owner at a time.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Ownership {
    #[default]
    Never,
    Always,
    /// An `i1` says so at run time.
    Flagged,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Parameter(usize),
    /// Surely the buffer of its one source.
    View,
    /// An op's result, which when it is no owner is the buffer of a source or of a mate, or none of this function's.
    Computed(Ownership),
    /// Control flow hands it one of its sources.
    Join,
}

/// A memref.
pub(super) struct Node {
    /// None for a result of the function, and for what an unknown branch passes.
    pub value: Option<Value>,
    pub kind: Kind,
    pub sources: Ids,
    /// Results of the same call that may be the same buffer.
    pub mates: Ids,
    /// Its buffer may be freed, or used, by something that is not seen here.
    pub escapes: bool,
    time: u32,
}

/// Where values are defined together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Block(Block),
    Op(Op),
    /// The function's results.
    Exit,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// The op needs the buffer while it runs.
    Access,
    /// A result may be this buffer.
    Lending,
    /// It is handed to this join.
    Flow(Id),
}

/// A point at which control leaves a block, or enters an op's regions.
pub(super) struct Handover {
    pub op: Op,
    pub successor: Option<usize>,
    /// Each memref that is handed on, in order, with the joins that may get it.
    pub passed: Vec<(Id, Ids)>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// Each after those that dominate it.
    pub sites: Vec<(Site, Ids)>,
    pub uses: Vec<(Id, Op, Purpose)>,
    pub handovers: Vec<Handover>,
    /// The number of an op's first handover. Those to its other successors follow.
    pub handovers_of: FxHashMap<Op, usize>,
    /// These grow along a block.
    pub times: FxHashMap<Op, u32>,
    /// For each op with regions.
    pub executions: FxHashMap<Op, Execution>,
    /// The calls that rely on what was found in their callees.
    pub informed_calls: Vec<(Op, Name)>,
    /// For each of the function's results that is a memref.
    pub results: Vec<Option<Id>>,
    /// For each argument, whether the function lets it escape.
    pub keeps: Vec<bool>,
}

impl Graph {
    /// `body` is a function's, and has no unreachable blocks.
    pub fn of(ctx: &Context, body: &Body, models: &Models, callees: &Callees<'_>) -> Self {
        let (root, ids) = (body.root(), vec![None; body.value_capacity()]);
        let function = body.def(root).interface::<Function>().expect("only functions are analysed");
        let (inputs, results) = (function.signature)(ctx, body, root);
        let mut walker = Walker {
            ctx,
            body,
            models,
            callees,
            graph: Self::default(),
            ids,
            flows: FxHashMap::default(),
            out_of_reach: Vec::new(),
            shifted: Vec::new(),
            now: 0,
        };
        walker.graph.results =
            results.iter().map(|ty| ty.is_memref(ctx).then(|| walker.add(None, Kind::Join))).collect();
        walker.region(body.regions(root)[0]);
        let Walker { mut graph, shifted, .. } = walker;
        graph.sites.push((Site::Exit, graph.results.iter().flatten().copied().collect()));

        // Buffers are told apart at run time by their aligned pointers, so a memref with another cannot be followed.
        let mut is_passed = vec![false; graph.nodes.len()];
        graph.flood(graph.handovers.iter().flat_map(|it| &it.passed).map(|&(source, _)| source), &mut is_passed);
        let lost = shifted.into_iter().filter(|&id| is_passed[id]);
        let mut escapes = vec![false; graph.nodes.len()];
        graph.flood((0..graph.nodes.len()).filter(|&id| graph.nodes[id].escapes).chain(lost), &mut escapes);
        graph.keeps = vec![false; inputs.len()];
        for (node, &escapes) in graph.nodes.iter().zip(&escapes) {
            if let Kind::Parameter(index) = node.kind {
                graph.keeps[index] = escapes;
            }
        }
        let manual = manual_buffers(ctx, body, root).iter();
        graph.flood(
            manual.filter_map(|&at| *graph.results.get((at as usize).checked_sub(inputs.len())?)?),
            &mut escapes,
        );
        graph.nodes.iter_mut().zip(escapes).for_each(|(node, escapes)| node.escapes = escapes);
        graph
    }

    /// Marks these nodes and all whose buffers they may be, and returns those that were not marked before.
    pub fn flood(&self, starts: impl IntoIterator<Item = Id>, marks: &mut [bool]) -> Vec<Id> {
        let (mut pending, mut marked) = (Vec::from_iter(starts), Vec::new());
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut marks[id], true) {
                marked.push(id);
                pending.extend(self.nodes[id].sources.iter().chain(&self.nodes[id].mates));
            }
        }
        marked
    }

    pub fn value(&self, id: Id) -> Value {
        self.nodes[id].value.expect("a node that owns, lends or is used has a value")
    }
}

struct Walker<'a> {
    ctx: &'a Context,
    body: &'a Body,
    models: &'a Models,
    callees: &'a Callees<'a>,
    graph: Graph,
    /// By the index of a value.
    ids: Vec<Option<Id>>,
    /// The joins that the operands which are yet to be visited go to.
    flows: FxHashMap<Use, Ids>,
    /// What was defined at these times escapes if it is used here, since no place to free it comes after this.
    out_of_reach: Vec<Range<u32>>,
    /// Results that may point anywhere into their sources.
    shifted: Vec<Id>,
    now: u32,
}

impl Walker<'_> {
    fn is_memref(&self, value: Value) -> bool {
        self.body.type_of(value).is_memref(self.ctx)
    }

    fn add(&mut self, value: Option<Value>, kind: Kind) -> Id {
        self.graph.nodes.push(Node { value, kind, sources: Ids::new(), mates: Ids::new(), escapes: false, time: 0 });
        self.graph.nodes.len() - 1
    }

    fn id(&mut self, value: Value) -> Id {
        let id = self.ids[value.index()].unwrap_or_else(|| self.add(Some(value), Kind::Computed(Ownership::Never)));
        *self.ids[value.index()].insert(id)
    }

    fn node(&mut self, value: Value) -> &mut Node {
        let id = self.id(value);
        &mut self.graph.nodes[id]
    }

    fn join(&mut self, value: Value) -> Id {
        self.node(value).kind = Kind::Join;
        self.id(value)
    }

    fn define(&mut self, site: Site, values: impl Iterator<Item = Value>) {
        let (ctx, body) = (self.ctx, self.body);
        let ids: Ids = values.filter(|&it| body.type_of(it).is_memref(ctx)).map(|it| self.id(it)).collect();
        self.now += 1;
        ids.iter().for_each(|&id| self.graph.nodes[id].time = self.now);
        self.graph.sites.extend((!ids.is_empty()).then_some((site, ids)));
    }

    fn region(&mut self, region: Region) {
        let (body, start) = (self.body, self.now);
        for block in ordered_blocks(body, region) {
            if body.entry_block(body.regions(body.root())[0]) == Some(block) {
                for (index, &argument) in body.arguments(block).iter().enumerate() {
                    if self.is_memref(argument) {
                        self.node(argument).kind = Kind::Parameter(index);
                    }
                }
            }
            self.define(Site::Block(block), body.arguments(block).iter().copied());
            body.ops(block).for_each(|op| self.op(op, start));
        }
    }

    fn op(&mut self, op: Op, region_start: u32) {
        let body = self.body;
        self.now += 1;
        self.graph.times.insert(op, self.now);
        let has_memrefs = body.operands(op).iter().copied().chain(body.results(op)).any(|value| self.is_memref(value));
        let is_last = body.has_trait(op, Traits::TERMINATOR) || !body.successors(op).is_empty();
        if !has_memrefs && !is_last && body.regions(op).is_empty() {
            return;
        }
        let (execution, mut flows) = self.models.control_flow(self.ctx, body, op);
        let is_in_order = matches!(execution, Execution::Choice | Execution::Loop) || body.regions(op).is_empty();
        flows.retain(|&(_, target)| self.is_memref(target) && is_in_order);
        let mut chosen = SmallVec::<[usize; 2]>::new();
        for (source, target) in flows {
            if body.regions(op).is_empty() {
                self.lend(op, source.index, target);
                chosen.push(source.index);
            } else {
                let join = self.join(target);
                self.flows.entry(source).or_default().push(join);
            }
        }
        let is_passed = self.hand_over(op, is_last);
        if has_memrefs {
            self.operands(op, is_last, |index| is_passed.get(index) == Some(&true) || chosen.contains(&index));
        }
        if !body.regions(op).is_empty() {
            self.graph.executions.insert(op, execution);
            let out_of_reach = if body.has_trait(op, Traits::GRAPH_REGIONS) {
                0..u32::MAX
            } else if execution == Execution::Deferred {
                0..self.now
            } else {
                region_start..if is_last { self.now } else { region_start }
            };
            self.out_of_reach.push(out_of_reach);
            body.regions(op).iter().for_each(|&region| self.region(region));
            self.out_of_reach.pop();
        }
        self.define(Site::Op(op), body.results(op));
    }

    fn record_use(&mut self, op: Op, index: usize, purpose: Purpose) -> Id {
        let id = self.id(self.body.operand(op, index));
        let node = &mut self.graph.nodes[id];
        node.escapes |= self.out_of_reach.iter().any(|times| times.contains(&node.time));
        self.graph.uses.push((id, op, purpose));
        id
    }

    fn lend(&mut self, op: Op, index: usize, result: Value) {
        let source = self.record_use(op, index, Purpose::Lending);
        self.node(result).sources.push(source);
    }

    fn view(&mut self, operand: Value, result: Value) {
        let (source, node) = (self.id(operand), self.node(result));
        (node.kind, node.sources) = (Kind::View, smallvec![source]);
    }

    /// Records the op's handovers, and returns which operands are in them.
    fn hand_over(&mut self, op: Op, is_last: bool) -> Vec<bool> {
        let (body, first) = (self.body, self.graph.handovers.len());
        let mut is_passed = vec![false; body.operands(op).len()];
        let mut pass = |this: &mut Self, index: Option<usize>, targets: Ids| {
            let source = match index {
                Some(index) => {
                    is_passed[index] = true;
                    this.record_use(op, index, Purpose::Flow(targets[0]))
                }
                None => this.add(None, Kind::Computed(Ownership::Never)),
            };
            targets.iter().for_each(|&target| this.graph.nodes[target].sources.push(source));
            (source, targets)
        };
        let ranges = branch_operands(self.ctx, body, op);
        for (successor, &block) in body.successors(op).iter().enumerate() {
            let mut passed = Vec::new();
            for (index, &argument) in body.arguments(block).iter().enumerate() {
                if self.is_memref(argument) {
                    let join = self.join(argument);
                    passed.push(pass(self, ranges.as_ref().map(|it| it[successor].start + index), smallvec![join]));
                }
            }
            self.graph.handovers.push(Handover { op, successor: Some(successor), passed });
        }
        if body.successors(op).is_empty() {
            let (returns, mut passed) = (is_return(body, op), Vec::new());
            for index in 0..body.operands(op).len() {
                let targets = match returns {
                    true => self.graph.results.get(index).copied().flatten().map(|result| smallvec![result]),
                    false => self.flows.remove(&Use { op, index }),
                };
                passed.extend(targets.map(|targets| pass(self, Some(index), targets)));
            }
            self.graph.handovers.extend((is_last || !passed.is_empty()).then_some(Handover {
                op,
                successor: None,
                passed,
            }));
        }
        self.graph.handovers_of.extend((self.graph.handovers.len() > first).then_some((op, first)));
        is_passed
    }

    /// Records what the op does with the memrefs that it does not hand on, and where its results come from.
    fn operands(&mut self, op: Op, is_last: bool, is_passed: impl Fn(usize) -> bool) {
        let (ctx, body, def, role) = (self.ctx, self.body, self.body.def(op), role(self.body, op));
        let results: SmallVec<[Value; 2]> = body.results(op).filter(|&result| self.is_memref(result)).collect();
        let has_field = |field: Option<Field>, index: usize| match field {
            Some(Field::Operand(group)) => body.operand_range(op, group.into()).contains(&index),
            other => other.is_none(),
        };
        // A tensor that is made from a memref may go on reading it.
        let makes_tensor = body.results(op).any(|result| body.type_of(result).is_tensor(ctx));
        let is_accessed = |index| {
            let accesses = |&it: &Effect| matches!(it, Effect::Read(to) | Effect::Write(to) if has_field(to, index));
            let frees = |&effect: &Effect| matches!(effect, Effect::Free(field) if has_field(field, index));
            def.effects.iter().any(accesses) && !def.effects.iter().any(frees) && !makes_tensor
        };
        let only_derives =
            def.has(Traits::NO_EFFECTS) && !results.is_empty() && results.len() == body.results(op).len();
        let kept = def.interface::<Call>().map(|call| self.call(op, (call.arguments)(ctx, body, op)));
        for (index, &operand) in body.operands(op).iter().enumerate() {
            if !self.is_memref(operand) || is_passed(index) {
                continue;
            }
            let id = self.record_use(op, index, Purpose::Access);
            let mut is_kept = false;
            if let Some(kept) = &kept {
                is_kept = kept[index];
            } else if role == Some(BufferRole::View) && index == 0 {
                results.iter().for_each(|&result| self.view(operand, result));
            } else if only_derives {
                results.iter().for_each(|&result| self.lend(op, index, result));
                self.shifted.extend(results.iter().filter_map(|result| self.ids[result.index()]));
            } else {
                is_kept = role != Some(BufferRole::Inspection) && !is_accessed(index);
            }
            self.graph.nodes[id].escapes |= is_kept || is_last;
        }
        if role == Some(BufferRole::HeapAllocation) && body.attr(ctx, op, MANUAL_DEALLOCATION).is_none() {
            results.iter().for_each(|&result| self.node(result).kind = Kind::Computed(Ownership::Always));
        }
    }

    /// Describes a call's results, and returns which of its operands may be kept.
    fn call(&mut self, op: Op, arguments: Range<usize>) -> Vec<bool> {
        let (body, (summary, informed)) = (self.body, self.callees.summary(self.body, op));
        self.graph.informed_calls.extend(informed.map(|callee| (op, callee)));
        for (result, outcome) in body.results(op).zip(&summary.results) {
            let Some(outcome) = outcome else { continue };
            self.node(result).kind = Kind::Computed(outcome.ownership);
            for index in outcome.lenders.iter().map(|index| arguments.start + index) {
                if outcome.is_view { self.view(body.operand(op, index), result) } else { self.lend(op, index, result) }
            }
            if let Some(mate) = outcome.mate {
                let ids = [self.id(result), self.id(body.result(op, mate))];
                (0..2).for_each(|side| self.graph.nodes[ids[side]].mates.push(ids[1 - side]));
            }
        }
        let is_kept =
            |index: usize| index.checked_sub(arguments.start).and_then(|at| summary.keeps.get(at)) != Some(&false);
        (0..body.operands(op).len()).map(is_kept).collect()
    }
}

pub(super) fn is_return(body: &Body, op: Op) -> bool {
    body.has_trait(op, Traits::RETURN_LIKE) && body.parent_op(op) == Some(body.root())
}

/// Which operands go to each successor, if the op is known to pass them all their arguments.
fn branch_operands(ctx: &Context, body: &Body, op: Op) -> Option<SuccessorOperands> {
    let ranges = (body.def(op).interface::<Branch>()?.successor_operands)(ctx, body, op);
    ranges.iter().zip(body.successors(op)).all(|(range, &to)| range.len() == body.arguments(to).len()).then_some(ranges)
}
