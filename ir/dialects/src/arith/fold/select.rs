//! The fold of `arith.select`.

use terrace_ir::decl::prelude::*;

use super::partner;
use crate::arith::{CmpI, CmpIPredicate, Select};
use crate::elementwise::{Constants, map, result_type, splat_int};
use crate::ub;

pub(crate) fn select(ctx: &Context, body: &Body, op: Select, constants: &Constants) -> Option<Folded> {
    let (condition, if_true, if_false) = (op.condition(body), op.true_value(body), op.false_value(body));
    let is_poison = |operand: usize| constants[operand].is_some_and(|constant| ub::is_poison(ctx, constant));
    let [known, true_constant, false_constant] = [0, 1, 2].map(|operand| splat_int(ctx, constants[operand]));
    if let Some(known) = known {
        return Some(if known.is_zero() { if_false } else { if_true }.into());
    }
    if if_true == if_false || is_poison(2) {
        return Some(if_true.into());
    }
    if is_poison(1) {
        return Some(if_false.into());
    }
    let ty = result_type(body, op.0);
    if ty == body.type_of(condition)
        && true_constant.zip(false_constant).is_some_and(|(a, b)| a.is_one() && b.is_zero())
    {
        return Some(condition.into());
    }
    // Where the two are equal, either will do.
    if partner::<CmpI>(body, condition, if_true) == Some(if_false) {
        match body.defined_by::<CmpI>(condition)?.predicate(ctx, body) {
            CmpIPredicate::Eq => return Some(if_false.into()),
            CmpIPredicate::Ne => return Some(if_true.into()),
            _ => {}
        }
    }
    map(ctx, ty, constants, |[condition, a, b]| Some(if condition.is_zero() { b } else { a }.clone())).map(Folded::from)
}
