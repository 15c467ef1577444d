//! Forms of the LLVM dialect's ops up to MLIR 16. Those that only follow from typed pointers are the dialect's own.

use rustc_hash::FxHashMap;

use super::functions::symbol_of;
use super::llvm_types::with_prefix;
use super::{Input, drop_index_types, join};
use crate::editor::Editor;
use crate::outline::Op;
use crate::text::{Piece, Text};
use crate::tokens::Kind;

/// The parameter lists of the variadic functions, by name.
pub(super) type Variadic<'t> = FxHashMap<&'t str, Piece<'t>>;

pub(super) fn variadic_functions<'t>(&Input { text, outline, .. }: &Input<'_, 't>) -> Variadic<'t> {
    let parameters = |op: &Op<'t>| {
        let symbol = symbol_of(text, op)?;
        Some((text.token(symbol), text.inside(symbol + 1, "(").filter(|list| list.ends_with("..."))?))
    };
    outline.ops.iter().filter(|op| op.name == "llvm.func").filter_map(parameters).collect()
}

pub(super) fn respell<'t>(
    input: &Input<'_, 't>,
    editor: &mut Editor<'_, 't>,
    op: &Op<'t>,
    variadic: &Variadic<'t>,
) -> Option<()> {
    let text = input.text;
    if op.is_generic {
        return immediates(input, editor, op);
    }
    match op.name.strip_prefix("llvm.")? {
        "extractvalue" | "insertvalue" => drop_index_types(text, editor, op)?,
        "shufflevector" => {
            let [.., first, second] = text.read::<6>(op.rest, "% , % [] A : T , T")?;
            drop_index_types(text, editor, op)?;
            editor.remove(first.end, second.end);
        }
        "extractelement" => {
            let [vector, index, attrs, ty] = text.read(op.rest, "% , % A : T")?;
            editor.replace(op.rest, format_args!("{vector}[{index} : i32]{attrs} : {ty}"));
        }
        "insertelement" => {
            let [vector, value, index, attrs, ty] = text.read(op.rest, "% , % , % A : T")?;
            editor.replace(op.rest, format_args!("{value}, {vector}[{index} : i32]{attrs} : {ty}"));
        }
        "getelementptr" => field_numbers(input, editor, op)?,
        "call" => state_variadic(text, editor, op, variadic)?,
        "switch" => text.read(op.rest, "% , *").map(|[value, _]| editor.insert(value.end, " : i32"))?,
        "cond_br" => {
            let [_, weights, _] = text.read(op.rest, "% weights () *")?;
            text.read(weights, "dense <> : T").map(|[list, _]| editor.replace(weights, list))?;
        }
        "mlir.constant" => match text.read(op.rest, "( @ ) A : T") {
            Some([symbol, attrs, ty]) => editor.rewrite(op, format_args!("llvm.mlir.addressof {symbol}{attrs} : {ty}")),
            None => float_constant(text, editor, op)?,
        },
        "mlir.global_ctors" | "mlir.global_dtors" => {
            let [entries] = text.read(op.rest, "{}")?;
            let (_, priorities) = text.entry(op.rest, "priorities")?;
            let data = join(text.array(priorities)?.iter().map(|_| "#llvm.zero"));
            editor.replace(op.rest, format_args!("{entries}, data = [{data}]"));
        }
        "intr.vastart" | "intr.vaend" | "intr.stackrestore" => {
            text.read::<2>(op.rest, "% A").map(|_| editor.insert(op.rest.end, " : !llvm.ptr<i8>"))?;
        }
        "intr.vacopy" => {
            text.read::<3>(op.rest, "% to % A")
                .map(|_| editor.insert(op.rest.end, " : !llvm.ptr<i8>, !llvm.ptr<i8>"))?;
        }
        _ => return None,
    }
    Some(())
}

/// `llvm.byval` and `llvm.sret` on a function's parameter did not repeat what its pointer points to.
pub(super) fn passed_types<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    for parameter in text.items(text.inside(symbol_of(text, op)? + 1, "(")?) {
        let Some([pointer, attrs]) = text.read(without_name(text, parameter), "!llvm.ptr <> A") else { continue };
        let entries = ["llvm.byval", "llvm.sret"].into_iter().filter_map(|key| text.entry(attrs, key));
        for (entry, _) in entries.filter(|(_, value)| value.is_empty()) {
            editor.insert(entry.end, format_args!(" = {}", with_prefix(text.items(pointer).first()?)));
        }
    }
    Some(())
}

fn without_name<'t>(text: &Text<'t>, parameter: Piece<'t>) -> Piece<'t> {
    text.read(parameter, "% : *").map_or(parameter, |[_, rest]| rest)
}

/// A float used to be rounded to the result's type. It must now have that type.
fn float_constant<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let [value, _, ty] = text.read(op.rest, "() A : T")?;
    let is_decimal =
        value.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) && value.contains('.');
    (is_decimal && matches!(*ty, "f16" | "bf16" | "f32" | "f64")).then_some(())?;
    if text.token_before(value.end - 1) == ":" {
        (text.token(value.end - 1) != *ty).then(|| editor.replace_token(value.end - 1, ty))
    } else {
        (*ty != "f64").then(|| editor.insert(value.end, format_args!(" : {ty}")))
    }
}

/// The integer or the boolean that a value is, if an op in the custom form says so.
fn constant<'t>(input: &Input<'_, 't>, user: &Op<'t>, value: Piece<'t>) -> Option<&'t str> {
    let (text, op) = (input.text, input.outline.definition(user, &value)?);
    let at = match op.name {
        "llvm.mlir.constant" => op.rest.first + 1,
        "arith.constant" => op.rest.first,
        _ => return None,
    };
    Some(text.token(at)).filter(|&word| text.is(at, Kind::Number) || word == "true" || word == "false")
}

/// The number of a struct's field was a value. It must now be written out.
fn field_numbers<'t>(input: &Input<'_, 't>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let text = input.text;
    let [_, indices, _, types, _] = text.read(op.rest, "% [] A : () -> T")?;
    let (types, indices) = (text.items(types), text.items(indices));
    let parts = |ty| {
        let name = text.resolve(ty).first;
        Some((text.token(name).trim_start_matches("!llvm."), text.inside(name + 1, "<")?))
    };
    let mut within = parts(*types.first()?).and_then(|(_, inside)| text.items(inside).first().copied());
    let mut index_types = types[1..].iter();
    for (position, &index) in indices.iter().enumerate() {
        let ty = if text.is(index.first, Kind::Value) { index_types.next() } else { None };
        let Some((kind, inside)) = within.and_then(parts).filter(|_| position > 0) else { continue };
        within = match kind {
            "array" => text.read(inside, "N x *").map(|[_, element]| element),
            "struct" => {
                let number = if ty.is_some() { constant(input, op, index)? } else { *index };
                if let Some(&ty) = ty {
                    editor.replace(index, number);
                    editor.remove_item(ty);
                }
                let fields = text.outer_tokens(inside).find_map(|at| text.inside(at, "("));
                fields.and_then(|fields| text.items(fields).get(number.parse::<usize>().ok()?).copied())
            }
            _ => None,
        };
    }
    Some(())
}

/// A call of a variadic function did not give that function's type.
fn state_variadic<'t>(
    text: &Text<'t>,
    editor: &mut Editor<'_, 't>,
    op: &Op<'t>,
    variadic: &Variadic<'t>,
) -> Option<()> {
    let [callee, arguments, _, _, result] = text.read(op.rest, "@ () A : () -> T")?;
    let parameters = text.items(*variadic.get(*callee)?).into_iter().map(|parameter| {
        let unnamed = without_name(text, parameter);
        text.read(unnamed, "T A").map_or(unnamed, |[ty, _]| ty)
    });
    let result = text.read(result, "()").map_or(result, |[inside]| inside);
    let result = if result.is_empty() { "void" } else { *result };
    editor.insert(arguments.end + 1, format_args!(" vararg(!llvm.func<{result} ({})>)", join(parameters)));
    Some(())
}

/// The last operands of some intrinsics are attributes today.
fn immediates<'t>(input: &Input<'_, 't>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let text = input.text;
    let (kept, attrs): (usize, &[(&str, &str)]) = match op.name.strip_prefix("llvm.intr.")? {
        "memcpy" | "memmove" | "memset" => (3, &[("isVolatile", "i1")]),
        "memcpy.inline" => (2, &[("len", "i64"), ("isVolatile", "i1")]),
        "ctlz" | "cttz" => (1, &[("is_zero_poison", "i1")]),
        "abs" => (1, &[("is_int_min_poison", "i1")]),
        "prefetch" => (1, &[("rw", "i32"), ("hint", "i32"), ("cache", "i32")]),
        "assume" => {
            let [condition, _] = text.read(op.rest, "( % ) : T")?;
            editor.rewrite(op, format_args!("llvm.intr.assume {condition} : i1"));
            return Some(());
        }
        _ => return None,
    };
    let [operands, _, types, _] = text.read(op.rest, "() A : () -> T")?;
    let (values, types) = (text.items(operands), text.items(types));
    (values.len() == kept + attrs.len() && types.len() == values.len()).then_some(())?;
    let entry = |(&value, (name, ty))| match constant(input, op, value)? {
        truth @ ("true" | "false") => Some(format!("{name} = {truth}")),
        number => Some(format!("{name} = {number} : {ty}")),
    };
    let entries = values[kept..].iter().zip(attrs.iter().copied()).map(entry).collect::<Option<Vec<_>>>()?;
    values[kept..].iter().chain(&types[kept..]).for_each(|&item| editor.remove_item(item));
    editor.insert(operands.end + 1, format_args!(" <{{{}}}>", join(entries)));
    Some(())
}
