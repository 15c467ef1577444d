//! What has to be tested before a loop for something to hold in all of it, and the ops that make that test.

use rustc_hash::FxHashMap;
use terrace_dialects::arith::{self, CmpIPredicate, Constant};
use terrace_ir::{Builder, Type, Value};

use super::polynomial::Polynomial;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Proof {
    True,
    /// No test is known.
    False,
    /// A truth value from before the loop must be this.
    Flag(Value, bool),
    /// A polynomial in values from before the loop must not be negative.
    NotNegative(Polynomial),
    All(Vec<Proof>),
    Any(Vec<Proof>),
}

/// Each term of a polynomial is kept within this many bits, so that their sum cannot overflow.
const TERM_BITS: u32 = 57;

/// How many bits each variable of a term may have.
fn bits_each(degree: usize, coefficient: i64) -> Option<u32> {
    let left = TERM_BITS.checked_sub(64 - coefficient.unsigned_abs().leading_zeros())?;
    Some(left / (degree as u32).max(1))
}

impl Proof {
    pub fn not_negative(polynomial: Polynomial) -> Self {
        match polynomial.as_constant() {
            Some(0..) => Self::True,
            None if polynomial.terms().all(|(term, factor)| bits_each(term.len(), factor).is_some()) => {
                Self::NotNegative(polynomial)
            }
            _ => Self::False,
        }
    }

    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::False {
            return self;
        }
        match (self, other()) {
            (_, Self::False) => Self::False,
            (Self::True, one) | (one, Self::True) => one,
            (first, second) => Self::All(vec![first, second]),
        }
    }

    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::True {
            return self;
        }
        match (self, other()) {
            (_, Self::True) => Self::True,
            (Self::False, one) | (one, Self::False) => one,
            (first, second) => Self::Any(vec![first, second]),
        }
    }
}

/// Builds tests, each part once.
pub(super) struct Emitter<'a> {
    pub value_of: &'a dyn Fn(usize) -> Value,
    pub built: FxHashMap<Proof, Value>,
}

impl Emitter<'_> {
    pub fn emit(&mut self, b: &mut Builder<'_>, proof: &Proof) -> Value {
        if let Some(&built) = self.built.get(proof) {
            return built;
        }
        let value = match proof {
            Proof::True | Proof::False => Constant::bool(b, *proof == Proof::True),
            &Proof::Flag(flag, wanted) => {
                let flip = Constant::bool(b, !wanted);
                arith::XOrI::emit(b, flag, flip)
            }
            Proof::NotNegative(polynomial) => self.not_negative(b, polynomial),
            Proof::All(parts) | Proof::Any(parts) => {
                let is_all = matches!(proof, Proof::All(_));
                let (start, mut seen) = (Constant::bool(b, is_all), Vec::new());
                parts.iter().fold(start, |whole, part| match self.emit(b, part) {
                    part if seen.contains(&part) => whole,
                    part => {
                        seen.push(part);
                        if is_all { arith::AndI::emit(b, whole, part) } else { arith::OrI::emit(b, whole, part) }
                    }
                })
            }
        };
        self.built.insert(proof.clone(), value);
        value
    }

    /// Also false if a variable is so large that the sum could overflow.
    fn not_negative(&self, b: &mut Builder<'_>, polynomial: &Polynomial) -> Value {
        let (zero, mut is_exact) = (Constant::int(b, Type::I64, 0), Constant::bool(b, true));
        let mut sum = zero;
        for (monomial, coefficient) in polynomial.terms() {
            let limit = 1 << bits_each(monomial.len(), coefficient).unwrap_or(0);
            let mut term = Constant::int(b, Type::I64, coefficient);
            for &variable in monomial {
                let value = arith::convert(b, (self.value_of)(variable), Type::I64, true).expect("it is an integer");
                let [lowest, range] = [limit, 2 * limit].map(|number| Constant::int(b, Type::I64, number));
                let raised = arith::AddI::emit(b, value, lowest);
                let is_small = arith::CmpI::emit(b, raised, range, CmpIPredicate::Ult);
                (is_exact, term) = (arith::AndI::emit(b, is_exact, is_small), arith::MulI::emit(b, term, value));
            }
            sum = arith::AddI::emit(b, sum, term);
        }
        let holds = arith::CmpI::emit(b, sum, zero, CmpIPredicate::Sge);
        arith::AndI::emit(b, is_exact, holds)
    }
}
