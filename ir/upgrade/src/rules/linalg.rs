//! Older forms of the `linalg` dialect's ops on memrefs and tensors. Those on views stay as they are.

use super::standard::output_shape;
use super::{Input, join};
use crate::editor::Editor;
use crate::outline::Op;
use crate::text::{Piece, Text};
use crate::tokens::Kind;

pub(super) fn respell<'t>(&Input { text, .. }: &Input<'_, 't>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    match op.name.strip_prefix("linalg.")? {
        "fill" | "copy" | "dot" | "matvec" | "vecmat" | "matmul" | "batch_matmul" => named(text, editor, op)?,
        "generic" => operands_of_generic(text, editor, op)?,
        "indexed_generic" => {
            operands_of_generic(text, editor, op);
            indices(text, editor, op)?;
        }
        "init_tensor" => {
            let [sizes, attrs, ty] = text.read(op.rest, "[] A : T")?;
            let dynamic = text.items(sizes).into_iter().filter(|size| text.is(size.first, Kind::Value));
            editor.rewrite(op, format_args!("tensor.empty({}){attrs} : {ty}", join(dynamic)));
        }
        "reshape" | "tensor_reshape" => reshape(text, editor, op)?,
        "map" => argument_for_init(text, editor, op)?,
        "elemwise_unary" | "elemwise_binary" => elementwise(text, editor, op)?,
        "matmul_unsigned" => {
            text.read::<1>(op.rest, "ins *")?;
            editor.rename(op, "linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}");
        }
        name => {
            let (product, side) = name.split_once("_transpose_")?;
            let batch = product.strip_suffix("matmul").map(|batch| if batch.is_empty() { "" } else { "b, " })?;
            let indices = match side {
                "a" => ["k, m", "k, n", "m, n"],
                "b" => ["m, k", "n, k", "m, n"],
                _ => return None,
            };
            let maps = join(indices.map(|indices| format!("affine_map<({batch}m, n, k) -> ({batch}{indices})>")));
            editor.rename(op, &format!("linalg.{product} indexing_maps = [{maps}]"));
        }
    }
    Some(())
}

/// `ins(...) outs(...)`, where the first `inputs` operands are inputs.
fn ins_and_outs(values: &[Piece<'_>], types: &[Piece<'_>], inputs: usize) -> Option<String> {
    let (values, types) = (values.split_at_checked(inputs)?, types.split_at_checked(inputs)?);
    let ins = if inputs == 0 { String::new() } else { format!("ins({} : {}) ", join(values.0), join(types.0)) };
    Some(format!("{ins}outs({} : {})", join(values.1), join(types.1)))
}

/// `linalg.dot(%a, %b, %c) : A, B, C`, `linalg.dot %a, %b, %c : (A, B, C)`, and `init(...)` for `outs(...)`.
fn named<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    if let Some([inputs, _, _]) = text.read(op.rest, "ins () init () *") {
        editor.replace_token(inputs.end + 1, "outs");
        return Some(());
    }
    let [values, attrs, types, results] =
        text.read(op.rest, "%, A : () *").or_else(|| text.read(op.rest, "() A : T, *"))?;
    let (mut values, mut types) = (text.items(values), text.items(types));
    if types.iter().any(|&ty| text.is_shaped(ty, "!linalg.view")) || values.len() != types.len() {
        return None;
    }
    // The filled array came first until MLIR 13.
    if op.name == "linalg.fill"
        && ["memref", "tensor"].iter().any(|kind| types.first().is_some_and(|&ty| text.is_shaped(ty, kind)))
    {
        values.reverse();
        types.reverse();
    }
    let operands = ins_and_outs(&values, &types, values.len().checked_sub(1)?)?;
    let maps = ["inputPermutation", "outputPermutation"].map(|key| text.entry(attrs, key).map(|(_, map)| map));
    if maps.iter().all(Option::is_none) {
        let space = if results.is_empty() { "" } else { " " };
        editor.rewrite(op, format_args!("{}{attrs} {operands}{space}{results}", op.name));
        return Some(());
    }
    let shaped = text.shaped(types[0])?;
    let (dims, element) = (join((0..shaped.sizes.len()).map(|dim| format!("d{dim}"))), shaped.element);
    let maps =
        join(maps.map(|map| map.map_or_else(|| format!("affine_map<({dims}) -> ({dims})>"), |map| map.to_string())));
    let (iterators, [read, old]) =
        (join(shaped.sizes.iter().map(|_| "\"parallel\"")), ["in", "out"].map(|stem| editor.fresh_name(stem)));
    let region = format!("{{ ^bb0({read}: {element}, {old}: {element}): linalg.yield {read} : {element} }}");
    let attrs = format!("{{indexing_maps = [{maps}], iterator_types = [{iterators}]}}");
    editor.rewrite(op, format_args!("linalg.generic {attrs} {operands} {region}"));
    Some(())
}

/// `linalg.generic {args_in = 1, ...} %a, %b {...} : A, B`.
fn operands_of_generic<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    if let Some([_, inputs, _, _]) = text.read(op.rest, "T ins () init () *") {
        editor.replace_token(inputs.end + 1, "outs");
        return Some(());
    }
    let [attrs, values, _, types] = text.read(op.rest, "T %, {} : T,")?;
    let inputs = text.token(text.entry(attrs, "args_in")?.1.first).parse().ok()?;
    editor.replace(values, ins_and_outs(&text.items(values), &text.items(types), inputs)?);
    editor.remove(types.first - 1, types.end);
    Some(())
}

/// The loops' indices were the first arguments of the block.
fn indices<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let loops = text.array(text.entry(text.group(op.rest.first), "iterator_types")?.1)?.len();
    let is_region = |&at: &usize| text.token(at) == "{" && text.is(at + 1, Kind::Block);
    let list = text.inside(text.outer_tokens(op.rest).find(is_region)? + 2, "(")?;
    let (arguments, first_op) = (text.items(list), list.end + 2);
    let kept = arguments.get(loops)?.first;
    editor.rename(op, "linalg.generic");
    editor.replace(text.piece(list.first, kept + 1), text.token(kept));
    for (dim, argument) in arguments[..loops].iter().enumerate() {
        let (line_break, name) = (editor.line_break(first_op), text.token(argument.first));
        editor.insert(first_op, format_args!("{line_break}{name} = linalg.index {dim} : index"));
    }
    Some(())
}

/// One op both split and joined dimensions, and each group was a map.
fn reshape<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let [source, groups, attrs, from, to] = text.read(op.rest, "% T A : T into T")?;
    let length = |group| {
        let of_map = || text.read(text.resolve(group), "affine_map < () -> () >").map(|[_, dims]| text.items(dims));
        text.array(group).or_else(of_map).map(|dims| dims.len())
    };
    let lengths = text.array(groups)?.into_iter().map(length).collect::<Option<Vec<_>>>()?;
    let (mut dims, result) = (0_usize.., text.shaped(to)?);
    let groups = join(lengths.iter().map(|&length| format!("[{}]", join(dims.by_ref().take(length)))));
    let middle = if result.sizes.len() > text.shaped(from)?.sizes.len() {
        let shape = output_shape(text, editor, op, [source, from, to], &lengths)?;
        format!("expand_shape {source} [{groups}] output_shape [{shape}]")
    } else {
        format!("collapse_shape {source} [{groups}]")
    };
    editor.rewrite(op, format_args!("{}.{middle}{attrs} : {from} into {to}", result.kind));
    Some(())
}

/// The block of `linalg.map` had no argument for the init.
fn argument_for_init<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let [inputs, init, _, arguments, _] = text.read(op.rest, "ins () outs () A () {}")?;
    let ([inputs, _], [_, ty]) = (text.read(inputs, "%, : *")?, text.read(init, "% : T")?);
    let element = text.shaped(ty).filter(|_| text.items(arguments).len() == text.items(inputs).len())?.element;
    let name = editor.fresh_name("init");
    editor.insert(arguments.end, format_args!(", {name}: {element}"));
    Some(())
}

/// `linalg.elemwise_binary {fun = #linalg.binary_fn<add>}` is `linalg.add`.
fn elementwise<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let [attrs, _] = text.read(op.rest, "A ins *")?;
    let function = match text.entry(attrs, "fun") {
        Some((entry, function)) => {
            editor.remove_item(entry);
            text.token(function.first + 2).trim_end_matches("_signed")
        }
        None if op.name.ends_with("unary") => "exp",
        None => "add",
    };
    editor.rename(op, &format!("linalg.{function}"));
    Some(())
}
