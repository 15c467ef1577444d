//! Making a function that returns tokens and values a coroutine, which suspends where it awaits.

use terrace_dialects::asynchronous::{self, Await, AwaitAll, Execute, coro, runtime};
use terrace_dialects::cf::{Assert, Br, CondBr};
use terrace_dialects::func::{self, Func};
use terrace_dialects::memref::AllocaScope;
use terrace_ir::{Block, Body, Builder, Context, InsertPoint, Op, Result, Value};

use super::find;
use crate::Values;
use crate::lower::scf_to_cf::lower_one;
use crate::transforms::parallel_loops::inline_region;

/// When a coroutine's body starts to run.
#[derive(PartialEq)]
pub(super) enum Start {
    InCaller,
    AsTask,
}

struct Coroutine {
    handle: Value,
    /// Its values, and last its token, so that whoever sees the token ready sees them ready too.
    results: Values,
    /// Fails all results. It is made when it is first needed.
    failure: Option<Block>,
    cleanup: Block,
    destroy: Block,
    suspend: Block,
}

pub(super) fn is_await(body: &Body, op: Op) -> bool {
    body.is::<Await>(op) || body.is::<AwaitAll>(op)
}

/// Replaces an await of something that is known to be ready.
pub(super) fn finish_await(b: &mut Builder<'_>, op: Op) {
    b.move_before(op);
    let awaited = b.operand(op, 0);
    let loaded: Values = b.results(op).map(|_| runtime::Load::emit(b, awaited)).collect();
    b.replace(op, &loaded);
}

/// The body's root is a `func.func` that still ends with `async.yield` or `async.return`.
pub(super) fn make_coroutine(ctx: &Context, body: &mut Body, start: Start) -> Result<()> {
    let is_own = |op| !body.ancestors(op).any(|around| body.is::<Execute>(around));
    let is_end = |op| body.is::<asynchronous::Yield>(op) || body.is::<asynchronous::Return>(op);
    let exits = find(body, |op| (is_await(body, op) || body.is::<Assert>(op) || is_end(op)) && is_own(op));
    let b = &mut Builder::at_root(ctx, body);
    // Blocks are split from their ends, so that each op moves once.
    exits.iter().rev().try_for_each(|&op| flatten_around(b, op))?;
    let mut coroutine = Coroutine::begin(b, start);
    for &op in exits.iter().rev() {
        b.move_before(op);
        if let Some(assert) = b.cast::<Assert>(op) {
            coroutine.assert(b, assert);
        } else if is_await(b, op) {
            coroutine.wait(b, op);
        } else {
            coroutine.finish(b, op);
        }
    }
    Ok(())
}

/// Turns the ops around this one into branches, as only the function's own blocks can suspend or leave it.
fn flatten_around(b: &mut Builder<'_>, op: Op) -> Result<()> {
    while let Some(outermost) = b.ancestors(op).skip(1).take_while(|&around| around != b.root()).last() {
        if let Some(scope) = b.cast::<AllocaScope>(outermost) {
            // Its buffers will lie in the frame. The stack may be another thread's by the scope's end.
            b.move_before(scope);
            let results = inline_region(b, scope.body_region(b), &[]);
            b.replace(scope, &results);
        } else if !lower_one(b, outermost)? {
            let name = b.name(b.ctx, outermost);
            let error = b.error(op, format!("cannot suspend or fail its task from inside '{name}'"));
            return Err(error.with_help(format!("lower '{name}' to scf first, as '--lower-to-llvm' does")));
        }
    }
    Ok(())
}

impl Coroutine {
    fn begin(b: &mut Builder<'_>, start: Start) -> Self {
        let (ctx, function) = (b.ctx, Func(b.root()));
        let (region, loc) = (function.body(b), b.loc(function));
        let marks = b.attr(ctx, function.0, "passthrough").and_then(|marks| marks.as_array(ctx)).unwrap_or_default();
        let marks = ctx.array(&[marks, &[ctx.string("presplitcoroutine")]].concat());
        b.set_attr(ctx, function.0, "passthrough", Some(marks));

        let entry = b.entry_block(region).expect("a coroutine has a body");
        let first = InsertPoint::start(b, entry);
        let original = b.split_block(first);
        (b.point, b.loc) = (InsertPoint::End(entry), loc);
        let returned: Values = function.signature(ctx, b).1.iter().map(|&ty| runtime::Create::emit(b, ty)).collect();
        let id = coro::Id::emit(b);
        let handle = coro::Begin::emit(b, id);

        let [cleanup, destroy, suspend] = [(); 3].map(|()| b.append_block(region, &[], loc));
        for block in [cleanup, destroy] {
            b.move_to_end(block);
            coro::Free::build(b, id, handle);
            Br::build(b, &[], suspend);
        }
        b.move_to_end(suspend);
        coro::End::build(b, handle);
        func::Return::build(b, &returned);

        b.move_to_end(entry);
        if start == Start::AsTask {
            let saved = coro::Save::emit(b, handle);
            runtime::Resume::build(b, handle);
            coro::Suspend::build(b, saved, suspend, original, destroy);
        } else {
            Br::build(b, &[], original);
        }
        let mut results = returned;
        results.sort_by_key(|&result| asynchronous::payload(ctx, b.type_of(result)).is_none());
        Self { handle, results, failure: None, cleanup, destroy, suspend }
    }

    fn failure(&mut self, b: &mut Builder<'_>) -> Block {
        *self.failure.get_or_insert_with(|| {
            let (block, region) = (b.new_block(), Func(b.root()).body(b));
            b.insert_block(block, region, Some(self.cleanup));
            b.at(InsertPoint::End(block), |b| {
                self.results.iter().for_each(|&result| _ = runtime::SetError::build(b, result));
                Br::build(b, &[], self.cleanup);
            });
            block
        })
    }

    /// Splits the block before the op, and moves to the end of the first part. Returns the second.
    fn split_before(b: &mut Builder<'_>, op: Op) -> Block {
        let head = b.parent_block(op).expect("the op was found in a block");
        b.move_to_end(head);
        b.split_block(InsertPoint::Before(op))
    }

    fn assert(&mut self, b: &mut Builder<'_>, op: Assert) {
        let (failure, rest) = (self.failure(b), Self::split_before(b, op.0));
        CondBr::build(b, op.condition(b), &[], &[], rest, failure);
        b.erase(op);
    }

    fn wait(&mut self, b: &mut Builder<'_>, op: Op) {
        let (awaited, failure, resumed) = (b.operand(op, 0), self.failure(b), Self::split_before(b, op));
        let saved = coro::Save::emit(b, self.handle);
        runtime::AwaitAndResume::build(b, awaited, self.handle);
        coro::Suspend::build(b, saved, self.suspend, resumed, self.destroy);
        let rest = Self::split_before(b, op);
        let failed = runtime::IsError::emit(b, awaited);
        CondBr::build(b, failed, &[], &[], failure, rest);
        finish_await(b, op);
    }

    fn finish(&self, b: &mut Builder<'_>, end: Op) {
        for (index, &result) in self.results.iter().enumerate() {
            if let Some(&carried) = b.operands(end).get(index) {
                runtime::Store::build(b, carried, result);
            }
            runtime::SetAvailable::build(b, result);
        }
        Br::build(b, &[], self.cleanup);
        b.erase(end);
    }
}
