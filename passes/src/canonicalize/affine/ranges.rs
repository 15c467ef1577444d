//! What the constant bounds of affine loops say about expressions of their variables.

use terrace_dialects::affine::{Application, For};
use terrace_ir::affine::{AffineExpr, AffineOp};
use terrace_ir::{Builder, Value};

/// The least and the greatest value.
type Range = (i64, i64);

/// The bounds of a loop, if they are constants.
pub(super) fn constant_bounds(b: &Builder<'_>, op: For) -> Option<Range> {
    let constants = |results: &[AffineExpr]| results.iter().map(AffineExpr::as_constant).collect::<Option<Vec<_>>>();
    let lower = constants(&op.lower_bound_map(b.ctx, b).results)?.into_iter().max()?;
    Some((lower, constants(&op.upper_bound_map(b.ctx, b).results)?.into_iter().min()?))
}

fn of_variable(b: &Builder<'_>, value: Value) -> Option<Range> {
    let op = b.cast::<For>(b.block_op(b.defining_block(value)?)?).filter(|_| b.argument_index(value) == Some(0))?;
    let (lower, upper) = constant_bounds(b, op).filter(|(lower, upper)| lower < upper)?;
    Some((lower, upper - 1 - (upper - 1).checked_sub(lower)? % op.step(b.ctx, b)))
}

/// The expression without the divisions and remainders that the ranges settle, and its own range if that is known.
fn narrowed(b: &Builder<'_>, application: &Application, expr: &AffineExpr) -> (AffineExpr, Option<Range>) {
    let Some((op, lhs, rhs)) = expr.as_binary() else {
        let constant = expr.as_constant().map(|constant| (constant, constant));
        return (expr.clone(), constant.or_else(|| of_variable(b, application.operand_of(expr)?)));
    };
    let ((lhs, left), (rhs, right)) = (narrowed(b, application, lhs), narrowed(b, application, rhs));
    let each_end = |op: AffineOp, by: i64| Some((op.evaluate(left?.0, by)?, op.evaluate(left?.1, by)?));
    let range = match (op, rhs.as_constant()) {
        (AffineOp::Add, _) => left.zip(right).and_then(|(a, b)| a.0.checked_add(b.0).zip(a.1.checked_add(b.1))),
        (AffineOp::Mul, Some(factor)) => each_end(op, factor).map(|(a, b)| (a.min(b), a.max(b))),
        (AffineOp::Mod, Some(size @ 1..)) => match each_end(AffineOp::FloorDiv, size) {
            Some((0, 0)) => return (lhs, left),
            Some((first, last)) if first == last => each_end(op, size),
            _ => Some((0, size - 1)),
        },
        (AffineOp::FloorDiv | AffineOp::CeilDiv, Some(size @ 1..)) => match each_end(op, size) {
            Some((first, last)) if first == last => return (first.into(), Some((first, last))),
            range => range,
        },
        _ => None,
    };
    (AffineExpr::binary(op, lhs, rhs), range)
}

/// Drops the divisions and remainders that the ranges settle. Returns whether there were any.
pub(super) fn narrow(b: &Builder<'_>, application: &mut Application) -> bool {
    let results: Vec<_> = application.results.iter().map(|result| narrowed(b, application, result).0).collect();
    std::mem::replace(&mut application.results, results) != application.results
}

/// Keeps the results that can be the least, or with `greatest` the greatest, once each.
pub(super) fn keep_extremes(b: &Builder<'_>, application: &mut Application, greatest: bool) {
    // Negated for the greatest, so that less always wins.
    let turned =
        |(low, high): Range| if greatest { (-i128::from(high), -i128::from(low)) } else { (low.into(), high.into()) };
    let ranges: Vec<_> =
        application.results.iter().map(|result| narrowed(b, application, result).1.map(turned)).collect();
    let best = ranges.iter().enumerate().filter_map(|(index, range)| Some((range.as_ref()?.1, index))).min();
    let (mut seen, several) = (rustc_hash::FxHashSet::default(), ranges.len() > 1);
    for (index, (result, range)) in std::mem::take(&mut application.results).into_iter().zip(ranges).enumerate() {
        if range.zip(best).is_some_and(|((low, _), (bound, winner))| low >= bound && index != winner) {
            continue;
        }
        let only = range.filter(|(low, high)| several && low == high).map(|(low, _)| if greatest { -low } else { low });
        let result = only.map_or(result, |only| (only as i64).into());
        application.results.extend(seen.insert(result.clone()).then_some(result));
    }
}
