//! The checks that need more than a few lines, or more than one op.

pub(crate) mod calls;
pub(crate) mod constants;
pub(crate) mod functions;
pub(crate) mod globals;
pub(crate) mod intrinsics;
pub(crate) mod memory;

use terrace_ir::decl::prelude::*;

/// The op that `user` refers to, which is of the body of `symbols`.
fn referenced(ctx: &Context, body: &Body, user: Op, name: Name, symbols: &Symbols<'_>) -> Result<Op> {
    let text = name.as_str(ctx);
    let missing = || {
        body.error(user, format!("refers to '@{text}', which is not defined")).with_suggestion(text, symbols.names())
    };
    symbols.get(name).ok_or_else(missing)
}

/// Refuses a value of the type `found` where `wanted` is needed. `what` names the place.
fn check_type(ctx: &Context, body: &Body, op: Op, what: &str, found: Type, wanted: Type) -> Result<()> {
    ensure!(found == wanted, body, op, "needs {what} to be '{}', not '{}'", wanted.display(ctx), found.display(ctx));
    Ok(())
}
