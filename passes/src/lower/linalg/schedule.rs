//! Which loops a structured op becomes, and in what order.

use smallvec::{SmallVec, smallvec};
use terrace_dialects::linalg::LoopNest;
use terrace_dialects::memref;
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::{Effect, Traits};
use terrace_ir::interfaces::{IteratorKind, Structured, has_only_effects};
use terrace_ir::{Body, Context, Value};

/// A nest of fewer ops than this ends before other threads could help much.
const LEAST_WORK_FOR_THREADS: i64 = 200_000;

/// What a step to another cache line costs, against one to the next element.
const FAR_STEP: usize = 8;

/// One loop op, by the numbers of the structured op's loops.
pub(super) enum Level {
    For(usize),
    AffineFor(usize),
    Parallel(SmallVec<[usize; 4]>),
}

impl Level {
    pub fn loops(&self) -> &[usize] {
        match self {
            Self::For(index) | Self::AffineFor(index) => std::slice::from_ref(index),
            Self::Parallel(indices) => indices,
        }
    }
}

pub(super) struct Schedule {
    /// The outermost first. A loop that is in none has one iteration.
    pub levels: Vec<Level>,
    /// Whether an element is loaded and stored outside the loops that do not index it.
    pub hoists: bool,
}

pub(super) fn uses_loop(expr: &AffineExpr, index: usize) -> bool {
    let mut found = false;
    expr.for_each_leaf(&mut |leaf| found |= *leaf == AffineExpr::Dim(index as u32));
    found
}

impl Schedule {
    /// The op's loops in their order.
    pub fn plain(nest: &LoopNest<'_>, level: fn(usize) -> Level) -> Self {
        Self { levels: (0..nest.iterators.len()).map(level).collect(), hoists: false }
    }

    /// The op's loops in their order, with each run of parallel ones as one loop.
    pub fn parallel(nest: &LoopNest<'_>) -> Self {
        let mut levels = Vec::new();
        for (index, kind) in nest.iterators.iter().enumerate() {
            match (kind, levels.last_mut()) {
                (IteratorKind::Reduction, _) => levels.push(Level::For(index)),
                (IteratorKind::Parallel, Some(Level::Parallel(run))) => run.push(index),
                (IteratorKind::Parallel, _) => levels.push(Level::Parallel(smallvec![index])),
            }
        }
        Self { levels, hoists: false }
    }

    /// The loops that take the longest steps in memory go outside, and the first of them run on threads. Each element
    /// of an init still gets its values in the op's order, so sums of floats come out the same.
    pub fn fast(ctx: &Context, body: &Body, nest: &LoopNest<'_>) -> Self {
        if !may_reorder(ctx, body, nest) {
            return Self::plain(nest, Level::For);
        }
        let size = |index| nest.static_size(ctx, body, index);
        let is_free = |&index: &usize| is_independent(nest, index);
        let loops: Vec<usize> = (0..nest.iterators.len()).filter(|&index| size(index) != Some(1)).collect();
        let mut order = loops.clone();
        order.sort_by_cached_key(|&index| std::cmp::Reverse(step_cost(ctx, body, nest, index)));
        let bound = loops.iter().filter(|index| !is_free(index));
        order.iter_mut().filter(|index| !is_free(index)).zip(bound).for_each(|(place, &index)| *place = index);

        // The innermost loop stays whole, unless it is the only one.
        let outer = order.len().saturating_sub(1).max(order.len().min(1));
        let ops = body.ops(Structured::block(body, nest.op)).count() + nest.operands.len();
        let work = loops.iter().try_fold(ops as i64, |work, &index| Some(work.saturating_mul(size(index)?)));
        let mut shared = 0;
        if work.is_none_or(|work| work >= LEAST_WORK_FOR_THREADS)
            && let Some(first) = order[..outer].iter().position(is_free)
        {
            order[..=first].rotate_right(1);
            shared = order[..outer].iter().take_while(|index| is_free(index)).count();
        }
        let threads = (shared > 0).then(|| Level::Parallel(order[..shared].into()));
        Self {
            levels: threads.into_iter().chain(order[shared..].iter().copied().map(Level::For)).collect(),
            hoists: true,
        }
    }
}

/// Whether the loop's iterations write different elements of every init. Its declared kind alone is not trusted.
fn is_independent(nest: &LoopNest<'_>, index: usize) -> bool {
    let is_indexed = |map: &&AffineMap| map.results.contains(&AffineExpr::Dim(index as u32));
    nest.iterators[index] == IteratorKind::Parallel && nest.maps[nest.input_count..].iter().all(is_indexed)
}

/// How far one step of the loop moves in the operands that the op touches.
fn step_cost(ctx: &Context, body: &Body, nest: &LoopNest<'_>, index: usize) -> usize {
    let touched = |&operand: &usize| operand >= nest.input_count || Structured::reads(body, nest.op, operand);
    let cost = |operand: usize| {
        let (results, shape) = (&nest.maps[operand].results, nest.shape(ctx, body, operand));
        let dim = results.iter().position(|result| uses_loop(result, index));
        dim.map_or(0, |dim| if shape[dim + 1..].iter().all(|&size| size == 1) { 1 } else { FAR_STEP })
    };
    (0..nest.operands.len()).filter(touched).map(cost).sum()
}

/// The memref that a view or a cast is made from.
fn underlying(ctx: &Context, body: &Body, mut memref: Value) -> Value {
    while let Some(view) = body.defining_op(memref).filter(|&op| body.has_trait(op, Traits::NO_EFFECTS))
        && let Some(&source) = body.operands(view).first().filter(|&&source| body.type_of(source).is_memref(ctx))
    {
        memref = source;
    }
    memref
}

/// False if the order of iterations could show: the block has effects, or the op is seen to read what it writes
/// elsewhere.
fn may_reorder(ctx: &Context, body: &Body, nest: &LoopNest<'_>) -> bool {
    let roots: SmallVec<[Value; 4]> = nest.operands.iter().map(|&operand| underlying(ctx, body, operand)).collect();
    let is_in_place = |init: usize, other: usize| {
        nest.operands[init] == nest.operands[other]
            && nest.maps[init] == nest.maps[other]
            && (0..nest.iterators.len()).all(|index| is_independent(nest, index))
    };
    let is_apart =
        |init| (0..roots.len()).all(|other| other == init || roots[other] != roots[init] || is_in_place(init, other));
    let mut reads_elsewhere = |op, effect| {
        let load = body.cast::<memref::Load>(op).filter(|_| matches!(effect, Effect::Read(_)));
        load.is_some_and(|load| !roots[nest.input_count..].contains(&underlying(ctx, body, load.memref(body))))
    };
    (nest.input_count..roots.len()).all(is_apart)
        && body.ops(Structured::block(body, nest.op)).all(|op| has_only_effects(ctx, body, op, &mut reads_elsewhere))
}
