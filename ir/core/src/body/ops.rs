//! Creating, moving, changing and erasing ops.

use smallvec::SmallVec;

use super::{Body, NONE, OpData, OpState, Origin, Span, ValueData};
use crate::decl::OpDef;
use crate::{Attr, Block, InsertPoint, Op, Region, Value};

impl Body {
    /// Creates an op that is in no block yet, exactly as described. [`Builder`](crate::Builder) also inserts it, adds
    /// missing regions and gives an isolated op its own body.
    pub fn create(&mut self, state: &OpState) -> Op {
        debug_assert_eq!(state.properties.len(), state.def.attrs.len());
        let op = self.ops.next_handle();
        let results = Span::new(self.values.slots.len(), state.result_types.len());
        for &ty in &state.result_types {
            self.values.push(ValueData { ty, first_use: NONE, origin: Origin::Result(op) });
        }
        let operands = self.allocate_operands(op, &state.operands);
        let properties = self.allocate_properties(&state.properties);
        self.ops.push(OpData {
            def: state.def,
            loc: state.loc,
            block: None,
            prev: None,
            next: None,
            operands,
            results,
            properties,
            discardable: state.discardable,
            extra: NONE,
            erased: false,
        });
        if state.def.has_segments {
            self.extra_mut(op).segments = state.segments.clone();
        }
        for &successor in &state.successors {
            self.add_successor(op, successor);
        }
        for &region in &state.regions {
            self.add_region(op, region);
        }
        op
    }

    #[inline]
    fn allocate_properties(&mut self, values: &[Option<Attr>]) -> u32 {
        let start = Span::new(self.properties.len(), values.len()).start;
        for &value in values {
            self.properties.push(value);
        }
        start
    }

    /// What would create a twin of the op, without its regions.
    pub fn state_of(&self, op: Op) -> OpState {
        OpState {
            def: self.def(op),
            loc: self.loc(op),
            operands: self.operands(op).into(),
            segments: self.segments(op).into(),
            result_types: self.result_types(op),
            properties: self.properties(op).into(),
            discardable: self.discardable(op),
            successors: self.successors(op).into(),
            regions: SmallVec::new(),
        }
    }

    /// Turns the op into the one that `state` describes, in place. It keeps its results, successors and regions, so
    /// those of `state` are not read. Much cheaper than building an op and replacing this one with it.
    pub fn morph(&mut self, op: Op, state: &OpState) {
        self.set_operands(op, &state.operands);
        if state.def.has_segments {
            self.extra_mut(op).segments = state.segments.clone();
        }
        self.set_def(op, state.def, &state.properties);
        let data = &mut self.ops[op];
        (data.loc, data.discardable) = (state.loc, state.discardable);
        self.header_changed(op);
    }

    pub(super) fn set_def(&mut self, op: Op, def: &'static OpDef, properties: &[Option<Attr>]) {
        assert_eq!(properties.len(), def.attrs.len(), "an op needs one slot for each declared attribute");
        let data = &self.ops[op];
        if properties.len() <= data.def.attrs.len() {
            self.properties[data.properties as usize..][..properties.len()].copy_from_slice(properties);
        } else {
            self.ops[op].properties = self.allocate_properties(properties);
        }
        self.ops[op].def = def;
    }

    /// Gives the op one more region, which no op may hold yet.
    pub fn add_region(&mut self, op: Op, region: Region) {
        assert!(self.regions[region].op.replace(op).is_none(), "a region is given to two ops");
        self.extra_mut(op).regions.push(region);
    }

    fn add_successor(&mut self, op: Op, block: Block) {
        let place = self.blocks[block].predecessors.len() as u32;
        let extra = self.extra_mut(op);
        let index = extra.successors.len() as u32;
        extra.successors.push(block);
        extra.predecessor_places.push(place);
        self.blocks[block].predecessors.push((op, index));
    }

    fn forget_predecessor(&mut self, op: Op, index: usize) {
        let extra = self.extra_mut(op);
        let (block, place) = (extra.successors[index], extra.predecessor_places[index]);
        let predecessors = &mut self.blocks[block].predecessors;
        predecessors.swap_remove(place as usize);
        if let Some(&(moved, index)) = predecessors.get(place as usize) {
            self.extra_mut(moved).predecessor_places[index as usize] = place;
        }
    }

    /// Redirects one edge of a branch, and updates the predecessors of both blocks.
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        self.forget_predecessor(op, index);
        let place = self.blocks[block].predecessors.len() as u32;
        self.blocks[block].predecessors.push((op, index as u32));
        let extra = self.extra_mut(op);
        (extra.successors[index], extra.predecessor_places[index]) = (block, place);
        self.touch(op);
    }

    /// Puts the op at `point`, taking it from where it was.
    pub fn insert(&mut self, op: Op, point: InsertPoint) {
        if point == InsertPoint::Before(op) {
            return;
        }
        self.detach(op);
        let (block, next) = match point {
            InsertPoint::Before(next) => {
                (self.parent_block(next).expect("an op is put before one in no block"), Some(next))
            }
            InsertPoint::End(block) => (block, None),
            InsertPoint::Nowhere => return,
        };
        let prev = match next {
            Some(next) => self.ops[next].prev.replace(op),
            None => self.blocks[block].last.replace(op),
        };
        match prev {
            Some(prev) => self.ops[prev].next = Some(op),
            None => self.blocks[block].first = Some(op),
        }
        let data = &mut self.ops[op];
        (data.block, data.prev, data.next) = (Some(block), prev, next);
        self.touch(op);
    }

    /// Takes the op out of its block, and keeps it.
    #[inline]
    pub fn detach(&mut self, op: Op) {
        let data = &mut self.ops[op];
        let Some(block) = data.block.take() else { return };
        let (prev, next) = (data.prev.take(), data.next.take());
        match prev {
            Some(prev) => self.ops[prev].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.ops[next].prev = prev,
            None => self.blocks[block].last = prev,
        }
    }

    /// Removes the operands and successors of the op and of all ops inside it, so that ops which refer to each other
    /// can then be erased in any order.
    pub fn drop_references(&mut self, op: Op) {
        self.drop_own_references(op);
        if !self.regions(op).is_empty() {
            for nested in self.nested_ops(op) {
                self.drop_own_references(nested);
            }
        }
    }

    fn drop_own_references(&mut self, op: Op) {
        self.set_operands(op, &[]);
        for index in (0..self.successors(op).len()).rev() {
            self.forget_predecessor(op, index);
            let extra = self.extra_mut(op);
            extra.successors.pop();
            extra.predecessor_places.pop();
        }
    }

    /// Erases the op and everything in it.
    ///
    /// # Panics
    /// If one of its values is still used from outside it.
    pub fn erase(&mut self, op: impl Into<Op>) {
        let op = op.into();
        self.drop_references(op);
        self.detach(op);
        self.erase_unreferenced(op);
    }

    pub(super) fn erase_unreferenced(&mut self, op: Op) {
        if let Some(extra) = self.extras.get_mut(self.ops[op].extra as usize) {
            for region in std::mem::take(extra).regions {
                while let Some(block) = self.entry_block(region) {
                    self.erase_unreferenced_block(block);
                }
                self.regions[region].erased = true;
            }
        }
        for result in self.results(op) {
            self.erase_value(result);
        }
        self.ops[op].erased = true;
    }

    /// Replaces the uses of the op's results by `values`, and erases it.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        assert_eq!(self.results(op).len(), values.len(), "an op is replaced by the wrong number of values");
        for (result, &value) in self.results(op).zip(values) {
            self.replace_all_uses(result, value);
        }
        self.erase(op);
    }
}
