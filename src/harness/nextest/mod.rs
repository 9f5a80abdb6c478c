//! nextest runs each test in a process of its own. What several of them need is done by the first,
//! and read by the others: a suite's target is called once, and no process pays for other suites.

mod countdown;
mod roster;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::case::{CallCap, Digest};
use crate::disk::replace_file;
use crate::error::{Place, Problem};

/// What the processes of one harness share in one run of nextest.
pub(super) struct SharedRun {
    /// The test that this process was started for.
    pub test: String,
    /// Which attempt at the test this is, since nextest may retry it.
    pub attempt: String,
    folder: PathBuf,
}

/// Why this process is the one to do the shared work.
pub(super) enum Turn {
    First,
    /// The process that started on it died or was killed.
    AfterDeath,
}

impl SharedRun {
    /// `None` unless nextest started this process for `test`.
    pub fn from_environment(test: &str, globs: &[String], scratch: &Path) -> Option<Self> {
        let variable = |name| std::env::var(name).ok();
        // A program that a test starts inherits the variables.
        if variable("NEXTEST_TEST_NAME").is_some_and(|started_for| started_for != test) {
            return None;
        }
        let run = file_name(&[
            &variable("NEXTEST_RUN_ID")?,
            &std::env::current_exe().ok()?.to_string_lossy(),
            &variable("NEXTEST_STRESS_CURRENT").unwrap_or_default(),
            &globs.join("\n"),
        ]);
        Some(Self {
            test: test.into(),
            attempt: variable("NEXTEST_ATTEMPT").unwrap_or("1".into()),
            folder: scratch.join("nextest").join(run),
        })
    }

    /// The file that says that this run may be resumed.
    pub fn resumable_marker(&self) -> PathBuf {
        self.folder.join("resumable")
    }

    /// What `work` gives, in this process or in the one that came with this `key` first.
    pub fn once<T: Serialize + DeserializeOwned>(
        &self,
        key: &[&str],
        work: impl FnOnce(Turn) -> T,
    ) -> Result<T, Problem> {
        let path = self.folder.join(file_name(key));
        let share = || {
            let (mut lock, was_started) = self.lock(&path.with_extension("lock"))?;
            if let Some(value) = read_json(&path) {
                return Ok(value);
            }
            lock.write_all(b"started")?;
            let value = work(if was_started { Turn::AfterDeath } else { Turn::First });
            self.keep(key, &value)?;
            Ok(value)
        };
        share().map_err(|error: io::Error| self.cannot_share(&error))
    }

    /// What [`Self::once`] gave for this `key`, or else what `work` gives, which keeps it waiting.
    pub fn once_or_alone<T: DeserializeOwned>(
        &self,
        key: &[&str],
        work: impl FnOnce() -> T,
    ) -> Result<T, Problem> {
        let path = self.folder.join(file_name(key));
        let _lock = self.lock(&path.with_extension("lock")).map_err(|it| self.cannot_share(&it))?;
        Ok(read_json(&path).unwrap_or_else(work))
    }

    /// The calls that a suite with `max_calls` has made in this run, once it has started.
    pub fn calls_of(&self, suite: &str) -> Option<usize> {
        read_json(&self.folder.join(file_name(&[suite, "calls"])))
    }

    /// The processes that run a suite share its `cap`. One that is killed counts as having spent it all.
    pub fn within<T>(&self, cap: &CallCap, suite: &str, work: impl FnOnce() -> T) -> T {
        let Some((most, _)) = cap.limit() else { return work() };
        cap.add_earlier(self.calls_of(suite).unwrap_or(0));
        drop(self.keep(&[suite, "calls"], &most));
        let done = work();
        drop(self.keep(&[suite, "calls"], &cap.taken()));
        done
    }

    fn keep(&self, key: &[&str], value: &impl Serialize) -> io::Result<()> {
        replace_file(&self.folder.join(file_name(key)), |file| {
            Ok(serde_json::to_writer(file, value)?)
        })
    }

    fn cannot_share(&self, error: &io::Error) -> Problem {
        let message = format!("cannot share results between nextest's processes: {error}");
        Problem::at(&Place::file(&self.folder), message)
            .help("set EVALGATE_CACHE_DIR to a folder that can be written")
    }

    fn lock(&self, path: &Path) -> io::Result<(File, bool)> {
        if !self.folder.exists() {
            fs::create_dir_all(&self.folder)?;
            self.remove_old_runs();
        }
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        file.lock()?;
        let was_started = file.read(&mut [0])? > 0;
        Ok((file, was_started))
    }

    /// Best effort: what stays is removed by a later run, or by `cargo clean`.
    fn remove_old_runs(&self) {
        const KEPT_FOR: Duration = Duration::from_secs(2 * 24 * 60 * 60);
        for run in self.folder.parent().into_iter().flat_map(fs::read_dir).flatten().flatten() {
            let modified = run.metadata().and_then(|found| found.modified());
            if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                drop(fs::remove_dir_all(run.path()));
            }
        }
    }
}

fn file_name(key: &[&str]) -> String {
    let mut digest = Digest::default();
    for part in key {
        digest.add(part);
    }
    format!("{:012x}", digest.finish())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
