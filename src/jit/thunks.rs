//! The functions of the LLVM dialect that go between an array of words and a function's own parameters.

use std::collections::BTreeMap;

use terrace_dialect_llvm::{self as llvm, Func, FuncType, GepFlags, Linkage, Load, Return, Store, build};
use terrace_ir::{Body, Builder, Context, Diagnostic, Result, SymbolTable, Type, Value};

use super::Port;
use super::host::{Callback, Declared};
use crate::values::Signature;

/// The name of the function through which Rust calls this one.
pub(super) fn name_for(function: &str) -> String {
    format!("terrace.call.{function}")
}

/// Adds a thunk for each export of a lowered module, and a body for each callback. An export whose lowered type is not
/// the usual one becomes an error.
pub(super) fn add(
    ctx: &Context,
    module: &mut Body,
    exports: &mut BTreeMap<String, Result<Signature>>,
    callbacks: &[Declared<'_>],
) -> Result<()> {
    let table = SymbolTable::new(ctx, module, module.root());
    let lowered = |module: &Body, name: &str| module.cast::<Func>(table.get(ctx.name(name))?);
    for (name, export) in exports {
        let Ok(signature) = export else { continue };
        match lowered(module, name).filter(|&function| fits(ctx, module, function, signature)) {
            Some(function) => define_thunk(&mut Builder::at_root(ctx, module), function),
            None => *export = Err(unusual(name, signature)),
        }
    }
    for Declared { name, callback, signature } in callbacks {
        // The optimiser drops one that nothing calls.
        let Some(function) = lowered(module, name) else { continue };
        if !fits(ctx, module, function, signature) {
            return Err(unusual(name, signature));
        }
        Builder::at_root(ctx, module).inside(function, |b| define_callback(b, callback));
    }
    Ok(())
}

fn unusual(name: &str, signature: &Signature) -> Diagnostic {
    let message = format!("'@{name}' is lowered with a calling convention that Rust cannot use, such as bare pointers");
    Diagnostic::error(signature.loc, message)
}

/// The positions of the scalars inside a type.
fn leaves(ctx: &Context, ty: Type) -> Vec<Vec<i64>> {
    if llvm::StructType::cast(ctx, ty).is_none() && llvm::ArrayType::cast(ctx, ty).is_none() {
        return vec![Vec::new()];
    }
    let members = (0..).map_while(|index| Some((index, llvm::member_type(ctx, ty, &[index])?)));
    members
        .flat_map(|(index, member)| leaves(ctx, member).into_iter().map(move |rest| [vec![index], rest].concat()))
        .collect()
}

fn fits(ctx: &Context, module: &Body, function: Func, signature: &Signature) -> bool {
    let ty = function.function_type(ctx, module);
    let results = ty.results(ctx).iter().map(|&result| leaves(ctx, result).len()).sum();
    let wanted = (Port::word_count(&signature.parameters), Port::word_count(&signature.results));
    !ty.is_variadic(ctx) && (ty.params(ctx).len(), results) == wanted
}

fn word(b: &mut Builder<'_>, words: Value, index: usize) -> Value {
    build::gep(b, Type::I64, words, &[(index as i32).into()], GepFlags::NONE)
}

fn define_thunk(b: &mut Builder<'_>, function: Func) {
    let (ctx, name, ty) = (b.ctx, function.sym_name(b.ctx, b), function.function_type(b.ctx, b));
    let (convention, own_type) =
        (function.cconv(ctx, b), FuncType(FuncType::of(ctx, None, &[llvm::PointerType::opaque(ctx)])));
    b.loc = b.loc(function);
    build::define(b, &name_for(name.as_str(ctx)), own_type, |b, own| {
        let load = |(index, &param): (usize, &Type)| {
            let address = word(b, own[0], index);
            Load::emit(b, param, address)
        };
        let arguments: Vec<_> = ty.params(ctx).iter().enumerate().map(load).collect();
        let call = build::call(b, name, ty.results(ctx).first().copied(), &arguments);
        call.set_cconv(ctx, b, convention);
        if let Some(result) = call.result(b) {
            for (index, position) in (arguments.len()..).zip(leaves(ctx, b.type_of(result))) {
                let scalar = if position.is_empty() { result } else { build::extract_value(b, result, &position) };
                let address = word(b, own[0], index);
                Store::build(b, scalar, address);
            }
        }
        Return::build(b, None);
    });
}

/// The code never leaves this process, so it can hold the addresses as numbers.
fn define_callback(b: &mut Builder<'_>, callback: &Callback<'_>) {
    let (ctx, function) = (b.ctx, Func(b.root()));
    let (ty, pointer) = (function.function_type(ctx, b), llvm::PointerType::opaque(ctx));
    b.loc = b.loc(function);
    function.set_linkage(ctx, b, Linkage::Private);
    b.with_new_block(function.body(b), ty.params(ctx), |b, parameters| {
        let count = build::int(b, Type::I64, parameters.len() as i64 + 1);
        let words = build::alloca(b, pointer, Type::I64, count, None);
        for (index, &parameter) in parameters.iter().enumerate() {
            let address = word(b, words, index);
            Store::build(b, parameter, address);
        }
        let [enter, callback] = [Callback::enter as *const (), std::ptr::from_ref(callback).cast()].map(|address| {
            let number = build::int(b, Type::I64, address.expose_provenance() as i64);
            llvm::IntToPtr::emit(b, pointer, number)
        });
        let call = build::call_indirect(b, enter, Some(Type::I64), &[callback, words]);
        let result = ty.results(ctx).first().zip(call.result(b)).map(|(&result, returned)| {
            Store::build(b, returned, words);
            Load::emit(b, result, words)
        });
        Return::build(b, result);
    });
}
