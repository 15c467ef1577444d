//! `--convert-tensor-to-linalg`.

use terrace_dialects::mixed::{self, Extents};
use terrace_dialects::slice::Slice;
use terrace_dialects::tensor::{self, Dim, Empty, Generate, InsertSlice, Pad};
use terrace_dialects::{arith, linalg};
use terrace_ir::{Builder, DYNAMIC, Value};

use crate::{PassDef, Patterns, pass, rewrite_once};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-tensor-to-linalg",
    doc: "Lowers tensor.pad to a fill and an insertion",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        patterns.add(lower_pad);
        pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
    },
};

fn lower_pad(b: &mut Builder<'_>, op: Pad) -> Option<()> {
    let (ctx, source, [low, high]) = (b.ctx, op.source(b), op.amounts(b.ctx, b));
    let shape = &tensor::ranked(ctx, b, op.result(b)).shape;
    let size = |dim: usize| {
        let terms = [Dim::size(b, source, dim), low[dim], high[dim]].map(|term| term.folded(ctx, b));
        let mut terms = terms.into_iter().filter(|&term| term != mixed::Extent::Constant(0));
        let first = terms.next().unwrap_or(0.into()).into_value(b);
        terms.fold(first, |sum, term| {
            let term = term.into_value(b);
            arith::AddI::emit(b, sum, term)
        })
    };
    let sizes: Vec<_> = (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC).map(size).collect();
    let background = filled(b, op, &sizes).unwrap_or_else(|| {
        let generate = Generate::build(b, b.type_of(op.result(b)), &sizes);
        let (from, to) = (op.region(b), generate.body(b));
        b.move_blocks(from, to, None);
        generate.result(b)
    });
    let slice = Slice { strides: Extents::from_elem(1.into(), low.len()), offsets: low, sizes: Dim::sizes(b, source) };
    let padded = InsertSlice::emit_with(b, source, background, &slice);
    b.replace(op, &[padded]);
    Some(())
}

/// A tensor of the result's type that holds only the padding, if that is one number.
fn filled(b: &mut Builder<'_>, op: Pad, sizes: &[Value]) -> Option<Value> {
    let value = op.uniform_value(b.ctx, b).filter(|&value| b.type_of(value).scalar_width(b.ctx).is_some())?;
    let empty = Empty::emit(b, b.type_of(op.result(b)), sizes);
    if let Some(constant) = b.defining_op(value).filter(|_| b.is_defined_inside(value, op.0)) {
        let point = b.point;
        b.detach(constant);
        b.insert(constant, point);
    }
    let fill = linalg::build_named::<linalg::Fill>(b, &[value], empty, &[]).ok()?;
    Some(b.result(fill.0, 0))
}
