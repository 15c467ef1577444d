//! Integer arithmetic. It wraps around; an op's name says whether it reads its operands as signed.

use terrace_ir::decl::prelude::*;

use super::{CmpIPredicate, DIALECT, Overflow, OverflowAttr};

ops! {
    template Binary {
        operands: { lhs: INT_LIKE, rhs = same(lhs) },
        results: { result = same(lhs) },
        traits: [NO_EFFECTS, ELEMENTWISE],
        format: " $lhs, $rhs%attrs : %type(lhs)",
    }

    template Wrapping {
        attrs: { overflowFlags: OverflowAttr = Overflow::NONE },
        traits: [PURE],
        format: " $lhs, $rhs{ overflow$overflowFlags}%attrs : %type(lhs)",
    }

    template MaybeExact {
        attrs: { isExact: Flag },
        format: " $lhs, $rhs{ exact$isExact}%attrs : %type(lhs)",
    }

    template Symmetric { traits: [PURE, COMMUTATIVE] }

    template WideProduct {
        operands: { lhs: INT_LIKE, rhs = same(lhs) },
        results: { low = same(lhs), high = same(lhs) },
        traits: [PURE, ELEMENTWISE, COMMUTATIVE],
        format: " $lhs, $rhs%attrs : %type(lhs)",
        result_name: name_as_declared,
    }

    /// The sum of two integers.
    AddI = "arith.addi": Binary + Wrapping + Symmetric;

    /// The difference of two integers.
    SubI = "arith.subi": Binary + Wrapping;

    /// The low half of the product of two integers.
    MulI = "arith.muli": Binary + Wrapping + Symmetric;

    /// The signed quotient, rounded towards zero. The divisor must not be zero, nor the quotient overflow.
    DivSI = "arith.divsi": Binary + MaybeExact;

    /// The unsigned quotient, rounded down. The divisor must not be zero.
    DivUI = "arith.divui": Binary + MaybeExact;

    /// The signed quotient, rounded up.
    CeilDivSI = "arith.ceildivsi": Binary;

    /// The unsigned quotient, rounded up.
    CeilDivUI = "arith.ceildivui": Binary;

    /// The signed quotient, rounded down.
    FloorDivSI = "arith.floordivsi": Binary;

    /// The signed remainder, which has the sign of the dividend.
    RemSI = "arith.remsi": Binary;

    /// The unsigned remainder.
    RemUI = "arith.remui": Binary;

    /// The bits that both integers have.
    AndI = "arith.andi": Binary + Symmetric;

    /// The bits that either integer has.
    OrI = "arith.ori": Binary + Symmetric;

    /// The bits in which two integers differ.
    XOrI = "arith.xori": Binary + Symmetric;

    /// Shifts left. By the width or more, it gives poison.
    ShLI = "arith.shli": Binary + Wrapping;

    /// Shifts right, filling with the sign. By the width or more, it gives poison.
    ShRSI = "arith.shrsi": Binary + MaybeExact { traits: [PURE] }

    /// Shifts right, filling with zeros. By the width or more, it gives poison.
    ShRUI = "arith.shrui": Binary + MaybeExact { traits: [PURE] }

    /// The greater of two signed integers.
    MaxSI = "arith.maxsi": Binary + Symmetric;

    /// The greater of two unsigned integers.
    MaxUI = "arith.maxui": Binary + Symmetric;

    /// The lesser of two signed integers.
    MinSI = "arith.minsi": Binary + Symmetric;

    /// The lesser of two unsigned integers.
    MinUI = "arith.minui": Binary + Symmetric;

    /// The sum of two unsigned integers, and its carry.
    AddUIExtended = "arith.addui_extended" {
        operands: { lhs = same(sum), rhs = same(sum) },
        results: { sum: INT_LIKE, overflow = bool_like(sum) },
        traits: [PURE, ELEMENTWISE, COMMUTATIVE],
        format: " $lhs, $rhs%attrs : %type(sum), %type(overflow)",
        result_name: name_as_declared,
    }

    /// Both halves of the product of two signed integers.
    MulSIExtended = "arith.mulsi_extended": WideProduct;

    /// Both halves of the product of two unsigned integers.
    MulUIExtended = "arith.mului_extended": WideProduct;

    /// Compares two integers.
    CmpI = "arith.cmpi" {
        operands: { lhs: INT_LIKE, rhs = same(lhs) },
        results: { result = bool_like(lhs) },
        attrs: { predicate: CmpIPredicate },
        traits: [PURE, ELEMENTWISE],
        format: " $predicate, $lhs, $rhs%attrs : %type(lhs)",
    }
}

/// Names each result after its field.
pub(crate) fn name_as_declared(_: &Context, body: &Body, op: Op, index: usize, out: &mut String) {
    out.push_str(body.def(op).results.get(index).map_or("", |result| result.name));
}
