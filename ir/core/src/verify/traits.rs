//! Checks what an op's traits and core interfaces promise.

use super::symbols;
use crate::decl::Traits;
use crate::interfaces::{Branch, Function};
use crate::{Body, Context, Op, Result, Type, TypeKind, ensure, function};

#[inline]
pub(super) fn verify(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let def = body.def(op);
    if op != body.root() {
        verify_placement(ctx, body, op)?;
    }
    if def.has(Traits::SYMBOL) {
        symbols::verify_visibility(ctx, body, op)?;
    }
    if !def.regions.is_empty() {
        regions(body, op)?;
        if let Some(interface) = def.interface::<Function>() {
            function::verify(ctx, body, op, (interface.signature)(ctx, body, op))?;
        }
    }
    Ok(())
}

/// What depends on where the op stands. For an isolated op, this is checked in the body around it.
#[inline]
pub(super) fn verify_placement(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let def = body.def(op);
    ensure!(!def.has(Traits::TERMINATOR) || body.next_op(op).is_none(), body, op, "must be the last op of its block");
    if !def.parents.is_empty() {
        let allowed = body.parent_op(op).is_some_and(|parent| def.parents.iter().any(|def| def() == body.def(parent)));
        let names = || def.parents.iter().map(|def| def().name).collect::<Vec<_>>().join("' or '");
        ensure!(allowed, body, op, "must stand directly inside '{}'", names());
    }
    if def.has(Traits::SYMBOL) && crate::symbol_name(ctx, body, op).is_some() {
        let may_hold = |parent| body.has_trait(parent, Traits::SYMBOL_TABLE) || !body.def(parent).is_registered();
        ensure!(
            body.parent_op(op).is_none_or(may_hold),
            body,
            op,
            "is a symbol, so it must stand directly inside a module"
        );
    }
    Ok(())
}

/// What `ELEMENTWISE` promises.
pub(super) fn verify_shapes(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    if !body.has_trait(op, Traits::ELEMENTWISE) {
        return Ok(());
    }
    let is_container =
        |ty: &Type| matches!(ty.kind(ctx), TypeKind::Vector(_) | TypeKind::Tensor(_) | TypeKind::UnrankedTensor(_));
    let operands = || body.operands(op).iter().map(|&operand| body.type_of(operand));
    let results = || body.results(op).map(|result| body.type_of(result));
    let Some(first) = operands().chain(results()).find(is_container) else { return Ok(()) };
    let consistent = operands().any(|ty| is_container(&ty)) && results().all(|ty| is_container(&ty));
    ensure!(
        consistent,
        body,
        op,
        "works element by element, so its results are vectors or tensors just when an operand is"
    );
    let agrees = |ty: Type| match (first.as_vector(ctx), ty.as_vector(ctx), first.shape(ctx).zip(ty.shape(ctx))) {
        (Some(a), Some(b), _) => a.shape == b.shape && a.scalable == b.scalable,
        (None, None, Some((a, b))) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || *a < 0 || *b < 0),
        (a, b, _) => a.is_none() && b.is_none(),
    };
    match operands().chain(results()).filter(is_container).find(|&ty| ty != first && !agrees(ty)) {
        Some(other) => {
            Err(body
                .error(op, format!("needs '{}' and '{}' to have one shape", first.display(ctx), other.display(ctx))))
        }
        None => Ok(()),
    }
}

fn regions(body: &Body, op: Op) -> Result<()> {
    let def = body.def(op);
    for (index, &region) in body.regions(op).iter().enumerate() {
        let Some(entry) = body.entry_block(region) else { continue };
        let name = def.regions[index.min(def.regions.len() - 1)].name;
        if def.has(Traits::SINGLE_BLOCK) || def.implicit_terminator.is_some() {
            ensure!(
                body.next_block(entry).is_none(),
                body,
                op,
                "cannot have more than one block in its region '{name}'"
            );
            let may_be_empty = def.has(Traits::NO_TERMINATOR);
            ensure!(
                may_be_empty || body.first_op(entry).is_some(),
                body,
                op,
                "has an empty block in its region '{name}'"
            );
        }
        let has_arguments = def.has(Traits::NO_REGION_ARGUMENTS) && !body.arguments(entry).is_empty();
        ensure!(!has_arguments, body, op, "cannot have arguments in its region '{name}'");
    }
    Ok(())
}

pub(super) fn verify_after_regions(body: &Body, op: Op) -> Result<()> {
    let def = body.def(op);
    if let Some(terminator) = def.implicit_terminator {
        let mut ends = body.regions(op).iter().filter_map(|&region| body.last_op(body.entry_block(region)?));
        let wanted = terminator();
        ensure!(ends.all(|last| body.def(last) == wanted), body, op, "needs its blocks to end with '{}'", wanted.name);
    }
    if def.has(Traits::ISOLATED) && op != body.root() {
        for nested in body.nested_ops(op) {
            let is_closed = body.operands(nested).iter().all(|&operand| body.is_defined_inside(operand, op));
            ensure!(
                is_closed,
                body,
                nested,
                "uses a value from outside the '{}' around it, which is isolated",
                def.name
            );
        }
    }
    Ok(())
}

/// Runs after the op's own checks, which the interface may count on.
pub(super) fn verify_branch(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let Some(branch) = body.def(op).interface::<Branch>() else { return Ok(()) };
    for (index, range) in (branch.successor_operands)(ctx, body, op).into_iter().enumerate() {
        let (passed, taken) = (&body.operands(op)[range], body.arguments(body.successors(op)[index]));
        if !passed.iter().map(|&value| body.type_of(value)).eq(taken.iter().map(|&value| body.type_of(value))) {
            let [passed, taken] = [passed, taken].map(|values| Type::display_list(ctx, &body.types_of(values)));
            return Err(body.error(op, format!("passes {passed} to successor #{index}, which takes {taken}")));
        }
    }
    Ok(())
}
