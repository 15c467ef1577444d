//! Memory that belongs to one thread: a second stack for dynamic `alloca`, and copies of thread-local globals.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};

use super::SECOND_STACK_BYTES as STACK_BYTES;
use super::guard::raise;
use crate::Fault;

struct Stack(Option<*mut u8>);

impl Drop for Stack {
    fn drop(&mut self) {
        if let Some(memory) = self.0 {
            // SAFETY: the thread is ending, so none of its frames is left to use the memory.
            unsafe { super::unreserve(memory, STACK_BYTES as usize) };
        }
    }
}

thread_local! {
    static STACK: Stack = Stack(super::reserve(STACK_BYTES as usize));
    static DEPTH: Cell<u64> = const { Cell::new(0) };
    /// Indexed by [`ThreadLocal::number`]. A copy starts at the first aligned byte of its buffer.
    static COPIES: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// How many bytes of the second stack are in use.
pub(crate) fn stack_depth() -> u64 {
    DEPTH.get()
}

pub(crate) fn set_stack_depth(depth: u64) {
    DEPTH.set(depth);
}

pub(crate) fn allocate(size: u64, alignment: u64) -> *mut u8 {
    if let Some(base) = STACK.with(|stack| stack.0) {
        let start = (base as u64 + DEPTH.get()).next_multiple_of(alignment.max(16)) - base as u64;
        if start.saturating_add(size) <= STACK_BYTES {
            DEPTH.set(start + size);
            return base.wrapping_add(start as usize);
        }
    }
    raise(Fault::new("the program overflowed its stack"))
}

/// What a back end emits for a thread-local global. The initial value lies `offset` bytes past the start of this.
#[repr(C)]
pub(crate) struct ThreadLocal {
    /// Zero until the variable is first used.
    number: AtomicU64,
    size: u64,
    alignment: u64,
    offset: u64,
}

/// # Safety
/// The initial value lies where `variable` says.
pub(crate) unsafe fn thread_local(variable: &ThreadLocal) -> *mut u8 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    if variable.number.load(Ordering::Relaxed) == 0 {
        // If another thread wins, its number serves as well.
        let fresh = NEXT.fetch_add(1, Ordering::Relaxed);
        let _ = variable.number.compare_exchange(0, fresh, Ordering::Relaxed, Ordering::Relaxed);
    }
    let number = variable.number.load(Ordering::Relaxed) as usize;
    let (size, alignment) = (variable.size as usize, variable.alignment as usize);
    COPIES.with_borrow_mut(|copies| {
        copies.resize_with(copies.len().max(number + 1), Vec::new);
        let buffer = &mut copies[number];
        let is_new = buffer.is_empty();
        buffer.resize(size + alignment, 0);
        let copy = buffer.as_mut_ptr().map_addr(|address| address.next_multiple_of(alignment));
        if is_new {
            let initial = (variable as *const ThreadLocal as usize + variable.offset as usize) as *const u8;
            // SAFETY: the caller vouches for the initial value, and the buffer has room for it at any alignment.
            unsafe { copy.copy_from(initial, size) };
        }
        copy
    })
}
