//! A map together with its operands, and the ways to simplify the two at once.

use smallvec::SmallVec;
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::prelude::*;

use super::operands::is_only_dim;
use super::{Apply, is_valid_symbol};
use crate::mixed::Extent;

/// Composing stops at expressions of this size, and after this many steps. Otherwise a chain of ops that each use the
/// one before twice would grow exponentially, and any long chain would take quadratic time.
const COMPOSITION_LIMIT: u32 = 256;

/// An affine map applied to values.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Application {
    /// The map's expressions.
    pub results: Vec<AffineExpr>,
    /// The value of each dimension.
    pub dims: SmallVec<[Value; 4]>,
    /// The value of each symbol.
    pub symbols: SmallVec<[Value; 4]>,
}

impl Application {
    /// `operands` are the dimensions and then the symbols.
    pub fn new(map: &AffineMap, operands: &[Value]) -> Self {
        let (dims, symbols) = operands.split_at(map.dims as usize);
        Self { results: map.results.clone(), dims: dims.into(), symbols: symbols.into() }
    }

    /// That of an `affine.apply`, `affine.min` or `affine.max`.
    pub fn of(ctx: &Context, body: &Body, op: impl Into<Op>) -> Self {
        let op = Apply(op.into());
        Self::new(op.map(ctx, body), op.operands(body))
    }

    /// The map without the values.
    pub fn map(&self) -> AffineMap {
        AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, self.results.iter().cloned())
    }

    /// The values as an op takes them: dimensions, then symbols.
    pub fn operands(&self) -> SmallVec<[Value; 8]> {
        self.dims.iter().chain(&self.symbols).copied().collect()
    }

    /// The operand that an expression is, if it is a plain dimension or symbol.
    pub fn operand_of(&self, expr: &AffineExpr) -> Option<Value> {
        match *expr {
            AffineExpr::Dim(index) => Some(self.dims[index as usize]),
            AffineExpr::Symbol(index) => Some(self.symbols[index as usize]),
            _ => None,
        }
    }

    /// Appends the operands of another application, and returns its results in terms of them.
    pub fn adopt(&mut self, other: &Self) -> Vec<AffineExpr> {
        let append = |list: &mut SmallVec<[Value; 4]>, values: &[Value], make: fn(u32) -> AffineExpr| {
            let start = list.len() as u32;
            list.extend_from_slice(values);
            (start..list.len() as u32).map(make).collect::<Vec<_>>()
        };
        let dims = append(&mut self.dims, &other.dims, AffineExpr::Dim);
        let symbols = append(&mut self.symbols, &other.symbols, AffineExpr::Symbol);
        other.results.iter().map(|result| result.substitute(&dims, &symbols)).collect()
    }

    /// For each dimension and then each symbol, whether a result mentions it.
    fn used(&self) -> SmallVec<[bool; 16]> {
        let mut used = SmallVec::from_elem(false, self.dims.len() + self.symbols.len());
        let mut mark = |leaf: &AffineExpr| match *leaf {
            AffineExpr::Dim(index) => used[index as usize] = true,
            AffineExpr::Symbol(index) => used[self.dims.len() + index as usize] = true,
            _ => {}
        };
        self.results.iter().for_each(|result| result.for_each_leaf(&mut mark));
        used
    }

    /// Turns the chosen dimensions into symbols, after those that there are. The dimensions are left unused.
    fn promote(&mut self, chosen: impl Fn(Value) -> bool) {
        let before = self.symbols.len();
        let input = |(index, &value): (u32, &Value)| {
            if !chosen(value) {
                return AffineExpr::Dim(index);
            }
            self.symbols.push(value);
            AffineExpr::Symbol(self.symbols.len() as u32 - 1)
        };
        let dims: SmallVec<[_; 4]> = (0..).zip(&self.dims).map(input).collect();
        if self.symbols.len() > before {
            self.results.iter_mut().for_each(|result| *result = result.substitute(&dims, &[]));
        }
    }

    /// Turns the chosen symbols into dimensions, after those that there are, if the results then stay affine.
    fn demote(&mut self, chosen: impl Fn(Value) -> bool) {
        let mut dims = self.dims.clone();
        let input = |(index, &value): (u32, &Value)| {
            if !chosen(value) {
                return AffineExpr::Symbol(index);
            }
            dims.push(value);
            AffineExpr::Dim(dims.len() as u32 - 1)
        };
        let symbols: SmallVec<[_; 4]> = (0..).zip(&self.symbols).map(input).collect();
        if dims.len() > self.dims.len() {
            let results: Vec<_> = self.results.iter().map(|result| result.substitute(&[], &symbols)).collect();
            if results.iter().all(AffineExpr::is_well_formed) {
                (self.results, self.dims) = (results, dims);
            }
        }
    }

    /// Makes dimensions of the symbols that must be and symbols of the dimensions that may be, moves constants into the
    /// map, and drops repeated and unused operands.
    pub fn canonicalize(&mut self, ctx: &Context, body: &Body) {
        self.demote(|value| is_only_dim(ctx, body, value));
        self.promote(|value| is_valid_symbol(ctx, body, value));
        let used = self.used();
        let (used_dims, used_symbols) = used.split_at(self.dims.len());
        let renumber = |list: &mut SmallVec<[Value; 4]>, used: &[bool], make: fn(u32) -> AffineExpr| {
            let mut inputs = SmallVec::<[AffineExpr; 4]>::new();
            for (value, &is_used) in std::mem::take(list).into_iter().zip(used) {
                inputs.push(match body.constant_int(ctx, value).or((!is_used).then_some(0)) {
                    Some(constant) => constant.into(),
                    None => make(list.iter().position(|&other| other == value).unwrap_or_else(|| {
                        list.push(value);
                        list.len() - 1
                    }) as u32),
                });
            }
            inputs
        };
        let dims = renumber(&mut self.dims, used_dims, AffineExpr::Dim);
        let symbols = renumber(&mut self.symbols, used_symbols, AffineExpr::Symbol);
        self.results.iter_mut().for_each(|result| *result = result.substitute(&dims, &symbols));
    }

    /// This with `input` replaced by the expression of the op that defines it, unless that is too large or not affine.
    fn inlined(&self, input: &AffineExpr, producer: &Application) -> Option<Self> {
        let mut composed = self.clone();
        let replacement = composed.adopt(producer).pop()?;
        for result in &mut composed.results {
            *result = result.map_leaves(&mut |leaf| if leaf == input { &replacement } else { leaf }.clone());
        }
        let is_fit = |result: &AffineExpr| result.size() <= COMPOSITION_LIMIT && result.is_well_formed();
        composed.results.iter().all(is_fit).then_some(composed)
    }

    /// Inlines the first operand that is the result of an `affine.apply`, if one can be.
    fn compose_one(&self, ctx: &Context, body: &Body) -> Option<Self> {
        let inputs = (0..self.dims.len() as u32).map(AffineExpr::Dim).chain((0..).map(AffineExpr::Symbol));
        inputs.zip(self.used()).filter(|&(_, is_used)| is_used).find_map(|(input, _)| {
            let mut producer = Self::of(ctx, body, body.defined_by::<Apply>(self.operand_of(&input)?)?);
            producer.canonicalize(ctx, body);
            self.inlined(&input, &producer)
        })
    }

    /// Takes in the `affine.apply` ops that define its operands, and simplifies the outcome.
    pub fn compose(&mut self, ctx: &Context, body: &Body) {
        for _ in 0..COMPOSITION_LIMIT {
            let Some(composed) = self.compose_one(ctx, body) else { break };
            *self = composed;
        }
        self.canonicalize(ctx, body);
        self.results.iter_mut().for_each(|result| *result = result.simplified());
        // Terms may have cancelled.
        if self.used().contains(&false) {
            self.canonicalize(ctx, body);
        }
    }
}

impl Apply {
    /// The value of an expression whose symbol `i` is `symbols[i]`. It builds an op, composed with those that define
    /// the symbols, only if the value is neither a constant nor one that exists.
    pub fn emit_folded(b: &mut Builder<'_>, expr: &AffineExpr, symbols: &[Extent]) -> Extent {
        let mut values = SmallVec::new();
        let input = |symbol: &Extent| match *symbol {
            Extent::Constant(constant) => constant.into(),
            Extent::Value(value) => {
                values.push(value);
                AffineExpr::Symbol(values.len() as u32 - 1)
            }
        };
        let expr = expr.substitute(&[], &symbols.iter().map(input).collect::<SmallVec<[_; 8]>>());
        let mut application = Application { results: vec![expr], dims: SmallVec::new(), symbols: values };
        application.compose(b.ctx, b);
        match (application.results[0].as_constant(), application.operand_of(&application.results[0])) {
            (Some(constant), _) if constant != terrace_ir::DYNAMIC => constant.into(),
            (_, Some(value)) => value.into(),
            _ => Self::emit(b, &application.operands(), &application.map()).into(),
        }
    }
}
