//! What the host asks of the device, apart from launches. With `async` an op only starts, and gives a token.

use smallvec::SmallVec;
use terrace_ir::OperandRef;
use terrace_ir::decl::prelude::*;

use super::DIALECT;
use crate::memref::verify_sizes_and_symbols;
use crate::shaped::{verify_elements_match, verify_shapes_compatible};

types! {
    /// Stands for work on the device that may not have finished.
    Token = "gpu.async.token" { format: "" }
}

ops! {
    /// Waits for the tokens. With `async` it gives one token for all of them instead.
    Wait = "gpu.wait" {
        operands: { dependencies* = token() },
        results: { token?: TOKEN },
        format: "%ASYNC(token, dependencies)%attrs",
    }

    /// Allocates a buffer on the device, or with `host_shared` one that the host can use too.
    Alloc = "gpu.alloc" {
        operands: { dependencies* = token(), dynamicSizes* = Type::INDEX, symbolOperands* = Type::INDEX },
        results: { memref: MEMREF, token?: TOKEN },
        attrs: { hostShared: Flag },
        format: "%ASYNC(token, dependencies){ host_shared$hostShared} ($dynamicSizes){[$symbolOperands]}%attrs : %type(memref)",
        verify: verify_alloc,
        result_name: name_allocated,
    }

    /// Frees a buffer that `gpu.alloc` made.
    Dealloc = "gpu.dealloc" {
        operands: { dependencies* = token(), memref: MEMREF },
        results: { token?: TOKEN },
        format: "%ASYNC(token, dependencies) $memref%attrs : %type(memref)",
    }

    /// Copies a buffer. Either may be on the host or on the device.
    Memcpy = "gpu.memcpy" {
        operands: { dependencies* = token(), dst: MEMREF, src: MEMREF },
        results: { token?: TOKEN },
        format: "%ASYNC(token, dependencies) $dst, $src : %type(dst), %type(src)%attrs",
        verify: verify_memcpy,
    }

    /// Fills a buffer on the device with one value.
    Memset = "gpu.memset" {
        operands: { dependencies* = token(), dst: MEMREF, value: ANY },
        results: { token?: TOKEN },
        format: "%ASYNC(token, dependencies) $dst, $value : %type(dst), %type(value)%attrs",
        verify: verify_memset,
    }
}

pub(super) fn token(ctx: &Context) -> Type {
    Token::get(ctx)
}

pub(super) const TOKEN: TypeConstraint =
    TypeConstraint::new("'!gpu.async.token'", |ctx, ty| Token::cast(ctx, ty).is_some());

/// The token that an op gives, if it is `async`.
pub fn async_token(ctx: &Context, body: &Body, op: Op) -> Option<Value> {
    body.results(op).next_back().filter(|&last| body.type_of(last) == token(ctx))
}

/// Reads `async [%a, %b]`, of which either part may be missing.
pub(super) fn parse_async(p: &mut Parser<'_>) -> Result<(Option<Type>, SmallVec<[OperandRef; 4]>)> {
    let token = p.eat("async").then(|| token(p.ctx));
    Ok((token, if p.at("[") { p.operand_list("[", "]")? } else { SmallVec::new() }))
}

pub(super) fn print_async(p: &mut Printer<'_>, body: &Body, op: Op) {
    let (is_async, dependencies) = (async_token(p.ctx, body, op).is_some(), body.operand_group(op, 0));
    p.write(if is_async { " async" } else { " " });
    if !dependencies.is_empty() {
        p.list(if is_async { " [" } else { "[" }, dependencies.iter().copied(), "]", Printer::value);
    }
}

const ASYNC: Directive = Directive {
    parse: |p, fields, members| {
        let (token, dependencies) = parse_async(p)?;
        token.into_iter().for_each(|token| fields.add_type(members[0], token));
        dependencies.into_iter().for_each(|dependency| fields.add_operand(members[1], dependency));
        Ok(())
    },
    print: |p, body, op, _| print_async(p, body, op),
};

fn verify_alloc(ctx: &Context, body: &Body, op: Alloc) -> Result<()> {
    verify_sizes_and_symbols(ctx, body, op.0, op.dynamic_sizes(body), op.symbol_operands(body))
}

fn name_allocated(_: &Context, _: &Body, _: Op, index: usize, name: &mut String) {
    name.push_str(["memref", "asyncToken"][index]);
}

fn verify_memcpy(ctx: &Context, body: &Body, op: Memcpy) -> Result<()> {
    let buffers = [op.src(body), op.dst(body)];
    verify_elements_match(ctx, body, op.0, buffers)?;
    verify_shapes_compatible(ctx, body, op.0, buffers)
}

fn verify_memset(ctx: &Context, body: &Body, op: Memset) -> Result<()> {
    let (wanted, found) = (body.type_of(op.dst(body)).element_or_self(ctx), body.type_of(op.value(body)));
    ensure!(found == wanted, body, op, "needs a value of '{}', not '{}'", wanted.display(ctx), found.display(ctx));
    Ok(())
}
