//! JSON to a [`Node`] and back, with numbers as they were typed.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::lines::Lines;
use super::{Entry, MAX_DEPTH, Node, Scalar, Value, report_repeated_keys, too_deep};
use crate::error::{Place, Problem, Problems};

/// Parses `source`, which starts at `origin` in its file.
pub(crate) fn parse(source: &str, origin: &Place) -> Result<Node, Problems> {
    let mut reader = Reader { lines: Lines::new(source, origin), problems: Problems::default() };
    let raw: &RawValue = serde_json::from_str(source).map_err(|error| {
        let place = reader.lines.place(error.line().max(1), char_column(source, &error));
        invalid(&place, &error)
    })?;
    let node = reader.node(raw.get(), 0)?;
    reader.problems.or(node)
}

/// serde_json counts columns in bytes.
fn char_column(source: &str, error: &serde_json::Error) -> usize {
    let line = source.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    line.char_indices().take_while(|&(at, _)| at < error.column()).count().max(1)
}

fn invalid(place: &Place, error: &serde_json::Error) -> Problem {
    let text = error.to_string();
    let cause = text.split(" at line ").next().unwrap_or(&text);
    Problem::at(place, format!("not valid JSON: {cause}"))
        .help("look for a missing or stray quote, comma or bracket here")
}

struct Reader<'a> {
    lines: Lines<'a>,
    problems: Problems,
}

impl Reader<'_> {
    fn place_of(&mut self, raw: &str) -> Place {
        self.lines.place_of(raw).unwrap_or_else(|| self.lines.place(1, 1))
    }

    fn node(&mut self, raw: &str, depth: usize) -> Result<Node, Problem> {
        let place = self.place_of(raw);
        let invalid = |error| invalid(&place, &error);
        let value = match raw.as_bytes().first() {
            Some(b'[' | b'{') if depth == MAX_DEPTH => return Err(too_deep(&place)),
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(raw).map_err(invalid)?;
                Value::List(
                    items
                        .iter()
                        .map(|item| self.node(item.get(), depth + 1))
                        .collect::<Result<_, _>>()?,
                )
            }
            Some(b'{') => {
                let Members(members) = serde_json::from_str(raw).map_err(invalid)?;
                let mut entries = Vec::with_capacity(members.len());
                for (key, value) in members {
                    let place = self.place_of(key.get());
                    let key = serde_json::from_str(key.get()).map_err(invalid)?;
                    entries.push(Entry { key, place, node: self.node(value.get(), depth + 1)? });
                }
                report_repeated_keys(&entries, &mut self.problems);
                Value::Map(entries)
            }
            Some(b'"') => Value::Scalar(serde_json::from_str(raw).map_err(invalid)?, Scalar::Text),
            Some(b'n') => Value::Null,
            Some(b't' | b'f') => Value::Scalar(raw.into(), Scalar::Bool),
            _ => Value::Scalar(raw.into(), Scalar::Number),
        };
        Ok(Node { value, place })
    }
}

/// An object's members in order, repeats included.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Compact JSON. A number that JSON cannot spell as it was typed (`007`) becomes a string.
pub(crate) fn write(node: &Node) -> String {
    let joined = |parts: Vec<String>| parts.join(",");
    match &node.value {
        Value::Null => "null".into(),
        Value::Scalar(text, Scalar::Bool) => text.to_lowercase(),
        Value::Scalar(text, Scalar::Number) if serde_json::from_str::<&RawValue>(text).is_ok() => {
            text.clone()
        }
        Value::Scalar(text, _) => quoted(text),
        Value::List(items) => format!("[{}]", joined(items.iter().map(write).collect())),
        Value::Map(entries) => {
            let member = |entry: &Entry| format!("{}:{}", quoted(&entry.key), write(&entry.node));
            format!("{{{}}}", joined(entries.iter().map(member).collect()))
        }
    }
}
