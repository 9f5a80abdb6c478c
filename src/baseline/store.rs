//! A suite's snapshot and its proposal on disk.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::syntax::{Damage, ReadError};
use super::{Scores, conflicts, read};
use crate::case::Digest;
use crate::disk::{replace_file, write_private};
use crate::error::{Place, Problem};

pub(crate) enum Stored {
    Found(Scores),
    Missing,
    Unmerged(Unmerged),
    Damaged(Problem),
    /// The file has a format from a later release, which this one must not offer to replace.
    Newer(Problem),
}

/// What can be read of a file that a merge has left with conflicts, or inconsistent.
pub(crate) struct Unmerged {
    pub problem: Problem,
    /// There is at least one version.
    pub versions: Vec<Scores>,
    /// It has too few cases, as it would if it had been cut short.
    pub may_be_cut: bool,
}

impl Stored {
    /// The scores of a sound file, `None` for a missing one, or what is wrong.
    #[cfg(any(test, feature = "cli"))]
    pub fn sound(self) -> Result<Option<Scores>, Problem> {
        match self {
            Self::Found(scores) => Ok(Some(scores)),
            Self::Missing => Ok(None),
            Self::Unmerged(Unmerged { problem, .. })
            | Self::Damaged(problem)
            | Self::Newer(problem) => Err(problem),
        }
    }

    /// What a run can be compared with.
    pub fn scores(&self) -> Option<&Scores> {
        match self {
            Self::Found(scores) => Some(scores),
            Self::Unmerged(unmerged) if !unmerged.may_be_cut => unmerged.versions.first(),
            _ => None,
        }
    }
}

/// What a run may write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Update {
    Nothing,
    Propose,
    /// Record a first baseline, and propose changes to one that exists.
    RecordFirst,
    Record,
}

impl Update {
    /// Detects CI by the same variables as insta.
    pub fn is_in_ci() -> bool {
        match std::env::var("CI") {
            Ok(value) => !matches!(value.as_str(), "" | "0" | "false"),
            Err(_) => std::env::var("TF_BUILD").is_ok(),
        }
    }

    /// Follows `INSTA_UPDATE` and `CI` as insta does.
    pub fn from_environment() -> Result<Self, Problem> {
        match std::env::var("INSTA_UPDATE").unwrap_or_default().as_str() {
            "" | "auto" if Self::is_in_ci() => Ok(Self::Nothing),
            "" | "auto" | "new" => Ok(Self::Propose),
            "always" | "1" | "force" => Ok(Self::Record),
            "unseen" => Ok(Self::RecordFirst),
            "no" => Ok(Self::Nothing),
            other => Err(Problem::new(format!("INSTA_UPDATE cannot be `{other}`"))
                .suggest(other, ["auto", "always", "new", "unseen", "no", "force"])),
        }
    }
}

pub(crate) struct Store {
    pub snapshot: PathBuf,
    pub proposal: PathBuf,
    /// A folder that git ignores, with the basis of the proposal.
    basis: PathBuf,
}

const BASIS: &str = "basis.json";

/// A baseline that waits to be accepted.
pub(crate) struct Proposal {
    pub scores: Scores,
    pub basis: Basis,
}

/// Digests of what a run started from. Its proposal is stale once either has changed. In the snapshot
/// they would be a line that every branch changes, so they are kept beside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Basis {
    /// `None` if there was no file.
    pub baseline: Option<u64>,
    pub suite: u64,
    /// A crate's own metric is part of the fingerprint of a case that asserts it, and only a harness knows it.
    pub has_own_metrics: bool,
}

impl Store {
    /// `snapshots/<stem>.snap` in `folder`.
    pub fn new(folder: &Path, stem: &str) -> Self {
        let folder = Self::folder_for(folder);
        Self {
            snapshot: folder.join(format!("{stem}.snap")),
            proposal: folder.join(format!("{stem}.snap.new")),
            basis: folder.join(format!(".{stem}.proposed")),
        }
    }

    pub fn folder_for(suites: &Path) -> PathBuf {
        suites.join("snapshots")
    }

    pub fn load(&self) -> Stored {
        read_file(&self.snapshot, &Place::file(&self.snapshot))
    }

    /// A digest of the snapshot's file, which ignores the line endings that a checkout gives it.
    pub fn digest(&self) -> Option<u64> {
        let text = String::from_utf8_lossy(&fs::read(&self.snapshot).ok()?).replace('\r', "");
        Some(Digest::default().add(&text).finish())
    }

    /// The basis is written last, so that it never describes an earlier proposal.
    pub fn propose(&self, proposal: &Proposal) -> Result<(), Problem> {
        proposal.scores.save(&self.proposal)?;
        let file = self.basis.join(BASIS);
        write_private(&file, |file| Ok(serde_json::to_writer(file, &proposal.basis)?))
            .map_err(|error| unwritable(&file, &error))
    }

    #[cfg(feature = "cli")]
    pub fn basis(&self) -> Option<Basis> {
        serde_json::from_slice(&fs::read(self.basis.join(BASIS)).ok()?).ok()
    }

    pub fn record(&self, scores: &Scores) -> Result<(), Problem> {
        scores.save(&self.snapshot)?;
        self.withdraw()
    }

    pub fn withdraw(&self) -> Result<(), Problem> {
        drop(fs::remove_dir_all(&self.basis));
        match fs::remove_file(&self.proposal) {
            Err(error) if self.proposal.exists() => Err(unwritable(&self.proposal, &error)),
            _ => Ok(()),
        }
    }
}

impl Scores {
    /// A file that already holds these scores is not rewritten.
    pub fn save(&self, path: &Path) -> Result<(), Problem> {
        let text = self.snapshot_text();
        if fs::read(path).is_ok_and(|stored| stored == text.as_bytes()) {
            return Ok(());
        }
        replace_file(path, |file| file.write_all(text.as_bytes()))
            .map_err(|error| unwritable(path, &error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Problem {
    Problem::at(&Place::file(path), format!("cannot write the snapshot: {error}"))
        .help("check the folder's permissions and the space on its disk")
}

const CONFLICT: &str = "it holds merge-conflict markers";

/// Reads the snapshot at `path`. Problems are reported at `place`.
pub(crate) fn read_file(path: &Path, place: &Place) -> Stored {
    let damage = |line: usize, what: &str| {
        Problem::at(&place.at(line, 0), format!("the baseline is damaged: {what}"))
            .help("restore it from git (after a merge, take one side whole), or accept a new one")
    };
    let damaged = |line: usize, what: &str| Stored::Damaged(damage(line, what));
    // insta takes a file without a header for one of its legacy format, and prints a warning.
    let mut start = Vec::new();
    match fs::File::open(path).and_then(|file| file.take(7).read_to_end(&mut start)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Stored::Missing,
        Err(error) => return damaged(0, &error.to_string()),
        Ok(_) if conflicts::is_marker(&String::from_utf8_lossy(&start)) => {
            return damaged(1, CONFLICT);
        }
        Ok(_) if start.starts_with(b"---\n") || start.starts_with(b"---\r\n") => {}
        Ok(_) => return damaged(1, "it does not start with a snapshot's header"),
    }
    let body = match insta::Snapshot::from_file(path) {
        Ok(snapshot) => snapshot.as_text().map(ToString::to_string).unwrap_or_default(),
        Err(error) => return damaged(0, &error.to_string()),
    };
    // insta does not say how long the header was.
    let header_lines = || {
        let file = fs::read_to_string(path).unwrap_or_default();
        file.trim_end().lines().count().saturating_sub(body.trim_end().lines().count())
    };
    let unmerged = |line: usize, what: &str, versions, may_be_cut| {
        let problem = match may_be_cut {
            true => damage(header_lines() + line, what),
            false => Problem::at(
                &place.at(header_lines() + line, 0),
                format!("a merge left the baseline unresolved: {what}"),
            )
            .help("run the suite, and accept the resolved file that it proposes"),
        };
        Stored::Unmerged(Unmerged { problem, versions, may_be_cut })
    };
    match read::parse(&body) {
        Ok(scores) => Stored::Found(scores),
        Err(ReadError::Newer(format)) => {
            let message =
                format!("the baseline has format {format}, from a later release of evalgate");
            Stored::Newer(Problem::at(place, message).help("upgrade evalgate"))
        }
        Err(ReadError::Inconsistent { damage, versions, may_be_cut }) => {
            unmerged(damage.line, &damage.what, versions, may_be_cut)
        }
        Err(ReadError::Damaged(Damage { line, what })) => {
            match (body.lines().position(conflicts::is_marker), sides_of(&body)) {
                (None, _) => damaged(header_lines() + line, &what),
                (Some(index), sides) if sides.is_empty() => {
                    damaged(header_lines() + index + 1, CONFLICT)
                }
                (Some(index), sides) => unmerged(index + 1, CONFLICT, sides, false),
            }
        }
    }
}

/// The versions on both sides of the conflicts in `body`; none unless both sides can be read.
fn sides_of(body: &str) -> Vec<Scores> {
    let versions = |side: &str| match read::parse(side) {
        Ok(scores) => Some(vec![scores]),
        Err(ReadError::Inconsistent { versions, .. }) => Some(versions),
        Err(_) => None,
    };
    // If only one side has migrated, git gives the other the new `format` line too.
    let in_format_1 =
        |side: &str| side.replacen("format 2", "format 1", 1).replace("\nend\n", "\n");
    let read = |side: String| versions(&side).or_else(|| versions(&in_format_1(&side)));
    let sides: Option<Vec<_>> = conflicts::sides(body).into_iter().flatten().map(read).collect();
    sides.unwrap_or_default().concat()
}
