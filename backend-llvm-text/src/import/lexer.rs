//! The tokens of LLVM IR text.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    Word,
    /// A name that a colon follows: of a block, or of a field.
    Label,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name` or `!7`.
    Metadata,
    /// `#7` or `#dbg_value`.
    Hash,
    /// `^7`, an entry of a summary for link-time optimisation.
    Summary,
    Number,
    String,
    /// Punctuation, or a character that starts no token.
    Other,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'c> {
    pub kind: Kind,
    /// As it is written, with any sigil, quotes or colon.
    pub text: &'c str,
    pub start: usize,
}

/// What names a value, a block, a type or a node. `%7` and `%"7"` are different things.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Id<'c> {
    Number(u32),
    Text(Cow<'c, [u8]>),
}

impl<'c> Token<'c> {
    /// The text without its sigil or colon.
    pub fn bare(self) -> &'c str {
        match self.kind {
            Kind::Label => &self.text[..self.text.len() - 1],
            Kind::Local | Kind::Global | Kind::Comdat | Kind::Metadata | Kind::Hash => &self.text[1..],
            _ => self.text,
        }
    }

    /// The bytes that a string or a name stands for.
    pub fn bytes(self) -> Cow<'c, [u8]> {
        let bare = self.bare();
        bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(bare.as_bytes().into(), unescape)
    }

    pub fn id(self) -> Id<'c> {
        self.bare().parse().map_or_else(|_| Id::Text(self.bytes()), Id::Number)
    }
}

/// `\\` is a backslash and `\41` a byte. Any other backslash stands for itself.
fn unescape(text: &str) -> Cow<'_, [u8]> {
    let mut rest = text.as_bytes();
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

const IS_IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-');
        byte += 1;
    }
    table
};

fn name_end(bytes: &[u8], from: usize) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| IS_IN_NAME[usize::from(byte)]).count()
}

/// The offset after the string that opens at `quote`, if it is closed.
fn string_end(bytes: &[u8], quote: usize) -> Option<usize> {
    memchr::memchr(b'"', &bytes[quote + 1..]).map(|length| quote + length + 2)
}

/// The offset after the comment that starts at `at`, if one does.
fn comment_end(bytes: &[u8], at: usize) -> Option<usize> {
    let length = match bytes[at..] {
        [b';', ..] => memchr::memchr2(b'\n', b'\r', &bytes[at..]).unwrap_or(bytes.len() - at),
        [b'/', b'*', ..] => memchr::memmem::find(&bytes[at + 2..], b"*/")? + 4,
        _ => return None,
    };
    Some(at + length)
}

/// The first token at or after an offset.
pub(super) fn token_at(text: &str, mut start: usize) -> Token<'_> {
    let bytes = text.as_bytes();
    let first = loop {
        match bytes.get(start) {
            None => return Token { kind: Kind::End, text: "", start },
            Some(b' ' | b'\n' | b'\t' | b'\r') => start += 1,
            Some(&byte) => match comment_end(bytes, start) {
                Some(end) => start = end,
                None => break byte,
            },
        }
    };
    let after_sigil = |kind, may_be_quoted: bool| match bytes.get(start + 1) {
        Some(b'"') if may_be_quoted => string_end(bytes, start + 1).map(|end| (kind, end)),
        _ => Some((kind, name_end(bytes, start + 1))).filter(|&(_, end)| end > start + 1),
    };
    let or_label = |(kind, end)| if bytes.get(end) == Some(&b':') { (Kind::Label, end + 1) } else { (kind, end) };
    let found = match first {
        b'%' => after_sigil(Kind::Local, true),
        b'@' => after_sigil(Kind::Global, true),
        b'$' => after_sigil(Kind::Comdat, true).map(or_label),
        b'!' => after_sigil(Kind::Metadata, false),
        b'#' => after_sigil(Kind::Hash, false),
        b'^' => after_sigil(Kind::Summary, false),
        b'"' => string_end(bytes, start).map(|end| or_label((Kind::String, end))),
        b'0'..=b'9' | b'-' | b'+' => {
            let end = name_end(bytes, start + 1);
            let has_exponent = matches!(bytes[end - 1..], [b'e' | b'E', b'+', ..]);
            Some(or_label((Kind::Number, if has_exponent { name_end(bytes, end + 1) } else { end })))
        }
        _ if IS_IN_NAME[usize::from(first)] => Some(or_label((Kind::Word, name_end(bytes, start)))),
        _ => None,
    };
    let (kind, end) = found.unwrap_or_else(|| (Kind::Other, text.ceil_char_boundary(start + 1)));
    Token { kind, text: &text[start..end], start }
}

/// The offset after the bracket that closes the one at `open`. This is much faster than reading the tokens between.
pub(super) fn group_end(text: &str, open: usize) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), open, 0usize);
    let opener = bytes[open];
    let closer = match opener {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    };
    loop {
        at += bytes[at..].iter().position(|&byte| byte == opener || byte == closer || b"\";/".contains(&byte))?;
        at = match bytes[at] {
            b'"' => string_end(bytes, at)?,
            b';' | b'/' => comment_end(bytes, at)?,
            byte => {
                depth = if byte == opener { depth + 1 } else { depth - 1 };
                at + 1
            }
        };
        if depth == 0 {
            return Some(at);
        }
    }
}
