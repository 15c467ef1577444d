//! The least and the greatest number that an integer value can be.

use terrace_dialects::arith::{self, Overflow, OverflowAttr};
use terrace_dialects::scf::{self, For, If, Parallel};
use terrace_dialects::{math, memref};
use terrace_ir::{Body, Context, Op, Type, Value};

use super::Facts;

/// How many definitions are followed from one value.
const DEPTH: u32 = 24;

/// No buffer has more elements along a dimension.
const LARGEST_SIZE: i128 = 1 << 56;

/// Both ends are included. Integers are read as signed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::loops) struct Range {
    pub low: i128,
    pub high: i128,
}

/// The width of an integer of up to 64 bits, or of `index`.
pub(in crate::loops) fn int_bits(ctx: &Context, ty: Type) -> Option<u32> {
    if ty == Type::INDEX { Some(64) } else { ty.int_width(ctx).filter(|bits| (1..=64).contains(bits)) }
}

impl Range {
    pub fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub fn of_type(bits: u32, signed: bool) -> Self {
        if signed { Self::new(-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { Self::new(0, (1 << bits) - 1) }
    }

    pub fn fits(self, bits: u32, signed: bool) -> bool {
        let whole = Self::of_type(bits, signed);
        whole.low <= self.low && self.high <= whole.high
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn only(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// For a function that is monotone in each argument.
    fn by_corners(self, other: Self, apply: impl Fn(i128, i128) -> i128) -> Self {
        let at = |x| {
            Self::new(apply(x, other.low), apply(x, other.low))
                .union(Self::new(apply(x, other.high), apply(x, other.high)))
        };
        at(self.low).union(at(self.high))
    }

    /// The same bits, read as unsigned.
    fn unsigned(self, bits: u32) -> Self {
        if self.is_natural() { self } else { Self::of_type(bits, false) }
    }
}

/// Whether the op promises that its result does not wrap around as a signed number.
pub(super) fn promises_no_wrap(ctx: &Context, body: &Body, op: Op) -> bool {
    let flags = body.attr(ctx, op, "overflowFlags").and_then(|flags| OverflowAttr::cast(ctx, flags));
    flags.is_some_and(|flags| flags.flags(ctx).contains(Overflow::NSW))
}

impl Facts<'_> {
    /// A value of another type than [`int_bits`] takes has a range that fits none of those.
    pub fn range(&self, body: &Body, value: Value) -> Range {
        self.range_within(body, value, DEPTH)
    }

    /// Whether the op's result is the one that unbounded integers would give.
    pub fn cannot_wrap(&self, body: &Body, op: Op) -> bool {
        let fits = |bits| self.unwrapped(body, op, bits, DEPTH).is_some_and(|range| range.fits(bits, true));
        promises_no_wrap(self.ctx, body, op) || int_bits(self.ctx, body.type_of(body.result(op, 0))).is_some_and(fits)
    }

    fn range_within(&self, body: &Body, value: Value, depth: u32) -> Range {
        if let Some(&known) = self.ranges.borrow().get(&value) {
            return known;
        }
        let Some(bits) = int_bits(self.ctx, body.type_of(value)) else { return Range::new(i128::MIN, i128::MAX) };
        let whole = Range::of_type(bits, true);
        let Some(depth) = depth.checked_sub(1) else { return whole };
        let range = match body.defining_op(value) {
            Some(op) if let Some(choice) = body.cast::<If>(op) => {
                let index = body.results(op).position(|result| result == value).unwrap_or(0);
                let arms = [choice.then_region(body), choice.else_region(body)];
                let [first, second] = arms.map(|arm| self.range_within(body, scf::yielded(body, arm)[index], depth));
                Some(first.union(second))
            }
            Some(op) => self.unwrapped(body, op, bits, depth).map(|range| match promises_no_wrap(self.ctx, body, op) {
                true => Range::new(range.low.max(whole.low), range.high.min(whole.high)),
                false => range,
            }),
            None => self.range_of_variable(body, value, depth),
        };
        let range = range.filter(|range| range.low <= range.high && range.fits(bits, true)).unwrap_or(whole);
        self.ranges.borrow_mut().insert(value, range);
        range
    }

    fn range_of_variable(&self, body: &Body, value: Value, depth: u32) -> Option<Range> {
        let (op, index) = (body.block_op(body.defining_block(value)?)?, body.argument_index(value)?);
        let [lower, upper, step] = match body.cast::<For>(op) {
            Some(op) if index == 0 && !op.is_unsigned(self.ctx, body) => {
                [op.lower(body), op.upper(body), op.step(body)]
            }
            _ => body
                .cast::<Parallel>(op)
                .map(|op| [op.lower(body), op.upper(body), op.steps(body)].map(|all| all[index]))?,
        }
        .map(|bound| self.range_within(body, bound, depth));
        let mut last = upper.high - 1;
        if let (Some(first), Some(step @ 1..)) = (lower.only(), step.only()) {
            last -= (last - first).rem_euclid(step);
        }
        Some(Range::new(lower.low, last.max(lower.low)))
    }

    /// The range of the op's result before it wraps around to `bits`.
    fn unwrapped(&self, body: &Body, op: Op, bits: u32, depth: u32) -> Option<Range> {
        use arith::*;
        let operand = |index| {
            let value = body.operand(op, index);
            int_bits(self.ctx, body.type_of(value)).map(|bits| (self.range_within(body, value, depth), bits))
        };
        if body.is::<Constant>(op) {
            let number = body.constant(self.ctx, body.result(op, 0))?.as_int(self.ctx)?.to_i64()?.into();
            return Some(Range::new(number, number));
        } else if body.is::<memref::Dim>(op) {
            return Some(Range::new(0, LARGEST_SIZE));
        } else if body.is::<Select>(op) {
            return Some(operand(1)?.0.union(operand(2)?.0));
        } else if body.is::<ExtSI>(op) || body.is::<IndexCast>(op) || body.is::<TruncI>(op) {
            return Some(operand(0)?.0);
        } else if body.is::<ExtUI>(op) || body.is::<IndexCastUI>(op) {
            return operand(0).map(|(range, bits)| range.unsigned(bits));
        } else if body.is::<math::AbsI>(op) {
            return operand(0).map(|(range, _)| Range::new(0, range.high.max(-range.low)));
        } else if body.operands(op).len() != 2 || !std::ptr::eq(body.def(op).dialect, &DIALECT) {
            return None;
        }
        let (x, y) = (operand(0)?.0, operand(1)?.0);
        let (unsigned_x, unsigned_y) = (x.unsigned(bits), y.unsigned(bits));
        let is_shift = y.is_natural() && y.high < i128::from(bits.min(63));
        Some(match () {
            () if body.is::<AddI>(op) => x.by_corners(y, |x, y| x + y),
            () if body.is::<SubI>(op) => x.by_corners(y, |x, y| x - y),
            () if body.is::<MulI>(op) => x.by_corners(y, |x, y| x * y),
            () if body.is::<ShLI>(op) && is_shift => x.by_corners(y, |x, y| x << y),
            () if body.is::<ShRSI>(op) && is_shift => x.by_corners(y, |x, y| x >> y),
            () if body.is::<ShRUI>(op) && is_shift => unsigned_x.by_corners(y, |x, y| x >> y),
            () if body.is::<DivSI>(op) && y.low > 0 => x.by_corners(y, |x, y| x / y),
            () if body.is::<DivUI>(op) && y.low > 0 => unsigned_x.by_corners(y, |x, y| x / y),
            () if body.is::<RemSI>(op) && y.low > 0 => {
                Range::new(x.low.clamp(1 - y.high, 0), x.high.clamp(0, y.high - 1))
            }
            () if body.is::<RemUI>(op) && y.low > 0 => Range::new(0, unsigned_x.high.min(y.high - 1)),
            () if body.is::<MinSI>(op) => x.by_corners(y, i128::min),
            () if body.is::<MaxSI>(op) => x.by_corners(y, i128::max),
            () if body.is::<MinUI>(op) => unsigned_x.by_corners(unsigned_y, i128::min),
            () if body.is::<MaxUI>(op) => unsigned_x.by_corners(unsigned_y, i128::max),
            () if body.is::<AndI>(op) => Range::new(0, unsigned_x.high.min(unsigned_y.high)),
            () if body.is::<OrI>(op) || body.is::<XOrI>(op) => {
                Range::new(0, (unsigned_x.high.max(unsigned_y.high) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            () => return None,
        })
    }
}
