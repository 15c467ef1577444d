//! Checks the `dlti.` attributes of ops.

use terrace_ir::builtin::Module;
use terrace_ir::decl::prelude::*;

use super::{Map, Spec, SystemSpec, pairs};
use crate::DataLayout;
use crate::layout::is_alignable;

pub(super) fn verify_attr(ctx: &Context, body: &Body, op: Op, name: Name, value: Attr) -> Result<()> {
    let name = name.as_str(ctx);
    let Some(def) = [Spec::def(), Map::def(), SystemSpec::def()].into_iter().find(|def| def.name == name) else {
        return Err(body.error(op, format!("has the attribute '{name}', which the 'dlti' dialect does not know")));
    };
    let fits = value.as_dialect(ctx).is_some_and(|value| value.def == def);
    ensure!(fits, body, op, "needs '{name}' to be a #{name} attribute, not '{}'", value.display(ctx));
    if def == Spec::def() && body.is::<Module>(op) {
        for (key, entry) in pairs(ctx, value) {
            let refuse =
                |problem| body.error(op, format!("has a data layout whose entry for {} {problem}", key.display(ctx)));
            DataLayout::default().apply_entry(ctx, key, entry).map_err(refuse)?;
        }
        check_nested(ctx, body.open(op).0, value)?;
    }
    Ok(())
}

/// A module inside may change how types lie, but not a named setting such as the byte order.
fn check_nested(ctx: &Context, module: &Body, outer: Attr) -> Result<()> {
    for inner in module
        .isolated_ops()
        .into_iter()
        .filter_map(|op| module.inner(op))
        .filter(|inner| inner.is::<Module>(inner.root()))
    {
        for (key, value) in
            inner.attr(ctx, inner.root(), Spec::def().name).into_iter().flat_map(|spec| pairs(ctx, spec))
        {
            let is_fixed = key.as_type(ctx).is_none_or(|ty| !is_alignable(ctx, ty));
            let differs = pairs(ctx, outer).any(|other| other.0 == key && other.1 != value);
            ensure!(
                !(is_fixed && differs),
                inner,
                inner.root(),
                "changes the entry for {} of the data layout around it",
                key.display(ctx)
            );
        }
        check_nested(ctx, inner, outer)?;
    }
    Ok(())
}
