//! `--convert-scf-to-cf`: structured control flow becomes branches between blocks.
//!
//! Outer ops are lowered before those inside them, and a block from its end, so each op and block moves once.

use terrace_dialect_llvm::PointerType;
use terrace_dialect_llvm::intr::{StackRestore, StackSave};
use terrace_dialects::arith::{AddI, CmpI, CmpIPredicate, IndexCast};
use terrace_dialects::cf::{Br, CondBr, Edge, Switch};
use terrace_dialects::memref::AllocaScope;
use terrace_dialects::scf::{self, Condition, ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While, Yield};
use terrace_ir::decl::Traits;
use terrace_ir::{Attr, Block, Body, Builder, Context, InsertPoint, Op, Region, Result, Type};

use crate::transforms::parallel_loops::{forall_to_for, inline_region, parallel_to_for};
use crate::{OptionDef, OptionKind, PassDef, Values, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-scf-to-cf",
    doc: "Lowers loops and conditionals to branches between blocks",
    options: &[OptionDef::new(
        "allow-pattern-rollback",
        OptionKind::Bool(true),
        "Has no effect: nothing is rolled back",
    )],
    create: |_, _| pass(|cx, body| run(cx.ctx, body)),
};

fn is_structured(body: &Body, op: Op) -> bool {
    std::ptr::eq(body.def(op).dialect, &scf::DIALECT) && !body.has_trait(op, Traits::TERMINATOR)
}

/// Adds the ops with regions that are directly inside `op`, in the order of the text.
fn push_children(body: &Body, op: Op, stack: &mut Vec<Op>) {
    let ops = body.regions(op).iter().flat_map(|&region| body.blocks(region)).flat_map(|block| body.ops(block));
    stack.extend(ops.filter(|&child| !body.regions(child).is_empty()));
}

pub(super) fn run(ctx: &Context, body: &mut Body) -> Result<()> {
    let (mut stack, mut b) = (vec![body.root()], Builder::new(ctx, body));
    while let Some(op) = stack.pop() {
        // A parallel loop's terminator has regions, and goes with it.
        if !b.is_live(op) {
            continue;
        }
        if let Some(parallel) = b.cast::<Parallel>(op) {
            stack.extend(parallel_to_for(&mut b, parallel).map(Op::from));
            continue;
        }
        let pending = stack.len();
        push_children(&b, op, &mut stack);
        if let Some(forall) = b.cast::<Forall>(op) {
            if let Some(outermost) = forall_to_for(&mut b, forall)? {
                stack.truncate(pending);
                stack.push(outermost.0);
            }
        } else if is_structured(&b, op) {
            allow_branches(&mut b, op)?;
            b.move_before(op);
            lower(&mut b, op);
        }
    }
    Ok(())
}

/// Takes one op a step towards branches, and leaves those inside it. False if it is not an `scf` op that can be.
pub(crate) fn lower_one(b: &mut Builder<'_>, op: Op) -> Result<bool> {
    if let Some(parallel) = b.cast::<Parallel>(op) {
        parallel_to_for(b, parallel);
    } else if let Some(forall) = b.cast::<Forall>(op) {
        forall_to_for(b, forall)?;
        return Ok(!b.is_live(op));
    } else if is_structured(b, op) {
        b.move_before(op);
        lower(b, op);
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Whether the region around the op may be given more blocks.
pub(crate) fn may_branch(body: &Body, op: Op) -> bool {
    // The one block of an unregistered op may lack the terminator that each of several blocks needs.
    let ends = |last| body.has_trait(last, Traits::TERMINATOR) || !body.def(last).is_registered();
    body.parent_op(op).map(|parent| body.def(parent)).is_some_and(|parent| {
        !parent.has(Traits::SINGLE_BLOCK) && !parent.has(Traits::GRAPH_REGIONS) && parent.implicit_terminator.is_none()
    }) && body.parent_block(op).and_then(|block| body.last_op(block)).is_some_and(ends)
}

/// Makes sure that the region around the op may be given more blocks.
pub(crate) fn allow_branches(b: &mut Builder<'_>, op: Op) -> Result<()> {
    // A scope has just one block, and nothing would lower it before its contents, so that is done here.
    while let Some(scope) = b.parent_op(op).and_then(|parent| b.cast::<AllocaScope>(parent)) {
        b.at(InsertPoint::Before(scope.0), |b| {
            let top = StackSave::emit(b, PointerType::opaque(b.ctx));
            let results = inline_region(b, scope.body_region(b), &[]);
            StackRestore::build(b, top);
            b.replace(scope, &results);
        });
    }
    let Some(parent) = b.parent_op(op).map(|parent| b.name(b.ctx, parent)) else { return Ok(()) };
    if !may_branch(b, op) {
        let error = b.error(op, format!("cannot become branches inside '{parent}', which has just one block"));
        return Err(error.with_help(format!("lower '{parent}' first, or move this op into a function")));
    }
    Ok(())
}

fn lower(b: &mut Builder<'_>, op: Op) {
    if let Some(op) = b.cast(op) {
        lower_if(b, op);
    } else if let Some(op) = b.cast(op) {
        lower_for(b, op);
    } else if let Some(op) = b.cast(op) {
        lower_while(b, op);
    } else if let Some(op) = b.cast(op) {
        lower_index_switch(b, op);
    } else if let Some(op) = b.cast(op) {
        inline_blocks(b, op);
    }
}

/// Moves what follows the op to a new block, which is returned.
fn split_after(body: &mut Body, op: Op) -> Block {
    body.split_block(InsertPoint::after(body, op))
}

/// Moves the region's blocks before `next`, and returns the first.
fn move_before_block(body: &mut Body, region: Region, next: Block) -> Block {
    let (entry, around) = (scf::only_block(body, region), body.block_region(next));
    body.move_blocks(region, around.expect("a block that is split off is in a region"), Some(next));
    entry
}

/// Replaces a terminator by a branch that passes on its operands.
fn branch_instead(b: &mut Builder<'_>, end: Op, target: Block) -> Br {
    let values = Values::from_slice(b.operands(end));
    let branch = b.at(InsertPoint::Before(end), |b| Br::build(b, &values, target));
    b.erase(end);
    branch
}

/// Moves the region's blocks before `join`, to which its yields then branch. Returns the first block.
fn flow_into(b: &mut Builder<'_>, region: Region, join: Block) -> Block {
    let mut next = b.entry_block(region);
    while let Some(block) = next {
        if let Some(end) = b.last_op(block).filter(|&end| b.is::<Yield>(end)) {
            branch_instead(b, end, join);
        }
        next = b.next_block(block);
    }
    move_before_block(b, region, join)
}

/// Replaces the op's results by new arguments of the block.
fn replace_by_arguments(b: &mut Builder<'_>, op: Op, block: Block) {
    let loc = b.loc;
    let arguments: Values = b.result_types(op).into_iter().map(|ty| b.add_argument(block, ty, loc)).collect();
    b.replace(op, &arguments);
}

/// The loop's attributes of the LLVM dialect, which go on its back edge.
fn loop_hints(ctx: &Context, body: &Body, op: Op) -> Option<Attr> {
    let is_hint = |value: Attr| value.as_dialect(ctx).is_some_and(|attr| attr.def.name.starts_with("llvm."));
    let mut hints = body.discardable_entries(ctx, op).iter().copied().filter(|&(_, value)| is_hint(value)).peekable();
    hints.peek().is_some().then(|| ctx.dictionary(hints))
}

fn lower_if(b: &mut Builder<'_>, op: If) {
    let rest = split_after(b, op.0);
    let mut join = rest;
    if !op.results(b).is_empty() {
        join = split_after(b, op.0);
        b.at(InsertPoint::End(join), |b| Br::build(b, &[], rest));
    }
    let [then, otherwise] = [op.then_region(b), op.else_region(b)]
        .map(|region| if b.entry_block(region).is_some() { flow_into(b, region, join) } else { join });
    CondBr::build(b, op.condition(b), &[], &[], then, otherwise);
    replace_by_arguments(b, op.0, join);
}

fn lower_for(b: &mut Builder<'_>, op: For) {
    let (ctx, region, exit) = (b.ctx, op.body(b), split_after(b, op.0));
    let (variable, results, end) =
        (op.induction_variable(b), Values::from_slice(op.carried(b)), scf::terminator(b, region));
    let header = move_before_block(b, region, exit);
    let first = InsertPoint::start(b, header);
    let iteration = b.split_block(first);

    let mut start = Values::from_slice(op.inits(b));
    start.insert(0, op.lower(b));
    Br::build(b, &start, header);

    b.move_to_end(iteration);
    let mut next = Values::from_slice(b.operands(end));
    next.insert(0, AddI::emit(b, variable, op.step(b)));
    let (back_edge, hints) = (Br::build(b, &next, header), loop_hints(ctx, b, op.0));
    b.set_discardable(back_edge.0, hints);
    b.erase(end);

    b.move_to_end(header);
    let below = if op.is_unsigned(ctx, b) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let goes_on = CmpI::emit(b, variable, op.upper(b), below);
    CondBr::build(b, goes_on, &[], &[], iteration, exit);
    b.replace(op, &results);
}

fn lower_while(b: &mut Builder<'_>, op: While) {
    let (before, after, exit) = (op.before(b), op.after(b), split_after(b, op.0));
    let (condition, end) = (Condition(scf::terminator(b, before)), scf::terminator(b, after));
    // A second region that only hands its arguments back needs no block.
    let only_forwards = b.prev_op(end).is_none() && b.operands(end) == scf::arguments(b, after);
    let header = move_before_block(b, before, exit);
    let repeat = if only_forwards { header } else { move_before_block(b, after, exit) };
    Br::build(b, &Values::from_slice(op.inits(b)), header);

    let results = Values::from_slice(condition.values(b));
    b.move_before(condition);
    let test = CondBr::build(b, condition.condition(b), &results, &[], repeat, exit);
    b.erase(condition);
    let back_edge = if only_forwards { test.0 } else { branch_instead(b, end, header).0 };
    let hints = loop_hints(b.ctx, b, op.0);
    b.set_discardable(back_edge, hints);
    b.replace(op, &results);
}

fn lower_index_switch(b: &mut Builder<'_>, op: IndexSwitch) {
    let (ctx, join) = (b.ctx, split_after(b, op.0));
    let regions = op.cases(ctx, b).iter().zip(op.case_regions(b).to_vec());
    let case =
        |(&value, region): (&i64, Region)| (ctx.int(Type::I64, value), Edge::new(flow_into(b, region, join), &[]));
    let cases: Vec<_> = regions.map(case).collect();
    let default = Edge::new(flow_into(b, op.default_region(b), join), &[]);
    // All 64 bits take part: in fewer, an index could pass for a case that it is not.
    let flag = IndexCast::emit(b, Type::I64, op.index(b));
    Switch::with_cases(b, flag, &default, &cases);
    replace_by_arguments(b, op.0, join);
}

/// Makes the op's blocks part of the region around it. The builder stands before the op.
pub(crate) fn inline_blocks(b: &mut Builder<'_>, op: ExecuteRegion) {
    let join = split_after(b, op.0);
    let entry = flow_into(b, op.body(b), join);
    Br::build(b, &[], entry);
    replace_by_arguments(b, op.0, join);
}
