//! Moving allocations out of branches and loops, and to the stack. One whose buffer escapes or is freed stays as it is.

use rustc_hash::FxHashSet;
use terrace_dialect_llvm::DataLayout;
use terrace_dialects::memref::{self, BufferRole, layout};
use terrace_ir::decl::{OpType, Traits};
use terrace_ir::{Block, Body, Context, DYNAMIC, Dominance, InsertPoint, Op, Region, Type};

use super::calls::{Function, pass_on_functions};
use super::graph::{Graph, Id, Kind, Ownership, is_return};
use super::role;
use crate::OptionKind::Int;
use crate::bufferize::{Execution, cycle_ends, ordered_blocks};
use crate::to_llvm::{LlvmOptions, LlvmTypes};
use crate::{OptionDef, Options, Pass, PassDef, Registry, TypeConverter};

const MAX_SIZE: &str = "max-alloc-size-in-bytes";
const MAX_RANK: &str = "max-rank-of-allocated-memref";
const MAX_FRAME: &str = "max-frame-size-in-bytes";

pub(crate) const HOISTING: PassDef = PassDef {
    name: "buffer-hoisting",
    doc: "Moves each allocation out of branches, up to a block that dominates all its aliases",
    options: &[],
    create: |_, registry| on_each_function(registry, |_, body, function, _| hoist_from_branches(body, &function.graph)),
};

pub(crate) const LOOP_HOISTING: PassDef = PassDef {
    name: "buffer-loop-hoisting",
    doc: "Moves allocations out of the sequential loops that their buffers do not leave",
    options: &[OptionDef::new(MAX_SIZE, Int(0), "Move only buffers known to be at most this large; 0 for any")],
    create: |options, registry| {
        let limit = limit(options, MAX_SIZE);
        on_each_function(registry, move |ctx, body, function, module| {
            let is_small = |ty| limit.is_none_or(|limit| module.size_of(ctx, ty).is_some_and(|size| size <= limit));
            hoist_from_loops(body, &function.graph, is_small);
        })
    },
};

pub(crate) const PROMOTE_TO_STACK: PassDef = PassDef {
    name: "promote-buffers-to-stack",
    doc: "Allocates on the stack the small buffers that are in no loop and do not outlive their scope",
    options: &[
        OptionDef::new(MAX_SIZE, Int(1024), "The size of the largest such buffer"),
        OptionDef::new(MAX_RANK, Int(1), "The greatest rank of one whose dynamic sizes are all ranks of memrefs"),
        OptionDef::new(MAX_FRAME, Int(0), "How much one function may get, and none if calls may recurse; 0 for any"),
    ],
    create: |options, registry| {
        let [size, rank] = [MAX_SIZE, MAX_RANK].map(|name| limit(options, name).unwrap_or(0));
        let limits = Limits { size, rank, frame: limit(options, MAX_FRAME) };
        on_each_function(registry, move |ctx, body, function, module| {
            promote(ctx, body, &function.graph, module, limits)
        })
    },
};

fn limit(options: &Options, name: &str) -> Option<u64> {
    u64::try_from(options.int(name)).ok().filter(|&limit| limit > 0)
}

/// What the functions of a module share.
struct Module {
    layout: DataLayout,
    types: LlvmTypes,
    may_recurse: bool,
}

impl Module {
    /// The bytes that a new buffer of this type takes, if they are known.
    fn size_of(&self, ctx: &Context, ty: Type) -> Option<u64> {
        let memref = ty.as_memref(ctx).filter(|memref| layout::is_identity(ctx, memref))?;
        let element = self.layout.size(ctx, *self.types.convert(ctx, memref.element)?.first()?);
        memref.shape.iter().try_fold(element, |bytes, &size| bytes.checked_mul(size.try_into().ok()?))
    }
}

fn on_each_function(
    registry: &Registry,
    work: impl Fn(&Context, &mut Body, &Function, &Module) + Send + Sync + 'static,
) -> Pass {
    let rules = registry.llvm_type_rules.clone();
    pass_on_functions(registry, false, move |ctx, body, outer, functions| {
        let layout = DataLayout::of(ctx, outer.unwrap_or(body));
        let types = LlvmTypes::new(ctx, layout.clone(), LlvmOptions::default(), rules.clone());
        let module = Module { layout, types, may_recurse: functions.may_recurse };
        functions.list.iter().for_each(|function| function.edit(body, |body| work(ctx, body, function, &module)));
    })
}

/// The allocations that may be moved, in order.
fn allocations(body: &Body, graph: &Graph) -> Vec<(Id, Op)> {
    let movable = |&id: &Id| {
        let node = &graph.nodes[id];
        let op = body.defining_op(node.value?).filter(|&op| role(body, op) == Some(BufferRole::HeapAllocation))?;
        // One that also fills its buffer has to run where it is.
        let only_allocates = body.def(op).effects.len() == 1;
        (only_allocates && node.kind == Kind::Computed(Ownership::Always) && !node.escapes).then_some((id, op))
    };
    graph.sites.iter().flat_map(|(_, ids)| ids).filter_map(movable).collect()
}

/// Says which blocks branches may repeat, looking at each region once.
#[derive(Default)]
struct Cycles {
    regions: FxHashSet<Region>,
    blocks: FxHashSet<Block>,
}

impl Cycles {
    fn repeat(&mut self, body: &Body, op: Op) -> bool {
        if let Some(region) = body.parent_region(op).filter(|&region| self.regions.insert(region)) {
            let (blocks, mut open_until) = (ordered_blocks(body, region), None);
            for (place, end) in cycle_ends(body, &blocks).into_iter().enumerate() {
                open_until = open_until.max(end);
                self.blocks.extend((open_until >= Some(place)).then_some(blocks[place]));
            }
        }
        body.parent_block(op).is_some_and(|block| self.blocks.contains(&block))
    }
}

fn depth(body: &Body, op: Op) -> usize {
    body.ancestors(op).count()
}

/// For each node, the [`depth`] of the outermost op that its buffer is handed to by a terminator of that op.
fn outermost_receivers(body: &Body, graph: &Graph) -> Vec<usize> {
    let mut exits: Vec<_> =
        graph.handovers.iter().filter(|it| it.successor.is_none() && !it.passed.is_empty()).collect();
    exits.retain(|exit| is_return(body, exit.op) || !graph.executions.contains_key(&exit.op));
    exits.sort_by_cached_key(|exit| depth(body, exit.op));
    let (mut depths, mut marks) = (vec![usize::MAX; graph.nodes.len()], vec![false; graph.nodes.len()]);
    for exit in exits {
        let receiver = depth(body, exit.op) - 1;
        graph
            .flood(exit.passed.iter().map(|&(source, _)| source), &mut marks)
            .into_iter()
            .for_each(|id| depths[id] = receiver);
    }
    depths
}

fn hoist_from_loops(body: &mut Body, graph: &Graph, is_small: impl Fn(Type) -> bool) {
    let (receivers, mut cycles) = (outermost_receivers(body, graph), Cycles::default());
    for (id, op) in allocations(body, graph) {
        while is_small(body.type_of(graph.value(id)))
            && let Some(parent) = body.parent_op(op)
            && graph.executions.get(&parent) == Some(&Execution::Loop)
            && receivers[id] > depth(body, parent)
            && !cycles.repeat(body, op)
            && !body.operands(op).iter().any(|&size| body.is_defined_inside(size, parent))
        {
            body.insert(op, InsertPoint::Before(parent));
        }
    }
}

fn hoist_from_branches(body: &mut Body, graph: &Graph) {
    let (mut dominance, mut cycles, mut moves) = (Dominance::default(), Cycles::default(), Vec::new());
    // The op that control passes last before it enters a block, in the block's closest dominator.
    let above = |dominance: &mut Dominance, block: Block| {
        let dominator = dominance.tree(body, body.block_region(block)?).immediate_dominator(block);
        dominator.map_or_else(|| body.block_op(block), |dominator| body.last_op(dominator))
    };
    let mut takers = vec![Vec::new(); graph.nodes.len()];
    graph.nodes.iter().enumerate().for_each(|(id, node)| node.sources.iter().for_each(|&it| takers[it].push(id)));
    for (id, op) in allocations(body, graph) {
        let (mut place, mut pending, mut seen) = (op, vec![id], FxHashSet::default());
        // The aliases beyond one that the place cannot be moved above are not looked at.
        while let Some(alias) = pending.pop() {
            let Some(block) = graph.nodes[alias].value.and_then(|value| body.defining_block(value)) else { continue };
            let Some(last) = body.last_op(block).filter(|_| seen.insert(alias)) else { continue };
            let is_dominated = |dominance: &mut Dominance, place: Op| {
                body.parent_block(place) == Some(block)
                    || dominance.op_dominates(body, place, last)
                    || body.ancestors(last).any(|outer| outer == place)
            };
            while !is_dominated(&mut dominance, place)
                && !cycles.repeat(body, place)
                && let Some(higher) = body.parent_block(place).and_then(|block| above(&mut dominance, block))
                && !cycles.repeat(body, higher)
                && (!body.successors(higher).is_empty() || graph.executions.get(&higher) == Some(&Execution::Choice))
                && body.operands(op).iter().all(|&size| dominance.value_dominates(body, size, higher))
            {
                place = higher;
            }
            let is_at_top = body.parent_block(place) == body.entry_block(body.regions(body.root())[0]);
            pending.extend(takers[alias].iter().filter(|_| !is_at_top && is_dominated(&mut dominance, place)));
        }
        moves.push((op, place));
    }
    moves.into_iter().for_each(|(op, place)| body.insert(op, InsertPoint::Before(place)));
}

#[derive(Clone, Copy)]
struct Limits {
    size: u64,
    rank: u64,
    frame: Option<u64>,
}

fn promote(ctx: &Context, body: &mut Body, graph: &Graph, module: &Module, limits: Limits) {
    if limits.frame.is_some() && module.may_recurse {
        return;
    }
    let (receivers, mut cycles, mut room) = (outermost_receivers(body, graph), Cycles::default(), limits.frame);
    for (id, op) in allocations(body, graph) {
        let ty = body.type_of(graph.value(id));
        let Some(scope) = body.ancestors(op).find(|&outer| body.has_trait(outer, Traits::ALLOCATION_SCOPE)) else {
            continue;
        };
        let runs_once = body.ancestors(op).all(|outer| {
            !cycles.repeat(body, outer) && graph.executions.get(&outer).is_none_or(|&it| it == Execution::Choice)
        });
        let is_small = match module.size_of(ctx, ty) {
            Some(size) => size <= limits.size && room.is_none_or(|room| size <= room),
            None => {
                let is_rank = |&size| body.defined_by::<memref::Rank>(size).is_some();
                let shape = ty.shape(ctx).unwrap_or_default();
                let is_dynamic = !shape.is_empty() && shape.iter().all(|&size| size == DYNAMIC);
                is_dynamic && shape.len() as u64 <= limits.rank && body.operands(op).iter().all(is_rank)
            }
        };
        if body.is::<memref::Alloc>(op) && is_small && runs_once && receivers[id] > depth(body, scope) {
            room = room.map(|room| room - module.size_of(ctx, ty).unwrap_or(0));
            let state = terrace_ir::OpState { def: memref::Alloca::def(), ..body.state_of(op) };
            body.morph(op, &state);
        }
    }
}
