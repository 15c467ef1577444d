//! `--expand-strided-metadata`: subviews and reshapes become explicit arithmetic on offsets, sizes and strides.
//!
//! Each is rewritten as `extract_strided_metadata` of its source, `affine.apply` ops and a `reinterpret_cast`. Taking a
//! memref apart is then resolved against the op that made it, so that chains of views leave only the arithmetic.

use terrace_dialects::affine::Apply;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::memref::{
    self, Cast, CollapseShape, ExpandShape, ExtractStridedMetadata, ReinterpretCast, SubView, layout, ranked,
};
use terrace_dialects::mixed::{self, Extent, Extents};
use terrace_dialects::slice::{self, Slice};
use terrace_ir::affine::AffineExpr::{self, Symbol};
use terrace_ir::{Builder, DYNAMIC, Op, Strided, Value};

use crate::{GreedyConfig, PassDef, Patterns, pass, rewrite_greedily};

pub(crate) const PASS: PassDef = PassDef {
    name: "expand-strided-metadata",
    doc: "Rewrites subviews and reshapes as arithmetic on offsets, sizes and strides",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        crate::canonicalize::memref::add_in_place_folds(&mut patterns);
        patterns.add(expand_subview);
        patterns.add(expand_expansion);
        patterns.add(expand_collapse);
        patterns.add(resolve_metadata);
        patterns.add(pointer_of_view);
        // From the bottom, so that a view that undoes another folds before either is expanded.
        let config = GreedyConfig { top_down: false, ..GreedyConfig::default() };
        pass(move |cx, body| rewrite_greedily(cx.ctx, body, &patterns, config))
    },
};

/// The buffer and the layout of a view's source.
fn take_source_apart(b: &mut Builder<'_>, view: Op) -> (Value, Slice) {
    let metadata = ExtractStridedMetadata::of(b, b.operand(view, 0));
    (metadata.base_buffer(b), metadata.layout(b.ctx, b))
}

/// Replaces a view by its buffer in a layout.
fn put_together(b: &mut Builder<'_>, view: Op, buffer: Value, mut new: Slice) -> Option<()> {
    let (ctx, wanted) = (b.ctx, b.type_of(b.result(view, 0)));
    let memref = wanted.as_memref(ctx)?;
    let Strided { offset, strides } = memref.strided(ctx)?;
    // A reinterpreting cast must state what its type does, but can take a negative offset or size only as a value.
    let stated = [(&mut new.offsets, &[offset][..]), (&mut new.sizes, &memref.shape), (&mut new.strides, &strides)];
    for (entry, &stated) in stated.into_iter().flat_map(|(entries, stated)| entries.iter_mut().zip(stated)) {
        *entry = if stated == DYNAMIC { *entry } else { stated.into() };
    }
    for entry in new.offsets.iter_mut().chain(&mut new.sizes) {
        if entry.as_constant().is_some_and(i64::is_negative) {
            *entry = entry.into_value(b).into();
        }
    }
    let ty = match offset {
        DYNAMIC | 0.. => wanted,
        _ => layout::reshaped(ctx, memref, &memref.shape, Some(Strided { offset: DYNAMIC, strides })),
    };
    let rebuilt = ReinterpretCast::emit_with(b, ty, buffer, &new);
    let rebuilt = Cast::emit_if_needed(b, wanted, rebuilt);
    b.replace(view, &[rebuilt]);
    Some(())
}

fn product(b: &mut Builder<'_>, factors: &[Extent]) -> Extent {
    let expr = (0..factors.len() as u32).fold(AffineExpr::Constant(1), |product, index| product * Symbol(index));
    Apply::emit_folded(b, &expr, factors)
}

/// The strides of contiguous dimensions, given that of the innermost.
fn contiguous_strides(b: &mut Builder<'_>, sizes: &[Extent], innermost: Extent) -> Extents {
    let outwards = (1..=sizes.len()).rev().map(|inner| product(b, &[&sizes[inner..], &[innermost]].concat()));
    let mut strides: Extents = outwards.collect();
    strides.reverse();
    strides
}

fn expand_subview(b: &mut Builder<'_>, op: SubView) -> Option<()> {
    let (slice, dropped) = (Slice::of(b.ctx, b, op), op.dropped_dims(b.ctx, b));
    let (buffer, source) = take_source_apart(b, op.0);
    let steps = slice.strides.iter().zip(&source.strides);
    let strides: Extents = steps.map(|(&step, &stride)| product(b, &[step, stride])).collect();
    let (mut sum, mut terms) = (Symbol(0), source.offsets);
    for (&index, &stride) in slice.offsets.iter().zip(&source.strides) {
        sum = sum + Symbol(terms.len() as u32) * Symbol(terms.len() as u32 + 1);
        terms.extend([index, stride]);
    }
    let offsets = Extents::from_elem(Apply::emit_folded(b, &sum, &terms), 1);
    let [sizes, strides] = [slice.sizes, strides].map(|list| slice::kept(&list, &dropped));
    put_together(b, op.0, buffer, Slice { offsets, sizes, strides })
}

fn expand_expansion(b: &mut Builder<'_>, op: ExpandShape) -> Option<()> {
    let ((buffer, source), sizes) = (take_source_apart(b, op.0), op.sizes(b.ctx, b));
    let mut strides = Extents::new();
    for (group, &stride) in op.reassociation(b.ctx, b).into_iter().zip(&source.strides) {
        strides.extend(contiguous_strides(b, &sizes[group], stride));
    }
    strides.resize(sizes.len(), 1.into());
    put_together(b, op.0, buffer, Slice { offsets: source.offsets, sizes, strides })
}

fn expand_collapse(b: &mut Builder<'_>, op: CollapseShape) -> Option<()> {
    let (buffer, source) = take_source_apart(b, op.0);
    let is_contiguous = layout::is_contiguous(b.ctx, ranked(b.ctx, b, op.src(b)));
    let (mut sizes, mut strides) = (Extents::new(), Extents::new());
    for group in op.reassociation(b.ctx, b) {
        sizes.push(product(b, &source.sizes[group.clone()]));
        strides.push(joined_stride(b, &source.sizes[group.clone()], &source.strides[group], is_contiguous));
    }
    put_together(b, op.0, buffer, Slice { offsets: source.offsets, sizes, strides })
}

/// The stride of the innermost dimension whose size is not 1. Unless the whole memref is contiguous, a dimension of
/// size 1 may have any stride, so a dynamic size has to be tested.
fn joined_stride(b: &mut Builder<'_>, sizes: &[Extent], strides: &[Extent], is_contiguous: bool) -> Extent {
    let dims = sizes.iter().copied().zip(strides.iter().copied()).filter(|&(size, _)| size != 1.into());
    let joined = dims.reduce(|(_, outer), (size, stride)| match size {
        Extent::Value(size) if !is_contiguous && outer != stride => {
            let [one, outer, stride] = [1.into(), outer, stride].map(|extent: Extent| extent.into_value(b));
            let is_unit = arith::CmpI::emit(b, size, one, CmpIPredicate::Eq);
            (size.into(), arith::Select::emit(b, is_unit, outer, stride).into())
        }
        _ => (size, stride),
    });
    joined.map_or(strides[0], |(_, stride)| stride)
}

/// Replaces `extract_strided_metadata` by what the op that made its source was given.
fn resolve_metadata(b: &mut Builder<'_>, op: ExtractStridedMetadata) -> Option<()> {
    let (ctx, source) = (b.ctx, op.source(b));
    let (maker, memref, base_type) = (b.defining_op(source)?, ranked(ctx, b, source), b.type_of(op.base_buffer(b)));
    let at_start = |sizes, strides| Slice { offsets: Extents::from_elem(0.into(), 1), sizes, strides };
    let whole_buffer = at_start(Extents::new(), Extents::new());
    let is_strided = |value| b.type_of(value).as_memref(ctx).is_some_and(|memref| memref.strided(ctx).is_some());
    let is_allocation = b.is::<memref::Alloc>(maker) || b.is::<memref::Alloca>(maker);
    let (buffer, layout) = if (is_allocation || b.is::<memref::GetGlobal>(maker)) && layout::is_identity(ctx, memref) {
        let sizes = mixed::merge(&memref.shape, b.operands(maker));
        let strides = contiguous_strides(b, &sizes, 1.into());
        let is_base = b.type_of(source) == base_type;
        (
            if is_base { source } else { ReinterpretCast::emit_with(b, base_type, source, &whole_buffer) },
            at_start(sizes, strides),
        )
    } else if b.is::<ExtractStridedMetadata>(maker) {
        (source, whole_buffer)
    } else if b.is::<ReinterpretCast>(maker) && is_strided(b.operand(maker, 0)) {
        (take_source_apart(b, maker).0, Slice::of(ctx, b, maker))
    } else if b.is::<memref::MemorySpaceCast>(maker) {
        let (buffer, layout) = take_source_apart(b, maker);
        (memref::MemorySpaceCast::emit(b, base_type, buffer), layout)
    } else if b.is::<memref::AssumeAlignment>(maker) {
        take_source_apart(b, maker)
    } else {
        return None;
    };
    let numbers = layout.offsets.into_iter().chain(layout.sizes).chain(layout.strides);
    let results: Vec<Value> = [buffer].into_iter().chain(numbers.map(|number| number.into_value(b))).collect();
    b.replace(op, &results);
    Some(())
}

/// These views keep their source's pointer, and move only its offset.
fn pointer_of_view(b: &mut Builder<'_>, op: memref::ExtractAlignedPointerAsIndex) -> Option<()> {
    let view = b.defining_op(op.source(b)).filter(|&view| b.is::<SubView>(view) || b.is::<ReinterpretCast>(view))?;
    let source = b.operand(view, 0);
    b.set_operand(op.0, 0, source);
    Some(())
}
