//! The ways to write an item of `assert`, brought to one.

use crate::document::{Entry, Node, Value};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Schema, Setting, schema};
use crate::text::excerpt;

/// One or more items, each a name with what follows it.
pub(in crate::suite) struct AssertList(pub Vec<Entry>);

impl AssertList {
    /// As [`Setting::read`], without a copy.
    pub fn take(node: Node) -> Result<Self, Problems> {
        let items = match node.value {
            Value::List(items) => items,
            Value::Null => Vec::new(),
            _ => return Ok(Self(vec![item(node)?])),
        };
        if items.is_empty() {
            return Err(empty(&node.place).into());
        }
        let mut problems = Problems::default();
        let items = items.into_iter().filter_map(|node| problems.keep(item(node))).collect();
        problems.or(Self(items))
    }
}

impl Setting for AssertList {
    fn read(node: &Node) -> Result<Self, Problems> {
        Self::take(node.clone())
    }

    fn schema() -> Schema {
        schema!({"$ref": "#/$defs/assert"})
    }
}

fn empty(place: &Place) -> Problem {
    Problem::at(place, "this list of assertions is empty, so it checks nothing")
        .help("add one, like `- contains: 14 days`, or leave the key out")
}

fn item(mut node: Node) -> Result<Entry, Problem> {
    let help = match &mut node.value {
        Value::Scalar(name, _) => {
            let key = std::mem::take(name);
            return Ok(Entry::new(key, Node::null(&node.place)));
        }
        Value::Map(entries) if entries.len() == 1 => return Ok(entries.remove(0).placed_at_key()),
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
    let mut line = key.clone();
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

/// The same for equal values under one name, wherever they stand.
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
