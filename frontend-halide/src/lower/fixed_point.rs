//! Shifts, saturation and interpolation. Where they can, the formulas stay in the operands' width, which keeps
//! vectors short.

use terrace_dialects::arith::{Overflow, TruncI};
use terrace_ir::{Builder, Result, bail};

use super::number::Number;
use crate::tree::BinaryOp::{Ge, Gt, Lt};
use crate::{Kind, Type};

impl Number {
    pub fn widened(self, b: &mut Builder<'_>) -> Self {
        self.cast(self.ty.with_bits(2 * self.ty.bits), b)
    }

    /// Shifts by an amount of any integer type. A negative one goes the other way. With `rounds`, a shift to the
    /// right rounds to the nearest, and halves up.
    pub fn shift(self, is_left: bool, rounds: bool, amount: Self, b: &mut Builder<'_>) -> Self {
        let bits = i128::from(self.ty.bits);
        let one_way = |is_left: bool, count: Self, b: &mut Builder<'_>| match (count.known(b), is_left) {
            (Some(0), _) => self,
            (Some(known), true) if known >= bits => self.like(0, b),
            (_, true) => self.shl(count, b),
            (known, false) => {
                let down = match known {
                    Some(known) if known >= bits => self.shr_by(self.ty.bits - 1, b).shr_by(1, b),
                    _ => self.shr(count, b),
                };
                if !rounds {
                    return down;
                }
                let (zero, one) = (self.like(0, b), self.like(1, b));
                let last_lost = match known {
                    Some(known) => self.shift(false, false, count.like(known - 1, b), b),
                    None => count.is(Gt, 0, b).select(self.shr(count.max(one, b).sub(one, b), b), zero, b),
                };
                down.add(last_lost.and(one, b), b)
            }
        };
        let count = amount.abs(b).cast(self.ty.with_kind(Kind::UInt), b);
        match amount.known(b) {
            Some(known) => one_way(is_left == (known >= 0), count, b),
            None if !amount.ty.is_signed() => one_way(is_left, count, b),
            None => amount.is(Ge, 0, b).select(one_way(is_left, count, b), one_way(!is_left, count, b), b),
        }
    }

    pub fn saturating_add(self, other: Self, b: &mut Builder<'_>) -> Self {
        if !self.ty.is_signed() {
            return self.min(other.not(b), b).add(other, b);
        }
        let ((least, greatest), zero) = (self.ty.range(), self.like(0, b));
        let low = self.like(least, b).sub(other.min(zero, b), b);
        let high = self.like(greatest, b).sub(other.max(zero, b), b);
        self.max(low, b).min(high, b).add(other, b)
    }

    pub fn saturating_sub(self, other: Self, b: &mut Builder<'_>) -> Self {
        if !self.ty.is_signed() {
            return self.max(other, b).sub(other, b);
        }
        let ((least, greatest), zero) = (self.ty.range(), self.like(0, b));
        let low = self.like(least, b).add(other.max(zero, b), b);
        let high = self.like(greatest, b).add(other.min(zero, b), b);
        self.max(low, b).min(high, b).sub(other, b)
    }

    pub fn saturating_cast(self, to: Type, b: &mut Builder<'_>) -> Self {
        if to.is_float() {
            return self.cast(to, b);
        }
        let (least, greatest) = to.range();
        if self.ty.is_float() {
            let float = if self.ty.bits < 32 { self.cast(Type::F32, b) } else { self };
            let (raised, limit) = (float.max(float.like(least, b), b), float.like(greatest, b));
            if to.bits < float.ty.bits {
                return raised.min(limit, b).cast_exactly(to, b);
            }
            // The limit may have been rounded up, so it is not converted.
            let (fits, cast) = (raised.compare(Lt, limit, b), raised.cast(to, b));
            return fits.select(cast, cast.like(greatest, b), b);
        }
        let magnitude = |ty: Type| ty.bits - u32::from(ty.is_signed());
        let mut clamped = self;
        if magnitude(self.ty) > magnitude(to) {
            clamped = clamped.min(self.like(greatest, b), b);
        }
        if self.ty.is_signed() && (!to.is_signed() || self.ty.bits > to.bits) {
            clamped = clamped.max(self.like(least, b), b);
        }
        clamped.cast_exactly(to, b)
    }

    /// For values that are known to fit, which processors narrow in fewer steps.
    fn cast_exactly(self, to: Type, b: &mut Builder<'_>) -> Self {
        let (ctx, cast) = (b.ctx, self.cast(to, b));
        if let Some(op) = b.defined_by::<TruncI>(cast.value).filter(|_| cast.value != self.value) {
            op.set_overflow_flags(ctx, b, if to.is_signed() { Overflow::NSW } else { Overflow::NUW });
        }
        cast
    }

    /// From `self` at a weight of zero to `end` at a weight of one, which is the greatest value of an integer weight.
    pub fn lerp(self, end: Self, weight: Self, b: &mut Builder<'_>) -> Result<Self> {
        let full = |ty: Type| if ty.is_float() { 1 } else { ty.range().1 };
        if weight.ty.is_signed() || (!self.ty.is_float() && self.ty.bits == 64) {
            bail!(b.loc, "'lerp' cannot mix '{}' by a weight of '{}'", self.ty, weight.ty);
        }
        if self.ty.bits == 1 {
            let half = weight.like(full(weight.ty), b).div(weight.like(2, b), b);
            return Ok(weight.compare(Gt, half, b).select(end, self, b));
        }
        if self.ty.is_signed() {
            let bias = self.like(self.ty.range().0, b);
            let [start, end] = [self, end].map(|number| number.xor(bias, b).as_kind(Kind::UInt));
            return Ok(bias.xor(start.lerp(end, weight, b)?, b));
        }
        let weight = match (self.ty.is_float(), weight.ty.is_float()) {
            (true, true) => weight.cast(self.ty, b),
            (true, false) => {
                let float = weight.cast(if weight.ty.bits < 32 { Type::F32 } else { Type::F64 }, b);
                float.div(float.like(full(weight.ty), b), b).cast(self.ty, b)
            }
            (false, true) => {
                let float = if self.ty.bits == 32 { weight.cast(Type::F64, b) } else { weight };
                float.mul(float.like(full(self.ty), b), b).cast(self.ty, b)
            }
            (false, false) if weight.ty.bits < self.ty.bits => {
                weight.cast(self.ty, b).mul(self.like(full(self.ty) / full(weight.ty), b), b)
            }
            (false, false) => weight.div(weight.like(full(weight.ty) / full(self.ty), b), b).cast(self.ty, b),
        };
        let rest = self.like(full(self.ty), b).sub(weight, b);
        if self.ty.is_float() {
            return Ok(self.mul(rest, b).add(end.mul(weight, b), b));
        }
        let [start, rest, end, weight] = [self, rest, end, weight].map(|number| number.widened(b));
        let sum = start.mul(rest, b).add(end.mul(weight, b), b);
        // The nearest quotient by 2^bits - 1, with no division.
        let sum = sum.add(sum.like(1 << (self.ty.bits - 1), b), b);
        Ok(sum.add(sum.shr_by(self.ty.bits, b), b).shr_by(self.ty.bits, b).cast(self.ty, b))
    }
}
