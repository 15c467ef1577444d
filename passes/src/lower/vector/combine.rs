//! Contractions, outer products, reductions over several dimensions and scans, as arithmetic on rows.

use smallvec::SmallVec;
use terrace_dialects::arith;
use terrace_dialects::vector::*;
use terrace_ir::{Builder, Context, Dims, Type, Value};

use super::rows::{blank, fill, inner_type, join, part, parts, replace_masked, spread, unrolled};

/// Which loop runs along the lanes of the rows that are computed with.
#[derive(Clone, Copy)]
pub(super) enum Lanes {
    /// One that the result has, so that whole rows are combined with each other.
    Parallel,
    /// One that is reduced, so that each row becomes one element.
    Reduced,
    /// Whichever moves the fewest elements about.
    Cheapest,
}

fn multiply(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    CombiningKind::Mul.combine(b, x, y)
}

/// Combines the product of one or two rows with an accumulator, where the mask allows.
fn accumulate(b: &mut Builder<'_>, kind: CombiningKind, factors: &[Value], acc: Value, mask: Option<Value>) -> Value {
    let is_float = b.type_of(acc).element_or_self(b.ctx).is_float(b.ctx);
    let combined = match *factors {
        [x, y] if is_float && kind == CombiningKind::Add => Fma::emit(b, x, y, acc),
        [x, y] => {
            let product = multiply(b, x, y);
            kind.combine(b, product, acc)
        }
        _ => kind.combine(b, factors[0], acc),
    };
    mask.map_or(combined, |mask| arith::Select::emit(b, mask, combined, acc))
}

/// A value that a nest of loops runs over, with the loop along the lanes last if it has that.
struct Operand {
    value: Value,
    /// The loops of its other dimensions.
    outer: Loops,
    /// How it was transposed.
    order: Dims,
}

impl Operand {
    fn new(b: &mut Builder<'_>, value: Value, loops: &[usize], lanes: usize) -> Self {
        let mut order: Dims = (0..loops.len() as i64).collect();
        order.sort_by_key(|&dim| loops[dim as usize] == lanes);
        let outer = loops.iter().copied().filter(|&index| index != lanes).collect();
        Self { value: Transpose::by(b, value, &order), outer, order }
    }

    /// Its row or element in one iteration.
    fn at(&self, b: &mut Builder<'_>, indices: &[i64]) -> Value {
        part(b, self.value, &self.outer.iter().map(|&index| indices[index]).collect::<Dims>())
    }
}

/// Loops that combine an element of a vector, or the product of two vectors' elements, into an accumulator.
struct Nest {
    axes: Axes,
    kind: CombiningKind,
    factors: SmallVec<[(Value, Loops); 2]>,
    acc: (Value, Loops),
}

impl Nest {
    fn choose(&self, lanes: Lanes) -> usize {
        let (kept, own) = (&self.acc.1, &self.factors[0].1);
        let parallel = kept.last().copied();
        let reduced = own.iter().copied().rfind(|index| !kept.contains(index));
        // A loop that is not last in a factor that has it needs a transposition.
        let is_free = |&index: &usize| {
            self.axes[index].0 > 1
                && self.factors.iter().all(|(_, loops)| loops.last() == Some(&index) || !loops.contains(&index))
        };
        let wanted = match lanes {
            Lanes::Parallel => parallel,
            Lanes::Reduced => reduced,
            Lanes::Cheapest if kept.len() > 1 && self.factors.len() > 1 => {
                parallel.filter(|&index| self.axes[index].0 > 1)
            }
            Lanes::Cheapest => parallel.filter(is_free).or(reduced.filter(is_free)).or(parallel),
        };
        self.axes.iter().position(|axis| axis.1).or(wanted).or(reduced).or(parallel).unwrap_or_default()
    }

    /// The loop along the lanes, and the lengths of the others with 1 for it. None if they cannot be unrolled.
    fn plan(&self, lanes: Lanes) -> Option<(usize, Dims)> {
        let (lanes, mut others) = (self.choose(lanes), self.axes.clone());
        others[lanes] = (1, false);
        Some((lanes, unrolled(&others)?))
    }

    /// The reduced loops are outermost, so that neighbouring ops do not wait for each other.
    fn build(&self, b: &mut Builder<'_>, (lanes, sizes): (usize, Dims), mask: Option<Value>) -> Value {
        let factors: SmallVec<[_; 2]> =
            self.factors.iter().map(|(value, loops)| Operand::new(b, *value, loops, lanes)).collect();
        let mask = mask.map(|mask| Operand::new(b, mask, &(0..sizes.len()).collect::<Loops>(), lanes));
        let acc = Operand::new(b, self.acc.0, &self.acc.1, lanes);
        let ty = b.type_of(acc.value);
        let row = vector_with(b.ctx, [self.axes[lanes]], ty.element_or_self(b.ctx));
        let kept: Dims = acc.outer.iter().map(|&index| sizes[index]).collect();
        let reduced: Dims =
            (0..sizes.len()).map(|index| if acc.outer.contains(&index) { 1 } else { sizes[index] }).collect();
        let mut totals = parts(b, acc.value, &kept);
        for mut indices in positions(&reduced) {
            for (total, at) in totals.iter_mut().zip(positions(&kept)) {
                acc.outer.iter().zip(at).for_each(|(&index, value)| indices[index] = value);
                let row_of = |factor: &Operand| {
                    let own = factor.at(b, &indices);
                    spread(b, row, own)
                };
                let rows: SmallVec<[_; 2]> = factors.iter().map(row_of).collect();
                let mask = mask.as_ref().map(|mask| mask.at(b, &indices));
                *total = if self.acc.1.contains(&lanes) {
                    accumulate(b, self.kind, &rows, *total, mask)
                } else {
                    let product = rows.get(1).map_or(rows[0], |&other| multiply(b, rows[0], other));
                    let reduction = Reduction::build(b, product, Some(*total), self.kind).0;
                    let outermost = mask.map_or(reduction, |mask| Mask::wrap(b, reduction, mask).0);
                    b.result(outermost, 0)
                };
            }
        }
        let result = join(b, ty, &kept, totals);
        Transpose::by(b, result, &Transpose::inverse(&acc.order))
    }
}

fn is_plain_number(ctx: &Context, ty: Type) -> bool {
    ty.is_float(ctx) || ty.is_signless_int(ctx)
}

pub(super) fn contract(b: &mut Builder<'_>, op: Contract, lanes: Lanes) -> Option<()> {
    replace_masked(b, op, |b, mask| {
        let (ctx, [left, right, kept]) = (b.ctx, op.loops(b.ctx, b));
        let (axes, kind, acc) = (op.loop_axes(ctx, b), op.kind(ctx, b), op.acc(b));
        let [from, to] = [op.lhs(b), acc].map(|value| b.type_of(value).element_or_self(ctx));
        let agrees = |loops: &Loops, value| loops.iter().map(|&index| axes[index]).eq(axes_of(ctx, b, value));
        let is_regular = agrees(&left, op.lhs(b)) && agrees(&kept, acc) && kind.can_combine(ctx, b.type_of(acc));
        let factors = [(op.lhs(b), left), (op.rhs(b), right)].into();
        let mut nest = Nest { axes, kind, factors, acc: (acc, kept) };
        let plan = nest.plan(lanes).filter(|_| is_regular && (from == to || is_plain_number(ctx, from)))?;
        for (factor, _) in &mut nest.factors {
            *factor = arith::convert(b, *factor, b.type_of(*factor).with_element(ctx, to), true)?;
        }
        Some(nest.build(b, plan, mask))
    })
}

pub(super) fn multi_reduction(b: &mut Builder<'_>, op: MultiReduction, lanes: Lanes) -> Option<()> {
    replace_masked(b, op, |b, mask| {
        let (ctx, source) = (b.ctx, op.source(b));
        let (axes, kind, reduced) = (axes_of(ctx, b, source), op.kind(ctx, b), op.reduction_dims(ctx, b));
        let kept = (0..axes.len()).filter(|&dim| !reduced.contains(&(dim as i64))).collect();
        let factors = SmallVec::from_iter([(source, (0..axes.len()).collect())]);
        let nest = Nest { axes, kind, factors, acc: (op.acc(b), kept) };
        let plan = nest.plan(lanes).filter(|_| kind.can_combine(ctx, b.type_of(source)))?;
        Some(nest.build(b, plan, mask))
    })
}

pub(super) fn outer_product(b: &mut Builder<'_>, op: OuterProduct) -> Option<()> {
    replace_masked(b, op, |b, mask| {
        let (ctx, lhs, rhs, acc) = (b.ctx, op.lhs(b), op.rhs(b), op.acc(b));
        let kind = Some(op.kind(ctx, b)).filter(|&kind| kind.can_combine(ctx, b.type_of(lhs)))?;
        let row = |b: &mut Builder<'_>, [x, y]: [Value; 2], at: &[i64]| match acc {
            None => multiply(b, x, y),
            Some(acc) => {
                let (acc, mask) = (part(b, acc, at), mask.map(|mask| part(b, mask, at)));
                accumulate(b, kind, &[x, y], acc, mask)
            }
        };
        let ty = b.type_of(op.result(b));
        if ty == b.type_of(lhs) {
            let scale = spread(b, ty, rhs);
            return Some(row(b, [lhs, scale], &[]));
        }
        let (shape, empty) = (unrolled(&axes_of(ctx, b, lhs))?, blank(b, ty));
        Some(fill(b, empty, &shape, |b, at| {
            let element = part(b, lhs, at);
            let scale = spread(b, b.type_of(rhs), element);
            row(b, [scale, rhs], at)
        }))
    })
}

pub(super) fn scan(b: &mut Builder<'_>, op: Scan) -> Option<()> {
    let (ctx, source, initial) = (b.ctx, op.source(b), op.initial_value(b));
    let (axes, kind, dim) = (axes_of(ctx, b, source), op.kind(ctx, b), op.reduction_dim(ctx, b));
    let shape = unrolled(&[axes[dim as usize]]).filter(|_| kind.can_combine(ctx, b.type_of(source)))?;
    let mut order: Dims = (0..axes.len() as i64).collect();
    order[..=dim as usize].rotate_right(1);
    let source = Transpose::by(b, source, &order);
    let (ty, mut slices) = (b.type_of(source), parts(b, source, &shape));
    if !op.inclusive(ctx, b) {
        slices.rotate_right(1);
        slices[0] = if b.type_of(initial) == inner_type(b, ty, 1) { initial } else { Extract::at(b, initial, &[]) };
    }
    for index in 1..slices.len() {
        slices[index] = kind.combine(b, slices[index - 1], slices[index]);
    }
    let last = spread(b, b.type_of(initial), slices[slices.len() - 1]);
    let running = join(b, ty, &shape, slices);
    let running = Transpose::by(b, running, &Transpose::inverse(&order));
    b.replace(op, &[running, last]);
    Some(())
}
