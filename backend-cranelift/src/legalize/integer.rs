//! Integer arithmetic, comparisons, selection and changes of width.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Opcode, Value, types};

use super::shape::{int_type, simd_type};
use super::{Emitter, Legal, Registers, Shape, low_bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    UMin,
    UMax,
    SMin,
    SMax,
}

use IntOp::*;

impl IntOp {
    pub(super) fn opcode(self) -> Opcode {
        match self {
            Add => Opcode::Iadd,
            Sub => Opcode::Isub,
            Mul => Opcode::Imul,
            UDiv => Opcode::Udiv,
            SDiv => Opcode::Sdiv,
            URem => Opcode::Urem,
            SRem => Opcode::Srem,
            And => Opcode::Band,
            Or => Opcode::Bor,
            Xor => Opcode::Bxor,
            Shl => Opcode::Ishl,
            LShr => Opcode::Ushr,
            AShr => Opcode::Sshr,
            UMin => Opcode::Umin,
            UMax => Opcode::Umax,
            SMin => Opcode::Smin,
            SMax => Opcode::Smax,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, SDiv | SRem | AShr | SMin | SMax)
    }
}

impl Emitter<'_> {
    pub fn binary(&self, op: IntOp, a: Legal, b: Legal) -> Legal {
        let shape = a.shape;
        match op {
            And | Or | Xor => self.zip(a, self.laid_out_like(b, a), |a, b| self.op2(op.opcode(), a, b)),
            _ if shape.bits() == 1 => match op {
                Add | Sub => self.binary(Xor, a, b),
                Mul | UMin | SMax => self.binary(And, a, b),
                UMax | SMin => self.binary(Or, a, b),
                URem | SRem => self.zero(shape),
                _ => a,
            },
            _ if shape.is_odd() => {
                let b = self.container(b, op.is_signed() && op != AShr);
                let result = self.binary(op, self.container(a, op.is_signed()), b);
                let may_spill = op.is_signed() || matches!(op, Add | Sub | Mul | Shl);
                if may_spill { self.wrap(result, shape.bits()) } else { result.viewed_as(shape) }
            }
            _ if shape.is_wide() => self.per_lane([a, b], |[a, b]| self.wide_binary(op, a, b)),
            Shl | LShr | AShr if shape.is_simd() => self.shift_lanes(op, a, b),
            Mul if shape.is_simd()
                && let Some(factor) = self.known(b).filter(|factor| factor.is_power_of_two()) =>
            {
                self.binary_with(Shl, a, factor.ilog2().into())
            }
            Mul if shape.is_simd() && shape.bits() == 8 => self.zip(a, b, |a, b| self.multiply_bytes(a, b)),
            UDiv | SDiv | URem | SRem if shape.is_simd() => self.divide_lanes(op, a, b),
            _ => self.zip(a, b, |a, b| self.op2(op.opcode(), a, b)),
        }
    }

    /// `a op number`, with the number in every lane.
    pub fn binary_with(&self, op: IntOp, a: Legal, number: i64) -> Legal {
        self.binary(op, a, self.int(a.shape, number))
    }

    pub fn not(&self, a: Legal) -> Legal {
        if a.shape.is_mask() || !a.shape.is_odd() {
            self.map(a, |a| self.op1(Opcode::Bnot, a))
        } else {
            self.binary_with(Xor, a, -1)
        }
    }

    /// SIMD shifts move all lanes by one amount.
    fn shift_lanes(&self, op: IntOp, a: Legal, amount: Legal) -> Legal {
        if let Some(amount) = self.uniform(amount) {
            return self.map(a, |a| self.op2(op.opcode(), a, amount));
        }
        if a.shape.bits() == 64 {
            return self.per_lane([a, amount], |[a, amount]| self.binary(op, a, amount));
        }
        (0..a.shape.bits().ilog2()).fold(a, |a, bit| {
            let stays = self.compare_with(IntCC::Equal, self.binary_with(And, amount, 1 << bit), 0);
            self.select(stays, a, self.binary_with(op, a, 1 << bit))
        })
    }

    /// Multiplies the even and the odd bytes apart, as halves of 16-bit lanes.
    fn multiply_bytes(&self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|bytes| self.legal(Shape::int(16).with_lanes(8), [self.retype(bytes, types::I16X8)]));
        let even = self.binary_with(And, self.binary(Mul, a, b), 0xff);
        let odd = self.binary(Mul, self.binary_with(LShr, a, 8), self.binary_with(And, b, 0xff00));
        self.retype(self.register(self.binary(Or, even, odd)), types::I8X16)
    }

    pub fn compare(&self, condition: IntCC, a: Legal, b: Legal) -> Legal {
        let signed = condition != condition.unsigned();
        let (a, b) = (self.container(a, signed), self.container(self.laid_out_like(b, a), signed));
        if a.shape.is_wide() {
            return self.per_lane([a, b], |[a, b]| self.wide_compare(condition, a, b));
        }
        self.zip(a, b, |a, b| self.icmp(condition, a, b)).viewed_as(a.shape.of_int(1))
    }

    pub fn compare_with(&self, condition: IntCC, a: Legal, number: i64) -> Legal {
        self.compare(condition, a, self.int(a.shape, number))
    }

    /// Chooses between values of any shape. The condition is one `i1`, or one for each lane.
    pub fn select(&self, condition: Legal, a: Legal, b: Legal) -> Legal {
        let b = self.laid_out_like(b, a);
        if condition.shape.lanes == 1 {
            if let Some(chosen) = self.select_float(condition, a, b) {
                return chosen;
            }
            return self.zip(a, b, |a, b| self.op3(Opcode::Select, self.register(condition), a, b));
        }
        if a.shape.is_wide() {
            return self.per_lane([condition, a, b], |[condition, a, b]| self.select(condition, a, b));
        }
        let ty = self.type_of(self.register(a));
        let mask = self.map(self.mask_as_ints(condition, ty.lane_bits()), |mask| self.retype(mask, ty));
        let choose = |i| self.op3(Opcode::Bitselect, self.part(mask, i), self.part(a, i), self.part(b, i));
        self.legal(a.shape, (0..a.count as usize).map(choose))
    }

    /// Truncates or extends each lane to `bits`.
    pub fn resize(&self, a: Legal, bits: u32, signed: bool) -> Legal {
        let shape = a.shape.of_int(bits);
        if shape == a.shape {
            return a;
        }
        if shape.is_mask() {
            return self.compare_with(IntCC::NotEqual, self.binary_with(And, a, 1), 0);
        }
        let (grows, container) = (bits > a.shape.bits(), shape.of_int(shape.container_bits()));
        if a.shape.is_mask() {
            let ones = self.resize(self.mask_as_ints(a, container.bits().min(64)), bits, true);
            return if signed { ones } else { self.binary_with(And, ones, 1) };
        }
        if shape.lanes > 1 && (shape.is_wide() || a.shape.is_wide()) {
            return self.per_lane([a], |[a]| self.resize(a, bits, signed));
        }
        let mut value = self.container(a, signed && grows);
        if shape.lanes == 1 {
            let mut words = self.parts(value);
            words[0] = self.fit(words[0], container.lane_type(), signed);
            if words.len() < container.words() {
                let top = words[words.len() - 1];
                let fill = if signed { self.op2(Opcode::Sshr, top, self.word(63)) } else { self.word(0) };
                words.resize(container.words(), fill);
            }
            value = self.legal(container, words.into_iter().take(container.words()));
        }
        while value.shape != container {
            value = if grows { self.widen(value, signed) } else { self.narrow(value, false) };
        }
        if grows && !signed { value.viewed_as(shape) } else { self.wrap(value, bits) }
    }

    /// Truncates lanes that are known to fit, as signed or as unsigned numbers. Saturating is quicker than cutting.
    pub fn truncate_exactly(&self, mut a: Legal, bits: u32, signed: bool) -> Legal {
        if !a.shape.is_simd() || a.shape.is_odd() || ![8, 16].contains(&bits) {
            return self.resize(a, bits, false);
        }
        while a.shape.bits() > 2 * bits || (signed && a.shape.bits() > bits) {
            a = self.narrow(a, true);
        }
        if signed {
            return a;
        }
        let join = |pair: &[Value]| self.op2(Opcode::Unarrow, pair[0], pair[pair.len() - 1]);
        self.legal(a.shape.of_int(bits), self.parts(a).chunks(2).map(join))
    }

    /// Doubles the width of a vector's lanes.
    pub(super) fn widen(&self, a: Legal, signed: bool) -> Legal {
        let shape = a.shape.of_int(2 * a.shape.bits());
        let halves =
            if signed { [Opcode::SwidenLow, Opcode::SwidenHigh] } else { [Opcode::UwidenLow, Opcode::UwidenHigh] };
        self.legal(shape, (0..shape.registers()).map(|i| self.op1(halves[i % 2], self.part(a, i / 2))))
    }

    /// Halves the width of a vector's lanes. Where the values `fit` as signed numbers, saturating is quicker.
    fn narrow(&self, a: Legal, fit: bool) -> Legal {
        let shape = a.shape.of_int(a.shape.bits() / 2);
        let bytes = shape.bits() as usize / 8;
        let low_halves = std::array::from_fn(|byte| (byte / bytes * 2 * bytes + byte % bytes) as u8);
        let join = |pair: &[Value]| match (pair[0], pair[pair.len() - 1]) {
            (low, high) if fit && bytes < 4 => self.op2(Opcode::Snarrow, low, high),
            (low, high) => self.shuffle_bytes(low, high, low_halves, shape.register_type()),
        };
        self.legal(shape, self.parts(a).chunks(2).map(join))
    }

    /// A mask as a vector of integers that are all ones or all zeros.
    pub(super) fn mask_as_ints(&self, mask: Legal, bits: u32) -> Legal {
        if let Some(lane) = self.uniform(mask) {
            let ty = int_type(bits);
            let register = self.convert_to(Opcode::Splat, simd_type(ty), self.fit(lane, ty, true));
            let shape = mask.shape.of_int(bits);
            return self.legal(shape, Registers::from_elem(register, shape.registers()));
        }
        let mut value = self.container(mask, true);
        while value.shape.bits() != bits {
            value = if value.shape.bits() < bits { self.widen(value, true) } else { self.narrow(value, true) };
        }
        value
    }

    /// `a` with its lanes as wide as those of `model`. Only masks can differ.
    pub(super) fn laid_out_like(&self, a: Legal, model: Legal) -> Legal {
        if !a.shape.is_mask() {
            return a;
        }
        self.mask_as_ints(a, self.type_of(self.register(model)).lane_bits()).viewed_as(a.shape)
    }

    /// Extends an integer over the spare bits of its container.
    pub(super) fn container(&self, a: Legal, signed: bool) -> Legal {
        if a.shape.is_mask() {
            return a.viewed_as(a.shape.of_int(self.type_of(self.register(a)).lane_bits()));
        }
        let spare = a.shape.container_bits() - a.shape.bits();
        let value = a.viewed_as(a.shape.of_int(a.shape.container_bits()));
        if !signed || spare == 0 {
            return value;
        }
        let spare = self.iconst(types::I32, spare.into());
        self.map_top_words(value, |top| self.op2(Opcode::Sshr, self.op2(Opcode::Ishl, top, spare), spare))
    }

    /// Clears all but the low `bits` of each container.
    pub(super) fn wrap(&self, container: Legal, bits: u32) -> Legal {
        let shape = container.shape.of_int(bits);
        if !shape.is_odd() {
            return container;
        }
        let mut kept = self.iconst(shape.lane_type(), low_bits(bits % 64));
        if shape.is_simd() {
            kept = self.convert_to(Opcode::Splat, shape.register_type(), kept);
        }
        self.map_top_words(container, |top| self.op2(Opcode::Band, top, kept)).viewed_as(shape)
    }

    fn map_top_words(&self, a: Legal, each: impl Fn(Value) -> Value) -> Legal {
        let is_top = |position: usize| position.is_multiple_of(a.shape.words());
        self.legal(
            a.shape,
            self.parts(a).into_iter().zip(1..).map(|(word, i)| if is_top(i) { each(word) } else { word }),
        )
    }
}
