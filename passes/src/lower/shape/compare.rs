//! Loops that compare and broadcast extent tensors.

use terrace_dialects::arith::{self, CmpI, CmpIPredicate, Constant};
use terrace_dialects::{scf, tensor};
use terrace_ir::{Builder, DYNAMIC, Type, Value};

/// An extent tensor of a given rank, whose extents `extent` computes from their positions.
pub(super) fn generate(
    b: &mut Builder<'_>,
    rank: Value,
    extent: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let generate = tensor::Generate::build(b, b.ctx.tensor_type(&[DYNAMIC], Type::INDEX), &[rank]);
    b.with_new_block(generate.body(b), &[Type::INDEX], |b, position| {
        let extent = extent(b, position[0]);
        tensor::Yield::build(b, extent);
    });
    generate.result(b)
}

/// Whether all of the shapes are equal.
pub(super) fn equal(b: &mut Builder<'_>, shapes: &[Value]) -> Value {
    let Some((&first, others)) = shapes.split_first() else { return Constant::bool(b, true) };
    let zero = Constant::index(b, 0);
    let (rank, mut all) = (tensor::Dim::emit(b, first, zero), None);
    for &other in others {
        let other_rank = tensor::Dim::emit(b, other, zero);
        let same_rank = CmpI::emit(b, rank, other_rank, CmpIPredicate::Eq);
        let compare_extents = |b: &mut Builder<'_>| {
            let (one, yes) = (Constant::index(b, 1), Constant::bool(b, true));
            let each = scf::For::define(b, [zero, rank, one], &[yes], |b, position, so_far| {
                let [lhs, rhs] = [first, other].map(|shape| tensor::Extract::emit(b, shape, &[position]));
                let same = CmpI::emit(b, lhs, rhs, CmpIPredicate::Eq);
                [arith::AndI::emit(b, so_far[0], same)]
            });
            [b.result(each.0, 0)]
        };
        let choice = scf::If::define(b, &[Type::I1], same_rank, compare_extents, |b| [Constant::bool(b, false)]);
        let same = b.result(choice.0, 0);
        all = Some(all.map_or(same, |all| arith::AndI::emit(b, all, same)));
    }
    all.unwrap_or_else(|| Constant::bool(b, true))
}

/// Shapes lined up at their last extents.
struct Aligned {
    /// The largest of their ranks.
    rank: Value,
    /// Each shape, with the position of its first extent.
    shapes: Vec<(Value, Value)>,
}

impl Aligned {
    fn new(b: &mut Builder<'_>, shapes: &[Value], zero: Value) -> Self {
        let ranks: Vec<_> = shapes.iter().map(|&shape| tensor::Dim::emit(b, shape, zero)).collect();
        let rank = ranks.iter().copied().reduce(|most, rank| arith::MaxUI::emit(b, rank, most)).unwrap_or(zero);
        let starts = ranks.into_iter().map(|own| arith::SubI::emit(b, rank, own));
        Self { rank, shapes: shapes.iter().copied().zip(starts).collect() }
    }

    /// Combines `value` with the extent of each shape that reaches this position.
    fn fold(
        &self,
        b: &mut Builder<'_>,
        position: Value,
        value: Value,
        combine: impl Fn(&mut Builder<'_>, Value, Value) -> Value,
    ) -> Value {
        self.shapes.iter().fold(value, |value, &(shape, start)| {
            let is_before = CmpI::emit(b, position, start, CmpIPredicate::Ult);
            let combined = |b: &mut Builder<'_>| {
                let own = arith::SubI::emit(b, position, start);
                let extent = tensor::Extract::emit(b, shape, &[own]);
                [combine(b, value, extent)]
            };
            let choice = scf::If::define(b, &[b.type_of(value)], is_before, |_| [value], combined);
            b.result(choice.0, 0)
        })
    }

    fn broadcast_extent(&self, b: &mut Builder<'_>, position: Value) -> Value {
        let one = Constant::index(b, 1);
        self.fold(b, position, one, |b, so_far, extent| {
            let is_one = CmpI::emit(b, extent, one, CmpIPredicate::Eq);
            arith::Select::emit(b, is_one, so_far, extent)
        })
    }
}

pub(super) fn broadcast(b: &mut Builder<'_>, shapes: &[Value]) -> Value {
    let zero = Constant::index(b, 0);
    let aligned = Aligned::new(b, shapes, zero);
    generate(b, aligned.rank, |b, position| aligned.broadcast_extent(b, position))
}

/// Whether each extent is 1 or that of the broadcast.
pub(super) fn broadcastable(b: &mut Builder<'_>, shapes: &[Value]) -> Value {
    let [zero, one] = [0, 1].map(|value| Constant::index(b, value));
    let (aligned, yes) = (Aligned::new(b, shapes, zero), Constant::bool(b, true));
    let each = scf::For::define(b, [zero, aligned.rank, one], &[yes], |b, position, so_far| {
        let wanted = aligned.broadcast_extent(b, position);
        [aligned.fold(b, position, so_far[0], |b, so_far, extent| {
            let [is_one, is_wanted] = [one, wanted].map(|other| CmpI::emit(b, extent, other, CmpIPredicate::Eq));
            let fits = arith::OrI::emit(b, is_one, is_wanted);
            arith::AndI::emit(b, so_far, fits)
        })]
    });
    b.result(each.0, 0)
}
