//! Masked and indexed accesses of several dimensions, a row at a time.

use terrace_dialects::vector::*;
use terrace_dialects::{arith, memref};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op};

use super::rows::{around_rows, inner_type, join, part, replace};
use crate::{Patterns, Values};

pub(super) fn add(patterns: &mut Patterns) {
    let masked = [MaskedLoad::def(), MaskedStore::def(), ExpandLoad::def(), CompressStore::def()];
    patterns.add_for(&masked, |b, op| by_rows(b, op, true));
    patterns.add(|b, op: Gather| by_rows(b, op.0, false));
}

/// For an op whose operands are a base, its indices, and vectors of one shape. With `steps`, each row starts at its own
/// place in the last dimensions of the base.
pub(super) fn by_rows(b: &mut Builder<'_>, op: Op, steps: bool) -> Option<()> {
    let (mut state, indices) = (b.state_of(op), Values::from_slice(b.operand_group(op, 1)));
    let vectors = Values::from_slice(&state.operands[1 + indices.len()..]);
    let outer = around_rows(b, vectors[0]).filter(|outer| !outer.is_empty() && Mask::around(b, op).is_none())?;
    let first = if steps { indices.len().checked_sub(outer.len() + 1)? } else { indices.len() };
    let ty = state.result_types.first().copied();
    if ty.is_some_and(|ty| ty.is_tensor(b.ctx)) {
        return None;
    }
    state.result_types = ty.map(|ty| inner_type(b, ty, outer.len())).into_iter().collect();
    let mut rows = Vec::new();
    for at in positions(&outer) {
        let mut row = state.clone();
        for (dim, &step) in (first..indices.len()).zip(&at) {
            let step = arith::Constant::index(b, step);
            row.operands[1 + dim] = arith::AddI::emit(b, indices[dim], step);
        }
        for (operand, &vector) in row.operands[1 + indices.len()..].iter_mut().zip(&vectors) {
            *operand = part(b, vector, &at);
        }
        if steps && at.iter().any(|&index| index != 0) {
            // The alignment is that of the first row.
            row.properties[0] = None;
        }
        let built = b.create(row);
        rows.extend(b.results(built));
    }
    let result = ty.map(|ty| join(b, ty, &outer, rows));
    replace(b, op, result)
}

/// Reads and writes of a `vector.type_cast` of numbers go to those numbers, which need be neither aligned nor padded as
/// vectors are.
pub(super) fn see_through_cast(b: &mut Builder<'_>, op: TypeCast) -> Option<()> {
    let (ctx, source, view) = (b.ctx, op.memref(b), op.result(b));
    let ty =
        b.type_of(view).element(ctx).filter(|_| b.type_of(source).element_or_self(ctx).as_vector(ctx).is_none())?;
    let rank = ty.as_vector(ctx).filter(|vector| !vector.is_scalable())?.shape.len();
    let users: Vec<_> = b.users(view).collect();
    let first_new = b.op_capacity();
    for user in users {
        let (is_load, is_store) =
            (b.is::<memref::Load>(user), b.is::<memref::Store>(user) && b.operand(user, 0) != view);
        if is_load || is_store {
            b.move_before(user);
            let mut indices = Values::from_slice(&b.operands(user)[1 + usize::from(is_store)..]);
            indices.extend(std::iter::repeat_n(arith::Constant::index(b, 0), rank));
            let loaded = is_load.then(|| Load::emit(b, ty, source, &indices));
            if is_store {
                Store::build(b, b.operand(user, 0), source, &indices);
            }
            replace(b, user, loaded);
        }
    }
    if !b.has_uses(view) {
        b.erase(op);
        return Some(());
    }
    (b.op_capacity() > first_new).then_some(())
}
