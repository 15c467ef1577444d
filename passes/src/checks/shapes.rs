//! Sizes must not be negative, and casts, copies and reshapes must be given the shapes that they say.

use std::ops::Range;

use terrace_dialects::memref::{self, layout};
use terrace_dialects::mixed::{Extent, Extents};
use terrace_dialects::{arith, tensor};
use terrace_ir::{Builder, DYNAMIC, Dims, Op, Strided, Type, Value};

use super::build::*;
use crate::Values;

/// None if the op is not one of this file's, or nothing more can be checked.
pub(super) fn check(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, operands) = (b.ctx, Values::from_slice(b.operands(op)));
    match b.def(op).name {
        "memref.alloc" | "memref.alloca" | "tensor.empty" | "tensor.generate" | "bufferization.alloc_tensor" => {
            new_sizes(b, op, 0)
        }
        "tensor.splat" => new_sizes(b, op, 1),
        "memref.cast" => cast_shape(b, op).and_then(|()| cast_layout(b, op)),
        "tensor.cast" | "tensor.bitcast" => cast_shape(b, op),
        "memref.copy" | "bufferization.materialize_in_destination" => {
            same_shape(b, [operands[0], operands[1]], "the source", "the target")
        }
        "memref.expand_shape" => {
            let op = memref::ExpandShape(op);
            expansion(b, operands[0], &op.reassociation(ctx, b), &op.sizes(ctx, b))
        }
        "tensor.expand_shape" => {
            let op = tensor::ExpandShape(op);
            expansion(b, operands[0], &op.reassociation(ctx, b), &op.sizes(ctx, b))
        }
        "memref.collapse_shape" => contiguity(b, operands[0], &memref::CollapseShape(op).reassociation(ctx, b)),
        "memref.reshape" | "tensor.reshape" => reshape(b, op),
        "tensor.concat" => concatenation(b, tensor::Concat(op)),
        "tensor.pad" => {
            let ([low, high], mut padded) = (tensor::Pad(op).amounts(ctx, b), sizes(b, operands[0])?);
            for (dim, size) in padded.iter_mut().enumerate() {
                let [fits_low, fits_high] = [low[dim], high[dim]].map(|amount| at_most(b, 0, amount));
                let is_valid = and(b, fits_low, fits_high);
                require(
                    b,
                    is_valid,
                    "dimension {} has a negative padding: {} and {}",
                    &[number(dim), low[dim], high[dim]],
                );
                let extra = add(b, low[dim], high[dim]);
                *size = add(b, *size, extra);
            }
            require_result_type(b, op, &padded, "the padded tensor")
        }
        _ => None,
    }
}

/// `names` say in the message whose sizes they are.
pub(super) fn require_sizes(b: &mut Builder<'_>, found: &[Extent], wanted: &[Extent], first: &str, second: &str) {
    for (dim, (&found, &wanted)) in found.iter().zip(wanted).enumerate() {
        let is_same = equal(b, found, wanted);
        let message = format!("mismatched shapes: dimension {{}} has size {{}} in {first}, but {{}} in {second}");
        require(b, is_same, &message, &[number(dim), found, wanted]);
    }
}

/// The sizes that the type of the op's result states must be those that are found.
fn require_result_type(b: &mut Builder<'_>, op: Op, found: &[Extent], name: &str) -> Option<()> {
    let shape = b.type_of(b.result(op, 0)).shape(b.ctx)?;
    let wanted = shape.iter().zip(found).map(|(&size, &found)| if size == DYNAMIC { found } else { size.into() });
    require_sizes(b, found, &Extents::from_iter(wanted), name, "the result's type");
    Some(())
}

fn new_sizes(b: &mut Builder<'_>, op: Op, group: usize) -> Option<()> {
    let (values, shape) = (Values::from_slice(b.operand_group(op, group)), b.type_of(b.result(op, 0)).shape(b.ctx)?);
    for (dim, size) in (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC).zip(values) {
        let is_size = at_most(b, 0, size);
        require(b, is_size, "dimension {} cannot have the negative size {}", &[number(dim), size.into()]);
    }
    Some(())
}

/// The sizes of an array that must have this rank.
fn sizes_with_rank(b: &mut Builder<'_>, array: Value, wanted: usize, message: &str) -> Extents {
    let found = rank(b, array);
    let is_same = equal(b, found, number(wanted));
    require(b, is_same, message, &[found, number(wanted)]);
    (0..wanted).map(|dim| size(b, array, dim)).collect()
}

pub(super) fn same_shape(b: &mut Builder<'_>, arrays: [Value; 2], first: &str, second: &str) -> Option<()> {
    let message = "mismatched shapes: one array has rank {}, and the other {}";
    let Some(wanted) = arrays.iter().find_map(|&array| b.type_of(array).shape(b.ctx)) else {
        let ranks = arrays.map(|array| rank(b, array));
        let is_same = equal(b, ranks[0], ranks[1]);
        require(b, is_same, message, &ranks);
        return Some(());
    };
    let [found, wanted] = arrays.map(|array| sizes_with_rank(b, array, wanted.len(), message));
    require_sizes(b, &found, &wanted, first, second);
    Some(())
}

fn cast_shape(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (source, shape) = (b.operand(op, 0), b.type_of(b.result(op, 0)).shape(b.ctx)?);
    let found = sizes_with_rank(b, source, shape.len(), "mismatched cast: the source has rank {}, not {}");
    for (dim, (&found, &wanted)) in found.iter().zip(shape).enumerate().filter(|(_, sizes)| *sizes.1 != DYNAMIC) {
        let is_same = equal(b, found, wanted);
        require(b, is_same, "mismatched cast: dimension {} has size {}, not {}", &[number(dim), found, wanted.into()]);
    }
    Some(())
}

/// The offset and the strides of a memref with a strided layout.
fn strides(b: &mut Builder<'_>, memref: Value) -> Option<(Extent, Extents)> {
    let stated = b.type_of(memref).as_memref(b.ctx)?.strided(b.ctx)?;
    if stated.offset != DYNAMIC && !stated.strides.contains(&DYNAMIC) {
        return Some((stated.offset.into(), stated.strides.iter().map(|&stride| stride.into()).collect()));
    }
    let found = memref::ExtractStridedMetadata::of(b, memref).layout(b.ctx, b);
    Some((found.offsets[0], found.strides))
}

fn cast_layout(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, mut source) = (b.ctx, b.operand(op, 0));
    let result = b.type_of(b.result(op, 0)).as_memref(ctx)?;
    let wanted = result.strided(ctx)?;
    if b.type_of(source).shape(ctx).is_none() {
        let unknown = Dims::from_elem(DYNAMIC, result.rank());
        let any = layout::reshaped(ctx, result, &unknown, Some(Strided { offset: DYNAMIC, strides: unknown.clone() }));
        source = memref::Cast::emit(b, any, source);
    }
    let ((offset, strides), sizes) = (strides(b, source)?, sizes(b, source)?);
    let is_empty = is_empty(b, &sizes);
    if wanted.offset != DYNAMIC {
        let is_same = equal(b, offset, wanted.offset);
        let is_fine = or(b, is_same, is_empty);
        require(b, is_fine, "mismatched cast: the offset is {}, not {}", &[offset, wanted.offset.into()]);
    }
    for (dim, &stride) in wanted.strides.iter().enumerate().filter(|(_, stride)| **stride != DYNAMIC) {
        // The stride of a dimension with one element is never used.
        let (is_same, is_unused) = (equal(b, strides[dim], stride), equal(b, sizes[dim], 1));
        let is_fine = [is_unused, is_empty].into_iter().fold(is_same, |any, part| or(b, any, part));
        let values = [number(dim), strides[dim], stride.into()];
        require(b, is_fine, "mismatched cast: dimension {} has stride {}, not {}", &values);
    }
    Some(())
}

fn expansion(b: &mut Builder<'_>, source: Value, groups: &[Range<usize>], expanded: &[Extent]) -> Option<()> {
    for (dim, (group, size)) in groups.iter().zip(sizes(b, source)?).enumerate() {
        let count = product(b, &expanded[group.clone()]);
        let is_same = equal(b, size, count);
        let message = "mismatched shapes: dimension {} has size {}, but expands to sizes whose product is {}";
        require(b, is_same, message, &[number(dim), size, count]);
    }
    Some(())
}

fn contiguity(b: &mut Builder<'_>, source: Value, groups: &[Range<usize>]) -> Option<()> {
    b.type_of(source).as_memref(b.ctx).filter(|ty| !layout::is_identity(b.ctx, ty))?;
    let ((_, strides), sizes) = (strides(b, source)?, sizes(b, source)?);
    let is_empty = is_empty(b, &sizes);
    for inner in groups.iter().flat_map(|group| group.clone().skip(1)) {
        let outer = inner - 1;
        let wanted = mul(b, strides[inner], sizes[inner]);
        let reasons = [equal(b, strides[outer], wanted), equal(b, sizes[outer], 1), equal(b, sizes[inner], 1)];
        let is_fine = reasons.into_iter().fold(is_empty, |any, reason| or(b, any, reason));
        let message = "dimension {} cannot be collapsed with the next, since its stride is {} and not {}";
        require(b, is_fine, message, &[number(outer), strides[outer], wanted]);
    }
    Some(())
}

fn reshape(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, shape, rank) = (b.ctx, b.operand(op, 1), b.type_of(b.result(op, 0)).shape(b.ctx)?.len());
    let new_size = |dim| {
        let place = [arith::Constant::index(b, dim as i64)];
        let is_tensor = b.type_of(shape).is_tensor(ctx);
        let size =
            if is_tensor { tensor::Extract::emit(b, shape, &place) } else { memref::Load::emit(b, shape, &place) };
        arith::convert(b, size, Type::INDEX, true).map(Extent::Value)
    };
    let new: Extents = (0..rank).map(new_size).collect::<Option<_>>()?;
    require_result_type(b, op, &new, "the new shape")?;
    let old = sizes(b, b.operand(op, 0))?;
    let counts = [product(b, &old), product(b, &new)];
    // A memref may be reshaped to its first elements.
    let is_view = b.is::<memref::Reshape>(op);
    let is_fine = if is_view { at_most(b, counts[1], counts[0]) } else { equal(b, counts[0], counts[1]) };
    require(b, is_fine, "mismatched shapes: {} elements are reshaped to {}", &counts);
    Some(())
}

fn concatenation(b: &mut Builder<'_>, op: tensor::Concat) -> Option<()> {
    let (along, inputs) = (op.dim(b.ctx, b) as usize, Values::from_slice(op.inputs(b)));
    let mut joined = sizes(b, *inputs.first()?)?;
    for (position, &input) in inputs.iter().enumerate().skip(1) {
        let mut own = sizes(b, input)?;
        joined[along] = add(b, joined[along], own[along]);
        own[along] = joined[along];
        require_sizes(b, &own, &joined, &format!("operand {position}"), "operand 0");
    }
    require_result_type(b, op.0, &joined, "the joined tensor")
}
