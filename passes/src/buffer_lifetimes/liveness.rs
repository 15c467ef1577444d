//! The part of a region in which a buffer is needed.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use terrace_ir::{Block, Body, Op};

/// A place in a block: its start, or the end of an op with the time that the graph gives it.
pub(super) type Moment = Option<(u32, Op)>;

/// Where a buffer stops being needed.
pub(super) enum End {
    /// At the start of a block that gets it and does not use it.
    Start(Block),
    After(Op),
    /// On the way to this successor of a branch.
    Edge(Op, usize),
}

pub(super) struct Lifetime {
    home: Block,
    /// The last use in each block that has one, by the block's index.
    last_uses: BTreeMap<usize, (Block, Moment)>,
    live_in: FxHashSet<Block>,
    live_out: BTreeMap<usize, Block>,
}

impl Lifetime {
    /// That of a value which is defined at this place, and not used.
    pub fn new(home: Block, start: Moment) -> Self {
        let last_uses = BTreeMap::from([(home.index(), (home, start))]);
        Self { home, last_uses, live_in: FxHashSet::default(), live_out: BTreeMap::new() }
    }

    /// Extends it to a place in its own region that the definition dominates.
    pub fn reach(&mut self, body: &Body, block: Block, moment: Moment) {
        let (time, (_, last)) =
            (|it: Moment| it.map(|(time, _)| time), self.last_uses.entry(block.index()).or_insert((block, moment)));
        if time(moment) > time(*last) {
            *last = moment;
        }
        let mut pending = smallvec::SmallVec::<[Block; 4]>::from_elem(block, 1);
        while let Some(block) = pending.pop() {
            if block != self.home && self.live_in.insert(block) {
                for before in body.predecessors(block).filter_map(|(branch, _)| body.parent_block(branch)) {
                    self.live_out.insert(before.index(), before);
                    pending.push(before);
                }
            }
        }
    }

    /// Extends it over another lifetime, if that is in the same region. One further in is inside a use of this one.
    pub fn cover(&mut self, body: &Body, other: &Self) {
        if body.block_region(self.home) == body.block_region(other.home) {
            other.last_uses.values().for_each(|&(block, moment)| self.reach(body, block, moment));
        }
    }

    pub fn is_live_in(&self, block: Block) -> bool {
        self.live_in.contains(&block)
    }

    pub fn ends_after(&self, body: &Body, op: Op) -> bool {
        body.parent_block(op).map(Block::index).is_some_and(|block| {
            let last = self.last_uses.get(&block).and_then(|&(_, moment)| moment);
            last.is_some_and(|(_, last)| last == op) && !self.live_out.contains_key(&block)
        })
    }

    /// Each path from the definition meets one of these, unless it never ends.
    pub fn ends(&self, body: &Body) -> Vec<End> {
        let inside = self.last_uses.iter().filter(|(block, _)| !self.live_out.contains_key(block));
        let mut ends: Vec<End> =
            inside.map(|(_, &(block, moment))| moment.map_or(End::Start(block), |(_, op)| End::After(op))).collect();
        for branch in self.live_out.values().filter_map(|&block| body.last_op(block)) {
            let leaving = body.successors(branch).iter().enumerate().filter(|(_, to)| !self.live_in.contains(to));
            ends.extend(leaving.map(|(successor, _)| End::Edge(branch, successor)));
        }
        ends
    }
}
