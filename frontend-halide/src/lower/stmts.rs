//! Statements.

use terrace_dialects::{affine, arith, scf};
use terrace_ir::{self as ir, Result};

use super::{Linear, Lowering, Meaning, Number};
use crate::tree::{Node, Stmt, StmtKind, walk};

impl<'m> Lowering<'m, '_, '_> {
    pub fn stmts(&mut self, stmts: &'m [Stmt]) -> Result<()> {
        self.scoped(|this| {
            let mut allocations = Vec::new();
            for stmt in stmts {
                this.at(stmt.loc, |this| this.stmt(&stmt.kind))?;
                if let StmtKind::Allocate { name, .. } = &stmt.kind {
                    allocations.push(this.look_up(name)?);
                }
            }
            for allocation in allocations {
                if let Meaning::Storage(storage) = allocation {
                    this.split_into_slots(&storage);
                }
            }
            Ok(())
        })
    }

    fn stmt(&mut self, kind: &'m StmtKind) -> Result<()> {
        match kind {
            StmtKind::Let { name, value } => self.expr(value).map(|value| self.define(name, value)),
            StmtKind::Assert { condition, error } => self.assert(condition, error),
            StmtKind::For { style, name, min, extent, body } => {
                let (min, extent) = (self.index(min)?, self.index(extent)?);
                let body = |this: &mut Self, counter| {
                    this.define(name, Meaning::Index(counter));
                    this.stmts(body)
                };
                match &**style {
                    "parallel" => self.parallel_loop(&min, &extent, body),
                    _ => self.serial_loop(&min, &extent, body),
                }
            }
            StmtKind::If { condition, then, otherwise } => {
                let condition = self.condition(condition, Some(1))?;
                match condition.known(self.b) {
                    Some(0) => self.stmts(otherwise),
                    Some(_) => self.stmts(then),
                    None => {
                        let op = self.when(condition, |this| this.stmts(then))?;
                        if otherwise.is_empty() {
                            return Ok(());
                        }
                        self.fill(op.else_region(self.b), |this| this.stmts(otherwise))
                    }
                }
            }
            StmtKind::Store { buffer, index, value, predicate } => self.store(buffer, index, value, predicate.as_ref()),
            StmtKind::Allocate { name, element, size, condition, custom } => {
                let meaning = match custom.as_ref().map(|custom| custom.as_call()) {
                    None => Meaning::Storage(self.allocate(*element, size.as_ref(), condition.as_ref())?),
                    Some(Some(("halide_mutex_array_create", _))) => Meaning::Opaque,
                    Some(_) => return Err(self.error("Terrace does not support this custom allocation")),
                };
                self.define(name, meaning);
                Ok(())
            }
            // A pass frees each buffer after its last use.
            StmtKind::Free { .. } => Ok(()),
            StmtKind::Produce { body, .. } | StmtKind::Consume { body, .. } => self.stmts(body),
            StmtKind::Atomic { body, .. } => {
                let outer = self.atomic.len();
                walk(body, &mut |node| {
                    if let Node::Stmt(Stmt { kind: StmtKind::Store { buffer, .. }, .. }) = node {
                        self.atomic.push(buffer);
                    }
                });
                self.stmts(body).map(|()| self.atomic.truncate(outer))
            }
            StmtKind::Evaluate(expr) => self.expr(expr).map(drop),
        }
    }

    pub(super) fn when(&mut self, condition: Number, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<scf::If> {
        let op = scf::If::build(self.b, &[], condition.value);
        self.fill(op.then_region(self.b), then).map(|()| op)
    }

    fn fill(&mut self, branch: ir::Region, lower: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let loc = self.b.loc;
        let block = self.b.append_block(branch, &[], loc);
        self.inside(block, |this| lower(this).map(|()| _ = scf::Yield::build(this.b, &[])))
    }

    fn serial_loop(
        &mut self,
        min: &Linear,
        extent: &Linear,
        body: impl FnOnce(&mut Self, Linear) -> Result<()>,
    ) -> Result<()> {
        let (b, end) = (&mut *self.b, min.plus(extent));
        let bounds = min.as_affine(b).zip(end.as_affine(b));
        let region = match &bounds {
            Some((lower, upper)) => affine::For::build(b, &[], &lower.1, &upper.1, &[], &lower.0, &upper.0, 1).body(b),
            None => {
                let (lower, upper, step) = (min.value(b), end.value(b), arith::Constant::index(b, 1));
                scf::For::build(b, &[], lower, upper, step, &[]).body(b)
            }
        };
        let loc = b.loc;
        let block = b.append_block(region, &[ir::Type::INDEX], loc);
        let counter = b.arguments(block)[0];
        self.inside(block, |this| {
            body(this, counter.into())?;
            match bounds {
                Some(_) => _ = affine::Yield::build(this.b, &[]),
                None => _ = scf::Yield::build(this.b, &[]),
            }
            Ok(())
        })
    }
}
