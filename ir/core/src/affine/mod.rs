//! Affine expressions, maps and integer sets.

mod expr;
mod simplify;

pub use expr::{AffineExpr, AffineOp, ceil_div, floor_div, gcd};

/// A function from dimensions and symbols to a list of indices.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    /// How many dimensions it takes.
    pub dims: u32,
    /// How many symbols it takes.
    pub symbols: u32,
    /// One expression for each index that it gives.
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    /// A map of this many dimensions and symbols.
    pub fn new(dims: u32, symbols: u32, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims, symbols, results: results.into_iter().collect() }
    }

    /// `(d0, d1, ...) -> (d0, d1, ...)`.
    pub fn identity(dims: u32) -> Self {
        Self::new(dims, 0, (0..dims).map(AffineExpr::Dim))
    }

    /// The number of operands it takes: dimensions, then symbols.
    pub fn inputs(&self) -> usize {
        self.dims as usize + self.symbols as usize
    }

    /// Which operand an expression is, if it is a plain dimension or symbol.
    pub fn position_of(&self, expr: &AffineExpr) -> Option<usize> {
        match *expr {
            AffineExpr::Dim(index) => Some(index as usize),
            AffineExpr::Symbol(index) => Some(self.dims as usize + index as usize),
            _ => None,
        }
    }

    /// The map with each result [simplified](AffineExpr::simplified).
    #[must_use]
    pub fn simplified(&self) -> Self {
        Self::new(self.dims, self.symbols, self.results.iter().map(AffineExpr::simplified))
    }

    /// The map that applies `inner` and then this one. It takes this one's symbols, and then those of `inner`.
    #[must_use]
    pub fn compose(&self, inner: &Self) -> Self {
        let symbols: Vec<_> = (0..inner.symbols).map(|index| AffineExpr::Symbol(self.symbols + index)).collect();
        let dims: Vec<_> = inner.results.iter().map(|result| result.substitute(&[], &symbols)).collect();
        let results = self.results.iter().map(|result| result.substitute(&dims, &[]));
        Self::new(inner.dims, self.symbols + inner.symbols, results)
    }

    /// Whether result `i` is dimension `i`, for all dimensions. Unused symbols do not count.
    pub fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dims).map(AffineExpr::Dim))
    }

    /// The dimension that each result is, if the map reorders its dimensions and does nothing else.
    pub fn permutation(&self) -> Option<Vec<usize>> {
        if self.symbols != 0 || self.results.len() != self.dims as usize {
            return None;
        }
        let mut seen = vec![false; self.results.len()];
        let position = |result: &AffineExpr| match *result {
            AffineExpr::Dim(dim) if !std::mem::replace(seen.get_mut(dim as usize)?, true) => Some(dim as usize),
            _ => None,
        };
        self.results.iter().map(position).collect()
    }
}

/// One condition of an [`IntegerSet`]: `expr == 0` or `expr >= 0`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineConstraint {
    /// What is compared with zero.
    pub expr: AffineExpr,
    /// True for `== 0`, and false for `>= 0`.
    pub is_equality: bool,
}

/// The points that meet all of some affine conditions.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    /// How many dimensions a point has.
    pub dims: u32,
    /// How many symbols the conditions may use.
    pub symbols: u32,
    /// The conditions; with none, every point is in the set.
    pub constraints: Vec<AffineConstraint>,
}
