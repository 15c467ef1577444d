//! Indices, slices and views must lie within their arrays.

use terrace_dialects::mixed::Extent;
use terrace_dialects::slice::{self, Slice};
use terrace_dialects::{memref, tensor};
use terrace_ir::{Builder, Op, Type, Value};

use super::build::*;
use super::shapes::require_sizes;

pub(super) const OUT_OF_BOUNDS: &str = "index {} is out of bounds for dimension {}, whose size is {}";

/// None if the op is not one of this file's, or nothing more can be checked.
pub(super) fn check(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let operands = b.operands(op).to_vec();
    match b.def(op).name {
        "memref.load" | "memref.generic_atomic_rmw" | "tensor.extract" => element(b, operands[0], &operands[1..]),
        "memref.store" | "memref.atomic_rmw" | "tensor.insert" => element(b, operands[1], &operands[2..]),
        "memref.dim" | "tensor.dim" => {
            let rank = rank(b, operands[0]);
            let exists = is_below(b, operands[1], rank);
            require(b, exists, "there is no dimension {} in an array of rank {}", &[operands[1].into(), rank]);
            Some(())
        }
        "memref.subview" | "tensor.extract_slice" => part(b, operands[0], &Slice::of(b.ctx, b, op)),
        "tensor.insert_slice" | "tensor.parallel_insert_slice" => {
            let slice = Slice::of(b.ctx, b, op);
            part(b, operands[1], &slice)?;
            let (wanted, found) =
                (slice::kept(&slice.sizes, &tensor::dropped_dims(b.ctx, b, op)), sizes(b, operands[0])?);
            require_sizes(b, &found, &wanted, "the source", "the slice");
            Some(())
        }
        "memref.view" => view(b, memref::View(op)),
        "memref.reinterpret_cast" => reinterpretation(b, op),
        "memref.dma_start" => {
            let parts = memref::DmaStart(op).parts(b.ctx, b).ok()?;
            let (count, ends) = (parts.count, [parts.source, parts.target].map(|at| (at.memref, at.indices.to_vec())));
            ends.into_iter().try_for_each(|(memref, indices)| {
                let (start, total) = flat_position(b, memref, &indices)?;
                let is_inside = fits(b, start, count.into(), total);
                let message = "a transfer of {} elements from element {} is out of bounds for a memref of {}";
                require(b, is_inside, message, &[count.into(), start, total]);
                Some(())
            })
        }
        _ => None,
    }
}

fn element(b: &mut Builder<'_>, array: Value, indices: &[Value]) -> Option<()> {
    for (dim, (&index, size)) in indices.iter().zip(sizes(b, array)?).enumerate() {
        let is_inside = is_below(b, index, size);
        require(b, is_inside, OUT_OF_BOUNDS, &[index.into(), number(dim), size]);
    }
    Some(())
}

/// How many elements come before these indices in row-major order, and how many there are.
pub(super) fn flat_position(b: &mut Builder<'_>, array: Value, indices: &[Value]) -> Option<(Extent, Extent)> {
    let sizes = sizes(b, array)?;
    let position = indices.iter().zip(&sizes).fold(0.into(), |outer, (&index, &size)| {
        let start = mul(b, outer, size);
        add(b, start, index)
    });
    Some((position, product(b, &sizes)))
}

/// An empty slice may start anywhere, as the last tile of a padded array does.
fn part(b: &mut Builder<'_>, array: Value, slice: &Slice) -> Option<()> {
    let is_empty = is_empty(b, &slice.sizes);
    for (dim, whole) in sizes(b, array)?.into_iter().enumerate() {
        let [offset, size, stride] = [&slice.offsets, &slice.sizes, &slice.strides].map(|list| known(b, list[dim]));
        let is_inside = if stride == 1.into() {
            fits(b, offset, size, whole)
        } else {
            let steps = sub(b, size, 1);
            let reach = mul(b, steps, stride);
            let last = add(b, offset, reach);
            let parts = [at_most(b, 0, size), is_below(b, offset, whole), is_below(b, last, whole)];
            parts.into_iter().fold(TRUE, |all, part| and(b, all, part))
        };
        let is_fine = or(b, is_inside, is_empty);
        let message = format!(
            "a slice with offset {{}}, size {{}} and stride {{}} is out of bounds for dimension {dim}, whose size is {{}}"
        );
        require(b, is_fine, &message, &[offset, size, stride, whole]);
    }
    Some(())
}

/// The bytes that a number or a vector of numbers takes at least. None for other types, and for an index, whose width
/// the data layout may change.
fn least_bytes(b: &Builder<'_>, ty: Type) -> Option<i64> {
    let (scalar, lanes) =
        (ty.element_or_self(b.ctx), ty.as_vector(b.ctx).map_or(Some(1), |_| ty.element_count(b.ctx))?);
    let bits = scalar.scalar_width(b.ctx).filter(|_| scalar != Type::INDEX && !ty.is_memref(b.ctx))?;
    lanes.checked_mul(bits.into())?.div_ceil(8).try_into().ok()
}

fn view(b: &mut Builder<'_>, op: memref::View) -> Option<()> {
    let (result, shift) = (op.result(b), op.byte_shift(b).into());
    let element_bytes = least_bytes(b, memref::ranked(b.ctx, b, result).element)?;
    let (shape, whole) = (sizes(b, result)?, size(b, op.source(b), 0));
    let count = product(b, &shape);
    let bytes = mul(b, count, element_bytes);
    let is_inside = fits(b, shift, bytes, whole);
    let message = "a view of {} bytes from byte {} is out of bounds for a buffer of {} bytes";
    require(b, is_inside, message, &[bytes, shift, whole]);
    Some(())
}

/// A cast may reach beyond its source, within the buffer. So it is checked only where the source is all of that.
fn reinterpretation(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, layout, buffer) = (b.ctx, Slice::of(b.ctx, b, op), super::lifetimes::viewed(b, b.operand(op, 0)));
    let maker = b.defining_op(buffer)?;
    let is_new = b.is::<memref::Alloc>(maker) || b.is::<memref::Alloca>(maker) || b.is::<memref::GetGlobal>(maker);
    b.type_of(buffer).as_memref(ctx).filter(|ty| is_new && memref::layout::is_identity(ctx, ty))?;
    let (mut lowest, mut highest) = (layout.offsets[0], layout.offsets[0]);
    for (&size, &stride) in layout.sizes.iter().zip(&layout.strides) {
        let steps = sub(b, size, 1);
        let reach = mul(b, steps, stride);
        let is_forward = at_most(b, 0, reach);
        let [down, up] = [select(b, is_forward, 0.into(), reach), select(b, is_forward, reach, 0.into())];
        (lowest, highest) = (add(b, lowest, down), add(b, highest, up));
    }
    let shape = sizes(b, buffer)?;
    let count = product(b, &shape);
    let (starts, ends, is_empty) =
        (is_below(b, lowest, count), is_below(b, highest, count), is_empty(b, &layout.sizes));
    let is_inside = and(b, starts, ends);
    let is_fine = or(b, is_inside, is_empty);
    require(b, is_fine, "a view of elements {} to {} is out of bounds for a buffer of {}", &[lowest, highest, count]);
    Some(())
}
