//! Rows in JSONL, JSON and YAML.

use std::path::Path;

use super::format::Format;
use super::plan::Plan;
use super::sink::Sink;
use super::text::{self, Lines, MAX_JSON, MAX_YAML};
use super::{Rows, jsonl, squad};
use crate::document::{Entry, Node, Value, json, yaml};
use crate::error::{Place, Problem, Problems};
use crate::setting::Located;

/// Whether the file has one row to a line. The extension does not decide: Hugging Face's `to_json`
/// writes lines to a `.json` file.
pub(super) fn is_lines(path: &Path, format: Format) -> Result<bool, Problem> {
    Ok(match format {
        Format::Jsonl => Lines::open(path)?
            .next_filled()?
            .is_none_or(|first| !first.trim_start().starts_with('[') && first.trim() != "{"),
        Format::Json => starts_with_two_rows(path),
        _ => false,
    })
}

pub(super) fn read_json(path: &Path, format: Format, sink: &mut Sink) -> Result<(), Problems> {
    if is_lines(path, format)? {
        _ = jsonl::blocks(path)?.all(|block| block.read(sink));
        return Ok(());
    }
    let (source, file) = (text::read_whole(path, MAX_JSON)?, Place::file(path));
    if source.trim_start().starts_with('[') {
        return json::parse_each(&source, &file, &mut |row| sink.row(row));
    }
    let mut values = Vec::new();
    json::parse_each(&source, &file, &mut |value| match values.len() {
        0 => values.push(Some(value)),
        _ => values[0].take().into_iter().chain([value]).for_each(|row| sink.row(row)),
    })?;
    drop(source);
    values.pop().flatten().map_or(Ok(()), |only| read_document(only, sink))
}

fn starts_with_two_rows(path: &Path) -> bool {
    let Ok(mut lines) = Lines::open(path) else { return false };
    let mut next = || lines.next_filled().ok().flatten();
    let first = next().filter(|first| first.trim_start().starts_with('{'));
    first.is_some_and(|first| next().is_some() && json::parse(&first, &Place::file(path)).is_ok())
}

pub(super) fn parse_json(path: &Path) -> Result<Node, Problems> {
    json::parse(&text::read_whole(path, MAX_JSON)?, &Place::file(path))
}

/// Each document is a list of rows, or one row.
pub(super) fn read_yaml(path: &Path, sink: &mut Sink) -> Result<(), Problems> {
    let documents = yaml::parse_all(&text::read_whole(path, MAX_YAML)?, &Place::file(path))?;
    documents.into_iter().try_for_each(|document| read_document(document, sink))
}

/// Reads the list that the suite's `rows` names in a file that is one map.
pub(super) fn read_at(
    path: &Path,
    format: Format,
    keys: &Located<String>,
    sink: &mut Sink,
) -> Result<(), Problems> {
    let mut node = match format {
        Format::Json | Format::Jsonl => parse_json(path)?,
        Format::Yaml => yaml::parse(&text::read_whole(path, MAX_YAML)?, &Place::file(path))?,
        _ => Err(Problem::at(
            &keys.place,
            format!("`rows` is for JSON and YAML, and this is {format}"),
        )
        .help("remove it"))?,
    };
    for key in keys.value.split('.') {
        node = node.get_mut(key).map(Node::take).ok_or_else(|| {
            Problem::at(&keys.place, format!("{} has no key `{key}`", node.place))
                .suggest(key, node.entries().iter().map(|entry| entry.key.as_str()))
        })?;
    }
    node.into_items().into_iter().for_each(|row| sink.row(row));
    Ok(())
}

fn read_document(mut document: Node, sink: &mut Sink) -> Result<(), Problems> {
    if squad::is_squad(&document) {
        return squad::read(&document, sink);
    }
    let layout = Layout::of(&document, sink)?;
    match (&mut document.value, layout) {
        (Value::List(rows), _) => rows.drain(..).for_each(|row| sink.row(row)),
        (Value::Map(entries), Layout::Wrapper(at)) => {
            return read_document(entries[at].node.take(), sink);
        }
        (Value::Map(entries), Layout::ById) => {
            entries.drain(..).for_each(|entry| sink.row(reply(entry, sink)));
        }
        _ => sink.row(document),
    }
    Ok(())
}

/// What a document that is one map holds.
enum Layout {
    Row,
    /// A list of rows, in this entry.
    Wrapper(usize),
    /// Replies under their ids.
    ById,
}

impl Layout {
    /// A map with more keys than this is not tested for being a row or a wrapper.
    const MOST_KEYS: usize = 200;

    fn of(document: &Node, sink: &Sink) -> Result<Self, Problem> {
        let (entries, has_replies) = (document.entries(), sink.rows == Rows::Replies);
        let otherwise = if has_replies { Self::ById } else { Self::Row };
        if entries.len() > Self::MOST_KEYS {
            return Ok(otherwise);
        }
        let plan = |node: &Node| Plan::new(sink.columns, sink.rows, node.entries(), &node.place);
        let is_row = |node: &Node| plan(node).is_ok();
        let is_one_row = is_row(document);
        if is_one_row && is_by_column(entries) {
            let message = "this file holds columns, not a list of rows";
            let help = "save it by row; in pandas, with `to_json(path, orient=\"records\")`";
            return Err(Problem::at(&document.place, message).help(help));
        } else if is_one_row {
            return Ok(Self::Row);
        }
        let is_list = |at: &usize| matches!(entries[*at].node.value, Value::List(_));
        let lists: Vec<usize> = (0..entries.len()).filter(is_list).collect();
        let names_column =
            |row: &Node| row.entries().iter().any(|it| sink.columns.knows(sink.rows, &it.key));
        let holds_rows = |at: &&usize| {
            let Entry { key, node, .. } = &entries[**at];
            let looks_right =
                |row| if has_replies { lists.len() == 1 && is_row(row) } else { names_column(row) };
            !sink.columns.knows(sink.rows, key) && node.items().first().is_some_and(looks_right)
        };
        match lists.iter().filter(holds_rows).collect::<Vec<_>>()[..] {
            [] => Ok(otherwise),
            [&at] => Ok(Self::Wrapper(at)),
            [&first, &second, ..] => {
                let (first, second) = (&entries[first], &entries[second]);
                let message = format!("both `{}` and `{}` hold rows", first.key, second.key);
                Err(Problem::at(&second.place, message)
                    .help(format!("say which, like `{{path: …, rows: {}}}`", first.key)))
            }
        }
    }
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
    entries.len() > 1 && entries.iter().all(is_like_first)
}

/// Makes a row from an entry of a map of id to output, or of id to whole reply.
fn reply(Entry { key, place, node }: Entry, sink: &Sink) -> Node {
    let is_part = |entry: &Entry| {
        ["output", "contexts", "stages", "tool_calls", "messages"].contains(&entry.key.as_str())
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
