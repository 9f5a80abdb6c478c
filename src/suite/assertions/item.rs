//! The ways to write an item of `assert`, brought to one.

use std::borrow::Cow;

use crate::document::{Entry, Node, Value};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, schema};
use crate::text::excerpt;

/// One or more items, each a name with what follows it.
pub(in crate::suite) struct AssertList(pub Vec<Entry>);

/// What an [`AssertList`] would hold, without a copy.
pub(super) fn items(list: &Node) -> Result<Vec<Cow<'_, Entry>>, Problems> {
    if matches!(list.value, Value::Map(_) | Value::Scalar(..)) {
        return Ok(vec![item(list)?]);
    } else if list.items().is_empty() {
        let message = "this list of assertions is empty, so it checks nothing";
        let help = "add one, like `- contains: 14 days`, or leave the key out";
        return Err(Problem::at(&list.place, message).help(help).into());
    }
    let mut problems = Problems::default();
    let mut items = Vec::with_capacity(list.items().len());
    items.extend(list.items().iter().filter_map(|node| problems.keep(item(node))));
    problems.or(items)
}

impl Setting for AssertList {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self(items(node)?.into_iter().map(Cow::into_owned).collect()))
    }

    fn schema() -> Schema {
        schema!({"$ref": "#/$defs/assert"})
    }
}

fn item(node: &Node) -> Result<Cow<'_, Entry>, Problem> {
    let help = match &node.value {
        Value::Scalar(name, _) => return Ok(Cow::Owned(Entry::new(name, Node::null(&node.place)))),
        Value::Map(entries) if entries.len() == 1 => return Ok(Cow::Borrowed(&entries[0])),
        Value::Map(entries) if entries.iter().any(|entry| entry.key == "type") => {
            "the name is the key: write `- contains: 14 days`, with no `type`".into()
        }
        Value::Map(entries) if !entries.is_empty() => format!(
            "start each assertion with `- `, and put its options inside it: `- {}: {{value: …, {}: …}}`",
            entries[0].key, entries[1].key
        ),
        _ => "write it like `- contains: 14 days`".into(),
    };
    Err(node.mismatch("an assertion with one name").help(help))
}

/// The item on one line, much as a suite would write it.
pub(super) fn text(Entry { key, node, .. }: &Entry) -> String {
    const LONGEST: usize = 100;
    let mut line = String::with_capacity(LONGEST) + key;
    if node.value != Value::Null {
        line += ": ";
        write(node, &mut line);
    }
    let line = excerpt(line.trim_end(), LONGEST);
    if line.contains(['\n', '\r']) { line.replace(['\n', '\r'], " ") } else { line }
}

fn write(node: &Node, line: &mut String) {
    let comma = |index: usize| if index == 0 { "" } else { ", " };
    match &node.value {
        Value::Null => *line += "null",
        Value::Scalar(text, _) if text.contains(char::is_alphanumeric) => *line += text,
        Value::Scalar(text, _) => line.extend(["\"", text, "\""]),
        Value::List(items) => {
            line.push('[');
            for (index, item) in items.iter().enumerate() {
                *line += comma(index);
                write(item, line);
            }
            line.push(']');
        }
        Value::Map(entries) => {
            line.push('{');
            for (index, entry) in entries.iter().enumerate() {
                line.extend([comma(index), &entry.key, ": "]);
                write(&entry.node, line);
            }
            line.push('}');
        }
    }
}

/// Equal values under one name have the same key, wherever they stand.
pub(super) fn key(name: &str, node: &Node) -> u128 {
    let mut bytes = Vec::with_capacity(256);
    write_key(name, node, &mut bytes);
    xxhash_rust::xxh3::xxh3_128(&bytes)
}

fn write_key(name: &str, node: &Node, key: &mut Vec<u8>) {
    // No UTF-8 holds the bytes from 0xf8 up.
    key.extend_from_slice(name.as_bytes());
    match &node.value {
        Value::Null => key.push(0xf8),
        Value::Scalar(text, kind) => {
            key.push(0xf9 + *kind as u8);
            key.extend_from_slice(text.as_bytes());
        }
        Value::List(items) => {
            key.push(0xfc);
            items.iter().for_each(|item| write_key("", item, key));
        }
        Value::Map(entries) => {
            key.push(0xfd);
            entries.iter().for_each(|entry| write_key(&entry.key, &entry.node, key));
        }
    }
    key.push(0xff);
}
