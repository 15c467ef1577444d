//! What a region needs from outside, for passes that move it to a function of its own.

use rustc_hash::FxHashSet;
use terrace_ir::{Body, Region, Value};

/// The values from outside the region that it uses, in the order of their first uses. An op's own operands count after
/// those inside it.
pub(super) fn free_values(body: &Body, region: Region) -> Vec<Value> {
    fn gather(body: &Body, region: Region, known: &mut FxHashSet<Value>, used: &mut Vec<Value>) {
        for block in body.blocks(region) {
            known.extend(body.arguments(block));
            for op in body.ops(block) {
                body.regions(op).iter().for_each(|&inner| gather(body, inner, known, used));
                known.extend(body.results(op));
                used.extend(body.operands(op));
            }
        }
    }
    let (mut known, mut used) = (FxHashSet::default(), Vec::new());
    gather(body, region, &mut known, &mut used);
    used.retain(|&value| known.insert(value));
    used
}
