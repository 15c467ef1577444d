//! Division of vectors, which no target has. A positive constant becomes shifts, or a product with its reciprocal
//! (Granlund and Montgomery).

use cranelift_codegen::ir::{InstBuilder, Opcode, types};

use super::integer::IntOp::{self, *};
use super::{Emitter, Legal};

impl Emitter<'_> {
    pub(super) fn divide_lanes(&self, op: IntOp, a: Legal, b: Legal) -> Legal {
        let (bits, signed) = (a.shape.bits(), op.is_signed());
        let is_positive = |&divisor: &u64| divisor > 0 && divisor.ilog2() < bits - 1;
        let Some(divisor) = self.known(b).filter(is_positive).filter(|divisor| bits < 64 || divisor.is_power_of_two())
        else {
            return self.per_lane([a, b], |[a, b]| self.binary(op, a, b));
        };
        if divisor.is_power_of_two() {
            return self.divide_by_power(op, a, divisor);
        }
        if bits == 8 {
            let wide = self.binary_with(op, self.resize(a, 16, signed), divisor as i64);
            return self.truncate_exactly(wide, 8, signed);
        }
        let quotient = if signed { self.signed_quotient(a, divisor) } else { self.unsigned_quotient(a, divisor) };
        if matches!(op, UDiv | SDiv) { quotient } else { self.binary(Sub, a, self.binary(Mul, quotient, b)) }
    }

    fn divide_by_power(&self, op: IntOp, a: Legal, divisor: u64) -> Legal {
        let (top, shift, low) = (a.shape.bits() - 1, i64::from(divisor.ilog2()), divisor as i64 - 1);
        let toward_zero = || self.binary(Add, a, self.binary_with(And, self.binary_with(AShr, a, top.into()), low));
        match op {
            UDiv => self.binary_with(LShr, a, shift),
            URem => self.binary_with(And, a, low),
            SDiv => self.binary_with(AShr, toward_zero(), shift),
            _ => self.binary(Sub, a, self.binary_with(And, toward_zero(), !low)),
        }
    }

    fn unsigned_quotient(&self, a: Legal, divisor: u64) -> Legal {
        let bits = a.shape.bits();
        let (factor, shift) = reciprocal(divisor, bits, bits);
        if factor >> bits == 0 {
            return self.high_product(a, factor, shift, false);
        }
        // The factor's top bit does not fit. It stands for `a` itself, which is added without overflowing.
        let high = self.high_product(a, factor, 0, false);
        let half = self.binary(Add, high, self.binary_with(LShr, self.binary(Sub, a, high), 1));
        self.binary_with(LShr, half, i64::from(shift) - 1)
    }

    fn signed_quotient(&self, a: Legal, divisor: u64) -> Legal {
        let bits = a.shape.bits();
        let (factor, shift) = reciprocal(divisor, bits, bits - 1);
        let floor = match factor >> (bits - 1) {
            0 => self.high_product(a, factor, shift, true),
            _ => self.binary_with(AShr, self.binary(Add, self.high_product(a, factor, 0, true), a), shift.into()),
        };
        self.binary(Sub, floor, self.binary_with(AShr, a, (bits - 1).into()))
    }

    /// The upper half of each lane's product with the low bits of `factor`, shifted right.
    fn high_product(&self, a: Legal, factor: u64, shift: u32, signed: bool) -> Legal {
        let (shape, down) = (a.shape, if signed { AShr } else { LShr });
        // A splat would be widened by the mid-end, and the machine's widening product would no longer be recognised.
        let bytes: Vec<u8> =
            factor.to_le_bytes()[..shape.bits() as usize / 8].iter().copied().cycle().take(16).collect();
        let constant = self.builder().func.dfg.constants.insert(bytes.into());
        let factor = self.builder().ins().vconst(shape.register_type(), constant);
        let factors = self.map(a, |_| factor);
        let products =
            self.zip(self.widen(a, signed), self.widen(factors, signed), |a, b| self.op2(Opcode::Imul, a, b));
        if shape.bits() == 16 {
            return self.truncate_exactly(self.binary_with(down, products, (16 + shift).into()), 16, signed);
        }
        let upper_halves = std::array::from_fn(|byte| (byte / 4 * 8 + 4 + byte % 4) as u8);
        let parts = self.parts(products);
        let high =
            parts.chunks(2).map(|pair| self.shuffle_bytes(pair[0], pair[pair.len() - 1], upper_halves, types::I32X4));
        self.binary_with(down, self.legal(shape, high), shift.into())
    }
}

/// The factor and the least shift for which `x * factor >> (bits + shift)` is `x / divisor` up to `2^magnitude_bits`.
fn reciprocal(divisor: u64, bits: u32, magnitude_bits: u32) -> (u64, u32) {
    let factor = |shift| (1u128 << (bits + shift)) / u128::from(divisor) + 1;
    let is_close = |&shift: &u32| {
        factor(shift) * u128::from(divisor) - (1 << (bits + shift)) <= 1 << (bits + shift - magnitude_bits)
    };
    let shift = (0..bits).find(is_close).unwrap_or(bits);
    (factor(shift) as u64, shift)
}
