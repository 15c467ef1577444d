//! The inside of a function: numbering its values and blocks, and turning block arguments into `phi`s.

use rustc_hash::FxHashMap;
use terrace_dialect_llvm as llvm;
use terrace_ir::{Block, Op, Region, Result, Value};

use super::Writer;
use super::constants::Constant;
use super::debug::Scope;
use super::instructions::{self, Form};

/// What a value is written as.
#[derive(Clone, Copy)]
enum Slot {
    /// Not reached yet.
    Unknown,
    Number(u32),
    /// An index into the constants.
    Constant(u32),
}

#[derive(Clone, Copy)]
enum Label {
    Number(u32),
    /// The block of an `llvm.blocktag` has a name, so that other functions can refer to it.
    Tag(u64),
}

/// A way into a block that has arguments.
struct Edge<'a> {
    target: Block,
    source: Label,
    values: &'a [Value],
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// False in the region of a global.
    pub in_function: bool,
    pub scope: Option<Scope>,
    /// Whether some call has a vector or an aggregate among its arguments.
    pub passes_vectors: bool,
    slots: Vec<Slot>,
    constants: Vec<Constant<'a>>,
    labels: Vec<Label>,
    next_number: u32,
    /// The ops that are instructions, in order.
    instructions: Vec<(Op, Form)>,
    /// Sorted by target.
    edges: Vec<Edge<'a>>,
    /// A `phi` has one value for each block, so a second way from one block to another gets a block of its own. This
    /// is its number, by terminator and successor.
    detour_numbers: FxHashMap<(Op, usize), u32>,
    detours: Vec<(u32, Block)>,
}

impl<'a> Locals<'a> {
    #[inline]
    pub fn constant(&self, value: Value) -> Option<&Constant<'a>> {
        if let Slot::Constant(index) = self.slots[value.index()] { Some(&self.constants[index as usize]) } else { None }
    }

    pub fn take_constant(&mut self, value: Value) -> Option<Constant<'a>> {
        let Slot::Constant(index) = self.slots[value.index()] else { return None };
        Some(std::mem::replace(&mut self.constants[index as usize], Constant::Poison))
    }

    fn set_constant(&mut self, value: Value, constant: Constant<'a>) {
        self.slots[value.index()] = Slot::Constant(self.constants.len() as u32);
        self.constants.push(constant);
    }

    fn fresh(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number - 1
    }

    fn number(&mut self, value: Value) {
        self.slots[value.index()] = Slot::Number(self.fresh());
    }
}

impl<'a> Writer<'a> {
    fn reset_locals(&mut self, in_function: bool) {
        let locals = &mut self.locals;
        (locals.in_function, locals.next_number) = (in_function, 0);
        locals.passes_vectors = false;
        locals.slots.clear();
        locals.slots.resize(self.body.value_capacity(), Slot::Unknown);
        locals.labels.resize(self.body.block_capacity(), Label::Number(0));
        locals.constants.clear();
        locals.instructions.clear();
        locals.edges.clear();
        locals.detour_numbers.clear();
    }

    #[inline]
    pub(super) fn value(&mut self, value: Value) {
        match self.locals.slots[value.index()] {
            Slot::Number(number) => {
                self.out.push('%');
                self.number(number);
            }
            Slot::Constant(index) => {
                let constant = std::mem::replace(&mut self.locals.constants[index as usize], Constant::Poison);
                self.constant(&constant, self.body.type_of(value));
                self.locals.constants[index as usize] = constant;
            }
            Slot::Unknown => self.put("poison"),
        }
    }

    #[inline]
    pub(super) fn typed_value(&mut self, value: Value) {
        self.ty(self.body.type_of(value));
        self.out.push(' ');
        self.value(value);
    }

    fn label(&mut self, label: Label) {
        match label {
            Label::Number(number) => self.number(number),
            Label::Tag(tag) => write!(self, "tag{tag}"),
        }
    }

    /// `label %N` for one of a terminator's successors.
    pub(super) fn successor(&mut self, op: Op, index: usize) {
        let detour = self.locals.detour_numbers.get(&(op, index)).map(|&number| Label::Number(number));
        self.put("label %");
        self.label(detour.unwrap_or(self.locals.labels[self.body.successors(op)[index].index()]));
    }

    /// Gives an op's result a constant or a number. Returns how to write the op, unless it is no instruction.
    fn place(&mut self, op: Op) -> Result<Option<Form>> {
        let body = self.body;
        let form = instructions::form_of(body.def(op)).ok_or_else(|| instructions::not_lowered(body, op))?;
        let (result, operands) = (body.results(op).next(), body.operands(op));
        let Some(result) = result.filter(|_| !matches!(form, Form::Intrinsic | Form::Call(_)) || self.has_result(op))
        else {
            return Ok(Some(form));
        };
        let constant = match form {
            Form::Constant => Some(self.leaf_constant(op)),
            Form::Cast if body.is::<llvm::Bitcast>(op) && self.is_same_pointer(operands[0], result) => {
                self.locals.slots[result.index()] = self.locals.slots[operands[0].index()];
                return Ok(None);
            }
            _ if operands.iter().all(|&operand| self.locals.constant(operand).is_some()) => self.fold(op),
            _ => None,
        };
        let is_instruction = constant.is_none();
        match constant {
            Some(constant) => self.locals.set_constant(result, constant),
            None => self.locals.number(result),
        }
        self.check(op).map(|()| is_instruction.then_some(form))
    }

    /// Whether a cast only changes what a typed pointer points to, and its operand is already placed.
    fn is_same_pointer(&self, operand: Value, result: Value) -> bool {
        llvm::is_pointer(self.ctx, self.body.type_of(result))
            && !matches!(self.locals.slots[operand.index()], Slot::Unknown)
    }

    /// The value that the region of a global or an alias returns.
    pub(super) fn evaluate(&mut self, region: Region) -> Result<Option<Constant<'a>>> {
        let body = self.body;
        self.reset_locals(false);
        for op in body.entry_block(region).into_iter().flat_map(|block| body.ops(block)) {
            if let Some(ret) = body.cast::<llvm::Return>(op) {
                return Ok(ret.arg(body).and_then(|value| self.locals.take_constant(value)));
            } else if self.place(op)?.is_some() {
                return Err(body.error(op, "is part of a global's first value, but LLVM has no constant for it"));
            }
        }
        Ok(None)
    }

    /// Numbers everything in the order of the text, as LLVM requires.
    pub(super) fn plan_function(&mut self, region: Region) -> Result<()> {
        let (ctx, body) = (self.ctx, self.body);
        self.reset_locals(true);
        for (position, block) in body.blocks(region).enumerate() {
            let arguments = body.arguments(block);
            arguments.iter().filter(|_| position == 0).for_each(|&argument| self.locals.number(argument));
            let tag = body.ops(block).find_map(|op| body.cast::<llvm::BlockTag>(op));
            self.locals.labels[block.index()] =
                tag.map_or_else(|| Label::Number(self.locals.fresh()), |tag| Label::Tag(tag.tag(ctx, body).id(ctx)));
            let has_phis = body.predecessors(block).len() > 0;
            arguments.iter().filter(|_| has_phis).for_each(|&argument| self.locals.number(argument));
            for op in body.ops(block) {
                if let Some(form) = self.place(op)? {
                    self.locals.passes_vectors |= matches!(form, Form::Call(_)) && self.may_pass_vectors(op);
                    self.locals.instructions.push((op, form));
                }
            }
        }
        let mut entered_from = vec![None; body.block_capacity()];
        for block in body.blocks(region) {
            let Some(op) = body.last_op(block).filter(|&op| !body.successors(op).is_empty()) else { continue };
            for (index, (target, mut values)) in llvm::edges(ctx, body, op).into_iter().enumerate() {
                let mut source = self.locals.labels[block.index()];
                match entered_from[target.index()] {
                    _ if values.is_empty() => continue,
                    // An address names only the block, so the first way there is the one taken.
                    Some((from, first)) if from == block && body.is::<llvm::IndirectBr>(op) => values = first,
                    Some((from, _)) if from == block => {
                        let number = self.locals.fresh();
                        self.locals.detour_numbers.insert((op, index), number);
                        self.locals.detours.push((number, target));
                        source = Label::Number(number);
                    }
                    _ => entered_from[target.index()] = Some((block, values)),
                }
                self.locals.edges.push(Edge { target, source, values });
            }
        }
        self.locals.edges.sort_by_key(|edge| edge.target.index());
        Ok(())
    }

    /// The blocks of a function that has been planned.
    pub(super) fn blocks(&mut self) -> Result<()> {
        let (body, instructions, mut current) = (self.body, std::mem::take(&mut self.locals.instructions), None);
        for &(op, form) in &instructions {
            let block = body.parent_block(op);
            if let Some(block) = block.filter(|_| block != current) {
                self.block_start(block, current.replace(block).is_none());
            }
            let replaced = self.hidden_mask(op).map(|(mask, name)| {
                let slot = self.locals.slots[mask.index()];
                self.locals.set_constant(mask, Constant::Expression(name));
                (mask, slot)
            });
            let start = self.out.len();
            self.put("  ");
            if let Some(Slot::Number(number)) = body.results(op).next().map(|result| self.locals.slots[result.index()])
            {
                self.out.push('%');
                self.number(number);
                self.put(" = ");
            }
            if self.instruction(op, form) {
                self.out.push('\n');
            } else {
                self.out.truncate(start);
            }
            if let Some((mask, slot)) = replaced {
                self.locals.slots[mask.index()] = slot;
            }
            self.check(op)?;
        }
        for (number, target) in std::mem::take(&mut self.locals.detours) {
            write!(self, "\n{number}:\n  br label %");
            self.label(self.locals.labels[target.index()]);
            self.put("\n");
        }
        self.locals.instructions = instructions;
        Ok(())
    }

    fn block_start(&mut self, block: Block, is_entry: bool) {
        let label = self.locals.labels[block.index()];
        if !is_entry || matches!(label, Label::Tag(_)) {
            self.put_if(!is_entry, "\n");
            self.label(label);
            self.put(":\n");
        }
        let edges = std::mem::take(&mut self.locals.edges);
        let first = edges.partition_point(|edge| edge.target.index() < block.index());
        let incoming = &edges[first..][..edges[first..].partition_point(|edge| edge.target == block)];
        for (index, &argument) in self.body.arguments(block).iter().enumerate().filter(|_| !incoming.is_empty()) {
            self.list("  ", [argument], " = phi ", Self::value);
            self.ty(self.body.type_of(argument));
            self.list(" ", incoming.iter().rev(), "\n", |w, edge| {
                w.list("[ ", [edge.values[index]], ", %", Self::value);
                w.label(edge.source);
                w.put(" ]");
            });
        }
        self.locals.edges = edges;
    }
}
