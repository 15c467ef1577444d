//! Affine expressions become `arith` ops.

use terrace_dialects::affine::Application;
use terrace_dialects::arith::{self, CmpIPredicate, Constant, Overflow};
use terrace_ir::affine::{AffineExpr, AffineOp};
use terrace_ir::{Builder, Result, Value, bail};

use crate::Values;

pub(super) type Combine = fn(&mut Builder<'_>, Value, Value) -> Value;

/// The map's results, combined with `choose` if there are several.
pub(super) fn extremum(b: &mut Builder<'_>, application: &Application, choose: Combine) -> Result<Value> {
    let values = expand_all(b, application)?;
    Ok(values[1..].iter().fold(values[0], |best, &value| choose(b, best, value)))
}

pub(super) fn expand_all(b: &mut Builder<'_>, application: &Application) -> Result<Values> {
    application.results.iter().map(|result| expand(b, result, application)).collect()
}

/// Builds the value of an expression. A divisor that is not a constant must be positive when the program runs.
pub(crate) fn expand(b: &mut Builder<'_>, expr: &AffineExpr, inputs: &Application) -> Result<Value> {
    let Some((op, lhs, rhs)) = expr.as_binary() else {
        return Ok(inputs.operand_of(expr).unwrap_or_else(|| Constant::index(b, expr.as_constant().unwrap_or(0))));
    };
    if let (AffineOp::Mod | AffineOp::FloorDiv | AffineOp::CeilDiv, Some(divisor @ ..=0)) = (op, rhs.as_constant()) {
        bail!(b.loc, "an affine map divides by {divisor}, but a divisor or a modulus must be positive");
    }
    let (lhs, rhs) = (expand(b, lhs, inputs)?, expand(b, rhs, inputs)?);
    Ok(match op {
        AffineOp::Add => arith::AddI::emit(b, lhs, rhs),
        AffineOp::Mul => {
            let (ctx, product) = (b.ctx, arith::MulI::build(b, lhs, rhs));
            product.set_overflow_flags(ctx, b, Overflow::NSW);
            product.result(b)
        }
        AffineOp::Mod => modulo(b, lhs, rhs),
        AffineOp::FloorDiv => floor_quotient(b, lhs, rhs),
        AffineOp::CeilDiv => ceil_quotient(b, lhs, rhs),
    })
}

/// A negative remainder is one modulus too low.
pub(super) fn modulo(b: &mut Builder<'_>, x: Value, modulus: Value) -> Value {
    let (remainder, zero) = (arith::RemSI::emit(b, x, modulus), Constant::index(b, 0));
    let is_negative = arith::CmpI::emit(b, remainder, zero, CmpIPredicate::Slt);
    let raised = arith::AddI::emit(b, remainder, modulus);
    arith::Select::emit(b, is_negative, raised, remainder)
}

/// `x / d`, or `-1 - (-1 - x) / d` for a negative `x`.
fn floor_quotient(b: &mut Builder<'_>, x: Value, divisor: Value) -> Value {
    let (zero, minus_one) = (Constant::index(b, 0), Constant::index(b, -1));
    let is_negative = arith::CmpI::emit(b, x, zero, CmpIPredicate::Slt);
    let mirror = |b: &mut Builder<'_>, value| {
        let mirrored = arith::SubI::emit(b, minus_one, value);
        arith::Select::emit(b, is_negative, mirrored, value)
    };
    let dividend = mirror(b, x);
    let quotient = arith::DivSI::emit(b, dividend, divisor);
    mirror(b, quotient)
}

/// `(x - 1) / d + 1`, or `-(-x / d)` unless `x` is positive.
fn ceil_quotient(b: &mut Builder<'_>, x: Value, divisor: Value) -> Value {
    let (zero, one) = (Constant::index(b, 0), Constant::index(b, 1));
    let is_not_positive = arith::CmpI::emit(b, x, zero, CmpIPredicate::Sle);
    let (negated, lowered) = (arith::SubI::emit(b, zero, x), arith::SubI::emit(b, x, one));
    let dividend = arith::Select::emit(b, is_not_positive, negated, lowered);
    let quotient = arith::DivSI::emit(b, dividend, divisor);
    let (negated, raised) = (arith::SubI::emit(b, zero, quotient), arith::AddI::emit(b, quotient, one));
    arith::Select::emit(b, is_not_positive, negated, raised)
}
