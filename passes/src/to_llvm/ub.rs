//! `ub` to the LLVM dialect.

use terrace_dialect_llvm as llvm;
use terrace_dialects::ub::{Poison, Unreachable};

use super::{INDEX_BITWIDTH, LlvmConversions, llvm_pass};
use crate::PassDef;

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-ub-to-llvm",
    doc: "Converts ub ops to the LLVM dialect",
    options: &[INDEX_BITWIDTH],
    create: |options, registry| llvm_pass(options, registry, &[add_conversions]),
};

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    conversions.add(|cv, op: Poison| {
        let ty = cv.converted_type_of(op.result(cv))?;
        cv.replace_with(op, llvm::Poison::state(cv, ty));
        Ok(())
    });
    conversions.add(|cv, op: Unreachable| {
        cv.replace_with(op, llvm::Unreachable::state(cv));
        Ok(())
    });
}
