//! The older spellings. A rule returns None if its form is not there, and its edits are then dropped.

mod attributes;
mod functions;
mod linalg;
mod llvm;
mod llvm_types;
mod loops;
mod names;
mod standard;
mod vector;

use terrace_ir::Context;

use crate::editor::Editor;
use crate::outline::{Op, Outline};
use crate::text::Text;

pub(crate) struct Input<'i, 't> {
    pub ctx: &'i Context,
    pub text: &'i Text<'t>,
    pub outline: &'i Outline<'t>,
}

/// Each round sees the text that the one before has left, so a rule may copy what earlier rounds respell.
pub(crate) const ROUNDS: [for<'t> fn(&Input<'_, 't>, &mut Editor<'_, 't>); 4] =
    [attributes::respell, names::respell, forms, loops::respell];

/// Ops that have today's names, but not today's syntax.
fn forms<'t>(input: &Input<'_, 't>, editor: &mut Editor<'_, 't>) {
    let variadic = llvm::variadic_functions(input);
    for op in &input.outline.ops {
        attempt_on(editor, op, |editor| standard::segment_sizes(input, editor, op));
        attempt_on(editor, op, |editor| match op.name.split_once('.')?.0 {
            _ if matches!(op.name, "func.func" | "llvm.func") => llvm::passed_types(input.text, editor, op),
            "llvm" => llvm::respell(input, editor, op, &variadic),
            _ if op.is_generic => None,
            "linalg" => linalg::respell(input, editor, op),
            "vector" => vector::respell(input, editor, op),
            _ => standard::respell(input, editor, op),
        });
    }
}

fn attempt_on<'e, 't>(editor: &mut Editor<'e, 't>, op: &Op<'t>, rule: impl FnOnce(&mut Editor<'e, 't>) -> Option<()>) {
    editor.attempt(op.name_token(), || format!("this form of '{}'", op.name), rule);
}

/// Joins with commas.
fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `[0 : i32, 1 : i32]` was once the way to write `[0, 1]`.
fn drop_index_types<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let list = text.outer_tokens(op.rest).find_map(|at| text.inside(at, "["))?;
    for item in text.items(list) {
        if let Some([_, ty]) = text.read(item, "N : T").or_else(|| text.read(item, "- N : T")) {
            editor.remove(ty.first - 1, ty.end);
        }
    }
    Some(())
}
