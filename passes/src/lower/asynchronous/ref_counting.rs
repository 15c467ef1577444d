//! `--async-runtime-ref-counting`: frees each token, value and group after its last use.
//!
//! Every SSA value owns one reference. Calls, branches, returns and ops with regions *consume* one for each operand that
//! they hand on, since the argument or result that receives it owns one in turn. Other ops only borrow.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::asynchronous::{self, coro, is_awaitable, runtime};
use terrace_dialects::cf::Br;
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{Branch, Call};
use terrace_ir::{Block, Body, Builder, Context, InsertPoint, Op, Result, Value};

use super::coroutine::is_await;
use crate::{OptionDef, OptionKind, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "async-runtime-ref-counting",
    doc: "Counts the references to tokens, values and groups",
    options: &[OptionDef::new("keep-manual", OptionKind::Bool(false), "Leave a program alone that counts any itself")],
    create: |options, _| {
        let keep_manual = options.bool("keep-manual");
        Box::new(move |cx, body| {
            let mut is_manual = false;
            if keep_manual {
                body.walk_deep(&mut |body, op| {
                    is_manual |= body.is::<runtime::AddRef>(op) || body.is::<runtime::DropRef>(op)
                });
            }
            if is_manual { Ok(()) } else { cx.for_each_body(body, &|cx, body| run(cx.ctx, body)) }
        })
    },
};

/// Whether the op takes over a reference to this operand.
pub(super) fn consumes(body: &Body, op: Op, operand: usize) -> bool {
    let def = body.def(op);
    def.interface::<Call>().is_some()
        || !body.regions(op).is_empty()
        || def.has(Traits::TERMINATOR)
        || (body.is::<runtime::Store>(op) && operand == 0)
}

/// Whether the op's result is an object that something else has the reference to, as that of a select is.
fn lends(body: &Body, op: Op) -> bool {
    body.is::<runtime::Load>(op) || (body.has_trait(op, Traits::NO_EFFECTS) && body.regions(op).is_empty())
}

fn adjust(b: &mut Builder<'_>, point: InsertPoint, value: Value, change: i64) {
    (b.point, b.loc) = (point, b.value_loc(value));
    (0..change).for_each(|_| _ = runtime::AddRef::build(b, value, 1));
    (change..0).for_each(|_| _ = runtime::DropRef::build(b, value, 1));
}

/// Changes to counts on the way from a branch to one of its successors.
struct EdgeChange {
    branch: Op,
    successor: usize,
    value: Value,
    change: i64,
}

fn run(ctx: &Context, body: &mut Body) -> Result<()> {
    let (ops, mut values) = (body.nested_ops(body.root()), Vec::new());
    for op in [body.root()].into_iter().chain(ops.iter().copied()) {
        if body.is::<asynchronous::Execute>(op) || is_await(body, op) || body.is::<asynchronous::Return>(op) {
            return Err(too_early(body, op));
        }
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let defined = body.results(op).chain(blocks.flat_map(|block| body.arguments(block)).copied());
        values.extend(defined.filter(|&value| is_awaitable(ctx, body.type_of(value))));
    }
    if values.is_empty() {
        return Ok(());
    }
    let mut positions = vec![0; body.op_capacity()];
    ops.iter().enumerate().for_each(|(position, op)| positions[op.index()] = position);
    let (b, mut edges) = (&mut Builder::new(ctx, body), Vec::new());
    values.iter().for_each(|&value| count(b, value, &positions, &mut edges));
    // These go in last, so that they come before whatever gives up a reference at the same place.
    for value in values {
        if b.defining_op(value).is_some_and(|op| lends(b, op)) {
            adjust(b, InsertPoint::after_value(b, value), value, 1);
        }
    }
    edges.sort_by_key(|edge| (positions[edge.branch.index()], edge.successor));
    for changes in edges.chunk_by(|x, y| (x.branch, x.successor) == (y.branch, y.successor)) {
        let point = place_on_edge(b, changes[0].branch, changes[0].successor);
        changes.iter().for_each(|edge| adjust(b, point, edge.value, edge.change));
    }
    Ok(())
}

/// The error for a pass that meets an op which should have become a coroutine or a call of the runtime.
pub(crate) fn too_early(body: &Body, op: Op) -> terrace_ir::Diagnostic {
    let error = body.error(op, "must be lowered to the async runtime first");
    error.with_help("'--async-func-to-async-runtime --async-to-async-runtime' does that")
}

fn count(b: &mut Builder<'_>, value: Value, positions: &[usize], edges: &mut Vec<EdgeChange>) {
    let home = b.defining_block(value).expect("the value was found in a block");
    let region = b.block_region(home);
    // For each block of the value's region, the last op that uses the value, itself or inside it.
    let mut last_users = FxHashMap::<Block, Op>::default();
    let mut pending = Vec::new();
    for used in b.uses(value).collect::<Vec<_>>() {
        let Some(user) = b.ancestors(used.op).find(|&op| b.parent_region(op) == region) else { continue };
        let block = b.parent_block(user).expect("the op is in a region");
        let last = last_users.entry(block).or_insert(user);
        *last = std::cmp::max_by_key(*last, user, |op| positions[op.index()]);
        pending.push(block);
        if consumes(b, used.op, used.index) && !(used.op == user && b.has_trait(user, Traits::TERMINATOR)) {
            adjust(b, InsertPoint::Before(used.op), value, 1);
        }
    }
    let (mut live_in, mut blocks) = (FxHashSet::default(), vec![home]);
    while let Some(block) = pending.pop() {
        if block != home && live_in.insert(block) {
            blocks.push(block);
            pending.extend(b.predecessors(block).filter_map(|(branch, _)| b.parent_block(branch)));
        }
    }
    for block in blocks {
        let (last_user, end) = (last_users.get(&block).copied(), b.last_op(block));
        let lives_on = b.block_successors(block).iter().any(|successor| live_in.contains(successor));
        match end.filter(|&end| lives_on || (last_user == Some(end) && b.has_trait(end, Traits::TERMINATOR))) {
            Some(end) => hand_on(b, value, end, &live_in, edges),
            None => {
                let point = last_user.map_or(InsertPoint::after_value(b, value), |user| InsertPoint::after(b, user));
                adjust(b, point, value, -1);
            }
        }
    }
}

/// Turns the one reference that the value has at the end of a block into as many as are needed afterwards.
fn hand_on(b: &mut Builder<'_>, value: Value, end: Op, live_in: &FxHashSet<Block>, edges: &mut Vec<EdgeChange>) {
    let times = |operands: &[Value]| operands.iter().filter(|&&operand| operand == value).count() as i64;
    if b.successors(end).is_empty() {
        return adjust(b, InsertPoint::Before(end), value, (times(b.operands(end)) - 1).max(0));
    }
    let ranges = b.def(end).interface::<Branch>().map(|branch| (branch.successor_operands)(b.ctx, b, end));
    for (successor, block) in b.successors(end).iter().enumerate() {
        // A suspended coroutine keeps its references, and nothing destroys one.
        if b.cast::<coro::Suspend>(end).is_some() && successor != 1 {
            continue;
        }
        let passed = ranges.as_ref().map_or(0, |ranges| times(&b.operands(end)[ranges[successor].clone()]));
        let change = passed + i64::from(live_in.contains(block)) - 1;
        edges.extend((change != 0).then_some(EdgeChange { branch: end, successor, value, change }));
    }
}

/// A place that is passed exactly when the branch goes to this successor.
fn place_on_edge(b: &mut Builder<'_>, branch: Op, successor: usize) -> InsertPoint {
    let target = b.successors(branch)[successor];
    if b.successors(branch).len() == 1 {
        return InsertPoint::Before(branch);
    }
    if b.predecessors(target).len() == 1 {
        return InsertPoint::start(b, target);
    }
    let (region, types) =
        (b.block_region(target).expect("a successor is in a region"), b.types_of(b.arguments(target)));
    b.move_before(branch);
    let onward = b.with_new_block(region, &types, |b, arguments| Br::build(b, arguments, target)).0;
    let block = b.parent_block(onward).expect("the branch was built in a block");
    b.insert_block(block, region, Some(target));
    b.set_successor(branch, successor, block);
    InsertPoint::Before(onward)
}
