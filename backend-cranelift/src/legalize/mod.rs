//! Operations on values of any [`Shape`], in the instructions and types that Cranelift has on every target.
//!
//! This layer knows nothing of Terrace's IR. Each operation has LLVM's meaning; where LLVM's result is poison, this
//! one's is arbitrary.

mod bits;
mod division;
mod float;
mod integer;
mod lanes;
mod memory;
mod shape;
#[cfg(all(test, feature = "jit"))]
mod tests;
mod wide;

use std::cell::{RefCell, RefMut};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, Endianness, ExtFuncData, FuncRef, GlobalValueData, InstBuilder, InstructionData,
    MemFlagsData, Opcode, Signature, StackSlot, StackSlotData, StackSlotKind, Type, Value, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use float::FloatOp;
pub(crate) use integer::IntOp;
pub(crate) use shape::{Element, Shape};

use crate::names;

pub(crate) type Registers = SmallVec<[Value; 4]>;

/// A value of some shape, held in registers that Cranelift has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Legal {
    pub shape: Shape,
    /// Where its registers lie in [`Emitter::registers`].
    start: u32,
    count: u32,
}

impl Legal {
    /// The same registers, read as another shape.
    fn viewed_as(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }
}

/// Emits instructions at the end of the current block. Its methods take `&self` so that expressions nest.
pub(crate) struct Emitter<'f> {
    builder: RefCell<FunctionBuilder<'f>>,
    call_conv: CallConv,
    registers: RefCell<Vec<Value>>,
    helpers: RefCell<FxHashMap<String, FuncRef>>,
    /// One slot for each power of two, shared by the operations that pass through memory.
    scratch: RefCell<FxHashMap<u32, StackSlot>>,
}

impl<'f> Emitter<'f> {
    pub fn new(builder: FunctionBuilder<'f>) -> Self {
        Self {
            call_conv: builder.func.signature.call_conv,
            builder: builder.into(),
            registers: RefCell::default(),
            helpers: RefCell::default(),
            scratch: RefCell::default(),
        }
    }

    /// The builder itself. No other method may be called while it is held.
    pub fn builder(&self) -> RefMut<'_, FunctionBuilder<'f>> {
        self.builder.borrow_mut()
    }

    pub fn legal(&self, shape: Shape, registers: impl IntoIterator<Item = Value>) -> Legal {
        let registers: Registers = registers.into_iter().collect();
        let mut all = self.registers.borrow_mut();
        all.extend_from_slice(&registers);
        Legal { shape, start: (all.len() - registers.len()) as u32, count: registers.len() as u32 }
    }

    /// The registers in the types that the shape names, as branches and calls need them.
    pub fn registers(&self, value: Legal) -> Registers {
        self.parts(if value.shape.is_mask() { self.mask_as_ints(value, value.shape.container_bits()) } else { value })
    }

    /// The only register of a scalar, or the first of another value.
    pub fn register(&self, value: Legal) -> Value {
        self.part(value, 0)
    }

    fn part(&self, value: Legal, index: usize) -> Value {
        self.registers.borrow()[value.start as usize + index]
    }

    fn parts(&self, value: Legal) -> Registers {
        self.registers.borrow()[value.start as usize..][..value.count as usize].into()
    }

    fn map(&self, a: Legal, each: impl FnMut(Value) -> Value) -> Legal {
        self.legal(a.shape, self.parts(a).into_iter().map(each))
    }

    fn zip(&self, a: Legal, b: Legal, mut each: impl FnMut(Value, Value) -> Value) -> Legal {
        self.legal(a.shape, self.parts(a).into_iter().zip(self.parts(b)).map(|(a, b)| each(a, b)))
    }

    /// A value whose lanes all hold this number, wrapped to their width. For a float, the number is its bits.
    pub fn int(&self, shape: Shape, number: i64) -> Legal {
        let words: SmallVec<[u64; 2]> =
            (0..shape.words()).map(|i| if i == 0 { number } else { number >> 63 } as u64).collect();
        self.splat(self.scalar_constant(shape.scalar(), &words), shape.lanes)
    }

    pub fn zero(&self, shape: Shape) -> Legal {
        self.int(shape, 0)
    }

    /// A constant from the bits of each lane in turn, in as many words as a lane takes.
    pub fn constant(&self, shape: Shape, words: &[u64]) -> Legal {
        let lanes = words.chunks(shape.words());
        if lanes.clone().all(|lane| lane == &words[..lane.len()]) {
            return self.splat(self.scalar_constant(shape.scalar(), &words[..shape.words()]), shape.lanes);
        }
        if shape.is_wide() {
            return self.pack(&lanes.map(|lane| self.scalar_constant(shape.scalar(), lane)).collect::<Vec<_>>());
        }
        let lane_bytes = shape.container_bits() as usize / 8;
        let container =
            |word: u64| if shape.is_mask() { (word & 1).wrapping_neg() } else { word & low_bits(shape.bits()) };
        let registers = words.chunks(shape.lanes_per_register() as usize).map(|lanes| {
            let mut bytes: Vec<u8> =
                lanes.iter().flat_map(|&w| container(w).to_le_bytes().into_iter().take(lane_bytes)).collect();
            bytes.resize(16, 0);
            let mut builder = self.builder();
            let constant = builder.func.dfg.constants.insert(bytes.into());
            builder.ins().vconst(shape.register_type(), constant)
        });
        self.legal(shape, registers)
    }

    fn scalar_constant(&self, shape: Shape, words: &[u64]) -> Legal {
        let registers = words.iter().zip(0..).map(|(&word, index)| match shape.element {
            Element::F32 => self.builder().ins().f32const(f32::from_bits(word as u32)),
            Element::F64 => self.builder().ins().f64const(f64::from_bits(word)),
            _ => self.iconst(shape.lane_type(), word & low_bits(shape.bits() - 64 * index)),
        });
        self.legal(shape, registers)
    }

    /// The number in every lane, if it is a known one that fits a word.
    pub fn known(&self, value: Legal) -> Option<u64> {
        let number = |register| match self.definition(register)? {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits() as u64 & low_bits(value.shape.bits())),
            _ => None,
        };
        if value.shape.lanes > 1 {
            return number(self.uniform(value)?);
        }
        let parts = self.parts(value);
        number(parts[0]).filter(|_| parts[1..].iter().all(|&word| number(word) == Some(0)))
    }

    /// The scalar that fills every lane, if the vector is known to be a splat.
    fn uniform(&self, value: Legal) -> Option<Value> {
        let parts = self.parts(value);
        match self.definition(parts[0])? {
            InstructionData::Unary { opcode: Opcode::Splat, arg } if parts.iter().all(|&p| p == parts[0]) => Some(arg),
            _ => None,
        }
    }

    fn definition(&self, register: Value) -> Option<InstructionData> {
        let dfg = &self.builder.borrow().func.dfg;
        Some(dfg.insts[dfg.value_def(register).inst()?])
    }

    pub fn type_of(&self, register: Value) -> Type {
        self.builder.borrow().func.dfg.value_type(register)
    }

    pub fn iconst(&self, ty: Type, number: u64) -> Value {
        self.builder().ins().iconst(ty, (number & low_bits(ty.bits())) as i64)
    }

    fn word(&self, number: u64) -> Value {
        self.iconst(types::I64, number)
    }

    /// An instruction that is told its result's type.
    fn convert_to(&self, opcode: Opcode, ty: Type, a: Value) -> Value {
        let mut builder = self.builder();
        let (inst, dfg) = builder.ins().Unary(opcode, ty, a);
        dfg.first_result(inst)
    }

    fn op1(&self, opcode: Opcode, a: Value) -> Value {
        self.convert_to(opcode, self.type_of(a), a)
    }

    fn op2(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        let mut builder = self.builder();
        let (inst, dfg) = builder.ins().Binary(opcode, ty, a, b);
        dfg.first_result(inst)
    }

    fn op3(&self, opcode: Opcode, a: Value, b: Value, c: Value) -> Value {
        let ty = self.type_of(b);
        let mut builder = self.builder();
        let (inst, dfg) = builder.ins().Ternary(opcode, ty, a, b, c);
        dfg.first_result(inst)
    }

    fn icmp(&self, condition: IntCC, a: Value, b: Value) -> Value {
        self.builder().ins().icmp(condition, a, b)
    }

    /// Extends or truncates a scalar integer register.
    fn fit(&self, register: Value, ty: Type, signed: bool) -> Value {
        match self.type_of(register).bits() {
            bits if bits == ty.bits() => register,
            bits if bits > ty.bits() => self.convert_to(Opcode::Ireduce, ty, register),
            _ => self.convert_to(if signed { Opcode::Sextend } else { Opcode::Uextend }, ty, register),
        }
    }

    /// The same bits in another type of the same size.
    pub fn retype(&self, register: Value, ty: Type) -> Value {
        if self.type_of(register) == ty {
            return register;
        }
        self.builder().ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), register)
    }

    /// Calls a function of the runtime or of the C library.
    pub fn call_helper(&self, name: &str, arguments: &[Value], result: Option<Type>) -> Option<Value> {
        let known = self.helpers.borrow().get(name).copied();
        let callee = known.unwrap_or_else(|| {
            let mut signature = Signature::new(self.call_conv);
            signature.params.extend(arguments.iter().map(|&argument| AbiParam::new(self.type_of(argument))));
            signature.returns.extend(result.map(AbiParam::new));
            let callee = self.import(name, signature, false);
            self.helpers.borrow_mut().insert(name.into(), callee);
            callee
        });
        let mut builder = self.builder();
        let call = builder.ins().call(callee, arguments);
        builder.inst_results(call).first().copied()
    }

    /// Calls a helper that takes and returns scalars of one register each.
    pub fn call_scalar(&self, name: &str, arguments: &[Legal], result: Shape) -> Legal {
        let arguments: Registers = arguments.iter().map(|&argument| self.register(argument)).collect();
        self.legal(result, self.call_helper(name, &arguments, Some(result.register_type())))
    }

    /// Declares a callee. `local` says that it is defined in the same module.
    pub fn import(&self, name: &str, signature: Signature, local: bool) -> FuncRef {
        let mut builder = self.builder();
        let signature = builder.import_signature(signature);
        builder.import_function(ExtFuncData {
            name: names::external(name),
            signature,
            colocated: local,
            patchable: false,
        })
    }

    pub fn symbol_address(&self, name: &str) -> Value {
        let mut builder = self.builder();
        let symbol =
            GlobalValueData::Symbol { name: names::external(name), offset: 0.into(), colocated: false, tls: false };
        let symbol = builder.create_global_value(symbol);
        builder.ins().symbol_value(types::I64, symbol)
    }

    /// The address of a fresh slot in the frame.
    pub fn stack_slot(&self, bytes: u32, alignment: u32) -> Value {
        // Frames are aligned to 16 bytes only, so a stricter slot has room to slide.
        let slack = alignment.saturating_sub(16);
        let data =
            StackSlotData::new(StackSlotKind::ExplicitSlot, bytes.max(1) + slack, alignment.min(16).ilog2() as u8);
        let slot = self.builder().create_sized_stack_slot(data);
        let address = self.builder().ins().stack_addr(types::I64, slot, 0);
        if slack == 0 {
            return address;
        }
        self.op2(Opcode::Band, self.offset(address, slack.into()), self.word(!u64::from(alignment - 1)))
    }

    /// Memory that is good until the next operation.
    pub fn scratch(&self, bytes: u32) -> Value {
        let bytes = bytes.next_power_of_two().max(16);
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 4);
        let slot =
            *self.scratch.borrow_mut().entry(bytes).or_insert_with(|| self.builder().create_sized_stack_slot(data));
        self.builder().ins().stack_addr(types::I64, slot, 0)
    }

    pub fn offset(&self, address: Value, bytes: i64) -> Value {
        if bytes == 0 { address } else { self.op2(Opcode::Iadd, address, self.word(bytes as u64)) }
    }

    /// Adds parameters for a value of this shape to a block.
    pub fn block_parameter(&self, block: Block, shape: Shape) -> Legal {
        self.legal(
            shape,
            (0..shape.registers()).map(|_| self.builder().append_block_param(block, shape.register_type())),
        )
    }

    /// Branches on `condition`, and merges the values, if any, that the two arms produce.
    pub fn if_else(
        &self,
        condition: Legal,
        then: impl FnOnce() -> Option<Legal>,
        otherwise: impl FnOnce() -> Option<Legal>,
    ) -> Option<Legal> {
        let [then_block, else_block, join] = [(); 3].map(|()| self.builder().create_block());
        let condition = self.register(condition);
        self.builder().ins().brif(condition, then_block, &[], else_block, &[]);
        let leave = |value: Option<Legal>| {
            let arguments: Vec<BlockArg> =
                value.into_iter().flat_map(|v| self.registers(v)).map(BlockArg::from).collect();
            self.builder().ins().jump(join, &arguments);
            value
        };
        self.builder().switch_to_block(then_block);
        leave(then());
        self.builder().switch_to_block(else_block);
        let merged = leave(otherwise()).map(|value| self.block_parameter(join, value.shape));
        self.builder().switch_to_block(join);
        merged
    }
}

/// A word whose lowest `bits` bits are set.
fn low_bits(bits: u32) -> u64 {
    u64::MAX >> (64 - bits.min(64))
}
