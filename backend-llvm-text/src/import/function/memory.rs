//! Instructions that allocate, read or write memory.

use terrace_dialect_llvm::{self as llvm, AtomicBinOp, AtomicOrdering};
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::super::constants::Constant;
use super::{Instruction, Operand};

impl Importer<'_> {
    pub(super) fn memory_access(&mut self, loc: Loc) -> Result<Instruction> {
        let (ctx, opcode) = (self.ctx, self.advance().text);
        let is_atomic = matches!(opcode, "load" | "store") && self.eat("atomic");
        let (is_weak, is_volatile) = (opcode == "cmpxchg" && self.eat("weak"), self.eat("volatile"));
        let mut orderings: &[&str] = if is_atomic { &["ordering"] } else { &[] };
        let (mut instruction, accessed) = match opcode {
            "load" => {
                let ty = self.value_type()?;
                (Instruction::new(llvm::Load::def(), loc, &[self.next_operand()?], Some(ty)), ty)
            }
            "store" => {
                let operands = [self.typed_operand()?, self.next_operand()?];
                (Instruction::new(llvm::Store::def(), loc, &operands, None), self.type_of(operands[0]))
            }
            "atomicrmw" => {
                let operation = self.expect_with("an atomic operation, such as 'add'", atomic_operation)?;
                let operands = [self.typed_operand()?, self.next_operand()?];
                let mut update =
                    Instruction::new(llvm::AtomicRmw::def(), loc, &operands, Some(self.type_of(operands[1])));
                update.state.set_attr(ctx, "bin_op", AtomicBinOp::encode(ctx, operation));
                orderings = &["ordering"];
                (update, self.type_of(operands[1]))
            }
            "cmpxchg" => {
                let operands = [self.typed_operand()?, self.next_operand()?, self.next_operand()?];
                let result = llvm::StructType::literal(ctx, &[self.type_of(operands[1]), Type::I1]);
                orderings = &["success_ordering", "failure_ordering"];
                (Instruction::new(llvm::CmpXchg::def(), loc, &operands, Some(result)), self.type_of(operands[1]))
            }
            "fence" => {
                let mut fence = Instruction::new(llvm::Fence::def(), loc, &[], None);
                return self.orderings(&mut fence.state, &["ordering"]).map(|()| fence);
            }
            "va_arg" => {
                let list = self.typed_operand()?;
                self.expect(",")?;
                return Ok(Instruction::new(llvm::VaArg::def(), loc, &[list], Some(self.value_type()?)));
            }
            _ => return self.alloca(loc),
        };
        let state = &mut instruction.state;
        self.orderings(state, orderings)?;
        let alignment = if self.eat_operand_comma() {
            self.expect("align")?;
            self.alignment()?
        } else if orderings.is_empty() {
            self.layout.abi_alignment(ctx, accessed) as i64
        } else {
            self.layout.store_size(ctx, accessed) as i64
        };
        state.set_attr(ctx, "alignment", ctx.int(Type::I64, alignment));
        for (name, _) in [("weak", is_weak), ("volatile_", is_volatile)].into_iter().filter(|flag| flag.1) {
            state.set_attr(ctx, name, Attr::UNIT);
        }
        Ok(instruction)
    }

    /// Reads a scope and an ordering for each of the attributes `names`, if there are any.
    fn orderings(&mut self, state: &mut OpState, names: &[&str]) -> Result<()> {
        let ctx = self.ctx;
        if !names.is_empty()
            && let Some(scope) = self.after("syncscope", |this| this.parenthesized(Self::string))?
            && !scope.as_bytes(ctx).is_empty()
        {
            state.set_attr(ctx, "syncscope", scope.into());
        }
        for name in names {
            let ordering = self.expect_with("an ordering, such as 'seq_cst'", AtomicOrdering::from_keyword)?;
            state.set_attr(ctx, name, AtomicOrdering::encode(ctx, ordering));
        }
        Ok(())
    }

    fn alloca(&mut self, loc: Loc) -> Result<Instruction> {
        let (ctx, is_inalloca, element) = (self.ctx, self.eat("inalloca"), self.value_type()?);
        let (mut count, mut alignment, mut space) = (None, None, self.alloca_space);
        while self.eat_operand_comma() {
            if self.eat("align") {
                alignment = Some(self.alignment()?);
            } else if let Some(written) = self.address_space()? {
                space = written;
            } else {
                count = Some(self.typed_operand()?);
            }
        }
        let count = count.unwrap_or_else(|| Operand::Constant(self.constants.add(Constant::small(ctx, Type::I32, 1))));
        let alignment = alignment.unwrap_or_else(|| self.layout.preferred_alignment(ctx, element) as i64);
        let mut alloca =
            Instruction::new(llvm::Alloca::def(), loc, &[count], Some(llvm::PointerType::in_space(ctx, space)));
        alloca.state.set_attr(ctx, "elem_type", ctx.type_attr(element));
        alloca.state.set_attr(ctx, "alignment", ctx.int(Type::I64, alignment));
        if is_inalloca {
            alloca.state.set_attr(ctx, "inalloca", Attr::UNIT);
        }
        Ok(alloca)
    }
}

fn atomic_operation(keyword: &str) -> Option<AtomicBinOp> {
    match keyword {
        "and" => Some(AtomicBinOp::And),
        "or" => Some(AtomicBinOp::Or),
        "xor" => Some(AtomicBinOp::Xor),
        _ => AtomicBinOp::from_keyword(keyword),
    }
}
