//! Estimates of how long loops run, counted in ops.

use terrace_dialects::arith::MulI;
use terrace_dialects::math;
use terrace_dialects::scf::{For, Parallel};
use terrace_ir::interfaces::Call;
use terrace_ir::{Body, Op, Value};

use super::Facts;
use crate::loops::counted::is_loop;

/// What a call, or a function of the C library, is taken to cost.
const CALL: u64 = 40;

impl Facts<'_> {
    /// How often the op's regions run each time it does.
    pub fn trips(&self, body: &Body, op: Op) -> u64 {
        if let Some(op) = body.cast::<For>(op) {
            self.trips_between(body, [op.lower(body), op.upper(body), op.step(body)])
        } else if let Some(op) = body.cast::<Parallel>(op) {
            let trips =
                |dim| self.trips_between(body, [op.lower(body), op.upper(body), op.steps(body)].map(|all| all[dim]));
            (0..op.lower(body).len()).map(trips).fold(1, u64::saturating_mul)
        } else if is_loop(body, op) {
            self.program.typical_size
        } else {
            1
        }
    }

    fn trips_between(&self, body: &Body, [lower, upper, step]: [Value; 3]) -> u64 {
        let distance = self.linear(body, upper).plus(&self.linear(body, lower), -1);
        let mut longest = self.range_of_sum(body, &distance).high.clamp(0, u64::MAX.into()) as u64;
        if distance.as_number().is_none() {
            let is_area = distance.leaves().any(|leaf| body.defined_by::<MulI>(leaf).is_some());
            longest = longest.min(self.program.typical_size.saturating_pow(1 + u32::from(is_area)));
        }
        longest.div_ceil(self.number(body, step).unwrap_or(1).max(1) as u64)
    }

    /// The ops that one run of this op takes.
    pub fn work(&self, body: &Body, op: Op) -> u64 {
        if body.regions(op).is_empty() {
            let is_call =
                body.def(op).interface::<Call>().is_some() || std::ptr::eq(body.def(op).dialect, &math::DIALECT);
            return if is_call { CALL } else { 1 };
        }
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let once = blocks.flat_map(|block| body.ops(block)).map(|op| self.work(body, op)).fold(0, u64::saturating_add);
        once.saturating_mul(self.trips(body, op))
    }

    /// How often the op runs in one call of its function.
    pub fn repetitions(&self, body: &Body, op: Op) -> u64 {
        let has_branches =
            |&ancestor: &Op| body.regions(ancestor).iter().any(|&region| body.blocks(region).nth(1).is_some());
        let around = body.ancestors(op).skip(1);
        let trips = around.map(|op| if has_branches(&op) { self.program.typical_size } else { self.trips(body, op) });
        trips.fold(1, u64::saturating_mul)
    }
}
