//! The folder that `--from` names is listed once, however many suites have shards in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::error::{Place, Problem, listed};
use crate::run::ask::call::{Job, Side};
use crate::run::ask::log::file_stem;

pub(super) const EXTENSION: &str = ".shard.jsonl";

/// The start of a file's name says whose shard it is.
type ByStem = BTreeMap<String, Vec<PathBuf>>;

#[derive(Debug, Clone)]
pub(crate) struct ShardFolder {
    pub(super) path: PathBuf,
    files: OnceLock<ByStem>,
}

impl ShardFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, files: OnceLock::new() }
    }

    /// Returns the shards of a suite and of its rival.
    pub fn files_of(&self, suite: &str) -> Vec<PathBuf> {
        [Side::Own, Side::Rival].map(|side| self.files_of_side(suite, side)).concat()
    }

    /// Uses only `files`, which another process has listed.
    pub fn narrow_to(&mut self, files: Vec<PathBuf>) {
        self.files = by_stem(files).into();
    }

    /// Returns the files that are named as the job's shards, and fails if there is none.
    pub(super) fn files_for(&self, job: &Job<'_>) -> Result<&[PathBuf], Problem> {
        let own = self.files_of_side(&job.suite.found.name, job.side);
        if !own.is_empty() {
            return Ok(own);
        }
        let others: Vec<String> = self.list().iter().map(|path| name(path)).collect();
        let mut message = format!("holds no shard of {}", job.label());
        if !others.is_empty() {
            message += &format!(", only of other suites or targets: {}", listed(others));
        }
        Err(Problem::at(&Place::file(&self.path), message)
            .help("collect them with `--shard I/N --out DIR` (EVALGATE_SHARD and EVALGATE_OUT), for each I from 1 to N"))
    }

    fn files_of_side(&self, suite: &str, side: Side) -> &[PathBuf] {
        let files = self.files.get_or_init(|| by_stem(self.list()));
        files.get(&file_stem(suite, side, suite)).map_or(&[], Vec::as_slice)
    }

    /// Lists the shards at any depth.
    fn list(&self) -> Vec<PathBuf> {
        crate::disk::files_matching(&self.path, &format!("**/*{EXTENSION}"))
    }
}

fn by_stem(files: Vec<PathBuf>) -> ByStem {
    let mut by_stem = ByStem::new();
    for file in files {
        let stem = name(&file).split('.').next().unwrap_or_default().to_owned();
        by_stem.entry(stem).or_default().push(file);
    }
    by_stem
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
