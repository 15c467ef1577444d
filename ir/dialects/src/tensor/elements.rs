//! Reading and replacing elements, one at a time or at a list of places.

use terrace_ir::Dims;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Speculation;

use super::{DIALECT, FromElements, filled_result, ranked, reshaped};
use crate::shaped::{shape_of, verify_indices};

ops! {
    /// Reads an element.
    Extract = "tensor.extract" {
        operands: { tensor: TENSOR, indices* = Type::INDEX },
        results: { result = element_of(tensor) },
        traits: [PURE],
        interfaces: [Speculation { is_safe: |ctx, body, op| is_in_bounds(ctx, body, body.operands(op)) }],
        format: " $tensor[$indices]%attrs : %type(tensor)",
        verify: verify_access,
        fold: fold_extract,
        result_name: "extracted",
    }

    /// The tensor with one element replaced.
    Insert = "tensor.insert" {
        operands: { scalar = element_of(dest), dest: TENSOR, indices* = Type::INDEX },
        results: { result = same(dest) },
        traits: [PURE],
        interfaces: [Speculation { is_safe: |ctx, body, op| is_in_bounds(ctx, body, &body.operands(op)[1..]) }],
        format: " $scalar into $dest[$indices]%attrs : %type(dest)",
        verify: verify_access,
        fold: fold_insert,
        result_name: "inserted",
    }

    /// The slices of a tensor at a list of places. The last dimension of `indices` holds a place's coordinates in the
    /// `gather_dims`; the other dimensions are taken whole.
    Gather = "tensor.gather" {
        operands: { source: TENSOR, indices: COORDINATES },
        results: { result: TENSOR },
        attrs: { gather_dims: I64Array, unique: Flag },
        traits: [PURE],
        interfaces: [Speculation::UNSAFE],
        format: " $source[$indices] gather_dims($gather_dims){ unique$unique}%attrs \
                 : %fn_type(source, indices -> result)",
        verify: verify_gather,
        fold: fold_gather,
        result_name: "gather",
    }

    /// The tensor with its slices at a list of different places replaced: the opposite of `tensor.gather`.
    Scatter = "tensor.scatter" {
        operands: { source: TENSOR, dest: TENSOR, indices: COORDINATES },
        results: { result: TENSOR },
        attrs: { scatter_dims: I64Array, unique: Flag },
        traits: [PURE],
        interfaces: [Speculation::UNSAFE],
        format: " $source into $dest[$indices] scatter_dims($scatter_dims){ unique$unique}%attrs \
                 : %fn_type(source, dest, indices -> result)",
        verify: verify_scatter,
        result_name: "scatter",
    }
}

const COORDINATES: TypeConstraint =
    TypeConstraint::new("a ranked tensor of signless integers or indices", |ctx, ty| {
        ty.as_tensor(ctx).is_some_and(|tensor| (INT_OR_INDEX.accepts)(ctx, tensor.element))
    });

fn verify_access(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let last = body.def(op).operands.len() - 1;
    verify_indices(ctx, body, op, body.operand(op, last - 1), body.operand_group(op, last))
}

/// Checks that `slices` is what gathering `dims` of `whole` at `indices` gives, with or without those dimensions.
fn verify_slices(ctx: &Context, body: &Body, op: Op, [whole, indices, slices]: [Value; 3], dims: &[i64]) -> Result<()> {
    let (whole, count) = (ranked(ctx, body, whole), dims.len());
    let is_valid =
        dims.is_sorted_by(|a, b| a < b) && dims.iter().all(|dim| (0..whole.shape.len() as i64).contains(dim));
    ensure!(count > 0 && is_valid, body, op, "needs one or more increasing dimensions below {}", whole.shape.len());
    let Some((_, places)) = shape_of(ctx, body, indices).split_last().filter(|&(&last, _)| last == count as i64) else {
        return Err(body.error(
            op,
            format!("needs the last dimension of its indices to have size {count}, one for each coordinate"),
        ));
    };
    let [kept, dropped] = [Some(1), None].map(|unit| {
        let size = |(dim, &size): (usize, &i64)| if dims.contains(&(dim as i64)) { unit } else { Some(size) };
        let shape: Dims = places.iter().copied().chain(whole.shape.iter().enumerate().filter_map(size)).collect();
        reshaped(ctx, whole, &shape)
    });
    let found = body.type_of(slices);
    let [kept_text, dropped_text, found_text] = [kept, dropped, found].map(|ty| move || ty.display(ctx));
    let fits = found == kept || found == dropped;
    ensure!(fits, body, op, "needs its slices to be '{}' or '{}', not '{}'", kept_text(), dropped_text(), found_text());
    Ok(())
}

fn verify_gather(ctx: &Context, body: &Body, op: Gather) -> Result<()> {
    verify_slices(ctx, body, op.0, [op.source(body), op.indices(body), op.result(body)], op.gather_dims(ctx, body))
}

fn verify_scatter(ctx: &Context, body: &Body, op: Scatter) -> Result<()> {
    verify_slices(ctx, body, op.0, [op.dest(body), op.indices(body), op.source(body)], op.scatter_dims(ctx, body))?;
    ensure!(op.unique(ctx, body), body, op, "needs 'unique', the promise that no place is given twice");
    Ok(())
}

/// The position in row-major order of the element at constant indices, if they are in bounds.
fn position(ctx: &Context, shape: &[i64], indices: &[Option<Attr>]) -> Option<usize> {
    let step = |position: i64, (&size, index): (&i64, &Option<Attr>)| {
        let index = (*index)?.as_i64(ctx).filter(|index| (0..size).contains(index))?;
        position.checked_mul(size)?.checked_add(index)
    };
    shape.iter().zip(indices).try_fold(0, step)?.try_into().ok()
}

fn fold_extract(ctx: &Context, body: &Body, op: Extract, constants: &[Option<Attr>]) -> Option<Folded> {
    let tensor = op.tensor(body);
    if let Some(insert) = body.defined_by::<Insert>(tensor) {
        return (insert.indices(body) == op.indices(body)).then(|| insert.scalar(body).into());
    }
    if let Some(element) = constants[0].and_then(|constant| constant.as_splat(ctx)) {
        return Some(element.into());
    }
    let position = position(ctx, shape_of(ctx, body, tensor), &constants[1..])?;
    match body.defined_by::<FromElements>(tensor) {
        Some(list) => Some(list.elements(body)[position].into()),
        None => Some(constants[0]?.as_dense(ctx)?.get(ctx, position).into()),
    }
}

fn fold_insert(ctx: &Context, body: &Body, op: Insert, constants: &[Option<Attr>]) -> Option<Folded> {
    (constants[1]?.as_splat(ctx)? == constants[0]?).then(|| op.dest(body).into())
}

fn fold_gather(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    filled_result(ctx, body, op, constants[0]?.as_splat(ctx)?)
}

/// Whether the values after a tensor are constants that pick one of its elements. Any other access may fault.
fn is_in_bounds(ctx: &Context, body: &Body, operands: &[Value]) -> bool {
    let shape = body.type_of(operands[0]).shape(ctx).unwrap_or_default();
    let fits = |(&index, &size)| body.constant_int(ctx, index).is_some_and(|index| (0..size).contains(&index));
    operands[1..].iter().zip(shape).all(fits)
}
