//! The loops that the optimiser understands, and the edits that its steps share.

use terrace_dialects::arith::{AddI, CmpI, CmpIPredicate, Constant, MaxSI, MinSI, RemUI, SubI};
use terrace_dialects::scf::{self, For, If};
use terrace_ir::interfaces::Loop;
use terrace_ir::{Block, Body, Builder, Context, InsertPoint, Op, Type, Value, ValueMap};

use super::analysis::Facts;
use crate::Values;
use crate::transforms::parallel_loops::move_regions;

/// Larger steps could overflow once they are multiplied by a number of lanes.
const LARGEST_STEP: i64 = 1 << 24;

/// A signed `scf.for` over `index` with a constant step.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Counted {
    pub op: Op,
    pub block: Block,
    pub variable: Value,
    pub step: i64,
}

impl Counted {
    pub fn of(ctx: &Context, body: &Body, op: Op) -> Option<Self> {
        let looping = body.cast::<For>(op).filter(|looping| !looping.is_unsigned(ctx, body))?;
        let step = body.constant_int(ctx, looping.step(body)).filter(|step| (1..=LARGEST_STEP).contains(step))?;
        Some(Self::new(body, looping, step)).filter(|counted| body.type_of(counted.variable) == Type::INDEX)
    }

    pub fn new(body: &Body, op: For, step: i64) -> Self {
        Self { op: op.0, block: scf::only_block(body, op.body(body)), variable: op.induction_variable(body), step }
    }

    /// The loops anywhere inside the op, each after those inside it.
    pub fn all_in(ctx: &Context, body: &Body, op: Op) -> Vec<Self> {
        body.nested_ops(op).into_iter().rev().filter_map(|op| Self::of(ctx, body, op)).collect()
    }

    /// The loops inside the op that hold no other.
    pub fn leaves_in(ctx: &Context, body: &Body, op: Op) -> Vec<Self> {
        Self::all_in(ctx, body, op).into_iter().filter(|counted| counted.is_leaf(body)).collect()
    }

    pub fn is_leaf(self, body: &Body) -> bool {
        !body.ops(self.block).any(|op| holds_loop(body, op))
    }

    /// The loop in whose own block this one stands.
    pub fn parent(self, ctx: &Context, body: &Body) -> Option<Self> {
        Self::of(ctx, body, body.parent_op(self.op)?)
    }

    /// The loops from this one down to an op inside it.
    pub fn path_to(self, ctx: &Context, body: &Body, op: Op) -> Vec<Self> {
        let between = body.ancestors(op).take_while(|&ancestor| ancestor != self.op);
        let mut path: Vec<Self> = between.filter_map(|op| Self::of(ctx, body, op)).chain([self]).collect();
        path.reverse();
        path
    }

    pub fn lower(self, body: &Body) -> Value {
        For(self.op).lower(body)
    }

    pub fn upper(self, body: &Body) -> Value {
        For(self.op).upper(body)
    }

    pub fn inits(self, body: &Body) -> Values {
        For(self.op).inits(body).into()
    }

    pub fn carried(self, body: &Body) -> Values {
        For(self.op).carried(body).into()
    }

    pub fn terminator(self, body: &Body) -> Op {
        scf::terminator(body, For(self.op).body(body))
    }

    /// The ops of its own block, less the terminator.
    pub fn ops(self, body: &Body) -> Vec<Op> {
        statements(body, self.block)
    }

    pub fn size(self, body: &Body) -> usize {
        body.nested_ops(self.op).len()
    }

    /// Whether the value may differ from one iteration to the next.
    pub fn defines(self, body: &Body, value: Value) -> bool {
        body.is_defined_inside(value, self.op)
    }

    pub fn static_trips(self, ctx: &Context, body: &Body) -> Option<u64> {
        let (lower, upper) = (body.constant_int(ctx, self.lower(body))?, body.constant_int(ctx, self.upper(body))?);
        Some(upper.max(lower).abs_diff(lower).div_ceil(self.step as u64))
    }

    /// Builds a copy of the loop.
    pub fn copy(self, b: &mut Builder<'_>, map: &mut ValueMap) -> Self {
        let copy = copy_op(b, self.op, map);
        Self::new(b, For(copy), self.step)
    }

    /// Moves the iterations below `end` to a new loop before this one. This one goes on from `start`.
    pub fn split(self, b: &mut Builder<'_>, end: Value, start: Value) {
        b.move_before(self.op);
        let first = self.copy(b, &mut ValueMap::default());
        b.set_operand(first.op, 1, end);
        self.resume_after(b, first, start);
    }

    /// Makes the loop start at `start`, with the results of `first`.
    pub fn resume_after(self, b: &mut Builder<'_>, first: Self, start: Value) {
        let results: Values = b.results(first.op).collect();
        self.resume(b, start, &results);
    }

    pub fn resume(self, b: &mut Builder<'_>, start: Value, inits: &[Value]) {
        b.set_operand(self.op, 0, start);
        b.set_operand_group(self.op, 3, inits);
    }

    /// Builds the bounds of a loop that takes `count` iterations at a time, and where the remaining ones start.
    pub fn groups(self, b: &mut Builder<'_>, count: i64) -> ([Value; 3], Value) {
        let (lower, upper, stride) = (self.lower(b), self.upper(b), self.step * count);
        let step = Constant::index(b, stride);
        if let Some((trips, first)) = self.static_trips(b.ctx, b).zip(b.constant_int(b.ctx, lower)) {
            let end = Constant::index(b, first.wrapping_add(((trips / count as u64) as i64).wrapping_mul(stride)));
            return ([lower, end, step], end);
        }
        let last = MaxSI::emit(b, upper, lower);
        let mut distance = SubI::emit(b, last, lower);
        if self.step > 1 {
            distance = plus(b, distance, self.step - 1);
        }
        let left = RemUI::emit(b, distance, step);
        let whole = SubI::emit(b, distance, left);
        let end = AddI::emit(b, lower, whole);
        // The second bound changes nothing, but shows the analyses that a group's last iteration is below `upper`.
        let shortened = plus(b, upper, self.step - stride);
        ([lower, MinSI::emit(b, end, shortened), step], end)
    }

    /// Erases the loop if it is known to have no iterations.
    pub fn unless_empty(self, b: &mut Builder<'_>) -> Option<Self> {
        if self.static_trips(b.ctx, b) != Some(0) {
            return Some(self);
        }
        let inits = self.inits(b);
        b.replace(self.op, &inits);
        None
    }

    /// Makes the loop carry one more value, which starts as `init`. `next` is yielded for it. Returns the new loop, the
    /// value inside it, and its result.
    pub fn carry(self, b: &mut Builder<'_>, init: Value, next: Value) -> (Self, Value, Value) {
        let (old, mut inits, end) = (For(self.op), self.inits(b), self.terminator(b));
        inits.push(init);
        b.move_before(self.op);
        let (types, [lower, upper, step], loc) = (b.types_of(&inits), [old.lower(b), old.upper(b), old.step(b)], b.loc);
        let new = For::build(b, &types, lower, upper, step, &inits);
        move_regions(b, self.op, new.0);
        let inside = b.add_argument(self.block, types[types.len() - 1], loc);
        let (yielded, results) = ([b.operands(end), &[next]].concat(), b.results(new.0).collect::<Values>());
        b.set_operands(end, &yielded);
        b.replace(self.op, &results[..results.len() - 1]);
        (Self { op: new.0, ..self }, inside, results[results.len() - 1])
    }

    /// Puts the loop under a test that it runs at all, so that what its first iteration does can be done before it.
    pub fn ensure_it_runs(self, b: &mut Builder<'_>, facts: &Facts<'_>) {
        let (lower, upper) = (self.lower(b), self.upper(b));
        let guard = b.parent_op(self.op).and_then(|parent| b.cast::<If>(parent));
        let test = guard.filter(|guard| b.parent_region(self.op) == Some(guard.then_region(b)));
        let test = test.and_then(|guard| b.defined_by::<CmpI>(guard.condition(b)));
        if test
            .is_some_and(|test| test.predicate(b.ctx, b) == CmpIPredicate::Slt && b.operands(test.0) == [lower, upper])
            || facts.range(b, lower).high < facts.range(b, upper).low
        {
            return;
        }
        b.move_before(self.op);
        let (runs, inits) = (CmpI::emit(b, lower, upper, CmpIPredicate::Slt), self.inits(b));
        enclose(b, self.op, runs, |_| inits);
    }
}

/// Moves the op into the first branch of a new `scf.if`, which takes its place. `otherwise` fills the second.
pub(super) fn enclose(
    b: &mut Builder<'_>,
    op: Op,
    condition: Value,
    otherwise: impl FnOnce(&mut Builder<'_>) -> Values,
) -> If {
    b.move_before(op);
    let (types, results) = (b.result_types(op), b.results(op).collect::<Values>());
    let choice = If::define(b, &types, condition, |_| [], otherwise);
    results.iter().zip(b.results(choice.0)).for_each(|(&old, new)| b.replace_all_uses(old, new));
    let end = scf::terminator(b, choice.then_region(b));
    b.insert(op, InsertPoint::Before(end));
    b.set_operands(end, &results);
    choice
}

pub(super) fn copy_op(b: &mut Builder<'_>, op: Op, map: &mut ValueMap) -> Op {
    let (copy, point) = (b.clone_op(None, op, map), b.point);
    b.insert(copy, point);
    copy
}

/// The ops of a block, less its terminator.
pub(super) fn statements(body: &Body, block: Block) -> Vec<Op> {
    body.ops(block).filter(|&op| body.next_op(op).is_some()).collect()
}

pub(super) fn is_loop(body: &Body, op: Op) -> bool {
    !body.regions(op).is_empty() && body.def(op).interface::<Loop>().is_some()
}

/// Whether the op is a loop of any kind, or has one inside.
pub(super) fn holds_loop(body: &Body, op: Op) -> bool {
    let mut found = is_loop(body, op);
    body.walk(op, &mut |nested| found = found || is_loop(body, nested));
    found
}

/// `value + number`, in the value's type.
pub(super) fn plus(b: &mut Builder<'_>, value: Value, number: i64) -> Value {
    if number == 0 {
        return value;
    }
    let number = Constant::int(b, b.type_of(value), number);
    AddI::emit(b, value, number)
}

/// Takes away the flags by which an op's result could be poison, before it runs where it did not.
pub(super) fn forget_promises(b: &mut Builder<'_>, op: Op) {
    for name in ["overflowFlags", "isExact"] {
        if let Some(index) = b.def(op).attr_index(name) {
            let ctx = b.ctx;
            b.set_property(ctx, op, index, None);
        }
    }
}
