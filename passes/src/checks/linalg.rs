//! The operands of a linalg op must agree on the sizes of its loops.

use terrace_dialects::affine::Apply;
use terrace_dialects::linalg::{LoopNest, Pack, Softmax, Tiling, Unpack};
use terrace_dialects::mixed::{Extent, Extents};
use terrace_ir::affine::AffineExpr;
use terrace_ir::{Builder, Op, Value};

use super::build::*;
use super::shapes::{require_sizes, same_shape};

/// None if the op is not one of this file's, or nothing more can be checked.
pub(super) fn check(b: &mut Builder<'_>, op: Op) -> Option<()> {
    if let Some(op) = b.cast::<Softmax>(op) {
        same_shape(b, [op.input(b), op.output(b)], "the input", "the output")
    } else if let Some(op) = b.cast::<Pack>(op) {
        packing(b, op.source(b), op.dest(b), &op.tiling(b.ctx, b))
    } else if let Some(op) = b.cast::<Unpack>(op) {
        packing(b, op.dest(b), op.source(b), &op.tiling(b.ctx, b))
    } else {
        structured(b, &LoopNest::of(b.ctx, b, op)?)
    }
}

fn structured(b: &mut Builder<'_>, nest: &LoopNest<'_>) -> Option<()> {
    let shapes = Vec::from_iter(nest.operands.iter().map(|&operand| sizes(b, operand).unwrap_or_default()));
    let mut trips = Extents::new();
    for index in 0..nest.iterators.len() {
        let (first, first_dim) = nest.dims_of_loop(index).next()?;
        let wanted = *shapes[first].get(first_dim)?;
        for (operand, dim) in nest.dims_of_loop(index).skip(1) {
            let found = *shapes[operand].get(dim)?;
            let is_same = equal(b, found, wanted);
            let message = format!(
                "mismatched shapes: dimension {dim} of operand {operand} has size {{}}, \
                 but dimension {first_dim} of operand {first} has size {{}}"
            );
            require(b, is_same, &message, &[found, wanted]);
        }
        trips.push(wanted);
    }
    for (operand, (map, shape)) in nest.maps.iter().zip(&shapes).enumerate() {
        for (dim, (result, &size)) in map.results.iter().zip(shape).enumerate() {
            if !matches!(result, AffineExpr::Dim(_)) {
                let message =
                    format!("index {{}} is out of bounds for dimension {dim} of operand {operand}, whose size is {{}}");
                for index in extremes(b, result, &trips) {
                    let (is_inside, never_runs) = (is_below(b, index, size), is_empty(b, &trips));
                    let is_fine = or(b, is_inside, never_runs);
                    require(b, is_fine, &message, &[index, size]);
                }
            }
        }
    }
    Some(())
}

/// The index in two iterations, which are its least and its greatest if it is monotonic in each loop.
fn extremes(b: &mut Builder<'_>, index: &AffineExpr, trips: &[Extent]) -> [Extent; 2] {
    const FAR: i64 = 1 << 20;
    let at = |moved: Option<usize>| {
        index
            .evaluate(&|leaf| Some(if moved.is_some_and(|dim| *leaf == AffineExpr::Dim(dim as u32)) { FAR } else { 0 }))
    };
    [false, true].map(|is_greatest| {
        let corner = (0..trips.len()).map(|dim| match (at(Some(dim)) >= at(None)) == is_greatest {
            true => AffineExpr::Symbol(dim as u32) - 1,
            false => 0.into(),
        });
        Apply::emit_folded(b, &index.substitute(&Vec::from_iter(corner), &[]), trips)
    })
}

fn packing(b: &mut Builder<'_>, plain: Value, packed: Value, tiling: &Tiling) -> Option<()> {
    let (plain, packed) = (sizes(b, plain)?, sizes(b, packed)?);
    let mut wanted = packed.clone();
    wanted[tiling.outer.len()..].copy_from_slice(&tiling.tiles);
    for (place, &dim) in tiling.outer.iter().enumerate() {
        let size = plain[dim as usize];
        let Some((_, tile)) = tiling.tile_of(dim) else {
            wanted[place] = size;
            continue;
        };
        let room = mul(b, packed[place], tile);
        let has_room = at_most(b, size, room);
        let message = "mismatched shapes: dimension {} has size {}, which is more than {} tiles of {}";
        require(b, has_room, message, &[dim.into(), size, packed[place], tile]);
    }
    require_sizes(b, &packed, &wanted, "the packed tensor", "what the plain one packs to");
    Some(())
}
