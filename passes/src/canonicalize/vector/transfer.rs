//! Transfers that are known to be in bounds, and transfers of tensors that undo or repeat each other.

use terrace_dialects::tensor;
use terrace_dialects::vector::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Attr, Builder, Op, Value};

use super::masks::uniform;
use crate::Patterns;

/// How far back a chain of writes is searched, so that the time stays linear.
const LONGEST_CHAIN: usize = 32;

pub(super) fn add(patterns: &mut Patterns) {
    let transfers = [TransferRead::def(), TransferWrite::def()];
    patterns.add_for(&transfers, infer_in_bounds);
    patterns.add_for(&transfers, drop_full_mask);
    patterns.add(read_before_cast);
    patterns.add(read_what_was_written);
    patterns.add(write_what_was_read);
    patterns.add(write_over_write);
}

pub(super) fn infer_in_bounds(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, transfer) = (b.ctx, Transfer::of(b.ctx, b, op)?);
    let (shape, axes) = (b.type_of(transfer.base).shape(ctx)?, axes(ctx, transfer.ty));
    let fits = |(walk, &(size, scalable)): (&Walk, &(i64, bool))| {
        let room = |dim: usize| {
            b.constant_int(ctx, transfer.indices[dim])
                .filter(|&index| (0..=shape[dim]).contains(&index))
                .map(|index| shape[dim] - index)
        };
        walk.in_bounds || (!scalable && walk.along.and_then(room).is_some_and(|room| size <= room))
    };
    let mut flags: Vec<_> = transfer.walks.iter().zip(&axes).map(fits).collect();
    let moving = transfer.mask_dims();
    if !moving.is_empty() && moving.iter().all(|&dim| flags[dim]) {
        flags.fill(true);
    }
    let flags = ctx.array(&flags.into_iter().map(Attr::from).collect::<Vec<_>>());
    (b.attr(ctx, op, "in_bounds") != Some(flags)).then(|| b.set_attr(ctx, op, "in_bounds", Some(flags)))
}

pub(super) fn drop_full_mask(b: &mut Builder<'_>, op: Op) -> Option<()> {
    uniform(b, *b.operand_group(op, 3).first()?)?.then(|| b.set_operand_group(op, 3, &[]))
}

fn read_before_cast(b: &mut Builder<'_>, op: TransferRead) -> Option<()> {
    let source = tensor::Cast::more_static_source(b.ctx, b, op.base(b))?;
    b.set_operand(op.0, 0, source);
    Some(())
}

/// A transfer of a tensor's own elements, with no mask of either kind.
fn plain(b: &Builder<'_>, op: impl Into<Op>) -> Option<Transfer> {
    let (ctx, op) = (b.ctx, op.into());
    let transfer =
        Transfer::of(ctx, b, op).filter(|transfer| transfer.mask.is_none() && Mask::around(b, op).is_none())?;
    (b.type_of(transfer.base).as_tensor(ctx)?.element == transfer.ty.element(ctx)?).then_some(transfer)
}

/// How far a transfer reaches in each dimension of its base.
fn extents(b: &Builder<'_>, transfer: &Transfer) -> Axes {
    let mut extents = Axes::from_elem((1, false), transfer.indices.len());
    for (walk, axis) in transfer.walks.iter().zip(axes(b.ctx, transfer.ty)) {
        walk.along.into_iter().for_each(|dim| extents[dim] = axis);
    }
    extents
}

fn are_apart(b: &Builder<'_>, pair: [&Transfer; 2]) -> bool {
    let reaches = pair.map(|transfer| extents(b, transfer));
    let ends_before = |dim: usize, first: usize| {
        let [start, other] = [first, 1 - first].map(|which| b.constant_int(b.ctx, pair[which].indices[dim]));
        let (size, scalable) = reaches[first][dim];
        !scalable
            && start.zip(other).is_some_and(|(start, other)| start.checked_add(size).is_some_and(|end| end <= other))
    };
    (0..pair[0].indices.len()).any(|dim| ends_before(dim, 0) || ends_before(dim, 1))
}

/// The last write of just the elements of a transfer, behind any writes of other elements. Only tensors that `passes`
/// accepts are looked through.
fn last_write(
    b: &Builder<'_>,
    transfer: &Transfer,
    passes: impl Fn(Value) -> bool,
) -> Option<(TransferWrite, Transfer)> {
    let mut tensor = transfer.base;
    for _ in 0..LONGEST_CHAIN {
        let write = b.defined_by::<TransferWrite>(tensor).filter(|_| passes(tensor))?;
        let written = plain(b, write)?;
        if written.indices == transfer.indices && extents(b, &written) == extents(b, transfer) {
            return Some((write, written));
        }
        tensor = are_apart(b, [&written, transfer]).then_some(written.base)?;
    }
    None
}

fn read_what_was_written(b: &mut Builder<'_>, op: TransferRead) -> Option<()> {
    let read = plain(b, op).filter(Transfer::is_in_bounds)?;
    let (write, written) = last_write(b, &read, |_| true).filter(|(_, written)| written.is_in_bounds())?;
    let place = |walk: &Walk| read.walks.iter().position(|own| own.along == walk.along);
    let dims: Vec<_> = written.walks.iter().map(place).collect::<Option<_>>()?;
    let vector = read.arrange(b, write.value_to_store(b), &dims);
    b.replace(op, &[vector]);
    Some(())
}

/// Putting back what was read changes nothing, and writing all of one tensor over another gives the first.
fn write_what_was_read(b: &mut Builder<'_>, op: TransferWrite) -> Option<()> {
    let (ctx, write, read) = (b.ctx, plain(b, op)?, plain(b, b.defined_by::<TransferRead>(op.value_to_store(b))?)?);
    let is_aligned =
        write.indices == read.indices && write.walks.iter().zip(&read.walks).all(|(x, y)| x.along == y.along);
    let replaces_all = b.type_of(write.base) == b.type_of(read.base) && write.covers_base(ctx, b);
    (is_aligned && (write.base == read.base || replaces_all)).then(|| b.replace(op, &[read.base]))
}

fn write_over_write(b: &mut Builder<'_>, op: TransferWrite) -> Option<()> {
    let (dead, written) = last_write(b, &plain(b, op)?, |tensor| b.has_one_use(tensor))?;
    (dead != op).then(|| b.replace(dead, &[written.base]))
}
