//! Carried values into which each iteration only combines something.

use rustc_hash::FxHashSet;
use terrace_dialects::arith::{self, FastMath, FastMathAttr, Select};
use terrace_dialects::scf::{self, For, If};
use terrace_dialects::vector::CombiningKind;
use terrace_ir::decl::OpType;
use terrace_ir::{Body, Context, Op, Value};

use crate::loops::counted::Counted;

/// Marks a float op that may be reassociated by the loop optimiser, though not by a back end.
pub(crate) const REORDERABLE: &str = "terrace.reorderable";

/// Its iterations can be combined in any order and grouping.
pub(in crate::loops) struct Reduction {
    pub kind: CombiningKind,
    /// The ops that combine. Their partial results may overflow where those in order do not.
    pub combiners: Vec<Op>,
}

/// How an op combines something into its operand with this number.
fn kind_of(ctx: &Context, body: &Body, op: Op, operand: usize) -> Option<CombiningKind> {
    use CombiningKind as Kind;
    use arith::*;
    let exact = [
        (AddI::def(), Kind::Add),
        (SubI::def(), Kind::Add),
        (MulI::def(), Kind::Mul),
        (AndI::def(), Kind::And),
        (OrI::def(), Kind::Or),
        (XOrI::def(), Kind::Xor),
        (MinSI::def(), Kind::MinSI),
        (MaxSI::def(), Kind::MaxSI),
        (MinUI::def(), Kind::MinUI),
        (MaxUI::def(), Kind::MaxUI),
        (MinimumF::def(), Kind::MinimumF),
        (MaximumF::def(), Kind::MaximumF),
    ];
    let by_order = [
        (AddF::def(), Kind::Add),
        (SubF::def(), Kind::Add),
        (MulF::def(), Kind::Mul),
        (MinNumF::def(), Kind::MinNumF),
        (MaxNumF::def(), Kind::MaxNumF),
    ];
    let known = exact.iter().chain(by_order.iter().filter(|_| is_reorderable(ctx, body, op)));
    let subtracts_it = operand == 1 && (body.is::<SubI>(op) || body.is::<SubF>(op));
    known.copied().find(|&(def, _)| def == body.def(op) && !subtracts_it).map(|(_, kind)| kind)
}

fn is_reorderable(ctx: &Context, body: &Body, op: Op) -> bool {
    let flags = body.attr(ctx, op, "fastmath").and_then(|flags| FastMathAttr::cast(ctx, flags));
    flags.is_some_and(|flags| flags.flags(ctx).contains(FastMath::REASSOC)) || body.attr(ctx, op, REORDERABLE).is_some()
}

impl Reduction {
    /// One for each value that the loop carries, or None if any of those is something else.
    pub fn all_of(ctx: &Context, body: &Body, counted: Counted) -> Option<Vec<Self>> {
        (0..counted.carried(body).len()).map(|index| Self::of(ctx, body, counted, index)).collect()
    }

    /// Finds the values that hold the running total. Each must hold it exactly once, and be used for nothing else.
    fn of(ctx: &Context, body: &Body, counted: Counted, index: usize) -> Option<Self> {
        let (start, end) = (counted.carried(body)[index], counted.terminator(body));
        let (mut totals, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
        let (mut kind, mut combiners) = (None, Vec::new());
        // Values that a choice or an inner loop merges with a total, and that must be totals too.
        let mut merged = vec![body.operand(end, index)];
        while let Some(total) = pending.pop() {
            for used in body.uses(total) {
                let (op, mut reached) = (used.op, Vec::new());
                let parent = body.parent_op(op).filter(|_| body.is::<scf::Yield>(op));
                let inner_loop = match parent {
                    Some(parent) => body.cast::<For>(parent).map(|inner| (inner, Some(used.index))),
                    None => body.cast::<For>(op).map(|inner| (inner, used.index.checked_sub(3))),
                };
                if op == end {
                    (used.index == index).then_some(())?;
                } else if let Some((inner, position)) = inner_loop {
                    let position = position?;
                    merged.extend([inner.inits(body)[position], scf::yielded(body, inner.body(body))[position]]);
                    reached.extend([inner.carried(body)[position], body.result(inner.0, position)]);
                } else if let Some(parent) = parent {
                    body.cast::<If>(parent)?;
                    merged.extend(body.regions(parent).iter().map(|&arm| scf::yielded(body, arm)[used.index]));
                    reached.push(body.result(parent, used.index));
                } else if body.is::<Select>(op) && used.index > 0 {
                    merged.extend(&body.operands(op)[1..]);
                    reached.push(body.result(op, 0));
                } else {
                    let own = kind_of(ctx, body, op, used.index)?;
                    (*kind.get_or_insert(own) == own && !combiners.contains(&op)).then_some(())?;
                    combiners.push(op);
                    reached.push(body.result(op, 0));
                }
                pending.extend(reached.into_iter().filter(|&value| totals.insert(value)));
            }
        }
        merged.iter().all(|value: &Value| totals.contains(value)).then_some(Self { kind: kind?, combiners })
    }
}
