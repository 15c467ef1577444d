//! Counting and permuting bits, and arithmetic that notices overflow.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Opcode, types};

use super::integer::IntOp::{self, *};
use super::{Emitter, Legal, Shape};

fn is_native_scalar(shape: Shape) -> bool {
    shape.registers() == 1 && shape.lanes == 1 && !shape.is_odd()
}

impl Emitter<'_> {
    pub fn is_negative(&self, a: Legal) -> Legal {
        self.compare_with(IntCC::SignedLessThan, a, 0)
    }

    /// The integer with only its top bit set.
    pub fn sign_bit(&self, shape: Shape) -> Legal {
        let mut words = vec![0; shape.words()];
        words[shape.words() - 1] = 1 << ((shape.bits() - 1) % 64);
        self.splat(self.constant(shape.scalar(), &words), shape.lanes)
    }

    pub fn abs(&self, a: Legal) -> Legal {
        if a.shape.is_odd() || a.shape.is_wide() {
            return self.select(self.is_negative(a), self.binary(Sub, self.zero(a.shape), a), a);
        }
        self.map(a, |a| self.op1(Opcode::Iabs, a))
    }

    pub fn count_ones(&self, a: Legal) -> Legal {
        let shape = a.shape;
        if shape.bits() == 1 {
            return a;
        }
        if shape.is_simd() {
            let count_bytes = |a| self.op1(Opcode::Popcnt, self.retype(a, types::I8X16));
            let mut counts = self.map(self.container(a, false), |a| self.retype(count_bytes(a), shape.register_type()));
            for step in (3..shape.container_bits().ilog2()).map(|bit| 1 << bit) {
                counts = self.binary(Add, counts, self.binary_with(LShr, counts, step));
            }
            return self.binary_with(And, counts, 0x7f).viewed_as(shape);
        }
        self.per_lane([a], |[a]| {
            let counts = self.parts(a).into_iter().map(|word| self.op1(Opcode::Popcnt, word));
            let total = counts.reduce(|a, b| self.op2(Opcode::Iadd, a, b));
            self.resize(self.legal(Shape::int(shape.bits().min(64)), total), shape.bits(), false)
        })
    }

    pub fn leading_zeros(&self, a: Legal) -> Legal {
        if is_native_scalar(a.shape) {
            return self.map(a, |a| self.op1(Opcode::Clz, a));
        }
        let steps = 0..a.shape.bits().next_power_of_two().ilog2();
        let smeared = steps.fold(a, |a, bit| self.binary(Or, a, self.binary_with(LShr, a, 1 << bit)));
        self.count_ones(self.not(smeared))
    }

    pub fn trailing_zeros(&self, a: Legal) -> Legal {
        if is_native_scalar(a.shape) {
            return self.map(a, |a| self.op1(Opcode::Ctz, a));
        }
        self.count_ones(self.binary(And, self.not(a), self.binary_with(Sub, a, 1)))
    }

    pub fn reverse_bytes(&self, a: Legal) -> Legal {
        if a.shape.bits() == 8 { a } else { self.reverse(Opcode::Bswap, a) }
    }

    pub fn reverse_bits(&self, a: Legal) -> Legal {
        self.reverse(Opcode::Bitrev, a)
    }

    fn reverse(&self, opcode: Opcode, a: Legal) -> Legal {
        self.per_lane([a], |[a]| {
            let whole = self.container(a, false).shape;
            let reversed = self.legal(whole, self.parts(a).into_iter().rev().map(|word| self.op1(opcode, word)));
            self.binary_with(LShr, reversed, (whole.bits() - a.shape.bits()).into()).viewed_as(a.shape)
        })
    }

    /// Shifts the concatenation of `high` and `low`, and keeps the half that the bits move into.
    pub fn funnel_shift(&self, left: bool, high: Legal, low: Legal, amount: Legal) -> Legal {
        let (shape, bits) = (high.shape, high.shape.bits());
        if bits == 1 {
            return if left { high } else { low };
        }
        if high == low && is_native_scalar(shape) {
            return self
                .zip(high, amount, |a, amount| self.op2(if left { Opcode::Rotl } else { Opcode::Rotr }, a, amount));
        }
        let (amount, rest) = match self.known(amount).map(|amount| (amount % u64::from(bits)) as i64) {
            Some(amount) => (self.int(shape, amount), self.int(shape, i64::from(bits) - 1 - amount)),
            None => {
                let amount = self.binary_with(URem, amount, bits.into());
                (amount, self.binary(Sub, self.int(shape, i64::from(bits) - 1), amount))
            }
        };
        let ((along, kept), (against, incoming)) =
            if left { ((Shl, high), (LShr, low)) } else { ((LShr, low), (Shl, high)) };
        self.binary(
            Or,
            self.binary(along, kept, amount),
            self.binary(against, self.binary_with(against, incoming, 1), rest),
        )
    }

    /// The wrapped result of adding, subtracting, multiplying or shifting left, and whether it differs from the true one.
    pub fn with_overflow(&self, op: IntOp, signed: bool, a: Legal, b: Legal) -> (Legal, Legal) {
        let result = self.binary(op, a, b);
        let signs_differ = |a, b| self.binary(Xor, a, b);
        let overflow = match (op, signed) {
            (Add, false) => self.compare(IntCC::UnsignedLessThan, result, a),
            (Sub, false) => self.compare(IntCC::UnsignedLessThan, a, b),
            (Add, true) => self.is_negative(self.binary(And, signs_differ(result, a), signs_differ(result, b))),
            (Sub, true) => self.is_negative(self.binary(And, signs_differ(result, a), signs_differ(a, b))),
            (Shl, _) => self.compare(IntCC::NotEqual, self.binary(if signed { AShr } else { LShr }, result, b), a),
            _ => {
                let [a, b, wrapped] = [a, b, result].map(|value| self.resize(value, 2 * value.shape.bits(), signed));
                self.compare(IntCC::NotEqual, self.binary(op, a, b), wrapped)
            }
        };
        (result, overflow)
    }

    /// Adds, subtracts or shifts left, stopping at the ends of the range.
    pub fn saturating(&self, op: IntOp, signed: bool, a: Legal, b: Legal) -> Legal {
        let shape = a.shape;
        if shape.is_simd() && matches!(shape.bits(), 8 | 16) && op != Shl {
            let opcodes = if signed { [Opcode::SaddSat, Opcode::SsubSat] } else { [Opcode::UaddSat, Opcode::UsubSat] };
            return self.zip(a, b, |a, b| self.op2(opcodes[usize::from(op == Sub)], a, b));
        }
        let (result, overflow) = self.with_overflow(op, signed, a, b);
        let limit = if signed {
            let lowest = self.sign_bit(shape);
            self.select(self.is_negative(a), lowest, self.not(lowest))
        } else {
            self.int(shape, if op == Sub { 0 } else { -1 })
        };
        self.select(overflow, limit, result)
    }
}
