//! `_mlir_ciface_` functions, which C can call and define: they take memrefs as pointers to descriptors, and return a
//! struct through a pointer that comes first.

use terrace_dialect_llvm::{Func, FuncType, Linkage, Load, Return, Store, StructType, build};
use terrace_ir::{Body, Builder, Context, Name, OpState, Type, Value};

use super::by_pointer::is_by_pointer;
use super::definition::{Original, dictionary_array};
use super::{pack, unpack};
use crate::to_llvm::ToLlvm;
use crate::{Converted, Types, Values};

/// On a function: it has a C interface.
pub(super) const MARKER: &str = "llvm.emit_c_interface";

/// The C side of a converted function.
struct Interface {
    name: Name,
    ty: FuncType,
    /// What the function itself returns.
    result: Option<Type>,
    returns_through_pointer: bool,
    /// For each of the original inputs, the types that it is converted to.
    converted: Vec<Types>,
}

fn takes_pointer(ctx: &Context, ty: Type) -> bool {
    ty.is_memref(ctx) || is_by_pointer(ctx, ty)
}

/// Gives a defined function a wrapper for C callers, and a declared one a body that calls C's definition.
pub(super) fn add(cv: &mut ToLlvm<'_, '_>, function: Func, original: &Original<'_>) -> Converted {
    let (ctx, pointer) = (cv.ctx, cv.types.pointer);
    let own_type = function.function_type(ctx, cv);
    if own_type.is_variadic(ctx) {
        return Err(cv.error(function, "cannot have a C interface, since it is variadic").into());
    }
    let result = own_type.results(ctx).first().copied();
    let returns_through_pointer = result.is_some_and(|ty| StructType::cast(ctx, ty).is_some());
    let converted =
        original.inputs.iter().map(|&ty| cv.expand_type(ty).map(Types::from_slice)).collect::<Converted<Vec<_>>>()?;
    let mut params = Vec::from_iter(returns_through_pointer.then_some((pointer, None)));
    for ((input, types), (_, attrs)) in original.inputs.iter().zip(&converted).zip(&original.parameters) {
        params.extend(types.iter().map(|&ty| (if takes_pointer(ctx, *input) { pointer } else { ty }, *attrs)));
    }
    let (params, attrs): (Vec<_>, Vec<_>) = params.into_iter().unzip();
    let interface = Interface {
        name: ctx.name_from_bytes(&[b"_mlir_ciface_", function.sym_name(ctx, cv).as_bytes(ctx)].concat()),
        ty: FuncType(FuncType::of(ctx, result.filter(|_| !returns_through_pointer), &params)),
        result,
        returns_through_pointer,
        converted,
    };
    cv.loc = cv.loc(function);
    let mut state = Func::state(cv, interface.name, interface.ty);
    state.discardable = cv.discardable(function.0);
    let result_attrs = cv.attr(ctx, function.0, "res_attrs").filter(|_| !returns_through_pointer);
    let visibility = cv.attr(ctx, function.0, "sym_visibility");
    for (name, value) in
        [("arg_attrs", dictionary_array(ctx, &attrs)), ("res_attrs", result_attrs), ("sym_visibility", visibility)]
    {
        value.into_iter().for_each(|value| state.set_attr(ctx, name, value));
    }
    if cv.entry_block(function.body(cv)).is_some() {
        let callee = function.sym_name(ctx, cv);
        cv.cx.declare_next(interface.name, |b| define_wrapper(b, state, &interface, original, callee));
        return Ok(());
    }
    cv.cx.declare_next(interface.name, |b| _ = b.create(state));
    function.set_linkage(ctx, cv, Linkage::Private);
    call_into_c(cv, function, &interface, original)
}

fn define_wrapper(b: &mut Builder<'_>, state: OpState, interface: &Interface, original: &Original<'_>, callee: Name) {
    let (ctx, wrapper) = (b.ctx, b.create(state));
    let fill = |b: &mut Builder<'_>, parameters: &[Value]| {
        let (mut rest, mut arguments) = (&parameters[interface.returns_through_pointer.into()..], Vec::new());
        for (&input, types) in original.inputs.iter().zip(&interface.converted) {
            let mut own = Values::from_slice(rest.split_off(..types.len()).unwrap_or_default());
            if takes_pointer(ctx, input) {
                own[0] = Load::emit(b, types[0], own[0]);
            }
            arguments.extend(unpack(b, input, own, false));
        }
        let mut result = build::call(b, callee, interface.result, &arguments).result(b);
        if let Some(packed) = result.take_if(|_| interface.returns_through_pointer) {
            Store::build(b, packed, parameters[0]);
        }
        Return::build(b, result);
    };
    b.inside(wrapper, |b| b.with_new_block(root_region(b), interface.ty.params(ctx), fill));
}

fn root_region(body: &Body) -> terrace_ir::Region {
    Func(body.root()).body(body)
}

fn call_into_c(cv: &mut ToLlvm<'_, '_>, function: Func, interface: &Interface, original: &Original<'_>) -> Converted {
    let (ctx, loc, region) = (cv.ctx, cv.loc, root_region(cv));
    let params = function.function_type(ctx, cv).params(ctx);
    let entry = cv.append_block(region, params, loc);
    let parameters = cv.arguments(entry).to_vec();
    cv.move_to_end(entry);
    let stack_slot = |cv: &mut ToLlvm<'_, '_>, ty| {
        let types = cv.types;
        let one = build::index(cv, types.index, 1);
        build::alloca(cv, types.pointer, ty, one, None)
    };
    let packed = interface.result.filter(|_| interface.returns_through_pointer);
    let (mut rest, mut arguments) = (&parameters[..], Vec::from_iter(packed.map(|ty| stack_slot(cv, ty))));
    for (&input, (types, _)) in original.inputs.iter().zip(&original.parameters) {
        let mut own = pack(cv, input, rest.split_off(..types.len()).unwrap_or_default(), false)?;
        if takes_pointer(ctx, input) {
            let slot = stack_slot(cv, cv.type_of(own[0]));
            Store::build(cv, std::mem::replace(&mut own[0], slot), slot);
        }
        arguments.extend(own);
    }
    let call = build::call(cv, interface.name, interface.ty.results(ctx).first().copied(), &arguments);
    let result = packed.map(|ty| Load::emit(cv, ty, arguments[0])).or(call.result(cv));
    Return::build(cv, result);
    Ok(())
}
