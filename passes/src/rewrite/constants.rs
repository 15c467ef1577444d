//! Gathering a body's constants at its start, one op for each value.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use terrace_ir::decl::{OpDef, Traits};
use terrace_ir::{Attr, Block, Body, InsertPoint, Op, Type};

/// Whether the constants under `op` stay in it, and do not go where those around it go.
pub(crate) fn has_own_constants(body: &Body, op: Op) -> bool {
    body.has_trait(op, Traits::ISOLATED) || !body.def(op).is_registered()
}

/// A constant's op, value, other attributes and type.
type Key = (&'static OpDef, Option<Attr>, Option<Attr>, Type);

#[derive(Default)]
struct Pool {
    known: FxHashMap<Key, Op>,
    /// The last of the run of pooled constants that the home block starts with.
    last: Option<Op>,
}

/// Merges equal constants, and moves the rest to the start of the body. Returns the other ops and those constants, in
/// the order of the text.
pub(super) fn gather(body: &mut Body) -> Vec<Op> {
    let mut ops = Vec::with_capacity(body.op_capacity());
    gather_in(body, body.root(), None, &mut ops);
    ops
}

fn gather_in(body: &mut Body, holder: Op, mut outer: Option<(Block, &mut Pool)>, ops: &mut Vec<Op>) {
    for index in 0..body.regions(holder).len() {
        let mut next_block = body.entry_block(body.regions(holder)[index]);
        let Some(entry) = next_block else { continue };
        let mut own = Pool::default();
        let (home, pool) = match outer.as_mut().filter(|_| !has_own_constants(body, holder)) {
            Some((home, pool)) => (*home, &mut **pool),
            None => (entry, &mut own),
        };
        while let Some(block) = next_block {
            let mut next = body.first_op(block);
            while let Some(op) = next {
                next = body.next_op(op);
                if body.has_trait(op, Traits::CONSTANT) && !pool.keep(body, home, op) {
                    continue;
                }
                ops.push(op);
                if !body.regions(op).is_empty() {
                    gather_in(body, op, Some((home, pool)), ops);
                }
            }
            next_block = body.next_block(block);
        }
    }
}

impl Pool {
    /// Returns false if the constant is erased in favour of its twin.
    fn keep(&mut self, body: &mut Body, home: Block, op: Op) -> bool {
        let value = body.properties(op).first().copied().flatten();
        let key = (body.def(op), value, body.discardable(op), body.type_of(body.result(op, 0)));
        match self.known.entry(key) {
            Entry::Occupied(twin) => {
                body.replace(op, &[body.result(*twin.get(), 0)]);
                return false;
            }
            Entry::Vacant(entry) => entry.insert(op),
        };
        // As in MLIR, constants that already lead the block keep their order, and others go before them.
        if body.parent_block(op) == Some(home) && body.prev_op(op) == self.last {
            self.last = Some(op);
        } else {
            body.insert(op, InsertPoint::start(body, home));
            self.last = self.last.or(Some(op));
        }
        true
    }
}
