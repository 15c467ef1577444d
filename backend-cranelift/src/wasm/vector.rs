//! Instructions on 128-bit vectors.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, Type, Value, types};
use wasm_encoder::Instruction::*;

use super::function::{Encoder, Op};
use super::scalar::{float_op, prefers_first};

/// Picks by the width of the lanes from forms for 8, 16, 32 and 64 bits. The wider ones may be missing.
fn by_width<const N: usize>(ty: Type, forms: [Op; N]) -> Option<Op> {
    forms.into_iter().nth(ty.lane_bits().ilog2() as usize - 3)
}

/// Picks from forms for `i8`, `i16`, `i32`, `i64`, `f32` and `f64` lanes.
fn by_lane(ty: Type, forms: [Op; 6]) -> Op {
    forms[ty.lane_bits().ilog2() as usize - if ty.lane_type().is_float() { 1 } else { 3 }].clone()
}

fn extract(ty: Type, lane: u8) -> Op {
    let forms =
        [I8x16ExtractLaneU, I16x8ExtractLaneU, I32x4ExtractLane, I64x2ExtractLane, F32x4ExtractLane, F64x2ExtractLane];
    by_lane(ty, forms.map(|form| form(lane)))
}

fn replace(ty: Type, lane: u8) -> Op {
    let forms =
        [I8x16ReplaceLane, I16x8ReplaceLane, I32x4ReplaceLane, I64x2ReplaceLane, F32x4ReplaceLane, F64x2ReplaceLane];
    by_lane(ty, forms.map(|form| form(lane)))
}

/// The one instruction that does the same, with operands of the type `from`.
fn counterpart(opcode: Opcode, from: Type, to: Type) -> Option<Op> {
    match opcode {
        Opcode::Band => Some(V128And),
        Opcode::Bor => Some(V128Or),
        Opcode::Bxor => Some(V128Xor),
        Opcode::Bnot => Some(V128Not),
        Opcode::Iadd => by_width(from, [I8x16Add, I16x8Add, I32x4Add, I64x2Add]),
        Opcode::Isub => by_width(from, [I8x16Sub, I16x8Sub, I32x4Sub, I64x2Sub]),
        Opcode::Imul if from != types::I8X16 => by_width(from, [Nop, I16x8Mul, I32x4Mul, I64x2Mul]),
        Opcode::Ineg => by_width(from, [I8x16Neg, I16x8Neg, I32x4Neg, I64x2Neg]),
        Opcode::Iabs => by_width(from, [I8x16Abs, I16x8Abs, I32x4Abs, I64x2Abs]),
        Opcode::Smin => by_width(from, [I8x16MinS, I16x8MinS, I32x4MinS]),
        Opcode::Smax => by_width(from, [I8x16MaxS, I16x8MaxS, I32x4MaxS]),
        Opcode::Umin => by_width(from, [I8x16MinU, I16x8MinU, I32x4MinU]),
        Opcode::Umax => by_width(from, [I8x16MaxU, I16x8MaxU, I32x4MaxU]),
        Opcode::SaddSat => by_width(from, [I8x16AddSatS, I16x8AddSatS]),
        Opcode::UaddSat => by_width(from, [I8x16AddSatU, I16x8AddSatU]),
        Opcode::SsubSat => by_width(from, [I8x16SubSatS, I16x8SubSatS]),
        Opcode::UsubSat => by_width(from, [I8x16SubSatU, I16x8SubSatU]),
        Opcode::AvgRound => by_width(from, [I8x16AvgrU, I16x8AvgrU]),
        Opcode::Popcnt => by_width(from, [I8x16Popcnt]),
        Opcode::Snarrow => by_width(to, [I8x16NarrowI16x8S, I16x8NarrowI32x4S]),
        Opcode::Unarrow => by_width(to, [I8x16NarrowI16x8U, I16x8NarrowI32x4U]),
        Opcode::SwidenLow => by_width(from, [I16x8ExtendLowI8x16S, I32x4ExtendLowI16x8S, I64x2ExtendLowI32x4S]),
        Opcode::SwidenHigh => by_width(from, [I16x8ExtendHighI8x16S, I32x4ExtendHighI16x8S, I64x2ExtendHighI32x4S]),
        Opcode::UwidenLow => by_width(from, [I16x8ExtendLowI8x16U, I32x4ExtendLowI16x8U, I64x2ExtendLowI32x4U]),
        Opcode::UwidenHigh => by_width(from, [I16x8ExtendHighI8x16U, I32x4ExtendHighI16x8U, I64x2ExtendHighI32x4U]),
        Opcode::VanyTrue => Some(V128AnyTrue),
        Opcode::VallTrue => by_width(from, [I8x16AllTrue, I16x8AllTrue, I32x4AllTrue, I64x2AllTrue]),
        Opcode::Splat => Some(by_lane(to, [I8x16Splat, I16x8Splat, I32x4Splat, I64x2Splat, F32x4Splat, F64x2Splat])),
        Opcode::FvpromoteLow => Some(F64x2PromoteLowF32x4),
        Opcode::Fvdemote => Some(F32x4DemoteF64x2Zero),
        Opcode::FcvtFromSint if from == types::I32X4 => Some(F32x4ConvertI32x4S),
        Opcode::FcvtFromUint if from == types::I32X4 => Some(F32x4ConvertI32x4U),
        Opcode::FcvtToSintSat if from == types::F32X4 => Some(I32x4TruncSatF32x4S),
        Opcode::FcvtToUintSat if from == types::F32X4 => Some(I32x4TruncSatF32x4U),
        _ => None,
    }
}

fn shift(opcode: Opcode, ty: Type) -> Option<Op> {
    match opcode {
        Opcode::Ishl => by_width(ty, [I8x16Shl, I16x8Shl, I32x4Shl, I64x2Shl]),
        Opcode::Ushr => by_width(ty, [I8x16ShrU, I16x8ShrU, I32x4ShrU, I64x2ShrU]),
        Opcode::Sshr => by_width(ty, [I8x16ShrS, I16x8ShrS, I32x4ShrS, I64x2ShrS]),
        _ => None,
    }
}

fn sixteen_bytes(bytes: &[u8]) -> [u8; 16] {
    bytes.try_into().expect("a vector has 16 bytes")
}

impl Encoder<'_> {
    /// False if the instruction is unknown.
    pub fn vector(&mut self, inst: Inst) -> bool {
        let dfg = &self.function.dfg;
        let (data, operands, ty) = (dfg.insts[inst], dfg.inst_args(inst), dfg.value_type(dfg.first_result(inst)));
        let (opcode, from) = (data.opcode(), operands.first().map_or(ty, |&operand| dfg.value_type(operand)));
        match (data, operands) {
            (InstructionData::UnaryConst { constant_handle, .. }, _) => self
                .emit([V128Const(i128::from_le_bytes(sixteen_bytes(dfg.constants.get(constant_handle).as_slice())))]),
            (InstructionData::Shuffle { imm, .. }, &[a, b]) => {
                self.push(a).push(b).emit([I8x16Shuffle(sixteen_bytes(dfg.immediates[imm].as_slice()))])
            }
            (InstructionData::BinaryImm8 { imm, .. }, &[a]) => self.push(a).emit([extract(from, imm)]),
            (InstructionData::TernaryImm8 { imm, .. }, &[a, lane]) => self.push(a).push(lane).emit([replace(ty, imm)]),
            (InstructionData::IntCompare { cond, .. }, &[a, b]) => self.compare_lanes(cond, a, b),
            (InstructionData::FloatCompare { cond, .. }, &[a, b]) => self.compare_floats(cond, a, b),
            _ if opcode == Opcode::Select || float_op(opcode).is_some() => return self.scalar(inst),
            (_, &[a, b]) if opcode == Opcode::Imul && self.widening_product(a, b).is_some() => self,
            _ if let Some(op) = counterpart(opcode, from, ty) => {
                operands.iter().fold(self, |this, &operand| this.push(operand)).emit([op])
            }
            (_, &[a, by]) if let Some(op) = shift(opcode, ty) => self.push(a).push_as(by, types::I32, false).emit([op]),
            (_, &[a, b]) if let Some(condition) = prefers_first(opcode) => {
                self.hold(operands).push(a).push(b).compare_lanes(condition, a, b).emit([V128Bitselect])
            }
            _ => match (opcode, operands) {
                (Opcode::Bitcast, &[a]) => self.push(a),
                (Opcode::Bitselect, &[mask, a, b]) => self.push(a).push(b).push(mask).emit([V128Bitselect]),
                (Opcode::ScalarToVector, &[a]) => self.emit([V128Const(0)]).push(a).emit([replace(ty, 0)]),
                (Opcode::VhighBits, &[a])
                    if let Some(op) = by_width(from, [I8x16Bitmask, I16x8Bitmask, I32x4Bitmask, I64x2Bitmask]) =>
                {
                    self.push(a).emit([op]);
                    if ty == types::I64 { self.emit([I64ExtendI32U]) } else { self.wrap(ty) }
                }
                (Opcode::Rotl | Opcode::Rotr, &[a, by])
                    if let [Some(left), Some(right)] = [Opcode::Ishl, Opcode::Ushr].map(|opcode| shift(opcode, ty)) =>
                {
                    let (forward, back) = if opcode == Opcode::Rotl { (left, right) } else { (right, left) };
                    self.hold(operands).push(a).push_as(by, types::I32, false).emit([forward]);
                    self.push(a).emit([I32Const(0)]).push_as(by, types::I32, false).emit([I32Sub, back, V128Or])
                }
                (Opcode::Fma, _) => self.by_lanes(ty, operands, |this| this.fma(ty.lane_type())),
                (Opcode::FcvtFromSint | Opcode::FcvtFromUint | Opcode::FcvtToSintSat | Opcode::FcvtToUintSat, _) => {
                    self.by_lanes(ty, operands, |this| this.convert(opcode, from.lane_type(), ty.lane_type()))
                }
                _ => return false,
            },
        };
        true
    }

    /// Writes the product of lanes that have just been widened and those of a constant as one instruction, which is how
    /// vectors are divided. None, with nothing written, for any other product.
    fn widening_product(&mut self, a: Value, b: Value) -> Option<()> {
        let (dfg, widening) = (&self.function.dfg, self.waiting(a)?);
        let (InstructionData::Unary { opcode, arg: lanes }, InstructionData::Unary { opcode: other, arg: factor }) =
            (dfg.insts[widening], self.definition(b)?)
        else {
            return None;
        };
        let InstructionData::UnaryConst { constant_handle, .. } = self.definition(factor)? else { return None };
        let forms = match opcode {
            _ if opcode != other || self.waiting(b).is_some() => return None,
            Opcode::SwidenLow => [I16x8ExtMulLowI8x16S, I32x4ExtMulLowI16x8S, I64x2ExtMulLowI32x4S],
            Opcode::SwidenHigh => [I16x8ExtMulHighI8x16S, I32x4ExtMulHighI16x8S, I64x2ExtMulHighI32x4S],
            Opcode::UwidenLow => [I16x8ExtMulLowI8x16U, I32x4ExtMulLowI16x8U, I64x2ExtMulLowI32x4U],
            Opcode::UwidenHigh => [I16x8ExtMulHighI8x16U, I32x4ExtMulHighI16x8U, I64x2ExtMulHighI32x4U],
            _ => return None,
        };
        let product = by_width(self.type_of(lanes), forms)?;
        let factor = i128::from_le_bytes(sixteen_bytes(dfg.constants.get(constant_handle).as_slice()));
        self.push(lanes).emit([V128Const(factor), product]).release_operands(widening);
        Some(())
    }

    /// `each` makes a lane of the result from those of the operands.
    fn by_lanes(&mut self, ty: Type, operands: &[Value], each: impl Fn(&mut Self) -> &mut Self) -> &mut Self {
        self.hold(operands).emit([V128Const(0)]);
        for lane in 0..ty.lane_count() as u8 {
            for &operand in operands {
                let op = extract(self.type_of(operand), lane);
                self.push(operand).emit([op]);
            }
            each(self).emit([replace(ty, lane)]);
        }
        self
    }

    fn compare_lanes(&mut self, condition: IntCC, a: Value, b: Value) -> &mut Self {
        let forms = match condition {
            IntCC::Equal => [I8x16Eq, I16x8Eq, I32x4Eq, I64x2Eq],
            IntCC::NotEqual => [I8x16Ne, I16x8Ne, I32x4Ne, I64x2Ne],
            IntCC::SignedLessThan => [I8x16LtS, I16x8LtS, I32x4LtS, I64x2LtS],
            IntCC::SignedLessThanOrEqual => [I8x16LeS, I16x8LeS, I32x4LeS, I64x2LeS],
            IntCC::SignedGreaterThan => [I8x16GtS, I16x8GtS, I32x4GtS, I64x2GtS],
            IntCC::SignedGreaterThanOrEqual => [I8x16GeS, I16x8GeS, I32x4GeS, I64x2GeS],
            IntCC::UnsignedLessThan => [I8x16LtU, I16x8LtU, I32x4LtU, I64x2LtS],
            IntCC::UnsignedLessThanOrEqual => [I8x16LeU, I16x8LeU, I32x4LeU, I64x2LeS],
            IntCC::UnsignedGreaterThan => [I8x16GtU, I16x8GtU, I32x4GtU, I64x2GtS],
            IntCC::UnsignedGreaterThanOrEqual => [I8x16GeU, I16x8GeU, I32x4GeU, I64x2GeS],
        };
        let ty = self.type_of(a);
        // There is no unsigned order on 64-bit lanes, but flipping the top bits makes the signed one serve.
        let is_unsigned = condition == condition.unsigned() && !matches!(condition, IntCC::Equal | IntCC::NotEqual);
        for operand in [a, b] {
            self.push(operand);
            if is_unsigned && ty == types::I64X2 {
                self.emit([V128Const(1 << 127 | 1 << 63), V128Xor]);
            }
        }
        self.emit([by_width(ty, forms).expect("every width has a form")])
    }
}
