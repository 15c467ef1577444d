//! `--affine-simplify-structures`: simplifies the maps and sets of all ops, and then the affine ops that have them.

mod emptiness;

use rustc_hash::FxHashMap;
use terrace_dialects::affine::{Apply, For, If};
use terrace_ir::affine::{AffineConstraint, AffineExpr, IntegerSet};
use terrace_ir::{Attr, AttrKind, Body, Context};

use crate::rewrite::rewrite_chosen;
use crate::{PassDef, Patterns, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "affine-simplify-structures",
    doc: "Simplifies affine maps and integer sets, and removes the conditions that always or never hold",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        crate::canonicalize::affine::patterns(&mut patterns);
        pass(move |cx, body| {
            simplify_attributes(cx.ctx, body);
            rewrite_chosen(cx.ctx, body, &patterns, |body, op| {
                body.is::<Apply>(op) || body.is::<For>(op) || body.is::<If>(op)
            });
            Ok(())
        })
    },
};

fn simplify_attributes(ctx: &Context, body: &mut Body) {
    let mut done = FxHashMap::default();
    let mut simplified = |attr: Attr| match attr.kind(ctx) {
        AttrKind::AffineMap(map) => *done.entry(attr).or_insert_with(|| ctx.affine_map(map.simplified())),
        AttrKind::IntegerSet(set) => {
            *done.entry(attr).or_insert_with(|| ctx.intern_attr(AttrKind::IntegerSet(simplify_set(set))))
        }
        _ => attr,
    };
    for op in body.nested_ops(body.root()) {
        let declared = body.def(op).attrs.iter().zip(body.properties(op));
        let declared = declared.filter_map(|(def, &attr)| Some((def.name, attr?)));
        let others = body.discardable_entries(ctx, op).iter().map(|&(name, attr)| (name.as_str(ctx), attr));
        let changed = |(name, old)| {
            Some((name, simplified(old))).filter(|&(name, new): &(&str, _)| new != old && !name.is_empty())
        };
        for (name, new) in declared.chain(others).filter_map(changed).collect::<Vec<_>>() {
            body.set_attr(ctx, op, name, Some(new));
        }
    }
}

/// The set that is `constant == 0`.
fn trivial(set: &IntegerSet, constant: i64) -> IntegerSet {
    IntegerSet { constraints: vec![AffineConstraint { expr: constant.into(), is_equality: true }], ..*set }
}

/// The same points, without the constraints that always hold or that a parallel one implies.
fn simplify_set(set: &IntegerSet) -> IntegerSet {
    if emptiness::is_empty(set) {
        return trivial(set, 1);
    }
    let inputs = || (0..set.dims).map(AffineExpr::Dim).chain((0..set.symbols).map(AffineExpr::Symbol));
    // The place and the constant of the constraint with each list of coefficients.
    let (mut constraints, mut known) = (Vec::<AffineConstraint>::new(), FxHashMap::default());
    for &AffineConstraint { ref expr, is_equality } in &set.constraints {
        let Some(mut row) = expr.coefficients(set.dims, set.symbols) else {
            constraints.push(AffineConstraint { expr: expr.simplified(), is_equality });
            continue;
        };
        let mut constant = row.pop().unwrap_or(0);
        if crate::analysis::constraints::tighten(&mut row, &mut constant).is_none() {
            continue;
        }
        let terms = inputs().zip(&row).map(|(input, &coefficient)| input * coefficient);
        let expr = terms.fold(AffineExpr::Constant(0), |sum, term| sum + term) + constant;
        let key = (row, is_equality.then_some(constant));
        let (place, least) = known.entry(key).or_insert((constraints.len(), constant));
        match constraints.get_mut(*place) {
            None => constraints.push(AffineConstraint { expr, is_equality }),
            Some(weaker) if constant < *least => (weaker.expr, *least) = (expr, constant),
            Some(_) => {}
        }
    }
    if constraints.is_empty() { trivial(set, 0) } else { IntegerSet { constraints, ..*set } }
}
