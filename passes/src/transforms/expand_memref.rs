//! `--expand-realloc` and `--memref-expand`: `memref.realloc` and `memref.reshape` in terms of simpler ops.

use terrace_dialects::arith::{self, CmpIPredicate, Constant};
use terrace_dialects::memref::{self, Realloc, ReinterpretCast, Reshape, SubView, ranked};
use terrace_dialects::mixed::{Extent, Extents};
use terrace_dialects::scf;
use terrace_dialects::slice::Slice;
use terrace_ir::{Builder, DYNAMIC, Type};

use crate::{OptionDef, OptionKind, PassDef, Patterns, pass, rewrite_once};

pub(crate) const EXPAND_REALLOC: PassDef = PassDef {
    name: "expand-realloc",
    doc: "Rewrites memref.realloc as an allocation and a copy, made only if the buffer grows",
    options: &[OptionDef::new("emit-deallocs", OptionKind::Bool(true), "Free the old buffer after copying it")],
    create: |options, _| {
        let (frees, mut patterns) = (options.bool("emit-deallocs"), Patterns::default());
        patterns.add(move |b: &mut Builder<'_>, op| expand_realloc(b, op, frees));
        pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
    },
};

pub(crate) const MEMREF_EXPAND: PassDef = PassDef {
    name: "memref-expand",
    doc: "Rewrites memref.reshape to a ranked type as memref.reinterpret_cast",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        patterns.add(expand_reshape);
        pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
    },
};

fn first_elements(count: Extent) -> Slice {
    let [offsets, sizes, strides] = [0.into(), count, 1.into()].map(|entry| Extents::from_elem(entry, 1));
    Slice { offsets, sizes, strides }
}

fn expand_realloc(b: &mut Builder<'_>, op: Realloc, frees: bool) -> Option<()> {
    let (ctx, source, ty) = (b.ctx, op.source(b), b.type_of(op.result(b)));
    let (dynamic_size, alignment, result) = (op.dynamic_result_size(b), op.alignment(ctx, b), ty.as_memref(ctx)?);
    let old_size = match ranked(ctx, b, source).shape[0] {
        DYNAMIC => {
            let first = Constant::index(b, 0);
            memref::Dim::emit(b, source, first).into()
        }
        size => Extent::Constant(size),
    };
    let new_size = dynamic_size.map_or(result.shape[0].into(), Extent::Value);
    let shrink = |b: &mut Builder<'_>| [ReinterpretCast::emit_with(b, ty, source, &first_elements(new_size))];
    // The branch that grows the buffer would be invalid here.
    if new_size.as_constant().is_some_and(|new| new <= old_size.as_constant().unwrap_or(0)) {
        let shrunk = shrink(b);
        b.replace(op, &shrunk);
        return Some(());
    }
    let old_part = first_elements(old_size);
    let part_type = SubView::result_type(ctx, result, &old_part, &[false])?;
    let grow = |b: &mut Builder<'_>| {
        let grown = memref::Alloc::build(b, ty, dynamic_size.as_slice(), &[]);
        grown.set_alignment(ctx, b, alignment);
        let part = SubView::emit_with(b, part_type, grown.memref(b), &old_part);
        memref::Copy::build(b, source, part);
        if frees {
            memref::Dealloc::build(b, source);
        }
        [grown.memref(b)]
    };
    let [old, new] = [old_size, new_size].map(|size| size.into_value(b));
    let grows = arith::CmpI::emit(b, old, new, CmpIPredicate::Ult);
    let choice = scf::If::define(b, &[ty], grows, grow, shrink);
    let resized = b.result(choice.0, 0);
    b.replace(op, &[resized]);
    Some(())
}

fn expand_reshape(b: &mut Builder<'_>, op: Reshape) -> Option<()> {
    let ty = b.type_of(op.result(b));
    let shape = ty.shape(b.ctx)?;
    let mut layout = first_elements(0.into());
    (layout.sizes, layout.strides) =
        (Extents::from_elem(0.into(), shape.len()), Extents::from_elem(1.into(), shape.len()));
    for dim in (0..shape.len()).rev() {
        let size = if shape[dim] == DYNAMIC {
            let index = Constant::index(b, dim as i64);
            let size = memref::Load::emit(b, op.shape(b), &[index]);
            if b.type_of(size) == Type::INDEX { size } else { arith::IndexCast::emit(b, Type::INDEX, size) }
        } else {
            Constant::index(b, shape[dim])
        };
        layout.sizes[dim] = Extent::Value(size).folded(b.ctx, b);
        if dim > 0 {
            layout.strides[dim - 1] = match memref::layout::mul(layout.strides[dim].as_static(), shape[dim]) {
                DYNAMIC => {
                    let inner = layout.strides[dim].into_value(b);
                    arith::MulI::emit(b, inner, size).into()
                }
                stride => stride.into(),
            };
        }
    }
    let reshaped = ReinterpretCast::emit_with(b, ty, op.source(b), &layout);
    b.replace(op, &[reshaped]);
    Some(())
}
