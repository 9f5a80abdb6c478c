//! A model's files, from the hub or a folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::CONFIG;
use super::hub::Repository;
use super::memo::Memo;
use crate::cache::{Cache, Key};
use crate::error::Problem;
use crate::models::source::Source;

pub(crate) struct Files {
    origin: Origin,
    name: String,
    identity: String,
    cache: Cache,
}

enum Origin {
    /// Pinned to a commit, so that all files are of one version.
    Hub(Repository),
    Folder(PathBuf),
}

impl Files {
    pub fn open(source: &Source, scratch: &Path) -> Result<Self, Problem> {
        let cache = Cache::new(scratch, "models");
        let (origin, identity) = match source {
            Source::Hub { name, revision } => {
                let asked = Repository { name: name.clone(), revision: revision.clone() };
                let config = asked.fetch(CONFIG)?.ok_or_else(|| {
                    Problem::new(format!("the hub has no `{CONFIG}` for it at `{revision}`"))
                        .help("check the name and the `revision`")
                })?;
                // The cache keeps a file in a folder that is named after its commit.
                let commit = config.parent().and_then(Path::file_name).unwrap_or_default();
                let revision = commit.to_string_lossy().into_owned();
                let identity = Source::Hub { name: name.clone(), revision: revision.clone() };
                (Origin::Hub(Repository { revision, ..asked }), identity.to_string())
            }
            Source::Folder { path, .. } => {
                let digest = digest(path, &cache)
                    .map_err(|error| Problem::new(format!("cannot read its folder: {error}")))?;
                (Origin::Folder(path.clone()), format!("model=folder:{}", &digest[..16]))
            }
        };
        Ok(Self { origin, name: source.name().into(), identity, cache })
    }

    /// Identifies the model's files, and is the same on every machine that has them.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn hub_name(&self) -> Option<&str> {
        matches!(self.origin, Origin::Hub(_)).then_some(&self.name)
    }

    /// The cache of one task. `task` must change whenever a text would give another result.
    pub(super) fn memo(&self, task: &str) -> Memo {
        Memo::new(self.cache.clone(), format!("{task} {}", self.identity))
    }

    pub(super) fn find(&self, file: &str) -> Result<Option<Vec<u8>>, Problem> {
        let path = match &self.origin {
            Origin::Hub(repository) => repository.fetch(file)?,
            Origin::Folder(folder) => Some(folder.join(file)).filter(|path| path.exists()),
        };
        let read = path.map(fs::read).transpose();
        read.map_err(|error| Problem::new(format!("cannot read `{file}`: {error}")))
    }

    pub(super) fn bytes(&self, file: &str) -> Result<Vec<u8>, Problem> {
        self.find(file)?.ok_or_else(|| lacking(file))
    }

    pub(super) fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T, Problem> {
        self.optional_json(file)?.ok_or_else(|| lacking(file))
    }

    pub(super) fn optional_json<T: DeserializeOwned>(
        &self,
        file: &str,
    ) -> Result<Option<T>, Problem> {
        let parsed = self.find(file)?.map(|bytes| serde_json::from_slice(&bytes));
        parsed.transpose().map_err(|error| damaged(file, &error))
    }
}

/// Checks that a file name taken from the model's own files stays inside the model's folder.
pub(super) fn inside(name: &str) -> Result<&str, Problem> {
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':']) {
        return Err(Problem::new(format!("it refers to `{name}`, which is not in its folder")));
    }
    Ok(name)
}

pub(super) fn lacking(file: &str) -> Problem {
    Problem::new(format!("it has no `{file}`")).help(
        "a model needs `config.json`, `tokenizer.json` and `model.safetensors`, as `save_pretrained` writes them",
    )
}

pub(super) fn damaged(file: &str, why: &dyn std::fmt::Display) -> Problem {
    Problem::new(format!("`{file}` cannot be read: {why}"))
        .help("if it is damaged or a Git LFS pointer, fetch it again")
}

/// A digest of the settings and weights in a folder and its subfolders. Hashing takes seconds in an
/// unoptimised build, so a file is hashed again only when its size or time changes.
fn digest(folder: &Path, cache: &Cache) -> std::io::Result<String> {
    let list = |folder: &Path| -> std::io::Result<BTreeSet<PathBuf>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
    };
    let mut paths = list(folder)?;
    for inner in paths.clone() {
        // The only subfolder that is ever read is sentence-transformers' for pooling.
        if inner.is_dir() && inner.to_string_lossy().ends_with("Pooling") {
            paths.extend(list(&inner)?);
        }
    }
    let mut digests = Vec::new();
    for path in paths {
        let Some(kind @ ("json" | "safetensors")) = path.extension().and_then(|end| end.to_str())
        else {
            continue;
        };
        let about = fs::metadata(&path)?;
        let stamp =
            Key::of([format!("{:?}", (path.canonicalize()?, about.len(), about.modified()?))]);
        let digest = match cache.get::<String>(stamp) {
            Some(known) => known,
            None => {
                let mut bytes = fs::read(&path)?;
                if kind == "json" {
                    // Git may check text out with either line ending.
                    bytes.retain(|&byte| byte != b'\r');
                }
                let digest = Key::of([bytes]).to_string();
                cache.put(stamp, &digest);
                digest
            }
        };
        digests.push(digest);
    }
    Ok(Key::of(digests).to_string())
}
