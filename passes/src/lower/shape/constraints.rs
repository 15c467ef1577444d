//! Constraints as assertions. Once one is asserted its witness always passes, so what assumed it runs in line.

use terrace_dialects::shape::{
    Assuming, ConstWitness, CstrBroadcastable, CstrEq, CstrRequire, IsBroadcastable, ShapeEq,
};
use terrace_dialects::{cf, scf};
use terrace_ir::{Builder, Op, Region, Value};

use crate::Patterns;

pub(super) fn patterns() -> Patterns {
    let mut patterns = Patterns::default();
    patterns.add(require_broadcastable);
    patterns.add(require_equal);
    patterns.add(assert_required);
    patterns.add(inline_assuming);
    patterns
}

fn require(b: &mut Builder<'_>, op: Op, condition: Value, message: &str) -> Option<()> {
    let witness = CstrRequire::emit(b, condition, b.ctx.name(message));
    b.replace(op, &[witness]);
    Some(())
}

pub(super) fn require_broadcastable(b: &mut Builder<'_>, op: CstrBroadcastable) -> Option<()> {
    let shapes = op.shapes(b).to_vec();
    let condition = IsBroadcastable::emit(b, &shapes);
    require(b, op.0, condition, "required broadcastable shapes")
}

pub(super) fn require_equal(b: &mut Builder<'_>, op: CstrEq) -> Option<()> {
    let shapes = op.shapes(b).to_vec();
    let condition = ShapeEq::emit(b, &shapes);
    require(b, op.0, condition, "required equal shapes")
}

fn assert_required(b: &mut Builder<'_>, op: CstrRequire) -> Option<()> {
    cf::Assert::build(b, op.pred(b), op.msg(b.ctx, b));
    let witness = ConstWitness::emit(b, true);
    b.replace(op, &[witness]);
    Some(())
}

/// Moves the one block of a region to the builder's place, and returns what it yielded.
pub(super) fn inline(b: &mut Builder<'_>, region: Region, arguments: &[Value]) -> Vec<Value> {
    let (block, terminator, point) = (scf::only_block(b, region), scf::terminator(b, region), b.point);
    b.inline_block(block, point, arguments);
    let yielded = b.operands(terminator).to_vec();
    b.erase(terminator);
    yielded
}

fn inline_assuming(b: &mut Builder<'_>, op: Assuming) -> Option<()> {
    b.defined_by::<ConstWitness>(op.witness(b)).filter(|witness| witness.passing(b.ctx, b))?;
    let results = inline(b, op.region(b), &[]);
    b.replace(op, &results);
    Some(())
}
