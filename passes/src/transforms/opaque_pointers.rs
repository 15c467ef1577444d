//! `--llvm-make-pointers-opaque`: what typed pointers said moves into the ops that use them.

use terrace_dialect_llvm::{self as llvm, FuncType, PointerType, intr};
use terrace_ir::{Body, Builder, Op};

use super::retype::retype;
use crate::{PassContext, PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "llvm-make-pointers-opaque",
    doc: "Turns the LLVM dialect's typed pointers into opaque ones, and MLIR 16's forms of their ops into today's",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            make_opaque(cx, body);
            Ok(())
        })
    },
};

fn make_opaque(cx: &PassContext<'_>, body: &mut Body) {
    let (ctx, mut ops) = (cx.ctx, body.nested_ops(body.root()));
    let b = &mut Builder::new(ctx, body);
    ops.iter().for_each(|&op| state_types(cx, b, op));
    let opaque = |ty| PointerType::cast(ctx, ty).map(|pointer| PointerType::in_space(ctx, pointer.address_space(ctx)));
    // A cast that only changes what a pointer points to has nothing left to do.
    ops.retain(|&op| {
        let sides = || [b.operand(op, 0), b.result(op, 0)].map(|value| b.type_of(value));
        b.is_live(op) && b.is::<llvm::Bitcast>(op) && sides()[0] != sides()[1]
    });
    retype(ctx, b, &opaque);
    for op in ops {
        let source = b.operand(op, 0);
        if b.type_of(source) == b.type_of(b.result(op, 0)) {
            b.replace(op, &[source]);
        }
    }
}

/// Gives an op today's form, in which it needs to know nothing about what its pointers point to.
fn state_types(cx: &PassContext<'_>, b: &mut Builder<'_>, op: Op) {
    let ctx = cx.ctx;
    if let Some(alloca) = b.cast::<llvm::Alloca>(op) {
        let element = alloca.element_type(ctx, b);
        alloca.set_elem_type(ctx, b, Some(element));
    } else if let Some(gep) = b.cast::<llvm::Gep>(op) {
        let element = gep.element_type(ctx, b);
        gep.set_elem_type(ctx, b, Some(element));
    } else if b.is::<llvm::Null>(op) {
        b.move_before(op);
        let zero = llvm::Zero::emit(b, b.type_of(b.result(op, 0)));
        b.replace(op, &[zero]);
    } else if b.is::<intr::LifetimeStart>(op) || b.is::<intr::LifetimeEnd>(op) {
        b.set_attr(ctx, op, "size", None);
    } else if (b.is::<llvm::Call>(op) || b.is::<llvm::Invoke>(op))
        && let Some(ty) = callee_type(cx, b, op).filter(|ty| ty.is_variadic(ctx))
    {
        b.set_attr(ctx, op, "var_callee_type", Some(ctx.type_attr(ty.0)));
    }
}

fn callee_type(cx: &PassContext<'_>, body: &Body, call: Op) -> Option<FuncType> {
    let Some(callee) = body.attr(cx.ctx, call, "callee") else {
        return FuncType::cast(cx.ctx, llvm::pointee(cx.ctx, body.type_of(body.operand(call, 0)))?);
    };
    let (module, function) = cx.symbols()?.resolve(callee)?;
    module.cast::<llvm::Func>(function).map(|function| function.function_type(cx.ctx, module))
}
