//! The last whole run of each suite, in the cache folder: its outcome, and its target's replies.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, Once};
use std::time::SystemTime;

use serde::Deserialize;
use tempfile::NamedTempFile;

use super::ask::{KeptReplies, ReplyWriter, Side, file_stem};
use crate::disk::absolute;
use crate::error::{Place, Problem, portable};
use crate::metric::Scheduling;
use crate::outcome::Outcome;
use crate::progress::say;
use crate::suite::{Found, Suite, with_entry};
use crate::target::CallKind;
use crate::text::counted;
use crate::threads::locked;

const FOLDER: &str = "last";
const OUTCOME: &str = "json";
const REPLIES: &str = "replies";

/// Whether running it costs nothing, and takes no code of the user's.
pub(crate) fn is_free(suite: &Suite) -> bool {
    let mut targets = [&suite.target, &suite.rival].into_iter().flatten();
    !suite.live
        && suite.unseen_cases.is_none()
        && !suite.case_rows.are_generated()
        && targets.all(|target| target.call_kind() <= CallKind::BuiltIn)
        && is_free_to_score(suite)
        && !suite.metrics.iter().any(|declared| declared.metric.is_users())
}

/// Whether no metric asks a judge, a model or a program.
pub(super) fn is_free_to_score(suite: &Suite) -> bool {
    suite.metrics.iter().all(|declared| declared.metric.scheduling() == Scheduling::Pure)
}

/// Keeping the run of a large suite that is free would take about as long as running it again.
pub(super) fn is_kept(suite: &Suite) -> bool {
    const MOST_FREE_CASES: usize = 2_000;
    suite.cases.len() <= MOST_FREE_CASES || !is_free(suite)
}

/// Any other target gives the same replies again, and for nothing.
pub(super) fn has_replies_to_keep(suite: &Suite) -> bool {
    suite.target.as_ref().is_some_and(|target| target.call_kind() == CallKind::External)
}

/// The cache folders that may hold a suite's last run.
#[derive(Debug)]
pub(crate) struct LastRuns {
    /// Where this process keeps its runs.
    own: PathBuf,
    /// Where the binary keeps them. `None` if a variable names the one folder for all.
    of_binary: Option<PathBuf>,
    /// By a crate's folder, where its harness keeps them.
    of_harness: Mutex<HashMap<PathBuf, Option<PathBuf>>>,
}

/// A run that is under way, and is to become its suite's last.
pub(super) struct Keeper {
    /// Of its files, without their endings.
    stem: PathBuf,
    pub replies: Option<ReplyWriter>,
}

/// A run that was kept.
pub(crate) struct LastRun {
    stem: PathBuf,
    ended: SystemTime,
}

impl LastRuns {
    pub(super) fn new(own: PathBuf, of_binary: Option<PathBuf>) -> Self {
        Self { own, of_binary, of_harness: Mutex::default() }
    }

    /// `None` if the suite's runs are not kept.
    pub(super) fn keeper(&self, suite: &Suite) -> Option<Keeper> {
        is_kept(suite).then(|| Keeper {
            stem: stem(&self.own, &suite.found),
            replies: has_replies_to_keep(suite)
                .then(|| ReplyWriter::create(suite, &self.own.join(FOLDER))),
        })
    }

    /// The latest, whichever front end made it.
    pub fn find(&self, found: &Found) -> Option<LastRun> {
        let others =
            self.of_binary.iter().flat_map(|it| [Some(it.clone()), self.of_harness(found)]);
        let kept = |folder: PathBuf| {
            let stem = stem(&folder, found);
            let ended = fs::metadata(stem.with_extension(OUTCOME)).ok()?.modified().ok()?;
            Some(LastRun { stem, ended })
        };
        others.flatten().chain([self.own.clone()]).filter_map(kept).max_by_key(|run| run.ended)
    }

    fn of_harness(&self, found: &Found) -> Option<PathBuf> {
        let file = absolute(&found.path)?;
        let package = file.ancestors().find(|folder| folder.join("Cargo.toml").is_file())?;
        let mut known = locked(&self.of_harness);
        known.entry(package.into()).or_insert_with(|| harness_cache(package)).clone()
    }
}

/// `evalgate` in what cargo gives a test as `CARGO_TARGET_TMPDIR`.
fn harness_cache(package: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Metadata {
        target_directory: PathBuf,
        /// From Rust 1.91.
        build_directory: Option<PathBuf>,
    }
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(package).stdin(Stdio::null()).output().ok()?;
    let metadata: Metadata = serde_json::from_slice(&output.stdout).ok()?;
    Some(metadata.build_directory.unwrap_or(metadata.target_directory).join("tmp/evalgate"))
}

/// By the suite's file, since its name depends on how it was searched for.
fn stem(cache: &Path, found: &Found) -> PathBuf {
    let file = found.path.canonicalize().unwrap_or_else(|_| found.path.clone());
    let name =
        with_entry(&file.file_stem().unwrap_or_default().to_string_lossy(), found.entry_name());
    let key = with_entry(&portable(&file), found.entry_name());
    cache.join(FOLDER).join(file_stem(&name, Side::Own, &key))
}

impl Keeper {
    /// A run is as valid if this fails, so that is only a warning.
    pub fn keep(self, outcome: &Outcome) {
        static WARNED: Once = Once::new();
        let [outcome_file, replies_file] =
            [OUTCOME, REPLIES].map(|it| self.stem.with_extension(it));
        let folder = self.stem.parent().unwrap_or(Path::new(""));
        // No part of an earlier run may pass for this one's.
        [&outcome_file, &replies_file].into_iter().for_each(|file| drop(fs::remove_file(file)));
        // The cache folder may be inside a checkout, and whole outputs are not for committing.
        let written = write(&folder.join(".gitignore"), |file| file.write_all(b"*\n"))
            .and_then(|()| {
                self.replies.map_or(Ok(()), |it| write(&replies_file, |file| it.copy_to(file)))
            })
            .and_then(|()| write(&outcome_file, |file| Ok(serde_json::to_writer(file, outcome)?)));
        if let Err(error) = written {
            WARNED.call_once(|| {
                say(&format!(
                    "warning: cannot keep this run in {}: {error}; `--failed`, `--replay` and \
                     `explain` need `EVALGATE_CACHE_DIR` to name a folder that can be written to",
                    portable(folder)
                ));
            });
        }
    }
}

/// In one step, and for the user's eyes alone. A cache is not worth waiting for the disk.
fn write(
    path: &Path,
    content: impl FnOnce(&mut BufWriter<NamedTempFile>) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    let mut file = BufWriter::new(NamedTempFile::new_in(folder)?);
    content(&mut file)?;
    file.into_inner()?.persist(path)?;
    Ok(())
}

impl LastRun {
    /// It is named as `found` is, which may be from another working folder than the run's.
    pub fn outcome(&self, found: &Found) -> Result<Outcome, Problem> {
        let file = self.stem.with_extension(OUTCOME);
        let read = fs::read(&file).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        let outcome = read.map_err(|error| unreadable(&file, found, &error))?;
        Ok(Outcome { name: found.name.clone(), file: Place::file(&found.path), ..outcome })
    }

    /// `None` if the target of that run had none to keep.
    pub(super) fn replies(
        &self,
        suite: &Suite,
        wanted: &[bool],
    ) -> Result<Option<KeptReplies>, Problem> {
        let file = self.stem.with_extension(REPLIES);
        let read = file.exists().then(|| KeptReplies::read(suite, wanted, &file));
        read.transpose().map_err(|error| unreadable(&file, &suite.found, &error))
    }

    pub fn is_older_than(&self, file: &Path) -> bool {
        fs::metadata(file).and_then(|file| file.modified()).is_ok_and(|time| time > self.ended)
    }

    /// Like `3 minutes ago`.
    pub fn age(&self) -> String {
        let seconds = self.ended.elapsed().unwrap_or_default().as_secs() as usize;
        let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
        let (length, unit) = units.into_iter().find(|it| seconds >= it.0).unwrap_or((1, "second"));
        format!("{} ago", counted(seconds / length, unit))
    }
}

fn unreadable(file: &Path, found: &Found, error: &io::Error) -> Problem {
    let message = format!("cannot read the last run of `{}`: {error}", found.name);
    Problem::at(&Place::file(file), message)
        .help("it is damaged, or from another release of evalgate; run the whole suite again")
}
