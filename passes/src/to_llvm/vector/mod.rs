//! `vector` to the LLVM dialect. A vector of several dimensions becomes nested arrays of rows.

mod elements;
mod memory;
mod print;
mod reduction;

use terrace_dialect_llvm::intr;
use terrace_dialects::arith;
use terrace_dialects::vector::{BitCast, Fma, Step, vector_of};
use terrace_ir::decl::OpType;

use super::elementwise::{add_counterparts, reinterpret};
use super::{LlvmConversions, ToLlvm, llvm_pass};
use crate::OptionKind::Bool;
use crate::lower::MOST_UNROLLED;
use crate::{Converted, OptionDef, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-vector-to-llvm",
    doc: "Converts vector ops to the LLVM dialect",
    options: &[
        OptionDef::new("reassociate-fp-reductions", Bool(false), "Let float sums and products be taken in any order"),
        OptionDef::new("use-vector-alignment", Bool(false), "Take memory to be aligned for whole vectors"),
    ],
    create: |options, registry| llvm_pass(options, registry, &[add_conversions]),
};

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    add_counterparts(conversions, &[(Fma::def, intr::FMulAdd::def)]);
    conversions.add_for(BitCast::def(), reinterpret);
    conversions.add(step);
    conversions.add(reduction::reduce);
    conversions.add(print::print);
    conversions.add(memory::load);
    conversions.add(memory::store);
    elements::add_conversions(conversions);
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
