//! When to write the reports of the report folder anew.
//!
//! Writing them after every suite would take quadratic time, and nextest does not tell a process
//! that it is the last. So each suite has a file here until it is done, and the process that removes
//! the last file writes the reports. A filter or a failure may end the run sooner, so they are also
//! written after each of the first few suites, and after the first few that fail or stop failing.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use super::{SharedRun, file_name};
use crate::suite::Found;

const FEW: u64 = 20;

/// An I/O error here is harmless: the reports are then written more often.
pub(crate) struct Countdown(PathBuf);

impl SharedRun {
    pub fn countdown(&self) -> Countdown {
        Countdown(self.folder.join("countdown"))
    }
}

impl Countdown {
    pub fn start(&self, suites: &[Found], is_ignored: impl Fn(&Found) -> bool) -> io::Result<()> {
        for found in suites {
            let group = self.group(is_ignored(found));
            fs::create_dir_all(&group)?;
            File::create(group.join(file_name(&[&found.name])))?;
        }
        Ok(())
    }

    /// Notes that a suite is in the report folder, and says whether the reports are due. `is_urgent`
    /// means that the suite failed, or that it had failed before.
    pub fn tick(&self, suite: &str, was_ignored: bool, is_urgent: bool) -> bool {
        let mut is_last = false;
        // Both groups are tried, because a live suite that does not load is not ignored.
        for group in [self.group(false), self.group(true)] {
            drop(fs::remove_file(group.join(file_name(&[suite]))));
            is_last |= fs::remove_dir(group).is_ok();
        }
        let is_early_suite = self.is_among_first("suites");
        let is_early_urgent = is_urgent && self.is_among_first("urgent");
        is_last || is_early_suite || is_early_urgent || !self.group(was_ignored).exists()
    }

    /// nextest may run the ignored tests, the others, or both, so each kind has its own last suite.
    fn group(&self, is_ignored: bool) -> PathBuf {
        self.0.join(if is_ignored { "ignored" } else { "usual" })
    }

    /// Counts one more, as a byte at the end of a file.
    fn is_among_first(&self, what: &str) -> bool {
        let count = || {
            let mut file = File::options().append(true).create(true).open(self.0.join(what))?;
            file.write_all(b".")?;
            file.stream_position()
        };
        !count().is_ok_and(|count| count > FEW)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The suites, of 100 that run in order, after which the reports are due.
    fn due(is_ignored: fn(u64) -> bool, fails: fn(u64) -> bool) -> Vec<u64> {
        let folder = tempfile::tempdir().unwrap();
        let countdown = Countdown(folder.path().into());
        let found = |number: u64| Found::new(number.to_string(), "");
        let suites: Vec<Found> = (1..=100).map(found).collect();
        countdown.start(&suites, |found| is_ignored(found.name.parse().unwrap())).unwrap();
        let run = (1..=100).filter(|&number| !is_ignored(number));
        run.filter(|&number| countdown.tick(&number.to_string(), false, fails(number))).collect()
    }

    #[test]
    fn reports_are_due_after_the_first_suites_the_first_failures_and_the_last_that_runs() {
        let first = || 1..=FEW;
        assert_eq!(due(|_| false, |_| false), Vec::from_iter(first().chain([100])));
        assert_eq!(due(|number| number > 90, |_| false), Vec::from_iter(first().chain([90])));
        assert_eq!(
            due(|_| false, |number| number > 50),
            Vec::from_iter(first().chain(51..=50 + FEW).chain([100]))
        );
    }
}
