//! `index` to the LLVM dialect.

use terrace_dialect_llvm::{self as llvm, IntPredicate, build, intr};
use terrace_dialects::index::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op, Type, Value};

use super::elementwise::{add_counterparts, by_rows, resize};
use super::{INDEX_BITWIDTH, LlvmConversions, ToLlvm, llvm_pass};
use crate::lower::arithmetic::Def;
use crate::{Converted, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-index-to-llvm",
    doc: "Converts index ops to the LLVM dialect",
    options: &[INDEX_BITWIDTH],
    create: |options, registry| llvm_pass(options, registry, &[add_conversions]),
};

const COUNTERPARTS: &[(Def, Def)] = &[
    (Add::def, llvm::Add::def),
    (Sub::def, llvm::Sub::def),
    (Mul::def, llvm::Mul::def),
    (DivS::def, llvm::SDiv::def),
    (DivU::def, llvm::UDiv::def),
    (RemS::def, llvm::SRem::def),
    (RemU::def, llvm::URem::def),
    (MaxS::def, intr::SMax::def),
    (MaxU::def, intr::UMax::def),
    (MinS::def, intr::SMin::def),
    (MinU::def, intr::UMin::def),
    (Shl::def, llvm::Shl::def),
    (ShrS::def, llvm::AShr::def),
    (ShrU::def, llvm::LShr::def),
    (And::def, llvm::And::def),
    (Or::def, llvm::Or::def),
    (XOr::def, llvm::Xor::def),
    (Cmp::def, llvm::ICmp::def),
];

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    add_counterparts(conversions, COUNTERPARTS);
    conversions.add(|cv, op: CeilDivS| by_rows(cv, op, |b, row, [_]| [rounded_quotient(b, row[0], row[1], 1)]));
    conversions.add(|cv, op: FloorDivS| by_rows(cv, op, |b, row, [_]| [rounded_quotient(b, row[0], row[1], -1)]));
    conversions.add(ceil_div_unsigned);
    conversions.add_for(CastS::def(), |cv, op| resize(cv, op, true));
    conversions.add_for(CastU::def(), |cv, op| resize(cv, op, false));
    conversions.add(|cv, op: Constant| constant(cv, op.0, cv.types.index, op.value(cv.ctx, cv)));
    conversions.add(|cv, op: BoolConstant| constant(cv, op.0, Type::I1, op.value(cv.ctx, cv).into()));
    conversions.add(|cv, op: SizeOf| {
        let width = cv.types.index.int_width(cv.ctx).expect("an index becomes an integer");
        constant(cv, op.0, cv.types.index, width.into())
    });
}

fn constant(cv: &mut ToLlvm<'_, '_>, op: Op, ty: Type, number: i64) -> Converted {
    let value = build::int(cv, ty, number);
    cv.replace(op, &[value]);
    Ok(())
}

/// The signed quotient, moved by `step` if it is inexact and the exact one lies on that side. MLIR negates the dividend
/// instead, which goes wrong at the type's limits.
fn rounded_quotient(b: &mut Builder<'_>, x: Value, y: Value, step: i64) -> Value {
    let [zero, addend] = [0, step].map(|number| build::int(b, b.type_of(x), number));
    let quotient = llvm::SDiv::emit(b, x, y);
    let (product, signs) = (llvm::Mul::emit(b, quotient, y), llvm::Xor::emit(b, x, y));
    let is_inexact = llvm::ICmp::emit(b, x, product, IntPredicate::Ne);
    let is_on_that_side =
        llvm::ICmp::emit(b, signs, zero, if step < 0 { IntPredicate::Slt } else { IntPredicate::Sge });
    let (moves, moved) = (llvm::And::emit(b, is_inexact, is_on_that_side), llvm::Add::emit(b, quotient, addend));
    llvm::Select::emit(b, moves, moved, quotient)
}

fn ceil_div_unsigned(cv: &mut ToLlvm<'_, '_>, op: CeilDivU) -> Converted {
    by_rows(cv, op, |b, row, [ty]| {
        let [zero, one] = [0, 1].map(|number| build::int(b, ty, number));
        let before = llvm::Sub::emit(b, row[0], one);
        let quotient = llvm::UDiv::emit(b, before, row[1]);
        let (above, is_zero) = (llvm::Add::emit(b, quotient, one), llvm::ICmp::emit(b, row[0], zero, IntPredicate::Eq));
        [llvm::Select::emit(b, is_zero, zero, above)]
    })
}
