//! Rows from files.
//!
//! A format's reader finds rows and their columns. [`sink`] turns each row into a map of fields,
//! just like a row written in a suite.

mod agents;
mod case_source;
mod cell;
mod columns;
mod exports;
mod fields;
mod filter;
mod format;
mod generated;
mod group;
mod headless;
mod include;
mod jsonl;
mod lookup;
mod markdown;
mod mixed;
mod parallel;
mod plan;
pub(crate) mod promptfoo;
mod python;
mod quote;
mod records;
mod sample;
mod sampling;
mod sink;
mod source;
mod squad;
mod table;
mod text;
mod trec;
mod tree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) use case_source::CaseSource;
pub(crate) use columns::{in_columns, or_leave_out};
pub(crate) use fields::Rows;
pub(crate) use generated::{Generator, Generators};
pub(crate) use include::{FILE_KEY, Includer, files_named, names_a_file};
pub(crate) use quote::quote_lines;
pub(crate) use source::Source;

use crate::document::{Node, yaml};
use crate::error::{Place, Problem, Problems};
use crate::setting::Located;
use columns::Columns;
use format::Format;
use generated::Generated;
use group::{GroupBy, Groups};
use sample::Sample;
use sink::Sink;

/// The files of a [`Source`], in the order in which they are read.
#[derive(Debug, Clone)]
pub(crate) struct Files {
    files: Vec<File>,
    rows: Rows,
}

#[derive(Debug, Clone, Default)]
struct File {
    path: PathBuf,
    format: Option<Format>,
    columns: Columns,
    /// The texts of the queries that a qrels file judges.
    queries: Option<Files>,
    /// Where the suite says `header: false`.
    no_header: Option<Place>,
    /// The keys that lead to the rows, as the suite gives them.
    rows_at: Option<Located<String>>,
    group: Option<GroupBy>,
    sample: Option<Sample>,
    /// Markdown files, which are read as one. `path` is then the folder from which their ids start.
    pages: Vec<PathBuf>,
    /// Rows from a function, in place of a file. `path` is then empty.
    generated: Option<Generated>,
}

impl Files {
    /// Whether a Rust function gives some of the rows.
    pub fn are_generated(&self) -> bool {
        self.files.iter().any(|file| file.generated.is_some())
    }

    /// Whether `where` or `sample` may leave rows out.
    pub fn are_narrowed(&self) -> bool {
        self.files.iter().any(|file| file.sample.is_some() || file.columns.filter.is_some())
    }

    /// Reads promptfoo's `__expected` as an assertion, as a suite that has assertions wants.
    pub fn for_assertions(mut self) -> Self {
        self.files.iter_mut().for_each(|file| file.columns.are_for_assertions = true);
        self
    }

    /// Reads the rows again, and refuses one whose tool calls may be in a column that nothing reads.
    /// A file whose `columns` say where they are is taken at its word.
    pub fn check_for_unread_calls(&self) -> Result<(), Problems> {
        let is_told = |file: &File| {
            ["tool_calls", "messages"].iter().any(|field| {
                file.columns.choice(field).is_some_and(|choice| !choice.columns.is_empty())
            })
        };
        let mut untold = self.clone();
        untold.files.retain(|file| !is_told(file) && file.generated.is_none());
        untold.files.iter_mut().for_each(|file| file.columns.are_for_calls = true);
        untold.read(&mut drop).map(drop)
    }

    /// Whether the `columns` of some file name a column for this field.
    pub fn name_a_column_for(&self, field: &str) -> bool {
        let choices = self.files.iter().filter_map(|file| file.columns.choice(field));
        choices.flat_map(|choice| &choice.columns).next().is_some()
    }

    /// Streams each row as a map from field names to values, like a row written in the suite.
    /// Goes on past a bad row where it can, to report them all. Returns the warnings.
    pub fn read(&self, each: &mut dyn FnMut(Node)) -> Result<Vec<Problem>, Problems> {
        let mut problems = Problems::default();
        let mut warnings = Vec::new();
        let mut paragraphs = 0;
        let (mut groups, mut matched) = (Groups::default(), Vec::new());
        for file in &self.files {
            let mut turns = Vec::new();
            let mut take = |row| match file.group {
                Some(GroupBy::File) => turns.push(row),
                _ if !file.is_in_sample(&row) => {}
                Some(GroupBy::Input) => groups.add(row),
                None => each(row),
            };
            let mut sink = Sink::new(self.rows, &file.columns, &mut take);
            sink.paragraphs = paragraphs;
            let read = file.read(&mut sink);
            paragraphs = sink.paragraphs;
            sink.found.problems.keep(read);
            warnings.extend(sink.found.finish(&file.place(), &mut problems, &mut matched));
            if let Some(place) = turns.first().map(|turn| turn.place.clone()) {
                let row = Node::map([("turns", Node::list(turns, place.clone()))], place);
                file.is_in_sample(&row).then(|| each(row));
            }
        }
        problems.keep(groups.finish(each));
        problems.or(())?;
        self.check_filters(&matched).map(|()| warnings)
    }

    /// Refuses a `where` that matched no row of any of its files.
    fn check_filters(&self, matched: &[Place]) -> Result<(), Problems> {
        let mut filters = self.files.iter().filter_map(|file| file.columns.filter.as_ref());
        let idle = filters.find(|filter| !matched.contains(&filter.place));
        idle.map_or(Ok(()), |filter| Err(filter.matches_nothing().into()))
    }
}

impl File {
    fn place(&self) -> Place {
        self.generated.as_ref().map_or_else(|| Place::file(&self.path), |it| it.name.place.clone())
    }

    fn format(&self) -> Result<Format, Problem> {
        match self.format {
            Some(format) => Ok(format),
            None if !self.pages.is_empty() => Ok(Format::Markdown),
            None if self.queries.is_some() => Ok(Format::Trec),
            None if self.no_header.is_some() => Ok(Format::of_table(&self.path)),
            None => Format::guess(&self.path),
        }
    }

    fn read(&self, sink: &mut Sink) -> Result<(), Problems> {
        if let Some(generated) = &self.generated {
            generated.read(sink);
            return Ok(());
        }
        let (path, format) = (&self.path, self.format()?);
        if let Some(place) = &self.no_header {
            return match format {
                Format::Csv => table::read_without_header(path, b',', sink),
                Format::Tsv => table::read_without_header(path, b'\t', sink),
                _ => {
                    Err(Problem::at(place, format!("`header` is for tables, and this is {format}"))
                        .help("remove it, or set `format` to `csv` or `tsv`")
                        .into())
                }
            };
        }
        if let Some(keys) = &self.rows_at {
            return tree::read_at(path, format, keys, sink);
        }
        match format {
            Format::Markdown | Format::Document if self.pages.is_empty() => {
                let message = format!("`format: {format}` goes only with a `corpus`");
                Err(Problem::at(&self.place(), message).help("remove it").into())
            }
            Format::Markdown | Format::Document => {
                self.pages.iter().try_for_each(|page| markdown::read(path, page, format, sink))
            }
            Format::Jsonl | Format::Json => tree::read_json(path, format, sink),
            Format::Yaml => tree::read_yaml(path, sink),
            Format::Squad => squad::read(&tree::parse_json(path)?, sink),
            Format::Csv => table::read(path, b',', sink),
            Format::Tsv => table::read(path, b'\t', sink),
            Format::Trec => trec::read(path, sink, |is_beir, sink| {
                let queries =
                    self.queries.clone().or_else(|| is_beir.then(|| beir_queries(path))?);
                queries.map(|files| query_texts(&files, sink)).transpose()
            }),
        }
    }
}

/// BEIR keeps `queries.jsonl` beside the folder `qrels`.
fn beir_queries(qrels: &Path) -> Option<Files> {
    let path = qrels.parent().filter(|it| it.ends_with("qrels"))?.with_file_name("queries.jsonl");
    let file = File { path, ..File::default() };
    file.path.exists().then(|| Files { files: vec![file], rows: Rows::Queries })
}

/// The text of each query by its id.
fn query_texts(files: &Files, sink: &mut Sink) -> Result<HashMap<String, Node>, Problems> {
    let mut texts: HashMap<String, Node> = HashMap::new();
    let warnings = files.read(&mut |row| {
        let (Some(id), Some(text)) = (row.get("id").and_then(Node::as_str), row.get("input"))
        else {
            let problem = Problem::at(&row.place, "this query has no id").help("give it one");
            return sink.found.problems.push(problem);
        };
        if let Some(first) = texts.insert(id.into(), text.clone()) {
            let message = format!("the query `{id}` is given twice, first at {}", first.place);
            sink.found.problems.push(Problem::at(&row.place, message).help("keep one of them"));
        }
    })?;
    warnings.into_iter().for_each(|warning| sink.found.warn(warning));
    Ok(texts)
}

/// Reads a whole text file, with `\n` ending each line.
pub(crate) fn read_text(path: &Path) -> Result<String, Problem> {
    text::read_whole(path, text::MAX_YAML)
}

/// Reads a whole YAML file, such as a suite, in any encoding that datasets may have.
pub(crate) fn read_yaml(path: &Path) -> Result<Node, Problems> {
    yaml::parse(&read_text(path)?, &Place::file(path))
}

/// Returns `None`, without parsing the file, if `word` is nowhere in it.
pub(crate) fn read_yaml_if_it_holds(path: &Path, word: &str) -> Result<Option<Node>, Problems> {
    let source = read_text(path)?;
    source.contains(word).then(|| yaml::parse(&source, &Place::file(path))).transpose()
}

#[cfg(test)]
mod tests;
