//! Ops that evaluate an affine map.

use terrace_ir::affine::AffineExpr;
use terrace_ir::decl::prelude::*;

use super::DIALECT;

ops! {
    template Evaluation {
        operands: { operands* = Type::INDEX },
        results: { result = Type::INDEX },
        attrs: { map: AffineMapAttr },
        traits: [PURE],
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

/// `(dimensions)[symbols]`, for an op whose first attribute is their map.
const MAP_OPERANDS: Directive = Directive {
    parse: |p, fields, members| {
        let dims = p.operand_list("(", ")")?;
        let symbols = if p.at("[") { p.operand_list("[", "]")? } else { Default::default() };
        if let Some(map) = fields.state.properties[0].and_then(|map| map.as_affine_map(p.ctx))
            && dims.len() != map.dims as usize
        {
            let (name, wanted) = (fields.state.def.name, plural(map.dims as usize, "dimension"));
            let message = format!("'{name}' has a map of {wanted}, but is given {} in parentheses", dims.len());
            return Err(Diagnostic::error(fields.state.loc, message));
        }
        dims.into_iter().chain(symbols).for_each(|operand| fields.add_operand(members[0], operand));
        Ok(())
    },
    print: |p, body, op, _| {
        let (dims, symbols) = body.operands(op).split_at(Apply(op).map(p.ctx, body).dims as usize);
        p.list("(", dims.iter().copied(), ")", Printer::value);
        if !symbols.is_empty() {
            p.list("[", symbols.iter().copied(), "]", Printer::value);
        }
    },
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
