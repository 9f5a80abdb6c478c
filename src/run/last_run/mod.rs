//! The cache folder keeps each suite's last whole run: its outcome, and a log of its target's replies.

mod missed;
mod texts;

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, Once};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use self::texts::Texts;
use super::ask::{self, Job, Replay, Side, Writer, file_stem};
use crate::commands::Commands;
use crate::disk::{absolute, repository_root, write_private};
use crate::error::{Place, Problem, portable};
use crate::git::{git, run};
use crate::metric::Scheduling;
use crate::outcome::Outcome;
use crate::progress::say;
use crate::suite::{Found, Suite, with_entry};
use crate::targets::CallKind;
use crate::text::{counted, plain};
use crate::threads::locked;
use std::io::Read;

const FOLDER: &str = "last";
/// This file has a line with the [`Header`], and then the outcome.
const OUTCOME: &str = "jsonl";
const REPLIES: &str = "replies";
/// This file exists from the start of a run until that run is kept. It is empty unless the run missed.
const BEGUN: &str = "begun";

#[derive(Serialize, Deserialize)]
struct Header {
    branch: Option<String>,
    #[serde(default)]
    texts: Texts,
}

/// A suite is free if running it costs nothing, and takes none of the user's code.
pub(crate) fn is_free(suite: &Suite) -> bool {
    let mut targets = [&suite.target, &suite.rival].into_iter().flatten();
    !suite.live
        && suite.unseen_cases.is_none()
        && !suite.case_rows.are_generated()
        && targets.all(|target| target.call_kind() <= CallKind::BuiltIn)
        && is_free_to_score(suite)
        && !suite.metrics.iter().any(|declared| declared.metric.is_users())
}

/// Scoring is free if no metric asks a judge, a model or a program.
pub(super) fn is_free_to_score(suite: &Suite) -> bool {
    suite.metrics.iter().all(|declared| declared.metric.scheduling() == Scheduling::Pure)
}

/// Keeping the run of a large suite that is free would take about as long as running it again.
pub(super) fn is_kept(suite: &Suite) -> bool {
    const MOST_FREE_CASES: usize = 2_000;
    suite.cases.len() <= MOST_FREE_CASES || !is_free(suite)
}

/// These are the cache folders that may hold a suite's last run.
#[derive(Debug)]
pub(crate) struct LastRuns {
    /// This process keeps its runs here.
    own: PathBuf,
    /// The binary keeps its runs here. It is `None` if a variable names one folder for all.
    of_binary: Option<PathBuf>,
    /// This maps a crate's folder to the one in which its harness keeps its runs.
    of_harness: Mutex<HashMap<PathBuf, Option<PathBuf>>>,
    /// This maps the root of a checkout to its branch.
    branches: Mutex<HashMap<PathBuf, Option<String>>>,
}

/// This run is under way, and is to become its suite's last.
pub(super) struct CurrentRun {
    /// This is the path of its files, without their extensions.
    stem: PathBuf,
    branch: Option<String>,
    pub log: Option<Writer>,
}

pub(crate) struct LastRun {
    stem: PathBuf,
    ended: SystemTime,
    /// These say why it may not show the system as it is now.
    doubts: Vec<String>,
}

impl LastRuns {
    pub(super) fn new(own: PathBuf, of_binary: Option<PathBuf>) -> Self {
        Self { own, of_binary, of_harness: Mutex::default(), branches: Mutex::default() }
    }

    /// Returns `None` if the suite's runs are not kept.
    pub(super) fn begin(&self, suite: &Suite) -> Option<CurrentRun> {
        let stem = is_kept(suite).then(|| stem(&self.own, &suite.found))?;
        // A folder that cannot be written to is reported at the end of the run.
        drop(write_private(&stem.with_extension(BEGUN), |_| Ok(())));
        let job = Job::new(suite, Side::Own, &self.own).filter(|_| suite.has_external_target());
        let header = job.as_ref().map(ask::Header::of_last_run);
        let log = header.map(|it| Writer::draft(&self.own.join(FOLDER), &it, &suite.secrets));
        Some(CurrentRun { stem, branch: self.branch(&suite.found), log })
    }

    /// Finds the most recent run, whichever front end made it.
    pub fn find(&self, found: &Found) -> Option<LastRun> {
        let stems = self.stems(found);
        let latest = |ending| {
            stems.iter().filter_map(|it| Some((modified(&it.with_extension(ending))?, it))).max()
        };
        let (ended, stem) = latest(OUTCOME)?;
        // A damaged file is reported when its outcome is read.
        let branch = open(stem).ok().and_then(|(header, _)| header.branch);
        let elsewhere = branch.filter(|branch| Some(branch) != self.branch(found).as_ref());
        let is_followed = latest(BEGUN).is_some_and(|(begun, _)| begun >= ended);
        let doubts = [
            elsewhere.map(|branch| format!("on the branch `{}`", plain(&branch))),
            is_followed.then(|| "before a run that did not finish".into()),
        ];
        Some(LastRun { stem: stem.clone(), ended, doubts: doubts.into_iter().flatten().collect() })
    }

    fn stems(&self, found: &Found) -> Vec<PathBuf> {
        let others =
            self.of_binary.iter().flat_map(|it| [Some(it.clone()), self.of_harness(found)]);
        let folders = others.flatten().chain([self.own.clone()]);
        folders.map(|folder| stem(&folder, found)).collect()
    }

    fn branch(&self, found: &Found) -> Option<String> {
        let ask = |root: &PathBuf| {
            let name = run(git(root).args(["symbolic-ref", "--quiet", "--short", "HEAD"]));
            Some(name.ok()?.trim().into())
        };
        locked(&self.branches).entry(repository_root(&found.path)?).or_insert_with_key(ask).clone()
    }

    fn of_harness(&self, found: &Found) -> Option<PathBuf> {
        let file = absolute(&found.path)?;
        let package = file.ancestors().find(|folder| folder.join("Cargo.toml").is_file())?;
        let mut known = locked(&self.of_harness);
        known.entry(package.into()).or_insert_with(|| harness_cache(package)).clone()
    }
}

/// Returns the folder `evalgate` in what cargo gives a test as `CARGO_TARGET_TMPDIR`.
fn harness_cache(package: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Metadata {
        target_directory: PathBuf,
        /// Cargo gives this from Rust 1.91 on.
        build_directory: Option<PathBuf>,
    }
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(package).stdin(Stdio::null()).output().ok()?;
    let metadata: Metadata = serde_json::from_slice(&output.stdout).ok()?;
    Some(metadata.build_directory.unwrap_or(metadata.target_directory).join("tmp/evalgate"))
}

/// The suite's file names its runs, since its name depends on how it was searched for.
fn stem(cache: &Path, found: &Found) -> PathBuf {
    let file = found.path.canonicalize().unwrap_or_else(|_| found.path.clone());
    let name =
        with_entry(&file.file_stem().unwrap_or_default().to_string_lossy(), found.entry_name());
    let key = with_entry(&portable(&file), found.entry_name());
    cache.join(FOLDER).join(file_stem(&name, Side::Own, &key))
}

impl CurrentRun {
    /// A run is as valid if this fails, so that is only a warning.
    pub fn keep(self, outcome: &mut Outcome) {
        static WARNED: Once = Once::new();
        let files = [OUTCOME, REPLIES, BEGUN].map(|it| self.stem.with_extension(it));
        let [outcome_file, replies_file, _] = &files;
        let folder = self.stem.parent().unwrap_or(Path::new(""));
        // No part of an earlier run may pass for this one's.
        files.iter().for_each(|file| drop(fs::remove_file(file)));
        let replies = self.log.map(|it| write_private(replies_file, |file| it.copy_to(file)));
        let header = Header { branch: self.branch, texts: Texts::take(outcome) };
        let written = replies.unwrap_or(Ok(())).and_then(|()| {
            write_private(outcome_file, |file| {
                writeln!(file, "{}", serde_json::to_string(&header)?)?;
                Ok(serde_json::to_writer(file, outcome)?)
            })
        });
        header.texts.put_back(outcome);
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

impl LastRun {
    /// It is named as `found` is, which may be from another working folder than the run's.
    pub fn outcome(&self, found: &Found) -> Result<Outcome, Problem> {
        let read = open(&self.stem).and_then(|(header, mut rest)| {
            // serde compiles a whole outcome's reader again for each kind of source, so all use a slice.
            let mut json = Vec::new();
            rest.read_to_end(&mut json)?;
            let mut outcome = serde_json::from_slice(&json)?;
            header.texts.put_back(&mut outcome).ok_or(io::Error::other("a text is damaged"))?;
            Ok(outcome)
        });
        let outcome: Outcome =
            read.map_err(|error| unreadable(&self.stem.with_extension(OUTCOME), found, &error))?;
        let commands = Commands { suite: found.commands().suite, ..outcome.commands };
        let (name, file) = (found.name.clone(), Place::file(&found.path));
        Ok(Outcome { name, file, commands, ..outcome })
    }

    /// Returns `None` if the target of that run had none to keep.
    pub(super) fn replies(
        &self,
        suite: &Suite,
        wanted: &[bool],
    ) -> Result<Option<Replay>, Problem> {
        let file = self.stem.with_extension(REPLIES);
        let job = Job::new(suite, Side::Own, &self.stem).filter(|_| file.exists());
        let read = job.map(|job| Replay::read(&job, wanted, &file));
        read.transpose().map_err(|error| unreadable(&file, &suite.found, &error))
    }

    pub fn is_older_than(&self, file: &Path) -> bool {
        modified(file).is_some_and(|time| time > self.ended)
    }

    /// Returns words like ``3 minutes ago, on the branch `main` ``.
    pub fn when(&self) -> String {
        [&[self.age()], &self.doubts[..]].concat().join(", ")
    }

    /// Warns a look that uses this run, if it may not show the system as it is now.
    pub(super) fn warning(&self) -> Option<Problem> {
        (!self.doubts.is_empty()).then(|| {
            Problem::new(format!("the last whole run was {}", self.when()))
                .help("if the system has changed since, run the whole suite again")
        })
    }

    /// Returns words like `3 minutes ago`.
    pub(super) fn age(&self) -> String {
        let seconds = self.ended.elapsed().unwrap_or_default().as_secs() as usize;
        let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
        let (length, unit) = units.into_iter().find(|it| seconds >= it.0).unwrap_or((1, "second"));
        format!("{} ago", counted(seconds / length, unit))
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).and_then(|file| file.modified()).ok()
}

/// Returns the header of a run's outcome, and the rest of that file.
fn open(stem: &Path) -> io::Result<(Header, impl BufRead + use<>)> {
    let mut file = BufReader::new(fs::File::open(stem.with_extension(OUTCOME))?);
    let mut line = String::new();
    file.read_line(&mut line)?;
    Ok((serde_json::from_str(&line)?, file))
}

fn unreadable(file: &Path, found: &Found, error: &io::Error) -> Problem {
    let message = format!("cannot read the last run of `{}`: {error}", found.name);
    Problem::at(&Place::file(file), message)
        .help("it is damaged, or from another release of evalgate; run the whole suite again")
}
