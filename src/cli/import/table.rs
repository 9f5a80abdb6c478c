//! promptfoo's tests in a CSV file: a column is a variable, unless its name starts with `__`.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::config;
use super::omissions::Why;
use crate::document::{Entry, Node, Value};
use crate::error::Place;

/// promptfoo's types of assertion. A cell that starts with none of them is the expected output.
const TYPES: &str = "agent-rubric|answer-relevance|bleu|classifier|i?contains(?:-all|-any)?|\
    contains-(?:html|json|sql|xml)|context-(?:faithfulness|recall|relevance)|conversation-relevance|\
    cost|equals|factuality|finish-reason|g-eval|gleu|guardrails|is-(?:html|json|refusal|sql|xml)|\
    is-valid-[a-z-]+|javascript|latency|levenshtein|llm-rubric|meteor|model-graded-[a-z]+|moderation|\
    perplexity(?:-score)?|pi|python|regex|rouge-n|ruby|search-rubric|skill-used|similar|starts-with|\
    tool-call-f1|trace-[a-z-]+|trajectory|webhook|word-count|fn|eval|grade";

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
                assertions.push(assertion(cell.trim(), &place))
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

/// `type(threshold): value`, of which only the type is needed.
fn assertion(cell: &str, place: &Place) -> Node {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?s)^((?:not-)?(?:{TYPES}))(?:\(([\d.]+)\))?(?::(.*))?$"))
            .expect("the pattern is valid")
    });
    let found = FORM.captures(cell);
    let part = |group| Some(found.as_ref()?.get(group)?.as_str().trim());
    let (kind, value) = match part(1) {
        None => ("equals", Some(cell)),
        Some("grade") => ("llm-rubric", part(3)),
        Some("fn" | "eval") => ("javascript", part(3)),
        Some(kind) => (kind, part(3)),
    };
    let keys = [("type", Some(kind)), ("value", value), ("threshold", part(2))];
    let given =
        keys.into_iter().filter_map(|(key, text)| Some((key, Node::text(text?, place.clone()))));
    Node::map(given, place.clone())
}
