//! Ops that make a new tensor.

use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, Dims};

use super::{DIALECT, filled_result, is_number, is_static, ranked};
use crate::memref::layout::{self, are_compatible};
use crate::mixed::{self, Extent, Extents, MIXED_LIST};
use crate::shaped::{shape_of, source_of_same_type, verify_dynamic_sizes, verify_elements_match, verify_same_element};
use crate::slice;

ops! {
    /// A tensor of which only the shape matters: its elements are not defined.
    Empty = "tensor.empty" {
        operands: { dynamicSizes* = Type::INDEX },
        results: { result: TENSOR },
        traits: [PURE],
        format: "($dynamicSizes)%attrs : %type(result)",
        verify: verify_sizes,
    }

    /// A tensor of the given elements, in row-major order.
    FromElements = "tensor.from_elements" {
        operands: { elements* = element_of(result) },
        results: { result: STATIC_TENSOR },
        traits: [PURE],
        format: " $elements%attrs : %type(result)",
        verify: verify_from_elements,
        fold: fold_from_elements,
        result_name: "from_elements",
    }

    /// A tensor whose elements are all one value.
    Splat = "tensor.splat" {
        operands: { input = element_of(aggregate), dynamicSizes* = Type::INDEX },
        results: { aggregate: TENSOR },
        traits: [PURE],
        format: " $input{[$dynamicSizes]}%attrs : %type(aggregate)",
        verify: verify_sizes,
        fold: fold_splat,
        result_name: "splat",
    }

    /// A tensor whose region computes each element from its indices.
    Generate = "tensor.generate" {
        operands: { dynamicExtents* = Type::INDEX },
        results: { result: TENSOR },
        regions: { body },
        traits: [RECURSIVE_EFFECTS, SINGLE_BLOCK],
        format: " $dynamicExtents $body%attrs : %type(result)",
        verify: verify_sizes,
        verify_regions: verify_element_region,
        result_name: "generated",
    }

    /// A tensor with elements added before and after each dimension. Its region computes them from their indices.
    Pad = "tensor.pad" {
        operands: { source: TENSOR, low* = Type::INDEX, high* = Type::INDEX },
        results: { result: TENSOR },
        attrs: { static_low: I64Array, static_high: I64Array, nofold: Flag },
        regions: { region },
        traits: [RECURSIVE_EFFECTS, SINGLE_BLOCK],
        format: " $source{ nofold$nofold} low%MIXED_LIST(low, static_low) high%MIXED_LIST(high, static_high) \
                 $region%attrs : %type(source) to %type(result)",
        verify: [verify_same_element, verify_pad],
        verify_regions: verify_element_region,
        fold: fold_pad,
        result_name: "padded",
    }

    /// Gives an element of a `tensor.generate` or a `tensor.pad`.
    Yield = "tensor.yield" {
        operands: { value: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [Generate, Pad],
        format: " $value%attrs : %type(value)",
    }

    /// Tensors joined along one dimension.
    Concat = "tensor.concat" {
        operands: { inputs*: TENSOR },
        results: { result: TENSOR },
        attrs: { dim: I64Attr },
        traits: [PURE],
        format: " dim($dim) $inputs%attrs : %fn_type(inputs -> result)",
        verify: verify_concat,
        fold: fold_concat,
        result_name: "concat",
    }
}

const STATIC_TENSOR: TypeConstraint =
    TypeConstraint::new("a tensor of static shape", |ctx, ty| ty.is_tensor(ctx) && is_static(ctx, ty));

impl Empty {
    /// Builds a tensor whose type is static where the sizes are.
    pub fn of_sizes(b: &mut Builder<'_>, sizes: &[Extent], element: Type) -> Value {
        let (shape, values) = mixed::split(sizes);
        Self::emit(b, b.ctx.tensor_type(&shape, element), &values)
    }
}

impl Pad {
    /// How many elements it adds before each dimension, and after.
    pub fn amounts(self, ctx: &Context, body: &Body) -> [Extents; 2] {
        [
            mixed::merge(self.static_low(ctx, body), self.low(body)),
            mixed::merge(self.static_high(ctx, body), self.high(body)),
        ]
    }

    /// The shape that the result has at least, given the source's and the constant amounts.
    pub fn padded_shape(source: &[i64], low: &[i64], high: &[i64]) -> Dims {
        source
            .iter()
            .zip(low)
            .zip(high)
            .map(|((&size, &low), &high)| layout::add(layout::add(size, low), high))
            .collect()
    }

    /// The one value that it pads with, if that is a constant or comes from outside its region.
    pub fn uniform_value(self, ctx: &Context, body: &Body) -> Option<Value> {
        let value = body.operand(body.last_op(body.entry_block(self.region(body))?)?, 0);
        (body.constant(ctx, value).is_some() || !body.is_defined_inside(value, self.0)).then_some(value)
    }
}

impl Concat {
    /// All that the inputs' types say about the result's shape. None if they disagree.
    pub fn joined_shape(ctx: &Context, body: &Body, inputs: &[Value], along: usize) -> Option<Dims> {
        let mut joined = Dims::from_slice(shape_of(ctx, body, *inputs.first()?));
        for &input in &inputs[1..] {
            for (dim, (known, &size)) in joined.iter_mut().zip(shape_of(ctx, body, input)).enumerate() {
                *known = if dim == along {
                    layout::add(*known, size)
                } else {
                    are_compatible(*known, size).then_some(size.max(*known))?
                };
            }
        }
        Some(joined)
    }
}

/// For ops whose last operands are the dynamic sizes of their result.
fn verify_sizes(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_dynamic_sizes(ctx, body, op, body.operand_group(op, body.def(op).operands.len() - 1))
}

fn verify_from_elements(ctx: &Context, body: &Body, op: FromElements) -> Result<()> {
    let (ty, found) = (body.type_of(op.result(body)), op.elements(body).len());
    let fits = ty.element_count(ctx) == Some(found as u64);
    ensure!(fits, body, op, "needs one operand for each element of '{}', but has {found}", ty.display(ctx));
    Ok(())
}

fn verify_element_region(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let result = ranked(ctx, body, body.result(op, 0));
    let Some(block) = body.entry_block(body.regions(op)[0]) else {
        return Err(body.error(op, "needs a block in its region"));
    };
    let (rank, types) = (result.shape.len(), body.types_of(body.arguments(block)));
    let fits = types.len() == rank && types.iter().all(|&ty| ty == Type::INDEX);
    let found = || Type::display_list(ctx, &types);
    ensure!(fits, body, op, "needs its region to take {}, not {}", plural(rank, "index argument"), found());
    let Some(end) = body.last_op(block).and_then(|last| body.cast::<Yield>(last)) else {
        return Err(body.error(op, "needs its region to end with 'tensor.yield'"));
    };
    let (wanted, found) = (result.element, body.type_of(end.value(body)));
    ensure!(
        found == wanted,
        body,
        op,
        "needs its region to yield '{}', not '{}'",
        wanted.display(ctx),
        found.display(ctx)
    );
    Ok(())
}

fn verify_pad(ctx: &Context, body: &Body, op: Pad) -> Result<()> {
    let (source, result) = (shape_of(ctx, body, op.source(body)), shape_of(ctx, body, op.result(body)));
    let (low, high) = (op.static_low(ctx, body), op.static_high(ctx, body));
    for (noun, statics, values) in [("low amount", low, op.low(body)), ("high amount", high, op.high(body))] {
        let (wanted, found) = (source.len(), statics.len());
        ensure!(found == wanted, body, op, "needs {}, one for each dimension, but has {found}", plural(wanted, noun));
        mixed::verify(body, op, noun, statics, values)?;
    }
    let wanted = Pad::padded_shape(source, low, high);
    let fits = wanted.len() == result.len() && wanted.iter().zip(result).all(|(&a, &b)| a == b || a == DYNAMIC);
    ensure!(fits, body, op, "gives the shape {}, not {}", slice::display(&wanted), slice::display(result));
    Ok(())
}

fn verify_concat(ctx: &Context, body: &Body, op: Concat) -> Result<()> {
    let (inputs, result, dim) = (op.inputs(body), shape_of(ctx, body, op.result(body)), op.dim(ctx, body));
    ensure!(!inputs.is_empty(), body, op, "needs at least one input");
    for &input in inputs {
        let (rank, found) = (result.len(), shape_of(ctx, body, input).len());
        ensure!(found == rank, body, op, "needs inputs of its result's rank, {rank}, not {found}");
        verify_elements_match(ctx, body, op.0, [input, op.result(body)])?;
    }
    let Some(along) = usize::try_from(dim).ok().filter(|&dim| dim < result.len()) else {
        return Err(body.error(op, format!("joins along dimension {dim}, but its tensors have rank {}", result.len())));
    };
    let Some(wanted) = Concat::joined_shape(ctx, body, inputs, along) else {
        return Err(body.error(op, format!("needs inputs whose sizes differ only in dimension {dim}")));
    };
    let fits = layout::all_compatible(&wanted, result);
    ensure!(fits, body, op, "gives the shape {}, not {}", slice::display(&wanted), slice::display(result));
    Ok(())
}

fn fold_from_elements(ctx: &Context, body: &Body, op: FromElements, constants: &[Option<Attr>]) -> Option<Folded> {
    let ty = body.type_of(op.result(body));
    ty.element(ctx)?.scalar_width(ctx)?;
    let elements: Option<Vec<_>> = constants.iter().map(|constant| constant.filter(|&it| is_number(ctx, it))).collect();
    Some(ctx.dense(ty, &elements?).into())
}

fn fold_splat(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    filled_result(ctx, body, op, constants[0]?)
}

fn fold_pad(ctx: &Context, body: &Body, op: Pad, _: &[Option<Attr>]) -> Option<Folded> {
    let source = source_of_same_type(body, op).filter(|_| !op.nofold(ctx, body))?;
    let adds_nothing = || op.static_low(ctx, body).iter().chain(op.static_high(ctx, body)).all(|&amount| amount == 0);
    (is_static(ctx, body.type_of(source)) || adds_nothing()).then_some(source.into())
}

fn fold_concat(_: &Context, body: &Body, op: Op, inputs: &[Option<Attr>]) -> Option<Folded> {
    source_of_same_type(body, op).filter(|_| inputs.len() == 1).map(Folded::from)
}
