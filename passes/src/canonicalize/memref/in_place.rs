//! Simplifications that only redirect an op's operands or uses. Like folds, they are worth applying in any pass.

use terrace_dialects::arith::Constant;
use terrace_dialects::memref::{
    self, Cast, ExtractStridedMetadata, MemorySpaceCast, ReinterpretCast, SubView, Transpose, ranked,
};
use terrace_dialects::vector;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, DYNAMIC, Op, Strided};

use super::better_known;
use crate::Patterns;

pub(crate) fn add(patterns: &mut Patterns) {
    use memref::{AtomicRMW, Dealloc, Dim, DmaStart, DmaWait, Load, Prefetch, Store};
    let users = [
        Load::def(),
        Store::def(),
        AtomicRMW::def(),
        Prefetch::def(),
        Dealloc::def(),
        Dim::def(),
        DmaStart::def(),
        DmaWait::def(),
    ];
    patterns.add_for(&users, absorb_casts);
    use vector::{CompressStore, ExpandLoad, Gather, MaskedLoad, MaskedStore, Scatter, TransferRead, TransferWrite};
    let vector_users = [
        vector::Load::def(),
        vector::Store::def(),
        MaskedLoad::def(),
        MaskedStore::def(),
        ExpandLoad::def(),
        CompressStore::def(),
        Gather::def(),
        Scatter::def(),
        TransferRead::def(),
        TransferWrite::def(),
    ];
    patterns.add_for(&vector_users, absorb_forgetful_cast);
    patterns.add(copy_of_casts);
    patterns.add(cast_of_cast);
    patterns.add(space_cast_of_space_cast);
    patterns.add(transpose_of_transpose);
    patterns.add(reinterpret_of_view);
    patterns.add(constant_metadata);
    patterns.add(metadata_of_cast);
}

/// For ops that take a memref of any sizes and layout.
pub(crate) fn absorb_casts(b: &mut Builder<'_>, op: Op) -> Option<()> {
    // A memref that is stored must keep its type.
    let first = usize::from(b.is::<memref::Store>(op) || b.is::<terrace_dialects::affine::Store>(op));
    let (index, source) = (first..b.operands(op).len()).find_map(|index| {
        let source = b.defined_by::<Cast>(b.operand(op, index))?.source(b);
        let has_dims = !b.type_of(source).shape(b.ctx)?.is_empty();
        (has_dims || !b.is::<memref::Dim>(op)).then_some((index, source))
    })?;
    b.set_operand(op, index, source);
    Some(())
}

/// For ops that depend on what a memref's type says about its layout.
fn absorb_forgetful_cast(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let source_of = |(index, &operand)| Some((index, better_known(b.ctx, b, operand)?));
    let (index, source) = b.operands(op).iter().enumerate().find_map(source_of)?;
    b.set_operand(op, index, source);
    Some(())
}

fn copy_of_casts(b: &mut Builder<'_>, op: memref::Copy) -> Option<()> {
    let (index, source) = (0..2).find_map(|index| {
        let source = better_known(b.ctx, b, b.operand(op.0, index))?;
        let other = b.type_of(b.operand(op.0, 1 - index)).shape(b.ctx);
        let fits = other.is_none_or(|other| memref::layout::all_compatible(other, &ranked(b.ctx, b, source).shape));
        fits.then_some((index, source))
    })?;
    b.set_operand(op.0, index, source);
    Some(())
}

fn cast_of_cast(b: &mut Builder<'_>, op: Cast) -> Option<()> {
    let source = b.defined_by::<Cast>(op.source(b))?.source(b);
    let (from, to) = (b.type_of(source), b.type_of(op.dest(b)));
    (from.as_memref(b.ctx).is_some() && Cast::is_allowed(b.ctx, from, to)).then(|| b.set_operand(op.0, 0, source))
}

fn space_cast_of_space_cast(b: &mut Builder<'_>, op: MemorySpaceCast) -> Option<()> {
    let source = b.defined_by::<MemorySpaceCast>(op.source(b))?.source(b);
    b.set_operand(op.0, 0, source);
    Some(())
}

fn transpose_of_transpose(b: &mut Builder<'_>, op: Transpose) -> Option<()> {
    let (ctx, inner) = (b.ctx, b.defined_by::<Transpose>(op.source(b))?);
    let (both, source) = (op.permutation(ctx, b).compose(inner.permutation(ctx, b)), inner.source(b));
    op.set_permutation(ctx, b, &both);
    b.set_operand(op.0, 0, source);
    Some(())
}

/// Only the source's buffer matters, and these ops keep that.
fn reinterpret_of_view(b: &mut Builder<'_>, op: ReinterpretCast) -> Option<()> {
    let view = b.defining_op(op.source(b))?;
    let starts_at_zero = |subview: SubView| subview.static_offsets(b.ctx, b).iter().all(|&offset| offset == 0);
    let source = (b.is::<ReinterpretCast>(view) || b.is::<Cast>(view) || b.cast(view).is_some_and(starts_at_zero))
        .then(|| b.operand(view, 0))?;
    b.set_operand(op.0, 0, source);
    Some(())
}

/// Uses constants for the offset, sizes and strides that the source's type gives.
fn constant_metadata(b: &mut Builder<'_>, op: ExtractStridedMetadata) -> Option<()> {
    let source = ranked(b.ctx, b, op.source(b));
    let Strided { offset, strides } = source.strided(b.ctx)?;
    let mut changed = None;
    for (result, known) in b.results(op.0).skip(1).zip([offset].into_iter().chain(source.shape.clone()).chain(strides))
    {
        if known != DYNAMIC && b.has_uses(result) {
            let constant = Constant::index(b, known);
            b.replace_all_uses(result, constant);
            changed = Some(());
        }
    }
    changed
}

fn metadata_of_cast(b: &mut Builder<'_>, op: ExtractStridedMetadata) -> Option<()> {
    let source = b.defined_by::<Cast>(op.source(b))?.source(b);
    b.type_of(source).as_memref(b.ctx)?.strided(b.ctx)?;
    b.set_operand(op.0, 0, source);
    Some(())
}
