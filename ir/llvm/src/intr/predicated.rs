//! Vector-predicated intrinsics. A lane is active if its bit in `mask` is set and its number is below `evl`.

use super::Intrinsic;
use super::Overload::{self, Argument};
use crate::ops::prelude::*;

ops! {
    template Masked { operands: { mask: MASK, evl = Type::I32 }, verify: verify::intrinsics::same_length }
    template Lanewise: Masked { results: { res: LANES }, traits: [NO_EFFECTS] }
    template OnResult: Lanewise { interfaces: [Intrinsic::ON_RESULT] }
    template Cast: Lanewise { interfaces: [Intrinsic::ON_BOTH] }
    template Reduce: Masked { results: { res: LLVM }, traits: [PURE], interfaces: [Intrinsic::on(&[Argument(1)])] }
    template Int { operands: { a: INT_LANES } }
    template Float { operands: { a: FLOAT_LANES } }
    template Pointer { operands: { a: POINTER_LANES } }
    template Second { operands: { b = same(a) } }
    template Third { operands: { c = same(a) } }
    template IntStart { operands: { start_value: SIGNLESS_INT } }
    template FloatStart { operands: { start_value: ONE_FLOAT } }
    template Choice {
        operands: { cond: MASK, true_val: LANES, false_val = same(true_val), evl = Type::I32 },
        results: { res = same(true_val) },
        traits: [PURE],
        interfaces: [Intrinsic::ON_RESULT],
    }
    template Stored { operands: { val: LANES } }
    template Address { operands: { ptr: POINTER } }
    template Strided: Address { operands: { stride: SIGNLESS_INT } }

    /// `llvm.add` on the active lanes.
    VpAdd = "llvm.intr.vp.add": Int + Second + OnResult;
    /// `llvm.sub` on the active lanes.
    VpSub = "llvm.intr.vp.sub": Int + Second + OnResult;
    /// `llvm.mul` on the active lanes.
    VpMul = "llvm.intr.vp.mul": Int + Second + OnResult;
    /// `llvm.sdiv` on the active lanes.
    VpSDiv = "llvm.intr.vp.sdiv": Int + Second + OnResult;
    /// `llvm.udiv` on the active lanes.
    VpUDiv = "llvm.intr.vp.udiv": Int + Second + OnResult;
    /// `llvm.srem` on the active lanes.
    VpSRem = "llvm.intr.vp.srem": Int + Second + OnResult;
    /// `llvm.urem` on the active lanes.
    VpURem = "llvm.intr.vp.urem": Int + Second + OnResult;
    /// `llvm.ashr` on the active lanes.
    VpAShr = "llvm.intr.vp.ashr": Int + Second + OnResult;
    /// `llvm.lshr` on the active lanes.
    VpLShr = "llvm.intr.vp.lshr": Int + Second + OnResult;
    /// `llvm.shl` on the active lanes.
    VpShl = "llvm.intr.vp.shl": Int + Second + OnResult;
    /// `llvm.and` on the active lanes.
    VpAnd = "llvm.intr.vp.and": Int + Second + OnResult;
    /// `llvm.or` on the active lanes.
    VpOr = "llvm.intr.vp.or": Int + Second + OnResult;
    /// `llvm.xor` on the active lanes.
    VpXor = "llvm.intr.vp.xor": Int + Second + OnResult;
    /// `llvm.intr.smax` on the active lanes.
    VpSMax = "llvm.intr.vp.smax": Int + Second + OnResult;
    /// `llvm.intr.smin` on the active lanes.
    VpSMin = "llvm.intr.vp.smin": Int + Second + OnResult;
    /// `llvm.intr.umax` on the active lanes.
    VpUMax = "llvm.intr.vp.umax": Int + Second + OnResult;
    /// `llvm.intr.umin` on the active lanes.
    VpUMin = "llvm.intr.vp.umin": Int + Second + OnResult;
    /// `llvm.fadd` on the active lanes.
    VpFAdd = "llvm.intr.vp.fadd": Float + Second + OnResult;
    /// `llvm.fsub` on the active lanes.
    VpFSub = "llvm.intr.vp.fsub": Float + Second + OnResult;
    /// `llvm.fmul` on the active lanes.
    VpFMul = "llvm.intr.vp.fmul": Float + Second + OnResult;
    /// `llvm.fdiv` on the active lanes.
    VpFDiv = "llvm.intr.vp.fdiv": Float + Second + OnResult;
    /// `llvm.frem` on the active lanes.
    VpFRem = "llvm.intr.vp.frem": Float + Second + OnResult;
    /// `llvm.fneg` on the active lanes.
    VpFNeg = "llvm.intr.vp.fneg": Float + OnResult;
    /// `llvm.intr.fma` on the active lanes.
    VpFma = "llvm.intr.vp.fma": Float + Second + Third + OnResult;
    /// `llvm.intr.fmuladd` on the active lanes.
    VpFMulAdd = "llvm.intr.vp.fmuladd": Float + Second + Third + OnResult;
    /// `llvm.trunc` on the active lanes.
    VpTrunc = "llvm.intr.vp.trunc": Int + Cast;
    /// `llvm.zext` on the active lanes.
    VpZExt = "llvm.intr.vp.zext": Int + Cast;
    /// `llvm.sext` on the active lanes.
    VpSExt = "llvm.intr.vp.sext": Int + Cast;
    /// `llvm.sitofp` on the active lanes.
    VpSIToFP = "llvm.intr.vp.sitofp": Int + Cast;
    /// `llvm.uitofp` on the active lanes.
    VpUIToFP = "llvm.intr.vp.uitofp": Int + Cast;
    /// `llvm.inttoptr` on the active lanes.
    VpIntToPtr = "llvm.intr.vp.inttoptr": Int + Cast;
    /// `llvm.fptrunc` on the active lanes.
    VpFPTrunc = "llvm.intr.vp.fptrunc": Float + Cast;
    /// `llvm.fpext` on the active lanes.
    VpFPExt = "llvm.intr.vp.fpext": Float + Cast;
    /// `llvm.fptosi` on the active lanes.
    VpFPToSI = "llvm.intr.vp.fptosi": Float + Cast;
    /// `llvm.fptoui` on the active lanes.
    VpFPToUI = "llvm.intr.vp.fptoui": Float + Cast;
    /// `llvm.ptrtoint` on the active lanes.
    VpPtrToInt = "llvm.intr.vp.ptrtoint": Pointer + Cast;
    /// Folds the active lanes into a value with `add`.
    VpReduceAdd = "llvm.intr.vp.reduce.add": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `mul`.
    VpReduceMul = "llvm.intr.vp.reduce.mul": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `and`.
    VpReduceAnd = "llvm.intr.vp.reduce.and": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `or`.
    VpReduceOr = "llvm.intr.vp.reduce.or": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `xor`.
    VpReduceXor = "llvm.intr.vp.reduce.xor": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `smax`.
    VpReduceSMax = "llvm.intr.vp.reduce.smax": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `smin`.
    VpReduceSMin = "llvm.intr.vp.reduce.smin": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `umax`.
    VpReduceUMax = "llvm.intr.vp.reduce.umax": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `umin`.
    VpReduceUMin = "llvm.intr.vp.reduce.umin": IntStart + Int + Reduce;
    /// Folds the active lanes into a value with `fadd`.
    VpReduceFAdd = "llvm.intr.vp.reduce.fadd": FloatStart + Float + Reduce;
    /// Folds the active lanes into a value with `fmul`.
    VpReduceFMul = "llvm.intr.vp.reduce.fmul": FloatStart + Float + Reduce;
    /// Folds the active lanes into a value with `fmax`.
    VpReduceFMax = "llvm.intr.vp.reduce.fmax": FloatStart + Float + Reduce;
    /// Folds the active lanes into a value with `fmin`.
    VpReduceFMin = "llvm.intr.vp.reduce.fmin": FloatStart + Float + Reduce;
    /// Chooses between two vectors in the lanes below `evl`.
    VpSelect = "llvm.intr.vp.select": Choice;
    /// Chooses between two vectors, and takes the second from `evl` on.
    VpMerge = "llvm.intr.vp.merge": Choice;
    /// Reads the active lanes.
    VpLoad = "llvm.intr.vp.load": Address + Masked { results: { res: LANES }, interfaces: [Intrinsic::ON_BOTH] }
    /// Writes the active lanes.
    VpStore = "llvm.intr.vp.store": Stored + Address + Masked {
        interfaces: [Intrinsic::on(&[Argument(0), Argument(1)])],
    }
    /// Reads the active lanes from places `stride` bytes apart.
    VpStridedLoad = "llvm.intr.experimental.vp.strided.load": Strided + Masked {
        results: { res: LANES },
        interfaces: [Intrinsic::on(&[Overload::Result, Argument(0), Argument(1)])],
    }
    /// Writes the active lanes to places `stride` bytes apart.
    VpStridedStore = "llvm.intr.experimental.vp.strided.store": Stored + Strided + Masked {
        interfaces: [Intrinsic::on(&[Argument(0), Argument(1), Argument(2)])],
    }
}
