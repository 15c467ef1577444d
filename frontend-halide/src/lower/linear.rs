//! Coordinates and addresses. Halide's `int32` arithmetic never overflows, so they can be `index` values, and sums can
//! be regrouped: each part is computed in the outermost loop that can.

use terrace_dialects::affine;
use terrace_dialects::arith::{self, Constant, Overflow};
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::{self as ir, Block, Builder, InsertPoint, Value};

use super::number::Number;
use crate::Type;
use crate::tree::BinaryOp;

/// A constant plus multiples of `index` values. No op is built until it is needed as a value.
#[derive(Clone, Default)]
pub(crate) struct Linear {
    terms: Vec<(Value, i64)>,
    constant: i64,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl From<Value> for Linear {
    fn from(index: Value) -> Self {
        Self { terms: vec![(index, 1)], constant: 0 }
    }
}

/// The block and those around it, from the inside out.
fn enclosing<'a>(block: Option<Block>, b: &'a Builder<'_>) -> impl Iterator<Item = Block> + 'a {
    std::iter::successors(block, |&block| b.parent_block(b.block_op(block)?))
}

fn depth(value: Value, b: &Builder<'_>) -> usize {
    enclosing(b.defining_block(value), b).count()
}

/// Builds pure ops in the outermost block that has all their operands.
pub(super) fn hoisted<R>(operands: &[Value], b: &mut Builder<'_>, build: impl FnOnce(&mut Builder<'_>) -> R) -> R {
    let variables = operands.iter().filter(|&&value| b.constant(b.ctx, value).is_none());
    let Some(home) = variables.max_by_key(|&&value| depth(value, b)).and_then(|&value| b.defining_block(value)) else {
        return build(b);
    };
    let mut owners = enclosing(b.point.block(b), b).filter_map(|block| b.block_op(block));
    let owner = owners.find(|&op| b.parent_block(op) == Some(home));
    drop(owners);
    b.at(owner.map_or(b.point, InsertPoint::Before), build)
}

/// An `index` constant that every block of the function can use.
fn constant(value: i64, b: &mut Builder<'_>) -> Value {
    let entry = enclosing(b.point.block(b), b).last();
    b.at(entry.map_or(b.point, |entry| InsertPoint::start(b, entry)), |b| Constant::index(b, value))
}

fn sum(x: Value, y: Value, is_difference: bool, b: &mut Builder<'_>) -> Value {
    hoisted(&[x, y], b, |b| {
        let ctx = b.ctx;
        if is_difference {
            let op = arith::SubI::build(b, x, y);
            op.set_overflow_flags(ctx, b, Overflow::NSW);
            return op.result(b);
        }
        let op = arith::AddI::build(b, x, y);
        op.set_overflow_flags(ctx, b, Overflow::NSW);
        op.result(b)
    })
}

fn product(x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    hoisted(&[x, y], b, |b| arith::MulI::emit(b, x, y))
}

impl Linear {
    /// A scalar integer.
    pub fn of(number: Number, b: &mut Builder<'_>) -> Self {
        match number.known(b) {
            Some(known) => (known as i64).into(),
            None if b.type_of(number.value) == ir::Type::INDEX => number.value.into(),
            None => hoisted(&[number.value], b, |b| arith::IndexCast::emit(b, ir::Type::INDEX, number.value)).into(),
        }
    }

    pub fn known(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Whether its factors are those of a hash. Halide leaves that overflow undefined, but its code wraps.
    pub fn may_wrap(&self) -> bool {
        self.terms.iter().any(|(_, factor)| factor.unsigned_abs() > 1 << 16)
    }

    pub fn times(&self, factor: i64) -> Self {
        Self::default().plus_times(self, factor)
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.plus_times(other, 1)
    }

    pub fn plus_times(&self, other: &Self, scale: i64) -> Self {
        let mut terms = self.terms.clone();
        for &(value, factor) in &other.terms {
            match terms.iter_mut().find(|(known, _)| *known == value) {
                Some((_, total)) => *total = total.wrapping_add(factor.wrapping_mul(scale)),
                None => terms.push((value, factor.wrapping_mul(scale))),
            }
        }
        terms.retain(|&(_, factor)| factor != 0);
        Self { terms, constant: self.constant.wrapping_add(other.constant.wrapping_mul(scale)) }
    }

    /// The constant comes last, so that neighbouring addresses share the rest.
    pub fn value(&self, b: &mut Builder<'_>) -> Value {
        let mut terms = self.terms.clone();
        terms.sort_by_cached_key(|&(value, _)| (depth(value, b), value));
        let mut total = None;
        for (value, factor) in terms {
            total = Some(match (total, factor) {
                (None, 1) => value,
                (None, _) => product(value, constant(factor, b), b),
                (Some(total), 1 | -1) => sum(total, value, factor < 0, b),
                (Some(total), _) => sum(total, product(value, constant(factor, b), b), false, b),
            });
        }
        match (total, self.constant) {
            (Some(total), 0) => total,
            (Some(total), rest) => sum(total, constant(rest, b), false, b),
            (None, rest) => constant(rest, b),
        }
    }

    /// As an `int32` or an `int64`.
    pub fn number(&self, ty: Type, b: &mut Builder<'_>) -> Number {
        if let Some(known) = self.known() {
            return Number::int(ty, known.into(), b);
        }
        let value = self.value(b);
        Number { value: hoisted(&[value], b, |b| arith::IndexCast::emit(b, ty.in_ir(b.ctx), value)), ty }
    }

    fn apply(&self, op: BinaryOp, other: &Self, b: &mut Builder<'_>) -> Number {
        let [x, y] = [self, other].map(|side| Number { value: side.value(b), ty: Type::I64 });
        hoisted(&[x.value, y.value], b, |b| x.binary(op, y, b))
    }

    /// For an operator that gives an integer.
    pub fn binary(&self, op: BinaryOp, other: &Self, b: &mut Builder<'_>) -> Self {
        let difference = self.plus_times(other, -1);
        match (op, self.known(), other.known()) {
            (BinaryOp::Add, ..) => self.plus(other),
            (BinaryOp::Sub, ..) => difference,
            (BinaryOp::Mul, Some(factor), _) => other.times(factor),
            (BinaryOp::Mul, _, Some(factor)) => self.times(factor),
            (BinaryOp::Div, Some(x), Some(y)) => x.checked_div_euclid(y).unwrap_or(0).into(),
            (BinaryOp::Mod, Some(x), Some(y)) => x.checked_rem_euclid(y).unwrap_or(0).into(),
            (BinaryOp::Min | BinaryOp::Max, ..) if let Some(excess) = difference.known() => {
                if (excess < 0) == (op == BinaryOp::Min) { self } else { other }.clone()
            }
            _ => Self::of(self.apply(op, other, b), b),
        }
    }

    pub fn compare(&self, op: BinaryOp, other: &Self, b: &mut Builder<'_>) -> Number {
        match self.plus_times(other, -1).known() {
            Some(excess) => Self::from(excess).apply(op, &0.into(), b),
            None => self.apply(op, other, b),
        }
    }

    /// A map and its operands, if every term is an affine loop's variable or is computed outside all loops.
    pub fn as_affine(&self, b: &mut Builder<'_>) -> Option<(AffineMap, Vec<Value>)> {
        let is_counter = |value| {
            let owner = b.defining_block(value).and_then(|block| b.block_op(block));
            b.defining_op(value).is_none() && owner.is_some_and(|owner| b.is::<affine::For>(owner))
        };
        let (mut counters, fixed): (Vec<_>, Vec<_>) = self.terms.iter().partition(|&&(value, _)| is_counter(value));
        if fixed.iter().any(|&(value, _)| depth(value, b) > 1) {
            return None;
        }
        counters.sort_by_key(|&(value, _)| value);
        let terms = (0..).zip(&counters).map(|(dim, &(_, factor))| AffineExpr::Dim(dim) * factor);
        let mut expr = terms.fold(AffineExpr::from(0), |total, term| total + term);
        let mut operands = Vec::from_iter(counters.iter().map(|&(value, _)| value));
        if !fixed.is_empty() {
            operands.push(Self { terms: fixed, constant: 0 }.value(b));
            expr = expr + AffineExpr::Symbol(0);
        }
        let (dims, symbols) = (counters.len() as u32, (operands.len() - counters.len()) as u32);
        Some((AffineMap::new(dims, symbols, [expr + self.constant]), operands))
    }
}
