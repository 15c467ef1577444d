//! `vector` to the LLVM dialect. A vector of several dimensions becomes nested arrays of rows.

mod elements;
mod masked;
mod memory;
mod print;
mod reduction;

use terrace_dialect_llvm::intr;
use terrace_dialects::arith;
use terrace_dialects::vector::{BitCast, Fma, ShapeCast, Step, VScale, vector_of};
use terrace_ir::decl::OpType;

use super::elementwise::{add_counterparts, reinterpret};
use super::{LlvmConversions, ToLlvm, llvm_pass};
use crate::OptionKind::{Bool, Choice};
use crate::lower::MOST_UNROLLED;
use crate::lower::arithmetic::add_expansion;
use crate::lower::vector::{before_conversion, reshaped};
use crate::{Converted, OptionDef, PassDef};

const NO_TARGET_DIALECTS: &str = "Has no effect: there are no dialects for single targets";

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-vector-to-llvm",
    doc: "Converts vector ops to the LLVM dialect",
    options: &[
        OptionDef::new("reassociate-fp-reductions", Bool(false), "Let float sums and products be taken in any order"),
        OptionDef::new("use-vector-alignment", Bool(false), "Take memory to be aligned for whole vectors"),
        OptionDef::new("force-32bit-vector-indices", Bool(true), "Make masks by comparing lane numbers in 32 bits"),
        OptionDef::new(
            "vector-contract-lowering",
            Choice(&["dot", "outerproduct", "llvmintr", "parallelarith"]),
            "Whether a contraction becomes dot products or, with any other choice, outer products",
        ),
        OptionDef::new(
            "vector-transpose-lowering",
            Choice(&["eltwise", "llvmintr", "shuffle1d", "shuffle16x16"]),
            "Whether a transposition moves single elements or, with any other choice, shuffles rows",
        ),
        OptionDef::new("enable-amx", Bool(false), NO_TARGET_DIALECTS),
        OptionDef::new("enable-arm-bf16", Bool(false), NO_TARGET_DIALECTS),
        OptionDef::new("enable-arm-i8mm", Bool(false), NO_TARGET_DIALECTS),
        OptionDef::new("enable-arm-neon", Bool(false), NO_TARGET_DIALECTS),
        OptionDef::new("enable-arm-sve", Bool(false), NO_TARGET_DIALECTS),
        OptionDef::new("enable-x86vector", Bool(false), NO_TARGET_DIALECTS),
    ],
    create: |options, registry| {
        let (rewrite, convert) = (before_conversion(options), llvm_pass(options, registry, &[add_conversions]));
        Box::new(move |cx, body| rewrite(cx, body).and_then(|()| convert(cx, body)))
    },
};

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    add_counterparts(conversions, &[(Fma::def, intr::FMulAdd::def)]);
    conversions.add_for(BitCast::def(), reinterpret);
    conversions.add(step);
    conversions.add(reduction::reduce);
    conversions.add(print::print);
    conversions.add(memory::load);
    conversions.add(memory::store);
    conversions.add(memory::type_cast);
    conversions.add(vscale);
    add_expansion(conversions, ShapeCast::def(), |b, op| reshaped(b, ShapeCast(op)));
    elements::add_conversions(conversions);
    masked::add_conversions(conversions);
}

fn vscale(cv: &mut ToLlvm<'_, '_>, op: VScale) -> Converted {
    let index = cv.types.index;
    let scale = intr::VScale::emit(cv, index);
    cv.replace(op, &[scale]);
    Ok(())
}

fn step(cv: &mut ToLlvm<'_, '_>, op: Step) -> Converted {
    let (ctx, ty, vector) = (cv.ctx, cv.type_of(op.result(cv)), vector_of(cv.ctx, cv, op.result(cv)));
    let steps = if vector.is_scalable() || vector.shape[0] > MOST_UNROLLED {
        let converted = cv.convert_type(ty)?;
        intr::StepVector::emit(cv, converted)
    } else {
        let numbers = ctx.dense_from_bytes(ty, (0..vector.shape[0]).flat_map(i64::to_le_bytes).collect());
        arith::Constant::emit(cv, numbers.expect("there is one index for each element"))
    };
    cv.replace(op, &[steps]);
    Ok(())
}
