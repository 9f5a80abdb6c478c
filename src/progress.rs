//! Progress of long work, shown on standard error.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::threads::locked;

/// Suites may run side by side, and a terminal's last line has room for one bar.
static BAR_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// How many calls, downloads and models are showing their own progress.
static DETAILED: AtomicUsize = AtomicUsize::new(0);

const CLEAR_LINE: &str = "\r\x1b[K";

pub(crate) struct Progress {
    label: String,
    total: usize,
    unit: &'static str,
    done: usize,
    failed: usize,
    start: Instant,
    /// When to show progress next, measured from `start`.
    next_showing: Duration,
    on_terminal: bool,
    has_bar: bool,
    is_detailed: bool,
}

impl Progress {
    pub fn new(label: String, total: usize, unit: &'static str) -> Self {
        DETAILED.fetch_add(1, Ordering::Relaxed);
        let mut progress = Self::general(label, total, unit);
        progress.is_detailed = true;
        progress
    }

    /// A `total` of 0 is for work that cannot be counted.
    fn general(label: String, total: usize, unit: &'static str) -> Self {
        let on_terminal =
            stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self {
            label,
            total,
            unit,
            done: 0,
            failed: 0,
            start: Instant::now(),
            next_showing: Duration::from_secs(if on_terminal { 1 } else { 10 }),
            on_terminal,
            has_bar: false,
            is_detailed: false,
        }
    }

    pub fn count(&mut self, succeeded: bool) {
        self.done += 1;
        self.failed += usize::from(!succeeded);
    }

    pub fn reach(&mut self, done: usize) {
        self.done = done.min(self.total);
    }

    /// Shows the progress, unless the work has just begun or it was shown a moment ago.
    pub fn show(&mut self) {
        let elapsed = self.start.elapsed();
        if elapsed < self.next_showing {
            return;
        }
        if !self.on_terminal {
            self.next_showing = elapsed + Duration::from_secs(30);
            return say(&format!("{}: {}", self.label, self.figures(elapsed)));
        }
        self.next_showing = elapsed + Duration::from_millis(100);
        self.has_bar = self.has_bar || !BAR_IS_TAKEN.swap(true, Ordering::Relaxed);
        if self.has_bar {
            // Turns line wrapping off, since only the last row of a wrapped line can be cleared.
            write(&format!("{CLEAR_LINE}\x1b[?7l{}\x1b[?7h\r", self.bar(elapsed)));
        }
    }

    fn clear(&mut self) {
        if std::mem::take(&mut self.has_bar) {
            write(CLEAR_LINE);
            BAR_IS_TAKEN.store(false, Ordering::Relaxed);
        }
    }

    fn bar(&self, elapsed: Duration) -> String {
        const WIDTH: usize = 20;
        if self.total == 0 {
            return format!("{}: {}", self.label, self.figures(elapsed));
        }
        let filled = "=".repeat(self.done * WIDTH / self.total.max(1));
        format!("{} [{filled:WIDTH$}] {}", self.label, self.figures(elapsed))
    }

    fn figures(&self, elapsed: Duration) -> String {
        if self.total == 0 {
            return format!("{} s so far", elapsed.as_secs());
        }
        let mut figures = format!("{}/{} {}", self.done, self.total, self.unit);
        if self.failed > 0 {
            figures += &format!(", {} failed", self.failed);
        }
        if self.done > 0 {
            let left = elapsed.as_secs_f64() * (self.total - self.done) as f64 / self.done as f64;
            figures += &match left.ceil() as u64 {
                seconds @ ..100 => format!(", {seconds} s left"),
                seconds @ ..6000 => format!(", {} min left", (seconds + 30) / 60),
                _ => format!(", {:.1} h left", left / 3600.0),
            };
        }
        figures
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
        DETAILED.fetch_sub(self.is_detailed.into(), Ordering::Relaxed);
    }
}

/// Shows the stage that a suite is in, from a thread of its own, while nothing shows more detail.
pub(crate) struct StageProgress {
    suite: String,
    stage: Arc<Mutex<Progress>>,
    /// The thread ends when the sender is dropped.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

impl StageProgress {
    pub fn start(suite: &str) -> Self {
        let (suite, (sender, end)) = (suite.escape_debug().to_string(), channel());
        let stage = Arc::new(Mutex::new(Progress::general(suite.clone(), 0, "")));
        let shown = Arc::clone(&stage);
        let show = move || {
            while end.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                match DETAILED.load(Ordering::Relaxed) {
                    0 => locked(&shown).show(),
                    _ => locked(&shown).clear(),
                }
            }
        };
        let thread = std::thread::Builder::new().spawn(show).ok().map(|thread| (sender, thread));
        Self { suite, stage, thread }
    }

    /// `replies` is 0 for a stage that does not go through them.
    pub fn begin(&self, stage: &str, replies: usize) {
        let label = format!("{} ({stage})", self.suite);
        *locked(&self.stage) = Progress::general(label, replies, "replies");
    }

    pub fn reach(&self, done: usize) {
        locked(&self.stage).reach(done);
    }
}

/// Dropping it waits for the bar to be cleared, as the report comes next.
impl Drop for StageProgress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            drop(thread.join());
        }
    }
}

/// Prints a line above the progress bar, if there is one.
pub(crate) fn say(line: &str) {
    let clear = if BAR_IS_TAKEN.load(Ordering::Relaxed) { CLEAR_LINE } else { "" };
    write(&format!("{clear}{line}\n"));
}

/// Unlike `eprint!`, this does not panic on a closed pipe.
fn write(text: &str) {
    let _ = stderr().write_all(text.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_from_the_pace_so_far() {
        let mut progress = Progress::new("faq".into(), 200, "calls");
        assert_eq!(progress.figures(Duration::from_secs(5)), "0/200 calls");
        (0..50).for_each(|call| progress.count(call != 7));
        let after = |seconds| progress.bar(Duration::from_secs(seconds));
        assert_eq!(after(10), "faq [=====               ] 50/200 calls, 1 failed, 30 s left");
        assert!(after(100).ends_with(" 5 min left"));
        assert!(after(3000).ends_with(" 2.5 h left"));
    }
}
