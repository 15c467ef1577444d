//! The two ways to write a map's operands: after it, as `(%i)[%n]`, and inside its results, as `[%i + symbol(%n)]`.

use smallvec::SmallVec;
use terrace_ir::OperandRef;
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::prelude::*;

/// Reads `(dimensions)[symbols]`. There must be `dims` of the first, if that is known.
pub(super) fn parse_inputs(
    p: &mut Parser<'_>,
    state: &OpState,
    dims: Option<u32>,
) -> Result<SmallVec<[OperandRef; 4]>> {
    let mut operands = p.operand_list("(", ")")?;
    if let Some(dims) = dims.filter(|&dims| dims as usize != operands.len()) {
        let (name, wanted) = (state.def.name, plural(dims as usize, "dimension"));
        bail!(state.loc, "'{name}' has a map of {wanted}, but is given {} in parentheses", operands.len());
    }
    if p.at("[") {
        operands.extend(p.operand_list("[", "]")?);
    }
    Ok(operands)
}

pub(super) fn print_inputs(p: &mut Printer<'_>, dims: u32, operands: &[Value]) {
    let (dims, symbols) = operands.split_at(dims as usize);
    p.list("(", dims.iter().copied(), ")", Printer::value);
    if !symbols.is_empty() {
        p.list("[", symbols.iter().copied(), "]", Printer::value);
    }
}

/// A map that is being read from expressions over values.
#[derive(Default)]
pub(super) struct InlineMap {
    results: Vec<AffineExpr>,
    dims: SmallVec<[(OperandRef, Value); 4]>,
    symbols: SmallVec<[(OperandRef, Value); 4]>,
}

impl InlineMap {
    /// Reads `[a, b]`.
    pub fn subscripts(p: &mut Parser<'_>) -> Result<Self> {
        let mut map = Self::default();
        map.read(p, Some(("[", "]")))?;
        Ok(map)
    }

    /// Reads a list of results between brackets, or else one, and returns how many. Within them, a value stays a
    /// dimension or a symbol as it is first written.
    pub fn read(&mut self, p: &mut Parser<'_>, brackets: Option<(&str, &str)>) -> Result<usize> {
        let mut seen = SmallVec::<[(Value, AffineExpr); 4]>::new();
        let mut leaf = |p: &mut Parser<'_>| {
            let is_symbol = p.eat("symbol");
            if !is_symbol && !p.at_operand() {
                return Ok(None);
            }
            let name = if is_symbol { p.between("(", ")", Parser::operand)? } else { p.operand()? };
            let value = p.resolve(name, Type::INDEX)?;
            if let Some((_, input)) = seen.iter().find(|(other, _)| *other == value) {
                return Ok(Some(input.clone()));
            }
            let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
            let position = list.iter().position(|&(_, other)| other == value).unwrap_or_else(|| {
                list.push((name, value));
                list.len() - 1
            }) as u32;
            let input = if is_symbol { AffineExpr::Symbol(position) } else { AffineExpr::Dim(position) };
            seen.push((value, input.clone()));
            Ok(Some(input))
        };
        let results = match brackets {
            Some((open, close)) => p.list(open, close, |p| p.affine_expr(&mut leaf))?,
            None => smallvec::smallvec![p.affine_expr(&mut leaf)?],
        };
        let count = results.len();
        self.results.extend(results);
        Ok(count)
    }

    pub fn operands(&self) -> impl Iterator<Item = (OperandRef, Value)> {
        self.dims.iter().chain(&self.symbols).copied()
    }

    pub fn into_attr(self, ctx: &Context) -> Attr {
        ctx.affine_map(AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, self.results))
    }
}

/// Writes some results of a map, with its operands in the place of its dimensions and symbols.
pub(super) fn print_inline(p: &mut Printer<'_>, map: &AffineMap, results: &[AffineExpr], operands: &[Value]) {
    p.comma_separated(results, |p, result| {
        p.affine_expr(result, &mut |p, leaf| {
            let (open, close) = if matches!(leaf, AffineExpr::Symbol(_)) { ("symbol(", ")") } else { ("", "") };
            p.list(open, map.position_of(leaf).map(|position| operands[position]), close, Printer::value);
        });
    });
}

pub(super) fn print_subscripts(p: &mut Printer<'_>, map: &AffineMap, operands: &[Value]) {
    p.write("[");
    print_inline(p, map, &map.results, operands);
    p.write("]");
}

/// `%SUBSCRIPTS(operands, map)` in a format.
pub(super) const SUBSCRIPTS: Directive = Directive {
    parse: |p, fields, members| {
        let map = InlineMap::subscripts(p)?;
        map.operands().for_each(|(name, _)| fields.add_operand(members[0], name));
        fields.state.set_property(p.ctx, members[1].index(), map.into_attr(p.ctx));
        Ok(())
    },
    print: |p, body, op, members| {
        if let Some(map) = body.property(op, members[1].index()).and_then(|map| map.as_affine_map(p.ctx)) {
            print_subscripts(p, map, body.operand_group(op, members[0].index()));
        }
    },
};
