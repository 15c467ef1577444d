//! Splits text into tokens and pairs its brackets. Any text can be split; judging it is left to the parser.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Kind {
    Word,
    Number,
    String,
    /// `%name` or `%name#1`.
    Value,
    /// `@name`.
    Symbol,
    /// `^name`.
    Block,
    /// `#name`.
    Attr,
    /// `!name`.
    Type,
    Punctuation,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    /// For an opening bracket, the number of the token that closes it.
    pub closer: Option<usize>,
}

fn is_word_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

fn scan(text: &[u8], from: usize, accepts: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|&&byte| accepts(byte)).count()
}

fn end_of_string(text: &[u8], quote: usize) -> usize {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let closes = byte == b'\n' || (byte == b'"' && !is_escaped);
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    text[quote + 1..].iter().position(closes).map_or(text.len(), |length| quote + length + 2)
}

fn token_at(source: &str, start: usize) -> (Kind, usize) {
    let text = source.as_bytes();
    let name = || scan(text, start + 1, |byte| is_word_part(byte) || byte == b'-');
    match text[start..] {
        [b'"', ..] => (Kind::String, end_of_string(text, start)),
        [b'@', b'"', ..] => (Kind::Symbol, end_of_string(text, start + 1)),
        [b'@', ..] => (Kind::Symbol, scan(text, start + 1, is_word_part)),
        [b'%', ..] => (Kind::Value, scan(text, name(), |byte| byte == b'#' || byte.is_ascii_digit())),
        [b'^', ..] => (Kind::Block, name()),
        [b'#', ..] => (Kind::Attr, name()),
        [b'!', ..] => (Kind::Type, name()),
        [b'0'..=b'9', ..] => (Kind::Number, scan(text, start, is_word_part)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, scan(text, start, is_word_part)),
        [b'-', b'>', ..] | [b'<', b'=', ..] => (Kind::Punctuation, start + 2),
        _ => (Kind::Punctuation, source.ceil_char_boundary(start + 1)),
    }
}

pub(crate) fn split(source: &str) -> Vec<Token> {
    let (text, mut tokens, mut open) = (source.as_bytes(), Vec::<Token>::new(), Vec::<(u8, usize)>::new());
    let mut at = 0;
    loop {
        at = scan(text, at, |byte| byte.is_ascii_whitespace());
        if at == text.len() {
            return tokens;
        }
        if text[at..].starts_with(b"//") {
            at = scan(text, at, |byte| byte != b'\n' && byte != b'\r');
            continue;
        }
        let (kind, end) = token_at(source, at);
        match text[at..end] {
            [b'('] => open.push((b')', tokens.len())),
            [b'['] => open.push((b']', tokens.len())),
            [b'{'] => open.push((b'}', tokens.len())),
            [b'<'] => open.push((b'>', tokens.len())),
            [closer @ (b')' | b']' | b'}' | b'>')] => {
                // A '<' or a '>' that has no partner inside its brackets is a comparison.
                while closer != b'>' && open.pop_if(|&mut (awaited, _)| awaited == b'>').is_some() {}
                if let Some((_, opener)) = open.pop_if(|&mut (awaited, _)| awaited == closer) {
                    tokens[opener].closer = Some(tokens.len());
                }
            }
            _ => {}
        }
        tokens.push(Token { kind, start: at, end, closer: None });
        at = end;
    }
}
