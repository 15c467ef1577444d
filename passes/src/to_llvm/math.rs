//! `math` to the LLVM dialect.

use terrace_dialect_llvm::{self as llvm, StructType, build, intr};
use terrace_dialects::math::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Attr, Builder, Op, Type, Value};

use super::elementwise::{Counterpart, add_counterparts, by_rows, filled};
use super::{LlvmConversions, ToLlvm, llvm_pass};
use crate::OptionKind::Bool;
use crate::lower::arithmetic::Def;
use crate::{Converted, Failure, OptionDef, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-math-to-llvm",
    doc: "Converts the math ops that have an intrinsic to the LLVM dialect",
    options: &[OptionDef::new(
        "approximate-log1p",
        Bool(true),
        "Convert log1p(x) to log(1 + x), which is imprecise near 0",
    )],
    create: |options, registry| {
        llvm_pass(
            options,
            registry,
            &[if options.bool("approximate-log1p") { add_conversions } else { add_all_but_log1p }],
        )
    },
};

const COUNTERPARTS: &[(Def, Def)] = &[
    (AbsF::def, intr::FAbs::def),
    (Acos::def, intr::Acos::def),
    (Asin::def, intr::Asin::def),
    (Atan::def, intr::Atan::def),
    (Atan2::def, intr::Atan2::def),
    (Ceil::def, intr::Ceil::def),
    (CopySign::def, intr::CopySign::def),
    (Cos::def, intr::Cos::def),
    (Cosh::def, intr::Cosh::def),
    (CtPop::def, intr::Ctpop::def),
    (Exp::def, intr::Exp::def),
    (Exp2::def, intr::Exp2::def),
    (Floor::def, intr::Floor::def),
    (Fma::def, intr::Fma::def),
    (Log::def, intr::Log::def),
    (Log10::def, intr::Log10::def),
    (Log2::def, intr::Log2::def),
    (PowF::def, intr::Pow::def),
    (Round::def, intr::Round::def),
    (RoundEven::def, intr::RoundEven::def),
    (Sin::def, intr::Sin::def),
    (Sinh::def, intr::Sinh::def),
    (Sqrt::def, intr::Sqrt::def),
    (Tan::def, intr::Tan::def),
    (Tanh::def, intr::Tanh::def),
    (Trunc::def, intr::FTrunc::def),
];

// The classes of float that `llvm.intr.is.fpclass` tests for, of either sign.
const NAN: i64 = 0b11;
const INFINITE: i64 = 0b10_0000_0100;
const NORMAL: i64 = 0b01_0000_1000;
const FINITE: i64 = 0b01_1111_1000;

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    add_all_but_log1p(conversions);
    conversions.add(|cv, op: Log1p| {
        with_one(cv, op.0, |b, one, x| {
            let sum = step::<llvm::FAdd>(b, op.0, &[one, x]);
            step::<intr::Log>(b, op.0, &[sum])
        })
    });
}

fn add_all_but_log1p(conversions: &mut LlvmConversions) {
    add_counterparts(conversions, COUNTERPARTS);
    // These are defined for zero and for the least integer.
    for (from, to) in [
        (AbsI::def(), intr::Abs::def()),
        (CountLeadingZeros::def(), intr::Ctlz::def()),
        (CountTrailingZeros::def(), intr::Cttz::def()),
    ] {
        Counterpart::new(from, to).with(|_| Attr::FALSE).add(conversions, from);
    }
    for (from, classes) in
        [(IsNaN::def(), NAN), (IsInf::def(), INFINITE), (IsNormal::def(), NORMAL), (IsFinite::def(), FINITE)]
    {
        conversions
            .add_for(from, move |cv, op| by_rows(cv, op, |b, row, [_]| [intr::IsFpClass::emit(b, row[0], classes)]));
    }
    conversions.add(|cv, op: ExpM1| {
        with_one(cv, op.0, |b, one, x| {
            let power = step::<intr::Exp>(b, op.0, &[x]);
            step::<llvm::FSub>(b, op.0, &[power, one])
        })
    });
    conversions.add(|cv, op: Rsqrt| {
        with_one(cv, op.0, |b, one, x| {
            let root = step::<intr::Sqrt>(b, op.0, &[x]);
            step::<llvm::FDiv>(b, op.0, &[one, root])
        })
    });
    conversions.add(clamp);
    conversions.add(sin_cos);
    conversions.add(integer_power);
}

/// One step of what `op` computes, with its fast-math flags.
fn step<T: OpType>(b: &mut Builder<'_>, op: Op, operands: &[Value]) -> Value {
    Counterpart::new(b.def(op), T::def()).emit(b, op, operands, b.type_of(operands[0]))
}

/// Converts a unary op to a formula of the constant 1 and its operand.
fn with_one(cv: &mut ToLlvm<'_, '_>, op: Op, formula: impl Fn(&mut Builder<'_>, Value, Value) -> Value) -> Converted {
    by_rows(cv, op, |b, row, [ty]| {
        let one = filled(b, ty, |ctx, element| ctx.float(element, 1.0));
        [formula(b, one, row[0])]
    })
}

fn clamp(cv: &mut ToLlvm<'_, '_>, op: ClampF) -> Converted {
    by_rows(cv, op, |b, row, [_]| {
        let capped = step::<intr::Minimum>(b, op.0, &[row[0], row[2]]);
        [step::<intr::Maximum>(b, op.0, &[capped, row[1]])]
    })
}

fn sin_cos(cv: &mut ToLlvm<'_, '_>, op: SinCos) -> Converted {
    by_rows(cv, op, |b, row, types: [Type; 2]| {
        let both =
            Counterpart::new(SinCos::def(), intr::SinCos::def()).emit(b, op.0, row, StructType::literal(b.ctx, &types));
        [0, 1].map(|index| build::extract_value(b, both, &[index]))
    })
}

/// LLVM has one exponent for a whole vector, and compiles only those that are a C `int`.
fn integer_power(cv: &mut ToLlvm<'_, '_>, op: FPowI) -> Converted {
    if cv.type_of(op.rhs(cv)) != Type::I32 {
        return Err(Failure::NoMatch);
    }
    Counterpart::new(FPowI::def(), intr::PowI::def()).convert(cv, op.0)
}
