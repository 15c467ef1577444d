//! Each function's blocks and the branches between them.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use terrace::ir::interfaces::Function;
use terrace::ir::{self, Body, Context, PrintOptions, symbol_name};

pub fn describe(ctx: &Context, module: &Body, mut options: PrintOptions) -> Json {
    options.local_scope = true;
    let mut functions = Vec::new();
    module.walk_deep(&mut |body, op| {
        if let Some(function) = body.inner(op).filter(|_| body.def(op).interface::<Function>().is_some()) {
            functions.extend(describe_function(ctx, function, options));
        }
    });
    functions.into()
}

/// None for a declaration.
fn describe_function(ctx: &Context, function: &Body, options: PrintOptions) -> Option<Json> {
    let blocks = Vec::from_iter(function.blocks(*function.regions(function.root()).first()?));
    if blocks.is_empty() {
        return None;
    }
    let indices: HashMap<_, usize> = blocks.iter().copied().zip(0..).collect();
    let edges = blocks.iter().flat_map(|from| {
        function.block_successors(*from).iter().map(|to| json!({ "from": indices[from], "to": indices[to] }))
    });
    let texts = block_texts(&ir::print(ctx, function, options)).into_iter().map(|text| {
        let label = if text.starts_with('^') { text.split(['(', ':']).next() } else { Some("^bb0") };
        json!({ "label": label, "text": text })
    });
    let name = symbol_name(ctx, function, function.root())?.as_str(ctx);
    Some(json!({ "name": name, "blocks": Json::from_iter(texts), "edges": Json::from_iter(edges) }))
}

/// Cuts a printed function at its own labels, which unlike those of nested regions are not indented.
fn block_texts(function: &str) -> Vec<String> {
    let lines = Vec::from_iter(function.lines().skip(1).take_while(|line| !line.starts_with('}')));
    lines.chunk_by(|_, next| !next.starts_with('^')).map(|block| block.join("\n")).collect()
}
