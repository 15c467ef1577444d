//! The interface through which an op is bufferized.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_dialects::slice::Slice;
use terrace_ir::decl::{OpDef, OpType, Traits};
use terrace_ir::interfaces::RegionFlow;
use terrace_ir::{Body, Context, Op, Result, Use, Value};

use super::Rewriter;
use crate::Registry;

/// What an op does with the buffer of a tensor operand.
#[derive(Clone, Default, Debug)]
pub struct Access {
    /// It needs the elements. An operand that a result is a view of needs them only if that result's users do.
    pub reads: bool,
    /// It changes the buffer, so it gets a copy if anything still needs the old elements.
    pub writes: bool,
    /// The buffer can be reached after the op, in ways that the analysis does not see.
    pub escapes: bool,
    /// The write is to this very buffer, whatever else uses it: the op around it has made it writable.
    pub is_shared: bool,
    /// The write does nothing but copy this other operand to a slice of the buffer, or to all of it.
    pub stores: Option<(usize, Option<Slice>)>,
    /// Operands of which the op reads each element just once, before it writes the one at the same indices here. They
    /// can be in this same buffer.
    pub in_step_with: SmallVec<[usize; 4]>,
}

/// Where the buffer of a tensor result comes from. Operands and results are given by their numbers.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A new buffer, without a layout.
    New,
    /// A new buffer whose elements are not defined.
    Undefined,
    /// Exactly an operand's buffer, with its layout.
    Same(usize),
    /// A subview of an operand's buffer.
    Slice(usize, Slice),
    /// Some other view within an operand's buffer, or a copy of one.
    View(usize),
    /// A view of the buffer of any of these operands or earlier results, or a buffer that nothing else uses.
    AnyOf {
        /// The numbers of those operands.
        operands: SmallVec<[usize; 2]>,
        /// The numbers of those results.
        results: SmallVec<[usize; 2]>,
        /// Whether later ops may write to it in place.
        is_writable: bool,
    },
}

impl Origin {
    /// A buffer that exists already, and that no other tensor is in unless it is read-only.
    pub fn existing(is_writable: bool) -> Self {
        Self::AnyOf { operands: SmallVec::new(), results: SmallVec::new(), is_writable }
    }

    pub(super) fn operands(&self) -> &[usize] {
        match self {
            Self::New | Self::Undefined => &[],
            Self::Same(operand) | Self::Slice(operand, _) | Self::View(operand) => std::slice::from_ref(operand),
            Self::AnyOf { operands, .. } => operands,
        }
    }
}

/// How an op runs its regions.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Execution {
    /// One of them, at most once.
    Choice,
    /// Any number of times, one after another.
    Loop,
    /// Any number of times, and perhaps at once.
    Parallel,
    /// At any time from now on.
    Deferred,
}

impl Execution {
    /// An op whose effects are known has finished with its regions when it ends.
    fn by_default(body: &Body, op: Op) -> Self {
        let is_known = body.has_trait(op, Traits::RECURSIVE_EFFECTS) || !body.def(op).effects.is_empty();
        if is_known { Self::Parallel } else { Self::Deferred }
    }
}

/// All that the analysis knows about an op. Entries for values that are not tensors mean nothing.
#[derive(Clone, Debug)]
pub struct Usage {
    /// What the op does with each operand's buffer.
    pub operands: SmallVec<[Access; 2]>,
    /// Where each result's buffer comes from.
    pub results: SmallVec<[Origin; 1]>,
    /// How it runs its regions.
    pub execution: Execution,
    /// Operands, of the op or of its terminators, that it hands unchanged to a result or to a region's argument. These
    /// become memrefs before [`Model::rewrite`] is called, and their entries above are not read.
    pub flows: Vec<(Use, Value)>,
    /// Its regions take no other ops, so what their ops need is built before it.
    pub is_sealed: bool,
}

impl Usage {
    /// It reads every operand, and gives each result a new buffer.
    pub(super) fn new(body: &Body, op: Op) -> Self {
        Self {
            operands: SmallVec::from_elem(Access { reads: true, ..Access::default() }, body.operands(op).len()),
            results: SmallVec::from_elem(Origin::New, body.results(op).len()),
            execution: Execution::by_default(body, op),
            flows: Vec::new(),
            is_sealed: body.has_trait(op, Traits::SEALED),
        }
    }

    /// The result is the operand with some changes made.
    pub fn update(&mut self, result: usize, operand: usize) -> &mut Access {
        self.results[result] = Origin::Same(operand);
        self.operands[operand].writes = true;
        &mut self.operands[operand]
    }

    /// The only result is a view of the first operand.
    pub fn view(&mut self, origin: Origin) {
        (self.results[0], self.operands[0].reads) = (origin, false);
    }

    /// The last operands of `from` go to the targets, one each.
    pub fn pass(&mut self, body: &Body, from: Op, targets: impl ExactSizeIterator<Item = Value>) {
        let first = body.operands(from).len().saturating_sub(targets.len());
        let uses = (first..body.operands(from).len()).map(|index| Use { op: from, index });
        self.flows.extend(uses.zip(targets));
    }
}

/// How to bufferize one kind of op.
///
/// An op that works on memrefs as it does on tensors needs none. It says so with the `DestinationStyle` interface, or
/// if it only reads them, with the trait `EFFECTS_ON_BUFFERS`.
#[derive(Clone, Copy)]
pub struct Model {
    /// Corrects a description that starts as: it reads every operand, and gives each result a new buffer. None if this
    /// particular op cannot be bufferized.
    pub describe: fn(&Context, &Body, Op, &mut Usage) -> Option<()>,
    /// Rewrites the op to work on buffers. Copies have been made, and the ops inside it are rewritten.
    pub rewrite: fn(&mut Rewriter<'_>, Op) -> Result<()>,
}

/// The models, by the op that each is for.
#[derive(Default)]
pub struct Models {
    by_op: FxHashMap<&'static OpDef, Model>,
}

impl Models {
    pub(crate) fn of(registry: &Registry) -> Self {
        let mut models = Self::default();
        registry.bufferizations.iter().for_each(|add| add(&mut models));
        models
    }

    /// How an op runs its regions, and which values it hands on. That holds for memrefs as it does for tensors.
    pub(crate) fn control_flow(&self, ctx: &Context, body: &Body, op: Op) -> (Execution, Vec<(Use, Value)>) {
        let described = self.by_op.get(body.def(op)).and_then(|model| {
            let mut usage = Usage::new(body, op);
            (model.describe)(ctx, body, op, &mut usage).map(|()| (usage.execution, usage.flows))
        });
        described
            .or_else(|| declared_flow(ctx, body, op))
            .unwrap_or_else(|| (Execution::by_default(body, op), Vec::new()))
    }

    /// Sets the [`Model`] of the op `T`, from its two functions.
    pub fn add<T: OpType>(
        &mut self,
        describe: fn(&Context, &Body, Op, &mut Usage) -> Option<()>,
        rewrite: fn(&mut Rewriter<'_>, Op) -> Result<()>,
    ) {
        self.by_op.insert(T::def(), Model { describe, rewrite });
    }

    pub(super) fn get(&self, def: &'static OpDef) -> Option<Model> {
        self.by_op.get(def).copied().or_else(|| super::models::from_interfaces(def))
    }
}

/// What the op's [`RegionFlow`] says. Unless it runs exactly one region once, it counts as a loop.
fn declared_flow(ctx: &Context, body: &Body, op: Op) -> Option<(Execution, Vec<(Use, Value)>)> {
    let (flow, mut execution, mut flows) = (body.def(op).interface::<RegionFlow>()?, Execution::Choice, Vec::new());
    let lasts = body.regions(op).iter().flat_map(|&it| body.blocks(it)).filter_map(|block| body.last_op(block));
    for from in std::iter::once(op).chain(lasts.filter(|&last| RegionFlow::is_exit(body, last))) {
        for edge in
            if from == op { (flow.on_entry)(ctx, body, op, &[]) } else { (flow.on_exit)(ctx, body, op, from, &[]) }
        {
            if edge.region.is_some() != (from == op) {
                execution = Execution::Loop;
            }
            let inputs = edge.inputs(body, op);
            let targets = inputs[inputs.len().checked_sub(edge.operands.len())?..].iter().copied();
            flows.extend(edge.operands.map(|index| Use { op: from, index }).zip(targets));
        }
    }
    Some((execution, flows))
}
