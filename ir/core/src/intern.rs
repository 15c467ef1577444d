//! A table that gives equal values one id, shared between threads. Reading by id takes no lock.

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 32;

/// Ids with their hashes, so that growing never hashes a large constant again.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u32, NonZeroU32)>>);

pub(crate) struct Entry<T> {
    pub value: T,
    /// Whether the value or something inside it prints as an alias.
    pub mentions_alias: bool,
}

pub(crate) struct Interner<T> {
    entries: boxcar::Vec<Entry<T>>,
    shards: Box<[Shard; SHARDS]>,
}

pub(crate) fn hash_of(value: impl Hash) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

/// The table takes its tag from a hash's top bits and its bucket from the bottom ones.
pub(crate) fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Interner<T> {
    pub fn new() -> Self {
        Self { entries: boxcar::Vec::new(), shards: Box::default() }
    }

    #[inline]
    pub fn get(&self, id: NonZeroU32) -> &Entry<T> {
        self.entries.get(id.get() as usize - 1).expect("a type or attribute is used with the wrong context")
    }

    /// The id of the value that `matches` the key, added with `make` if there is none. `make` must not intern.
    pub fn intern<K>(
        &self,
        hash: u32,
        key: K,
        matches: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> Entry<T>,
    ) -> NonZeroU32 {
        let shard = &self.shards[(hash >> 20) as usize % SHARDS];
        let mut table = shard.0.lock().unwrap_or_else(PoisonError::into_inner);
        let same = |&(other, id): &(u32, NonZeroU32)| other == hash && matches(&self.get(id).value, &key);
        if let Some(&(_, id)) = table.find(spread(hash), same) {
            return id;
        }
        let count = self.entries.push(make(key)) + 1;
        let id = u32::try_from(count).ok().and_then(NonZeroU32::new).expect("a context holds under 2^32 values");
        table.insert_unique(spread(hash), (hash, id), |&(hash, _)| spread(hash));
        id
    }
}
