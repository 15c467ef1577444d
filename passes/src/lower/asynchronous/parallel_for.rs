//! `--async-parallel-for`: an `scf.parallel` becomes tasks. Its points are numbered in row-major order, and each task
//! visits a *block* of consecutive numbers.

use terrace_dialects::arith::CmpIPredicate::{Eq, Sgt, Sle};
use terrace_dialects::arith::{
    AddI, AndI, CeilDivSI, CeilDivUI, CmpI, Constant, DivSI, FPToSI, IndexCast, MaxSI, MinSI, MulF, MulI, RemSI,
    SIToFP, Select, SubI,
};
use terrace_dialects::asynchronous::{AddToGroup, AwaitAll, CreateGroup, Execute, GroupType, Yield, runtime};
use terrace_dialects::func::{Call, Return};
use terrace_dialects::scf::{For, If, Parallel, While};
use terrace_ir::{Builder, Name, Result, Type, Value};

use super::find;
use super::outline::{Outliner, new_function, outline, rewrite_module};
use crate::OptionKind::{Bool, Int};
use crate::transforms::parallel_loops::inline_iteration;
use crate::{GreedyConfig, OptionDef, PassDef, Patterns, RegionSimplification, rewrite_greedily};

pub(crate) const PASS: PassDef = PassDef {
    name: "async-parallel-for",
    doc: "Rewrites each scf.parallel without results as async tasks",
    options: &[
        OptionDef::new("async-dispatch", Bool(true), "Launch tasks from tasks, by halves, and not all from the caller"),
        OptionDef::new("num-workers", Int(8), "The number of threads to plan for; -1 asks the runtime"),
        OptionDef::new("min-task-size", Int(1000), "The fewest points that a task is given"),
    ],
    create: |options, _| {
        let plan = Plan {
            by_halves: options.bool("async-dispatch"),
            workers: options.int("num-workers"),
            smallest_block: options.int("min-task-size").max(1),
        };
        Box::new(move |cx, module| rewrite_module(cx.ctx, module, PASS.name, &|b, outliner| plan.apply(b, outliner)))
    },
};

/// The blocks for each worker: the first number, or that of the last row whose worker count is exceeded.
const BLOCKS_PER_WORKER: (f64, [(i64, f64); 5]) = (8.0, [(4, 4.0), (8, 2.0), (16, 1.0), (32, 0.8), (64, 0.6)]);

struct Plan {
    by_halves: bool,
    workers: i64,
    smallest_block: i64,
}

/// The function that visits one block, and what it takes after the block's number.
struct Compute {
    name: Name,
    arguments: Vec<Value>,
}

impl Compute {
    fn call(&self, b: &mut Builder<'_>, block: Value) {
        Call::build(b, &[], &[&[block], &self.arguments[..]].concat(), self.name);
    }
}

/// Runs what `fill` builds as a task of the group.
fn launch(b: &mut Builder<'_>, group: Value, fill: impl FnOnce(&mut Builder<'_>)) {
    let task = Execute::build(b, &[], &[], &[]);
    b.with_new_block(task.body(b), &[], |b, _| {
        fill(b);
        Yield::build(b, &[]);
    });
    AddToGroup::build(b, task.token(b), group);
}

fn product(b: &mut Builder<'_>, factors: &[Value]) -> Value {
    factors.iter().copied().reduce(|x, y| MulI::emit(b, x, y)).expect("a parallel loop has a dimension")
}

/// The range is taken as unsigned, since the bounds may be far apart.
fn trip_count(b: &mut Builder<'_>, op: Parallel, dim: usize) -> Value {
    let (lower, upper, step) = (op.lower(b)[dim], op.upper(b)[dim], op.steps(b)[dim]);
    let (range, zero) = (SubI::emit(b, upper, lower), Constant::index(b, 0));
    let (trips, has_any) = (CeilDivUI::emit(b, range, step), CmpI::emit(b, upper, lower, Sgt));
    Select::emit(b, has_any, trips, zero)
}

impl Plan {
    fn apply(&self, b: &mut Builder<'_>, outliner: &mut Outliner) -> Result<()> {
        let loops = find(b, |op| b.is::<Parallel>(op) && b.results(op).is_empty());
        for &op in &loops {
            // An inner loop has moved to a new function, which gets its own turn.
            if b.is_live(op) {
                self.replace(b, Parallel(op), outliner);
            }
        }
        if loops.is_empty() {
            return Ok(());
        }
        let config = GreedyConfig { regions: RegionSimplification::Disabled, ..GreedyConfig::default() };
        rewrite_greedily(b.ctx, b, &Patterns::default(), config)
    }

    fn replace(&self, b: &mut Builder<'_>, op: Parallel, outliner: &mut Outliner) {
        b.move_before(op);
        let [zero, one] = [0, 1].map(|number| Constant::index(b, number));
        // One dimension is tested in MLIR's way. If its range runs backwards, that leaves a block with no points.
        let count = (op.steps(b).len() == 1).then(|| {
            let range = SubI::emit(b, op.upper(b)[0], op.lower(b)[0]);
            CeilDivSI::emit(b, range, op.steps(b)[0])
        });
        let trips: Vec<Value> = (0..op.steps(b).len()).map(|dim| trip_count(b, op, dim)).collect();
        let points = product(b, &trips);
        let is_empty = CmpI::emit(b, count.unwrap_or(points), zero, Eq);
        let visit = |b: &mut Builder<'_>| {
            let most_blocks = self.most_blocks(b);
            let (even, smallest) = (CeilDivSI::emit(b, points, most_blocks), Constant::index(b, self.smallest_block));
            let size = MaxSI::emit(b, even, smallest);
            let blocks = CeilDivSI::emit(b, points, size);
            let compute = outline_compute(b, op, size, &trips, outliner);
            let launch_all = |b: &mut Builder<'_>| {
                // The caller visits the first block itself.
                let tasks = SubI::emit(b, blocks, one);
                let group = CreateGroup::emit(b, tasks);
                if self.by_halves {
                    let dispatch = define_dispatch(b, &compute, outliner);
                    Call::build(b, &[], &[&[group, zero, blocks], &compute.arguments[..]].concat(), dispatch);
                } else {
                    For::define(b, [one, blocks, one], &[], |b, block, _| {
                        launch(b, group, |b| compute.call(b, block));
                        []
                    });
                    compute.call(b, zero);
                }
                AwaitAll::build(b, group);
                []
            };
            let is_single = CmpI::emit(b, blocks, one, Sle);
            let visit_all = |b: &mut Builder<'_>| {
                compute.call(b, zero);
                []
            };
            If::define(b, &[], is_single, visit_all, launch_all);
            []
        };
        If::define(b, &[], is_empty, |_| [], visit);
        b.erase(op);
    }

    fn most_blocks(&self, b: &mut Builder<'_>) -> Value {
        let (most, rows) = BLOCKS_PER_WORKER;
        let mut factor = Constant::float(b, Type::F32, most);
        let workers =
            if self.workers < 0 { runtime::NumWorkerThreads::emit(b) } else { Constant::index(b, self.workers) };
        for (above, fewer) in rows {
            let (above, fewer) = (Constant::index(b, above), Constant::float(b, Type::F32, fewer));
            let applies = CmpI::emit(b, workers, above, Sgt);
            factor = Select::emit(b, applies, fewer, factor);
        }
        let workers = IndexCast::emit(b, Type::I32, workers);
        let workers = SIToFP::emit(b, Type::F32, workers);
        let blocks = MulF::emit(b, factor, workers);
        let blocks = FPToSI::emit(b, Type::I32, blocks);
        let (blocks, one) = (IndexCast::emit(b, Type::INDEX, blocks), Constant::index(b, 1));
        MaxSI::emit(b, blocks, one)
    }
}

/// One dimension of a block.
struct Span {
    trips: Value,
    lower: Value,
    step: Value,
    /// The iterations in which the block's first and last points lie.
    first: Value,
    last: Value,
}

/// Moves the loop's body to a function of a block's number and size, the trip counts, the bounds and what it captures.
fn outline_compute(
    b: &mut Builder<'_>,
    op: Parallel,
    size: Value,
    trips: &[Value],
    outliner: &mut Outliner,
) -> Compute {
    let (rank, region) = (trips.len(), b.new_region());
    let mut arguments = [&[size], trips, op.lower(b), op.upper(b), op.steps(b)].concat();
    b.with_new_block(region, &vec![Type::INDEX; 1 + arguments.len()], |b, parameters| {
        let known = |(&passed, &parameter): (&Value, &Value)| b.constant(b.ctx, passed).map_or(parameter, |_| passed);
        let inside: Vec<Value> = arguments.iter().zip(&parameters[1..]).map(known).collect();
        let [trips, lower, _, steps] = [0, 1, 2, 3].map(|part| &inside[1 + part * rank..][..rank]);
        let (one, points) = (Constant::index(b, 1), product(b, trips));
        let first = MulI::emit(b, parameters[0], inside[0]);
        let left = SubI::emit(b, points, first);
        let length = MinSI::emit(b, left, inside[0]);
        let end = AddI::emit(b, first, length);
        let mut numbers = [first, SubI::emit(b, end, one)];
        let span = |dim: usize| {
            let mut ends = numbers;
            if dim > 0 {
                ends = ends.map(|number| RemSI::emit(b, number, trips[dim]));
                numbers = numbers.map(|number| DivSI::emit(b, number, trips[dim]));
            }
            Span { trips: trips[dim], lower: lower[dim], step: steps[dim], first: ends[0], last: ends[1] }
        };
        let mut spans: Vec<Span> = (0..rank).rev().map(span).collect();
        spans.reverse();
        visit_block(b, op, &spans, None, &mut Vec::new());
        Return::build(b, &[]);
    });
    let name = outliner.reserve(b.ctx, "parallel_compute_fn");
    let (function, captured) = outline(b, name, region, &[]);
    outliner.functions.push_back(function);
    b.clear_region(region);
    arguments.extend(captured);
    Compute { name, arguments }
}

/// Builds the loops for `spans`. `at_ends` is whether those around them are in their first and in their last iteration;
/// only then is an inner loop cut short.
fn visit_block(b: &mut Builder<'_>, op: Parallel, spans: &[Span], at_ends: Option<[Value; 2]>, point: &mut Vec<Value>) {
    let Some((span, inner)) = spans.split_first() else { return drop(inline_iteration(b, op, point, &[])) };
    let [zero, one] = [0, 1].map(|number| Constant::index(b, number));
    let (mut begin, mut end) = (span.first, AddI::emit(b, span.last, one));
    if let Some([at_first, at_last]) = at_ends {
        (begin, end) = (Select::emit(b, at_first, begin, zero), Select::emit(b, at_last, end, span.trips));
    }
    For::define(b, [begin, end, one], &[], |b, iteration, _| {
        let offset = MulI::emit(b, iteration, span.step);
        point.push(AddI::emit(b, span.lower, offset));
        let is_at = |side: usize| {
            let here = CmpI::emit(b, iteration, [span.first, span.last][side], Eq);
            at_ends.map_or(here, |outer| AndI::emit(b, here, outer[side]))
        };
        let at_ends = (!inner.is_empty()).then(|| [0, 1].map(is_at));
        visit_block(b, op, inner, at_ends, point);
        []
    });
}

/// A function of a group and a range of blocks. It hands the upper half to a task until one block is left to visit.
fn define_dispatch(b: &Builder<'_>, compute: &Compute, outliner: &mut Outliner) -> Name {
    let name = outliner.reserve(b.ctx, "async_dispatch_fn");
    let inputs = [&[GroupType::get(b.ctx), Type::INDEX, Type::INDEX], &b.types_of(&compute.arguments)[..]].concat();
    outliner.functions.push_back(new_function(b, name, (&inputs, &[]), |b, arguments| {
        let (group, range, passed) = (arguments[0], &arguments[1..3], &arguments[3..]);
        let [one, two] = [1, 2].map(|number| Constant::index(b, number));
        let has_several = |b: &mut Builder<'_>, range: &[Value]| {
            let length = SubI::emit(b, range[1], range[0]);
            (CmpI::emit(b, length, one, Sgt), [range[0], range[1]])
        };
        While::define(b, &[Type::INDEX; 2], range, has_several, |b, range| {
            let length = SubI::emit(b, range[1], range[0]);
            let half = DivSI::emit(b, length, two);
            let middle = AddI::emit(b, range[0], half);
            launch(b, group, |b| _ = Call::build(b, &[], &[&[group, middle, range[1]], passed].concat(), name));
            [range[0], middle]
        });
        Compute { name: compute.name, arguments: passed.to_vec() }.call(b, range[0]);
        Return::build(b, &[]);
    }));
    name
}
