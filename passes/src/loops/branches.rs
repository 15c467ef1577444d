//! Turning conditionals in innermost loops into straight code.

use terrace_dialects::arith::Select;
use terrace_dialects::memref::Store;
use terrace_dialects::scf::{self, If};
use terrace_ir::{Builder, Op, Region, Type};

use super::analysis::Facts;
use super::counted::{Counted, forget_promises};
use crate::Values;
use crate::transforms::parallel_loops::{inline_region, move_regions};

/// Doing this many ops for nothing costs less than a branch that is often mispredicted.
const MOST_SPECULATED: u64 = 8;

pub(super) fn flatten_branches(b: &mut Builder<'_>, facts: &Facts<'_>, leaf: Counted) -> bool {
    let mut changed = false;
    for op in b.nested_ops(leaf.op).into_iter().rev() {
        let Some(mut choice) = b.is_live(op).then(|| b.cast::<If>(op)).flatten() else { continue };
        while let Some(rebuilt) = sink_stores(b, choice) {
            (choice, changed) = (rebuilt, true);
        }
        changed |= take_known_arm(b, choice).or_else(|| to_selects(b, facts, choice)).is_some();
    }
    changed
}

fn arms(b: &Builder<'_>, choice: If) -> [Region; 2] {
    [choice.then_region(b), choice.else_region(b)]
}

/// Moves an arm's ops before the conditional, and returns what it yields.
fn inline_arm(b: &mut Builder<'_>, arm: Region) -> Values {
    if b.entry_block(arm).is_some() { inline_region(b, arm, &[]) } else { Values::new() }
}

pub(super) fn take_arm(b: &mut Builder<'_>, choice: If, first: bool) {
    b.move_before(choice);
    let values = inline_arm(b, arms(b, choice)[usize::from(!first)]);
    b.replace(choice, &values);
}

fn take_known_arm(b: &mut Builder<'_>, choice: If) -> Option<()> {
    let holds = b.constant(b.ctx, choice.condition(b))?.as_bool()?;
    take_arm(b, choice, holds);
    Some(())
}

/// Where both arms end by storing to one element, they yield the value, and it is stored afterwards.
fn sink_stores(b: &mut Builder<'_>, choice: If) -> Option<If> {
    let ends = arms(b, choice).map(|arm| b.entry_block(arm).and_then(|block| b.last_op(block)));
    let ends: [Op; 2] = [ends[0]?, ends[1]?];
    let [first, second] = ends.map(|end| b.prev_op(end).and_then(|op| b.cast::<Store>(op)));
    let stores = [first?, second?];
    let (place, condition) = (Values::from_slice(&b.operands(stores[0].0)[1..]), choice.condition(b));
    (place[..] == b.operands(stores[1].0)[1..]).then_some(())?;
    let mut types = b.result_types(choice.0);
    types.push(b.type_of(stores[0].value(b)));
    for (end, store) in ends.into_iter().zip(stores) {
        let yielded = [b.operands(end), &[store.value(b)]].concat();
        b.set_operands(end, &yielded);
    }
    b.move_before(choice);
    let rebuilt = If::build(b, &types, condition);
    move_regions(b, choice.0, rebuilt.0);
    let mut results: Values = rebuilt.results(b).collect();
    b.loc = b.loc(stores[0]);
    Store::build(b, results.pop()?, place[0], &place[1..]);
    stores.into_iter().for_each(|store| b.erase(store));
    b.replace(choice, &results);
    Some(rebuilt)
}

fn to_selects(b: &mut Builder<'_>, facts: &Facts<'_>, choice: If) -> Option<()> {
    let ops: Vec<Op> = b.nested_ops(choice.0).into_iter().filter(|&op| !b.is::<scf::Yield>(op)).collect();
    let has_scalars = b.result_types(choice.0).iter().all(|ty| ty.is_int_or_index(b.ctx) || ty.is_float(b.ctx));
    // Subscripts mostly fold into addresses, or leave the loop.
    let paid = ops.iter().filter(|&&op| b.result_types(op)[..] != [Type::INDEX]);
    let is_cheap = paid.map(|&op| facts.work(b, op)).fold(0, u64::saturating_add) <= MOST_SPECULATED;
    (has_scalars && is_cheap && ops.iter().all(|&op| facts.can_speculate(b, op))).then_some(())?;
    ops.into_iter().for_each(|op| forget_promises(b, op));
    b.move_before(choice);
    let (condition, [first, second]) = (choice.condition(b), arms(b, choice).map(|arm| inline_arm(b, arm)));
    let values: Values = first.into_iter().zip(second).map(|(x, y)| Select::emit(b, condition, x, y)).collect();
    b.replace(choice, &values);
    Some(())
}
