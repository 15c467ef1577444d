//! The custom forms of loops and conditions.

use std::iter::repeat;

use terrace_ir::Argument;
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::prelude::*;

use super::control::Groups;
use super::syntax::{InlineMap, parse_inputs, print_inline, print_inputs};
use super::{For, If, Parallel};
use crate::arith::AtomicRMWKind;
use crate::scf::arguments;
use crate::scf::syntax::{
    add_inits, check_rank, parse_branches, parse_carried, print_assignments, print_body, print_branches,
    print_result_list, typed,
};

/// Reads the operands of a map or a set, as the op's next declared operand.
fn add_inputs(p: &mut Parser<'_>, state: &mut OpState, dims: u32, symbols: u32) -> Result<()> {
    let operands = parse_inputs(p, state, Some(dims))?;
    let found = operands.len() - dims as usize;
    if found != symbols as usize {
        let (name, wanted) = (state.def.name, plural(symbols as usize, "symbol"));
        bail!(state.loc, "'{name}' needs {wanted}, but is given {found} in square brackets");
    }
    state.add_operands(&p.resolve_each(&operands, Type::INDEX)?);
    Ok(())
}

/// Reads a constant, a value, or a map with its operands. `choice` must come before a map of several results.
fn parse_bound(p: &mut Parser<'_>, state: &mut OpState, choice: &str) -> Result<Attr> {
    let (has_choice, position) = (p.eat(choice), p.position());
    if p.at_operand() {
        let operand = p.operand()?;
        state.add_operands(&[p.resolve(operand, Type::INDEX)?]);
        return Ok(p.ctx.affine_map(AffineMap::new(0, 1, [AffineExpr::Symbol(0)])));
    }
    let attr = p.attr_of_type(Type::INDEX)?;
    if let Some(constant) = attr.as_i64(p.ctx) {
        state.add_operands(&[]);
        return Ok(p.ctx.affine_map(AffineMap::new(0, 0, [constant.into()])));
    }
    let Some(map) = attr.as_affine_map(p.ctx) else {
        return Err(p.error_at(position, "a bound must be an integer, a value or an affine map"));
    };
    add_inputs(p, state, map.dims, map.symbols)?;
    if map.results.len() > 1 && !has_choice {
        return Err(p.error_at(position, format!("this bound has several results, so it needs '{choice}' before it")));
    }
    Ok(attr)
}

fn print_bound(p: &mut Printer<'_>, map: &AffineMap, operands: &[Value], choice: &str) {
    match (&map.results[..], operands) {
        (&[AffineExpr::Constant(constant)], []) => p.integer(constant),
        ([AffineExpr::Symbol(_)], &[value]) => p.value(value),
        (results, _) => {
            p.write(if results.len() > 1 { choice } else { "" });
            p.attr(AffineMapAttr::encode(p.ctx, map));
            print_inputs(p, map.dims, operands);
        }
    }
}

pub(super) fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (name, loc) = (p.value_name()?, p.optional_loc()?);
    for (token, choice, name) in [("=", "max", "lowerBoundMap"), ("to", "min", "upperBoundMap")] {
        p.expect(token)?;
        let map = parse_bound(p, state, choice)?;
        state.set_attr(p.ctx, name, map);
    }
    let step = p.after("step", Parser::integer)?.unwrap_or(1);
    if step < 0 {
        bail!(state.loc, "'affine.for' has the step {step}; steps must be positive");
    }
    state.set_attr(p.ctx, "step", IndexAttr::encode(p.ctx, step));
    let (names, inits) = parse_carried(p, state, "iter_args")?;
    let types = state.result_types.clone();
    add_inits(p, state, &inits, &types)?;
    let mut arguments = typed(&names, types);
    arguments.insert(0, Argument { loc, ..Argument::new(name, Type::INDEX) });
    p.terminated_region(state, &arguments)?;
    p.attr_dict(state)
}

pub(super) fn print_for(p: &mut Printer<'_>, body: &Body, op: For) {
    let (ctx, arguments) = (p.ctx, arguments(body, op.body(body)));
    p.list(" ", [arguments[0]], " = ", Printer::value);
    print_bound(p, op.lower_bound_map(ctx, body), op.lower_operands(body), "max ");
    p.write(" to ");
    print_bound(p, op.upper_bound_map(ctx, body), op.upper_operands(body), "min ");
    if op.step(ctx, body) != 1 {
        write!(p, " step {}", op.step(ctx, body));
    }
    print_assignments(p, " iter_args(", &arguments[1..], op.inits(body));
    print_result_list(p, body, op.0);
    p.write(" ");
    print_body(p, body, op.0, op.body(body));
    p.attr_dict(body, op, &["lowerBoundMap", "upperBoundMap", "step", "operandSegmentSizes"]);
}

pub(super) fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (position, condition) = (p.position(), p.attr()?);
    let set = IntegerSetAttr::decode(p.ctx, condition);
    let set = set.ok_or_else(|| p.error_at(position, "the condition must be an integer set"))?;
    state.set_attr(p.ctx, "condition", condition);
    add_inputs(p, state, set.dims, set.symbols)?;
    parse_branches(p, state)
}

pub(super) fn print_if(p: &mut Printer<'_>, body: &Body, op: If) {
    p.list(" ", body.property(op.0, 0), "", Printer::attr);
    print_inputs(p, op.condition(p.ctx, body).dims, op.operands(body));
    p.optional_arrow_types(&body.result_types(op.0));
    print_branches(p, body, op.0);
    p.attr_dict(body, op, &["condition"]);
}

fn parse_reduction(p: &mut Parser<'_>) -> Result<Attr> {
    let (position, name) = (p.position(), p.string_bytes()?);
    let name = String::from_utf8_lossy(&name);
    let kind = AtomicRMWKind::from_keyword(&name);
    let kind = kind.ok_or_else(|| p.error_at(position, format!("{name:?} is not a reduction, such as \"addf\"")))?;
    Ok(AtomicRMWKind::encode(p.ctx, kind))
}

pub(super) fn parse_parallel(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (ctx, variables) = (p.ctx, p.list("(", ")", Parser::value_name)?);
    for (token, choice, map_name, groups_name) in
        [("=", "max", "lowerBoundsMap", "lowerBoundsGroups"), ("to", "min", "upperBoundsMap", "upperBoundsGroups")]
    {
        p.expect(token)?;
        let (position, mut map) = (p.position(), InlineMap::default());
        let groups = p.list("(", ")", |p| {
            let brackets = p.eat(choice).then_some(("(", ")"));
            Ok(map.read(p, brackets)? as i64)
        })?;
        check_rank(p, position, groups.len(), &variables)?;
        state.operands.extend(map.operands().map(|(_, value)| value));
        state.set_attr(ctx, map_name, map.into_attr(ctx));
        state.set_attr(ctx, groups_name, Groups::encode(ctx, groups.into_vec()));
    }
    let steps = p.after("step", |p| p.list("(", ")", |p| Ok(I64Attr::encode(ctx, p.integer()?))))?;
    let steps = steps.unwrap_or_else(|| smallvec::smallvec![I64Attr::encode(ctx, 1); variables.len()]);
    state.set_attr(ctx, "steps", ctx.array(&steps));
    let reductions = p.after("reduce", |p| p.list("(", ")", parse_reduction))?.unwrap_or_default();
    state.set_attr(ctx, "reductions", ctx.array(&reductions));
    state.result_types.extend(p.optional_arrow_types()?);
    p.terminated_region(state, &typed(&variables, repeat(Type::INDEX)))?;
    p.attr_dict(state)
}

pub(super) fn print_parallel(p: &mut Printer<'_>, body: &Body, op: Parallel) {
    let ctx = p.ctx;
    p.list(" (", arguments(body, op.body(body)).iter().copied(), ")", Printer::value);
    for ((open, choice), bounds) in [(" = (", "max("), (" to (", "min(")].into_iter().zip(op.bounds(ctx, body)) {
        p.list(open, bounds.groups(), ")", |p, group| {
            let (open, close) = if group.len() > 1 { (choice, ")") } else { ("", "") };
            p.list(open, [group], close, |p, group| print_inline(p, bounds.map, group, bounds.operands));
        });
    }
    let steps = op.step_sizes(ctx, body);
    if steps.iter().any(|&step| step != 1) {
        p.list(" step (", steps, ")", Printer::integer);
    }
    if !op.results(body).is_empty() {
        p.list(" reduce (", op.reduction_kinds(ctx, body), ")", |p, kind| p.string(kind.keyword().as_bytes()));
    }
    print_result_list(p, body, op.0);
    p.write(" ");
    print_body(p, body, op.0, op.body(body));
    let declared =
        ["reductions", "lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps"];
    p.attr_dict(body, op, &declared);
}
