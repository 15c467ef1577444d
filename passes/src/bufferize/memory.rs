//! What the analysis knows about buffers: which may overlap, which are surely the same, and when each is read.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use terrace_dialects::slice::Slice;
use terrace_ir::Use;

use super::schedule::{FOREVER, Time};

/// A set of buffers. Tensors in different classes never overlap; those in one class may.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Class(usize);

/// One exact view of a buffer. Tensors at the same place have each element at the same address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place(usize);

/// A moment until which some tensor's elements must stay as they are.
#[derive(Clone, Copy)]
pub(super) struct Read {
    /// The operand that is read then. None if the moment is the end of something that needs the buffer throughout.
    pub user: Option<Use>,
    /// A part that is not needed.
    pub except: Option<Place>,
}

#[derive(Default)]
pub(super) struct Buffers {
    /// When the first of them was made.
    pub oldest: Time,
    pub is_writable: bool,
    pub is_written: bool,
    /// By time, and then by the order in which they were added.
    reads: BTreeMap<(Time, usize), Read>,
}

impl Buffers {
    /// The reads from `start` to before `end`, or with [`FOREVER`] all from `start` on.
    pub fn reads(&self, start: Time, end: Time) -> impl Iterator<Item = &Read> {
        let end = (end.max(start), if end == FOREVER { usize::MAX } else { 0 });
        self.reads.range((start, 0)..end).map(|(_, read)| read)
    }

    pub fn has_escaped(&self) -> bool {
        self.reads(FOREVER, FOREVER).next().is_some()
    }
}

/// How many reads or enclosing places a question looks at before it takes the safe answer. This keeps it from being
/// quadratic.
pub(super) const PATIENCE: usize = 64;

#[derive(Default)]
pub(super) struct Memory {
    /// A union-find forest; only a root's `buffers` mean anything.
    leaders: Vec<usize>,
    sizes: Vec<usize>,
    buffers: Vec<Buffers>,
    read_count: usize,
    /// For each place, one that holds it, and whether it is a known slice of that.
    enclosing: Vec<Option<(Place, bool)>>,
    slices: FxHashMap<(usize, Slice), Place>,
}

impl Memory {
    pub fn new_class(&mut self, now: Time, is_writable: bool) -> Class {
        self.leaders.push(self.leaders.len());
        self.sizes.push(1);
        self.buffers.push(Buffers { oldest: now, is_writable, ..Buffers::default() });
        Class(self.leaders.len() - 1)
    }

    /// The one name that all of a class's names stand for, until it is next merged.
    pub fn find(&self, Class(mut class): Class) -> Class {
        while self.leaders[class] != class {
            class = self.leaders[class];
        }
        Class(class)
    }

    pub fn get(&self, class: Class) -> &Buffers {
        &self.buffers[self.find(class).0]
    }

    pub fn get_mut(&mut self, class: Class) -> &mut Buffers {
        let Class(leader) = self.find(class);
        &mut self.buffers[leader]
    }

    pub fn merge(&mut self, a: Class, b: Class) {
        let (Class(a), Class(b)) = (self.find(a), self.find(b));
        if a == b {
            return;
        }
        let (small, large) = if self.sizes[a] < self.sizes[b] { (a, b) } else { (b, a) };
        self.leaders[small] = large;
        self.sizes[large] += self.sizes[small];
        let (mut absorbed, kept) = (std::mem::take(&mut self.buffers[small]), &mut self.buffers[large]);
        if absorbed.reads.len() > kept.reads.len() {
            std::mem::swap(&mut absorbed.reads, &mut kept.reads);
        }
        kept.reads.extend(absorbed.reads);
        kept.oldest = kept.oldest.min(absorbed.oldest);
        kept.is_writable &= absorbed.is_writable;
        kept.is_written |= absorbed.is_written;
    }

    pub fn add_read(&mut self, class: Class, time: Time, read: Read) {
        self.read_count += 1;
        let key = (time, self.read_count);
        self.get_mut(class).reads.insert(key, read);
    }

    fn add_place(&mut self, enclosing: Option<(Place, bool)>) -> Place {
        self.enclosing.push(enclosing);
        Place(self.enclosing.len() - 1)
    }

    /// A place that is not known to be, or to be inside, any other.
    pub fn new_place(&mut self) -> Place {
        self.add_place(None)
    }

    /// Some place inside another.
    pub fn place_within(&mut self, outer: Place) -> Place {
        // Nothing asks whether a place is inside such a one, so chains of them are cut short.
        self.add_place(self.enclosing[outer.0].filter(|&(_, is_slice)| !is_slice).or(Some((outer, false))))
    }

    pub fn slice_of(&mut self, outer: Place, slice: Slice) -> Place {
        let next = Place(self.enclosing.len());
        let place = *self.slices.entry((outer.0, slice)).or_insert(next);
        if place == next { self.add_place(Some((outer, true))) } else { place }
    }

    pub fn is_within(&self, inner: Place, outer: Place) -> bool {
        let enclosing = std::iter::successors(Some(inner), |place| Some(self.enclosing[place.0]?.0));
        enclosing.take(PATIENCE).any(|place| place == outer)
    }
}
