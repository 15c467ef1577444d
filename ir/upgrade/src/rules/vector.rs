//! Older forms of the `vector` dialect's ops.

use super::{Input, drop_index_types, join};
use crate::editor::Editor;
use crate::outline::Op;
use crate::text::{Piece, Text};

pub(super) fn respell<'t>(&Input { text, .. }: &Input<'_, 't>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    match op.name {
        "vector.splat" => {
            let [_, _, ty] = text.read(op.rest, "% A : T")?;
            let shaped = text.shaped(ty)?;
            editor.rename(op, if shaped.kind == "tensor" { "tensor.splat" } else { "vector.broadcast" });
            (shaped.kind != "tensor").then(|| editor.insert(ty.first, format_args!(" {} to", shaped.element)));
        }
        "vector.extract" | "vector.extractelement" => {
            let [_, list, _, ty] = text.read(op.rest, "% [] A : T")?;
            let (vector, depth) = (text.shaped(ty)?, text.items(list).len());
            let part = if depth < vector.sizes.len() { vector.spell("vector", depth) } else { vector.element.into() };
            position(text, editor, op, list)?;
            editor.insert(ty.first, format_args!(" {part} from"));
        }
        "vector.insertelement" => {
            let [_, _, list, _, ty] = text.read(op.rest, "% , % [] A : T")?;
            position(text, editor, op, list)?;
            editor.insert(ty.first, format_args!(" {} into", text.shaped(ty)?.element));
        }
        "vector.insert" | "vector.shuffle" => drop_index_types(text, editor, op)?,
        "vector.reduction" => {
            let [kind, _, _, ty, _] = text.read(op.rest, "S , %, A : T into T")?;
            editor.replace(kind, format_args!("<{}>", combining_kind(text, kind.trim_matches('"'), ty)?));
        }
        "vector.multi_reduction" => multi_reduction(text, editor, op)?,
        "vector.transfer_read" | "vector.transfer_write" => {
            // The padding could be left out.
            if let Some([_, indices, _, source, _]) = text.read(op.rest, "% [] A : T , T") {
                let source = text.shaped(source)?;
                let zero = if source.holds_floats() { "0.0" } else { "0" };
                let padding = editor.define(op, "padding", format_args!("arith.constant {zero} : {}", source.element));
                editor.insert(indices.end + 1, format_args!(", {padding}"));
                return Some(());
            }
            let (entry, masked) = text.outer_tokens(op.rest).find_map(|at| text.entry(text.group(at), "masked"))?;
            let in_bounds = text.array(masked)?.into_iter().map(|is_masked| *is_masked == "false");
            editor.replace(entry, format_args!("in_bounds = [{}]", join(in_bounds)));
        }
        "vector.flat_transpose" => {
            let [_, _, from, _] = text.read(op.rest, "% A : T -> T")?;
            editor.rename(op, "llvm.intr.matrix.transpose");
            editor.replace_token(from.end, "into");
        }
        _ => return None,
    }
    Some(())
}

/// Gives an op that extracts or inserts today's name and position. A position in a value must now be an `index`.
fn position<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>, list: Piece<'t>) -> Option<()> {
    op.name.strip_suffix("element").into_iter().for_each(|name| editor.rename(op, name));
    let Some([index, ty]) = text.read(list, "% : T") else { return drop_index_types(text, editor, op) };
    let index = match *ty {
        "index" => index.to_string(),
        _ => editor.define(op, "position", format_args!("arith.index_cast {index} : {ty} to index")),
    };
    editor.replace(list, index);
    Some(())
}

/// `min` and `max` took their meaning from the vector's elements.
fn combining_kind<'t>(text: &Text<'t>, kind: &str, vector: Piece<'t>) -> Option<String> {
    let vector = text.shaped(vector)?;
    Some(match kind {
        "min" | "max" | "minf" | "maxf" if vector.holds_floats() => format!("{}numf", &kind[..3]),
        "min" | "max" => format!("{kind}{}", if vector.element.starts_with('u') { "ui" } else { "si" }),
        _ => kind.to_owned(),
    })
}

/// It had no accumulator. Today's starts from a value that changes nothing.
fn multi_reduction<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let start = op.rest.first + usize::from(text.token(op.rest.first) == "#vector.kind");
    let [old, source, _, _, from, to] = text.read(text.piece(start, op.rest.end), "<> , % A [] : T to T")?;
    let (kind, vector) = (combining_kind(text, &old, from)?, text.shaped(from)?);
    let highest = || Some((1_u128 << vector.element.strip_prefix('i')?.parse::<u8>().ok().filter(|&w| w < 128)?) / 2);
    let infinity = || match vector.element {
        "f16" => Some("C00"),
        "bf16" => Some("F80"),
        "f32" => Some("F800000"),
        "f64" => Some("FF0000000000000"),
        _ => None,
    };
    let neutral = match (kind.as_str(), vector.holds_floats()) {
        ("add", true) => "-0.0".into(),
        ("mul", true) => "1.0".into(),
        ("minnumf", _) => format!("0x7{}", infinity()?),
        ("maxnumf", _) => format!("0xF{}", infinity()?),
        ("mul", _) => "1".into(),
        ("and" | "minui", _) => "-1".into(),
        ("minsi", _) => highest()?.saturating_sub(1).to_string(),
        ("maxsi", _) => format!("-{}", highest()?),
        _ => "0".into(),
    };
    let neutral = if text.is_shaped(to, "vector") { format!("dense<{neutral}>") } else { neutral };
    let accumulator = editor.define(op, "neutral", format_args!("arith.constant {neutral} : {to}"));
    editor.replace(old, kind);
    editor.insert(source.end, format_args!(", {accumulator}"));
    Some(())
}
