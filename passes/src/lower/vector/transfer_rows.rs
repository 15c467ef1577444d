//! Transfers of several dimensions, as transfers of fewer: written out, or in loops over a buffer on the stack.

use terrace_dialects::mixed::{Extent, Extents};
use terrace_dialects::vector::*;
use terrace_dialects::{affine, arith, memref, scf};
use terrace_ir::{Builder, DYNAMIC, InsertPoint, Op, Type, Value};

use super::rows::{assemble, count_to, inner_type, part, parts, replace, spread, unrolled};
use super::transfer::{Bounds, Direction, advanced, emit, guarded, is_inside, open};
use crate::Values;

/// Which transfers are split, and how.
#[derive(Clone, Copy)]
pub(super) struct Splitting {
    /// How many dimensions may be left.
    pub rank: usize,
    pub tensors: bool,
    pub bounds: Bounds,
}

impl Splitting {
    /// The transfer, and the number of its leading dimensions to split off. They are in the order of its mask's.
    fn open(self, b: &Builder<'_>, op: Op) -> Option<(Transfer, Direction, usize)> {
        let (transfer, direction) = open(b, op)?;
        let depth = transfer.walks.len().checked_sub(self.rank).filter(|&depth| depth > 0)?;
        let is_sorted = transfer.mask_dims().into_iter().eq(0..transfer.walks.len());
        (is_sorted && (self.tensors || b.type_of(transfer.base).is_memref(b.ctx)))
            .then_some((transfer, direction, depth))
    }

    pub fn unroll(self, b: &mut Builder<'_>, op: Op) -> Option<()> {
        let (transfer, direction, depth) = self.open(b, op)?;
        let shape = unrolled(&axes(b.ctx, transfer.ty)[..depth])?;
        let piece = |b: &mut Builder<'_>, base, at: &[i64], otherwise| {
            let steps: Extents = at.iter().map(|&index| index.into()).collect();
            let checks = transfer.walks.iter().zip(&steps);
            let conditions: Values =
                checks.filter_map(|(&walk, &step)| is_inside(b, &transfer, walk, step, self.bounds)).collect();
            guarded(b, &conditions, otherwise, &mut |b| {
                let mask = transfer.mask.map(|mask| part(b, mask, at));
                let direction = match direction {
                    Direction::Write(vector) => Direction::Write(part(b, vector, at)),
                    read => read,
                };
                let inner = Transfer { base, mask, ..narrowed(b, &transfer, &steps) };
                emit(b, &inner, direction)
            })
        };
        let result = match direction {
            Direction::Read(padding) => {
                let may_stick_out = transfer.walks[..depth].iter().any(|walk| !walk.in_bounds);
                let padded = may_stick_out.then(|| spread(b, inner_type(b, transfer.ty, depth), padding));
                let read =
                    |b: &mut Builder<'_>, at: &[i64]| piece(b, transfer.base, at, padded).expect("a read has a result");
                Some(assemble(b, transfer.ty, &shape, read))
            }
            Direction::Write(_) => {
                let tensor = b.results(op).next().map(|_| transfer.base);
                positions(&shape).fold(tensor, |tensor, at| piece(b, tensor.unwrap_or(transfer.base), &at, tensor))
            }
        };
        replace(b, op, result)
    }

    pub fn in_loops(self, b: &mut Builder<'_>, op: Op) -> Option<()> {
        let (transfer, direction, depth) = self.open(b, op)?;
        let axes = axes(b.ctx, transfer.ty);
        // A buffer cannot be viewed as a scalable number of rows.
        if axes[..depth].iter().any(|axis| axis.1) || depth == axes.len() {
            return self.unroll(b, op);
        }
        let place = stack_place(b, op)?;
        let allocate = |b: &mut Builder<'_>, ty| {
            let buffer = b.ctx.memref_type(&[], ty, None, None);
            b.at(place, |b| memref::Alloca::emit(b, buffer, &[], &[]))
        };
        let data = allocate(b, transfer.ty);
        let mask = transfer.mask.map(|mask| {
            let buffer = allocate(b, b.type_of(mask));
            memref::Store::build(b, mask, buffer, &[]);
            buffer
        });
        let loops = RowLoops { transfer: &transfer, direction, depth, bounds: self.bounds };
        let result = if let Direction::Write(vector) = direction {
            memref::Store::build(b, vector, data, &[]);
            let tensor = b.results(op).next().map(|_| transfer.base);
            loops.build(b, data, mask, &[], tensor)
        } else {
            loops.build(b, data, mask, &[], None);
            Some(memref::Load::emit(b, data, &[]))
        };
        replace(b, op, result)
    }
}

/// What is left of a transfer after some steps along each of its leading dimensions.
fn narrowed(b: &mut Builder<'_>, transfer: &Transfer, steps: &[Extent]) -> Transfer {
    let mut inner = transfer.clone();
    for (dim, &step) in inner.walks.drain(..steps.len()).filter_map(|walk| walk.along).zip(steps) {
        inner.indices[dim] = advanced(b, inner.indices[dim], step);
    }
    let axes = axes(b.ctx, transfer.ty);
    Transfer { ty: vector_with(b.ctx, axes[steps.len()..].iter().copied(), inner.ty.element_or_self(b.ctx)), ..inner }
}

/// A place before the op that is outside the sequential loops around it, in which the stack would grow.
fn stack_place(b: &Builder<'_>, op: Op) -> Option<InsertPoint> {
    let is_sequential = |outer: &Op| {
        b.is::<scf::For>(*outer)
            || b.is::<scf::While>(*outer)
            || b.is::<scf::If>(*outer)
            || b.is::<affine::For>(*outer)
            || b.is::<affine::If>(*outer)
    };
    let outermost = std::iter::successors(Some(op), |&inner| b.parent_op(inner).filter(is_sequential)).last()?;
    Some(InsertPoint::start(b, b.entry_block(b.parent_region(outermost)?)?))
}

/// The same buffer with the first dimension of its vectors as one of its own.
fn with_rows(b: &mut Builder<'_>, buffer: Value) -> Value {
    let (ctx, ty) = (b.ctx, b.type_of(buffer));
    let element = ty.element_or_self(ctx);
    let shape = [ty.shape(ctx).unwrap_or_default(), &[axes(ctx, element)[0].0]].concat();
    TypeCast::emit(b, ctx.memref_type(&shape, inner_type(b, element, 1), None, None), buffer)
}

struct RowLoops<'a> {
    transfer: &'a Transfer,
    direction: Direction,
    depth: usize,
    bounds: Bounds,
}

impl RowLoops<'_> {
    /// Builds the loops inside those whose indices are `at`. A tensor that is written is carried through them.
    fn build(
        &self,
        b: &mut Builder<'_>,
        data: Value,
        mask: Option<Value>,
        at: &[Value],
        tensor: Option<Value>,
    ) -> Option<Value> {
        if at.len() == self.depth {
            return self.innermost(b, data, mask, at, tensor);
        }
        let (data, mask) = (with_rows(b, data), mask.map(|mask| with_rows(b, mask)));
        count_to(b, axes(b.ctx, self.transfer.ty)[at.len()], tensor, |b, index, tensor| {
            let inside = is_inside(b, self.transfer, self.transfer.walks[at.len()], index.into(), self.bounds);
            let at = [at, &[index]].concat();
            let mut inner = |b: &mut Builder<'_>| self.build(b, data, mask, &at, tensor);
            let (Some(inside), Direction::Read(padding)) = (inside, self.direction) else {
                return guarded(b, inside.as_slice(), tensor, &mut inner);
            };
            let pad = |b: &mut Builder<'_>| {
                let padded = spread(b, inner_type(b, self.transfer.ty, at.len()), padding);
                memref::Store::build(b, padded, data, &at);
                []
            };
            scf::If::define(b, &[], inside, |b| Vec::from_iter(inner(b)), pad);
            None
        })
    }

    fn innermost(
        &self,
        b: &mut Builder<'_>,
        data: Value,
        mask: Option<Value>,
        at: &[Value],
        tensor: Option<Value>,
    ) -> Option<Value> {
        let mut inner = narrowed(b, self.transfer, &at.iter().map(|&index| index.into()).collect::<Extents>());
        let mut load = |buffer| memref::Load::emit(b, buffer, at);
        let direction =
            if let Direction::Write(_) = self.direction { Direction::Write(load(data)) } else { self.direction };
        (inner.base, inner.mask) = (tensor.unwrap_or(inner.base), mask.map(load));
        let result = emit(b, &inner, direction);
        if let Direction::Read(_) = direction {
            memref::Store::build(b, result?, data, at);
            return None;
        }
        result
    }
}

/// A write of a transposed vector whose rows are scalable, as a loop over their lanes. No buffer could hold it.
pub(super) fn write_scalable_columns(b: &mut Builder<'_>, op: TransferWrite, splitting: Splitting) -> Option<()> {
    let (ctx, (transfer, _, 1)) = (b.ctx, splitting.open(b, op.0)?) else { return None };
    let source =
        b.defined_by::<Transpose>(op.value_to_store(b)).filter(|op| op.permutation(ctx, b) == [1, 0])?.vector(b);
    let &[lanes @ (_, true), (height, false)] = &axes(ctx, transfer.ty)[..] else { return None };
    let bounds = match transfer.mask {
        Some(mask) => Some(b.defined_by::<CreateMask>(mask)?.bounds(b).to_vec()),
        None => None,
    };
    let shape = unrolled(&[(height, false)])?;
    let (rows, column) = (parts(b, source, &shape), inner_type(b, transfer.ty, 1));
    let mask = bounds.as_ref().map(|bounds| CreateMask::emit(b, column.with_element(ctx, Type::I1), &bounds[1..]));
    let result = count_to(b, lanes, op.result(b).map(|_| transfer.base), |b, lane, tensor| {
        let below = |bounds: &Vec<Value>| arith::CmpI::emit(b, lane, bounds[0], arith::CmpIPredicate::Slt);
        let mut conditions = Values::from_iter(bounds.as_ref().map(below));
        conditions.extend(is_inside(b, &transfer, transfer.walks[0], lane.into(), splitting.bounds));
        guarded(b, &conditions, tensor, &mut |b| {
            let element = |&row| Extract::emit(b, column.element_or_self(ctx), row, &[lane], &[DYNAMIC]);
            let elements: Vec<_> = rows.iter().map(element).collect();
            let vector = FromElements::emit(b, column, &elements);
            Transfer { base: tensor.unwrap_or(transfer.base), mask, ..narrowed(b, &transfer, &[lane.into()]) }
                .write(b, vector)
        })
    });
    replace(b, op, result)
}
