//! Memory that holds one value, and that plain values can stand in for.

use crate::{Body, Builder, Context, Op, Type, Value};

/// An op whose first result points to fresh memory.
pub struct SlotAllocation {
    /// The type of the value in it, if it holds just one.
    pub content: fn(&Context, &Body, Op) -> Option<Type>,
    /// Builds what it holds before anything is stored.
    pub initial: fn(&mut Builder<'_>, Type) -> Value,
}

/// A piece of memory that a value may take the place of.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    /// The pointer or memref by which ops reach it.
    pub pointer: Value,
    /// The type of its content.
    pub ty: Type,
    /// The module around the function, for its data layout.
    pub module: Option<&'a Body>,
}

/// What an op does with a slot.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SlotUse {
    /// Reads the content.
    Load,
    /// Replaces all of the content.
    Store,
    /// Changes a part of it.
    Update,
    /// Follows the content for a debugger. The op is promoted once for each new content, where that is known.
    Watch,
    /// Nothing that matters without the slot. If its results are used, it must be by more such ops.
    Mention,
}

/// An op that can do without a slot that it has as an operand.
pub struct SlotAccess {
    /// None if it needs the memory to exist.
    pub kind: fn(&Context, &Body, Op, &Slot<'_>) -> Option<SlotUse>,
    /// Given the content, builds what the op does and replaces the uses of its results. Returns the content after it.
    /// The op is erased afterwards. A store may be given any value of the right type.
    pub promote: fn(&mut Builder<'_>, Op, &Slot<'_>, Value) -> Value,
}

impl SlotAccess {
    /// For an op whose one result is the content.
    pub const LOAD: Self = Self {
        kind: |_, body, op, slot| (body.type_of(body.result(op, 0)) == slot.ty).then_some(SlotUse::Load),
        promote: |b, op, _, content| {
            let result = b.result(op, 0);
            b.replace_all_uses(result, content);
            content
        },
    };

    /// For an op whose first operand is the new content, and whose second is the slot.
    pub const STORE: Self = Self {
        kind: |_, body, op, slot| {
            let (value, target) = (body.operand(op, 0), body.operand(op, 1));
            (target == slot.pointer && value != target && body.type_of(value) == slot.ty).then_some(SlotUse::Store)
        },
        promote: |b, op, _, _| b.operand(op, 0),
    };

    /// For an op that only [mentions](SlotUse::Mention) the slot, and can simply go.
    pub const MENTION: Self = Self { kind: |_, _, _, _| Some(SlotUse::Mention), promote: |_, _, _, content| content };
}
