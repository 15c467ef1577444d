//! The `arr` dialect: its type, its ops and their folds.

use terrace::ir::decl::prelude::*;

pub static DIALECT: Dialect =
    Dialect { ops: &[OPS], types: &[TYPES], materialize_constant: Some(materialize), ..Dialect::inlinable("arr") };

types! {
    /// A fixed number of `f64`s.
    Array = "arr.array" { params: { length: I64Attr }, format: "<$length>", verify: verify_length }
}

fn verify_length(ctx: &Context, array: &Parametric) -> Result<(), String> {
    let length = array.params[0].and_then(|length| length.as_i64(ctx));
    if matches!(length, Some(1..=1024)) { Ok(()) } else { Err("needs a length from 1 to 1024".into()) }
}

const ARRAY: TypeConstraint = TypeConstraint::new("an array", |ctx, ty| Array::cast(ctx, ty).is_some());

ops! {
    /// An array whose elements are all one number.
    Fill = "arr.fill" {
        results: { result: ARRAY },
        attrs: { value: AnyAttr },
        traits: [CONSTANT, PURE],
        format: "($value)%attrs : %type(result)",
        verify: verify_fill,
    }

    /// The first elements of a buffer.
    Read = "arr.read" {
        operands: { buffer = buffer_type() },
        results: { result: ARRAY },
        effects: [Read(buffer)],
        format: " $buffer%attrs : %type(result)",
    }

    /// The products of the elements in the same places.
    Mul = "arr.mul" {
        operands: { lhs: ARRAY, rhs = same(lhs) },
        results: { result = same(lhs) },
        traits: [PURE, COMMUTATIVE],
        format: " $lhs, $rhs%attrs : %type(lhs)",
        fold: fold_mul,
    }

    /// The elements from the last to the first.
    Reverse = "arr.reverse" {
        operands: { input: ARRAY },
        results: { result = same(input) },
        traits: [PURE],
        format: " $input%attrs : %type(input)",
        fold: fold_reverse,
    }

    /// The sum of the elements, from the first to the last.
    Sum = "arr.sum" {
        operands: { input: ARRAY },
        results: { result = Type::F64 },
        traits: [PURE],
        format: " $input%attrs : %type(input)",
    }
}

fn buffer_type(ctx: &Context) -> Type {
    ctx.memref_type(&[terrace::ir::DYNAMIC], Type::F64, None, None)
}

fn verify_fill(ctx: &Context, body: &Body, op: Fill) -> Result<()> {
    ensure!(op.value(ctx, body).ty(ctx) == Some(Type::F64), body, op, "needs an f64 to fill with");
    Ok(())
}

fn fold_mul(ctx: &Context, body: &Body, op: Mul, constants: &[Option<Attr>]) -> Option<Folded> {
    let number = |operand: usize| Some(constants[operand]?.as_float(ctx)?.to_f64());
    match (number(0), number(1)?) {
        (Some(lhs), rhs) => Some(ctx.float(Type::F64, lhs * rhs).into()),
        (None, 1.0) => Some(op.lhs(body).into()),
        _ => None,
    }
}

fn fold_reverse(_: &Context, body: &Body, op: Reverse, constants: &[Option<Attr>]) -> Option<Folded> {
    let twice = || Some(body.defined_by::<Reverse>(op.input(body))?.input(body).into());
    constants[0].map(Folded::from).or_else(twice)
}

fn materialize(b: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
    Array::cast(b.ctx, ty).map(|_| Fill::emit(b, ty, value))
}
