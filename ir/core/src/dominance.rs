//! Which blocks and ops always run before which.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Analysis, Block, Body, Context, Op, Region, Value, ValueDef};

const NONE: u32 = u32::MAX;

/// The dominator tree of a region's reachable blocks.
pub struct DominatorTree {
    /// Each block's number in a depth-first preorder of the control-flow graph. The other tables are by that number.
    numbers: FxHashMap<Block, u32>,
    blocks: Vec<Block>,
    parents: Vec<u32>,
    /// Each block's place in a preorder of the tree, and the size of its subtree.
    intervals: Vec<(u32, u32)>,
    reverse_postorder: Vec<Block>,
}

impl DominatorTree {
    /// The tree of the blocks that the region's entry block reaches.
    pub fn new(body: &Body, region: Region) -> Self {
        let mut tree = Self {
            numbers: FxHashMap::default(),
            blocks: Vec::new(),
            parents: Vec::new(),
            intervals: Vec::new(),
            reverse_postorder: Vec::new(),
        };
        if let Some(entry) = body.entry_block(region) {
            tree.search(body, entry);
            tree.find_parents(body);
            tree.number_subtrees();
        }
        tree
    }

    /// Numbers the blocks depth first, leaving the spanning tree in `parents`.
    fn search(&mut self, body: &Body, entry: Block) {
        let mut stack = vec![(0, body.block_successors(entry).iter())];
        self.numbers.insert(entry, 0);
        self.blocks.push(entry);
        self.parents.push(0);
        while let Some((from, successors)) = stack.last_mut() {
            let Some(&block) = successors.next() else {
                self.reverse_postorder.push(self.blocks[*from as usize]);
                stack.pop();
                continue;
            };
            let number = self.blocks.len() as u32;
            if *self.numbers.entry(block).or_insert(number) == number {
                self.blocks.push(block);
                self.parents.push(*from);
                stack.push((number, body.block_successors(block).iter()));
            }
        }
        self.reverse_postorder.reverse();
    }

    /// Turns the spanning tree into the dominator tree, by the Semi-NCA algorithm.
    fn find_parents(&mut self, body: &Body) {
        let count = self.blocks.len();
        let mut semi: Vec<u32> = (0..count as u32).collect();
        // A forest over the blocks done so far, with the least semidominator on each compressed path.
        let (mut ancestor, mut least) = (vec![NONE; count], semi.clone());
        let mut path = Vec::new();
        for block in (1..count).rev() {
            for (branch, _) in body.predecessors(self.blocks[block]) {
                let Some(&from) = body.parent_block(branch).and_then(|from| self.numbers.get(&from)) else { continue };
                let mut at = from as usize;
                while ancestor[at] != NONE && ancestor[ancestor[at] as usize] != NONE {
                    path.push(at);
                    at = ancestor[at] as usize;
                }
                while let Some(below) = path.pop() {
                    let above = ancestor[below] as usize;
                    (least[below], ancestor[below]) = (least[below].min(least[above]), ancestor[above]);
                }
                semi[block] = semi[block].min(least[from as usize]);
            }
            (least[block], ancestor[block]) = (semi[block], self.parents[block]);
        }
        for (block, &semi) in semi.iter().enumerate().skip(1) {
            while self.parents[block] > semi {
                self.parents[block] = self.parents[self.parents[block] as usize];
            }
        }
    }

    /// A parent's number is below its children's, so two sweeps replace a walk of the tree.
    fn number_subtrees(&mut self) {
        self.intervals = vec![(0, 1); self.blocks.len()];
        for block in (1..self.blocks.len()).rev() {
            self.intervals[self.parents[block] as usize].1 += self.intervals[block].1;
        }
        let mut next_free = vec![1; self.blocks.len()];
        for block in 1..self.blocks.len() {
            let start = next_free[self.parents[block] as usize];
            next_free[self.parents[block] as usize] += self.intervals[block].1;
            (self.intervals[block].0, next_free[block]) = (start, start + 1);
        }
    }

    /// Whether a path leads from the entry block to this one.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.contains_key(&block)
    }

    /// Whether every path from the entry to `b` goes through `a`. True if they are the same, or `b` is unreachable.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let interval = |block| self.numbers.get(&block).map(|&number| self.intervals[number as usize]);
        interval(b).is_none_or(|(at, _)| interval(a).is_some_and(|(start, size)| (start..start + size).contains(&at)))
    }

    /// The places in [`Self::preorder`] of the blocks that this one dominates, itself first. None if it is unreachable.
    pub fn subtree(&self, block: Block) -> Option<Range<u32>> {
        let (start, size) = self.intervals[*self.numbers.get(&block)? as usize];
        Some(start..start + size)
    }

    /// None for the entry block and for unreachable ones.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        let &number = self.numbers.get(&block).filter(|&&number| number != 0)?;
        Some(self.blocks[self.parents[number as usize] as usize])
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The reachable blocks, each directly followed by those that it dominates.
    pub fn preorder(&self) -> Vec<Block> {
        let mut order = self.blocks.clone();
        for (&block, &(place, _)) in self.blocks.iter().zip(&self.intervals) {
            order[place as usize] = block;
        }
        order
    }
}

/// The [analysis](Body::analysis) that holds the tree of each region with several blocks.
pub struct DominatorTrees(FxHashMap<Region, DominatorTree>);

impl Analysis for DominatorTrees {
    fn compute(_: &Context, body: &Body) -> Self {
        let mut trees = FxHashMap::default();
        let mut visit = |op| {
            let regions =
                body.regions(op).iter().filter(|&&region| body.entry_block(region) != body.last_block(region));
            trees.extend(regions.map(|&region| (region, DominatorTree::new(body, region))));
        };
        visit(body.root());
        body.walk(body.root(), &mut visit);
        Self(trees)
    }
}

impl DominatorTrees {
    /// None for a region with fewer than two blocks.
    pub fn get(&self, region: Region) -> Option<&DominatorTree> {
        self.0.get(&region)
    }
}

/// Answers dominance between ops and values of one body. It computes what it needs on demand and keeps it, so make a
/// new one after moving ops or changing branches.
#[derive(Default)]
pub struct Dominance {
    trees: FxHashMap<Region, DominatorTree>,
    positions: FxHashMap<Op, u32>,
}

impl Dominance {
    /// The region's tree, which is computed at the first call.
    pub fn tree(&mut self, body: &Body, region: Region) -> &DominatorTree {
        self.trees.entry(region).or_insert_with(|| DominatorTree::new(body, region))
    }

    /// Whether `a` stands above `b`; they are in `block`.
    fn is_before(&mut self, body: &Body, block: Block, a: Op, b: Op) -> bool {
        if !(self.positions.contains_key(&a) && self.positions.contains_key(&b)) {
            self.positions.extend(body.ops(block).zip(0..));
        }
        self.positions[&a] < self.positions[&b]
    }

    /// Whether `user` is reached only through `block`, and through `after` in it if that is given.
    fn reaches(&mut self, body: &Body, block: Block, after: Option<Op>, user: Op) -> bool {
        let Some(region) = body.block_region(block) else { return false };
        let Some(user) = body.ancestors(user).find(|&op| body.parent_region(op) == Some(region)) else { return false };
        match body.parent_block(user).filter(|&other| other != block) {
            Some(other) => self.tree(body, region).dominates(block, other),
            None => after.is_none_or(|op| self.is_before(body, block, op, user)),
        }
    }

    /// Whether `a` has always finished when `b` starts.
    pub fn op_dominates(&mut self, body: &Body, a: Op, b: Op) -> bool {
        body.parent_block(a).is_some_and(|block| self.reaches(body, block, Some(a), b))
    }

    /// Whether `user` may have `value` as an operand.
    pub fn value_dominates(&mut self, body: &Body, value: Value, user: Op) -> bool {
        match body.value_def(value) {
            ValueDef::Result(op, _) => self.op_dominates(body, op, user),
            ValueDef::Argument(block) => self.reaches(body, block, None, user),
            ValueDef::Detached => false,
        }
    }
}
