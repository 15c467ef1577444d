//! The maps that users may give to the ops that multiply matrices.

use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{IteratorKind, Structured};

use super::definition::{default_maps, indexing_maps};
use super::nest::{Maps, is_projected_permutation};

/// The loops that the init's map leaves out are reductions.
pub(super) const CONTRACTION: Structured = Structured {
    indexing_maps,
    iterators: |ctx, body, op| {
        let init = indexing_maps(ctx, body, op).last().and_then(|map| map.as_affine_map(ctx));
        let kind = |map, dim| if uses(map, dim) { IteratorKind::Parallel } else { IteratorKind::Reduction };
        init.into_iter().flat_map(|map| (0..map.dims).map(move |dim| kind(map, dim))).collect()
    },
};

fn uses(map: &AffineMap, dim: u32) -> bool {
    map.results.contains(&AffineExpr::Dim(dim))
}

/// The maps of the two inputs and the init.
fn three<'c>(ctx: &'c Context, body: &Body, op: Op, maps: &Maps) -> Result<[&'c AffineMap; 3]> {
    let maps: Vec<_> = maps.iter().filter_map(|map| map.as_affine_map(ctx)).collect();
    maps.try_into().map_err(|maps: Vec<_>| body.error(op, format!("needs 3 indexing maps, not {}", maps.len())))
}

pub(super) fn verify_contract(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let maps = three(ctx, body, op, &indexing_maps(ctx, body, op))?;
    for (index, map) in maps.iter().enumerate() {
        ensure!(is_projected_permutation(map), body, op, "needs the results of map {index} to be different dimensions");
        ensure!(map.dims == maps[0].dims, body, op, "needs all of its maps to take the same number of dimensions");
    }
    let mut summed = (0..maps[0].dims).filter(|&dim| !uses(maps[2], dim)).peekable();
    ensure!(summed.peek().is_some(), body, op, "needs a dimension to sum over: one that the init's map leaves out");
    match summed.find(|&dim| !uses(maps[0], dim) || !uses(maps[1], dim)) {
        Some(dim) => Err(body.error(op, format!("needs d{dim} to index both inputs, or else the init"))),
        None => Ok(()),
    }
}

/// An input may be transposed within its matrix, and may lack any dimension but the one that is summed over.
pub(super) fn verify_matmul_maps(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let maps = three(ctx, body, op, &indexing_maps(ctx, body, op))?;
    let defaults = three(ctx, body, op, &default_maps(ctx, body, op))?;
    let (summed, has_batch) = (defaults[0].dims - 1, defaults[0].results.len() == 3);
    for (index, (map, default)) in maps.into_iter().zip(defaults).enumerate() {
        let mut rest = default.results.iter();
        let keeps_order = map.results.iter().all(|result| rest.any(|other| other == result));
        let fits = if index == 2 {
            !has_batch || map == default
        } else if map.results.len() < default.results.len() {
            keeps_order && uses(map, summed)
        } else {
            map.results.len() == default.results.len()
                && map.results.iter().all(|result| default.results.contains(result))
                && (!has_batch || map.results[0] == default.results[0])
        };
        let text = |map: &AffineMap| ctx.affine_map(map.clone()).display(ctx);
        let variants = if index == 2 { "" } else { ", or that with its matrix transposed or dimensions broadcast" };
        ensure!(fits, body, op, "needs map {index} to be {}{variants}, not {}", text(default), text(map));
    }
    Ok(())
}
