//! Where different contents of a slot meet, and the block arguments that join them.
//!
//! They can meet only in the iterated dominance frontier of the stores. An argument is added there when something asks
//! for it, so the work for a slot does not grow with the blocks that its content merely passes through.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::decl::OpType;
use terrace_ir::interfaces::Slot;
use terrace_ir::{Block, Body, Builder, DominatorTree, Loc, Op, OpState, Region, Type, Value};

use crate::Values;
use crate::rewrite::{edit_branch, has_known_inputs};

/// What all the slots of a body share.
#[derive(Default)]
pub(super) struct Merges {
    /// The regions whose blocks have their frontiers here.
    analysed: FxHashSet<Region>,
    frontiers: FxHashMap<Block, Vec<Block>>,
    /// The blocks that cannot be given arguments.
    fixed: FxHashSet<Block>,
    /// What each branch must also pass to a successor. Each value is the operand of an op in no block, so that it
    /// follows replacements. They are added to the branches together, since each change copies all operands.
    passed: FxHashMap<(Op, usize), Vec<Op>>,
}

/// The content of one slot in each block.
pub(super) struct Contents<'t> {
    tree: Option<&'t DominatorTree>,
    home: Block,
    ty: Type,
    loc: Loc,
    /// Each place in the tree's preorder from which the nearest dominator that stores or merges is another, or none.
    nearest: Vec<(u32, Option<Block>)>,
    /// The blocks where contents meet, with their argument once they have one.
    arguments: FxHashMap<Block, Option<Value>>,
    added: Vec<(Block, Value)>,
    initial: Option<Value>,
    on_exit: FxHashMap<Block, Value>,
}

impl Merges {
    fn find_frontiers(&mut self, body: &Body, tree: &DominatorTree) {
        for &block in tree.reverse_postorder().iter().filter(|&&block| body.predecessors(block).len() > 1) {
            self.fixed.extend((!has_known_inputs(body, block)).then_some(block));
            let dominator = tree.immediate_dominator(block);
            for (branch, _) in body.predecessors(block) {
                let mut runner = body.parent_block(branch).filter(|&from| tree.is_reachable(from));
                while let Some(at) = runner.filter(|_| runner != dominator) {
                    let frontier = self.frontiers.entry(at).or_default();
                    if frontier.last() == Some(&block) {
                        break;
                    }
                    frontier.push(block);
                    runner = tree.immediate_dominator(at);
                }
            }
        }
    }

    /// For a slot that is allocated in `home`. None if contents may meet in a block that cannot take arguments.
    pub fn plan<'t>(
        &mut self,
        body: &Body,
        tree: Option<&'t DominatorTree>,
        home: Block,
        stores: impl Iterator<Item = Block>,
        slot: &Slot<'_>,
    ) -> Option<Contents<'t>> {
        let (mut arguments, mut nearest) = (FxHashMap::default(), Vec::new());
        if let Some(tree) = tree {
            if self.analysed.insert(body.block_region(home)?) {
                self.find_frontiers(body, tree);
            }
            let mut marked: Vec<_> = stores.filter(|&block| tree.is_reachable(block)).collect();
            marked.dedup();
            let mut done = 0;
            while let Some(block) = marked.get(done) {
                let frontier = self.frontiers.get(block).into_iter().flatten().copied();
                let in_scope = frontier.filter(|&merge| merge != home && tree.dominates(home, merge));
                marked.extend(in_scope.filter(|&merge| arguments.insert(merge, None).is_none()));
                done += 1;
            }
            arguments.keys().all(|merge| !self.fixed.contains(merge)).then_some(())?;
            nearest = nearest_dominators(tree, &marked);
        }
        let (ty, loc, on_exit) = (slot.ty, body.value_loc(slot.pointer), FxHashMap::default());
        Some(Contents { tree, home, ty, loc, nearest, arguments, added: Vec::new(), initial: None, on_exit })
    }

    /// Makes the branches pass values to the arguments that were added.
    pub fn connect(self, b: &mut Builder<'_>) {
        let mut branches: Vec<Op> = self.passed.keys().map(|&(branch, _)| branch).collect();
        branches.sort_unstable();
        branches.dedup();
        for branch in branches {
            edit_branch(b.ctx, b, branch, |body, successor, values| {
                let holders = self.passed.get(&(branch, successor)).into_iter().flatten();
                values.iter().copied().chain(holders.map(|&holder| body.operand(holder, 0))).collect::<Values>()
            });
        }
        self.passed.into_values().flatten().for_each(|holder| b.erase(holder));
    }
}

/// See [`Contents::nearest`].
fn nearest_dominators(tree: &DominatorTree, marked: &[Block]) -> Vec<(u32, Option<Block>)> {
    let mut subtrees: Vec<_> = marked.iter().filter_map(|&block| Some((tree.subtree(block)?, Some(block)))).collect();
    subtrees.sort_by_key(|(places, _)| places.start);
    let (mut nearest, mut open) = (Vec::new(), Vec::<(u32, Option<Block>)>::new());
    for (places, block) in subtrees.into_iter().chain([(u32::MAX..u32::MAX, None)]) {
        while let Some((end, _)) = open.pop_if(|(end, _)| *end <= places.start) {
            nearest.push((end, open.last().and_then(|&(_, outer)| outer)));
        }
        nearest.push((places.start, block));
        open.push((places.end, block));
    }
    nearest
}

impl Contents<'_> {
    pub fn start(&mut self, initial: Value) {
        self.initial = Some(initial);
    }

    pub fn set_on_exit(&mut self, block: Block, content: Value) {
        self.on_exit.insert(block, content);
    }

    /// The blocks that dominate this one must have had their contents [set](Self::set_on_exit).
    pub fn on_entry(&mut self, body: &mut Body, block: Block) -> Value {
        let Some(argument) = self.arguments.get_mut(&block) else {
            let dominator = self.tree.filter(|_| block != self.home).and_then(|tree| tree.immediate_dominator(block));
            return self.on_exit(body, dominator);
        };
        *argument.get_or_insert_with(|| {
            let argument = body.add_argument(block, self.ty, self.loc);
            self.added.push((block, argument));
            argument
        })
    }

    fn on_exit(&mut self, body: &mut Body, block: Option<Block>) -> Value {
        let place = self.tree.zip(block).and_then(|(tree, block)| tree.subtree(block));
        let entry =
            place.and_then(|place| self.nearest.partition_point(|&(from, _)| from <= place.start).checked_sub(1));
        match entry.and_then(|entry| self.nearest[entry].1) {
            Some(marked) => self.on_exit.get(&marked).copied().unwrap_or_else(|| self.on_entry(body, marked)),
            None => self.initial.expect("a slot is started before it is read"),
        }
    }

    /// Works out what goes to each argument, which may call for more of them. Returns them all.
    pub fn finish(mut self, body: &mut Body, merges: &mut Merges) -> Vec<(Block, Value)> {
        let mut done = 0;
        while let Some(&(block, _)) = self.added.get(done) {
            for edge in body.predecessors(block).collect::<Vec<_>>() {
                let mut holder = OpState::new(UnrealizedCast::def(), self.loc);
                holder.operands.push(self.on_exit(body, body.parent_block(edge.0)));
                merges.passed.entry(edge).or_default().push(body.create(&holder));
            }
            done += 1;
        }
        self.added
    }
}
