//! promptfoo's tests in a CSV file: a column is a variable, unless its name starts with `__`.

use std::path::Path;

use super::config;
use super::omissions::Why;
use crate::dataset::promptfoo::assertion_in;
use crate::document::{Entry, Node, Value};
use crate::error::Place;

/// Each row as the test that YAML would give.
pub(super) fn tests(file: &Path) -> Result<Vec<Node>, Why> {
    let (text, whole) = (config::text(file)?, Place::file(file));
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let unreadable = |error: csv::Error| format!("{whole}: {error}");
    let header = reader.headers().map_err(unreadable)?.clone();
    let row = |record: csv::StringRecord| {
        let line = record.position().map_or(0, |position| position.line() as usize);
        test(header.iter().map(str::trim).zip(&record), &whole.at(line, 0))
    };
    reader.records().map(|record| record.map(row).map_err(unreadable)).collect()
}

fn test<'a>(cells: impl Iterator<Item = (&'a str, &'a str)>, row: &Place) -> Node {
    let (mut own, mut vars, mut metadata, mut options) = (vec![], vec![], vec![], vec![]);
    let mut assertions = Vec::new();
    for (column, (name, cell)) in cells.enumerate() {
        let place = row.at(row.line as usize, column + 1);
        let entry = |key: &str| Entry::new(key, Node::text(cell, place.clone()));
        match name.strip_prefix("__") {
            None => vars.push(entry(name)),
            Some(_) if cell.trim().is_empty() => {}
            Some(key) if key.starts_with("expected") => {
                assertions.push(assertion_in(cell.trim(), &place))
            }
            Some(key @ ("prefix" | "suffix")) => options.push(entry(key)),
            Some(key) => match key.strip_prefix("metadata:") {
                Some(key) => metadata.push(entry(key.trim_end_matches("[]"))),
                None => own.push(entry(key)),
            },
        }
    }
    let map = |entries| Node { value: Value::Map(entries), place: row.clone() };
    let parts = [("vars", vars), ("metadata", metadata), ("options", options)];
    own.extend(parts.map(|(key, entries)| Entry::new(key, map(entries))));
    own.push(Entry::new("assert", Node::list(assertions, row.clone())));
    map(own)
}
