//! Scalar replacement: keeping in values what a loop would load again, or store only to overwrite.

use terrace_dialects::memref::{Load, Store};
use terrace_ir::{Block, Builder, InsertPoint, Op, Value};

use super::analysis::{Access, Facts, Linear};
use super::counted::{Counted, statements};
use crate::Values;

/// How many elements are remembered in a block.
const MOST_KNOWN: usize = 96;

/// Each element that a loop carries takes a register.
const MOST_CARRIED: usize = 10;

/// Works from the innermost loops out, on all that is in `root`.
pub(super) fn replace_scalars(b: &mut Builder<'_>, facts: &Facts<'_>, root: Op) -> bool {
    let mut changed = false;
    for op in b.nested_ops(root).into_iter().rev().filter(|&op| !b.regions(op).is_empty()).collect::<Vec<_>>() {
        for block in b.regions(op).iter().filter_map(|&region| b.entry_block(region)).collect::<Vec<_>>() {
            changed |= forward(b, facts, block);
        }
        if let Some(counted) = Counted::of(b.ctx, b, op) {
            changed |= promote(b, facts, counted);
        }
    }
    changed
}

fn value_of(b: &Builder<'_>, access: &Access) -> Value {
    access.stored.unwrap_or_else(|| b.result(access.op, 0))
}

/// Replaces loads of elements that the block has just loaded or stored, and erases stores that nothing sees.
fn forward(b: &mut Builder<'_>, facts: &Facts<'_>, block: Block) -> bool {
    // Each with whether it is a store that nothing has read since.
    let (mut known, mut changed) = (Vec::<(Access, bool)>::new(), false);
    for op in statements(b, block) {
        for access in facts.accesses(b, op) {
            let is_direct = access.op == op;
            if let Some(index) = known.iter().position(|(old, _)| is_direct && old.is_same_place(&access)) {
                if !access.writes() {
                    // The store may have been given another value since its access was made.
                    let old = known[index].0.op;
                    let value = if known[index].0.writes() { b.operand(old, 0) } else { b.result(old, 0) };
                    b.replace(op, &[value]);
                    changed = true;
                    continue;
                }
                if let (overwritten, true) = known.remove(index) {
                    b.erase(overwritten.op);
                    changed = true;
                }
            }
            known.retain_mut(|(old, is_unread)| {
                let clashes = (access.writes() || *is_unread) && facts.may_clash(b, old, &access);
                *is_unread &= !clashes;
                !(clashes && access.writes())
            });
            if is_direct && known.len() < MOST_KNOWN {
                let writes = access.writes();
                known.push((access, writes));
            }
        }
    }
    changed
}

/// Loads before the loop each element that all its iterations use, and stores it afterwards if they change it.
fn promote(b: &mut Builder<'_>, facts: &Facts<'_>, mut counted: Counted) -> bool {
    let mut accesses = facts.accesses(b, counted.op);
    let is_fixed = |access: &Access| {
        let is_direct = b.parent_block(access.op) == Some(counted.block);
        is_direct && access.span.is_none() && access.indices(b).iter().all(|&index| !counted.defines(b, index))
    };
    let loads: Vec<Access> = accesses.iter().filter(|access| !access.writes() && is_fixed(access)).cloned().collect();
    let mut changed = false;
    for load in loads {
        let rivals: Vec<&Access> = accesses.iter().filter(|other| facts.may_clash(b, &load, other)).collect();
        let store = match rivals[..] {
            [] => None,
            [store] if store.is_same_place(&load) && b.parent_block(store.op) == Some(counted.block) => {
                Some(store.clone())
            }
            _ => continue,
        };
        if let Some(store) = &store {
            let is_shared =
                |other: &Access| other.op != load.op && other.op != store.op && facts.may_clash(b, store, other);
            let position = |op| accesses.iter().position(|access| access.op == op);
            if position(store.op) < position(load.op)
                || counted.inits(b).len() >= MOST_CARRIED
                || accesses.iter().any(is_shared)
            {
                continue;
            }
        }
        if store.is_some() || !facts.is_in_bounds(b, &load) {
            counted.ensure_it_runs(b, facts);
        }
        b.insert(load.op, InsertPoint::Before(counted.op));
        accesses.retain(|access| access.op != load.op);
        if let Some(store) = store {
            let (place, result) =
                (Values::from_slice(b.operands(load.op)), carry_load(b, &mut counted, &load, store.op, None));
            (b.point, b.loc) = (InsertPoint::after(b, counted.op), b.loc(store.op));
            Store::build(b, result, place[0], &place[1..]);
            b.erase(store.op);
            accesses = facts.accesses(b, counted.op);
        }
        changed = true;
    }
    changed
}

/// Makes the loop carry what the store writes, in place of what the load gives. The first value is `first`, or the
/// load's own if that has moved out of the loop. Returns the last value.
fn carry_load(b: &mut Builder<'_>, counted: &mut Counted, load: &Access, store: Op, first: Option<Value>) -> Value {
    let (loaded, stored) = (value_of(b, load), b.operand(store, 0));
    let (rebuilt, inside, result) = counted.carry(b, first.unwrap_or(loaded), stored);
    b.replace_uses_if(loaded, inside, |_, used| used.op != rebuilt.op);
    *counted = rebuilt;
    result
}

/// Carries from one iteration to the next the elements that the first stores and the second loads.
pub(super) fn carry_stores(b: &mut Builder<'_>, facts: &Facts<'_>, mut leaf: Counted) -> bool {
    let mut changed = false;
    while leaf.inits(b).len() < MOST_CARRIED
        && let Some((load, store)) = stored_just_before(b, facts, leaf)
    {
        leaf.ensure_it_runs(b, facts);
        (b.point, b.loc) = (InsertPoint::Before(leaf.op), b.loc(load.op));
        let lower = leaf.lower(b);
        let at_start = |sum: &Linear| {
            let (mut sum, factor) = (sum.clone(), sum.factor_of(leaf.variable));
            sum.add_term(leaf.variable, -factor);
            sum.add_term(lower, factor);
            sum.emit(b)
        };
        let indices: Values = load.subscripts.iter().map(at_start).collect();
        let first = Load::emit(b, load.memref, &indices);
        carry_load(b, &mut leaf, &load, store, Some(first));
        b.erase(load.op);
        changed = true;
    }
    changed
}

fn stored_just_before(b: &Builder<'_>, facts: &Facts<'_>, leaf: Counted) -> Option<(Access, Op)> {
    let accesses = facts.accesses(b, leaf.op);
    let plain = |writes: bool| {
        let is_plain = move |access: &Access| access.writes() == writes && access.span.is_none();
        accesses
            .iter()
            .enumerate()
            .filter(move |(_, access)| is_plain(access) && b.parent_block(access.op) == Some(leaf.block))
    };
    let is_disturbed =
        |access, others: &[Access]| others.iter().any(|other| other.writes() && facts.may_clash(b, access, other));
    plain(false).find_map(|(load_position, load)| {
        let next = |sum: &Linear| Some(sum.plus(&Linear::number(sum.slope(b, leaf)?), 1));
        let next = Access { subscripts: load.subscripts.iter().map(next).collect::<Option<_>>()?, ..load.clone() };
        let (store_position, store) = plain(true).rfind(|(_, store)| store.is_same_place(&next))?;
        (!is_disturbed(store, &accesses[store_position + 1..]) && !is_disturbed(load, &accesses[..load_position]))
            .then(|| (load.clone(), store.op))
    })
}
