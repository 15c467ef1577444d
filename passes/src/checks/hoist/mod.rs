//! `--hoist-checks`: loops run without the checks that a test before them shows to be needless.
//!
//! A loop becomes two, under that test: one without those checks, which can be vectorised and run on threads, and the
//! one that it was. So a bad access is still reported in its own iteration, after all that comes before it.

mod polynomial;
mod proof;
mod prover;
mod repeats;
mod terms;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::checked::{self, Require};
use terrace_dialects::{asynchronous, scf};
use terrace_ir::{Body, Builder, Context, InsertPoint, Name, Op, ValueMap, symbol_name};

use self::proof::Proof;
use self::prover::Prover;
use super::for_each_host_body;
use super::lifetimes::callee;
use crate::{PassDef, Values};

pub(crate) const PASS: PassDef = PassDef {
    name: "hoist-checks",
    doc: "Removes repeated checks, and gives loops a copy without those that one test before them can vouch for",
    options: &[],
    create: |_, _| {
        Box::new(|cx, module| {
            let frees = Frees::of(cx.ctx, module);
            for_each_host_body(cx, module, &|cx, body| {
                if body.ops_created_from(0).any(|op| body.is::<Require>(op)) {
                    let b = &mut Builder::new(cx.ctx, body);
                    repeats::remove(b, &frees);
                    outermost_loops(b, b.root()).into_iter().for_each(|op| split(b, op, &frees, Effort::Full, 0));
                }
            })
        })
    },
};

/// A loop with more ops is not copied, though those inside it may be.
const MOST_COPIED: usize = 4000;

/// Loops further in than this are left as they are, which keeps the work linear in the size of a function.
const DEEPEST: usize = 16;

/// The functions that may put a buffer in quarantine.
struct Frees(FxHashSet<Name>);

impl Frees {
    fn of(ctx: &Context, module: &Body) -> Self {
        let (mut callers, mut pending) = (FxHashMap::<Name, Vec<Name>>::default(), Vec::new());
        let mut frees = Self(FxHashSet::default());
        module.walk_deep(&mut |body, op| {
            let Some(function) = symbol_name(ctx, body, body.root()) else { return };
            match callee(ctx, body, op) {
                Some(Some(callee)) => callers.entry(callee).or_default().push(function),
                _ => pending.extend(frees.is_done_by(ctx, body, op).then_some(function)),
            }
        });
        while let Some(function) = pending.pop() {
            frees.0.insert(function);
            pending.extend(callers.remove(&function).unwrap_or_default());
        }
        frees
    }

    /// Whether a buffer may be freed while this op runs, apart from by the ops inside it.
    fn is_done_by(&self, ctx: &Context, body: &Body, op: Op) -> bool {
        std::ptr::eq(body.def(op).dialect, &asynchronous::DIALECT)
            || body.attr(ctx, op, checked::QUARANTINE).is_some()
            || callee(ctx, body, op).is_some_and(|callee| callee.is_none_or(|callee| self.0.contains(&callee)))
    }
}

fn is_loop(body: &Body, op: Op) -> bool {
    body.is::<scf::For>(op) || body.is::<scf::Parallel>(op) || body.is::<scf::Forall>(op) || body.is::<scf::While>(op)
}

fn outermost_loops(body: &Body, around: Op) -> Vec<Op> {
    let (mut loops, mut pending) = (Vec::new(), vec![around]);
    while let Some(outer) = pending.pop() {
        let blocks = body.regions(outer).iter().flat_map(|&region| body.blocks(region));
        for op in blocks.flat_map(|block| body.ops(block)).filter(|&op| !body.regions(op).is_empty()) {
            if is_loop(body, op) { loops.push(op) } else { pending.push(op) }
        }
    }
    loops
}

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    Full,
    /// For a loop whose test has failed, perhaps for an access that a condition guards. Only its innermost loops are
    /// tried again, and only for the checks that they always make.
    Fallback,
}

fn split(b: &mut Builder<'_>, op: Op, frees: &Frees, effort: Effort, depth: usize) {
    if depth > DEEPEST {
        return;
    }
    let is_innermost = outermost_loops(b, op).is_empty();
    let quick = (effort == Effort::Full || is_innermost).then(|| hoist(b, op, frees, effort)).flatten();
    for inner in quick.map(|quick| outermost_loops(b, quick)).unwrap_or_default() {
        split(b, inner, frees, Effort::Full, depth + 1);
    }
    for inner in outermost_loops(b, op) {
        split(b, inner, frees, if quick.is_some() { Effort::Fallback } else { effort }, depth + 1);
    }
}

/// Removes the checks that can never fail. If a test can vouch for others, returns the loop's copy without them.
fn hoist(b: &mut Builder<'_>, op: Op, frees: &Frees, effort: Effort) -> Option<Op> {
    let ops = b.nested_ops(op);
    let mut prover = Prover::new(op, ops.iter().any(|&inner| frees.is_done_by(b.ctx, b, inner)));
    let mut checks = Vec::from_iter(ops.iter().filter_map(|&inner| b.cast::<Require>(inner)));
    checks.retain(|check| effort == Effort::Full || b.parent_op(check.0) == Some(op));
    let (mut tests, mut vouched) = (Vec::new(), FxHashSet::default());
    b.move_before(op);
    for check in checks {
        match prover.prove(b, check.condition(b)) {
            Proof::True => b.erase(check),
            Proof::False => {}
            test => {
                tests.push(test);
                vouched.insert(check.0);
            }
        }
    }
    // A check beside an inner loop costs little, and does not hold that loop back.
    let mut loops = FxHashSet::default();
    loops.extend(vouched.iter().filter_map(|&check| b.ancestors(check).find(|&outer| is_loop(b, outer))));
    // A flag that has failed before the outer loop would fail again here.
    let is_hopeless = effort == Effort::Fallback && tests.iter().all(|test| matches!(test, Proof::Flag(..)));
    if is_hopeless || ops.len() > MOST_COPIED || !loops.iter().any(|&inner| outermost_loops(b, inner).is_empty()) {
        return None;
    }

    let (test, types) = (prover.emit(b, &Proof::All(tests)), b.result_types(op));
    let (choice, quick) = (scf::If::build(b, &types, test), b.clone_op(None, op, &mut ValueMap::default()));
    for (old, new) in b.results(op).zip(b.results(choice.0)) {
        b.replace_all_uses(old, new);
    }
    for (original, copy) in b.nested_ops(op).into_iter().zip(b.nested_ops(quick)) {
        if vouched.contains(&original) {
            b.erase(copy);
        }
    }
    b.detach(op);
    for (region, version) in [(choice.then_region(b), quick), (choice.else_region(b), op)] {
        let (loc, results) = (b.loc, Values::from_iter(b.results(version)));
        let end = InsertPoint::End(b.append_block(region, &[], loc));
        b.insert(version, end);
        b.at(end, |b| scf::Yield::build(b, &results));
    }
    Some(quick)
}
