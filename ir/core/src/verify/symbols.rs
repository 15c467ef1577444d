//! Checks symbols and symbol tables.

use super::SymbolUsers;
use crate::{Body, Context, Diagnostic, Op, Result, SymbolTable, Symbols, ensure};

pub(super) fn verify_visibility(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let Some(visibility) = body.attr(ctx, op, "sym_visibility") else { return Ok(()) };
    let is_known = matches!(visibility.as_str(ctx), Some("public" | "private" | "nested"));
    ensure!(
        is_known,
        body,
        op,
        "needs its visibility to be \"public\", \"private\" or \"nested\", not {}",
        visibility.display(ctx)
    );
    Ok(())
}

pub(super) fn verify_table(ctx: &Context, body: &Body, table: Op, users: SymbolUsers<'_>) -> Result<()> {
    let symbols = Symbols::new(ctx, body, table);
    for (name, op) in SymbolTable::definitions(ctx, body, table) {
        if let Some(first) = symbols.get(name).filter(|&first| first != op) {
            let error = Diagnostic::error(body.loc(op), format!("the symbol '@{}' is defined twice", name.as_str(ctx)));
            return Err(error.with_note(body.loc(first), "the first definition is here"));
        }
    }
    users
        .into_iter()
        .try_for_each(|(body, op)| body.def(op).verify_symbols.map_or(Ok(()), |verify| verify(ctx, body, op, &symbols)))
}
