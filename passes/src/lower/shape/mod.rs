//! Lowering the `shape` dialect. Only ops on extent tensors and indices are lowered: nothing below can hold an error.

mod compare;
mod constraints;
mod to_std;

use terrace_dialects::arith;
use terrace_dialects::shape::{ConstSize, Mul, NumElements, Reduce, Yield};
use terrace_ir::{Builder, Type};

use crate::{GreedyConfig, PassDef, Patterns, pass, rewrite_greedily, rewrite_once};

pub(crate) const TO_SHAPE: PassDef = PassDef {
    name: "shape-to-shape-lowering",
    doc: "Rewrites shape.num_elements as a shape.reduce",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        patterns.add(lower_num_elements);
        pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
    },
};

pub(crate) const TO_STD: PassDef = PassDef {
    name: "convert-shape-to-std",
    doc: "Lowers shape ops on extent tensors and indices to the tensor, scf and arith dialects",
    options: &[],
    create: |_, _| {
        let stages = [to_std::early_patterns(), to_std::patterns()];
        pass(move |cx, body| stages.iter().try_for_each(|patterns| rewrite_once(cx.ctx, body, patterns)))
    },
};

pub(crate) const CONSTRAINTS: PassDef = PassDef {
    name: "convert-shape-constraints",
    doc: "Lowers shape constraints to cf.assert, and inlines the shape.assuming ops that rely on them",
    options: &[],
    create: |_, _| {
        let patterns = constraints::patterns();
        pass(move |cx, body| rewrite_greedily(cx.ctx, body, &patterns, GreedyConfig::default()))
    },
};

fn lower_num_elements(b: &mut Builder<'_>, op: NumElements) -> Option<()> {
    let (shape, ty) = (op.shape(b), b.type_of(op.result(b)));
    let one = if ty == Type::INDEX { arith::Constant::index(b, 1) } else { ConstSize::emit(b, 1) };
    let reduce = Reduce::build(b, &[ty], shape, &[one]);
    let types = [Type::INDEX, Reduce::extent_type(b.ctx, b, shape), ty];
    b.with_new_block(reduce.region(b), &types, |b, arguments| {
        let product = Mul::emit(b, ty, arguments[1], arguments[2]);
        Yield::build(b, &[product]);
    });
    let count = b.result(reduce.0, 0);
    b.replace(op, &[count]);
    Some(())
}
