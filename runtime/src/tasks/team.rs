//! What the threads that work on one run of a program share: the queues, the first fault, and who is awake.
//!
//! Launching a task touches only a queue and two flags. The lock is for threads that come, go, sleep or wake.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize, fence};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use crossbeam_deque::{Injector, Steal, Stealer, Worker};

use super::{Member, Task};
use crate::Fault;
use crate::host::threads;

/// A task, and how many its thread had launched before it.
pub(super) type Numbered = (Task, u64);

#[derive(Default)]
pub(crate) struct Team {
    /// The tasks that were launched from outside any task. They start in that order.
    pub(super) shared: Injector<Numbered>,
    /// The far ends of the threads' own queues.
    stealers: boxcar::Vec<Stealer<Numbered>>,
    /// The pool's threads that have been asked to run tasks, and have not yet given up.
    helpers: AtomicUsize,
    /// Whether a thread sleeps that would run any task.
    is_hungry: AtomicBool,
    fault: OnceLock<Fault>,
    /// Tokens, values and groups, apart from those that the threads have yet to report.
    pub(super) objects: AtomicI64,
    roll: Mutex<Roll>,
    bell: Condvar,
}

#[derive(Default)]
struct Roll {
    awake: usize,
    asleep: usize,
    /// How often the sleepers have been woken.
    rings: u64,
    spare_queues: Vec<Worker<Numbered>>,
}

/// How an attempt to sleep ended.
pub(super) enum Rest {
    /// Something has changed.
    Woken,
    /// No other thread is awake, and tasks are queued.
    Stalled,
    /// No other thread is awake, and no task is queued.
    Stuck { others_wait: bool },
}

/// Repeats an attempt that lost a race.
fn settle(mut attempt: impl FnMut() -> Steal<Numbered>) -> Option<Task> {
    std::iter::repeat_with(&mut attempt).find(|outcome| !outcome.is_retry())?.success().map(|(task, _)| task)
}

impl Team {
    fn roll(&self) -> MutexGuard<'_, Roll> {
        self.roll.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts one more thread that may yet complete something. While there is one, no await is a deadlock.
    pub fn enter(&self) {
        self.roll().awake += 1;
    }

    /// The reverse of [`Self::enter`]. The last thread to leave has the sleepers look at how things stand.
    pub fn leave(&self) {
        let mut roll = self.roll();
        roll.awake -= 1;
        if roll.awake == 0 {
            self.ring(&mut roll);
        }
    }

    pub(super) fn wake(&self) {
        self.ring(&mut self.roll());
    }

    /// The sleepers count as awake from now, and not from when they get to run.
    fn ring(&self, roll: &mut Roll) {
        self.is_hungry.store(false, Relaxed);
        if roll.asleep > 0 {
            roll.awake += std::mem::take(&mut roll.asleep);
            roll.rings += 1;
            self.bell.notify_all();
        }
    }

    /// Sleeps, unless `is_over` or this is the last thread that is awake. A `hungry` thread wakes for any task.
    pub(super) fn rest(&self, hungry: bool, is_over: impl Fn() -> bool) -> Rest {
        let mut roll = self.roll();
        self.is_hungry.fetch_or(hungry, SeqCst);
        if is_over() || (hungry && self.has_tasks()) {
            return Rest::Woken;
        }
        if roll.awake == 1 {
            return if self.has_tasks() { Rest::Stalled } else { Rest::Stuck { others_wait: roll.asleep > 0 } };
        }
        (roll.awake, roll.asleep) = (roll.awake - 1, roll.asleep + 1);
        let rings = roll.rings;
        drop(self.bell.wait_while(roll, |roll| roll.rings == rings));
        Rest::Woken
    }

    pub(super) fn fault(&self) -> Option<&Fault> {
        self.fault.get()
    }

    /// From now no task starts, and every await ends with the first fault.
    pub(super) fn stop(&self, fault: Fault) {
        let _ = self.fault.set(fault);
        self.wake();
    }

    pub(super) fn borrow_queue(&self) -> Worker<Numbered> {
        self.roll().spare_queues.pop().unwrap_or_else(|| {
            let queue = Worker::new_lifo();
            self.stealers.push(queue.stealer());
            queue
        })
    }

    /// What is left in the queue can still be stolen.
    pub(super) fn return_queue(&self, queue: Worker<Numbered>) {
        self.roll().spare_queues.push(queue);
    }

    fn has_tasks(&self) -> bool {
        fence(SeqCst);
        self.fault().is_none() && !(self.shared.is_empty() && self.stealers.iter().all(|(_, queue)| queue.is_empty()))
    }

    /// The oldest task of some queue. Work that has been begun goes before new work.
    pub(super) fn steal(&self) -> Option<Task> {
        let mut queues = self.stealers.iter().map(|(_, queue)| queue).filter(|queue| !queue.is_empty());
        queues.find_map(|queue| settle(|| queue.steal())).or_else(|| settle(|| self.shared.steal()))
    }

    /// Finds a thread for a task that has just been queued, if one is to be had.
    pub(super) fn announce(self: &Arc<Self>) {
        fence(SeqCst);
        if self.is_hungry.load(Relaxed) {
            self.wake();
        }
        if self.claim_helper() {
            let team = self.clone();
            threads::spawn(move || team.help());
        }
    }

    fn claim_helper(&self) -> bool {
        let most = threads::spare();
        self.helpers.fetch_update(SeqCst, Relaxed, |helpers| (helpers < most).then_some(helpers + 1)).is_ok()
    }

    fn help(self: Arc<Self>) {
        self.enter();
        Member::join(&self, false, |member| {
            loop {
                member.run_until_idle();
                self.helpers.fetch_sub(1, SeqCst);
                // Whoever queued a task just now has counted on this thread.
                if !(self.has_tasks() && self.claim_helper()) {
                    break;
                }
            }
        });
        self.leave();
    }
}
