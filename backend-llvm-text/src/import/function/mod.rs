//! Functions. A body is read into a list of instructions first, since its ops are created in another order.

mod calls;
mod computations;
mod control;
mod debug;
mod emit;
mod header;
mod intrinsics;
mod memory;

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_ir::decl::OpDef;
use terrace_ir::{Loc, OpState, Result, Type};

use super::Importer;
use super::constants::ConstantId;
use super::lexer::{Id, Kind, Token};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Operand {
    /// The number of a value in the scope.
    Local(usize),
    Constant(ConstantId),
    /// The address of a function that is called with another type than its own. It is taken right at the call.
    Callee(usize),
}

/// An op, less its operands and successors.
pub(super) struct Instruction {
    pub state: OpState,
    /// Without those that it passes to successors.
    pub operands: SmallVec<[Operand; 3]>,
    /// Numbers of blocks in the scope.
    targets: Vec<usize>,
    /// The number of its value in the scope.
    result: Option<usize>,
    /// Whether it is an address computation whose indices are all 0.
    pub is_zero_offset: bool,
}

impl Instruction {
    fn new(def: &'static OpDef, loc: Loc, operands: &[Operand], result: Option<Type>) -> Self {
        let mut state = OpState::new(def, loc);
        state.result_types.extend(result);
        Self { state, operands: operands.into(), targets: Vec::new(), result: None, is_zero_offset: false }
    }
}

struct Local<'c> {
    ty: Type,
    /// Where it is first written.
    name: Token<'c>,
    is_defined: bool,
}

struct Phi {
    result: usize,
    loc: Loc,
    /// Sorted by block.
    incoming: Vec<(usize, Operand)>,
}

struct BasicBlock<'c> {
    /// Where it is first written.
    label: Token<'c>,
    phis: Vec<Phi>,
    /// Empty until it is defined.
    instructions: Range<usize>,
}

/// What has been read of one function.
#[derive(Default)]
pub(super) struct Scope<'c> {
    locals: Vec<Local<'c>>,
    local_numbers: FxHashMap<Id<'c>, usize>,
    blocks: Vec<BasicBlock<'c>>,
    block_numbers: FxHashMap<Id<'c>, usize>,
    /// The blocks in the order of their definitions.
    layout: Vec<usize>,
    instructions: Vec<Instruction>,
    /// What the next value or block without a name is called.
    next_number: u32,
}

impl<'c> Importer<'c> {
    pub(super) fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Local(local) => self.scope.locals[local].ty,
            Operand::Constant(constant) => self.constants[constant].ty,
            Operand::Callee(_) => self.pointer,
        }
    }

    pub(super) fn operand(&mut self, ty: Type) -> Result<Operand> {
        if self.token.kind != Kind::Local {
            return self.constant(ty).map(Operand::Constant);
        }
        let name = self.advance();
        self.local(name.id(), name, ty).map(Operand::Local)
    }

    pub(super) fn typed_operand(&mut self) -> Result<Operand> {
        let ty = self.value_type()?;
        self.operand(ty)
    }

    /// Reads a comma and an operand with its type.
    fn next_operand(&mut self) -> Result<Operand> {
        self.expect(",")?;
        self.typed_operand()
    }

    /// Moves past a comma that more of the instruction follows, and not its metadata.
    fn eat_operand_comma(&mut self) -> bool {
        self.at(",") && self.peek().kind != Kind::Metadata && self.eat(",")
    }

    fn local(&mut self, id: Id<'c>, name: Token<'c>, ty: Type) -> Result<usize> {
        let (ctx, locals) = (self.ctx, &mut self.scope.locals);
        let number = *self.scope.local_numbers.entry(id).or_insert_with(|| {
            locals.push(Local { ty, name, is_defined: false });
            locals.len() - 1
        });
        let Local { ty: known, name: first, .. } = locals[number];
        if known != ty {
            let error = self.error_at(name.start, format!("this value has the type '{}' here", ty.display(ctx)));
            return Err(error.with_note(self.loc(first.start), format!("but '{}' here", known.display(ctx))));
        }
        Ok(number)
    }

    /// What a definition is called: `name` if that is of the kind `named`, and otherwise the next number.
    fn defined_id(&mut self, name: Token<'c>, named: Kind) -> Result<Id<'c>> {
        let next = self.scope.next_number;
        let id = if name.kind == named { name.id() } else { Id::Number(next) };
        if let Id::Number(number) = id {
            if number < next {
                return Err(self.error_at(name.start, format!("numbers must rise, so this needs {next} or more")));
            }
            self.scope.next_number = number.saturating_add(1);
        }
        Ok(id)
    }

    fn define_local(&mut self, name: Token<'c>, ty: Type) -> Result<usize> {
        let id = self.defined_id(name, Kind::Local)?;
        let number = self.local(id, name, ty)?;
        if std::mem::replace(&mut self.scope.locals[number].is_defined, true) {
            return Err(self.error_at(name.start, format!("'{}' is defined twice", name.text)));
        }
        Ok(number)
    }

    fn block_number(&mut self, id: Id<'c>, label: Token<'c>) -> usize {
        let blocks = &mut self.scope.blocks;
        *self.scope.block_numbers.entry(id).or_insert_with(|| {
            blocks.push(BasicBlock { label, phis: Vec::new(), instructions: 0..0 });
            blocks.len() - 1
        })
    }

    fn block_reference(&mut self) -> Result<usize> {
        self.expect_kind(Kind::Local, "a block, such as %exit").map(|label| self.block_number(label.id(), label))
    }

    /// Reads `{ ... }` into the scope.
    fn read_body(&mut self) -> Result<()> {
        self.expect("{")?;
        self.read_block()?;
        while !self.eat("}") {
            if self.eat("uselistorder") {
                self.typed_operand()?;
                self.expect(",")?;
                self.skip()?;
            } else {
                self.read_block()?;
            }
        }
        let values = self.scope.locals.iter().filter(|local| !local.is_defined).map(|local| local.name);
        let blocks = self.scope.blocks.iter().filter(|block| block.instructions.is_empty()).map(|block| block.label);
        match values.chain(blocks).min_by_key(|name| name.start) {
            Some(name) => Err(self.error_at(name.start, format!("'{}' is not defined in this function", name.text))),
            None => Ok(()),
        }
    }

    fn read_block(&mut self) -> Result<()> {
        let label =
            if self.token.kind == Kind::Label { self.advance() } else { Token { kind: Kind::Word, ..self.token } };
        let id = self.defined_id(label, Kind::Label)?;
        let (block, first) = (self.block_number(id, label), self.scope.instructions.len());
        if !self.scope.blocks[block].instructions.is_empty() {
            return Err(self.error_at(label.start, format!("the block '{}' is defined twice", label.bare())));
        }
        self.scope.layout.push(block);
        while !self.read_line(block, first)? {}
        self.scope.blocks[block].instructions = first..self.scope.instructions.len();
        Ok(())
    }

    /// Reads an instruction of the block whose first one is `first`, and returns whether it ends the block.
    fn read_line(&mut self, block: usize, first: usize) -> Result<bool> {
        let name = self.token;
        if name.kind == Kind::Hash {
            return self.debug_record().map(|record| self.scope.instructions.extend(record)).map(|()| false);
        }
        if name.kind == Kind::Local {
            self.advance();
            self.expect("=")?;
        }
        if self.at("phi") {
            if self.scope.instructions.len() > first || self.scope.layout.len() == 1 {
                return Err(self.error_at(name.start, "a phi must be at the top of a block other than the first"));
            }
            return self.phi(name).map(|phi| self.scope.blocks[block].phis.push(phi)).map(|()| false);
        }
        let instruction = self.instruction()?;
        let attachments = self.attachments()?;
        let Some(mut instruction) = instruction else { return Ok(false) };
        self.attach(&mut instruction.state, &attachments);
        instruction.result = match instruction.state.result_types.first().filter(|&&ty| ty != self.void) {
            Some(&ty) => Some(self.define_local(name, ty)?),
            None if name.kind == Kind::Local => {
                return Err(self.error_at(name.start, "this instruction has no value to give a name to"));
            }
            None => None,
        };
        let is_last = instruction.state.def.has(terrace_ir::decl::Traits::TERMINATOR);
        self.scope.instructions.push(instruction);
        Ok(is_last)
    }

    /// None for one that leaves no op.
    fn instruction(&mut self) -> Result<Option<Instruction>> {
        let loc = self.loc(self.token.start);
        Ok(Some(match self.token.text {
            "call" | "tail" | "musttail" | "notail" | "invoke" => return self.call(loc),
            "load" | "store" | "alloca" | "atomicrmw" | "cmpxchg" | "fence" | "va_arg" => self.memory_access(loc)?,
            "ret" | "br" | "switch" | "indirectbr" | "unreachable" | "resume" | "landingpad" => self.control(loc)?,
            opcode @ ("callbr" | "catchswitch" | "catchpad" | "catchret" | "cleanuppad" | "cleanupret"
            | "ptrtoaddr") => {
                return Err(self.error_at(self.token.start, format!("the LLVM dialect has no op for '{opcode}'")));
            }
            _ => self.computation(false)?.ok_or_else(|| self.expected("an instruction"))?,
        }))
    }

    fn phi(&mut self, name: Token<'c>) -> Result<Phi> {
        let start = self.advance().start;
        self.fast_math();
        let (ty, mut incoming) = (self.value_type()?, Vec::new());
        while if incoming.is_empty() { self.at("[") } else { self.eat_operand_comma() } {
            self.expect("[")?;
            let value = self.operand(ty)?;
            self.expect(",")?;
            incoming.push((self.block_reference()?, value));
            self.expect("]")?;
        }
        self.attachments()?;
        incoming.sort_by_key(|&(block, _)| block);
        Ok(Phi { result: self.define_local(name, ty)?, loc: self.loc(start), incoming })
    }
}
