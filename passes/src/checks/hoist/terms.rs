//! The integers in a loop, as polynomials in variables whose ranges are known.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::affine::Application;
use terrace_dialects::arith;
use terrace_dialects::mixed::Extent;
use terrace_dialects::scf::{self, Axis};
use terrace_ir::affine::{AffineExpr, AffineOp};
use terrace_ir::interfaces::is_speculatable;
use terrace_ir::{Builder, Op, Type, Value};

use super::polynomial::Polynomial;
use crate::Values;

/// How far a chain of ops is followed.
const DEEPEST: usize = 48;

/// What is known of a variable, in terms of earlier ones. A premise is a polynomial that must not be negative.
#[derive(Clone)]
pub(super) enum Variable {
    /// It is defined before the loop.
    Fixed(Value),
    Unknown,
    Between {
        low: Polynomial,
        high: Polynomial,
        premises: Vec<Polynomial>,
    },
    Least(Vec<Polynomial>),
    Greatest(Vec<Polynomial>),
    Choice {
        condition: Value,
        then: Polynomial,
        otherwise: Polynomial,
    },
    /// Rounded down. The dividend must not be negative.
    Quotient {
        dividend: Polynomial,
        divisor: i64,
    },
}

pub(super) struct Terms {
    pub nest: Op,
    pub variables: Vec<Variable>,
    /// Each equals its value but for wrapping.
    polynomials: FxHashMap<Value, Polynomial>,
    varying: FxHashSet<Value>,
    depth: usize,
}

impl Terms {
    pub fn new(nest: Op) -> Self {
        Self { nest, variables: Vec::new(), polynomials: FxHashMap::default(), varying: FxHashSet::default(), depth: 0 }
    }

    fn add(&mut self, variable: Variable) -> Polynomial {
        self.variables.push(variable);
        Polynomial::variable(self.variables.len() - 1)
    }

    fn between(&mut self, low: Polynomial, high: Polynomial, premises: Vec<Polynomial>) -> Polynomial {
        self.add(Variable::Between { low, high, premises })
    }

    fn deeper<R>(&mut self, work: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        self.depth += 1;
        let result = if self.depth < DEEPEST { work(self) } else { None };
        self.depth -= 1;
        result
    }

    /// Whether the value is defined before the loop, after moving there what can be.
    pub fn is_fixed(&mut self, b: &mut Builder<'_>, value: Value) -> bool {
        if !b.is_defined_inside(value, self.nest) {
            return true;
        }
        if !self.varying.insert(value) {
            return false;
        }
        let op = b.defining_op(value).filter(|&op| b.regions(op).is_empty() && is_speculatable(b.ctx, b, op));
        let moved = self.deeper(|terms| {
            let (op, point) = (op?, b.point);
            Values::from_slice(b.operands(op)).into_iter().all(|operand| terms.is_fixed(b, operand)).then(|| {
                b.detach(op);
                b.insert(op, point);
            })
        });
        moved.is_some()
    }

    /// A polynomial that equals the value as a signed number. Sums of 64 bits are taken not to wrap.
    pub fn exact(&mut self, b: &mut Builder<'_>, value: Value) -> Option<Polynomial> {
        let (width, polynomial) = (width(b, value)?, self.wrapping(b, value));
        if width == 64 || polynomial.as_constant().is_some_and(|constant| constant.unsigned_abs() < 1 << (width - 1)) {
            return Some(polynomial);
        }
        let half = 1 << (width - 1);
        let premises = vec![polynomial.offset(half)?, Polynomial::from(half - 1).minus(&polynomial)?];
        Some(self.between(polynomial.clone(), polynomial, premises))
    }

    fn wrapping(&mut self, b: &mut Builder<'_>, value: Value) -> Polynomial {
        if let Some(known) = self.polynomials.get(&value) {
            return known.clone();
        }
        let polynomial = match b.constant_int(b.ctx, value) {
            Some(constant) => constant.into(),
            None if self.is_fixed(b, value) => self.add(Variable::Fixed(value)),
            None => self.deeper(|terms| terms.define(b, value)).unwrap_or_else(|| self.add(Variable::Unknown)),
        };
        self.polynomials.insert(value, polynomial.clone());
        polynomial
    }

    fn define(&mut self, b: &mut Builder<'_>, value: Value) -> Option<Polynomial> {
        let Some(op) = b.defining_op(value) else { return self.counter(b, value) };
        let (ctx, name, operands) = (b.ctx, b.def(op).name, Values::from_slice(b.operands(op)));
        let constant = operands.get(1).and_then(|&operand| b.constant_int(ctx, operand));
        let power = constant.filter(|bits| (0..62).contains(bits)).map(|bits| 1 << bits);
        Some(match name {
            "arith.addi" | "index.add" => self.wrapping(b, operands[0]).plus(&self.wrapping(b, operands[1]))?,
            "arith.subi" | "index.sub" => self.wrapping(b, operands[0]).minus(&self.wrapping(b, operands[1]))?,
            "arith.muli" | "index.mul" => self.wrapping(b, operands[0]).times(&self.wrapping(b, operands[1]))?,
            "arith.shli" => self.wrapping(b, operands[0]).times(&power?.into())?,
            "arith.index_cast" | "arith.extsi" | "arith.trunci" | "index.casts" => self.exact(b, operands[0])?,
            "arith.index_castui" | "arith.extui" | "index.castu" => match width(b, operands[0])? {
                bits @ ..=16 => self.between(0.into(), ((1 << bits) - 1).into(), Vec::new()),
                _ => {
                    let source = self.exact(b, operands[0])?;
                    self.between(source.clone(), source.clone(), vec![source])
                }
            },
            "arith.andi" => self.between(0.into(), constant.filter(|&mask| mask >= 0)?.into(), Vec::new()),
            "arith.remui" | "arith.remsi" | "index.remu" | "index.rems" => {
                let high = self.exact(b, operands[1])?.offset(-1)?;
                let is_signed = matches!(name, "arith.remsi" | "index.rems");
                let dividend = if is_signed { Some(self.exact(b, operands[0])?) } else { None };
                self.between(0.into(), high.clone(), dividend.into_iter().chain([high]).collect())
            }
            "arith.divui" | "arith.divsi" | "arith.floordivsi" | "arith.shrui" | "arith.shrsi" => {
                let divisor = if name.starts_with("arith.shr") { power } else { constant.filter(|&x| x > 0) }?;
                let dividend = self.exact(b, operands[0])?;
                self.add(Variable::Quotient { dividend, divisor })
            }
            "arith.minsi" | "arith.maxsi" | "index.mins" | "index.maxs" => {
                let both = vec![self.exact(b, operands[0])?, self.exact(b, operands[1])?];
                self.add(if name.contains("min") { Variable::Least(both) } else { Variable::Greatest(both) })
            }
            "arith.select" => {
                let (then, otherwise) = (self.exact(b, operands[1])?, self.exact(b, operands[2])?);
                self.add(Variable::Choice { condition: operands[0], then, otherwise })
            }
            "affine.apply" | "affine.min" | "affine.max" => {
                let inputs = Application::of(ctx, b, op);
                let all = inputs.results.iter().map(|result| self.affine(b, result, &inputs));
                match (name, all.collect::<Option<Vec<_>>>()?) {
                    (_, mut all) if all.len() == 1 => all.pop()?,
                    ("affine.min", all) => self.add(Variable::Least(all)),
                    (_, all) => self.add(Variable::Greatest(all)),
                }
            }
            _ => return None,
        })
    }

    fn affine(&mut self, b: &mut Builder<'_>, expr: &AffineExpr, inputs: &Application) -> Option<Polynomial> {
        let Some((op, lhs, rhs)) = expr.as_binary() else {
            return expr.as_constant().map(Polynomial::from).or_else(|| self.exact(b, inputs.operand_of(expr)?));
        };
        let (lhs, rhs) = (self.affine(b, lhs, inputs)?, self.affine(b, rhs, inputs)?);
        let divisor = rhs.as_constant().filter(|&divisor| divisor > 0);
        Some(match op {
            AffineOp::Add => lhs.plus(&rhs)?,
            AffineOp::Mul => lhs.times(&rhs)?,
            AffineOp::Mod => self.between(0.into(), (divisor? - 1).into(), Vec::new()),
            AffineOp::FloorDiv => self.add(Variable::Quotient { dividend: lhs, divisor: divisor? }),
            AffineOp::CeilDiv => {
                self.add(Variable::Quotient { dividend: lhs.offset(divisor? - 1)?, divisor: divisor? })
            }
        })
    }

    /// None if the block argument is not a loop's induction variable.
    fn counter(&mut self, b: &mut Builder<'_>, value: Value) -> Option<Polynomial> {
        let (ctx, op, position) = (b.ctx, b.block_op(b.defining_block(value)?)?, b.argument_index(value)?);
        let axes = if let Some(op) = b.cast::<scf::For>(op).filter(|op| !op.is_unsigned(ctx, b)) {
            vec![Axis { lower: op.lower(b).into(), upper: op.upper(b).into(), step: op.step(b).into() }]
        } else if let Some(op) = b.cast::<scf::Parallel>(op) {
            op.axes(b)
        } else {
            b.cast::<scf::Forall>(op)?.axes(ctx, b)
        };
        let Axis { lower, upper, step } = axes.get(position)?.folded(ctx, b);
        let mut bound = |b: &mut Builder<'_>, bound| match bound {
            Extent::Constant(constant) => Some(constant.into()),
            Extent::Value(value) => self.exact(b, value),
        };
        let (low, mut high) = (bound(b, lower)?, bound(b, upper)?.offset(-1)?);
        // The last iteration may be short of the bound, which matters to a vector that starts there.
        if let Extent::Constant(step @ 2..) = step {
            if let Some(length) = high.minus(&low)?.as_constant() {
                high = low.offset(length - length.rem_euclid(step))?;
            } else if b.type_of(value) == Type::INDEX
                && [lower, upper].iter().all(|bound| bound.as_value().is_none_or(|bound| self.is_fixed(b, bound)))
            {
                let [lower, upper, step, one] = [lower, upper, step.into(), 1.into()].map(|x: Extent| x.into_value(b));
                let end = arith::SubI::emit(b, upper, one);
                let length = arith::SubI::emit(b, end, lower);
                let excess = arith::RemUI::emit(b, length, step);
                let last = arith::SubI::emit(b, end, excess);
                high = self.add(Variable::Fixed(last));
            }
        }
        Some(self.between(low, high, Vec::new()))
    }
}

/// None unless the value is an integer of 2 to 64 bits.
fn width(b: &Builder<'_>, value: Value) -> Option<u32> {
    let ty = b.type_of(value);
    if ty == Type::INDEX { Some(64) } else { ty.int_width(b.ctx).filter(|width| (2..=64).contains(width)) }
}
