//! What the compiler knows, for menus and completion.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use terrace::ir::Context;
use terrace::passes::{OptionDef, OptionKind, Registry};

pub fn passes(registry: &Registry) -> Json {
    let describe = |option: &OptionDef| {
        let (kind, choices) = match option.kind {
            OptionKind::Bool(_) => ("bool", &[][..]),
            OptionKind::Int(_) => ("int", &[][..]),
            OptionKind::Choice(words) => ("choice", words),
            OptionKind::Text(_) => ("text", &[][..]),
        };
        let OptionDef { name, doc, .. } = option;
        json!({ "name": name, "doc": doc, "kind": kind, "default": option.default_text(), "choices": choices })
    };
    let mut passes = Vec::from_iter(registry.passes());
    passes.sort_unstable_by_key(|pass| pass.name);
    Json::from_iter(passes.into_iter().map(|pass| {
        json!({ "name": pass.name, "doc": pass.doc, "options": Json::from_iter(pass.options.iter().map(describe)) })
    }))
}

pub fn dialects(ctx: &Context) -> Json {
    // A dialect may be registered in several parts.
    let mut dialects = BTreeMap::<&str, Vec<Json>>::new();
    for dialect in ctx.dialects() {
        let ops = dialect.ops.iter().copied().flatten().map(|op| json!({ "name": op.name, "doc": op.doc.trim() }));
        dialects.entry(dialect.name).or_default().extend(ops);
    }
    Json::from_iter(dialects.into_iter().map(|(name, ops)| json!({ "name": name, "ops": ops })))
}
