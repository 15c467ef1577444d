//! Ops of other dialects on whole tensors become linalg ops.

use terrace_dialects::linalg::Generic;
use terrace_dialects::mixed::{self, Extent, Extents};
use terrace_dialects::slice::Slice;
use terrace_dialects::{arith, tensor};
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::IteratorKind;
use terrace_ir::{Body, Builder, Context, DYNAMIC, Op, Type, Value};

use super::{fill, projection, replace_by, size_of};
use crate::{PassDef, Patterns, pass, rewrite_once};

pub(crate) const FROM_ELEMENTWISE: PassDef = PassDef {
    name: "convert-elementwise-to-linalg",
    doc: "Rewrites arithmetic on ranked tensors as linalg.generic",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            let mut ops = Vec::new();
            body.walk(body.root(), &mut |op| ops.extend(rank_if_elementwise(cx.ctx, body, op).map(|rank| (op, rank))));
            let b = &mut Builder::new(cx.ctx, body);
            ops.into_iter().for_each(|(op, rank)| map_elements(b, op, rank));
            Ok(())
        })
    },
};

pub(crate) const FROM_TENSOR: PassDef = PassDef {
    name: "convert-tensor-to-linalg",
    doc: "Rewrites tensor.pad as an insertion into a filled tensor",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        patterns.add(expand_pad);
        pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
    },
};

fn rank_if_elementwise(ctx: &Context, body: &Body, op: Op) -> Option<usize> {
    let is_mappable = body.has_trait(op, Traits::ELEMENTWISE) && !std::ptr::eq(body.def(op).dialect, &tensor::DIALECT);
    let rank = body.type_of(body.results(op).next().filter(|_| is_mappable)?).as_tensor(ctx)?.shape.len();
    let mut types = body.operands(op).iter().map(|&operand| body.type_of(operand));
    types.all(|ty| ty.as_tensor(ctx).is_some() || !ty.is_tensor(ctx)).then_some(rank)
}

fn map_elements(b: &mut Builder<'_>, op: Op, rank: usize) {
    b.move_before(op);
    let (ctx, mut scalar) = (b.ctx, b.state_of(op));
    let inputs = scalar.operands.clone();
    let Some(&like) = inputs.iter().find(|&&input| b.type_of(input).is_tensor(ctx)) else { return };
    // An input of the result's type serves as its init, so that bufferization may work in place.
    let init = |&ty: &Type| {
        inputs.iter().copied().find(|&input| b.type_of(input) == ty).unwrap_or_else(|| {
            let dynamic = (0..rank).filter(|&dim| ty.shape(ctx).is_some_and(|shape| shape[dim] == DYNAMIC));
            let sizes: Vec<_> = dynamic.map(|dim| size_of(b, like, dim).into_value(b)).collect();
            tensor::Empty::emit(b, ty, &sizes)
        })
    };
    let inits: Vec<Value> = scalar.result_types.iter().map(init).collect();
    let map = |&operand: &Value| projection(rank, 0..if b.type_of(operand).is_tensor(ctx) { rank } else { 0 });
    let maps: Vec<_> = inputs.iter().chain(&inits).map(map).collect();
    let generic = Generic::define(b, [&inputs, &inits], maps, &vec![IteratorKind::Parallel; rank], |b, elements| {
        scalar.operands = elements[..inputs.len()].into();
        scalar.result_types = b.types_of(&elements[inputs.len()..]);
        let scalar = b.create(scalar);
        b.results(scalar).collect::<Vec<_>>()
    });
    replace_by(b, op, generic.0);
}

fn add(b: &mut Builder<'_>, x: Extent, y: Extent) -> Extent {
    match (x, y) {
        (Extent::Constant(x), Extent::Constant(y)) => x.wrapping_add(y).into(),
        (sum, Extent::Constant(0)) | (Extent::Constant(0), sum) => sum,
        (Extent::Value(value), other) | (other, Extent::Value(value)) => {
            let other = other.into_value(b);
            arith::AddI::emit(b, value, other).into()
        }
    }
}

fn expand_pad(b: &mut Builder<'_>, op: tensor::Pad) -> Option<()> {
    let (ctx, source, ty) = (b.ctx, op.source(b), b.type_of(b.result(op.0, 0)));
    let (shape, [mut low, mut high], uniform) = (ty.shape(ctx)?, op.amounts(ctx, b), op.uniform_value(ctx, b));
    for amounts in [&mut low, &mut high] {
        mixed::fold_constants(ctx, b, amounts, |_| true);
    }
    if low.iter().chain(&high).any(|amount| amount.as_constant().is_some_and(|it| it < 0)) {
        return None;
    }
    let mut dynamic = Vec::new();
    for dim in (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC) {
        let size = [low[dim], high[dim]].into_iter().fold(size_of(b, source, dim), |size, amount| add(b, size, amount));
        dynamic.push(size.into_value(b));
    }
    let background = if let Some(value) = uniform {
        let empty = tensor::Empty::emit(b, ty, &dynamic);
        if let Some(constant) = b.defining_op(value).filter(|_| b.is_defined_inside(value, op.0)) {
            let point = b.point;
            b.detach(constant);
            b.insert(constant, point);
        }
        fill(b, value, empty).ok()?
    } else {
        let generate = tensor::Generate::build(b, ty, &dynamic);
        let (from, to) = (b.regions(op.0)[0], b.regions(generate.0)[0]);
        b.move_blocks(from, to, None);
        generate.result(b)
    };
    let sizes = (0..shape.len()).map(|dim| size_of(b, source, dim)).collect();
    let slice = Slice { offsets: low, sizes, strides: Extents::from_elem(1.into(), shape.len()) };
    let padded = tensor::InsertSlice::emit_with(b, source, background, &slice);
    b.replace(op, &[padded]);
    Some(())
}
