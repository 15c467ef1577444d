//! Building the loop that a plan describes.

use terrace_dialects::arith::{AddI, Constant, Select, XOrI};
use terrace_dialects::scf::{For, If, Yield};
use terrace_dialects::vector::{self, CombiningKind, Extract, MaskedLoad, MaskedStore};
use terrace_ir::{Block, Builder, Op, Type, Value, ValueMap};

use super::conflicts::Check;
use super::lanes::{Lanes, lane_type, pick, resize};
use super::{Form, Pattern, Plan, costs, functions};
use crate::Values;
use crate::loops::analysis::{Access, Facts};
use crate::loops::counted::{Counted, copy_op, forget_promises, plus, statements};

impl Plan {
    /// Returns the new loop, and the old one if any iterations are left for it.
    pub fn apply(&self, b: &mut Builder<'_>, facts: &Facts<'_>) -> (Counted, Option<Counted>) {
        let (ctx, counted) = (b.ctx, self.counted);
        b.move_before(counted.op);
        let (mut bounds, mut rest) = counted.groups(b, self.lanes);
        if let Some(is_safe) = Check::emit_all(b, &self.checks, self.lanes) {
            [bounds[1], rest] = [bounds[1], rest].map(|end| Select::emit(b, is_safe, end, bounds[0]));
        }
        let (mut lanes, inits, carried) = (Lanes::new(self, facts), counted.inits(b), counted.carried(b));
        let mut neutrals = Values::new();
        for (reduction, &init) in self.reductions.iter().zip(&inits) {
            let ty = lanes.whole_type(b.type_of(init));
            neutrals.push(Constant::emit(b, ctx.splat(ty, reduction.kind.neutral(ctx, ty.element_or_self(ctx)))));
            reduction.combiners.iter().for_each(|&op| forget_promises(b, op));
        }
        let new = For::define(b, bounds, &neutrals, |b, first, totals| {
            lanes.firsts.insert(counted.variable, first);
            carried.iter().zip(totals).for_each(|(&old, &new)| lanes.set_vector(old, new));
            lanes.block(b, counted.block, None)
        });
        let totals = b.results(new.0).zip(self.reductions.iter().zip(inits)).map(|(vector, (reduction, init))| {
            let total = combine_lanes(b, reduction.kind, vector, self.lanes);
            let total = resize(b, total, b.type_of(init), true);
            reduction.kind.combine(b, init, total)
        });
        let totals: Values = totals.collect();
        counted.resume(b, rest, &totals);
        // The remaining iterations use the same formulas, so that a result does not depend on its position.
        for op in b.nested_ops(counted.op) {
            if self.widths.contains_key(&op) && functions::has_formula(b, op) {
                b.move_before(op);
                let value = functions::expand(b, b.def(op), b.operand(op, 0));
                b.replace(op, &[value]);
            }
        }
        (Counted::new(b, new, counted.step * self.lanes), counted.unless_empty(b))
    }
}

/// Combines halves, in an order that no back end may change.
fn combine_lanes(b: &mut Builder<'_>, kind: CombiningKind, mut vector: Value, mut lanes: i64) -> Value {
    while lanes > 2 {
        lanes /= 2;
        let [low, high] = [0, lanes].map(|start| pick(b, [vector; 2], start..start + lanes));
        vector = kind.combine(b, low, high);
    }
    let [first, second] = [0, 1].map(|lane| Extract::at(b, vector, &[lane]));
    kind.combine(b, first, second)
}

impl Lanes<'_> {
    /// Builds the block's ops for the lanes that `mask` enables, and returns what it yields.
    fn block(&mut self, b: &mut Builder<'_>, block: Block, mask: Option<Value>) -> Values {
        for op in statements(b, block) {
            b.loc = b.loc(op);
            self.op(b, op, mask);
        }
        let yielded = Values::from_slice(b.last_op(block).map_or(&[], |end| b.operands(end)));
        yielded.into_iter().map(|value| self.whole(b, value)).collect()
    }

    fn op(&mut self, b: &mut Builder<'_>, op: Op, mask: Option<Value>) {
        let form = b.results(op).next().map_or(Form::Shared, |result| self.plan.form(result));
        match (self.plan.patterns.get(&op).zip(self.facts.access(b, op)), form) {
            _ if !b.regions(op).is_empty() => self.nested(b, op, mask),
            (Some((&Pattern::Strided(stride), access)), _) => self.strided(b, &access, stride, mask),
            (Some((Pattern::Scattered, _)), _) | (None, Form::Scalars) => self.lane_by_lane(b, op),
            (None, Form::Shared | Form::Stepping(_)) => {
                let copy = copy_op(b, op, &mut self.firsts);
                forget_promises(b, copy);
            }
            (None, Form::Vector(width)) => {
                let vector = if costs::is_resize(b, op) {
                    self.vector(b, b.operand(op, 0), width.bits)
                } else {
                    self.elementwise(b, op, width.bits)
                };
                self.set_vector(b.result(op, 0), vector);
            }
        }
    }

    fn lane_by_lane(&mut self, b: &mut Builder<'_>, op: Op) {
        let operands = Values::from_slice(b.operands(op));
        let given: Vec<Values> = operands.iter().map(|&operand| self.scalars(b, operand)).collect();
        let lane = |lane: usize| {
            let mut map = ValueMap::default();
            operands.iter().zip(&given).for_each(|(&operand, scalars)| map.insert(operand, scalars[lane]));
            let copy = copy_op(b, op, &mut map);
            forget_promises(b, copy);
            copy
        };
        let copies: Vec<Op> = (0..self.plan.lanes as usize).map(lane).collect();
        for (index, result) in b.results(op).enumerate() {
            self.set_scalars(result, copies.iter().map(|&copy| b.result(copy, index)).collect());
        }
    }

    fn elementwise(&mut self, b: &mut Builder<'_>, op: Op, result_bits: u32) -> Value {
        let (mut state, bits) = (b.state_of(op), self.plan.widths[&op].bits);
        for (index, operand) in state.operands.iter_mut().enumerate() {
            *operand = self.vector(b, *operand, if index == 0 && b.is::<Select>(op) { 1 } else { bits });
        }
        if functions::has_formula(b, op) {
            return functions::expand(b, state.def, state.operands[0]);
        }
        state.result_types[0] = self.vector_type(lane_type(b.ctx, state.result_types[0], result_bits));
        let new = b.create(state);
        forget_promises(b, new);
        b.result(new, 0)
    }

    fn strided(&mut self, b: &mut Builder<'_>, access: &Access, stride: i64, mask: Option<Value>) {
        let (lanes, base, mask) =
            (self.plan.lanes, access.memref, mask.filter(|_| self.plan.masked.contains(&access.op)));
        let value = access.stored.unwrap_or_else(|| b.result(access.op, 0));
        let (element, lane) = (b.type_of(value), if stride < 0 { lanes - 1 } else { 0 });
        let mut indices = Values::from_slice(access.indices(b));
        for index in &mut indices {
            let step = if let Form::Stepping(step) = self.plan.form(*index) { step } else { 0 };
            *index = plus(b, self.firsts.get_or_same(*index), lane * step);
        }
        let in_order =
            |b: &mut Builder<'_>, vector| if stride < 0 { pick(b, [vector; 2], (0..lanes).rev()) } else { vector };
        if access.writes() {
            let vector = self.whole(b, value);
            let vector = in_order(b, vector);
            let vector = resize(b, vector, element, true);
            match mask {
                Some(mask) => _ = MaskedStore::build(b, base, &indices, mask, vector),
                None => _ = vector::Store::build(b, vector, base, &indices),
            }
            return;
        }
        let ty = self.vector_type(element);
        let loaded = if let Some(mask) = mask {
            let zeros = Constant::zero(b, ty);
            MaskedLoad::emit(b, base, &indices, mask, zeros)
        } else if stride > 1 {
            // The second load ends at the last lane's element, since memory may end there too.
            let (front_lanes, back_start) = ((stride - 1) * lanes, (lanes - 1) * (stride - 1));
            let front = vector::Load::emit(b, b.ctx.vector_type(&[front_lanes], element), base, &indices);
            let (last, offset) = (indices.len() - 1, Constant::index(b, back_start));
            indices[last] = AddI::emit(b, indices[last], offset);
            let back = vector::Load::emit(b, ty, base, &indices);
            // A shuffle of vectors that differ in length would be lowered lane by lane.
            let back = pick(b, [back; 2], (0..front_lanes).map(|lane| lane % lanes));
            let places = (0..lanes).map(|lane| lane * stride);
            pick(
                b,
                [front, back],
                places.map(|place| if place < front_lanes { place } else { front_lanes + place - back_start }),
            )
        } else {
            let vector = vector::Load::emit(b, ty, base, &indices);
            in_order(b, vector)
        };
        let vector = resize(b, loaded, self.whole_type(element).element_or_self(b.ctx), true);
        self.set_vector(value, vector);
    }

    fn nested(&mut self, b: &mut Builder<'_>, op: Op, mask: Option<Value>) {
        let blocks = b.regions(op).iter().map(|&region| b.entry_block(region)).collect::<Vec<_>>();
        let results: Values = if let Some(inner) = Counted::of(b.ctx, b, op) {
            let bounds = [0, 1, 2].map(|index| self.firsts.get_or_same(b.operand(op, index)));
            let (inits, carried) =
                (inner.inits(b).into_iter().map(|init| self.whole(b, init)).collect::<Values>(), inner.carried(b));
            let new = For::define(b, bounds, &inits, |b, variable, inside| {
                let mut lanes = self.clone();
                lanes.firsts.insert(inner.variable, variable);
                carried.iter().zip(inside).for_each(|(&old, &new)| lanes.set_vector(old, new));
                lanes.block(b, inner.block, mask)
            });
            new.results(b).collect()
        } else if self.plan.form(b.operand(op, 0)) == Form::Shared {
            let types: Vec<Type> = b.result_types(op).into_iter().map(|ty| self.whole_type(ty)).collect();
            let new = If::build(b, &types, self.firsts.get_or_same(b.operand(op, 0)));
            for (arm, block) in blocks.into_iter().enumerate().filter_map(|(arm, block)| Some((arm, block?))) {
                b.with_new_block(b.regions(new.0)[arm], &[], |b, _| {
                    let values = self.clone().block(b, block, mask);
                    Yield::build(b, &values);
                });
            }
            new.results(b).collect()
        } else {
            let (holds, ty) = (self.whole(b, b.operand(op, 0)), self.vector_type(Type::I1));
            let (none, all) = (Constant::int(b, ty, 0), Constant::int(b, ty, -1));
            let masks = [holds, XOrI::emit(b, holds, all)]
                .map(|own| mask.map_or(own, |outer| Select::emit(b, outer, own, none)));
            let [first, second] =
                [0, 1].map(|arm| blocks[arm].map(|block| self.block(b, block, Some(masks[arm]))).unwrap_or_default());
            first.into_iter().zip(second).map(|(x, y)| Select::emit(b, holds, x, y)).collect()
        };
        b.results(op).zip(results).for_each(|(old, new)| self.set_vector(old, new));
    }
}
