//! The `func` dialect: functions and calls.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{self, CallSite, Callable, Callee, Signature, StackUse};
use terrace_ir::{FunctionType, InsertPoint, function};

use crate::{cf, memref};

/// The `func` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    materialize_constant: Some(|b, value, ty| {
        let name = value.as_symbol(b.ctx).filter(|_| ty.as_function(b.ctx).is_some())?;
        Some(Constant::emit(b, ty, name))
    }),
    ..Dialect::inlinable("func")
};

ops! {
    /// A function, or the declaration of one if it has no body.
    Func = "func.func" {
        attrs: {
            sym_name: SymbolName,
            function_type: FunctionTypeAttr,
            sym_visibility?: StrAttr,
            arg_attrs?: ArrayOf<DictAttr>,
            res_attrs?: ArrayOf<DictAttr>,
            no_inline: Flag,
        },
        regions: { body },
        traits: [ISOLATED, SYMBOL, ALLOCATION_SCOPE, AFFINE_SCOPE],
        interfaces: [CALLABLE, interfaces::Function { signature: |ctx, body, op| Func(op).signature(ctx, body) }],
        default_dialect: "func",
        parse: parse_func,
        print: print_func,
        verify: verify_func,
    }

    /// Returns from a function.
    Return = "func.return" {
        operands: { operands*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [Func],
        format: "%attrs{ $operands : %type(operands)}",
        verify: verify_return,
    }

    /// Calls a function by name.
    Call = "func.call" {
        operands: { operands*: ANY },
        results: { results*: ANY },
        attrs: { callee: FlatSymbolRef, arg_attrs?: ArrayOf<DictAttr>, res_attrs?: ArrayOf<DictAttr>, no_inline: Flag },
        interfaces: [StackUse::FOR_UNRANKED_RESULTS, interfaces::Call {
            callee: |ctx, body, op| Callee::Symbol(ctx.symbol_ref(Call(op).callee(ctx, body))),
            arguments: |_, body, op| 0..body.operands(op).len(),
        }],
        format: " $callee($operands)%attrs : %fn_type(operands -> results)",
        verify_symbols: verify_call,
    }

    /// Calls a function value.
    CallIndirect = "func.call_indirect" {
        operands: { callee: FUNCTION, operands*: ANY },
        results: { results*: ANY },
        attrs: { arg_attrs?: ArrayOf<DictAttr>, res_attrs?: ArrayOf<DictAttr> },
        interfaces: [StackUse::FOR_UNRANKED_RESULTS, interfaces::Call {
            callee: |_, body, op| Callee::Value(CallIndirect(op).callee(body)),
            arguments: |_, body, op| 1..body.operands(op).len(),
        }],
        format: " $callee($operands)%attrs : %CALLEE_TYPE(callee, operands, results)",
        verify: verify_call_indirect,
    }

    /// A function as a value.
    Constant = "func.constant" {
        results: { result: ANY },
        attrs: { value: FlatSymbolRef },
        traits: [CONSTANT, PURE],
        format: "%attrs $value : %type(result)",
        verify_symbols: verify_constant,
        result_name: "f",
    }
}

const CALLABLE: Callable = Callable {
    is_final: |ctx, function| function.attr(ctx, function.root(), "llvm.linkage").is_none(),
    // It may mark a coroutine, or forbid inlining in LLVM's words.
    allows: |ctx, function, _| function.attr(ctx, function.root(), "passthrough").is_none(),
    allows_at: |ctx, caller, site| {
        let is_one_block = site.callee.single_block(Func(site.callee.root()).body(site.callee)).is_some();
        // A scope has one block, and would free the description of an unranked result.
        !needs_scope(site) || (is_one_block && !(StackUse::FOR_UNRANKED_RESULTS.applies)(ctx, caller, site.call))
    },
    branch: Some(|b, target, values| _ = cf::Br::build(b, values, target)),
    prepare: |b, site| {
        if needs_scope(site) {
            enclose_in_scope(b, site.call);
        }
    },
    ..Callable::PLAIN
};

/// Whether the stack would grow each time that the inlined body runs.
fn needs_scope(site: &CallSite<'_>) -> bool {
    site.may_repeat && site.callee_uses_stack
}

fn enclose_in_scope(b: &mut Builder<'_>, call: Op) {
    let types = b.result_types(call);
    let scope = memref::AllocaScope::build(b, &types);
    let results: Vec<_> = b.results(call).collect();
    results.iter().zip(b.results(scope.0)).for_each(|(&old, new)| b.replace_all_uses(old, new));
    let end = b.with_new_block(scope.body_region(b), &[], |b, _| memref::AllocaScopeReturn::build(b, &results));
    b.insert(call, InsertPoint::Before(end.0));
}

pub(crate) fn signature_of(ctx: &Context, ty: Type) -> Signature<'_> {
    ty.as_function(ctx).map_or((&[], &[]), |FunctionType { inputs, results }| (inputs, results))
}

impl Func {
    /// The types of its arguments and of its results.
    pub fn signature<'c>(self, ctx: &'c Context, body: &Body) -> Signature<'c> {
        signature_of(ctx, self.function_type(ctx, body))
    }

    /// Builds a function whose entry block `fill` fills in, given its arguments.
    pub fn define(b: &mut Builder<'_>, name: &str, ty: Type, fill: impl FnOnce(&mut Builder<'_>, &[Value])) -> Self {
        let function = Self::build(b, b.ctx.name(name), ty);
        b.inside(function, |b| b.with_new_block(Self(b.root()).body(b), signature_of(b.ctx, ty).0, fill));
        function
    }

    /// Builds the private declaration of a function that is defined elsewhere.
    pub fn declare(b: &mut Builder<'_>, name: &str, ty: Type) -> Self {
        let function = Self::build(b, b.ctx.name(name), ty);
        let ctx = b.ctx;
        function.set_sym_visibility(ctx, b, Some(ctx.name("private")));
        function
    }
}

pub(crate) fn parse_func(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let ctx = p.ctx;
    if let Some(visibility) = ["private", "public", "nested"].into_iter().find(|word| p.eat(word)) {
        state.set_attr(ctx, "sym_visibility", ctx.string(visibility));
    }
    state.set_attr(ctx, "sym_name", p.symbol_name()?.into());
    let signature = function::parse_signature(p, state, false)?;
    state.set_attr(ctx, "function_type", ctx.type_attr(ctx.function_type(&signature.inputs, &signature.results)));
    let (dictionary, visibility) = (p.position(), state.attr(ctx, "sym_visibility"));
    p.keyword_attr_dict(state)?;
    if state.attr(ctx, "sym_visibility") != visibility {
        return Err(
            p.error_at(dictionary, "a function's visibility stands before its name, as in 'func.func private @f'")
        );
    }
    function::parse_body(p, state, &signature)
}

/// Prints a `func.func`, or another op whose first three attributes are the same.
pub(crate) fn print_func(p: &mut Printer<'_>, body: &Body, op: Op) {
    let op = Func(op);
    let ctx = p.ctx;
    p.write(" ");
    if let Some(visibility) = op.sym_visibility(ctx, body) {
        write!(p, "{} ", visibility.as_str(ctx));
    }
    p.symbol_name(op.sym_name(ctx, body));
    function::print_signature(p, body, op.0, op.signature(ctx, body), false);
    p.keyword_attr_dict(body, op, &["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"]);
    function::print_body(p, body, op.0);
}

/// The type of a function value, which also gives those of the call's arguments and results.
const CALLEE_TYPE: Directive = Directive {
    parse: |p, fields, members| {
        let (inputs, results) = p.signature_or_alias()?;
        fields.add_type(members[0], p.ctx.function_type(&inputs, &results));
        inputs.into_iter().for_each(|ty| fields.add_type(members[1], ty));
        results.into_iter().for_each(|ty| fields.add_type(members[2], ty));
        Ok(())
    },
    print: |p, body, op, _| p.ty(body.type_of(CallIndirect(op).callee(body))),
};

pub(crate) fn verify_func(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let op = Func(op);
    let is_public = op.sym_visibility(ctx, body).is_none_or(|visibility| visibility.as_str(ctx) == "public");
    if is_public && function::is_declaration(body, op.0) {
        return Err(body
            .error(op, "has no body, so it cannot be public")
            .with_help(format!("write '{} private'", body.name(ctx, op.0))));
    }
    Ok(())
}

fn verify_return(ctx: &Context, body: &Body, op: Return) -> Result<()> {
    let Some(function) = body.parent_op(op.0).map(Func) else { return Ok(()) };
    verify_returned(ctx, body, op.0, function.signature(ctx, body).1)
}

/// Checks the operands of a return against its function's results.
pub(crate) fn verify_returned(ctx: &Context, body: &Body, op: Op, wanted: &[Type]) -> Result<()> {
    let found = body.types_of(body.operands(op));
    let [found_text, wanted_text] = [&found[..], wanted].map(|types| move || Type::display_list(ctx, types));
    ensure!(*found == *wanted, body, op, "returns {}, but its function's results are {}", found_text(), wanted_text());
    Ok(())
}

/// The type of the function, an `F`, that `user` refers to, and the place of its definition.
fn referenced<F: OpType>(
    ctx: &Context,
    body: &Body,
    user: Op,
    name: Name,
    symbols: &Symbols<'_>,
) -> Result<(Type, Loc)> {
    let (module, text) = (symbols.body(), name.as_str(ctx));
    let Some(symbol) = symbols.get(name) else {
        let error = body.error(user, format!("refers to '@{text}', which is not defined"));
        return Err(error.with_suggestion(text, symbols.names()));
    };
    ensure!(module.is::<F>(symbol), body, user, "refers to '@{text}', which is not a '{}'", F::def().name);
    Ok((Func(symbol).function_type(ctx, module), module.loc(symbol)))
}

fn check_call(ctx: &Context, body: &Body, op: Op, arguments: &[Value], callee: Type) -> Result<()> {
    let (inputs, results) = (body.types_of(arguments), body.result_types(op));
    let used = || ctx.function_type(&inputs, &results).display(ctx);
    let fits = signature_of(ctx, callee) == (&inputs, &results);
    ensure!(fits, body, op, "has the type '{}', but its callee has '{}'", used(), callee.display(ctx));
    Ok(())
}

fn verify_call(ctx: &Context, body: &Body, op: Call, symbols: &Symbols<'_>) -> Result<()> {
    verify_call_of::<Func>(ctx, body, op.0, op.callee(ctx, body), symbols)
}

/// Checks a call of an `F`, which declares its attributes as `func.func` does.
pub(crate) fn verify_call_of<F: OpType>(
    ctx: &Context,
    body: &Body,
    op: Op,
    callee: Name,
    symbols: &Symbols<'_>,
) -> Result<()> {
    let (ty, defined_at) = referenced::<F>(ctx, body, op, callee, symbols)?;
    check_call(ctx, body, op, body.operands(op), ty).map_err(|error| error.with_note(defined_at, "the callee is here"))
}

fn verify_call_indirect(ctx: &Context, body: &Body, op: CallIndirect) -> Result<()> {
    check_call(ctx, body, op.0, op.operands(body), body.type_of(op.callee(body)))
}

fn verify_constant(ctx: &Context, body: &Body, op: Constant, symbols: &Symbols<'_>) -> Result<()> {
    let ((wanted, _), found) =
        (referenced::<Func>(ctx, body, op.0, op.value(ctx, body), symbols)?, body.type_of(op.result(body)));
    ensure!(
        found == wanted,
        body,
        op,
        "has the type '{}', but its function has '{}'",
        found.display(ctx),
        wanted.display(ctx)
    );
    Ok(())
}
