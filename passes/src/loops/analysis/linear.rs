//! Integers as sums of multiples of other values.

use smallvec::SmallVec;
use terrace_dialects::arith::{self, AddI, Constant, IndexCast, MulI};
use terrace_ir::{Body, Builder, Op, Type, Value};

use super::{Facts, Range, int_bits};
use crate::loops::counted::Counted;

/// How many ops of one value are taken apart.
const MOST_STEPS: usize = 48;

/// Larger factors and constants are those of hashes, which are meant to wrap around.
const LARGEST_FACTOR: i64 = 1 << 28;
const LARGEST_CONSTANT: i64 = 1 << 44;

/// A sum in unbounded integers, of values that are read as signed.
#[derive(Clone, Default, PartialEq)]
pub(in crate::loops) struct Linear {
    /// Ordered by value, with no factor 0.
    pub terms: SmallVec<[(Value, i64); 3]>,
    pub constant: i64,
}

impl Linear {
    pub fn number(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn leaf(value: Value) -> Self {
        Self { terms: [(value, 1)][..].into(), constant: 0 }
    }

    pub fn factor_of(&self, value: Value) -> i64 {
        self.terms.iter().find(|term| term.0 == value).map_or(0, |term| term.1)
    }

    pub fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn leaves(&self) -> impl Iterator<Item = Value> {
        self.terms.iter().map(|term| term.0)
    }

    pub fn add_term(&mut self, value: Value, factor: i64) {
        match self.terms.binary_search_by_key(&value, |term| term.0) {
            Ok(index) => self.terms[index].1 += factor,
            Err(index) => self.terms.insert(index, (value, factor)),
        }
        self.terms.retain(|term| term.1 != 0);
    }

    /// `self + other * factor`. The limits on factors and constants leave room for this with a small factor.
    pub fn plus(&self, other: &Self, factor: i64) -> Self {
        let mut sum = Self { constant: self.constant + other.constant * factor, ..self.clone() };
        other.terms.iter().for_each(|&(value, own)| sum.add_term(value, own * factor));
        sum
    }

    /// How much the sum grows with each iteration. None if that is not a constant.
    pub fn slope(&self, body: &Body, counted: Counted) -> Option<i64> {
        let is_regular = self.leaves().all(|leaf| leaf == counted.variable || !counted.defines(body, leaf));
        is_regular.then(|| self.factor_of(counted.variable) * counted.step)
    }

    /// Builds the sum as an `index`.
    pub fn emit(&self, b: &mut Builder<'_>) -> Value {
        self.terms.iter().fold(Constant::index(b, self.constant), |sum, &(value, factor)| {
            let (value, factor) = (as_index(b, value), Constant::index(b, factor));
            let term = MulI::emit(b, value, factor);
            AddI::emit(b, term, sum)
        })
    }
}

pub(in crate::loops) fn as_index(b: &mut Builder<'_>, value: Value) -> Value {
    if b.type_of(value) == Type::INDEX { value } else { IndexCast::emit(b, Type::INDEX, value) }
}

type Parts = SmallVec<[(Value, i64); 2]>;

impl Facts<'_> {
    /// Arithmetic on `index` is taken not to overflow. On other types that must be promised or follow from the ranges.
    pub fn linear(&self, body: &Body, value: Value) -> Linear {
        self.try_linear(body, value).unwrap_or_else(|| Linear::leaf(value))
    }

    fn try_linear(&self, body: &Body, value: Value) -> Option<Linear> {
        let (mut sum, mut pending) = (Linear::default(), Parts::from_elem((value, 1), 1));
        for _ in 0..MOST_STEPS {
            let Some((value, factor)) = pending.pop() else { return Some(sum) };
            if let Some(number) = self.number(body, value) {
                sum.constant = number.checked_mul(factor)?.checked_add(sum.constant)?;
                (sum.constant.unsigned_abs() <= LARGEST_CONSTANT as u64).then_some(())?;
            } else if let Some(parts) = body.defining_op(value).and_then(|op| self.parts(body, op)) {
                for (part, own) in parts {
                    let factor = own.checked_mul(factor).filter(|all| all.unsigned_abs() <= LARGEST_FACTOR as u64)?;
                    pending.push((part, factor));
                }
            } else {
                sum.add_term(value, factor);
            }
        }
        None
    }

    /// A constant, read as signed.
    pub fn number(&self, body: &Body, value: Value) -> Option<i64> {
        body.constant(self.ctx, value)?.as_int(self.ctx)?.to_i64()
    }

    pub fn is_exact(&self, body: &Body, op: Op) -> bool {
        body.type_of(body.result(op, 0)) == Type::INDEX || self.cannot_wrap(body, op)
    }

    fn parts(&self, body: &Body, op: Op) -> Option<Parts> {
        use arith::*;
        let number = |value| self.number(body, value);
        let parts: &[(Value, i64)] = match *body.operands(op) {
            [x, y] if body.is::<AddI>(op) => &[(x, 1), (y, 1)],
            [x, y] if body.is::<SubI>(op) => &[(x, 1), (y, -1)],
            [x, y] if body.is::<MulI>(op) => &[number(y).map(|by| (x, by)).or_else(|| Some((y, number(x)?)))?],
            [x, y] if body.is::<ShLI>(op) => &[(x, 1 << number(y).filter(|by| (0..32).contains(by))?)],
            [x] if body.is::<ExtSI>(op) || body.is::<TruncI>(op) || body.is::<IndexCast>(op) => &[(x, 1)],
            [x] if (body.is::<ExtUI>(op) || body.is::<IndexCastUI>(op)) && self.range(body, x).is_natural() => {
                &[(x, 1)]
            }
            _ => return None,
        };
        int_bits(self.ctx, body.type_of(parts[0].0))?;
        self.is_exact(body, op).then(|| parts.into())
    }

    /// A range that holds the sum.
    pub fn range_of_sum(&self, body: &Body, sum: &Linear) -> Range {
        sum.terms.iter().fold(Range::new(sum.constant.into(), sum.constant.into()), |so_far, &(value, factor)| {
            let range = self.range(body, value);
            let [x, y] = [range.low, range.high].map(|end| end.saturating_mul(factor.into()));
            Range::new(so_far.low.saturating_add(x.min(y)), so_far.high.saturating_add(x.max(y)))
        })
    }
}
