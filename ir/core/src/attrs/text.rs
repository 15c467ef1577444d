//! Interned strings. MLIR's strings are bytes, and need not be UTF-8.

use crate::intern::{Entry, hash_of};
use crate::{Attr, AttrKind, Context};

/// The content of a string attribute: any bytes, with a view of them as UTF-8.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Text {
    /// The text, with replacement characters if `raw` is there.
    text: Box<str>,
    /// The bytes, kept only when they are not UTF-8.
    raw: Option<Box<[u8]>>,
}

impl Text {
    fn new(bytes: &[u8]) -> Self {
        let text: Box<str> = String::from_utf8_lossy(bytes).into();
        Self { raw: (text.as_bytes() != bytes).then(|| bytes.into()), text }
    }

    /// The text; bytes that are not UTF-8 show as U+FFFD.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The exact bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
    }
}

/// An attribute that is known to be a string: a symbol's name, a dictionary's key, a message.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Name(pub(crate) Attr);

impl From<Name> for Attr {
    fn from(name: Name) -> Self {
        name.0
    }
}

impl Name {
    fn text(self, ctx: &Context) -> &Text {
        let AttrKind::String(text) = self.0.kind(ctx) else { panic!("a name is used with the wrong context") };
        text
    }

    /// The text; bytes that are not UTF-8 show as U+FFFD.
    pub fn as_str(self, ctx: &Context) -> &str {
        self.text(ctx).as_str()
    }

    /// The exact bytes.
    pub fn as_bytes(self, ctx: &Context) -> &[u8] {
        self.text(ctx).as_bytes()
    }
}

impl Context {
    /// Interns a text.
    pub fn name(&self, text: &str) -> Name {
        self.name_from_bytes(text.as_bytes())
    }

    /// Interns bytes, which need not be UTF-8.
    pub fn name_from_bytes(&self, bytes: &[u8]) -> Name {
        let matches =
            |kind: &AttrKind, bytes: &&[u8]| matches!(kind, AttrKind::String(text) if text.as_bytes() == *bytes);
        let make = |bytes| Entry { value: AttrKind::String(Text::new(bytes)), mentions_alias: false };
        Name(Attr(self.attrs.intern(hash_of(bytes), bytes, matches, make)))
    }
}
