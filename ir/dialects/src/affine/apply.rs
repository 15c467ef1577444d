//! Ops that evaluate an affine map.

use terrace_ir::affine::{AffineExpr, AffineOp};
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Speculation;

use super::DIALECT;
use super::operands::is_only_dim;
use super::syntax::{parse_inputs, print_inputs};

ops! {
    template Evaluation {
        operands: { operands* = Type::INDEX },
        results: { result = Type::INDEX },
        attrs: { map: AffineMapAttr },
        traits: [PURE],
        interfaces: [CANNOT_TRAP],
        format: " $map%MAP_OPERANDS(operands)%attrs",
        verify: [verify_evaluation],
    }

    /// The value of a map with one result.
    Apply = "affine.apply": Evaluation { verify: [verify_apply], fold: fold_with(i64::min) }

    /// The least of a map's results.
    Min = "affine.min": Evaluation { fold: fold_with(i64::min) }

    /// The greatest of a map's results.
    Max = "affine.max": Evaluation { fold: fold_with(i64::max) }
}

pub(super) const CANNOT_TRAP: Speculation = Speculation { is_safe: divides_safely };

/// Whether the op's maps and sets divide only by positive constants.
pub(super) fn divides_safely(ctx: &Context, body: &Body, op: Op) -> bool {
    fn is_safe(expr: &AffineExpr) -> bool {
        expr.as_binary().is_none_or(|(op, lhs, rhs)| match op {
            AffineOp::Add | AffineOp::Mul => is_safe(lhs) && is_safe(rhs),
            _ => is_safe(lhs) && rhs.as_constant().is_some_and(|divisor| divisor > 0),
        })
    }
    body.properties(op).iter().flatten().all(|attr| match attr.kind(ctx) {
        AttrKind::AffineMap(map) => map.results.iter().all(is_safe),
        AttrKind::IntegerSet(set) => set.constraints.iter().all(|constraint| is_safe(&constraint.expr)),
        _ => true,
    })
}

/// `(dimensions)[symbols]`, for an op whose first attribute is their map.
const MAP_OPERANDS: Directive = Directive {
    parse: |p, fields, members| {
        let dims = fields.state.properties[0].and_then(|map| map.as_affine_map(p.ctx)).map(|map| map.dims);
        parse_inputs(p, fields.state, dims)?.into_iter().for_each(|operand| fields.add_operand(members[0], operand));
        Ok(())
    },
    print: |p, body, op, _| print_inputs(p, Apply(op).map(p.ctx, body).dims, body.operands(op)),
};

fn verify_evaluation(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (map, found) = (Apply(op).map(ctx, body), body.operands(op).len());
    ensure!(found == map.inputs(), body, op, "needs {} for its map, but has {found}", plural(map.inputs(), "operand"));
    ensure!(!map.results.is_empty(), body, op, "needs its map to have a result");
    Ok(())
}

fn verify_apply(ctx: &Context, body: &Body, op: Apply) -> Result<()> {
    let count = op.map(ctx, body).results.len();
    ensure!(count == 1, body, op, "needs a map with one result, not {count}");
    let symbols = &op.operands(body)[op.map(ctx, body).dims as usize..];
    let varies = symbols.iter().any(|&symbol| is_only_dim(ctx, body, symbol));
    ensure!(!varies, body, op, "has a symbol that changes with an affine loop; it must be a dimension");
    Ok(())
}

/// The fold of an op that reduces its map's results with `choose`.
fn fold_with(choose: fn(i64, i64) -> i64) -> impl Fn(&Context, &Body, Op, &[Option<Attr>]) -> Option<Folded> {
    move |ctx, body, op, constants| {
        let map = Apply(op).map(ctx, body);
        if let [only] = &map.results[..]
            && let Some(position) = map.position_of(only)
        {
            return Some(body.operand(op, position).into());
        }
        let input = |leaf: &AffineExpr| constants[map.position_of(leaf)?]?.as_i64(ctx);
        let mut values = map.results.iter().map(|result| result.evaluate(&input));
        let first = values.next()??;
        Some(ctx.int(Type::INDEX, values.try_fold(first, |best, value| Some(choose(best, value?)))?).into())
    }
}
