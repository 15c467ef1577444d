//! Turning a `func.func` into an `llvm.func`, in place.

use terrace_dialect_llvm as llvm;
use terrace_dialects::func::Func;
use terrace_ir::decl::OpType;
use terrace_ir::{Attr, Block, Context, OpState, Type, function};

use super::{VARIADIC, c_interface, has_bare_pointers, pack, variadic};
use crate::to_llvm::{LlvmTypes, ToLlvm};
use crate::{Converted, Failure, Types, Values};

/// A function as it was before conversion.
pub(super) struct Original<'c> {
    pub inputs: &'c [Type],
    /// For each input, the parameters that it is passed as, and its converted attributes.
    pub parameters: Vec<(Types, Option<Attr>)>,
}

/// An `arg_attrs` or `res_attrs` of these dictionaries, unless there are none.
pub(super) fn dictionary_array(ctx: &Context, dictionaries: &[Option<Attr>]) -> Option<Attr> {
    let filled = || dictionaries.iter().map(|dictionary| dictionary.unwrap_or_else(|| ctx.dictionary([])));
    dictionaries.iter().any(Option::is_some).then(|| ctx.array(&filled().collect::<Vec<_>>()))
}

/// Attributes such as `llvm.byval` hold the type that a pointer points to.
fn convert_parameter_attrs(ctx: &Context, types: &LlvmTypes, dictionary: Attr) -> Attr {
    ctx.dictionary(dictionary.as_dictionary(ctx).unwrap_or_default().iter().map(|&(name, value)| {
        let ty = value.as_type(ctx).filter(|_| name.as_str(ctx).starts_with("llvm."));
        (name, ty.and_then(|ty| types.one(ctx, ty)).map_or(value, |ty| ctx.type_attr(ty)))
    }))
}

pub(super) fn convert(cv: &mut ToLlvm<'_, '_>, op: Func) -> Converted {
    let (ctx, types, bare) = (cv.ctx, cv.types, has_bare_pointers(cv));
    let (inputs, results) = op.signature(ctx, cv);
    let mut ty = types.signature(ctx, inputs, results, bare).ok_or(Failure::NoMatch)?;
    if cv.attr(ctx, op.0, VARIADIC) == Some(Attr::TRUE) {
        ty = variadic(ctx, ty);
    }
    let parameter = |(index, &input)| {
        let attrs = function::dictionary_at(ctx, cv, op.0, "arg_attrs", index);
        Some((types.parameters(ctx, input, bare)?, attrs.map(|attrs| convert_parameter_attrs(ctx, types, attrs))))
    };
    let original = Original {
        inputs,
        parameters: inputs.iter().enumerate().map(parameter).collect::<Option<_>>().ok_or(Failure::NoMatch)?,
    };
    let mut state = llvm::Func::state(cv, op.sym_name(ctx, cv), ty);
    copy_attributes(cv, op, &mut state)?;
    // What is said of an argument need not hold for each of its parts.
    let each =
        original.parameters.iter().flat_map(|(types, attrs)| types.iter().map(|_| attrs.filter(|_| types.len() == 1)));
    let result_attrs = function::dictionary_at(ctx, cv, op.0, "res_attrs", 0).filter(|_| results.len() == 1);
    for (name, dictionaries) in [("arg_attrs", each.collect()), ("res_attrs", vec![result_attrs])] {
        dictionary_array(ctx, &dictionaries).into_iter().for_each(|array| state.set_attr(ctx, name, array));
    }
    let entry = cv.entry_block(op.body(cv));
    cv.morph(op.0, &state);
    if let Some(entry) = entry {
        convert_entry_block(cv, entry, &original, bare)?;
    }
    if !bare && cv.attr(ctx, op.0, c_interface::MARKER).is_some() {
        c_interface::add(cv, llvm::Func(op.0), &original)?;
    }
    let linkage = llvm::Func(op.0).linkage(ctx, cv);
    if function::is_declaration(cv, op.0) && !matches!(linkage, llvm::Linkage::External | llvm::Linkage::ExternWeak) {
        let error = cv.error(op, format!("has no body, so it cannot have '{}' linkage", linkage.keyword()));
        return Err(error.with_help("a declaration is 'external' or 'extern_weak'").into());
    }
    Ok(())
}

/// `llvm.name` sets the attribute `name` of `llvm.func`, where it has one.
fn copy_attributes(cv: &ToLlvm<'_, '_>, op: Func, state: &mut OpState) -> Converted {
    let ctx = cv.ctx;
    for name in ["sym_visibility", "no_inline"] {
        cv.attr(ctx, op.0, name).into_iter().for_each(|value| state.set_attr(ctx, name, value));
    }
    for &(name, value) in cv.discardable_entries(ctx, op.0) {
        let written = name.as_str(ctx);
        match llvm::Func::def().attr_index(written.strip_prefix("llvm.").unwrap_or(written)) {
            _ if written == VARIADIC => {}
            _ if written == "llvm.readnone" => {
                let none = llvm::Access::None;
                state.set_attr(
                    ctx,
                    "memory_effects",
                    llvm::MemoryEffects::get(ctx, none, none, none, none, none, none),
                );
            }
            Some(index) => {
                let spec = state.def.attrs[index].spec;
                if !(spec.accepts)(ctx, value) {
                    return Err(cv.error(op, format!("needs '{written}' to be {}", spec.description)).into());
                }
                state.set_property(ctx, index, value);
            }
            None => state.set_attr(ctx, written, value),
        }
    }
    Ok(())
}

fn convert_entry_block(cv: &mut ToLlvm<'_, '_>, entry: Block, original: &Original<'_>, bare: bool) -> Converted {
    cv.move_to_start(entry);
    for ((old, loc), (types, _)) in cv.take_arguments(entry).into_iter().zip(&original.parameters) {
        cv.loc = loc;
        let parameters: Values = types.iter().map(|&ty| cv.add_argument(entry, ty, loc)).collect();
        if cv.has_uses(old) {
            let converted = pack(cv, cv.type_of(old), &parameters, bare)?;
            cv.replace_argument(entry, old, &converted);
        }
    }
    Ok(())
}
