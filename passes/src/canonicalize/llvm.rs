//! Canonical forms of the LLVM dialect's casts, addresses and aggregates.

use terrace_dialect_llvm::{
    AddrSpaceCast, Bitcast, Constant, ExtractValue, Gep, GepIndex, InsertValue, Poison, ShuffleVector, Undef, Zero,
};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op, OpState};

use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add_for(&[Bitcast::def(), AddrSpaceCast::def()], needless_cast);
    patterns.add(constant_indices);
    patterns.add(shuffle_of_one_lane);
    patterns.add(extract_past_insertions);
    patterns.add(extract_of_constant);
}

fn needless_cast(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let source = b.operand(op, 0);
    if b.type_of(source) == b.type_of(b.result(op, 0)) {
        b.replace(op, &[source]);
    } else {
        let first = b.operand(b.defining_op(source).filter(|&inner| b.def(inner) == b.def(op) && inner != op)?, 0);
        b.set_operand(op, 0, first);
    }
    Some(())
}

fn constant_indices(b: &mut Builder<'_>, op: Gep) -> Option<()> {
    // MLIR keeps a constant index in 29 bits.
    const INLINE: std::ops::Range<i64> = -(1 << 28)..1 << 28;
    let (ctx, base) = (b.ctx, op.base(b));
    let (mut operands, mut indices) = (Values::from_slice(&[base]), Vec::new());
    for index in op.indices(ctx, b) {
        indices.push(match index {
            GepIndex::Constant(constant) => constant.into(),
            GepIndex::Value(value) => {
                b.constant_int(ctx, value).filter(|constant| INLINE.contains(constant)).unwrap_or_else(|| {
                    operands.push(value);
                    Gep::DYNAMIC
                })
            }
        });
    }
    if indices == [0] && b.type_of(base) == b.type_of(op.res(b)) {
        b.replace(op, &[base]);
        return Some(());
    }
    (operands.len() < b.operands(op.0).len()).then(|| {
        b.set_operands(op.0, &operands);
        op.set_raw_constant_indices(ctx, b, &indices);
    })
}

fn shuffle_of_one_lane(b: &mut Builder<'_>, op: ShuffleVector) -> Option<()> {
    let &[picked @ (0 | 1)] = op.mask(b.ctx, b) else { return None };
    let source = b.operand(op.0, picked as usize);
    (b.type_of(source) == b.type_of(op.res(b))).then(|| b.replace(op, &[source]))
}

/// Reads from the aggregate before an insertion elsewhere, or from the inserted one if the member is inside that.
fn extract_past_insertions(b: &mut Builder<'_>, op: ExtractValue) -> Option<()> {
    // Going further would make a long chain quadratic.
    const LIMIT: usize = 64;
    let (ctx, start) = (b.ctx, op.container(b));
    let (mut container, mut position) = (start, op.position(ctx, b));
    for _ in 0..LIMIT {
        let Some(insertion) = b.defined_by::<InsertValue>(container) else { break };
        let changed = insertion.position(ctx, b);
        match position.strip_prefix(changed) {
            Some(inner @ [_, ..]) => (container, position) = (insertion.value(b), inner),
            _ if changed.starts_with(position) => break,
            _ => container = insertion.container(b),
        }
    }
    let is_blocked = |insertion: InsertValue| insertion.position(ctx, b).starts_with(position);
    (container != start && b.defined_by(container).is_none_or(is_blocked)).then(|| {
        b.set_operand(op.0, 0, container);
        op.set_position(ctx, b, position);
    })
}

fn extract_of_constant(b: &mut Builder<'_>, op: ExtractValue) -> Option<()> {
    let (ctx, source, ty) = (b.ctx, b.defining_op(op.container(b))?, b.type_of(op.res(b)));
    let member = if b.is::<Undef>(source) || b.is::<Poison>(source) || b.is::<Zero>(source) {
        let state = OpState { result_types: [ty].into_iter().collect(), ..b.state_of(source) };
        let member = b.create(state);
        b.result(member, 0)
    } else {
        let whole = b.cast::<Constant>(source)?.value(ctx, b);
        let member = op.position(ctx, b).iter().try_fold(whole, |whole, &index| match whole.as_dense(ctx) {
            Some(dense) => (dense.ty().shape(ctx)?.len() == 1).then(|| dense.get(ctx, index as usize)),
            None => whole.as_array(ctx)?.get(index as usize).copied(),
        });
        Constant::emit(b, ty, member.filter(|member| member.ty(ctx) == Some(ty) && ty.scalar_width(ctx).is_some())?)
    };
    b.replace(op, &[member]);
    Some(())
}
