//! Expressions of which only one side may be evaluated.

use terrace_dialects::scf;
use terrace_ir::Result;

use super::{Lowering, Meaning, Number};
use crate::tree::Expr;

impl<'m> Lowering<'m, '_, '_> {
    /// Evaluates only the branch that a scalar condition picks. The second is told the first one's result.
    pub(super) fn branch(
        &mut self,
        condition: Number,
        then: impl FnOnce(&mut Self) -> Result<Number>,
        otherwise: impl FnOnce(&mut Self, Number) -> Result<Number>,
    ) -> Result<Number> {
        // The type is known only afterwards, so the blocks start out in an op without results.
        let (draft, loc) = (scf::If::build(self.b, &[], condition.value), self.b.loc);
        let regions = [draft.then_region(self.b), draft.else_region(self.b)];
        let blocks = regions.map(|region| self.b.append_block(region, &[], loc));
        let first = self.inside(blocks[0], then)?;
        let second = self.inside(blocks[1], |this| otherwise(this, first))?;
        self.expect(second, first.ty)?;
        let op = scf::If::build(self.b, &[first.ty.in_ir(self.b.ctx)], condition.value);
        for (at, result) in [first, second].into_iter().enumerate() {
            self.inside(blocks[at], |this| scf::Yield::build(this.b, &[result.value]));
            let target = self.b.regions(op.0)[at];
            self.b.move_blocks(regions[at], target, None);
        }
        self.b.erase(draft);
        Ok(first.with(self.b.result(op.0, 0)))
    }

    /// Unlike `select`, it must not touch memory for the side that is not taken.
    pub(super) fn if_then_else(
        &mut self,
        test: &'m Expr,
        then: &'m Expr,
        otherwise: Option<&'m Expr>,
    ) -> Result<Meaning> {
        let condition = self.condition(test, self.active.map(|active| active.ty.lanes))?;
        if condition.ty.lanes == 1 {
            let otherwise = |this: &mut Self, first: Number| match otherwise {
                Some(expr) => this.expr(expr).and_then(|meaning| this.as_number_beside(meaning, first.ty)),
                None => Ok(first.like(0, this.b)),
            };
            return self.branch(condition, |this| this.number(then), otherwise).map(Meaning::Number);
        }
        let side = |this: &mut Self, lanes: Number, expr| {
            let lanes = this.active.map_or(lanes, |active| active.and(lanes, this.b));
            let outer = this.active.replace(lanes);
            let value = this.number(expr);
            this.active = outer;
            value
        };
        let (first, opposite) = (side(self, condition, then)?, condition.not(self.b));
        let second = match otherwise {
            Some(expr) => side(self, opposite, expr)?,
            None => first.like(0, self.b),
        };
        self.select(condition, Meaning::Number(first), Meaning::Number(second))
    }
}
