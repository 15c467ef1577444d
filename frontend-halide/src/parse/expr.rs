//! Expressions.

use terrace_ir::{Loc, Result, bail, plural};

use super::{Parser, is_in_word};
use crate::tree::{BinaryOp, Expr, ExprKind};
use crate::types::MAX_LANES;
use crate::{Kind, Type};

/// Each operator, and how tightly it binds.
const OPERATORS: [(&str, BinaryOp, u8); 13] = [
    ("||", BinaryOp::Or, 0),
    ("&&", BinaryOp::And, 1),
    ("==", BinaryOp::Eq, 2),
    ("!=", BinaryOp::Ne, 2),
    ("<=", BinaryOp::Le, 3),
    (">=", BinaryOp::Ge, 3),
    ("<", BinaryOp::Lt, 3),
    (">", BinaryOp::Gt, 3),
    ("+", BinaryOp::Add, 4),
    ("-", BinaryOp::Sub, 4),
    ("*", BinaryOp::Mul, 5),
    ("/", BinaryOp::Div, 5),
    ("%", BinaryOp::Mod, 5),
];

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    fn binary(&mut self, least: u8) -> Result<Expr> {
        let (depth, mut lhs) = (self.depth, self.primary()?);
        while let Some(&(token, op, level)) = OPERATORS.iter().find(|(token, ..)| self.rest().starts_with(token))
            && level >= least
        {
            let loc = self.loc();
            self.eat(token);
            self.descend()?;
            lhs = Expr { loc, kind: ExprKind::Binary(op, Box::new([lhs, self.binary(level + 1)?])) };
        }
        self.depth = depth;
        Ok(lhs)
    }

    /// An expression and a closing parenthesis.
    pub(super) fn last_operand(&mut self) -> Result<Expr> {
        let expr = self.expr()?;
        self.expect(")").map(|()| expr)
    }

    /// Expressions between commas, and a closing parenthesis.
    pub(super) fn operands<const N: usize>(&mut self) -> Result<[Expr; N]> {
        let loc = self.loc();
        match self.list(Self::expr)?.try_into() {
            Ok(operands) => Ok(operands),
            Err(found) => bail!(loc, "expected {}, but found {}", plural(N, "operand"), Vec::len(&found)),
        }
    }

    /// What follows `let`.
    pub(super) fn binding(&mut self) -> Result<(String, Expr)> {
        let name = self.name()?.0;
        self.expect("=")?;
        Ok((name, self.expr()?))
    }

    pub(super) fn let_body(&mut self) -> Result<Expr> {
        self.next_line();
        self.expr()
    }

    /// An index in brackets. What Halide knows of its alignment is left out.
    pub(super) fn subscript(&mut self) -> Result<Expr> {
        self.expect("[")?;
        let index = self.expr()?;
        if self.eat("aligned(") {
            self.operands::<2>()?;
        }
        self.expect("]").map(|()| index)
    }

    /// A number's type, or a C type in parentheses.
    pub(super) fn ty(&mut self) -> Option<Type> {
        self.type_in_parentheses().or_else(|| Type::parse(self.word()))
    }

    fn type_in_parentheses(&mut self) -> Option<Type> {
        let rest = self.rest().strip_prefix('(')?;
        let inside = &rest[..rest.find(['(', ')', '\n'])?];
        let after = rest[inside.len()..].strip_prefix(')')?;
        let is_pointer = inside.trim_end_matches("const").trim_end().ends_with('*');
        let is_alias = inside.chars().all(is_in_word) && after.starts_with(is_in_word);
        let ty = Type::parse(inside).or((is_pointer || is_alias).then_some(Type::HANDLE))?;
        self.at = self.text.len() - after.len();
        Some(ty)
    }

    fn primary(&mut self) -> Result<Expr> {
        self.nested(|p| {
            let (loc, ty) = (p.loc(), p.type_in_parentheses());
            let kind = if p.eat("(") {
                let inner = p.last_operand()?;
                let Some(ty) = ty else { return Ok(inner) };
                ExprKind::Cast(ty, inner.into())
            } else if p.eat("!") {
                ExprKind::Not(p.primary()?.into())
            } else if p.eat("\"") {
                ExprKind::String(p.string(loc)?)
            } else if p.eat_keyword("let") {
                let (name, value) = p.binding()?;
                p.expect("in")?;
                ExprKind::Let { name, value: value.into(), body: p.let_body()?.into() }
            } else {
                p.starting_with_word(loc, ty)?
            };
            Ok(Expr { loc, kind })
        })
    }

    fn starting_with_word(&mut self, loc: Loc, ty: Option<Type>) -> Result<ExprKind> {
        let word = self.word();
        Ok(match self.text[self.at..].chars().next() {
            _ if word.is_empty() => return Err(self.expected("an expression")),
            Some('<') if word == "reinterpret" => {
                self.eat("<");
                let ty = self.ty().ok_or_else(|| self.expected("a type"))?;
                self.expect(">(")?;
                ExprKind::Reinterpret(ty, self.last_operand()?.into())
            }
            Some('(') => {
                self.eat("(");
                self.call(word, loc, ty)?
            }
            Some('[') => {
                let index = self.subscript()?.into();
                let predicate = self.eat_keyword("if").then(|| self.primary()).transpose()?.map(Box::new);
                ExprKind::Load { buffer: word.to_owned(), index, predicate }
            }
            _ => number(word, loc, ty)?.unwrap_or_else(|| ExprKind::Variable { name: word.to_owned(), ty }),
        })
    }

    fn call(&mut self, name: &str, loc: Loc, ty: Option<Type>) -> Result<ExprKind> {
        let lanes = |count: Option<i128>| match count {
            Some(count) if (1..=MAX_LANES.into()).contains(&count) => Ok(count as u32),
            _ => bail!(loc, "a vector needs a constant number of lanes, from 1 to {MAX_LANES}"),
        };
        Ok(match name {
            "min" => ExprKind::Binary(BinaryOp::Min, self.operands()?.into()),
            "max" => ExprKind::Binary(BinaryOp::Max, self.operands()?.into()),
            "select" => ExprKind::Select(self.operands()?.into()),
            "ramp" => {
                let [base, stride, count] = self.operands()?;
                ExprKind::Ramp { base: base.into(), stride: stride.into(), lanes: lanes(count.as_int())? }
            }
            _ if let Some(Ok(count)) = name.strip_prefix('x').map(str::parse) => {
                ExprKind::Broadcast { lanes: lanes(Some(count))?, value: self.last_operand()?.into() }
            }
            _ if let Some(ty) = Type::parse(name) => ExprKind::Cast(ty, self.last_operand()?.into()),
            _ => {
                ExprKind::Call { name: name.to_owned(), ty: ty.unwrap_or(Type::I32), arguments: self.list(Self::expr)? }
            }
        })
    }

    /// From after the opening quote. Escapes other than those of quotes and backslashes stay as they are.
    fn string(&mut self, loc: Loc) -> Result<String> {
        let (mut text, mut chars) = (String::new(), self.text[self.at..].chars());
        loop {
            match chars.next() {
                Some('"') => break,
                Some('\\') if chars.as_str().starts_with(['"', '\\']) => text.extend(chars.next()),
                Some('\n') | None => bail!(loc, "this string has no closing quote"),
                Some(c) => text.push(c),
            }
        }
        self.at = self.text.len() - chars.as_str().len();
        Ok(text)
    }
}

/// None if the word is a name.
fn number(word: &str, loc: Loc, ty: Option<Type>) -> Result<Option<ExprKind>> {
    if let Ok(value) = word.parse::<i128>() {
        let ty = ty.unwrap_or(Type::I32);
        if ty.is_float() || ty.lanes > 1 || !(ty.range().0..=ty.range().1).contains(&value) {
            bail!(loc, "{value} is not a value of the type '{ty}'");
        }
        return Ok(Some(ExprKind::Int(ty, value)));
    }
    let float = |(suffix, bits)| {
        let digits = word.strip_suffix(suffix)?;
        let is_number = digits.contains('.') || matches!(digits.trim_start_matches('-'), "inf" | "nan");
        Some(ExprKind::Float(Type::scalar(Kind::Float, bits), digits.parse().ok().filter(|_| is_number)?))
    };
    Ok([("", 64), ("f", 32), ("h", 16)].into_iter().find_map(float).filter(|_| ty.is_none()))
}
