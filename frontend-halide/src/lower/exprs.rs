//! Expressions.

use terrace_dialects::arith;
use terrace_ir::{self as ir, Result};

use super::linear::hoisted;
use super::vectors::repeated;
use super::{Linear, Lowering, Meaning, Number, Ramp};
use crate::tree::{BinaryOp, Expr, ExprKind};
use crate::{Kind, Type};

impl<'m> Lowering<'m, '_, '_> {
    pub(super) fn expr(&mut self, expr: &'m Expr) -> Result<Meaning> {
        self.at(expr.loc, |this| this.expr_kind(&expr.kind))
    }

    pub(super) fn number(&mut self, expr: &'m Expr) -> Result<Number> {
        self.at(expr.loc, |this| this.expr_kind(&expr.kind).and_then(|meaning| this.as_number(meaning)))
    }

    pub(super) fn index(&mut self, expr: &'m Expr) -> Result<Linear> {
        self.at(expr.loc, |this| this.expr_kind(&expr.kind).and_then(|meaning| this.as_index(meaning)))
    }

    /// A boolean of one lane or of `lanes`.
    pub(super) fn condition(&mut self, expr: &'m Expr, lanes: Option<u32>) -> Result<Number> {
        let condition = self.number(expr)?;
        let lanes = lanes.filter(|_| condition.ty.lanes > 1).unwrap_or(condition.ty.lanes);
        self.at(expr.loc, |this| this.expect(condition, Type::BOOL.with_lanes(lanes)))
    }

    pub(super) fn expect(&self, number: Number, ty: Type) -> Result<Number> {
        match number.ty == ty {
            true => Ok(number),
            false => Err(self.error(format!("expected a value of the type '{ty}', but found '{}'", number.ty))),
        }
    }

    pub(super) fn as_index(&mut self, meaning: Meaning) -> Result<Linear> {
        if let Meaning::Index(index) = meaning {
            return Ok(index);
        }
        let number = self.as_number(meaning)?;
        Ok(Linear::of(self.expect(number, Type::I32)?, self.b))
    }

    pub(super) fn as_number(&mut self, meaning: Meaning) -> Result<Number> {
        let b = &mut *self.b;
        Ok(match meaning {
            Meaning::Number(number) => number,
            Meaning::Index(index) => index.number(Type::I32, b),
            Meaning::Half(value, lanes) => Number::float(self.half.with_lanes(lanes), value, b),
            Meaning::Ramps(ramps) => {
                let part = |ramp: &Ramp| match (ramp.base.number(Type::I32, b), ramp.stride.known()) {
                    (base, Some(0)) => base.broadcast(ramp.lanes, b),
                    (base, _) => base.ramp(ramp.stride.number(Type::I32, b), ramp.lanes, b),
                };
                Number::concat(&Vec::from_iter(ramps.iter().map(part)), b)
            }
            Meaning::Storage(storage) => self.address(storage.pointer),
            Meaning::Buffer(buffer) => self.address(buffer.pointer()),
            Meaning::Struct(_) | Meaning::Opaque => return Err(self.error("expected a number, but found a pointer")),
        })
    }

    /// As [`Self::as_number`], for a value that is to meet one of the type `other`.
    pub(super) fn as_number_beside(&mut self, meaning: Meaning, other: Type) -> Result<Number> {
        match meaning {
            Meaning::Half(value, lanes) if other.is_float() && other.bits == 16 => {
                Ok(Number::float(other.with_lanes(lanes), value, self.b))
            }
            _ => self.as_number(meaning),
        }
    }

    /// Two values of one type.
    fn as_pair(&mut self, x: Meaning, y: Meaning) -> Result<(Number, Number)> {
        if let (Meaning::Half(..), Meaning::Number(_)) = (&x, &y) {
            return self.as_pair(y, x).map(|(y, x)| (x, y));
        }
        let x = self.as_number(x)?;
        let y = self.as_number_beside(y, x.ty)?;
        Ok((x, self.expect(y, x.ty)?))
    }

    fn expr_kind(&mut self, kind: &'m ExprKind) -> Result<Meaning> {
        Ok(match kind {
            &ExprKind::Int(Type::I32, value) => Meaning::Index((value as i64).into()),
            &ExprKind::Int(ty, value) => Meaning::Number(Number::int(ty, value, self.b)),
            &ExprKind::Float(ty, value) => self.float_literal(ty, value),
            ExprKind::String(_) => Meaning::Opaque,
            ExprKind::Variable { name, .. } => self.look_up(name)?,
            ExprKind::Cast(ty, value) => {
                let value = self.expr(value)?;
                self.cast(value, *ty)?
            }
            ExprKind::Reinterpret(ty, value) => Meaning::Number(self.number(value)?.reinterpret(*ty, self.b)?),
            ExprKind::Binary(op, sides) => {
                self.check_for_lost_operand(*op, &sides[1]);
                let (x, y) = (self.expr(&sides[0])?, self.expr(&sides[1])?);
                self.binary(*op, x, y)?
            }
            ExprKind::Not(value) => {
                let mask = self.condition(value, None)?;
                let opposite = mask.not(self.b);
                self.with_interior(opposite, self.interior_of_not(mask))
            }
            ExprKind::Select(parts) => {
                let condition = self.condition(&parts[0], None)?;
                let (then, otherwise) = (self.expr(&parts[1])?, self.expr(&parts[2])?);
                self.select(condition, then, otherwise)?
            }
            ExprKind::Load { buffer, index, predicate } => {
                Meaning::Number(self.load(buffer, index, predicate.as_deref())?)
            }
            ExprKind::Ramp { base, stride, lanes } => {
                let (base, stride) = (self.expr(base)?, self.expr(stride)?);
                self.ramp(base, stride, *lanes)?
            }
            ExprKind::Broadcast { value, lanes } => match self.expr(value)? {
                Meaning::Index(base) => Meaning::Ramps(vec![Ramp { base, stride: 0.into(), lanes: *lanes }]),
                Meaning::Number(number) if number.ty == Type::I32 => {
                    Meaning::Ramps(vec![Ramp { base: Linear::of(number, self.b), stride: 0.into(), lanes: *lanes }])
                }
                Meaning::Half(value, 1) => Meaning::Half(value, *lanes),
                value @ (Meaning::Struct(_) | Meaning::Opaque) => value,
                value => {
                    let number = self.as_number(value)?;
                    repeated(number.ty, *lanes, self.b)?;
                    Meaning::Number(number.broadcast(*lanes, self.b))
                }
            },
            ExprKind::Let { name, value, body } => self.scoped(|this| {
                let value = this.expr(value)?;
                this.define(name, value);
                this.expr(body)
            })?,
            ExprKind::Call { name, ty, arguments } => self.call(name, *ty, arguments)?,
        })
    }

    fn cast(&mut self, value: Meaning, to: Type) -> Result<Meaning> {
        Ok(match value {
            _ if to.kind == Kind::Handle => value,
            Meaning::Index(_) if to == Type::I32 => value,
            // A memref's size may be too large for an `int32`, and Halide's checks look at it as an `int64`.
            Meaning::Index(index) if to == Type::I64 && !index.may_wrap() => Meaning::Number(index.number(to, self.b)),
            _ => {
                let number = self.as_number(value)?;
                Meaning::Number(self.expect(number, number.ty.with_lanes(to.lanes))?.cast(to, self.b))
            }
        })
    }

    fn ramp(&mut self, base: Meaning, stride: Meaning, lanes: u32) -> Result<Meaning> {
        let is_coordinate = |meaning: &Meaning| match meaning {
            Meaning::Number(number) => number.ty == Type::I32,
            _ => matches!(meaning, Meaning::Index(_)),
        };
        if is_coordinate(&base) {
            return Ok(Meaning::Ramps(vec![Ramp {
                base: self.as_index(base)?,
                stride: self.as_index(stride)?,
                lanes,
            }]));
        }
        let (base, stride) = self.as_pair(base, stride)?;
        repeated(base.ty, lanes, self.b)?;
        Ok(Meaning::Number(base.ramp(stride, lanes, self.b)))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, x: Meaning, y: Meaning) -> Result<Meaning> {
        use BinaryOp::*;
        let b = &mut *self.b;
        match (op, &x, &y) {
            (Add | Sub | Mul, Meaning::Index(x), Meaning::Index(y)) => return Ok(Meaning::Index(x.binary(op, y, b))),
            (_, Meaning::Index(x), Meaning::Index(y)) if !x.may_wrap() && !y.may_wrap() => match op {
                Eq | Ne | Lt | Le | Gt | Ge => return Ok(Meaning::Number(x.compare(op, y, b))),
                Div | Mod | Min | Max => return Ok(Meaning::Index(x.binary(op, y, b))),
                _ => {}
            },
            (_, Meaning::Ramps(x), Meaning::Ramps(y))
                if let ([x], [y]) = (&x[..], &y[..])
                    && let Some(ramp) = x.binary(op, y, b) =>
            {
                return Ok(Meaning::Ramps(vec![ramp]));
            }
            _ => {}
        }
        let interior = self.interior_of_binary(op, &x, &y);
        let (x, y) = self.as_pair(x, y)?;
        if matches!(op, And | Or) {
            self.expect(x, Type::BOOL.with_lanes(x.ty.lanes))?;
        }
        let result = x.binary(op, y, self.b);
        Ok(self.with_interior(result, interior))
    }

    pub(super) fn select(&mut self, condition: Number, then: Meaning, otherwise: Meaning) -> Result<Meaning> {
        let b = &mut *self.b;
        match (condition.known(b), &then, &otherwise) {
            (Some(0), ..) => return Ok(otherwise),
            (Some(_), ..) => return Ok(then),
            // A comparison of coordinates gives a coordinate; one of pixels is better left narrow.
            (None, Meaning::Index(x), Meaning::Index(y))
                if !x.may_wrap()
                    && !y.may_wrap()
                    && b.defined_by::<arith::CmpI>(condition.value)
                        .is_some_and(|op| b.type_of(op.lhs(b)) == ir::Type::INDEX) =>
            {
                let (test, x, y) = (condition.value, x.value(b), y.value(b));
                return Ok(Meaning::Index(hoisted(&[test, x, y], b, |b| arith::Select::emit(b, test, x, y)).into()));
            }
            _ => {}
        }
        let interior = self.interior_of_select(condition, &then, &otherwise);
        let (then, otherwise) = self.as_pair(then, otherwise)?;
        if condition.ty.lanes > 1 {
            self.expect(condition, Type::BOOL.with_lanes(then.ty.lanes))?;
        }
        let result = condition.select(then, otherwise, self.b);
        Ok(self.with_interior(result, interior))
    }
}
