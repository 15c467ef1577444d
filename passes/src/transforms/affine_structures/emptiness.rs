//! Proving that an integer set has no points.

use terrace_ir::affine::{AffineExpr, AffineOp, IntegerSet};

use crate::analysis::constraints::{Constraints, Row, is_contradictory};

#[derive(Default)]
struct System {
    dims: usize,
    inputs: usize,
    /// The dividend and the divisor of each variable after the inputs.
    quotients: Vec<(Row, i64)>,
    rows: Constraints,
}

impl System {
    /// None for what is not linear.
    fn flatten(&mut self, expr: &AffineExpr) -> Option<Row> {
        let (op, lhs, rhs) = match *expr {
            AffineExpr::Dim(index) => return Some(Row::variable(index as usize)),
            AffineExpr::Symbol(index) => return Some(Row::variable(self.dims + index as usize)),
            AffineExpr::Constant(constant) => return Row::default().plus(constant),
            _ => expr.as_binary()?,
        };
        let lhs = self.flatten(lhs)?;
        match (op, rhs.as_constant()) {
            (AffineOp::Add, _) => lhs.combine(1, &self.flatten(rhs)?, 1),
            (AffineOp::Mul, Some(factor)) => lhs.times(factor),
            (AffineOp::FloorDiv, Some(divisor @ 1..)) => self.quotient(lhs, divisor),
            (AffineOp::CeilDiv, Some(divisor @ 1..)) => self.quotient(lhs.plus(divisor - 1)?, divisor),
            (AffineOp::Mod, Some(divisor @ 1..)) => lhs.combine(1, &self.quotient(lhs.clone(), divisor)?, -divisor),
            _ => None,
        }
    }

    fn quotient(&mut self, dividend: Row, divisor: i64) -> Option<Row> {
        let key = (dividend, divisor);
        let known = self.quotients.iter().position(|other| *other == key);
        let quotient = Row::variable(self.inputs + known.unwrap_or(self.quotients.len()));
        if known.is_none() {
            let remainder = key.0.combine(1, &quotient, -divisor)?;
            let room = remainder.times(-1)?.plus(divisor - 1)?;
            self.rows.extend([(remainder, false), (room, false)]);
            self.quotients.push(key);
        }
        Some(quotient)
    }
}

/// False also where it cannot be told.
pub(super) fn is_empty(set: &IntegerSet) -> bool {
    let dims = set.dims as usize;
    let mut system = System { dims, inputs: dims + set.symbols as usize, ..System::default() };
    for constraint in &set.constraints {
        let row = system.flatten(&constraint.expr);
        system.rows.extend(row.map(|row| (row, constraint.is_equality)));
    }
    is_contradictory(system.rows)
}
