//! Dictionary attributes.

use crate::{Attr, AttrKind, Context, Name};

impl Context {
    /// A dictionary of these entries. Of two with one name, the later wins.
    pub fn dictionary(&self, entries: impl IntoIterator<Item = (Name, Attr)>) -> Attr {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.reverse();
        entries.sort_by_key(|(name, _)| name.as_bytes(self));
        entries.dedup_by_key(|(name, _)| *name);
        self.intern_attr(AttrKind::Dictionary(entries.into()))
    }

    /// `dictionary` with one entry set or removed. None stands for the empty dictionary, going in and coming out.
    pub fn with_entry(&self, dictionary: Option<Attr>, name: &str, value: Option<Attr>) -> Option<Attr> {
        let name = self.name(name);
        let old = dictionary.and_then(|dictionary| dictionary.as_dictionary(self)).unwrap_or_default();
        let mut entries: Vec<_> = old.iter().copied().filter(|&(other, _)| other != name).collect();
        entries.extend(value.map(|value| (name, value)));
        (!entries.is_empty()).then(|| self.dictionary(entries))
    }
}

impl Attr {
    /// The entries of a dictionary, sorted by name.
    pub fn as_dictionary(self, ctx: &Context) -> Option<&[(Name, Self)]> {
        if let AttrKind::Dictionary(entries) = self.kind(ctx) { Some(entries) } else { None }
    }

    /// The value under `name`, if this is a dictionary that has it.
    pub fn entry(self, ctx: &Context, name: &str) -> Option<Self> {
        let entries = self.as_dictionary(ctx)?;
        let index = entries.binary_search_by_key(&name.as_bytes(), |(key, _)| key.as_bytes(ctx)).ok()?;
        Some(entries[index].1)
    }
}
