//! The code behind a target, as far as it can be seen. Replies of two versions make no one run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use glob::Pattern;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::call::Job;
use crate::disk::{absolute, repository_root};
use crate::error::portable;
use crate::git::{git, run};

/// A digest of each file, by its name.
type Files = BTreeMap<String, u64>;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Code {
    /// The one that was checked out.
    commit: Option<String>,
    /// The tracked files that differ from it, but for those that only say how replies are scored.
    edits: Files,
    /// The target's program and script, which git may not know.
    programs: Files,
}

impl Code {
    pub fn of(job: &Job<'_>) -> Self {
        let root = repository_root(job.path);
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

    /// How this differs from the code `now` on the same machine. It completes "was made".
    pub fn change_to(&self, now: &Self) -> Option<String> {
        let programs = self.programs.iter().find(|(name, digest)| {
            now.programs.get(*name).is_some_and(|digest_now| digest_now != *digest)
        });
        self.change_in_checkout(now).or(programs.map(|(name, _)| edited(name)))
    }

    /// The same on any machine, where a program may be built otherwise.
    pub fn change_in_checkout(&self, now: &Self) -> Option<String> {
        self.lack(now).or_else(|| now.lack(self))
    }

    /// The commit or an edit of `now` that this has not.
    pub fn lack(&self, now: &Self) -> Option<String> {
        let (made, wanted) = self.commit.as_ref().zip(now.commit.as_ref())?;
        if made != wanted {
            let made = made.escape_debug().to_string();
            return Some(format!("at commit {made:.12}, not at {wanted:.12}"));
        }
        let differs = |(name, digest): &(&String, &u64)| self.edits.get(*name) != Some(digest);
        now.edits.iter().find(differs).map(|(name, _)| edited(name))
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

/// Tells the files that the suite names, its checkers, and the other suites with their data and
/// baselines. What a target reads of the first is in its identity.
fn scoring_files(job: &Job<'_>) -> impl Fn(&Path) -> bool + use<> {
    const OF_SUITES: [&str; 8] = ["yaml", "yml", "snap", "new", "json", "jsonl", "csv", "tsv"];
    let folder = job
        .path
        .canonicalize()
        .ok()
        .and_then(|it| Some(it.parent()?.to_owned()))
        .unwrap_or_default();
    let named: Vec<PathBuf> =
        job.scoring_files.iter().filter_map(|name| absolute(&folder.join(name))).collect();
    let escaped = PathBuf::from(Pattern::escape(&folder.to_string_lossy()));
    let glob = |name: &String| Pattern::new(&absolute(&escaped.join(name))?.to_string_lossy()).ok();
    let globs: Vec<Pattern> = job.scoring_files.iter().filter_map(glob).collect();
    let depth = job.suite.matches('/').count();
    let searched = folder.ancestors().nth(depth).unwrap_or(&folder).to_owned();
    move |path| {
        let is_data = path.extension().is_some_and(|it| OF_SUITES.iter().any(|known| it == *known));
        (is_data && path.starts_with(&searched))
            || named.iter().any(|named| named == path)
            || globs.iter().any(|glob| glob.matches_path(path))
    }
}
