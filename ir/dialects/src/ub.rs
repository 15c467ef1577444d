//! The `ub` dialect: values and places whose behaviour is undefined.

use terrace_ir::decl::prelude::*;

/// The `ub` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    attrs: &[ATTRS],
    materialize_constant: Some(|b, value, ty| is_poison(b.ctx, value).then(|| Poison::emit(b, ty))),
    ..Dialect::inlinable("ub")
};

attrs! {
    /// The constant whose every part is poison.
    PoisonAttr = "ub.poison" {}
}

ops! {
    /// A value that may be anything, and that spreads to whatever is computed from it.
    Poison = "ub.poison" {
        results: { result: ANY },
        attrs: { value: PoisonAttr = PoisonAttr(PoisonAttr::get(ctx)) },
        traits: [CONSTANT, PURE],
        format: "%attrs{ <%qualified(value)>} : %type(result)",
    }

    /// Ends a block that the program never reaches.
    Unreachable = "ub.unreachable" { traits: [TERMINATOR], format: "%attrs" }
}

/// Whether a constant is poison.
pub fn is_poison(ctx: &Context, constant: Attr) -> bool {
    PoisonAttr::cast(ctx, constant).is_some()
}
