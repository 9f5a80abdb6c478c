//! This module identifies the code behind a target, because one run must not mix two versions' replies.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::call::Job;
use crate::cassette::is_of_a_cassette;
use crate::disk::{absolute, repository_root};
use crate::error::portable;
use crate::git::{git, run};
use crate::suite::{Search, files_of_scoring, is_no_suite};

/// This maps the name of each file to its digest.
type Files = BTreeMap<String, u64>;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Code {
    commit: Option<String>,
    /// These tracked files differ from the commit. Snapshots and the suite's files for scoring are left out.
    edits: Files,
    /// These are the target's program and script, which git may not know.
    programs: Files,
}

impl Code {
    pub fn of(job: &Job<'_>) -> Self {
        let root = repository_root(&job.suite.found.path);
        let ask = |arguments: &[&str]| run(git(root.as_ref()?).args(arguments)).ok();
        let commit = ask(&["rev-parse", "--verify", "--quiet", "HEAD"]).map(|it| it.trim().into());
        let Some(programs) = job.target.programs() else {
            return Self { commit, ..Self::default() };
        };
        let changed = ask(&["--no-optional-locks", "diff", "--name-only", "-z", "HEAD", "--"]);
        let (root, is_of_scoring) = (root.unwrap_or_default(), scoring_files(job));
        let edits = changed.iter().flat_map(|names| names.split_terminator('\0'));
        let edits = edits.filter(|name| !is_of_scoring(&root.join(name)));
        let content = |name: &str| fs::read(root.join(name)).map_or(0, |bytes| xxh3_64(&bytes));
        let program = |path: &PathBuf| {
            Some((portable(Path::new(path.file_name()?)), stamp(path, commit.is_some())?))
        };
        Self {
            edits: edits.map(|name| (name.into(), content(name))).collect(),
            programs: programs.iter().filter_map(program).collect(),
            commit,
        }
    }

    /// Says how this differs from the code `now` on the same machine, in words that follow "was made".
    pub fn change_to(&self, now: &Self, job: &Job<'_>) -> Option<String> {
        let programs = self.programs.iter().find(|(name, digest)| {
            now.programs.get(*name).is_some_and(|digest_now| digest_now != *digest)
        });
        self.change_in_checkout(now, job).or(programs.map(|(name, _)| edited(name)))
    }

    /// Leaves out the programs, as another machine may build them differently.
    pub fn change_in_checkout(&self, now: &Self, job: &Job<'_>) -> Option<String> {
        self.lack(now, job).or_else(|| now.lack(self, job))
    }

    /// Names the commit, or an edit, that `now` has and this lacks.
    pub fn lack(&self, now: &Self, job: &Job<'_>) -> Option<String> {
        let (made, wanted) = self.commit.as_ref().zip(now.commit.as_ref())?;
        if made != wanted {
            let made = made.escape_debug().to_string();
            return Some(format!("at commit {made:.12}, not at {wanted:.12}"));
        }
        let differs = |(name, digest): &(&String, &u64)| self.edits.get(*name) != Some(digest);
        let mut names = now.edits.iter().filter(differs).map(|(name, _)| name).peekable();
        names.peek()?;
        let (root, is_of_others) =
            (repository_root(&job.suite.found.path)?, files_of_other_suites(job));
        names.find(|name| !is_of_others(&root.join(name))).map(|name| edited(name))
    }
}

fn edited(name: &str) -> String {
    format!("with another version of `{}`", name.escape_debug())
}

/// A large program is a build, and too slow to read on every run. Git knows its sources, and without
/// git its time stands for them.
fn stamp(path: &Path, is_in_git: bool) -> Option<u64> {
    const LARGEST_READ: u64 = 1 << 20;
    let metadata = fs::metadata(path).ok()?;
    if metadata.len() <= LARGEST_READ {
        return Some(xxh3_64(&fs::read(path).ok()?));
    }
    let built = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    (!is_in_git).then_some(built.as_nanos() as u64)
}

/// Returns the suite's file, and the folder that was searched for it.
fn own_and_searched(job: &Job<'_>) -> (PathBuf, PathBuf) {
    let own = job.suite.found.path.canonicalize().unwrap_or_default();
    let searched = own
        .ancestors()
        .nth(1 + job.suite.found.name.matches('/').count())
        .unwrap_or(&own)
        .to_owned();
    (own, searched)
}

/// Returns a test for the snapshots, the cassettes, the checkers and the files that the suite names. A file that
/// the target reads is already part of its identity.
fn scoring_files(job: &Job<'_>) -> impl Fn(&Path) -> bool + use<> {
    let (own, searched) = own_and_searched(job);
    let folder = own.parent().unwrap_or(&own).to_owned();
    let named: Vec<PathBuf> =
        job.suite.scoring_files.iter().filter_map(|name| absolute(&folder.join(name))).collect();
    let escaped = PathBuf::from(Pattern::escape(&folder.to_string_lossy()));
    let glob = |name: &String| Pattern::new(&absolute(&escaped.join(name))?.to_string_lossy()).ok();
    let globs: Vec<Pattern> = job.suite.scoring_files.iter().filter_map(glob).collect();
    move |path| {
        let name = path.to_string_lossy();
        path == own
            || named.iter().any(|named| named == path)
            || matches_any(&globs, path)
            || (path.starts_with(&searched)
                && (is_of_a_cassette(path)
                    || [".snap", ".snap.new"].iter().any(|ending| name.ends_with(ending))))
    }
}

/// Returns a test for the other suites and the files that they name. It reads those suites only when
/// it is asked about a file that is no suite.
fn files_of_other_suites(job: &Job<'_>) -> impl Fn(&Path) -> bool + use<> {
    let (_, searched) = own_and_searched(job);
    let search = Search::paths(std::slice::from_ref(&searched)).ok();
    let named = LazyCell::new({
        let searched = searched.clone();
        move || files_of_suites(&searched).unwrap_or_default()
    });
    move |path| {
        let is_suite =
            || search.as_ref().is_some_and(|it| it.suite_at(path).is_some()) && !is_no_suite(path);
        path.starts_with(&searched) && (is_suite() || matches_any(&named, path))
    }
}

fn matches_any(globs: &[Pattern], path: &Path) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    globs.iter().any(|glob| glob.matches_path_with(path, options))
}

/// Git lists the suites, as a walk of `folder` could lead through a build's files.
fn files_of_suites(folder: &Path) -> Option<Vec<Pattern>> {
    let search = Search::paths(&[folder.into()]).ok()?;
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.yaml", "*.yml"];
    let names = run(git(folder).args(list)).ok()?;
    let found = names.split_terminator('\0').filter_map(|name| search.suite_at(&folder.join(name)));
    let suites = found.filter(|it| it.path.exists() && !is_no_suite(&it.path));
    Some(suites.flat_map(|suite| files_of_scoring(&suite)).collect())
}
