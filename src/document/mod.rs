//! YAML and JSON as one tree that keeps every scalar as it was typed, and where it stood.

pub(crate) mod fence;
pub(crate) mod json;
pub(crate) mod typed;
pub(crate) mod yaml;

use crate::error::{Place, Problem, Problems};
use crate::order::Order;

/// How deeply lists and maps may nest.
pub(crate) const MAX_DEPTH: usize = 64;

/// How many values one tree may hold, which bounds its memory.
const MAX_VALUES: usize = 3_000_000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Node {
    pub value: Value,
    pub place: Place,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value {
    Null,
    /// The characters as typed, and what the file's syntax takes them for.
    Scalar(String, Scalar),
    List(Vec<Node>),
    /// The entries are in the order of the file, and no key stands twice.
    Map(Vec<Entry>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    Text,
    Number,
    Bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    pub key: String,
    /// Where the key stands.
    pub place: Place,
    pub node: Node,
}

impl Entry {
    /// An entry whose key has the position of its value.
    pub fn new(key: impl Into<String>, node: Node) -> Self {
        Self { key: key.into(), place: node.place.clone(), node }
    }

    /// Gives a map or null the position of its key, so that an error about the whole value points
    /// at its name and not at its first option.
    pub fn placed_at_key(mut self) -> Self {
        if matches!(self.node.value, Value::Null | Value::Map(_)) {
            self.node.place = self.place.clone();
        }
        self
    }
}

impl Node {
    pub fn null(place: &Place) -> Self {
        Self { value: Value::Null, place: place.clone() }
    }

    pub fn text(text: impl Into<String>, place: Place) -> Self {
        Self { value: Value::Scalar(text.into(), Scalar::Text), place }
    }

    pub fn list(items: Vec<Node>, place: Place) -> Self {
        Self { value: Value::List(items), place }
    }

    /// A map in which each key has the position of its value. The keys must differ.
    pub fn map<'k>(pairs: impl IntoIterator<Item = (&'k str, Node)>, place: Place) -> Self {
        let entries = pairs.into_iter().map(|(key, node)| Entry::new(key, node));
        Self { value: Value::Map(entries.collect()), place }
    }

    /// Moves the value out, and leaves null.
    pub fn take(&mut self) -> Self {
        Self { value: std::mem::replace(&mut self.value, Value::Null), place: self.place.clone() }
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn items_mut(&mut self) -> &mut [Node] {
        if let Value::List(items) = &mut self.value { items } else { &mut [] }
    }

    /// The items of a list. Anything else is its own only item.
    pub fn into_items(self) -> Vec<Node> {
        if let Value::List(items) = self.value { items } else { vec![self] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Scalar(text, _) = &self.value { Some(text) } else { None }
    }

    pub fn is_unfilled(&self) -> bool {
        matches!(self.value, Value::Null) || self.as_str() == Some("")
    }

    /// The entries of a map; none for anything else.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// The items of a list, or the values of a map.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.entries().iter().map(|entry| &entry.node))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    pub fn text_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let Value::Map(entries) = &mut self.value else { return None };
        entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.node)
    }

    /// Makes `text` the value of `key`, if this is a map.
    pub fn set(&mut self, key: &str, text: impl Into<String>) {
        if let Value::Map(entries) = &mut self.value {
            entries.retain(|entry| entry.key != key);
            entries.push(Entry::new(key, Self::text(text, self.place.clone())));
        }
    }

    /// Gives every value one place, for a tree whose own positions are not those of a file.
    pub fn move_to(&mut self, place: &Place) {
        self.place = place.clone();
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.move_to(place)),
            Value::Map(entries) => entries.iter_mut().for_each(|entry| {
                entry.place = place.clone();
                entry.node.move_to(place);
            }),
            Value::Null | Value::Scalar(..) => {}
        }
    }

    /// Sorts the keys at every depth.
    pub fn sort_keys(&mut self) {
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(Self::sort_keys),
            Value::Map(entries) => {
                entries.order_by(|a, b| a.key.cmp(&b.key));
                entries.iter_mut().for_each(|entry| entry.node.sort_keys());
            }
            Value::Null | Value::Scalar(..) => {}
        }
    }

    /// "expected `wanted`, found …", at this node.
    pub fn mismatch(&self, wanted: &str) -> Problem {
        const LONGEST_SHOWN: usize = 60;
        let found = match &self.value {
            Value::Null => "nothing".into(),
            Value::Scalar(text, _) if text.len() <= LONGEST_SHOWN => format!("`{text}`"),
            Value::Scalar(..) => "a long text".into(),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "a map".into(),
        };
        Problem::at(&self.place, format!("expected {wanted}, found {found}"))
    }
}

/// Reports each key that is given twice, and returns the first. Other parsers silently keep one.
fn report_repeated_keys<'a>(entries: &'a [Entry], problems: &mut Problems) -> Option<&'a str> {
    const FEW: usize = 8;
    let is_new = |at: usize| entries[..at].iter().all(|earlier| earlier.key != entries[at].key);
    if entries.len() <= FEW && (1..entries.len()).all(is_new) {
        return None;
    }
    let mut first = None;
    let mut sorted: Vec<&Entry> = entries.iter().collect();
    sorted.order_by_key(|entry| &entry.key);
    for pair in sorted.windows(2).filter(|pair| pair[0].key == pair[1].key) {
        let message = format!("`{}` is given twice, first at {}", pair[1].key, pair[0].place);
        problems
            .push(Problem::at(&pair[1].place, message).help("keep one of them, or merge the two"));
        first.get_or_insert(pair[1].key.as_str());
    }
    first
}

fn too_deep(place: &Place) -> Problem {
    Problem::at(place, format!("lists and maps nest more than {MAX_DEPTH} deep"))
        .help("look for brackets that are never closed, or flatten the data")
}

fn too_many(place: &Place) -> Problem {
    Problem::at(place, format!("more than {MAX_VALUES} values in one document or row"))
        .help("save the rows as JSONL, one to a line")
}

#[cfg(test)]
mod tests;
