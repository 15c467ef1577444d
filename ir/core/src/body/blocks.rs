//! Creating, moving, splitting and erasing blocks and regions.

use smallvec::SmallVec;

use super::{BlockData, Body, NONE, Origin, RegionData, ValueData};
use crate::{Block, InsertPoint, Loc, Op, Region, Type, Value};

impl Body {
    /// An empty region that no op holds yet.
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default())
    }

    /// An empty block that is in no region yet.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// A new block at the end of the region, with arguments of these types.
    pub fn append_block(&mut self, region: Region, argument_types: &[Type], loc: Loc) -> Block {
        let block = self.new_block();
        for &ty in argument_types {
            self.add_argument(block, ty, loc);
        }
        self.insert_block(block, region, None);
        block
    }

    /// Appends an argument. Branches to the block are left as they are.
    pub fn add_argument(&mut self, block: Block, ty: Type, loc: Loc) -> Value {
        self.insert_argument(block, self.arguments(block).len(), ty, loc)
    }

    /// Inserts an argument before the one at `index`. Branches to the block are left as they are.
    pub fn insert_argument(&mut self, block: Block, index: usize, ty: Type, loc: Loc) -> Value {
        let value = self.values.push(ValueData { ty, first_use: NONE, origin: Origin::Argument(block) });
        let data = &mut self.blocks[block];
        data.arguments.insert(index, value);
        data.argument_locs.insert(index, loc);
        value
    }

    /// Erases an argument that is not used. The branches to the block are left as they are.
    pub fn erase_argument(&mut self, block: Block, index: usize) {
        let data = &mut self.blocks[block];
        data.argument_locs.remove(index);
        let value = data.arguments.remove(index);
        self.erase_value(value);
    }

    /// Takes all arguments from the block. They stay usable as placeholders until their uses are replaced.
    pub fn take_arguments(&mut self, block: Block) -> Vec<(Value, Loc)> {
        let data = &mut self.blocks[block];
        let taken: Vec<_> = data.arguments.drain(..).zip(data.argument_locs.drain(..)).collect();
        for &(value, _) in &taken {
            self.values[value].origin = Origin::Detached;
        }
        taken
    }

    /// Puts the block in `region` before `next`, or at the end, taking it from where it was.
    pub fn insert_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        if next == Some(block) {
            return;
        }
        self.detach_block(block);
        let prev = match next {
            Some(next) => self.blocks[next].prev.replace(block),
            None => self.regions[region].last.replace(block),
        };
        match prev {
            Some(prev) => self.blocks[prev].next = Some(block),
            None => self.regions[region].first = Some(block),
        }
        let data = &mut self.blocks[block];
        (data.region, data.prev, data.next) = (Some(region), prev, next);
    }

    /// Puts the block right after `prev`, which is in a region.
    pub fn insert_block_after(&mut self, block: Block, prev: Block) {
        let region = self.block_region(prev).expect("a block is put after one in no region");
        self.insert_block(block, region, self.next_block(prev));
    }

    /// Takes the block out of its region, and keeps it.
    pub fn detach_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        let Some(region) = data.region.take() else { return };
        let (prev, next) = (data.prev.take(), data.next.take());
        match prev {
            Some(prev) => self.blocks[prev].next = next,
            None => self.regions[region].first = next,
        }
        match next {
            Some(next) => self.blocks[next].prev = prev,
            None => self.regions[region].last = prev,
        }
    }

    /// Moves all blocks of `from` into `to`, before `next` or at the end.
    pub fn move_blocks(&mut self, from: Region, to: Region, next: Option<Block>) {
        assert_ne!(from, to, "a region's blocks are moved into itself");
        while let Some(block) = self.entry_block(from) {
            self.insert_block(block, to, next);
        }
    }

    /// Moves the ops from `point` to the end of its block into a new block, which is put right after it.
    /// Takes time in proportion to the ops moved: split a long block from its end.
    pub fn split_block(&mut self, point: InsertPoint) -> Block {
        let block = point.block(self).expect("a block is split at no place");
        let tail = self.new_block();
        self.insert_block_after(tail, block);
        let mut next = if let InsertPoint::Before(op) = point { Some(op) } else { None };
        while let Some(op) = next {
            next = self.next_op(op);
            self.insert(op, InsertPoint::End(tail));
        }
        tail
    }

    /// Moves the block's ops to `point`, replaces its arguments by `arguments`, and erases it.
    pub fn inline_block(&mut self, block: Block, point: InsertPoint, arguments: &[Value]) {
        assert_eq!(self.arguments(block).len(), arguments.len(), "a block is given the wrong number of arguments");
        for (index, &value) in arguments.iter().enumerate() {
            self.replace_all_uses(self.arguments(block)[index], value);
        }
        while let Some(op) = self.first_op(block) {
            self.insert(op, point);
        }
        self.erase_blocks(&[block]);
    }

    /// Erases blocks with everything in them. They may refer to each other.
    ///
    /// # Panics
    /// If something else still branches to one, or uses one of their values.
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        let ops: Vec<Op> = blocks.iter().flat_map(|&block| self.ops(block)).collect();
        for op in ops {
            self.drop_references(op);
        }
        for &block in blocks {
            self.erase_unreferenced_block(block);
        }
    }

    /// Erases all blocks of the region.
    pub fn clear_region(&mut self, region: Region) {
        let blocks: SmallVec<[Block; 4]> = self.blocks(region).collect();
        self.erase_blocks(&blocks);
    }

    pub(super) fn erase_unreferenced_block(&mut self, block: Block) {
        assert_eq!(self.predecessors(block).len(), 0, "a block is erased while something branches to it");
        while let Some(op) = self.last_op(block) {
            self.detach(op);
            self.erase_unreferenced(op);
        }
        for (argument, _) in self.take_arguments(block) {
            self.erase_value(argument);
        }
        self.detach_block(block);
        self.blocks[block].erased = true;
    }
}
