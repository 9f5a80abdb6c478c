//! The rows that files give, exactly. `tests/files` follows them on to scores and messages.

mod columns;
mod groups;
mod headless;
mod layouts;
mod markdown;
mod narrowing;
mod random;
mod tables;

use super::{Rows, Source, quote_lines};
use crate::document::{Node, json, yaml};
use crate::error::{Place, Problem, Problems};
use crate::setting::Setting;

struct Folder(tempfile::TempDir);

/// The rows as JSON, one to a line, and the warnings or else the errors.
struct Read {
    nodes: Vec<Node>,
    rows: String,
    warnings: String,
    errors: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("a [b] ").tempdir().unwrap())
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    fn read(&self, source: &str, rows: Rows) -> Read {
        let mut nodes = Vec::new();
        let source = Source::read(&yaml::parse(source, &Place::file("suite")).unwrap());
        let read =
            source.and_then(|source| source.find(self.0.path(), rows)).and_then(|mut files| {
                files.draw_samples()?;
                files.read(&mut |row| nodes.push(row))
            });
        let shown = |mut problems: Vec<Problem>| {
            quote_lines(&mut problems);
            let folder = crate::error::portable(self.0.path()) + "/";
            Problems { kept: problems, ..Problems::default() }.to_string().replace(&folder, "")
        };
        let (warnings, errors) = match read {
            Ok(warnings) => (shown(warnings), String::new()),
            Err(problems) => (String::new(), shown(problems.kept)),
        };
        let rows = nodes.iter().map(json::write).collect::<Vec<_>>().join("\n");
        Read { nodes, rows, warnings, errors }
    }
}

fn cases(name: &str, contents: impl AsRef<[u8]>) -> Read {
    Folder::new().with(name, contents).read(name, Rows::Cases)
}

fn cases_with(columns: &str, name: &str, contents: &str) -> Read {
    let source = format!("{{path: {name}, columns: {columns}}}");
    Folder::new().with(name, contents).read(&source, Rows::Cases)
}

impl Read {
    #[track_caller]
    fn gives(&self, rows: &[&str]) {
        self.warns("", rows);
        assert_eq!(self.warnings, "");
    }

    #[track_caller]
    fn warns(&self, words: &str, rows: &[&str]) {
        assert_eq!(self.errors, "");
        assert_eq!(self.rows, rows.join("\n"));
        assert!(self.warnings.contains(words), "no `{words}` in `{}`", self.warnings);
    }

    #[track_caller]
    fn refuses(&self, words: &str) {
        assert!(
            self.errors.contains(words),
            "no `{words}` in `{}`; rows: {}",
            self.errors,
            self.rows
        );
    }
}
