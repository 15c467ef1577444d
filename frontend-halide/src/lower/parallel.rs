//! Parallel loops, whose bodies Halide has made functions, and atomic updates in them.

use terrace_dialects::arith::{AtomicRMWKind, Constant};
use terrace_dialects::{memref, scf};
use terrace_ir::{self as ir, Block, Diagnostic, InsertPoint, Loc, Result};

use super::memory::Storage;
use super::{Linear, Lowering, Meaning};
use crate::tree::{BinaryOp, Expr, ExprKind};
use crate::{Kind, Type};

/// A body that one thread runs from start to end.
pub(super) struct Task {
    pub block: Block,
    /// An update that no single atomic op can do, which keeps the loop on one thread.
    conflict: Option<Loc>,
}

impl Task {
    pub fn new(block: Block) -> Self {
        Self { block, conflict: None }
    }
}

impl<'m> Lowering<'m, '_, '_> {
    /// Puts the function's body back into its loop.
    pub(super) fn parallel_call(
        &mut self,
        body: &Expr,
        min: &'m Expr,
        extent: &'m Expr,
        closure: &'m Expr,
    ) -> Result<()> {
        let name = body.as_variable().unwrap_or_default().trim_start_matches("::");
        let Some(function) = self.closures.remove(name) else {
            return Err(self.error(format!("the file has no function '{name}' that is this loop's alone")));
        };
        let [(context, _), (counter, _), (members, _)] = &function.arguments[..] else {
            return Err(Diagnostic::error(function.loc, "the body of a parallel loop needs three arguments"));
        };
        let (min, extent, closure) = (self.index(min)?, self.index(extent)?, self.expr(closure)?);
        self.parallel_loop(&min, &extent, |this, value| {
            this.define(context, Meaning::Opaque);
            this.define(counter, Meaning::Index(value));
            this.define(members, closure);
            this.stmts(&function.body)
        })
    }

    pub(super) fn parallel_loop(
        &mut self,
        min: &Linear,
        extent: &Linear,
        body: impl FnOnce(&mut Self, Linear) -> Result<()>,
    ) -> Result<()> {
        let b = &mut *self.b;
        let (lower, upper, step) = (min.value(b), min.plus(extent).value(b), Constant::index(b, 1));
        let (op, loc) = (scf::Parallel::build(b, &[], &[lower], &[upper], &[step], &[]), b.loc);
        let region = op.body(b);
        let block = b.append_block(region, &[ir::Type::INDEX], loc);
        let counter = b.arguments(block)[0];
        self.tasks.push(Task::new(block));
        self.inside(block, |this| body(this, counter.into()))?;

        let b = &mut *self.b;
        let Some(conflict) = self.tasks.pop().and_then(|task| task.conflict) else {
            b.at(InsertPoint::End(block), |b| scf::Reduce::build(b, &[]));
            return Ok(());
        };
        let message = "this update is more than one atomic operation, so its parallel loop runs on one thread";
        self.warnings.push(Diagnostic::warning(conflict, message));
        let serial = scf::For::build(b, &[], lower, upper, step, &[]).body(b);
        b.at(InsertPoint::End(block), |b| scf::Yield::build(b, &[]));
        b.move_blocks(region, serial, None);
        // A serial loop does not give the stack back.
        for slot in Vec::from_iter(b.ops(block).filter(|&inner| b.is::<memref::Alloca>(inner))) {
            b.detach(slot);
            let start = self.tasks.last().map_or(b.point, |task| InsertPoint::start(b, task.block));
            b.insert(slot, start);
        }
        b.erase(op);
        Ok(())
    }

    /// Whether other threads may update the buffer while this statement does.
    fn is_contended(&self, name: &str, storage: &Storage) -> bool {
        self.atomic.contains(&name) && storage.tasks < self.tasks.len()
    }

    /// Notes a load that is not part of an atomic op.
    pub(super) fn note_plain_load(&mut self, name: &str, storage: &Storage) {
        if self.is_contended(name, storage) {
            self.tasks[storage.tasks..].iter_mut().for_each(|task| task.conflict = Some(self.b.loc));
        }
    }

    /// If a store must be atomic and one op can do it: that op, and the value that it combines with the old one.
    pub(super) fn as_atomic(
        &self,
        name: &str,
        storage: &Storage,
        value: &'m Expr,
    ) -> Option<(AtomicRMWKind, &'m Expr)> {
        let ExprKind::Binary(op, sides) = &value.kind else { return None };
        let is_old = |side: &Expr| matches!(&side.kind, ExprKind::Load { buffer, .. } if buffer == name);
        let operand = &sides[1 - sides.iter().position(is_old)?];
        let kind = match (op, storage.element) {
            (_, Type { bits: 1, .. } | Type { kind: Kind::Float | Kind::BFloat, bits: 16, .. }) => return None,
            (BinaryOp::Add, Type { kind: Kind::Float, .. }) => AtomicRMWKind::AddF,
            (BinaryOp::Min, Type { kind: Kind::Float, .. }) => AtomicRMWKind::MinNumF,
            (BinaryOp::Max, Type { kind: Kind::Float, .. }) => AtomicRMWKind::MaxNumF,
            (BinaryOp::Add, _) => AtomicRMWKind::AddI,
            (BinaryOp::Min, Type { kind: Kind::Int, .. }) => AtomicRMWKind::MinS,
            (BinaryOp::Max, Type { kind: Kind::Int, .. }) => AtomicRMWKind::MaxS,
            (BinaryOp::Min, _) => AtomicRMWKind::MinU,
            (BinaryOp::Max, _) => AtomicRMWKind::MaxU,
            _ => return None,
        };
        self.is_contended(name, storage).then_some((kind, operand))
    }
}
