//! The ways to write `metrics`, brought to one.

use super::schema;
use crate::document::{Entry, Node, Value};
use crate::error::{Problem, Problems};
use crate::setting::{Key, OneOrMany, Schema, Setting, Share};

/// Each metric's name with its options: a map, null, or a lone threshold.
pub(in crate::suite) struct MetricList(pub Vec<Entry>);

impl Setting for MetricList {
    fn read(node: &Node) -> Result<Self, Problems> {
        let entries = match &node.value {
            Value::Map(entries) => entries.clone(),
            _ => list_entries(node)?,
        };
        Ok(Self(entries.into_iter().map(Entry::placed_at_key).collect()))
    }

    fn schema() -> Schema {
        schema::of_metrics()
    }
}

/// A list holds names, and people also write `- token_f1: 0.7`.
fn list_entries(node: &Node) -> Result<Vec<Entry>, Problems> {
    let mut entries: Vec<Entry> = Vec::new();
    for item in OneOrMany::<Node>::read(node)?.0 {
        let entry = match (item.as_str(), item.entries()) {
            (Some(name), _) => Entry::new(name, Node::null(&item.place)),
            (None, [entry]) => entry.clone(),
            _ => {
                let help = "write it like `[exact_match, token_f1]`";
                return Err(item.mismatch("a metric's name").help(help).into());
            }
        };
        if entries.iter().any(|earlier| earlier.key == entry.key) {
            let message = format!("`{}` is given twice", entry.key);
            return Err(Problem::at(&entry.place, message).help("keep one of them").into());
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// The option that a scalar or a list after a metric's name stands for, if it has such an option.
pub(in crate::suite) fn main_key(options: &[&[Key]]) -> Option<&'static str> {
    let is_main = |key: &&Key| (key.required)() || key.names[0] == "value";
    options.iter().copied().flatten().find(is_main).map(|key| key.names[0])
}

/// `max_words: 50` and `contains: port` mean the metric's own option, not a threshold.
pub(super) fn check_shorthand(entry: &Entry, options: &[&[Key]]) -> Result<(), Problem> {
    let is_bare = matches!(entry.node.value, Value::Scalar(..) | Value::List(_));
    match main_key(options).filter(|_| is_bare && Share::read(&entry.node).is_err()) {
        Some(key) => Err(entry
            .node
            .mismatch("options, or a threshold from 0 to 1")
            .help(format!("write it like `{}: {{{key}: …}}`", entry.key))),
        None => Ok(()),
    }
}

/// `token_f1: 0.7` as `token_f1: {min: 0.7}`.
pub(super) fn with_threshold_as(key: &str, entry: &Entry) -> Result<Node, Problems> {
    let value = match &entry.node.value {
        Value::Scalar(..) => Value::Map(vec![Entry { key: key.into(), ..entry.clone() }]),
        Value::List(_) => {
            let help = format!("write it like `{{{key}: 0.8}}`");
            return Err(entry.node.mismatch("a threshold or options").help(help).into());
        }
        options => options.clone(),
    };
    Ok(Node { value, place: entry.place.clone() })
}
