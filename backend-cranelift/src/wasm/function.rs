//! One function's code, and where its values live.
//!
//! A constant is made anew at each use. A pure value with one use, in its own block, is computed there, on the operand
//! stack. Any other has a local, which is used again after the value's last use if it never leaves its block.
//! An `i8` or `i16` is an `i32` whose other bits are zero.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{self as clif, Inst, InstructionData, Opcode, SourceLoc, StackSlot, Value};
use terrace_ir::{Diagnostic, Loc, Result};
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::{Encode, ValType};

use super::memory::Narrowed;
use super::structure::Structure;
use super::symbols::{Symbols, value_type};
use crate::translate::Routine;

/// How deep an expression on the operand stack may be. It bounds the recursion here.
const DEEPEST_EXPRESSION: u8 = 24;

/// The limits that every engine shares.
const MOST_LOCALS: usize = 50_000;
const MOST_PARAMETERS: usize = 1_000;
const MOST_BYTES: usize = 7_654_321;

pub(super) type Op = Instruction<'static>;

/// A function's entry in the code section.
pub(super) struct Code {
    pub bytes: Vec<u8>,
    /// Where each run of instructions starts that may trap, and what it came from.
    pub places: Vec<(usize, Loc)>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The uses that are still to be written.
    uses: u32,
    leaves_block: bool,
    local: Option<u32>,
    /// The depth of its expression, if that is waiting to be written.
    depth: u8,
}

pub(super) struct Encoder<'a> {
    pub function: &'a clif::Function,
    pub symbols: &'a Symbols<'a>,
    /// The local that holds the frame's address, and the frame's size, if there is one.
    pub frame: Option<(u32, u32)>,
    pub slots: SecondaryMap<StackSlot, u32>,
    pub narrowed: Narrowed,
    routine: &'a Routine,
    code: Code,
    values: SecondaryMap<Value, Usage>,
    /// The parameters come first.
    locals: Vec<ValType>,
    free: [Vec<u32>; 5],
    /// Locals that are free after the current statement.
    dying: Vec<u32>,
    unknown: Option<Inst>,
}

pub(super) fn encode(routine: &Routine, symbols: &Symbols<'_>) -> Result<Code> {
    let function = &routine.function;
    let structure = Structure::of(function);
    let mut encoder = Encoder {
        function,
        symbols,
        frame: None,
        slots: SecondaryMap::new(),
        narrowed: Narrowed::default(),
        routine,
        code: Code { bytes: Vec::new(), places: vec![(0, routine.place(SourceLoc::new(0)))] },
        values: SecondaryMap::new(),
        locals: Vec::new(),
        free: Default::default(),
        dying: Vec::new(),
        unknown: None,
    };
    encoder.count_uses(&structure);
    let parameters = function.dfg.block_params(structure.stops[0].block);
    for &parameter in parameters {
        let (local, ty) = (encoder.local_of(parameter), encoder.type_of(parameter));
        if ty.bits() < 32 {
            encoder.emit([LocalGet(local)]).wrap(ty).emit([LocalSet(local)]);
        }
    }
    encoder.enter_frame();
    encoder.body(&structure);
    encoder.finish(parameters.len())
}

fn is_constant(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Iconst | F32const | F64const | StackAddr | SymbolValue)
}

fn is_pure(opcode: Opcode) -> bool {
    !(opcode.can_trap() || opcode.can_load() || opcode.can_store() || opcode.is_call() || opcode.other_side_effects())
}

fn class(ty: ValType) -> usize {
    [ValType::I32, ValType::I64, ValType::F32, ValType::F64].iter().position(|&other| other == ty).unwrap_or(4)
}

impl Encoder<'_> {
    fn count_uses(&mut self, structure: &Structure) {
        let (dfg, layout) = (&self.function.dfg, &self.function.layout);
        for block in structure.stops.iter().map(|stop| stop.block) {
            dfg.block_params(block).iter().for_each(|&parameter| self.values[parameter].leaves_block = true);
            for value in layout.block_insts(block).flat_map(|inst| dfg.inst_values(inst)) {
                let usage = &mut self.values[value];
                usage.uses += 1;
                usage.leaves_block |=
                    dfg.value_def(value).inst().and_then(|inst| layout.inst_block(inst)) != Some(block);
            }
        }
    }

    fn finish(self, parameters: usize) -> Result<Code> {
        if let Some(inst) = self.unknown {
            let message =
                format!("this needs '{}', which the WebAssembly output lacks", self.function.dfg.display_inst(inst));
            return Err(Diagnostic::error(self.routine.place(self.function.srcloc(inst)), message));
        }
        let runs = self.locals[parameters..].chunk_by(|a, b| a == b).map(|run| (run.len() as u32, run[0]));
        let mut bytes = wasm_encoder::Function::new(Vec::from_iter(runs)).into_raw_body();
        let places =
            self.code.places.iter().map(|&(start, place)| (if start == 0 { 0 } else { bytes.len() + start }, place));
        let places: Vec<_> = places.collect();
        bytes.extend(self.code.bytes);
        let limits = [
            (parameters, MOST_PARAMETERS, "parameters"),
            (self.locals.len(), MOST_LOCALS, "variables"),
            (bytes.len(), MOST_BYTES, "bytes of code"),
        ];
        if let Some((found, most, what)) = limits.into_iter().find(|(found, most, _)| found > most) {
            let message = format!("this function needs {found} {what}, and WebAssembly allows {most}");
            return Err(Diagnostic::error(places[0].1, message));
        }
        Ok(Code { bytes, places })
    }

    pub fn emit<const N: usize>(&mut self, ops: [Op; N]) -> &mut Self {
        ops.iter().for_each(|op| op.encode(&mut self.code.bytes));
        self
    }

    pub fn type_of(&self, value: Value) -> clif::Type {
        self.function.dfg.value_type(value)
    }

    pub fn definition(&self, value: Value) -> Option<InstructionData> {
        Some(self.function.dfg.insts[self.function.dfg.value_def(value).inst()?])
    }

    /// A local of its own.
    pub fn variable(&mut self, ty: ValType) -> u32 {
        self.locals.push(ty);
        self.locals.len() as u32 - 1
    }

    fn reused(&mut self, ty: ValType) -> u32 {
        self.free[class(ty)].pop().unwrap_or_else(|| self.variable(ty))
    }

    /// A local for the current statement.
    pub fn scratch(&mut self, ty: ValType) -> u32 {
        let local = self.reused(ty);
        self.dying.push(local);
        local
    }

    pub fn local_of(&mut self, value: Value) -> u32 {
        let (usage, ty) = (self.values[value], value_type(self.type_of(value)));
        let local = usage.local.unwrap_or_else(|| if usage.leaves_block { self.variable(ty) } else { self.reused(ty) });
        *self.values[value].local.insert(local)
    }

    /// Puts a value on the operand stack. An instruction that does so twice must [`hold`](Self::hold) it first.
    pub fn push(&mut self, value: Value) -> &mut Self {
        match self.function.dfg.value_def(value).inst() {
            Some(inst) if self.values[value].depth > 0 => self.instruction(inst),
            Some(inst) if is_constant(self.function.dfg.insts[inst].opcode()) => self.instruction(inst),
            _ => {
                let local = self.local_of(value);
                self.emit([LocalGet(local)]);
            }
        }
        self
    }

    /// The instruction that gives the value, if that is still waiting to be written where the value is used.
    pub fn waiting(&self, value: Value) -> Option<Inst> {
        self.function.dfg.value_def(value).inst().filter(|_| self.values[value].depth > 0)
    }

    /// Computes values that are still waiting into locals.
    pub fn hold(&mut self, values: &[Value]) -> &mut Self {
        for &value in values {
            if self.values[value].depth > 0 {
                self.push(value).pop(value);
                self.values[value].depth = 0;
            }
        }
        self
    }

    /// Takes a value's contents off the operand stack.
    pub fn pop(&mut self, value: Value) {
        let usage = self.values[value];
        let op = if usage.uses == 0 && !usage.leaves_block { Drop } else { LocalSet(self.local_of(value)) };
        self.emit([op]);
    }

    /// Writes a block's instructions, up to its terminator.
    pub fn statements(&mut self, block: clif::Block) {
        let (dfg, layout) = (&self.function.dfg, &self.function.layout);
        self.narrowed.forget();
        let mut insts = layout.block_insts(block);
        while let Some(inst) = insts.next() {
            let (opcode, results) = (dfg.insts[inst].opcode(), dfg.inst_results(inst));
            if opcode.is_terminator() {
                return self.mark(inst);
            }
            if is_constant(opcode) {
                continue;
            }
            if let (&[result], true) = (results, is_pure(opcode)) {
                let depth = 1 + dfg.inst_args(inst).iter().map(|&arg| self.values[arg].depth).max().unwrap_or(0);
                let usage = &mut self.values[result];
                if usage.uses == 1 && !usage.leaves_block && depth < DEEPEST_EXPRESSION {
                    usage.depth = depth;
                    continue;
                }
            } else {
                self.mark(inst);
            }
            let only_user = |next: &Inst| matches!(results, &[loaded] if self.values[loaded].uses == 1 && dfg.inst_args(*next) == [loaded]);
            if let Some(next) = layout.next_inst(inst).filter(only_user)
                && self.load_into_lanes(inst, next)
            {
                self.release_operands(inst);
                self.pop(dfg.first_result(next));
                insts.next();
            } else {
                self.instruction(inst);
                results.iter().rev().for_each(|&result| self.pop(result));
            }
            for local in self.dying.drain(..) {
                self.free[class(self.locals[local as usize])].push(local);
            }
        }
    }

    /// Says that the code from here on comes from this instruction.
    fn mark(&mut self, inst: Inst) {
        let place = self.routine.place(self.function.srcloc(inst));
        if self.code.places.last().is_none_or(|&(_, last)| last != place) {
            self.code.places.push((self.code.bytes.len(), place));
        }
    }

    /// Leaves the instruction's results on the operand stack.
    fn instruction(&mut self, inst: Inst) {
        let dfg = &self.function.dfg;
        let mut values = dfg.inst_args(inst).iter().chain(dfg.inst_results(inst));
        let is_known = self.memory(inst)
            || self.call(inst)
            || if values.any(|&value| dfg.value_type(value).is_vector()) {
                self.vector(inst)
            } else {
                self.scalar(inst)
            };
        if !is_known {
            self.unknown.get_or_insert(inst);
        }
        self.release_operands(inst);
    }

    pub fn release_operands(&mut self, inst: Inst) {
        for &value in self.function.dfg.inst_args(inst) {
            let usage = &mut self.values[value];
            usage.uses -= 1;
            self.dying.extend(usage.local.filter(|_| usage.uses == 0 && !usage.leaves_block));
        }
    }
}
