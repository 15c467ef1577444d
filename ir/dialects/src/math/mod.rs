//! The `math` dialect: the functions of a C math library, and bit counts.

mod fold;

use terrace_ir::ApInt;
use terrace_ir::decl::prelude::*;

use crate::arith::{Constant, FastMath, FastMathAttr, name_as_declared};

/// The `math` dialect.
pub static DIALECT: Dialect =
    Dialect { ops: &[OPS], materialize_constant: Some(Constant::materialize), ..Dialect::inlinable("math") };

ops! {
    template Relaxable {
        attrs: { fastmath: FastMathAttr = FastMath::NONE },
        traits: [PURE, ELEMENTWISE],
    }

    template Unary {
        operands: { operand: FLOAT_LIKE },
        results: { result = same(operand) },
        format: " $operand{ fastmath$fastmath}%attrs : %type(operand)",
    }

    template Binary {
        operands: { lhs: FLOAT_LIKE, rhs = same(lhs) },
        results: { result = same(lhs) },
        format: " $lhs, $rhs{ fastmath$fastmath}%attrs : %type(lhs)",
    }

    template Test {
        operands: { operand: FLOAT_LIKE },
        results: { result = bool_like(operand) },
        format: " $operand%attrs : %type(operand)",
    }

    template OnInteger {
        operands: { operand: INT_LIKE },
        results: { result = same(operand) },
        traits: [PURE, ELEMENTWISE],
        format: " $operand%attrs : %type(operand)",
    }

    /// The angle whose cosine this is.
    Acos = "math.acos": Relaxable + Unary { fold: fold::unary(f32::acos, f64::acos) }

    /// The inverse of `cosh`.
    Acosh = "math.acosh": Relaxable + Unary { fold: fold::through_f64(libm::acosh) }

    /// The angle whose sine this is.
    Asin = "math.asin": Relaxable + Unary { fold: fold::unary(f32::asin, f64::asin) }

    /// The inverse of `sinh`.
    Asinh = "math.asinh": Relaxable + Unary { fold: fold::through_f64(libm::asinh) }

    /// The angle whose tangent this is.
    Atan = "math.atan": Relaxable + Unary { fold: fold::unary(f32::atan, f64::atan) }

    /// The inverse of `tanh`.
    Atanh = "math.atanh": Relaxable + Unary { fold: fold::through_f64(libm::atanh) }

    /// The cube root.
    Cbrt = "math.cbrt": Relaxable + Unary { fold: fold::through_f64(libm::cbrt) }

    /// The cosine of an angle in radians.
    Cos = "math.cos": Relaxable + Unary { fold: fold::unary(f32::cos, f64::cos) }

    /// The hyperbolic cosine.
    Cosh = "math.cosh": Relaxable + Unary { fold: fold::unary(f32::cosh, f64::cosh) }

    /// The error function.
    Erf = "math.erf": Relaxable + Unary { fold: fold::through_f64(libm::erf) }

    /// One minus the error function.
    Erfc = "math.erfc": Relaxable + Unary { fold: fold::through_f64(libm::erfc) }

    /// e to this power.
    Exp = "math.exp": Relaxable + Unary { fold: fold::unary(f32::exp, f64::exp) }

    /// 2 to this power.
    Exp2 = "math.exp2": Relaxable + Unary { fold: fold::unary(f32::exp2, f64::exp2) }

    /// e to this power, minus 1; precise near 0.
    ExpM1 = "math.expm1": Relaxable + Unary { fold: fold::unary(f32::exp_m1, f64::exp_m1) }

    /// The natural logarithm.
    Log = "math.log": Relaxable + Unary { fold: fold::unary(f32::ln, f64::ln) }

    /// The logarithm to base 10.
    Log10 = "math.log10": Relaxable + Unary { fold: fold::unary(f32::log10, f64::log10) }

    /// The natural logarithm of 1 plus this; precise near 0.
    Log1p = "math.log1p": Relaxable + Unary { fold: fold::unary(f32::ln_1p, f64::ln_1p) }

    /// The logarithm to base 2.
    Log2 = "math.log2": Relaxable + Unary { fold: fold::unary(f32::log2, f64::log2) }

    /// The sine of an angle in radians.
    Sin = "math.sin": Relaxable + Unary { fold: fold::unary(f32::sin, f64::sin) }

    /// The hyperbolic sine.
    Sinh = "math.sinh": Relaxable + Unary { fold: fold::unary(f32::sinh, f64::sinh) }

    /// The square root.
    Sqrt = "math.sqrt": Relaxable + Unary { fold: fold::unary(f32::sqrt, f64::sqrt) }

    /// The tangent of an angle in radians.
    Tan = "math.tan": Relaxable + Unary { fold: fold::unary(f32::tan, f64::tan) }

    /// The hyperbolic tangent.
    Tanh = "math.tanh": Relaxable + Unary { fold: fold::unary(f32::tanh, f64::tanh) }

    /// One over the square root.
    Rsqrt = "math.rsqrt": Relaxable + Unary { fold: fold::unary(|x| 1.0 / x.sqrt(), |x| 1.0 / x.sqrt()) }

    /// Rounds up to a whole number.
    Ceil = "math.ceil": Relaxable + Unary { fold: fold::rounding(f64::ceil) }

    /// Rounds down to a whole number.
    Floor = "math.floor": Relaxable + Unary { fold: fold::rounding(f64::floor) }

    /// Rounds to the nearest whole number, with ties away from zero.
    Round = "math.round": Relaxable + Unary { fold: fold::rounding(f64::round) }

    /// Rounds to the nearest whole number, with ties to the even one.
    RoundEven = "math.roundeven": Relaxable + Unary { fold: fold::rounding(f64::round_ties_even) }

    /// Rounds towards zero to a whole number.
    Trunc = "math.trunc": Relaxable + Unary { fold: fold::rounding(f64::trunc) }

    /// A float without its sign.
    AbsF = "math.absf": Relaxable + Unary { fold: fold::exact(|[x]| fold::with_sign(x, false)) }

    /// The first float with the sign of the second.
    CopySign = "math.copysign": Relaxable + Binary { fold: fold::exact(|[x, y]| fold::with_sign(x, y.is_negative())) }

    /// The angle of the point whose y is the first float and whose x is the second.
    Atan2 = "math.atan2": Relaxable + Binary { fold: fold::binary(f32::atan2, f64::atan2) }

    /// The first float to the power of the second.
    PowF = "math.powf": Relaxable + Binary { fold: fold::binary(f32::powf, f64::powf) }

    /// A float to the power of a signed integer.
    FPowI = "math.fpowi": Relaxable {
        operands: { lhs: FLOAT_LIKE, rhs: INT_LIKE },
        results: { result = same(lhs) },
        format: " $lhs, $rhs{ fastmath$fastmath}%attrs : %type(lhs), %type(rhs)",
        verify: verify_fpowi,
    }

    /// `a * b + c`, rounded once.
    Fma = "math.fma": Relaxable {
        operands: { a: FLOAT_LIKE, b = same(a), c = same(a) },
        results: { result = same(a) },
        format: " $a, $b, $c{ fastmath$fastmath}%attrs : %type(a)",
        fold: fold::exact(|[a, b, c]| a.mul_add(b, c)),
    }

    /// The float between two bounds that is nearest to a value; a NaN if any of them is one.
    ClampF = "math.clampf": Relaxable {
        operands: { value: FLOAT_LIKE, min = same(value), max = same(value) },
        results: { result = same(value) },
        format: " $value to [$min, $max]{ fastmath$fastmath}%attrs : %type(value)",
        fold: fold::exact(fold::clamp),
    }

    /// The sine and the cosine of an angle in radians.
    SinCos = "math.sincos": Relaxable {
        operands: { operand: FLOAT_LIKE },
        results: { sin = same(operand), cos = same(operand) },
        format: " $operand{ fastmath$fastmath}%attrs : %type(operand)",
        result_name: name_as_declared,
    }

    /// Whether a float is neither infinite nor a NaN.
    IsFinite = "math.isfinite": Relaxable + Test { fold: fold::test(|x| Some(!x.is_nan() && !x.is_infinite())) }

    /// Whether a float is infinite.
    IsInf = "math.isinf": Relaxable + Test { fold: fold::test(|x| Some(x.is_infinite())) }

    /// Whether a float is a NaN.
    IsNaN = "math.isnan": Relaxable + Test { fold: fold::test(|x| Some(x.is_nan())) }

    /// Whether a float is finite, and neither zero nor subnormal.
    IsNormal = "math.isnormal": Relaxable + Test { fold: fold::test(fold::is_normal) }

    /// The magnitude of a signed integer. That of the least one is itself.
    AbsI = "math.absi": OnInteger { fold: fold::integer(|x| if x.is_negative() { x.neg() } else { x.clone() }) }

    /// The number of zeros above the highest set bit; the width for zero.
    CountLeadingZeros = "math.ctlz": OnInteger { fold: fold::count(ApInt::leading_zeros) }

    /// The number of zeros below the lowest set bit; the width for zero.
    CountTrailingZeros = "math.cttz": OnInteger { fold: fold::count(ApInt::trailing_zeros) }

    /// The number of set bits.
    CtPop = "math.ctpop": OnInteger { fold: fold::count(ApInt::count_ones) }

    /// A signed integer to the power of another, wrapping around. A negative power divides, rounding towards zero.
    IPowI = "math.ipowi" {
        operands: { lhs: INT_LIKE, rhs = same(lhs) },
        results: { result = same(lhs) },
        traits: [NO_EFFECTS, ELEMENTWISE],
        format: " $lhs, $rhs%attrs : %type(lhs)",
        fold: fold::integer_power,
    }
}

fn verify_fpowi(ctx: &Context, body: &Body, op: FPowI) -> Result<()> {
    let [base, power] = [op.lhs(body), op.rhs(body)].map(|value| body.type_of(value));
    let agree = base.element(ctx).is_some() == power.element(ctx).is_some();
    ensure!(agree, body, op, "needs '{}' and '{}' to have one shape", base.display(ctx), power.display(ctx));
    Ok(())
}
