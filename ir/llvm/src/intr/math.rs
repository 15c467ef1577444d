//! Intrinsics that compute with integers and floats.

use super::Intrinsic;
use super::Overload::{self, Argument};
use crate::ops::arithmetic::verify_lanes;
use crate::ops::prelude::*;

ops! {
    template OnFirst { traits: [PURE], interfaces: [Intrinsic::ON_FIRST] }
    template Fast { attrs: { fastmathFlags: FastMathAttr = FastMath::NONE } }
    template Unary { results: { res = same(a) }, format: "($a)%attrs : %fn_type(a -> res)" }
    template Binary { results: { res = same(a) }, format: "($a, $b)%attrs : %fn_type(a, b -> res)" }
    template Ternary { results: { res = same(a) }, format: "($a, $b, $c)%attrs : %fn_type(a, b, c -> res)" }
    template Float1: OnFirst + Fast + Unary { operands: { a: FLOATS } }
    template Float2: OnFirst + Fast + Binary { operands: { a: FLOATS, b = same(a) } }
    template Float3: OnFirst + Fast + Ternary { operands: { a: FLOATS, b = same(a), c = same(a) } }
    template Int1: OnFirst + Unary { operands: { a: INTS } }
    template Int2: OnFirst + Binary { operands: { a: INTS, b = same(a) } }
    template Int3: OnFirst + Ternary { operands: { a: INTS, b = same(a), c = same(a) } }
    template Checked: OnFirst {
        operands: { a: INTS, b = same(a) },
        results: { res: STRUCT },
        verify: verify::intrinsics::checked,
    }
    template Converting {
        results: { res: INTS },
        traits: [PURE],
        interfaces: [Intrinsic::ON_BOTH],
        verify: verify_lanes,
    }
    template Rounding: Unary + Converting { operands: { a: FLOATS } }
    template ThreeWay: Binary + Converting { operands: { a: INTS, b = same(a) }, verify: verify::intrinsics::three_way }
    template Scaling: Fast + Binary {
        operands: { a: FLOATS, b: INTS },
        traits: [PURE],
        interfaces: [Intrinsic::on(&[Argument(0), Argument(1)])],
    }
    template Counting {
        operands: { a: INTS },
        results: { res = same(a) },
        attrs: { is_zero_poison: BoolAttr },
        traits: [PURE],
        interfaces: [Intrinsic::ON_FIRST.with(&["is_zero_poison"])],
    }
    template Constrained { results: { res: FLOATS }, verify: verify_lanes }
    template Rounded: Constrained {
        attrs: { roundingmode: RoundingMode, fpExceptionBehavior: FloatExceptions },
        interfaces: [Intrinsic::ON_BOTH.with(&["roundingmode", "fpExceptionBehavior"])],
        format: " $a $roundingmode $fpExceptionBehavior%attrs : %type(a) to %type(res)",
    }
    template RoundedInt: Rounded { operands: { a: INTS } }

    /// The arc cosine.
    Acos = "llvm.intr.acos": Float1;
    /// The arc sine.
    Asin = "llvm.intr.asin": Float1;
    /// The arc tangent.
    Atan = "llvm.intr.atan": Float1;
    /// Rounds up.
    Ceil = "llvm.intr.ceil": Float1;
    /// The cosine.
    Cos = "llvm.intr.cos": Float1;
    /// The hyperbolic cosine.
    Cosh = "llvm.intr.cosh": Float1;
    /// e to a power.
    Exp = "llvm.intr.exp": Float1;
    /// 10 to a power.
    Exp10 = "llvm.intr.exp10": Float1;
    /// 2 to a power.
    Exp2 = "llvm.intr.exp2": Float1;
    /// Clears the sign.
    FAbs = "llvm.intr.fabs": Float1;
    /// Rounds down.
    Floor = "llvm.intr.floor": Float1;
    /// The natural logarithm.
    Log = "llvm.intr.log": Float1;
    /// The logarithm to base 10.
    Log10 = "llvm.intr.log10": Float1;
    /// The logarithm to base 2.
    Log2 = "llvm.intr.log2": Float1;
    /// Rounds in the current mode, and raises no exception.
    NearbyInt = "llvm.intr.nearbyint": Float1;
    /// Rounds in the current mode.
    Rint = "llvm.intr.rint": Float1;
    /// Rounds to the nearest whole number, halves away from zero.
    Round = "llvm.intr.round": Float1;
    /// Rounds to the nearest whole number, halves to the even one.
    RoundEven = "llvm.intr.roundeven": Float1;
    /// The sine.
    Sin = "llvm.intr.sin": Float1;
    /// The hyperbolic sine.
    Sinh = "llvm.intr.sinh": Float1;
    /// The square root.
    Sqrt = "llvm.intr.sqrt": Float1;
    /// The tangent.
    Tan = "llvm.intr.tan": Float1;
    /// The hyperbolic tangent.
    Tanh = "llvm.intr.tanh": Float1;
    /// Rounds towards zero.
    FTrunc = "llvm.intr.trunc": Float1;
    /// The angle of the point (b, a).
    Atan2 = "llvm.intr.atan2": Float2;
    /// The magnitude of `a` with the sign of `b`.
    CopySign = "llvm.intr.copysign": Float2;
    /// The larger, or NaN if either is.
    Maximum = "llvm.intr.maximum": Float2;
    /// The smaller, or NaN if either is.
    Minimum = "llvm.intr.minimum": Float2;
    /// The larger, ignoring a NaN.
    MaxNum = "llvm.intr.maxnum": Float2;
    /// The smaller, ignoring a NaN.
    MinNum = "llvm.intr.minnum": Float2;
    /// `a` to the power `b`.
    Pow = "llvm.intr.pow": Float2;
    /// `a * b + c`, rounded once.
    Fma = "llvm.intr.fma": Float3;
    /// `a * b + c`, rounded once or twice.
    FMulAdd = "llvm.intr.fmuladd": Float3;
    /// A float to an integer power.
    PowI = "llvm.intr.powi": Scaling;
    /// A float times 2 to an integer power.
    Ldexp = "llvm.intr.ldexp": Scaling;
    /// Rounds to a C `long` in the current mode.
    Lrint = "llvm.intr.lrint": Rounding;
    /// Rounds to a C `long long` in the current mode.
    Llrint = "llvm.intr.llrint": Rounding;
    /// Rounds to a C `long`, halves away from zero.
    Lround = "llvm.intr.lround": Rounding;
    /// Rounds to a C `long long`, halves away from zero.
    Llround = "llvm.intr.llround": Rounding;
    /// A float's fraction and exponent.
    Frexp = "llvm.intr.frexp": Fast + Unary {
        operands: { a: FLOATS },
        results: { res: STRUCT },
        traits: [PURE],
        interfaces: [Intrinsic::on(&[Overload::ResultField(0), Overload::ResultField(1)])],
    }
    /// The sine and the cosine.
    SinCos = "llvm.intr.sincos": Float1 { results: { res = pair(a) } }
    /// Whether a float is of one of the classes whose bits are set.
    IsFpClass = "llvm.intr.is.fpclass" {
        operands: { a: FLOATS },
        results: { res = bool_like(a) },
        attrs: { bit: I32Attr },
        traits: [PURE],
        interfaces: [Intrinsic::ON_FIRST.with(&["bit"])],
    }

    /// An integer's magnitude.
    Abs = "llvm.intr.abs" {
        operands: { a: INTS },
        results: { res = same(a) },
        attrs: { is_int_min_poison: BoolAttr },
        traits: [PURE],
        interfaces: [Intrinsic::ON_FIRST.with(&["is_int_min_poison"])],
    }
    /// Counts leading zeros.
    Ctlz = "llvm.intr.ctlz": Counting;
    /// Counts trailing zeros.
    Cttz = "llvm.intr.cttz": Counting;
    /// Counts the bits that are set.
    Ctpop = "llvm.intr.ctpop": Int1;
    /// Reverses the bits.
    BitReverse = "llvm.intr.bitreverse": Int1;
    /// Reverses the bytes.
    ByteSwap = "llvm.intr.bswap": Int1;
    /// The larger signed integer.
    SMax = "llvm.intr.smax": Int2;
    /// The smaller signed integer.
    SMin = "llvm.intr.smin": Int2;
    /// The larger unsigned integer.
    UMax = "llvm.intr.umax": Int2;
    /// The smaller unsigned integer.
    UMin = "llvm.intr.umin": Int2;
    /// Signed addition that stops at the limits.
    SAddSat = "llvm.intr.sadd.sat": Int2;
    /// Unsigned addition that stops at the limit.
    UAddSat = "llvm.intr.uadd.sat": Int2;
    /// Signed subtraction that stops at the limits.
    SSubSat = "llvm.intr.ssub.sat": Int2;
    /// Unsigned subtraction that stops at zero.
    USubSat = "llvm.intr.usub.sat": Int2;
    /// A signed left shift that stops at the limits.
    SShlSat = "llvm.intr.sshl.sat": Int2;
    /// An unsigned left shift that stops at the limit.
    UShlSat = "llvm.intr.ushl.sat": Int2;
    /// The high half of `a` joined to `b` and shifted left.
    Fshl = "llvm.intr.fshl": Int3;
    /// The low half of `a` joined to `b` and shifted right.
    Fshr = "llvm.intr.fshr": Int3;
    /// A signed sum, and whether it overflowed.
    SAddWithOverflow = "llvm.intr.sadd.with.overflow": Checked;
    /// An unsigned sum, and whether it overflowed.
    UAddWithOverflow = "llvm.intr.uadd.with.overflow": Checked;
    /// A signed difference, and whether it overflowed.
    SSubWithOverflow = "llvm.intr.ssub.with.overflow": Checked;
    /// An unsigned difference, and whether it overflowed.
    USubWithOverflow = "llvm.intr.usub.with.overflow": Checked;
    /// A signed product, and whether it overflowed.
    SMulWithOverflow = "llvm.intr.smul.with.overflow": Checked;
    /// An unsigned product, and whether it overflowed.
    UMulWithOverflow = "llvm.intr.umul.with.overflow": Checked;
    /// -1, 0 or 1 by the order of signed integers.
    SCmp = "llvm.intr.scmp": ThreeWay;
    /// -1, 0 or 1 by the order of unsigned integers.
    UCmp = "llvm.intr.ucmp": ThreeWay;

    /// `llvm.sitofp` in a given rounding mode.
    ConstrainedSIToFP = "llvm.intr.experimental.constrained.sitofp": RoundedInt;
    /// `llvm.uitofp` in a given rounding mode.
    ConstrainedUIToFP = "llvm.intr.experimental.constrained.uitofp": RoundedInt;
    /// `llvm.fptrunc` in a given rounding mode.
    ConstrainedFPTrunc = "llvm.intr.experimental.constrained.fptrunc": Rounded { operands: { a: FLOATS } }
    /// `llvm.fpext` that may keep its exceptions.
    ConstrainedFPExt = "llvm.intr.experimental.constrained.fpext": Constrained {
        operands: { a: FLOATS },
        attrs: { fpExceptionBehavior: FloatExceptions },
        interfaces: [Intrinsic::ON_BOTH.with(&["fpExceptionBehavior"])],
        format: " $a $fpExceptionBehavior%attrs : %type(a) to %type(res)",
    }
}

fn pair(ctx: &Context, ty: Type) -> Option<Type> {
    Some(StructType::literal(ctx, &[ty, ty]))
}
