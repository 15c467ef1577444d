//! What a function says about its source's variables and labels: debug records, or the calls that they replaced.

use terrace_dialect_llvm::{self as llvm, intr};
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::super::constants::Form;
use super::super::metadata::Field;
use super::{Instruction, Operand};

impl<'c> Importer<'c> {
    /// Reads `#dbg_kind(...)`, whose last field is its location.
    pub(super) fn debug_record(&mut self) -> Result<Option<Instruction>> {
        let keyword = self.advance();
        let Some(kind) = keyword.bare().strip_prefix("dbg_") else {
            return Err(self.error_at(keyword.start, format!("expected an instruction, but found '{}'", keyword.text)));
        };
        let fields = self.list("(", ")", Self::field)?;
        let loc = fields.last().and_then(|&last| self.location(last)).map_or(self.loc(keyword.start), Loc::from_attr);
        Ok(self.debug_instruction(kind, &fields, loc))
    }

    /// None where the dialect cannot say it, as for a variable that has no value or is computed from several.
    pub(super) fn debug_instruction(&mut self, kind: &str, fields: &[Field<'c>], loc: Loc) -> Option<Instruction> {
        let ctx = self.ctx;
        let def = match kind {
            "declare" => intr::DbgDeclare::def(),
            "value" | "assign" => intr::DbgValue::def(),
            "label" => {
                let label = llvm::DiLabel::cast(ctx, self.debug_node(*fields.first()?)?)?;
                return Some(Instruction::new(intr::DbgLabel::def(), loc, &[], None).with(ctx, "label", label.0));
            }
            _ => return None,
        };
        let &[Field::Value(value), variable, expression, ..] = fields else { return None };
        if matches!(value, Operand::Constant(id) if matches!(self.constants[id].form, Form::Undef | Form::Poison)) {
            return None;
        }
        let variable = llvm::DiLocalVariable::cast(ctx, self.debug_node(variable)?)?;
        let expression = llvm::DiExpression::cast(ctx, self.debug_node(expression)?)?;
        let instruction = Instruction::new(def, loc, &[value], None);
        Some(instruction.with(ctx, "varInfo", variable.0).with(ctx, "locationExpr", expression.0))
    }
}

impl Instruction {
    fn with(mut self, ctx: &Context, name: &str, value: Attr) -> Self {
        self.state.set_attr(ctx, name, value);
        self
    }

    /// Whether it describes a variable. Its operand need not dominate it, so its op goes where that is defined.
    pub(super) fn describes_variable(&self) -> bool {
        self.state.def == intr::DbgValue::def() || self.state.def == intr::DbgDeclare::def()
    }
}
