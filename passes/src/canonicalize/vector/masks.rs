//! Masks whose lanes are known, and the ops that they make simpler.

use terrace_dialects::arith;
use terrace_dialects::mixed::{self, Extent, Extents};
use terrace_dialects::vector::*;
use terrace_ir::decl::OpType;
use terrace_ir::decl::constraints::bool_like;
use terrace_ir::{Builder, Op, OpState, Type, Value};

use super::become_op;
use crate::{Patterns, Values};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(constant_bounds);
    patterns.add(transposed_mask);
    patterns.add(reshaped_mask);
    patterns.add(sliced_mask);
    patterns.add(extracted_mask);
    patterns.add(empty_mask);
    patterns.add(full_mask);
    let rows = [MaskedLoad::def(), MaskedStore::def(), ExpandLoad::def(), CompressStore::def()];
    patterns.add_for(&rows, access_all);
    patterns.add_for(&[&rows[..], &[Gather::def(), Scatter::def()]].concat(), access_nothing);
    patterns.add_for(&[Gather::def(), Scatter::def()], access_in_order);
}

/// What every lane of a mask is, if that is known.
pub(super) fn uniform(b: &Builder<'_>, mask: Value) -> Option<bool> {
    b.constant(b.ctx, mask)?.as_splat(b.ctx)?.as_bool()
}

/// Those of a `vector.constant_mask` are constants, and those of a `vector.create_mask` values.
fn bounds_of(b: &Builder<'_>, mask: Value) -> Option<Extents> {
    vector_of(b.ctx, b, mask).shape.first()?;
    match b.defined_by::<ConstantMask>(mask) {
        Some(constant) => Some(constant.mask_dim_sizes(b.ctx, b).iter().map(|&bound| bound.into()).collect()),
        None => Some(b.defined_by::<CreateMask>(mask)?.bounds(b).iter().map(|&bound| bound.into()).collect()),
    }
}

fn become_mask(b: &mut Builder<'_>, op: impl Into<Op>, bounds: &[Extent]) -> Option<()> {
    let op = op.into();
    let (ty, (mut constants, values)) = (b.type_of(b.result(op, 0)), mixed::split(bounds));
    if !values.is_empty() {
        return become_op(b, op, CreateMask::state(b, ty, &values));
    }
    let is_empty = constants.iter().any(|&bound| bound <= 0);
    let sizes = ty.shape(b.ctx)?.iter().chain(&[1]);
    constants.iter_mut().zip(sizes).for_each(|(bound, &size)| *bound = if is_empty { 0 } else { size.min(*bound) });
    become_op(b, op, ConstantMask::state(b, ty, &constants))
}

/// The constant that a value is `vscale` times.
fn vscale_factor(b: &Builder<'_>, value: Value) -> Option<i64> {
    let product = b.defined_by::<arith::MulI>(value).filter(|product| b.defined_by::<VScale>(product.lhs(b)).is_some());
    b.defined_by::<VScale>(value).map(|_| 1).or_else(|| b.constant_int(b.ctx, product?.rhs(b)))
}

fn constant_bounds(b: &mut Builder<'_>, op: CreateMask) -> Option<()> {
    let (ctx, bounds, axes) = (b.ctx, op.bounds(b), axes_of(b.ctx, b, op.result(b)));
    if bounds.iter().any(|&bound| b.constant_int(ctx, bound).is_some_and(|bound| bound <= 0)) {
        return become_mask(b, op, &vec![0.into(); bounds.len()]);
    }
    let constant = |(&bound, &(size, scalable))| match scalable {
        true => vscale_factor(b, bound).filter(|&factor| (size..=i32::MAX.into()).contains(&factor)),
        false => b.constant_int(ctx, bound),
    };
    let constants = bounds.iter().zip(axes.iter().chain(&[(1, false)])).map(|pair| constant(pair).map(Extent::from));
    become_mask(b, op, &constants.collect::<Option<Extents>>()?)
}

fn transposed_mask(b: &mut Builder<'_>, op: Transpose) -> Option<()> {
    let bounds = bounds_of(b, op.vector(b))?;
    become_mask(b, op, &op.permutation(b.ctx, b).iter().map(|&dim| bounds[dim as usize]).collect::<Extents>())
}

/// Dropping last dimensions of size 1 that are set.
fn reshaped_mask(b: &mut Builder<'_>, op: ShapeCast) -> Option<()> {
    let (bounds, [from, to]) =
        (bounds_of(b, op.source(b))?, [op.source(b), op.result(b)].map(|mask| axes_of(b.ctx, b, mask)));
    let is_set = |bound: &Extent| bound.folded(b.ctx, b).as_constant().is_some_and(|bound| bound > 0);
    (!to.is_empty() && from.starts_with(&to) && bounds[to.len()..].iter().all(is_set)).then_some(())?;
    become_mask(b, op, &bounds[..to.len()])
}

fn sliced_mask(b: &mut Builder<'_>, op: ExtractStridedSlice) -> Option<()> {
    let mut bounds = bounds_of(b, op.source(b))?;
    for (bound, offset) in bounds.iter_mut().zip(op.offsets(b.ctx, b)) {
        *bound = match *bound {
            Extent::Constant(bound) => (bound - offset).into(),
            Extent::Value(bound) => {
                let offset = arith::Constant::index(b, offset);
                arith::SubI::emit(b, bound, offset).into()
            }
        };
    }
    become_mask(b, op, &bounds)
}

fn extracted_mask(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let (ctx, source, ty) = (b.ctx, op.source(b), b.type_of(op.result(b)));
    let (bounds, position, axes) = (bounds_of(b, source)?, op.position(ctx, b), axes_of(ctx, b, source));
    let is_constant = b.defined_by::<ConstantMask>(source).is_some();
    let is_below = |((index, bound), &(size, scalable)): ((&Extent, &Extent), &(i64, bool))| match bound
        .folded(ctx, b)
        .as_constant()?
    {
        ..=0 => Some(false),
        bound if bound >= size && (is_constant || !scalable) => Some(true),
        bound => Some(index.as_constant()? < bound),
    };
    let known: Vec<_> = position.iter().zip(&bounds).zip(&axes).map(is_below).collect();
    let is_set =
        if known.contains(&Some(false)) { false } else { known.iter().all(Option::is_some).then_some(true)? };
    if !is_set || position.len() == axes.len() {
        return become_op(b, op, arith::Constant::state(b, ctx.splat(ty, is_set.into())));
    }
    (ty != Type::I1).then(|| become_mask(b, op, &bounds[position.len()..]))?
}

/// A mask with nothing under it gives what it yields.
pub(crate) fn empty_mask(b: &mut Builder<'_>, op: Mask) -> Option<()> {
    let (mask, mut values) = (op.mask(b), Values::from_slice(b.operands(op.terminator(b))));
    if op.masked(b).is_some() {
        return None;
    }
    if let Some(passthru) = op.passthru(b) {
        bool_like(b.ctx, b.type_of(passthru)).filter(|&ty| ty == b.type_of(mask))?;
        values[0] = arith::Select::emit(b, mask, values[0], passthru);
    }
    b.replace(op, &values);
    Some(())
}

fn full_mask(b: &mut Builder<'_>, op: Mask) -> Option<()> {
    let (masked, point) = (op.masked(b).filter(|_| uniform(b, op.mask(b)) == Some(true))?, b.point);
    b.detach(masked);
    b.insert(masked, point);
    let results: Values = b.results(masked).collect();
    b.replace(op, &results);
    Some(())
}

/// The mask and the moved vector of an access, which are its last operands.
fn mask_and_vector(b: &Builder<'_>, op: Op) -> Option<[Value; 2]> {
    b.operands(op).last_chunk().copied().filter(|_| Mask::around(b, op).is_none())
}

/// Whether an access is of one row of a memref whose last stride is 1.
fn is_of_row(b: &Builder<'_>, op: Op, vector: Value) -> bool {
    let layout = b.type_of(b.operand(op, 0)).as_memref(b.ctx).and_then(|memref| memref.strided(b.ctx));
    layout.is_some_and(|layout| layout.strides.last() == Some(&1)) && vector_of(b.ctx, b, vector).shape.len() == 1
}

fn become_aligned(b: &mut Builder<'_>, op: Op, mut state: OpState) -> Option<()> {
    b.attr(b.ctx, op, "alignment").into_iter().for_each(|alignment| state.set_attr(b.ctx, "alignment", alignment));
    become_op(b, op, state)
}

fn access_all(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let ([mask, vector], base, indices) = (mask_and_vector(b, op)?, b.operand(op, 0), b.operand_group(op, 1));
    (uniform(b, mask)? && is_of_row(b, op, vector)).then_some(())?;
    let is_store = b.results(op).is_empty();
    become_aligned(
        b,
        op,
        if is_store {
            Store::state(b, vector, base, indices)
        } else {
            Load::state(b, b.type_of(vector), base, indices)
        },
    )
}

pub(super) fn access_nothing(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let [_, vector] = mask_and_vector(b, op).filter(|&[mask, _]| uniform(b, mask) == Some(false))?;
    let unchanged = b.results(op).next().map(|_| if b.is::<Scatter>(op) { b.operand(op, 0) } else { vector });
    b.replace(op, unchanged.as_slice());
    Some(())
}

/// A gather or a scatter at the offsets 0, 1, 2 and so on.
fn access_in_order(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, [mask, vector], base, indices) =
        (b.ctx, mask_and_vector(b, op)?, b.operand(op, 0), b.operand_group(op, 1));
    let offsets = Some(b.operand_group(op, 2)[0]).filter(|_| is_of_row(b, op, vector))?;
    if b.defined_by::<Step>(offsets).is_none() {
        let (dense, count) = (b.constant(ctx, offsets)?.as_dense(ctx)?, b.type_of(offsets).element_count(ctx)?);
        let is_fixed = !vector_of(ctx, b, offsets).is_scalable();
        (is_fixed && (0..count).all(|lane| dense.get(ctx, lane as usize).as_i64(ctx) == Some(lane as i64)))
            .then_some(())?;
    }
    let state = if b.is::<Scatter>(op) { MaskedStore::state } else { MaskedLoad::state };
    become_aligned(b, op, state(b, base, indices, mask, vector))
}
