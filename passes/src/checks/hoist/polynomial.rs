//! Polynomials with integer coefficients, over numbered variables.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

/// The variables of a product, in order.
pub(super) type Monomial = SmallVec<[usize; 3]>;

const MOST_TERMS: usize = 32;
const HIGHEST_DEGREE: usize = 4;

/// Arithmetic gives None if a coefficient overflows, or the result is too large to be worth reasoning about.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Polynomial(BTreeMap<Monomial, i64>);

impl From<i64> for Polynomial {
    fn from(constant: i64) -> Self {
        Self((constant != 0).then_some((Monomial::new(), constant)).into_iter().collect())
    }
}

impl Polynomial {
    pub fn variable(number: usize) -> Self {
        Self([(smallvec![number], 1)].into())
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, i64)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.0.keys().flatten().copied()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.variables().next().is_none().then(|| self.0.values().sum())
    }

    fn from_terms(terms: impl Iterator<Item = Option<(Monomial, i64)>>) -> Option<Self> {
        let mut sum = BTreeMap::<Monomial, i64>::new();
        for term in terms {
            let (monomial, coefficient) = term.filter(|(monomial, _)| monomial.len() <= HIGHEST_DEGREE)?;
            let total = sum.entry(monomial).or_default();
            *total = total.checked_add(coefficient)?;
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        (sum.len() <= MOST_TERMS).then_some(Self(sum))
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::from_terms(self.terms().chain(other.terms()).map(|(monomial, factor)| Some((monomial.clone(), factor))))
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.times(&(-1).into())?)
    }

    pub fn offset(&self, constant: i64) -> Option<Self> {
        self.plus(&constant.into())
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        Self::from_terms(self.terms().flat_map(|(left, x)| {
            other.terms().map(move |(right, y)| {
                let mut monomial = Monomial::from_iter(left.iter().chain(right).copied());
                monomial.sort_unstable();
                Some((monomial, x.checked_mul(y)?))
            })
        }))
    }

    /// `(slope, rest)` such that this is `slope * variable + rest`. None if it is not linear in the variable.
    pub fn split(&self, variable: usize) -> Option<(Self, Self)> {
        let (mut slope, mut rest) = (Self::default(), Self::default());
        for (monomial, coefficient) in self.terms() {
            let others = Monomial::from_iter(monomial.iter().copied().filter(|&other| other != variable));
            match monomial.len() - others.len() {
                0 => rest.0.insert(others, coefficient),
                1 => slope.0.insert(others, coefficient),
                _ => return None,
            };
        }
        Some((slope, rest))
    }
}
