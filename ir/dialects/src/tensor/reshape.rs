//! The same elements in another shape.

use terrace_ir::DYNAMIC;
use terrace_ir::decl::prelude::*;

use super::{DIALECT, Dim, FromElements, is_static};
use crate::mixed::{self, Extent, Extents, MIXED_LIST};
use crate::reassociation::{self, Groups, Reassociation};
use crate::shaped::{shape_of, source_of_same_type, verify_same_element};

ops! {
    /// Splits each dimension into a group of dimensions.
    ExpandShape = "tensor.expand_shape" {
        operands: { src: TENSOR, output_shape* = Type::INDEX },
        results: { result: TENSOR },
        attrs: { reassociation: Reassociation, static_output_shape: I64Array },
        traits: [PURE],
        format: " $src $reassociation output_shape %MIXED_LIST(output_shape, static_output_shape)%attrs \
                 : %type(src) into %type(result)",
        verify: [verify_same_element, verify_expand],
        fold: fold_expand,
        result_name: "expanded",
    }

    /// Joins each group of dimensions into one.
    CollapseShape = "tensor.collapse_shape" {
        operands: { src: TENSOR },
        results: { result: TENSOR },
        attrs: { reassociation: Reassociation },
        traits: [PURE],
        format: " $src $reassociation%attrs : %type(src) into %type(result)",
        verify: [verify_same_element, verify_collapse],
        fold: fold_collapse,
        result_name: "collapsed",
    }

    /// The elements, in row-major order, in the shape that another tensor holds.
    Reshape = "tensor.reshape" {
        operands: { source: ANY_TENSOR, shape: SHAPE },
        results: { result: ANY_TENSOR },
        traits: [PURE],
        format: " $source($shape)%attrs : %fn_type(source, shape -> result)",
        verify: [verify_same_element, verify_reshape],
        fold: fold_reshape,
        result_name: "reshape",
    }
}

const SHAPE: TypeConstraint = TypeConstraint::new("a tensor of signless integers or indices, of rank 1", |ctx, ty| {
    ty.as_tensor(ctx).is_some_and(|tensor| tensor.shape.len() == 1 && (INT_OR_INDEX.accepts)(ctx, tensor.element))
});

impl ExpandShape {
    /// As [`Self::emit`], with the result's static and dynamic sizes in one list.
    pub fn emit_with(b: &mut Builder<'_>, ty: Type, source: Value, groups: Groups, sizes: &[Extent]) -> Value {
        let (statics, values) = mixed::split(sizes);
        Self::emit(b, ty, source, &values, groups, &statics)
    }

    /// The sizes of the result.
    pub fn sizes(self, ctx: &Context, body: &Body) -> Extents {
        mixed::merge(self.static_output_shape(ctx, body), self.output_shape(body))
    }
}

fn verify_expand(ctx: &Context, body: &Body, op: ExpandShape) -> Result<()> {
    let shape = shape_of(ctx, body, op.result(body));
    reassociation::verify(body, op, shape_of(ctx, body, op.src(body)), shape, &op.reassociation(ctx, body))?;
    reassociation::verify_output_shape(body, op.0, shape, op.static_output_shape(ctx, body), op.output_shape(body))
}

fn verify_collapse(ctx: &Context, body: &Body, op: CollapseShape) -> Result<()> {
    let [expanded, collapsed] = [op.src(body), op.result(body)].map(|value| shape_of(ctx, body, value));
    reassociation::verify(body, op, collapsed, expanded, &op.reassociation(ctx, body))
}

fn verify_reshape(ctx: &Context, body: &Body, op: Reshape) -> Result<()> {
    let [source, shape, result] = [op.source(body), op.shape(body), op.result(body)].map(|value| body.type_of(value));
    let Some(rank) = result.shape(ctx).map(<[i64]>::len) else { return Ok(()) };
    if let Some((from, to)) = source.element_count(ctx).zip(result.element_count(ctx)) {
        ensure!(from == to, body, op, "cannot change the number of elements, from {from} to {to}");
    }
    let fits = shape.element_count(ctx) == Some(rank as u64);
    ensure!(fits, body, op, "needs a shape of length {rank}, its result's rank, not '{}'", shape.display(ctx));
    Ok(())
}

/// The constant source with the type of the op's result.
fn reshaped_constant(ctx: &Context, body: &Body, op: Op, source: Option<Attr>) -> Option<Folded> {
    let (dense, ty) = (source?.as_dense(ctx)?, body.type_of(body.result(op, 0)));
    is_static(ctx, ty).then(|| ctx.dense_from_bytes(ty, dense.data().to_vec()))?.map(Folded::from)
}

fn fold_expand(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let undone = reassociation::undone::<CollapseShape>(ctx, body, op);
    undone.map(Folded::from).or_else(|| reshaped_constant(ctx, body, op, constants[0]))
}

fn fold_collapse(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let undone = reassociation::undone::<ExpandShape>(ctx, body, op);
    undone.map(Folded::from).or_else(|| reshaped_constant(ctx, body, op, constants[0]))
}

fn fold_reshape(ctx: &Context, body: &Body, op: Reshape, constants: &[Option<Attr>]) -> Option<Folded> {
    reshaped_constant(ctx, body, op.0, constants[0]).or_else(|| {
        let source = source_of_same_type(body, op)?;
        let shape = body.type_of(source).shape(ctx)?;
        let is_own_size = |(dim, &size): (usize, &Value)| match body.defined_by::<Dim>(size) {
            Some(read) => read.source(body) == source && body.constant_int(ctx, read.index(body)) == Some(dim as i64),
            None => shape[dim] != DYNAMIC && body.constant_int(ctx, size) == Some(shape[dim]),
        };
        let repeats_shape = |list: FromElements| list.elements(body).iter().enumerate().all(is_own_size);
        let is_same = mixed::count_dynamic(shape) == 0
            || shape.len() == 1
            || body.defined_by(op.shape(body)).is_some_and(repeats_shape);
        is_same.then_some(source.into())
    })
}
