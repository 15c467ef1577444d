//! `--cse`: replaces an op by an equivalent one that dominates it.

use std::sync::Arc;

use hashbrown::HashTable;
use smallvec::SmallVec;
use terrace_ir::decl::{Effect, Traits};
use terrace_ir::interfaces::{has_only_effects, is_dead};
use terrace_ir::{Block, Body, Context, DominatorTrees, Op, Region};

use super::equivalence;
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "cse",
    doc: "Merges ops that compute the same thing, and erases dead ones",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            let mut cse = Cse::new(cx.ctx);
            cse.regions(body, body.root());
            cx.count("num-cse'd", cse.merged);
            cx.count("num-dce'd", cse.erased);
            Ok(())
        })
    },
};

/// Merges ops inside this one, and erases dead ones there.
pub(crate) fn merge_inside(ctx: &Context, body: &mut Body, op: Op) {
    Cse::new(ctx).regions(body, op);
}

/// An op that later ones may be replaced by.
#[derive(Clone, Copy)]
struct Known {
    hash: u64,
    op: Op,
}

struct Cse<'a> {
    ctx: &'a Context,
    /// The ops without effects that dominate the current one.
    table: HashTable<Known>,
    /// The same in order of insertion, to take them out again on leaving their scope.
    log: Vec<Known>,
    merged: usize,
    erased: usize,
    /// Erasing ops changes no tree, so these serve throughout.
    trees: Option<Arc<DominatorTrees>>,
}

/// What an op does to memory, as far as merging is concerned.
#[derive(PartialEq)]
enum Access {
    None,
    Reads,
    /// It cannot be merged, but leaves what earlier reads gave as it was.
    Allocates,
    Writes,
}

fn access(ctx: &Context, body: &Body, op: Op) -> Access {
    let mut found = Access::None;
    let is_harmless = has_only_effects(ctx, body, op, &mut |_, effect| {
        match effect {
            Effect::Read(_) if found == Access::None => found = Access::Reads,
            Effect::Allocate(_) => found = Access::Allocates,
            _ => {}
        }
        matches!(effect, Effect::Read(_) | Effect::Allocate(_))
    });
    if is_harmless { found } else { Access::Writes }
}

/// Replaces `op` by its twin in the table and returns None, or adds it and returns its entry.
fn merge_or_add(body: &mut Body, table: &mut HashTable<Known>, op: Op) -> Option<Known> {
    let hash = equivalence::hash(body, op);
    let Some(twin) = table.find(hash, |known| known.hash == hash && equivalence::are_equivalent(body, known.op, op))
    else {
        return Some(*table.insert_unique(hash, Known { hash, op }, |known| known.hash).get());
    };
    let values: SmallVec<[_; 2]> = body.results(twin.op).collect();
    body.replace(op, &values);
    None
}

impl<'a> Cse<'a> {
    fn new(ctx: &'a Context) -> Self {
        Self { ctx, table: HashTable::new(), log: Vec::new(), merged: 0, erased: 0, trees: None }
    }

    fn regions(&mut self, body: &mut Body, op: Op) {
        for index in 0..body.regions(op).len() {
            let region = body.regions(op)[index];
            if body.has_trait(op, Traits::ISOLATED) || !body.def(op).is_registered() {
                let outside = (std::mem::take(&mut self.table), std::mem::take(&mut self.log));
                self.region(body, region);
                (self.table, self.log) = outside;
            } else {
                let outside = self.log.len();
                self.region(body, region);
                self.forget_since(outside);
            }
        }
    }

    fn forget_since(&mut self, count: usize) {
        for Known { hash, op } in self.log.drain(count..) {
            if let Ok(entry) = self.table.find_entry(hash, |known| known.op == op) {
                entry.remove();
            }
        }
    }

    fn region(&mut self, body: &mut Body, region: Region) {
        if let Some(block) = body.single_block(region) {
            return self.block(body, block);
        }
        if body.entry_block(region).is_none() {
            return;
        }
        let trees = Arc::clone(self.trees.get_or_insert_with(|| body.analysis(self.ctx)));
        let Some(tree) = trees.get(region) else { return };
        // The dominators of the current block, each with the length of the log before it.
        let mut open: Vec<(Block, usize)> = Vec::new();
        for block in tree.preorder() {
            let parent = tree.immediate_dominator(block);
            while let Some((_, count)) = open.pop_if(|(other, _)| Some(*other) != parent) {
                self.forget_since(count);
            }
            open.push((block, self.log.len()));
            self.block(body, block);
        }
    }

    fn block(&mut self, body: &mut Body, block: Block) {
        // The reads of this block since the last write.
        let mut reads = HashTable::new();
        let mut next = body.first_op(block);
        while let Some(op) = next {
            next = body.next_op(op);
            if is_dead(self.ctx, body, op) {
                body.erase(op);
                self.erased += 1;
                continue;
            }
            if !body.has_trait(op, Traits::SEALED) {
                self.regions(body, op);
            }
            match access(self.ctx, body, op) {
                Access::Writes => reads = HashTable::new(),
                _ if body.has_trait(op, Traits::TERMINATOR) || body.results(op).is_empty() => {}
                Access::None => self.log.extend(merge_or_add(body, &mut self.table, op)),
                Access::Reads => drop(merge_or_add(body, &mut reads, op)),
                Access::Allocates => {}
            }
            self.merged += usize::from(!body.is_live(op));
        }
    }
}
