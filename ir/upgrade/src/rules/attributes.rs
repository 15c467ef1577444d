//! Types and attributes, wherever they stand.

use super::{Input, llvm_types};
use crate::editor::Editor;
use crate::text::Text;
use crate::tokens::Kind;

pub(super) fn respell<'t>(&Input { text, .. }: &Input<'_, 't>, editor: &mut Editor<'_, 't>) {
    let (mut at, mut end_of_llvm_type) = (0, 0);
    while at < text.tokens.len() {
        let word = text.token(at);
        let with_parameters = if text.token(at + 1) == "<" { text.after(at + 1) } else { at + 1 };
        if word == "!llvm" || word.starts_with("!llvm.") || at < end_of_llvm_type {
            end_of_llvm_type = end_of_llvm_type.max(with_parameters);
            let subject = || format!("the type '{}'", text.piece(at, with_parameters));
            editor.attempt(at, subject, |editor| llvm_types::respell(text, editor, at));
        } else if word.starts_with(['!', '#']) && !word.starts_with("!async.") && word != "#vector.kind" {
            // What stands in the brackets of another dialect's type or attribute is that dialect's business.
            at = with_parameters - 1;
        }
        match word {
            "type" => editor.attempt(at, || "'type' in an alias".into(), |editor| type_alias(text, editor, at)),
            "(" => {
                let subject = || "a map or a set without 'affine_map<...>' or 'affine_set<...>'".into();
                editor.attempt(at, subject, |editor| bare_map(text, editor, at));
            }
            "memref" => {
                let subject = || "the layout 'offset: ..., strides: [...]'".into();
                editor.attempt(at, subject, |editor| strided_layout(text, editor, at));
            }
            "minf" | "maxf" | "llvm.noalias" => {
                editor.attempt(at, || format!("this '{word}'"), |editor| keyword(text, editor, at));
            }
            _ => {}
        }
        at += 1;
    }
}

/// `!name = type i32`.
fn type_alias<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, at: usize) -> Option<()> {
    (at >= 2 && text.is(at - 2, Kind::Type) && text.defines_alias(at - 2)).then(|| editor.remove(at, at + 1))
}

fn is_builtin_type(word: &str) -> bool {
    let is_sized =
        |prefix| word.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    matches!(word, "index" | "none") || ["i", "si", "ui", "f", "bf", "tf"].into_iter().any(is_sized)
}

/// `(i)[n] -> (i + n)` and `(i)[n] : (i >= 0)`.
fn bare_map<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, at: usize) -> Option<()> {
    let before = text.token_before(at);
    let is_operand = matches!(before, "affine.apply" | "affine.min" | "affine.max" | "affine.if" | "max" | "min");
    if !is_operand && !matches!(before, "=" | "," | "[" | "to") {
        return None;
    }
    let symbols = text.inside(text.after(at), "[");
    let separator = symbols.map_or(text.after(at), |symbols| symbols.end + 1);
    let (dims, results) = (text.inside(at, "(")?, text.inside(separator + 1, "(")?);
    let inputs = [text.items(dims), symbols.map(|symbols| text.items(symbols)).unwrap_or_default()].concat();
    inputs.iter().try_for_each(|&input| text.read::<1>(input, "W").map(drop))?;
    let has = |wanted: &[&str]| (results.first..results.end).any(|at| wanted.contains(&text.token(at)));
    let starts_with_number = text.is(results.first, Kind::Number) || text.token(results.first) == "-";
    // `(i1) -> (i1)` could be a map, but it is also the type of a function.
    let is_no_type = is_operand
        || symbols.is_some()
        || starts_with_number
        || inputs.iter().any(|input| !is_builtin_type(input) || **input == "i0");
    let kind = match text.token(separator) {
        "->" if is_no_type => "map",
        ":" if has(&["=", "<="]) => "set",
        _ => return None,
    };
    editor.replace_token(at, format_args!("affine_{kind}<("));
    editor.insert(results.end + 1, ">");
    Some(())
}

/// `memref<?xf32, offset: ?, strides: [1]>`.
fn strided_layout<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, at: usize) -> Option<()> {
    let parts = text.items(text.inside(at + 1, "<")?);
    let ([offset], [strides]) = (text.read(*parts.get(1)?, "offset : *")?, text.read(*parts.get(2)?, "strides : []")?);
    let offset = if *offset == "0" { String::new() } else { format!(", offset: {offset}") };
    editor.replace(text.piece(parts[1].first, parts[2].end), format_args!("strided<[{strides}]{offset}>"));
    Some(())
}

fn keyword<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, at: usize) -> Option<()> {
    let (word, value) = (text.token(at), (text.token(at + 1) == "=").then(|| text.token(at + 2)));
    match (word, value) {
        ("minf" | "maxf", _) if text.token_before(at) == "<" && text.token(at + 1) == ">" => {
            editor.replace_token(at, format_args!("{}numf", &word[..3]));
        }
        ("llvm.noalias", Some("true")) => editor.remove(at + 1, at + 3),
        ("llvm.noalias", Some("false")) => editor.remove_item(text.piece(at, at + 3)),
        _ => return None,
    }
    Some(())
}
