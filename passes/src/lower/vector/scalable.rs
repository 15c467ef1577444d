//! Makes scalable vectors as long as their types say, so that a program does the same on every machine.

use terrace_dialect_llvm::{build, intr};
use terrace_dialects::arith;
use terrace_dialects::vector::*;
use terrace_ir::{Body, Builder, Context, Op, Replacer, Result, SubElement, Type, ensure};

use super::rows::replace;
use crate::{PassDef, Patterns, pass, rewrite_once};

pub(crate) const PASS: PassDef = PassDef {
    name: "fix-vector-scale",
    doc: "Makes scalable vectors fixed ones, with a vscale of 1",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        patterns.add(|b, op: VScale| {
            let one = arith::Constant::index(b, 1);
            replace(b, op, Some(one))
        });
        patterns.add(|b, op: intr::VScale| {
            let one = build::int(b, b.type_of(op.res(b)), 1);
            replace(b, op, Some(one))
        });
        patterns.add(extract);
        patterns.add(insert);
        pass(move |cx, body| {
            body.nested_ops(body.root()).into_iter().try_for_each(|op| check_run(cx.ctx, body, op))?;
            fix_types(cx.ctx, body);
            rewrite_once(cx.ctx, body, &patterns)
        })
    },
};

fn fixed(ctx: &Context, ty: Type) -> Option<Type> {
    ty.as_vector(ctx).filter(|vector| vector.is_scalable()).map(|vector| ctx.vector_type(&vector.shape, vector.element))
}

fn fix_types(ctx: &Context, body: &mut Body) {
    let mut replacer = Replacer::new(ctx, |element| match element {
        SubElement::Type(ty) => fixed(ctx, ty).map(Into::into),
        SubElement::Attr(attr) => Some(ctx.splat(fixed(ctx, attr.ty(ctx)?)?, attr.as_splat(ctx)?).into()),
    });
    for op in std::iter::once(body.root()).chain(body.nested_ops(body.root())) {
        if body.inner(op).is_some() {
            continue;
        }
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let values: Vec<_> = blocks.flat_map(|block| body.arguments(block)).copied().chain(body.results(op)).collect();
        for value in values {
            body.set_type(value, replacer.ty(body.type_of(value)));
        }
        for index in 0..body.properties(op).len() {
            body.set_property(ctx, op, index, body.property(op, index).map(|attr| replacer.attr(attr)));
        }
    }
}

/// Refuses a run that needs its row to be longer than its type says.
fn check_run(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (run, row, start) = match (body.cast::<ScalableExtract>(op), body.cast::<ScalableInsert>(op)) {
        (Some(op), _) => (op.result(body), op.source(body), op.pos(ctx, body)),
        (_, Some(op)) => (op.value_to_store(body), op.dest(body), op.pos(ctx, body)),
        _ => return Ok(()),
    };
    let [count, length] = [run, row].map(|value| vector_of(ctx, body, value).shape[0]);
    let fits = (0..=length - count).contains(&start);
    ensure!(fits, body, op, "needs {count} lanes from {start} on, but with a vscale of 1 its vector has {length}");
    Ok(())
}

fn extract(b: &mut Builder<'_>, op: ScalableExtract) -> Option<()> {
    let (start, sizes) = (op.pos(b.ctx, b), &vector_of(b.ctx, b, op.result(b)).shape);
    let result = ExtractStridedSlice::at(b, op.source(b), &[start], sizes);
    replace(b, op, Some(result))
}

fn insert(b: &mut Builder<'_>, op: ScalableInsert) -> Option<()> {
    let result = InsertStridedSlice::at(b, op.value_to_store(b), op.dest(b), &[op.pos(b.ctx, b)]);
    replace(b, op, Some(result))
}
