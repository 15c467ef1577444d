//! `--reconcile-unrealized-casts`: removes the casts that partial conversions leave, where they cancel out.

use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::{Body, Op};

use crate::{PassDef, Values, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "reconcile-unrealized-casts",
    doc: "Removes chains of casts that end in the types they start from",
    options: &[],
    create: |_, _| {
        pass(|_, body| {
            let casts = body.ops_created_from(0).filter(|&op| body.is::<UnrealizedCast>(op)).collect();
            reconcile(body, casts);
            Ok(())
        })
    },
};

/// A longer chain than this is a cycle in a graph region; each conversion adds at most two links.
const MAX_CHAIN: usize = 256;

/// The cast whose results are exactly this one's inputs.
fn source_cast(body: &Body, cast: Op) -> Option<Op> {
    let inputs = body.operands(cast);
    let source = body.defined_by::<UnrealizedCast>(*inputs.first()?)?;
    source.outputs(body).eq(inputs.iter().copied()).then_some(source.0)
}

/// Bypasses those of the casts that undo earlier ones, and erases the casts that are then unused.
pub(crate) fn reconcile(body: &mut Body, mut casts: Vec<Op>) {
    for &cast in &casts {
        let wanted = body.result_types(cast);
        let mut chain = std::iter::successors(Some(cast), |&link| source_cast(body, link)).take(MAX_CHAIN);
        if let Some(first) = chain.find(|&link| body.types_of(body.operands(link)) == wanted) {
            for (result, original) in body.results(cast).zip(Values::from_slice(body.operands(first))) {
                body.replace_all_uses(result, original);
            }
        }
    }
    while let Some(cast) = casts.pop() {
        if body.is_live(cast) && !body.is_used(cast) {
            casts.extend(
                body.operands(cast).iter().filter_map(|&input| body.defined_by::<UnrealizedCast>(input)).map(Op::from),
            );
            body.erase(cast);
        }
    }
}
