//! The syntax that the ops share: `ins(...) outs(...)`.

use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;

pub(super) type Values = SmallVec<[Value; 4]>;

/// Reads `<{...}>`, `{...}`, `ins(...)` and `outs(...)`, where they are given. Returns the inputs and the inits.
pub(super) fn parse_operands(p: &mut Parser<'_>, state: &mut OpState) -> Result<(Values, Values)> {
    if p.at("<") {
        p.between("<", ">", |p| p.attr_dict(state))?;
    }
    p.attr_dict(state)?;
    let mut group = |keyword| {
        let values = |p: &mut Parser<'_>| if p.at(")") { Ok(Values::new()) } else { p.typed_operands() };
        p.after(keyword, |p| p.between("(", ")", values)).map(Option::unwrap_or_default)
    };
    let (inputs, inits) = (group("ins")?, group("outs")?);
    state.segments.clear();
    state.add_operands(&inputs);
    state.add_operands(&inits);
    Ok((inputs, inits))
}

pub(super) fn print_operands(p: &mut Printer<'_>, body: &Body, op: Op) {
    for (group, open) in [" ins(", " outs("].into_iter().enumerate() {
        let values = body.operand_group(op, group);
        if !values.is_empty() {
            p.list(open, [values], ")", |p, values| p.typed_values(body, values));
        }
    }
}
