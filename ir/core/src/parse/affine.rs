//! Affine expressions, maps and sets.

use rustc_hash::FxHashMap;

use super::Parser;
use crate::affine::{AffineConstraint, AffineExpr, AffineMap, AffineOp, IntegerSet};
use crate::{MAX_NESTING, Result};

/// Reads a dimension or a symbol, or returns None if neither is next.
type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Parser<'a>) -> Result<Option<AffineExpr>>;

/// The names in `(i, j)[n]`.
#[derive(Default)]
struct Inputs<'a> {
    names: FxHashMap<&'a str, AffineExpr>,
    dims: u32,
    symbols: u32,
}

impl<'a> Inputs<'a> {
    fn parse(p: &mut Parser<'a>) -> Result<Self> {
        let mut inputs = Self::default();
        inputs.dims = inputs.declare(p, "(", ")", AffineExpr::Dim)?;
        if p.at("[") {
            inputs.symbols = inputs.declare(p, "[", "]", AffineExpr::Symbol)?;
        }
        Ok(inputs)
    }

    fn declare(&mut self, p: &mut Parser<'a>, open: &str, close: &str, make: fn(u32) -> AffineExpr) -> Result<u32> {
        let mut count = 0;
        p.list(open, close, |p| {
            let (start, name) = (p.position, p.optional_keyword().ok_or_else(|| p.expected("a name"))?);
            if self.names.insert(name, make(count)).is_some() {
                return Err(p.error_at(start, format!("'{name}' is declared twice")));
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    fn expr(&self, p: &mut Parser<'a>) -> Result<AffineExpr> {
        p.affine_expr(&mut |p| {
            let Some(name) = p.peek_keyword() else { return Ok(None) };
            let input =
                self.names.get(name).ok_or_else(|| p.error(format!("'{name}' is not a dimension or a symbol here")))?;
            p.keyword().map(|_| Some(input.clone()))
        })
    }
}

impl<'a> Parser<'a> {
    /// Reads `(i, j)[n] -> (i + n, j)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let inputs = Inputs::parse(self)?;
        self.expect("->")?;
        Ok(AffineMap::new(inputs.dims, inputs.symbols, self.list("(", ")", |p| inputs.expr(p))?))
    }

    /// Reads `(i)[n] : (i >= 0, i == n)`.
    pub fn integer_set(&mut self) -> Result<IntegerSet> {
        let inputs = Inputs::parse(self)?;
        self.expect(":")?;
        let mut constraints = self.list("(", ")", |p| {
            let lhs = inputs.expr(p)?;
            let relation = [">", "<", "="].into_iter().find(|first| p.eat(first)).filter(|_| p.eat("="));
            let relation = relation.ok_or_else(|| p.unexpected("'>=', '<=' or '=='"))?;
            let rhs = inputs.expr(p)?;
            Ok(AffineConstraint {
                expr: if relation == "<" { rhs - lhs } else { lhs - rhs },
                is_equality: relation == "=",
            })
        })?;
        if constraints.is_empty() {
            constraints.push(AffineConstraint { expr: 0.into(), is_equality: true });
        }
        Ok(IntegerSet { dims: inputs.dims, symbols: inputs.symbols, constraints: constraints.into_vec() })
    }

    /// Reads an expression whose dimensions and symbols `leaf` reads; it returns None if neither is next.
    pub fn affine_expr(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        let mut sum = self.affine_term(leaf)?;
        loop {
            sum = match self.peek() {
                b'+' if self.eat("+") => sum + self.affine_term(leaf)?,
                b'-' if self.eat("-") => sum - self.affine_term(leaf)?,
                _ => return Ok(sum),
            };
            self.check_affine_depth(&sum)?;
        }
    }

    fn check_affine_depth(&self, expr: &AffineExpr) -> Result<()> {
        if expr.depth() > MAX_NESTING { Err(self.too_deep()) } else { Ok(()) }
    }

    fn affine_term(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        const OPERATORS: [(&str, AffineOp); 4] = [
            ("*", AffineOp::Mul),
            ("mod", AffineOp::Mod),
            ("floordiv", AffineOp::FloorDiv),
            ("ceildiv", AffineOp::CeilDiv),
        ];
        let mut term = self.affine_factor(leaf)?;
        loop {
            let at = self.position;
            let Some((token, op)) = OPERATORS.into_iter().find(|(token, _)| self.eat(token)) else { return Ok(term) };
            let rhs = self.affine_factor(leaf)?;
            let is_affine = rhs.is_symbolic() || (op == AffineOp::Mul && term.is_symbolic());
            if !is_affine {
                let side = if op == AffineOp::Mul { "one side" } else { "the right side" };
                return Err(
                    self.error_at(at, format!("this is not affine: {side} of '{token}' must be free of dimensions"))
                );
            }
            term = AffineExpr::binary(op, term, rhs);
            self.check_affine_depth(&term)?;
        }
    }

    fn affine_factor(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        self.nested(|p| match p.peek() {
            b'0'..=b'9' => p.integer().map(AffineExpr::Constant),
            b'-' if p.byte_at(p.position + 1).is_ascii_digit() => p.integer().map(AffineExpr::Constant),
            b'-' if p.eat("-") => Ok(-p.affine_factor(leaf)?),
            b'(' => p.between("(", ")", |p| p.affine_expr(leaf)),
            _ => leaf(p)?.ok_or_else(|| p.unexpected("an affine expression")),
        })
    }
}
