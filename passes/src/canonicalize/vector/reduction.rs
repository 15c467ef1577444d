//! Reductions of one element.

use terrace_dialects::arith::{self, FastMathAttr};
use terrace_dialects::vector::*;
use terrace_ir::{Builder, Value};

use crate::Patterns;
use crate::lower::vector::replace_masked;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(reduce_one_element);
    patterns.add(reduce_unit_dimensions);
}

/// A vector without some dimensions of size 1, which leaves it those of `like`.
fn squeezed(b: &mut Builder<'_>, vector: Value, like: Value) -> Value {
    let (ctx, own) = (b.ctx, vector_of(b.ctx, b, vector));
    match b.type_of(like).as_vector(ctx) {
        Some(_) => ShapeCast::emit(b, b.type_of(like).with_element(ctx, own.element), vector),
        None => Extract::at(b, vector, &vec![0; own.shape.len()]),
    }
}

fn reduce_one_element(b: &mut Builder<'_>, op: Reduction) -> Option<()> {
    replace_masked(b, op, |b, mask| {
        let (ctx, vector, kind, dest) = (b.ctx, op.vector(b), op.kind(b.ctx, b), op.dest(b));
        let is_single = axes_of(ctx, b, vector).iter().all(|&axis| axis == (1, false));
        (is_single && kind.can_combine(ctx, b.type_of(dest)) && (mask.is_none() || op.acc(b).is_some()))
            .then_some(())?;
        let (enabled, element) = (mask.map(|mask| squeezed(b, mask, dest)), squeezed(b, vector, dest));
        let Some(acc) = op.acc(b) else { return Some(element) };
        let combined = kind.combine(b, element, acc);
        if let Some(combining) = b.defining_op(combined).filter(|_| b.type_of(dest).is_float(ctx)) {
            let flags = FastMathAttr::get(ctx, op.fastmath(ctx, b));
            b.set_attr(ctx, combining, "fastmath", Some(flags));
        }
        Some(enabled.map_or(combined, |enabled| arith::Select::emit(b, enabled, combined, acc)))
    })
}

fn reduce_unit_dimensions(b: &mut Builder<'_>, op: MultiReduction) -> Option<()> {
    replace_masked(b, op, |b, mask| {
        let (ctx, source, acc, kind) = (b.ctx, op.source(b), op.acc(b), op.kind(b.ctx, b));
        let axes = axes_of(ctx, b, source);
        let is_single = op.reduction_dims(ctx, b).iter().all(|&dim| axes[dim as usize] == (1, false));
        (is_single && kind.can_combine(ctx, b.type_of(acc))).then_some(())?;
        let (enabled, elements) = (mask.map(|mask| squeezed(b, mask, acc)), squeezed(b, source, acc));
        let combined = kind.combine(b, acc, elements);
        Some(enabled.map_or(combined, |enabled| arith::Select::emit(b, enabled, combined, acc)))
    })
}
