//! The report folder, which any number of runs and processes add their suites to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Format, Paint, Style, annotations, render};
use crate::baseline::{path_within, replace_file, repository_root};
use crate::case::Digest;
use crate::error::{Place, Problem, portable};
use crate::run::outcome::{Outcome, State};
use crate::run::{Options, Prepared};

const RENDERED: [(&str, Format); 4] = [
    ("report.json", Format::Json),
    ("report.md", Format::Markdown),
    ("junit.xml", Format::Junit),
    ("report.html", Format::Html),
];

/// One suite's file under `outcomes/`. Its layout belongs to one release; `report.json` is the promise.
#[derive(Serialize, Deserialize)]
pub(crate) struct Filed<O = Outcome> {
    /// From the top of the repository to where the outcome's paths start.
    pub prefix: PathBuf,
    pub outcome: O,
}

/// The suite that a proposal is for. Later releases must be able to read this.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// From the top of the repository.
    pub path: PathBuf,
    pub name: String,
}

pub(crate) struct Folder<'a>(pub &'a Path);

/// The top of this checkout, or else the current folder.
pub(crate) fn project_root() -> PathBuf {
    repository_root(Path::new(""))
        .or_else(|| Path::new(".").canonicalize().ok())
        .unwrap_or_default()
}

/// Runs a suite, and adds it to the report folder if there is one.
pub(crate) fn run_and_file(prepared: Prepared, options: &Options) -> Result<Outcome, Problem> {
    let Some(folder) = options.report_dir.as_deref().map(Folder) else {
        return Ok(prepared.run(options));
    };
    if options.live || !prepared.is_live() {
        folder.add(&prepared.unfinished())?;
    }
    let outcome = prepared.run(options);
    folder.add(&outcome).map(|()| outcome)
}

impl Folder<'_> {
    /// Adds a suite's outcome and proposal, in place of any that it had.
    fn add(&self, outcome: &Outcome) -> Result<(), Problem> {
        let root = project_root();
        let path =
            path_within(&root, outcome.file.path()).unwrap_or_else(|| outcome.file.path().into());
        let readable: String = outcome
            .name
            .chars()
            .take(40)
            .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' })
            .collect();
        let key = format!("{readable}-{:012x}", Digest::default().add(&portable(&path)).finish());
        let file = self.0.join("outcomes").join(format!("{key}.json"));
        // Another step of the job may have run it with `--live`.
        if matches!(outcome.state, State::Ignored) && file.exists() {
            return Ok(());
        }
        self.write_json(
            &file,
            &Filed { prefix: path_within(&root, Path::new("")).unwrap_or_default(), outcome },
        )?;

        // Not `.snap.new`, which `cargo insta` would take for a proposal of its own.
        let [scores, origin] = ["proposal", "json"]
            .map(|ending| self.0.join("proposals").join(format!("{key}.{ending}")));
        match outcome.measured().and_then(|measured| measured.baseline.as_ref()?.proposal.as_ref())
        {
            Some(proposal) => proposal.save(&scores).and_then(|()| {
                self.write_json(&origin, &Origin { path, name: outcome.name.clone() })
            }),
            None => [origin, scores]
                .iter()
                .filter(|stale| stale.exists())
                .try_for_each(fs::remove_file)
                .map_err(|error| self.unwritable(&error)),
        }
    }

    /// Writes every report anew, over all the suites that are here.
    pub fn render(&self) -> Result<(), Problem> {
        // Held until the end, so that an older view never replaces a newer one.
        let lock = File::create(self.0.join("outcomes").join(".lock"))
            .and_then(|lock| lock.lock().map(|()| lock));
        let _lock = lock.map_err(|error| self.unwritable(&error))?;
        let filed = self.read()?;
        self.write(&self.0.join("annotations.txt"), |file| {
            file.write_all(annotations_of(&filed).as_bytes())
        })?;
        let outcomes: Vec<Outcome> = filed.into_iter().map(|filed| filed.outcome).collect();
        RENDERED.into_iter().try_for_each(|(name, format)| {
            let report = render(
                &outcomes,
                Style { format, cases: format == Format::Json, paint: Paint::NONE },
            );
            self.write(&self.0.join(name), |file| file.write_all(report.as_bytes()))
        })
    }

    /// How many suites are here.
    pub fn suites(&self) -> usize {
        self.json_files("outcomes").len()
    }

    /// The suites by name; at least one.
    pub fn read(&self) -> Result<Vec<Filed>, Problem> {
        let mut filed = self
            .json_files("outcomes")
            .iter()
            .map(|file| read_json(file))
            .collect::<Result<Vec<Filed>, _>>()?;
        filed.sort_by(|a, b| (&a.prefix, &a.outcome.name).cmp(&(&b.prefix, &b.outcome.name)));
        if filed.is_empty() { Err(self.empty()) } else { Ok(filed) }
    }

    /// Each proposal's suite, and the file that holds it.
    pub fn proposals(&self) -> Result<Vec<(Origin, PathBuf)>, Problem> {
        if self.suites() == 0 {
            return Err(self.empty());
        }
        self.json_files("proposals")
            .iter()
            .map(|file| Ok((read_json(file)?, file.with_extension("proposal"))))
            .collect()
    }

    fn json_files(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
            .collect();
        files.sort();
        files
    }

    fn write_json(&self, path: &Path, value: &impl Serialize) -> Result<(), Problem> {
        self.write(path, |file| Ok(serde_json::to_writer(file, value)?))
    }

    fn write(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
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

pub(crate) fn annotations_of(filed: &[Filed]) -> String {
    let of_project = |project: &[Filed]| {
        let outcomes: Vec<Outcome> = project
            .iter()
            .filter(|filed| !filed.outcome.passed())
            .map(|filed| filed.outcome.clone())
            .collect();
        annotations(&outcomes, &project[0].prefix)
    };
    filed.chunk_by(|a, b| a.prefix == b.prefix).map(of_project).collect()
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    let read = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    read.map_err(|error| {
        Problem::at(&Place::file(path), format!("cannot read this part of the report: {error}"))
            .help("use the release of evalgate that wrote it, or run again into an empty folder")
    })
}
