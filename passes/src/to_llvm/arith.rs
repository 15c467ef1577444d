//! `arith` to the LLVM dialect.

use terrace_dialect_llvm::{self as llvm, FloatExceptions, StructType, build, intr};
use terrace_dialects::arith::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Op, Type};

use super::elementwise::{Counterpart, add_counterparts, by_rows, filled, reinterpret, resize};
use super::{INDEX_BITWIDTH, LlvmConversions, ToLlvm, llvm_pass};
use crate::lower::arithmetic::{DIVISIONS, Def, add_expansions};
use crate::{Converted, Failure, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-arith-to-llvm",
    doc: "Converts arith ops to the LLVM dialect",
    options: &[INDEX_BITWIDTH],
    create: |options, registry| llvm_pass(options, registry, &[add_conversions]),
};

const COUNTERPARTS: &[(Def, Def)] = &[
    (AddI::def, llvm::Add::def),
    (SubI::def, llvm::Sub::def),
    (MulI::def, llvm::Mul::def),
    (DivSI::def, llvm::SDiv::def),
    (DivUI::def, llvm::UDiv::def),
    (RemSI::def, llvm::SRem::def),
    (RemUI::def, llvm::URem::def),
    (AndI::def, llvm::And::def),
    (OrI::def, llvm::Or::def),
    (XOrI::def, llvm::Xor::def),
    (ShLI::def, llvm::Shl::def),
    (ShRSI::def, llvm::AShr::def),
    (ShRUI::def, llvm::LShr::def),
    (MaxSI::def, intr::SMax::def),
    (MaxUI::def, intr::UMax::def),
    (MinSI::def, intr::SMin::def),
    (MinUI::def, intr::UMin::def),
    (CmpI::def, llvm::ICmp::def),
    (AddF::def, llvm::FAdd::def),
    (SubF::def, llvm::FSub::def),
    (MulF::def, llvm::FMul::def),
    (DivF::def, llvm::FDiv::def),
    (RemF::def, llvm::FRem::def),
    (NegF::def, llvm::FNeg::def),
    (MaximumF::def, intr::Maximum::def),
    (MinimumF::def, intr::Minimum::def),
    (MaxNumF::def, intr::MaxNum::def),
    (MinNumF::def, intr::MinNum::def),
    (CmpF::def, llvm::FCmp::def),
    (ExtSI::def, llvm::SExt::def),
    (ExtUI::def, llvm::ZExt::def),
    (TruncI::def, llvm::Trunc::def),
    (ExtF::def, llvm::FPExt::def),
    (TruncF::def, llvm::FPTrunc::def),
    (SIToFP::def, llvm::SIToFP::def),
    (UIToFP::def, llvm::UIToFP::def),
    (FPToSI::def, llvm::FPToSI::def),
    (FPToUI::def, llvm::FPToUI::def),
];

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    conversions.add(truncate_in_mode);
    add_counterparts(conversions, COUNTERPARTS);
    add_expansions(conversions, DIVISIONS);
    conversions.add(constant);
    conversions.add(add_extended);
    conversions.add_for(MulSIExtended::def(), |cv, op| multiply_extended(cv, op, true));
    conversions.add_for(MulUIExtended::def(), |cv, op| multiply_extended(cv, op, false));
    conversions.add_for(IndexCast::def(), |cv, op| resize(cv, op, true));
    conversions.add_for(IndexCastUI::def(), |cv, op| resize(cv, op, false));
    conversions.add_for(Bitcast::def(), reinterpret);
    // It only moves its values, so they may be of any type.
    let select = Counterpart::new(Select::def(), llvm::Select::def());
    conversions.add(move |cv, op: Select| {
        let (ty, operands) = (cv.converted_type_of(op.result(cv))?, cv.converted_operands(op)?);
        select.replace(cv, op.0, &operands, ty)
    });
}

fn constant(cv: &mut ToLlvm<'_, '_>, op: Constant) -> Converted {
    let (ctx, result) = (cv.ctx, op.result(cv));
    let ty = cv.converted_type_of(result)?;
    if ty != cv.type_of(result) && cv.type_of(result).is_memref(ctx) {
        return Err(Failure::NoMatch);
    }
    let mut state = llvm::Constant::state(cv, ty, op.value(ctx, cv));
    state.discardable = cv.discardable(op.0);
    cv.replace_with(op, state);
    Ok(())
}

fn truncate_in_mode(cv: &mut ToLlvm<'_, '_>, op: TruncF) -> Converted {
    let mode = match op.roundingmode(cv.ctx, cv).ok_or(Failure::NoMatch)? {
        RoundingMode::ToNearestEven => llvm::RoundingMode::ToNearest,
        RoundingMode::Downward => llvm::RoundingMode::Downward,
        RoundingMode::Upward => llvm::RoundingMode::Upward,
        RoundingMode::TowardZero => llvm::RoundingMode::TowardZero,
        RoundingMode::ToNearestAway => llvm::RoundingMode::ToNearestAway,
    };
    by_rows(cv, op, |b, row, [ty]| [intr::ConstrainedFPTrunc::emit(b, ty, row[0], mode, FloatExceptions::Ignore)])
}

fn add_extended(cv: &mut ToLlvm<'_, '_>, op: AddUIExtended) -> Converted {
    by_rows(cv, op, |b, row, types: [Type; 2]| {
        let pair = intr::UAddWithOverflow::emit(b, StructType::literal(b.ctx, &types), row[0], row[1]);
        [0, 1].map(|index| build::extract_value(b, pair, &[index]))
    })
}

fn multiply_extended(cv: &mut ToLlvm<'_, '_>, op: Op, signed: bool) -> Converted {
    by_rows(cv, op, |b, row, [ty, _]| {
        let (ctx, extend) = (b.ctx, if signed { llvm::SExt::emit } else { llvm::ZExt::emit });
        let width = ty.element_or_self(ctx).int_width(ctx).expect("the operands are declared to be integers");
        let wide = ty.with_element(ctx, ctx.int_type(2 * width));
        let [lhs, rhs] = [row[0], row[1]].map(|operand| extend(b, wide, operand));
        let product = llvm::Mul::emit(b, lhs, rhs);
        let low = llvm::Trunc::emit(b, ty, product);
        let amount = filled(b, wide, |ctx, element| ctx.int(element, width.into()));
        let high = llvm::LShr::emit(b, product, amount);
        [low, llvm::Trunc::emit(b, ty, high)]
    })
}
