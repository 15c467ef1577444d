//! Constraints, the witnesses that they hold, and code that relies on them.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::RegionFlow;

use super::shapes::{are_broadcastable, are_equal};
use super::sizes::verify_yield;
use super::{DIALECT, SHAPE, witness_type};

ops! {
    template Constraint {
        operands: { shapes*: SHAPE },
        results: { result = witness_type() },
        traits: [COMMUTATIVE],
        format: " $shapes%attrs : %type(shapes)",
    }

    /// Requires shapes that `shape.broadcast` can combine.
    CstrBroadcastable = "shape.cstr_broadcastable": Constraint { verify: verify_two_shapes, fold: fold_broadcastable }

    /// Requires equal shapes.
    CstrEq = "shape.cstr_eq": Constraint { fold: fold_equal }

    /// Requires a condition.
    CstrRequire = "shape.cstr_require" {
        operands: { pred = Type::I1 },
        results: { result = witness_type() },
        attrs: { msg: StrAttr },
        format: " $pred, $msg%attrs",
        fold: fold_require,
    }

    /// The witness of a constraint whose outcome is known.
    ConstWitness = "shape.const_witness" {
        results: { result = witness_type() },
        attrs: { passing: BoolAttr },
        traits: [CONSTANT, PURE],
        format: " $passing%attrs",
    }

    /// The witness that several constraints all hold.
    AssumingAll = "shape.assuming_all" {
        operands: { inputs* = witness_type() },
        results: { result = witness_type() },
        traits: [PURE, COMMUTATIVE],
        format: " $inputs%attrs",
        verify: verify_some_witness,
        fold: fold_all,
    }

    /// Runs a block that relies on a constraint.
    Assuming = "shape.assuming" {
        operands: { witness = witness_type() },
        results: { results*: ANY },
        regions: { region },
        traits: [RECURSIVE_EFFECTS, NO_REGION_ARGUMENTS],
        interfaces: [RegionFlow::ONCE],
        implicit_terminator: AssumingYield,
        parse: parse_assuming,
        print: print_assuming,
        verify: verify_assuming,
    }

    /// Gives the results of a `shape.assuming`.
    AssumingYield = "shape.assuming_yield" {
        operands: { operands*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [Assuming],
        format: "%attrs{ $operands : %type(operands)}",
        verify: verify_yield,
    }
}

fn parse_assuming(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let witness = p.operand()?;
    state.add_operands(&[p.resolve(witness, witness_type(p.ctx))?]);
    state.result_types.extend(p.optional_arrow_types()?);
    p.terminated_region(state, &[])?;
    p.attr_dict(state)
}

fn print_assuming(p: &mut Printer<'_>, body: &Body, op: Assuming) {
    let types = body.result_types(op.0);
    p.write(" ");
    p.value(op.witness(body));
    if !types.is_empty() {
        p.list(" -> (", types.iter().copied(), ")", |p, ty| p.ty(ty));
    }
    p.write(" ");
    p.region(body, op.region(body), RegionStyle::NO_ARGUMENTS.with_terminator(!types.is_empty()));
    p.attr_dict(body, op, &[]);
}

fn verify_assuming(_: &Context, body: &Body, op: Assuming) -> Result<()> {
    ensure!(body.single_block(op.region(body)).is_some(), body, op, "needs one block");
    Ok(())
}

fn verify_two_shapes(_: &Context, body: &Body, op: Op) -> Result<()> {
    ensure!(body.operands(op).len() >= 2, body, op, "needs two or more shapes");
    Ok(())
}

fn verify_some_witness(_: &Context, body: &Body, op: Op) -> Result<()> {
    ensure!(!body.operands(op).is_empty(), body, op, "needs one or more witnesses");
    Ok(())
}

/// A constraint that is known to fail stays, so that it fails when it runs.
fn passing_if(holds: Option<bool>) -> Option<Folded> {
    holds?.then(|| Attr::from(true).into())
}

fn fold_broadcastable(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    passing_if(are_broadcastable(ctx, body, op, constants))
}

fn fold_equal(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    passing_if(are_equal(ctx, body, op, constants))
}

fn fold_require(_: &Context, _: &Body, _: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    passing_if(constants[0]?.as_bool())
}

fn fold_all(_: &Context, body: &Body, op: AssumingAll, constants: &[Option<Attr>]) -> Option<Folded> {
    let [failing, passing] = [false, true].map(Attr::from);
    if constants.contains(&Some(failing)) {
        return Some(failing.into());
    }
    let mut open = op.inputs(body).iter().zip(constants).filter(|&(_, &constant)| constant != Some(passing));
    let Some((&first, _)) = open.next() else { return Some(passing.into()) };
    open.all(|(&other, _)| other == first).then(|| first.into())
}
