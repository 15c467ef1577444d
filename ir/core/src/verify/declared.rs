//! Checks an op against the fields of its declaration: how many there are, and of what kind.

use crate::decl::{Arity, Field, TypeRule, ValueSlot};
use crate::{Body, Context, Op, Result, Type, ensure, plural};

pub(super) fn verify(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let def = body.def(op);
    let (operands, results) = (body.operands(op), body.results(op));
    if def.has_segments {
        check_segments(body, op)?;
    } else {
        check_count(body, op, "operand", operands.len(), def.operands.iter().map(|slot| slot.arity))?;
    }
    check_count(body, op, "result", results.len(), def.results.iter().map(|slot| slot.arity))?;
    check_count(body, op, "region", body.regions(op).len(), def.regions.iter().map(|part| part.arity))?;
    check_count(body, op, "successor", body.successors(op).len(), def.successors.iter().map(|part| part.arity))?;
    for (attr, &slot) in
        def.attrs.iter().zip(body.properties(op)).filter(|(attr, slot)| slot.is_some() || !attr.optional)
    {
        attr.check(ctx, slot, "attribute").map_err(|problem| body.error(op, problem))?;
    }
    // All constraints come before any rule, so that a rule may count on its source being of the right kind.
    for_each_value(body, op, |slot, ty| check_constraint(ctx, body, op, slot, ty))?;
    for_each_value(body, op, |slot, ty| check_rule(ctx, body, op, slot, ty))
}

#[inline]
fn for_each_value(body: &Body, op: Op, check: impl Fn(&ValueSlot, Type) -> Result<()>) -> Result<()> {
    let def = body.def(op);
    for (group, slot) in def.operands.iter().enumerate() {
        body.operand_group(op, group).iter().try_for_each(|&operand| check(slot, body.type_of(operand)))?;
    }
    for (group, slot) in def.results.iter().enumerate() {
        body.result_group(op, group).try_for_each(|result| check(slot, body.type_of(result)))?;
    }
    Ok(())
}

#[inline]
fn check_count(
    body: &Body,
    op: Op,
    noun: &str,
    count: usize,
    arities: impl ExactSizeIterator<Item = Arity>,
) -> Result<()> {
    let (declared, mut fixed, mut unbounded) = (arities.len(), 0, false);
    for arity in arities {
        fixed += usize::from(arity == Arity::One);
        unbounded |= arity == Arity::Variadic;
    }
    if count == fixed {
        return Ok(());
    }
    let bound = if fixed == declared {
        ""
    } else if count < fixed {
        "at least "
    } else {
        "at most "
    };
    let wanted = || plural(if count < fixed { fixed } else { declared }, noun);
    ensure!(count > fixed && (unbounded || count <= declared), body, op, "needs {bound}{}, but has {count}", wanted());
    ensure!(
        (count - fixed).is_multiple_of(declared - fixed),
        body,
        op,
        "needs its lists of {noun}s to be equally long"
    );
    Ok(())
}

fn check_segments(body: &Body, op: Op) -> Result<()> {
    let (slots, segments, count) = (body.def(op).operands, body.segments(op), body.operands(op).len());
    let fits =
        segments.len() == slots.len() && segments.iter().map(|&size| u64::from(size)).sum::<u64>() == count as u64;
    ensure!(
        fits,
        body,
        op,
        "needs 'operandSegmentSizes' to be {} that add up to its {}",
        plural(slots.len(), "count"),
        plural(count, "operand")
    );
    for (slot, &size) in slots.iter().zip(segments) {
        let allowed = size == 1 || slot.arity == Arity::Variadic || (size == 0 && slot.arity == Arity::Optional);
        ensure!(allowed, body, op, "cannot have {} for '{}'", plural(size as usize, "operand"), slot.name);
    }
    Ok(())
}

#[inline]
fn check_constraint(ctx: &Context, body: &Body, op: Op, slot: &ValueSlot, ty: Type) -> Result<()> {
    if let Some(constraint) = slot.constraint {
        let (name, wanted) = (slot.name, constraint.description);
        ensure!((constraint.accepts)(ctx, ty), body, op, "needs '{name}' to be {wanted}, not '{}'", ty.display(ctx));
    }
    Ok(())
}

fn first_type(ctx: &Context, body: &Body, op: Op, field: Field) -> Option<Type> {
    let value = match field {
        Field::Operand(_) => body.operand_group(op, field.index()).first().copied(),
        Field::Result(_) => body.result_group(op, field.index()).next(),
        _ => return body.property(op, field.index())?.ty(ctx),
    };
    value.map(|value| body.type_of(value))
}

#[inline]
fn check_rule(ctx: &Context, body: &Body, op: Op, slot: &ValueSlot, ty: Type) -> Result<()> {
    let (wanted, source) = match slot.rule {
        None => return Ok(()),
        Some(TypeRule::Fixed(wanted)) => (Some(wanted), None),
        Some(TypeRule::Made(make)) => (Some(make(ctx)), None),
        Some(TypeRule::From(field, derive)) => match first_type(ctx, body, op, field) {
            Some(source) => (derive(ctx, source), Some((field, source))),
            None => return Ok(()),
        },
    };
    if wanted == Some(ty) {
        return Ok(());
    }
    let reason = |(field, source): (Field, Type)| {
        format!(", since '{}' is '{}'", body.def(op).field_name(field), source.display(ctx))
    };
    let (name, found, reason) = (slot.name, ty.display(ctx), source.map(reason).unwrap_or_default());
    Err(body.error(
        op,
        match wanted {
            Some(wanted) => format!("needs '{name}' to be '{}', not '{found}'{reason}", wanted.display(ctx)),
            None => format!("has no valid type for '{name}'{reason}"),
        },
    ))
}
