//! Doing without an `llvm.alloca`. An access may have another type than the slot, or cover only its start.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{Slot, SlotAccess, SlotAllocation, SlotUse};
use terrace_ir::{ApInt, function};

use crate::intr::{DbgDeclare, DbgValue};
use crate::*;

pub(crate) const ALLOCA: SlotAllocation = SlotAllocation {
    content: |ctx, body, op| {
        let is_in_entry = body.parent_block(op).is_some_and(|block| body.prev_block(block).is_none());
        is_in_entry.then(|| Alloca(op).element_type(ctx, body))
    },
    initial: |b, ty| Undef::emit(b, ty),
};

pub(crate) const LOAD: SlotAccess = SlotAccess {
    kind: |ctx, body, op, slot| {
        let is_possible = !Load(op).volatile(ctx, body) && fits(ctx, body.type_of(Load(op).res(body)), slot);
        is_possible.then_some(SlotUse::Load)
    },
    promote: |b, op, slot, content| {
        let (result, ty) = (Load(op).res(b), b.type_of(Load(op).res(b)));
        let value = if ty == slot.ty { content } else { extract(b, &layout(b.ctx, slot), content, ty) };
        b.replace_all_uses(result, value);
        content
    },
};

pub(crate) const STORE: SlotAccess = SlotAccess {
    kind: |ctx, body, op, slot| {
        let (value, ty) = (Store(op).value(body), body.type_of(Store(op).value(body)));
        (value != slot.pointer && !Store(op).volatile(ctx, body) && fits(ctx, ty, slot)).then_some(())?;
        let is_whole = ty == slot.ty || is_same_size(ctx, &layout(ctx, slot), ty, slot.ty);
        Some(if is_whole { SlotUse::Store } else { SlotUse::Update })
    },
    promote: |b, op, slot, content| {
        let value = Store(op).value(b);
        if b.type_of(value) == slot.ty { value } else { insert(b, &layout(b.ctx, slot), content, value) }
    },
};

/// An address that is the slot's own.
pub(crate) const GEP: SlotAccess = SlotAccess {
    kind: |ctx, body, op, _| Gep(op).indices(ctx, body).all(|index| index == 0.into()).then_some(SlotUse::Mention),
    ..SlotAccess::MENTION
};

pub(crate) const FILL: SlotAccess = SlotAccess {
    kind: |ctx, body, op, slot| {
        (slot.ty.scalar_width(ctx).is_some() && covers(ctx, body, op, slot)).then_some(SlotUse::Store)
    },
    promote: |b, op, slot, _| {
        let (ctx, byte) = (b.ctx, b.operand(op, 1));
        let width = slot.ty.scalar_width(ctx).unwrap_or(8);
        let ty = ctx.int_type(width);
        let filled = match b.constant_int(ctx, byte) {
            Some(byte) => constant(b, ApInt::from_le_bytes(width, &vec![byte as u8; width as usize / 8])),
            None if width == 8 => byte,
            None => {
                let shifts = std::iter::successors(Some(8), |done| Some(done * 2)).take_while(|&done| done < width);
                shifts.fold(ZExt::emit(b, ty, byte), |value, done| {
                    let amount = build::int(b, ty, done.into());
                    let shifted = Shl::emit(b, value, amount);
                    Or::emit(b, value, shifted)
                })
            }
        };
        reinterpret(b, filled, slot.ty)
    },
};

/// A copy also moves the padding of a struct, so only one of a plain value is promoted.
pub(crate) const COPY: SlotAccess = SlotAccess {
    kind: |ctx, body, op, slot| {
        let (target, source) = (body.operand(op, 0), body.operand(op, 1));
        let is_opaque = |pointer| pointee(ctx, body.type_of(pointer)).is_none();
        let is_simple = target != source && is_opaque(target) && is_opaque(source) && is_plain(ctx, slot.ty);
        (is_simple && covers(ctx, body, op, slot)).then_some(if target == slot.pointer {
            SlotUse::Store
        } else {
            SlotUse::Load
        })
    },
    promote: |b, op, slot, content| {
        let (ctx, is_written) = (b.ctx, b.operand(op, 0) == slot.pointer);
        let other = b.operand(op, is_written.into());
        let stated = function::dictionary_at(ctx, b, op, "arg_attrs", is_written.into());
        let stated = stated.and_then(|attrs| attrs.entry(ctx, "llvm.align"));
        let alignment = stated.or_else(|| slot.ty.as_vector(ctx).map(|_| ctx.int(Type::I64, 1)));
        let access = if is_written { Load::build(b, slot.ty, other).0 } else { Store::build(b, content, other).0 };
        b.set_attr(ctx, access, "alignment", alignment);
        b.results(access).next().unwrap_or(content)
    },
};

pub(crate) const DECLARATION: SlotAccess = SlotAccess {
    kind: |_, _, _, _| Some(SlotUse::Watch),
    promote: |b, op, _, content| {
        describe(b, op, content);
        content
    },
};

/// The variable that held the slot's address no longer has a value.
pub(crate) const DESCRIPTION: SlotAccess = SlotAccess {
    kind: |_, _, _, _| Some(SlotUse::Load),
    promote: |b, op, slot, content| {
        let ty = b.type_of(slot.pointer);
        let nothing = Undef::emit(b, ty);
        describe(b, op, nothing);
        content
    },
};

/// Builds an `llvm.intr.dbg.value` for the variable of another one, or of a [`DbgDeclare`].
fn describe(b: &mut Builder<'_>, like: Op, value: Value) {
    debug_assert!(b.is::<DbgDeclare>(like) || b.is::<DbgValue>(like));
    let state = OpState { def: DbgValue::def(), operands: [value].into_iter().collect(), ..b.state_of(like) };
    b.create(state);
}

fn layout(ctx: &Context, slot: &Slot<'_>) -> DataLayout {
    slot.module.map_or_else(DataLayout::default, |module| DataLayout::of(ctx, module))
}

/// Whether a value of the type can be turned into an integer and back.
fn is_plain(ctx: &Context, ty: Type) -> bool {
    let is_number = |ty: Type| ty.scalar_width(ctx).is_some();
    is_pointer(ctx, ty)
        || ty.as_vector(ctx).map_or(is_number(ty), |vector| !vector.is_scalable() && is_number(ty.element_or_self(ctx)))
}

fn is_same_size(ctx: &Context, layout: &DataLayout, a: Type, b: Type) -> bool {
    layout.bits(ctx, a) == layout.bits(ctx, b)
}

/// Whether an access of this type touches only the slot's value.
fn fits(ctx: &Context, ty: Type, slot: &Slot<'_>) -> bool {
    if ty == slot.ty || !is_plain(ctx, ty) || !is_plain(ctx, slot.ty) {
        return ty == slot.ty;
    }
    let layout = layout(ctx, slot);
    let [part, whole] = [ty, slot.ty].map(|ty| layout.bits(ctx, ty));
    let are_pointers = is_pointer(ctx, ty) && is_pointer(ctx, slot.ty);
    let are_bytes = part % 8 == 0 && whole % 8 == 0 && whole <= terrace_ir::MAX_INT_WIDTH.into();
    are_bytes && if are_pointers { part == whole } else { part <= whole }
}

/// Whether a fill or a copy is not volatile, and as long as the slot's value.
fn covers(ctx: &Context, body: &Body, op: Op, slot: &Slot<'_>) -> bool {
    let length = body.attr(ctx, op, "len").or_else(|| body.constant(ctx, *body.operands(op).get(2)?));
    let bits = length.and_then(|length| length.as_int(ctx)?.to_u64()?.checked_mul(8));
    body.attr(ctx, op, "isVolatile").and_then(Attr::as_bool) == Some(false)
        && bits == Some(layout(ctx, slot).bits(ctx, slot.ty))
}

fn constant(b: &mut Builder<'_>, value: ApInt) -> Value {
    let ty = b.ctx.int_type(value.width());
    Constant::emit(b, ty, b.ctx.ap_int(ty, value))
}

/// The same bits as another type. If just one of the two is a pointer, the other is an integer.
fn reinterpret(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let (ctx, from) = (b.ctx, b.type_of(value));
    match (is_pointer(ctx, from), is_pointer(ctx, ty)) {
        _ if from == ty => value,
        (true, false) => PtrToInt::emit(b, ty, value),
        (false, true) => IntToPtr::emit(b, ty, value),
        (true, true) if PointerType(from).address_space(ctx) != PointerType(ty).address_space(ctx) => {
            AddrSpaceCast::emit(b, ty, value)
        }
        _ => {
            let source = b.defined_by::<Bitcast>(value).map_or(value, |cast| cast.arg(b));
            if b.type_of(source) == ty { source } else { Bitcast::emit(b, ty, source) }
        }
    }
}

fn as_integer(b: &mut Builder<'_>, layout: &DataLayout, value: Value) -> Value {
    let ty = b.ctx.int_type(layout.bits(b.ctx, b.type_of(value)) as u32);
    reinterpret(b, value, ty)
}

/// For types of one size.
fn cast(b: &mut Builder<'_>, layout: &DataLayout, value: Value, ty: Type) -> Value {
    let is_direct = is_pointer(b.ctx, b.type_of(value)) == is_pointer(b.ctx, ty);
    let value = if is_direct { value } else { as_integer(b, layout, value) };
    reinterpret(b, value, ty)
}

/// What a load of this type finds at the start of the content.
fn extract(b: &mut Builder<'_>, layout: &DataLayout, content: Value, ty: Type) -> Value {
    let [part, whole] = [ty, b.type_of(content)].map(|ty| layout.bits(b.ctx, ty) as u32);
    if part == whole {
        return cast(b, layout, content, ty);
    }
    let mut bits = as_integer(b, layout, content);
    if layout.is_big_endian() {
        let amount = constant(b, ApInt::from_u64(whole, (whole - part).into()));
        bits = LShr::emit(b, bits, amount);
    }
    let bits = Trunc::emit(b, b.ctx.int_type(part), bits);
    reinterpret(b, bits, ty)
}

/// The content after a value is stored at its start.
fn insert(b: &mut Builder<'_>, layout: &DataLayout, content: Value, value: Value) -> Value {
    let ty = b.type_of(content);
    let [part, whole] = [b.type_of(value), ty].map(|ty| layout.bits(b.ctx, ty) as u32);
    if part == whole {
        return cast(b, layout, value, ty);
    }
    let (old, new) = (as_integer(b, layout, content), as_integer(b, layout, value));
    let (mut new, mut kept) = (ZExt::emit(b, b.ctx.int_type(whole), new), ApInt::all_ones(whole).shl(part));
    if layout.is_big_endian() {
        let amount = constant(b, ApInt::from_u64(whole, (whole - part).into()));
        (new, kept) = (Shl::emit(b, new, amount), ApInt::all_ones(whole).shr(part, false));
    }
    let mask = constant(b, kept);
    let old = And::emit(b, old, mask);
    let bits = Or::emit(b, old, new);
    reinterpret(b, bits, ty)
}
