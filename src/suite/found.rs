//! A suite that was found, before it is loaded: a file, or one entry of a file's matrix.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::matrix::{self, Matrix};
use crate::baseline::Store;
use crate::commands::Commands;
use crate::dataset::{read_yaml, read_yaml_if_it_holds};
use crate::document::Node;
use crate::error::{Problems, portable};
use crate::setting::Setting;

pub(super) const ENDINGS: [&str; 4] = ["yaml", "yml", "eval.yaml", "eval.yml"];
/// The folder beside the suites that holds their cassettes.
pub(super) const CASSETTES: &str = "cassettes";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Found {
    pub name: String,
    pub path: PathBuf,
    /// Another file that would have the same name or snapshot, which keeps this one from loading.
    pub clash: Option<PathBuf>,
    /// This is `None` for a plain suite, and for a file whose matrix cannot be read.
    pub entry: Option<MatrixEntry>,
    /// Under `--against`, what the branch has taken out of the search, whatever is left at `path`.
    #[serde(default)]
    pub removed_with: Option<Container>,
}

/// What holds suites, and can be removed with all of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Container {
    /// It is a member of a cargo workspace.
    Member,
    /// Its files cannot be listed, so one [`Found`] stands for whichever suites it had.
    Submodule,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MatrixEntry {
    pub name: String,
    /// The file's first entry is 0.
    pub position: usize,
}

impl MatrixEntry {
    /// The name of this entry's suite, without the entry.
    pub fn stem_of<'a>(&self, suite: &'a str) -> &'a str {
        suite.strip_suffix(&self.name).and_then(|it| it.strip_suffix('@')).unwrap_or(suite)
    }
}

impl Found {
    /// A whole file.
    pub fn new(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), path: path.into(), clash: None, entry: None, removed_with: None }
    }

    /// The suites that this file stands for, were `root` its YAML: one for each entry of its
    /// matrix, or else one. It reads nothing, so `root` may be from another commit.
    pub fn suites_in(&self, root: &Node) -> Vec<Self> {
        self.suites_of(Matrix::of(root).ok().flatten())
    }

    /// What this suite was when `root` was its YAML; `None` if it is new since. The first entry of a
    /// new matrix carries on the plain suite.
    pub fn predecessor_in(&self, root: &Node) -> Option<Self> {
        let carries_on = self.is_first_entry() && root.get(matrix::KEY).is_none();
        self.suites_in(root).into_iter().find(|it| carries_on || it.name == self.name)
    }

    /// The suites of the file as it is. One with a fault is one suite, which then fails to load.
    pub(super) fn suites(self) -> Vec<Self> {
        let matrix = read_matrix(&self.path).ok().flatten().filter(|_| self.clash.is_none());
        let suites = self.suites_of(matrix);
        let mut namesakes = suites.iter().filter(|it| it.entry.is_some()).flat_map(|entry| {
            ENDINGS.map(|ending| self.folder().join(format!("{}.{ending}", entry.stem())))
        });
        match namesakes.find(|file| file.exists()) {
            Some(file) => vec![Self { clash: Some(file), ..self.clone() }],
            None => suites,
        }
    }

    fn suites_of(&self, matrix: Option<Matrix>) -> Vec<Self> {
        let stem = self.entry.as_ref().map_or(&*self.name, |entry| entry.stem_of(&self.name));
        let file = Self { name: stem.into(), entry: None, ..self.clone() };
        let Some(matrix) = matrix else { return vec![file] };
        let suite = |(position, name): (usize, &str)| Self {
            name: format!("{stem}@{name}"),
            entry: Some(MatrixEntry { name: name.into(), position }),
            ..file.clone()
        };
        matrix.names().enumerate().map(suite).collect()
    }

    /// Whether there is no longer such a suite: its file is gone, or its entry is, or a plain suite
    /// became a matrix. A file that cannot be read may still have it.
    pub fn is_gone(path: &Path, entry: Option<&str>) -> bool {
        !path.exists()
            || read_matrix(path).is_ok_and(|matrix| match matrix {
                Some(matrix) => matrix.names().all(|name| Some(name) != entry),
                None => entry.is_some(),
            })
    }

    /// Tells it apart from a suite of the same name in another folder.
    pub fn name_by_path(&mut self) {
        self.name = with_entry(without_extensions(&portable(&self.path)), self.entry_name());
    }

    /// An entry also goes by the name of its matrix.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.entry.as_ref().is_some_and(|it| it.stem_of(&self.name) == name)
    }

    /// The first entry of its matrix, as the file is now.
    pub fn first_entry(&self) -> Option<Self> {
        self.entry.as_ref()?;
        self.suites_of(Some(read_matrix(&self.path).ok()??)).into_iter().next()
    }

    pub fn is_first_entry(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.position == 0)
    }

    pub fn entry_name(&self) -> Option<&str> {
        self.entry.as_ref().map(|entry| entry.name.as_str())
    }

    /// Its file and entry, as the command line names them.
    pub fn as_typed(&self) -> String {
        with_entry(&portable(&self.path), self.entry_name())
    }

    pub fn commands(&self) -> Commands {
        Commands::of(&self.as_typed())
    }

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

    /// Whether it has `outputs: none`, even if it does not load.
    pub fn withholds_text(path: &Path) -> bool {
        let says_none = |root: &Node| root.text_at("outputs") == Some("none");
        match read_yaml_if_it_holds(path, "outputs") {
            Ok(root) => root.as_ref().is_some_and(says_none),
            Err(_) => {
                let bytes = std::fs::read(path).unwrap_or_default();
                let is_key = |line: &str| line.starts_with("outputs") && line.contains("none");
                String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines().any(is_key)
            }
        }
    }

    pub fn store(&self) -> Store {
        Store::new(self.folder(), &self.stem())
    }

    pub fn cassette_folder(&self) -> PathBuf {
        self.folder().join(CASSETTES).join(self.stem())
    }

    /// What its snapshot and its cassette are named by.
    pub(super) fn stem(&self) -> String {
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        with_entry(without_extensions(&file), self.entry_name())
    }
}

/// `file@entry`, which is also how the command line names one entry.
pub(crate) fn with_entry(file: &str, entry: Option<&str>) -> String {
    entry.map_or_else(|| file.into(), |entry| format!("{file}@{entry}"))
}

/// Finding the suites parses only the files that may have a matrix, as a suite can be large.
fn read_matrix(path: &Path) -> Result<Option<Matrix>, Problems> {
    read_yaml_if_it_holds(path, matrix::KEY)?.map_or(Ok(None), |root| Matrix::of(&root))
}

pub(super) fn without_extensions(name: &str) -> &str {
    let is_yaml =
        |extension: &str| ["yaml", "yml"].iter().any(|yaml| extension.eq_ignore_ascii_case(yaml));
    let split = name.rsplit_once('.').filter(|(_, extension)| is_yaml(extension));
    let stem = split.map_or(name, |(stem, _)| stem);
    stem.strip_suffix(".eval").unwrap_or(stem)
}
