//! The ops that stand for calls of the async runtime.

use terrace_ir::decl::prelude::*;

use super::coro::HandleType;
use super::{AWAITABLE, DIALECT, GroupType, TOKEN_OR_VALUE, VALUE, ValueType, payload};

ops! {
    template Typed { format: " $operand%attrs : %type(operand)" }
    template Counting: Typed { operands: { operand: AWAITABLE }, attrs: { count: I64Attr }, verify: verify_count }

    /// A token or a value that is not ready.
    Create = "async.runtime.create" { results: { result: TOKEN_OR_VALUE }, format: "%attrs : %type(result)" }

    /// A group that waits for this many tokens.
    CreateGroup = "async.runtime.create_group" {
        operands: { size = Type::INDEX },
        results: { result = GroupType::get() },
        format: " $size : %type(result)%attrs",
    }

    /// Makes a token or a value ready.
    SetAvailable = "async.runtime.set_available": Typed { operands: { operand: TOKEN_OR_VALUE } }

    /// Makes a token or a value ready, as having failed.
    SetError = "async.runtime.set_error": Typed { operands: { operand: TOKEN_OR_VALUE } }

    /// Whether it has failed.
    IsError = "async.runtime.is_error": Typed { operands: { operand: AWAITABLE }, results: { is_error = Type::I1 } }

    /// Blocks until it is ready.
    Await = "async.runtime.await": Typed { operands: { operand: AWAITABLE } }

    /// Has the runtime resume a coroutine.
    Resume = "async.runtime.resume" { operands: { handle = HandleType::get() }, format: " $handle%attrs" }

    /// Has the runtime resume a coroutine once the operand is ready.
    AwaitAndResume = "async.runtime.await_and_resume" {
        operands: { operand: AWAITABLE, handle = HandleType::get() },
        format: " $operand, $handle%attrs : %type(operand)",
    }

    /// Sets what a value carries.
    Store = "async.runtime.store" {
        operands: { value = payload(storage), storage: VALUE },
        format: " $value, $storage%attrs : %STORAGE(storage)",
    }

    /// What a ready value carries.
    Load = "async.runtime.load" {
        operands: { storage: VALUE },
        results: { result = payload(storage) },
        format: " $storage%attrs : %STORAGE(storage)",
    }

    /// Adds a token or a value to a group, and gives the number of those before it.
    AddToGroup = "async.runtime.add_to_group" {
        operands: { operand: TOKEN_OR_VALUE, group = GroupType::get() },
        results: { rank = Type::INDEX },
        format: " $operand, $group%attrs : %type(operand)",
    }

    /// Takes references.
    AddRef = "async.runtime.add_ref": Counting;

    /// Gives up references. With the last, the object is freed.
    DropRef = "async.runtime.drop_ref": Counting;

    /// The number of threads that run tasks.
    NumWorkerThreads = "async.runtime.num_worker_threads" {
        results: { result = Type::INDEX },
        format: "%attrs : %type(result)",
    }
}

/// The type of the last operand, an async value: `<f32>`, which may also be written in full.
const STORAGE: Directive = Directive {
    parse: |p, fields, members| {
        let ty = if p.at("<") { ValueType::get(p.ctx, p.between("<", ">", Parser::ty)?) } else { p.ty()? };
        fields.add_type(members[0], ty);
        Ok(())
    },
    print: |p, body, op, _| {
        let carried = body.operands(op).last().and_then(|&storage| payload(p.ctx, body.type_of(storage)));
        p.list("<", carried, ">", Printer::ty);
    },
};

fn verify_count(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let count = AddRef(op).count(ctx, body);
    ensure!(count > 0, body, op, "needs a count above 0, not {count}");
    Ok(())
}
