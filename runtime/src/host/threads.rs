//! The pool that tasks and parallel loops share, and all else that the async runtime needs from the system.

use std::sync::LazyLock;

use super::guard::catch;
pub(crate) use super::signals::ensure_stack;
use crate::Fault;
use crate::tasks::Task;

const WORKER_STACK_BYTES: usize = 64 << 20;

/// The threads beside the caller. There is no pool on one core, or if no thread can be started.
static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let asked = std::env::var("TERRACE_THREADS").ok().and_then(|threads| threads.parse().ok());
    let threads: usize = asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let builder = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES);
    (threads > 1).then(|| builder.num_threads(threads - 1).build().ok()).flatten()
});

/// The number of threads in the pool.
pub(crate) fn spare() -> usize {
    POOL.as_ref().map_or(0, rayon::ThreadPool::current_num_threads)
}

/// Has one of the [spare] threads do the job when it is free.
pub(crate) fn spawn(job: impl FnOnce() + Send + 'static) {
    POOL.as_ref().expect("only spare threads are given jobs").spawn(job);
}

/// Resumes the task on this thread.
///
/// # Safety
/// The task's function may be called with its handle.
pub(crate) unsafe fn run(task: Task) -> Result<(), Fault> {
    // SAFETY: the caller vouches for the task, and the closure owns nothing.
    unsafe { catch(|| (task.resume)(task.handle as *mut _)) }
}
