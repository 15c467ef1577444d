//! Printing a vector, as loops that print its elements.

use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::scf;
use terrace_dialects::vector::*;
use terrace_ir::{Builder, DYNAMIC, Value};

use super::rows::{length, replace};

fn write(b: &mut Builder<'_>, value: Option<Value>, punctuation: Punctuation) {
    let ctx = b.ctx;
    Print::build(b, value).set_punctuation(ctx, b, punctuation);
}

pub(super) fn in_loops(b: &mut Builder<'_>, op: Print) -> Option<()> {
    let (ctx, mut source) = (b.ctx, op.source(b)?);
    let (vector, mut axes) = (b.type_of(source).as_vector(ctx)?, axes_of(ctx, b, source));
    // LLVM does not reliably pick a lane at run time if it is not a whole number of bytes.
    let is_packed = vector.element.scalar_width(ctx).is_some_and(|bits| bits < 8 || !bits.is_power_of_two());
    if (vector.is_scalable() && axes.len() > 1) || (is_packed && !vector.is_scalable()) {
        return None;
    }
    if axes.len() != 1 {
        let count = b.type_of(source).element_count(ctx)?.try_into().ok()?;
        source = ShapeCast::emit(b, ctx.vector_type(&[count], vector.element), source);
        axes.resize(axes.len().max(1), (1, false));
    }
    print_part(b, source, &axes, None);
    write(b, None, op.punctuation(ctx, b));
    replace(b, op, None)
}

/// `number` counts the parts of this shape that come before this one.
fn print_part(b: &mut Builder<'_>, row: Value, axes: &[(i64, bool)], number: Option<Value>) {
    let Some((&axis, inner)) = axes.split_first() else {
        let element = Extract::emit(b, vector_of(b.ctx, b, row).element, row, number.as_slice(), &[DYNAMIC]);
        return write(b, Some(element), Punctuation::None);
    };
    let (zero, count, one) = (arith::Constant::index(b, 0), length(b, axis), arith::Constant::index(b, 1));
    let last = arith::SubI::emit(b, count, one);
    write(b, None, Punctuation::Open);
    scf::For::define(b, [zero, count, one], &[], |b, index, _| {
        let number = number.map_or(index, |number| {
            let first = arith::MulI::emit(b, number, count);
            arith::AddI::emit(b, index, first)
        });
        print_part(b, row, inner, Some(number));
        let has_more = arith::CmpI::emit(b, index, last, CmpIPredicate::Ult);
        scf::If::when(b, has_more, |b| write(b, None, Punctuation::Comma));
        []
    });
    write(b, None, Punctuation::Close);
}
