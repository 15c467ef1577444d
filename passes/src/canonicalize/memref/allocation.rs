//! Allocations, their scopes, and copies that do nothing.

use terrace_dialects::memref::{self, Alloc, Alloca, AllocaScope, Dealloc, Realloc, Store, View, ranked};
use terrace_dialects::mixed;
use terrace_ir::decl::{Effect, OpType, Traits};
use terrace_ir::{Body, Builder, InsertPoint, Op, Use};

use super::replace_with_cast;
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add_for(&[Alloc::def(), Alloca::def()], |b, op| constant_sizes(b, op, 0));
    patterns.add_for(&[View::def()], |b, op| constant_sizes(b, op, 2));
    patterns.add_for(&[Alloc::def(), Alloca::def(), Realloc::def()], never_read);
    patterns.add(idle_copy);
    patterns.add(inline_scope);
    patterns.add(hoist_from_scope);
}

/// Moves the constants among the dynamic sizes, which are the declared operand `group`, into the result's type.
fn constant_sizes(b: &mut Builder<'_>, op: Op, group: usize) -> Option<()> {
    let (ctx, old) = (b.ctx, ranked(b.ctx, b, b.result(op, 0)));
    let mut sizes = mixed::merge(&old.shape, b.operand_group(op, group));
    mixed::fold_constants(ctx, b, &mut sizes, |size| size >= 0).then_some(())?;
    let (shape, dynamic_sizes) = mixed::split(&sizes);
    let ty = ctx.memref_type(&shape, old.element, old.layout, old.space);
    replace_with_cast(b, op, ty, |b| {
        let mut state = b.state_of(op);
        state.result_types[0] = ty;
        let new = b.create(state);
        b.set_operand_group(new, group, &dynamic_sizes);
        b.result(new, 0)
    })
}

/// Erases a buffer that is only written and freed.
fn never_read(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let buffer = b.result(op, 0);
    let is_idle = |Use { op, index }| b.is::<Dealloc>(op) || (b.is::<Store>(op) && index == 1);
    b.uses(buffer).all(is_idle).then_some(())?;
    b.users(buffer).collect::<Vec<_>>().into_iter().chain([op]).for_each(|dead| b.erase(dead));
    Some(())
}

fn idle_copy(b: &mut Builder<'_>, op: memref::Copy) -> Option<()> {
    let is_empty = |memref| b.type_of(memref).shape(b.ctx).is_some_and(|shape| shape.contains(&0));
    (op.source(b) == op.target(b) || is_empty(op.source(b)) || is_empty(op.target(b))).then(|| b.erase(op))
}

/// Whether the stack is really given back when the op ends. A loop is a scope too, but only in name.
fn restores_stack(body: &Body, op: Op) -> bool {
    body.is::<AllocaScope>(op) || body.has_trait(op, Traits::ALLOCATION_SCOPE.with(Traits::ISOLATED))
}

/// Whether nothing but the terminator runs after the op in its region.
fn ends_region(body: &Body, op: Op) -> bool {
    let is_terminator = |next| body.has_trait(next, Traits::TERMINATOR) || !body.def(next).is_registered();
    body.parent_region(op).is_some_and(|region| body.single_block(region).is_some())
        && body.next_op(op).is_some_and(|next| body.next_op(next).is_none() && is_terminator(next))
}

/// Whether anything inside the op may take stack that no op inside it gives back.
fn holds_stack_user(body: &Body, op: Op) -> bool {
    let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
    let mut inside = blocks.flat_map(|block| body.ops(block)).filter(|&inner| !restores_stack(body, inner));
    inside.any(|inner| may_use_stack(body, inner) || holds_stack_user(body, inner))
}

fn may_use_stack(body: &Body, op: Op) -> bool {
    let def = body.def(op);
    let is_unknown = def.effects.is_empty() && !def.has(Traits::NO_EFFECTS) && !def.has(Traits::RECURSIVE_EFFECTS);
    let allocates = def.effects.iter().any(|effect| matches!(effect, Effect::Allocate(_)));
    // The description of an unranked memref lives on the stack.
    let makes_unranked =
        body.is::<memref::Cast>(op) || body.is::<memref::Reshape>(op) || body.is::<memref::MemorySpaceCast>(op);
    is_unknown || makes_unranked || (allocates && !body.is::<Alloc>(op) && !body.is::<Realloc>(op))
}

/// Drops a scope that frees nothing, or whose parent frees the same at the same time.
fn inline_scope(b: &mut Builder<'_>, op: AllocaScope) -> Option<()> {
    let is_implied = restores_stack(b, b.parent_op(op.0)?) && ends_region(b, op.0);
    (is_implied || !holds_stack_user(b, op.0)).then_some(())?;
    let block = b.single_block(op.body_region(b))?;
    let end = b.last_op(block).filter(|&end| b.is::<memref::AllocaScopeReturn>(end))?;
    let results = b.operands(end).to_vec();
    b.erase(end);
    b.inline_block(block, InsertPoint::Before(op.0), &[]);
    b.replace(op, &results);
    Some(())
}

/// Moves allocations out to the enclosing scope, if that ends right after this one does.
fn hoist_from_scope(b: &mut Builder<'_>, op: AllocaScope) -> Option<()> {
    let scope = b.ancestors(op.0).skip(1).find(|&outer| b.has_trait(outer, Traits::ALLOCATION_SCOPE))?;
    let between: Vec<Op> = b.ancestors(op.0).take_while(|&outer| outer != scope).collect();
    let outermost = *between[1..].last()?;
    (restores_stack(b, scope) && between.iter().all(|&outer| ends_region(b, outer))).then_some(())?;
    // One in a nested loop is a buffer for each iteration, and those may run side by side.
    let mut allocas: Vec<Op> =
        b.ops(b.single_block(op.body_region(b))?).filter(|&inner| b.is::<Alloca>(inner)).collect();
    allocas.retain(|&alloca| b.operands(alloca).iter().all(|&size| !b.is_defined_inside(size, outermost)));
    for &alloca in &allocas {
        b.detach(alloca);
        b.insert(alloca, InsertPoint::Before(outermost));
    }
    (!allocas.is_empty()).then_some(())
}
