//! nextest runs each test in a process of its own. The first to reach a suite runs it, and the
//! others read its results, so that the target is called once.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::session::SuiteResults;
use crate::baseline::replace_file;
use crate::case::Digest;
use crate::error::{Place, Problem};

/// The folder that the processes of one attempt of one nextest run share.
pub(super) struct SharedRun {
    folder: PathBuf,
    /// What tells this test binary and attempt from others in the run.
    scope: [String; 3],
}

impl SharedRun {
    pub fn from_environment(scratch: &Path) -> Option<Self> {
        let variable = |name| std::env::var(name).ok();
        let run = Digest::default().add(&variable("NEXTEST_RUN_ID")?).finish();
        let binary = std::env::current_exe().ok()?.to_string_lossy().into_owned();
        let scope = [
            binary,
            variable("NEXTEST_ATTEMPT").unwrap_or_default(),
            variable("NEXTEST_STRESS_CURRENT").unwrap_or_default(),
        ];
        Some(Self { folder: scratch.join("nextest").join(format!("{run:012x}")), scope })
    }

    /// The results of `suite`, from `run` if no process has them yet.
    pub fn once(
        &self,
        suite: &str,
        run: impl FnOnce() -> SuiteResults,
    ) -> Result<SuiteResults, Problem> {
        let mut key = Digest::default();
        self.scope.iter().fold(key.add(suite), |key, part| key.add(part));
        let path = self.folder.join(format!("{:012x}", key.finish()));
        let unshareable = |error: io::Error| {
            Problem::at(
                &Place::file(&self.folder),
                format!("cannot share results between nextest's processes: {error}"),
            )
            .help("set EVALGATE_CACHE_DIR to a folder that can be written")
        };
        let (mut lock, was_started) =
            self.lock(&path.with_extension("lock")).map_err(unshareable)?;
        if let Some(results) =
            fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            return Ok(results);
        } else if was_started {
            let message = format!("the process that was running `{suite}` died or was killed");
            return Err(Problem::new(message)
                .help("see the first of this suite's tests to fail, or run it with `cargo test`"));
        }
        // Left for the others if this process dies, so that each does not repeat the crash.
        lock.write_all(b"started").map_err(unshareable)?;
        let results = run();
        replace_file(&path, |file| Ok(serde_json::to_writer(file, &results)?))
            .map_err(unshareable)?;
        Ok(results)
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
            let age = run
                .metadata()
                .and_then(|found| found.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                drop(fs::remove_dir_all(run.path()));
            }
        }
    }
}
