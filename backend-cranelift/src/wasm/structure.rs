//! Structured control flow for any graph.
//!
//! The blocks are put in a row. A `loop` then spans from the target of a backward branch to its source, and a `block`
//! from the source of a forward branch to its target. That leaves only branches into the middle of a loop, which an
//! irreducible graph has. Such a branch names its target in a variable and goes to the loop's head, which sends it on.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, BlockCall, Function};
use cranelift_codegen::loop_analysis::{Loop, LoopAnalysis};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// A `loop` or a `block`.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// The position that it ends before.
    pub end: usize,
    pub is_loop: bool,
}

/// A position in the row.
pub(super) struct Stop {
    pub block: Block,
    /// The scopes that open here, innermost first.
    pub opens: SmallVec<[Scope; 2]>,
    /// At a loop's head, the positions inside that are entered from outside.
    pub side_entries: Vec<usize>,
    /// The head of the innermost loop that this is in, and is not itself the head of.
    enclosing: Option<usize>,
}

pub(super) struct Structure {
    pub stops: Vec<Stop>,
    pub position: SecondaryMap<Block, usize>,
}

pub(super) fn destinations(function: &Function, block: Block) -> &[BlockCall] {
    let (dfg, last) = (&function.dfg, function.layout.last_inst(block).expect("a block ends in a terminator"));
    dfg.insts[last].branch_destination(&dfg.jump_tables, &dfg.exception_tables)
}

impl Structure {
    pub fn of(function: &Function) -> Self {
        let stop = |block| Stop { block, opens: SmallVec::new(), side_entries: Vec::new(), enclosing: None };
        let mut this = Self { stops: order(function).into_iter().map(stop).collect(), position: SecondaryMap::new() };
        let mut edges = Vec::new();
        this.stops.iter().enumerate().for_each(|(position, stop)| this.position[stop.block] = position);
        for (from, stop) in this.stops.iter().enumerate() {
            let targets = destinations(function, stop.block).iter().map(|call| call.block(&function.dfg.value_lists));
            edges.extend(targets.map(|target| (from, this.position[target])));
        }
        let loop_ends = this.nest_loops(&edges);
        let first_sources = this.route_forward_edges(&edges);
        this.open_scopes(&loop_ends, &first_sources);
        this
    }

    /// Where a branch goes first: to its target, or to the head of the outermost loop that it enters from the side.
    pub fn next_hop(&self, from: usize, to: usize) -> usize {
        let heads = std::iter::successors(self.stops[to].enclosing, |&head| self.stops[head].enclosing);
        heads.take_while(|&head| head > from).last().unwrap_or(to)
    }

    /// For each position, the end of the loop that starts there, or 0. A loop grows to hold those that start in it.
    fn nest_loops(&mut self, edges: &[(usize, usize)]) -> Vec<usize> {
        let mut ends = vec![0; self.stops.len()];
        edges.iter().filter(|(from, to)| to <= from).for_each(|&(from, to)| ends[to] = ends[to].max(from + 1));
        let mut outside: Vec<usize> = Vec::new();
        for head in (0..ends.len()).rev() {
            while let Some(inner) = outside.pop_if(|inner| *inner < ends[head]) {
                ends[head] = ends[head].max(ends[inner]);
                self.stops[inner].enclosing = Some(head);
            }
            outside.push(head);
        }
        ends
    }

    /// For each position, the first that branches forward to it.
    fn route_forward_edges(&mut self, edges: &[(usize, usize)]) -> Vec<usize> {
        let (mut first_sources, mut known) = (vec![usize::MAX; self.stops.len()], FxHashSet::default());
        for &(mut from, to) in edges {
            while from < to {
                let hop = self.next_hop(from, to);
                first_sources[hop] = first_sources[hop].min(from);
                if hop == to || !known.insert((hop, to)) {
                    break;
                }
                self.stops[hop].side_entries.push(to);
                from = hop;
            }
        }
        first_sources
    }

    /// Takes the scopes in the order in which they close. A `block` starts early enough to hold those that it overlaps.
    fn open_scopes(&mut self, loop_ends: &[usize], first_sources: &[usize]) {
        let (mut open_loops, mut closed) = (Vec::<usize>::new(), Vec::<(usize, usize)>::new());
        for end in 0..=self.stops.len() {
            let loops = std::iter::from_fn(|| open_loops.pop_if(|head| loop_ends[*head] == end));
            let block = first_sources.get(end).filter(|&&source| source < end);
            for (mut start, is_loop) in loops.map(|head| (head, true)).chain(block.map(|&source| (source, false))) {
                while let Some((inner, _)) = closed.pop_if(|(_, inner_end)| *inner_end > start) {
                    start = start.min(inner);
                }
                closed.push((start, end));
                self.stops[start].opens.push(Scope { end, is_loop });
            }
            open_loops.extend(loop_ends.get(end).filter(|&&loop_end| loop_end > 0).map(|_| end));
        }
    }
}

/// Reverse postorder, with each natural loop's blocks together, so that a reducible graph has no side entries.
fn order(function: &Function) -> Vec<Block> {
    let flow = ControlFlowGraph::with_function(function);
    let dominators = DominatorTree::with_function(function, &flow);
    let mut loops = LoopAnalysis::new();
    loops.compute(function, &flow, &dominators);

    // A loop's header stands for the whole loop among the members of its parent. Each list is last first.
    let (mut pending, mut members) = (Vec::new(), SecondaryMap::<Loop, Vec<Block>>::new());
    for &block in dominators.cfg_postorder() {
        match loops.is_loop_header(block).map_or(loops.innermost_loop(block), |own| loops.loop_parent(own)) {
            Some(parent) => members[parent].push(block),
            None => pending.push(block),
        }
    }
    let mut row = Vec::new();
    while let Some(block) = pending.pop() {
        row.push(block);
        pending.extend(loops.is_loop_header(block).iter().flat_map(|&own| &members[own]));
    }
    row
}
