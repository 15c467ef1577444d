//! The lanes that a vector op reads or writes must lie within its array.

use terrace_dialects::arith::{self, Constant};
use terrace_dialects::mixed::Extent;
use terrace_dialects::vector::{self, CombiningKind as Kind, Transfer};
use terrace_dialects::{memref, scf};
use terrace_ir::{Builder, Op, Type, Value};

use super::bounds::{OUT_OF_BOUNDS, flat_position};
use super::build::*;
use crate::Values;

/// Which lanes are used, and how far each is from the access's start.
#[derive(Clone, Copy)]
enum Lanes {
    /// This many in a row.
    All(Extent),
    /// Those that a mask has set, along this dimension of it.
    Masked(Value, usize),
    /// A mask, and a vector of distances.
    Scattered(Value, Value),
}

/// None if the op is not one of this file's, or nothing more can be checked.
pub(super) fn check(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, name) = (b.ctx, b.def(op).name.strip_prefix("vector.")?);
    if b.types_of(b.operands(op)).iter().chain(&b.result_types(op)).any(|ty| ty.is_scalable(ctx)) {
        return None;
    }
    let outer_mask = vector::Mask::around(b, op).map(|outer| outer.mask(b));
    if let Some(transfer) = Transfer::of(ctx, b, op) {
        return self::transfer(b, &transfer, transfer.mask.or(outer_mask));
    }
    let single = |b: &Builder<'_>, group| b.operand_group(op, group)[0];
    let (first, shape, mask) = match name {
        "load" => (0, b.result(op, 0), None),
        "store" => (1, b.operand(op, 0), None),
        "maskedload" | "maskedstore" | "expandload" | "compressstore" => (0, single(b, 2), Some(single(b, 2))),
        "gather" | "scatter" => (0, single(b, 3), Some(single(b, 3))),
        _ => return None,
    };
    let (base, indices) = (single(b, first), Values::from_slice(b.operand_group(op, first + 1)));
    let is_of_vectors = b.type_of(base).element(ctx)?.as_vector(ctx).is_some();
    let shape = if is_of_vectors { &[] } else { b.type_of(shape).shape(ctx)? };
    let lanes: Vec<_> = match (name, mask) {
        ("gather" | "scatter", Some(mask)) => {
            let mask = outer_mask.map_or(mask, |outer| arith::AndI::emit(b, mask, outer));
            vec![Lanes::Scattered(mask, single(b, 2))]
        }
        ("expandload" | "compressstore", Some(mask)) if shape.len() == 1 => {
            let ones = arith::IndexCastUI::emit(b, ctx.vector_type(shape, Type::INDEX), mask);
            vec![Lanes::All(reduce(b, ones, Kind::Add).into())]
        }
        ("expandload" | "compressstore", _) => return None,
        (_, Some(mask)) => (0..shape.len()).map(|dim| Lanes::Masked(mask, dim)).collect(),
        (_, None) => shape.iter().map(|&count| Lanes::All(count.into())).collect(),
    };
    let (outer, sizes) = (indices.len().checked_sub(lanes.len())?, sizes(b, base)?);
    // A row of lanes may run on into the next row of a contiguous array.
    let is_contiguous = b.type_of(base).as_memref(ctx).is_none_or(|ty| memref::layout::is_identity(ctx, ty));
    if let ([row], true) = (&lanes[..], outer > 0 && is_contiguous) {
        let (start, total) = flat_position(b, base, &indices)?;
        span(b, start, *row, total, "elements {} to {} are out of bounds for an array of {}");
    } else {
        for (dim, &lanes) in (outer..).zip(&lanes) {
            span(b, indices[dim].into(), lanes, sizes[dim], &span_message(dim));
        }
    }
    (0..outer).for_each(|dim| fixed_index(b, indices[dim], dim, sizes[dim], mask));
    Some(())
}

fn span_message(dim: usize) -> String {
    format!("indices {{}} to {{}} are out of bounds for dimension {dim}, whose size is {{}}")
}

/// A dimension that is not said to be in bounds is padded by the op itself.
fn transfer(b: &mut Builder<'_>, transfer: &Transfer, mask: Option<Value>) -> Option<()> {
    let (sizes, shape, mask_dims) = (sizes(b, transfer.base)?, transfer.ty.shape(b.ctx)?, transfer.mask_dims());
    for (dim, (&index, size)) in transfer.indices.iter().zip(sizes).enumerate() {
        match transfer.walks.iter().position(|walk| walk.along == Some(dim)) {
            None => fixed_index(b, index, dim, size, mask),
            Some(axis) if transfer.walks[axis].in_bounds => {
                let masked = mask.zip(mask_dims.iter().position(|&masked| masked == axis));
                let lanes = masked.map_or(Lanes::All(shape[axis].into()), |(mask, dim)| Lanes::Masked(mask, dim));
                span(b, index.into(), lanes, size, &span_message(dim));
            }
            Some(_) => {}
        }
    }
    Some(())
}

/// An index that all lanes share. It does not matter if the mask has none set.
fn fixed_index(b: &mut Builder<'_>, index: Value, dim: usize, size: Extent, mask: Option<Value>) {
    let mut is_fine = is_below(b, index, size);
    if let Some(mask) = mask.filter(|_| is_fine != TRUE) {
        is_fine = unless(b, is_fine, |b| {
            let (any, yes) = (reduce(b, mask, Kind::Or), Constant::bool(b, true));
            Values::from_slice(&[arith::XOrI::emit(b, any, yes)])
        })[0]
            .into();
    }
    require(b, is_fine, OUT_OF_BOUNDS, &[index.into(), number(dim), size]);
}

/// What `closer_look` gives: a truth, and then indices. It runs only if `is_plainly_fine` is false.
fn unless(
    b: &mut Builder<'_>,
    is_plainly_fine: Extent,
    closer_look: impl FnOnce(&mut Builder<'_>) -> Values,
) -> Values {
    let (condition, region) = (truth(b, is_plainly_fine), b.new_region());
    let types = b.with_new_block(region, &[], |b, _| {
        let values = closer_look(b);
        scf::Yield::build(b, &values);
        b.types_of(&values)
    });
    let choice = scf::If::build(b, &types, condition);
    b.with_new_block(choice.then_region(b), &[], |b, _| {
        let values = Values::from_iter(types.iter().map(|&ty| Constant::int(b, ty, 1)));
        scf::Yield::build(b, &values);
    });
    let otherwise = choice.else_region(b);
    b.move_blocks(region, otherwise, None);
    b.results(choice.0).collect()
}

/// The message shows the least and the greatest index that is used, and the size.
fn span(b: &mut Builder<'_>, start: Extent, lanes: Lanes, size: Extent, message: &str) {
    let ctx = b.ctx;
    let (is_fine, first, last) = match lanes {
        Lanes::All(count) => {
            let (is_inside, is_empty, end) = (fits(b, start, count, size), equal(b, count, 0), add(b, start, count));
            (or(b, is_inside, is_empty), start, sub(b, end, 1))
        }
        Lanes::Masked(mask, dim) => {
            let shape = &vector::vector_of(ctx, b, mask).shape;
            let all_fit = fits(b, start, shape[dim].into(), size);
            if all_fit == TRUE {
                return;
            }
            let found = unless(b, all_fit, |b| {
                let distances = Vec::from_iter(vector::positions(shape).map(|at| ctx.int(Type::INDEX, at[dim])));
                let distances = Constant::emit(b, ctx.dense(ctx.vector_type(shape, Type::INDEX), &distances));
                used_range(b, start, mask, distances, size)
            });
            (found[0].into(), found[1].into(), found[2].into())
        }
        Lanes::Scattered(mask, distances) => {
            let ty = b.type_of(distances).with_element(ctx, Type::INDEX);
            let distances =
                if b.type_of(distances) == ty { distances } else { arith::IndexCast::emit(b, ty, distances) };
            let found = used_range(b, start, mask, distances, size);
            (found[0].into(), found[1].into(), found[2].into())
        }
    };
    require(b, is_fine, message, &[first, last, size]);
}

/// Whether the lanes that are set lie within `size`, and the least and the greatest of their indices.
fn used_range(b: &mut Builder<'_>, start: Extent, mask: Value, distances: Value, size: Extent) -> Values {
    const FAR: i64 = i64::MAX >> 1;
    let [least, greatest] = [(Kind::MinSI, FAR), (Kind::MaxSI, -FAR)].map(|(kind, unused)| {
        let unused = Constant::int(b, b.type_of(distances), unused);
        let used = arith::Select::emit(b, mask, distances, unused);
        let distance = reduce(b, used, kind);
        add(b, start, distance)
    });
    let (starts, last) = (at_most(b, 0, least), sub(b, size, 1));
    let ends = at_most(b, greatest, last);
    let is_inside = and(b, starts, ends);
    Values::from_slice(&[truth(b, is_inside), least.into_value(b), greatest.into_value(b)])
}

fn reduce(b: &mut Builder<'_>, lanes: Value, kind: Kind) -> Value {
    let ty = vector::vector_of(b.ctx, b, lanes);
    let flat = b.ctx.vector_type(&[ty.shape.iter().product()], ty.element);
    let row = if ty.shape.len() == 1 { lanes } else { vector::ShapeCast::emit(b, flat, lanes) };
    vector::Reduction::emit(b, row, None, kind)
}
