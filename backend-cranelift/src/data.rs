//! The contents of a global.

use std::collections::BTreeMap;

/// Bytes that a program can address, with the places where the addresses of symbols go.
#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub size: usize,
    /// The first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    pub alignment: u64,
    pub writable: bool,
    /// By their position.
    pub pointers: BTreeMap<usize, Address>,
}

/// A number that is known once the program is linked: a symbol's address plus an offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub symbol: String,
    pub offset: i64,
    /// A symbol whose address is subtracted, as in a table of relative pointers.
    pub origin: Option<String>,
    /// How many of the number's bytes are stored.
    pub bytes: usize,
}

impl Address {
    pub fn of(symbol: &str) -> Self {
        Self { symbol: symbol.into(), offset: 0, origin: None, bytes: 8 }
    }

    pub fn is_plain(&self) -> bool {
        self.origin.is_none() && self.bytes == 8
    }
}

impl Data {
    pub fn zeros(size: usize) -> Self {
        Self { size, ..Self::default() }
    }

    /// The symbols whose addresses it holds.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.pointers
            .values()
            .flat_map(|address| [Some(&address.symbol), address.origin.as_ref()])
            .flatten()
            .map(String::as_str)
    }

    pub fn write(&mut self, position: usize, bytes: &[u8]) {
        let end = position + bytes.len();
        if end > self.bytes.len() {
            if position >= self.bytes.len() && bytes.iter().all(|&byte| byte == 0) {
                return;
            }
            self.bytes.resize(end, 0);
        }
        self.bytes[position..end].copy_from_slice(bytes);
    }

    /// Overwrites a range with `part`.
    pub fn insert(&mut self, position: usize, part: Self) {
        let end = position + part.size;
        let stored = self.bytes.len();
        self.bytes[position.min(stored)..end.min(stored)].fill(0);
        self.write(position, &part.bytes);
        while let Some((&stale, _)) = self.pointers.range(position..end).next() {
            self.pointers.remove(&stale);
        }
        self.pointers.extend(part.pointers.into_iter().map(|(at, address)| (position + at, address)));
    }

    pub fn extract(&self, position: usize, size: usize) -> Self {
        let stored = self.bytes.len();
        let pointers =
            self.pointers.range(position..position + size).map(|(at, address)| (at - position, address.clone()));
        Self {
            bytes: self.bytes[position.min(stored)..(position + size).min(stored)].into(),
            pointers: pointers.collect(),
            ..Self::zeros(size)
        }
    }
}
