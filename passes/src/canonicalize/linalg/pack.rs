//! Packing and unpacking.

use terrace_dialects::linalg::{Pack, Tiling, Unpack};
use terrace_dialects::memref::layout::all_compatible;
use terrace_dialects::mixed::{self, Extent};
use terrace_dialects::slice::Slice;
use terrace_dialects::{arith, tensor};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, DYNAMIC, Dims, Op, Value};

use super::init_of;
use super::shapes::retype_result;
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    let both = [Pack::def(), Unpack::def()];
    patterns.add_for(&both, of_splat);
    patterns.add_for(&both, cancel_inverse);
    patterns.add(drop_padding);
    patterns.add(unpack_over_anything);
    patterns.add(unpack_only_slice);
    patterns.add_for(&both, refine_shapes);
}

/// With the tile sizes that are constants as such.
fn tiling(b: &Builder<'_>, op: Op) -> Option<Tiling> {
    let of_unpack = || b.cast::<Unpack>(op).map(|op| op.tiling(b.ctx, b));
    let mut tiling = b.cast::<Pack>(op).map(|op| op.tiling(b.ctx, b)).or_else(of_unpack)?;
    mixed::fold_constants(b.ctx, b, &mut tiling.tiles, |size| size > 0);
    Some(tiling)
}

fn padding(b: &Builder<'_>, op: Op) -> Option<Value> {
    b.cast::<Pack>(op)?.padding_value(b)
}

fn shape_of(b: &Builder<'_>, tensor: Value) -> Dims {
    tensor::ranked(b.ctx, b, tensor).shape[..].into()
}

fn of_splat(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, ty) = (b.ctx, b.type_of(b.result(op, 0)));
    let element = b.constant(ctx, b.operand(op, 0))?.as_splat(ctx).filter(|_| tensor::is_static(ctx, ty))?;
    padding(b, op).is_none_or(|padding| b.constant(ctx, padding) == Some(element)).then_some(())?;
    let constant = arith::Constant::emit(b, ctx.splat(ty, element));
    b.replace(op, &[constant]);
    Some(())
}

fn cancel_inverse(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let first = b.defining_op(b.operand(op, 0)).filter(|&first| b.def(first) != b.def(op))?;
    let is_inverse = tiling(b, first)? == tiling(b, op)? && padding(b, first).or(padding(b, op)).is_none();
    let source = b.operand(first, 0);
    (is_inverse && b.type_of(source) == b.type_of(b.result(op, 0))).then(|| b.replace(op, &[source]))
}

/// Whether whole tiles fill the plain shape; None if that is not known.
fn is_whole(tiling: &Tiling, plain: &[i64]) -> Option<bool> {
    tiling.inner.iter().zip(&tiling.tiles).try_fold(true, |so_far, (&dim, tile)| {
        let size = Some(plain[dim as usize]).filter(|&size| size != DYNAMIC)?;
        Some(so_far && size % tile.as_constant()? == 0)
    })
}

fn drop_padding(b: &mut Builder<'_>, op: Pack) -> Option<()> {
    op.padding_value(b)?;
    is_whole(&tiling(b, op.0)?, &shape_of(b, op.source(b)))?.then(|| b.set_operand_group(op.0, 2, &[]))
}

/// Every element of the destination is written, so what another op left there does not matter.
fn unpack_over_anything(b: &mut Builder<'_>, op: Unpack) -> Option<()> {
    init_of(b, op.dest(b)).map(|init| b.set_operand(op.0, 1, init))
}

/// A slice that cuts off part of the last tiles is what unpacking into a smaller tensor does.
fn unpack_only_slice(b: &mut Builder<'_>, op: Unpack) -> Option<()> {
    let (ctx, result) = (b.ctx, op.result(b));
    let user = b.users(result).next().filter(|&user| b.has_one_use(result) && b.is::<tensor::ExtractSlice>(user))?;
    let (slice, ty, tiling) = (Slice::of(ctx, b, user), b.type_of(b.result(user, 0)), tiling(b, op.0)?);
    let sizes = mixed::statics(&slice.sizes);
    (slice.is_prefix(ctx, b) && !sizes.contains(&DYNAMIC) && ty.shape(ctx)? == &sizes[..]).then_some(())?;
    let all_constant = slice.offsets.iter().chain(&slice.strides).all(|x| matches!(x, Extent::Constant(_)));
    let packed = tiling.packed_shape(&sizes);
    (all_constant && !packed.contains(&DYNAMIC) && packed == shape_of(b, op.source(b))).then_some(())?;
    let dest = tensor::ExtractSlice::emit_with(b, ty, op.dest(b), &slice);
    b.set_operand(op.0, 1, dest);
    b.set_type(result, ty);
    b.replace(user, &[result]);
    Some(())
}

/// Learns sizes from casts of the operands, and across the dimensions that are not tiled.
fn refine_shapes(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, is_pack, mut tiling) = (b.ctx, b.is::<Pack>(op), tiling(b, op)?);
    let places = if is_pack { [0, 1] } else { [1, 0] };
    let operands = places.map(|place| b.operand(op, place));
    let sources = operands.map(|operand| tensor::Cast::more_static_source(ctx, b, operand).unwrap_or(operand));
    let [mut plain, mut packed] = sources.map(|source| shape_of(b, source));
    for (&dim, outer) in tiling.outer.iter().zip(&mut packed).filter(|(dim, _)| !tiling.inner.contains(dim)) {
        let size = &mut plain[dim as usize];
        if *size == DYNAMIC {
            *size = *outer
        } else if *outer == DYNAMIC {
            *outer = *size
        }
    }
    (operands.map(|operand| shape_of(b, operand)) != [plain.clone(), packed.clone()]).then_some(())?;
    // A tile size is static just where the packed type's is.
    let given = match is_pack {
        true => Pack(op).tiling(ctx, b).tiles,
        false => Unpack(op).tiling(ctx, b).tiles,
    };
    let size = |(&size, given): (&i64, Extent)| if size > 0 { size.into() } else { given };
    tiling.tiles = packed[plain.len()..].iter().zip(given).map(size).collect();
    let has_padding = !is_pack || padding(b, op).is_some();
    let is_known_whole = |(&dim, tile): (&i64, &Extent)| {
        let size = plain[dim as usize];
        size == DYNAMIC || tile.as_constant().is_some_and(|tile| size % tile == 0)
    };
    let fits = mixed::statics(&tiling.tiles)[..] == packed[plain.len()..]
        && all_compatible(&tiling.packed_shape(&plain), &packed)
        && (has_padding || tiling.inner.iter().zip(&tiling.tiles).all(is_known_whole));
    fits.then_some(())?;
    for ((place, source), shape) in places.into_iter().zip(sources).zip([plain, packed]) {
        let ty = tensor::reshaped(ctx, tensor::ranked(ctx, b, source), &shape);
        let operand = tensor::Cast::if_needed(b, ty, source);
        b.set_operand(op, place, operand);
    }
    let (statics, values) = mixed::split(&tiling.tiles);
    b.set_operand_group(op, 2 + usize::from(is_pack), &values);
    b.set_attr(ctx, op, "static_inner_tiles", Some(ctx.dense_array(terrace_ir::Type::I64, &statics)));
    retype_result(b, op, b.result(op, 0), b.type_of(b.operand(op, 1)));
    Some(())
}
