//! Checks of functions.

use rustc_hash::FxHashSet;
use terrace_ir::function::{dictionary_at, is_declaration};

use super::check_type;
use crate::ops::prelude::*;
use crate::*;

pub(crate) fn function(ctx: &Context, body: &Body, op: Func) -> Result<()> {
    let linkage = op.linkage(ctx, body);
    ensure!(linkage != Linkage::Common, body, op, "cannot have 'common' linkage");
    check_parameters(ctx, body, op)?;
    let (params, results) = op.signature(ctx, body);
    for (verb, types) in [("takes", params), ("returns", results)] {
        if let Some(ty) = types.iter().find(|&&ty| !is_compatible(ctx, ty)) {
            return Err(body.error(op, format!("{verb} '{}', which LLVM does not have", ty.display(ctx))));
        }
    }
    if is_declaration(body, op.0) {
        let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        ensure!(
            is_external,
            body,
            op,
            "has no body, so its linkage is 'external' or 'extern_weak', not '{}'",
            linkage.keyword()
        );
        return Ok(());
    }
    let no_inline = op.no_inline(ctx, body);
    ensure!(!(no_inline && op.always_inline(ctx, body)), body, op, "cannot be both 'no_inline' and 'always_inline'");
    ensure!(no_inline || !op.optimize_none(ctx, body), body, op, "is 'optimize_none', so it must be 'no_inline' too");
    Ok(())
}

fn check_parameters(ctx: &Context, body: &Body, op: Func) -> Result<()> {
    let ty = op.function_type(ctx, body);
    for (list, types) in [("arg_attrs", ty.params(ctx)), ("res_attrs", ty.results(ctx))] {
        for (index, &ty) in types.iter().enumerate().filter(|_| body.attr(ctx, op.0, list).is_some()) {
            let entries =
                dictionary_at(ctx, body, op.0, list, index).and_then(|dictionary| dictionary.as_dictionary(ctx));
            for &(name, value) in entries.unwrap_or_default() {
                let name = name.as_str(ctx);
                let Some(attr) = name.strip_prefix("llvm.").and_then(ParameterAttr::named) else { continue };
                let refuse = |problem| body.error(op, format!("has the attribute '{name}', which {problem}"));
                attr.check(ctx, value, ty, list == "res_attrs").map_err(refuse)?;
            }
        }
    }
    Ok(())
}

/// All exceptions in a function have one type, and no two blocks have one tag.
pub(crate) fn contents(ctx: &Context, body: &Body, op: Func) -> Result<()> {
    let (mut exception, mut tags) = (None, FxHashSet::default());
    for inner in body.blocks(op.body(body)).flat_map(|block| body.ops(block)) {
        let thrown = body
            .cast::<LandingPad>(inner)
            .map(|pad| pad.res(body))
            .or_else(|| Some(body.cast::<Resume>(inner)?.value(body)));
        if let Some(ty) = thrown.map(|value| body.type_of(value)) {
            check_type(ctx, body, op.0, "each of its exceptions", ty, *exception.get_or_insert(ty))?;
        } else if let Some(tag) = body.cast::<BlockTag>(inner).map(|tag| tag.tag(ctx, body).id(ctx)) {
            ensure!(tags.insert(tag), body, inner, "has the tag {tag}, which its function already uses");
        }
    }
    Ok(())
}
