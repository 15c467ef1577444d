//! Numbering the points of a loop, and building tight loops over a range of those numbers.

use terrace_dialects::arith::{AddI, CmpI, CmpIPredicate, Constant, DivUI, MaxSI, MinSI, MulI, RemUI, Select, SubI};
use terrace_dialects::scf::{Axis, For, Parallel, While};
use terrace_ir::{Builder, Value};

use super::cost;
use crate::Values;
use crate::transforms::parallel_loops::{by_dimension, loop_nest};

/// With this many parts to hand out, threads stay evenly busy.
const ENOUGH_PARTS: u64 = 256;
/// Inner dimensions that take no more ops than this are never divided.
const SMALL_PART: u64 = 256;

/// A dimension whose points are numbered from zero.
#[derive(Clone, Copy)]
struct Dimension {
    lower: Value,
    step: Value,
    count: Value,
}

/// A loop's leading dimensions, numbered in row-major order, and the others, which keep their bounds.
pub(super) struct Grid {
    numbered: Vec<Dimension>,
    inner: Vec<[Value; 3]>,
    /// How many numbers there are.
    pub count: Value,
}

/// How many leading dimensions to number. The fewer, the more loops keep bounds that a back end can unroll.
fn numbered_rank(b: &Builder<'_>, op: Parallel, axes: &[Axis]) -> usize {
    let counts: Vec<Option<u64>> = axes.iter().map(|axis| axis.trip_count(b.ctx, b)).collect();
    let work = cost::of_regions(b.ctx, b, op.0);
    let is_enough = |&rank: &usize| {
        let parts = counts[..rank].iter().flatten().fold(1, |product: u64, &count| product.saturating_mul(count));
        let part = work.and_then(|work| counts[rank..].iter().try_fold(work, |work, &count| work.checked_mul(count?)));
        parts >= ENOUGH_PARTS || part.is_some_and(|ops| ops <= SMALL_PART)
    };
    (1..axes.len()).find(is_enough).unwrap_or(axes.len())
}

fn point_count(b: &mut Builder<'_>, axis: Axis, [lower, upper, step]: [Value; 3]) -> Value {
    if let Some(count) = axis.trip_count(b.ctx, b) {
        return Constant::index(b, count as i64);
    }
    // The distance between the bounds may not fit a signed number, and one step more may not fit at all.
    let (zero, mut count) = (Constant::index(b, 0), SubI::emit(b, upper, lower));
    if b.constant_int(b.ctx, step) != Some(1) {
        let one = Constant::index(b, 1);
        let last = SubI::emit(b, count, one);
        // A range without points may have any step.
        let stride = if b.constant(b.ctx, step).is_some() { step } else { MaxSI::emit(b, step, one) };
        let steps = DivUI::emit(b, last, stride);
        count = AddI::emit(b, steps, one);
    }
    let has_points = CmpI::emit(b, lower, upper, CmpIPredicate::Slt);
    Select::emit(b, has_points, count, zero)
}

impl Dimension {
    /// The induction variable at the point with this number.
    fn at(self, b: &mut Builder<'_>, number: Value) -> Value {
        let offset =
            if b.constant_int(b.ctx, self.step) == Some(1) { number } else { MulI::emit(b, number, self.step) };
        if b.constant_int(b.ctx, self.lower) == Some(0) { offset } else { AddI::emit(b, self.lower, offset) }
    }
}

impl Grid {
    /// Builds the ops that count the points.
    pub fn new(b: &mut Builder<'_>, op: Parallel) -> Self {
        let (axes, mut bounds) = (op.axes(b), by_dimension([op.lower(b), op.upper(b), op.steps(b)]));
        let inner = bounds.split_off(numbered_rank(b, op, &axes));
        let dimension = |(axis, bounds @ [lower, _, step]): (Axis, [Value; 3])| Dimension {
            lower,
            step,
            count: point_count(b, axis, bounds),
        };
        let numbered: Vec<Dimension> = axes.into_iter().zip(bounds).map(dimension).collect();
        let count = numbered[1..].iter().fold(numbered[0].count, |product, next| MulI::emit(b, product, next.count));
        Self { numbered, inner, count }
    }

    /// Builds loops over the points numbered `begin..end`, of which the whole grid must have some. `fill` gets the
    /// induction variables and the carried values, and returns the next ones. Returns the last of them.
    pub fn visit(
        &self,
        b: &mut Builder<'_>,
        begin: Value,
        end: Value,
        inits: &[Value],
        fill: impl FnOnce(&mut Builder<'_>, &[Value], &[Value]) -> Values,
    ) -> Values {
        let rank = self.numbered.len();
        if rank == 1 {
            return self.visit_row(b, &[], [begin, end], inits, fill);
        }
        // Only the first point is found by division. From there the numbers count up like an odometer.
        let (mut state, mut rest) = (Values::new(), begin);
        for dimension in self.numbered[1..].iter().rev() {
            state.insert(0, RemUI::emit(b, rest, dimension.count));
            rest = DivUI::emit(b, rest, dimension.count);
        }
        state.insert(0, rest);
        state.push(SubI::emit(b, end, begin));
        state.extend_from_slice(inits);
        let zero = Constant::index(b, 0);
        let rows = While::define(
            b,
            &b.types_of(&state),
            &state,
            |b, state| (CmpI::emit(b, state[rank], zero, CmpIPredicate::Sgt), Values::from_slice(state)),
            |b, state| {
                let (row, first, left, carried) =
                    (&state[..rank - 1], state[rank - 1], state[rank], &state[rank + 1..]);
                let room = SubI::emit(b, self.numbered[rank - 1].count, first);
                let length = MinSI::emit(b, room, left);
                let stop = AddI::emit(b, first, length);
                let carried = self.visit_row(b, row, [first, stop], carried, fill);
                let mut next = self.next_row(b, row, zero);
                next.extend([zero, SubI::emit(b, left, length)].into_iter().chain(carried));
                next
            },
        );
        rows.results(b).skip(rank + 1).collect()
    }

    /// Loops over a part of the last numbered dimension, at the given numbers in those before it.
    fn visit_row(
        &self,
        b: &mut Builder<'_>,
        row: &[Value],
        [first, stop]: [Value; 2],
        inits: &[Value],
        fill: impl FnOnce(&mut Builder<'_>, &[Value], &[Value]) -> Values,
    ) -> Values {
        let mut point: Values =
            self.numbered.iter().zip(row).map(|(dimension, &number)| dimension.at(b, number)).collect();
        let one = Constant::index(b, 1);
        let numbers = For::define(b, [first, stop, one], inits, |b, number, carried| {
            point.push(self.numbered[row.len()].at(b, number));
            loop_nest(b, &self.inner, carried, |b, inner, carried| fill(b, &[&point, inner].concat(), carried)).1
        });
        numbers.results(b).collect()
    }

    fn next_row(&self, b: &mut Builder<'_>, row: &[Value], zero: Value) -> Values {
        let (mut next, one) = (Values::from_slice(row), Constant::index(b, 1));
        let mut carry = one;
        for dimension in (1..row.len()).rev() {
            let sum = AddI::emit(b, row[dimension], carry);
            let wraps = CmpI::emit(b, sum, self.numbered[dimension].count, CmpIPredicate::Eq);
            next[dimension] = Select::emit(b, wraps, zero, sum);
            carry = Select::emit(b, wraps, one, zero);
        }
        next[0] = AddI::emit(b, row[0], carry);
        next
    }
}
