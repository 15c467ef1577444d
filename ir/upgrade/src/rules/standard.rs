//! Older forms of the ops that came out of `std`, and of others on memrefs and tensors.

use super::{Input, join};
use crate::editor::Editor;
use crate::outline::Op;
use crate::text::{Piece, Text};

pub(super) fn respell<'t>(input: &Input<'_, 't>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let text = input.text;
    let tensor_like = |memref| text.shaped(memref).map(|shaped| shaped.spell("tensor", 0));
    match op.name {
        "memref.dim" => {
            let [_, index, _, ty] = text.read(op.rest, "% , T A : T")?;
            if text.read::<1>(index, "N").is_some() {
                let constant = editor.define_index(op, index);
                editor.replace(index, constant);
            }
            text.is_shaped(ty, "tensor").then(|| editor.rename(op, "tensor.dim"));
        }
        "memref.rank" => {
            let [_, _, ty] = text.read(op.rest, "% A : T")?;
            text.is_shaped(ty, "tensor").then(|| editor.rename(op, "tensor.rank"))?;
        }
        "tensor.extract" => {
            let [vector, indices, attrs, ty] = text.read(op.rest, "% [] A : T")?;
            let element = text.shaped(ty).filter(|shaped| shaped.kind == "vector")?.element;
            editor.rewrite(op, format_args!("vector.extract {vector}[{indices}]{attrs} : {element} from {ty}"));
        }
        "tensor.from_elements" => {
            let [elements, attrs, ty] = text.read(op.rest, "() A : T")?;
            editor.rewrite(op, format_args!("tensor.from_elements {elements}{attrs} : {ty}"));
        }
        "bufferization.to_tensor" => {
            let [_, flags] = text.read(op.rest, "% *")?;
            let colon = text.outer_tokens(flags).find(|&at| text.token(at) == ":")?;
            let [ty] = text.read(text.piece(colon, flags.end), ": T")?;
            // Bufferization now asks for the promise that the older ops made silently.
            (text.token(flags.first) != "restrict").then(|| editor.insert(flags.first, " restrict"));
            editor.insert(ty.end, format_args!(" to {}", tensor_like(ty)?));
        }
        "bufferization.to_buffer" => {
            let colon = text.outer_tokens(op.rest).find(|&at| text.token(at) == ":")?;
            let [ty] = text.read(text.piece(colon, op.rest.end), ": T")?;
            text.is_shaped(ty, "memref").then_some(())?;
            editor.insert(ty.first, format_args!(" {} to", tensor_like(ty)?));
        }
        "memref.tensor_store" => {
            let [tensor, memref, attrs, ty] = text.read(op.rest, "% , % A : T")?;
            let (name, source) = ("bufferization.materialize_in_destination", tensor_like(ty)?);
            editor.rewrite(op, format_args!("{name} {tensor} in writable {memref}{attrs} : ({source}, {ty}) -> ()"));
        }
        "memref.expand_shape" | "tensor.expand_shape" => {
            let [source, groups, _, from, to] = text.read(op.rest, "% [] A : T into T")?;
            let sizes: Option<Vec<_>> =
                text.items(groups).into_iter().map(|group| Some(text.array(group)?.len())).collect();
            let shape = output_shape(text, editor, op, [source, from, to], &sizes?)?;
            editor.insert(groups.end + 1, format_args!(" output_shape [{shape}]"));
        }
        "arith.select" => select(input, editor, op)?,
        "memref.atomic_rmw" => float_extreme(text, editor, op.rest.first),
        "affine.parallel" => {
            let kinds = text.inside(text.outer_tokens(op.rest).find(|&at| text.token(at) == "reduce")? + 1, "(")?;
            text.outer_tokens(kinds).for_each(|at| float_extreme(text, editor, at));
        }
        "async.runtime.add_ref" | "async.runtime.drop_ref" => {
            let [_, attrs, _] = text.read(op.rest, "% A : T")?;
            let [count] = text.read(text.entry(attrs, "count")?.1, "N : i32")?;
            editor.replace_token(count.end + 1, "i64");
        }
        _ => return None,
    }
    Some(())
}

fn float_extreme<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, at: usize) {
    if matches!(text.token(at).trim_matches('"'), "minf" | "maxf") {
        editor.replace_token(at, text.token(at).replace('f', "imumf"));
    }
}

/// The sizes of an expanded shape, given the length of each group. Older text has at most one `?` in a group, so that
/// follows from the source's size.
pub(super) fn output_shape<'t>(
    text: &Text<'t>,
    editor: &mut Editor<'_, 't>,
    op: &Op<'t>,
    [source, from, to]: [Piece<'t>; 3],
    group_lengths: &[usize],
) -> Option<String> {
    let expanded = text.shaped(to)?;
    let (mut sizes, mut start) = (expanded.sizes.iter().map(|&size| size.to_owned()).collect::<Vec<_>>(), 0);
    for (dim, &length) in group_lengths.iter().enumerate() {
        let group = sizes.get_mut(start..start + length)?;
        start += length;
        let Some(unknown) = group.iter().position(|size| size == "?") else { continue };
        let mut others = group.iter().enumerate().filter(|&(position, _)| position != unknown);
        let known = others.try_fold(1_i64, |product, (_, size)| product.checked_mul(size.parse().ok()?))?;
        let dim = editor.define_index(op, dim);
        group[unknown] = editor.define(op, "size", format_args!("{}.dim {source}, {dim} : {from}", expanded.kind));
        if known > 1 {
            let known = editor.define_index(op, known);
            group[unknown] = editor.define(op, "size", format_args!("arith.divsi {}, {known} : index", group[unknown]));
        }
    }
    Some(join(sizes))
}

/// A `select` of vectors did not give its condition's type. That is known if it comes from a comparison.
fn select<'t>(&Input { text, outline, .. }: &Input<'_, 't>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let [condition, _, _, _, ty] = text.read(op.rest, "% , % , % A : T")?;
    let comparison = outline.definition(op, &condition).filter(|op| op.name.starts_with("arith.cmp"))?;
    let [.., compared] = text.read::<5>(comparison.rest, "T , % , % A : T")?;
    let mut mask = text.shaped(compared)?;
    mask.element = "i1";
    editor.insert(ty.first, format_args!(" {},", mask.spell(mask.kind, 0)));
    Some(())
}

/// `operand_segment_sizes = dense<[1, 0]> : vector<2xi32>`, in the generic form.
pub(super) fn segment_sizes<'t>(input: &Input<'_, 't>, editor: &mut Editor<'_, 't>, op: &Op<'t>) -> Option<()> {
    let text = input.text;
    input.ctx.op_def(op.name).filter(|_| op.is_generic)?;
    let (entry, value) =
        text.outer_tokens(op.rest).find_map(|at| text.entry(text.group(at), "operand_segment_sizes"))?;
    let [sizes, ty] = text.read(value, "dense <> : T")?;
    let count = text.shaped(ty)?.sizes.first()?.parse::<u8>().ok()?;
    let sizes = text.array(sizes).unwrap_or_else(|| vec![sizes; count.into()]);
    editor.replace(entry, format_args!("operandSegmentSizes = array<i32: {}>", join(sizes)));
    Some(())
}
