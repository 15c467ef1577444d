//! Simplifying an affine expression as a whole: it is flattened to a sum of multiples of terms, so that like terms
//! meet, and then rebuilt in a fixed order.

use smallvec::SmallVec;

use super::expr::gcd;
use super::{AffineExpr, AffineOp};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Dim(u32),
    Symbol(u32),
    /// A quotient, or an operation on two unknowns, by its place in [`Flattener::opaque`].
    Opaque(usize),
}

/// Its terms are in order, and no coefficient is 0. Its operations return None on overflow.
#[derive(Clone, Default)]
struct Sum {
    terms: SmallVec<[(Term, i64); 4]>,
    constant: i64,
}

impl Sum {
    fn constant(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }

    fn term(term: Term) -> Self {
        Self { terms: [(term, 1)].into_iter().collect(), constant: 0 }
    }

    fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + other * factor`.
    fn plus(mut self, other: &Self, factor: i64) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(term, coefficient) in &other.terms {
            let added = coefficient.checked_mul(factor)?;
            match self.terms.binary_search_by_key(&term, |entry| entry.0) {
                Ok(index) => self.terms[index].1 = self.terms[index].1.checked_add(added)?,
                Err(index) => self.terms.insert(index, (term, added)),
            }
        }
        self.terms.retain(|entry| entry.1 != 0);
        Some(self)
    }

    /// The sum and a positive divisor, both divided by their greatest common factor.
    fn reduced(&self, divisor: i64) -> (Self, i64) {
        let numbers = self.terms.iter().map(|entry| entry.1).chain([self.constant]);
        let common = numbers.fold(divisor.unsigned_abs(), |common, number| gcd(common, number.unsigned_abs())) as i64;
        let terms = self.terms.iter().map(|&(term, coefficient)| (term, coefficient / common)).collect();
        (Self { terms, constant: self.constant / common }, divisor / common)
    }
}

struct Flattener {
    opaque: Vec<AffineExpr>,
    /// Writing out a remainder repeats its operand, so nested ones can double in size at each level.
    size_limit: u32,
}

impl Flattener {
    fn new(expr: &AffineExpr) -> Self {
        Self { opaque: Vec::new(), size_limit: expr.size().saturating_mul(8).max(64) }
    }

    fn flatten(&mut self, expr: &AffineExpr) -> Option<Sum> {
        let Some((op, lhs, rhs)) = expr.as_binary() else { return self.term(expr.clone()) };
        let (lhs, rhs) = (self.flatten(lhs)?, self.flatten(rhs)?);
        match (op, lhs.as_constant(), rhs.as_constant()) {
            (AffineOp::Add, ..) => lhs.plus(&rhs, 1),
            (AffineOp::Mul, _, Some(factor)) => Sum::default().plus(&lhs, factor),
            (AffineOp::Mul, Some(factor), _) => Sum::default().plus(&rhs, factor),
            (AffineOp::Mod, _, Some(modulus @ 1..)) => {
                let quotient = self.quotient(AffineOp::FloorDiv, &lhs, modulus)?;
                lhs.plus(&quotient, -modulus)
            }
            (_, _, Some(divisor @ 1..)) => self.quotient(op, &lhs, divisor),
            (AffineOp::Mul, ..) | (_, _, Some(_)) => {
                self.term(AffineExpr::binary(op, self.build(&lhs), self.build(&rhs)))
            }
            (_, _, None) => self.symbolic_division(op, &lhs, self.build(&rhs)),
        }
    }

    /// The expression as a single term.
    fn term(&mut self, expr: AffineExpr) -> Option<Sum> {
        Some(Sum::term(match expr {
            AffineExpr::Constant(constant) => return Some(Sum::constant(constant)),
            AffineExpr::Dim(index) => Term::Dim(index),
            AffineExpr::Symbol(index) => Term::Symbol(index),
            AffineExpr::Binary(_) if expr.size() > self.size_limit => return None,
            AffineExpr::Binary(_) => {
                let known = self.opaque.iter().position(|other| other.size() == expr.size() && *other == expr);
                Term::Opaque(known.unwrap_or_else(|| {
                    self.opaque.push(expr);
                    self.opaque.len() - 1
                }))
            }
        }))
    }

    fn quotient(&mut self, op: AffineOp, dividend: &Sum, divisor: i64) -> Option<Sum> {
        match dividend.reduced(divisor) {
            (exact, 1) => Some(exact),
            (dividend, divisor) => self.term(AffineExpr::binary(op, self.build(&dividend), divisor.into())),
        }
    }

    fn symbolic_division(&mut self, op: AffineOp, dividend: &Sum, divisor: AffineExpr) -> Option<Sum> {
        if op != AffineOp::Mod {
            let exact = self.exact_quotient(dividend, &divisor);
            return exact.or_else(|| self.term(AffineExpr::binary(op, self.build(dividend), divisor)));
        }
        // Modulo q, `x mod q` is x.
        let mut congruent = dividend.clone();
        for &(term, coefficient) in &dividend.terms {
            if let Some((x, _)) = self.expr_of(term).operands_of(AffineOp::Mod).filter(|(_, q)| **q == divisor) {
                congruent = congruent.plus(&Sum::term(term), coefficient.checked_neg()?)?;
                congruent = congruent.plus(&self.flatten(x)?, coefficient)?;
            }
        }
        let zero = self.exact_quotient(&congruent, &divisor).map(|_| Sum::default());
        zero.or_else(|| self.term(self.build(dividend) % divisor))
    }

    /// The quotient, if the divisor is a factor of every term.
    fn exact_quotient(&mut self, dividend: &Sum, divisor: &AffineExpr) -> Option<Sum> {
        let mut quotient = (dividend.constant == 0).then(Sum::default)?;
        for &(term, coefficient) in &dividend.terms {
            let rest = without_factor(&self.expr_of(term), divisor)?;
            quotient = quotient.plus(&self.flatten(&rest)?, coefficient)?;
        }
        Some(quotient)
    }

    fn expr_of(&self, term: Term) -> AffineExpr {
        match term {
            Term::Dim(index) => AffineExpr::Dim(index),
            Term::Symbol(index) => AffineExpr::Symbol(index),
            Term::Opaque(index) => self.opaque[index].clone(),
        }
    }

    fn build(&self, sum: &Sum) -> AffineExpr {
        let products = sum.terms.iter().map(|&(term, coefficient)| self.expr_of(term) * coefficient);
        products.fold(AffineExpr::Constant(0), |total, product| total + product) + sum.constant
    }

    /// Where a term goes in a semi-affine sum: beside the input that it starts with, if it has just two leaves.
    fn semi_affine_place(&self, term: Term) -> (u32, u8, i64) {
        use AffineExpr::{Constant, Dim, Symbol};
        match term {
            Term::Dim(position) => (position, 0, 0),
            Term::Symbol(position) => (position, 3, 0),
            Term::Opaque(index) => match self.opaque[index].as_binary() {
                Some((_, &Dim(position), Constant(_))) => (position, 1, -(index as i64)),
                Some((_, &Dim(position), &Symbol(symbol))) => (position, 2, symbol.into()),
                Some((_, &Symbol(position), Symbol(_) | Constant(_))) => (position, 4, 0),
                _ => (u32::MAX, 0, 0),
            },
        }
    }
}

fn without_factor(product: &AffineExpr, factor: &AffineExpr) -> Option<AffineExpr> {
    if product == factor {
        return Some(1.into());
    }
    let (lhs, rhs) = product.operands_of(AffineOp::Mul)?;
    let from_rhs = without_factor(rhs, factor).map(|rest| lhs.clone() * rest);
    from_rhs.or_else(|| Some(without_factor(lhs, factor)? * rhs.clone()))
}

impl AffineExpr {
    /// An equal expression with like terms combined and exact divisions carried out. It is the expression itself if a
    /// coefficient would overflow, or if the result would be far larger.
    #[must_use]
    pub fn simplified(&self) -> Self {
        let mut flattener = Flattener::new(self);
        let Some(mut sum) = flattener.flatten(self) else { return self.clone() };
        let mut rebuilt = flattener.build(&sum);
        if rebuilt != *self && !self.is_pure() {
            sum.terms.sort_by_key(|&(term, _)| flattener.semi_affine_place(term));
            rebuilt = flattener.build(&sum);
        }
        if rebuilt.size() > flattener.size_limit { self.clone() } else { rebuilt }
    }

    /// The coefficient of each dimension, then of each symbol, and then the constant. None unless that is all there is.
    pub fn coefficients(&self, dims: u32, symbols: u32) -> Option<Vec<i64>> {
        let sum = Flattener::new(self).flatten(self)?;
        let mut row = vec![0; dims as usize + symbols as usize];
        for (term, coefficient) in sum.terms {
            let position = match term {
                Term::Dim(index) if index < dims => index as usize,
                Term::Symbol(index) => dims as usize + index as usize,
                _ => return None,
            };
            *row.get_mut(position)? = coefficient;
        }
        row.push(sum.constant);
        Some(row)
    }
}
