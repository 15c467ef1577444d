//! Tokens, values and groups. They are one kind of thing: a count of what is still to happen, and those who wait for
//! it to reach zero. No operation takes a lock.

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicPtr};

use super::{Member, Task, Team};
use crate::Fault;

struct Header {
    references: AtomicI64,
    pending: AtomicI64,
    /// A list of [`Node`]s. In place of its last node it may have a group, marked with [`GROUP`], so that the usual
    /// token needs no node.
    waiters: AtomicPtr<Node>,
    /// A group's size, and the number of tokens that it has been given. A value's size in bytes.
    size: i64,
    added: AtomicI64,
    failed: AtomicBool,
    is_value: bool,
}

const GROUP: usize = 1;

struct Node {
    waiter: Waiter,
    next: *mut Node,
}

enum Waiter {
    Task(Task),
    /// It holds a reference to the group.
    Group(Object),
    /// A thread of this team is asleep.
    Sleeper(Arc<Team>),
}

/// The handle that compiled code holds. The program passes only those that it has a reference to.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Object(NonNull<Header>);

/// An object with this much storage, and where that starts. A type's alignment divides its size.
fn layout(bytes: usize) -> Option<(Layout, usize)> {
    let alignment = if bytes == 0 { 1 } else { 1 << bytes.trailing_zeros().min(12) };
    Layout::new::<Header>().extend(Layout::from_size_align(bytes, alignment).ok()?).ok()
}

impl Header {
    fn layout(&self) -> Option<(Layout, usize)> {
        layout(if self.is_value { self.size.try_into().ok()? } else { 0 })
    }
}

impl Object {
    /// One of its two references is given up when it is [completed](Self::complete).
    pub fn token() -> Result<Self, Fault> {
        Self::new(2, 1, 0, false)
    }

    /// A token with storage.
    pub fn value(bytes: i64) -> Result<Self, Fault> {
        Self::new(2, 1, bytes, true)
    }

    pub fn group(size: i64) -> Result<Self, Fault> {
        Self::new(1, size.max(0), size, false)
    }

    fn new(references: i64, pending: i64, size: i64, is_value: bool) -> Result<Self, Fault> {
        let header = Header {
            references: references.into(),
            pending: pending.into(),
            waiters: AtomicPtr::default(),
            size,
            added: 0.into(),
            failed: false.into(),
            is_value,
        };
        // SAFETY: the layout has room for the header, so it is not empty.
        let memory = header.layout().and_then(|(layout, _)| NonNull::new(unsafe { alloc::alloc(layout) }));
        let memory = memory.ok_or_else(|| Fault::new(format!("there is no memory for {size} bytes of async value")))?;
        // SAFETY: the memory is fresh, and starts with room for the header.
        unsafe { memory.cast().write(header) };
        Member::with(|member| member.count_objects(1));
        Ok(Self(memory.cast()))
    }

    fn header(&self) -> &Header {
        // SAFETY: whoever has the handle has a reference, which keeps the object allocated.
        unsafe { self.0.as_ref() }
    }

    fn layout(self) -> (Layout, usize) {
        self.header().layout().expect("the object was allocated with this layout")
    }

    pub fn storage(self) -> *mut u8 {
        self.0.as_ptr().cast::<u8>().wrapping_add(self.layout().1)
    }

    pub fn retain(self, count: i64) {
        self.header().references.fetch_add(count, Relaxed);
    }

    pub fn release(self, count: i64) {
        if self.header().references.fetch_sub(count, AcqRel) == count {
            // Only a group that was never filled can still have waiters.
            if !self.header().waiters.load(Relaxed).is_null() {
                self.take_waiters(drop);
            }
            // SAFETY: that was the last reference.
            unsafe { alloc::dealloc(self.0.as_ptr().cast(), self.layout().0) };
            Member::with(|member| member.count_objects(-1));
        }
    }

    pub fn is_ready(self) -> bool {
        self.header().pending.load(SeqCst) <= 0
    }

    pub fn has_failed(self) -> bool {
        self.header().failed.load(Acquire)
    }

    /// Makes a token or a value ready, or a group one token nearer to that, and gives up a reference.
    pub fn complete(self, failed: bool) {
        if failed {
            self.header().failed.store(true, Release);
        }
        if self.header().pending.fetch_sub(1, SeqCst) == 1 {
            self.notify();
        }
        self.release(1);
    }

    /// Tasks are queued and not called, so a chain of them takes no stack.
    fn notify(self) {
        self.take_waiters(|waiter| match waiter {
            Waiter::Task(task) => Member::with(|member| member.launch(task)),
            Waiter::Group(group) => group.complete(self.has_failed()),
            Waiter::Sleeper(team) => team.wake(),
        });
    }

    /// Hands over the waiters in the order in which they came.
    fn take_waiters(self, mut each: impl FnMut(Waiter)) {
        let (mut rest, mut reversed) = (self.header().waiters.swap(ptr::null_mut(), SeqCst), ptr::null_mut::<Node>());
        while !rest.is_null() && rest.addr() & GROUP == 0 {
            // SAFETY: the swap has made the nodes this thread's alone.
            let next = std::mem::replace(unsafe { &mut (*rest).next }, reversed);
            (reversed, rest) = (rest, next);
        }
        if let Some(group) = NonNull::new(rest.map_addr(|address| address & !GROUP)) {
            each(Waiter::Group(Self(group.cast())));
        }
        while !reversed.is_null() {
            // SAFETY: each node was made from a box, and is reached once.
            let Node { waiter, next } = *unsafe { Box::from_raw(reversed) };
            reversed = next;
            each(waiter);
        }
    }

    fn add_waiter(self, waiter: Waiter) {
        let list = &self.header().waiters;
        let fits_inline = |group: Self| {
            let marked = group.0.as_ptr().cast::<Node>().map_addr(|address| address | GROUP);
            list.compare_exchange(ptr::null_mut(), marked, SeqCst, Relaxed).is_ok()
        };
        if !matches!(waiter, Waiter::Group(group) if fits_inline(group)) {
            let node = Box::into_raw(Box::new(Node { waiter, next: ptr::null_mut() }));
            let _ = list.fetch_update(SeqCst, Relaxed, |first| {
                // SAFETY: no other thread sees the node until the update succeeds.
                unsafe { (*node).next = first };
                Some(node)
            });
        }
        // It may have become ready, and told its waiters, before this one was among them.
        if self.is_ready() {
            self.notify();
        }
    }

    /// Launches the task once this is ready.
    pub fn then(self, task: Task) {
        if self.is_ready() {
            return Member::with(|member| member.launch(task));
        }
        // The task may give up the caller's reference before `add_waiter` is done.
        self.retain(1);
        self.add_waiter(Waiter::Task(task));
        self.release(1);
    }

    pub(super) fn wake_when_ready(self, team: &Arc<Team>) {
        self.add_waiter(Waiter::Sleeper(team.clone()));
    }

    /// Adds a token to this group, and returns how many came before it. A group that is full grows.
    pub fn add(self, token: Self) -> i64 {
        let rank = self.header().added.fetch_add(1, Relaxed);
        if rank >= self.header().size {
            self.header().pending.fetch_add(1, SeqCst);
        }
        self.retain(1);
        token.add_waiter(Waiter::Group(self));
        rank
    }
}
