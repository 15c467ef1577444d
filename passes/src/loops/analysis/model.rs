//! What is known about integer values, as linear constraints.

use rustc_hash::FxHashMap;
use terrace_dialects::arith::{DivUI, MaxSI, MinSI, RemUI, ShRUI};
use terrace_dialects::scf::For;
use terrace_ir::{Body, Op, Value};

use super::{Facts, Linear};
use crate::analysis::constraints::{Constraints, Row, is_contradictory};

/// Past this many values, those further from the question may be any number.
const MOST_EXPLAINED: usize = 20;

/// The end of a range that lies further out says nothing useful, and could overflow.
const FARTHEST_END: i128 = 1 << 32;

/// Which of two iterations a value belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    First,
    Second,
}

/// A constraint that overflows is left out, which can only hide a contradiction.
pub(super) struct Model<'a> {
    facts: &'a Facts<'a>,
    body: &'a Body,
    /// A value from inside this op has a variable for each side, and any other one for both.
    scope: Option<Op>,
    rows: FxHashMap<(Value, Side), Row>,
    /// In the order in which they came up.
    values: Vec<(Value, Side)>,
    variables: usize,
    constraints: Constraints,
}

impl<'a> Model<'a> {
    pub fn new(facts: &'a Facts<'a>, body: &'a Body, scope: Option<Op>) -> Self {
        Self {
            facts,
            body,
            scope,
            rows: FxHashMap::default(),
            values: Vec::new(),
            variables: 0,
            constraints: Vec::new(),
        }
    }

    pub fn row(&mut self, sum: &Linear, side: Side) -> Option<Row> {
        let constant = Row::default().plus(sum.constant)?;
        sum.terms.iter().try_fold(constant, |row, &(value, factor)| row.combine(1, &self.leaf(value, side), factor))
    }

    /// `second - first`, each on its side.
    pub fn difference(&mut self, first: &Linear, second: &Linear) -> Option<Row> {
        self.row(second, Side::Second)?.combine(1, &self.row(first, Side::First)?, -1)
    }

    pub fn require_natural(&mut self, row: Option<Row>) {
        self.constraints.extend(row.map(|row| (row, false)));
    }

    pub fn require_zero(&mut self, row: Option<Row>) {
        self.constraints.extend(row.map(|row| (row, true)));
    }

    pub fn has_no_solution(mut self) -> bool {
        for index in 0..MOST_EXPLAINED {
            let Some(&(value, side)) = self.values.get(index) else { break };
            let row = self.rows[&(value, side)].clone();
            let range = self.facts.range(self.body, value);
            let near = |end: i128| (end.unsigned_abs() <= FARTHEST_END as u128).then_some(end as i64);
            self.require_natural(near(range.low).and_then(|low| row.plus(-low)));
            self.require_natural(near(range.high).and_then(|high| row.times(-1)?.plus(high)));
            self.explain(value, &row, side);
        }
        is_contradictory(self.constraints)
    }

    fn fresh(&mut self) -> Row {
        self.variables += 1;
        Row::variable(self.variables - 1)
    }

    fn leaf(&mut self, value: Value, side: Side) -> Row {
        let is_own = self.scope.is_some_and(|scope| self.body.is_defined_inside(value, scope));
        let side = if is_own { side } else { Side::First };
        if let Some(known) = self.rows.get(&(value, side)) {
            return known.clone();
        }
        let row = self.fresh();
        self.rows.insert((value, side), row.clone());
        self.values.push((value, side));
        row
    }

    /// `value - row`.
    fn excess(&mut self, value: Value, row: &Row, side: Side) -> Option<Row> {
        self.row(&self.facts.linear(self.body, value), side)?.combine(1, row, -1)
    }

    /// Adds what the value's definition says of it.
    fn explain(&mut self, value: Value, row: &Row, side: Side) -> Option<()> {
        let (facts, body) = (self.facts, self.body);
        let Some(op) = body.defining_op(value) else { return self.explain_variable(value, row, side) };
        let &[x, y] = body.operands(op) else { return None };
        if body.is::<MinSI>(op) || body.is::<MaxSI>(op) {
            for operand in [x, y] {
                let excess = self.excess(operand, row, side)?.times(if body.is::<MinSI>(op) { 1 } else { -1 });
                self.require_natural(excess);
            }
            return Some(());
        }
        let number = facts.number(body, y).filter(|&number| number > 0 && facts.range(body, x).is_natural())?;
        let divisor = if body.is::<ShRUI>(op) { (number < 32).then(|| 1 << number)? } else { number };
        if body.is::<RemUI>(op) {
            let multiple = self.excess(x, row, side)?.combine(1, &self.fresh(), -divisor);
            self.require_zero(multiple);
        } else if body.is::<DivUI>(op) || body.is::<ShRUI>(op) {
            let remainder = self.excess(x, &row.times(divisor)?, side)?;
            self.require_natural(remainder.times(-1)?.plus(divisor - 1));
            self.require_natural(Some(remainder));
        }
        Some(())
    }

    fn explain_variable(&mut self, value: Value, row: &Row, side: Side) -> Option<()> {
        let (facts, body) = (self.facts, self.body);
        let op = body.cast::<For>(body.block_op(body.defining_block(value)?)?)?;
        (op.induction_variable(body) == value && !op.is_unsigned(facts.ctx, body)).then_some(())?;
        let room = self.excess(op.upper(body), row, side).and_then(|room| room.plus(-1));
        self.require_natural(room);
        let distance = self.excess(op.lower(body), row, side)?.times(-1)?;
        if let Some(step @ 2..) = facts.number(body, op.step(body)) {
            let steps = distance.combine(1, &self.fresh(), -step);
            self.require_zero(steps);
        }
        self.require_natural(Some(distance));
        Some(())
    }
}

impl Facts<'_> {
    /// Whether the sum is known never to be negative.
    pub fn is_natural(&self, body: &Body, sum: &Linear) -> bool {
        self.range_of_sum(body, sum).is_natural() || {
            let mut model = Model::new(self, body, None);
            let negative = model.row(sum, Side::First).and_then(|row| row.times(-1)?.plus(-1));
            model.require_natural(negative);
            model.has_no_solution()
        }
    }

    /// Whether `0 <= sum < limit` is known.
    pub fn is_below(&self, body: &Body, sum: &Linear, limit: &Linear) -> bool {
        self.is_natural(body, sum) && self.is_natural(body, &limit.plus(sum, -1).plus(&Linear::number(1), -1))
    }
}
