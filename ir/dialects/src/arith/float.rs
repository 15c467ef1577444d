//! Float arithmetic. It rounds to nearest, with ties to even.

use std::cmp::Ordering;

use terrace_ir::Float;
use terrace_ir::decl::prelude::*;

use super::fold::float as fold;
use super::{CmpFPredicate, DIALECT, FastMath, FastMathAttr};

ops! {
    template Relaxable {
        attrs: { fastmath: FastMathAttr = FastMath::NONE },
        traits: [PURE, ELEMENTWISE],
    }

    template Binary {
        operands: { lhs: FLOAT_LIKE, rhs = same(lhs) },
        results: { result = same(lhs) },
        format: " $lhs, $rhs{ fastmath$fastmath}%attrs : %type(lhs)",
    }

    template Symmetric { traits: [COMMUTATIVE] }

    /// The sum of two floats.
    AddF = "arith.addf": Relaxable + Binary + Symmetric { fold: fold::arithmetic(Float::add, Some(-0.0)) }

    /// The difference of two floats.
    SubF = "arith.subf": Relaxable + Binary { fold: fold::arithmetic(Float::sub, Some(0.0)) }

    /// The product of two floats.
    MulF = "arith.mulf": Relaxable + Binary + Symmetric { fold: fold::mul }

    /// The quotient of two floats.
    DivF = "arith.divf": Relaxable + Binary { fold: fold::arithmetic(Float::div, Some(1.0)) }

    /// The remainder of a division that rounds towards zero, as C's `fmod`.
    RemF = "arith.remf": Relaxable + Binary { fold: fold::arithmetic(Float::rem, None) }

    /// The greater float, where -0 is below +0; a NaN if either is one.
    MaximumF = "arith.maximumf": Relaxable + Binary + Symmetric { fold: fold::extreme(Ordering::Greater, false) }

    /// The lesser float, where -0 is below +0; a NaN if either is one.
    MinimumF = "arith.minimumf": Relaxable + Binary + Symmetric { fold: fold::extreme(Ordering::Less, false) }

    /// The greater float; if one is a NaN, the other.
    MaxNumF = "arith.maxnumf": Relaxable + Binary + Symmetric { fold: fold::extreme(Ordering::Greater, true) }

    /// The lesser float; if one is a NaN, the other.
    MinNumF = "arith.minnumf": Relaxable + Binary + Symmetric { fold: fold::extreme(Ordering::Less, true) }

    /// A float with its sign flipped.
    NegF = "arith.negf": Relaxable {
        operands: { operand: FLOAT_LIKE },
        results: { result = same(operand) },
        format: " $operand{ fastmath$fastmath}%attrs : %type(operand)",
        fold: fold::neg,
    }

    /// Compares two floats.
    CmpF = "arith.cmpf" {
        operands: { lhs: FLOAT_LIKE, rhs = same(lhs) },
        results: { result = bool_like(lhs) },
        attrs: { predicate: CmpFPredicate, fastmath: FastMathAttr = FastMath::NONE },
        traits: [PURE, ELEMENTWISE],
        format: " $predicate, $lhs, $rhs{ fastmath$fastmath}%attrs : %type(lhs)",
        fold: fold::compare,
    }
}
