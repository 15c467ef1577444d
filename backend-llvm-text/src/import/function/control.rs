//! Terminators other than `invoke`, and landing pads.

use terrace_dialect_llvm as llvm;
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::Instruction;

impl Importer<'_> {
    pub(super) fn control(&mut self, loc: Loc) -> Result<Instruction> {
        let new = |def, operands: &[_], targets| Instruction { targets, ..Instruction::new(def, loc, operands, None) };
        Ok(match self.advance().text {
            "ret" if self.eat("void") => new(llvm::Return::def(), &[], Vec::new()),
            "ret" => new(llvm::Return::def(), &[self.typed_operand()?], Vec::new()),
            "resume" => new(llvm::Resume::def(), &[self.typed_operand()?], Vec::new()),
            "unreachable" => new(llvm::Unreachable::def(), &[], Vec::new()),
            "br" if self.at("label") => new(llvm::Br::def(), &[], vec![self.target()?]),
            "br" => new(llvm::CondBr::def(), &[self.typed_operand()?], vec![self.next_target()?, self.next_target()?]),
            "indirectbr" => {
                let address = self.typed_operand()?;
                self.expect(",")?;
                new(llvm::IndirectBr::def(), &[address], self.list("[", "]", Self::target)?)
            }
            "switch" => self.switch(loc)?,
            _ => self.landing_pad(loc)?,
        })
    }

    /// Reads `label %name`.
    pub(super) fn target(&mut self) -> Result<usize> {
        self.expect("label")?;
        self.block_reference()
    }

    fn next_target(&mut self) -> Result<usize> {
        self.expect(",")?;
        self.target()
    }

    fn switch(&mut self, loc: Loc) -> Result<Instruction> {
        let (ctx, value) = (self.ctx, self.typed_operand()?);
        let (ty, mut cases) = (self.type_of(value), Vec::new());
        let mut switch = Instruction::new(llvm::Switch::def(), loc, &[value], None);
        switch.targets.push(self.next_target()?);
        self.expect("[")?;
        while !self.eat("]") {
            let (start, case) = (self.token.start, self.typed_constant()?);
            let case = self.constants[case].to_attr(ctx);
            let case = case.filter(|case| case.as_int(ctx).is_some() && case.ty(ctx) == Some(ty));
            let wrong = || self.error_at(start, format!("a case needs an integer of the type '{}'", ty.display(ctx)));
            cases.push(case.ok_or_else(wrong)?);
            switch.targets.push(self.next_target()?);
        }
        if !cases.is_empty() {
            switch.state.set_attr(ctx, "case_values", ctx.dense(ctx.vector_type(&[cases.len() as i64], ty), &cases));
        }
        Ok(switch)
    }

    fn landing_pad(&mut self, loc: Loc) -> Result<Instruction> {
        let mut pad = Instruction::new(llvm::LandingPad::def(), loc, &[], Some(self.value_type()?));
        if self.eat("cleanup") {
            pad.state.set_attr(self.ctx, "cleanup", Attr::UNIT);
        }
        while self.eat("catch") || self.eat("filter") {
            pad.operands.push(self.typed_operand()?);
        }
        Ok(pad)
    }
}
