//! Going between one index and its digits in a mixed radix, whose sizes are the basis. The outermost size may be left out.

use terrace_ir::DYNAMIC;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Speculation;

use super::DIALECT;
use crate::mixed;

attr_value!(
    /// It is a flag whose absence the generic form shows as `false`.
    pub Promise: bool = "a unit attribute or false",
    |ctx, attr| if attr == Attr::UNIT { Some(true) } else { attr.as_bool().filter(|&value| !value) },
    |value| if value { Attr::UNIT } else { false.into() },

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        Flag::parse(p)
    }

    fn print(_: &mut Printer<'_>, _: Attr) {}
);

ops! {
    /// Splits an index into digits. The first is rounded down and has no limit; the others are never negative.
    DelinearizeIndex = "affine.delinearize_index" {
        operands: { linear_index = Type::INDEX, dynamic_basis* = Type::INDEX },
        results: { multi_index*: INDEX },
        attrs: { static_basis: I64Array },
        traits: [PURE],
        interfaces: [Speculation { is_safe: |_, body, op| body.operands(op).len() == 1 }],
        format: " $linear_index into %BASIS(dynamic_basis, static_basis)%attrs : %type(multi_index)",
        verify: verify_delinearize,
        fold: fold_delinearize,
    }

    /// Joins digits into one index. `disjoint` promises that each is within its size.
    LinearizeIndex = "affine.linearize_index" {
        operands: { multi_index* = Type::INDEX, dynamic_basis* = Type::INDEX },
        results: { linear_index = Type::INDEX },
        attrs: { static_basis: I64Array, disjoint: Promise = false },
        traits: [PURE],
        format: "{ disjoint$disjoint} [$multi_index] by %BASIS(dynamic_basis, static_basis)%attrs : %type(linear_index)",
        verify: verify_linearize,
        fold: fold_linearize,
    }
}

const INDEX: TypeConstraint = TypeConstraint::new("an index", |_, ty| ty == Type::INDEX);

const BASIS: Directive = Directive {
    parse: |p, fields, members| mixed::parse_fields(p, fields, members, "(", ")"),
    print: |p, body, op, members| mixed::print_fields(p, body, op, members, "(", ")"),
};

fn verify_basis(body: &Body, op: Op, digits: usize, statics: &[i64], values: &[Value]) -> Result<()> {
    let (wanted, found) = (|| plural(digits, "digit"), statics.len());
    let fits = digits == found || digits == found + 1;
    ensure!(fits, body, op, "has {}, so its basis needs as many sizes or one fewer, not {found}", wanted());
    mixed::verify(body, op, "size", statics, values)
}

fn verify_delinearize(ctx: &Context, body: &Body, op: DelinearizeIndex) -> Result<()> {
    let statics = op.static_basis(ctx, body);
    verify_basis(body, op.0, body.results(op.0).len(), statics, op.dynamic_basis(body))?;
    match statics.iter().find(|&&size| size <= 0 && size != DYNAMIC) {
        Some(size) => Err(body.error(op, format!("has the size {size} in its basis; sizes must be positive"))),
        None => Ok(()),
    }
}

fn verify_linearize(ctx: &Context, body: &Body, op: LinearizeIndex) -> Result<()> {
    verify_basis(body, op.0, op.multi_index(body).len(), op.static_basis(ctx, body), op.dynamic_basis(body))
}

/// The sizes of all digits but the first, innermost first, if they are positive constants.
fn inner_sizes(statics: &[i64], digits: usize) -> Option<impl Iterator<Item = i64>> {
    let sizes = statics.iter().rev().take(digits.checked_sub(1)?).copied();
    sizes.clone().try_fold(1i64, |product, size| product.checked_mul(size).filter(|_| size > 0)).map(|_| sizes)
}

fn fold_delinearize(ctx: &Context, body: &Body, op: DelinearizeIndex, constants: &[Option<Attr>]) -> Option<Folded> {
    let count = body.results(op.0).len();
    if count == 1 {
        return Some(op.linear_index(body).into());
    }
    let (mut rest, mut digits) = (constants[0]?.as_i64(ctx)?, Vec::new());
    for size in inner_sizes(op.static_basis(ctx, body), count)? {
        digits.push(rest.rem_euclid(size));
        rest = rest.div_euclid(size);
    }
    Some(Folded::Results(
        digits.into_iter().chain([rest]).rev().map(|digit| ctx.int(Type::INDEX, digit).into()).collect(),
    ))
}

fn fold_linearize(ctx: &Context, body: &Body, op: LinearizeIndex, constants: &[Option<Attr>]) -> Option<Folded> {
    let count = match *op.multi_index(body) {
        [] => return Some(ctx.int(Type::INDEX, 0).into()),
        [only] => return Some(only.into()),
        ref digits => digits.len(),
    };
    let (mut index, mut stride) = (0i64, 1);
    for (digit, size) in constants[..count].iter().rev().zip(inner_sizes(op.static_basis(ctx, body), count)?.chain([1]))
    {
        index = index.wrapping_add(digit.as_ref()?.as_i64(ctx)?.wrapping_mul(stride));
        stride *= size;
    }
    Some(ctx.int(Type::INDEX, index).into())
}
