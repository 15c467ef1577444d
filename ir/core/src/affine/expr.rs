//! Affine expressions. The operators simplify locally as they build, to the same trees as MLIR's, since the printed
//! text shows the tree.

use std::ops::{Add, Mul, Neg, Rem, Sub};
use std::sync::Arc;

/// The operator of a binary affine expression. A difference is a sum with a product by -1.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    /// `lhs + rhs`.
    Add,
    /// `lhs * rhs`.
    Mul,
    /// The remainder of `FloorDiv`, which is never negative.
    Mod,
    /// The quotient, rounded towards negative infinity.
    FloorDiv,
    /// The quotient, rounded towards positive infinity.
    CeilDiv,
}

/// An index computed from dimensions, symbols and constants. Build one with `+`, `-`, `*` and `%`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AffineExpr {
    /// The dimension with this number, written `d0`.
    Dim(u32),
    /// The symbol with this number, written `s0`.
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// Made by the operators; read with [`AffineExpr::as_binary`].
    Binary(Arc<Binary>),
}

/// An operator and its two operands.
#[derive(PartialEq, Eq, Hash, Debug)]
pub struct Binary {
    op: AffineOp,
    lhs: AffineExpr,
    rhs: AffineExpr,
    depth: u32,
    size: u32,
    symbolic: bool,
}

use AffineExpr::{Constant, Dim, Symbol};

/// The quotient rounded down. None for a zero divisor and on overflow.
pub fn floor_div(a: i64, b: i64) -> Option<i64> {
    let quotient = a.checked_div(b)?;
    Some(quotient - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}

/// The quotient rounded up. None for a zero divisor and on overflow.
pub fn ceil_div(a: i64, b: i64) -> Option<i64> {
    let quotient = a.checked_div(b)?;
    Some(quotient + i64::from(a % b != 0 && (a < 0) == (b < 0)))
}

/// The greatest common divisor; 0 only if both are.
pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl AffineOp {
    /// None where the result is undefined or overflows.
    pub fn evaluate(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Mul => a.checked_mul(b),
            Self::Mod => (b >= 1).then(|| a.rem_euclid(b)),
            Self::FloorDiv => floor_div(a, b),
            Self::CeilDiv => ceil_div(a, b),
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Constant(value)
    }
}

impl AffineExpr {
    /// `lhs op rhs`, simplified.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        if let (&Constant(a), &Constant(b)) = (&lhs, &rhs) {
            return op.evaluate(a, b).map_or_else(|| Self::node(op, lhs, rhs), Constant);
        }
        let commutes = matches!(op, AffineOp::Add | AffineOp::Mul);
        // Constants go last, symbols after dimensions, and plain inputs in order of position.
        let swap = match (&lhs, &rhs) {
            (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => a > b,
            (Constant(_), _) => true,
            _ => lhs.is_symbolic() && !rhs.is_symbolic(),
        };
        let (lhs, rhs) = if commutes && swap { (rhs, lhs) } else { (lhs, rhs) };
        let simplified = match (op, &rhs) {
            (AffineOp::Add, _) => simplify_sum(&lhs, &rhs),
            (AffineOp::Mul, _) => simplify_product(&lhs, &rhs),
            (AffineOp::Mod, &Constant(modulus @ 1..)) => simplify_mod(&lhs, modulus),
            (AffineOp::FloorDiv | AffineOp::CeilDiv, &Constant(divisor)) if divisor != 0 => {
                simplify_quotient(op, &lhs, divisor)
            }
            _ => None,
        };
        simplified.unwrap_or_else(|| Self::node(op, lhs, rhs))
    }

    fn node(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        let (depth, symbolic) = (lhs.depth().max(rhs.depth()) + 1, lhs.is_symbolic() && rhs.is_symbolic());
        let size = lhs.size().saturating_add(rhs.size());
        Self::Binary(Arc::new(Binary { op, lhs, rhs, depth, size, symbolic }))
    }

    /// The quotient, rounded towards negative infinity.
    pub fn floor_div(self, rhs: impl Into<Self>) -> Self {
        Self::binary(AffineOp::FloorDiv, self, rhs.into())
    }

    /// The quotient, rounded towards positive infinity.
    pub fn ceil_div(self, rhs: impl Into<Self>) -> Self {
        Self::binary(AffineOp::CeilDiv, self, rhs.into())
    }

    /// None unless the whole expression is one constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let Constant(value) = *self { Some(value) } else { None }
    }

    /// The outermost operator with its left and right sides; None for a leaf.
    pub fn as_binary(&self) -> Option<(AffineOp, &Self, &Self)> {
        if let Self::Binary(node) = self { Some((node.op, &node.lhs, &node.rhs)) } else { None }
    }

    /// The operands, if this is an `op`.
    pub fn operands_of(&self, op: AffineOp) -> Option<(&Self, &Self)> {
        self.as_binary().filter(|node| node.0 == op).map(|(_, lhs, rhs)| (lhs, rhs))
    }

    /// `(x, c)` if this is `x op c` with a constant `c`.
    pub fn with_constant(&self, op: AffineOp) -> Option<(&Self, i64)> {
        let (lhs, rhs) = self.operands_of(op)?;
        Some((lhs, rhs.as_constant()?))
    }

    /// How deeply operators nest: 0 for a leaf.
    pub fn depth(&self) -> u32 {
        if let Self::Binary(node) = self { node.depth } else { 0 }
    }

    /// How many dimensions, symbols and constants it takes to write it out.
    pub fn size(&self) -> u32 {
        if let Self::Binary(node) = self { node.size } else { 1 }
    }

    /// Whether the parser would accept it: each product has a symbolic factor, and each divisor is symbolic.
    pub fn is_well_formed(&self) -> bool {
        self.as_binary().is_none_or(|(op, lhs, rhs)| {
            let is_allowed = op == AffineOp::Add || rhs.is_symbolic() || (op == AffineOp::Mul && lhs.is_symbolic());
            is_allowed && lhs.is_well_formed() && rhs.is_well_formed()
        })
    }

    /// Whether it multiplies and divides only by constants.
    pub fn is_pure(&self) -> bool {
        self.as_binary().is_none_or(|(op, lhs, rhs)| {
            lhs.is_pure() && if op == AffineOp::Add { rhs.is_pure() } else { rhs.as_constant().is_some() }
        })
    }

    /// Whether it mentions no dimension.
    pub fn is_symbolic(&self) -> bool {
        match self {
            Dim(_) => false,
            Symbol(_) | Constant(_) => true,
            Self::Binary(node) => node.symbolic,
        }
    }

    /// A number that always divides the value; 0 if the value is always 0.
    pub fn known_divisor(&self) -> u64 {
        match self.as_binary() {
            None => self.as_constant().map_or(1, i64::unsigned_abs),
            Some((AffineOp::Add | AffineOp::Mod, lhs, rhs)) => gcd(lhs.known_divisor(), rhs.known_divisor()),
            Some((AffineOp::Mul, lhs, rhs)) => lhs.known_divisor().checked_mul(rhs.known_divisor()).unwrap_or(1),
            Some((_, lhs, &Constant(divisor))) if divisor != 0 => {
                let (known, divisor) = (lhs.known_divisor(), divisor.unsigned_abs());
                if known.is_multiple_of(divisor) { known / divisor } else { 1 }
            }
            Some(_) => 1,
        }
    }

    /// True only if that is known from the expression's form. The sign of `factor` is ignored.
    pub fn is_multiple_of(&self, factor: i64) -> bool {
        self.known_divisor().is_multiple_of(factor.unsigned_abs())
    }

    /// The value, given those of the dimensions and symbols. None if one is unknown, or a step is undefined or overflows.
    pub fn evaluate(&self, input: &impl Fn(&Self) -> Option<i64>) -> Option<i64> {
        match self.as_binary() {
            Some((op, lhs, rhs)) => op.evaluate(lhs.evaluate(input)?, rhs.evaluate(input)?),
            None => self.as_constant().or_else(|| input(self)),
        }
    }

    /// Calls `visit` on every dimension, symbol and constant, from left to right.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self.as_binary() {
            Some((_, lhs, rhs)) => [lhs, rhs].into_iter().for_each(|side| side.for_each_leaf(visit)),
            None => visit(self),
        }
    }

    /// Rebuilds the expression with every dimension, symbol and constant replaced.
    pub fn map_leaves(&self, replace: &mut impl FnMut(&Self) -> Self) -> Self {
        match self.as_binary() {
            Some((op, lhs, rhs)) => Self::binary(op, lhs.map_leaves(replace), rhs.map_leaves(replace)),
            None => replace(self),
        }
    }

    /// Replaces dimension `i` by `dims[i]` and symbol `i` by `symbols[i]`; those past the ends stay.
    pub fn substitute(&self, dims: &[Self], symbols: &[Self]) -> Self {
        self.map_leaves(&mut |leaf| match *leaf {
            Dim(index) => dims.get(index as usize).unwrap_or(leaf).clone(),
            Symbol(index) => symbols.get(index as usize).unwrap_or(leaf).clone(),
            _ => leaf.clone(),
        })
    }
}

fn simplify_sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let offset = lhs.with_constant(AffineOp::Add);
    match (offset, rhs) {
        (_, Constant(0)) => return Some(lhs.clone()),
        (Some((x, a)), &Constant(b)) => return Some(x.clone() + a.checked_add(b)?),
        _ => {}
    }
    let ((x, a), (y, b)) =
        (lhs.with_constant(AffineOp::Mul).unwrap_or((lhs, 1)), rhs.with_constant(AffineOp::Mul).unwrap_or((rhs, 1)));
    if x == y {
        return Some(x.clone() * a.checked_add(b)?);
    }
    if let Some((x, offset)) = offset {
        return Some(x.clone() + rhs.clone() + offset);
    }
    // x - (x floordiv q) * q is x mod q.
    let (quotient, factor) = match y.operands_of(AffineOp::Mul) {
        Some((quotient, factor)) if b == -1 => (quotient, factor.clone()),
        _ => (y, Constant(b.checked_neg().filter(|&factor| factor > 0)?)),
    };
    (quotient.operands_of(AffineOp::FloorDiv)? == (lhs, &factor)).then(|| lhs.clone() % factor)
}

fn simplify_product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_constant(AffineOp::Mul), rhs) {
        (_, Constant(1)) => Some(lhs.clone()),
        (_, Constant(0)) => Some(Constant(0)),
        (Some((x, a)), &Constant(b)) => Some(x.clone() * a.checked_mul(b)?),
        (Some((x, factor)), _) if rhs.is_symbolic() => Some(x.clone() * rhs.clone() * factor),
        _ => None,
    }
}

fn simplify_quotient(op: AffineOp, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((x, factor)) = lhs.with_constant(AffineOp::Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| x.clone() * (factor / divisor));
    }
    let (a, b) = lhs.operands_of(AffineOp::Add).filter(|_| op == AffineOp::FloorDiv)?;
    (a.is_multiple_of(divisor) || b.is_multiple_of(divisor))
        .then(|| a.clone().floor_div(divisor) + b.clone().floor_div(divisor))
}

fn simplify_mod(lhs: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(modulus) {
        return Some(Constant(0));
    }
    let kept = match lhs.as_binary()? {
        (AffineOp::Add, a, b) if a.is_multiple_of(modulus) => b,
        (AffineOp::Add, a, b) if b.is_multiple_of(modulus) => a,
        (AffineOp::Mod, x, &Constant(inner @ 1..)) if inner % modulus == 0 => x,
        _ => return None,
    };
    Some(kept.clone() % modulus)
}

macro_rules! operators {
    ($($Trait:ident $method:ident $op:ident),*) => {$(
        impl<T: Into<AffineExpr>> $Trait<T> for AffineExpr {
            type Output = Self;

            fn $method(self, rhs: T) -> Self {
                Self::binary(AffineOp::$op, self, rhs.into())
            }
        }
    )*};
}

operators!(Add add Add, Mul mul Mul, Rem rem Mod);

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl<T: Into<AffineExpr>> Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        self + -rhs.into()
    }
}
