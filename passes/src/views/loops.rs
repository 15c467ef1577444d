//! `--linalg-lower-to-loops`: ops on whole views become loops of loads and stores.

use terrace_dialects::views::{self, Load, Store, ViewType};
use terrace_dialects::{arith, scf};
use terrace_ir::decl::constraints::scalar_of;
use terrace_ir::{Builder, Op, Value};

use super::replace_computations;
use crate::{PassDef, Values, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "linalg-lower-to-loops",
    doc: "Lowers fill, copy, dot, matvec and matmul on linalg views to loops",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            replace_computations(cx.ctx, body, |b, op, operands| {
                lower(b, op, operands);
                Ok(())
            })
        })
    },
};

fn lower(b: &mut Builder<'_>, op: Op, operands: &[Value]) {
    let first = operands[0];
    let mut sizes: Values =
        (0..ViewType::of(b, first).rank(b.ctx)).map(|dim| views::Dim::emit(b, first, dim)).collect();
    if b.is::<views::Matmul>(op) {
        // The innermost loop runs along rows. Each sum still takes its terms in order.
        sizes.push(views::Dim::emit(b, operands[1], 1));
    }
    let [zero, one] = [0, 1].map(|value| arith::Constant::index(b, value));
    let mut at = Values::new();
    for size in sizes {
        scf::For::define(b, [zero, size, one], &[], |_, index, _| {
            at.push(index);
            []
        });
        let block = at.last().and_then(|&index| b.defining_block(index));
        block.into_iter().for_each(|block| b.move_to_start(block));
    }
    match (operands, &at[..]) {
        (&[view, value], at) if b.is::<views::Fill>(op) => _ = Store::build(b, value, view, at),
        (&[input, output], at) => {
            let element = Load::emit(b, input, at);
            Store::build(b, element, output, at);
        }
        (_, &[k]) => add_product(b, operands, [&[k], &[k], &[]]),
        (_, &[m, k]) => add_product(b, operands, [&[m, k], &[k], &[m]]),
        (_, at) => add_product(b, operands, [&at[..2], &at[1..], &[at[0], at[2]]]),
    }
}

fn add_product(b: &mut Builder<'_>, views: &[Value], indices: [&[Value]; 3]) {
    let [lhs, rhs, sum] = [0, 1, 2].map(|operand| Load::emit(b, views[operand], indices[operand]));
    let sum = if scalar_of(b.ctx, b.type_of(sum)).is_float(b.ctx) {
        let product = arith::MulF::emit(b, lhs, rhs);
        arith::AddF::emit(b, sum, product)
    } else {
        let product = arith::MulI::emit(b, lhs, rhs);
        arith::AddI::emit(b, sum, product)
    };
    Store::build(b, sum, views[2], indices[2]);
}
