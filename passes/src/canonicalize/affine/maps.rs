//! Canonical forms of `affine.apply`, `affine.min` and `affine.max`.

use terrace_dialects::affine::{Application, Apply, Max, Min};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op};

use super::{basis, ranges};
use crate::Patterns;

/// Merging stops at this many results: a long chain of minima would otherwise take quadratic time and space.
const MERGE_LIMIT: usize = 64;

pub(crate) fn patterns(patterns: &mut Patterns) {
    let extrema = [Min::def(), Max::def()];
    patterns.add_for(&extrema, single_result);
    patterns.add_for(&extrema, drop_repeated_results);
    patterns.add_for(&extrema, merge_nested);
    patterns.add_for(&[Apply::def(), Min::def(), Max::def()], compose);
    patterns.add_for(&extrema, sort_results);
}

/// Edits the op's map and operands. None if that changes nothing.
fn update(b: &mut Builder<'_>, op: Op, edit: impl FnOnce(&Builder<'_>, &mut Application) -> Option<()>) -> Option<()> {
    let (ctx, old) = (b.ctx, Application::of(b.ctx, b, op));
    let mut new = old.clone();
    edit(b, &mut new).filter(|()| new != old)?;
    b.set_operands(op, &new.operands());
    b.set_property(ctx, op, 0, Some(ctx.affine_map(new.map())));
    Some(())
}

fn single_result(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let application = Some(Application::of(b.ctx, b, op)).filter(|application| application.results.len() == 1)?;
    let value = Apply::emit(b, &application.operands(), &application.map());
    b.replace(op, &[value]);
    Some(())
}

fn drop_repeated_results(b: &mut Builder<'_>, op: Op) -> Option<()> {
    update(b, op, |_, application| {
        let mut seen = rustc_hash::FxHashSet::default();
        application.results.retain(|result| seen.insert(result.clone()));
        Some(())
    })
}

/// `min(a, min(b, c))` is `min(b, c, a)`.
fn merge_nested(b: &mut Builder<'_>, op: Op) -> Option<()> {
    update(b, op, |b, application| {
        let mut merged = Vec::new();
        for result in std::mem::take(&mut application.results) {
            let producer = application.operand_of(&result).and_then(|value| b.defining_op(value));
            match producer.filter(|&producer| b.def(producer) == b.def(op) && producer != op) {
                Some(producer) => merged.extend(application.adopt(&Application::of(b.ctx, b, producer))),
                None => application.results.push(result),
            }
        }
        application.results.extend(merged);
        (application.results.len() <= MERGE_LIMIT).then_some(())
    })
}

/// Takes in what is known about the operands: the ops that define them, and the ranges of loop variables.
pub(super) fn simplify(b: &Builder<'_>, application: &mut Application) {
    application.compose(b.ctx, b);
    if basis::rejoin_digits(b, application) | ranges::narrow(b, application) {
        application.compose(b.ctx, b);
    }
}

fn compose(b: &mut Builder<'_>, op: Op) -> Option<()> {
    update(b, op, |b, application| {
        simplify(b, application);
        Some(())
    })
}

/// Orders linear results by their coefficients, so that equal ops look alike.
fn sort_results(b: &mut Builder<'_>, op: Op) -> Option<()> {
    update(b, op, |_, application| {
        let (dims, symbols) = (application.dims.len() as u32, application.symbols.len() as u32);
        let keyed = application.results.drain(..).map(|result| Some((result.coefficients(dims, symbols)?, result)));
        let mut keyed = keyed.collect::<Option<Vec<_>>>()?;
        keyed.sort_by(|a, b| a.0.cmp(&b.0));
        application.results = keyed.into_iter().map(|(_, result)| result).collect();
        Some(())
    })
}
