//! Instructions on scalars.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, Type, Value, types};
use wasm_encoder::BlockType::Empty;
use wasm_encoder::Instruction::*;
use wasm_encoder::{Ieee32, Ieee64, ValType};

use super::function::{Encoder, Op};
use super::symbols::{fma_helper, value_type};

/// The `f32`, `f64`, `f32x4` and `f64x2` forms of an instruction.
pub(super) fn float_op(opcode: Opcode) -> Option<[Op; 4]> {
    Some(match opcode {
        Opcode::Fadd => [F32Add, F64Add, F32x4Add, F64x2Add],
        Opcode::Fsub => [F32Sub, F64Sub, F32x4Sub, F64x2Sub],
        Opcode::Fmul => [F32Mul, F64Mul, F32x4Mul, F64x2Mul],
        Opcode::Fdiv => [F32Div, F64Div, F32x4Div, F64x2Div],
        Opcode::Fmin => [F32Min, F64Min, F32x4Min, F64x2Min],
        Opcode::Fmax => [F32Max, F64Max, F32x4Max, F64x2Max],
        Opcode::Fneg => [F32Neg, F64Neg, F32x4Neg, F64x2Neg],
        Opcode::Fabs => [F32Abs, F64Abs, F32x4Abs, F64x2Abs],
        Opcode::Sqrt => [F32Sqrt, F64Sqrt, F32x4Sqrt, F64x2Sqrt],
        Opcode::Ceil => [F32Ceil, F64Ceil, F32x4Ceil, F64x2Ceil],
        Opcode::Floor => [F32Floor, F64Floor, F32x4Floor, F64x2Floor],
        Opcode::Trunc => [F32Trunc, F64Trunc, F32x4Trunc, F64x2Trunc],
        Opcode::Nearest => [F32Nearest, F64Nearest, F32x4Nearest, F64x2Nearest],
        _ => return None,
    })
}

/// The comparison that holds when a minimum or a maximum is its first operand.
pub(super) fn prefers_first(opcode: Opcode) -> Option<IntCC> {
    Some(match opcode {
        Opcode::Smin => IntCC::SignedLessThan,
        Opcode::Smax => IntCC::SignedGreaterThan,
        Opcode::Umin => IntCC::UnsignedLessThan,
        Opcode::Umax => IntCC::UnsignedGreaterThan,
        _ => return None,
    })
}

/// The `i32` and `i64` forms of an instruction, whether it reads signs, and whether a narrow result needs wrapping.
fn int_op(opcode: Opcode) -> Option<(Op, Op, bool, bool)> {
    Some(match opcode {
        Opcode::Iadd => (I32Add, I64Add, false, true),
        Opcode::Isub => (I32Sub, I64Sub, false, true),
        Opcode::Imul => (I32Mul, I64Mul, false, true),
        Opcode::Udiv => (I32DivU, I64DivU, false, false),
        Opcode::Urem => (I32RemU, I64RemU, false, false),
        Opcode::Sdiv => (I32DivS, I64DivS, true, true),
        Opcode::Srem => (I32RemS, I64RemS, true, true),
        Opcode::Band => (I32And, I64And, false, false),
        Opcode::Bor => (I32Or, I64Or, false, false),
        Opcode::Bxor => (I32Xor, I64Xor, false, false),
        Opcode::Popcnt => (I32Popcnt, I64Popcnt, false, false),
        _ => return None,
    })
}

impl Encoder<'_> {
    /// The first instruction for a scalar of up to 32 bits, the second for one of 64.
    pub fn either(&mut self, ty: Type, narrow: Op, wide: Op) -> &mut Self {
        self.emit([if ty.bits() == 64 { wide } else { narrow }])
    }

    pub fn int(&mut self, ty: Type, number: i64) -> &mut Self {
        self.either(ty, I32Const((number as u64 & u64::MAX >> (64 - ty.bits())) as i32), I64Const(number))
    }

    /// Clears the bits of an `i32` that a narrower type does not have.
    pub fn wrap(&mut self, ty: Type) -> &mut Self {
        if ty.bits() < 32 { self.int(ty, -1).emit([I32And]) } else { self }
    }

    /// Fills those bits with the sign, if `signed`.
    pub fn extend(&mut self, ty: Type, signed: bool) -> &mut Self {
        match ty {
            types::I8 if signed => self.emit([I32Extend8S]),
            types::I16 if signed => self.emit([I32Extend16S]),
            _ => self,
        }
    }

    pub fn push_extended(&mut self, value: Value, signed: bool) -> &mut Self {
        let ty = self.type_of(value);
        self.push(value).extend(ty, signed)
    }

    /// Pushes an integer as a wider or a narrower one.
    pub fn push_as(&mut self, value: Value, to: Type, signed: bool) -> &mut Self {
        let from = self.push_extended(value, signed).type_of(value);
        match (from == types::I64, to == types::I64) {
            (false, true) => self.emit([if signed { I64ExtendI32S } else { I64ExtendI32U }]),
            (true, false) => self.emit([I32WrapI64]).wrap(to),
            _ if signed || to.bits() < from.bits() => self.wrap(to),
            _ => self,
        }
    }

    /// Picks from the `f32`, `f64`, `f32x4` and `f64x2` forms.
    pub fn float(&mut self, ty: Type, forms: [Op; 4]) -> &mut Self {
        self.emit([forms[2 * usize::from(ty.is_vector()) + usize::from(ty.lane_bits() == 64)].clone()])
    }

    /// False if the instruction is unknown.
    pub fn scalar(&mut self, inst: Inst) -> bool {
        let dfg = &self.function.dfg;
        let (data, operands) = (dfg.insts[inst], dfg.inst_args(inst));
        let ty = dfg.inst_results(inst).first().map_or(types::INVALID, |&result| dfg.value_type(result));
        let (opcode, from) = (data.opcode(), operands.first().map_or(ty, |&operand| dfg.value_type(operand)));
        let spare_bits = 32 - ty.bits().min(32) as i32;
        match (data, operands) {
            (InstructionData::UnaryImm { imm, .. }, _) => self.int(ty, imm.bits()),
            (InstructionData::UnaryIeee32 { imm, .. }, _) => self.emit([F32Const(Ieee32::new(imm.bits()))]),
            (InstructionData::UnaryIeee64 { imm, .. }, _) => self.emit([F64Const(Ieee64::new(imm.bits()))]),
            (InstructionData::IntCompare { cond, .. }, &[a, b]) => self.compare(cond, a, b),
            (InstructionData::FloatCompare { cond, .. }, &[a, b]) => self.compare_floats(cond, a, b),
            (InstructionData::CondTrap { .. }, &[a]) => {
                self.condition(a, opcode == Opcode::Trapz).emit([If(Empty), Unreachable, End])
            }
            _ if let Some(forms) = float_op(opcode) => {
                operands.iter().fold(self, |this, &operand| this.push(operand)).float(ty, forms)
            }
            _ if let Some((narrow, wide, signed, spills)) = int_op(opcode) => {
                let this = operands.iter().fold(self, |this, &operand| this.push_extended(operand, signed));
                this.either(ty, narrow, wide).wrap(if spills { ty } else { types::I32 })
            }
            (_, &[a, b]) if let Some(condition) = prefers_first(opcode) => {
                self.hold(operands).push(a).push(b).compare(condition, a, b).emit([Select])
            }
            _ => match (opcode, operands) {
                (Opcode::Nop, _) => self,
                (Opcode::Select, &[condition, a, b]) => self.push(a).push(b).condition(condition, false).emit([Select]),
                (Opcode::Bitselect, &[mask, a, b]) if ty.is_int() => {
                    self.hold(&[b]).push(a).push(b).either(ty, I32Xor, I64Xor).push(mask).either(ty, I32And, I64And);
                    self.push(b).either(ty, I32Xor, I64Xor)
                }
                (Opcode::Bmask, &[a]) => self.int(ty, -1).int(ty, 0).condition(a, false).emit([Select]),
                (Opcode::Bnot, &[a]) if ty.is_int() => self.push(a).int(ty, -1).either(ty, I32Xor, I64Xor),
                (Opcode::Ineg, &[a]) => self.int(ty, 0).push(a).either(ty, I32Sub, I64Sub).wrap(ty),
                (Opcode::Iabs, &[a]) => {
                    self.hold(operands).int(ty, 0).push(a).either(ty, I32Sub, I64Sub).wrap(ty).push(a);
                    self.push_extended(a, true).int(ty, 0).either(ty, I32LtS, I64LtS).emit([Select])
                }
                (Opcode::Ishl, &[a, by]) => self.push(a).amount(ty, by).either(ty, I32Shl, I64Shl).wrap(ty),
                (Opcode::Ushr, &[a, by]) => self.push(a).amount(ty, by).either(ty, I32ShrU, I64ShrU),
                (Opcode::Sshr, &[a, by]) => {
                    self.push_extended(a, true).amount(ty, by).either(ty, I32ShrS, I64ShrS).wrap(ty)
                }
                (Opcode::Rotl | Opcode::Rotr, &[a, by]) => {
                    self.push(a);
                    if spare_bits > 0 {
                        // Copies of a narrow integer rotate as it does.
                        self.emit([I32Const(if ty == types::I8 { 0x0101_0101 } else { 0x0001_0001 }), I32Mul]);
                    }
                    let (narrow, wide) = if opcode == Opcode::Rotl { (I32Rotl, I64Rotl) } else { (I32Rotr, I64Rotr) };
                    self.amount(ty, by).either(ty, narrow, wide).wrap(ty)
                }
                (Opcode::Clz, &[a]) if spare_bits > 0 => self.push(a).emit([I32Clz, I32Const(spare_bits), I32Sub]),
                (Opcode::Ctz, &[a]) if spare_bits > 0 => self.push(a).emit([I32Const(1 << ty.bits()), I32Or, I32Ctz]),
                (Opcode::Clz, &[a]) => self.push(a).either(ty, I32Clz, I64Clz),
                (Opcode::Ctz, &[a]) => self.push(a).either(ty, I32Ctz, I64Ctz),
                (Opcode::Bswap, &[a]) => self.push(a).reverse(ty, 8),
                (Opcode::Bitrev, &[a]) => self.push(a).reverse(ty, 1),
                (Opcode::Umulhi | Opcode::Smulhi, &[a, b]) => self.high_product(a, b, opcode == Opcode::Smulhi),
                (Opcode::Uextend | Opcode::Ireduce | Opcode::Sextend, &[a]) => {
                    self.push_as(a, ty, opcode == Opcode::Sextend)
                }
                (Opcode::Bitcast, &[a]) if from == ty => self.push(a),
                (Opcode::Bitcast, &[a]) if ty.is_int() => self.push(a).either(ty, I32ReinterpretF32, I64ReinterpretF64),
                (Opcode::Bitcast, &[a]) => self.push(a).either(ty, F32ReinterpretI32, F64ReinterpretI64),
                (Opcode::Fcopysign, &[a, b]) => self.push(a).push(b).either(ty, F32Copysign, F64Copysign),
                (Opcode::Fma, &[a, b, c]) => self.push(a).push(b).push(c).fma(ty),
                (Opcode::Fpromote, &[a]) => self.push(a).emit([F64PromoteF32]),
                (Opcode::Fdemote, &[a]) => self.push(a).emit([F32DemoteF64]),
                (Opcode::FcvtFromSint | Opcode::FcvtFromUint | Opcode::FcvtToSintSat | Opcode::FcvtToUintSat, &[a]) => {
                    self.push_extended(a, opcode == Opcode::FcvtFromSint).convert(opcode, from, ty)
                }
                _ => return false,
            },
        };
        true
    }

    pub fn fma(&mut self, ty: Type) -> &mut Self {
        self.emit([Call(self.symbols.callee(fma_helper(ty)))])
    }

    /// Between a float and an integer of 32 or 64 bits.
    pub fn convert(&mut self, opcode: Opcode, from: Type, to: Type) -> &mut Self {
        let forms = match opcode {
            Opcode::FcvtFromSint => [F32ConvertI32S, F32ConvertI64S, F64ConvertI32S, F64ConvertI64S],
            Opcode::FcvtFromUint => [F32ConvertI32U, F32ConvertI64U, F64ConvertI32U, F64ConvertI64U],
            Opcode::FcvtToSintSat => [I32TruncSatF32S, I32TruncSatF64S, I64TruncSatF32S, I64TruncSatF64S],
            _ => [I32TruncSatF32U, I32TruncSatF64U, I64TruncSatF32U, I64TruncSatF64U],
        };
        self.emit([forms[2 * usize::from(to.bits() == 64) + usize::from(from.bits() == 64)].clone()])
    }

    /// Pushes the amount of a shift of this type, modulo its width.
    fn amount(&mut self, ty: Type, amount: Value) -> &mut Self {
        self.push_as(amount, if ty == types::I64 { ty } else { types::I32 }, false);
        if ty.bits() < 32 { self.emit([I32Const(ty.bits() as i32 - 1), I32And]) } else { self }
    }

    fn compare(&mut self, condition: IntCC, a: Value, b: Value) -> &mut Self {
        let (narrow, wide) = match condition {
            IntCC::Equal => (I32Eq, I64Eq),
            IntCC::NotEqual => (I32Ne, I64Ne),
            IntCC::SignedLessThan => (I32LtS, I64LtS),
            IntCC::SignedLessThanOrEqual => (I32LeS, I64LeS),
            IntCC::SignedGreaterThan => (I32GtS, I64GtS),
            IntCC::SignedGreaterThanOrEqual => (I32GeS, I64GeS),
            IntCC::UnsignedLessThan => (I32LtU, I64LtU),
            IntCC::UnsignedLessThanOrEqual => (I32LeU, I64LeU),
            IntCC::UnsignedGreaterThan => (I32GtU, I64GtU),
            IntCC::UnsignedGreaterThanOrEqual => (I32GeU, I64GeU),
        };
        let (signed, ty) = (condition != condition.unsigned(), self.type_of(a));
        self.push_extended(a, signed).push_extended(b, signed).either(ty, narrow, wide)
    }

    /// On scalars or vectors.
    pub fn compare_floats(&mut self, condition: FloatCC, a: Value, b: Value) -> &mut Self {
        use FloatCC::*;
        let ty = self.type_of(a);
        let [and, or, not] = if ty.is_vector() { [V128And, V128Or, V128Not] } else { [I32And, I32Or, I32Eqz] };
        let forms = match condition {
            Equal => [F32Eq, F64Eq, F32x4Eq, F64x2Eq],
            NotEqual => [F32Ne, F64Ne, F32x4Ne, F64x2Ne],
            LessThan => [F32Lt, F64Lt, F32x4Lt, F64x2Lt],
            LessThanOrEqual => [F32Le, F64Le, F32x4Le, F64x2Le],
            GreaterThan => [F32Gt, F64Gt, F32x4Gt, F64x2Gt],
            GreaterThanOrEqual => [F32Ge, F64Ge, F32x4Ge, F64x2Ge],
            Ordered => return self.hold(&[a, b]).compare_floats(Equal, a, a).compare_floats(Equal, b, b).emit([and]),
            Unordered if a == b => return self.compare_floats(NotEqual, a, a),
            OrderedNotEqual => {
                return self.hold(&[a, b]).compare_floats(LessThan, a, b).compare_floats(GreaterThan, a, b).emit([or]);
            }
            _ => return self.compare_floats(condition.complement(), a, b).emit([not]),
        };
        self.push(a).push(b).float(ty, forms)
    }

    /// Reverses the order of the pieces of this many bits, by swapping ever larger neighbours.
    fn reverse(&mut self, ty: Type, piece: u32) -> &mut Self {
        let local = self.scratch(value_type(ty));
        for step in (piece.ilog2()..ty.bits().ilog2()).map(|power| 1 << power) {
            let lower = (u64::MAX / ((1 << step) + 1)) as i64;
            self.emit([LocalTee(local)])
                .int(ty, lower)
                .either(ty, I32And, I64And)
                .int(ty, step)
                .either(ty, I32Shl, I64Shl);
            self.emit([LocalGet(local)]).int(ty, step).either(ty, I32ShrU, I64ShrU);
            self.int(ty, lower).either(ty, I32And, I64And).either(ty, I32Or, I64Or);
        }
        self
    }

    fn high_product(&mut self, a: Value, b: Value, signed: bool) -> &mut Self {
        let ty = self.type_of(a);
        if ty != types::I64 {
            self.push_as(a, types::I64, signed).push_as(b, types::I64, signed);
            return self.emit([I64Mul, I64Const(ty.bits().into()), I64ShrU, I32WrapI64]).wrap(ty);
        }
        // Long multiplication in digits of 32 bits, of which the upper ones carry the signs.
        let (middle, shift) = (self.hold(&[a, b]).scratch(ValType::I64), if signed { I64ShrS } else { I64ShrU });
        let (low, high) = (|| [I64Const(u32::MAX.into()), I64And], || [I64Const(32), shift.clone()]);
        self.push(a).emit(low()).push(b).emit(low()).emit([I64Mul, I64Const(32), I64ShrU]);
        self.push(a).emit(high()).push(b).emit(low()).emit([I64Mul, I64Add, LocalTee(middle)]).emit(low());
        self.push(a).emit(low()).push(b).emit(high()).emit([I64Mul, I64Add]).emit(high());
        self.emit([LocalGet(middle)]).emit(high()).emit([I64Add]);
        self.push(a).emit(high()).push(b).emit(high()).emit([I64Mul, I64Add])
    }
}
