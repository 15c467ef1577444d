//! Views of a rectangular part of a memref.

use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;
use terrace_ir::{MemRefType, Strided};

use super::{BufferRole, DIALECT, layout, ranked, source_of_same_type, verify_same_element, verify_same_space};
use crate::mixed::{self, MIXED_LIST};
use crate::slice::{self, Slice};

ops! {
    /// A view of some elements, given an offset, a size and a stride in each dimension. The result may leave out
    /// dimensions of size 1.
    SubView = "memref.subview" {
        operands: { source: MEMREF, offsets* = Type::INDEX, sizes* = Type::INDEX, strides* = Type::INDEX },
        results: { result: MEMREF },
        attrs: { static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array },
        traits: [PURE],
        interfaces: [BufferRole::View],
        format: " $source%MIXED_LIST(offsets, static_offsets) %MIXED_LIST(sizes, static_sizes) \
                 %MIXED_LIST(strides, static_strides)%attrs : %type(source) to %type(result)",
        verify: [verify_same_space, verify_same_element, verify_subview],
        fold: fold_subview,
        result_name: "subview",
    }
}

/// The layout of a slice, with all of its dimensions.
fn sliced(source: &Strided, slice: &Slice) -> Strided {
    let scaled = |list: &[_]| mixed::statics(list).into_iter().zip(&source.strides).map(|(a, &b)| layout::mul(a, b));
    Strided {
        offset: scaled(&slice.offsets).fold(source.offset, layout::add),
        strides: scaled(&slice.strides).collect(),
    }
}

/// None if the result's type does not fit the slice.
fn dropped_dims(ctx: &Context, source: &Strided, slice: &Slice, result: &MemRefType) -> Option<SmallVec<[bool; 8]>> {
    let (sizes, full) = (mixed::statics(&slice.sizes), sliced(source, slice));
    let found = result.strided(ctx).filter(|found| found.offset == full.offset)?;
    slice::dropped_dims(&sizes, result.rank(), |dim, kept| {
        (sizes[dim], full.strides[dim]) == (result.shape[kept], found.strides[kept])
    })
}

impl SubView {
    /// The type of a slice of `source` without the `dropped` dimensions. None if the source is not strided.
    pub fn result_type(ctx: &Context, source: &MemRefType, slice: &Slice, dropped: &[bool]) -> Option<Type> {
        let Strided { offset, strides } = sliced(&source.strided(ctx)?, slice);
        let (shape, strides) = (slice::kept(&mixed::statics(&slice.sizes), dropped), slice::kept(&strides, dropped));
        Some(layout::reshaped(ctx, source, &shape, Some(Strided { offset, strides })))
    }

    /// As [`Self::emit`], with the offsets, sizes and strides as one slice.
    pub fn emit_with(b: &mut Builder<'_>, ty: Type, source: Value, slice: &Slice) -> Value {
        slice.emit::<Self>(b, ty, source)
    }

    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ctx: &Context, body: &Body) -> SmallVec<[bool; 8]> {
        let (source, result) = (ranked(ctx, body, self.source(body)), ranked(ctx, body, self.result(body)));
        if source.rank() == result.rank() {
            return SmallVec::from_elem(false, source.rank());
        }
        let dropped = |source| dropped_dims(ctx, &source, &Slice::of(ctx, body, self), result);
        source.strided(ctx).and_then(dropped).expect("the result's type fits the slice; verify the IR first")
    }
}

fn verify_subview(ctx: &Context, body: &Body, op: SubView) -> Result<()> {
    let (source, result) = (ranked(ctx, body, op.source(body)), ranked(ctx, body, op.result(body)));
    slice::verify(ctx, body, op, [source.rank(); 3])?;
    let (slice, strided) = (Slice::of(ctx, body, op), layout::strided_or_error(ctx, body, op, op.source(body))?);
    if dropped_dims(ctx, &strided, &slice, result).is_none() {
        let wanted = layout::reshaped(ctx, source, op.static_sizes(ctx, body), Some(sliced(&strided, &slice)));
        let (wanted, found) = (wanted.display(ctx), body.type_of(op.result(body)).display(ctx));
        let message = format!("needs its result to be '{wanted}', or that without some sizes of 1, not '{found}'");
        return Err(body.error(op, message));
    }
    slice::verify_in_bounds(body, op.0, &slice, &source.shape)
}

fn fold_subview(ctx: &Context, body: &Body, op: SubView, _: &[Option<Attr>]) -> Option<Folded> {
    let source = source_of_same_type(body, op)?;
    let repeats = |inner: SubView| {
        let slice = Slice::of(ctx, body, op);
        slice.is_prefix(ctx, body) && slice.sizes == Slice::of(ctx, body, inner).sizes
    };
    let is_whole = layout::is_static(ctx, ranked(ctx, body, source)) || body.defined_by(source).is_some_and(repeats);
    is_whole.then_some(source.into())
}
