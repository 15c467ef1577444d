//! Interchange and tiling: other orders for the iterations of loops that nest perfectly, a *band*.

use std::cmp::Ordering;

use terrace_dialects::arith::{AddI, Constant, DivUI, MaxSI, MinSI, MulI, SubI};
use terrace_dialects::scf::For;
use terrace_ir::{Body, Builder, Op, Value};

use super::analysis::{Access, Facts, Stride};
use super::counted::{Counted, plus};
use super::distribute::isolate;
use crate::Values;
use crate::transforms::parallel_loops::loop_nest;

/// A loop that is shorter gains nothing by being the innermost.
const FEW_TRIPS: u64 = 8;

/// The tile of a transposition. Its rows on both sides stay in the first two caches, even if they share cache sets.
const TRANSPOSE_TILE: [i64; 2] = [32, 32];

/// The tile of a product of matrices, from the outermost loop in. The block that is used again takes 128 KiB of `f32`.
const PRODUCT_TILE: [i64; 3] = [32, 64, 512];

/// The tile of a table that is filled by diagonals, and how many must fit along each side.
const DIAGONAL_TILE: [i64; 2] = [64, 256];
const FEWEST_DIAGONAL_TILES: u64 = 4;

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

/// Whether no conflict runs forwards in one loop and backwards in another, so that any order of the loops is legal.
fn is_permutable(body: &Body, facts: &Facts<'_>, band: &[Counted], accesses: &[Access]) -> bool {
    let crosses = |outer, inner| {
        pairs(accesses).any(|pair| facts.is_carried_with(body, pair, (outer, None), &[(inner, Ordering::Greater)]))
    };
    band.iter().enumerate().all(|(level, &outer)| band[level + 1..].iter().all(|&inner| !crosses(outer, inner)))
}

/// Builds the loops over one tile, and moves all that the band does into them. `lengths` are distances, not trips.
fn fill_tile(b: &mut Builder<'_>, band: &[Counted], corner: &[Value], lengths: &[Value]) -> Values {
    let inside = |((&counted, &start), &length): ((&Counted, &Value), &Value)| {
        let [_, upper, step] = bounds_of(b, counted);
        let left = SubI::emit(b, upper, start);
        let length = MinSI::emit(b, left, length);
        [start, AddI::emit(b, start, length), step]
    };
    let bounds: Vec<[Value; 3]> = band.iter().zip(corner).zip(lengths).map(inside).collect();
    loop_nest(b, &bounds, &[], |b, point, _| move_contents(b, band, band, point)).1
}

/// Cuts the innermost loops into tiles that fit the cache.
pub(super) fn tile(b: &mut Builder<'_>, facts: &Facts<'_>, leaf: Counted) -> bool {
    let (band, accesses) = (possible_band(b, facts, leaf), facts.accesses(b, leaf.op));
    let Some(sizes) = tile_sizes(b, facts, &band, &accesses) else { return false };
    let band = &band[band.len() - sizes.len()..];
    if !is_permutable(b, facts, band, &accesses) || !form(b, facts, band) {
        return false;
    }
    b.move_before(band[0].op);
    let lengths: Values =
        band.iter().zip(sizes).map(|(counted, size)| Constant::index(b, counted.step * size)).collect();
    let tiles: Vec<[Value; 3]> =
        band.iter().zip(&lengths).map(|(counted, &length)| [counted.lower(b), counted.upper(b), length]).collect();
    loop_nest(b, &tiles, &[], |b, corner, _| fill_tile(b, band, corner, &lengths));
    b.erase(band[0].op);
    true
}

/// Where each cell of a table needs those above it and to its left, goes through tiles by diagonals. The tiles of one
/// diagonal are independent, so they can run on threads.
pub(super) fn order_by_diagonals(b: &mut Builder<'_>, facts: &Facts<'_>, leaf: Counted) -> bool {
    let (band, accesses) = (possible_band(b, facts, leaf), facts.accesses(b, leaf.op));
    let Some(&band @ [rows, _]) = band.last_chunk::<2>() else { return false };
    let suits = |(&counted, size): (&Counted, i64)| {
        let is_table = |store: &Access| !store.writes() || store.stride(facts.ctx, b, counted) != Stride::None;
        facts.trips(b, counted.op) >= FEWEST_DIAGONAL_TILES * size as u64
            && accesses.iter().all(is_table)
            && facts.carries_any(b, &accesses, counted, Some(2))
    };
    if !band.iter().zip(DIAGONAL_TILE).all(suits)
        || !is_permutable(b, facts, &band, &accesses)
        || !form(b, facts, &band)
    {
        return false;
    }
    b.move_before(rows.op);
    let [zero, one] = [0, 1].map(|number| Constant::index(b, number));
    let lengths = [0, 1].map(|level| Constant::index(b, band[level].step * DIAGONAL_TILE[level]));
    let [down, across] = [0, 1].map(|level| {
        let [lower, upper, _] = bounds_of(b, band[level]);
        let last = MaxSI::emit(b, upper, lower);
        let distance = SubI::emit(b, last, lower);
        let rounded = plus(b, distance, band[level].step * DIAGONAL_TILE[level] - 1);
        DivUI::emit(b, rounded, lengths[level])
    });
    let diagonals = AddI::emit(b, down, across);
    For::define(b, [one, diagonals, one], &[], |b, count, _| {
        // This diagonal's tiles have a row and a column that add up to `count - 1`.
        let outside = SubI::emit(b, count, across);
        let (first, end) = (MaxSI::emit(b, outside, zero), MinSI::emit(b, count, down));
        For::define(b, [first, end, one], &[], |b, row, _| {
            let rest = SubI::emit(b, count, row);
            let place = [row, plus(b, rest, -1)];
            let corner = [0, 1].map(|level| {
                let (lower, offset) = (band[level].lower(b), MulI::emit(b, place[level], lengths[level]));
                AddI::emit(b, lower, offset)
            });
            fill_tile(b, &band, &corner, &lengths)
        });
        []
    });
    b.erase(rows.op);
    true
}
