//! Arenas and the handles into them.
//!
//! A slot is never reused. That lets a handle be four bytes with no generation, makes every use of a stale handle a
//! panic, and lets analyses keep their facts in plain vectors indexed by handle.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// Which body a handle belongs to. Checked in debug builds, and of no size in others.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Owner(#[cfg(debug_assertions)] u32);

impl Owner {
    pub fn new() -> Self {
        #[cfg(debug_assertions)]
        {
            static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
            Self(NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
        }
        #[cfg(not(debug_assertions))]
        Self()
    }
}

pub(crate) trait Handle: Copy {
    const NOUN: &str;

    fn new(index: usize, owner: Owner) -> Self;
    fn parts(self) -> (usize, Owner);
}

macro_rules! handles {
    ($($(#[$doc:meta])* $Name:ident $noun:literal)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $Name(NonZeroU32, Owner);

        impl $Name {
            /// A small number that is unique in its body and grows in order of creation, for indexing side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl Handle for $Name {
            const NOUN: &str = $noun;

            #[inline]
            fn new(index: usize, owner: Owner) -> Self {
                Self(NonZeroU32::new((index as u32).wrapping_add(1)).expect("a body is full"), owner)
            }

            #[inline]
            fn parts(self) -> (usize, Owner) {
                (self.index(), self.1)
            }
        }

        impl std::fmt::Debug for $Name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}{}", $noun, self.index())
            }
        }
    )*};
}

handles! {
    /// An operation in a [`Body`](crate::Body).
    Op "op"
    /// A result of an op, or an argument of a block.
    Value "value"
    /// A list of ops with arguments.
    Block "block"
    /// A list of blocks that an op holds.
    Region "region"
}

pub(crate) trait Slot {
    fn is_erased(&self) -> bool;
}

pub(crate) struct Arena<H, T> {
    pub slots: Vec<T>,
    /// How often a slot was added or borrowed to be changed.
    pub edits: u64,
    owner: Owner,
    handle: PhantomData<H>,
}

impl<H: Handle, T: Slot> Arena<H, T> {
    pub fn new(owner: Owner) -> Self {
        Self { slots: Vec::new(), edits: 0, owner, handle: PhantomData }
    }

    #[inline]
    pub fn handle(&self, index: usize) -> H {
        H::new(index, self.owner)
    }

    #[inline]
    pub fn next_handle(&self) -> H {
        self.handle(self.slots.len())
    }

    #[inline]
    pub fn push(&mut self, data: T) -> H {
        let handle = self.next_handle();
        self.edits += 1;
        self.slots.push(data);
        handle
    }

    #[inline]
    pub fn is_live(&self, handle: H) -> bool {
        let (index, owner) = handle.parts();
        assert!(owner == self.owner, "this {} belongs to another body", H::NOUN);
        self.slots.get(index).is_some_and(|slot| !slot.is_erased())
    }
}

#[cold]
#[track_caller]
fn stale(noun: &str) -> ! {
    panic!("this {noun} has been erased")
}

impl<H: Handle, T: Slot> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        if self.is_live(handle) { &self.slots[handle.parts().0] } else { stale(H::NOUN) }
    }
}

impl<H: Handle, T: Slot> IndexMut<H> for Arena<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        self.edits += 1;
        if self.is_live(handle) { &mut self.slots[handle.parts().0] } else { stale(H::NOUN) }
    }
}
