//! Files as a suite names them, and finding them.

use std::path::{Path, PathBuf};

use super::columns::Columns;
use super::filter::Filter;
use super::format::Format;
use super::group::GroupBy;
use super::sample::{Sample, Size};
use super::{File, Files, Rows, headless, markdown};
use crate::disk::{SuiteFolder, is_hidden};
use crate::document::{Node, Value};
use crate::error::{Place, Problem, Problems, nearest, portable};
use crate::setting::{Located, OneOrMany, Schema, Setting, schema, section};

/// Files as a suite names them: a path, a glob, `{path, format, columns}`, or a list of those.
#[derive(Debug, Clone)]
pub(crate) struct Source(Vec<Named<Options>>);

/// Written as the keys of `T`, or as the path alone.
#[derive(Debug, Clone)]
struct Named<T>(T);

section! {
    #[derive(Debug, Clone)]
    struct Options {
        /// A path or a glob, relative to the suite.
        path: Located<String>,
        /// Guessed from the file when not given.
        format: Option<Format>,
        /// For each field, the column that fills it. A list of columns makes a map.
        columns: Columns = Columns::default(),
        /// `false` for a CSV or TSV file without a header row. `columns` then refers to columns by number, from 1.
        header: Option<Located<bool>>,
        /// In a JSON or YAML file that is one map, the keys that lead to the rows, as in `run.cases`.
        rows_at as "rows": Option<Located<String>>,
        /// Keeps only the rows in which each of these columns matches its pattern.
        filter as "where": Option<Filter>,
        /// `input` makes one case of the rows that share an input, and `file` one conversation of each file.
        group: Option<Located<GroupBy>>,
        /// Keeps this many cases, or about this share of them. With a share, adding rows never drops a case that was kept.
        sample: Option<Located<Size>>,
        /// Another number draws another `sample`. If left out, 0.
        seed: Option<Located<u64>>,
        /// For a qrels file, the file with the text of each query.
        queries: Option<Named<QueryOptions>>,
    }
}

section! {
    #[derive(Debug, Clone)]
    struct QueryOptions {
        /// A path or a glob, relative to the suite.
        path: Located<String>,
        /// Guessed from the file when not given.
        format: Option<Format>,
        /// The columns that fill `id` and `input`.
        columns: Columns = Columns::default(),
    }
}

impl<T: Setting> Setting for Named<T> {
    fn read(node: &Node) -> Result<Self, Problems> {
        match node.value {
            Value::Scalar(..) => T::read(&Node::map([("path", node.clone())], node.place.clone())),
            Value::Map(_) => T::read(node),
            _ => Err(node
                .mismatch("a file")
                .help("write a path, a glob, or `{path: …, format: …, columns: …}`")
                .into()),
        }
        .map(Self)
    }

    fn schema() -> Schema {
        schema!({"anyOf": [{"type": "string"}, T::schema()]})
    }
}

impl Setting for Source {
    fn read(node: &Node) -> Result<Self, Problems> {
        let OneOrMany(named) = OneOrMany::read(node)?;
        if named.is_empty() {
            let help = "add a path";
            return Err(Problem::at(&node.place, "this list names no file").help(help).into());
        }
        Ok(Self(named))
    }

    fn schema() -> Schema {
        OneOrMany::<Named<Options>>::schema()
    }
}

impl Source {
    /// The schema of one item of its list.
    pub(super) fn schema_of_one() -> Schema {
        Named::<Options>::schema()
    }

    /// Finds the files, relative to `folder`, and checks `columns` against the fields of `rows`.
    pub fn find<'a>(
        &self,
        folder: impl Into<SuiteFolder<'a>>,
        rows: Rows,
    ) -> Result<Files, Problems> {
        let folder = folder.into();
        let mut problems = Problems::default();
        let mut files = Vec::new();
        for Named(options) in &self.0 {
            let Options {
                path,
                format,
                columns,
                header,
                rows_at,
                filter,
                group,
                sample,
                seed,
                queries,
            } = options;
            problems.keep(columns.check(rows));
            let no_header = header.as_ref().filter(|it| !it.value).map(|it| it.place.clone());
            no_header.iter().for_each(|at| _ = problems.keep(headless::check(columns, rows, at)));
            let group_of =
                |wanted| group.as_ref().filter(|it| it.value == wanted).map(|it| &it.place);
            let (is_dataset, has_replies) = (rows == Rows::Cases, rows == Rows::Replies);
            for (place, fits, key, partner) in [
                (
                    group_of(GroupBy::Input),
                    is_dataset || has_replies,
                    "group",
                    "a `dataset` or `recorded` replies",
                ),
                (group_of(GroupBy::File), is_dataset, "group: file", "a `dataset`"),
                (sample.as_ref().map(|it| &it.place), is_dataset, "sample", "a `dataset`"),
                (seed.as_ref().map(|it| &it.place), sample.is_some(), "seed", "`sample`"),
            ] {
                if let Some(place) = place.filter(|_| !fits) {
                    let message = format!("`{key}` goes only with {partner}");
                    problems.push(Problem::at(place, message).help("remove it"));
                }
            }
            let queries = queries.as_ref().and_then(|Named(queries)| {
                if rows != Rows::Cases || format.is_some_and(|format| format != Format::Trec) {
                    let message = "`queries` goes only with a qrels file that is a `dataset`";
                    problems.push(Problem::at(&queries.path.place, message).help("remove it"));
                }
                problems.keep(queries.columns.check(Rows::Queries));
                let QueryOptions { path, format, columns } = queries.clone();
                let like = File { format, columns, ..File::default() };
                let files = problems.keep(files_at(&path, folder, like))?;
                Some(Files { files, rows: Rows::Queries })
            });
            let seed = seed.as_ref().map_or(0, |it| it.value);
            let mut like = File {
                format: *format,
                columns: columns.clone(),
                queries,
                no_header,
                rows_at: rows_at.clone(),
                group: group.as_ref().map(|it| it.value),
                sample: sample.clone().map(|size| Sample { size, seed, drawn: None }),
                ..File::default()
            };
            like.columns.filter = filter.clone();
            let find = if rows == Rows::Corpus { corpus_at } else { files_at };
            files.extend(problems.keep(find(path, folder, like)).unwrap_or_default());
        }
        problems.or(Files { files, rows })
    }
}

/// The files that a path or a glob names, each to be read as `like` is.
fn files_at(
    named: &Located<String>,
    folder: SuiteFolder<'_>,
    like: File,
) -> Result<Vec<File>, Problem> {
    let paths = (folder.redirect)(&named.value).map_or_else(|| matches(folder.path, named), Ok)?;
    Ok(paths.into_iter().map(|path| File { path, ..like.clone() }).collect())
}

/// The same for a corpus, which may be Markdown files or a folder of them.
fn corpus_at(
    named: &Located<String>,
    folder: SuiteFolder<'_>,
    like: File,
) -> Result<Vec<File>, Problem> {
    let mut root = folder.path.join(&named.value);
    if root.is_dir() {
        let refuse = |why| {
            Problem::at(&named.place, format!("cannot use the folder `{}`: {why}", named.value))
        };
        let pages = markdown::files_in(&root)
            .map_err(|error| refuse(error.to_string()).help("check its permissions"))?;
        if pages.is_empty() {
            let help = format!("name its files: `{}/*.jsonl`", named.value.trim_end_matches('/'));
            return Err(refuse("it holds no Markdown".into()).help(help));
        }
        return Ok(vec![File { path: root, pages, ..like }]);
    }
    let is_page = |file: &File| match file.format {
        Some(format) => matches!(format, Format::Markdown | Format::Document),
        None => markdown::is_markdown(&file.path),
    };
    let (pages, mut files): (Vec<_>, Vec<_>) =
        files_at(named, folder, like.clone())?.into_iter().partition(is_page);
    // This leaves the folder before the first wildcard, or the one that holds the file.
    while !root.is_dir() && root.pop() {}
    let pages: Vec<_> = pages.into_iter().map(|file| file.path).collect();
    files.extend((!pages.is_empty()).then_some(File { path: root, pages, ..like }));
    Ok(files)
}

fn matches(folder: &Path, named: &Located<String>) -> Result<Vec<PathBuf>, Problem> {
    let Located { value: pattern, place } = named;
    let literal = folder.join(pattern);
    let shown = portable(&literal);
    if literal.is_dir() {
        let help = format!("name a file, or several: `{}/*.jsonl`", pattern.trim_end_matches('/'));
        return Err(Problem::at(place, format!("`{shown}` is a folder")).help(help));
    } else if literal.exists() {
        return Ok(vec![literal]);
    } else if !pattern.contains(['*', '?', '[']) {
        return Err(no_such_file(&literal, place));
    }
    let root = glob::Pattern::escape(&folder.to_string_lossy());
    let found = glob::glob(&Path::new(&root).join(pattern).to_string_lossy()).map_err(|error| {
        Problem::at(place, format!("`{pattern}` is not a valid glob: {}", error.msg))
            .help("write it like `data/*.jsonl` or `data/**/*.csv`")
    })?;
    let mut paths = Vec::new();
    for path in found {
        let path = path.map_err(|error| {
            let message = format!("cannot search `{}`: {}", portable(error.path()), error.error());
            Problem::at(place, message).help("check its permissions")
        })?;
        if !path.is_dir() && (!is_hidden(&path) || is_hidden(&literal)) {
            paths.push(path);
        }
    }
    if paths.is_empty() {
        return Err(Problem::at(place, format!("no file matches `{shown}`")).help(RELATIVE));
    }
    paths.sort();
    Ok(paths)
}

pub(super) fn no_such_file(path: &Path, named_at: &Place) -> Problem {
    Problem::at(named_at, format!("there is no file `{}`", portable(path))).help(near(path))
}

const RELATIVE: &str = "paths are relative to the folder of the suite";

fn near(missing: &Path) -> String {
    let siblings = missing.with_file_name(".").read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> =
        siblings.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    let typed = missing.file_name().unwrap_or_default().to_string_lossy();
    nearest(&typed, names.iter().map(String::as_str))
        .map_or_else(|| RELATIVE.into(), |name| format!("did you mean `{name}`?"))
}
