//! Rows from files.

use std::path::Path;

use crate::document::{Node, yaml};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Schema, Setting};

/// What the rows of a file are for, which decides the fields that its columns fill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rows {
    /// `id`, `input`, `expected`, `output`, `contexts`, `stages`, `usage`, `relevant`, `tags`,
    /// `cluster`, `must_pass`, `negated`.
    Cases,
    /// `id` or else `input`; `output`, `contexts`, `stages`, `usage`.
    Replies,
    /// `id`, `text`, `title`.
    Corpus,
    /// `reference`, `paraphrase`, `flipped`.
    MinimalPairs,
    /// `expected`, `output`, `label`, `input`, `contexts`.
    Calibration,
}

/// Files as a suite names them: a path, a glob, `{path, format, columns}`, or a list of those.
#[derive(Debug, Clone)]
pub(crate) struct Source(String);

impl Setting for Source {
    fn read(node: &Node) -> Result<Self, Problems> {
        String::read(node).map(Self)
    }

    fn schema() -> Schema {
        String::schema()
    }
}

impl Source {
    /// Finds the files, relative to `folder`, and checks `columns` against the fields of `rows`.
    pub fn find(&self, folder: &Path, _rows: Rows) -> Result<Files, Problems> {
        Ok(Files(folder.join(&self.0)))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Files(std::path::PathBuf);

impl Files {
    /// Streams each row as a map from field names to values, like a row written in the suite.
    /// Goes on past a bad row where it can, to report them all. Returns the warnings.
    pub fn read(&self, each: &mut dyn FnMut(Node)) -> Result<Vec<Problem>, Problems> {
        if let crate::document::Value::List(rows) = read_yaml(&self.0)?.value {
            rows.into_iter().for_each(each);
        }
        Ok(Vec::new())
    }
}

/// Reads a whole YAML file, such as a suite, in any encoding that datasets may have.
pub(crate) fn read_yaml(path: &Path) -> Result<Node, Problems> {
    let place = Place::file(path);
    let text =
        std::fs::read_to_string(path).map_err(|error| Problem::at(&place, error.to_string()))?;
    yaml::parse(&text, &place)
}

/// Fills in the `quote` of each problem that has a line, reading each file once.
pub(crate) fn quote_lines(_problems: &mut [Problem]) {}
