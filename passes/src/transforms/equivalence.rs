//! Whether two ops compute the same thing.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use terrace_ir::decl::Traits;
use terrace_ir::{Body, Op, Region, Value, ValueMap};

/// Whether the ops agree in everything but their operands, their successors, their locations and what is in their
/// regions.
pub(crate) fn same_header(body: &Body, a: Op, b: Op) -> bool {
    let types = |op| body.results(op).map(|result| body.type_of(result));
    body.def(a) == body.def(b)
        && body.properties(a) == body.properties(b)
        && body.discardable(a) == body.discardable(b)
        && body.operands(a).len() == body.operands(b).len()
        && body.segments(a) == body.segments(b)
        && body.regions(a).len() == body.regions(b).len()
        && types(a).eq(types(b))
}

/// Equal for [equivalent](are_equivalent) ops.
pub(crate) fn hash(body: &Body, op: Op) -> u64 {
    let mut hasher = FxHasher::default();
    (body.def(op), body.properties(op)).hash(&mut hasher);
    match *body.operands(op) {
        [x, y] if body.has_trait(op, Traits::COMMUTATIVE) => (x.min(y), x.max(y)).hash(&mut hasher),
        ref operands => operands.hash(&mut hasher),
    }
    body.results(op).for_each(|result| body.type_of(result).hash(&mut hasher));
    hasher.finish()
}

/// Whether the ops are the same but for their locations and the values that they define.
pub(crate) fn are_equivalent(body: &Body, a: Op, b: Op) -> bool {
    ops_match(body, a, b, &mut ValueMap::default())
}

/// `twins` takes what is defined inside `a` to what is defined inside `b`.
fn ops_match(body: &Body, a: Op, b: Op, twins: &mut ValueMap) -> bool {
    let same = |x: &Value, y: &Value| twins.get_or_same(*x) == *y;
    let (left, right) = (body.operands(a), body.operands(b));
    let same_operands = || {
        left.iter().zip(right).all(|(x, y)| same(x, y))
            || (body.has_trait(a, Traits::COMMUTATIVE) && left.iter().zip(right.iter().rev()).all(|(x, y)| same(x, y)))
    };
    same_header(body, a, b)
        && body.inner(a).is_none()
        && same_operands()
        && body
            .successors(a)
            .iter()
            .map(|&block| twins.block(block).unwrap_or(block))
            .eq(body.successors(b).iter().copied())
        && body.regions(a).iter().zip(body.regions(b)).all(|(&x, &y)| regions_match(body, x, y, twins))
}

fn regions_match(body: &Body, a: Region, b: Region, twins: &mut ValueMap) -> bool {
    let pairs = || body.blocks(a).zip(body.blocks(b));
    pairs().for_each(|(x, y)| twins.insert_block(x, y));
    body.blocks(a).count() == body.blocks(b).count()
        && pairs().all(|(x, y)| {
            body.arguments(x).iter().zip(body.arguments(y)).for_each(|(&left, &right)| twins.insert(left, right));
            body.types_of(body.arguments(x)) == body.types_of(body.arguments(y))
                && body.ops(x).count() == body.ops(y).count()
                && body.ops(x).zip(body.ops(y)).all(|(left, right)| {
                    body.results(left).zip(body.results(right)).for_each(|(left, right)| twins.insert(left, right));
                    ops_match(body, left, right, twins)
                })
        })
}
