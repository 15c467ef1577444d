//! What the file loses of float literals: all but six decimals, and which kind of 16 bits they are.

use terrace_ir::{Diagnostic, Float};

use super::{Lowering, Meaning, Number};
use crate::tree::{BinaryOp, Expr, ExprKind, Module, Node, walk};
use crate::{Kind, Type};

const HELP: &str = "Halide prints six decimals. If the constant has more, pass it as a parameter";

/// `bfloat16` if the file has any.
pub(super) fn usual_half(module: &Module) -> Type {
    let mut kind = Kind::Float;
    for function in &module.functions {
        walk(&function.body, &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Cast(ty, _), .. }) if ty.kind == Kind::BFloat => kind = ty.kind,
            _ => {}
        });
    }
    Type::scalar(kind, 16)
}

/// Whether other values of the type print the same, and the digits do not look like all there were.
fn may_be_rounded(ty: Type, value: f64) -> bool {
    let Some(kind) = ty.float_kind().filter(|_| value.is_finite()) else { return false };
    let (text, bits) = (format!("{:.6}", value.abs()), Float::from_f64(kind, value.abs()).bits());
    let prints_the_same = |bits| format!("{:.6}", Float::from_bits(kind, bits).to_f64()) == text;
    let looks_whole = text.ends_with("00") || (value * 64.0).fract() == 0.0;
    !looks_whole && [bits.saturating_sub(1), bits + 1].into_iter().any(prints_the_same)
}

fn is_zero(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Broadcast { value, .. } => is_zero(value),
        kind => matches!(*kind, ExprKind::Float(_, 0.0)),
    }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn float_literal(&mut self, ty: Type, value: f64) -> Meaning {
        if may_be_rounded(ty, value) {
            self.warn_of(value);
        }
        if ty.bits == 16 { Meaning::Half(value, 1) } else { Meaning::Number(Number::float(ty, value, self.b)) }
    }

    /// Halide simplifies these operations with a true zero away, so the literal was only tiny.
    pub(super) fn check_for_lost_operand(&mut self, op: BinaryOp, rhs: &Expr) {
        if matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div) && is_zero(rhs) {
            let outer = std::mem::replace(&mut self.b.loc, rhs.loc);
            self.warn_of(0.0);
            self.b.loc = outer;
        }
    }

    fn warn_of(&mut self, value: f64) {
        if !self.rounded.contains(&value) {
            self.rounded.push(value);
            let message = format!("the literal {value:.6} may have been rounded");
            self.warnings.push(Diagnostic::warning(self.b.loc, message).with_help(HELP));
        }
    }
}
