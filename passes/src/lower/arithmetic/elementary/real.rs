//! Values of `f64` with operators, so that a formula reads as one. Using them builds ops.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use terrace_dialects::arith::{self, CmpFPredicate, Constant};
use terrace_dialects::{math, scf};
use terrace_ir::{Builder, Type, Value};

/// Runs a step with the builder.
type Emitter<'e> = &'e dyn Fn(&mut dyn FnMut(&mut Builder<'_>));

/// An `f64`; or the `i1` of a comparison, or an integer, where a method says so.
#[derive(Clone, Copy)]
pub(super) struct Real<'e> {
    emitter: Emitter<'e>,
    pub value: Value,
}

pub(super) type Formulas<'f> = &'f dyn for<'e> Fn(&[Real<'e>]) -> Vec<Real<'e>>;

/// Builds what the formulas give for these values.
pub(super) fn evaluate(b: &mut Builder<'_>, inputs: &[Value], formulas: Formulas<'_>) -> Vec<Value> {
    let builder = RefCell::new(b);
    let emitter = |step: &mut dyn FnMut(&mut Builder<'_>)| step(&mut builder.borrow_mut());
    let inputs: Vec<_> = inputs.iter().map(|&value| Real { emitter: &emitter, value }).collect();
    formulas(&inputs).iter().map(|result| result.value).collect()
}

/// A value or a constant.
pub(super) trait Operand: Copy {
    fn build(self, b: &mut Builder<'_>) -> Value;
}

impl Operand for f64 {
    fn build(self, b: &mut Builder<'_>) -> Value {
        Constant::float(b, Type::F64, self)
    }
}

impl Operand for Real<'_> {
    fn build(self, _: &mut Builder<'_>) -> Value {
        self.value
    }
}

impl Real<'_> {
    /// The values that `build` makes, given this one.
    pub fn build_all<const N: usize>(self, build: &dyn Fn(&mut Builder<'_>, Value) -> [Value; N]) -> [Self; N] {
        let mut values = [self.value; N];
        (self.emitter)(&mut |b| values = build(b, self.value));
        values.map(|value| Self { value, ..self })
    }

    pub fn map(self, build: &dyn Fn(&mut Builder<'_>, Value) -> Value) -> Self {
        self.build_all(&|b, value| [build(b, value)])[0]
    }

    pub fn with(self, other: impl Operand, build: fn(&mut Builder<'_>, Value, Value) -> Value) -> Self {
        self.map(&|b, value| {
            let other = other.build(b);
            build(b, value, other)
        })
    }

    pub fn constant(self, number: f64) -> Self {
        self.map(&|b, _| number.build(b))
    }

    /// `self * factor + term`, rounded once.
    pub fn fma(self, factor: impl Operand, term: impl Operand) -> Self {
        self.map(&|b, value| {
            let (factor, term) = (factor.build(b), term.build(b));
            math::Fma::emit(b, value, factor, term)
        })
    }

    /// The polynomial with these coefficients, from the constant one up.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let (&last, rest) = coefficients.split_last().expect("a polynomial has a coefficient");
        rest.iter().rev().fold(self.constant(last), |sum, &coefficient| sum.fma(self, coefficient))
    }

    pub fn abs(self) -> Self {
        self.map(&math::AbsF::emit)
    }

    pub fn sqrt(self) -> Self {
        self.map(&math::Sqrt::emit)
    }

    pub fn floor(self) -> Self {
        self.map(&math::Floor::emit)
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        self.with(other, math::CopySign::emit)
    }

    /// A comparison.
    pub fn below(self, other: impl Operand) -> Self {
        self.with(other, |b, x, y| arith::CmpF::emit(b, x, y, CmpFPredicate::Olt))
    }

    /// A comparison.
    pub fn above(self, other: impl Operand) -> Self {
        self.with(other, |b, x, y| arith::CmpF::emit(b, x, y, CmpFPredicate::Ogt))
    }

    /// A comparison.
    pub fn equals(self, other: impl Operand) -> Self {
        self.with(other, |b, x, y| arith::CmpF::emit(b, x, y, CmpFPredicate::Oeq))
    }

    /// Of two comparisons.
    pub fn and(self, other: Self) -> Self {
        self.with(other, arith::AndI::emit)
    }

    /// By a comparison.
    pub fn choose(self, then: impl Operand, otherwise: impl Operand) -> Self {
        self.map(&|b, condition| {
            let (then, otherwise) = (then.build(b), otherwise.build(b));
            arith::Select::emit(b, condition, then, otherwise)
        })
    }

    /// By a comparison: what `then` builds, which runs only if it is needed, or the other two.
    pub fn branch(self, then: &dyn Fn(&mut Builder<'_>) -> [Value; 2], otherwise: [Self; 2]) -> [Self; 2] {
        self.build_all(&|b, condition| {
            let op = scf::If::define(b, &[Type::F64; 2], condition, then, |_| otherwise.map(|real| real.value));
            [b.result(op.0, 0), b.result(op.0, 1)]
        })
    }

    /// Replaces the three values by what `step` gives for as long as `goes_on` gives a comparison that holds.
    pub fn repeat(state: [Self; 3], goes_on: Formulas<'_>, step: Formulas<'_>) -> [Self; 3] {
        state[0].build_all(&|b, _| {
            let before = |b: &mut Builder<'_>, state: &[Value]| (evaluate(b, state, goes_on)[0], state.to_vec());
            let inits = state.map(|real| real.value);
            let op = scf::While::define(b, &[Type::F64; 3], &inits, before, |b, state| evaluate(b, state, step));
            [0, 1, 2].map(|index| b.result(op.0, index))
        })
    }

    /// A NaN stays one.
    pub fn clamp(self, low: f64, high: f64) -> Self {
        self.below(low).choose(low, self.above(high).choose(high, self))
    }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $Op:ident;)*) => {$(
        impl<T: Operand> $Trait<T> for Real<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(other, arith::$Op::emit)
            }
        }

        impl<'e> $Trait<Real<'e>> for f64 {
            type Output = Real<'e>;

            fn $method(self, other: Real<'e>) -> Real<'e> {
                other.constant(self).$method(other)
            }
        }
    )*};
}

operators! {
    Add add AddF;
    Sub sub SubF;
    Mul mul MulF;
    Div div DivF;
}

impl Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(&arith::NegF::emit)
    }
}
