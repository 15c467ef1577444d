//! Ops that compute new elements.

use terrace_ir::decl::prelude::*;

use super::contraction::verify_kind;
use super::{DIALECT, KindAttr, fold, vector_of};
use crate::arith::{FastMath, FastMathAttr};

const FLOAT_VECTOR: TypeConstraint = TypeConstraint::new("a vector of floats", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| vector.element.is_float(ctx))
});

const INDEX_ROW: TypeConstraint = TypeConstraint::new("a vector of index with one dimension", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| vector.element == Type::INDEX && vector.shape.len() == 1)
});

const ROW: TypeConstraint = TypeConstraint::new("a vector with at most one dimension", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| vector.shape.len() <= 1)
});

ops! {
    /// `lhs * rhs + acc`, rounded once if the machine has an instruction for that.
    Fma = "vector.fma" {
        operands: { lhs: FLOAT_VECTOR, rhs = same(lhs), acc = same(lhs) },
        results: { result = same(lhs) },
        traits: [PURE, ELEMENTWISE],
        format: " $lhs, $rhs, $acc%attrs : %type(lhs)",
    }

    /// Combines an accumulator, if there is one, and then each element in turn.
    Reduction = "vector.reduction" {
        operands: { vector: ROW, acc? = same(dest) },
        results: { dest = element_of(vector) },
        attrs: { kind: KindAttr, fastmath: FastMathAttr = FastMath::NONE },
        traits: [PURE],
        format: " $kind, $vector{, $acc}{ fastmath$fastmath}%attrs : %type(vector) into %type(dest)",
        verify: verify_reduction,
    }

    /// The numbers from 0 up.
    Step = "vector.step" { results: { result: INDEX_ROW }, traits: [PURE], format: "%attrs : %type(result)" }

    /// The factor by which scalable vectors are longer than their types say.
    VScale = "vector.vscale" {
        results: { res = Type::INDEX },
        traits: [PURE],
        format: "%attrs",
        result_name: "vscale",
    }

    /// The same bits as elements of another type. Only the size of the last dimension changes.
    BitCast = "vector.bitcast" {
        operands: { source: VECTOR },
        results: { result: VECTOR },
        traits: [PURE],
        format: " $source%attrs : %type(source) to %type(result)",
        verify: verify_bitcast,
        fold: fold::bitcast,
    }
}

fn verify_reduction(ctx: &Context, body: &Body, op: Reduction) -> Result<()> {
    verify_kind(ctx, body, op.0, op.kind(ctx, body))
}

fn verify_bitcast(ctx: &Context, body: &Body, op: BitCast) -> Result<()> {
    let [from, to] = [op.source(body), op.result(body)].map(|value| {
        let vector = vector_of(ctx, body, value);
        let (&last, leading) = vector.shape.split_last().unwrap_or((&1, &[]));
        (leading, &vector.scalable, vector.element.scalar_width(ctx).map(|bits| i128::from(bits) * i128::from(last)))
    });
    ensure!(
        from == to && from.2.is_some(),
        body,
        op,
        "needs '{}' and '{}' to have as many bits in the last dimension, and the others alike",
        body.type_of(op.source(body)).display(ctx),
        body.type_of(op.result(body)).display(ctx)
    );
    Ok(())
}
