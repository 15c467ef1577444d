//! Canonical forms of linalg ops.

mod fill;
mod pack;
mod rearrange;
mod shapes;

use terrace_dialects::linalg::{self, LoopNest};
use terrace_dialects::tensor;
use terrace_ir::decl::OpType;
use terrace_ir::interfaces::{DestinationStyle, Structured};
use terrace_ir::{Builder, Op, Value};

use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    let structured: Vec<_> = linalg::DIALECT.all_ops().filter(|def| def.interface::<Structured>().is_some()).collect();
    let may_be_idle = [linalg::Generic::def(), linalg::Copy::def(), linalg::Transpose::def(), linalg::Broadcast::def()];
    patterns.add_for(&may_be_idle, erase_identity);
    patterns.add_for(&structured, erase_empty);
    patterns.add_for(&structured, shapes::refine_tensors);
    patterns.add_for(&structured, shapes::absorb_memref_casts);
    fill::add(patterns);
    pack::add(patterns);
    rearrange::add(patterns);
}

/// Replaces an op by values that differ from its results at most in which sizes are static.
fn replace_with_casts(b: &mut Builder<'_>, op: impl Into<Op>, values: &[Value]) -> Option<()> {
    let op = op.into();
    let types = b.result_types(op);
    let values: Vec<_> =
        types.into_iter().zip(values).map(|(ty, &value)| tensor::Cast::if_needed(b, ty, value)).collect();
    b.replace(op, &values);
    Some(())
}

/// The init that a result of a destination-style op is tied to.
fn init_of(b: &Builder<'_>, result: Value) -> Option<Value> {
    let op = b.defining_op(result)?;
    let mut ties = b.def(op).interface::<DestinationStyle>()?.ties(b.ctx, b, op);
    ties.find(|&(tied, _)| tied == result).map(|(_, init)| b.operand(op, init))
}

/// An op on a memref without elements does nothing.
fn erase_empty(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let nest = LoopNest::of(b.ctx, b, op).filter(|_| b.results(op).is_empty())?;
    (0..nest.iterators.len()).any(|index| nest.static_size(b.ctx, b, index) == Some(0)).then(|| b.erase(op))
}

/// An op that only passes elements on, each to its own place.
fn erase_identity(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, block) = (b.ctx, Structured::block(b, op));
    let nest = LoopNest::of(ctx, b, op).filter(|_| b.first_op(block) == b.last_op(block))?;
    nest.maps.first().filter(|&first| first.permutation().is_some() && nest.maps.iter().all(|map| map == first))?;
    let source = |(&element, &init): (&Value, &Value)| {
        let source = nest.operands[b.arguments(block).iter().position(|&argument| argument == element)?];
        let [from, to] = [source, init].map(|value| b.type_of(value).as_tensor(ctx).map(|ty| ty.encoding));
        // A copy of a tensor is written to give it a buffer of its own.
        (source == init || (from.is_some() && from == to && !b.is::<linalg::Copy>(op))).then_some(source)
    };
    let sources: Vec<_> = nest.yielded(b).iter().zip(nest.inits()).map(source).collect::<Option<_>>()?;
    replace_with_casts(b, op, &sources)
}
