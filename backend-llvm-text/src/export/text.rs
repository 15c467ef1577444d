//! The smallest parts of LLVM's syntax: numbers, names, strings and lists.

use std::fmt::{self, Write};

use super::Writer;

/// Appends any bytes as a quoted string.
pub(super) fn push_string(out: &mut String, bytes: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    out.push('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => out.push(byte.into()),
            _ => out.extend([b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]].map(char::from)),
        }
    }
    out.push('"');
}

pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::new();
    push_string(&mut text, bytes);
    text
}

/// Appends a name after its sigil, in quotes unless it is a plain word.
pub(crate) fn push_symbol(out: &mut String, sigil: char, name: &[u8]) {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    out.push(sigil);
    if name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(is_plain) {
        out.extend(name.iter().copied().map(char::from));
    } else {
        push_string(out, name);
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    pub(super) fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    /// Lets `write!` be used with no result to handle.
    pub(super) fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = self.out.write_fmt(arguments);
    }

    #[inline]
    pub(super) fn number(&mut self, value: impl itoa::Integer) {
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    pub(super) fn string(&mut self, bytes: &[u8]) {
        push_string(&mut self.out, bytes);
    }

    /// The items with commas between them, between `open` and `close`.
    #[inline]
    pub(super) fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        for (index, item) in items.into_iter().enumerate() {
            self.put_if(index > 0, ", ");
            write(self, item);
        }
        self.put(close);
    }

    /// What `write` writes, as a string of its own. It must not refer to metadata.
    pub(super) fn capture(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.out.len();
        write(self);
        self.out.split_off(start)
    }
}
