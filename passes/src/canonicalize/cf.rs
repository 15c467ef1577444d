//! Canonical forms of branches.

use rustc_hash::FxHashSet;
use terrace_dialects::arith::{Constant, Select};
use terrace_dialects::cf::{Assert, Br, Case, CondBr, Edge, Switch};
use terrace_dialects::ub::Unreachable;
use terrace_ir::{Block, Body, Builder, InsertPoint, Op, Use, Value, ValueDef};

use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(drop_true_assert);
    patterns.add(merge_with_only_successor);
    patterns.add(skip_forwarders);
    patterns.add(take_known_branch);
    patterns.add(skip_forwarders_of_both);
    patterns.add(join_identical_targets);
    patterns.add(propagate_condition);
    patterns.add(avoid_unreachable_target);
    patterns.add(take_known_case);
    patterns.add(drop_needless_cases);
    patterns.add(skip_forwarders_of_cases);
}

pub(super) fn constant_bool(b: &Builder<'_>, value: Value) -> Option<bool> {
    b.constant(b.ctx, value)?.as_bool()
}

fn drop_true_assert(b: &mut Builder<'_>, op: Assert) -> Option<()> {
    constant_bool(b, op.condition(b))?.then(|| b.erase(op))
}

/// The one branch to the block, and which of its successors that is.
fn only_edge_to(body: &Body, block: Block) -> Option<(Op, usize)> {
    let mut edges = body.predecessors(block);
    edges.next().filter(|_| edges.len() == 0)
}

fn replace_by_jump(b: &mut Builder<'_>, op: Op, edge: &Edge) -> Option<()> {
    Br::build(b, &edge.operands, edge.target);
    b.erase(op);
    Some(())
}

/// Whether the branch can be reached from its region's entry.
fn is_reachable(body: &Body, op: Op) -> bool {
    let (mut stack, mut seen) = (Vec::from_iter(body.parent_block(op)), FxHashSet::default());
    while let Some(block) = stack.pop() {
        if body.prev_block(block).is_none() {
            return true;
        }
        stack.extend(
            body.predecessors(block).filter_map(|(from, _)| body.parent_block(from)).filter(|&from| seen.insert(from)),
        );
    }
    false
}

/// Whether the only branch to a block passes it something computed from that block's own arguments. That happens in a
/// loop that has just been cut off, where putting the one for the other would make an op its own operand.
fn feeds_itself(body: &Body, op: Br) -> bool {
    /// Past this many ops, finding out whether the loop is cut off is likely to be quicker.
    const SEARCH_LIMIT: usize = 512;
    let (mut stack, mut seen) = (body.arguments(op.target(body)).to_vec(), FxHashSet::default());
    while let Some(value) = stack.pop() {
        for user in body.users(value) {
            if user == op.0 {
                return true;
            }
            if seen.len() == SEARCH_LIMIT {
                return !is_reachable(body, op.0);
            }
            if seen.insert(user) {
                // A terminator may hand the value to the results of the op around it.
                let outer = body.parent_op(user).filter(|_| body.next_op(user).is_none());
                stack.extend([user].into_iter().chain(outer).flat_map(|op| body.results(op)));
            }
        }
    }
    false
}

/// Joins blocks that always run one after the other. A whole chain is joined from its start, so each op moves once.
fn merge_with_only_successor(b: &mut Builder<'_>, op: Br) -> Option<()> {
    only_edge_to(b, op.target(b))?;
    let mut first = op;
    while let Some(earlier) = only_edge_to(b, b.parent_block(first.0)?).and_then(|(from, _)| b.cast::<Br>(from)) {
        first = Some(earlier).filter(|earlier| earlier.0 != op.0)?;
    }
    let (block, mut changed) = (b.parent_block(first.0)?, None);
    while let Some(jump) = b.last_op(block).and_then(|end| b.cast::<Br>(end))
        && only_edge_to(b, jump.target(b)).is_some()
        && !feeds_itself(b, jump)
    {
        let Edge { target, operands } = Edge::new(jump.target(b), jump.operands(b));
        b.erase(jump);
        b.inline_block(target, InsertPoint::End(block), &operands);
        changed = Some(());
    }
    changed
}

/// The branch of a block that does nothing else, and whose arguments nothing else uses.
fn forwarder(body: &Body, block: Block) -> Option<Br> {
    let jump = body.cast::<Br>(body.first_op(block)?)?;
    body.arguments(block).iter().all(|&argument| body.users(argument).all(|user| user == jump.0)).then_some(jump)
}

/// Where an edge to the block of a [`forwarder`] goes on to.
fn forwarded(body: &Body, edge: &Edge, jump: Br) -> Edge {
    let pass_on = |&value: &Value| match (body.value_def(value), body.argument_index(value)) {
        (ValueDef::Argument(block), Some(index)) if block == edge.target => edge.operands[index],
        _ => value,
    };
    Edge { target: jump.target(body), operands: jump.operands(body).iter().map(pass_on).collect() }
}

fn retarget(body: &mut Body, jump: Br, edge: &Edge) {
    body.set_operands(jump.0, &edge.operands);
    body.set_successor(jump.0, 0, edge.target);
}

/// Sends the edge past blocks that only branch on. Returns whether there were any, and they do not go round for ever.
fn shorten(body: &mut Body, edge: &mut Edge) -> bool {
    let (mut chain, mut seen, mut block) = (Vec::new(), FxHashSet::default(), edge.target);
    while let Some(jump) = forwarder(body, block) {
        if !seen.insert(block) {
            return false;
        }
        chain.push(jump);
        block = jump.target(body);
    }
    // The chain itself is shortened too, so that the next edge into it has one step to go.
    for pair in chain.windows(2).rev() {
        let next = Edge::new(pair[0].target(body), pair[0].operands(body));
        retarget(body, pair[0], &forwarded(body, &next, pair[1]));
    }
    chain.first().map(|&jump| *edge = forwarded(body, edge, jump)).is_some()
}

fn skip_forwarders(b: &mut Builder<'_>, op: Br) -> Option<()> {
    let mut edge = Edge::new(op.target(b), op.operands(b));
    shorten(b, &mut edge).then(|| retarget(b, op, &edge))
}

/// Where it goes if the condition is true, and if it is false.
fn edges(body: &Body, op: CondBr) -> [Edge; 2] {
    [Edge::new(op.true_target(body), op.true_operands(body)), Edge::new(op.false_target(body), op.false_operands(body))]
}

/// The condition is a constant, or the only way here has tested it already.
fn take_known_branch(b: &mut Builder<'_>, op: CondBr) -> Option<()> {
    let tested = || {
        let (from, successor) = only_edge_to(b, b.parent_block(op.0)?)?;
        (b.cast::<CondBr>(from)?.condition(b) == op.condition(b)).then_some(successor == 0)
    };
    let holds = constant_bool(b, op.condition(b)).or_else(tested)?;
    replace_by_jump(b, op.0, &edges(b, op)[usize::from(!holds)])
}

fn skip_forwarders_of_both(b: &mut Builder<'_>, op: CondBr) -> Option<()> {
    let mut changed = None;
    for (successor, mut edge) in edges(b, op).into_iter().enumerate() {
        if shorten(b, &mut edge) {
            b.set_operand_group(op.0, successor + 1, &edge.operands);
            b.set_successor(op.0, successor, edge.target);
            changed = Some(());
        }
    }
    changed
}

fn join_identical_targets(b: &mut Builder<'_>, op: CondBr) -> Option<()> {
    let ([then, otherwise], condition) = (edges(b, op), op.condition(b));
    if then.target != otherwise.target || (then != otherwise && b.predecessors(then.target).len() > 2) {
        return None;
    }
    let choose = |(&x, &y): (&Value, &Value)| if x == y { x } else { Select::emit(b, condition, x, y) };
    let operands: Values = then.operands.iter().zip(&otherwise.operands).map(choose).collect();
    replace_by_jump(b, op.0, &Edge { operands, ..then })
}

/// In a block that only one side leads to, the condition is known.
fn propagate_condition(b: &mut Builder<'_>, op: CondBr) -> Option<()> {
    let condition = Some(op.condition(b)).filter(|&condition| !b.has_one_use(condition))?;
    let mut changed = None;
    for (target, holds) in [(op.true_target(b), true), (op.false_target(b), false)] {
        let users = b.ops(target).take_while(|_| only_edge_to(b, target).is_some());
        let uses: Vec<Use> = users.flat_map(|user| uses_in(b, user, condition)).collect();
        changed = replace_by_bool(b, &uses, holds).or(changed);
    }
    changed
}

/// The operands of the op that are this value.
pub(super) fn uses_in(body: &Body, op: Op, value: Value) -> impl Iterator<Item = Use> {
    body.operands(op)
        .iter()
        .zip(0..)
        .filter(move |&(&operand, _)| operand == value)
        .map(move |(_, index)| Use { op, index })
}

/// None if there are no uses.
pub(super) fn replace_by_bool(b: &mut Builder<'_>, uses: &[Use], value: bool) -> Option<()> {
    let constant = uses.first().map(|_| Constant::bool(b, value))?;
    uses.iter().for_each(|operand| b.set_operand(operand.op, operand.index, constant));
    Some(())
}

fn avoid_unreachable_target(b: &mut Builder<'_>, op: CondBr) -> Option<()> {
    let is_dead_end = |&block: &Block| b.first_op(block).is_some_and(|first| b.is::<Unreachable>(first));
    let avoided = b.successors(op.0).iter().position(is_dead_end)?;
    replace_by_jump(b, op.0, &edges(b, op)[1 - avoided])
}

/// The switch on the same flag that is the only way to this one, and which of its successors that is.
fn earlier_switch(body: &Body, op: Switch) -> Option<(Switch, usize)> {
    let (from, successor) = only_edge_to(body, body.parent_block(op.0)?)?;
    let earlier = body.cast::<Switch>(from).filter(|earlier| from != op.0 && earlier.flag(body) == op.flag(body))?;
    Some((earlier, successor))
}

fn take_known_case(b: &mut Builder<'_>, op: Switch) -> Option<()> {
    let ctx = b.ctx;
    let tested = || {
        let (earlier, successor) = earlier_switch(b, op)?;
        Some(earlier.case_values(ctx, b)?.as_dense(ctx)?.get(ctx, successor.checked_sub(1)?))
    };
    let flag = b.constant(ctx, op.flag(b)).filter(|flag| flag.as_int(ctx).is_some()).or_else(tested)?;
    let case = op.cases(ctx, b).into_iter().find(|&(value, _)| value == flag);
    replace_by_jump(b, op.0, &case.map_or_else(|| op.default_edge(b), |(_, edge)| edge))
}

fn replace_switch(b: &mut Builder<'_>, op: Switch, default: &Edge, cases: &[Case]) -> Option<()> {
    if cases.is_empty() {
        return replace_by_jump(b, op.0, default);
    }
    Switch::with_cases(b, op.flag(b), default, cases);
    b.erase(op);
    Some(())
}

/// Drops the cases that do as the default does, or that an earlier case or switch has caught.
fn drop_needless_cases(b: &mut Builder<'_>, op: Switch) -> Option<()> {
    let (default, mut cases) = (op.default_edge(b), op.cases(b.ctx, b));
    let earlier = earlier_switch(b, op).filter(|&(_, successor)| successor == 0);
    let mut caught: FxHashSet<_> =
        earlier.iter().flat_map(|(earlier, _)| earlier.cases(b.ctx, b)).map(|case| case.0).collect();
    cases.retain(|(value, edge)| caught.insert(*value) && *edge != default);
    (cases.is_empty() || cases.len() < op.case_targets(b).len()).then(|| replace_switch(b, op, &default, &cases))?
}

fn skip_forwarders_of_cases(b: &mut Builder<'_>, op: Switch) -> Option<()> {
    let (mut default, mut cases) = (op.default_edge(b), op.cases(b.ctx, b));
    let edges = cases.iter_mut().map(|(_, edge)| edge).chain([&mut default]);
    edges.fold(false, |changed, edge| shorten(b, edge) | changed).then(|| replace_switch(b, op, &default, &cases))?
}
