//! The greedy driver: folds, erases dead ops and applies patterns until nothing changes.

use terrace_ir::interfaces::is_dead;
use terrace_ir::{Body, Builder, Context, Op, Result, bail};

use super::regions::{self, RegionSimplification};
use super::repair::repair;
use super::{Patterns, constants, fold, no_convergence, rewrite_budget};

/// How [`rewrite_greedily`] goes about its work. Start from the default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GreedyConfig {
    /// Whether each sweep starts from the top of the text. Otherwise it starts from the bottom.
    pub top_down: bool,
    /// What it does to blocks, beside applying the patterns.
    pub regions: RegionSimplification,
    /// The most sweeps over the body.
    pub max_sweeps: usize,
    /// The most rewrites in one sweep, after which it stops quietly.
    pub max_rewrites: Option<usize>,
    /// Whether it is an error if the last sweep still changes something.
    pub must_converge: bool,
}

impl Default for GreedyConfig {
    fn default() -> Self {
        Self {
            top_down: true,
            regions: RegionSimplification::Normal,
            max_sweeps: 10,
            max_rewrites: None,
            must_converge: false,
        }
    }
}

/// A stack of ops without repeats.
#[derive(Default)]
struct Worklist {
    stack: Vec<Op>,
    queued: Vec<bool>,
}

impl Worklist {
    #[inline]
    fn push(&mut self, op: Op) {
        if op.index() >= self.queued.len() {
            self.queued.resize(op.index() * 2 + 1, false);
        }
        if !std::mem::replace(&mut self.queued[op.index()], true) {
            self.stack.push(op);
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<Op> {
        self.stack.pop().inspect(|op| self.queued[op.index()] = false)
    }
}

/// Rewrites the ops of one body, but not those of the bodies inside it.
pub fn rewrite_greedily(ctx: &Context, body: &mut Body, patterns: &Patterns, config: GreedyConfig) -> Result<()> {
    let mut worklist = Worklist::default();
    for _ in 0..config.max_sweeps {
        // Unreachable code need not be in SSA order, and patterns could go round its cycles for ever.
        let mut changed = config.regions != RegionSimplification::Disabled && regions::erase_unreachable_blocks(body);
        let mut ops = constants::gather(body);
        if config.top_down {
            ops.reverse();
        }
        ops.into_iter().for_each(|op| worklist.push(op));
        body.watch_changes(true);
        let swept = sweep(&mut Builder::new(ctx, body), patterns, &mut worklist, config.max_rewrites);
        body.watch_changes(false);
        changed |= swept?;
        changed |= regions::simplify(ctx, body, config.regions);
        if !changed {
            return Ok(());
        }
    }
    if config.must_converge {
        bail!(body.loc(body.root()), "rewriting still changes the IR after {} sweeps", config.max_sweeps);
    }
    Ok(())
}

/// Empties the worklist. Returns whether anything changed.
fn sweep(
    b: &mut Builder<'_>,
    patterns: &Patterns,
    worklist: &mut Worklist,
    max_rewrites: Option<usize>,
) -> Result<bool> {
    let (budget, mut rewrites, mut changed) = (rewrite_budget(worklist.stack.len()), 0, false);
    while max_rewrites.is_none_or(|limit| rewrites < limit)
        && let Some(op) = worklist.pop()
    {
        let Some(block) = b.is_live(op).then(|| b.parent_block(op)).flatten() else { continue };
        let parent = b.block_op(block);
        if is_dead(b.ctx, b, op) {
            b.erase(op);
        } else if let Some(name) =
            fold::fold(b, op).then_some("an op's fold").or_else(|| patterns.apply(b, op)).or_else(|| repair(b, op))
        {
            rewrites += 1;
            if rewrites > budget {
                return Err(no_convergence(b, name));
            }
        } else {
            continue;
        }
        changed = true;
        parent.into_iter().for_each(|parent| worklist.push(parent));
        if b.is_live(op) {
            b.results(op).flat_map(|result| b.users(result)).for_each(|user| worklist.push(user));
        }
        b.drain_changes().for_each(|touched| worklist.push(touched));
    }
    Ok(changed)
}
