//! The `cf` dialect: branches between blocks, and assertions.

use smallvec::SmallVec;
use terrace_ir::ApInt;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{Branch, Choice};

/// The `cf` dialect.
pub static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::inlinable("cf") };

ops! {
    /// Stops the program with a message unless the condition holds.
    Assert = "cf.assert" {
        operands: { condition = Type::I1 },
        attrs: { message as "msg": StrAttr },
        effects: [Write],
        format: " $condition, $message%attrs",
    }

    /// Continues at another block.
    Br = "cf.br" {
        operands: { operands*: ANY },
        successors: { target },
        traits: [TERMINATOR, PURE],
        interfaces: [Branch::ONE_GROUP_EACH],
        format: " $target{($operands : %type(operands))}%attrs",
    }

    /// Continues at one of two blocks.
    CondBr = "cf.cond_br" {
        operands: { condition = Type::I1, true_operands*: ANY, false_operands*: ANY },
        attrs: { branch_weights?: I32Array },
        successors: { true_target, false_target },
        traits: [TERMINATOR, PURE],
        interfaces: [Choice::CONDITION, Branch::ONE_GROUP_EACH],
        format: " $condition{ weights($branch_weights)}, $true_target{($true_operands : %type(true_operands))}, \
                 $false_target{($false_operands : %type(false_operands))}%attrs",
        verify: verify_weights,
    }

    /// Continues at the block of the first case that equals an integer, or else at a default one.
    Switch = "cf.switch" {
        operands: { flag: INTEGER, default_operands*: ANY, case_operands*: ANY },
        attrs: { case_operand_segments: I32Array, case_values?: ElementsAttr },
        successors: { default_target, case_targets* },
        traits: [TERMINATOR, PURE],
        interfaces: [Choice::SWITCH, Branch::LISTED],
        parse: parse_switch,
        print: print_switch,
        verify: verify_switch,
    }
}

/// A block, and what a branch passes to its arguments.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Edge {
    /// Where control goes.
    pub target: Block,
    /// One value for each of its arguments.
    pub operands: SmallVec<[Value; 4]>,
}

impl Edge {
    /// An edge that passes these values.
    pub fn new(target: Block, operands: &[Value]) -> Self {
        Self { target, operands: operands.into() }
    }
}

/// Where a switch goes for an integer constant of its flag's type.
pub type Case = (Attr, Edge);

impl Switch {
    /// Builds a switch on `flag`, which takes `default` if no case has its value.
    pub fn with_cases(b: &mut Builder<'_>, flag: Value, default: &Edge, cases: &[Case]) -> Self {
        let mut state = OpState::new(Self::def(), b.loc);
        describe_switch(b.ctx, &mut state, (flag, b.type_of(flag)), default, cases);
        Self(b.create(state))
    }

    /// Where it goes if no case fits.
    pub fn default_edge(self, body: &Body) -> Edge {
        Edge::new(self.default_target(body), self.default_operands(body))
    }

    /// Each value with its edge, in order.
    pub fn cases(self, ctx: &Context, body: &Body) -> Vec<Case> {
        let Some(values) = self.case_values(ctx, body).and_then(|values| values.as_dense(ctx)) else {
            return Vec::new();
        };
        let mut operands = self.case_operands(body);
        let case = |(index, (&target, &count)): (usize, (&Block, &i64))| {
            let passed;
            (passed, operands) = operands.split_at(count as usize);
            (values.get(ctx, index), Edge::new(target, passed))
        };
        self.case_targets(body).iter().zip(self.case_operand_segments(ctx, body)).enumerate().map(case).collect()
    }
}

fn describe_switch(ctx: &Context, state: &mut OpState, (flag, ty): (Value, Type), default: &Edge, cases: &[Case]) {
    let edges = || cases.iter().map(|(_, edge)| edge);
    state.add_operands(&[flag]);
    state.add_operands(&default.operands);
    state.add_operands(&edges().flat_map(|edge| edge.operands.iter().copied()).collect::<Vec<_>>());
    state.successors.extend([default].into_iter().chain(edges()).map(|edge| edge.target));
    let counts: Vec<i64> = edges().map(|edge| edge.operands.len() as i64).collect();
    state.set_attr(ctx, "case_operand_segments", I32Array::encode(ctx, &counts));
    if !cases.is_empty() {
        let values: Vec<Attr> = cases.iter().map(|&(value, _)| value).collect();
        state.set_attr(ctx, "case_values", ctx.dense(ctx.vector_type(&[values.len() as i64], ty), &values));
    }
}

fn parse_switch(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (ctx, flag, ty) = (p.ctx, p.operand()?, p.colon_type()?);
    let Some(width) = ty.int_width(ctx) else {
        bail!(state.loc, "'cf.switch' needs 'flag' to be an integer, not '{}'", ty.display(ctx));
    };
    let edge = |p: &mut Parser<'_>| {
        p.expect(":")?;
        p.successor_with_operands().map(|(target, operands)| Edge { target, operands })
    };
    [",", "[", "default"].into_iter().try_for_each(|token| p.expect(token))?;
    let (default, mut cases) = (edge(p)?, Vec::new());
    while p.eat(",") {
        let value = if !p.at_integer() {
            return Err(p.unexpected("the integer of a case"));
        } else if width > 64 {
            p.attr_of_type(ty)?
        } else {
            ctx.ap_int(ty, ApInt::from_i128(width, p.integer_as("128 bits")?))
        };
        cases.push((value, edge(p)?));
    }
    p.expect("]")?;
    describe_switch(ctx, state, (p.resolve(flag, ty)?, ty), &default, &cases);
    p.attr_dict(state)
}

fn print_switch(p: &mut Printer<'_>, body: &Body, op: Switch) {
    let (ctx, cases) = (p.ctx, op.cases(p.ctx, body));
    p.write(" ");
    p.typed_values(body, &[op.flag(body)]);
    p.write(", [");
    p.indented(|p| {
        p.newline();
        p.write("default: ");
        p.successor_with_operands(body, op.default_target(body), op.default_operands(body));
        for (value, edge) in &cases {
            p.write(",");
            p.newline();
            match value.as_int(ctx).filter(|value| value.width() <= 64).and_then(ApInt::to_u64) {
                Some(unsigned) => p.integer(unsigned),
                None => p.attr_without_type(*value),
            }
            p.write(": ");
            p.successor_with_operands(body, edge.target, &edge.operands);
        }
    });
    if !cases.is_empty() {
        p.newline();
    }
    p.write("]");
    p.attr_dict(body, op, &["case_values", "case_operand_segments"]);
}

fn verify_weights(ctx: &Context, body: &Body, op: CondBr) -> Result<()> {
    let Some(weights @ [_, ..]) = op.branch_weights(ctx, body) else { return Ok(()) };
    ensure!(weights.len() == 2, body, op, "has 2 successors, but {}", plural(weights.len(), "weight"));
    ensure!(weights != [0, 0], body, op, "needs at least one weight that is not zero");
    Ok(())
}

fn verify_switch(ctx: &Context, body: &Body, op: Switch) -> Result<()> {
    let (targets, counts) = (op.case_targets(body).len(), op.case_operand_segments(ctx, body));
    let operands = op.case_operands(body).len();
    ensure!(
        counts.len() == targets && counts.iter().all(|&n| n >= 0) && counts.iter().sum::<i64>() == operands as i64,
        body,
        op,
        "needs 'case_operand_segments' to be {} that add up to its {}",
        plural(targets, "count"),
        plural(operands, "case operand")
    );
    let mut values = 0;
    if let Some(attr) = op.case_values(ctx, body) {
        let flag = body.type_of(op.flag(body));
        let Some(ty) = attr.as_dense(ctx).map(|dense| dense.ty()).filter(|ty| ty.element(ctx) == Some(flag)) else {
            let message =
                format!("needs 'case_values' to be dense constants of '{}', like its flag", flag.display(ctx));
            return Err(body.error(op, message));
        };
        values = ty.element_count(ctx).unwrap_or(0) as usize;
    }
    ensure!(values == targets, body, op, "has {}, but {}", plural(values, "case value"), plural(targets, "case block"));
    Ok(())
}
