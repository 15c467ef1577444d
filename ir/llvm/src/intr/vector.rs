//! Intrinsics that work on whole vectors, and on matrices held in them.

use super::Intrinsic;
use super::Overload::{self, Argument};
use crate::ops::prelude::*;

ops! {
    template Reduce { results: { res = element_of(input) }, traits: [PURE] }
    template Fast { attrs: { fastmathFlags: FastMathAttr = FastMath::NONE } }
    template ReduceInt: Reduce { operands: { input: INT_LANES }, interfaces: [Intrinsic::ON_FIRST] }
    template ReduceFloat: Reduce + Fast {
        operands: { input: FLOAT_LANES },
        interfaces: [Intrinsic::ON_FIRST],
        format: "($input)%attrs : %fn_type(input -> res)",
    }
    template Accumulate: Reduce + Fast {
        operands: { start_value = element_of(input), input: FLOAT_LANES },
        interfaces: [Intrinsic::on(&[Argument(1)])],
    }

    /// The sum of the elements.
    ReduceAdd = "llvm.intr.vector.reduce.add": ReduceInt;
    /// The product of the elements.
    ReduceMul = "llvm.intr.vector.reduce.mul": ReduceInt;
    /// The bits that are set in every element.
    ReduceAnd = "llvm.intr.vector.reduce.and": ReduceInt;
    /// The bits that are set in any element.
    ReduceOr = "llvm.intr.vector.reduce.or": ReduceInt;
    /// The bits that are set in an odd number of elements.
    ReduceXor = "llvm.intr.vector.reduce.xor": ReduceInt;
    /// The largest signed element.
    ReduceSMax = "llvm.intr.vector.reduce.smax": ReduceInt;
    /// The smallest signed element.
    ReduceSMin = "llvm.intr.vector.reduce.smin": ReduceInt;
    /// The largest unsigned element.
    ReduceUMax = "llvm.intr.vector.reduce.umax": ReduceInt;
    /// The smallest unsigned element.
    ReduceUMin = "llvm.intr.vector.reduce.umin": ReduceInt;
    /// The largest element, ignoring NaNs.
    ReduceFMax = "llvm.intr.vector.reduce.fmax": ReduceFloat;
    /// The smallest element, ignoring NaNs.
    ReduceFMin = "llvm.intr.vector.reduce.fmin": ReduceFloat;
    /// The largest element, or NaN if any is.
    ReduceFMaximum = "llvm.intr.vector.reduce.fmaximum": ReduceFloat;
    /// The smallest element, or NaN if any is.
    ReduceFMinimum = "llvm.intr.vector.reduce.fminimum": ReduceFloat;
    /// Adds the elements to a value, in order unless `reassoc` is set.
    ReduceFAdd = "llvm.intr.vector.reduce.fadd": Accumulate;
    /// Multiplies a value by the elements, in order unless `reassoc` is set.
    ReduceFMul = "llvm.intr.vector.reduce.fmul": Accumulate;

    /// A run of a vector's elements.
    VectorExtract = "llvm.intr.vector.extract" {
        operands: { srcvec: LANES },
        results: { res: LANES },
        attrs: { pos: I64Attr },
        traits: [PURE],
        interfaces: [Intrinsic::ON_BOTH.with(&["pos"])],
        format: " $srcvec[$pos]%attrs : %type(res) from %type(srcvec)",
        verify: verify::intrinsics::subvector,
    }
    /// A vector with a run of its elements replaced.
    VectorInsert = "llvm.intr.vector.insert" {
        operands: { dstvec: LANES, srcvec: LANES },
        results: { res = same(dstvec) },
        attrs: { pos: I64Attr },
        traits: [PURE],
        interfaces: [Intrinsic::on(&[Overload::Result, Argument(1)]).with(&["pos"])],
        format: " $srcvec, $dstvec[$pos]%attrs : %type(srcvec) into %type(dstvec)",
        verify: verify::intrinsics::subvector,
    }
    /// The elements of two vectors, by turns.
    Interleave2 = "llvm.intr.vector.interleave2" {
        operands: { vec1: LANES, vec2 = same(vec1) },
        results: { res = doubled(vec1) },
        traits: [PURE],
        interfaces: [Intrinsic::ON_RESULT],
    }
    /// A vector's even elements and its odd ones.
    Deinterleave2 = "llvm.intr.vector.deinterleave2" {
        operands: { vec: LANES },
        results: { res: STRUCT },
        traits: [PURE],
        interfaces: [Intrinsic::ON_FIRST],
        verify: verify::intrinsics::deinterleave,
    }
    /// The vector 0, 1, 2 and so on.
    StepVector = "llvm.intr.stepvector" {
        results: { res: INT_LANES },
        traits: [PURE],
        interfaces: [Intrinsic::ON_RESULT],
        format: "%attrs : %type(res)",
        verify: verify::intrinsics::step_vector,
    }
    /// The factor by which scalable vectors are longer than their types say.
    VScale = "llvm.intr.vscale" { results: { res: SIGNLESS_INT }, traits: [PURE], interfaces: [Intrinsic::ON_RESULT] }
    /// For each lane, whether `base` plus its number is below `n`.
    ActiveLaneMask = "llvm.intr.get.active.lane.mask" {
        operands: { base: SIGNLESS_INT, n: SIGNLESS_INT },
        results: { res: MASK },
        traits: [PURE],
        interfaces: [Intrinsic::ON_BOTH],
        format: " $base, $n%attrs : %type(base), %type(n) to %type(res)",
    }

    /// The product of two matrices in column-major order.
    MatrixMultiply = "llvm.intr.matrix.multiply" {
        operands: { lhs: LANES, rhs: LANES },
        results: { res: LANES },
        attrs: { lhs_rows: I32Attr, lhs_columns: I32Attr, rhs_columns: I32Attr },
        traits: [PURE],
        interfaces: [
            Intrinsic::on(&[Overload::Result, Argument(0), Argument(1)])
                .with(&["lhs_rows", "lhs_columns", "rhs_columns"]),
        ],
        format: " $lhs, $rhs%attrs : %fn_type(lhs, rhs -> res)",
    }
    /// Swaps a matrix's rows and columns.
    MatrixTranspose = "llvm.intr.matrix.transpose" {
        operands: { matrix: LANES },
        results: { res: LANES },
        attrs: { rows: I32Attr, columns: I32Attr },
        traits: [PURE],
        interfaces: [Intrinsic::ON_RESULT.with(&["rows", "columns"])],
        format: " $matrix%attrs : %type(matrix) into %type(res)",
    }
}

fn doubled(ctx: &Context, ty: Type) -> Option<Type> {
    crate::ops::aggregates::shuffled_type(ctx, ty, usize::try_from(*ty.shape(ctx)?.first()?).ok()?.checked_mul(2)?)
}
