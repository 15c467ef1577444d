//! Checks of addresses, accesses and atomics.

use super::check_type;
use crate::ops::prelude::*;
use crate::{Alloca, AtomicRmw, CmpXchg, DataLayout, Fence, Gep, GepIndex, Load, Store};
use AtomicOrdering::*;

/// A typed pointer fixes the type of what goes through it.
fn check_pointee(ctx: &Context, body: &Body, op: Op, pointer: Value, ty: Type) -> Result<()> {
    pointee(ctx, body.type_of(pointer))
        .map_or(Ok(()), |wanted| check_type(ctx, body, op, "the element's type", ty, wanted))
}

fn check_element(ctx: &Context, body: &Body, op: Op, pointer: Value, stated: Option<Type>) -> Result<Type> {
    let element = stated.or_else(|| pointee(ctx, body.type_of(pointer)));
    let element = element.ok_or_else(|| body.error(op, "needs an element type, since its pointer is opaque"))?;
    check_pointee(ctx, body, op, pointer, element).map(|()| element)
}

pub(crate) fn alloca(ctx: &Context, body: &Body, op: Alloca) -> Result<()> {
    let element = check_element(ctx, body, op.0, op.res(body), op.elem_type(ctx, body))?;
    let fits = TargetType::cast(ctx, element).is_none_or(|target| target.is_storable(ctx));
    ensure!(fits, body, op, "cannot keep '{}' in memory", element.display(ctx));
    Ok(())
}

pub(crate) fn gep(ctx: &Context, body: &Body, op: Gep) -> Result<()> {
    let mut ty = check_element(ctx, body, op.0, op.base(body), op.elem_type(ctx, body))?;
    let wanted = op.raw_constant_indices(ctx, body).iter().filter(|&&index| index == Gep::DYNAMIC).count();
    let found = op.dynamic_indices(body).len();
    ensure!(
        found == wanted,
        body,
        op,
        "has places for {}, but is given {found}",
        plural(wanted, "dynamic index operand")
    );
    let flags = op.no_wrap_flags(ctx, body);
    let is_whole = !flags.contains(GepFlags::INBOUNDS_ALONE) || flags.contains(GepFlags::INBOUNDS);
    ensure!(is_whole, body, op, "needs 'inbounds' in place of 'inbounds_flag'");
    for (position, index) in op.indices(ctx, body).enumerate().skip(1) {
        let inner = match (StructType::cast(ctx, ty), index) {
            (Some(_), GepIndex::Constant(field)) => member_type(ctx, ty, &[field.into()]),
            (Some(_), _) => {
                return Err(body.error(op, format!("needs index {position} to be a constant, as it picks a field")));
            }
            (None, _) => ArrayType::cast(ctx, ty).map(|array| array.element(ctx)).or_else(|| lane(ctx, ty)),
        };
        ty = inner
            .ok_or_else(|| body.error(op, format!("finds nothing in '{}' at index {position}", ty.display(ctx))))?;
    }
    Ok(())
}

fn check_atomic_type(ctx: &Context, body: &Body, op: Op, ty: Type) -> Result<()> {
    let is_scalar = ty.int_width(ctx).is_some() || is_pointer(ctx, ty) || is_compatible_float(ctx, ty);
    let bits = if is_scalar { DataLayout::default().bits(ctx, ty) } else { 0 };
    let wanted = "an integer, a float or a pointer of 8, 16, 32 or another power of two of bits";
    ensure!(
        bits >= 8 && bits.is_power_of_two(),
        body,
        op,
        "is atomic, so it needs {wanted}, not '{}'",
        ty.display(ctx)
    );
    Ok(())
}

fn check_ordering(body: &Body, op: Op, ordering: AtomicOrdering, refused: &[AtomicOrdering]) -> Result<()> {
    ensure!(!refused.contains(&ordering), body, op, "cannot have the ordering '{}' there", ordering.keyword());
    Ok(())
}

/// What a load and a store have in common.
#[inline]
fn access(
    ctx: &Context,
    body: &Body,
    op: Op,
    pointer: Value,
    value: Value,
    atomic: (AtomicOrdering, Option<Name>),
) -> Result<()> {
    check_pointee(ctx, body, op, pointer, body.type_of(value))?;
    if atomic.0 == NotAtomic {
        ensure!(atomic.1.is_none(), body, op, "is not atomic, so it cannot have a 'syncscope'");
        return Ok(());
    }
    check_atomic_type(ctx, body, op, body.type_of(value))?;
    ensure!(body.attr(ctx, op, "alignment").is_some(), body, op, "is atomic, so it needs an 'alignment'");
    check_ordering(body, op, atomic.0, &[AcqRel, if body.is::<Load>(op) { Release } else { Acquire }])
}

pub(crate) fn load(ctx: &Context, body: &Body, op: Load) -> Result<()> {
    let promises = op.dereferenceable(ctx, body).is_some();
    ensure!(
        !promises || is_pointer(ctx, body.type_of(op.res(body))),
        body,
        op,
        "is 'dereferenceable' but gives no pointer"
    );
    access(ctx, body, op.0, op.addr(body), op.res(body), (op.ordering(ctx, body), op.syncscope(ctx, body)))
}

pub(crate) fn store(ctx: &Context, body: &Body, op: Store) -> Result<()> {
    access(ctx, body, op.0, op.addr(body), op.value(body), (op.ordering(ctx, body), op.syncscope(ctx, body)))
}

pub(crate) fn atomic_rmw(ctx: &Context, body: &Body, op: AtomicRmw) -> Result<()> {
    use AtomicBinOp::*;
    let (ty, kind) = (body.type_of(op.val(body)), op.bin_op(ctx, body));
    let (fits, wanted) = match kind {
        Xchg => (check_atomic_type(ctx, body, op.0, ty).map(|()| true)?, ""),
        FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
            ((FLOATS.accepts)(ctx, ty) && !ty.is_scalable(ctx), "a float or a fixed vector of floats")
        }
        _ => (matches!(ty.int_width(ctx), Some(8 | 16 | 32 | 64)), "an integer of 8, 16, 32 or 64 bits"),
    };
    ensure!(fits, body, op, "needs {wanted} for '{}', not '{}'", kind.keyword(), ty.display(ctx));
    check_pointee(ctx, body, op.0, op.ptr(body), ty)?;
    check_ordering(body, op.0, op.ordering(ctx, body), &[NotAtomic, Unordered])
}

pub(crate) fn cmpxchg(ctx: &Context, body: &Body, op: CmpXchg) -> Result<()> {
    check_atomic_type(ctx, body, op.0, body.type_of(op.val(body)))?;
    check_pointee(ctx, body, op.0, op.ptr(body), body.type_of(op.val(body)))?;
    check_ordering(body, op.0, op.success_ordering(ctx, body), &[NotAtomic, Unordered])?;
    check_ordering(body, op.0, op.failure_ordering(ctx, body), &[NotAtomic, Unordered, Release, AcqRel])
}

pub(crate) fn fence(ctx: &Context, body: &Body, op: Fence) -> Result<()> {
    check_ordering(body, op.0, op.ordering(ctx, body), &[NotAtomic, Unordered, Monotonic])
}
