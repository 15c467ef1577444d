//! Statements.

use terrace_ir::Result;

use super::Parser;
use crate::Type;
use crate::tree::{Expr, ExprKind, Stmt, StmtKind};

const LOOP_STYLES: [&str; 8] =
    ["for", "parallel", "unrolled", "vectorized", "extern", "gpu_block", "gpu_thread", "gpu_lane"];

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Stmt>> {
        self.expect("{")?;
        let mut stmts = Vec::new();
        while !self.next_line().starts_with('}') {
            stmts.push(self.stmt()?);
        }
        self.expect("}").map(|()| stmts)
    }

    fn stmt(&mut self) -> Result<Stmt> {
        Ok(Stmt { loc: self.loc(), kind: self.nested(Self::stmt_kind)? })
    }

    fn stmt_kind(&mut self) -> Result<StmtKind> {
        let (start, loc) = (self.at, self.loc());
        let word = self.word();
        let is_keyword = self.text[self.at..].starts_with([' ', '\t', '<']);
        Ok(match word {
            "assert" if self.eat("(") => {
                let condition = self.expr()?;
                self.expect(",")?;
                StmtKind::Assert { condition, error: self.last_operand()? }
            }
            "let" if is_keyword => {
                let (name, value) = self.binding()?;
                if self.eat_keyword("in") {
                    let kind = ExprKind::Let { name, value: value.into(), body: self.let_body()?.into() };
                    return Ok(StmtKind::Evaluate(Expr { loc, kind }));
                }
                StmtKind::Let { name, value }
            }
            "if" if is_keyword => {
                self.expect("(")?;
                let (condition, then) = (self.last_operand()?, self.block()?);
                let otherwise = match self.eat_keyword("else") {
                    true if self.rest().starts_with("if") => vec![self.stmt()?],
                    true => self.block()?,
                    false => Vec::new(),
                };
                StmtKind::If { condition, then, otherwise }
            }
            "predicate" if is_keyword => {
                self.expect("(")?;
                let predicate = self.last_operand()?;
                self.next_line();
                self.store(Some(predicate))?
            }
            "atomic" if is_keyword => {
                self.expect("(")?;
                let name = self.list(Self::name)?.into_iter().next().unwrap_or_default().0;
                StmtKind::Atomic { name, body: self.block()? }
            }
            "allocate" if is_keyword => self.allocate()?,
            "free" if is_keyword => StmtKind::Free { name: self.name()?.0 },
            "produce" if is_keyword => StmtKind::Produce { name: self.name()?.0, body: self.block()? },
            "consume" if is_keyword => StmtKind::Consume { name: self.name()?.0, body: self.block()? },
            _ if is_keyword && LOOP_STYLES.contains(&word) => self.for_loop(word)?,
            "" if !self.rest().starts_with('(') => return Err(self.expected("a statement or '}'")),
            _ => {
                let is_store = self.rest().starts_with('[');
                self.at = start;
                if is_store { self.store(None)? } else { StmtKind::Evaluate(self.expr()?) }
            }
        })
    }

    fn for_loop(&mut self, style: &str) -> Result<StmtKind> {
        if self.eat("<") {
            self.word();
            self.expect(">")?;
        }
        self.expect("(")?;
        let name = self.name()?.0;
        self.expect(",")?;
        let [min, extent] = self.operands()?;
        Ok(StmtKind::For { style: style.to_owned(), name, min, extent, body: self.block()? })
    }

    fn store(&mut self, predicate: Option<Expr>) -> Result<StmtKind> {
        let (buffer, index) = (self.name()?.0, self.subscript()?);
        self.expect("=")?;
        self.next_line();
        Ok(StmtKind::Store { buffer, index, value: self.expr()?, predicate })
    }

    fn allocate(&mut self) -> Result<StmtKind> {
        let name = self.name()?.0;
        self.expect("[")?;
        let element = self.ty().filter(|ty: &Type| ty.lanes == 1).ok_or_else(|| self.expected("an element type"))?;
        let size = self.eat("*").then(|| self.expr()).transpose()?;
        self.expect("]")?;
        if self.eat_keyword("in") {
            self.name()?;
        }
        let condition = self.eat_keyword("if").then(|| self.expr()).transpose()?;
        let mut custom = None;
        if self.eat_keyword_on_any_line("custom_new") {
            self.expect("{")?;
            custom = Some(self.expr()?);
            self.expect("}")?;
        }
        if self.eat_keyword_on_any_line("custom_delete") {
            self.skip_line();
        }
        Ok(StmtKind::Allocate { name, element, size, condition, custom })
    }
}
