//! `--enforce-strict-fp`: takes away every choice that a pass or a back end has about float results.

use terrace_dialect_llvm::intr::{FMulAdd, Fma};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, OpState};

use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "enforce-strict-fp",
    doc: "Removes fast-math flags, and makes llvm.intr.fmuladd round once on every target",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            let (ctx, b) = (cx.ctx, &mut Builder::new(cx.ctx, body));
            for op in b.nested_ops(b.root()) {
                if let Some(index) =
                    ["fastmath", "fastmathFlags"].into_iter().find_map(|name| b.def(op).attr_index(name))
                {
                    b.set_property(ctx, op, index, None);
                }
                if b.is::<FMulAdd>(op) {
                    let mut fused = OpState::new(Fma::def(), b.loc(op));
                    (fused.operands, fused.result_types) = (b.operands(op).into(), b.result_types(op));
                    b.morph(op, &fused);
                }
            }
            Ok(())
        })
    },
};
