//! Typed values from a [`Node`].
//!
//! Each type reads itself and gives its schema, so the loader's checks and the JSON Schema come
//! from one definition. serde's derives are not used: they stop at the first fault and know no
//! positions.

mod basic;
mod macros;

pub(crate) use basic::{Count, Deferred, Located, Nullable, OneOrMany, Positive, Share};
pub(crate) use macros::{choice, section};
pub(crate) use serde_json::{Value as Schema, json as schema};

use crate::document::{Node, Value};
use crate::error::{Problem, Problems, listed};

/// A value that a suite can hold.
pub(crate) trait Setting: Sized {
    fn read(node: &Node) -> Result<Self, Problems>;

    /// The JSON Schema of what `read` accepts. By default that is text, which any scalar can be.
    fn schema() -> Schema {
        schema!({"type": ["string", "number", "boolean"]})
    }

    /// The value when its key is left out; `None` makes the key required.
    fn absent() -> Option<Self> {
        None
    }
}

/// A struct whose fields are the keys of a map. Written with [`section!`].
pub(crate) trait Section: Sized {
    const KEYS: &'static [Key];

    /// Reads this section's keys and passes over any others, so that sections can share a map.
    fn read_keys(node: &Node) -> Result<Self, Problems>;
}

pub(crate) struct Key {
    /// The name, then any other accepted spellings.
    pub names: &'static [&'static str],
    pub about: &'static str,
    pub schema: fn() -> Schema,
    pub required: fn() -> bool,
}

/// Checks that `node` is a map, or empty, with no key outside `sections`.
pub(crate) fn check_keys(node: &Node, sections: &[&[Key]]) -> Result<(), Problems> {
    let keys = || sections.iter().copied().flatten();
    let names = || keys().map(|key| key.names[0]);
    if !matches!(node.value, Value::Map(_) | Value::Null) {
        let help = format!("write `key: value`, with keys from {}", listed(names()));
        return Err(node.mismatch("a map").help(help).into());
    }
    let mut problems = Problems::default();
    for entry in node.entries() {
        if !keys().any(|key| key.names.contains(&entry.key.as_str())) {
            let unknown = Problem::at(&entry.place, format!("unknown key `{}`", entry.key));
            problems.push(unknown.suggest(&entry.key, names()));
        }
    }
    problems.or(())
}

/// Used after [`check_keys`] fails, so that a misspelt key is not also reported as missing.
pub(crate) fn has_required_keys(node: &Node, sections: &[&[Key]]) -> bool {
    let is_present = |key: &Key| key.names.iter().any(|name| node.get(name).is_some());
    sections.iter().copied().flatten().all(|key| is_present(key) || !(key.required)())
}

/// Reads a map that holds the keys of `S` alone.
pub(crate) fn read_section<S: Section>(node: &Node) -> Result<S, Problems> {
    let Err(mut problems) = check_keys(node, &[S::KEYS]) else { return S::read_keys(node) };
    if has_required_keys(node, &[S::KEYS]) {
        problems.keep(S::read_keys(node));
    }
    Err(problems)
}

/// The schema of a map that holds the keys of `sections` and no others.
pub(crate) fn map_schema(sections: &[&[Key]]) -> Schema {
    let mut properties = serde_json::Map::new();
    let mut required = Vec::new();
    for key in sections.iter().copied().flatten() {
        let mut described = (key.schema)();
        described["description"] = key.about.trim().into();
        properties.extend(key.names.iter().map(|&name| (name.into(), described.clone())));
        required.extend((key.required)().then_some(key.names[0]));
    }
    let mut map =
        schema!({"type": "object", "properties": properties, "additionalProperties": false});
    if required.is_empty() {
        map["type"] = schema!(["object", "null"]);
    } else {
        map["required"] = required.into();
    }
    map
}

/// Reads the key of `map` that has one of `names`. For [`section!`].
pub(crate) fn read_key<T: Setting>(
    map: &Node,
    names: &[&str],
    default: fn() -> Option<T>,
) -> Result<T, Problems> {
    let mut given = map.entries().iter().filter(|entry| names.contains(&entry.key.as_str()));
    match (given.next(), given.next()) {
        (Some(only), None) => T::read(&only.node),
        (Some(first), Some(second)) => {
            let message = format!("`{}` and `{}` are the same key", first.key, second.key);
            Err(Problem::at(&second.place, message).help("keep one of them").into())
        }
        (None, _) => default().ok_or_else(|| {
            let help = format!("add `{}: …` here", names[0]);
            Problem::at(&map.place, format!("`{}` is missing", names[0])).help(help).into()
        }),
    }
}

/// The position of the word that `node` holds. Each has its usual spelling first. For [`choice!`].
pub(crate) fn read_word(node: &Node, words: &[&[&str]]) -> Result<usize, Problems> {
    let typed = node.as_str().unwrap_or_default();
    let known = || words.iter().map(|spellings| spellings[0]);
    words.iter().position(|spellings| spellings.contains(&typed)).ok_or_else(|| {
        node.mismatch(&format!("one of {}", listed(known()))).suggest(typed, known()).into()
    })
}
