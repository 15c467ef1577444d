//! Which values may be the dimensions and the symbols of an affine map.

use smallvec::{SmallVec, smallvec};
use terrace_ir::decl::prelude::*;

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};
use crate::mixed::Extent;
use crate::{memref, tensor};

/// How many values one question may look at. Without a limit, asking about each op of a long chain is quadratic.
const SEARCH_LIMIT: usize = 64;

type Sources = SmallVec<[Value; 4]>;

fn owner(body: &Body, value: Value) -> Option<Op> {
    body.block_op(body.defining_block(value)?)
}

fn is_top_level(body: &Body, value: Value) -> bool {
    owner(body, value).is_some_and(|owner| body.has_trait(owner, Traits::AFFINE_SCOPE))
}

/// Whether the value is an `index` and follows a rule, which gives the values that must follow it in turn or else None.
/// None if there are too many to tell.
fn follows(body: &Body, value: Value, rule: impl Fn(Value) -> Option<Sources>) -> Option<bool> {
    let mut needed: SmallVec<[Value; 8]> = smallvec![value];
    for checked in 0..=SEARCH_LIMIT {
        let Some(&value) = needed.get(checked) else { return Some(true) };
        let Some(sources) = rule(value).filter(|_| body.type_of(value) == Type::INDEX) else { return Some(false) };
        for source in sources {
            if !needed.contains(&source) {
                needed.push(source);
            }
        }
    }
    None
}

/// The tensor or memref that the op asks a size of.
fn measured(body: &Body, op: Op) -> Option<Value> {
    body.operands(op).first().copied().filter(|_| body.is::<memref::Dim>(op) || body.is::<tensor::Dim>(op))
}

fn as_symbol(ctx: &Context, body: &Body, value: Value) -> Option<bool> {
    follows(body, value, |value| {
        if is_top_level(body, value) {
            return Some(Sources::new());
        }
        let op = body.defining_op(value)?;
        match measured(body, op) {
            Some(source) if is_top_level(body, source) => Some(body.operands(op)[1..].into()),
            Some(_) => Some(known_size(ctx, body, body.cast(op)?)?.as_value().into_iter().collect()),
            None => (body.has_trait(op, Traits::PURE) && body.regions(op).is_empty()).then(|| body.operands(op).into()),
        }
    })
}

fn known_size(ctx: &Context, body: &Body, dim: memref::Dim) -> Option<Extent> {
    let &[source, index] = body.operands(dim.0) else { return None };
    memref::Dim::known_size(ctx, body, source, body.constant_int(ctx, index)?.try_into().ok()?)
}

fn as_dim(ctx: &Context, body: &Body, value: Value) -> Option<bool> {
    follows(body, value, |value| {
        let is_given = match body.defining_op(value) {
            Some(op) if body.is::<Apply>(op) || body.is::<DelinearizeIndex>(op) || body.is::<LinearizeIndex>(op) => {
                return Some(if is_top_level(body, value) { Sources::new() } else { body.operands(op).into() });
            }
            Some(op) => measured(body, op).is_some_and(|source| is_top_level(body, source)),
            None => owner(body, value).is_some_and(|owner| {
                body.is::<Parallel>(owner) || (body.is::<For>(owner) && body.argument_index(value) == Some(0))
            }),
        };
        (is_given || as_symbol(ctx, body, value) != Some(false)).then(Sources::new)
    })
}

/// Whether the value is known to be the same throughout the loops around it: an `index` that is defined directly in a
/// function, a size of a memref that is, or the result of pure ops on those.
pub fn is_valid_symbol(ctx: &Context, body: &Body, value: Value) -> bool {
    as_symbol(ctx, body, value) == Some(true)
}

/// Whether the value is known to be a symbol, the variable of an affine loop, or an affine function of those.
pub fn is_valid_dim(ctx: &Context, body: &Body, value: Value) -> bool {
    as_dim(ctx, body, value) == Some(true)
}

/// Whether the value is known to change with an affine loop, so that it must be a dimension and not a symbol.
pub fn is_only_dim(ctx: &Context, body: &Body, value: Value) -> bool {
    as_symbol(ctx, body, value) == Some(false) && is_valid_dim(ctx, body, value)
}

/// Checks the operands of a map or a set with `inputs` of them, of which the first `dims` must be fit to be dimensions
/// and the rest to be symbols. A value that has too many sources to tell passes.
pub(super) fn verify_inputs(
    ctx: &Context,
    body: &Body,
    op: Op,
    what: &str,
    (dims, inputs): (usize, usize),
    operands: &[Value],
) -> Result<()> {
    let found = operands.len();
    ensure!(found == inputs, body, op, "needs {} for {what}, but has {found}", plural(inputs, "operand"));
    for (position, &value) in operands.iter().enumerate() {
        let (verdict, role, rule) = if position < dims {
            (
                as_dim(ctx, body, value),
                "dimension",
                "a symbol, an affine loop's variable or an affine function of those",
            )
        } else {
            (
                as_symbol(ctx, body, value),
                "symbol",
                "an index that is defined directly in the function, or computed from such",
            )
        };
        ensure!(
            verdict != Some(false),
            body,
            op,
            "cannot take operand {position} of {what} as a {role}; it must be {rule}"
        );
    }
    Ok(())
}
