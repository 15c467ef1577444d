//! Runs independent work on the compiler's threads, when there is enough of it to pay for them.

use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Context;

/// Stack that is enough for any walk over IR nested [`MAX_NESTING`](crate::MAX_NESTING) deep, unoptimised too.
pub const STACK_SIZE: usize = 256 << 20;

/// Below this many ops, starting and waking threads costs more than it saves.
const MIN_OPS: usize = 2000;

/// The pool to use for work on `ops` ops. None where there are no threads, as in the browser.
fn pool(ctx: &Context, ops: usize) -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    if cfg!(target_family = "wasm") || !ctx.threading() || ops < MIN_OPS {
        return None;
    }
    let pool = POOL.get_or_init(|| ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().ok());
    pool.as_ref().filter(|pool| pool.current_num_threads() > 1)
}

/// How many threads [`map`] would use for work on `ops` ops.
pub fn thread_count(ctx: &Context, ops: usize) -> usize {
    pool(ctx, ops).map_or(1, ThreadPool::current_num_threads)
}

/// Applies `work` to each item and returns the results in order. `ops` is about how many ops the items hold in all.
pub fn map<T: Send, R: Send>(ctx: &Context, ops: usize, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    // As a constant, this keeps rayon out of the browser's module.
    if cfg!(target_family = "wasm") {
        return items.into_iter().map(work).collect();
    }
    match pool(ctx, if items.len() > 1 { ops } else { 0 }) {
        Some(pool) => pool.install(|| items.into_par_iter().map(&work).collect()),
        None => items.into_iter().map(work).collect(),
    }
}
