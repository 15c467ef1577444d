//! The loop optimiser, for nests of `scf.for` that load and store through memrefs.
//!
//! This file finds the nests that are worth it. `guard` makes sure that their memrefs do not overlap, where need be by
//! a test that keeps the old nest as the fallback. `schedule` then chooses the steps, each of which is a file here and
//! proves itself legal with `analysis/`.

mod analysis;
mod border_tests;
mod borders;
mod branches;
mod channels;
mod counted;
mod distribute;
mod guard;
mod jam;
mod normalize;
mod reorder;
mod scalars;
mod schedule;
mod threads;
mod unroll;
mod vectorize;

pub(crate) use analysis::REORDERABLE;
use terrace_dialect_llvm::DataLayout;
use terrace_dialects::arith::Constant;
use terrace_dialects::scf::{self, For, Parallel};
use terrace_dialects::{checked, gpu, memref};
use terrace_ir::builtin::Module;
use terrace_ir::{Body, Builder, Op, Result, ValueMap};

use self::analysis::{Facts, Program};
use self::counted::{Counted, copy_op, enclose, is_loop};
use self::guard::Guard;
use self::schedule::Scheduler;
use crate::OptionKind::Bool;
use crate::lower::parallel_runtime::is_parallel;
use crate::rewrite::erase_dead;
use crate::transforms::loop_invariants::hoist_from;
use crate::{OptionDef, Pass, PassContext, PassDef, Values};

/// A nest that runs fewer ops in all costs more to compile than it could gain.
const LEAST_WORK: u64 = 300_000;

/// The analyses compare accesses in pairs, for each loop. A larger nest is taken as the nests inside it.
const MOST_OPS: usize = 1500;
const MOST_ACCESSES: usize = 160;
const MOST_DEPTH: usize = 10;

#[derive(Clone, Copy)]
enum Step {
    Unroll,
    Interchange,
    Tile,
    Scalars,
    Jam,
    Vectorize,
    /// Lets vectorised loops use formulas in place of the C library.
    Approximate,
    Threads,
}

#[derive(Clone, Copy)]
struct Steps {
    chosen: u8,
    /// Whether even short nests are transformed.
    is_eager: bool,
}

impl Steps {
    fn only(steps: &[Step]) -> Self {
        Self { chosen: steps.iter().fold(0, |chosen, &step| chosen | 1 << step as u8), is_eager: true }
    }

    fn has(self, step: Step) -> bool {
        self.chosen & 1 << step as u8 != 0
    }

    fn without_if(self, step: Step, condition: bool) -> Self {
        Self { chosen: self.chosen & !(u8::from(condition) << step as u8), ..self }
    }
}

const STRICT_FP: OptionDef =
    OptionDef::new("strict-fp", Bool(false), "Keep calling the C library for exp, log and tanh");

pub(crate) const OPTIMIZE: PassDef = PassDef {
    name: "optimize-loops",
    doc: "Unrolls, interchanges, tiles, jams, vectorises and threads nests of scf.for, where that is legal and pays",
    options: &[
        OptionDef::new("eager", Bool(false), "Transform even the nests that seem too short to gain"),
        OptionDef::new("threads", Bool(true), "Make loops parallel"),
        STRICT_FP,
    ],
    create: |options, _| {
        let steps = Steps { chosen: u8::MAX, is_eager: options.bool("eager") };
        pass_of(
            steps
                .without_if(Step::Threads, !options.bool("threads"))
                .without_if(Step::Approximate, options.bool("strict-fp")),
        )
    },
};

pub(crate) const UNROLL: PassDef = PassDef {
    name: "unroll-short-loops",
    doc: "Unrolls in full the inner loops of up to 8 iterations",
    options: &[],
    create: |_, _| pass_of(Steps::only(&[Step::Unroll])),
};

pub(crate) const INTERCHANGE: PassDef = PassDef {
    name: "interchange-loops",
    doc: "Makes the loop that runs along memory the innermost of its nest",
    options: &[],
    create: |_, _| pass_of(Steps::only(&[Step::Interchange])),
};

pub(crate) const TILE: PassDef = PassDef {
    name: "tile-loops",
    doc: "Tiles the nests whose data would leave the cache before it is used again",
    options: &[],
    create: |_, _| pass_of(Steps::only(&[Step::Tile])),
};

pub(crate) const SCALARS: PassDef = PassDef {
    name: "replace-loop-scalars",
    doc: "Hoists loads out of loops, and keeps in values the elements that loops store and load again",
    options: &[],
    create: |_, _| pass_of(Steps::only(&[Step::Scalars])),
};

pub(crate) const JAM: PassDef = PassDef {
    name: "unroll-and-jam-loops",
    doc: "Lets several iterations of an outer loop share one run of the loops inside it",
    options: &[],
    create: |_, _| pass_of(Steps::only(&[Step::Jam])),
};

pub(crate) const VECTORIZE: PassDef = PassDef {
    name: "vectorize-loops",
    doc: "Runs the iterations of inner and outer loops in the lanes of vectors",
    options: &[STRICT_FP],
    create: |options, _| {
        pass_of(
            Steps::only(&[Step::Vectorize, Step::Approximate]).without_if(Step::Approximate, options.bool("strict-fp")),
        )
    },
};

pub(crate) const PARALLELIZE: PassDef = PassDef {
    name: "parallelize-loops",
    doc: "Rewrites the outermost loops whose iterations are independent as scf.parallel",
    options: &[],
    create: |_, _| pass_of(Steps::only(&[Step::Threads])),
};

fn pass_of(steps: Steps) -> Pass {
    Box::new(move |cx, body| {
        if body.is::<Module>(body.root()) {
            return optimize_module(cx, body, steps);
        }
        if cx.symbols().is_none_or(|module| is_for_host(cx, module.body())) {
            optimize_function(cx, body, &Program::default(), steps);
        }
        Ok(())
    })
}

/// Kernels are not, and the analyses take `index` to have 64 bits.
fn is_for_host(cx: &PassContext<'_>, module: &Body) -> bool {
    !module.is::<gpu::Module>(module.root()) && DataLayout::of(cx.ctx, module).index_width() == 64
}

fn optimize_module(cx: &mut PassContext<'_>, module: &mut Body, steps: Steps) -> Result<()> {
    let (modules, mut functions): (Vec<Op>, _) =
        module.isolated_ops().into_iter().partition(|&op| module.is::<Module>(op));
    cx.for_each_inner(module, &modules, &|cx, inner| optimize_module(cx, inner, steps))?;
    functions.retain(|&op| {
        let body = module.open(op).0;
        !module.is::<gpu::Module>(op) && body.ops_created_from(0).any(|op| is_loop(body, op))
    });
    if functions.is_empty() {
        return Ok(());
    }
    let steps = if is_for_host(cx, module) { steps } else { Steps::only(&[]) };
    let program = Program::of(cx.ctx, module);
    cx.for_each_inner(module, &functions, &|cx, body| {
        optimize_function(cx, body, &program, steps);
        Ok(())
    })
}

fn optimize_function(cx: &mut PassContext<'_>, body: &mut Body, program: &Program, steps: Steps) {
    let (ctx, root, calls) = (cx.ctx, body.root(), program.calls_of(cx.ctx, body));
    let b = &mut Builder::new(ctx, body);
    let facts = Facts::new(ctx, program);
    let (mut pending, mut transformed) = (Vec::from_iter((steps.chosen != 0).then_some((root, calls, steps))), 0);
    while let Some((mut op, runs, mut steps)) = pending.pop() {
        if is_loop(b, op) && is_manageable(b, op) {
            if !steps.is_eager && facts.work(b, op).saturating_mul(runs) < LEAST_WORK {
                continue;
            }
            if let Some(parallel) = b.cast::<Parallel>(op).filter(|_| steps.has(Step::Vectorize)) {
                op = threads::expose_last_dimension(b, &facts, parallel).unwrap_or(op);
            } else if let Some(changed) = b.is::<For>(op).then(|| optimize_nest(b, program, op, steps)).flatten() {
                transformed += usize::from(changed);
                continue;
            } else if let Some(parallel) = thread_checked_loop(b, program, op, steps) {
                (op, transformed) = (parallel, transformed + 1);
            }
        }
        // Inside any other op, such as a task, the threads are busy or are not the host's.
        let is_serial = op == root
            || b.is::<memref::AllocaScope>(op)
            || (std::ptr::eq(b.def(op).dialect, &scf::DIALECT) && !is_parallel(b, op));
        steps = steps.without_if(Step::Threads, !is_serial);
        let has_branches = b.regions(op).iter().any(|&region| b.blocks(region).nth(1).is_some());
        let runs = runs.saturating_mul(if has_branches { program.typical_size } else { facts.trips(b, op) });
        let nested = b.regions(op).iter().flat_map(|&region| b.blocks(region)).flat_map(|block| b.ops(block));
        pending.extend(
            nested.filter(|&op| !b.regions(op).is_empty() && !b.is::<gpu::Launch>(op)).map(|op| (op, runs, steps)),
        );
    }
    for op in b.ops_created_from(0).filter(|&op| b.discardable(op).is_some()).collect::<Vec<_>>() {
        b.set_attr(ctx, op, REORDERABLE, None);
    }
    cx.count("nests transformed", transformed);
}

/// Stops early, since it is asked of each level of a deep nest.
fn is_manageable(body: &Body, nest: Op) -> bool {
    let (mut pending, mut ops, mut accesses) = (vec![(nest, 0)], 0, 0);
    while let Some((op, depth)) = pending.pop() {
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        for nested in blocks.flat_map(|block| body.ops(block)) {
            ops += 1;
            accesses += usize::from(!body.def(nested).effects.is_empty());
            if ops > MOST_OPS || accesses > MOST_ACCESSES || depth > MOST_DEPTH {
                return false;
            }
            pending.push((nested, depth + 1));
        }
    }
    true
}

/// Returns whether the nest has changed, or None if it cannot be taken as a whole.
fn optimize_nest(b: &mut Builder<'_>, program: &Program, nest: Op, steps: Steps) -> Option<bool> {
    let (ctx, mut facts) = (b.ctx, Facts::new(b.ctx, program));
    b.nested_ops(nest).into_iter().all(|op| facts.is_understood(b, op)).then_some(())?;
    normalize::use_index_arithmetic(b, nest);
    hoist_from(ctx, b, nest);
    let guard = Guard::of(b, &facts, nest)?;
    facts.twins.clone_from(&guard.twins);

    // The steps work inside a conditional even if nothing is tested, since they replace the nest itself.
    b.move_before(nest);
    let first_new = b.op_capacity();
    let test = guard.emit(b);
    let (condition, inits) = (test.unwrap_or_else(|| Constant::bool(b, true)), For(nest).inits(b).into());
    let test_ops: Vec<Op> = b.ops_created_from(first_new).collect();
    let choice = enclose(b, nest, condition, |b| if test.is_some() { plain_copy(b, nest) } else { inits });
    guard.refine_types(b, nest);
    let mut scheduler = Scheduler { b, facts: &facts, root: choice.0, steps, changed: false };
    let fallback = choice.else_region(scheduler.b);
    // The fallback is set aside, so that no step sees it.
    let aside = scheduler.b.new_region();
    scheduler.b.move_blocks(fallback, aside, None);
    scheduler.run();
    let changed = scheduler.changed;
    b.move_blocks(aside, fallback, None);
    if test.is_none() || !changed {
        branches::take_arm(b, choice, test.is_none());
        erase_dead(ctx, b, &test_ops);
    }
    Some(changed)
}

fn plain_copy(b: &mut Builder<'_>, nest: Op) -> Values {
    let plain = copy_op(b, nest, &mut ValueMap::default());
    b.results(plain).collect()
}

/// Puts a loop that holds checks on threads, and returns what it has become. They report the first iteration that fails,
/// whereas any other step could change which that is.
fn thread_checked_loop(b: &mut Builder<'_>, program: &Program, nest: Op, steps: Steps) -> Option<Op> {
    let (ctx, mut facts) = (b.ctx, Facts::new(b.ctx, program));
    let is_check = |op| b.is::<checked::Require>(op) || b.is::<checked::IsLive>(op);
    let is_known = |op| is_check(op) || facts.is_understood(b, op);
    (steps.has(Step::Threads) && b.is::<For>(nest) && b.nested_ops(nest).into_iter().all(is_known)).then_some(())?;
    let (counted, guard) = (Counted::of(ctx, b, nest)?, Guard::of(b, &facts, nest)?);
    facts.twins.clone_from(&guard.twins);
    Scheduler { b, facts: &facts, root: nest, steps, changed: false }.suits_threads(counted).then_some(())?;
    b.move_before(nest);
    if let Some(test) = guard.emit(b) {
        enclose(b, nest, test, |b| plain_copy(b, nest));
    }
    threads::to_parallel(b, counted)
}
