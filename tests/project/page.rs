//! A page of the manual, and the files that its examples spell out.

use std::path::PathBuf;

use crate::support::Project;
use crate::{files, read};

const FENCE: &str = "\n```";

pub struct Page {
    pub path: PathBuf,
    text: String,
}

/// What stands between two fences.
pub struct Block<'a> {
    pub info: &'a str,
    pub text: &'a str,
}

impl<'a> Block<'a> {
    pub fn language(&self) -> &'a str {
        self.info.split(' ').next().unwrap()
    }

    /// The path of a suite, whose first line is `# evals/…`.
    fn suite_path(&self) -> Option<&'a str> {
        let path = self.text.lines().next()?.strip_prefix("# ")?;
        (self.info == "yaml" && path.starts_with("evals/")).then_some(path)
    }

    /// The file that it spells out or changes: a suite, or what its fence has as `title="path"`.
    pub fn path(&self) -> Option<&'a str> {
        self.suite_path().or_else(|| self.info.split_once("title=\"")?.1.strip_suffix('"'))
    }

    #[track_caller]
    pub fn assert_quoted_from(&self, printed: &str) {
        for line in self.text.lines() {
            assert!(printed.lines().any(|it| it == line), "no `{line}` in:\n{printed}");
        }
    }
}

impl Page {
    pub fn at(path: &str) -> Self {
        Self::read(files(path).remove(0))
    }

    pub fn all() -> Vec<Self> {
        [Self::under("README.md"), Self::under("docs/**/*.md")].into_iter().flatten().collect()
    }

    pub fn under(pattern: &str) -> Vec<Self> {
        files(pattern).into_iter().map(Self::read).collect()
    }

    pub fn words(&self) -> usize {
        self.text.split_whitespace().count()
    }

    fn read(path: PathBuf) -> Self {
        Self { text: read(&path).replace("\r\n", "\n"), path }
    }

    pub fn is(&self, path: &str) -> bool {
        self.path.ends_with(path)
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let fenced = self.text.split(FENCE).skip(1).step_by(2);
        fenced.filter_map(|block| block.split_once('\n')).map(|(info, text)| Block { info, text })
    }

    /// The text outside blocks and backticks.
    pub fn prose(&self) -> String {
        self.unfenced().flat_map(|part| part.split('`').step_by(2)).collect()
    }

    /// The text inside them.
    pub fn code(&self) -> String {
        let inline = self.unfenced().flat_map(|part| part.split('`').skip(1).step_by(2));
        inline.chain(self.blocks().map(|block| block.text)).collect::<Vec<_>>().join("\n")
    }

    fn unfenced(&self) -> impl Iterator<Item = &str> {
        self.text.split(FENCE).step_by(2)
    }

    /// The path and text of each suite.
    pub fn suites(&self) -> impl Iterator<Item = (&str, &str)> {
        self.blocks().filter_map(|block| Some((block.suite_path()?, block.text)))
    }

    /// A folder with the files that the page spells out.
    pub fn project(&self) -> Project {
        let project = Project::new();
        for block in self.blocks().filter(|block| block.language() != "diff") {
            if let Some(path) = block.path() {
                project.write(path, format!("{}\n", block.text));
            }
        }
        project
    }
}
