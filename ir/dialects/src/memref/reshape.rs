//! Views of the same elements in another shape.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::StackUse;
use terrace_ir::{DYNAMIC, Dims, MemRefType, Strided};

use super::{BufferRole, DIALECT, layout, ranked, verify_plain_layouts, verify_result_type, verify_same_element};
use crate::mixed::{self, Extent, Extents, MIXED_LIST};
use crate::reassociation::{self, Groups, Reassociation};

ops! {
    /// Splits each dimension into a group of dimensions.
    ExpandShape = "memref.expand_shape" {
        operands: { src: MEMREF, output_shape* = Type::INDEX },
        results: { result: MEMREF },
        attrs: { reassociation: Reassociation, static_output_shape: I64Array },
        traits: [PURE],
        interfaces: [BufferRole::View],
        format: " $src $reassociation output_shape %MIXED_LIST(output_shape, static_output_shape)%attrs \
                 : %type(src) into %type(result)",
        verify: verify_expand,
        fold: fold_expand,
        result_name: "expand_shape",
    }

    /// Joins each group of dimensions, which must be contiguous in memory, into one.
    CollapseShape = "memref.collapse_shape" {
        operands: { src: MEMREF },
        results: { result: MEMREF },
        attrs: { reassociation: Reassociation },
        traits: [PURE],
        interfaces: [BufferRole::View],
        format: " $src $reassociation%attrs : %type(src) into %type(result)",
        verify: verify_collapse,
        fold: fold_collapse,
        result_name: "collapse_shape",
    }

    /// A contiguous buffer in the shape that another memref holds.
    Reshape = "memref.reshape" {
        operands: { source: ANY_MEMREF, shape: SHAPE },
        results: { result: ANY_MEMREF },
        effects: [Read(shape)],
        interfaces: [StackUse::FOR_UNRANKED_RESULTS, BufferRole::View],
        format: " $source($shape)%attrs : %fn_type(source, shape -> result)",
        verify: [verify_same_element, verify_plain_layouts, verify_reshape],
        result_name: "reshape",
    }
}

const SHAPE: TypeConstraint = TypeConstraint::new("a memref of signless integers or indices, of rank 1", |ctx, ty| {
    ty.as_memref(ctx).is_some_and(|memref| memref.rank() == 1 && (INT_OR_INDEX.accepts)(ctx, memref.element))
});

impl ExpandShape {
    /// The type of `source` in the shape. None if it is not strided.
    pub fn result_type(ctx: &Context, source: &MemRefType, shape: &[i64], groups: &Groups) -> Option<Type> {
        if layout::is_identity(ctx, source) {
            return Some(layout::reshaped(ctx, source, shape, None));
        }
        let (collapsed, mut strides) = (source.strided(ctx)?, Dims::from_elem(1, shape.len()));
        for (group, mut stride) in groups.iter().zip(collapsed.strides) {
            for dim in group.clone().rev() {
                strides[dim] = stride;
                stride = layout::mul(stride, shape[dim]);
            }
        }
        Some(layout::reshaped(ctx, source, shape, Some(Strided { offset: collapsed.offset, strides })))
    }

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

impl CollapseShape {
    /// The type of `source` with its groups joined. None if it is not strided, or a group is known to have gaps.
    pub fn result_type(ctx: &Context, source: &MemRefType, groups: &Groups) -> Option<Type> {
        let (sizes, shape) = (&source.shape, reassociation::collapse(&source.shape, groups));
        if layout::is_identity(ctx, source) {
            return Some(layout::reshaped(ctx, source, &shape, None));
        }
        let expanded = source.strided(ctx)?;
        let stride_of = |group: &std::ops::Range<usize>| {
            // The stride of a dimension of size 1 means nothing, and a dynamic size may turn out to be 1.
            let inner = group.clone().rfind(|&dim| sizes[dim] != 1).unwrap_or(group.start);
            let stride = if sizes[inner] == DYNAMIC && inner > group.start { DYNAMIC } else { expanded.strides[inner] };
            let mut spanned = stride;
            let mut follows = |dim: usize| {
                spanned = layout::mul(spanned, sizes[dim + 1]);
                sizes[dim] == 1 || layout::are_compatible(spanned, expanded.strides[dim])
            };
            (group.start..group.end - 1).rev().all(&mut follows).then_some(stride)
        };
        let strides = groups.iter().map(stride_of).collect::<Option<_>>()?;
        Some(layout::reshaped(ctx, source, &shape, Some(Strided { offset: expanded.offset, strides })))
    }
}

fn verify_expand(ctx: &Context, body: &Body, op: ExpandShape) -> Result<()> {
    let (source, shape) = (ranked(ctx, body, op.src(body)), &ranked(ctx, body, op.result(body)).shape);
    let (groups, sizes) = (op.reassociation(ctx, body), op.static_output_shape(ctx, body));
    reassociation::verify(body, op, &source.shape, shape, &groups)?;
    layout::strided_or_error(ctx, body, op, op.src(body))?;
    if let Some(wanted) = ExpandShape::result_type(ctx, source, shape, &groups) {
        verify_result_type(ctx, body, op.0, wanted)?;
    }
    reassociation::verify_output_shape(body, op.0, shape, sizes, op.output_shape(body))
}

fn verify_collapse(ctx: &Context, body: &Body, op: CollapseShape) -> Result<()> {
    let (source, groups) = (ranked(ctx, body, op.src(body)), op.reassociation(ctx, body));
    reassociation::verify(body, op, &ranked(ctx, body, op.result(body)).shape, &source.shape, &groups)?;
    layout::strided_or_error(ctx, body, op, op.src(body))?;
    let Some(wanted) = CollapseShape::result_type(ctx, source, &groups) else {
        let ty = body.type_of(op.src(body)).display(ctx);
        return Err(body.error(op, format!("joins dimensions of '{ty}' that are not contiguous in memory")));
    };
    verify_result_type(ctx, body, op.0, wanted)
}

fn fold_expand(ctx: &Context, body: &Body, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    reassociation::undone::<CollapseShape>(ctx, body, op).map(Folded::from)
}

fn fold_collapse(ctx: &Context, body: &Body, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    reassociation::undone::<ExpandShape>(ctx, body, op).map(Folded::from)
}

fn verify_reshape(ctx: &Context, body: &Body, op: Reshape) -> Result<()> {
    let Some(result) = body.type_of(op.result(body)).as_memref(ctx) else { return Ok(()) };
    let (rank, shape) = (result.rank(), op.shape(body));
    let fits = ranked(ctx, body, shape).shape[0] == rank as i64;
    let found = || body.type_of(shape).display(ctx);
    ensure!(fits, body, op, "needs a shape of length {rank}, the rank of its result, not '{}'", found());
    Ok(())
}
