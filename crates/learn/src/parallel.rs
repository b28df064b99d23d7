//! Runs independent jobs on the caller's rayon pool.

use std::sync::OnceLock;

use rayon::prelude::*;

/// A fork copies no threads, so only the process that started rayon's global pool can use it.
fn has_helpers() -> bool {
    static OWNER: OnceLock<u32> = OnceLock::new();
    let is_in_a_pool = rayon::current_thread_index().is_some();
    (is_in_a_pool || *OWNER.get_or_init(std::process::id) == std::process::id())
        && rayon::current_num_threads() > 1
}

/// The result of `work` on each job, in order.
///
/// Unless `spread` is set and the pool has several threads, all work stays on
/// the calling thread.
pub(crate) fn map<T: Send, R: Send>(
    jobs: impl Iterator<Item = T>,
    spread: bool,
    work: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    if spread && has_helpers() {
        let jobs: Vec<T> = jobs.collect();
        jobs.into_par_iter().with_max_len(1).map(work).collect()
    } else {
        jobs.map(work).collect()
    }
}

/// Like [`map`], but gives the first error in order. On one thread, it stops there.
pub(crate) fn try_each<T: Send, E: Send>(
    mut jobs: impl Iterator<Item = T>,
    spread: bool,
    work: impl Fn(T) -> Result<(), E> + Send + Sync,
) -> Result<(), E> {
    if spread && has_helpers() {
        map(jobs, spread, work).into_iter().collect()
    } else {
        jobs.try_for_each(work)
    }
}
