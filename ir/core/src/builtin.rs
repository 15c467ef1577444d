//! The builtin dialect: modules, and the cast that stands between converted and unconverted code.

use crate::decl::prelude::*;

/// The `builtin` dialect, which every context has.
pub static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::inlinable("builtin") };

ops! {
    /// Holds functions, globals and other modules.
    Module = "builtin.module" {
        attrs: { sym_name?: SymbolName, sym_visibility?: StrAttr },
        regions: { body },
        traits: [
            ISOLATED, SYMBOL, SYMBOL_TABLE, SINGLE_BLOCK, NO_TERMINATOR, NO_REGION_ARGUMENTS, GRAPH_REGIONS, AFFINE_SCOPE,
        ],
        default_dialect: "builtin",
        format: "{ $sym_name}%keyword_attrs $body",
        verify: verify_module,
    }

    /// Stands for a change of type that a conversion has not finished. It has no meaning at run time.
    UnrealizedCast = "builtin.unrealized_conversion_cast" {
        operands: { inputs*: ANY },
        results: { outputs*: ANY },
        traits: [PURE],
        format: "{ $inputs : %type(inputs)} to %type(outputs)%attrs",
        verify: verify_cast,
        fold: fold_cast,
    }
}

impl Module {
    /// An empty module. [`Builder::at_root`] adds to it.
    pub fn new_body(loc: Loc) -> Body {
        let mut module = Body::new(OpState::new(Self::def(), loc));
        module.append_block(Self(module.root()).body(&module), &[], loc);
        module
    }
}

fn verify_module(ctx: &Context, body: &Body, op: Module) -> Result<()> {
    ensure!(body.entry_block(op.body(body)).is_some(), body, op, "needs a block");
    for (name, _) in body.discardable_entries(ctx, op.0) {
        let name = name.as_str(ctx);
        ensure!(name.contains('.'), body, op, "takes only attributes with a dialect's prefix, and '{name}' has none");
    }
    Ok(())
}

fn verify_cast(_: &Context, body: &Body, op: UnrealizedCast) -> Result<()> {
    ensure!(!op.outputs(body).is_empty(), body, op, "needs at least one result");
    Ok(())
}

/// A cast to the same types, or one that undoes another, gives back the original values.
fn fold_cast(_: &Context, body: &Body, op: UnrealizedCast, _: &[Option<Attr>]) -> Option<Folded> {
    let (inputs, wanted) = (op.inputs(body), body.result_types(op.0));
    let undone = || {
        let earlier = body.defined_by::<UnrealizedCast>(*inputs.first()?)?;
        earlier.outputs(body).eq(inputs.iter().copied()).then(|| earlier.inputs(body))
    };
    let originals = [Some(inputs), undone()].into_iter().flatten().find(|values| body.types_of(values) == wanted)?;
    Some(Folded::Results(originals.iter().map(|&value| value.into()).collect()))
}
