//! Printing from a running program.

use terrace_ir::decl::prelude::*;

use super::{DIALECT, Punctuation, PunctuationAttr};

const PRINTABLE: TypeConstraint = TypeConstraint::new("a number or a vector", |ctx, ty| {
    ty.scalar_width(ctx).is_some() || ty.as_vector(ctx).is_some()
});

ops! {
    /// Writes to standard output a string, or else a number or a vector and then the punctuation.
    Print = "vector.print" {
        operands: { source?: PRINTABLE },
        attrs: { punctuation: PunctuationAttr = Punctuation::NewLine, stringLiteral?: StrAttr },
        effects: [Write],
        format: "{ $source : %type(source)}%any_order({ str $stringLiteral}{ punctuation $punctuation})%attrs",
        verify: verify_print,
    }
}

fn verify_print(ctx: &Context, body: &Body, op: Print) -> Result<()> {
    let has_more = op.source(body).is_some() || op.punctuation(ctx, body) != Punctuation::NewLine;
    let is_mixed = has_more && op.string_literal(ctx, body).is_some();
    ensure!(!is_mixed, body, op, "prints a string, so it cannot also have a value or punctuation");
    Ok(())
}
