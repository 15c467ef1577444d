//! Canonical forms of `index` ops.

use terrace_dialects::arith::CmpIPredicate;
use terrace_dialects::index::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op};

use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    let associative = [Add::def, Mul::def, MaxS::def, MaxU::def, MinS::def, MinU::def, And::def, Or::def, XOr::def];
    patterns.add_for(&associative.map(|def| def()), gather_constants);
    patterns.add(compare_terms_of_difference);
}

/// `(x + 1) + 2` is `x + (1 + 2)`, which can be folded.
fn gather_constants(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let inner = b.defining_op(b.operand(op, 0)).filter(|&inner| inner != op && b.def(inner) == b.def(op))?;
    let (x, first, second) = (b.operand(inner, 0), b.operand(inner, 1), b.operand(op, 1));
    b.constant(b.ctx, first).and(b.constant(b.ctx, second))?;
    let mut state = b.state_of(op);
    state.operands[0] = first;
    let gathered = b.create(state);
    let operands = [x, b.result(gathered, 0)];
    b.set_operands(op, &operands);
    Some(())
}

/// `x - y == 0` is `x == y`. The orderings stay, since the difference may wrap around.
fn compare_terms_of_difference(b: &mut Builder<'_>, op: Cmp) -> Option<()> {
    let difference = |value, zero| b.defined_by::<Sub>(value).filter(|_| b.constant_int(b.ctx, zero) == Some(0));
    let difference = difference(op.lhs(b), op.rhs(b)).or_else(|| difference(op.rhs(b), op.lhs(b)))?;
    let terms = [difference.lhs(b), difference.rhs(b)];
    matches!(op.pred(b.ctx, b), CmpIPredicate::Eq | CmpIPredicate::Ne).then(|| b.set_operands(op.0, &terms))
}
