//! Floating-point arithmetic and conversions. A half is computed as an `f32` and rounded after every operation.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, types};

use super::integer::IntOp::*;
use super::{Element, Emitter, Legal, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    /// These two give NaN if either operand is one.
    Minimum,
    Maximum,
    /// These two prefer the operand that is not NaN.
    MinNum,
    MaxNum,
}

impl Emitter<'_> {
    /// A constant that is exact in the shape's format.
    pub fn float(&self, shape: Shape, number: f64) -> Legal {
        let bits = match shape.element {
            Element::F64 => number.to_bits() as i64,
            Element::F16 => half::f16::from_f64(number).to_bits().into(),
            Element::BF16 => half::bf16::from_f64(number).to_bits().into(),
            _ => (number as f32).to_bits().into(),
        };
        self.int(shape, bits)
    }

    /// Runs `compute` on floats that Cranelift has, and rounds its result to the format of the first operand.
    fn natively<const N: usize>(&self, operands: [Legal; N], compute: impl FnOnce([Legal; N]) -> Legal) -> Legal {
        self.convert_float(compute(operands.map(|operand| self.promote_half(operand))), operands[0].shape.element)
    }

    fn promote_half(&self, a: Legal) -> Legal {
        if a.shape.is_half() { self.convert_float(a, Element::F32) } else { a }
    }

    pub fn float_binary(&self, op: FloatOp, a: Legal, b: Legal) -> Legal {
        self.natively([a, b], |[a, b]| {
            let instruction = |opcode| self.zip(a, b, |a, b| self.op2(opcode, a, b));
            let prefer_number = |low, high| {
                let better = self.select(self.float_compare(FloatCC::LessThan, low, high), b, a);
                self.select(self.float_compare(FloatCC::Unordered, a, a), b, better)
            };
            match op {
                FloatOp::Add => instruction(Opcode::Fadd),
                FloatOp::Sub => instruction(Opcode::Fsub),
                FloatOp::Mul => instruction(Opcode::Fmul),
                FloatOp::Div => instruction(Opcode::Fdiv),
                FloatOp::Rem => self.libm("fmod", [a, b]),
                FloatOp::Minimum => instruction(Opcode::Fmin),
                FloatOp::Maximum => instruction(Opcode::Fmax),
                FloatOp::MinNum => prefer_number(b, a),
                FloatOp::MaxNum => prefer_number(a, b),
            }
        })
    }

    /// One of Cranelift's square root and rounding instructions.
    pub fn float_unary(&self, opcode: Opcode, a: Legal) -> Legal {
        self.natively([a], |[a]| self.map(a, |a| self.op1(opcode, a)))
    }

    pub fn negate(&self, a: Legal) -> Legal {
        if a.shape.is_half() { self.binary_with(Xor, a, 0x8000) } else { self.float_unary(Opcode::Fneg, a) }
    }

    pub fn float_abs(&self, a: Legal) -> Legal {
        if a.shape.is_half() { self.binary_with(And, a, 0x7fff) } else { self.float_unary(Opcode::Fabs, a) }
    }

    pub fn copy_sign(&self, magnitude: Legal, sign: Legal) -> Legal {
        if sign.shape.lanes == 1 && !sign.shape.is_half() {
            return self.zip(magnitude, sign, |a, b| self.op2(Opcode::Fcopysign, a, b));
        }
        let sign = self.binary(And, self.float_bits(sign), self.sign_bit(sign.shape.of_int(sign.shape.bits())));
        self.bitcast(self.binary(Or, self.float_bits(self.float_abs(magnitude)), sign), magnitude.shape)
    }

    /// Rounds to a whole number, with ties away from zero.
    pub fn round(&self, a: Legal) -> Legal {
        self.natively([a], |[a]| {
            let below_half =
                if a.shape.element == Element::F32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() };
            let nudge = self.copy_sign(self.float(a.shape, below_half), a);
            self.float_unary(Opcode::Trunc, self.float_binary(FloatOp::Add, a, nudge))
        })
    }

    /// `a * b + c`, rounded once.
    pub fn fused_multiply_add(&self, a: Legal, b: Legal, c: Legal) -> Legal {
        let shape = a.shape;
        // An `f32` would round a half's sum twice.
        let [a, b, c] =
            [a, b, c].map(|value| if shape.is_half() { self.convert_float(value, Element::F64) } else { value });
        let fused = |i| self.op3(Opcode::Fma, self.part(a, i), self.part(b, i), self.part(c, i));
        self.convert_float(self.legal(a.shape, (0..a.shape.registers()).map(fused)), shape.element)
    }

    /// Calls a function of the C maths library on each lane. `name` is that of the `double` version.
    pub fn libm<const N: usize>(&self, name: &str, operands: [Legal; N]) -> Legal {
        self.call_on_lanes([&format!("{name}f"), name], operands)
    }

    /// Calls the `f32` or the `f64` function on each lane. A scalar operand goes to every call.
    pub fn call_on_lanes<const N: usize>(&self, [single, double]: [&str; 2], operands: [Legal; N]) -> Legal {
        self.natively(operands, |operands| {
            let name = if operands[0].shape.element == Element::F32 { single } else { double };
            self.per_lane(operands, |lanes| self.call_scalar(name, &lanes, lanes[0].shape))
        })
    }

    pub fn float_compare(&self, condition: FloatCC, a: Legal, b: Legal) -> Legal {
        use FloatCC::*;
        let (a, b) = (self.promote_half(a), self.promote_half(b));
        let opposite = |condition| self.not(self.float_compare(condition, a, b));
        // Not every target has the remaining conditions.
        match condition {
            OrderedNotEqual => {
                self.binary(Or, self.float_compare(LessThan, a, b), self.float_compare(GreaterThan, a, b))
            }
            UnorderedOrEqual => opposite(OrderedNotEqual),
            UnorderedOrLessThan => opposite(GreaterThanOrEqual),
            UnorderedOrLessThanOrEqual => opposite(GreaterThan),
            UnorderedOrGreaterThan => opposite(LessThanOrEqual),
            UnorderedOrGreaterThanOrEqual => opposite(LessThan),
            _ => self.zip(a, b, |a, b| self.builder().ins().fcmp(condition, a, b)).viewed_as(a.shape.of_int(1)),
        }
    }

    /// Chooses between scalar floats on a comparison of floats. Cranelift would branch, which data can make
    /// unpredictable, unless the choice is a minimum or a maximum; so it is made in SIMD registers.
    pub(super) fn select_float(&self, condition: Legal, a: Legal, b: Legal) -> Option<Legal> {
        let InstructionData::FloatCompare { cond, args, .. } = self.definition(self.register(condition))? else {
            return None;
        };
        let (a_register, b_register) = (self.register(a), self.register(b));
        let picks_an_operand = args == [a_register, b_register] || args == [b_register, a_register];
        let is_cheap =
            cond == FloatCC::LessThan && picks_an_operand || matches!(cond, FloatCC::Ordered | FloatCC::Unordered);
        if is_cheap || self.type_of(args[0]) != a.shape.register_type() {
            return None;
        }
        let [x, y, a, b] =
            [args[0], args[1], a_register, b_register].map(|scalar| self.splat(self.legal(a.shape, [scalar]), 2));
        Some(self.lane(self.select(self.float_compare(cond, x, y), a, b), 0))
    }

    /// Whether each lane is in one of the classes, which are the bits of LLVM's `is.fpclass` mask.
    pub fn is_class(&self, a: Legal, classes: u32) -> Legal {
        let fraction_bits = match a.shape.element {
            Element::F16 => 10,
            Element::BF16 => 7,
            Element::F32 => 23,
            _ => 52,
        };
        let largest = (u64::MAX >> (65 - a.shape.bits())) as i64;
        let normal = 1 << fraction_bits;
        let (infinity, sign) = (largest & -normal, !largest);
        let quiet = infinity | normal >> 1;
        let bits = self.float_bits(a);
        let magnitude = self.binary_with(And, bits, largest);
        let magnitudes = [(0, 0), (1, normal - 1), (normal, infinity - 1), (infinity, infinity)];
        let nans = [(magnitude, infinity + 1, quiet - 1), (magnitude, quiet, largest)];
        let negatives = magnitudes.into_iter().rev().map(|(first, last)| (bits, sign | first, sign | last));
        let ranges = nans.into_iter().chain(negatives).chain(magnitudes.map(|(first, last)| (bits, first, last)));
        let chosen = ranges.zip(0..).filter(|(_, class)| classes >> class & 1 != 0);
        chosen.fold(self.zero(a.shape.of_int(1)), |found, ((value, first, last), _)| {
            let within =
                self.compare_with(IntCC::UnsignedLessThanOrEqual, self.binary_with(Sub, value, first), last - first);
            self.binary(Or, within, found)
        })
    }

    fn float_bits(&self, a: Legal) -> Legal {
        self.bitcast(a, a.shape.of_int(a.shape.bits()))
    }

    pub fn convert_float(&self, a: Legal, element: Element) -> Legal {
        let shape = a.shape.of(element);
        match (a.shape.element, element) {
            (from, to) if from == to => a,
            (Element::F16 | Element::BF16, _) => self.convert_float(self.half_to_single(a), element),
            (Element::F32, Element::F64) => self.single_to_double(a),
            (Element::F32, _) => self.single_to_half(a, shape),
            (_, Element::F32) => self.double_to_single(a),
            _ => self.single_to_half(self.round_to_odd(a), shape),
        }
    }

    fn single_to_double(&self, a: Legal) -> Legal {
        let shape = a.shape.of(Element::F64);
        if shape.lanes == 1 {
            return self.legal(shape, [self.convert_to(Opcode::Fpromote, types::F64, self.register(a))]);
        }
        let promote = |index: usize| {
            let mut pair = self.part(a, index / 2);
            if index % 2 == 1 {
                pair = self.shuffle_bytes(pair, pair, std::array::from_fn(|byte| 8 + byte as u8 % 8), types::F32X4);
            }
            self.builder().ins().fvpromote_low(pair)
        };
        self.legal(shape, (0..shape.registers()).map(promote))
    }

    fn double_to_single(&self, a: Legal) -> Legal {
        let shape = a.shape.of(Element::F32);
        if shape.lanes == 1 {
            return self.legal(shape, [self.convert_to(Opcode::Fdemote, types::F32, self.register(a))]);
        }
        let pairs = self.parts(self.map(a, |pair| self.builder().ins().fvdemote(pair)));
        let low_halves = std::array::from_fn(|byte| (byte / 8 * 16 + byte % 8) as u8);
        let joined = pairs.chunks(2).map(|pairs| match *pairs {
            [low, high] => self.shuffle_bytes(low, high, low_halves, types::F32X4),
            _ => pairs[0],
        });
        self.legal(shape, joined)
    }

    /// Narrows an `f64` so that an inexact result is odd, which makes a second rounding give what one would.
    fn round_to_odd(&self, a: Legal) -> Legal {
        let nearest = self.double_to_single(a);
        let back = self.single_to_double(nearest);
        let overshot = self.float_compare(FloatCC::GreaterThan, self.float_abs(back), self.float_abs(a));
        let inexact = self.float_compare(FloatCC::OrderedNotEqual, back, a);
        let toward_zero = self.binary(Sub, self.float_bits(nearest), self.resize(overshot, 32, false));
        self.bitcast(self.binary(Or, toward_zero, self.resize(inexact, 32, false)), nearest.shape)
    }

    fn half_to_single(&self, a: Legal) -> Legal {
        let shape = a.shape.of(Element::F32);
        let bits = self.resize(self.float_bits(a), 32, false);
        if a.shape.element == Element::BF16 {
            return self.bitcast(self.binary_with(Shl, bits, 16), shape);
        }
        let sign = self.binary_with(Shl, self.binary_with(And, bits, 0x8000), 16);
        let magnitude = self.binary_with(Shl, self.binary_with(And, bits, 0x7fff), 13);
        // Multiplying corrects the exponent's bias and normalises a subnormal.
        let finite =
            self.float_binary(FloatOp::Mul, self.bitcast(magnitude, shape), self.int(shape, (127 + 112) << 23));
        let is_finite = self.compare_with(IntCC::SignedLessThan, magnitude, 0x7c00 << 13);
        let unsigned = self.select(is_finite, self.float_bits(finite), self.binary_with(Or, magnitude, 0x7f80_0000));
        self.bitcast(self.binary(Or, unsigned, sign), shape)
    }

    fn single_to_half(&self, a: Legal, shape: Shape) -> Legal {
        let bits = self.float_bits(a);
        let magnitude = self.binary_with(And, bits, 0x7fff_ffff);
        let below = |limit| self.compare_with(IntCC::SignedLessThan, magnitude, limit);
        let rounded = |value, dropped: i64| {
            let odd = self.binary_with(And, self.binary_with(LShr, value, dropped), 1);
            let nudge = self.binary_with(Add, odd, (1 << (dropped - 1)) - 1);
            self.binary_with(LShr, self.binary(Add, value, nudge), dropped)
        };
        let (upper, is_number) = (self.binary_with(LShr, bits, 16), below(0x7f80_0001));
        let half = if shape.element == Element::BF16 {
            self.select(is_number, rounded(bits, 16), self.binary_with(Or, upper, 0x40))
        } else {
            // Adding one half lines a subnormal's bits up at the bottom of the fraction, and rounds them.
            let lined_up = self.float_binary(FloatOp::Add, self.bitcast(magnitude, a.shape), self.float(a.shape, 0.5));
            let subnormal = self.binary_with(And, self.float_bits(lined_up), 0x7ff);
            let normal = self.binary_with(SMin, rounded(self.binary_with(Sub, magnitude, 112 << 23), 13), 0x7c00);
            let nan = self.binary_with(Or, self.binary_with(And, self.binary_with(LShr, bits, 13), 0x3ff), 0x7e00);
            let unsigned = self.select(is_number, self.select(below(113 << 23), subnormal, normal), nan);
            self.binary(Or, unsigned, self.binary_with(And, upper, 0x8000))
        };
        self.resize(half, 16, false).viewed_as(shape)
    }

    pub fn int_to_float(&self, a: Legal, element: Element, signed: bool) -> Legal {
        let shape = a.shape.of(element);
        if shape.is_half() {
            return self.convert_float(self.int_to_float(a, Element::F32, signed), element);
        }
        if a.shape.is_wide() {
            return self.per_lane([a], |[a]| self.wide_to_float(self.container(a, signed), element, signed));
        }
        if shape.lanes > 1 && a.shape.bits() > shape.bits() {
            return self.per_lane([a], |[a]| self.int_to_float(a, element, signed));
        }
        if shape.lanes > 1 && element == Element::F64 && (a.shape.bits() < 32 || (signed && a.shape.bits() == 32)) {
            // The machine converts the low two of four lanes.
            let ints = self.resize(a, 32, signed);
            let convert = |index: u32| {
                let pair = self.register(self.pick(ints, (2 * index..2 * index + 2).map(|lane| lane % shape.lanes)));
                self.convert_to(Opcode::FcvtFromSint, types::F64X2, self.op1(Opcode::SwidenLow, pair))
            };
            return self.legal(shape, (0..shape.registers() as u32).map(convert));
        }
        // Extending by at least a bit makes a number signed, which converts faster.
        let bits = if shape.lanes > 1 { shape.bits() } else { 64 };
        let opcode = if signed || a.shape.bits() < bits { Opcode::FcvtFromSint } else { Opcode::FcvtFromUint };
        self.map(self.resize(a, bits, signed), |a| self.convert_to(opcode, shape.register_type(), a)).viewed_as(shape)
    }

    /// x86's own conversion of a vector of `f32`. Unlike [`Self::float_to_int`], it spends nothing on saturating.
    pub fn float_to_int_on_x86(&self, a: Legal, bits: u32) -> Legal {
        let converted = self.map(a, |a| self.convert_to(Opcode::X86Cvtt2dq, types::I32X4, a));
        self.resize(converted.viewed_as(a.shape.of_int(32)), bits, false)
    }

    pub fn float_to_int(&self, a: Legal, bits: u32, signed: bool) -> Legal {
        let a = self.promote_half(a);
        if a.shape.lanes > 1 && (bits > 32 || a.shape.element == Element::F64) {
            return self.per_lane([a], |[a]| self.float_to_int(a, bits, signed));
        }
        let whole = a.shape.of_int(if a.shape.lanes > 1 { 32 } else { bits.next_multiple_of(64) });
        let opcode = if signed || bits < whole.bits() { Opcode::FcvtToSintSat } else { Opcode::FcvtToUintSat };
        let converted = if whole.is_wide() {
            self.wide_from_float(a, whole)
        } else {
            self.map(a, |a| self.convert_to(opcode, whole.register_type(), a)).viewed_as(whole)
        };
        self.resize(converted, bits, false)
    }
}
