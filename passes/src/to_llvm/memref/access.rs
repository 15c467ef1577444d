//! Loads, stores, atomic updates and hints.

use terrace_dialect_llvm::{self as llvm, AtomicBinOp, AtomicOrdering, build, intr};
use terrace_dialects::arith::AtomicRMWKind;
use terrace_dialects::memref;
use terrace_ir::{Diagnostic, Op, Type, Value};

use super::blocks::{block_before, may_branch, split_before};
use super::constant;
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm};
use crate::{Converted, Failure, Values};

pub(super) fn add(conversions: &mut LlvmConversions) {
    conversions.add(load);
    conversions.add(store);
    conversions.add(atomic_rmw);
    conversions.add(generic_atomic_rmw);
    conversions.add(prefetch);
    conversions.add(assume_alignment);
    conversions.add(distinct_objects);
}

/// The address for an op whose operands end with a memref and its indices.
fn address(cv: &mut ToLlvm<'_, '_>, op: Op, in_bounds: bool) -> Converted<Value> {
    let operands = Values::from_slice(&cv.operands(op)[cv.def(op).operands.len() - 2..]);
    Descriptor::element_address(cv, operands[0], &operands[1..], in_bounds)
}

fn load(cv: &mut ToLlvm<'_, '_>, op: memref::Load) -> Converted {
    let (ctx, ty) = (cv.ctx, cv.converted_type_of(op.result(cv))?);
    let (alignment, nontemporal) = (op.alignment(ctx, cv), op.nontemporal(ctx, cv) == Some(true));
    let address = address(cv, op.0, true)?;
    let state = llvm::Load::state(cv, ty, address);
    let load = llvm::Load(cv.replace_with(op, state));
    if alignment.is_some() || nontemporal {
        load.set_alignment(ctx, cv, alignment);
        load.set_nontemporal(ctx, cv, nontemporal);
    }
    Ok(())
}

fn store(cv: &mut ToLlvm<'_, '_>, op: memref::Store) -> Converted {
    let ctx = cv.ctx;
    let (alignment, nontemporal) = (op.alignment(ctx, cv), op.nontemporal(ctx, cv) == Some(true));
    let value = op.value(cv);
    let (value, address) = (cv.value(value)?, address(cv, op.0, true)?);
    let state = llvm::Store::state(cv, value, address);
    let store = llvm::Store(cv.replace_with(op, state));
    if alignment.is_some() || nontemporal {
        store.set_alignment(ctx, cv, alignment);
        store.set_nontemporal(ctx, cv, nontemporal);
    }
    Ok(())
}

/// The LLVM dialect has atomics for fewer types. Its own verifier says which.
fn check_atomic(cv: &mut ToLlvm<'_, '_>, atomic: Op) -> Converted {
    let verified = cv.def(atomic).verify.iter().try_for_each(|verify| verify(cv.ctx, cv, atomic));
    verified.map_err(|error| {
        Diagnostic::error(cv.loc(atomic), format!("this cannot be lowered: {}", error.message())).into()
    })
}

fn atomic_rmw(cv: &mut ToLlvm<'_, '_>, op: memref::AtomicRMW) -> Converted {
    let (kind, value) = (op.kind(cv.ctx, cv), op.value(cv));
    let value = cv.value(value)?;
    let operation = match kind {
        AtomicRMWKind::AddF => AtomicBinOp::FAdd,
        AtomicRMWKind::AddI => AtomicBinOp::Add,
        AtomicRMWKind::AndI => AtomicBinOp::And,
        AtomicRMWKind::Assign => AtomicBinOp::Xchg,
        AtomicRMWKind::MaximumF => AtomicBinOp::FMaximum,
        AtomicRMWKind::MaxNumF => AtomicBinOp::FMax,
        AtomicRMWKind::MaxS => AtomicBinOp::Max,
        AtomicRMWKind::MaxU => AtomicBinOp::UMax,
        AtomicRMWKind::MinimumF => AtomicBinOp::FMinimum,
        AtomicRMWKind::MinNumF => AtomicBinOp::FMin,
        AtomicRMWKind::MinS => AtomicBinOp::Min,
        AtomicRMWKind::MinU => AtomicBinOp::UMin,
        AtomicRMWKind::OrI => AtomicBinOp::Or,
        AtomicRMWKind::XOrI => AtomicBinOp::Xor,
        AtomicRMWKind::MulF => return retry_loop(cv, op.0, |cv, old| Ok(llvm::FMul::emit(cv, old, value))),
        AtomicRMWKind::MulI => return retry_loop(cv, op.0, |cv, old| Ok(llvm::Mul::emit(cv, old, value))),
    };
    let address = address(cv, op.0, false)?;
    let state = llvm::AtomicRmw::state(cv, address, value, operation, AtomicOrdering::AcqRel);
    let atomic = cv.replace_with(op, state);
    check_atomic(cv, atomic)
}

fn generic_atomic_rmw(cv: &mut ToLlvm<'_, '_>, op: memref::GenericAtomicRMW) -> Converted {
    let block = cv.single_block(op.atomic_body(cv)).ok_or(Failure::NoMatch)?;
    let end = cv.last_op(block).ok_or(Failure::NoMatch)?;
    retry_loop(cv, op.0, |cv, old| {
        let (argument, yielded, point) = (cv.arguments(block)[0], cv.operand(end, 0), cv.point);
        cv.erase(end);
        let here = point.block(cv).ok_or(Failure::NoMatch)?;
        cv.take_arguments(block);
        cv.replace_argument(here, argument, &[old]);
        cv.inline_block(block, point, &[]);
        cv.value(yielded)
    })
}

/// Replaces an atomic update by a loop that computes the new element from the old one, and stores it unless another
/// thread has changed the element meanwhile. Floats are compared as their bits, so that a NaN equals itself.
fn retry_loop(
    cv: &mut ToLlvm<'_, '_>,
    op: Op,
    update: impl FnOnce(&mut ToLlvm<'_, '_>, Value) -> Converted<Value>,
) -> Converted {
    let (ctx, ty) = (cv.ctx, cv.converted_type_of(cv.result(op, 0))?);
    let bits = ctx.int_type(ty.scalar_width(ctx).filter(|_| may_branch(cv, op)).ok_or(Failure::NoMatch)?);
    let cast =
        |cv: &mut ToLlvm<'_, '_>, to: Type, value| if bits == ty { value } else { llvm::Bitcast::emit(cv, to, value) };
    let address = address(cv, op, false)?;
    let first = llvm::Load::emit(cv, bits, address);
    let done = split_before(cv, op);
    let attempt = block_before(cv, done, &[bits]);
    llvm::Br::build(cv, &[first], attempt);
    cv.move_to_end(attempt);
    let expected = cv.arguments(attempt)[0];
    let old = cast(cv, ty, expected);
    let new = update(cv, old)?;
    let new = cast(cv, bits, new);
    let exchange = llvm::CmpXchg::build(cv, address, expected, new, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic);
    check_atomic(cv, exchange.0)?;
    let outcome = cv.result(exchange.0, 0);
    let [found, stored] = [0, 1].map(|field| build::extract_value(cv, outcome, &[field]));
    let result = cast(cv, ty, found);
    llvm::CondBr::build(cv, stored, &[], &[found], done, attempt);
    cv.replace(op, &[result]);
    Ok(())
}

fn prefetch(cv: &mut ToLlvm<'_, '_>, op: memref::Prefetch) -> Converted {
    let (ctx, address) = (cv.ctx, address(cv, op.0, false)?);
    let (writes, is_data) = (op.is_write(ctx, cv).into(), op.is_data_cache(ctx, cv).into());
    let state = intr::Prefetch::state(cv, address, writes, op.locality_hint(ctx, cv), is_data);
    cv.replace_with(op, state);
    Ok(())
}

/// Tells LLVM a fact about two operands.
fn assume(cv: &mut ToLlvm<'_, '_>, truth: Value, fact: &str, operands: [Value; 2]) {
    let (ctx, assumption) = (cv.ctx, intr::Assume::build(cv, truth, &operands));
    assumption.set_op_bundle_sizes(ctx, cv, &[2]);
    assumption.set_op_bundle_tags(ctx, cv, Some(&[ctx.string(fact)]));
}

fn assume_alignment(cv: &mut ToLlvm<'_, '_>, op: memref::AssumeAlignment) -> Converted {
    let (memref, bytes) = (op.memref(cv), op.alignment(cv.ctx, cv));
    let (start, descriptor) = (Descriptor::element_address(cv, memref, &[], false)?, cv.value(memref)?);
    let (truth, bytes) = (build::int(cv, Type::I1, 1), constant(cv, bytes));
    assume(cv, truth, "align", [start, bytes]);
    cv.replace(op, &[descriptor]);
    Ok(())
}

fn distinct_objects(cv: &mut ToLlvm<'_, '_>, op: memref::DistinctObjects) -> Converted {
    let (memrefs, descriptors) = (Values::from_slice(op.operands(cv)), cv.converted_operands(op)?);
    if memrefs.len() > 1 {
        let starts = memrefs.iter().map(|&memref| Descriptor::element_address(cv, memref, &[], false));
        let (starts, truth) = (starts.collect::<Converted<Values>>()?, build::int(cv, Type::I1, 1));
        for (index, &first) in starts.iter().enumerate() {
            starts[index + 1..].iter().for_each(|&second| assume(cv, truth, "separate_storage", [first, second]));
        }
    }
    cv.replace(op, &descriptors);
    Ok(())
}
