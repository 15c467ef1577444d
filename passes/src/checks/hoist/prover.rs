//! Finds a test that, made before a loop, shows that a condition holds wherever the loop computes it.
//!
//! A comparison becomes a polynomial that must not be negative. Its variables are replaced by their extremes, the latest
//! first, until only values from before the loop are left.

use rustc_hash::FxHashMap;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::checked::IsLive;
use terrace_dialects::scf;
use terrace_ir::{Attr, Builder, Op, Value};

use super::polynomial::Polynomial;
use super::proof::{Emitter, Proof};
use super::terms::{Terms, Variable};

/// How many steps one condition may take.
const STEPS: usize = 400;

pub(super) struct Prover {
    terms: Terms,
    /// Whether a buffer may be freed while the loop runs.
    frees: bool,
    /// For an address, whether its buffer is live before the loop.
    lives: FxHashMap<Value, Value>,
    steps: usize,
}

impl Prover {
    pub fn new(nest: Op, frees: bool) -> Self {
        Self { terms: Terms::new(nest), frees, lives: FxHashMap::default(), steps: 0 }
    }

    /// The builder is before the loop, and may be left some ops there.
    pub fn prove(&mut self, b: &mut Builder<'_>, condition: Value) -> Proof {
        self.steps = STEPS;
        self.is(b, condition, true)
    }

    pub fn emit(&self, b: &mut Builder<'_>, proof: &Proof) -> Value {
        let value_of = |number| match self.terms.variables[number] {
            Variable::Fixed(value) => value,
            _ => unreachable!("a proof has only values from before the loop"),
        };
        Emitter { value_of: &value_of, built: FxHashMap::default() }.emit(b, proof)
    }

    fn step(&mut self, work: impl FnOnce(&mut Self) -> Option<Proof>) -> Proof {
        let Some(left) = self.steps.checked_sub(1) else { return Proof::False };
        self.steps = left;
        work(self).unwrap_or(Proof::False)
    }

    fn is(&mut self, b: &mut Builder<'_>, condition: Value, wanted: bool) -> Proof {
        if let Some(known) = b.constant(b.ctx, condition).and_then(Attr::as_bool) {
            return if known == wanted { Proof::True } else { Proof::False };
        }
        if self.terms.is_fixed(b, condition) {
            return Proof::Flag(condition, wanted);
        }
        self.step(|prover| prover.follows(b, b.defining_op(condition)?, condition, wanted))
    }

    fn follows(&mut self, b: &mut Builder<'_>, op: Op, condition: Value, wanted: bool) -> Option<Proof> {
        if let Some(comparison) = b.cast::<arith::CmpI>(op) {
            self.comparison(b, comparison, wanted)
        } else if b.is::<arith::AndI>(op) || b.is::<arith::OrI>(op) {
            let (needs_both, second) = (b.is::<arith::AndI>(op) == wanted, b.operand(op, 1));
            let first = self.is(b, b.operand(op, 0), wanted);
            let second = || self.is(b, second, wanted);
            Some(if needs_both { first.and(second) } else { first.or(second) })
        } else if let Some(choice) = b.cast::<scf::If>(op) {
            let position = b.results(op).position(|result| result == condition)?;
            let then = b.constant(b.ctx, scf::yielded(b, choice.then_region(b))[position])?.as_bool()?;
            (then == wanted).then(|| self.is(b, choice.condition(b), true))
        } else {
            let address = b.cast::<IsLive>(op)?.address(b);
            (!self.frees && self.terms.is_fixed(b, address))
                .then(|| Proof::Flag(*self.lives.entry(address).or_insert_with(|| IsLive::emit(b, address)), wanted))
        }
    }

    fn comparison(&mut self, b: &mut Builder<'_>, op: arith::CmpI, wanted: bool) -> Option<Proof> {
        use CmpIPredicate::*;
        let (predicate, lhs, rhs) = (op.predicate(b.ctx, b), op.lhs(b), op.rhs(b));
        let (lhs, rhs) = (self.terms.exact(b, lhs)?, self.terms.exact(b, rhs)?);
        if let Eq | Ne = predicate {
            let (above, below) = (lhs.minus(&rhs)?, rhs.minus(&lhs)?);
            return Some(match (predicate == Eq) == wanted {
                true => self.not_negative(b, Some(above)).and(|| self.not_negative(b, Some(below))),
                false => self.not_negative(b, above.offset(-1)).or(|| self.not_negative(b, below.offset(-1))),
            });
        }
        let is_less = matches!(predicate, Slt | Sle | Ult | Ule) == wanted;
        let is_strict = matches!(predicate, Slt | Sgt | Ult | Ugt) == wanted;
        let (less, more) = if is_less { (lhs, rhs) } else { (rhs, lhs) };
        let is_ordered = self.not_negative(b, more.minus(&less)?.offset(-i64::from(is_strict)));
        let is_signed = matches!(predicate, Slt | Sle | Sgt | Sge);
        Some(is_ordered.and(|| if is_signed { Proof::True } else { self.not_negative(b, Some(less)) }))
    }

    fn not_negative(&mut self, b: &mut Builder<'_>, polynomial: Option<Polynomial>) -> Proof {
        self.step(|prover| {
            let (polynomial, variables) = (polynomial?, &prover.terms.variables);
            let varying = polynomial.variables().filter(|&number| !matches!(variables[number], Variable::Fixed(_)));
            let Some(latest) = varying.max() else { return Some(Proof::not_negative(polynomial)) };
            let (slope, rest) = polynomial.split(latest)?;
            prover.eliminate(b, variables[latest].clone(), &slope, &rest)
        })
    }

    fn all(&mut self, b: &mut Builder<'_>, polynomials: impl IntoIterator<Item = Option<Polynomial>>) -> Proof {
        polynomials.into_iter().fold(Proof::True, |all, next| all.and(|| self.not_negative(b, next)))
    }

    /// The proof that `slope * variable + rest` is not negative. Being linear, it is least at an end of the range.
    fn eliminate(
        &mut self,
        b: &mut Builder<'_>,
        variable: Variable,
        slope: &Polynomial,
        rest: &Polynomial,
    ) -> Option<Proof> {
        let at = |point: &Polynomial| slope.times(point)?.plus(rest);
        let rises = slope.as_constant().map(|slope| slope > 0);
        let ends = |low, high| [(rises != Some(false)).then_some(low), (rises != Some(true)).then_some(high)];
        Some(match &variable {
            Variable::Fixed(_) | Variable::Unknown => Proof::False,
            Variable::Between { low, high, premises } => {
                self.all(b, ends(at(low), at(high)).into_iter().flatten().chain(premises.iter().cloned().map(Some)))
            }
            Variable::Least(points) | Variable::Greatest(points) => {
                if rises == Some(matches!(variable, Variable::Greatest(_))) {
                    points.iter().fold(Proof::False, |any, point| any.or(|| self.not_negative(b, at(point))))
                } else {
                    self.all(b, points.iter().map(at))
                }
            }
            Variable::Choice { condition, then, otherwise } => {
                [(then, false), (otherwise, true)].into_iter().fold(Proof::True, |all, (point, avoids)| {
                    all.and(|| self.not_negative(b, at(point)).or(|| self.is(b, *condition, avoids)))
                })
            }
            Variable::Quotient { dividend, divisor } => {
                // The quotient is between (dividend - slack) / divisor and dividend / divisor, and the sum is whole.
                let slack = divisor - 1;
                let scaled =
                    |point: &Polynomial| slope.times(point)?.plus(&rest.times(&(*divisor).into())?)?.offset(slack);
                let (low, high) = (scaled(&dividend.offset(-slack)?), scaled(dividend));
                let [by_range, from_zero] = [ends(low, high.clone()), ends(at(&0.into()), high)];
                let is_bounded = self.all(b, by_range.into_iter().flatten());
                let is_bounded = is_bounded.or(|| self.all(b, from_zero.into_iter().flatten()));
                is_bounded.and(|| self.not_negative(b, Some(dividend.clone())))
            }
        })
    }
}
