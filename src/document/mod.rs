//! YAML and JSON as one tree that keeps every scalar as it was typed, and where it stood.

pub(crate) mod json;
mod lines;
pub(crate) mod yaml;

use crate::error::{Place, Problem, Problems};

/// How deeply lists and maps may nest.
pub(crate) const MAX_DEPTH: usize = 64;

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
    /// In file order, with no key twice.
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

impl Node {
    pub fn text(text: impl Into<String>, place: Place) -> Self {
        Self { value: Value::Scalar(text.into(), Scalar::Text), place }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    /// The entries of a map; none for anything else.
    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.node)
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

/// Reports each key that stands twice, which parsers otherwise settle in silence.
fn report_repeated_keys(entries: &[Entry], problems: &mut Problems) {
    let mut sorted: Vec<&Entry> = entries.iter().collect();
    sorted.sort_by_key(|entry| &entry.key);
    for pair in sorted.windows(2).filter(|pair| pair[0].key == pair[1].key) {
        let message = format!("`{}` is given twice, first at {}", pair[1].key, pair[0].place);
        problems
            .push(Problem::at(&pair[1].place, message).help("keep one of them, or merge the two"));
    }
}

fn too_deep(place: &Place) -> Problem {
    Problem::at(place, format!("lists and maps nest more than {MAX_DEPTH} deep"))
        .help("look for brackets that are never closed, or flatten the data")
}
