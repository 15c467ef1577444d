//! Checks and folds that ops on memrefs and on tensors have in common.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Speculation;

/// The sizes of a value that the verifier has found to be ranked.
#[track_caller]
pub(crate) fn shape_of<'c>(ctx: &'c Context, body: &Body, value: Value) -> &'c [i64] {
    body.type_of(value).shape(ctx).expect("the value is ranked; verify the IR first")
}

/// Checks that there is an index for each dimension of a ranked value.
pub(crate) fn verify_indices(ctx: &Context, body: &Body, op: Op, value: Value, indices: &[Value]) -> Result<()> {
    let (rank, found) = (shape_of(ctx, body, value).len(), indices.len());
    let ty = || body.type_of(value).display(ctx);
    ensure!(found == rank, body, op, "needs one index for each dimension of '{}': {rank}, not {found}", ty());
    Ok(())
}

/// Checks that an op's first operand and its result have one element type.
pub(crate) fn verify_same_element(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_elements_match(ctx, body, op, [body.operand(op, 0), body.result(op, 0)])
}

pub(crate) fn verify_elements_match(ctx: &Context, body: &Body, op: Op, values: [Value; 2]) -> Result<()> {
    let [from, to] = values.map(|value| body.type_of(value).element_or_self(ctx));
    ensure!(from == to, body, op, "cannot change the element type '{}' to '{}'", from.display(ctx), to.display(ctx));
    Ok(())
}

/// Checks that there is an operand for each dynamic size of an op's result.
pub(crate) fn verify_dynamic_sizes(ctx: &Context, body: &Body, op: Op, sizes: &[Value]) -> Result<()> {
    crate::mixed::verify(body, op, "size", shape_of(ctx, body, body.result(op, 0)), sizes)
}

/// Checks the type of an op's result against the one that its operands and attributes give.
pub(crate) fn verify_result_type(ctx: &Context, body: &Body, op: Op, wanted: Type) -> Result<()> {
    let found = body.type_of(body.result(op, 0));
    let [found_text, wanted_text] = [found, wanted].map(|ty| move || ty.display(ctx));
    ensure!(found == wanted, body, op, "needs its result to be '{}', not '{}'", wanted_text(), found_text());
    Ok(())
}

/// Checks that two values, ranked or not, can have the same shape at run time.
pub(crate) fn verify_shapes_compatible(ctx: &Context, body: &Body, op: Op, values: [Value; 2]) -> Result<()> {
    let [from, to] = values.map(|value| body.type_of(value));
    let fits = from.shape(ctx).zip(to.shape(ctx)).is_none_or(|(a, b)| crate::memref::layout::all_compatible(a, b));
    ensure!(fits, body, op, "needs shapes that can be equal, unlike '{}' and '{}'", from.display(ctx), to.display(ctx));
    Ok(())
}

/// An op's first operand, if it has the type of its result.
pub(crate) fn source_of_same_type(body: &Body, op: impl Into<Op>) -> Option<Value> {
    let op = op.into();
    Some(body.operand(op, 0)).filter(|&source| body.type_of(source) == body.type_of(body.result(op, 0)))
}

/// For an op that asks a size of its first operand, and fails if there is no dimension with the second as its number.
pub(crate) const ASKS_DIMENSION: Speculation = Speculation {
    is_safe: |ctx, body, op| {
        let rank = body.type_of(body.operand(op, 0)).shape(ctx).map_or(0, |shape| shape.len() as i64);
        body.constant_int(ctx, body.operand(op, 1)).is_some_and(|index| (0..rank).contains(&index))
    },
};

/// For an op that stays in bounds if the verifier has seen all its sizes and positions.
pub(crate) const SAFE_IF_STATIC: Speculation = Speculation {
    is_safe: |ctx, body, op| {
        let is_static = |ty: Type| ty != Type::INDEX && (!ty.is_tensor(ctx) || ty.element_count(ctx).is_some());
        body.operands(op).iter().all(|&operand| is_static(body.type_of(operand)))
    },
};
