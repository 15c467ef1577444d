//! How each value of a loop would be held in lanes, how many of those there are, and what that gains.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::arith::Select;
use terrace_dialects::memref;
use terrace_dialects::scf::{If, Yield};
use terrace_ir::{Block, Body, Context, Op, Type, Value};

use super::conflicts::{self, Check};
use super::{Form, Pattern, REGISTER_BITS, Width, costs, functions, widths};
use crate::loops::analysis::{Access, Facts, Reduction, int_bits};
use crate::loops::counted::{Counted, statements};

/// Below this gain, the larger code does not pay.
const LEAST_GAIN: f32 = 1.25;

/// The longest stride of a load that is cheaper as whole vectors and a shuffle.
const LONGEST_STRIDE: i64 = 4;

/// How many times an inner loop's ops count.
const INNER_WEIGHT: f32 = 16.0;

/// How many registers the totals of a loop may take, and other values that live through it.
const SPARE_REGISTERS: u32 = 8;

pub(in crate::loops) struct Plan {
    pub(super) counted: Counted,
    pub(super) lanes: i64,
    pub(super) forms: FxHashMap<Value, Form>,
    /// The lanes in which each op on vectors of integers works.
    pub(super) widths: FxHashMap<Op, Width>,
    /// For the accesses that differ between lanes.
    pub(super) patterns: FxHashMap<Op, Pattern>,
    /// The accesses that some lanes must skip.
    pub(super) masked: FxHashSet<Op>,
    pub(super) reductions: Vec<Reduction>,
    pub(super) checks: Vec<Check>,
    /// How many times faster the loop is expected to run.
    pub gain: f32,
    /// Whether an innermost loop has an access that goes lane by lane.
    pub gathers: bool,
}

/// The width of a type that vectors have in every back end.
pub(super) fn lane_bits(ctx: &Context, ty: Type) -> Option<u32> {
    match ty {
        Type::F32 => Some(32),
        Type::F64 => Some(64),
        _ => int_bits(ctx, ty)
            .filter(|bits| [1, 8, 16, 32, 64].contains(bits) && (ty == Type::INDEX || ty.is_signless_int(ctx))),
    }
}

struct Planner<'a> {
    body: &'a Body,
    facts: &'a Facts<'a>,
    plan: Plan,
    /// Whether `math` ops may become formulas.
    approximates: bool,
    /// Integers that only serve to compute subscripts.
    addressing: FxHashSet<Value>,
    /// The values that are needed in another form than their own, and so are converted once.
    converted: FxHashSet<Value>,
    /// The costs of one iteration as it is, and of one lane.
    scalar_cost: f32,
    lane_cost: f32,
    /// Of the block at hand: how often it runs, and whether some lanes skip it.
    weight: f32,
    is_masked: bool,
    /// The narrowest element that moves in vectors, and the widest lane.
    narrowest: u32,
    widest: u32,
    /// The most values that one loop carries, and the number of scalars that are broadcast.
    totals: u32,
    broadcasts: u32,
}

impl Plan {
    /// None if vectorising is not legal or does not pay.
    pub fn of(body: &Body, facts: &Facts<'_>, counted: Counted, approximates: bool) -> Option<Self> {
        let plan = Self {
            counted,
            lanes: 0,
            forms: FxHashMap::from_iter([(counted.variable, Form::Stepping(counted.step))]),
            widths: FxHashMap::default(),
            patterns: FxHashMap::default(),
            masked: FxHashSet::default(),
            reductions: Reduction::all_of(facts.ctx, body, counted)?,
            checks: Vec::new(),
            gain: 0.0,
            gathers: false,
        };
        let (addressing, converted) = (addressing(body, facts, counted), FxHashSet::default());
        let (scalar_cost, lane_cost, weight, is_masked) = (1.0, 0.1, 1.0, false);
        let (narrowest, widest, totals, broadcasts) = (64, 8, 0, 0);
        let mut planner = Planner {
            body,
            facts,
            plan,
            approximates,
            addressing,
            converted,
            scalar_cost,
            lane_cost,
            weight,
            is_masked,
            narrowest,
            widest,
            totals,
            broadcasts,
        };
        planner.merged(&counted.carried(body))?;
        planner.block(counted.block)?;
        planner.plan.gain = Some(planner.scalar_cost / planner.lane_cost).filter(|&gain| gain >= LEAST_GAIN)?;
        let (lanes, fewest) = planner.lane_counts();
        let mut plan = planner.plan;
        let counts = std::iter::successors(Some(lanes), |lanes| Some(lanes / 2)).take_while(|&lanes| lanes >= fewest);
        (plan.lanes, plan.checks) =
            counts.into_iter().find_map(|lanes| Some((lanes, conflicts::checks(body, facts, counted, lanes)?)))?;
        Some(plan)
    }

    pub(super) fn form(&self, value: Value) -> Form {
        self.forms.get(&value).copied().unwrap_or(Form::Shared)
    }
}

fn addressing(body: &Body, facts: &Facts<'_>, counted: Counted) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    for op in body.nested_ops(counted.op).into_iter().rev().filter(|&op| body.regions(op).is_empty()) {
        for result in body.results(op).filter(|&result| int_bits(facts.ctx, body.type_of(result)).is_some()) {
            let is_address = body.uses(result).all(|used| {
                let is_subscript =
                    body.is::<memref::Load>(used.op) || (body.is::<memref::Store>(used.op) && used.index > 0);
                is_subscript
                    || (body.regions(used.op).is_empty() && body.results(used.op).any(|next| found.contains(&next)))
            });
            found.extend(is_address.then_some(result));
        }
    }
    found
}

impl Planner<'_> {
    /// The best number of lanes, and the least that is still of use.
    fn lane_counts(&self) -> (i64, i64) {
        let (body, counted) = (self.body, self.plan.counted);
        let fewest = (REGISTER_BITS / self.widest.max(32)).max(2);
        let mut lanes = (REGISTER_BITS / self.narrowest.min(self.widest)).min(8 * REGISTER_BITS / self.widest);
        // More registers for each value hide the latency of totals, and let a back end use its wider vectors.
        let registers = match self.totals {
            0 => {
                if self.broadcasts <= SPARE_REGISTERS / 2 {
                    2
                } else {
                    1
                }
            }
            totals => (SPARE_REGISTERS / totals.next_power_of_two()).clamp(1, 4),
        };
        lanes = lanes.max(registers * REGISTER_BITS / self.widest);
        let range =
            self.facts.linear(body, counted.upper(body)).plus(&self.facts.linear(body, counted.lower(body)), -1);
        let most_trips = self.facts.range_of_sum(body, &range).high / i128::from(counted.step);
        // A short loop should leave few iterations over.
        while lanes > 1
            && (most_trips < lanes.into()
                || (lanes > fewest
                    && most_trips < (4 * lanes).into()
                    && most_trips % i128::from(lanes) >= fewest.into()))
        {
            lanes /= 2;
        }
        (lanes.into(), fewest.into())
    }

    fn charge(&mut self, scalar: f32, lane: f32) {
        self.scalar_cost += self.weight * scalar;
        self.lane_cost += self.weight * lane;
    }

    /// Charges an op on vectors with lanes this wide.
    fn charge_vectors(&mut self, cost: f32, bits: u32) {
        self.widest = self.widest.max(bits);
        self.charge(0.0, cost * bits.max(8) as f32 / REGISTER_BITS as f32);
    }

    fn need_vector(&mut self, value: Value, bits: u32) {
        match self.plan.form(value) {
            Form::Vector(width) if width.bits == bits => {}
            _ if !self.converted.insert(value) => {}
            Form::Vector(width) => self.charge_vectors(1.5, bits.max(width.bits)),
            Form::Shared => self.broadcasts += 1,
            Form::Stepping(_) => self.charge_vectors(2.0, bits),
            Form::Scalars => self.charge(0.0, costs::LANE_MOVE),
        }
    }

    fn need_whole(&mut self, value: Value) -> Option<()> {
        lane_bits(self.facts.ctx, self.body.type_of(value)).map(|bits| self.need_vector(value, bits))
    }

    fn need_scalars(&mut self, value: Value) {
        if matches!(self.plan.form(value), Form::Vector(_)) && self.converted.insert(value) {
            self.charge(0.0, costs::LANE_MOVE);
        }
    }

    /// Values that come from several places are whole vectors.
    fn merged(&mut self, values: &[Value]) -> Option<()> {
        for &value in values {
            let bits = lane_bits(self.facts.ctx, self.body.type_of(value))?;
            self.widest = self.widest.max(bits);
            self.plan.forms.insert(value, Form::Vector(Width::signed(bits)));
        }
        self.totals =
            self.totals.max(values.iter().filter(|&&value| self.body.defining_op(value).is_none()).count() as u32);
        Some(())
    }

    fn block(&mut self, block: Block) -> Option<()> {
        let body = self.body;
        statements(body, block).into_iter().try_for_each(|op| self.op(op))?;
        let end = body.cast::<Yield>(body.last_op(block)?)?;
        end.values(body).iter().try_for_each(|&value| self.need_whole(value))
    }

    fn op(&mut self, op: Op) -> Option<()> {
        let (body, facts) = (self.body, self.facts);
        if !body.regions(op).is_empty() {
            return self.nested(op);
        }
        let is_shared = body.operands(op).iter().all(|&operand| self.plan.form(operand) == Form::Shared);
        let access = facts.access(body, op).filter(|access| !is_shared || access.writes());
        if let Some(access) = access {
            return self.access(&access);
        }
        (!self.is_masked || facts.can_speculate(body, op)).then_some(())?;
        if is_shared {
            self.charge(1.0, 0.25);
        } else if let Some(step) = self.step_of(op) {
            self.plan.forms.insert(body.result(op, 0), if step == 0 { Form::Scalars } else { Form::Stepping(step) });
        } else {
            let (cost, form) = (costs::of_scalar(body, facts, op), self.as_vectors(op));
            self.charge(cost, if form.is_some() { 0.0 } else { cost });
            if form.is_none() {
                body.operands(op).iter().for_each(|&operand| self.need_scalars(operand));
            }
            self.plan.forms.extend(body.results(op).map(|result| (result, form.map_or(Form::Scalars, Form::Vector))));
        }
        Some(())
    }

    /// By how much the op's result grows from lane to lane, if that is a constant.
    fn step_of(&self, op: Op) -> Option<i64> {
        let (body, counted) = (self.body, self.plan.counted);
        let is_regular = |&value: &Value| matches!(self.plan.form(value), Form::Shared | Form::Stepping(_));
        let result = body.results(op).next().filter(|_| body.operands(op).iter().all(is_regular))?;
        let sum = self.facts.linear(body, result);
        (sum.factor_of(result) == 0).then(|| sum.factor_of(counted.variable) * counted.step)
    }

    /// Plans the op as one on vectors, if it can be one.
    fn as_vectors(&mut self, op: Op) -> Option<Width> {
        let (body, facts, ctx) = (self.body, self.facts, self.facts.ctx);
        let result = body
            .results(op)
            .next()
            .filter(|result| body.results(op).len() == 1 && !self.addressing.contains(result))?;
        let whole = lane_bits(ctx, body.type_of(result))?;
        body.operands(op).iter().try_for_each(|&operand| lane_bits(ctx, body.type_of(operand)).map(drop))?;
        let width_of = |value| if let Form::Vector(width) = self.plan.form(value) { Some(width) } else { None };
        let (conditions, operands) = body.operands(op).split_at(body.is::<Select>(op).into());
        let given = lane_bits(ctx, body.type_of(operands[0]))?;
        if costs::is_resize(body, op) {
            (self.plan.form(operands[0]) != Form::Scalars).then_some(())?;
            let width = widths::of_resize(body, facts, op, width_of(operands[0]).unwrap_or(Width::signed(given)));
            self.need_vector(operands[0], width.bits);
            return Some(width);
        }
        let is_integer = int_bits(ctx, body.type_of(operands[0])).is_some();
        let widest = operands.iter().filter_map(|&operand| width_of(operand)).map(|width| width.bits).max();
        let width =
            if is_integer { widths::of_arithmetic(body, facts, op, operands, widest) } else { Width::signed(given) };
        let is_conversion = body.type_of(result) != body.type_of(operands[0]);
        let cost = costs::of_register(body, facts, op, if is_integer { width.bits } else { given.max(whole) })?;
        (self.approximates || !functions::has_formula(body, op)).then_some(())?;
        conditions.iter().for_each(|&condition| self.need_vector(condition, 1));
        operands.iter().for_each(|&operand| self.need_vector(operand, width.bits));
        self.charge_vectors(cost, if is_conversion { width.bits.max(whole) } else { width.bits });
        self.plan.widths.insert(op, width);
        Some(if is_conversion { Width::signed(whole) } else { width })
    }

    fn access(&mut self, access: &Access) -> Option<()> {
        let (body, facts, ctx) = (self.body, self.facts, self.facts.ctx);
        let value = access.stored.unwrap_or_else(|| body.result(access.op, 0));
        let step = |&index: &Value| match self.plan.form(index) {
            Form::Shared => Some(0),
            Form::Stepping(step) => Some(step),
            _ => None,
        };
        let steps: Option<Vec<i64>> = access.indices(body).iter().map(step).collect();
        let has_rows = memref::ranked(ctx, body, access.memref).strided(ctx)?.strides.last() == Some(&1);
        let stride =
            steps.and_then(|steps| access.distance(ctx, body, steps)).filter(|_| has_rows && access.span.is_none());
        let must_mask = self.is_masked && !facts.can_speculate(body, access.op);
        let is_whole = |&stride: &i64| match stride {
            1 => must_mask || access.writes() || !self.addressing.contains(&value),
            -1 => !must_mask,
            _ => {
                (2..=LONGEST_STRIDE).contains(&stride)
                    && !must_mask
                    && !access.writes()
                    && !self.addressing.contains(&value)
            }
        };
        let bits = lane_bits(ctx, body.type_of(value)).filter(|&bits| bits >= 8);
        let whole = stride.filter(is_whole).zip(bits);
        self.charge(1.0, 0.0);
        let Some((stride, bits)) = whole else {
            (!must_mask).then_some(())?;
            body.operands(access.op).iter().for_each(|&operand| self.need_scalars(operand));
            self.charge(0.0, 1.0);
            let innermost = body.ancestors(access.op).find_map(|op| Counted::of(ctx, body, op))?;
            self.plan.gathers |= innermost.is_leaf(body);
            self.plan.patterns.insert(access.op, Pattern::Scattered);
            self.plan.forms.extend(body.results(access.op).map(|result| (result, Form::Scalars)));
            return Some(());
        };
        self.narrowest = self.narrowest.min(bits);
        self.charge_vectors(if stride == 1 { 1.0 } else { 2.5 * stride.abs() as f32 }, bits);
        if must_mask {
            self.charge(0.0, costs::MASKED_LANE);
            self.plan.masked.insert(access.op);
        }
        match access.stored {
            Some(stored) => self.need_vector(stored, bits),
            None => _ = self.plan.forms.insert(value, Form::Vector(Width::signed(bits))),
        }
        self.plan.patterns.insert(access.op, Pattern::Strided(stride));
        Some(())
    }

    /// An inner loop with the same bounds in all lanes, or a conditional.
    fn nested(&mut self, op: Op) -> Option<()> {
        let (body, outer) = (self.body, (self.weight, self.is_masked));
        let is_shared = |values: &[Value]| values.iter().all(|&value| self.plan.form(value) == Form::Shared);
        if let Some(inner) = Counted::of(self.facts.ctx, body, op) {
            (is_shared(&body.operands(op)[..3]) && !self.is_masked).then_some(())?;
            inner.inits(body).into_iter().try_for_each(|init| self.need_whole(init))?;
            self.merged(&inner.carried(body))?;
            self.weight *= INNER_WEIGHT;
            self.charge(1.0, 0.2);
        } else {
            let condition = body.cast::<If>(op)?.condition(body);
            if !is_shared(&[condition]) {
                self.need_vector(condition, 1);
                self.is_masked = true;
                self.charge(costs::BRANCH, 0.0);
                let bits = self.widest;
                self.charge_vectors(2.0 * body.results(op).len() as f32 + 1.0, bits);
            }
        }
        let before = self.scalar_cost;
        body.regions(op)
            .iter()
            .filter_map(|&region| body.entry_block(region))
            .try_for_each(|block| self.block(block))?;
        if self.is_masked && !outer.1 {
            // Scalar code runs only one of the arms.
            self.scalar_cost -= (self.scalar_cost - before) / 2.0;
        }
        (self.weight, self.is_masked) = outer;
        self.merged(&body.results(op).collect::<Vec<_>>())
    }
}
