//! Terminators, and the landing pad that an exception arrives at.

use smallvec::SmallVec;

use super::prelude::*;

ops! {
    /// Goes to a block.
    Br = "llvm.br" {
        operands: { destOperands*: LLVM },
        attrs: { loop_annotation?: LoopAnnotation },
        successors: { dest },
        traits: [TERMINATOR, PURE],
        interfaces: [interfaces::Branch::ONE_GROUP_EACH],
        format: " $dest{($destOperands : %type(destOperands))}%attrs",
    }

    /// Goes to one of two blocks.
    CondBr = "llvm.cond_br" {
        operands: { condition = Type::I1, trueDestOperands*: LLVM, falseDestOperands*: LLVM },
        attrs: { branch_weights?: I32Array, loop_annotation?: LoopAnnotation },
        successors: { trueDest, falseDest },
        traits: [TERMINATOR, PURE],
        interfaces: [interfaces::Choice::CONDITION, interfaces::Branch::ONE_GROUP_EACH],
        format: " $condition{ weights($branch_weights)}, $trueDest{($trueDestOperands : %type(trueDestOperands))}, \
                 $falseDest{($falseDestOperands : %type(falseDestOperands))}%attrs",
        verify: verify_weights,
    }

    /// Goes to the block of the case that equals an integer, or else to the default one.
    Switch = "llvm.switch" {
        operands: { value: SIGNLESS_INT, defaultOperands*: LLVM, caseOperands*: LLVM },
        attrs: { case_operand_segments: I32Array, case_values?: ElementsAttr, branch_weights?: I32Array },
        successors: { defaultDestination, caseDestinations* },
        traits: [TERMINATOR, PURE],
        interfaces: [interfaces::Choice::SWITCH, interfaces::Branch::LISTED],
        format: " $value : %type(value), $defaultDestination{($defaultOperands : %type(defaultOperands))} \
                 %CASES(caseOperands, case_operand_segments, case_values, caseDestinations)%attrs",
        verify: [verify_segments, verify_switch, verify_weights],
    }

    /// Goes to the block at an address, which is one of those listed.
    IndirectBr = "llvm.indirectbr" {
        operands: { addr: POINTER, succOperands*: ANY },
        attrs: { indbr_operand_segments: I32Array },
        successors: { destinations* },
        traits: [TERMINATOR, PURE],
        interfaces: [interfaces::Branch::LISTED],
        format: " $addr : %type(addr), %DESTINATIONS(succOperands, indbr_operand_segments, destinations)%attrs",
        verify: verify_segments,
    }

    /// Returns from a function, or gives a global its value.
    Return = "llvm.return" {
        operands: { arg?: LLVM },
        traits: [RETURN_LIKE, PURE],
        format: "%attrs{ $arg : %type(arg)}",
        verify: verify::calls::ret,
    }

    /// Promises that control never gets here.
    Unreachable = "llvm.unreachable" { traits: [TERMINATOR], format: "%attrs" }

    /// Lets an exception go on to the caller.
    Resume = "llvm.resume" { operands: { value: LLVM }, traits: [TERMINATOR], format: " $value%attrs : %type(value)" }

    /// Receives an exception. Each operand is a type to catch or, if it is an array, a filter.
    LandingPad = "llvm.landingpad" {
        operands: { clauses*: LLVM },
        results: { res: LLVM },
        attrs: { cleanup: Flag },
        format: "{ cleanup$cleanup} %CLAUSES(clauses)%attrs: %type(res)",
        verify: verify::calls::landing_pad,
    }
}

fn segments<'c>(ctx: &'c Context, body: &Body, op: Op) -> &'c [i64] {
    decode_verified::<I32Array>(ctx, body.property(op, 0))
}

fn first_listed(body: &Body, op: Op) -> usize {
    body.def(op).successors.len() - 1
}

/// Cuts values into runs of the given lengths.
pub(crate) fn split<'v>(mut values: &'v [Value], counts: &[i64]) -> impl Iterator<Item = &'v [Value]> {
    counts.iter().map(move |&count| values.split_off(..count as usize).unwrap_or_default())
}

/// Each successor of an `llvm.` terminator, with the values that it passes to it.
pub fn edges<'b>(ctx: &Context, body: &'b Body, op: Op) -> SmallVec<[(Block, &'b [Value]); 2]> {
    let (def, blocks) = (body.def(op), body.successors(op).iter().copied());
    let groups = def.operands.len().saturating_sub(def.successors.len())..def.operands.len();
    if body.is::<Switch>(op) || body.is::<IndirectBr>(op) {
        let listed = split(body.operand_group(op, groups.end - 1), segments(ctx, body, op));
        blocks.zip((groups.start..groups.end - 1).map(|group| body.operand_group(op, group)).chain(listed)).collect()
    } else if let Some(invoke) = body.cast::<crate::Invoke>(op) {
        blocks.zip([invoke.normal_dest_operands(body), invoke.unwind_dest_operands(body)]).collect()
    } else {
        blocks.zip(groups.map(|group| body.operand_group(op, group))).collect()
    }
}

impl Switch {
    /// The value of each case, in the order of their destinations.
    pub fn values(self, ctx: &Context, body: &Body) -> Vec<Attr> {
        let Some(dense) = self.case_values(ctx, body).and_then(|values| values.as_dense(ctx)) else {
            return Vec::new();
        };
        (0..self.case_destinations(body).len()).map(|index| dense.get(ctx, index)).collect()
    }
}

/// Reads `^name` or `^name(%a : type)` as one more listed successor, and returns how many operands it has.
fn parse_listed(p: &mut Parser<'_>, fields: &mut ParsedFields<'_>, operands: Field) -> Result<i64> {
    fields.state.successors.push(p.successor()?);
    if p.eat("(") { super::calls::parse_typed_operands(p, fields, operands) } else { Ok(0) }
}

const CASES: Directive = Directive {
    parse: |p, fields, members| {
        let (ctx, ty) = (p.ctx, fields.types_of(Field::Operand(0)).next().unwrap_or(Type::NONE));
        let Some(width) = ty.int_width(ctx) else { return Err(p.error("a switch needs an integer")) };
        let cases = p.list("[", "]", |p| {
            let value = p.integer_as::<i128>("a case's value")?;
            p.expect(":")?;
            Ok((ctx.ap_int(ty, terrace_ir::ApInt::from_i128(width, value)), parse_listed(p, fields, members[0])?))
        })?;
        let (values, counts): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        fields.state.set_property(ctx, members[1].index(), I32Array::encode(ctx, &counts));
        if !values.is_empty() {
            let values = ctx.dense(ctx.vector_type(&[values.len() as i64], ty), &values);
            fields.state.set_property(ctx, members[2].index(), values);
        }
        Ok(())
    },
    print: |p, body, op, _| {
        let (ctx, edges) = (p.ctx, edges(p.ctx, body, op));
        p.write("[");
        p.indented(|p| {
            p.separated(Switch(op).values(ctx, body).into_iter().zip(&edges[1..]), ",", |p, (value, edge)| {
                let mut text = String::new();
                value.as_int(ctx).inspect(|value| value.write_decimal(true, &mut text));
                p.newline();
                write!(p, "{text}: ");
                p.successor_with_operands(body, edge.0, edge.1);
            });
        });
        p.newline();
        p.write("]");
    },
};

const DESTINATIONS: Directive = Directive {
    parse: |p, fields, members| {
        let counts = p.list("[", "]", |p| parse_listed(p, fields, members[0]))?;
        fields.state.set_property(p.ctx, members[1].index(), I32Array::encode(p.ctx, &counts));
        Ok(())
    },
    print: |p, body, op, _| {
        p.write("[");
        p.separated(edges(p.ctx, body, op), ",", |p, (block, operands)| {
            p.newline();
            p.successor_with_operands(body, block, operands);
        });
        if !body.successors(op).is_empty() {
            p.newline();
        }
        p.write("]");
    },
};

const CLAUSES: Directive = Directive {
    parse: |p, fields, members| {
        while p.eat("(") {
            p.one_of(&["catch", "filter"])?;
            super::calls::parse_typed_operands(p, fields, members[0])?;
        }
        Ok(())
    },
    print: |p, body, op, _| {
        for clause in body.operands(op).chunks(1) {
            p.write(if ArrayType::cast(p.ctx, body.type_of(clause[0])).is_some() { "(filter " } else { "(catch " });
            p.typed_values(body, clause);
            p.write(") ");
        }
    },
};

/// Checks that `counts` cuts `total` values into `parts` runs.
pub(crate) fn check_counts(body: &Body, op: Op, name: &str, counts: &[i64], parts: usize, total: usize) -> Result<()> {
    let fits = counts.len() == parts && counts.iter().all(|&count| count >= 0);
    let fits = fits && counts.iter().sum::<i64>() == total as i64;
    ensure!(fits, body, op, "needs '{name}' to be {} that add up to {total}", plural(parts, "count"));
    Ok(())
}

fn verify_segments(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (def, listed) = (body.def(op), body.successors(op).len() - first_listed(body, op));
    let total = body.operand_group(op, def.operands.len() - 1).len();
    check_counts(body, op, def.attrs[0].name, segments(ctx, body, op), listed, total)
}

fn verify_switch(ctx: &Context, body: &Body, op: Switch) -> Result<()> {
    let (ty, cases) = (body.type_of(op.value(body)), op.case_destinations(body).len());
    let values = op.case_values(ctx, body).and_then(|values| values.as_dense(ctx)).map(|values| values.ty());
    let count = values.and_then(|values| values.element_count(ctx)).unwrap_or(0) as usize;
    ensure!(count == cases, body, op, "has {} for {}", plural(count, "value"), plural(cases, "case"));
    let fits = values.is_none_or(|values| values.element(ctx) == Some(ty));
    ensure!(fits, body, op, "needs the values of its cases to be of its operand's type, '{}'", ty.display(ctx));
    Ok(())
}

pub(crate) fn verify_weights(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let Some(weights) = body.attr(ctx, op, "branch_weights") else { return Ok(()) };
    let (count, wanted) = (decode_verified::<I32Array>(ctx, Some(weights)).len(), body.successors(op).len());
    ensure!(count == wanted, body, op, "has {} for {}", plural(count, "weight"), plural(wanted, "successor"));
    Ok(())
}
