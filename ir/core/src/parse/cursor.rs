//! Tokens: punctuation, keywords, names and strings, and errors about them.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::Parser;
use crate::{Diagnostic, Loc, MAX_NESTING, Name, Result, describe_character};

const KEYWORD_START: u8 = 1;
const KEYWORD_PART: u8 = 2;
const NAME_PART: u8 = 4;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => KEYWORD_START | KEYWORD_PART | NAME_PART,
            b'0'..=b'9' | b'$' | b'.' => KEYWORD_PART | NAME_PART,
            b'-' => NAME_PART,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// Whether the text can be written without quotes, as a keyword, a key or a symbol's name.
pub(crate) fn is_keyword(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| is(first, KEYWORD_START)) && text.iter().all(|&byte| is(byte, KEYWORD_PART))
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn byte_at(&self, position: usize) -> u8 {
        self.text.as_bytes().get(position).copied().unwrap_or(0)
    }

    /// The first byte of the next token; 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.position)
    }

    pub(super) fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    /// The offset of the next token, to keep for [`Self::error_at`].
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// The location of the next token.
    #[inline]
    pub fn loc(&self) -> Loc {
        Loc::at(self.source, self.position)
    }

    /// Ends the current token at `end`, and skips the space and comments after it.
    #[inline]
    pub(super) fn seek(&mut self, mut end: usize) {
        self.previous_end = end;
        loop {
            match self.byte_at(end) {
                b' ' | b'\n' | b'\t' | b'\r' => end += 1,
                0 if end < self.text.len() => end += 1,
                b'/' if self.byte_at(end + 1) == b'/' => end = self.end_of_line(end),
                _ => break,
            }
        }
        self.position = end;
    }

    pub(super) fn end_of_line(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[from..]).map_or(self.text.len(), |length| from + length)
    }

    #[inline]
    pub(super) fn scan(&self, from: usize, accepts: impl Fn(u8) -> bool) -> usize {
        let rest = self.text.as_bytes().get(from..).unwrap_or_default();
        from + rest.iter().position(|&byte| !accepts(byte)).unwrap_or(rest.len())
    }

    /// Whether this punctuation or whole keyword is next.
    #[inline(always)]
    pub fn at(&self, token: &str) -> bool {
        match *token.as_bytes() {
            [first, ..] if self.peek() != first => false,
            [only] if only != b'-' && only != b'{' && !is(only, KEYWORD_START) => true,
            _ => self.at_whole(token.as_bytes()),
        }
    }

    /// Whether the token is next, and is not the start of a longer one.
    fn at_whole(&self, token: &[u8]) -> bool {
        match (token, self.text.as_bytes()[self.position..].strip_prefix(token)) {
            (_, None) | (b"-", Some([b'>', ..])) | (b"{", Some([b'-', b'#', ..])) => false,
            (&[first, ..], Some(&[next, ..])) => !(is(first, KEYWORD_START) && is(next, KEYWORD_PART)),
            _ => true,
        }
    }

    /// Reads this punctuation or keyword if it is next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.seek(self.position + token.len());
        }
        found
    }

    /// As [`Self::eat`], but only if `follows` holds for the text after the token.
    pub fn eat_if_before(&mut self, token: &str, follows: impl FnOnce(&Self) -> bool) -> bool {
        let before = (self.position, self.previous_end);
        let found = self.eat(token) && follows(self);
        if !found {
            (self.position, self.previous_end) = before;
        }
        found
    }

    /// Reads this punctuation or keyword.
    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> Diagnostic {
        let what = format!("'{token}'");
        if is_keyword(token.as_bytes()) { self.unexpected(&what) } else { self.expected(&what) }
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.error_at(self.position, message)
    }

    /// An error at an earlier [position](Self::position) in the text.
    #[cold]
    pub fn error_at(&self, position: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Loc::at(self.source, position), message)
    }

    fn found(&self) -> String {
        let Some(first) = self.text[self.position..].chars().next() else { return "the end of the file".into() };
        if let Some(name) = describe_character(first) {
            return name;
        }
        // Readers of files put the escape in place of such a byte.
        if let [b'\\', high @ (b'8' | b'9' | b'A'..=b'F'), low, ..] = self.text.as_bytes()[self.position..]
            && low.is_ascii_hexdigit()
        {
            return format!("a byte that is not UTF-8 (0x{}{})", char::from(high), char::from(low));
        }
        let is_word = is(self.peek(), KEYWORD_PART) || "%^@#!".contains(first);
        let end = if is_word { self.scan(self.position + 1, |byte| is(byte, KEYWORD_PART)) } else { self.position + 1 };
        format!("'{}'", &self.text[self.position..end.min(self.position + 40)])
    }

    /// "expected `what`, found ...". If the next token starts a line, the error is at the end of the last one, where
    /// the missing thing belongs.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let on_new_line = self.previous_end > 0 && self.text[self.previous_end..self.position].contains('\n');
        let at = if on_new_line && self.peek().is_ascii() { self.previous_end } else { self.position };
        self.error_at(at, format!("expected {what}, found {}", self.found()))
    }

    /// "expected `what`, found ...", at the next token.
    #[cold]
    pub fn unexpected(&self, what: &str) -> Diagnostic {
        self.error(format!("expected {what}, found {}", self.found()))
    }

    /// Runs `read` one level deeper, within the limit on nesting.
    #[inline]
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[cold]
    pub(super) fn too_deep(&self) -> Diagnostic {
        self.error(format!("this is nested more deeply than the limit of {MAX_NESTING} levels"))
    }

    /// The keyword ahead, which stays unread.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'a str> {
        is(self.peek(), KEYWORD_START)
            .then(|| &self.text[self.position..self.scan(self.position, |byte| is(byte, KEYWORD_PART))])
    }

    /// Reads a keyword, if one is ahead.
    #[inline]
    pub fn optional_keyword(&mut self) -> Option<&'a str> {
        self.peek_keyword().inspect(|keyword| self.seek(self.position + keyword.len()))
    }

    /// Reads a keyword, or fails.
    pub fn keyword(&mut self) -> Result<&'a str> {
        self.optional_keyword().ok_or_else(|| self.unexpected("a keyword"))
    }

    /// Reads one of the keywords, quoted or not, and returns its position among them.
    pub fn one_of(&mut self, keywords: &[&str]) -> Result<usize> {
        let (start, previous_end) = (self.position, self.previous_end);
        let word = if self.at("\"") { Some(self.string()?.as_str(self.ctx)) } else { self.optional_keyword() };
        keywords.iter().position(|&keyword| Some(keyword) == word).ok_or_else(|| {
            (self.position, self.previous_end) = (start, previous_end);
            self.unexpected(&format!("one of: {}", keywords.join(", ")))
                .with_suggestion(word.unwrap_or(""), keywords.iter().copied())
        })
    }

    /// Reads the name after a `%`, `^`, `#` or `!`, which is the next byte.
    #[inline]
    pub(super) fn prefixed_name(&mut self) -> Result<&'a str> {
        let start = self.position + 1;
        let end = if self.byte_at(start).is_ascii_digit() {
            self.scan(start, |byte| byte.is_ascii_digit())
        } else {
            self.scan(start, |byte| is(byte, NAME_PART))
        };
        if end == start {
            return Err(self.error(format!("expected a name after '{}'", char::from(self.peek()))));
        }
        self.seek(end);
        Ok(&self.text[start..end])
    }

    /// The offset of the quote that closes the string opened at `start`.
    pub(super) fn closing_quote(&self, start: usize) -> Result<usize> {
        let mut at = start + 1;
        loop {
            let rest = self.text.as_bytes().get(at..).unwrap_or_default();
            at += memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
            match self.byte_at(at) {
                b'"' => return Ok(at),
                b'\\' if self.byte_at(at + 1) != b'\n' => at += 2,
                _ => return Err(self.unclosed_string(start)),
            }
        }
    }

    #[cold]
    fn unclosed_string(&self, start: usize) -> Diagnostic {
        let line = &self.text[start..self.end_of_line(start)];
        let curly = line.chars().rfind(|letter| matches!(letter, '\u{201c}' | '\u{201d}')).and_then(describe_character);
        let hint = curly.map(|curly| format!("; {curly} does not close it")).unwrap_or_default();
        self.error_at(start, format!("this string is not closed on its line{hint}"))
    }

    /// Reads a quoted string, and returns its bytes with the escapes undone.
    pub fn string_bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a quoted string"));
        }
        let (start, end) = (self.position + 1, self.closing_quote(self.position)?);
        let written = &self.text.as_bytes()[start..end];
        self.seek(end + 1);
        if memchr::memchr(b'\\', written).is_none() {
            return Ok(written.into());
        }
        let (mut bytes, mut rest) = (Vec::with_capacity(written.len()), written);
        while !rest.is_empty() {
            let (byte, length) = match *rest {
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', quoted @ (b'"' | b'\\'), ..] => (quoted, 2),
                [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    (super::numbers::hex_pair(high, low), 3)
                }
                [b'\\', ..] => {
                    let error = self.error_at(end - rest.len(), "unknown escape in a string");
                    return Err(error.with_help(r#"the escapes are \\, \", \n, \t and \ with two hexadecimal digits"#));
                }
                _ => (rest[0], 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        Ok(bytes.into())
    }

    /// Reads a quoted string.
    pub fn string(&mut self) -> Result<Name> {
        self.string_bytes().map(|bytes| self.ctx.name_from_bytes(&bytes))
    }

    /// Reads a keyword or a quoted string; `what` names it in the error.
    pub fn keyword_or_string(&mut self, what: &str) -> Result<Name> {
        match self.optional_keyword() {
            Some(keyword) => Ok(self.ctx.name(keyword)),
            None if self.at("\"") => self.string(),
            None => Err(self.expected(what)),
        }
    }

    /// Reads `@name` or `@"any text"`.
    pub fn symbol_name(&mut self) -> Result<Name> {
        let after = self.byte_at(self.position + 1);
        if self.peek() != b'@' || !(after == b'"' || is(after, KEYWORD_START)) {
            return Err(self.unexpected("a symbol's name, such as @name"));
        }
        self.position += 1;
        self.keyword_or_string("a name")
    }

    /// Reads one or more items with commas between them.
    #[inline]
    pub fn comma_separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<SmallVec<[T; 4]>> {
        let mut items = SmallVec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// Reads any number of items with commas between them, between `open` and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<SmallVec<[T; 4]>> {
        self.expect(open)?;
        let items = if self.at(close) { SmallVec::new() } else { self.comma_separated(item)? };
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("',' or '{close}'"))) }
    }

    /// Reads one item between `open` and `close`.
    pub fn between<T>(&mut self, open: &str, close: &str, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let item = item(self)?;
        self.expect(close).map(|()| item)
    }

    /// Reads `token` and then the item, if `token` is next.
    pub fn after<T>(&mut self, token: &str, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(token).then(|| item(self)).transpose()
    }
}
