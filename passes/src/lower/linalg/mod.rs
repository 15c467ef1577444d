//! The passes that lead into the `linalg` dialect, and out of it to loops or to library calls.

mod contractions;
mod decompose;
mod from_tensors;
mod library;
mod loops;
mod schedule;
mod winograd;

pub(crate) use contractions::{PASS as TO_RUNTIME, factors};
pub(crate) use decompose::PASS as DECOMPOSE;
pub(crate) use from_tensors::{FROM_ELEMENTWISE, FROM_TENSOR};
pub(crate) use library::{PASS as TO_LIBRARY, mangle};
pub(crate) use loops::{TO_AFFINE_LOOPS, TO_FAST_LOOPS, TO_LOOPS, TO_PARALLEL_LOOPS};
use terrace_dialects::linalg::{self, Generic, LoopNest};
use terrace_dialects::mixed::Extent;
use terrace_dialects::{arith, memref, tensor};
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::interfaces::DestinationStyle;
use terrace_ir::{Body, Builder, Context, DYNAMIC, Op, Result, Value};

use crate::{GreedyConfig, PassDef, Patterns, pass, rewrite_greedily};

pub(crate) const GENERALIZE: PassDef = PassDef {
    name: "linalg-generalize-named-ops",
    doc: "Rewrites named linalg ops as linalg.generic",
    options: &[],
    create: |_, _| {
        pass(|cx, body| match rewrite_each(cx.ctx, body, generalize)? {
            true => rewrite_greedily(cx.ctx, body, &Patterns::default(), GreedyConfig::default()),
            false => Ok(()),
        })
    },
};

fn generalize(b: &mut Builder<'_>, op: Op) -> Result<()> {
    if let Some(nest) = LoopNest::of(b.ctx, b, op).filter(|_| !b.is::<Generic>(op)) {
        let maps = nest.maps.iter().map(|&map| map.clone());
        let generic = Generic::over(b, [nest.inputs(), nest.inits()], maps, &nest.iterators);
        let (from, to) = (b.regions(op)[0], generic.body(b));
        b.move_blocks(from, to, None);
        replace_by(b, op, generic.0);
    }
    Ok(())
}

/// Calls `rewrite` with a builder before each linalg op that works on whole arrays. Returns whether there were any.
fn rewrite_each(
    ctx: &Context,
    body: &mut Body,
    mut rewrite: impl FnMut(&mut Builder<'_>, Op) -> Result<()>,
) -> Result<bool> {
    let mut ops = Vec::new();
    body.walk(body.root(), &mut |op| {
        let def = body.def(op);
        if std::ptr::eq(def.dialect, &linalg::DIALECT) && def.interface::<DestinationStyle>().is_some() {
            ops.push(op);
        }
    });
    let b = &mut Builder::new(ctx, body);
    for &op in &ops {
        b.move_before(op);
        rewrite(b, op)?;
    }
    Ok(!ops.is_empty())
}

fn replace_by(b: &mut Builder<'_>, op: Op, new: Op) {
    let results: Vec<_> = b.results(new).collect();
    b.replace(op, &results);
}

/// Fails, naming the passes that must come first, if the op works on tensors.
fn require_memrefs(b: &Builder<'_>, op: Op, pass: &str) -> Result<()> {
    if !b.operands(op).iter().any(|&operand| b.type_of(operand).is_tensor(b.ctx)) {
        return Ok(());
    }
    let is_ready = b.is::<linalg::Softmax>(op) || !b.regions(op).is_empty();
    let first = if is_ready { String::new() } else { format!("'--{}' and then ", DECOMPOSE.name) };
    let error = b.error(op, format!("works on tensors, but '--{pass}' needs memrefs"));
    Err(error.with_help(format!("run {first}'--one-shot-bufferize' first")))
}

/// The size of a dimension of a ranked tensor or memref.
fn size_of(b: &mut Builder<'_>, array: Value, dim: usize) -> Extent {
    let ty = b.type_of(array);
    match ty.shape(b.ctx).map_or(DYNAMIC, |shape| shape[dim]) {
        DYNAMIC => {
            let dim = arith::Constant::index(b, dim as i64);
            if ty.is_tensor(b.ctx) { tensor::Dim::emit(b, array, dim) } else { memref::Dim::emit(b, array, dim) }.into()
        }
        size => size.into(),
    }
}

/// The map from `loops` indices to these of them.
fn projection(loops: usize, dims: impl IntoIterator<Item = usize>) -> AffineMap {
    AffineMap::new(loops as u32, 0, dims.into_iter().map(|dim| AffineExpr::Dim(dim as u32)))
}

/// The array that an op with one init leaves: its result, or else that memref.
fn outcome(b: &Builder<'_>, op: Op, init: Value) -> Value {
    b.results(op).next().unwrap_or(init)
}

/// Sets every element of a tensor or memref to `value`, and returns the outcome.
fn fill(b: &mut Builder<'_>, value: Value, init: Value) -> Result<Value> {
    linalg::build_named::<linalg::Fill>(b, &[value], init, &[]).map(|op| outcome(b, op.0, init))
}
