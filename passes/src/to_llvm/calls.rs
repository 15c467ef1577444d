//! Calls of functions that the C library or the runtime defines.

use terrace_dialect_llvm::{AddressOf, Call, Func, build, pointee};
use terrace_ir::{Type, Value};

use super::ToLlvm;

/// Calls a function by name, and declares it unless the module has it. A `result` of None is void.
pub fn call_external(cv: &mut ToLlvm<'_, '_>, name: &str, result: Option<Type>, arguments: &[Value]) -> Call {
    let (symbol, params, loc) = (cv.ctx.name(name), cv.types_of(arguments), cv.loc);
    cv.cx.declare(symbol, |b| {
        b.loc = loc;
        build::declare(b, name, result, &params);
    });
    // A module of typed pointers may have declared it with those. They are passed as any other pointer is.
    let (ctx, symbols) = (cv.ctx, cv.cx.symbols());
    let declared = symbols.and_then(|all| Some(all.body().cast::<Func>(all.get(symbol)?)?.signature(ctx, all.body())));
    if let Some((inputs, results)) = declared
        && (inputs, results) != (&params, result.as_slice())
        && [inputs, results, &params, result.as_slice()].concat().into_iter().any(|ty| pointee(ctx, ty).is_some())
    {
        let pointer = cv.types.pointer;
        let address = AddressOf::emit(cv, pointer, symbol);
        return build::call_indirect(cv, address, result, arguments);
    }
    build::call(cv, symbol, result, arguments)
}

/// Allocates `size` bytes on the heap.
pub fn call_malloc(cv: &mut ToLlvm<'_, '_>, size: Value) -> Value {
    let name = if cv.types.options.generic_functions { "_mlir_memref_to_llvm_alloc" } else { "malloc" };
    let call = call_external(cv, name, Some(cv.types.pointer), &[size]);
    cv.result(call.0, 0)
}

/// Frees what [`call_malloc`] has allocated.
pub fn call_free(cv: &mut ToLlvm<'_, '_>, pointer: Value) -> Call {
    let name = if cv.types.options.generic_functions { "_mlir_memref_to_llvm_free" } else { "free" };
    call_external(cv, name, None, &[pointer])
}
