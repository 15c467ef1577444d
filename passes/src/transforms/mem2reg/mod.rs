//! `--mem2reg`: turns memory that holds one value, and is only loaded and stored, into values and block arguments.

mod merges;

use std::collections::VecDeque;

use merges::Merges;
use rustc_hash::FxHashSet;
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{Slot, SlotAccess, SlotAllocation, SlotUse};
use terrace_ir::{Block, Body, Builder, Context, DominatorTree, DominatorTrees, Op, Region, Value};

use crate::OptionKind::Bool;
use crate::{OptionDef, PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "mem2reg",
    doc: "Replaces stack slots that hold one value by values and block arguments",
    options: &[OptionDef::new("region-simplify", Bool(true), "Has no effect, as in MLIR")],
    create: |_, _| {
        pass(|cx, body| {
            promote_slots(cx.ctx, body, cx.symbols().map(|symbols| symbols.body()));
            Ok(())
        })
    },
};

fn is_allocation(body: &Body, op: Op) -> bool {
    let def = body.def(op);
    !def.interfaces.is_empty() && def.interface::<SlotAllocation>().is_some()
}

fn promote_slots(ctx: &Context, body: &mut Body, module: Option<&Body>) {
    let mut queue = VecDeque::new();
    body.walk(body.root(), &mut |op| queue.extend(is_allocation(body, op).then_some(op)));
    if queue.is_empty() {
        return;
    }
    let (trees, mut positions) = (body.analysis::<DominatorTrees>(ctx), vec![0; body.op_capacity()]);
    body.nested_ops(body.root()).into_iter().zip(0..).for_each(|(op, position)| positions[op.index()] = position);
    let mut promoter = Promoter { b: Builder::new(ctx, body), module, positions, merges: Merges::default() };
    let mut refused = FxHashSet::default();
    while let Some(allocation) = queue.pop_front() {
        let tree = promoter.b.parent_region(allocation).and_then(|region| trees.get(region));
        match promoter.promote(allocation, tree) {
            // A slot whose address was kept in this one may be free now.
            Some(sources) => queue.extend(sources.into_iter().filter(|source| refused.remove(source))),
            None => _ = refused.insert(allocation),
        }
    }
    promoter.merges.connect(&mut promoter.b);
}

struct Promoter<'a> {
    b: Builder<'a>,
    module: Option<&'a Body>,
    /// For each op, a number that grows along its block. A new op has that of the one it replaces.
    positions: Vec<u32>,
    merges: Merges,
}

/// The ops that use a slot.
#[derive(Default)]
struct Users {
    accesses: Vec<(Op, SlotUse)>,
    watchers: Vec<Op>,
    /// Each comes before the ops that use it.
    mentions: Vec<Op>,
}

fn access_of(body: &Body, op: Op) -> &'static SlotAccess {
    body.def(op).interface().expect("only ops that have the interface are promoted")
}

impl Users {
    /// None if one of them needs the memory, or is in a region of its own.
    fn of(ctx: &Context, body: &Body, slot: &Slot<'_>, region: Region) -> Option<Self> {
        let (mut users, mut seen, mut pointers) = (Self::default(), FxHashSet::default(), vec![slot.pointer]);
        while let Some(pointer) = pointers.pop() {
            for op in body.users(pointer) {
                let kind = (body.def(op).interface::<SlotAccess>()?.kind)(ctx, body, op, &Slot { pointer, ..*slot })?;
                match kind {
                    _ if kind != SlotUse::Mention && pointer != slot.pointer => return None,
                    _ if !seen.insert(op) => {}
                    SlotUse::Mention => {
                        users.mentions.push(op);
                        pointers.extend(body.results(op));
                    }
                    _ if body.parent_region(op) != Some(region) => return None,
                    SlotUse::Watch => users.watchers.push(op),
                    _ => users.accesses.push((op, kind)),
                }
            }
        }
        Some(users)
    }
}

impl Promoter<'_> {
    /// Returns the ops that define what the slot's accesses used, or None if the slot must stay.
    fn promote(&mut self, allocation: Op, tree: Option<&DominatorTree>) -> Option<Vec<Op>> {
        let (ctx, b) = (self.b.ctx, &mut self.b);
        let (interface, home) = (b.def(allocation).interface::<SlotAllocation>()?, b.parent_block(allocation)?);
        let (region, parent) = (b.block_region(home)?, b.block_op(home)?);
        (!b.has_trait(parent, Traits::GRAPH_REGIONS)).then_some(())?;
        let slot = Slot {
            pointer: b.result(allocation, 0),
            ty: (interface.content)(ctx, b, allocation)?,
            module: self.module,
        };
        let Users { mut accesses, watchers, mentions } = Users::of(ctx, b, &slot, region)?;
        let block_of = |b: &Body, op| b.parent_block(op).unwrap_or(home);
        let order = |block| tree.map_or(Some(0), |tree| Some(tree.subtree(block)?.start));
        accesses.sort_by_cached_key(|&(op, _)| (order(block_of(b, op)), self.positions[op.index()], op));
        let stores = accesses.iter().filter(|(_, kind)| *kind != SlotUse::Load).map(|&(op, _)| block_of(b, op));
        let mut contents = self.merges.plan(b, tree, home, stores, &slot)?;

        b.move_before(allocation);
        let initial = (interface.initial)(b, slot.ty);
        self.place_new_ops(allocation);
        contents.start(initial);
        let (mut sources, mut current) = (Vec::new(), None::<(Block, Value)>);
        for (op, kind) in accesses {
            let (block, b) = (block_of(&self.b, op), &mut self.b);
            let content = match current {
                // Code that cannot be reached may use a value above its definition.
                _ if kind == SlotUse::Store || order(block).is_none() => initial,
                Some((known, content)) if known == block => content,
                _ => contents.on_entry(b, block),
            };
            b.move_before(op);
            let content = (access_of(b, op).promote)(b, op, &slot, content);
            if kind != SlotUse::Load {
                contents.set_on_exit(block, content);
                watchers.iter().for_each(|&watcher| _ = (access_of(b, watcher).promote)(b, watcher, &slot, content));
            }
            current = Some((block, content));
            sources.extend(b.operands(op).iter().filter_map(|&operand| b.defining_op(operand)));
            self.place_new_ops(op);
            self.b.erase(op);
        }
        let b = &mut self.b;
        for (block, content) in contents.finish(b, &mut self.merges) {
            b.move_to_start(block);
            watchers.iter().for_each(|&watcher| _ = (access_of(b, watcher).promote)(b, watcher, &slot, content));
        }
        self.place_new_ops(allocation);
        let unneeded = || watchers.iter().chain(&mentions).chain([&allocation]);
        unneeded().for_each(|&op| self.b.drop_references(op));
        unneeded().for_each(|&op| self.b.erase(op));
        self.b.defining_op(initial).filter(|&op| !self.b.is_used(op)).into_iter().for_each(|op| self.b.erase(op));
        Some(sources)
    }

    fn place_new_ops(&mut self, at: Op) {
        self.positions.resize(self.b.op_capacity(), self.positions[at.index()]);
    }
}
