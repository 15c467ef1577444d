//! `vector.reduction`, as LLVM's reducing intrinsics.

use terrace_dialect_llvm::{self as llvm, FastMath, FastMathAttr, IntPredicate, build, intr};
use terrace_dialects::vector::{CombiningKind, Reduction};
use terrace_ir::{Builder, Value};

use crate::Converted;
use crate::to_llvm::ToLlvm;
use crate::to_llvm::elementwise::{computed_type, fast_math};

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
