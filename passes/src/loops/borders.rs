//! Splitting a loop's range where its behaviour changes, so that the long part is regular.

use terrace_dialects::arith::{
    AddI, CmpI, CmpIPredicate, Constant, MaxSI, MaxUI, MinSI, MinUI, Overflow, Select, SubI,
};
use terrace_dialects::scf::If;
use terrace_ir::{Builder, InsertPoint, Value, ValueMap};

use super::analysis::{Facts, Range, as_index, int_bits};
use super::border_tests::{NEAR_BORDER, Outcome, Tests};
use super::counted::{Counted, copy_op, forget_promises, plus};
use super::normalize::narrowed;

/// Each test adds ops before the loop.
const MOST_TESTS: usize = 40;

/// Builds how many of `first`, `first + 1` and so on are below `limit`, or also equal to it. It may be too few only if
/// `includes_limit`, and only when all 2^64 numbers are.
fn count_below(b: &mut Builder<'_>, first: Value, limit: Value, includes_limit: bool) -> Value {
    let has_any = CmpI::emit(b, first, limit, if includes_limit { CmpIPredicate::Sle } else { CmpIPredicate::Slt });
    let (distance, zero) = (SubI::emit(b, limit, first), Constant::index(b, 0));
    let count = plus(b, distance, includes_limit.into());
    Select::emit(b, has_any, count, zero)
}

/// Gives the iterations near the borders loops of their own, and takes clamps and tests of the borders out of the rest.
pub(super) fn peel_borders(b: &mut Builder<'_>, facts: &Facts<'_>, leaf: Counted) -> Option<()> {
    let tests = Tests::of(b, facts, leaf);
    let is_irregular =
        facts.accesses(b, leaf.op).iter().flat_map(|access| &access.subscripts).any(|sum| sum.slope(b, leaf).is_none())
            || leaf.ops(b).into_iter().any(|op| b.is::<If>(op));
    let can_peel = leaf.step == 1 && (1..=MOST_TESTS).contains(&tests.all.len());
    (can_peel && is_irregular && facts.trips(b, leaf.op) > NEAR_BORDER as u64).then_some(())?;

    // Each counter as it would be in the first iteration, were that in the interior.
    b.move_before(leaf.op);
    let (lower, upper, mut first) = (leaf.lower(b), leaf.upper(b), ValueMap::default());
    first.insert(leaf.variable, lower);
    for &op in &tests.steps {
        match tests.all.iter().find(|test| test.op == op) {
            Some(test) => {
                let counter = first.get_or_same(test.counter);
                let value = if test.outcome == Outcome::Excess { SubI::emit(b, counter, test.limit) } else { counter };
                first.insert(b.result(op, 0), value);
            }
            None => {
                let copy = copy_op(b, op, &mut first);
                forget_promises(b, copy);
            }
        }
    }
    let (zero, trips) = (Constant::index(b, 0), count_below(b, lower, upper, false));
    let (mut skipped, mut regular, mut starts) = (zero, trips, Vec::new());
    for test in &tests.all {
        let (start, limit) = (as_index(b, first.get_or_same(test.counter)), as_index(b, test.limit));
        let largest = Range::of_type(int_bits(b.ctx, b.type_of(test.counter)).unwrap_or(64), true).high;
        let mut ends = vec![(Constant::index(b, largest as i64), false)];
        if test.is_above {
            // Stopping short of the largest number makes the count exact.
            let too_low = count_below(b, start, limit, test.is_strict);
            skipped = MaxUI::emit(b, skipped, too_low);
            let can_pass = CmpI::emit(b, limit, ends[0].0, CmpIPredicate::Slt);
            regular = Select::emit(b, can_pass, regular, zero);
        } else {
            ends.push((limit, !test.is_strict));
        }
        if test.outcome == Outcome::Excess {
            // Should this wrap around, it is below the limit, and the interior is empty.
            ends.push((AddI::emit(b, limit, limit), false));
        }
        for (end, is_included) in ends {
            let count = count_below(b, start, end, is_included);
            regular = MinUI::emit(b, regular, count);
        }
        if test.is_unsigned {
            // Where both are not negative, the signed order is the unsigned one.
            let (negative, is_natural) =
                (count_below(b, start, zero, false), CmpI::emit(b, limit, zero, CmpIPredicate::Sge));
            (skipped, regular) = (MaxUI::emit(b, skipped, negative), Select::emit(b, is_natural, regular, zero));
        }
        starts.push(start);
    }
    let skipped = MinUI::emit(b, skipped, regular);
    let [begin, end] = [skipped, regular].map(|count| AddI::emit(b, lower, count));
    // These change nothing where a loop runs, but keep its bounds visible to the analyses.
    let (begin, end) = (MaxSI::emit(b, begin, lower), MinSI::emit(b, end, upper));

    b.move_after(leaf.op);
    let after = leaf.copy(b, &mut ValueMap::default());
    b.results(leaf.op).zip(b.results(after.op)).for_each(|(old, new)| b.replace_all_uses(old, new));
    b.move_before(after.op);
    let resumed = MaxSI::emit(b, end, lower);
    after.resume_after(b, leaf, resumed);
    leaf.split(b, begin, begin);
    b.set_operand(leaf.op, 1, end);

    b.point = InsertPoint::start(b, leaf.block);
    let passed = SubI::emit(b, leaf.variable, lower);
    let mut replacements = Vec::new();
    for (test, start) in tests.all.iter().zip(starts) {
        let (ty, mut exact) = (b.type_of(test.counter), test.counter);
        if int_bits(b.ctx, ty) < Some(64) {
            let wide = AddI::emit(b, start, passed);
            exact = narrowed(b, wide, ty);
            replacements.push((test.counter, exact));
        }
        let value = match test.outcome {
            Outcome::Truth(holds) => Constant::bool(b, holds),
            Outcome::Counter => exact,
            Outcome::Excess => b.at(InsertPoint::Before(test.op), |b| {
                let (ctx, excess) = (b.ctx, SubI::build(b, exact, test.limit));
                excess.set_overflow_flags(ctx, b, Overflow::NSW);
                excess.result(b)
            }),
        };
        replacements.push((b.result(test.op, 0), value));
    }
    // A later clamp stands for an earlier one, which must be replaced after it.
    replacements.into_iter().rev().for_each(|(old, new)| b.replace_all_uses(old, new));
    Some(())
}

/// Where a loop stores along a row and also reads one fixed element of it, splits it after that element. Then neither
/// part has a store that a later iteration reads.
pub(super) fn split_at_crossing(b: &mut Builder<'_>, facts: &Facts<'_>, leaf: Counted) -> Option<()> {
    let accesses = facts.accesses(b, leaf.op);
    let fixed = accesses
        .iter()
        .filter(|load| !load.writes() && load.subscripts.iter().all(|sum| sum.slope(b, leaf) == Some(0)));
    let pairs = fixed.flat_map(|load| accesses.iter().map(move |store| [store, load]));
    let mut crossings = pairs.filter(|&pair| facts.is_carried(b, pair, leaf, None)).map(|[store, load]| {
        let (moving, fixed) = store.subscripts.last().zip(load.subscripts.last())?;
        let mut crossing = fixed.plus(moving, -1);
        crossing.add_term(leaf.variable, 1);
        (leaf.step == 1 && moving.slope(b, leaf) == Some(1)).then_some(crossing)
    });
    let crossing = crossings.next()??;
    crossings.all(|other| other.as_ref() == Some(&crossing)).then_some(())?;
    b.move_before(leaf.op);
    let (lower, upper, crossing) = (leaf.lower(b), leaf.upper(b), crossing.emit(b));
    let next = plus(b, crossing, 1);
    let (end, start) = (MinSI::emit(b, upper, next), MaxSI::emit(b, lower, next));
    leaf.split(b, end, start);
    Some(())
}
