//! The `func` that belonged to no dialect, and the runner utilities' older names.
//!
//! In 2019 that op also held the LLVM dialect's code. Such a function becomes an `llvm.func`, and calls follow it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Input;
use crate::editor::Editor;
use crate::outline::Op;
use crate::text::Text;
use crate::tokens::Kind;

/// For each old function, whether it becomes an `llvm.func`.
pub(super) struct Functions<'t>(FxHashMap<&'t str, bool>);

pub(super) fn is_old_function(op: &Op<'_>) -> bool {
    matches!(op.name, "func" | "builtin.func")
}

/// The token of the symbol that an op in the custom form defines or refers to.
pub(super) fn symbol_of(text: &Text<'_>, op: &Op<'_>) -> Option<usize> {
    (op.rest.first..op.rest.end).take(4).find(|&at| text.is(at, Kind::Symbol))
}

/// The braces at a function's end: its attributes, and its body.
fn braces<'t>(text: &Text<'t>, op: &Op<'t>) -> [Option<usize>; 2] {
    let find = |are_attributes| {
        let is_wanted =
            |&at: &usize| text.token(at) == "{" && (text.token_before(at) == "attributes") == are_attributes;
        text.outer_tokens(op.rest).find(is_wanted)
    };
    [find(true), find(false)]
}

impl<'t> Functions<'t> {
    pub fn new(&Input { text, outline, .. }: &Input<'_, 't>) -> Self {
        let name = |op: &Op<'t>| symbol_of(text, op).map(|at| text.token(at));
        let in_llvm = outline.ops.iter().filter(|op| op.name.starts_with("llvm."));
        let used_in_llvm: FxHashSet<_> = in_llvm.filter_map(name).collect();
        let classify = |function: &Op<'t>| {
            let has = |names: &[&str]| outline.children(function).any(|op| names.contains(&op.name));
            let name = name(function)?;
            Some((name, has(&["llvm.return"]) || (used_in_llvm.contains(name) && !has(&["return", "std.return"]))))
        };
        Self(outline.ops.iter().filter(|op| is_old_function(op) && !op.is_generic).filter_map(classify).collect())
    }

    /// The name for a function or a call, if the kind of function makes it another than usual.
    pub fn name_for(&self, input: &Input<'_, 't>, op: &Op<'t>) -> Option<&'static str> {
        match (op.name, *self.0.get(input.text.token(symbol_of(input.text, op)?))?) {
            ("func" | "builtin.func", true) => Some("llvm.func"),
            ("call" | "std.call", true) => Some("llvm.call"),
            ("llvm.call", false) => Some("func.call"),
            _ => None,
        }
    }
}

/// A declaration must now be private, and visibility and variadic arguments are written otherwise.
pub(super) fn respell_header<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>, is_llvm: bool) {
    if op.is_generic {
        let dictionary = text.outer_tokens(op.rest).find(|&at| text.token(at) == "{").map(|at| text.group(at));
        let Some(dictionary) = dictionary else { return };
        if let Some((entry, _)) = text.entry(dictionary, "type") {
            let is_declaration = text.read::<1>(op.rest, "( ) ( { } ) *").is_some();
            let needs_private = is_declaration && text.entry(dictionary, "sym_visibility").is_none();
            let visibility = if needs_private { "sym_visibility = \"private\", " } else { "" };
            editor.replace_token(entry.first, format_args!("{visibility}function_type"));
        }
        return;
    }
    let ([attributes, body], has_visibility) = (braces(text, op), text.is(op.rest.first, Kind::Word));
    let entry = |key| text.entry(text.group(attributes?), key);
    let mut visibility = body.is_none().then_some("private");
    if let Some((entry, value)) = entry("sym_visibility") {
        editor.remove_item(entry);
        visibility = Some(value.trim_matches('"'));
    }
    match visibility {
        _ if is_llvm && has_visibility => editor.remove(op.rest.first, op.rest.first + 1),
        Some(visibility) if !is_llvm && !has_visibility => editor.insert(op.rest.first, format_args!(" {visibility}")),
        _ => {}
    }
    let parameters = symbol_of(text, op).and_then(|symbol| text.inside(symbol + 1, "("));
    match (entry("std.varargs"), parameters) {
        (Some((entry, value)), Some(parameters)) if is_llvm && *value == "true" => {
            editor.remove_item(entry);
            editor.insert(parameters.end, if parameters.is_empty() { "..." } else { ", ..." });
        }
        (Some((entry, _)), _) => editor.replace_token(entry.first, "func.varargs"),
        _ => {}
    }
}

/// `print_memref_f32` is now `printMemrefF32`, and so on.
fn utility_name(old: &str) -> Option<String> {
    let (prefix, old) = old.split_at(old.find("print_").filter(|&at| ["@", "@_mlir_ciface_"].contains(&&old[..at]))?);
    let words: Vec<_> = old.split('_').skip(1).collect();
    let is_element = |word| matches!(word, "i8" | "i32" | "i64" | "f32" | "f64");
    let is_known = match words[..] {
        ["c", "string"] => return Some(format!("{prefix}printString")),
        [word] => matches!(word, "i64" | "u64" | "f32" | "f64" | "open" | "close" | "comma" | "newline" | "flops"),
        ["memref", element] | ["memref", "shape", element] => is_element(element),
        ["memref", "0d" | "1d" | "2d" | "3d" | "4d", "f32"] | ["memref", "vector", "4x4xf32"] => true,
        _ => false,
    };
    let capitalized = words.iter().map(|word| word[..1].to_uppercase() + &word[1..]);
    is_known.then(|| format!("{prefix}print{}", capitalized.collect::<String>()))
}

/// Renames the utilities that the text declares but does not define.
pub(super) fn rename_utilities<'t>(&Input { text, outline, .. }: &Input<'_, 't>, editor: &mut Editor<'_, 't>) {
    let functions = outline.ops.iter().filter(|op| is_old_function(op) || matches!(op.name, "func.func" | "llvm.func"));
    let functions: Vec<_> = functions.filter_map(|op| Some((op, symbol_of(text, op)?))).collect();
    let (taken, mut renamed) =
        (FxHashSet::from_iter(functions.iter().map(|&(_, at)| text.token(at))), FxHashMap::default());
    for (op, symbol) in functions {
        let (old, [attributes, body]) = (text.token(symbol), braces(text, op));
        let Some(new) = utility_name(old).filter(|new| body.is_none() && !taken.contains(new.as_str())) else {
            continue;
        };
        // Those for one rank exist only with a C interface.
        let is_ranked = old.contains("d_f32") || old.contains("vector");
        if is_ranked && old.starts_with("@print") && op.name != "llvm.func" && attributes.is_none() {
            editor.insert(op.rest.end, " attributes {llvm.emit_c_interface}");
        }
        renamed.insert(old, new);
    }
    for at in (0..text.tokens.len()).filter(|&at| text.is(at, Kind::Symbol)) {
        renamed.get(text.token(at)).into_iter().for_each(|new| editor.replace_token(at, new));
    }
}
