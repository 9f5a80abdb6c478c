//! A suite's file, before it is read.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::baseline::Store;
use crate::dataset::read_yaml;
use crate::setting::Setting;

pub(super) const ENDINGS: [&str; 4] = ["yaml", "yml", "eval.yaml", "eval.yml"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Found {
    pub name: String,
    pub path: PathBuf,
    /// Another file that would have the same name or snapshot, which keeps this one from loading.
    pub clash: Option<PathBuf>,
}

impl Found {
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The other files in its folder that would have its snapshot.
    pub fn twins(&self) -> Vec<PathBuf> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let names = ENDINGS.map(|ending| format!("{}.{ending}", without_extensions(&name)));
        let others = names.iter().filter(|other| !other.eq_ignore_ascii_case(&name));
        others.map(|other| self.folder().join(other)).collect()
    }

    /// Another file with the same snapshot. It is found even if the command line named only this one.
    pub(super) fn rival_file(&self) -> Option<PathBuf> {
        // `config.yaml` beside `config.eval.yaml` under `src/` is no suite.
        let is_marked =
            |path: &Path| path.with_extension("").extension().is_some_and(|mark| mark == "eval");
        let is_rival = |twin: &PathBuf| is_marked(twin) == is_marked(&self.path) && twin.exists();
        self.clash.clone().or_else(|| self.twins().into_iter().find(is_rival))
    }

    /// Whether it has `live: true`, without reading its cases.
    pub fn says_live(&self) -> bool {
        let live = read_yaml(&self.path).ok().and_then(|root| bool::read(root.get("live")?).ok());
        live == Some(true)
    }

    pub fn store(&self) -> Store {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        Store::new(self.folder(), without_extensions(&name))
    }
}

pub(super) fn without_extensions(name: &str) -> &str {
    let is_yaml =
        |extension: &str| ["yaml", "yml"].iter().any(|yaml| extension.eq_ignore_ascii_case(yaml));
    let split = name.rsplit_once('.').filter(|(_, extension)| is_yaml(extension));
    let stem = split.map_or(name, |(stem, _)| stem);
    stem.strip_suffix(".eval").unwrap_or(stem)
}
