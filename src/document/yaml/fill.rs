//! The second pass: each scalar's text as it was typed, and where it stands.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::lines::Lines;
use super::shape::Shape;
use crate::document::{Entry, Node, Scalar, Value, report_repeated_keys};
use crate::error::{Place, Problem, Problems};

pub(super) struct Reader<'a> {
    pub lines: Lines<'a>,
    pub problems: Problems,
    /// Where the last scalar starts, and the offset of its end.
    last: Place,
    end: usize,
    /// The last scalar's position came from `found`, and not from the guess of `search`.
    is_exact: bool,
    /// The offset of the end of the last key.
    key_end: usize,
    comments: Comments,
}

/// What may follow a value that has no quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comments {
    /// A comment like the `#4711` of `order #4711` is refused, as its author took it for text.
    Spaced,
    Any,
}

impl<'a> Reader<'a> {
    pub fn new(mut lines: Lines<'a>, comments: Comments) -> Self {
        let last = lines.place_at(0);
        let problems = Problems::default();
        Self { lines, problems, last, end: 0, is_exact: false, key_end: 0, comments }
    }

    /// Locates a scalar that is a slice of the source, as those without escapes or folding are.
    fn found(&mut self, text: &str) {
        let Some(offset) = self.lines.offset_of(text) else { return self.search(text) };
        let quotes =
            usize::from(!text.is_empty() || self.lines.source[offset..].starts_with(QUOTES))
                * usize::from(self.lines.source[..offset].ends_with(QUOTES));
        self.last = self.lines.place_at(offset - quotes);
        (self.end, self.is_exact) = (offset + text.len() + quotes, true);
        if quotes == 0 && !text.is_empty() {
            self.refuse_lost_text(text, self.end);
        }
    }

    /// Locates a scalar with escapes or several lines: it is the first thing after the last scalar.
    fn search(&mut self, text: &str) {
        let source = self.lines.source;
        let start = after_punctuation(source.get(self.end..).unwrap_or_default());
        self.last = self.lines.place_at(source.len() - start.len());
        (self.end, self.is_exact) = (source.len() - after_scalar(start, text).len(), false);
        if !text.is_empty() && !start.starts_with(['"', '\'', '|', '>', '*']) {
            self.refuse_lost_text(text, self.end);
        }
    }

    /// `end` is that of a `value` without quotes, or of the colon before an empty one.
    fn refuse_lost_text(&mut self, value: &str, end: usize) {
        let source = self.lines.source;
        let Some(rest) = source.get(end..).and_then(|it| it.strip_prefix([' ', '\t'])) else {
            return;
        };
        let comment = rest.trim_start_matches([' ', '\t']);
        let Some(said) = comment.strip_prefix('#') else { return };
        let is_like_an_id = said.starts_with(char::is_numeric) || said.starts_with("{{");
        let may_be_text = match is_number_or_switch(value) {
            true => is_like_an_id && self.is_under_a_key_of_text(),
            false => is_like_an_id || said.starts_with(char::is_alphabetic),
        };
        if may_be_text && self.comments == Comments::Spaced {
            let word: String =
                comment.chars().take_while(|it| !it.is_whitespace()).take(40).collect();
            let place = self.lines.place_at(source.len() - comment.len());
            let message = format!("YAML takes `{word}` for the start of a comment, and drops it");
            let help =
                "put the whole text in quotes; or, if this is a comment, put a space after `#`";
            self.problems.push(Problem::at(&place, message).help(help));
        }
    }

    /// Whether the last key, with or without `not_`, takes even a number for text.
    fn is_under_a_key_of_text(&self) -> bool {
        const KEYS: &str = "contains contains_all contains_any ends_with equals expected input output regex starts_with value";
        let head = self.lines.source.get(..self.key_end).unwrap_or_default();
        KEYS.split(' ').any(|key| head.trim_end_matches(QUOTES).ends_with(key))
    }

    fn colon_follows(&self) -> bool {
        let rest = self.lines.source.get(self.end..).filter(|_| self.is_exact);
        rest.is_none_or(|rest| !rest.trim_start().starts_with([',', '}']))
    }
}

const QUOTES: [char; 2] = ['"', '\''];

fn is_number_or_switch(value: &str) -> bool {
    const SWITCHES: [&str; 6] = ["true", "false", "yes", "no", "on", "off"];
    value.parse().is_ok_and(f64::is_finite)
        || SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch))
}

fn after_line(text: &str) -> &str {
    text.split_once('\n').map_or("", |(_, rest)| rest)
}

fn after_punctuation(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\n', ':', ',', '[', ']', '{', '}']);
        text = match text.as_bytes() {
            [b'#', ..] => after_line(text),
            [b'-' | b'?', b' ' | b'\n', ..] => &text[1..],
            [b'&' | b'!', ..] => text.trim_start_matches(|it: char| !it.is_whitespace()),
            _ => return text,
        };
    }
}

/// What follows the scalar that `source` starts with, and whose value is `text`.
fn after_scalar<'s>(source: &'s str, text: &str) -> &'s str {
    let mut rest = match source.as_bytes().first() {
        Some(b'*') => {
            return source.trim_start_matches(|it: char| !it.is_whitespace() && it != ',');
        }
        Some(&quote @ (b'"' | b'\'')) => {
            // In the source, an inner `"` is escaped and occurs once; an inner `'` is doubled.
            let inner = text.matches(char::from(quote)).count() * if quote == b'"' { 1 } else { 2 };
            return source.splitn(inner + 3, char::from(quote)).nth(inner + 2).unwrap_or(source);
        }
        Some(b'|' | b'>') => after_line(source),
        _ => source,
    };
    // Folding and indentation change nothing but white space.
    for word in text.split_ascii_whitespace() {
        let Some(after) = rest.trim_ascii_start().strip_prefix(word) else { break };
        rest = after;
    }
    rest
}

pub(super) struct Fill<'r, 'a> {
    pub shape: &'r Shape,
    pub reader: &'r mut Reader<'a>,
}

impl Fill<'_, '_> {
    fn scalar(self, text: &str) -> Node {
        let value = match self.shape {
            Shape::Scalar(kind) => Value::Scalar(text.into(), *kind),
            _ => Value::Null,
        };
        Node { value, place: self.reader.last.clone() }
    }
}

impl<'de> DeserializeSeed<'de> for Fill<'_, '_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Node, D::Error> {
        match self.shape {
            Shape::Null | Shape::Scalar(_) => from.deserialize_str(self),
            Shape::List(_) => from.deserialize_seq(self),
            Shape::Map(_) => from.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Fill<'_, '_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value that the first pass saw")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Node, E> {
        self.reader.found(text);
        Ok(self.scalar(text))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        self.reader.search(text);
        Ok(self.scalar(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items: Vec<Node> = Vec::new();
        if let Shape::List(shapes) = self.shape {
            items.reserve_exact(shapes.len());
            for shape in shapes {
                items.extend(list.next_element_seed(Fill { shape, reader: self.reader })?);
            }
        }
        let place = items.first().map_or(&self.reader.last, |item| &item.place).clone();
        Ok(Node::list(items, place))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        if let Shape::Map(shapes) = self.shape {
            entries.reserve_exact(shapes.len());
            for shape in shapes {
                let key = Fill { shape: &Shape::Scalar(Scalar::Text), reader: self.reader };
                let Some(Node { value: Value::Scalar(key, _), place }) = map.next_key_seed(key)?
                else {
                    break;
                };
                self.reader.key_end = self.reader.end;
                let is_bare = matches!(shape, Shape::Null) && !self.reader.colon_follows();
                let after_key = self.reader.lines.source.get(self.reader.end..);
                if matches!(shape, Shape::Null) && after_key.is_some_and(|it| it.starts_with(':')) {
                    self.reader.refuse_lost_text("", self.reader.end + 1);
                }
                let node = map.next_value_seed(Fill { shape, reader: self.reader })?;
                if is_bare {
                    // `{expected: Paris, France}` is valid YAML, with the key `France`.
                    let problem =
                        Problem::at(&place, format!("`{key}` is read as a key with no value"));
                    let help = "put the text in quotes: between braces, a comma ends it";
                    self.reader.problems.push(problem.help(help));
                }
                entries.push(Entry { key, place, node });
            }
        }
        report_repeated_keys(&entries, &mut self.reader.problems);
        let place = entries.first().map_or(&self.reader.last, |entry| &entry.place).clone();
        self.reader.problems.keep(merge(&mut entries));
        Ok(Node { value: Value::Map(entries), place })
    }
}

/// Resolves `<<`: a map's own keys win, then those of the earlier of several merged maps.
fn merge(entries: &mut Vec<Entry>) -> Result<(), Problem> {
    let Some(at) = entries.iter().position(|entry| entry.key == "<<") else { return Ok(()) };
    let maps = entries.remove(at).node.into_items();
    let mut keys: HashSet<String> = entries.iter().map(|entry| entry.key.clone()).collect();
    let mut added = Vec::new();
    for map in maps {
        let Value::Map(more) = map.value else {
            return Err(map.mismatch("a map to merge").help("write it like `<<: *defaults`"));
        };
        added.extend(more.into_iter().filter(|entry| keys.insert(entry.key.clone())));
    }
    entries.splice(at..at, added);
    Ok(())
}
