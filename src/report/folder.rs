//! The report folder, which any number of runs and processes add their suites to.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::annotations::annotations;
use super::{Format, Paint, Style, render};
use crate::baseline::{Basis, Proposal, Update};
use crate::case::Digest;
use crate::disk::{Writer, path_within, project_root, replace_file};
use crate::error::{Place, Problem, Problems, portable};
use crate::git::{git, run};
use crate::order::Order;
use crate::outcome::{Outcome, State, Written};
use crate::suite::{Found, Search, Test, with_entry};

const ANNOTATIONS: &str = "annotations.txt";
const RENDERED: [(&str, Format); 4] = [
    ("report.json", Format::Json),
    ("report.md", Format::Markdown),
    ("junit.xml", Format::Junit),
    ("report.html", Format::Html),
];

/// One suite's file under `outcomes/`. Its layout belongs to one release; `report.json` is the promise.
#[derive(Serialize, Deserialize)]
pub(crate) struct Filed<O = Outcome> {
    /// The path from the repository's root to the folder where the suite ran.
    #[serde(serialize_with = "with_slashes")]
    pub prefix: PathBuf,
    pub outcome: O,
    /// A digest of the working folder, as projects that share a report folder may look alike.
    ran_in: u64,
    /// The suite's file was already missing during the run, as it is when a branch removes a suite.
    was_gone: bool,
}

/// The suite that a proposal or a recording is for. Later releases must be able to read this.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The suite's path from the repository's root.
    #[serde(serialize_with = "with_slashes")]
    pub path: PathBuf,
    pub name: String,
    /// The name of its entry, if the file has a matrix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    pub basis: Option<Basis>,
    /// CI runs a pull request as a merge into its base. This is the commit of the branch.
    pub merged: Option<String>,
}

/// A folder that one system wrote may be read on another.
fn with_slashes<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&portable(path))
}

pub(crate) struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    /// Adds a suite's outcome and proposal, in place of any that it had.
    pub fn add(&self, outcome: &Outcome, proposal: Option<&Proposal>) -> Result<(), Problem> {
        let root = project_root();
        let path = from_root(&root, outcome.file.path());
        let entry = outcome.entry_name();
        // A run of mutants leaves the gate's outcome and proposal where they are.
        let is_of_mutants = matches!(outcome.tests[..], [(Test::Mutants, _)]);
        let key = key(&outcome.name, &path, entry) + if is_of_mutants { "-mutants" } else { "" };
        let [outcome_file, proposal_file, origin_file] = self.files_of(&key);
        // Another step of the job may have run it with `--live`.
        if matches!(outcome.state, State::Ignored) && outcome_file.exists() {
            return Ok(());
        }
        let prefix = path_within(&root, Path::new("")).unwrap_or_default();
        let ran_in = working_folder();
        let was_gone = outcome.results().is_none() && Found::is_gone(outcome.file.path(), entry);
        if let Some(proposal) = proposal {
            proposal.scores.save(&proposal_file)?;
            let (name, entry) = (outcome.name.clone(), entry.map(String::from));
            let (basis, merged) = (Some(proposal.basis), merged_commit(&root));
            self.write_json(&origin_file, &Origin { path, name, entry, basis, merged })?;
        } else {
            self.remove([origin_file, proposal_file])?;
        }
        let withheld = Found::withholds_text(outcome.file.path()).then(|| outcome.without_text());
        let outcome = withheld.as_ref().unwrap_or(outcome);
        // The outcome is written last, so that it never names a proposal that is not there.
        self.write_json(&outcome_file, &Filed { prefix, outcome, ran_in, was_gone })
    }

    /// Returns the folder for what a run records of the suite's cassette, and notes whose it is.
    pub fn add_cassette(&self, suite: &Found) -> Result<PathBuf, Problem> {
        let root = project_root();
        let (path, name) = (from_root(&root, &suite.path), suite.name.clone());
        let entry = suite.entry_name().map(String::from);
        let origin_file = self.cassette_origin(&key_of(suite, &root));
        self.write_json(&origin_file, &Origin { path, name, entry, basis: None, merged: None })?;
        Ok(origin_file.with_extension(""))
    }

    fn cassette_origin(&self, key: &str) -> PathBuf {
        self.0.join(format!("cassettes/{key}.json"))
    }

    /// Each suite that has recorded here, and the folder that holds it.
    #[cfg(feature = "cli")]
    pub fn cassettes(&self) -> Result<Vec<(Origin, PathBuf)>, Problem> {
        let cassette = |file: &PathBuf| Ok((read_json(file)?, file.with_extension("")));
        self.json_files("cassettes").iter().map(cassette).collect()
    }

    /// Adds a run that could not start, so that an earlier run's results are not mistaken for its own.
    /// The next run that starts in the same working folder removes it.
    pub fn add_failed_start(&self, problems: &Problems) {
        let ran_here =
            |file: &PathBuf| read_json(file).is_ok_and(|it: Filed| it.ran_in == working_folder());
        if !self.json_files("outcomes").iter().any(ran_here) {
            return;
        }
        let (found, state) = (Found::new("evalgate", "."), State::NotLoaded(problems.clone()));
        let outcome = Outcome::new(found, vec![Test::Load], state, Written::Nothing);
        let prefix = outcome.project.clone();
        let filed = Filed { prefix, outcome, ran_in: working_folder(), was_gone: true };
        // The run reports `problems`, which a fault here must not replace.
        drop(self.write_json(&self.failed_start(), &filed).and_then(|()| self.render()));
    }

    fn failed_start(&self) -> PathBuf {
        self.0.join(format!("outcomes/start.{:012x}.json", working_folder()))
    }

    pub fn holds_failure_of(&self, suite: &Found) -> bool {
        let [outcome_file, ..] = self.files_of(&key_of(suite, &project_root()));
        read_json(&outcome_file).is_ok_and(|filed: Filed| !filed.outcome.passed())
    }

    /// Takes out the suites that `search` found in an earlier run, and that are gone.
    pub fn forget_deleted(&self, search: &Search, present: &[Found]) -> Result<(), Problem> {
        let (root, here) = (project_root(), working_folder());
        let kept: HashSet<String> = present.iter().map(|found| key_of(found, &root)).collect();
        let is_deleted = |Filed { outcome, ran_in, was_gone, .. }: Filed| {
            let (path, entry) = (outcome.file.path(), outcome.entry_name());
            // A matrix that cannot be read is one suite, in the place of its entries.
            let is_whole_file = |found: &Found| found.path == path && found.entry.is_none();
            let is_replaced = || entry.is_some() && present.iter().any(is_whole_file);
            ran_in == here
                && !was_gone
                && search.takes(path, entry)
                && (Found::is_gone(path, entry) || is_replaced())
        };
        let mut has_forgotten = fs::remove_file(self.failed_start()).is_ok();
        for file in self.json_files("outcomes") {
            let key = file.file_stem().unwrap_or_default().to_string_lossy();
            if !kept.contains(key.as_ref()) && read_json(&file).is_ok_and(is_deleted) {
                let [outcome, proposal, origin] = self.files_of(&key);
                self.remove([self.cassette_origin(&key), origin, proposal, outcome])?;
                has_forgotten = true;
            }
        }
        if has_forgotten { self.render() } else { Ok(()) }
    }

    /// Writes every report anew, over all the suites that are here. With none, there is no report.
    pub fn render(&self) -> Result<(), Problem> {
        let lock = || {
            fs::create_dir_all(self.0.join("outcomes"))?;
            let lock = File::create(self.0.join("outcomes/.lock"))?;
            lock.lock().map(|()| lock)
        };
        // The lock is held until the end, so that an older view never replaces a newer one.
        let _lock = lock().map_err(|error| self.unwritable(&error))?;
        if self.is_empty() {
            let names = RENDERED.iter().map(|(name, _)| *name).chain([ANNOTATIONS]);
            return self.remove(names.map(|name| self.0.join(name)));
        }
        let outcomes: Vec<_> = self.read()?.into_iter().map(|filed| filed.outcome).collect();
        let write = |name, report: String| {
            self.write(&self.0.join(name), |file| file.write_all(report.as_bytes()))
        };
        write(ANNOTATIONS, annotations(&outcomes))?;
        RENDERED.into_iter().try_for_each(|(name, format)| {
            let style = Style { format, cases: format == Format::Json, paint: Paint::NONE };
            write(name, render(&outcomes, style))
        })
    }

    /// Reads every suite, sorted by name. A folder without any is an error.
    pub fn read(&self) -> Result<Vec<Filed>, Problem> {
        let files = self.json_files("outcomes");
        let mut filed: Vec<Filed> =
            files.iter().map(|it| read_json(it)).collect::<Result<_, _>>()?;
        filed.iter_mut().for_each(|filed| filed.outcome.project = filed.prefix.clone());
        filed.order_by(|a, b| (&a.prefix, &a.outcome.name).cmp(&(&b.prefix, &b.outcome.name)));
        if filed.is_empty() { Err(self.empty()) } else { Ok(filed) }
    }

    /// Each proposal's suite, and the file that holds it.
    #[cfg(feature = "cli")]
    pub fn proposals(&self) -> Result<Vec<(Origin, PathBuf)>, Problem> {
        if self.is_empty() {
            return Err(self.empty());
        }
        let proposal = |file: &PathBuf| Ok((read_json(file)?, file.with_extension("proposal")));
        self.json_files("proposals").iter().map(proposal).collect()
    }

    fn is_empty(&self) -> bool {
        self.json_files("outcomes").is_empty()
    }

    /// A suite's outcome, its proposal and the proposal's origin. The proposal is no `.snap.new`,
    /// which `cargo insta` would take for its own.
    fn files_of(&self, key: &str) -> [PathBuf; 3] {
        [("outcomes", "json"), ("proposals", "proposal"), ("proposals", "json")]
            .map(|(folder, ending)| self.0.join(format!("{folder}/{key}.{ending}")))
    }

    fn remove(&self, files: impl IntoIterator<Item = PathBuf>) -> Result<(), Problem> {
        files.into_iter().try_for_each(|file| match fs::remove_file(&file) {
            Err(error) if file.exists() => Err(self.unwritable(&error)),
            _ => Ok(()),
        })
    }

    fn json_files(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
        files.sort();
        files
    }

    fn write_json(&self, path: &Path, value: &impl Serialize) -> Result<(), Problem> {
        self.write(path, |file| Ok(serde_json::to_writer(file, value)?))
    }

    fn write(
        &self,
        path: &Path,
        write: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> Result<(), Problem> {
        replace_file(path, write).map_err(|error| self.unwritable(&error))
    }

    fn empty(&self) -> Problem {
        Problem::at(&Place::file(self.0), "no run has written to this folder")
            .help("name the folder that EVALGATE_REPORT_DIR named")
    }

    fn unwritable(&self, error: &io::Error) -> Problem {
        Problem::at(&Place::file(self.0), format!("cannot write the reports: {error}"))
            .help("set EVALGATE_REPORT_DIR to a folder that can be written")
    }
}

/// In CI, the second parent of the commit that is checked out. A shallow clone hides the parents of a
/// commit from everything but `cat-file`.
fn merged_commit(root: &Path) -> Option<String> {
    let commit =
        Update::is_in_ci().then(|| run(git(root).args(["cat-file", "commit", "HEAD"])))?.ok()?;
    let header = commit.lines().take_while(|line| !line.is_empty());
    header.filter_map(|line| line.strip_prefix("parent ")).nth(1).map(String::from)
}

/// The stem of the files that the folder keeps for the suite at `path`.
fn key(suite: &str, path: &Path, entry: Option<&str>) -> String {
    const LONGEST: usize = 40;
    let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
    let readable: String = suite.chars().take(LONGEST).map(safe).collect();
    let digest = Digest::default().add(&with_entry(&portable(path), entry)).finish();
    format!("{readable}-{digest:012x}")
}

fn key_of(found: &Found, root: &Path) -> String {
    key(&found.name, &from_root(root, &found.path), found.entry_name())
}

fn from_root(root: &Path, path: &Path) -> PathBuf {
    path_within(root, path).unwrap_or_else(|| path.into())
}

fn working_folder() -> u64 {
    Digest::default().add(&portable(&std::env::current_dir().unwrap_or_default())).finish()
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    let read = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    read.map_err(|error| {
        Problem::at(&Place::file(path), format!("cannot read this part of the report: {error}"))
            .help("use the release of evalgate that wrote it, or run again into an empty folder")
    })
}
