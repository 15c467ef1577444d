//! Integer arithmetic. It wraps around; an op's name says whether it reads its operands as signed.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Speculation;

use super::fold::integer as fold;
use super::{CmpIPredicate, DIALECT, Overflow, OverflowAttr, eval};
use crate::vector::VScale;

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

    template SignedDivision { interfaces: [Speculation::SIGNED_DIVISION] }
    template UnsignedDivision { interfaces: [Speculation::UNSIGNED_DIVISION] }
    template Symmetric { traits: [PURE, COMMUTATIVE] }

    template WideProduct {
        operands: { lhs: INT_LIKE, rhs = same(lhs) },
        results: { low = same(lhs), high = same(lhs) },
        traits: [PURE, ELEMENTWISE, COMMUTATIVE],
        format: " $lhs, $rhs%attrs : %type(lhs)",
        result_name: name_as_declared,
    }

    /// The sum of two integers.
    AddI = "arith.addi": Binary + Wrapping + Symmetric { fold: fold::add }

    /// The difference of two integers.
    SubI = "arith.subi": Binary + Wrapping { fold: fold::sub }

    /// The low half of the product of two integers.
    MulI = "arith.muli": Binary + Wrapping + Symmetric { fold: fold::mul, result_name: name_product }

    /// The signed quotient, rounded towards zero. The divisor must not be zero, nor the quotient overflow.
    DivSI = "arith.divsi": Binary + SignedDivision + MaybeExact { fold: fold::div(true) }

    /// The unsigned quotient, rounded down. The divisor must not be zero.
    DivUI = "arith.divui": Binary + UnsignedDivision + MaybeExact { fold: fold::div(false) }

    /// The signed quotient, rounded up.
    CeilDivSI = "arith.ceildivsi": Binary + SignedDivision { fold: fold::quotient(eval::ceil_div_signed) }

    /// The unsigned quotient, rounded up.
    CeilDivUI = "arith.ceildivui": Binary + UnsignedDivision { fold: fold::quotient(eval::ceil_div_unsigned) }

    /// The signed quotient, rounded down.
    FloorDivSI = "arith.floordivsi": Binary + SignedDivision { fold: fold::quotient(eval::floor_div_signed) }

    /// The signed remainder, which has the sign of the dividend.
    RemSI = "arith.remsi": Binary + SignedDivision { fold: fold::rem(true) }

    /// The unsigned remainder.
    RemUI = "arith.remui": Binary + UnsignedDivision { fold: fold::rem(false) }

    /// The bits that both integers have.
    AndI = "arith.andi": Binary + Symmetric { fold: fold::and }

    /// The bits that either integer has.
    OrI = "arith.ori": Binary + Symmetric { fold: fold::or }

    /// The bits in which two integers differ.
    XOrI = "arith.xori": Binary + Symmetric { fold: fold::xor }

    /// Shifts left. By the width or more, it gives poison.
    ShLI = "arith.shli": Binary + Wrapping { fold: fold::shift(eval::shl) }

    /// Shifts right, filling with the sign. By the width or more, it gives poison.
    ShRSI = "arith.shrsi": Binary + MaybeExact { traits: [PURE], fold: fold::shift(eval::shr_signed) }

    /// Shifts right, filling with zeros. By the width or more, it gives poison.
    ShRUI = "arith.shrui": Binary + MaybeExact { traits: [PURE], fold: fold::shift(eval::shr_unsigned) }

    /// The greater of two signed integers.
    MaxSI = "arith.maxsi": Binary + Symmetric { fold: fold::extreme(CmpIPredicate::Sgt) }

    /// The greater of two unsigned integers.
    MaxUI = "arith.maxui": Binary + Symmetric { fold: fold::extreme(CmpIPredicate::Ugt) }

    /// The lesser of two signed integers.
    MinSI = "arith.minsi": Binary + Symmetric { fold: fold::extreme(CmpIPredicate::Slt) }

    /// The lesser of two unsigned integers.
    MinUI = "arith.minui": Binary + Symmetric { fold: fold::extreme(CmpIPredicate::Ult) }

    /// The sum of two unsigned integers, and its carry.
    AddUIExtended = "arith.addui_extended" {
        operands: { lhs = same(sum), rhs = same(sum) },
        results: { sum: INT_LIKE, overflow = bool_like(sum) },
        traits: [PURE, ELEMENTWISE, COMMUTATIVE],
        format: " $lhs, $rhs%attrs : %type(sum), %type(overflow)",
        result_name: name_as_declared,
        fold: fold::add_extended,
    }

    /// Both halves of the product of two signed integers.
    MulSIExtended = "arith.mulsi_extended": WideProduct { fold: fold::mul_extended(true) }

    /// Both halves of the product of two unsigned integers.
    MulUIExtended = "arith.mului_extended": WideProduct { fold: fold::mul_extended(false) }

    /// Compares two integers.
    CmpI = "arith.cmpi" {
        operands: { lhs: INT_LIKE, rhs = same(lhs) },
        results: { result = bool_like(lhs) },
        attrs: { predicate: CmpIPredicate },
        traits: [PURE, ELEMENTWISE],
        format: " $predicate, $lhs, $rhs%attrs : %type(lhs)",
        fold: fold::compare,
    }
}

/// Names each result after its field.
pub(crate) fn name_as_declared(_: &Context, body: &Body, op: Op, index: usize, out: &mut String) {
    out.push_str(body.def(op).results.get(index).map_or("", |result| result.name));
}

/// The length of a scalable vector is named for its constant factor, as in `%c4_vscale`.
fn name_product(ctx: &Context, body: &Body, op: Op, _: usize, out: &mut String) {
    let &[x, y] = body.operands(op) else { return };
    let factor = |(scale, other)| body.defined_by::<VScale>(scale).and_then(|_| body.constant_int(ctx, other));
    if let Some(factor) = [(x, y), (y, x)].into_iter().find_map(factor) {
        out.push_str(&format!("c{factor}_vscale"));
    }
}
