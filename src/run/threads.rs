//! A few long jobs at once.

use std::panic::resume_unwind;
use std::thread;

/// Runs `aside` on another thread while `here` runs on this one.
pub(super) fn both<A: Send, H>(
    aside: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> H,
) -> (A, H) {
    thread::scope(|scope| {
        let (aside, here) = (scope.spawn(aside), here());
        (aside.join().unwrap_or_else(|panic| resume_unwind(panic)), here)
    })
}

/// Maps each of a few items on a thread of its own.
pub(super) fn map_each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let jobs: Vec<_> = items.iter().map(|item| scope.spawn(|| work(item))).collect();
        jobs.into_iter()
            .map(|job| job.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}
