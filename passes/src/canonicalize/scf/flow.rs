//! Simplifying the values that flow into, around and out of an op's regions, in one way for all such ops.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use terrace_dialects::scf::{self, ExecuteRegion, For, If, IndexSwitch, While, Yield};
use terrace_ir::decl::OpType;
use terrace_ir::{Block, Body, Builder, Op, Value};

use super::{redirect, with_results};
use crate::rewrite::{kept, retain_arguments};
use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    let ops = [For::def(), If::def(), While::def(), ExecuteRegion::def(), IndexSwitch::def()];
    patterns.add_for(&ops, bypass_invariant_values);
    patterns.add_for(&ops, share_duplicate_values);
    patterns.add_for(&ops, drop_unused_values);
}

/// Lists of operands whose values arrive, position by position, as a block's arguments, the op's results, or both.
struct Channel {
    /// Each op sends its operands from this one on.
    senders: SmallVec<[(Op, usize); 2]>,
    /// It receives in its arguments from this one on.
    block: Option<(Block, usize)>,
    /// The op, if it receives in its results.
    results: Option<Op>,
}

impl Channel {
    fn width(&self, body: &Body) -> usize {
        self.senders.first().map_or(0, |&(op, first)| body.operands(op).len() - first)
    }

    fn sent(&self, body: &Body, position: usize) -> Values {
        self.senders.iter().map(|&(op, first)| body.operand(op, first + position)).collect()
    }

    fn receivers(&self, body: &Body, position: usize) -> Values {
        let argument = self.block.map(|(block, first)| body.arguments(block)[first + position]);
        argument.into_iter().chain(self.results.map(|op| body.result(op, position))).collect()
    }
}

/// The op's channels that carry any value.
fn channels(body: &Body, op: Op) -> SmallVec<[Channel; 2]> {
    let regions = body.regions(op);
    let (block, end) = (|index| scf::only_block(body, regions[index]), |index| scf::terminator(body, regions[index]));
    let mut channels: SmallVec<[Channel; 2]> = if body.is::<For>(op) {
        smallvec![Channel { senders: smallvec![(op, 3), (end(0), 0)], block: Some((block(0), 1)), results: Some(op) }]
    } else if body.is::<While>(op) {
        smallvec![
            Channel { senders: smallvec![(op, 0), (end(1), 0)], block: Some((block(0), 0)), results: None },
            Channel { senders: smallvec![(end(0), 1)], block: Some((block(1), 0)), results: Some(op) },
        ]
    } else {
        let ends = regions.iter().flat_map(|&region| body.blocks(region)).filter_map(|block| body.last_op(block));
        let senders = ends.filter(|&end| body.is::<Yield>(end)).map(|end| (end, 0)).collect();
        smallvec![Channel { senders, block: None, results: Some(op) }]
    };
    channels.retain(|channel| channel.width(body) > 0);
    channels
}

/// One position of a channel.
struct Slot {
    sent: Values,
    receivers: Values,
}

/// The values that can arrive in a slot, from outside the op.
#[derive(Clone, Copy, PartialEq)]
enum Arrivals {
    None,
    Only(Value),
    /// Several, or one that is computed inside.
    Varying,
}

impl Arrivals {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, any) | (any, Self::None) => any,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }
}

/// A slot in which only one value from outside ever arrives, however it is handed round, is that value.
fn bypass_invariant_values(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let slot = |channel: &Channel, at| Slot { sent: channel.sent(b, at), receivers: channel.receivers(b, at) };
    let slots: Vec<Slot> =
        channels(b, op).iter().flat_map(|channel| (0..channel.width(b)).map(move |at| slot(channel, at))).collect();
    let slot_of: FxHashMap<Value, usize> = slots
        .iter()
        .zip(0..)
        .flat_map(|(slot, index)| slot.receivers.iter().map(move |&value| (value, index)))
        .collect();
    let (mut arrivals, mut feeds) = (vec![Arrivals::None; slots.len()], vec![Vec::new(); slots.len()]);
    for (index, slot) in slots.iter().enumerate() {
        for &value in &slot.sent {
            let region = b.defining_block(value).and_then(|block| b.block_region(block));
            match slot_of.get(&value) {
                Some(&source) => feeds[source].push(index),
                None if region.is_some_and(|region| b.region_op(region) == Some(op)) => {
                    arrivals[index] = Arrivals::Varying
                }
                None => arrivals[index] = arrivals[index].join(Arrivals::Only(value)),
            }
        }
    }
    let mut pending: Vec<usize> = (0..slots.len()).collect();
    while let Some(source) = pending.pop() {
        for &fed in &feeds[source] {
            let joined = arrivals[fed].join(arrivals[source]);
            pending.extend((std::mem::replace(&mut arrivals[fed], joined) != joined).then_some(fed));
        }
    }
    let mut changed = false;
    for (slot, arrivals) in slots.iter().zip(arrivals) {
        if let Arrivals::Only(value) = arrivals {
            slot.receivers.iter().for_each(|&receiver| changed |= redirect(b, receiver, value));
        }
    }
    changed.then_some(())
}

/// Of two slots that are sent the same values, the first does for both.
fn share_duplicate_values(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let mut changed = false;
    for channel in channels(b, op) {
        let (mut first_with, width) = (FxHashMap::default(), channel.width(b));
        for position in (0..width).filter(|_| width > 1) {
            let first = *first_with.entry(channel.sent(b, position)).or_insert(position);
            for (old, new) in channel.receivers(b, position).into_iter().zip(channel.receivers(b, first)) {
                changed |= redirect(b, old, new);
            }
        }
    }
    changed.then_some(())
}

fn drop_unused_values(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let is_used = |channel: &Channel, position| channel.receivers(b, position).iter().any(|&value| b.has_uses(value));
    let channel = channels(b, op).into_iter().find(|channel| !(0..channel.width(b)).all(|at| is_used(channel, at)))?;
    let keep: Vec<bool> = (0..channel.width(b)).map(|position| is_used(&channel, position)).collect();
    let from = |first| [vec![true; first], keep.clone()].concat();
    for &(sender, first) in &channel.senders {
        let operands: Values = kept(b.operands(sender), &from(first));
        b.set_operands(sender, &operands);
    }
    if let Some((block, first)) = channel.block {
        retain_arguments(b, block, &from(first));
    }
    if channel.results.is_some() {
        let results: Values = kept(&b.results(op).collect::<Values>(), &keep);
        let smaller = with_results(b, op, &b.types_of(&results));
        results.into_iter().zip(b.results(smaller)).for_each(|(old, new)| b.replace_all_uses(old, new));
        b.erase(op);
    }
    Some(())
}
