//! One thread, which runs until it needs others.

use std::collections::VecDeque;

use cudarc::driver::sys::CUresult::{
    CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED, CUDA_ERROR_MISALIGNED_ADDRESS,
};

use crate::instruction::{Action, Instruction, Operand, SPECIAL_REGISTERS};
use crate::memory::{JUNK, Memory, Space, from_bytes, to_bytes};
use crate::module::{Function, Module};
use crate::types::{Kind, Type, low_bits};
use crate::{Outcome, library};

/// What the threads of a block have in common.
pub struct Surroundings<'a> {
    pub module: &'a Module,
    pub global: &'a mut Memory,
    pub shared: Memory,
}

struct Frame<'a> {
    function: &'a Function,
    next: usize,
    registers: Vec<u64>,
    /// Its place in the stack.
    base: usize,
}

/// A `cp.async`: where in shared memory it goes, and what it brings.
type Copy = (u64, Vec<u8>);

pub struct Thread<'a> {
    /// The instruction at which it waits for other threads.
    pub waits_at: Option<&'a Instruction>,
    pub has_ended: bool,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    stack: Vec<u8>,
    special: [u32; SPECIAL_REGISTERS.len()],
    clock: u64,
    carry: bool,
    uncommitted: Vec<Copy>,
    committed: VecDeque<Vec<Copy>>,
}

impl<'a> Frame<'a> {
    fn push(function: &'a Function, arguments: &[Vec<u8>], stack: &mut Vec<u8>) -> Self {
        let base = stack.len().next_multiple_of(256);
        stack.resize(base + function.frame_bytes, JUNK);
        for (place, argument) in function.parameters.iter().zip(arguments) {
            stack[base..][place.clone()].copy_from_slice(argument);
        }
        Self { function, next: 0, registers: vec![from_bytes(&[JUNK; 8]); function.registers], base }
    }
}

impl<'a> Thread<'a> {
    pub fn new(kernel: &'a Function, arguments: &[Vec<u8>], special: [u32; SPECIAL_REGISTERS.len()]) -> Self {
        let (mut stack, callers, uncommitted, committed) = Default::default();
        let frame = Frame::push(kernel, arguments, &mut stack);
        Self {
            waits_at: None,
            has_ended: false,
            frame,
            callers,
            stack,
            special,
            clock: 0,
            carry: false,
            uncommitted,
            committed,
        }
    }

    pub fn get(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Register(index) => self.frame.registers[index],
            Operand::Not(index) => !self.frame.registers[index] & 1,
            Operand::Constant(value) => value,
            Operand::Frame(offset) => (self.frame.base + offset) as u64,
            Operand::Special(index) => self.special[index].into(),
            Operand::Clock => self.clock,
        }
    }

    /// An address, or the value of a single operand.
    pub fn sum(&self, terms: &[Operand]) -> u64 {
        terms.iter().fold(0, |sum, &term| sum.wrapping_add(self.get(term)))
    }

    pub fn set(&mut self, targets: &[Operand], values: impl IntoIterator<Item = u64>) {
        for (&target, value) in targets.iter().zip(values) {
            if let Operand::Register(index) = target {
                self.frame.registers[index] = value;
            }
        }
    }

    fn inputs(&self, operands: &[Vec<Operand>]) -> [u64; 4] {
        std::array::from_fn(|index| operands.get(index).map_or(0, |input| self.get(input[0])))
    }

    /// An access must be aligned to its size.
    pub fn memory<'m>(
        &'m mut self,
        around: &'m mut Surroundings<'_>,
        space: Space,
        address: u64,
        bytes: usize,
    ) -> Outcome<&'m mut [u8]> {
        if !address.is_multiple_of(bytes as u64) {
            return Err(CUDA_ERROR_MISALIGNED_ADDRESS);
        }
        match space.resolve(address) {
            (Space::Local, address) => {
                let rest = self.stack.get_mut(address as usize..);
                rest.and_then(|rest| rest.get_mut(..bytes)).ok_or(CUDA_ERROR_ILLEGAL_ADDRESS)
            }
            (Space::Shared, address) => around.shared.at(address, bytes),
            (_, address) => around.global.at(address, bytes),
        }
    }

    pub fn run(&mut self, around: &mut Surroundings<'a>) -> Outcome {
        while self.waits_at.is_none() && !self.has_ended {
            let instruction = self.frame.function.body.get(self.frame.next).ok_or(CUDA_ERROR_INVALID_PC)?;
            self.frame.next += 1;
            self.clock += 1;
            if self.get(instruction.guard) & 1 == 1 {
                self.step(instruction, around).inspect_err(|error| {
                    eprintln!("simulator: {error:?} at '{}' in '{}'", instruction.name, self.frame.function.name);
                })?;
            }
        }
        Ok(())
    }

    fn step(&mut self, instruction: &'a Instruction, around: &mut Surroundings<'a>) -> Outcome {
        let operands = &instruction.operands[..];
        match instruction.action {
            Action::Compute(ref formula) => self.set(&operands[0], [formula(self.inputs(&operands[1..]))]),
            Action::ComparePair(ref formula) => {
                let both = formula(self.inputs(&operands[1..]));
                self.set(&operands[0], [both & 1, both >> 16]);
            }
            Action::Carry { ty, subtracts, takes, gives } => {
                let unsigned = Type { kind: Kind::Unsigned, ..ty };
                let [a, b, ..] = self.inputs(&operands[1..]).map(|input| unsigned.int(input));
                let b = b + i128::from(takes && self.carry);
                let result = if subtracts { a - b } else { a + b };
                self.carry = if gives { result >> ty.bits != 0 } else { self.carry };
                self.set(&operands[0], [result as u64]);
            }
            Action::Move(bits) => {
                let [to, from] = [0, 1].map(|side| bits / operands[side].len() as u32);
                let parts =
                    operands[1].iter().zip(0..).map(|(&part, at)| low_bits(self.get(part), from) << (at * from));
                let whole: u64 = parts.sum();
                self.set(&operands[0], (0..).map(|at| low_bits(whole >> (at * to), to)).take(operands[0].len()));
            }
            Action::Load(space, ty) => {
                let bytes = self.memory(around, space, self.sum(&operands[1]), ty.bytes() * operands[0].len())?;
                let mut values = [0; 4];
                (values.iter_mut().zip(bytes.chunks(ty.bytes())))
                    .for_each(|(value, cell)| *value = ty.wrap(from_bytes(cell).into()));
                self.set(&operands[0], values);
            }
            Action::Store(space, ty) => {
                let values = [0, 1, 2, 3].map(|index| operands[1].get(index).map_or(0, |&value| self.get(value)));
                let bytes = self.memory(around, space, self.sum(&operands[0]), ty.bytes() * operands[1].len())?;
                bytes.chunks_mut(ty.bytes()).zip(values).for_each(|(cell, value)| to_bytes(value, cell));
            }
            Action::Atomic(space, ty, ref formula) => {
                let [a, b, ..] = self.inputs(&operands[2..]);
                let cell = self.memory(around, space, self.sum(&operands[1]), ty.bytes())?;
                let old = from_bytes(cell);
                to_bytes(formula([old, a, b, 0]), cell);
                self.set(&operands[0], [old]);
            }
            Action::StartCopy => self.start_copy(operands, around)?,
            Action::CommitCopies => self.committed.push_back(std::mem::take(&mut self.uncommitted)),
            Action::AwaitCopies => {
                let finished = self.committed.len().saturating_sub(self.sum(&operands[0]) as usize);
                for (address, contents) in self.committed.drain(..finished).flatten() {
                    around.shared.at(address, contents.len())?.copy_from_slice(&contents);
                }
            }
            Action::Branch => self.frame.next = self.place_of(operands[0][0])?,
            Action::Switch => {
                let labels = &self.frame.function.body[self.place_of(operands[1][0])?].operands;
                let chosen = labels.get(self.sum(&operands[0]) as u32 as usize).ok_or(CUDA_ERROR_INVALID_PC)?;
                self.frame.next = self.place_of(chosen[0])?;
            }
            Action::Call => self.call(operands, around)?,
            Action::Return => self.leave(),
            Action::Exit => self.has_ended = true,
            Action::Trap => return Err(CUDA_ERROR_LAUNCH_FAILED),
            Action::Nothing => {}
            Action::Warp(_) | Action::Barrier(_) => self.waits_at = Some(instruction),
        }
        Ok(())
    }

    fn place_of(&self, label: Operand) -> Outcome<usize> {
        let Operand::Register(key) = label else { return Err(CUDA_ERROR_INVALID_PC) };
        self.frame.function.labels.get(&key).copied().ok_or(CUDA_ERROR_INVALID_PC)
    }

    /// The old contents go at once and the new ones come when they are awaited, so no moment between is safe.
    fn start_copy(&mut self, operands: &[Vec<Operand>], around: &mut Surroundings<'a>) -> Outcome {
        let [to, from, bytes] = [0, 1, 2].map(|index| self.sum(&operands[index]));
        let read = operands.get(3).map_or(bytes, |count| low_bits(self.sum(count), 32));
        if !from.is_multiple_of(bytes) {
            return Err(CUDA_ERROR_MISALIGNED_ADDRESS);
        }
        let mut contents = if read == 0 { Vec::new() } else { around.global.at(from, read as usize)?.to_vec() };
        contents.resize(bytes as usize, 0);
        self.memory(around, Space::Shared, to, contents.len())?.fill(JUNK);
        self.uncommitted.push((to, contents));
        Ok(())
    }

    fn call(&mut self, operands: &[Vec<Operand>], around: &mut Surroundings<'a>) -> Outcome {
        // A list of results may come before the function.
        let at = usize::from(matches!(operands[0][0], Operand::Frame(_)));
        let callee = around.module.functions.get(self.sum(&operands[at]) as usize).ok_or(CUDA_ERROR_INVALID_PC)?;
        let given = operands.get(at + 1).into_iter().flatten().zip(&callee.parameters);
        let arguments: Vec<_> =
            given.map(|(&argument, place)| self.stack[self.get(argument) as usize..][..place.len()].to_vec()).collect();
        let frame = Frame::push(callee, &arguments, &mut self.stack);
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        if callee.body.is_empty() {
            let arguments: Vec<_> = arguments.iter().map(|argument| from_bytes(argument)).collect();
            let result = library::call(&callee.name, &arguments, self, around)?;
            callee.results.iter().for_each(|place| to_bytes(result, &mut self.stack[self.frame.base..][place.clone()]));
            self.leave();
        }
        Ok(())
    }

    fn leave(&mut self) {
        let Some(caller) = self.callers.pop() else { return self.has_ended = true };
        let callee = std::mem::replace(&mut self.frame, caller);
        let call = &self.frame.function.body[self.frame.next - 1];
        for (place, &target) in callee.function.results.iter().zip(&call.operands[0]) {
            let target = self.get(target) as usize;
            self.stack.copy_within(callee.base + place.start..callee.base + place.end, target);
        }
        self.stack.truncate(callee.base);
    }
}
