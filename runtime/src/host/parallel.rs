//! Parallel loops.
//!
//! The calling thread claims chunks of the loop in order, and so does every pool thread that joins in before they run
//! out. The caller waits only for chunks that are already running, so loops nest without deadlock.

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::guard::{catch, raise};
use super::threads;
use crate::Fault;
use crate::tasks::{Member, Team};

pub(crate) type Body = unsafe extern "C" fn(environment: *mut c_void, begin: i64, end: i64);

/// A loop shorter than this is over before another thread could help.
const SHORT: Duration = Duration::from_micros(20);
/// How long the caller spins for the last chunks before it sleeps.
const SPIN: Duration = Duration::from_micros(200);

/// Requests for help that no thread has taken up. They are limited, or nested loops would pile them up.
static REQUESTS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Bodies whose last loop was short, in a table indexed by their address.
    static SHORT_BODIES: [Cell<usize>; 61] = const { [const { Cell::new(0) }; 61] };
}

/// Runs `body` over `0..count`. If iterations fault, the fault of the first one is raised here.
///
/// # Safety
/// `body` may be called with `environment` on several threads at once.
pub(crate) unsafe fn run(count: i64, body: Body, environment: *mut c_void) {
    // SAFETY: the caller vouches for the body. This frame owns nothing, so a fault may jump over it.
    let run_here = |begin, end| unsafe { body(environment, begin, end) };
    if count <= 0 {
        return;
    }
    if count == 1 || threads::spare() == 0 {
        return run_here(0, count);
    }

    let key = body as usize;
    let mut begin = 0;
    if SHORT_BODIES.with(|table| table[key % table.len()].get() == key) {
        // It may be long this time, so the clock is read between growing pieces.
        let start = Instant::now();
        for end in [count / 32, count / 8, count / 2, count] {
            if begin < end && (begin == 0 || start.elapsed() < SHORT) {
                run_here(begin, end);
                begin = end;
            }
        }
        if begin == count && start.elapsed() < 2 * SHORT {
            return;
        }
    }
    match Loop::share(begin, count, body, environment) {
        Ok(busy) => {
            SHORT_BODIES.with(|table| table[key % table.len()].set(if begin == 0 && busy < SHORT { key } else { 0 }))
        }
        Err(fault) => raise(fault),
    }
}

/// Calls `work` on ranges that make up `0..count`, with the pool's help if it `is_shared`.
pub(crate) fn for_ranges(count: usize, is_shared: bool, mut work: &(dyn Fn(Range<usize>) + Sync)) {
    unsafe extern "C" fn body(work: *mut c_void, begin: i64, end: i64) {
        // SAFETY: `for_ranges` passes its own argument, and waits.
        unsafe { (*work.cast::<&(dyn Fn(Range<usize>) + Sync)>())(begin as usize..end as usize) }
    }
    if !is_shared || count < 2 || threads::spare() == 0 {
        return work(0..count);
    }
    Loop::share(0, count as i64, body, (&raw mut work).cast()).unwrap_or_else(|fault| raise(fault));
}

struct Loop {
    body: Body,
    environment: usize,
    count: i64,
    /// A chunk is this fraction of what is left, so chunks shrink and the threads finish together.
    divisor: i64,
    next: AtomicI64,
    /// Iterations that are neither done nor abandoned.
    unfinished: AtomicI64,
    /// The fault in the earliest chunk, with where that chunk begins.
    fault: Mutex<Option<(i64, Fault)>>,
    caller: Thread,
    /// The body may await tasks, so a thread is among the team's while it runs chunks. The one that finishes the loop
    /// leaves its place there to the caller.
    team: Arc<Team>,
}

impl Loop {
    /// Runs `begin..count` with the pool's help. Returns how long that took.
    fn share(begin: i64, count: i64, body: Body, data: *mut c_void) -> Result<Duration, Fault> {
        let workers = threads::spare();
        let shared = Arc::new(Loop {
            body,
            environment: data as usize,
            count,
            divisor: 4 * (workers as i64 + 1),
            next: AtomicI64::new(begin),
            unfinished: AtomicI64::new(count - begin),
            fault: Mutex::new(None),
            caller: thread::current(),
            team: Member::with(|member| member.team.clone()),
        });
        let wanted = (2 * workers).saturating_sub(REQUESTS.load(Ordering::Relaxed)).min(workers);
        for _ in 0..(wanted as i64).min(count - begin - 1) {
            REQUESTS.fetch_add(1, Ordering::Relaxed);
            let shared = shared.clone();
            threads::spawn(move || {
                REQUESTS.fetch_sub(1, Ordering::Relaxed);
                shared.team.enter();
                if Member::join(&shared.team, true, |_| shared.work()) {
                    shared.caller.unpark();
                } else {
                    shared.team.leave();
                }
            });
        }
        let start = Instant::now();
        if begin < count && !shared.work() {
            shared.team.leave();
        }
        let worked = Instant::now();
        while shared.unfinished.load(Ordering::Acquire) != 0 {
            if worked.elapsed() < SPIN { std::hint::spin_loop() } else { thread::park() }
        }
        let fault = shared.fault.lock().unwrap_or_else(PoisonError::into_inner).take();
        fault.map_or(Ok(start.elapsed()), |(_, fault)| Err(fault))
    }

    /// Runs chunks until none is left to claim. Returns whether this thread finished the loop.
    fn work(&self) -> bool {
        let chunk_end = |begin: i64| begin + ((self.count - begin) / self.divisor).max(1);
        let claim = |begin| (begin < self.count).then(|| chunk_end(begin));
        let mut finished = 0;
        while let Ok(begin) = self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim) {
            let end = chunk_end(begin);
            finished += end - begin;
            // SAFETY: the caller of `run` vouches for the body, and is still waiting, as this chunk is unfinished.
            if let Err(fault) = unsafe { catch(|| (self.body)(self.environment as *mut c_void, begin, end)) } {
                finished += self.count - self.next.swap(self.count, Ordering::Relaxed);
                let mut first = self.fault.lock().unwrap_or_else(PoisonError::into_inner);
                if first.as_ref().is_none_or(|(earliest, _)| begin < *earliest) {
                    *first = Some((begin, fault));
                }
            }
        }
        finished > 0 && self.unfinished.fetch_sub(finished, Ordering::AcqRel) == finished
    }
}
