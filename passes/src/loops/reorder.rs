//! Interchange and tiling: other orders for the iterations of loops that nest perfectly, a *band*.

use std::cmp::Ordering;

use terrace_dialects::arith::{AddI, Constant, MinSI, SubI};
use terrace_dialects::scf::For;
use terrace_ir::{Body, Builder, Op, Value};

use super::analysis::{Access, Facts, Stride};
use super::counted::Counted;
use super::distribute::isolate;
use crate::Values;
use crate::transforms::parallel_loops::loop_nest;

/// A loop that is shorter gains nothing by being the innermost.
const FEW_TRIPS: u64 = 8;

/// The tile of a transposition. Its rows on both sides stay in the first two caches, even if they share cache sets.
const TRANSPOSE_TILE: [i64; 2] = [32, 32];

/// The tile of a product of matrices, from the outermost loop in. The block that is used again takes 128 KiB of `f32`.
const PRODUCT_TILE: [i64; 3] = [32, 64, 512];

/// With fewer elements, data that is used again stays in the second cache anyway.
const CACHED_ELEMENTS: u64 = 100_000;

/// The loops around a leaf that could join it in a band, from the outermost to the leaf.
fn possible_band(body: &Body, facts: &Facts<'_>, leaf: Counted) -> Vec<Counted> {
    let mut band = Vec::<Counted>::new();
    for counted in std::iter::successors(Some(leaf), |counted| counted.parent(facts.ctx, body)) {
        let mut bounds = band.iter().flat_map(|inner| &body.operands(inner.op)[..3]);
        if !counted.inits(body).is_empty() || bounds.any(|&bound| counted.defines(body, bound)) {
            break;
        }
        band.insert(0, counted);
    }
    band
}

/// Makes the loops nest perfectly.
fn form(b: &mut Builder<'_>, facts: &Facts<'_>, band: &[Counted]) -> bool {
    band.windows(2).rev().all(|pair| isolate(b, facts, pair[0], pair[1]))
}

fn pairs(accesses: &[Access]) -> impl Iterator<Item = [&Access; 2]> {
    accesses.iter().flat_map(move |first| accesses.iter().map(move |second| [first, second]))
}

/// What would slow the loop if it were the innermost: first its far strides, then its stores to one place.
fn cost_as_leaf(body: &Body, facts: &Facts<'_>, accesses: &[Access], counted: Counted) -> (usize, usize) {
    let strides = || accesses.iter().map(|access| (access.stride(facts.ctx, body, counted), access.writes()));
    (
        strides().filter(|found| found.0 == Stride::Far).count(),
        strides().filter(|&found| found == (Stride::None, true)).count(),
    )
}

/// Moves into the innermost place the loop whose accesses run along memory.
pub(super) fn interchange(b: &mut Builder<'_>, facts: &Facts<'_>, leaf: Counted) -> bool {
    let (band, accesses) = (possible_band(b, facts, leaf), facts.accesses(b, leaf.op));
    let cost = |level: &usize| cost_as_leaf(b, facts, &accesses, band[*level]);
    let Some(last) = band.len().checked_sub(1) else { return false };
    let moves = |&level: &usize| accesses.iter().any(|access| access.stride(facts.ctx, b, band[level]) == Stride::Near);
    let is_long = |&level: &usize| facts.trips(b, band[level].op) >= FEW_TRIPS;
    let mut better: Vec<usize> =
        (0..last).rev().filter(|level| cost(level) < cost(&last)).filter(moves).filter(is_long).collect();
    better.sort_by_key(cost);
    let is_legal = |&level: &usize| {
        !pairs(&accesses).any(|pair| facts.is_carried_backwards(b, pair, (band[level], None), &band[level + 1..]))
    };
    let Some(level) = better.into_iter().find(is_legal) else { return false };
    let band = &band[level..];
    form(b, facts, band) && {
        let order: Vec<Counted> = band[1..].iter().chain(&band[..1]).copied().collect();
        let bounds: Vec<[Value; 3]> = order.iter().map(|&counted| bounds_of(b, counted)).collect();
        b.move_before(band[0].op);
        loop_nest(b, &bounds, &[], |b, point, _| move_contents(b, band, &order, point));
        b.erase(band[0].op);
        true
    }
}

fn bounds_of(body: &Body, counted: Counted) -> [Value; 3] {
    [counted.lower(body), counted.upper(body), For(counted.op).step(body)]
}

/// Moves all that the band does to the builder's place, where `point` stands for the variables of `order`.
fn move_contents(b: &mut Builder<'_>, band: &[Counted], order: &[Counted], point: &[Value]) -> Values {
    let place = b.point;
    let ops: Vec<Op> = band.iter().flat_map(|counted| counted.ops(b)).collect();
    ops.into_iter().filter(|&op| band.iter().all(|counted| counted.op != op)).for_each(|op| b.insert(op, place));
    order.iter().zip(point).for_each(|(counted, &value)| b.replace_all_uses(counted.variable, value));
    Values::new()
}

/// The tile for the innermost loops of the band, if their data would otherwise leave the cache before it is used again.
fn tile_sizes(body: &Body, facts: &Facts<'_>, band: &[Counted], accesses: &[Access]) -> Option<&'static [i64]> {
    let strides = |access: &Access, loops: &[Counted]| {
        loops.iter().map(|&counted| access.stride(facts.ctx, body, counted)).collect::<Vec<_>>()
    };
    let any = |loops, wanted: &[Stride]| accesses.iter().any(|access| strides(access, loops) == wanted);
    let is_large = |loops: &[Counted], sizes: &[i64]| {
        let trips = || loops.iter().map(|counted| facts.trips(body, counted.op));
        trips().fold(1, u64::saturating_mul) >= CACHED_ELEMENTS
            && trips().zip(sizes).any(|(trips, &size)| trips > size as u64)
    };
    let plane = &band[band.len().checked_sub(2)?..];
    if any(plane, &[Stride::Near, Stride::Far]) && is_large(plane, &TRANSPOSE_TILE) {
        return Some(&TRANSPOSE_TILE);
    }
    let space = &band[band.len().checked_sub(3)?..];
    let is_product = any(space, &[Stride::None, Stride::Far, Stride::Near])
        && any(space, &[Stride::Far, Stride::None, Stride::Near]);
    (is_product && is_large(plane, &PRODUCT_TILE[1..])).then_some(&PRODUCT_TILE)
}

/// Cuts the innermost loops into tiles that fit the cache.
pub(super) fn tile(b: &mut Builder<'_>, facts: &Facts<'_>, leaf: Counted) -> bool {
    let (band, accesses) = (possible_band(b, facts, leaf), facts.accesses(b, leaf.op));
    let Some(sizes) = tile_sizes(b, facts, &band, &accesses) else { return false };
    let band = &band[band.len() - sizes.len()..];
    let is_crossed = |outer: usize| {
        let crosses = |&inner: &Counted| {
            pairs(&accesses)
                .any(|pair| facts.is_carried_with(b, pair, (band[outer], None), &[(inner, Ordering::Greater)]))
        };
        band[outer + 1..].iter().any(crosses)
    };
    if (0..band.len()).any(is_crossed) || !form(b, facts, band) {
        return false;
    }
    b.move_before(band[0].op);
    let whole: Vec<[Value; 3]> = band.iter().map(|&counted| bounds_of(b, counted)).collect();
    let tiled = |((counted, size), &[lower, upper, _]): ((&Counted, &i64), &[Value; 3])| {
        [lower, upper, Constant::index(b, counted.step * size)]
    };
    let tiles: Vec<[Value; 3]> = band.iter().zip(sizes).zip(&whole).map(tiled).collect();
    loop_nest(b, &tiles, &[], |b, corner, _| {
        let inside = |level: usize| {
            let ([_, upper, length], start) = (tiles[level], corner[level]);
            let left = SubI::emit(b, upper, start);
            let length = MinSI::emit(b, left, length);
            [start, AddI::emit(b, start, length), whole[level][2]]
        };
        let bounds: Vec<[Value; 3]> = (0..band.len()).map(inside).collect();
        loop_nest(b, &bounds, &[], |b, point, _| move_contents(b, band, band, point)).1
    });
    b.erase(band[0].op);
    true
}
