//! Checks of calls, returns and exception handling.

use super::{check_type, referenced};
use crate::ops::calls::arguments;
use crate::ops::prelude::*;
use crate::*;

fn check_signature_of(ctx: &Context, body: &Body, op: Op, callee: FuncType) -> Result<()> {
    let (inputs, results, params) = (body.types_of(arguments(body, op)), body.result_types(op), callee.params(ctx));
    let takes = if callee.is_variadic(ctx) { inputs.starts_with(params) } else { *inputs == *params };
    let used = || ctx.function_type(&inputs, &results).display(ctx);
    ensure!(
        takes && *results == *callee.results(ctx),
        body,
        op,
        "has the type '{}', but its callee has '{}'",
        used(),
        callee.0.display(ctx)
    );
    Ok(())
}

/// The callee and the stated variadic type, which a call and an invoke both declare first.
fn callee_attrs(ctx: &Context, body: &Body, op: Op) -> (Option<Name>, Option<FuncType>) {
    (Call(op).callee(ctx, body), Call(op).var_callee_type(ctx, body))
}

pub(crate) fn call(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (callee, variadic) = callee_attrs(ctx, body, op);
    if let Some(variadic) = variadic {
        ensure!(variadic.is_variadic(ctx), body, op, "needs a variadic function type in 'vararg'");
        check_signature_of(ctx, body, op, variadic)?;
    }
    if callee.is_some() {
        return Ok(());
    }
    let pointer =
        body.operand_group(op, 0).first().map(|&pointer| body.type_of(pointer)).filter(|&ty| is_pointer(ctx, ty));
    let pointer = pointer.ok_or_else(|| body.error(op, "needs a callee, or a pointer as its first operand"))?;
    match pointee(ctx, pointer).map(|ty| FuncType::cast(ctx, ty)) {
        Some(Some(ty)) => check_signature_of(ctx, body, op, ty),
        Some(None) => Err(body.error(op, format!("cannot call through '{}'", pointer.display(ctx)))),
        None => Ok(()),
    }
}

pub(crate) fn callee(ctx: &Context, body: &Body, op: Op, symbols: &Symbols<'_>) -> Result<()> {
    let (Some(name), variadic) = callee_attrs(ctx, body, op) else { return Ok(()) };
    let (module, symbol) = (symbols.body(), referenced(ctx, body, op, name, symbols)?);
    let ty = match module.cast::<Func>(symbol) {
        Some(function) => Some(function.function_type(ctx, module)),
        None => module.cast::<IFunc>(symbol).and_then(|ifunc| FuncType::cast(ctx, ifunc.i_func_type(ctx, module))),
    };
    let ty =
        ty.ok_or_else(|| body.error(op, format!("calls '@{}', which is not an LLVM function", name.as_str(ctx))))?;
    // An invoke may take its callee for a function of another type, as LLVM allows.
    if body.is::<Invoke>(op) {
        return Ok(());
    }
    // MLIR 16, whose pointers are typed, has no `vararg`.
    let is_old = || ty.params(ctx).iter().any(|&param| pointee(ctx, param).is_some());
    if ty.is_variadic(ctx) && variadic.is_none() && !is_old() {
        let help = format!("write 'vararg({})' after the arguments", ty.0.display(ctx));
        return Err(body.error(op, "calls a variadic function, so it needs that function's type").with_help(help));
    }
    check_signature_of(ctx, body, op, ty).map_err(|error| error.with_note(module.loc(symbol), "the callee is here"))
}

pub(crate) fn invoke(_: &Context, body: &Body, op: Invoke) -> Result<()> {
    let lands = body.first_op(op.unwind_dest(body)).is_some_and(|first| body.is::<LandingPad>(first));
    ensure!(lands, body, op, "needs the block that it unwinds to to start with 'llvm.landingpad'");
    Ok(())
}

pub(crate) fn landing_pad(ctx: &Context, body: &Body, op: LandingPad) -> Result<()> {
    let has_personality =
        body.cast::<Func>(body.root()).is_none_or(|function| function.personality(ctx, body).is_some());
    ensure!(has_personality, body, op, "needs its function to have a 'personality'");
    ensure!(op.cleanup(ctx, body) || !op.clauses(body).is_empty(), body, op, "needs 'cleanup' or at least one clause");
    for (index, &clause) in op.clauses(body).iter().enumerate() {
        let is_address = |op: Op| body.is::<AddressOf>(op) || body.is::<Zero>(op) || body.is::<Null>(op);
        let source = body.defined_by::<Bitcast>(clause).map_or(clause, |cast| cast.arg(body));
        let is_known =
            ArrayType::cast(ctx, body.type_of(clause)).is_some() || body.defining_op(source).is_some_and(is_address);
        ensure!(is_known, body, op, "needs clause {index} to be a global's address, null or an array");
    }
    Ok(())
}

pub(crate) fn ret(ctx: &Context, body: &Body, op: Return) -> Result<()> {
    let Some(function) = body.cast::<Func>(body.root()) else { return Ok(()) };
    match (op.arg(body), function.signature(ctx, body).1) {
        (None, []) => Ok(()),
        (Some(value), &[wanted]) => {
            check_type(ctx, body, op.0, "its operand, the function's result,", body.type_of(value), wanted)
        }
        (Some(_), _) => Err(body.error(op, "has an operand, but its function returns nothing")),
        (None, wanted) => {
            Err(body
                .error(op, format!("needs an operand, as its function returns {}", Type::display_list(ctx, wanted))))
        }
    }
}
