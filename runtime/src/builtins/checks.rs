//! What a checked program calls: reports with values, a quarantine for freed buffers, and a ledger for leaks.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_char;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::process::{place, text};
use crate::Fault;
use crate::host::guard::raise;
use crate::host::heap::release;
use crate::host::threads::ensure_stack;
use crate::tasks::Member;

/// The slot of each buffer in quarantine holds its address, with the lowest bit set. Compiled code reads the table
/// itself, so its size and [`slot`] are part of the ABI.
static FREED: [AtomicU64; 1 << SLOT_BITS] = [const { AtomicU64::new(0) }; 1 << SLOT_BITS];
const SLOT_BITS: u32 = 14;

fn slot(address: u64) -> &'static AtomicU64 {
    &FREED[(address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize]
}

/// The quarantine keeps this many buffers whatever their size, and more up to the other two limits.
const LEAST_KEPT: usize = 4;
const MOST_KEPT: usize = 1024;
const MOST_BYTES: u64 = 32 << 20;

struct Freed {
    address: u64,
    bytes: u64,
    line: u64,
}

struct Tracked {
    /// An address in the module that allocated it.
    owner: u64,
    bytes: u64,
    /// A C string of that module.
    file: usize,
    line: u64,
    column: u64,
}

struct Heap {
    /// The oldest first. Their memory is not given back, so that no new buffer can have one of their addresses.
    quarantine: VecDeque<Freed>,
    quarantined_bytes: u64,
    ledger: FxHashMap<u64, Tracked>,
}

fn heap() -> MutexGuard<'static, Heap> {
    static HEAP: Mutex<Heap> = Mutex::new(Heap {
        quarantine: VecDeque::new(),
        quarantined_bytes: 0,
        ledger: FxHashMap::with_hasher(FxBuildHasher),
    });
    ensure_stack();
    HEAP.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Heap {
    /// Takes the oldest buffer out of a quarantine that is too full.
    fn evict(&mut self) -> Option<u64> {
        let count = self.quarantine.len();
        let is_full = count > MOST_KEPT || (count > LEAST_KEPT && self.quarantined_bytes > MOST_BYTES);
        let oldest = self.quarantine.pop_front_if(|_| is_full)?;
        self.quarantined_bytes -= oldest.bytes;
        // A later buffer may have taken the slot.
        let _ = slot(oldest.address).compare_exchange(oldest.address | 1, 0, Ordering::Relaxed, Ordering::Relaxed);
        Some(oldest.address)
    }
}

builtins! {
    /// As `terrace_fault`, but the message has places for the values.
    fn terrace_check_failed(
        message: *const c_char, file: *const c_char, line: u64, column: u64, a: i64, b: i64, c: i64, d: i64,
    ) -> ! {
        // SAFETY: the program passes C strings.
        let fault = unsafe { Fault { location: place(file, line, column), ..Fault::new(fill(&text(message), [a, b, c, d])) } };
        raise(fault)
    }

    /// Frees a buffer, later. Returns the address of the table of freed buffers.
    fn terrace_quarantine(address: u64, bytes: u64, line: u64) -> u64 {
        if address != 0 {
            quarantine(Freed { address, bytes, line });
        }
        FREED.as_ptr() as u64
    }

    /// An earlier run that ended in a fault has left its buffers in the ledger.
    fn terrace_leaks_start(owner: u64) { heap().ledger.retain(|_, buffer| buffer.owner != owner) }

    fn terrace_leaks_track(owner: u64, address: u64, bytes: u64, file: *const c_char, line: u64, column: u64) {
        heap().ledger.insert(address, Tracked { owner, bytes, file: file as usize, line, column });
    }

    fn terrace_leaks_forget(address: u64) { heap().ledger.remove(&address); }

    fn terrace_leaks_finish(owner: u64) {
        // SAFETY: the owner's strings last as long as its code.
        if let Some(fault) = unsafe { leaks(owner) } {
            raise(fault)
        }
    }
}

fn fill(template: &str, values: [i64; 4]) -> String {
    let (mut message, mut rest) = (String::new(), template);
    for value in values {
        let holes = ["{}", "{freed}"].into_iter().filter_map(|hole| Some((rest.find(hole)?, hole)));
        let Some((start, hole)) = holes.min() else { break };
        let shown = match hole {
            "{}" => Some(value),
            _ => heap().quarantine.iter().rfind(|freed| freed.address == value as u64).map(|freed| freed.line as i64),
        };
        message += &rest[..start];
        message += &shown.map_or("?".into(), |shown| shown.to_string());
        rest = &rest[start + hole.len()..];
    }
    message + rest
}

fn quarantine(mut freed: Freed) {
    let mut heap = heap();
    // The program sees only a view's size, and no size of an unranked memref.
    freed.bytes = heap.ledger.remove(&freed.address).map_or(freed.bytes, |buffer| buffer.bytes).min(MOST_BYTES);
    slot(freed.address).store(freed.address | 1, Ordering::Relaxed);
    heap.quarantined_bytes += freed.bytes;
    heap.quarantine.push_back(freed);
    // A bad pointer ends the process here, or on WebAssembly the instance, so the lock cannot be left held.
    while let Some(address) = heap.evict() {
        release(address as usize as *mut _);
    }
}

/// The report on what the owner has not freed, at the first place in the source that allocated any of it.
unsafe fn leaks(owner: u64) -> Option<Fault> {
    heap().ledger.values().find(|buffer| buffer.owner == owner)?;
    // A task that is still to run may free it.
    if let Err(fault) = Member::with(Member::live_objects) {
        return Some(fault);
    }
    let mut places = BTreeMap::<_, (u64, u64)>::new();
    for (_, buffer) in heap().ledger.extract_if(|_, buffer| buffer.owner == owner) {
        let (count, bytes) = places.entry((buffer.line, buffer.column, buffer.file)).or_default();
        (*count, *bytes) = (*count + 1, bytes.saturating_add(buffer.bytes));
    }
    let ((line, column, file), (count, bytes)) = places.pop_first()?;
    let mut message = match count {
        1 => format!("memory leak: this buffer of {bytes} bytes is never freed"),
        _ => format!("memory leak: {count} buffers allocated here, of {bytes} bytes in all, are never freed"),
    };
    if !places.is_empty() {
        const SHOWN: usize = 8;
        let lines = Vec::from_iter(places.keys().take(SHOWN).map(|(line, ..)| line.to_string())).join(", ");
        let (plural, more) = (if places.len() > 1 { "s" } else { "" }, places.len() > SHOWN);
        message += &format!("; more leaks from line{plural} {lines}{}", if more { " and others" } else { "" });
    }
    // SAFETY: the caller vouches for the string.
    Some(Fault { location: unsafe { place(file as *const c_char, line, column) }, ..Fault::new(message) })
}
