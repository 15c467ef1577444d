//! The `dlti` dialect: attributes that describe a target and how it lays data out.

mod verify;

use terrace_ir::decl::Parametric;
use terrace_ir::decl::prelude::*;

use crate::attrs::kinds::Unsigned;

/// The `dlti` dialect.
pub static DIALECT: Dialect =
    Dialect { attrs: &[ATTRS], verify_attr: Some(verify::verify_attr), ..Dialect::new("dlti") };

attrs! {
    template Table { params: { entries: Entries }, format: "<$entries>", verify: verify_keys }

    /// What is known about a type, or under a name.
    Entry = "dlti.dl_entry" { params: { key: Key, value: AnyAttr }, format: "<$key, $value>" }
    /// A data layout. As a module's `dlti.dl_spec`, it holds for all inside that module.
    Spec = "dlti.dl_spec": Table;
    /// Any facts about a target.
    Map = "dlti.map": Table;
    /// The facts about one device.
    DeviceSpec = "dlti.target_device_spec": Table { verify: verify_named }
    /// The devices of a system, by name.
    SystemSpec = "dlti.target_system_spec": Table { verify: verify_devices }
    /// The alignment of functions' addresses, in bits.
    FunctionPointerAlignment = "dlti.function_pointer_alignment" {
        params: { alignment: Unsigned, function_dependent: BoolAttr },
        format: "<$alignment, function_dependent = $function_dependent>",
    }
}

attr_value!(pub Key: Attr = "a type, or a string that is not empty",
    |ctx, attr| (attr.as_type(ctx).is_some() || attr.as_str(ctx).is_some_and(|name| !name.is_empty())).then_some(attr),
    |value| value);

attr_value!(pub Entries: &'a [Attr] = "a list of entries",
    |ctx, attr| ArrayOf::<Entry>::decode(ctx, attr), |value| ctx.array(value),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        let entries = if p.at(">") { Default::default() } else { p.comma_separated(parse_entry)? };
        Ok(p.ctx.array(&entries))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        let ctx = p.ctx;
        p.comma_separated(pairs(ctx, attr), |p, (key, value)| p.separated([key, value], " = ", Printer::attr));
    }
);

/// Reads `key = value`, or a whole entry.
fn parse_entry(p: &mut Parser<'_>) -> Result<Attr> {
    let (ctx, start, first) = (p.ctx, p.position(), p.attr()?);
    if Entry::cast(ctx, first).is_some() {
        return Ok(first);
    } else if Key::decode(ctx, first).is_none() {
        return Err(
            p.error_at(start, format!("an entry starts with {}, not '{}'", Key::DESCRIPTION, first.display(ctx)))
        );
    }
    p.expect("=")?;
    Ok(Entry::get(ctx, first, p.attr()?))
}

/// The keys and the values of a table, or of its list of entries.
pub(crate) fn pairs(ctx: &Context, table: Attr) -> impl Iterator<Item = (Attr, Attr)> {
    let list = table.as_dialect(ctx).map_or(Some(table), |table| *table.params.first()?);
    let entries = list.and_then(|list| list.as_array(ctx)).unwrap_or_default();
    entries.iter().filter_map(|&entry| Entry::cast(ctx, entry)).map(|entry| (entry.key(ctx), entry.value(ctx)))
}

/// Refuses a table with a key that comes twice, or an entry that is not `allowed`.
fn check_entries(
    ctx: &Context,
    table: &Parametric,
    wanted: &str,
    allowed: impl Fn(Attr, Attr) -> bool,
) -> Result<(), String> {
    let mut seen = rustc_hash::FxHashSet::default();
    for (key, value) in table.params[0].into_iter().flat_map(|list| pairs(ctx, list)) {
        if !seen.insert(key) {
            return Err(format!("has the key {} twice", key.display(ctx)));
        } else if !allowed(key, value) {
            return Err(format!("needs each entry to be {wanted}, unlike that of {}", key.display(ctx)));
        }
    }
    Ok(())
}

fn verify_keys(ctx: &Context, table: &Parametric) -> Result<(), String> {
    check_entries(ctx, table, "", |_, _| true)
}

fn verify_named(ctx: &Context, table: &Parametric) -> Result<(), String> {
    check_entries(ctx, table, "under a string", |key, _| key.as_name(ctx).is_some())
}

fn verify_devices(ctx: &Context, table: &Parametric) -> Result<(), String> {
    let is_device = |key: Attr, value| key.as_name(ctx).is_some() && DeviceSpec::cast(ctx, value).is_some();
    check_entries(ctx, table, "a #dlti.target_device_spec under a string", is_device)
}
