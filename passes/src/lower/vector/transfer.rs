//! Transfers in any order of dimensions become ones in the base's order, and those of one row become loads and stores.

use terrace_dialects::affine::{Application, Apply};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Extent;
use terrace_dialects::vector::*;
use terrace_dialects::{memref, scf, tensor};
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::{Builder, DYNAMIC, Dims, Op, Type, Value};

use super::masks::both;
use super::rows::{self, length, replace, spread};

/// What a transfer moves: for a read the padding, and for a write the vector.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Read(Value),
    Write(Value),
}

/// How an index is checked against the size of its dimension.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bounds {
    /// As MLIR does.
    Upper,
    /// A negative index is out of bounds too.
    Both,
}

/// A transfer that no `vector.mask` is around, and that takes its base's elements as they are.
pub(super) fn open(b: &Builder<'_>, op: Op) -> Option<(Transfer, Direction)> {
    let (ctx, transfer) = (b.ctx, Transfer::of(b.ctx, b, op).filter(|_| Mask::around(b, op).is_none())?);
    let element = without_leading(ctx, transfer.ty.as_vector(ctx)?, transfer.walks.len());
    let direction =
        b.cast::<TransferRead>(op).map_or(Direction::Write(b.operand(op, 0)), |read| Direction::Read(read.padding(b)));
    (b.type_of(transfer.base).element(ctx) == Some(element)).then_some((transfer, direction))
}

pub(super) fn emit(b: &mut Builder<'_>, transfer: &Transfer, direction: Direction) -> Option<Value> {
    match direction {
        Direction::Read(padding) => Some(transfer.read(b, padding)),
        Direction::Write(vector) => transfer.write(b, vector),
    }
}

/// A mask of a transfer, with a lane for each of its vector's.
pub(super) fn mask_like_vector(b: &mut Builder<'_>, transfer: &Transfer, mask: Value) -> Value {
    let mask = if transfer.mask_dims().is_empty() { Extract::at(b, mask, &[0]) } else { mask };
    transfer.arrange(b, mask, &transfer.mask_dims())
}

/// Moves the reordering and the repeating of dimensions out of a transfer.
pub(super) fn sort_dimensions(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, (transfer, direction)) = (b.ctx, open(b, op)?);
    let (axes, moving, walked) = (axes(ctx, transfer.ty), transfer.mask_dims(), transfer.walks.len());
    if moving.iter().copied().eq(0..walked) {
        return None;
    }
    let order: Dims = moving.iter().copied().chain(walked..axes.len()).map(|dim| dim as i64).collect();
    let ty = vector_with(ctx, order.iter().map(|&dim| axes[dim as usize]), transfer.ty.element_or_self(ctx));
    let sorted = Transfer { ty, walks: moving.iter().map(|&dim| transfer.walks[dim]).collect(), ..transfer.clone() };
    let result = match direction {
        Direction::Read(padding) => {
            let read = sorted.read(b, padding);
            Some(transfer.arrange(b, read, &moving))
        }
        Direction::Write(vector) => {
            let vector = Transpose::by(b, vector, &order);
            sorted.write(b, vector)
        }
    };
    replace(b, op, result)
}

pub(super) fn size_of(b: &mut Builder<'_>, base: Value, dim: usize) -> Value {
    let ty = b.type_of(base);
    if let Some(&size) = ty.shape(b.ctx).map(|shape| &shape[dim]).filter(|&&size| size != DYNAMIC) {
        return arith::Constant::index(b, size);
    }
    let dim = arith::Constant::index(b, dim as i64);
    if ty.is_tensor(b.ctx) { tensor::Dim::emit(b, base, dim) } else { memref::Dim::emit(b, base, dim) }
}

/// The index `step` places along a walk.
pub(super) fn advanced(b: &mut Builder<'_>, start: Value, step: Extent) -> Value {
    let Extent::Value(step) = step else {
        return Apply::emit_folded(b, &(AffineExpr::Symbol(0) + AffineExpr::Symbol(1)), &[start.into(), step])
            .into_value(b);
    };
    let mut sum = Application::new(&AffineMap::new(2, 0, [AffineExpr::Dim(0) + AffineExpr::Dim(1)]), &[start, step]);
    sum.compose(b.ctx, b);
    Apply::emit(b, &sum.operands(), &sum.map())
}

/// Whether the place `step` along a walk is inside the base. None if it is known to be.
pub(super) fn is_inside(
    b: &mut Builder<'_>,
    transfer: &Transfer,
    walk: Walk,
    step: Extent,
    bounds: Bounds,
) -> Option<Value> {
    let dim = walk.along.filter(|_| !walk.in_bounds)?;
    let (size, index) = (size_of(b, transfer.base, dim), advanced(b, transfer.indices[dim], step));
    Some(arith::CmpI::emit(
        b,
        size,
        index,
        if bounds == Bounds::Both { CmpIPredicate::Ugt } else { CmpIPredicate::Sgt },
    ))
}

/// Builds `then` under all the conditions. If it gives a value, so must `otherwise`, which stands in for that.
pub(super) fn guarded(
    b: &mut Builder<'_>,
    conditions: &[Value],
    otherwise: Option<Value>,
    then: &mut dyn FnMut(&mut Builder<'_>) -> Option<Value>,
) -> Option<Value> {
    let Some((&first, rest)) = conditions.split_first() else { return then(b) };
    let Some(otherwise) = otherwise else {
        scf::If::when(b, first, |b| _ = guarded(b, rest, None, then));
        return None;
    };
    let inner = |b: &mut Builder<'_>| [guarded(b, rest, Some(otherwise), then).unwrap_or(otherwise)];
    let choice = scf::If::define(b, &[b.type_of(otherwise)], first, inner, |_| [otherwise]);
    Some(b.result(choice.0, 0))
}

/// Whether a transfer of a memref is of one element, or of one row whose elements are next to each other.
fn is_contiguous(b: &Builder<'_>, transfer: &Transfer) -> bool {
    let Some(memref) = b.type_of(transfer.base).as_memref(b.ctx) else { return false };
    let is_row = || {
        transfer.is_minor_identity()
            && memref.element.as_vector(b.ctx).is_none()
            && memref.strided(b.ctx).is_some_and(|layout| layout.strides.last() == Some(&1))
    };
    transfer.walks.is_empty() || (transfer.walks.len() == 1 && is_row())
}

/// Builds one load or store, under a mask if there is one.
fn access(b: &mut Builder<'_>, transfer: &Transfer, direction: Direction, mask: Option<Value>) -> Option<Value> {
    let (base, indices) = (transfer.base, &transfer.indices);
    match (direction, mask) {
        (Direction::Read(_), None) => return Some(Load::emit(b, transfer.ty, base, indices)),
        (Direction::Read(padding), Some(mask)) => {
            let padding = spread(b, transfer.ty, padding);
            return Some(MaskedLoad::emit(b, base, indices, mask, padding));
        }
        (Direction::Write(vector), None) => _ = Store::build(b, vector, base, indices),
        (Direction::Write(vector), Some(mask)) => _ = MaskedStore::build(b, base, indices, mask, vector),
    }
    None
}

fn one_element(b: &mut Builder<'_>, transfer: &Transfer, direction: Direction) -> Option<Value> {
    let (ty, element) = (transfer.ty, b.type_of(transfer.base).element_or_self(b.ctx));
    let row = transfer.mask.map(|_| b.ctx.vector_type(&[1], element));
    match (direction, row) {
        (Direction::Read(_), None) => {
            let loaded = memref::Load::emit(b, transfer.base, &transfer.indices);
            Some(spread(b, ty, loaded))
        }
        (Direction::Read(_), Some(row)) => {
            let loaded = access(b, &Transfer { ty: row, ..transfer.clone() }, direction, transfer.mask)?;
            Some(ShapeCast::emit(b, ty, loaded))
        }
        (Direction::Write(vector), None) => {
            let stored = if ty == element { vector } else { Extract::at(b, vector, &[]) };
            memref::Store::build(b, stored, transfer.base, &transfer.indices);
            None
        }
        (Direction::Write(vector), Some(row)) => {
            let stored = spread(b, row, vector);
            access(b, transfer, Direction::Write(stored), transfer.mask)
        }
    }
}

/// A contiguous transfer as a load or a store. With [`Bounds::Both`], a row that may stick out takes a plain access
/// where it does not.
pub(super) fn contiguous(b: &mut Builder<'_>, op: Op, bounds: Bounds) -> Option<()> {
    let (ctx, (transfer, direction)) = (b.ctx, open(b, op).filter(|(transfer, _)| is_contiguous(b, transfer))?);
    let whole = |b: &mut Builder<'_>| access(b, &transfer, direction, transfer.mask);
    let part = |b: &mut Builder<'_>, inside| {
        let mask = both(b, inside, transfer.mask);
        access(b, &transfer, direction, Some(mask))
    };
    if transfer.is_in_bounds() {
        let result = if transfer.walks.is_empty() { one_element(b, &transfer, direction) } else { whole(b) };
        return replace(b, op, result);
    }
    let last = transfer.indices.len() - 1;
    let (start, size) = (transfer.indices[last], size_of(b, transfer.base, last));
    let left = arith::SubI::emit(b, size, start);
    let below = |b: &mut Builder<'_>, bound| CreateMask::emit(b, transfer.mask_type(ctx), &[bound]);
    if bounds == Bounds::Upper {
        let inside = below(b, left);
        let result = part(b, inside);
        return replace(b, op, result);
    }
    let (zero, count) = (arith::Constant::index(b, 0), length(b, axes(ctx, transfer.ty)[0]));
    let [starts, ends] = [[start, zero], [left, count]].map(|[x, y]| arith::CmpI::emit(b, x, y, CmpIPredicate::Sge));
    let fits = arith::AndI::emit(b, starts, ends);
    let clipped = |b: &mut Builder<'_>| {
        let skipped = arith::SubI::emit(b, zero, start);
        let [before_end, before_start] = [left, skipped].map(|bound| below(b, bound));
        let inside = arith::CmpI::emit(b, before_end, before_start, CmpIPredicate::Ugt);
        Vec::from_iter(part(b, inside))
    };
    let choice = scf::If::define(b, &b.result_types(op), fits, |b| Vec::from_iter(whole(b)), clipped);
    replace(b, op, b.results(choice.0).next())
}

/// Up to this many elements are moved without a loop, since a lane that is chosen at run time goes through memory.
const MOST_UNROLLED_LANES: i64 = 64;

/// Any other transfer of a memref along one dimension, an element at a time.
pub(super) fn by_elements(b: &mut Builder<'_>, op: Op, bounds: Bounds) -> Option<()> {
    let (ctx, (transfer, direction)) = (b.ctx, open(b, op)?);
    let &[walk] = &transfer.walks[..] else { return None };
    let element = b.type_of(transfer.base).as_memref(ctx).filter(|_| !is_contiguous(b, &transfer))?.element;
    let lane = |b: &mut Builder<'_>, vector, ty: Type, at: Extent| {
        Extract::emit(b, ty, vector, at.as_value().as_slice(), &[at.as_static()])
    };
    let step = |b: &mut Builder<'_>, at: Extent, gathered: Option<Value>| {
        let mut indices = transfer.indices.clone();
        walk.along.into_iter().for_each(|dim| indices[dim] = advanced(b, indices[dim], at));
        let inside = is_inside(b, &transfer, walk, at, bounds);
        let enabled = transfer.mask.map(|mask| lane(b, mask, Type::I1, walk.along.map_or(0.into(), |_| at)));
        let condition = inside.map(|inside| both(b, inside, enabled)).or(enabled);
        guarded(b, condition.as_slice(), gathered, &mut |b| {
            if let Direction::Write(vector) = direction {
                let stored = lane(b, vector, element, at);
                memref::Store::build(b, stored, transfer.base, &indices);
            }
            let (gathered, loaded) = (gathered?, memref::Load::emit(b, transfer.base, &indices));
            Some(Insert::emit(b, loaded, gathered, at.as_value().as_slice(), &[at.as_static()]))
        })
    };
    let padded = if let Direction::Read(padding) = direction { Some(spread(b, transfer.ty, padding)) } else { None };
    let axis = axes(ctx, transfer.ty)[0];
    let result = if bounds == Bounds::Both && !axis.1 && axis.0 <= MOST_UNROLLED_LANES {
        (0..axis.0).fold(padded, |gathered, at| step(b, at.into(), gathered))
    } else {
        rows::count_to(b, axis, padded, |b, at, gathered| step(b, at.into(), gathered))
    };
    replace(b, op, result)
}
