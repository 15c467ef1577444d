//! One thread's part in a [`Team`]: launching tasks, choosing the next, and waiting.
//!
//! A thread that waits runs tasks on top of its stack, and cannot go on until they return. So one that waits inside a
//! task keeps to the tasks that this one has launched: any other might wait for it in turn. It takes another only when
//! no thread is left to do so.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_deque::Worker;

use super::team::{Numbered, Rest};
use super::{Object, Task, Team};
use crate::Fault;
use crate::host::threads;

/// How often a thread looks for work in vain before it sleeps. It pauses twice as long each time, and even at first long
/// enough for tasks to gather, so that it does not fight their launcher for each.
const PATIENCE: u32 = 7;

const DEADLOCK: &str = "deadlock: an await can never finish, as no task is left that could complete what it waits for";

thread_local! {
    static CURRENT: RefCell<Option<Rc<Member>>> = const { RefCell::new(None) };
}

pub(crate) struct Member {
    pub team: Arc<Team>,
    /// The tasks that this thread's tasks have launched. It takes the newest, and other threads the oldest.
    queue: OnceCell<Worker<Numbered>>,
    launched: Cell<u64>,
    /// What `launched` was when the innermost task began. None outside any task.
    task_start: Cell<Option<u64>>,
    objects: Cell<i64>,
}

/// Runs `call`, which calls compiled code, and then the tasks that it has left. When this returns, no thread runs any of
/// them or ever will.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn scope<T>(call: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    let outer = CURRENT.take();
    let outcome = finish_scope(call());
    CURRENT.set(outer);
    outcome
}

/// Runs the tasks that a call with this outcome has left.
pub(crate) fn finish_scope<T>(mut outcome: Result<T, Fault>) -> Result<T, Fault> {
    if let Some(member) = CURRENT.with_borrow(Clone::clone) {
        if let Err(fault) = &outcome {
            member.team.stop(fault.clone());
        }
        outcome = member.finish().and(outcome);
    }
    outcome
}

/// Pauses before another look for work. False if it is time to sleep instead.
fn pause(attempts: &mut u32) -> bool {
    *attempts += 1;
    let goes_on = *attempts <= PATIENCE && threads::spare() > 0;
    if goes_on {
        (0..32 << *attempts).for_each(|_| std::hint::spin_loop());
    }
    goes_on
}

impl Member {
    fn new(team: Arc<Team>, in_task: bool) -> Rc<Self> {
        let task_start = Cell::new(in_task.then_some(0));
        Rc::new(Self { team, queue: OnceCell::new(), launched: 0.into(), task_start, objects: 0.into() })
    }

    /// Calls `work` with this thread's member. A thread that is in no team founds one.
    pub fn with<T>(work: impl FnOnce(&Self) -> T) -> T {
        let found = || {
            let team = Arc::<Team>::default();
            team.enter();
            Self::new(team, false)
        };
        work(&CURRENT.with_borrow_mut(|current| current.get_or_insert_with(found).clone()))
    }

    /// Does `work` as a member of the team, which the thread has [entered](Team::enter).
    pub fn join<T>(team: &Arc<Team>, in_task: bool, work: impl FnOnce(&Self) -> T) -> T {
        let member = Self::new(team.clone(), in_task);
        let outer = CURRENT.replace(Some(member.clone()));
        let result = work(&member);
        CURRENT.set(outer);
        team.objects.fetch_add(member.objects.take(), Relaxed);
        if let Some(queue) = Rc::into_inner(member).and_then(|member| member.queue.into_inner()) {
            team.return_queue(queue);
        }
        result
    }

    pub(super) fn count_objects(&self, change: i64) {
        self.objects.set(self.objects.get() + change);
    }

    /// Finishes all tasks, and counts the tokens, values and groups that are left.
    pub fn live_objects(&self) -> Result<i64, Fault> {
        if self.task_start.get().is_some() {
            return Err(Fault::new("a task cannot wait for all tasks to finish"));
        }
        self.finish().map(|()| self.team.objects.load(Relaxed) + self.objects.get())
    }

    pub fn launch(&self, task: Task) {
        let numbered = (task, self.launched.replace(self.launched.get() + 1));
        match self.task_start.get() {
            Some(_) => self.queue.get_or_init(|| self.team.borrow_queue()).push(numbered),
            None => self.team.shared.push(numbered),
        }
        self.team.announce();
    }

    /// A task that cannot be waiting for the one that this thread is in.
    fn next_task(&self) -> Option<Task> {
        let own = self.queue.get().and_then(|queue| Some((queue, queue.pop()?)));
        match (own, self.task_start.get()) {
            (Some((queue, older @ (_, number))), Some(start)) if number < start => {
                queue.push(older);
                None
            }
            (Some((_, (task, _))), _) => Some(task),
            (None, Some(_)) => None,
            (None, None) => self.team.steal(),
        }
    }

    /// Runs the task, if there is one and the program has not faulted. Returns whether it did.
    fn run(&self, task: Option<Task>) -> bool {
        let Some(task) = task.filter(|_| self.team.fault().is_none()) else { return false };
        let outer = self.task_start.replace(Some(self.launched.get()));
        // SAFETY: the program has passed a coroutine and the function that resumes it, and `scope` keeps its code alive.
        if let Err(fault) = unsafe { threads::run(task) } {
            self.team.stop(fault);
        }
        self.task_start.set(outer);
        true
    }

    /// Runs tasks until `is_over`, or none has turned up for a while.
    fn run_until(&self, is_over: impl Fn() -> bool) {
        let mut attempts = 0;
        while !is_over() {
            if self.run(self.next_task()) {
                attempts = 0;
            } else if !pause(&mut attempts) {
                return;
            }
        }
    }

    pub(super) fn run_until_idle(&self) {
        self.run_until(|| self.team.fault().is_some());
    }

    /// Returns when the object is ready, or with the program's first fault.
    pub fn wait(&self, object: Object) -> Result<(), Fault> {
        let is_over = || object.is_ready() || self.team.fault().is_some();
        let mut is_stalled = false;
        loop {
            // Spinning is no use when the other threads are asleep.
            if !is_stalled {
                self.run_until(is_over);
            }
            if is_over() {
                break;
            }
            if threads::spare() > 0 {
                object.wake_when_ready(&self.team);
            }
            is_stalled = match self.team.rest(self.task_start.get().is_none(), is_over) {
                Rest::Woken => false,
                Rest::Stalled => self.run(self.next_task().or_else(|| self.team.steal())),
                Rest::Stuck { .. } => {
                    self.team.stop(Fault::new(DEADLOCK));
                    false
                }
            };
        }
        self.outcome()
    }

    /// Returns when no task is queued, and no other thread is at work.
    fn finish(&self) -> Result<(), Fault> {
        loop {
            while self.run(self.next_task()) {}
            match self.team.rest(true, || false) {
                Rest::Woken | Rest::Stalled => {}
                Rest::Stuck { others_wait: true } => self.team.stop(Fault::new(DEADLOCK)),
                Rest::Stuck { others_wait: false } => return self.outcome(),
            }
        }
    }

    fn outcome(&self) -> Result<(), Fault> {
        self.team.fault().cloned().map_or(Ok(()), Err)
    }
}
