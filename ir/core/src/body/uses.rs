//! Operands and use lists. Each operand is a node in a doubly linked list of its value's uses.

use std::iter::successors;

use smallvec::SmallVec;

use super::{Body, NONE, Origin, Span, UseLink, ValueData};
use crate::{Op, Type, Value};

/// An operand: an op and a position among its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Use {
    /// The op that uses the value.
    pub op: Op,
    /// Which of its operands the value is.
    pub index: usize,
}

impl Body {
    fn use_slots(&self, value: Value) -> impl Iterator<Item = u32> {
        let present = |slot: u32| (slot != NONE).then_some(slot);
        successors(present(self.values[value].first_use), move |&slot| present(self.links[slot as usize].next))
    }

    /// The operands that are this value, the most recently set first.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        self.use_slots(value).map(|slot| {
            let op = self.links[slot as usize].user;
            Use { op, index: (slot - self.ops[op].operands.start) as usize }
        })
    }

    /// The op of each of the value's [uses](Self::uses).
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        self.use_slots(value).map(|slot| self.links[slot as usize].user)
    }

    /// Whether any operand is this value. Takes constant time.
    #[inline]
    pub fn has_uses(&self, value: Value) -> bool {
        self.values[value].first_use != NONE
    }

    /// Whether exactly one operand is this value: an op that takes it twice counts as two uses.
    pub fn has_one_use(&self, value: Value) -> bool {
        self.use_slots(value).take(2).count() == 1
    }

    /// Whether any of the op's results is used.
    #[inline]
    pub fn is_used(&self, op: Op) -> bool {
        self.results(op).any(|result| self.has_uses(result))
    }

    #[inline]
    fn link(&mut self, slot: u32, value: Value) {
        let next = std::mem::replace(&mut self.values[value].first_use, slot);
        self.operands[slot as usize] = value;
        let link = &mut self.links[slot as usize];
        (link.prev, link.next) = (NONE, next);
        if next != NONE {
            self.links[next as usize].prev = slot;
        }
    }

    #[inline]
    fn unlink(&mut self, slot: u32) {
        let (value, UseLink { prev, next, .. }) = (self.operands[slot as usize], self.links[slot as usize]);
        match prev {
            NONE => self.values[value].first_use = next,
            _ => self.links[prev as usize].next = next,
        }
        if next != NONE {
            self.links[next as usize].prev = prev;
        }
        if self.journal.is_some()
            && let Origin::Result(op) = self.values[value].origin
        {
            self.touch(op);
        }
    }

    fn set_slot(&mut self, slot: u32, value: Value) {
        if self.operands[slot as usize] != value {
            self.unlink(slot);
            self.link(slot, value);
            self.touch(self.links[slot as usize].user);
        }
    }

    /// Puts operands at the end of the pool.
    #[inline]
    pub(super) fn allocate_operands(&mut self, user: Op, values: &[Value]) -> Span {
        let span = Span::new(self.operands.len(), values.len());
        for (slot, &value) in (span.start..).zip(values) {
            self.operands.push(value);
            self.links.push(UseLink { user, prev: NONE, next: NONE });
            self.link(slot, value);
        }
        span
    }

    /// Replaces one operand, counting across groups. Panics if `index` is out of range.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let span = self.ops[op].operands;
        assert!(index < span.len as usize, "the op has no operand with this number");
        self.set_slot(span.start + index as u32, value);
    }

    /// Replaces all operands. If their number changes in an op that stores segments, use [`Self::set_operand_group`].
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        let old = self.ops[op].operands;
        let kept = if values.len() <= old.len as usize { values.len() } else { 0 };
        for slot in old.range().skip(kept) {
            self.unlink(slot as u32);
        }
        self.ops[op].operands = if kept == values.len() {
            (old.start..).zip(values).for_each(|(slot, &value)| self.set_slot(slot, value));
            Span { start: old.start, len: kept as u32 }
        } else {
            self.allocate_operands(op, values)
        };
        self.touch(op);
    }

    /// Replaces the values of the op's declared operand number `group`.
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) {
        let (range, old) = (self.operand_range(op, group), self.operands(op));
        let all: SmallVec<[Value; 8]> =
            old[..range.start].iter().chain(values).chain(&old[range.end..]).copied().collect();
        self.set_operands(op, &all);
        if self.def(op).has_segments {
            self.extra_mut(op).segments[group] = values.len() as u32;
        }
    }

    /// Makes every operand that is `old` be `new`. The definition of `old` stays.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        self.inherit_name(old, new);
        while old != new && self.has_uses(old) {
            self.set_slot(self.values[old].first_use, new);
        }
    }

    /// Replaces the uses of `old` for which `chosen` holds.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(&Self, Use) -> bool) {
        let uses: SmallVec<[Use; 8]> = self.uses(old).filter(|&operand| chosen(self, operand)).collect();
        for Use { op, index } in uses {
            self.set_operand(op, index, new);
        }
    }

    /// Changes the type in place, without checking or changing the value's users.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = ty;
    }

    /// A value that nothing defines, to use until the real one exists.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, first_use: NONE, origin: Origin::Detached })
    }

    pub(super) fn erase_value(&mut self, value: Value) {
        assert!(!self.has_uses(value), "a value is erased while it is still used");
        self.values[value].origin = Origin::Erased;
    }
}
