//! The custom forms of the ops that name their regions' arguments in their own text.

use std::iter::repeat;

use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;
use terrace_ir::{Argument, Dims, OperandRef};

use super::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While, arguments};
use crate::mixed;

type Names = SmallVec<[OperandRef; 4]>;

/// Reads `(%argument = %value, ...)`, as the arguments and the values.
fn parse_assignments(p: &mut Parser<'_>) -> Result<(Names, Names)> {
    let pairs = p.list("(", ")", |p| {
        let name = p.value_name()?;
        p.expect("=")?;
        Ok((name, p.operand()?))
    })?;
    Ok(pairs.into_iter().unzip())
}

/// Writes `open`, then `%argument = %value, ...)`, unless there are none.
pub(crate) fn print_assignments(p: &mut Printer<'_>, open: &str, arguments: &[Value], values: &[Value]) {
    if !values.is_empty() {
        p.list(open, arguments.iter().zip(values), ")", |p, (&argument, &value)| {
            p.value(argument);
            p.write(" = ");
            p.value(value);
        });
    }
}

pub(crate) fn typed(names: &[OperandRef], types: impl IntoIterator<Item = Type>) -> SmallVec<[Argument; 4]> {
    names.iter().zip(types).map(|(&name, ty)| Argument::new(name, ty)).collect()
}

/// Adds the operands that a loop starts with, one for each type.
pub(crate) fn add_inits(p: &mut Parser<'_>, state: &mut OpState, inits: &[OperandRef], types: &[Type]) -> Result<()> {
    if inits.len() != types.len() {
        let (values, types) = (plural(inits.len(), "initial value"), plural(types.len(), "type"));
        bail!(state.loc, "'{}' has {values}, but {types} for them", state.def.name);
    }
    state.add_operands(&p.resolve_all(inits, types)?);
    Ok(())
}

/// Reads `keyword(%argument = %value, ...) -> types` if it is next, and returns the arguments.
pub(crate) fn parse_carried(p: &mut Parser<'_>, state: &mut OpState, keyword: &str) -> Result<(Names, Names)> {
    let Some(assignments) = p.after(keyword, parse_assignments)? else { return Ok(Default::default()) };
    state.result_types.extend(p.optional_arrow_types()?);
    Ok(assignments)
}

/// Writes ` -> (types)`, with the parentheses even for one, unless the op has no results.
pub(crate) fn print_result_list(p: &mut Printer<'_>, body: &Body, op: Op) {
    if !body.results(op).is_empty() {
        p.list(" -> (", body.results(op), ")", |p, result| p.ty(body.type_of(result)));
    }
}

/// Writes a region whose terminator is shown only if the op has results.
pub(crate) fn print_body(p: &mut Printer<'_>, body: &Body, op: Op, region: Region) {
    p.region(body, region, RegionStyle::NO_ARGUMENTS.with_terminator(!body.results(op).is_empty()));
}

pub(super) fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if p.eat("unsigned") {
        state.set_attr(p.ctx, "unsignedCmp", Attr::UNIT);
    }
    let variable = p.value_name()?;
    let mut operand_after = |token| p.expect(token).and_then(|()| p.operand());
    let bounds = [operand_after("=")?, operand_after("to")?, operand_after("step")?];
    let (names, inits) = parse_carried(p, state, "iter_args")?;
    let ty = p.after(":", Parser::ty)?.unwrap_or(Type::INDEX);
    state.operands.extend(p.resolve_each(&bounds, ty)?);
    let types = state.result_types.clone();
    add_inits(p, state, &inits, &types)?;
    let mut arguments = typed(&names, types);
    arguments.insert(0, Argument::new(variable, ty));
    p.terminated_region(state, &arguments)?;
    p.attr_dict(state)
}

pub(super) fn print_for(p: &mut Printer<'_>, body: &Body, op: For) {
    p.write(if op.is_unsigned(p.ctx, body) { " unsigned " } else { " " });
    p.value(op.induction_variable(body));
    for (word, &bound) in [" = ", " to ", " step "].into_iter().zip(body.operands(op.0)) {
        p.write(word);
        p.value(bound);
    }
    print_assignments(p, " iter_args(", op.carried(body), op.inits(body));
    print_result_list(p, body, op.0);
    let ty = body.type_of(op.lower(body));
    if ty != Type::INDEX {
        p.write("  : ");
        p.ty(ty);
    }
    p.write(" ");
    print_body(p, body, op.0, op.body(body));
    p.attr_dict(body, op, &["unsignedCmp"]);
}

pub(super) fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let condition = p.operand()?;
    state.add_operands(&[p.resolve(condition, Type::I1)?]);
    parse_branches(p, state)
}

/// Reads all that follows the condition of a conditional.
pub(crate) fn parse_branches(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    state.result_types.extend(p.optional_arrow_types()?);
    p.terminated_region(state, &[])?;
    if p.eat("else") {
        p.terminated_region(state, &[])?;
    }
    state.add_missing_regions(&mut p.body);
    p.attr_dict(state)
}

pub(super) fn print_if(p: &mut Printer<'_>, body: &Body, op: If) {
    p.write(" ");
    p.value(op.condition(body));
    print_result_list(p, body, op.0);
    print_branches(p, body, op.0);
    p.attr_dict(body, op, &[]);
}

pub(crate) fn print_branches(p: &mut Printer<'_>, body: &Body, op: Op) {
    for (word, &region) in [" ", " else "].into_iter().zip(body.regions(op)) {
        if body.entry_block(region).is_some() {
            p.write(word);
            print_body(p, body, op, region);
        }
    }
}

pub(super) fn parse_while(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (names, inits) = if p.at("(") { parse_assignments(p)? } else { Default::default() };
    p.expect(":")?;
    let (inputs, results) = p.signature_or_alias()?;
    state.result_types.extend(results);
    add_inits(p, state, &inits, &inputs)?;
    p.region(state, &typed(&names, inputs))?;
    p.expect("do")?;
    p.region(state, &[])?;
    p.keyword_attr_dict(state)
}

pub(super) fn print_while(p: &mut Printer<'_>, body: &Body, op: While) {
    print_assignments(p, " (", arguments(body, op.before(body)), op.inits(body));
    p.write(" : ");
    p.signature(&body.types_of(op.inits(body)), &body.result_types(op.0));
    p.write(" ");
    p.region(body, op.before(body), RegionStyle::NO_ARGUMENTS);
    p.write(" do ");
    p.region(body, op.after(body), RegionStyle::FULL);
    p.keyword_attr_dict(body, op, &[]);
}

pub(super) fn parse_execute_region(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    state.result_types.extend(p.optional_arrow_types()?);
    if p.eat("no_inline") {
        state.set_attr(p.ctx, "no_inline", Attr::UNIT);
    }
    p.region(state, &[])?;
    p.attr_dict(state)
}

pub(super) fn print_execute_region(p: &mut Printer<'_>, body: &Body, op: ExecuteRegion) {
    p.optional_arrow_types(&body.result_types(op.0));
    p.write(if op.no_inline(p.ctx, body) { " no_inline " } else { " " });
    p.region(body, op.body(body), RegionStyle::NO_ARGUMENTS);
    p.attr_dict(body, op, &["no_inline"]);
}

pub(super) fn parse_index_switch(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let index = p.operand()?;
    state.add_operands(&[p.resolve(index, Type::INDEX)?]);
    p.attr_dict(state)?;
    if p.eat("->") {
        state.result_types.extend(p.types()?);
    }
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        p.terminated_region(state, &[])?;
    }
    state.set_attr(p.ctx, "cases", I64Array::encode(p.ctx, &cases));
    p.expect("default")?;
    p.terminated_region(state, &[])?;
    // The default region is written last and stored first.
    state.regions.rotate_right(1);
    Ok(())
}

pub(super) fn print_index_switch(p: &mut Printer<'_>, body: &Body, op: IndexSwitch) {
    p.write(" ");
    p.value(op.index(body));
    p.attr_dict(body, op, &["cases"]);
    if !op.results(body).is_empty() {
        p.write(" -> ");
        p.types(body.result_types(op.0));
    }
    p.write(" ");
    for (&case, &region) in op.cases(p.ctx, body).iter().zip(op.case_regions(body)) {
        p.newline();
        write!(p, "case {case} ");
        p.region(body, region, RegionStyle::NO_ARGUMENTS);
    }
    p.newline();
    p.write("default ");
    p.terminated_region(body, op.default_region(body), RegionStyle::FULL);
}

/// Checks that the list of bounds or steps just read, which starts at `position`, has one for each of `variables`.
pub(crate) fn check_rank(p: &Parser<'_>, position: usize, found: usize, variables: &[OperandRef]) -> Result<()> {
    if found == variables.len() {
        return Ok(());
    }
    let (wanted, found) = (plural(variables.len(), "induction variable"), plural(found, "value"));
    Err(p.error_at(position, format!("the loop has {wanted}, but this list has {found}")))
}

pub(super) fn parse_parallel(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let variables = p.list("(", ")", Parser::value_name)?;
    for token in ["=", "to", "step"] {
        p.expect(token)?;
        let (position, operands) = (p.position(), p.operand_list("(", ")")?);
        check_rank(p, position, operands.len(), &variables)?;
        state.add_operands(&p.resolve_each(&operands, Type::INDEX)?);
    }
    let inits = p.after("init", |p| p.operand_list("(", ")"))?.unwrap_or_default();
    let types = p.optional_arrow_types()?;
    add_inits(p, state, &inits, &types)?;
    state.result_types.extend(types);
    p.terminated_region(state, &typed(&variables, repeat(Type::INDEX)))?;
    p.attr_dict(state)
}

pub(super) fn print_parallel(p: &mut Printer<'_>, body: &Body, op: Parallel) {
    let lists = [arguments(body, op.body(body)), op.lower(body), op.upper(body), op.steps(body), op.inits(body)];
    for (open, list) in [" (", " = (", " to (", " step (", " init ("].into_iter().zip(lists) {
        if !list.is_empty() {
            p.list(open, list.iter().copied(), ")", Printer::value);
        }
    }
    p.optional_arrow_types(&body.result_types(op.0));
    p.write(" ");
    p.region(body, op.body(body), RegionStyle::NO_ARGUMENTS);
    p.attr_dict(body, op, &["operandSegmentSizes"]);
}

const FORALL_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

pub(super) fn parse_forall(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let variables = p.list("(", ")", Parser::value_name)?;
    let list_after = |p: &mut Parser<'_>, token| {
        p.expect(token)?;
        let (position, list) = (p.position(), mixed::parse(p, "(", ")")?);
        check_rank(p, position, list.0.len(), &variables).map(|()| list)
    };
    let all = |constant| (Dims::from_elem(constant, variables.len()), Names::new());
    let lists = if p.at("in") {
        [all(0), list_after(p, "in")?, all(1)]
    } else {
        [list_after(p, "=")?, list_after(p, "to")?, list_after(p, "step")?]
    };
    for (name, (statics, operands)) in FORALL_BOUNDS.into_iter().zip(lists) {
        state.set_attr(p.ctx, name, I64Array::encode(p.ctx, &statics));
        state.add_operands(&p.resolve_each(&operands, Type::INDEX)?);
    }
    let (names, outputs) = parse_carried(p, state, "shared_outs")?;
    let types = state.result_types.clone();
    add_inits(p, state, &outputs, &types)?;
    let mut arguments = typed(&variables, repeat(Type::INDEX));
    arguments.extend(typed(&names, types));
    p.terminated_region(state, &arguments)?;
    p.attr_dict(state)
}

pub(super) fn print_forall(p: &mut Printer<'_>, body: &Body, op: Forall) {
    let (ctx, region) = (p.ctx, op.body(body));
    let (lower, upper, steps) = (op.static_lower(ctx, body), op.static_upper(ctx, body), op.static_steps(ctx, body));
    p.list(" (", arguments(body, region)[..upper.len()].iter().copied(), ")", Printer::value);
    if lower.iter().all(|&lower| lower == 0) && steps.iter().all(|&step| step == 1) {
        mixed::print(p, " in (", ")", upper, op.dynamic_upper(body));
    } else {
        mixed::print(p, " = (", ")", lower, op.dynamic_lower(body));
        mixed::print(p, " to (", ")", upper, op.dynamic_upper(body));
        mixed::print(p, " step (", ")", steps, op.dynamic_steps(body));
    }
    print_assignments(p, " shared_outs(", op.shared(body), op.outputs(body));
    print_result_list(p, body, op.0);
    p.write(" ");
    print_body(p, body, op.0, region);
    let [lower, upper, steps] = FORALL_BOUNDS;
    p.attr_dict(body, op, &[lower, upper, steps, "operandSegmentSizes"]);
}
