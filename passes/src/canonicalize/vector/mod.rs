//! Canonical forms of `vector` ops.

mod elements;
mod masks;
mod reduction;
mod reshape;
mod transfer;

pub(crate) use masks::empty_mask;
use terrace_dialects::vector::{Gather, TransferRead, TransferWrite};
use terrace_ir::decl::OpType;

use super::arith::become_op;
use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    elements::add(patterns);
    masks::add(patterns);
    reduction::add(patterns);
    reshape::add(patterns);
    transfer::add(patterns);
}

/// The rewrites that MLIR does when it folds, and so in every pass that lowers vectors.
pub(crate) fn add_simplifications(patterns: &mut Patterns) {
    patterns.add(elements::extract_at_constants);
    patterns.add(elements::extract_once);
    patterns.add_for(&[Gather::def()], masks::access_nothing);
    let transfers = [TransferRead::def(), TransferWrite::def()];
    patterns.add_for(&transfers, transfer::infer_in_bounds);
    patterns.add_for(&transfers, transfer::drop_full_mask);
}
