//! Work on several threads, with results that do not depend on how many.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ScopedJoinHandle};

/// How many threads this process can run at once.
pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Ignores poisoning, since no holder of these locks can leave its value half changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The result of a thread, or its panic, raised again here.
fn join<T>(job: ScopedJoinHandle<'_, T>) -> T {
    job.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs `aside` on another thread while `here` runs on this one.
pub(crate) fn both<A: Send, H>(
    aside: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> H,
) -> (A, H) {
    thread::scope(|scope| {
        let (aside, here) = (scope.spawn(aside), here());
        (join(aside), here)
    })
}

/// Maps each of a few items on a thread of its own.
pub(crate) fn map_each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::new();
    map_in_order(items.len(), items.iter(), work, |result| results.push(result));
    results
}

/// Maps items that each take little time, on every core if there are many.
pub(crate) fn map_many<T: Send, R: Send>(
    mut items: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    const IN_A_JOB: usize = 256;
    let count = items.len();
    if count <= 4 * IN_A_JOB {
        return items.map(work).collect();
    }
    let jobs = (0..count.div_ceil(IN_A_JOB)).map(|_| Vec::from_iter(items.by_ref().take(IN_A_JOB)));
    let work = |job: Vec<T>| Vec::from_iter(job.into_iter().map(&work));
    let mut results = Vec::with_capacity(count);
    map_in_order(cores(), jobs, work, |mut done| results.append(&mut done));
    results
}

/// Maps a stream of jobs on `threads` threads, and hands the results to `gather` in the order of the
/// jobs. The calling thread takes no job: it may be inside an async runtime, where a user's metric
/// must not block.
pub(crate) fn map_in_order<J, R: Send>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) -> R + Sync,
    gather: impl FnMut(R) + Send,
) {
    let jobs = Mutex::new(jobs.fuse().enumerate());
    let results = Mutex::new((0, Vec::new(), gather));
    on_threads(threads, &|| {
        let next_job = || jobs.lock().ok()?.next();
        while let Some((number, job)) = next_job() {
            let result = work(job);
            let (due, waiting, gather) = &mut *locked(&results);
            while waiting.len() <= number {
                waiting.push(None);
            }
            waiting[number] = Some(result);
            while let Some(result) = waiting.get_mut(*due).and_then(Option::take) {
                gather(result);
                *due += 1;
            }
        }
    });
}

/// Runs `work` on each of `threads` new threads. It is not generic, so that it is compiled once.
fn on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        let mut workers = vec![scope.spawn(work)];
        // A further thread that cannot be started only costs time.
        workers.extend((1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)));
        workers.into_iter().for_each(join);
    });
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn results_keep_their_order_when_jobs_overtake_one_another() {
        let work = |job: u64| {
            thread::sleep(Duration::from_millis(if job.is_multiple_of(7) { 5 } else { 0 }));
            job
        };
        let mut results = Vec::new();
        map_in_order(2, 0..50, work, |result| results.push(result));
        assert_eq!(results, Vec::from_iter(0..50));
    }

    #[test]
    fn many_items_keep_their_order() {
        for count in [0, 1, 1_024, 1_025, 5_000] {
            assert_eq!(map_many(0..count, |it| it + 1), Vec::from_iter(1..=count));
        }
    }

    #[test]
    fn no_job_runs_on_the_callers_thread() {
        let caller = thread::current().id();
        map_in_order(2, 0..1_000, |_| thread::current().id(), |worker| assert_ne!(worker, caller));
    }
}
