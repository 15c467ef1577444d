//! `vector.reduction`, as LLVM's reducing intrinsics.

use terrace_dialect_llvm::{self as llvm, FastMath, FastMathAttr, IntPredicate, build, intr};
use terrace_dialects::arith;
use terrace_dialects::vector::{CombiningKind, Mask, Reduction, VScale, axes_of};
use terrace_ir::{Builder, InsertPoint, Type, Value};

use crate::Converted;
use crate::to_llvm::ToLlvm;
use crate::to_llvm::elementwise::{computed_type, fast_math, filled};

type Reduce = fn(&mut Builder<'_>, Value) -> Value;
type Combine = fn(&mut Builder<'_>, Value, Value) -> Value;

fn keep_if(b: &mut Builder<'_>, x: Value, predicate: IntPredicate, y: Value) -> Value {
    let holds = llvm::ICmp::emit(b, x, y, predicate);
    llvm::Select::emit(b, holds, x, y)
}

/// How the elements are reduced, and how the accumulator is combined with that. Not for float sums and products.
fn steps(kind: CombiningKind) -> (Reduce, Combine) {
    match kind {
        CombiningKind::Add => (intr::ReduceAdd::emit, llvm::Add::emit),
        CombiningKind::Mul => (intr::ReduceMul::emit, llvm::Mul::emit),
        CombiningKind::And => (intr::ReduceAnd::emit, llvm::And::emit),
        CombiningKind::Or => (intr::ReduceOr::emit, llvm::Or::emit),
        CombiningKind::Xor => (intr::ReduceXor::emit, llvm::Xor::emit),
        CombiningKind::MinUI => (intr::ReduceUMin::emit, |b, acc, x| keep_if(b, acc, IntPredicate::Ule, x)),
        CombiningKind::MinSI => (intr::ReduceSMin::emit, |b, acc, x| keep_if(b, acc, IntPredicate::Sle, x)),
        CombiningKind::MaxUI => (intr::ReduceUMax::emit, |b, acc, x| keep_if(b, acc, IntPredicate::Uge, x)),
        CombiningKind::MaxSI => (intr::ReduceSMax::emit, |b, acc, x| keep_if(b, acc, IntPredicate::Sge, x)),
        CombiningKind::MinNumF => (intr::ReduceFMin::emit, |b, acc, x| intr::MinNum::emit(b, x, acc)),
        CombiningKind::MaxNumF => (intr::ReduceFMax::emit, |b, acc, x| intr::MaxNum::emit(b, x, acc)),
        CombiningKind::MinimumF => (intr::ReduceFMinimum::emit, |b, acc, x| intr::Minimum::emit(b, x, acc)),
        CombiningKind::MaximumF => (intr::ReduceFMaximum::emit, |b, acc, x| intr::Maximum::emit(b, x, acc)),
    }
}

pub(super) fn reduce(cv: &mut ToLlvm<'_, '_>, op: Reduction) -> Converted {
    let (ctx, kind, ty) = (cv.ctx, op.kind(cv.ctx, cv), computed_type(cv, op.dest(cv))?);
    let operands = cv.converted_operands(op)?;
    let (vector, acc) = (operands[0], operands.get(1).copied());
    if let Some(around) = Mask::around(cv, op) {
        return reduce_masked(cv, op, around, vector, acc);
    }
    let reassociates = if cv.types.options.reassociate_reductions { FastMath::REASSOC } else { FastMath::NONE };
    let flags = fast_math(op.fastmath(ctx, cv)) | reassociates;
    let mut start = |neutral| acc.unwrap_or_else(|| build::float(cv, ty, neutral));
    let (reduced, combine) = match kind {
        CombiningKind::Add if ty.is_float(ctx) => {
            let start = start(0.0);
            (intr::ReduceFAdd::emit(cv, start, vector), None)
        }
        CombiningKind::Mul if ty.is_float(ctx) => {
            let start = start(1.0);
            (intr::ReduceFMul::emit(cv, start, vector), None)
        }
        _ => (steps(kind).0(cv, vector), Some(steps(kind).1)),
    };
    if let Some(reducing) = cv.defining_op(reduced).filter(|_| ty.is_float(ctx)) {
        cv.set_attr(ctx, reducing, "fastmathFlags", Some(FastMathAttr::get(ctx, flags)));
    }
    let result = combine.zip(acc).map_or(reduced, |(combine, acc)| combine(cv, acc, reduced));
    cv.replace(op, &[result]);
    Ok(())
}

type ReduceMasked = fn(&mut Builder<'_>, Type, Value, Value, Value, Value) -> Value;

/// The intrinsic that reduces only the enabled lanes, if there is one.
fn predicated(kind: CombiningKind, is_float: bool) -> Option<ReduceMasked> {
    Some(match kind {
        CombiningKind::Add if is_float => intr::VpReduceFAdd::emit,
        CombiningKind::Mul if is_float => intr::VpReduceFMul::emit,
        CombiningKind::Add => intr::VpReduceAdd::emit,
        CombiningKind::Mul => intr::VpReduceMul::emit,
        CombiningKind::And => intr::VpReduceAnd::emit,
        CombiningKind::Or => intr::VpReduceOr::emit,
        CombiningKind::Xor => intr::VpReduceXor::emit,
        CombiningKind::MinUI => intr::VpReduceUMin::emit,
        CombiningKind::MinSI => intr::VpReduceSMin::emit,
        CombiningKind::MaxUI => intr::VpReduceUMax::emit,
        CombiningKind::MaxSI => intr::VpReduceSMax::emit,
        CombiningKind::MinNumF => intr::VpReduceFMin::emit,
        CombiningKind::MaxNumF => intr::VpReduceFMax::emit,
        CombiningKind::MinimumF | CombiningKind::MaximumF => return None,
    })
}

fn reduce_masked(cv: &mut ToLlvm<'_, '_>, op: Reduction, around: Mask, vector: Value, acc: Option<Value>) -> Converted {
    let (ctx, kind, row, mask) = (cv.ctx, op.kind(cv.ctx, cv), cv.type_of(vector), cv.value(around.mask(cv))?);
    let (ty, (size, scalable)) = (row.element_or_self(ctx), axes_of(ctx, cv, vector)[0]);
    cv.point = InsertPoint::Before(around.0);
    let result = if let Some(reduce) = predicated(kind, ty.is_float(ctx)) {
        // A sum starts from +0, as one without a mask does.
        let neutral =
            if kind == CombiningKind::Add && ty.is_float(ctx) { ctx.float(ty, 0.0) } else { kind.neutral(ctx, ty) };
        let start = acc.unwrap_or_else(|| llvm::Constant::emit(cv, ty, neutral));
        let mut count = build::int(cv, Type::I32, size);
        if scalable {
            let scale = VScale::emit(cv);
            let scale = arith::IndexCast::emit(cv, Type::I32, scale);
            count = arith::MulI::emit(cv, count, scale);
        }
        reduce(cv, ty, start, vector, mask, count)
    } else {
        let (neutral, (reduce, combine)) = (filled(cv, row, |ctx, ty| kind.neutral(ctx, ty)), steps(kind));
        let chosen = llvm::Select::emit(cv, mask, vector, neutral);
        let reduced = reduce(cv, chosen);
        acc.map_or(reduced, |acc| combine(cv, acc, reduced))
    };
    cv.replace(around, &[result]);
    Ok(())
}
