//! `--convert-views-to-memrefs`: a buffer becomes a memref of rank 1, a view a strided memref, and a range a vector.

use terrace_dialects::mixed::Extent;
use terrace_dialects::slice::Slice;
use terrace_dialects::views::{self, BufferType, RangeType, ViewType};
use terrace_dialects::{arith, linalg, memref, vector};
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::{Body, Builder, Context, DYNAMIC, Op, Result, Strided, Type, Value};

use super::geometry::{Geometry, Indexing, Range};
use crate::transforms::retype::retype;
use crate::{PassDef, Values, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-views-to-memrefs",
    doc: "Turns linalg views into strided memrefs, and their ops into those of today's dialects",
    options: &[],
    create: |_, _| pass(|cx, body| convert(cx.ctx, body)),
};

fn convert(ctx: &Context, body: &mut Body) -> Result<()> {
    let (ops, b) = (body.nested_ops(body.root()), &mut Builder::new(ctx, body));
    for op in ops {
        if let Some(copy) = b.cast::<views::Copy>(op) {
            b.move_before(op);
            let operands = copy.transposed_operands(b);
            b.set_operands(op, &operands);
        }
    }
    retype(ctx, b, &|ty| convert_type(ctx, ty));
    let (mut ops, mut ranges) = (b.nested_ops(b.root()), Vec::new());
    ops.retain(|&op| std::ptr::eq(b.def(op).dialect, &views::DIALECT));
    for op in ops {
        b.move_before(op);
        let result = convert_op(b, op)?;
        ranges.extend(result.filter(|_| b.is::<views::Range>(op)).and_then(|range| b.defining_op(range)));
        b.replace(op, result.as_slice());
    }
    ranges.retain(|&range| !b.is_used(range));
    ranges.into_iter().for_each(|range| b.erase(range));
    Ok(())
}

fn convert_type(ctx: &Context, ty: Type) -> Option<Type> {
    if let Some(view) = ViewType::cast(ctx, ty) {
        let unknown = vec![DYNAMIC; view.rank(ctx)];
        let layout = ctx.strided(Strided { offset: DYNAMIC, strides: unknown[..].into() });
        Some(ctx.memref_type(&unknown, view.element(ctx), Some(layout), None))
    } else if let Some(buffer) = BufferType::cast(ctx, ty) {
        Some(ctx.memref_type(&[buffer.size(ctx)], buffer.element(ctx), None, None))
    } else {
        RangeType::cast(ctx, ty).map(|_| ctx.vector_type(&[3], Type::INDEX))
    }
}

/// Builds what stands for an op whose values have their new types, and returns its result.
fn convert_op(b: &mut Builder<'_>, op: Op) -> Result<Option<Value>> {
    let (ctx, operands) = (b.ctx, Values::from_slice(b.operands(op)));
    let Some(&ty) = b.result_types(op).first() else { return convert_statement(b, op, &operands).map(|()| None) };
    Ok(Some(if let Some(alloc) = b.cast::<views::BufferAlloc>(op) {
        let (alignment, new) = (alloc.alignment(ctx, b), memref::Alloc::build(b, ty, &operands, &[]));
        new.set_alignment(ctx, b, alignment);
        new.memref(b)
    } else if b.is::<views::BufferSize>(op) || b.is::<views::Dim>(op) {
        let dim = b.cast::<views::Dim>(op).map_or(0, |dim| dim.index(ctx, b));
        let dim = arith::Constant::index(b, dim as i64);
        memref::Dim::emit(b, operands[0], dim)
    } else if b.is::<views::Range>(op) {
        vector::FromElements::emit(b, ty, &operands)
    } else if b.is::<views::Load>(op) {
        memref::Load::emit(b, operands[0], &operands[1..])
    } else if let Some(transpose) = b.cast::<views::Transpose>(op) {
        let sources = transpose.sources(ctx, b);
        let map = AffineMap::new(sources.len() as u32, 0, sources.iter().map(|&dim| AffineExpr::Dim(dim as u32)));
        if map.is_identity() { operands[0] } else { memref::Transpose::emit(b, ty, operands[0], &map) }
    } else if b.is::<views::View>(op) {
        let ranges: Vec<_> = operands[1..].iter().map(|&range| range_parts(b, range)).collect();
        let geometry = Geometry::row_major(b, Type::INDEX, &ranges);
        reinterpret(b, ty, operands[0], geometry)
    } else {
        slice(b, op, ty, &operands)
    }))
}

fn convert_statement(b: &mut Builder<'_>, op: Op, operands: &[Value]) -> Result<()> {
    if b.is::<views::BufferDealloc>(op) {
        memref::Dealloc::build(b, operands[0]);
    } else if b.is::<views::Store>(op) {
        memref::Store::build(b, operands[0], operands[1], &operands[2..]);
    } else if b.is::<views::Fill>(op) {
        linalg::build_named::<linalg::Fill>(b, &operands[1..], operands[0], &[])?;
    } else if b.is::<views::Copy>(op) {
        linalg::build_named::<linalg::Copy>(b, &operands[..1], operands[1], &[])?;
    } else if b.is::<views::Dot>(op) {
        linalg::build_named::<linalg::Dot>(b, &operands[..2], operands[2], &[])?;
    } else if b.is::<views::Matvec>(op) {
        linalg::build_named::<linalg::Matvec>(b, &operands[..2], operands[2], &[])?;
    } else {
        linalg::build_named::<linalg::Matmul>(b, &operands[..2], operands[2], &[])?;
    }
    Ok(())
}

fn range_parts(b: &mut Builder<'_>, range: Value) -> Range {
    match b.defined_by::<vector::FromElements>(range) {
        Some(op) => [0, 1, 2].map(|part| b.operand(op.0, part)),
        None => [0, 1, 2].map(|part| vector::Extract::at(b, range, &[part])),
    }
}

/// Not a `memref.subview`, which may not start beyond its source even if it is empty.
fn slice(b: &mut Builder<'_>, op: Op, ty: Type, operands: &[Value]) -> Value {
    let indexings = if b.is::<views::SubView>(op) {
        Indexing::triples(&operands[1..])
    } else {
        let indexing = |&value: &Value| match b.type_of(value) {
            Type::INDEX => Indexing::Index(value),
            _ => Indexing::Range(range_parts(b, value)),
        };
        operands[1..].iter().map(indexing).collect()
    };
    let parts = memref::ExtractStridedMetadata::of(b, operands[0]);
    let whole =
        Geometry { offset: parts.offset(b), sizes: parts.sizes(b).collect(), strides: parts.strides(b).collect() };
    let part = whole.slice(b, &indexings);
    reinterpret(b, ty, parts.base_buffer(b), part)
}

fn reinterpret(b: &mut Builder<'_>, ty: Type, buffer: Value, geometry: Geometry) -> Value {
    let lists = [&[geometry.offset][..], &geometry.sizes, &geometry.strides];
    let [offsets, sizes, strides] = lists.map(|list| list.iter().copied().map(Extent::Value).collect());
    memref::ReinterpretCast::emit_with(b, ty, buffer, &Slice { offsets, sizes, strides })
}
