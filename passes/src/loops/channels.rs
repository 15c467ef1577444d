//! Merging a loop over the channels of a pixel with the loop over a row, where all channels are treated alike.

use rustc_hash::FxHashSet;
use terrace_dialects::arith::{AddI, Constant, MulI};
use terrace_dialects::memref::{self, ExtractStridedMetadata, ReinterpretCast};
use terrace_dialects::mixed::Extent;
use terrace_dialects::scf::For;
use terrace_ir::interfaces::is_speculatable;
use terrace_ir::{Body, Builder, DYNAMIC, Dims, Strided, Value, ValueMap};

use super::analysis::{Access, Facts, Linear};
use super::counted::{Counted, copy_op};
use crate::Values;
use crate::rewrite::erase_dead;
use crate::transforms::parallel_loops::index_value;

const MOST_CHANNELS: u64 = 4;

/// How many channels the loop goes over, if it stores to each of a pixel's.
pub(super) fn count(body: &Body, facts: &Facts<'_>, leaf: Counted) -> Option<i64> {
    let channels = leaf.static_trips(facts.ctx, body).filter(|trips| (2..=MOST_CHANNELS).contains(trips))? as i64;
    let is_whole = leaf.step == 1 && facts.number(body, leaf.lower(body)) == Some(0) && leaf.inits(body).is_empty();
    let stores = facts.accesses(body, leaf.op).into_iter().filter(Access::writes).collect::<Vec<_>>();
    (is_whole && stores.iter().any(|store| covers_pixel(body, facts, store, leaf, channels))).then_some(channels)
}

/// Whether the last dimension is that of the channels, and pixels follow each other without a gap.
fn covers_pixel(body: &Body, facts: &Facts<'_>, access: &Access, leaf: Counted, channels: i64) -> bool {
    let ty = memref::ranked(facts.ctx, body, access.memref);
    access.span.is_none()
        && access.subscripts.last() == Some(&Linear::leaf(leaf.variable))
        && ty.shape.last() == Some(&channels)
        && ty.strided(facts.ctx).is_some_and(|layout| layout.strides.ends_with(&[channels, 1]))
}

/// A loop over a row that holds nothing but one over channels.
pub(super) struct Pixels {
    row: Counted,
    leaf: Counted,
    channels: i64,
}

impl Pixels {
    pub fn of(body: &Body, facts: &Facts<'_>, leaf: Counted) -> Option<Self> {
        let (channels, row) = (count(body, facts, leaf)?, leaf.parent(facts.ctx, body)?);
        let accesses = facts.accesses(body, row.op);
        let moves_along = |access: &Access| match &access.subscripts[..] {
            [leading @ .., pixel, _] if covers_pixel(body, facts, access, leaf, channels) => {
                pixel.slope(body, row) == Some(1) && leading.iter().all(|sum| sum.slope(body, row) == Some(0))
            }
            _ => false,
        };
        let is_fixed = |access: &Access| {
            !access.writes()
                && access.indices(body).iter().all(|&index| !row.defines(body, index))
                && accesses.iter().all(|other| !facts.are_rivals(access, other))
        };
        let is_perfect = row.ops(body).into_iter().all(|op| op == leaf.op || is_speculatable(facts.ctx, body, op));
        let is_plain = row.step == 1
            && row.inits(body).is_empty()
            && is_perfect
            && accesses.iter().all(|access| moves_along(access) || is_fixed(access));
        (is_plain && only_addresses(body, facts, row, leaf)).then_some(Self { row, leaf, channels })
    }

    /// Replaces both loops by one over views whose rows hold the channels of all their pixels. Returns it, with the
    /// twins among those views.
    pub fn merge(&self, b: &mut Builder<'_>, facts: &Facts<'_>) -> (Counted, Vec<[Value; 2]>) {
        let (ctx, row) = (b.ctx, self.row);
        b.move_before(row.op);
        let (channels, one) = (Constant::index(b, self.channels), Constant::index(b, 1));
        let [lower, upper] = [row.lower(b), row.upper(b)].map(|bound| MulI::emit(b, bound, channels));
        let (mut flat, mut places) = (ValueMap::default(), Vec::new());
        for access in facts
            .accesses(b, row.op)
            .into_iter()
            .filter(|access| access.subscripts.last() == Some(&Linear::leaf(self.leaf.variable)))
        {
            if flat.get(access.view).is_none() {
                flat.insert(access.view, flatten(b, access.memref, channels));
            }
            let mut subscripts = access.subscripts[..access.subscripts.len() - 1].to_vec();
            subscripts.last_mut().into_iter().for_each(|pixel| pixel.add_term(row.variable, -1));
            let mut indices: Values = subscripts.iter().map(|sum| sum.emit(b)).collect();
            indices.last_mut().into_iter().for_each(|offset| *offset = MulI::emit(b, *offset, channels));
            places.push((access, indices));
        }
        let merged = For::define(b, [lower, upper, one], &[], |b, element, _| {
            for (access, mut indices) in places {
                indices.last_mut().into_iter().for_each(|offset| *offset = AddI::emit(b, element, *offset));
                let operands: Values =
                    access.stored.into_iter().chain([flat.get_or_same(access.view)]).chain(indices).collect();
                b.set_operands(access.op, &operands);
            }
            let inside = b.nested_ops(row.op);
            erase_dead(ctx, b, &inside);
            let (map, ops) = (&mut ValueMap::default(), [row.ops(b), self.leaf.ops(b)].concat());
            ops.into_iter().filter(|&op| op != self.leaf.op).for_each(|op| _ = copy_op(b, op, map));
            []
        });
        b.erase(row.op);
        (Counted::new(b, merged, 1), facts.twins.iter().map(|pair| pair.map(|view| flat.get_or_same(view))).collect())
    }
}

/// Whether the two variables serve for nothing but subscripts.
fn only_addresses(body: &Body, facts: &Facts<'_>, row: Counted, leaf: Counted) -> bool {
    let mut positions = FxHashSet::from_iter([row.variable, leaf.variable]);
    body.nested_ops(row.op).into_iter().all(|op| match facts.access(body, op) {
        Some(access) => access.stored.is_none_or(|value| !positions.contains(&value)),
        None if body.operands(op).iter().any(|operand| positions.contains(operand)) => {
            positions.extend(body.results(op));
            body.regions(op).is_empty() && !body.results(op).is_empty() && is_speculatable(facts.ctx, body, op)
        }
        None => true,
    })
}

/// Builds the view in which the last two dimensions are one.
fn flatten(b: &mut Builder<'_>, memref: Value, channels: Value) -> Value {
    let (ctx, ty, metadata) = (b.ctx, memref::ranked(b.ctx, b, memref), ExtractStridedMetadata::of(b, memref));
    let (mut layout, last) = (metadata.layout(ctx, b), ty.rank() - 2);
    let pixels = index_value(b, layout.sizes[last]);
    (layout.sizes[last], layout.strides[last]) = (MulI::emit(b, pixels, channels).into(), Extent::Constant(1));
    layout.sizes.pop();
    layout.strides.pop();
    let known =
        |extents: &[Extent]| extents.iter().map(|extent| extent.as_constant().unwrap_or(DYNAMIC)).collect::<Dims>();
    let strided = Strided { offset: known(&layout.offsets)[0], strides: known(&layout.strides) };
    let flat = ctx.memref_type(&known(&layout.sizes), ty.element, Some(ctx.strided(strided)), ty.space);
    ReinterpretCast::emit_with(b, flat, metadata.base_buffer(b), &layout)
}
