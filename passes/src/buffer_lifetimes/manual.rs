//! Telling the buffers that a program manages itself from those that bufferization is about to add.

use terrace_dialects::bufferization::{MANUAL_BUFFERS, MANUAL_DEALLOCATION};
use terrace_dialects::memref::BufferRole;
use terrace_ir::decl::values::{AttrValue, I64Array};
use terrace_ir::interfaces::{Call, Callee, Function};
use terrace_ir::{Attr, Body, Context, Op, Type, function, symbol_name};

use super::role;
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "mark-manual-buffers",
    doc: "Marks every buffer so far as the program's own, so that only those of later passes are freed or moved",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            mark(cx.ctx, body);
            Ok(())
        })
    },
};

/// Whether an external function of this name is one of MLIR's runner utilities, which keep no argument.
pub(crate) fn is_runner_utility(name: &str) -> bool {
    ["printMemref", "verifyMemRef"].iter().any(|start| name.trim_start_matches("_mlir_ciface_").starts_with(start))
}

/// The numbers in an op's [`MANUAL_BUFFERS`].
pub(super) fn manual_buffers<'c>(ctx: &'c Context, body: &Body, op: Op) -> &'c [i64] {
    body.attr(ctx, op, MANUAL_BUFFERS).and_then(|numbers| I64Array::decode(ctx, numbers)).unwrap_or_default()
}

fn set_manual_buffers(ctx: &Context, body: &mut Body, op: Op, is_manual: impl Iterator<Item = bool>) {
    let numbers: Vec<i64> = is_manual.zip(0..).filter_map(|(is_manual, number)| is_manual.then_some(number)).collect();
    if !numbers.is_empty() {
        body.set_attr(ctx, op, MANUAL_BUFFERS, Some(I64Array::encode(ctx, &numbers)));
    }
}

fn mark(ctx: &Context, body: &mut Body) {
    let root = body.root();
    for op in body.nested_ops(root) {
        if role(body, op) == Some(BufferRole::HeapAllocation) {
            body.set_attr(ctx, op, MANUAL_DEALLOCATION, Some(Attr::UNIT));
        } else if let Some(call) = body.def(op).interface::<Call>()
            && matches!((call.callee)(ctx, body, op), Callee::Value(_))
        {
            let types = [body.types_of(&body.operands(op)[(call.arguments)(ctx, body, op)]), body.result_types(op)];
            set_manual_buffers(ctx, body, op, types.iter().flatten().map(|ty| ty.is_memref(ctx)));
        }
    }
    let Some(function) = body.def(root).interface::<Function>() else { return };
    let ((inputs, results), is_external) =
        ((function.signature)(ctx, body, root), function::is_declaration(body, root));
    let name = symbol_name(ctx, body, root).map_or("", |name| name.as_str(ctx));
    let is_utility = is_external && is_runner_utility(name);
    let may_be_kept = |(index, ty): (usize, &Type)| {
        let attrs = function::dictionary_at(ctx, body, root, "arg_attrs", index);
        ty.is_memref(ctx) && !is_utility && attrs.and_then(|attrs| attrs.entry(ctx, "llvm.nocapture")).is_none()
    };
    // Nothing says who allocated a tensor that an external function returns.
    let results = results.iter().map(|ty| ty.is_memref(ctx) || (is_external && ty.is_tensor(ctx)));
    let is_manual: Vec<bool> = inputs.iter().enumerate().map(may_be_kept).chain(results).collect();
    set_manual_buffers(ctx, body, root, is_manual.into_iter());
}
