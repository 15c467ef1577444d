//! Tensor ops that fill a new buffer.

use smallvec::SmallVec;
use terrace_dialects::mixed::{Extent, Extents};
use terrace_dialects::slice::Slice;
use terrace_dialects::{affine, arith, linalg, memref, scf, tensor, ub};
use terrace_ir::affine::AffineExpr;
use terrace_ir::{Attr, Body, Builder, Context, Op, Region, Result, Value};

use super::only_reads;
use super::views::subview;
use crate::bufferize::{Models, Origin, Rewriter, Usage, buffers};

pub(super) fn add(models: &mut Models) {
    models.add::<tensor::Empty>(describe_empty, rewrite_empty);
    models.add::<ub::Poison>(describe_poison, rewrite_empty);
    models.add::<tensor::FromElements>(only_reads, rewrite_from_elements);
    models.add::<tensor::Splat>(only_reads, rewrite_splat);
    models.add::<tensor::Generate>(only_reads, rewrite_generate);
    models.add::<tensor::Pad>(only_reads, rewrite_pad);
    models.add::<tensor::Concat>(only_reads, rewrite_concat);
}

fn describe_empty(_: &Context, _: &Body, _: Op, usage: &mut Usage) -> Option<()> {
    usage.results[0] = Origin::Undefined;
    Some(())
}

fn describe_poison(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    describe_empty(ctx, body, op, usage).filter(|()| tensor::is_static(ctx, body.type_of(body.result(op, 0))))
}

/// Replaces an op whose one result has no defined elements.
pub(super) fn allocate_result(rewriter: &mut Rewriter<'_>, op: Op, sizes: &[Value], space: Option<Attr>) -> Result<()> {
    let is_used = rewriter.is_used(op);
    let buffer = is_used.then(|| rewriter.allocate(rewriter.type_of(rewriter.result(op, 0)), sizes, space));
    match buffer {
        Some(buffer) => rewriter.replace_op(op, &[buffer]),
        None => rewriter.erase(op),
    }
    Ok(())
}

fn rewrite_empty(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let sizes = rewriter.operands(op).to_vec();
    allocate_result(rewriter, op, &sizes, None)
}

fn rewrite_from_elements(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (result, elements) = (rewriter.result(op, 0), rewriter.operands(op).to_vec());
    let shape = &tensor::ranked(rewriter.ctx, rewriter, result).shape;
    let buffer = rewriter.allocate(rewriter.type_of(result), &[], None);
    let longest = shape.iter().copied().max().filter(|_| !elements.is_empty()).unwrap_or(0);
    let constants: Vec<_> = (0..longest).map(|index| arith::Constant::index(rewriter, index)).collect();
    for (mut position, element) in elements.into_iter().enumerate() {
        let index_in = |&size: &i64| {
            let index = constants[position % size as usize];
            position /= size as usize;
            index
        };
        let mut indices: SmallVec<[Value; 4]> = shape.iter().rev().map(index_in).collect();
        indices.reverse();
        memref::Store::build(rewriter, element, buffer, &indices);
    }
    rewriter.replace_op(op, &[buffer]);
    Ok(())
}

/// Allocates the op's result, and sets each element to what `element` builds. Returns the tensor.
fn fill_result(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    sizes: &[Value],
    element: impl FnOnce(&mut Builder<'_>) -> Value,
) -> Result<Value> {
    let (ctx, ty) = (rewriter.ctx, rewriter.type_of(rewriter.result(op, 0)));
    let buffer = rewriter.allocate(ty, sizes, None);
    let init = rewriter.tensor(ty, buffer);
    let map = linalg::Map::build(rewriter, &[ty], &[], init);
    let region = rewriter.regions(map.0)[0];
    rewriter.with_new_block(region, &[ty.element_or_self(ctx)], |b, _| {
        let element = element(b);
        linalg::Yield::build(b, &[element]);
    });
    let filled = rewriter.result(map.0, 0);
    Ok(if rewriter.rewrite_new(map.0)? { init } else { filled })
}

/// Moves the ops that compute an element from its indices into a structured op's block, and returns the element.
fn inline_element(b: &mut Builder<'_>, region: Region) -> Value {
    let (block, end, point) = (scf::only_block(b, region), scf::terminator(b, region), b.point);
    let indices: Vec<_> = (0..b.arguments(block).len()).map(|dim| linalg::Index::emit(b, dim as i64)).collect();
    b.inline_block(block, point, &indices);
    let element = b.operand(end, 0);
    b.erase(end);
    element
}

fn rewrite_splat(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let operands = rewriter.operands(op).to_vec();
    let filled = fill_result(rewriter, op, &operands[1..], |_| operands[0])?;
    rewriter.replace(op, &[filled]);
    Ok(())
}

fn rewrite_generate(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (sizes, region) = (rewriter.operands(op).to_vec(), rewriter.regions(op)[0]);
    let filled = fill_result(rewriter, op, &sizes, |b| inline_element(b, region))?;
    rewriter.replace(op, &[filled]);
    Ok(())
}

fn sum(b: &mut Builder<'_>, terms: &[Extent]) -> Extent {
    let total = (0..terms.len() as u32).fold(AffineExpr::Constant(0), |total, term| total + AffineExpr::Symbol(term));
    affine::Apply::emit_folded(b, &total, terms)
}

/// Copies a tensor to a part of a buffer.
fn place(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    part: Value,
    whole: Value,
    offsets: Extents,
    sizes: Extents,
) -> Result<()> {
    let (source, rank) = (rewriter.buffer(part), sizes.len());
    let slice = Slice { offsets, sizes, strides: Extents::from_elem(1.into(), rank) };
    let view = subview(rewriter, op, whole, &slice, &vec![false; rank])?;
    memref::Copy::build(rewriter, source, view);
    Ok(())
}

fn rewrite_pad(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, pad, ty) = (rewriter.ctx, tensor::Pad(op), rewriter.type_of(rewriter.result(op, 0)));
    let (source, region, [low, high]) = (pad.source(rewriter), pad.region(rewriter), pad.amounts(ctx, rewriter));
    if let Some(amount) = low.iter().chain(&high).find_map(|amount| amount.as_constant().filter(|&it| it < 0)) {
        let error = rewriter.error(op, format!("cannot be run with the negative padding {amount}"));
        return Err(error.with_help("crop with 'tensor.extract_slice'"));
    }
    let inner: Extents = (0..low.len()).map(|dim| rewriter.size(source, dim)).collect();
    let size = |dim: usize| sum(rewriter, &[inner[dim], low[dim], high[dim]]).into_value(rewriter);
    let sizes: Vec<_> = buffers::dynamic_dims(ctx, ty).map(size).collect();
    let filled = fill_result(rewriter, op, &sizes, |b| inline_element(b, region))?;
    let buffer = rewriter.buffer(filled);
    place(rewriter, op, source, buffer, low, inner)?;
    rewriter.replace_op(op, &[buffer]);
    Ok(())
}

fn rewrite_concat(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, inputs, ty) = (rewriter.ctx, rewriter.operands(op).to_vec(), rewriter.type_of(rewriter.result(op, 0)));
    let (along, rank) = (tensor::Concat(op).dim(ctx, rewriter) as usize, ty.shape(ctx).unwrap_or_default().len());
    let size = |dim: usize| {
        let counted = if dim == along { &inputs[..] } else { &inputs[..1] };
        let terms: Extents = counted.iter().map(|&input| rewriter.size(input, dim)).collect();
        sum(rewriter, &terms).into_value(rewriter)
    };
    let sizes: Vec<_> = buffers::dynamic_dims(ctx, ty).map(size).collect();
    let (buffer, mut offsets) = (rewriter.allocate(ty, &sizes, None), Extents::from_elem(0.into(), rank));
    for (index, &input) in inputs.iter().enumerate() {
        let sizes: Extents = (0..rank).map(|dim| rewriter.size(input, dim)).collect();
        let length = sizes[along];
        place(rewriter, op, input, buffer, offsets.clone(), sizes)?;
        if index + 1 < inputs.len() {
            offsets[along] = sum(rewriter, &[offsets[along], length]);
        }
    }
    rewriter.replace_op(op, &[buffer]);
    Ok(())
}
