//! Launching tasks and waiting for them.

use terrace_ir::Argument;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{self, Callee};

use super::{DIALECT, GroupType, TOKEN_OR_VALUE, TokenType, VALUE, payload};
use crate::func::{self, parse_func, print_func, signature_of, verify_func};
use crate::scf::verify::match_types;

ops! {
    /// Runs its region as a task, once its operands are ready. If one of them has failed, so do all its results.
    Execute = "async.execute" {
        operands: { dependencies* = TokenType::get(), values*: TOKEN_OR_VALUE },
        results: { token = TokenType::get(), results*: VALUE },
        regions: { body },
        traits: [SINGLE_BLOCK, ALLOCATION_SCOPE],
        parse: parse_execute,
        print: print_execute,
        verify_regions: verify_execute,
        result_name: name_result,
    }

    /// Ends a task, and gives its results their contents.
    Yield = "async.yield" {
        operands: { values*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [Execute],
        format: "{ $values : %type(values)}%attrs",
    }

    /// Waits for a token, or for a value and gives what it carries.
    Await = "async.await" {
        operands: { operand: TOKEN_OR_VALUE },
        results: { result?: ANY },
        format: " $operand : %AWAITED(operand, result)%attrs",
        verify: verify_await,
    }

    /// A group that waits for this many tokens.
    CreateGroup = "async.create_group" {
        operands: { size = Type::INDEX },
        results: { result = GroupType::get() },
        effects: [Allocate(result)],
        format: " $size : %type(result)%attrs",
    }

    /// Adds a token or a value to a group, and gives the number of those before it.
    AddToGroup = "async.add_to_group" {
        operands: { operand: TOKEN_OR_VALUE, group = GroupType::get() },
        results: { rank = Type::INDEX },
        format: " $operand, $group : %type(operand)%attrs",
    }

    /// Waits for a group.
    AwaitAll = "async.await_all" { operands: { group = GroupType::get() }, format: " $group%attrs" }

    /// A function that returns to its caller at its first await. Its results are async values, after an optional token.
    Func = "async.func" {
        attrs: {
            sym_name: SymbolName,
            function_type: FunctionTypeAttr,
            sym_visibility?: StrAttr,
            arg_attrs?: ArrayOf<DictAttr>,
            res_attrs?: ArrayOf<DictAttr>,
        },
        regions: { body },
        traits: [ISOLATED, SYMBOL, ALLOCATION_SCOPE, AFFINE_SCOPE],
        interfaces: [interfaces::Function { signature: |ctx, body, op| func::Func(op).signature(ctx, body) }],
        default_dialect: "async",
        parse: parse_func,
        print: print_func,
        verify: [verify_func, verify_results],
    }

    /// Ends an `async.func`, and gives its values their contents.
    Return = "async.return" {
        operands: { values*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [Func],
        format: "%attrs{ $values : %type(values)}",
        verify: verify_return,
    }

    /// Calls an `async.func`.
    Call = "async.call" {
        operands: { operands*: ANY },
        results: { results*: TOKEN_OR_VALUE },
        attrs: { callee: FlatSymbolRef, arg_attrs?: ArrayOf<DictAttr>, res_attrs?: ArrayOf<DictAttr> },
        interfaces: [interfaces::Call {
            callee: |ctx, body, op| Callee::Symbol(ctx.symbol_ref(Call(op).callee(ctx, body))),
            arguments: |_, body, op| 0..body.operands(op).len(),
        }],
        format: " $callee($operands)%attrs : %fn_type(operands -> results)",
        verify_symbols: verify_call,
    }
}

/// The operand's type, which gives that of the result.
const AWAITED: Directive = Directive {
    parse: |p, fields, members| {
        let ty = p.ty()?;
        fields.add_type(members[0], ty);
        payload(p.ctx, ty).into_iter().for_each(|carried| fields.add_type(members[1], carried));
        Ok(())
    },
    print: |p, body, op, _| p.ty(body.type_of(Await(op).operand(body))),
};

fn name_result(_: &Context, _: &Body, _: Op, index: usize, name: &mut String) {
    name.push_str(["token", "bodyResults"].get(index).copied().unwrap_or_default());
}

fn parse_execute(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let token = TokenType::get(p.ctx);
    let dependencies = if p.at("[") { p.operand_list("[", "]")? } else { Default::default() };
    state.add_operands(&p.resolve_each(&dependencies, token)?);
    let unwrapped = |p: &mut Parser<'_>| {
        let operand = p.operand()?;
        p.expect("as")?;
        let (name, position, ty) = (p.value_name()?, p.position(), p.colon_type()?);
        let carried = payload(p.ctx, ty).ok_or_else(|| p.error_at(position, "expected the type of an async value"))?;
        Ok((p.resolve(operand, ty)?, Argument::new(name, carried)))
    };
    let values = if p.at("(") { p.list("(", ")", unwrapped)? } else { Default::default() };
    let (values, arguments): (Vec<_>, Vec<_>) = values.into_iter().unzip();
    state.add_operands(&values);
    state.result_types.extend([token].into_iter().chain(p.optional_arrow_types()?));
    p.keyword_attr_dict(state)?;
    p.region(state, &arguments).map(drop)
}

fn print_execute(p: &mut Printer<'_>, body: &Body, op: Execute) {
    if !op.dependencies(body).is_empty() {
        p.list(" [", op.dependencies(body), "]", |p, &token| p.value(token));
    }
    if !op.values(body).is_empty() {
        let arguments = crate::scf::arguments(body, op.body(body));
        p.list(" (", op.values(body).iter().zip(arguments), ")", |p, (&value, &argument)| {
            p.value(value);
            p.write(" as ");
            p.value(argument);
            p.write(": ");
            p.ty(body.type_of(value));
        });
    }
    p.optional_arrow_types(&body.result_types(op.0)[1..]);
    p.keyword_attr_dict(body, op, &[]);
    p.write(" ");
    p.region(body, op.body(body), RegionStyle::NO_ARGUMENTS);
}

/// What the async values among these types carry.
fn payloads(ctx: &Context, types: &[Type]) -> Vec<Type> {
    types.iter().filter_map(|&ty| payload(ctx, ty)).collect()
}

fn verify_execute(ctx: &Context, body: &Body, op: Execute) -> Result<()> {
    let block = body.entry_block(op.body(body));
    let end = block.and_then(|block| body.cast::<Yield>(body.last_op(block)?));
    let (block, end) = block.zip(end).ok_or_else(|| body.error(op, "needs its region to end with 'async.yield'"))?;
    let taken = payloads(ctx, &body.types_of(op.values(body)));
    ensure!(taken.len() == op.values(body).len(), body, op, "has a token among its values; it is a dependency");
    match_types(ctx, body, op.0, ("its region's arguments", body.arguments(block)), ("its operands", &taken))?;
    let given = payloads(ctx, &body.result_types(op.0));
    match_types(ctx, body, op.0, ("the yielded values", end.values(body)), ("its results", &given))
}

fn verify_await(ctx: &Context, body: &Body, op: Await) -> Result<()> {
    let (results, carried) = (Vec::from_iter(op.result(body)), payloads(ctx, &[body.type_of(op.operand(body))]));
    match_types(ctx, body, op.0, ("its results", &results), ("its operand", &carried))
}

fn verify_results(ctx: &Context, body: &Body, op: Func) -> Result<()> {
    let (_, results) = signature_of(ctx, op.function_type(ctx, body));
    let values = results.strip_prefix(&[TokenType::get(ctx)]).unwrap_or(results);
    ensure!(
        !results.is_empty() && payloads(ctx, values).len() == values.len(),
        body,
        op,
        "needs to return a token, async values, or a token and then async values, not {}",
        Type::display_list(ctx, results)
    );
    Ok(())
}

fn verify_return(ctx: &Context, body: &Body, op: Return) -> Result<()> {
    let Some(function) = body.parent_op(op.0).map(Func) else { return Ok(()) };
    let carried = payloads(ctx, signature_of(ctx, function.function_type(ctx, body)).1);
    match_types(ctx, body, op.0, ("its operands", op.values(body)), ("its function's results", &carried))
}

fn verify_call(ctx: &Context, body: &Body, op: Call, symbols: &Symbols<'_>) -> Result<()> {
    func::verify_call_of::<Func>(ctx, body, op.0, op.callee(ctx, body), symbols)
}
