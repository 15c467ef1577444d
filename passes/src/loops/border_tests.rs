//! The ops by which a loop treats the borders of its range apart: clamps, comparisons and remainders.

use rustc_hash::FxHashSet;
use terrace_dialects::arith::{self, AddI, AndI, CmpI, CmpIPredicate, IndexCast, MaxSI, MaxUI, MinSI, MinUI, SubI};
use terrace_dialects::scf::If;
use terrace_ir::{Body, Op, Value};

use super::analysis::{Facts, int_bits};
use super::counted::Counted;

/// A comparison with a constant up to this is taken to be about the near border, and any other about the far one.
pub(super) const NEAR_BORDER: i64 = 16;

/// An op that compares a value that counts up with the loop, with one that stands still.
pub(super) struct Test {
    pub op: Op,
    pub counter: Value,
    pub limit: Value,
    /// Whether the counter is above the limit in the interior, or below it.
    pub is_above: bool,
    /// Whether the interior leaves out the iteration in which they are equal.
    pub is_strict: bool,
    pub is_unsigned: bool,
    pub outcome: Outcome,
}

/// What a test's op gives in the interior.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Truth(bool),
    /// That of a minimum, a maximum or a remainder.
    Counter,
    /// The counter less the limit: the remainder of a counter that is below twice the limit.
    Excess,
}

/// The loop's tests, and the ops that compute their counters.
#[derive(Default)]
pub(super) struct Tests {
    pub all: Vec<Test>,
    /// Values that grow by one in each iteration of the interior, modulo their width.
    counters: FxHashSet<Value>,
    pub steps: Vec<Op>,
}

/// Whether the work is done where the condition holds.
fn guards_work(body: &Body, condition: Value) -> bool {
    let is_branch = |op| body.is::<If>(op);
    body.users(condition)
        .any(|user| is_branch(user) || (body.is::<AndI>(user) && body.users(body.result(user, 0)).any(is_branch)))
}

impl Tests {
    pub fn of(body: &Body, facts: &Facts<'_>, leaf: Counted) -> Self {
        let mut tests = Self::default();
        tests.counters.insert(leaf.variable);
        for op in body.nested_ops(leaf.op).into_iter().filter(|&op| body.results(op).len() == 1) {
            let result = body.result(op, 0);
            if int_bits(facts.ctx, body.type_of(result)).is_none() {
                continue;
            }
            let counts = |value| tests.counters.contains(&value);
            let stands = |value| !leaf.defines(body, value);
            let is_step = match *body.operands(op) {
                [x] => {
                    let is_cast = body.is::<IndexCast>(op) || body.is::<arith::TruncI>(op);
                    let narrows =
                        is_cast && int_bits(facts.ctx, body.type_of(x)) >= int_bits(facts.ctx, body.type_of(result));
                    counts(x) && (narrows || facts.linear(body, result).slope(body, leaf) == Some(1))
                }
                [x, y] if body.is::<AddI>(op) => (counts(x) && stands(y)) || (stands(x) && counts(y)),
                [x, y] if body.is::<SubI>(op) => counts(x) && stands(y),
                [x, y] => {
                    let order = [(x, y), (y, x)].into_iter().find(|&(x, y)| counts(x) && stands(y));
                    let test = order.and_then(|(counter, limit)| Test::of(body, facts, leaf, op, counter, limit));
                    let is_clamp = test.as_ref().is_some_and(|test| !matches!(test.outcome, Outcome::Truth(_)));
                    tests.all.extend(test);
                    is_clamp
                }
                _ => false,
            };
            if is_step {
                tests.counters.insert(result);
                tests.steps.push(op);
            }
        }
        tests
    }
}

impl Test {
    fn of(body: &Body, facts: &Facts<'_>, leaf: Counted, op: Op, counter: Value, limit: Value) -> Option<Self> {
        use CmpIPredicate::*;
        use std::cmp::Ordering::{Equal, Greater, Less};
        int_bits(facts.ctx, body.type_of(counter)).filter(|&bits| bits >= 32)?;
        let clamp = |is_above, is_unsigned| Self {
            op,
            counter,
            limit,
            is_above,
            is_strict: false,
            is_unsigned,
            outcome: Outcome::Counter,
        };
        if body.is::<arith::RemSI>(op) || body.is::<arith::RemUI>(op) {
            // A row that wraps around is about as long as the loop. Its length is added where an offset is negative.
            let (length, position) = (facts.linear(body, limit), facts.linear(body, counter));
            let is_row =
                length.as_number().is_none_or(|length| length.unsigned_abs() >= facts.trips(body, leaf.op) / 2);
            let is_beyond = match length.as_number() {
                Some(length) => position.constant >= length / 2,
                None => length.terms.iter().all(|&(value, factor)| position.factor_of(value) == factor),
            };
            let outcome = if is_beyond { Outcome::Excess } else { Outcome::Counter };
            return (is_row && body.operand(op, 0) == counter).then(|| Self {
                is_strict: !is_beyond,
                outcome,
                ..clamp(is_beyond, true)
            });
        }
        let Some(compare) = body.cast::<CmpI>(op) else {
            let is_above = body.is::<MaxSI>(op) || body.is::<MaxUI>(op);
            let is_unsigned = body.is::<MinUI>(op) || body.is::<MaxUI>(op);
            return (is_above || is_unsigned || body.is::<MinSI>(op)).then(|| clamp(is_above, is_unsigned));
        };
        let predicate = compare.predicate(facts.ctx, body);
        let predicate = if compare.lhs(body) == counter { predicate } else { predicate.swapped() };
        let is_above = match facts.number(body, limit) {
            Some(number) => number <= NEAR_BORDER,
            None => matches!(predicate, Sgt | Sge | Ugt | Uge) && guards_work(body, compare.result(body)),
        };
        let outcome = predicate.accepts(if is_above { Greater } else { Less });
        let is_unsigned = matches!(predicate, Ult | Ule | Ugt | Uge);
        Some(Self {
            is_strict: predicate.accepts(Equal) != outcome,
            outcome: Outcome::Truth(outcome),
            ..clamp(is_above, is_unsigned)
        })
    }
}
