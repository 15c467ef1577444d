//! Passes on the buffers that functions return.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::func::{self, Func};
use terrace_dialects::memref;
use terrace_ir::{Attr, Body, Builder, Context, Name, Op, OpState, Result, Type, Value, function};

use super::buffers;
use super::functions::returns;
use crate::OptionKind::Bool;
use crate::{OptionDef, Options, Pass, PassDef, Registry};

pub(crate) const DROP_EQUIVALENT: PassDef = PassDef {
    name: "drop-equivalent-buffer-results",
    doc: "Removes the results of private functions that are always one of their arguments",
    options: &[],
    create: |_, _| Box::new(|cx, module| drop_equivalent(cx.ctx, module)),
};

pub(crate) const TO_OUT_PARAMS: PassDef = PassDef {
    name: "buffer-results-to-out-params",
    doc: "Has callers allocate the memrefs that functions return, and pass them as arguments",
    options: &[
        OptionDef::new("add-result-attr", Bool(false), "Mark the new arguments with 'bufferize.result'"),
        OptionDef::new("hoist-static-allocs", Bool(false), "Use the argument instead of a buffer that is returned"),
        OptionDef::new("modify-public-functions", Bool(false), "Also change public functions"),
    ],
    create: create_out_params,
};

/// The module's functions whose signatures may change: those that are only ever called by name.
fn changeable(ctx: &Context, module: &Body, with_public: bool) -> Vec<Func> {
    let mut taken = FxHashSet::default();
    module.walk_deep(&mut |body, op| taken.extend(body.cast::<func::Constant>(op).map(|it| it.value(ctx, body))));
    let may_change = |function: &Func| {
        let is_public = function.sym_visibility(ctx, module).is_none_or(|word| word.as_str(ctx) == "public");
        (with_public || !is_public) && !taken.contains(&function.sym_name(ctx, module))
    };
    module.isolated_ops().into_iter().filter_map(|op| module.cast(op)).filter(may_change).collect()
}

/// Calls `rewrite` on each call of a function that has an entry in `changes`.
fn for_each_call<T>(
    ctx: &Context,
    body: &mut Body,
    changes: &FxHashMap<Name, T>,
    rewrite: fn(&mut Builder<'_>, Op, &T) -> Result<()>,
) -> Result<()> {
    let b = &mut Builder::new(ctx, body);
    for op in b.nested_ops(b.root()) {
        if b.inner(op).is_some() && !b.has_trait(op, terrace_ir::decl::Traits::SYMBOL_TABLE) {
            b.edit_inner(op, |inner| for_each_call(ctx, inner, changes, rewrite))?;
        } else if let Some(change) = b.cast::<func::Call>(op).and_then(|call| changes.get(&call.callee(ctx, b))) {
            b.move_before(op);
            rewrite(b, op, change)?;
        }
    }
    Ok(())
}

fn kept<T: Copy>(list: &[T], is_dropped: &[bool]) -> Vec<T> {
    terrace_dialects::slice::kept(list, is_dropped).into_vec()
}

/// Takes results out of the function at the body's root, and out of its returns.
fn drop_results(ctx: &Context, body: &mut Body, is_dropped: &[bool], new_inputs: &[Type]) {
    let function = Func(body.root());
    let (inputs, results) = function.signature(ctx, body);
    let ty = ctx.function_type(&[inputs, new_inputs].concat(), &kept(results, is_dropped));
    function.set_function_type(ctx, body, ty);
    let attrs = function.res_attrs(ctx, body).map(|attrs| kept(attrs, is_dropped));
    function.set_res_attrs(ctx, body, attrs.as_deref().filter(|attrs| !attrs.is_empty()));
    for op in returns(body) {
        let operands = kept(body.operands(op), is_dropped);
        body.set_operands(op, &operands);
    }
}

/// Replaces a call by one with more arguments, and without the results for which there are replacements.
fn shorten_call(b: &mut Builder<'_>, op: Op, arguments: &[Value], replacements: &[Option<Value>]) {
    let is_dropped: Vec<bool> = replacements.iter().map(Option::is_some).collect();
    let mut state = OpState { result_types: kept(&b.result_types(op), &is_dropped).into(), ..b.state_of(op) };
    state.operands.extend_from_slice(arguments);
    let call = b.create(state);
    let ctx = b.ctx;
    ["arg_attrs", "res_attrs"].into_iter().for_each(|name| b.set_attr(ctx, call, name, None));
    let mut results = b.results(call);
    let values: Vec<_> = replacements.iter().filter_map(|replacement| replacement.or_else(|| results.next())).collect();
    b.replace(op, &values);
}

fn drop_equivalent(ctx: &Context, module: &mut Body) -> Result<()> {
    let mut changes = FxHashMap::default();
    for function in changeable(ctx, module, false) {
        let arguments = module.edit_inner(function, |body| {
            let (returns, count) = (returns(body), Func(body.root()).signature(ctx, body).1.len());
            let arguments: Vec<_> = (0..count).map(|result| returned_argument(ctx, body, &returns, result)).collect();
            drop_results(ctx, body, &arguments.iter().map(Option::is_some).collect::<Vec<_>>(), &[]);
            arguments
        });
        changes.extend(arguments.iter().any(Option::is_some).then(|| (function.sym_name(ctx, module), arguments)));
    }
    for_each_call(ctx, module, &changes, |b, op, arguments| {
        let types = b.result_types(op);
        let replace = |(argument, ty): (&Option<usize>, Type)| {
            let passed = b.operand(op, (*argument)?);
            Some(memref::Cast::emit_if_needed(b, ty, passed))
        };
        let replacements: Vec<_> = arguments.iter().zip(types).map(replace).collect();
        shorten_call(b, op, &[], &replacements);
        Ok(())
    })
}

/// The number of the memref argument that every return gives as this result, cast or not.
fn returned_argument(ctx: &Context, body: &Body, returns: &[Op], result: usize) -> Option<usize> {
    let argument_of = |&op: &Op| {
        let (returned, uncast) =
            (body.operand(op, result), |&it: &Value| Some(body.defined_by::<memref::Cast>(it)?.source(body)));
        let source = std::iter::successors(Some(returned), uncast).take(body.op_capacity()).last()?;
        let (from, to) = (body.type_of(source), body.type_of(returned));
        let is_argument = body.defining_block(source) == body.entry_block(body.regions(body.root())[0]);
        body.argument_index(source)
            .filter(|_| is_argument && from.is_memref(ctx) && (from == to || memref::Cast::is_allowed(ctx, from, to)))
    };
    let first = argument_of(returns.first()?)?;
    returns.iter().all(|op| argument_of(op) == Some(first)).then_some(first)
}

fn create_out_params(options: &Options, _: &Registry) -> Pass {
    let [marks, hoists, with_public] =
        ["add-result-attr", "hoist-static-allocs", "modify-public-functions"].map(|name| options.bool(name));
    Box::new(move |cx, module| {
        let (ctx, mut changes) = (cx.ctx, FxHashMap::default());
        for function in changeable(ctx, module, with_public) {
            let (inner, root) = module.open(function.0);
            if !function::is_declaration(inner, root)
                && function.signature(ctx, module).1.iter().any(|ty| ty.is_memref(ctx))
            {
                module.edit_inner(function, |body| add_out_params(&mut Builder::new(ctx, body), marks, hoists));
                changes.insert(function.sym_name(ctx, module), ());
            }
        }
        for_each_call(ctx, module, &changes, |b, op, ()| allocate_results(b, op))
    })
}

fn add_out_params(b: &mut Builder<'_>, marks: bool, hoists: bool) {
    let (ctx, function) = (b.ctx, Func(b.root()));
    let ((inputs, results), returns) = (function.signature(ctx, b), returns(b));
    let is_moved: Vec<bool> = results.iter().map(|ty| ty.is_memref(ctx)).collect();
    let (entry, loc, none) =
        (b.entry_block(function.body(b)).expect("the function has a body"), b.loc(function), ctx.dictionary([]));
    let mut attrs = function.arg_attrs(ctx, b).map_or_else(|| vec![none; inputs.len()], <[Attr]>::to_vec);
    let mut types = Vec::new();
    for index in (0..results.len()).filter(|&index| is_moved[index]) {
        let (ty, own) = (results[index], function.res_attrs(ctx, b).map(|attrs| attrs[index]));
        let out = b.add_argument(entry, ty, loc);
        types.push(ty);
        attrs.push(ctx.with_entry(own, "bufferize.result", marks.then_some(Attr::UNIT)).unwrap_or(none));
        for &op in &returns {
            let returned = b.operand(op, index);
            let is_static =
                |alloc: &memref::Alloc| b.operands(alloc.0).is_empty() && b.parent_block(alloc.0) == Some(entry);
            match b.defined_by(returned).filter(is_static).filter(|_| hoists && returns.len() == 1) {
                Some(alloc) => b.replace(alloc, &[out]),
                None => {
                    b.move_before(op);
                    memref::Copy::build(b, returned, out);
                }
            }
        }
    }
    function.set_arg_attrs(ctx, b, Some(&attrs[..]).filter(|attrs| attrs.iter().any(|&it| it != none)));
    drop_results(ctx, b, &is_moved, &types);
}

fn allocate_results(b: &mut Builder<'_>, call: Op) -> Result<()> {
    let (ctx, mut replacements) = (b.ctx, Vec::new());
    for ty in b.result_types(call) {
        let plain = ty.is_memref(ctx).then(|| buffers::plain_type(ctx, ty, ty.memory_space(ctx)));
        if plain.is_some_and(|plain| plain.element_count(ctx).is_none() || !buffers::cast_is_safe(ctx, plain, ty)) {
            return Err(b.error(
                call,
                format!(
                    "cannot allocate its result '{}': that needs a static shape and no fixed layout",
                    ty.display(ctx)
                ),
            ));
        }
        replacements.push(plain.map(|plain| {
            let buffer = buffers::allocate(b, plain, &[], None);
            memref::Cast::emit_if_needed(b, ty, buffer)
        }));
    }
    shorten_call(b, call, &replacements.iter().flatten().copied().collect::<Vec<_>>(), &replacements);
    Ok(())
}
