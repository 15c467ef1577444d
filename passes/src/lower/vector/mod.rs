//! Rewrites of `vector` ops into those that work on single rows, which have a direct form in the LLVM dialect.

mod combine;
mod masks;
mod memory;
mod print;
mod reshape;
mod rows;
pub(crate) mod scalable;
pub(crate) mod sizes;
mod transfer;
mod transfer_rows;

use combine::Lanes;
pub(crate) use reshape::reshaped;
pub(crate) use rows::replace_masked;
use terrace_dialects::vector::{Scatter, TransferRead, TransferWrite};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, Op};
use transfer::Bounds;
use transfer_rows::Splitting;

use crate::OptionKind::{Bool, Choice, Int};
use crate::canonicalize::vector::add_simplifications;
use crate::{
    GreedyConfig, OptionDef, Options, Pass, PassDef, Patterns, Registry, pass, rewrite_greedily, rewrite_once,
};

pub(crate) const LOWER_MASK: PassDef = PassDef {
    name: "lower-vector-mask",
    doc: "Gives the mask of a vector.mask to the transfer or the gather inside it",
    options: &[],
    create: |_, _| greedily(|patterns| patterns.add(masks::unwrap)),
};

pub(crate) const LOWER_MULTI_REDUCTION: PassDef = PassDef {
    name: "lower-vector-multi-reduction",
    doc: "Rewrites vector.multi_reduction into arithmetic on rows",
    options: &[OptionDef::new(
        "lowering-strategy",
        Choice(&["inner-parallel", "inner-reduction"]),
        "Whether rows are combined with each other, or each is reduced",
    )],
    create: |options, _| {
        let lanes =
            if options.text("lowering-strategy") == "inner-parallel" { Lanes::Parallel } else { Lanes::Reduced };
        greedily(|patterns| patterns.add(move |b, op| combine::multi_reduction(b, op, lanes)))
    },
};

pub(crate) const TO_SCF: PassDef = PassDef {
    name: "convert-vector-to-scf",
    doc: "Rewrites transfers and prints of vectors into loops over their rows or elements",
    options: &[
        OptionDef::new("full-unroll", Bool(false), "Write the loops over rows out, and use no buffer"),
        OptionDef::new("target-rank", Int(1), "How many dimensions a transfer may keep"),
        OptionDef::new("lower-tensors", Bool(false), "Rewrite transfers of tensors too"),
        OptionDef::new("lower-scalable", Bool(false), "Write a transposed scalable vector in a loop over its lanes"),
    ],
    create: create_to_scf,
};

pub(crate) const PREPARE: PassDef = PassDef {
    name: "prepare-vectors",
    doc: "Rewrites vector ops into those on single rows, without loops or buffers where it can",
    options: &[],
    create: create_prepare,
};

/// A pass that also folds, as MLIR's do.
fn greedily(add: impl FnOnce(&mut Patterns)) -> Pass {
    let mut patterns = Patterns::default();
    add_simplifications(&mut patterns);
    add(&mut patterns);
    pass(move |cx, body| rewrite_greedily(cx.ctx, body, &patterns, GreedyConfig::default()))
}

fn for_transfers(
    patterns: &mut Patterns,
    pattern: impl Fn(&mut Builder<'_>, Op) -> Option<()> + Clone + Send + Sync + 'static,
) {
    patterns.add_for(&[TransferRead::def(), TransferWrite::def()], pattern);
}

fn create_to_scf(options: &Options, _: &Registry) -> Pass {
    let (rank, tensors) = (options.int("target-rank").try_into().unwrap_or(0), options.bool("lower-tensors"));
    let splitting = Splitting { rank, tensors, bounds: Bounds::Upper };
    let split = if options.bool("full-unroll") { Splitting::unroll } else { Splitting::in_loops };
    greedily(|patterns| {
        for_transfers(patterns, transfer::sort_dimensions);
        if options.bool("lower-scalable") {
            patterns.add(move |b, op| transfer_rows::write_scalable_columns(b, op, splitting));
        }
        for_transfers(patterns, move |b, op| split(splitting, b, op));
        if rank == 1 {
            for_transfers(patterns, |b, op| transfer::by_elements(b, op, Bounds::Upper));
        }
        patterns.add(print::in_loops);
    })
}

/// The rewrites that need no control flow, less those of transfers.
fn add_straight_line(patterns: &mut Patterns, lanes: Lanes, shuffles_transposes: bool, narrow_masks: bool) {
    reshape::add(patterns, shuffles_transposes);
    masks::add_makers(patterns, narrow_masks);
    memory::add(patterns);
    patterns.add(move |b, op| combine::contract(b, op, lanes));
    patterns.add(|b, op| combine::multi_reduction(b, op, Lanes::Cheapest));
    patterns.add(combine::outer_product);
    patterns.add(combine::scan);
    patterns.add(masks::unwrap);
    for_transfers(patterns, transfer::sort_dimensions);
}

/// What `convert-vector-to-llvm` does before it converts.
pub(crate) fn before_conversion(options: &Options) -> Pass {
    let lanes = if options.text("vector-contract-lowering") == "dot" { Lanes::Reduced } else { Lanes::Parallel };
    let shuffles = options.text("vector-transpose-lowering") != "eltwise";
    greedily(|patterns| {
        add_straight_line(patterns, lanes, shuffles, options.bool("force-32bit-vector-indices"));
        patterns.add(reshape::broadcast);
        for_transfers(patterns, |b, op| transfer::contiguous(b, op, Bounds::Upper));
    })
}

fn create_prepare(_: &Options, _: &Registry) -> Pass {
    let (mut patterns, bounds) = (Patterns::default(), Bounds::Both);
    add_straight_line(&mut patterns, Lanes::Cheapest, true, true);
    for_transfers(&mut patterns, move |b, op| Splitting { rank: 1, tensors: false, bounds }.unroll(b, op));
    for_transfers(&mut patterns, move |b, op| transfer::contiguous(b, op, bounds));
    for_transfers(&mut patterns, move |b, op| transfer::by_elements(b, op, bounds));
    patterns.add(|b, op: Scatter| memory::by_rows(b, op.0, false));
    patterns.add(masks::masked_reduction);
    patterns.add(memory::see_through_cast);
    pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
}
