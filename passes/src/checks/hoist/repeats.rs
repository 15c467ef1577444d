//! A check that an earlier one has already made is removed.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::checked::{Address, IsLive, Require};
use terrace_ir::{Attr, Builder, Op, Value};

use super::Frees;
use crate::checks::lifetimes::{is_on_heap, origin};

struct Walk {
    /// The ops during which a buffer may be freed.
    freeing: FxHashSet<Op>,
    /// The conditions that hold, and the addresses of live buffers. Each has the era in which it was checked.
    checked: FxHashMap<Value, usize>,
    /// How many times a buffer may have been freed.
    era: usize,
}

pub(super) fn remove(b: &mut Builder<'_>, frees: &Frees) {
    let mut walk = Walk { freeing: FxHashSet::default(), checked: FxHashMap::default(), era: 0 };
    for op in b.nested_ops(b.root()) {
        if b.is::<Address>(op) {
            // Inlining may have shown more of where the buffer comes from.
            let buffer = origin(b, b.operand(op, 0));
            b.set_operand(op, 0, buffer);
        }
        let mut outer = Some(op).filter(|_| frees.is_done_by(b.ctx, b, op));
        while let Some(op) = outer.filter(|&op| walk.freeing.insert(op)) {
            outer = b.parent_op(op);
        }
    }
    walk.inside(b, b.root());
}

impl Walk {
    fn inside(&mut self, b: &mut Builder<'_>, outer: Op) {
        let frees = usize::from(self.freeing.contains(&outer));
        for block in Vec::from_iter(b.regions(outer).iter().flat_map(|&region| b.blocks(region))) {
            // The block may run again, or after another.
            self.era += frees;
            let mut added = Vec::new();
            for op in Vec::from_iter(b.ops(block)) {
                match b.cast::<Require>(op) {
                    Some(check) => added.extend(self.visit(b, check)),
                    None => self.inside(b, op),
                }
            }
            added.iter().for_each(|fact| _ = self.checked.remove(fact));
        }
        self.era += frees;
    }

    /// Erases the check, or returns what it establishes.
    fn visit(&mut self, b: &mut Builder<'_>, check: Require) -> Option<Value> {
        let condition = check.condition(b);
        let address = b.defined_by::<IsLive>(condition).map(|question| question.address(b));
        let buffer = address.and_then(|address| b.defined_by::<Address>(address)).map(|address| address.memref(b));
        let (fact, era) = (buffer.or(address).unwrap_or(condition), address.map_or(0, |_| self.era));
        let is_needless = b.constant(b.ctx, condition).and_then(Attr::as_bool) == Some(true)
            || buffer.is_some_and(|buffer| !is_on_heap(b, buffer))
            || self.checked.insert(fact, era) == Some(era);
        if is_needless {
            b.erase(check);
        }
        (!is_needless).then_some(fact)
    }
}
