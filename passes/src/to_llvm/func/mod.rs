//! `--convert-func-to-llvm`: functions, calls and returns, with MLIR's calling conventions.
//!
//! A memref argument is passed as the fields of its descriptor, or with bare pointers as its aligned pointer. Several
//! results are returned as one struct.

mod by_pointer;
mod c_interface;
mod definition;

pub(super) use by_pointer::adapt_external_functions;
use terrace_dialect_llvm::{self as llvm, build};
use terrace_dialects::func;
use terrace_ir::{Attr, Builder, Name, Op, Type, TypeKind, Value};

use super::types::packed_type;
use super::{Descriptor, INDEX_BITWIDTH, LlvmConversions, ToLlvm, UnrankedDescriptor, llvm_pass};
use crate::{Converted, Failure, OptionDef, OptionKind, PassDef, Values, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-func-to-llvm",
    doc: "Converts functions, calls and returns to the LLVM dialect",
    options: &[
        INDEX_BITWIDTH,
        OptionDef::new(
            "use-bare-ptr-memref-call-conv",
            OptionKind::Bool(false),
            "Pass static memrefs as plain pointers",
        ),
    ],
    create: |options, registry| llvm_pass(options, registry, &[add_conversions]),
};

pub(crate) const REQUEST_C_WRAPPERS: PassDef = PassDef {
    name: "llvm-request-c-wrappers",
    doc: "Marks every function, so that it gets a _mlir_ciface_ wrapper when it is converted",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            if body.is::<func::Func>(body.root()) {
                body.set_attr(cx.ctx, body.root(), c_interface::MARKER, Some(Attr::UNIT));
            }
            Ok(())
        })
    },
};

/// On a function: it takes bare pointers, whatever the pass's option says.
const BARE_POINTERS: &str = "llvm.bareptr";

/// On a function: it takes more arguments than it names.
const VARIADIC: &str = "func.varargs";

pub(crate) fn add_conversions(conversions: &mut LlvmConversions) {
    conversions.add(definition::convert);
    conversions.add(convert_return);
    conversions.add(convert_constant);
    conversions.add(|cv, op: func::Call| convert_call(cv, op.0, Some(op.callee(cv.ctx, cv))));
    conversions.add(|cv, op: func::CallIndirect| convert_call(cv, op.0, None));
}

fn has_bare_pointers(cv: &ToLlvm<'_, '_>) -> bool {
    cv.types.options.bare_pointers || cv.attr(cv.ctx, cv.root(), BARE_POINTERS).is_some()
}

/// The parameters that a converted argument of the original type `ty` is passed as.
pub(super) fn unpack(b: &mut Builder<'_>, ty: Type, converted: Values, bare: bool) -> Values {
    match ty.kind(b.ctx) {
        TypeKind::MemRef(_) if bare => Values::from_slice(&[Descriptor(converted[0]).aligned(b)]),
        TypeKind::MemRef(memref) => Descriptor(converted[0]).unpack(b, memref.rank()),
        TypeKind::UnrankedMemRef { .. } => {
            let descriptor = UnrankedDescriptor(converted[0]);
            Values::from_slice(&[descriptor.rank(b), descriptor.ranked(b)])
        }
        _ => converted,
    }
}

/// The reverse of [`unpack`].
fn pack(cv: &mut ToLlvm<'_, '_>, ty: Type, parameters: &[Value], bare: bool) -> Converted<Values> {
    if !ty.is_memref(cv.ctx) {
        return Ok(parameters.into());
    }
    let converted = cv.convert_type(ty)?;
    Ok(Values::from_slice(&[match ty.as_memref(cv.ctx) {
        Some(_) if bare => Descriptor::of_static(cv, ty, parameters[0], parameters[0])?.0,
        Some(_) => Descriptor::pack(cv, converted, parameters).0,
        None => UnrankedDescriptor::pack(cv, converted, parameters[0], parameters[1]).0,
    }]))
}

fn is_unranked(cv: &ToLlvm<'_, '_>, ty: Type) -> bool {
    matches!(ty.kind(cv.ctx), TypeKind::UnrankedMemRef { .. })
}

fn convert_return(cv: &mut ToLlvm<'_, '_>, op: func::Return) -> Converted {
    // A function that could not be converted keeps its returns.
    if !cv.is::<llvm::Func>(cv.root()) {
        return Err(Failure::NoMatch);
    }
    let (bare, mut returned) = (has_bare_pointers(cv), Values::new());
    for operand in Values::from_slice(op.operands(cv)) {
        let (ty, converted) = (cv.type_of(operand), cv.expand(operand)?);
        if is_unranked(cv, ty) {
            returned.push(UnrankedDescriptor(converted[0]).copy_to_heap(cv, ty).0);
        } else if bare && ty.is_memref(cv.ctx) {
            // The caller must be able to free it.
            returned.push(Descriptor(converted[0]).allocated(cv));
        } else {
            returned.extend(converted);
        }
    }
    let result = if returned.len() > 1 { Some(build::pack(cv, &returned)) } else { returned.pop() };
    let mut state = llvm::Return::state(cv, result);
    state.discardable = cv.discardable(op.0);
    cv.replace_with(op, state);
    Ok(())
}

fn convert_constant(cv: &mut ToLlvm<'_, '_>, op: func::Constant) -> Converted {
    let ty = cv.converted_type_of(op.result(cv))?;
    let mut state = llvm::AddressOf::state(cv, ty, op.value(cv.ctx, cv));
    state.discardable = cv.discardable(op.0);
    cv.replace_with(op, state);
    Ok(())
}

/// With no `callee`, the first operand is the function.
fn convert_call(cv: &mut ToLlvm<'_, '_>, op: Op, callee: Option<Name>) -> Converted {
    let (ctx, types) = (cv.ctx, cv.types);
    let definition = cv.cx.symbols().and_then(|symbols| Some((symbols.body(), symbols.get(callee?)?)));
    let attr_of_callee = |name| definition.and_then(|(module, function)| module.attr(ctx, function, name));
    let bare = types.options.bare_pointers || attr_of_callee(BARE_POINTERS).is_some();
    let (operands, results) = (Values::from_slice(cv.operands(op)), cv.result_types(op));
    let returned = types.returned(ctx, &results, bare).ok_or(Failure::NoMatch)?;
    if bare && operands.iter().any(|&operand| types.parameters(ctx, cv.type_of(operand), true).is_none()) {
        return Err(Failure::NoMatch);
    }
    let converted = operands.iter().map(|&operand| cv.expand(operand)).collect::<Converted<Vec<_>>>()?;
    let mut arguments = Vec::new();
    for (&operand, converted) in operands.iter().zip(converted) {
        let ty = cv.type_of(operand);
        arguments.extend(unpack(cv, ty, converted, bare));
    }
    let result = packed_type(ctx, &returned);
    let call = match callee {
        Some(name) => build::call(cv, name, result, &arguments),
        None => build::call_indirect(cv, arguments[0], result, &arguments[1..]),
    };
    if attr_of_callee(VARIADIC) == Some(Attr::TRUE) {
        let ty = llvm::FuncType(llvm::FuncType::of(ctx, result, &cv.types_of(&arguments)));
        call.set_var_callee_type(ctx, cv, Some(variadic(ctx, ty)));
    }
    for &(name, value) in cv.discardable_entries(ctx, op) {
        cv.set_attr(ctx, call.0, name.as_str(ctx), Some(value));
    }
    let no_inline = cv.attr(ctx, op, "no_inline").is_some();
    call.set_no_inline(ctx, cv, no_inline);
    receive_results(cv, op, call, returned.len(), bare)
}

fn variadic(ctx: &terrace_ir::Context, ty: llvm::FuncType) -> llvm::FuncType {
    llvm::FuncType(llvm::FuncType::get(ctx, ty.result(ctx), ty.params(ctx), true))
}

/// Replaces `op` by the `count` values that `call` returns.
fn receive_results(cv: &mut ToLlvm<'_, '_>, op: Op, call: llvm::Call, count: usize, bare: bool) -> Converted {
    let mut values: Values = cv.results(call.0).collect();
    if count > 1 {
        let packed = values[0];
        values = (0..count as i64).map(|index| build::extract_value(cv, packed, &[index])).collect();
    }
    let (mut rest, mut replacements) = (&values[..], Vec::new());
    for ty in cv.result_types(op) {
        let own;
        (own, rest) = rest.split_at(cv.expand_type(ty)?.len());
        replacements.push(if is_unranked(cv, ty) {
            Values::from_slice(&[UnrankedDescriptor(own[0]).move_to_stack(cv, ty).0])
        } else if bare {
            pack(cv, ty, own, true)?
        } else {
            own.into()
        });
    }
    cv.replace_expanded(op, replacements.iter().map(|values| &values[..]));
    Ok(())
}
