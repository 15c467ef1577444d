//! Whether lanes may run in step without seeing each other's memory in another order.

use terrace_dialects::arith::{CmpI, CmpIPredicate, Constant, OrI};
use terrace_ir::{Body, Builder, Value};

use crate::loops::analysis::{Access, Facts, Linear};
use crate::loops::counted::{Counted, plus};
use crate::loops::guard::all_of;

const MOST_CHECKS: usize = 8;

/// Two accesses along rows, whose distance is only known when the loop starts.
#[derive(PartialEq)]
pub(super) struct Check {
    /// The differences of the leading subscripts. If any is not 0, the rows are different ones.
    rows: Vec<Linear>,
    /// How many iterations after one access the other comes to its element.
    lag: Linear,
}

impl Check {
    fn of(body: &Body, counted: Counted, [first, second]: [&Access; 2]) -> Option<Self> {
        let mut dims = first.subscripts.iter().zip(&second.subscripts).map(|(x, y)| {
            x.slope(body, counted)
                .filter(|&slope| y.slope(body, counted) == Some(slope))
                .map(|slope| (slope, x.plus(y, -1)))
        });
        let (slope @ (-1 | 1), gap) = dims.next_back()?? else { return None };
        let rows: Vec<Linear> = dims.map(|dim| dim.filter(|dim| dim.0 == 0).map(|dim| dim.1)).collect::<Option<_>>()?;
        let can_pass = rows.iter().chain([&gap]).any(|difference| difference.as_number().is_none());
        (can_pass && first.view == second.view).then(|| Self { rows, lag: Linear::default().plus(&gap, slope) })
    }

    /// Builds whether all of them pass.
    pub fn emit_all(b: &mut Builder<'_>, checks: &[Self], lanes: i64) -> Option<Value> {
        let passes = |check: &Self| {
            let (lag, zero, others) = (check.lag.emit(b), Constant::index(b, 0), Constant::index(b, lanes - 1));
            let beyond_next = plus(b, lag, -1);
            let is_far = CmpI::emit(b, beyond_next, others, CmpIPredicate::Uge);
            check.rows.iter().fold(is_far, |is_safe, row| {
                let row = row.emit(b);
                let differs = CmpI::emit(b, row, zero, CmpIPredicate::Ne);
                OrI::emit(b, is_safe, differs)
            })
        };
        let all: Vec<Value> = checks.iter().map(passes).collect();
        all_of(b, &all)
    }
}

/// What must be tested before the loop may run in `lanes` lanes. None if it never may.
pub(super) fn checks(body: &Body, facts: &Facts<'_>, counted: Counted, lanes: i64) -> Option<Vec<Check>> {
    let (accesses, mut checks) = (facts.accesses(body, counted.op), Vec::new());
    if !counted.is_leaf(body) {
        return (!facts.carries_any(body, &accesses, counted, Some(lanes))).then_some(checks);
    }
    // All lanes of an op run before any lane of the next, which only upsets a conflict with an op further up.
    for (position, first) in accesses.iter().enumerate() {
        for second in
            accesses[..position].iter().filter(|second| facts.is_carried(body, [first, second], counted, Some(lanes)))
        {
            let check = Check::of(body, counted, [first, second])?;
            if !checks.contains(&check) {
                checks.push(check);
            }
        }
    }
    (checks.len() <= MOST_CHECKS).then_some(checks)
}
