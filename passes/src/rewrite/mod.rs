//! Patterns, and the drivers that apply them.

mod constants;
mod fold;
mod greedy;
mod regions;
mod repair;

pub(crate) use constants::has_own_constants;
pub(crate) use fold::fold;
pub use greedy::{GreedyConfig, rewrite_greedily};
pub use regions::RegionSimplification;
pub(crate) use regions::{
    ERASE_UNREACHABLE, edit_branch, erase_unreachable_blocks, has_known_inputs, kept, retain_arguments,
};
use rustc_hash::FxHashMap;
use terrace_ir::decl::{OpDef, OpType};
use terrace_ir::interfaces::is_dead;
use terrace_ir::{Body, Builder, Context, Op, Result};

/// Gives up on a pattern that keeps firing: a driver allows this many rewrites for each op that it started with.
pub(crate) const REWRITES_PER_OP: usize = 200;

pub(crate) fn rewrite_budget(ops: usize) -> usize {
    100_000 + REWRITES_PER_OP * ops
}

type Rewrite = Box<dyn Fn(&mut Builder<'_>, Op) -> Option<()> + Send + Sync>;

struct Pattern {
    name: &'static str,
    rewrite: Rewrite,
}

/// Rewrites, by the op that each starts from.
///
/// A pattern gets a builder just before its op. It returns `Some(())` if it changed the IR, and None, with nothing
/// changed, if it does not apply. It need not report its edits: the driver watches the body.
///
/// ```
/// use terrace_dialects::arith;
/// use terrace_ir::Builder;
/// use terrace_passes::{Patterns, rewrite_greedily};
///
/// fn double_by_adding(b: &mut Builder<'_>, op: arith::MulI) -> Option<()> {
///     b.constant_int(b.ctx, op.rhs(b)).filter(|&factor| factor == 2)?;
///     let x = op.lhs(b);
///     let sum = arith::AddI::emit(b, x, x);
///     b.replace(op, &[sum]);
///     Some(())
/// }
///
/// let mut ctx = terrace_ir::Context::new();
/// terrace_dialects::register(&mut ctx);
/// let text = "func.func @f(%x: i32) -> i32 {
///               %two = arith.constant 2 : i32
///               %y = arith.muli %x, %two : i32
///               return %y : i32
///             }";
/// let mut module = terrace_ir::parse(&ctx, ctx.add_source("f.mlir", text), Default::default())?;
/// let mut patterns = Patterns::default();
/// patterns.add(double_by_adding);
/// let function = module.isolated_ops()[0];
/// module.edit_inner(function, |body| rewrite_greedily(&ctx, body, &patterns, Default::default()))?;
/// assert!(terrace_ir::print(&ctx, &module, Default::default()).contains("arith.addi %arg0, %arg0"));
/// # Ok::<(), terrace_ir::Diagnostic>(())
/// ```
#[derive(Default)]
pub struct Patterns {
    by_op: FxHashMap<&'static OpDef, Vec<Pattern>>,
}

impl Patterns {
    /// Adds a pattern. Those of one op are tried in the order they were added.
    pub fn add<T: OpType, F: Fn(&mut Builder<'_>, T) -> Option<()> + Send + Sync + 'static>(&mut self, pattern: F) {
        self.push(T::def(), std::any::type_name::<F>(), Box::new(move |b, op| pattern(b, T::from_op(op))));
    }

    /// Adds one pattern for several ops.
    pub fn add_for<F: Fn(&mut Builder<'_>, Op) -> Option<()> + Clone + Send + Sync + 'static>(
        &mut self,
        ops: &[&'static OpDef],
        pattern: F,
    ) {
        ops.iter().for_each(|def| self.push(def, std::any::type_name::<F>(), Box::new(pattern.clone())));
    }

    fn push(&mut self, def: &'static OpDef, name: &'static str, rewrite: Rewrite) {
        self.by_op.entry(def).or_default().push(Pattern { name, rewrite });
    }

    /// Applies the first pattern that fits the op, and returns its name.
    #[inline]
    fn apply(&self, b: &mut Builder<'_>, op: Op) -> Option<&'static str> {
        self.by_op.get(b.def(op))?.iter().find_map(|pattern| {
            b.move_before(op);
            (pattern.rewrite)(b, op).map(|()| pattern.name)
        })
    }
}

fn no_convergence(b: &Builder<'_>, pattern: &str) -> terrace_ir::Diagnostic {
    terrace_ir::Diagnostic::error(
        b.loc,
        format!("rewriting does not come to an end; the last pattern to fire was '{pattern}'"),
    )
}

/// Folds each op of one kind in the body once, in the order of the text.
pub(crate) fn fold_each<T: OpType>(ctx: &Context, body: &mut Body) {
    let mut ops = Vec::new();
    body.walk(body.root(), &mut |op| ops.extend(body.is::<T>(op).then_some(op)));
    let mut b = Builder::new(ctx, body);
    ops.into_iter().for_each(|op| _ = fold::fold(&mut b, op));
}

/// Folds and rewrites the chosen ops, and erases those of them that are dead. All other ops stay where they are.
pub(crate) fn rewrite_chosen(ctx: &Context, body: &mut Body, patterns: &Patterns, is_chosen: fn(&Body, Op) -> bool) {
    let mut b = Builder::new(ctx, body);
    let chosen =
        |body: &Body| body.nested_ops(body.root()).into_iter().filter(|&op| is_chosen(body, op)).collect::<Vec<_>>();
    for op in chosen(&b) {
        for _ in 0..REWRITES_PER_OP {
            if !(b.is_live(op) && (fold::fold(&mut b, op) || patterns.apply(&mut b, op).is_some())) {
                break;
            }
        }
    }
    let left = chosen(&b);
    erase_dead(ctx, &mut b, &left);
}

/// Erases those of the ops that are dead, or that only such use. They are in the order of the text.
pub(crate) fn erase_dead(ctx: &Context, body: &mut Body, ops: &[Op]) {
    for &op in ops.iter().rev() {
        if is_dead(ctx, body, op) {
            body.erase(op);
        }
    }
}

/// Applies the patterns once to each op of the body, in the order of the text, and to the ops that they create.
/// Nothing is folded or erased beside that. For lowerings that keep types as they are.
pub fn rewrite_once(ctx: &Context, body: &mut Body, patterns: &Patterns) -> Result<()> {
    let mut stack = Vec::new();
    body.walk(body.root(), &mut |op| stack.extend(patterns.by_op.contains_key(body.def(op)).then_some(op)));
    stack.reverse();
    let (mut budget, mut b) = (rewrite_budget(stack.len()), Builder::new(ctx, body));
    while let Some(op) = stack.pop() {
        let first_new = b.op_capacity();
        if let Some(name) = b.is_live(op).then(|| patterns.apply(&mut b, op)).flatten() {
            budget = budget.checked_sub(1).ok_or_else(|| no_convergence(&b, name))?;
            let old = stack.len();
            stack.extend(b.ops_created_from(first_new).filter(|&new| b.parent_block(new).is_some()));
            stack[old..].reverse();
        }
    }
    Ok(())
}
