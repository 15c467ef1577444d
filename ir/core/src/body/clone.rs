//! Copying ops and regions, within a body or from another one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Body;
use crate::{Block, InsertPoint, Op, Region, Value};

/// What values and blocks of the original stand for in a copy. Copying adds those that it creates.
#[derive(Default, Clone)]
pub struct ValueMap {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl ValueMap {
    /// Records that `copy` stands for `original`, in place of any earlier copy.
    pub fn insert(&mut self, original: Value, copy: Value) {
        self.values.insert(original, copy);
    }

    /// The copy of a value, or None if none is recorded.
    pub fn get(&self, original: Value) -> Option<Value> {
        self.values.get(&original).copied()
    }

    /// The copy of a value, or the value itself if none is recorded.
    pub fn get_or_same(&self, original: Value) -> Value {
        self.get(original).unwrap_or(original)
    }

    /// Records that the block `copy` stands for `original`.
    pub fn insert_block(&mut self, original: Block, copy: Block) {
        self.blocks.insert(original, copy);
    }

    /// The copy of a block, or None if none is recorded.
    pub fn block(&self, original: Block) -> Option<Block> {
        self.blocks.get(&original).copied()
    }
}

/// Copies structure first and operands last, since a value may be used above its definition.
struct Copier<'a> {
    /// None when copying within `target`.
    source: Option<&'a Body>,
    target: &'a mut Body,
    map: &'a mut ValueMap,
    copied: Vec<(Op, Op)>,
}

impl Copier<'_> {
    fn source(&self) -> &Body {
        self.source.unwrap_or(self.target)
    }

    fn map_value(&mut self, original: Value, copy: Value) {
        self.map.insert(original, copy);
        if let Some(name) = self.source().value_name(original) {
            self.target.set_value_name(copy, name);
        }
    }

    fn op(&mut self, op: Op) -> Op {
        if let Some(inner) = self.source().inner(op) {
            let inner = inner.clone();
            return self.target.adopt(inner);
        }
        let mut state = self.source().state_of(op);
        state.operands.clear();
        state.successors.iter_mut().for_each(|block| *block = self.map.block(*block).unwrap_or(*block));
        for region in SmallVec::<[Region; 2]>::from(self.source().regions(op)) {
            let copy = self.target.new_region();
            self.region(region, copy, None);
            state.regions.push(copy);
        }
        let copy = self.target.create(&state);
        for (original, result) in self.source().results(op).zip(self.target.results(copy)) {
            self.map_value(original, result);
        }
        self.copied.push((op, copy));
        copy
    }

    fn region(&mut self, from: Region, to: Region, next: Option<Block>) {
        let blocks: SmallVec<[Block; 2]> = self.source().blocks(from).collect();
        for &block in &blocks {
            let copy = self.target.new_block();
            self.target.insert_block(copy, to, next);
            self.map.insert_block(block, copy);
            for index in 0..self.source().arguments(block).len() {
                let source = self.source();
                let argument = source.arguments(block)[index];
                let (ty, loc) = (source.type_of(argument), source.argument_locs(block)[index]);
                let copied = self.target.add_argument(copy, ty, loc);
                self.map_value(argument, copied);
            }
        }
        for block in blocks {
            let mut next = self.source().first_op(block);
            while let Some(op) = next {
                let copy = self.op(op);
                self.target.insert(copy, InsertPoint::End(self.map.blocks[&block]));
                next = self.source().next_op(op);
            }
        }
    }

    fn fill_operands(mut self) {
        for (op, copy) in std::mem::take(&mut self.copied) {
            let lookup = |&value: &Value| {
                let outside = || self.source.is_none().then_some(value);
                self.map.get(value).or_else(outside).expect("a copy into another body uses a value that is not mapped")
            };
            let operands: SmallVec<[Value; 8]> = self.source().operands(op).iter().map(lookup).collect();
            self.target.set_operands(copy, &operands);
        }
    }
}

impl Body {
    /// Copies an op of `source`, or of this body if that is None, with everything in it. The copy is in no block.
    ///
    /// Values defined outside the op are replaced as `map` says. Within one body, those not in it stay.
    pub fn clone_op(&mut self, source: Option<&Self>, op: Op, map: &mut ValueMap) -> Op {
        let mut copier = Copier { source, target: self, map, copied: Vec::new() };
        let copy = copier.op(op);
        copier.fill_operands();
        copy
    }

    /// Copies the blocks of `from` into `to`, before `next` or at the end. Otherwise as [`Self::clone_op`].
    pub fn clone_region(
        &mut self,
        source: Option<&Self>,
        from: Region,
        to: Region,
        next: Option<Block>,
        map: &mut ValueMap,
    ) {
        let mut copier = Copier { source, target: self, map, copied: Vec::new() };
        copier.region(from, to, next);
        copier.fill_operands();
    }
}

/// The copy has handles of its own, and no slots of erased things.
impl Clone for Body {
    fn clone(&self) -> Self {
        let mut copy = Self::rootless();
        copy.root = Some(copy.clone_op(Some(self), self.root(), &mut ValueMap::default()));
        copy.external_resources.clone_from(&self.external_resources);
        copy
    }
}
