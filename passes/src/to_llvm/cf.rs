//! `--convert-cf-to-llvm`.

use rustc_hash::FxHashSet;
use terrace_dialect_llvm::{self as llvm, build};
use terrace_dialects::cf::{Assert, Br, CondBr, Switch};
use terrace_dialects::checked::Require;
use terrace_ir::{Attr, Block, Body, Builder, InsertPoint, Loc, Name, Op, OpState, Result, Type};

use super::strings::string_address;
use super::{INDEX_BITWIDTH, LlvmConversions, ToLlvm, call_external, llvm_pass};
use crate::lower::scf_to_cf::allow_branches;
use crate::{Converted, PassDef, Values};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-cf-to-llvm",
    doc: "Converts branches and assertions to the LLVM dialect",
    options: &[INDEX_BITWIDTH],
    create: |options, registry| llvm_pass(options, registry, &[add_conversions]),
};

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    conversions.add(convert_br);
    conversions.add(convert_cond_br);
    conversions.add(convert_switch);
    conversions.add(convert_assert);
}

/// This comes before the operands are read: a branch to its own block may pass arguments that this replaces.
fn convert_targets(cv: &mut ToLlvm<'_, '_>, op: Op) -> Converted {
    for ty in cv.types_of(cv.operands(op)) {
        cv.expand_type(ty)?;
    }
    (0..cv.successors(op).len()).try_for_each(|index| cv.convert_block(cv.successors(op)[index]))
}

fn replace_keeping_attrs(cv: &mut ToLlvm<'_, '_>, op: Op, mut state: OpState) -> Converted {
    let ctx = cv.ctx;
    cv.discardable_entries(ctx, op).iter().for_each(|&(name, value)| state.set_attr(ctx, name.as_str(ctx), value));
    cv.replace_with(op, state);
    Ok(())
}

fn convert_br(cv: &mut ToLlvm<'_, '_>, op: Br) -> Converted {
    convert_targets(cv, op.0)?;
    let operands = cv.converted_operands(op)?;
    let state = llvm::Br::state(cv, &operands, op.target(cv));
    replace_keeping_attrs(cv, op.0, state)
}

fn convert_cond_br(cv: &mut ToLlvm<'_, '_>, op: CondBr) -> Converted {
    convert_targets(cv, op.0)?;
    let (ctx, condition) = (cv.ctx, cv.value(op.condition(cv))?);
    let (then, otherwise) =
        (cv.values_of(|body| op.true_operands(body))?, cv.values_of(|body| op.false_operands(body))?);
    let mut state = llvm::CondBr::state(cv, condition, &then, &otherwise, op.true_target(cv), op.false_target(cv));
    if let Some(weights) = op.branch_weights(ctx, cv) {
        state.set_attr(ctx, "branch_weights", ctx.dense_array(Type::I32, weights));
    }
    replace_keeping_attrs(cv, op.0, state)
}

fn convert_switch(cv: &mut ToLlvm<'_, '_>, op: Switch) -> Converted {
    convert_targets(cv, op.0)?;
    let (ctx, flag, mut default, mut cases) =
        (cv.ctx, cv.value(op.flag(cv))?, op.default_edge(cv), op.cases(cv.ctx, cv));
    // LLVM allows no value twice, and the first case is the one that is taken.
    let mut seen = FxHashSet::default();
    cases.retain(|&(value, _)| seen.insert(value));
    for edge in [&mut default].into_iter().chain(cases.iter_mut().map(|(_, edge)| edge)) {
        edge.operands = cv.values(&edge.operands)?;
    }
    let ty = cv.type_of(flag);
    let signless = |value: Attr| value.as_int(ctx).map_or(value, |bits| ctx.ap_int(ty, bits.clone()));
    let cases: Vec<_> = cases.iter().map(|(value, edge)| (signless(*value), edge.target, &edge.operands[..])).collect();
    build::switch(cv, flag, (default.target, &default.operands), &cases);
    cv.erase(op);
    Ok(())
}

/// An empty block that is reached when an assertion fails.
pub(super) struct Failed {
    pub block: Block,
    pub message: Name,
    /// What the message of a `checked.require` shows. None for a `cf.assert`.
    pub values: Option<Values>,
    pub loc: Loc,
}

/// Replaces this op and those of its kind after it in its block by branches. They are done together so that the block
/// can be split from its end. The kinds are `cf.assert` and `checked.require`.
pub(super) fn branch_on_assertions(
    b: &mut Builder<'_>,
    first: Op,
    is_wanted: fn(&Body, Op) -> bool,
) -> Result<Vec<Failed>> {
    allow_branches(b, first)?;
    let region = b.parent_region(first).expect("an op that is being converted is in a region");
    let asserts: Vec<Op> =
        std::iter::successors(Some(first), |&op| b.next_op(op)).filter(|&op| is_wanted(b, op)).collect();
    let failed = |&op: &Op| Failed {
        message: b.cast::<Require>(op).map_or_else(|| Assert(op).message(b.ctx, b), |op| op.message(b.ctx, b)),
        values: b.cast::<Require>(op).map(|op| op.values(b).into()),
        loc: b.loc(op),
        block: b.append_block(region, &[], Loc::UNKNOWN),
    };
    let failures: Vec<Failed> = asserts.iter().map(failed).collect();
    for (&op, failed) in asserts.iter().zip(&failures).rev() {
        let after = InsertPoint::after(b, op);
        let rest = b.split_block(after);
        b.move_before(op);
        llvm::CondBr::build(b, b.operand(op, 0), &[], &[], rest, failed.block);
        b.erase(op);
    }
    Ok(failures)
}

/// A failure prints the message and aborts.
fn convert_assert(cv: &mut ToLlvm<'_, '_>, op: Assert) -> Converted {
    for Failed { block, message, loc, .. } in branch_on_assertions(cv, op.0, Body::is::<Assert>)? {
        (cv.point, cv.loc) = (InsertPoint::End(block), loc);
        let text = string_address(cv, "assert_msg", message.as_bytes(cv.ctx));
        call_external(cv, "puts", None, &[text]);
        call_external(cv, "abort", None, &[]);
        llvm::Unreachable::build(cv);
    }
    Ok(())
}
