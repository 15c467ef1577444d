//! The ops that make a function a coroutine. Each becomes the LLVM intrinsic of its name.

use terrace_ir::decl::prelude::*;

use super::DIALECT;

types! {
    /// Identifies a coroutine.
    IdType = "async.coro.id";

    /// One run of a coroutine, through which it is resumed.
    HandleType = "async.coro.handle";

    /// Links a suspension to the place from which it may be resumed.
    StateType = "async.coro.state";
}

ops! {
    /// Makes its function a coroutine.
    Id = "async.coro.id" { results: { id = IdType::get() }, format: "%attrs" }

    /// Allocates the coroutine's frame.
    Begin = "async.coro.begin" {
        operands: { id = IdType::get() },
        results: { handle = HandleType::get() },
        format: " $id%attrs",
    }

    /// Frees the coroutine's frame.
    Free = "async.coro.free" {
        operands: { id = IdType::get(), handle = HandleType::get() },
        format: " $id, $handle%attrs",
    }

    /// Returns to whoever resumed the coroutine. What follows runs only in its first call.
    End = "async.coro.end" { operands: { handle = HandleType::get() }, format: " $handle%attrs" }

    /// From here the coroutine may be resumed, even before it suspends.
    Save = "async.coro.save" {
        operands: { handle = HandleType::get() },
        results: { saved = StateType::get() },
        format: " $handle%attrs",
    }

    /// Goes to the first block now, and later to the second if the coroutine is resumed, or the third if it is destroyed.
    Suspend = "async.coro.suspend" {
        operands: { saved = StateType::get() },
        successors: { suspend, resume, cleanup },
        traits: [TERMINATOR],
        format: " $saved, $suspend, $resume, $cleanup%attrs",
        verify: verify_suspend,
    }
}

fn verify_suspend(_: &Context, body: &Body, op: Op) -> Result<()> {
    let takes_nothing = |&block: &Block| body.arguments(block).is_empty();
    ensure!(body.successors(op).iter().all(takes_nothing), body, op, "passes no values, but a successor has arguments");
    Ok(())
}
