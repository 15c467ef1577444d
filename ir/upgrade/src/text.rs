//! Tokenised text, and the patterns with which rules take it apart.

use std::fmt;
use std::ops::{Deref, Range};

use rustc_hash::FxHashMap;

use crate::tokens::{self, Kind, Token};

pub(crate) struct Text<'t> {
    pub source: &'t str,
    pub tokens: Vec<Token>,
    /// For `#name` and `!name`, the number of the token at which its definition starts.
    aliases: FxHashMap<&'t str, usize>,
}

/// Some tokens in a row. It dereferences to their text.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'t> {
    pub first: usize,
    /// The number of the token after the last.
    pub end: usize,
    text: &'t str,
}

impl<'t> Deref for Piece<'t> {
    type Target = &'t str;

    fn deref(&self) -> &&'t str {
        &self.text
    }
}

impl fmt::Display for Piece<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)
    }
}

/// A vector, tensor or memref type.
pub(crate) struct Shaped<'t> {
    pub kind: &'t str,
    /// As they are written: `4`, `?`, `[4]`, or one `*`.
    pub sizes: Vec<&'t str>,
    pub element: &'t str,
}

impl Shaped<'_> {
    /// The type of this kind with the same element, without the first `skipped` dimensions.
    pub fn spell(&self, kind: &str, skipped: usize) -> String {
        let sizes: String = self.sizes.iter().skip(skipped).flat_map(|&size| [size, "x"]).collect();
        format!("{kind}<{sizes}{}>", self.element)
    }

    pub fn holds_floats(&self) -> bool {
        self.element.starts_with(['f', 'b'])
    }
}

impl<'t> Text<'t> {
    pub fn new(source: &'t str) -> Self {
        let mut text = Self { source, tokens: tokens::split(source), aliases: FxHashMap::default() };
        let mut at = 0;
        while at < text.tokens.len() {
            if text.defines_alias(at) {
                text.aliases.insert(text.token(at), at + 2);
            }
            at = text.after(at);
        }
        text
    }

    pub fn defines_alias(&self, at: usize) -> bool {
        (self.is(at, Kind::Attr) || self.is(at, Kind::Type)) && self.token(at + 1) == "="
    }

    /// Empty beyond the end.
    pub fn token(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", |token| &self.source[token.start..token.end])
    }

    pub fn token_before(&self, at: usize) -> &'t str {
        at.checked_sub(1).map_or("", |before| self.token(before))
    }

    pub fn is(&self, at: usize, kind: Kind) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == kind)
    }

    /// The token after this one, or after its brackets if it opens some.
    pub fn after(&self, at: usize) -> usize {
        self.tokens.get(at).and_then(|token| token.closer).unwrap_or(at) + 1
    }

    /// The bytes of some tokens. No tokens are at the end of the one before.
    pub fn bytes(&self, first: usize, end: usize) -> Range<usize> {
        let last = end.min(self.tokens.len()).checked_sub(1).map_or(0, |last| self.tokens[last].end);
        self.tokens.get(first).map_or(last, |token| token.start.min(last))..last
    }

    pub fn piece(&self, first: usize, end: usize) -> Piece<'t> {
        Piece { first, end, text: &self.source[self.bytes(first, end)] }
    }

    /// The token, with all up to its partner if it opens brackets.
    pub fn group(&self, at: usize) -> Piece<'t> {
        self.piece(at, self.after(at))
    }

    /// What stands in the brackets that this token opens, if it is `opener`.
    pub fn inside(&self, at: usize, opener: &str) -> Option<Piece<'t>> {
        let closer = self.tokens.get(at)?.closer.filter(|_| self.token(at) == opener)?;
        Some(self.piece(at + 1, closer))
    }

    /// The tokens of a piece that are in none of its brackets, with the opening brackets themselves.
    pub fn outer_tokens(&self, piece: Piece<'t>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(piece.first), |&at| Some(self.after(at))).take_while(move |&at| at < piece.end)
    }

    /// The parts between commas.
    pub fn items(&self, list: Piece<'t>) -> Vec<Piece<'t>> {
        let commas = self.outer_tokens(list).filter(|&at| self.token(at) == ",");
        let (ends, mut first) = (commas.chain((list.first < list.end).then_some(list.end)), list.first);
        ends.map(|end| self.piece(std::mem::replace(&mut first, end + 1), end)).collect()
    }

    /// The end of the type, or of the attribute without a type, that starts here.
    fn end_of_type(&self, mut at: usize) -> usize {
        while self.token(at) == "(" && self.token(self.after(at)) == "->" {
            at = self.after(at) + 1;
        }
        let has_parameters = !self.is(at, Kind::Punctuation) && self.token(at + 1) == "<";
        self.after(at + usize::from(has_parameters))
    }

    /// The definition of an alias; any other piece itself.
    pub fn resolve(&self, mut piece: Piece<'t>) -> Piece<'t> {
        while let Some(&first) = self.aliases.get(piece.text).filter(|&&first| first < piece.first) {
            piece = self.piece(first, self.end_of_type(first));
        }
        piece
    }

    /// Matches the whole piece against a pattern, and returns what its placeholders stand for. Other words of the
    /// pattern stand for themselves.
    ///
    /// | Placeholder | Stands for |
    /// |---|---|
    /// | `%`, `@`, `W`, `N`, `S` | A value, a symbol, a word, a number, a string |
    /// | `T` | A type, or an attribute without a type |
    /// | `%,`, `T,` | Any number of values; one or more types |
    /// | `()`, `[]`, `{}`, `<>` | Brackets, of which it gives the contents |
    /// | `A` | An attribute dictionary with the space before it, or nothing |
    /// | `*` | The rest |
    pub fn read<const N: usize>(&self, piece: Piece<'t>, pattern: &str) -> Option<[Piece<'t>; N]> {
        let (mut at, mut found, mut count) = (piece.first, [piece; N], 0);
        for word in pattern.split(' ') {
            let one = |kind| self.is(at, kind).then(|| self.group(at));
            let part = match word {
                "%" => one(Kind::Value)?,
                "@" => one(Kind::Symbol)?,
                "W" => one(Kind::Word)?,
                "N" => one(Kind::Number)?,
                "S" => one(Kind::String)?,
                "T" => self.piece(at, self.end_of_type(at)),
                "T," => self.list(at, |at| self.end_of_type(at)),
                "%," if at < piece.end && self.is(at, Kind::Value) => self.list(at, |at| at + 1),
                "A" if at < piece.end && self.token(at) == "{" => {
                    let text = &self.source[self.bytes(at, at).start..self.bytes(at, self.after(at)).end];
                    Piece { text, ..self.group(at) }
                }
                "%," | "A" => self.piece(at, at),
                "*" => self.piece(at, piece.end.max(at)),
                "()" | "[]" | "{}" | "<>" => {
                    (found[count], count, at) = (self.inside(at, &word[..1])?, count + 1, self.after(at));
                    continue;
                }
                _ if self.token(at) == word => {
                    at += 1;
                    continue;
                }
                _ => return None,
            };
            (found[count], count, at) = (part, count + 1, part.end);
        }
        debug_assert_eq!(count, N, "the pattern '{pattern}' has another number of placeholders");
        (at == piece.end).then_some(found)
    }

    fn list(&self, first: usize, end_of_item: impl Fn(usize) -> usize) -> Piece<'t> {
        let mut end = end_of_item(first);
        while self.token(end) == "," {
            end = end_of_item(end + 1);
        }
        self.piece(first, end)
    }

    /// The whole `key = value` in a dictionary or its alias, and the value.
    pub fn entry(&self, dictionary: Piece<'t>, key: &str) -> Option<(Piece<'t>, Piece<'t>)> {
        let [entries] = self.read(self.resolve(dictionary), "{}")?;
        let entry = self.items(entries).into_iter().find(|entry| self.token(entry.first).trim_matches('"') == key)?;
        Some((entry, self.piece((entry.first + 2).min(entry.end), entry.end)))
    }

    /// The items of `[a, b]` or of its alias.
    pub fn array(&self, array: Piece<'t>) -> Option<Vec<Piece<'t>>> {
        self.read(self.resolve(array), "[]").map(|[items]| self.items(items))
    }

    pub fn shaped(&self, ty: Piece<'t>) -> Option<Shaped<'t>> {
        let [kind, inside] = self.read(self.resolve(ty), "W <>")?;
        let (mut element, mut sizes) = (self.items(inside).first()?.text, Vec::new());
        while element.starts_with(|first: char| first.is_ascii_digit() || "?*[".contains(first)) {
            let (size, rest) = element.split_once('x')?;
            sizes.push(size.trim());
            element = rest.trim_start();
        }
        Some(Shaped { kind: kind.text, sizes, element })
    }

    pub fn is_shaped(&self, ty: Piece<'t>, kind: &str) -> bool {
        self.token(self.resolve(ty).first) == kind
    }
}
