//! Checks of what stands in a module beside functions, and of the module's own attributes.

use terrace_ir::function::is_declaration;

use super::{check_type, constants, referenced};
use crate::ops::prelude::*;
use crate::*;

pub(crate) fn in_module(_: &Context, body: &Body, op: Op) -> Result<()> {
    let is_placed = body.parent_op(op).is_none_or(|parent| body.has_trait(parent, Traits::SYMBOL_TABLE));
    ensure!(is_placed, body, op, "must stand directly inside a module");
    Ok(())
}

pub(crate) fn comdat_reference(ctx: &Context, body: &Body, op: Op, symbols: &Symbols<'_>) -> Result<()> {
    let Some(reference) = body.attr(ctx, op, "comdat") else { return Ok(()) };
    let is_selector = symbols.resolve(reference).is_some_and(|(body, op)| body.is::<ComdatSelector>(op));
    ensure!(is_selector, body, op, "needs {} to be an 'llvm.comdat_selector'", reference.display(ctx));
    Ok(())
}

fn is_zero(ctx: &Context, value: Attr) -> bool {
    match value.kind(ctx) {
        AttrKind::Int(_, value) => value.is_zero(),
        AttrKind::Float(_, value) => value.is_zero(),
        AttrKind::Dense(dense) => dense.data().iter().all(|&byte| byte == 0),
        AttrKind::Array(items) => items.iter().all(|&item| is_zero(ctx, item)),
        _ => ZeroAttr::cast(ctx, value).is_some(),
    }
}

pub(crate) fn global(ctx: &Context, body: &Body, op: Global) -> Result<()> {
    let (ty, value, linkage) = (op.global_type(ctx, body), op.value(ctx, body), op.linkage(ctx, body));
    let is_storable = TargetType::cast(ctx, ty).is_none_or(|target| target.is_storable(ctx) && value.is_none());
    ensure!(
        is_compatible_outer(ctx, ty) && is_pointee(ctx, ty) && is_storable,
        body,
        op,
        "cannot hold '{}'",
        ty.display(ctx)
    );
    if let Some(text) = value.and_then(|value| value.as_name(ctx)) {
        constants::check_text(ctx, body, op.0, text, ty)?;
    }
    ensure!(
        linkage != Linkage::Common || value.is_none_or(|value| is_zero(ctx, value)),
        body,
        op,
        "is 'common', so its value must be zero"
    );
    ensure!(
        linkage != Linkage::Appending || ArrayType::cast(ctx, ty).is_some(),
        body,
        op,
        "is 'appending', so it must be an array"
    );
    let alignment = op.alignment(ctx, body).unwrap_or(1);
    ensure!(
        (alignment as u64).is_power_of_two(),
        body,
        op,
        "needs an alignment that is a power of two, not {alignment}"
    );
    ensure!(op.addr_space(ctx, body) >= 0, body, op, "needs an address space that is not negative");
    Ok(())
}

/// The value that the region of a global or an alias returns, which must come about with no effects.
fn initial_value(ctx: &Context, body: &Body, op: Op) -> Result<Value> {
    let block = body.single_block(body.regions(op)[0]).filter(|&block| body.arguments(block).is_empty());
    let returned = block.and_then(|block| body.cast::<Return>(body.last_op(block)?)?.arg(body));
    let returned = returned.ok_or_else(|| body.error(op, "needs a region of one block that returns a value"))?;
    for inner in block.into_iter().flat_map(|block| body.ops(block)) {
        ensure!(
            interfaces::is_effect_free(ctx, body, inner),
            body,
            inner,
            "has effects, so it cannot be part of a first value"
        );
    }
    Ok(returned)
}

pub(crate) fn initializer(ctx: &Context, body: &Body, op: Global) -> Result<()> {
    if is_declaration(body, op.0) {
        return Ok(());
    }
    check_type(
        ctx,
        body,
        op.0,
        "what its region returns",
        body.type_of(initial_value(ctx, body, op.0)?),
        op.global_type(ctx, body),
    )?;
    ensure!(op.value(ctx, body).is_none(), body, op, "cannot have both a value and a region");
    Ok(())
}

/// The linkages that make sense for another name for a definition.
fn check_linkage(body: &Body, op: Op, linkage: Linkage) -> Result<()> {
    let is_allowed = !matches!(linkage, Linkage::Appending | Linkage::Common | Linkage::ExternWeak);
    ensure!(is_allowed, body, op, "cannot have '{}' linkage", linkage.keyword());
    Ok(())
}

pub(crate) fn alias(ctx: &Context, body: &Body, op: Alias) -> Result<()> {
    let ty = op.alias_type(ctx, body);
    ensure!(is_compatible_outer(ctx, ty) && is_pointee(ctx, ty), body, op, "cannot name '{}'", ty.display(ctx));
    check_linkage(body, op.0, op.linkage(ctx, body))?;
    ensure!(
        is_pointer(ctx, body.type_of(initial_value(ctx, body, op.0)?)),
        body,
        op,
        "needs its region to return a pointer"
    );
    Ok(())
}

/// The function at the end of a chain of aliases that starts at `symbol`.
pub(super) fn aliased_function(ctx: &Context, symbols: &Symbols<'_>, symbol: Op) -> Option<Func> {
    let module = symbols.body();
    let target = |&symbol: &Op| {
        let (body, alias) = module.open(module.cast::<Alias>(symbol)?.0);
        let address = body.nested_ops(alias).into_iter().find_map(|op| body.cast::<AddressOf>(op))?;
        symbols.get(address.global_name(ctx, body))
    };
    // The limit ends a cycle.
    std::iter::successors(Some(symbol), target).take(module.op_capacity()).find_map(|symbol| module.cast(symbol))
}

pub(crate) fn ifunc(ctx: &Context, body: &Body, op: IFunc, symbols: &Symbols<'_>) -> Result<()> {
    check_linkage(body, op.0, op.linkage(ctx, body))?;
    let (module, resolver) = (symbols.body(), referenced(ctx, body, op.0, op.resolver(ctx, body), symbols)?);
    let resolver = aliased_function(ctx, symbols, resolver).filter(|function| !is_declaration(module, function.0));
    let resolver = resolver.ok_or_else(|| body.error(op, "needs its resolver to be a function with a body"))?;
    ensure!(
        resolver.linkage(ctx, module) != Linkage::AvailableExternally,
        body,
        op,
        "needs a resolver that is defined here"
    );
    ensure!(
        is_pointer(ctx, resolver.function_type(ctx, module).result(ctx)),
        body,
        op,
        "needs its resolver to return a pointer"
    );
    Ok(())
}

pub(crate) fn structors(ctx: &Context, body: &Body, op: Op, symbols: &Symbols<'_>) -> Result<()> {
    let [functions, priorities, data] =
        [0, 1, 2].map(|index| decode_verified::<ArrayAttr>(ctx, body.property(op, index)));
    ensure!(
        functions.len() == priorities.len() && functions.len() == data.len(),
        body,
        op,
        "needs three lists of one length"
    );
    for (function, &data) in functions.iter().filter_map(|function| function.as_symbol(ctx)).zip(data) {
        let symbol = referenced(ctx, body, op, function, symbols)?;
        let is_defined = symbols.body().is::<Func>(symbol) && !is_declaration(symbols.body(), symbol);
        ensure!(is_defined, body, op, "needs '@{}' to be an LLVM function with a body", function.as_str(ctx));
        match data.as_symbol(ctx) {
            Some(name) => referenced(ctx, body, op, name, symbols).map(drop)?,
            None => {
                ensure!(ZeroAttr::cast(ctx, data).is_some(), body, op, "needs its data to be symbols or #llvm.zero")
            }
        }
    }
    Ok(())
}

pub(crate) fn comdat(_: &Context, body: &Body, op: Comdat) -> Result<()> {
    for inner in body.blocks(op.body(body)).flat_map(|block| body.ops(block)) {
        ensure!(
            body.is::<ComdatSelector>(inner),
            body,
            inner,
            "cannot stand in 'llvm.comdat', which holds only selectors"
        );
    }
    Ok(())
}

/// An attribute named `llvm.something` on any op.
pub(crate) fn dialect_attr(ctx: &Context, body: &Body, op: Op, name: Name, value: Attr) -> Result<()> {
    if name.as_str(ctx) != "llvm.data_layout" {
        return Ok(());
    }
    let text = value.as_str(ctx).ok_or_else(|| body.error(op, "needs 'llvm.data_layout' to be a string"))?;
    DataLayout::parse(text).map(drop).map_err(|problem| body.error(op, format!("has a data layout in which {problem}")))
}
