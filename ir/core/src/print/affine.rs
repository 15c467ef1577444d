//! Affine expressions, maps and sets.

use super::Printer;
use crate::affine::{AffineExpr, AffineMap, AffineOp, IntegerSet};

/// Prints a dimension or a symbol.
type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Printer<'a>, &AffineExpr);

fn by_position(p: &mut Printer<'_>, leaf: &AffineExpr) {
    match leaf {
        AffineExpr::Dim(index) => write!(p, "d{index}"),
        AffineExpr::Symbol(index) => write!(p, "s{index}"),
        _ => {}
    }
}

impl<'a> Printer<'a> {
    fn affine_inputs(&mut self, dims: u32, symbols: u32) {
        self.list("(", 0..dims, ")", |p, index| write!(p, "d{index}"));
        if symbols > 0 {
            self.list("[", 0..symbols, "]", |p, index| write!(p, "s{index}"));
        }
    }

    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self, map: &AffineMap) {
        self.affine_inputs(map.dims, map.symbols);
        self.list(" -> (", &map.results, ")", |p, result| p.affine_expr(result, &mut by_position));
    }

    /// `(d0)[s0] : (d0 - s0 >= 0)`.
    pub fn integer_set(&mut self, set: &IntegerSet) {
        self.affine_inputs(set.dims, set.symbols);
        self.list(" : (", &set.constraints, ")", |p, constraint| {
            p.affine_expr(&constraint.expr, &mut by_position);
            p.write(if constraint.is_equality { " == 0" } else { " >= 0" });
        });
    }

    /// An expression whose dimensions and symbols `leaf` prints.
    pub fn affine_expr(&mut self, expr: &AffineExpr, leaf: Leaf<'_, 'a>) {
        let Some((op, lhs, rhs)) = expr.as_binary() else {
            return match expr.as_constant() {
                Some(value) => self.integer(value),
                None => leaf(self, expr),
            };
        };
        let operator = match op {
            AffineOp::Add => return self.affine_sum(lhs, rhs, leaf),
            AffineOp::Mul if rhs.as_constant() == Some(-1) => {
                self.write("-");
                return self.affine_operand(lhs, leaf);
            }
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        self.affine_operand(lhs, leaf);
        self.write(operator);
        self.affine_operand(rhs, leaf);
    }

    fn affine_operand(&mut self, expr: &AffineExpr, leaf: Leaf<'_, 'a>) {
        let (open, close) = if expr.as_binary().is_some() { ("(", ")") } else { ("", "") };
        self.list(open, [expr], close, |p, expr| p.affine_expr(expr, leaf));
    }

    /// A negative term is shown as a subtraction.
    fn affine_sum(&mut self, lhs: &AffineExpr, rhs: &AffineExpr, leaf: Leaf<'_, 'a>) {
        self.affine_expr(lhs, leaf);
        let negated = |value: i64| value.checked_neg().filter(|&negated| negated > 0);
        if let Some(value) = rhs.as_constant().and_then(negated) {
            return write!(self, " - {value}");
        }
        let subtracted = rhs.with_constant(AffineOp::Mul).and_then(|(term, factor)| Some((term, negated(factor)?)));
        self.write(if subtracted.is_some() { " - " } else { " + " });
        match subtracted {
            None => self.affine_expr(rhs, leaf),
            Some((term, 1)) if term.operands_of(AffineOp::Add).is_none() => self.affine_expr(term, leaf),
            Some((term, 1)) => self.affine_operand(term, leaf),
            Some((term, factor)) => {
                self.affine_operand(term, leaf);
                write!(self, " * {factor}");
            }
        }
    }
}
