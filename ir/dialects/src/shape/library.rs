//! Libraries of functions that compute the shapes of other ops' results.

use std::collections::BTreeSet;

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces;

use super::DIALECT;
use crate::func::{parse_func, print_func, signature_of, verify_func};

ops! {
    /// Shape functions, and a mapping from names of ops to the function for each.
    FunctionLibrary = "shape.function_library" {
        attrs: { sym_name: SymbolName, sym_visibility?: StrAttr, mapping: DictAttr },
        regions: { body },
        traits: [ISOLATED, SYMBOL, SYMBOL_TABLE, SINGLE_BLOCK, NO_TERMINATOR, NO_REGION_ARGUMENTS, AFFINE_SCOPE],
        default_dialect: "shape",
        format: " $sym_name%keyword_attrs $body mapping $mapping",
    }

    /// A function that computes shapes.
    Func = "shape.func" {
        attrs: {
            sym_name: SymbolName,
            function_type: FunctionTypeAttr,
            sym_visibility?: StrAttr,
            arg_attrs?: ArrayOf<DictAttr>,
            res_attrs?: ArrayOf<DictAttr>,
        },
        regions: { body },
        traits: [ISOLATED, SYMBOL, ALLOCATION_SCOPE, AFFINE_SCOPE],
        interfaces: [interfaces::Function {
            signature: |ctx, body, op| signature_of(ctx, Func(op).function_type(ctx, body)),
        }],
        default_dialect: "shape",
        parse: parse_func,
        print: print_func,
        verify: verify_func,
    }

    /// Returns from a `shape.func`.
    Return = "shape.return" {
        operands: { operands*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [Func],
        format: "%attrs{ $operands : %type(operands)}",
    }
}

/// Checks `shape.lib`, which names the libraries that apply inside a symbol table.
pub(super) fn verify_attr(ctx: &Context, body: &Body, op: Op, name: Name, value: Attr) -> Result<()> {
    if name.as_str(ctx) != "shape.lib" {
        return Ok(());
    }
    ensure!(body.has_trait(op, Traits::SYMBOL_TABLE), body, op, "has 'shape.lib', which belongs on a symbol table");
    let (inner, table) = body.open(op);
    let (symbols, mut mapped) = (Symbols::new(ctx, inner, table), BTreeSet::new());
    for &reference in value.as_array(ctx).unwrap_or(std::slice::from_ref(&value)) {
        let library = symbols.resolve(reference).filter(|&(owner, symbol)| owner.is::<FunctionLibrary>(symbol));
        let Some((owner, library)) = library else {
            let found = reference.display(ctx);
            return Err(body.error(op, format!("has {found} in 'shape.lib', which names no 'shape.function_library'")));
        };
        let mapping = owner.attr(ctx, library, "mapping").and_then(|mapping| mapping.as_dictionary(ctx));
        for key in mapping.into_iter().flatten().map(|(key, _)| key.as_str(ctx)) {
            ensure!(mapped.insert(key), body, op, "has two shape functions for '{key}' in 'shape.lib'");
        }
    }
    Ok(())
}
