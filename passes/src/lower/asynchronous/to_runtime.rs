//! `--async-func-to-async-runtime` and `--async-to-async-runtime`: tasks and async functions become coroutines, and the
//! other ops calls of the runtime.

use terrace_dialects::arith::{Constant, XOrI};
use terrace_dialects::asynchronous::{self, AddToGroup, Await, CreateGroup, Execute, payload, runtime};
use terrace_dialects::cf::Assert;
use terrace_dialects::{func, scf};
use terrace_ir::decl::OpDef;
use terrace_ir::decl::OpType;
use terrace_ir::function::is_declaration;
use terrace_ir::{Body, Builder, Context, Op, Result};

use super::coroutine::{Start, finish_await, is_await, make_coroutine};
use super::find;
use super::outline::{Outliner, outline, rewrite_module, start_of};
use crate::{PassDef, Values, pass};

pub(crate) const FUNCTIONS: PassDef = PassDef {
    name: "async-func-to-async-runtime",
    doc: "Makes each async.func a coroutine",
    options: &[],
    create: |_, _| pass(|cx, body| lower_functions(cx.ctx, body)),
};

pub(crate) const TASKS: PassDef = PassDef {
    name: "async-to-async-runtime",
    doc: "Outlines each async.execute into a coroutine, and makes awaits and groups calls of the runtime",
    options: &[],
    create: |_, _| Box::new(|cx, module| rewrite_module(cx.ctx, module, TASKS.name, &lower_tasks)),
};

/// Makes the op another, whose operands and attributes start as its own do.
fn rename(body: &mut Body, op: Op, def: &'static OpDef) {
    let mut state = body.state_of(op);
    state.def = def;
    state.properties.resize(def.attrs.len(), None);
    body.morph(op, &state);
}

fn lower_functions(ctx: &Context, body: &mut Body) -> Result<()> {
    for call in find(body, |op| body.is::<asynchronous::Call>(op)) {
        rename(body, call, func::Call::def());
    }
    let root = body.root();
    if !body.is::<asynchronous::Func>(root) {
        return Ok(());
    }
    rename(body, root, func::Func::def());
    if is_declaration(body, root) { Ok(()) } else { make_coroutine(ctx, body, Start::InCaller) }
}

fn lower_tasks(b: &mut Builder<'_>, outliner: &mut Outliner) -> Result<()> {
    for op in find(b, |op| b.is::<AddToGroup>(op)) {
        add_as_token(b, AddToGroup(op));
    }
    let mut tasks = Vec::new();
    gather_tasks(b, b.root(), &mut tasks);
    tasks.into_iter().try_for_each(|task| outline_task(b, task, outliner))?;
    // The awaits of an `async.func` will suspend it.
    let blocks = !b.is::<asynchronous::Func>(b.root());
    for op in find(b, |op| b.is::<CreateGroup>(op) || b.is::<AddToGroup>(op) || (blocks && is_await(b, op))) {
        if is_await(b, op) {
            block_on(b, op);
        } else {
            let def = if b.is::<CreateGroup>(op) { runtime::CreateGroup::def() } else { runtime::AddToGroup::def() };
            rename(b, op, def);
        }
    }
    Ok(())
}

/// MLIR's runtime adds only tokens to groups, so a value is added as a task that awaits it.
fn add_as_token(b: &mut Builder<'_>, op: AddToGroup) {
    let value = op.operand(b);
    let Some(carried) = payload(b.ctx, b.type_of(value)) else { return };
    b.move_before(op);
    let task = Execute::build(b, &[], &[], &[value]);
    b.with_new_block(task.body(b), &[carried], |b, _| asynchronous::Yield::build(b, &[]));
    let token = task.token(b);
    b.set_operand(op.0, 0, token);
}

/// Inner tasks come before those around them.
fn gather_tasks(body: &Body, parent: Op, tasks: &mut Vec<Execute>) {
    for op in body.regions(parent).iter().flat_map(|&region| body.blocks(region)).flat_map(|block| body.ops(block)) {
        gather_tasks(body, op, tasks);
        tasks.extend(body.cast::<Execute>(op));
    }
}

fn outline_task(b: &mut Builder<'_>, task: Execute, outliner: &mut Outliner) -> Result<()> {
    let (ctx, region) = (b.ctx, task.body(b));
    b.move_before(task);
    b.at(start_of(b, region), |b| {
        for token in task.dependencies(b).to_vec() {
            Await::build(b, None, token);
        }
        let block = scf::only_block(b, region);
        for (value, argument) in task.values(b).to_vec().into_iter().zip(b.arguments(block).to_vec()) {
            let carried = Await::build(b, Some(b.type_of(argument)), value);
            let carried = b.result(carried.0, 0);
            b.replace_all_uses(argument, carried);
        }
        b.take_arguments(block);
    });
    let (name, results) = (outliner.reserve(ctx, "async_execute_fn"), b.result_types(task.0));
    let (mut function, captured) = outline(b, name, region, &results);
    make_coroutine(ctx, &mut function, Start::AsTask)?;
    outliner.functions.push_back(function);
    let call = func::Call::build(b, &results, &captured, name);
    b.replace(task, &b.results(call.0).collect::<Values>());
    Ok(())
}

/// Outside a coroutine there is no result to pass a failure on to, so it stops the program.
fn block_on(b: &mut Builder<'_>, op: Op) {
    b.move_before(op);
    let awaited = b.operand(op, 0);
    runtime::Await::build(b, awaited);
    let (failed, yes) = (runtime::IsError::emit(b, awaited), Constant::bool(b, true));
    let succeeded = XOrI::emit(b, failed, yes);
    Assert::build(b, succeeded, b.ctx.name("a task that this waits for has failed"));
    finish_await(b, op);
}
