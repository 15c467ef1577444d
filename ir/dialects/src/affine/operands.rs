//! Which values may be the symbols of an affine map.

use smallvec::{SmallVec, smallvec};
use terrace_ir::decl::prelude::*;

use crate::memref;
use crate::mixed::Extent;

/// How many values one question may look at. Without a limit, asking about each op of a long chain is quadratic.
const SEARCH_LIMIT: usize = 64;

fn is_top_level(body: &Body, value: Value) -> bool {
    let owner = body.defining_block(value).and_then(|block| body.block_op(block));
    owner.is_some_and(|owner| body.has_trait(owner, Traits::AFFINE_SCOPE))
}

/// Whether the value is known to be the same throughout the loops around it: an `index` that is defined directly in a
/// function, a size of a memref that is, or the result of pure ops on those.
pub fn is_valid_symbol(ctx: &Context, body: &Body, value: Value) -> bool {
    let mut needed: SmallVec<[Value; 8]> = smallvec![value];
    let mut checked = 0;
    while let Some(&value) = needed.get(checked) {
        checked += 1;
        if body.type_of(value) != Type::INDEX || checked > SEARCH_LIMIT {
            return false;
        }
        if is_top_level(body, value) {
            continue;
        }
        let Some(op) = body.defining_op(value) else { return false };
        let sources: SmallVec<[Value; 4]> = match body.cast::<memref::Dim>(op) {
            Some(dim) if is_top_level(body, dim.source(body)) => smallvec![dim.index(body)],
            Some(dim) => match known_size(ctx, body, dim) {
                Some(size) => size.as_value().into_iter().collect(),
                None => return false,
            },
            None if body.has_trait(op, Traits::PURE) && body.regions(op).is_empty() => body.operands(op).into(),
            None => return false,
        };
        for source in sources {
            if !needed.contains(&source) {
                needed.push(source);
            }
        }
    }
    true
}

fn known_size(ctx: &Context, body: &Body, dim: memref::Dim) -> Option<Extent> {
    memref::Dim::known_size(ctx, body, dim.source(body), body.constant_int(ctx, dim.index(body))?.try_into().ok()?)
}
