//! Intermediate buffers.

use terrace_dialects::{affine, arith, memref, scf};
use terrace_ir::{Builder, DYNAMIC, InsertPoint, Op, Result};

use super::memory::Storage;
use super::{Linear, Lowering};
use crate::Type;
use crate::tree::{BinaryOp, Expr};

/// A buffer of a constant size up to this many bytes is allocated once for each task. Halide has those on the stack.
const SMALL: i64 = 16 << 10;

/// That of the widest vectors.
const ALIGNMENT: i64 = 64;

/// A load or a store at a constant index.
struct Access {
    op: Op,
    first: i64,
    lanes: u32,
    is_store: bool,
}

impl<'m> Lowering<'m, '_, '_> {
    pub(super) fn allocate(
        &mut self,
        element: Type,
        size: Option<&'m Expr>,
        condition: Option<&'m Expr>,
    ) -> Result<Storage> {
        let size = size.map_or(Ok(1.into()), |size| self.index(size))?;
        let condition = condition.map(|condition| self.condition(condition, Some(1))).transpose()?;
        let (ctx, b) = (self.b.ctx, &mut *self.b);
        // An empty output can make the extents of its producers negative.
        let mut size = size.binary(BinaryOp::Max, &0.into(), b);
        let is_small = size.known().is_some_and(|size| size <= SMALL / element.bytes() as i64);
        if let Some(condition) = condition.filter(|_| !is_small) {
            let (wanted, nothing) = (size.value(b), arith::Constant::index(b, 0));
            size = arith::Select::emit(b, condition.value, wanted, nothing).into();
        }
        let sizes = Vec::from_iter(size.known().is_none().then(|| size.value(b)));
        let ty = ctx.memref_type(&[size.known().unwrap_or(DYNAMIC)], element.in_ir(ctx), None, None);
        let task = self.tasks.last().filter(|_| is_small);
        let op = b.at(task.map_or(b.point, |task| InsertPoint::start(b, task.block)), |b| {
            memref::Alloc::build(b, ty, &sizes, &[])
        });
        op.set_alignment(ctx, b, Some(ALIGNMENT));
        Ok(Storage { memref: op.memref(b), element, origin: Linear::default(), pointer: None, tasks: self.tasks.len() })
    }

    /// Gives each scalar or vector of a buffer a stack slot of its own, if all its indices are constants, as after
    /// unrolling. Such slots end up in registers.
    pub(super) fn split_into_slots(&mut self, storage: &Storage) {
        let (ctx, b) = (self.b.ctx, &mut *self.b);
        let (Some(allocation), Some(task)) = (b.defining_op(storage.memref), self.tasks.last()) else { return };
        let accesses: Option<Vec<_>> = b.users(storage.memref).map(|op| constant_access(op, allocation, b)).collect();
        let Some(mut accesses) = accesses else { return };
        accesses.sort_by_key(|access| (access.first, access.lanes));
        let slots = Vec::from_iter(accesses.chunk_by(|x, y| (x.first, x.lanes) == (y.first, y.lanes)));
        if slots.windows(2).any(|pair| pair[0][0].first.saturating_add(pair[0][0].lanes.into()) > pair[1][0].first) {
            return;
        }
        for accesses in slots.into_iter().rev() {
            let ty = ctx.memref_type(&[], storage.element.with_lanes(accesses[0].lanes).in_ir(ctx), None, None);
            let slot = b.at(InsertPoint::start(b, task.block), |b| memref::Alloca::emit(b, ty, &[], &[]));
            for &Access { op, is_store, .. } in accesses {
                b.at(b.point, |b| {
                    b.move_before(op);
                    if is_store {
                        memref::Store::build(b, b.operand(op, 0), slot, &[]);
                    }
                    let loaded = (!is_store).then(|| memref::Load::emit(b, slot, &[]));
                    b.replace(op, loaded.as_slice());
                });
            }
        }
        b.erase(allocation);
    }
}

/// None also for an access from another thread than the allocation's.
fn constant_access(op: Op, allocation: Op, b: &Builder<'_>) -> Option<Access> {
    let task = |op| b.ancestors(op).find(|&outer| b.is::<scf::Parallel>(outer));
    let stored = (b.is::<affine::Store>(op) || b.is::<affine::VectorStore>(op)).then(|| b.operand(op, 0));
    let is_load = b.is::<affine::Load>(op) || b.is::<affine::VectorLoad>(op);
    let value = stored.or_else(|| is_load.then(|| b.result(op, 0))).filter(|_| task(op) == task(allocation))?;
    let first = b.attr(b.ctx, op, "map")?.as_affine_map(b.ctx)?.results[0].as_constant()?;
    Some(Access {
        op,
        first,
        lanes: b.type_of(value).element_count(b.ctx).unwrap_or(1) as u32,
        is_store: stored.is_some(),
    })
}
