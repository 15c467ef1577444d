//! Bringing a nest into the form that the other steps expect, and back into it after them.

use terrace_dialects::arith::{self, CmpI, CmpIPredicate, Constant, IndexCast, Overflow, Select, TruncI};
use terrace_dialects::index;
use terrace_dialects::scf::{self, For};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, InsertPoint, Op, OpState, Type, Value};

use super::analysis::{Facts, Range, int_bits};
use crate::lower::arithmetic::Def;
use crate::rewrite::{erase_dead, fold};
use crate::transforms::{cse, loop_invariants};

const INDEX_OPS: &[(Def, Def)] = &[
    (index::Add::def, arith::AddI::def),
    (index::Sub::def, arith::SubI::def),
    (index::Mul::def, arith::MulI::def),
    (index::DivS::def, arith::DivSI::def),
    (index::DivU::def, arith::DivUI::def),
    (index::RemS::def, arith::RemSI::def),
    (index::RemU::def, arith::RemUI::def),
    (index::MaxS::def, arith::MaxSI::def),
    (index::MaxU::def, arith::MaxUI::def),
    (index::MinS::def, arith::MinSI::def),
    (index::MinU::def, arith::MinUI::def),
    (index::Shl::def, arith::ShLI::def),
    (index::ShrS::def, arith::ShRSI::def),
    (index::ShrU::def, arith::ShRUI::def),
    (index::And::def, arith::AndI::def),
    (index::Or::def, arith::OrI::def),
    (index::XOr::def, arith::XOrI::def),
    (index::CastS::def, arith::IndexCast::def),
    (index::CastU::def, arith::IndexCastUI::def),
];

/// Signed ops, and the cheaper ones that do the same for numbers that are not negative.
const UNSIGNED_FORMS: &[(Def, Def)] = &[
    (arith::DivSI::def, arith::DivUI::def),
    (arith::FloorDivSI::def, arith::DivUI::def),
    (arith::RemSI::def, arith::RemUI::def),
    (arith::ShRSI::def, arith::ShRUI::def),
];

/// Builds the op that the table has for this one, with the same operands.
fn counterpart(b: &mut Builder<'_>, op: Op, table: &[(Def, Def)]) -> Option<Value> {
    let &(_, def) = table.iter().find(|(from, _)| from() == b.def(op))?;
    let mut state = OpState::new(def(), b.loc);
    (state.operands, state.result_types) = (b.operands(op).into(), b.result_types(op));
    let new = b.create(state);
    Some(b.result(new, 0))
}

/// Rewrites the `index` dialect as `arith`, and makes loops over other integers count in `index`.
pub(super) fn use_index_arithmetic(b: &mut Builder<'_>, nest: Op) {
    for op in b.nested_ops(nest).into_iter().chain([nest]) {
        b.move_before(op);
        if let Some(looping) = b.cast::<For>(op) {
            count_in_index(b, looping);
        } else if std::ptr::eq(b.def(op).dialect, &index::DIALECT) {
            let new = match b.cast::<index::Cmp>(op) {
                Some(compare) => {
                    let (x, y, predicate) = (compare.lhs(b), compare.rhs(b), compare.pred(b.ctx, b));
                    Some(CmpI::emit(b, x, y, predicate))
                }
                None => counterpart(b, op, INDEX_OPS),
            };
            new.into_iter().for_each(|new| b.replace(op, &[new]));
        }
    }
}

fn count_in_index(b: &mut Builder<'_>, looping: For) {
    let (ctx, variable) = (b.ctx, looping.induction_variable(b));
    let ty = b.type_of(variable);
    let Some(step @ 1..) = b.constant_int(ctx, looping.step(b)) else { return };
    if ![Type::I32, Type::I64].contains(&ty) || looping.is_unsigned(ctx, b) {
        return;
    }
    let widen = |b: &mut Builder<'_>, bound| match b.constant_int(ctx, bound) {
        Some(number) => Constant::index(b, number),
        None => IndexCast::emit(b, Type::INDEX, bound),
    };
    let (lower, upper) = (looping.lower(b), looping.upper(b));
    for (position, bound) in [widen(b, lower), widen(b, upper), Constant::index(b, step)].into_iter().enumerate() {
        b.set_operand(looping.0, position, bound);
    }
    b.set_type(variable, Type::INDEX);
    let start = InsertPoint::start(b, scf::only_block(b, looping.body(b)));
    let narrow = b.at(start, |b| IndexCast::emit(b, ty, variable));
    let cast = b.defining_op(narrow);
    b.replace_uses_if(variable, narrow, |_, used| Some(used.op) != cast);
}

/// Builds an `index` as a narrower integer that is known to hold it.
pub(super) fn narrowed(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let wide = IndexCast::emit(b, Type::I64, value);
    let (ctx, narrow) = (b.ctx, TruncI::build(b, ty, wide));
    narrow.set_overflow_flags(ctx, b, Overflow::NSW);
    narrow.result(b)
}

/// Simplifies what is inside the op, hoists it out of loops, merges twins and erases what is dead.
pub(super) fn tidy(b: &mut Builder<'_>, facts: &Facts<'_>, root: Op) {
    let ctx = b.ctx;
    for op in b.nested_ops(root).into_iter().filter(|&op| b.regions(op).is_empty()).collect::<Vec<_>>() {
        if (fold(b, op) && !b.is_live(op)) || b.results(op).len() != 1 {
            continue;
        }
        b.move_before(op);
        if let Some(simpler) = by_ranges(b, facts, op).or_else(|| as_extremum(b, op)) {
            b.replace(op, &[simpler]);
        }
    }
    let all = b.nested_ops(root);
    all.iter().rev().for_each(|&op| erase_dead(ctx, b, &[op]));
    loop_invariants::hoist_from(ctx, b, root);
    cse::merge_inside(ctx, b, root);
}

fn by_ranges(b: &mut Builder<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let &[x, y] = b.operands(op) else { return None };
    int_bits(b.ctx, b.type_of(x)).and(int_bits(b.ctx, b.type_of(y)))?;
    let (first, second) = (facts.range(b, x), facts.range(b, y));
    let are_natural = first.is_natural() && second.is_natural();
    if let Some(compare) = b.cast::<CmpI>(op) {
        let predicate = compare.predicate(b.ctx, b);
        (predicate.is_signed() || are_natural).then_some(())?;
        let holds = decide(predicate, first, second)?;
        Some(Constant::bool(b, holds))
    } else if b.is::<arith::MinSI>(op) || b.is::<arith::MaxSI>(op) {
        let is_less = (first.high <= second.low).then_some(true).or((second.high <= first.low).then_some(false))?;
        Some(if is_less == b.is::<arith::MinSI>(op) { x } else { y })
    } else if are_natural && second.low > 0 {
        counterpart(b, op, UNSIGNED_FORMS)
    } else {
        None
    }
}

/// The outcome, if it is the same for all numbers in the two ranges.
fn decide(predicate: CmpIPredicate, first: Range, second: Range) -> Option<bool> {
    use std::cmp::Ordering::*;
    let possible = [
        (Less, first.low < second.high),
        (Equal, first.low <= second.high && second.low <= first.high),
        (Greater, first.high > second.low),
    ];
    let mut outcomes = possible.into_iter().filter(|&(_, may)| may).map(|(order, _)| predicate.accepts(order));
    let outcome = outcomes.next()?;
    outcomes.all(|other| other == outcome).then_some(outcome)
}

/// A choice between two integers by comparing them.
fn as_extremum(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    use CmpIPredicate::*;
    let choice = b.cast::<Select>(op)?;
    let (test, x, y) = (b.defined_by::<CmpI>(choice.condition(b))?, choice.true_value(b), choice.false_value(b));
    let predicate = match b.operands(test.0) {
        pair if pair == [x, y] => test.predicate(b.ctx, b),
        pair if pair == [y, x] => test.predicate(b.ctx, b).swapped(),
        _ => return None,
    };
    Some(match predicate {
        Slt | Sle => arith::MinSI::emit(b, x, y),
        Sgt | Sge => arith::MaxSI::emit(b, x, y),
        Ult | Ule => arith::MinUI::emit(b, x, y),
        Ugt | Uge => arith::MaxUI::emit(b, x, y),
        Eq | Ne => return None,
    })
}
