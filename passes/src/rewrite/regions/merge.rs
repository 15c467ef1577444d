//! Merging blocks that do the same thing, and dropping arguments that always get the same value.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};
use terrace_ir::{Block, Body, Context, Op, Region, Type, Use, Value};

use super::{Inputs, edit_inputs, has_known_inputs, kept, retain_arguments};
use crate::Values;
use crate::transforms::equivalence::same_header;

/// Where an operand comes from, in terms that hold for any block.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    /// The block's own value with this number.
    Local(usize),
    Outside(Type),
}

/// A block that could be merged with another of the same shape.
struct Shape {
    block: Block,
    sources: Vec<Source>,
    /// The operands that come from outside.
    inputs: Vec<Use>,
}

impl Shape {
    /// None for a block that holds regions, or whose values are used elsewhere.
    fn of(body: &Body, block: Block) -> Option<Self> {
        let values = body.arguments(block).iter().copied().chain(body.ops(block).flat_map(|op| body.results(op)));
        let stays_inside = |value| body.users(value).all(|user| body.parent_block(user) == Some(block));
        let numbers: FxHashMap<Value, usize> = values
            .enumerate()
            .map(|(number, value)| stays_inside(value).then_some((value, number)))
            .collect::<Option<_>>()?;
        let mut shape = Self { block, sources: Vec::new(), inputs: Vec::new() };
        for op in body.ops(block) {
            if body.inner(op).is_some() || body.regions(op).iter().any(|&region| body.entry_block(region).is_some()) {
                return None;
            }
            for (index, &operand) in body.operands(op).iter().enumerate() {
                let number = numbers.get(&operand);
                shape.inputs.extend(number.is_none().then_some(Use { op, index }));
                shape.sources.push(number.map_or(Source::Outside(body.type_of(operand)), |&n| Source::Local(n)));
            }
        }
        Some(shape)
    }

    fn input(&self, body: &Body, number: usize) -> Value {
        body.operand(self.inputs[number].op, self.inputs[number].index)
    }

    /// Equal for blocks that [match](Self::matches). A block that cannot take arguments needs the same inputs.
    fn key(&self, body: &Body, can_take_arguments: bool) -> u64 {
        let mut hasher = FxBuildHasher.build_hasher();
        (body.block_successors(self.block), &self.sources, body.types_of(body.arguments(self.block))).hash(&mut hasher);
        for op in body.ops(self.block) {
            (body.def(op), body.properties(op), body.discardable(op), body.result_types(op)).hash(&mut hasher);
        }
        if !can_take_arguments {
            (0..self.inputs.len()).for_each(|number| self.input(body, number).hash(&mut hasher));
        }
        hasher.finish()
    }

    fn matches(&self, other: &Self, body: &Body, can_take_arguments: bool) -> bool {
        let (a, b) = (self.block, other.block);
        self.sources == other.sources
            && body.block_successors(a) == body.block_successors(b)
            && body.types_of(body.arguments(a)) == body.types_of(body.arguments(b))
            && body.ops(a).count() == body.ops(b).count()
            && body.ops(a).zip(body.ops(b)).all(|(x, y)| same_header(body, x, y))
            && (can_take_arguments || (0..self.inputs.len()).all(|n| self.input(body, n) == other.input(body, n)))
    }
}

/// Whether any input of the block could be passed to it. A branch cannot pass its own result.
fn can_take_arguments(body: &Body, block: Block) -> bool {
    has_known_inputs(body, block) && body.predecessors(block).all(|(op, _)| body.results(op).is_empty())
}

/// Groups of two or more of the blocks that can become one, in the order given.
fn clusters(body: &Body, blocks: &[Block]) -> Vec<Vec<Shape>> {
    let (mut clusters, mut by_key) = (Vec::<Vec<Shape>>::new(), FxHashMap::<_, Vec<usize>>::default());
    for shape in blocks.iter().filter_map(|&block| Shape::of(body, block)) {
        let is_flexible = can_take_arguments(body, shape.block);
        let candidates = by_key.entry((shape.key(body, is_flexible), is_flexible)).or_default();
        match candidates.iter().find(|&&index| clusters[index][0].matches(&shape, body, is_flexible)) {
            Some(&index) => clusters[index].push(shape),
            None => {
                candidates.push(clusters.len());
                clusters.push(vec![shape]);
            }
        }
    }
    clusters.retain(|cluster| cluster.len() > 1);
    clusters
}

/// Gives the cluster's first block arguments for the inputs in which the blocks differ. Returns, for each block, what
/// the branches to it must then pass as well; nothing if they do not differ.
fn parameterize(body: &mut Body, cluster: &[Shape]) -> Vec<(Block, Values)> {
    let leader = &cluster[0];
    let (mut arguments, mut columns) = (FxHashMap::default(), Vec::new());
    for (number, &Use { op, index }) in leader.inputs.iter().enumerate() {
        let column: Vec<Value> = cluster.iter().map(|shape| shape.input(body, number)).collect();
        if column.iter().any(|&value| value != column[0]) {
            let (ty, loc) = (body.type_of(column[0]), body.value_loc(column[0]));
            let argument = *arguments.entry(column).or_insert_with_key(|column| {
                columns.push(column.clone());
                body.add_argument(leader.block, ty, loc)
            });
            body.set_operand(op, index, argument);
        }
    }
    let added = |(member, shape): (usize, &Shape)| (shape.block, columns.iter().map(|column| column[member]).collect());
    cluster.iter().enumerate().filter(|_| !columns.is_empty()).map(added).collect()
}

/// Returns whether there were any.
pub(super) fn merge_identical_blocks(ctx: &Context, body: &mut Body, region: Region) -> bool {
    let mut candidates: Vec<Block> = body.blocks(region).skip(1).collect();
    let order: FxHashMap<Block, usize> = candidates.iter().copied().zip(0..).collect();
    let mut changed = false;
    while !candidates.is_empty() {
        let clusters = clusters(body, &candidates);
        let added: Vec<(Block, Values)> = clusters.iter().flat_map(|cluster| parameterize(body, cluster)).collect();
        edit_inputs(ctx, body, &added, |values, added| values.iter().chain(added).copied().collect());
        for cluster in &clusters {
            for shape in &cluster[1..] {
                for (op, successor) in body.predecessors(shape.block).collect::<Vec<_>>() {
                    body.set_successor(op, successor, cluster[0].block);
                }
                body.erase_blocks(&[shape.block]);
                changed = true;
            }
        }
        // A merge changes only the blocks that branch to it, so only those are looked at again.
        let branches = clusters.iter().flat_map(|cluster| body.predecessors(cluster[0].block));
        candidates =
            branches.filter_map(|(op, _)| body.parent_block(op)).filter(|block| order.contains_key(block)).collect();
        candidates.sort_unstable_by_key(|block| order[block]);
        candidates.dedup();
    }
    changed
}

/// Replaces each argument to which all branches pass one value by that value. Returns whether there were any.
pub(super) fn drop_redundant_arguments(ctx: &Context, body: &mut Body, region: Region) -> bool {
    let (mut inputs, mut shrinking) = (Inputs::default(), Vec::new());
    for block in body.blocks(region).filter(|&block| has_known_inputs(body, block)).collect::<Vec<_>>() {
        let edges: Vec<(Op, usize)> = body.predecessors(block).collect();
        let mut keep = Vec::new();
        for (index, argument) in Values::from_slice(body.arguments(block)).into_iter().enumerate() {
            let mut passed = edges.iter().map(|&edge| inputs.get(ctx, body, edge, index));
            let only = passed.next().filter(|&first| first != argument && passed.all(|other| other == first));
            only.into_iter().for_each(|value| body.replace_all_uses(argument, value));
            keep.push(only.is_none());
        }
        shrinking.extend(keep.contains(&false).then_some((block, keep)));
    }
    edit_inputs(ctx, body, &shrinking, |values, keep| kept(values, keep));
    shrinking.iter().for_each(|(block, keep)| retain_arguments(body, *block, keep));
    !shrinking.is_empty()
}
