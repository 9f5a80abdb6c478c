//! Which model a suite means.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::error::Problem;
use crate::setting::{Located, section};

section! {
    pub(crate) struct ModelKeys {
        /// A model on the Hugging Face hub, like `owner/name`, or a folder, like `./models/mine`.
        model: Option<Located<String>>,
        /// The model's commit, tag or branch on the hub.
        revision: Option<Located<String>>,
    }
}

/// A model on the hub at one commit.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pinned {
    pub name: &'static str,
    pub commit: &'static str,
}

/// Baselines hold these commits, so changing one makes every user record theirs again.
pub(crate) mod defaults {
    use super::Pinned;

    pub const EMBEDDING: Pinned = Pinned {
        name: "sentence-transformers/all-MiniLM-L6-v2",
        commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    };
    pub const NLI: Pinned = Pinned {
        name: "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        commit: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    };
    pub const BERTSCORE: Pinned = Pinned {
        name: "distilbert/distilbert-base-uncased",
        commit: "12040accade4e8a0f71eabdb258fecc2e7e948be",
    };
    pub const LANGUAGE: Pinned = Pinned {
        name: "HuggingFaceTB/SmolLM2-135M",
        commit: "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    };
    pub const CROSS_ENCODER: Pinned = Pinned {
        name: "cross-encoder/ms-marco-MiniLM-L6-v2",
        commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    };
    pub const LATE_INTERACTION: Pinned = Pinned {
        name: "colbert-ir/colbertv2.0",
        commit: "c1e84128e85ef755c096a95bdb06b47793b13acf",
    };
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Source {
    Hub { name: String, revision: String },
    Folder { typed: String, path: PathBuf },
}

impl Source {
    pub fn new(keys: ModelKeys, default: Pinned, folder: &Path) -> Result<Self, Problem> {
        let ModelKeys { model, revision } = keys;
        if let Some(Located { value: typed, place }) = &model {
            let path = folder.join(typed);
            // A folder that happens to share a hub name is used only if it holds a `config.json`.
            if typed.starts_with('.')
                || Path::new(typed).has_root()
                || path.join("config.json").is_file()
            {
                return match revision {
                    Some(revision) => Err(Problem::at(&revision.place, "a folder has no revision")
                        .help("remove `revision`; a change to the folder's files is noticed without it")),
                    None if path.is_dir() => Ok(Self::Folder { typed: typed.clone(), path }),
                    None => Err(Problem::at(place, format!("there is no folder `{typed}`"))
                        .help("a path starts from the suite's file")),
                };
            }
            if !is_plain_path(typed) || typed.matches('/').count() > 1 {
                let message = format!("`{typed}` is neither a model's name nor a model's folder");
                let help = format!("write it like `{}`, or `./models/mine`", default.name);
                return Err(Problem::at(place, message).help(help));
            }
        }
        let name = model.map_or(default.name.into(), |model| model.value);
        let revision = match revision {
            Some(Located { value, .. }) if is_plain_path(&value) => value,
            Some(Located { value, place }) => {
                return Err(Problem::at(&place, format!("`{value}` cannot be a revision"))
                    .help("give a commit, a tag or a branch"));
            }
            None if name == default.name => default.commit.into(),
            None => "main".into(),
        };
        Ok(Self::Hub { name, revision })
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Hub { name, .. } | Self::Folder { typed: name, .. } => name,
        }
    }
}

/// Names and revisions become parts of URLs and of paths in the hub's cache.
fn is_plain_path(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    text.split('/')
        .all(|part| !part.is_empty() && !part.starts_with('.') && part.chars().all(is_plain))
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub { name, revision } => write!(f, "model={name} revision={revision}"),
            Self::Folder { typed, .. } => write!(f, "model={typed}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metric::testing::node;
    use crate::setting::Setting;

    fn source(keys: &str, folder: &Path) -> String {
        let default = Pinned { name: "our/model", commit: "abc" };
        let source = Source::new(ModelKeys::read(&node(keys)).unwrap(), default, folder);
        source.map_or_else(|problem| problem.message, |source| source.to_string())
    }

    #[test]
    fn the_default_model_is_pinned_whether_or_not_it_is_named() {
        let source = |keys| source(keys, Path::new("."));
        assert_eq!(source(""), "model=our/model revision=abc");
        assert_eq!(source("model: our/model"), "model=our/model revision=abc");
        assert_eq!(source("revision: refs/pr/1"), "model=our/model revision=refs/pr/1");
        assert_eq!(source("model: gpt2"), "model=gpt2 revision=main");
    }

    #[test]
    fn a_folder_is_told_from_a_name_and_neither_may_be_malformed() {
        let folder = tempfile::tempdir().unwrap();
        let source = |keys| source(keys, folder.path());
        std::fs::create_dir_all(folder.path().join("a/b")).unwrap();
        assert_eq!(source("model: a/b"), "model=a/b revision=main");
        assert_eq!(source("model: ./a/b"), "model=./a/b");
        std::fs::write(folder.path().join("a/b/config.json"), "{}").unwrap();
        assert_eq!(source("model: a/b"), "model=a/b");
        assert_eq!(source("{model: a/b, revision: v1}"), "a folder has no revision");
        assert_eq!(source("model: ./c"), "there is no folder `./c`");
        for name in ["model: x/y/z", "model: x/..", "model: 'x y'", "model: ''", "model: x?y"] {
            assert!(source(name).contains("is neither"), "{name}");
        }
        assert_eq!(source("revision: ../x"), "`../x` cannot be a revision");
    }
}
