//! Making room for the control flow that some ops turn into.

use terrace_dialect_llvm::Br;
use terrace_dialects::memref::{AllocaScope, AtomicRMW, GenericAtomicRMW, Reshape};
use terrace_ir::{Block, Body, InsertPoint, Op, Type};

use crate::to_llvm::ToLlvm;

/// Whether the op may become several blocks. The last of them needs an op to end it.
pub(super) fn may_branch(body: &Body, op: Op) -> bool {
    crate::lower::scf_to_cf::may_branch(body, op) && body.next_op(op).is_some()
}

fn may_split(body: &Body, op: Op) -> bool {
    body.is::<AllocaScope>(op) || body.is::<GenericAtomicRMW>(op) || body.is::<AtomicRMW>(op) || body.is::<Reshape>(op)
}

/// Moves the op and all after it to a new block, which is returned. The builder is left at the end of the old one.
pub(super) fn split_before(cv: &mut ToLlvm<'_, '_>, op: Op) -> Block {
    let head = cv.parent_block(op).expect("an op that is being converted is in a block");
    // Splitting a long block at each of many ops, from the top, would move its end again and again.
    let following = std::iter::successors(cv.next_op(op), |&at| cv.next_op(at));
    let later: Vec<Op> = following.filter(|&at| may_split(cv, at)).skip(15).step_by(16).collect();
    for at in later.into_iter().rev() {
        let tail = cv.split_block(InsertPoint::Before(at));
        cv.at(InsertPoint::End(head), |b| Br::build(b, &[], tail));
    }
    let tail = cv.split_block(InsertPoint::Before(op));
    cv.move_to_end(head);
    tail
}

/// A new block with arguments of these types, just before `next`.
pub(super) fn block_before(cv: &mut ToLlvm<'_, '_>, next: Block, types: &[Type]) -> Block {
    let (region, loc) = (cv.block_region(next).expect("the block is in a region"), cv.loc);
    let block = cv.append_block(region, types, loc);
    cv.insert_block(block, region, Some(next));
    block
}
