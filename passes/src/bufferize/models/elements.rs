//! Tensor ops that become loads and stores.

use smallvec::SmallVec;
use terrace_dialects::mixed::Extent;
use terrace_dialects::{arith, memref, tensor};
use terrace_ir::{Body, Builder, Context, Op, Result, Type, Value};

use super::only_reads;
use crate::bufferize::buffers::{for_each_element, size_of};
use crate::bufferize::{Models, Rewriter, Usage, buffers};

pub(super) fn add(models: &mut Models) {
    models.add::<tensor::Dim>(describe_metadata, rewrite_dim);
    models.add::<tensor::Rank>(describe_metadata, rewrite_rank);
    models.add::<tensor::Extract>(only_reads, rewrite_extract);
    models.add::<tensor::Insert>(describe_insert, rewrite_insert);
    models.add::<tensor::Bitcast>(describe_bitcast, rewrite_bitcast);
    models.add::<tensor::Gather>(only_reads, rewrite_gather);
    models.add::<tensor::Scatter>(describe_scatter, rewrite_scatter);
}

type Indices = SmallVec<[Value; 8]>;

fn describe_metadata(_: &Context, _: &Body, _: Op, usage: &mut Usage) -> Option<()> {
    usage.operands[0].reads = false;
    Some(())
}

fn rewrite_dim(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (buffer, index) = (rewriter.operand_buffer(op, 0), rewriter.operand(op, 1));
    let size = memref::Dim::emit(rewriter, buffer, index);
    rewriter.replace_op(op, &[size]);
    Ok(())
}

fn rewrite_rank(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let buffer = rewriter.operand_buffer(op, 0);
    let rank = memref::Rank::emit(rewriter, buffer);
    rewriter.replace_op(op, &[rank]);
    Ok(())
}

fn rewrite_extract(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (buffer, indices) = (rewriter.operand_buffer(op, 0), Indices::from(tensor::Extract(op).indices(rewriter)));
    let element = memref::Load::emit(rewriter, buffer, &indices);
    rewriter.replace_op(op, &[element]);
    Ok(())
}

/// For an op whose result is its second operand with some elements replaced.
pub(super) fn describe_insert(_: &Context, _: &Body, _: Op, usage: &mut Usage) -> Option<()> {
    usage.update(0, 1);
    Some(())
}

fn rewrite_insert(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (element, buffer) = (rewriter.operand(op, 0), rewriter.operand_buffer(op, 1));
    let indices = Indices::from(tensor::Insert(op).indices(rewriter));
    memref::Store::build(rewriter, element, buffer, &indices);
    rewriter.replace_op(op, &[buffer]);
    Ok(())
}

/// Loops need a rank, and `arith.bitcast` needs signless types.
fn describe_bitcast(ctx: &Context, body: &Body, op: Op, _: &mut Usage) -> Option<()> {
    let is_simple = |value: Value| {
        let tensor = body.type_of(value).as_tensor(ctx);
        tensor.is_some_and(|tensor| tensor.element.is_float(ctx) || tensor.element.is_signless_int(ctx))
    };
    (is_simple(body.operand(op, 0)) && is_simple(body.result(op, 0))).then_some(())
}

fn rewrite_bitcast(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, source, ty) = (rewriter.ctx, rewriter.operand_buffer(op, 0), rewriter.type_of(rewriter.result(op, 0)));
    let sizes: Indices = buffers::dynamic_dims(ctx, ty).map(|dim| size_of(rewriter, source, dim)).collect();
    let result = rewriter.allocate(ty, &sizes, None);
    for_each_element(rewriter, result, |b, indices| {
        let element = memref::Load::emit(b, source, indices);
        let element = arith::Bitcast::emit(b, ty.element_or_self(ctx), element);
        memref::Store::build(b, element, result, indices);
    });
    rewriter.replace_op(op, &[result]);
    Ok(())
}

/// The operands of a gather or a scatter, as buffers.
struct Slices<'c> {
    whole: Value,
    coordinates: Value,
    /// The dimensions of the whole that the coordinates are for.
    dims: &'c [i64],
}

impl Slices<'_> {
    /// For each dimension of the slices, the buffer and the dimension that it runs along; None for a unit dimension.
    fn axes(&self, b: &Builder<'_>, rank: usize) -> Vec<Option<(Value, usize)>> {
        let [whole, places] = [self.whole, self.coordinates].map(|buffer| memref::ranked(b.ctx, b, buffer).rank());
        let keeps_units = rank == places - 1 + whole;
        let inner = (0..whole).map(|dim| (!self.dims.contains(&(dim as i64))).then_some((self.whole, dim)));
        let outer = (0..places - 1).map(|dim| Some((self.coordinates, dim)));
        outer.chain(inner.filter(|axis| keeps_units || axis.is_some())).collect()
    }

    /// Where an element of the slices is in the whole.
    fn locate(&self, b: &mut Builder<'_>, indices: &[Value]) -> Indices {
        let [whole, places] = [self.whole, self.coordinates].map(|buffer| memref::ranked(b.ctx, b, buffer).rank());
        let (place, inner) = indices.split_at(places - 1);
        let axes = self.axes(b, indices.len()).split_off(place.len());
        let mut plain = inner.iter().zip(axes).filter_map(|(&index, axis)| axis.map(|_| index));
        let index_in = |dim: usize| match self.dims.iter().position(|&given| given == dim as i64) {
            None => plain.next().expect("the slices have each dimension that is not given"),
            Some(which) => {
                let at: Indices = place.iter().copied().chain([Extent::Constant(which as i64).into_value(b)]).collect();
                let index = memref::Load::emit(b, self.coordinates, &at);
                if b.type_of(index) == Type::INDEX { index } else { arith::IndexCast::emit(b, Type::INDEX, index) }
            }
        };
        (0..whole).map(index_in).collect()
    }
}

fn rewrite_gather(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, ty) = (rewriter.ctx, rewriter.type_of(rewriter.result(op, 0)));
    let [whole, coordinates] = [0, 1].map(|index| rewriter.operand_buffer(op, index));
    let slices = Slices { whole, coordinates, dims: tensor::Gather(op).gather_dims(ctx, rewriter) };
    let axes = slices.axes(rewriter, ty.shape(ctx).unwrap_or_default().len());
    let dynamic_axes = buffers::dynamic_dims(ctx, ty).filter_map(|dim| axes[dim]);
    let sizes: Indices = dynamic_axes.map(|(buffer, dim)| size_of(rewriter, buffer, dim)).collect();
    let result = rewriter.allocate(ty, &sizes, None);
    for_each_element(rewriter, result, |b, indices| {
        let at = slices.locate(b, indices);
        let element = memref::Load::emit(b, whole, &at);
        memref::Store::build(b, element, result, indices);
    });
    rewriter.replace_op(op, &[result]);
    Ok(())
}

fn describe_scatter(ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
    describe_insert(ctx, body, op, usage)
        .filter(|()| body.type_of(body.operand(op, 1)) == body.type_of(body.result(op, 0)))
}

fn rewrite_scatter(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let [source, whole, coordinates] = [0, 1, 2].map(|index| rewriter.operand_buffer(op, index));
    let slices = Slices { whole, coordinates, dims: tensor::Scatter(op).scatter_dims(rewriter.ctx, rewriter) };
    for_each_element(rewriter, source, |b, indices| {
        let (at, element) = (slices.locate(b, indices), memref::Load::emit(b, source, indices));
        memref::Store::build(b, element, whole, &at);
    });
    rewriter.replace_op(op, &[whole]);
    Ok(())
}
