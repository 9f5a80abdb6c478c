//! Rows in JSONL, JSON and YAML.

use std::path::Path;

use super::Rows;
use super::format::Format;
use super::sink::Sink;
use super::squad::{self, Paragraphs};
use super::text::{self, Lines, MAX_JSON, MAX_YAML};
use crate::document::{Entry, Node, Value, json, yaml};
use crate::error::{Place, Problem, Problems};

/// Either extension is found on either layout: Hugging Face's `to_json` writes lines.
pub(super) fn read_json(
    path: &Path,
    format: Format,
    sink: &mut Sink,
    paragraphs: &mut Paragraphs,
) -> Result<(), Problems> {
    let file = Place::file(path);
    let is_lines = match format {
        Format::Jsonl => Lines::open(path)?
            .next_filled()?
            .is_none_or(|first| !first.trim_start().starts_with('[') && first.trim() != "{"),
        _ => starts_with_two_rows(path, &file),
    };
    if is_lines {
        let mut lines = Lines::open(path)?;
        while !sink.is_full()
            && let Some((line, place)) = lines.next()?
        {
            if !line.trim_start().is_empty()
                && let Some(row) = sink.problems.keep(json::parse(line, &place))
            {
                sink.row(row);
            }
        }
        return Ok(());
    }
    let source = text::read_whole(path, MAX_JSON)?;
    if source.trim_start().starts_with('[') {
        return json::parse_each(&source, &file, &mut |row| sink.row(row));
    }
    let mut values = Vec::new();
    json::parse_each(&source, &file, &mut |value| match values.len() {
        0 => values.push(Some(value)),
        _ => values[0].take().into_iter().chain([value]).for_each(|row| sink.row(row)),
    })?;
    drop(source);
    values.pop().flatten().map_or(Ok(()), |only| read_document(only, sink, paragraphs))
}

fn starts_with_two_rows(path: &Path, file: &Place) -> bool {
    let Ok(mut lines) = Lines::open(path) else { return false };
    let mut next = || lines.next_filled().ok().flatten();
    let first = next().filter(|first| first.trim_start().starts_with('{'));
    first.is_some_and(|first| next().is_some() && json::parse(&first, file).is_ok())
}

pub(super) fn parse_json(path: &Path) -> Result<Node, Problems> {
    json::parse(&text::read_whole(path, MAX_JSON)?, &Place::file(path))
}

/// Each document is a list of rows, or one row.
pub(super) fn read_yaml(
    path: &Path,
    sink: &mut Sink,
    paragraphs: &mut Paragraphs,
) -> Result<(), Problems> {
    let documents = yaml::parse_all(&text::read_whole(path, MAX_YAML)?, &Place::file(path))?;
    documents.into_iter().try_for_each(|document| read_document(document, sink, paragraphs))
}

fn read_document(
    mut document: Node,
    sink: &mut Sink,
    paragraphs: &mut Paragraphs,
) -> Result<(), Problems> {
    if squad::is_squad(&document) {
        return paragraphs.read(&document, sink);
    }
    let is_row = sink.columns.plan(sink.rows, document.entries(), &document.place).is_ok();
    let holds_rows = |entry: &Entry| {
        let first = entry.node.items().first();
        first.is_some_and(|row| sink.columns.plan(sink.rows, row.entries(), &row.place).is_ok())
    };
    let is_known = |entry: &Entry| sink.columns.knows(sink.rows, &entry.key);
    // A map with an `id` and a list of cases under `data` is a wrapper, not a case.
    let lists: Vec<usize> = (document.entries().iter().enumerate())
        .filter(|(_, entry)| holds_rows(entry) && !is_known(entry))
        .map(|(at, _)| at)
        .collect();
    let known = document.entries().iter().take(1000).filter(|entry| is_known(entry)).count();
    match (&mut document.value, lists.as_slice()) {
        (Value::List(rows), _) => rows.drain(..).for_each(|row| sink.row(row)),
        (Value::Map(entries), &[at]) if known < 2 => {
            return read_document(entries[at].node.take(), sink, paragraphs);
        }
        (Value::Map(entries), &[first, second, ..]) if known < 2 => {
            let (first, second) = (&entries[first], &entries[second]);
            let message = format!("both `{}` and `{}` hold rows", first.key, second.key);
            return Err(Problem::at(&second.place, message)
                .help("give each a file of its own")
                .into());
        }
        (Value::Map(entries), _) if known > 0 && is_by_column(entries) => {
            return Err(Problem::at(
                &document.place,
                "this file holds columns, not a list of rows",
            )
            .help("save it by row; in pandas, with `to_json(path, orient=\"records\")`")
            .into());
        }
        (Value::Map(entries), _) if !is_row && sink.rows == Rows::Replies => {
            entries.drain(..).for_each(|entry| sink.row(reply(entry, sink)));
        }
        _ => sink.row(document),
    }
    Ok(())
}

/// `{"question": […], "answer": […]}`, or pandas's `{"question": {"0": …}, "answer": {"0": …}}`.
fn is_by_column(entries: &[Entry]) -> bool {
    let keys =
        |entry: &'_ Entry| entry.node.entries().iter().map(|it| it.key.clone()).collect::<Vec<_>>();
    let is_like_first = |entry: &Entry| match (&entry.node.value, &entries[0].node.value) {
        (Value::List(items), Value::List(first)) => items.len() == first.len(),
        (Value::Map(_), Value::Map(_)) => keys(entry) == keys(&entries[0]),
        _ => false,
    };
    entries.iter().all(is_like_first)
}

/// An entry of a map from ids to outputs, or to whole replies.
fn reply(Entry { key, place, node }: Entry, sink: &Sink) -> Node {
    let is_part = |entry: &Entry| {
        ["output", "contexts", "stages"].contains(&entry.key.as_str())
            || sink.columns.named().any(|column| column.value == entry.key)
    };
    let id = Node::text(key, place.clone());
    match node.value {
        Value::Map(mut entries) if entries.iter().any(is_part) => {
            entries.retain(|entry| entry.key != "id");
            entries.push(Entry::new("id", id));
            Node { value: Value::Map(entries), place }
        }
        _ => Node::map([("id", id), ("output", node)], place),
    }
}
