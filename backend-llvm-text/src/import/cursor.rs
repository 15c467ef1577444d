//! Stepping through tokens, and saying what was expected.

use std::str::FromStr;

use terrace_ir::{Diagnostic, Loc, MAX_NESTING, Name, Result};

use super::Importer;
use super::lexer::{Kind, Token, group_end, token_at};

impl<'c> Importer<'c> {
    pub(super) fn loc(&self, offset: usize) -> Loc {
        Loc::at(self.source, offset)
    }

    pub(super) fn error_at(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.loc(offset), message)
    }

    pub(super) fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match (self.token.kind, self.token.text) {
            (Kind::End, _) => "the end of the file".to_owned(),
            (_, "\"") => "a string that is never closed".to_owned(),
            (_, text) => (text.chars().next().and_then(terrace_ir::describe_character))
                .unwrap_or_else(|| format!("'{}'", text[..text.floor_char_boundary(60)].escape_debug())),
        };
        self.error_at(self.token.start, format!("expected {wanted}, but found {found}"))
    }

    pub(super) fn seek(&mut self, offset: usize) {
        self.token = token_at(self.text, offset);
    }

    /// Reads something elsewhere in the text, and comes back.
    pub(super) fn read_at<T>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let here = std::mem::replace(&mut self.token, token_at(self.text, offset));
        let result = read(self);
        self.token = here;
        result
    }

    /// The token after the current one.
    pub(super) fn peek(&self) -> Token<'c> {
        token_at(self.text, self.token.start + self.token.text.len())
    }

    /// Returns the current token and moves past it.
    pub(super) fn advance(&mut self) -> Token<'c> {
        let next = self.peek();
        std::mem::replace(&mut self.token, next)
    }

    #[inline]
    pub(super) fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    #[inline]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.advance()).is_some()
    }

    #[inline]
    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    /// Moves past the current token if `meaning` knows it.
    pub(super) fn eat_with<T>(&mut self, meaning: impl FnOnce(&'c str) -> Option<T>) -> Option<T> {
        meaning(self.token.text).inspect(|_| _ = self.advance())
    }

    pub(super) fn expect_with<T>(&mut self, wanted: &str, meaning: impl FnOnce(&'c str) -> Option<T>) -> Result<T> {
        self.eat_with(meaning).ok_or_else(|| self.expected(wanted))
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, wanted: &str) -> Result<Token<'c>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(wanted)) }
    }

    pub(super) fn number<T: FromStr>(&mut self, wanted: &str) -> Result<T> {
        self.expect_with(wanted, |text| text.parse().ok())
    }

    pub(super) fn string(&mut self) -> Result<Name> {
        self.expect_kind(Kind::String, "a string").map(|token| self.ctx.name_from_bytes(&token.bytes()))
    }

    /// Reads what follows `keyword`, if that is next.
    pub(super) fn after<T>(&mut self, keyword: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.eat(keyword) { read(self).map(Some) } else { Ok(None) }
    }

    pub(super) fn parenthesized<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inside = read(self)?;
        self.expect(")").map(|()| inside)
    }

    /// Reads any number of items with commas between them, inside brackets.
    pub(super) fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("',' or '{close}'")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Moves past one token, or past a bracket and all that it holds.
    pub(super) fn skip(&mut self) -> Result<()> {
        let Token { text: bracket @ ("(" | "[" | "{"), start, .. } = self.token else {
            self.advance();
            return Ok(());
        };
        let end = group_end(self.text, start);
        self.seek(end.ok_or_else(|| self.error_at(start, format!("this '{bracket}' is never closed")))?);
        Ok(())
    }

    /// Runs something that may lead back to itself, up to a limit.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_depth(self.depth + 1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub(super) fn check_depth(&self, depth: u32) -> Result<()> {
        // What is imported must still be within the limit when it is printed inside a function and read again.
        const LIMIT: u32 = MAX_NESTING / 4;
        if depth > LIMIT {
            return Err(self.error_at(self.token.start, format!("this is nested more than {LIMIT} levels deep")));
        }
        Ok(())
    }
}
