//! `--linalg-lower-to-llvm-dialect`: ops on whole views become library calls, and everything the LLVM dialect.

use terrace_dialects::func;
use terrace_dialects::views::ViewType;
use terrace_ir::{Builder, Diagnostic, Op, Result, Value, ensure};

use super::replace_computations;
use crate::lower::linalg::mangle;
use crate::{PassContext, PassDef, Pipeline};

pub(crate) const PASS: PassDef = PassDef {
    name: "linalg-lower-to-llvm-dialect",
    doc: "Lowers a program on linalg views to the LLVM dialect, with library calls for the ops on whole views",
    options: &[],
    create: |_, registry| {
        let mut rest = Pipeline::new();
        let added = rest.add_text(registry, THE_REST).map_err(Diagnostic::from);
        Box::new(move |cx, body| {
            added.clone()?;
            cx.for_each_body(body, &|cx, body| {
                replace_computations(cx.ctx, body, |b, op, operands| call_library(cx, b, op, operands))
            })?;
            rest.run_steps(cx, body, false)
        })
    },
};

const THE_REST: &str = "lower-affine,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts";

/// The function is named after the op and its operands' types: `linalg_dot_viewxf32_viewxf32_viewf32`.
fn call_library(cx: &mut PassContext<'_>, b: &mut Builder<'_>, op: Op, operands: &[Value]) -> Result<()> {
    let (ctx, types, mut text) = (b.ctx, b.types_of(operands), b.def(op).custom_name.replace('.', "_"));
    for &ty in &types {
        let view = ViewType::cast(ctx, ty);
        text.push('_');
        text.extend(view.map(|view| format!("view{}", "x".repeat(view.rank(ctx)))));
        let is_named = mangle(ctx, view.map_or(ty, |view| view.element(ctx)), &mut text).is_some();
        ensure!(is_named, b, op, "has no library function for the type '{}'", ty.display(ctx));
    }
    let (name, ty, loc) = (ctx.name(&text), ctx.function_type(&types, &[]), b.loc);
    if let Some((module, own)) = cx.symbols().and_then(|symbols| symbols.resolve(ctx.symbol_ref(name))) {
        let fits = module.cast::<func::Func>(own).is_some_and(|own| own.function_type(ctx, module) == ty);
        ensure!(fits, b, op, "needs '@{text}' to be a function of the type '{}'", ty.display(ctx));
    }
    cx.declare(name, |b| {
        b.loc = loc;
        func::Func::declare(b, &text, ty);
    });
    func::Call::build(b, &[], operands, name);
    Ok(())
}
