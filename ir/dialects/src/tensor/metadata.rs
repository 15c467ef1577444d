//! Ops on what describes a tensor: its type and its sizes.

use terrace_ir::DYNAMIC;
use terrace_ir::decl::prelude::*;

use super::{DIALECT, Empty, ExtractSlice, Generate, Splat};
use crate::mixed::{Extent, Extents, count_dynamic};
use crate::shaped::{shape_of, source_of_same_type, verify_same_element, verify_shapes_compatible};
use crate::slice::{self, Slice};

ops! {
    template Conversion {
        traits: [PURE],
        format: " $source%attrs : %type(source) to %type(dest)",
        verify: [verify_shapes],
        fold: fold_conversion,
    }

    /// The same tensor, with a type that says more or less about its rank or sizes.
    Cast = "tensor.cast": Conversion {
        operands: { source: ANY_TENSOR },
        results: { dest: ANY_TENSOR },
        verify: [verify_same_element],
        result_name: "cast",
    }

    /// The bits of each element, read as another type of the same width.
    Bitcast = "tensor.bitcast": Conversion {
        operands: { source: OF_NUMBERS },
        results: { dest: OF_NUMBERS },
        verify: [verify_widths],
    }

    /// The size of a dimension.
    Dim = "tensor.dim" {
        operands: { source: WITH_DIMENSIONS, index = Type::INDEX },
        results: { result = Type::INDEX },
        traits: [NO_EFFECTS],
        interfaces: [crate::shaped::ASKS_DIMENSION],
        format: "%attrs $source, $index : %type(source)",
        fold: fold_dim,
        result_name: "dim",
    }

    /// The number of dimensions.
    Rank = "tensor.rank" {
        operands: { tensor: ANY_TENSOR },
        results: { result = Type::INDEX },
        traits: [PURE],
        format: " $tensor%attrs : %type(tensor)",
        fold: fold_rank,
        result_name: "rank",
    }
}

const OF_NUMBERS: TypeConstraint = TypeConstraint::new("a tensor of integers or floats", |ctx, ty| {
    let element = ty.element_or_self(ctx);
    ty.is_tensor(ctx) && (element.int_width(ctx).is_some() || element.is_float(ctx))
});

const WITH_DIMENSIONS: TypeConstraint =
    TypeConstraint::new("a tensor that is unranked or of rank 1 or more", |ctx, ty| {
        ty.is_tensor(ctx) && ty.shape(ctx) != Some(&[])
    });

impl Cast {
    /// Whether `to` says all that `from` says about the shape, so that a cast from `to` to `from` only forgets.
    pub fn is_refinement(ctx: &Context, from: Type, to: Type) -> bool {
        from.as_tensor(ctx).zip(to.as_tensor(ctx)).is_some_and(|(from, to)| {
            (from.element, from.encoding, from.shape.len()) == (to.element, to.encoding, to.shape.len())
                && from.shape.iter().zip(&to.shape).all(|(&from, &to)| from == DYNAMIC || from == to)
        })
    }

    /// The source of the cast that gives `value`, if that cast only forgets sizes.
    pub fn more_static_source(ctx: &Context, body: &Body, value: Value) -> Option<Value> {
        let source = body.defined_by::<Self>(value)?.source(body);
        Self::is_refinement(ctx, body.type_of(value), body.type_of(source)).then_some(source)
    }

    /// The value itself if it has the type, and otherwise a new cast.
    pub fn if_needed(b: &mut Builder<'_>, ty: Type, value: Value) -> Value {
        if b.type_of(value) == ty { value } else { Self::emit(b, ty, value) }
    }
}

impl Dim {
    /// The size of a dimension of a ranked tensor, if its type or the op that made it gives that.
    pub fn known_size(ctx: &Context, body: &Body, tensor: Value, dim: usize) -> Option<Extent> {
        let shape = body.type_of(tensor).shape(ctx)?;
        if *shape.get(dim)? != DYNAMIC {
            return Some(shape[dim].into());
        }
        let maker = body.defining_op(tensor)?;
        if body.is::<ExtractSlice>(maker) {
            return Some(slice::kept(&Slice::of(ctx, body, maker).sizes, &super::dropped_dims(ctx, body, maker))[dim]);
        }
        let dynamic_sizes = match body.cast::<Splat>(maker) {
            Some(splat) => splat.dynamic_sizes(body),
            None if body.is::<Empty>(maker) || body.is::<Generate>(maker) => body.operands(maker),
            None => return None,
        };
        Some(dynamic_sizes[count_dynamic(&shape[..dim])].into())
    }

    /// The size of a dimension of a ranked tensor, with a new op unless it is [known](Self::known_size).
    pub fn size(b: &mut Builder<'_>, tensor: Value, dim: usize) -> Extent {
        Self::known_size(b.ctx, b, tensor, dim).unwrap_or_else(|| {
            let index = crate::arith::Constant::index(b, dim as i64);
            Self::emit(b, tensor, index).into()
        })
    }

    /// The [size](Self::size) of each dimension.
    pub fn sizes(b: &mut Builder<'_>, tensor: Value) -> Extents {
        (0..shape_of(b.ctx, b, tensor).len()).map(|dim| Self::size(b, tensor, dim)).collect()
    }
}

fn verify_shapes(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_shapes_compatible(ctx, body, op, [body.operand(op, 0), body.result(op, 0)])
}

fn verify_widths(ctx: &Context, body: &Body, op: Bitcast) -> Result<()> {
    let [from, to] = [op.source(body), op.dest(body)].map(|value| body.type_of(value).element_or_self(ctx));
    let fits = from.scalar_width(ctx) == to.scalar_width(ctx);
    ensure!(fits, body, op, "needs elements of one width, not '{}' and '{}'", from.display(ctx), to.display(ctx));
    Ok(())
}

fn fold_conversion(_: &Context, body: &Body, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    source_of_same_type(body, op).map(Folded::from)
}

fn fold_dim(ctx: &Context, body: &Body, op: Dim, constants: &[Option<Attr>]) -> Option<Folded> {
    let dim = constants[1]?.as_i64(ctx)?.try_into().ok()?;
    Some(Dim::known_size(ctx, body, op.source(body), dim)?.into_folded(ctx))
}

fn fold_rank(ctx: &Context, body: &Body, op: Rank, _: &[Option<Attr>]) -> Option<Folded> {
    let rank = body.type_of(op.tensor(body)).as_tensor(ctx)?.shape.len();
    Some(Extent::Constant(rank as i64).into_folded(ctx))
}
