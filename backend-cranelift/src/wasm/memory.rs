//! Addresses, loads and stores, and the frame.
//!
//! An address has 64 bits and memory has 32, so each is narrowed, and one that does not fit traps. Address 0 is
//! ordinary memory in WebAssembly. To make it trap, [`NULL_BYTES`] is taken off before narrowing, and put back as part
//! of the access's offset.

use cranelift_codegen::ir::{AtomicRmwOp, Inst, InstructionData, Opcode, Type, Value, types};
use wasm_encoder::BlockType::Empty;
use wasm_encoder::Instruction::*;
use wasm_encoder::{MemArg, ValType};

use super::function::{Encoder, Op};
use super::symbols::{MEMORY_BASE, symbol, value_type};

/// Accesses this close to each other share one narrowed address.
const WINDOW: i64 = 1 << 16;
/// The runtime keeps its own stack in the first MiB, so nothing of the program's lies in a window that starts below.
const NULL_BYTES: i64 = (1 << 20) - WINDOW;
/// The trap cause is the address of a wild access, or one of these, which are good addresses.
pub(super) const PLAIN_TRAP: i64 = 1 << 20;
const STACK_OVERFLOW: i64 = PLAIN_TRAP + 1;
/// How many narrowed addresses are kept at once.
const MOST_NARROWED: usize = 16;

/// The latest narrowed addresses in this block.
#[derive(Default)]
pub(super) struct Narrowed {
    /// An address and the start of a window after it, for each local.
    known: Vec<(Value, i64)>,
    locals: Vec<u32>,
}

impl Narrowed {
    pub fn forget(&mut self) {
        self.known.clear();
    }
}

pub(super) fn at(offset: i64) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: Default::default(), ordering: None }
}

fn load(ty: Type, at: MemArg) -> Op {
    match ty {
        types::I8 => I32Load8U(at),
        types::I16 => I32Load16U(at),
        types::I32 => I32Load(at),
        types::I64 => I64Load(at),
        types::F32 => F32Load(at),
        types::F64 => F64Load(at),
        _ => V128Load(at),
    }
}

fn store(ty: Type, at: MemArg) -> Op {
    match ty {
        types::I8 => I32Store8(at),
        types::I16 => I32Store16(at),
        types::I32 => I32Store(at),
        types::I64 => I64Store(at),
        types::F32 => F32Store(at),
        types::F64 => F64Store(at),
        _ => V128Store(at),
    }
}

impl Encoder<'_> {
    pub fn enter_frame(&mut self) {
        let mut bytes = 0u32;
        for (slot, data) in &self.function.sized_stack_slots {
            self.slots[slot] = bytes.next_multiple_of(1 << data.align_shift);
            bytes = self.slots[slot].saturating_add(data.size).min(1 << 30);
        }
        if bytes == 0 {
            return;
        }
        let (frame, bytes, stack) =
            (self.variable(ValType::I32), bytes.next_multiple_of(16), self.symbols.stack_pointer());
        self.frame = Some((frame, bytes));
        let lowest = (self.symbols.stack_limit() + bytes) as i32;
        self.emit([GlobalGet(stack), GlobalGet(MEMORY_BASE), I32Sub, I32Const(lowest), I32LtU]);
        self.trap_if([I64Const(STACK_OVERFLOW)]);
        self.emit([GlobalGet(stack), I32Const(bytes as i32), I32Sub, LocalTee(frame), GlobalSet(stack)]);
    }

    pub fn leave_frame(&mut self) {
        if let Some((frame, bytes)) = self.frame {
            self.emit([LocalGet(frame), I32Const(bytes as i32), I32Add, GlobalSet(self.symbols.stack_pointer())]);
        }
    }

    fn trap_if<const N: usize>(&mut self, cause: [Op; N]) -> &mut Self {
        let global = self.symbols.trap_cause();
        self.emit([If(Empty)]).emit(cause).emit([GlobalSet(global), Unreachable, End])
    }

    /// Turns the `i64` on the stack into an `i32`, or traps. The address that was meant is `lost` more.
    pub fn narrow(&mut self, lost: i64) -> &mut Self {
        let wide = self.scratch(ValType::I64);
        self.emit([LocalTee(wide), I64Const(u32::MAX.into()), I64GtU]).trap_if([
            LocalGet(wide),
            I64Const(lost),
            I64Add,
        ]);
        self.emit([LocalGet(wide), I32WrapI64])
    }

    /// For the address of a slot or a symbol, what gives its base as an `i32`, and its offset from that.
    fn fixed_address(&self, address: InstructionData) -> Option<(Op, i64)> {
        match address {
            InstructionData::StackAddr { stack_slot, offset, .. } => {
                Some((LocalGet(self.frame?.0), i64::from(self.slots[stack_slot]) + i64::from(offset)))
            }
            InstructionData::UnaryGlobalValue { global_value, .. } => {
                let place = self.symbols.place(symbol(self.function, global_value));
                Some((GlobalGet(place.global), place.offset.into()))
            }
            _ => None,
        }
    }

    /// Pushes the base of an access, and returns the rest.
    fn access(&mut self, address: Value, offset: i64) -> MemArg {
        if let Some((base @ (LocalGet(_) | GlobalGet(MEMORY_BASE)), start)) =
            self.definition(address).and_then(|address| self.fixed_address(address))
            && offset >= 0
        {
            self.emit([base]);
            return at(start + offset);
        }
        // The first window lies on both sides of the address, as a stencil's accesses do.
        let window = ((offset + WINDOW / 2) & -WINDOW) - WINDOW / 2;
        let rest = NULL_BYTES + offset - window;
        if let Some(index) = self.narrowed.known.iter().position(|&known| known == (address, window)) {
            self.emit([LocalGet(self.narrowed.locals[index])]);
        } else {
            if self.narrowed.known.len() == MOST_NARROWED {
                self.narrowed.forget();
            }
            let index = self.narrowed.known.len();
            if index == self.narrowed.locals.len() {
                let local = self.variable(ValType::I32);
                self.narrowed.locals.push(local);
            }
            self.narrowed.known.push((address, window));
            let local = self.narrowed.locals[index];
            self.push(address).emit([I64Const(window - NULL_BYTES), I64Add]).narrow(rest).emit([LocalTee(local)]);
        }
        at(rest)
    }

    /// Does a load and the instruction that makes a vector of its result in one, if WebAssembly can.
    pub fn load_into_lanes(&mut self, inst: Inst, user: Inst) -> bool {
        let dfg = &self.function.dfg;
        let InstructionData::Load { opcode: Opcode::Load, arg, offset, .. } = dfg.insts[inst] else { return false };
        let op: fn(MemArg) -> Op = match (dfg.insts[user].opcode(), dfg.ctrl_typevar(inst).bits()) {
            (Opcode::Splat, 8) => V128Load8Splat,
            (Opcode::Splat, 16) => V128Load16Splat,
            (Opcode::Splat, 32) => V128Load32Splat,
            (Opcode::Splat, 64) => V128Load64Splat,
            (Opcode::ScalarToVector, 32) => V128Load32Zero,
            (Opcode::ScalarToVector, 64) => V128Load64Zero,
            _ => return false,
        };
        let at = self.access(arg, offset.into());
        self.emit([op(at)]);
        true
    }

    /// False if the instruction has nothing to do with memory. With one thread, an atomic access is a plain one.
    pub fn memory(&mut self, inst: Inst) -> bool {
        let dfg = &self.function.dfg;
        let (data, ty) = (dfg.insts[inst], dfg.ctrl_typevar(inst));
        let offset = data.load_store_offset().unwrap_or(0).into();
        match (data.opcode(), dfg.inst_args(inst)) {
            (Opcode::StackAddr | Opcode::SymbolValue, _) => {
                let (base, offset) = self.fixed_address(data).expect("a function with a slot has a frame");
                self.emit([base, I64ExtendI32U, I64Const(offset), I64Add]);
            }
            (Opcode::Load | Opcode::AtomicLoad, &[address]) => {
                let at = self.access(address, offset);
                self.emit([load(ty, at)]);
            }
            (Opcode::Store | Opcode::AtomicStore, &[value, address]) => {
                let at = self.access(address, offset);
                self.push(value).emit([store(ty, at)]);
            }
            (Opcode::AtomicRmw | Opcode::AtomicCas, &[address, ref operands @ ..]) => {
                let (old, at) = (self.scratch(value_type(ty)), self.hold(operands).access(address, 0));
                self.emit([load(ty, at), LocalSet(old)]).access(address, 0);
                match data.atomic_rmw_op() {
                    Some(op) => self.updated(op, old, operands[0]),
                    None => {
                        self.push(operands[1]).emit([LocalGet(old), LocalGet(old)]).push(operands[0]);
                        self.either(ty, I32Eq, I64Eq).emit([Select])
                    }
                };
                self.emit([store(ty, at), LocalGet(old)]);
            }
            (Opcode::Fence, _) => {}
            _ => return false,
        }
        true
    }

    fn updated(&mut self, op: AtomicRmwOp, old: u32, value: Value) -> &mut Self {
        let ty = self.type_of(value);
        let (narrow, wide) = match op {
            AtomicRmwOp::Xchg => return self.push(value),
            AtomicRmwOp::Add => (I32Add, I64Add),
            AtomicRmwOp::Sub => (I32Sub, I64Sub),
            AtomicRmwOp::And | AtomicRmwOp::Nand => (I32And, I64And),
            AtomicRmwOp::Or => (I32Or, I64Or),
            AtomicRmwOp::Xor => (I32Xor, I64Xor),
            AtomicRmwOp::Umin => (I32LtU, I64LtU),
            AtomicRmwOp::Umax => (I32GtU, I64GtU),
            AtomicRmwOp::Smin => (I32LtS, I64LtS),
            AtomicRmwOp::Smax => (I32GtS, I64GtS),
        };
        let signed = matches!(op, AtomicRmwOp::Smin | AtomicRmwOp::Smax);
        let chooses = signed || matches!(op, AtomicRmwOp::Umin | AtomicRmwOp::Umax);
        if chooses {
            self.emit([LocalGet(old)]).push(value);
        }
        self.emit([LocalGet(old)]).extend(ty, signed).push_extended(value, signed).either(ty, narrow, wide);
        match op {
            AtomicRmwOp::Nand => self.int(ty, -1).either(ty, I32Xor, I64Xor),
            _ if chooses => self.emit([Select]),
            _ => self,
        }
    }
}
