//! `--convert-linalg-to-std`: structured ops become calls to functions named after the op and its operands' types.

use terrace_dialects::linalg::{self, Generic};
use terrace_dialects::{func, memref};
use terrace_ir::{Attr, Builder, Context, DYNAMIC, Name, Op, Result, Strided, Type, ensure};

use super::{require_memrefs, rewrite_each};
use crate::{PassContext, PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-linalg-to-std",
    doc: "Lowers linalg ops on memrefs to calls of library functions",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            let (ctx, mut callees) = (cx.ctx, Vec::new());
            rewrite_each(ctx, body, |b, op| call_library(cx, b, op).map(|callee| callees.push(callee)))?;
            // Each goes to the start of the module, so this leaves them in the order of their calls.
            for (name, ty) in callees.into_iter().rev() {
                cx.declare(name, |b| {
                    let function = func::Func::declare(b, name.as_str(ctx), ty);
                    b.set_attr(ctx, function.0, "llvm.emit_c_interface", Some(Attr::UNIT));
                });
            }
            Ok(())
        })
    },
};

/// Appends what stands for a type in a function's name: `viewsx4xf32` for `memref<?x4xf32>`.
pub(crate) fn mangle(ctx: &Context, ty: Type, name: &mut String) -> Option<()> {
    if let Some(memref) = ty.as_memref(ctx) {
        name.push_str("view");
        name.extend(memref.shape.iter().map(|&size| if size == DYNAMIC { "sx".into() } else { format!("{size}x") }));
        mangle(ctx, memref.element, name)?;
        if let Some(space) = ty.memory_space(ctx) {
            name.push_str(&format!("as{}", space.as_i64(ctx)?));
        }
    } else if let Some(vector) = ty.as_vector(ctx) {
        name.push_str("vector");
        name.push_str(&vector.shape.iter().map(i64::to_string).collect::<Vec<_>>().join("x"));
        mangle(ctx, vector.element, name)?;
    } else {
        (ty == Type::INDEX || ty.is_signless_int(ctx) || ty.is_float(ctx)).then(|| name.push_str(&ty.display(ctx)))?;
    }
    Some(())
}

fn function_name(b: &Builder<'_>, op: Op) -> Result<String> {
    let ctx = b.ctx;
    if let Some(name) = b.cast::<Generic>(op).and_then(|generic| generic.library_call(ctx, b)) {
        return Ok(name.as_str(ctx).into());
    }
    if !linalg::has_default_maps(ctx, b, op) {
        let help = "give a 'linalg.generic' a 'library_call', or use '--convert-linalg-to-loops'";
        return Err(b.error(op, "has no library function, since its name does not say what it does").with_help(help));
    }
    let mut name = b.def(op).name.replace('.', "_");
    for ty in b.types_of(b.operands(op)) {
        name.push('_');
        let is_named = mangle(ctx, ty, &mut name).is_some();
        ensure!(is_named, b, op, "has no library function for the type '{}'", ty.display(ctx));
    }
    Ok(name)
}

/// A library function takes its memrefs with any offset and strides.
fn parameter_type(ctx: &Context, ty: Type) -> Type {
    let Some(memref) = ty.as_memref(ctx) else { return ty };
    let layout = ctx.strided(Strided { offset: DYNAMIC, strides: memref.shape.iter().map(|_| DYNAMIC).collect() });
    ctx.memref_type(&memref.shape, memref.element, Some(layout), ty.memory_space(ctx))
}

/// Returns the name and the type of the function. The module's own function of that name is used if there is one.
fn call_library(cx: &PassContext<'_>, b: &mut Builder<'_>, op: Op) -> Result<(Name, Type)> {
    require_memrefs(b, op, PASS.name)?;
    let (ctx, text, operands) = (b.ctx, function_name(b, op)?, b.operands(op).to_vec());
    let name = ctx.name(&text);
    let general: Vec<_> = b.types_of(&operands).iter().map(|&ty| parameter_type(ctx, ty)).collect();
    let own = cx.symbols().and_then(|symbols| symbols.resolve(ctx.symbol_ref(name)));
    let own = own.map(|(body, symbol)| body.cast::<func::Func>(symbol).map(|function| function.signature(ctx, body)));
    let accepts = |(&operand, &ty)| b.type_of(operand) == ty || memref::Cast::is_allowed(ctx, b.type_of(operand), ty);
    let signature = own.unwrap_or(Some((&general, &[]))).filter(|(inputs, results)| {
        results.is_empty() && inputs.len() == operands.len() && operands.iter().zip(*inputs).all(accepts)
    });
    let Some((parameters, _)) = signature else {
        let types = Type::display_list(ctx, &general);
        return Err(b.error(op, format!("cannot call '@{text}' as a function of {types} without results")));
    };
    let arguments: Vec<_> =
        operands.iter().zip(parameters).map(|(&x, &ty)| memref::Cast::emit_if_needed(b, ty, x)).collect();
    func::Call::build(b, &[], &arguments, name);
    b.erase(op);
    Ok((name, ctx.function_type(parameters, &[])))
}
