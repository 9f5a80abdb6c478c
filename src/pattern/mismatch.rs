//! Where a value first differs from a pattern.

use std::fmt;

use super::Pattern;
use crate::document::{Node, json};
use crate::text::excerpt;

/// It borrows all that it says, so a caller that tries many pairs pays only for those that it shows.
pub(crate) struct Mismatch<'a> {
    /// The innermost step first.
    path: Vec<Step<'a>>,
    /// This is `None` for a key that the pattern does not allow.
    expected: Option<&'a Pattern>,
    /// This is `None` for a key that is absent.
    found: Option<&'a Node>,
}

pub(super) enum Step<'a> {
    Key(&'a str),
    Item(usize),
}

impl<'a> Mismatch<'a> {
    pub(super) fn new(expected: Option<&'a Pattern>, found: Option<&'a Node>) -> Self {
        Self { path: Vec::new(), expected, found }
    }

    /// The key of the outermost map under which it lies.
    pub fn key(&self) -> Option<&'a str> {
        if let Step::Key(key) = self.path.last()? { Some(key) } else { None }
    }

    /// The same mismatch, as seen from one level further out.
    pub(super) fn under(mut self, step: Step<'a>) -> Self {
        self.path.push(step);
        self
    }
}

/// Writes it like `at /id: expected 4711, found "4711"`.
impl fmt::Display for Mismatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 80;
        let shown = |json: Option<String>| {
            json.map_or_else(|| "no such key".into(), |json| excerpt(&json, LONGEST))
        };
        if !self.path.is_empty() {
            let step = |step: &Step<'_>| match step {
                Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
                Step::Item(index) => format!("/{index}"),
            };
            let pointer: String = self.path.iter().rev().map(step).collect();
            write!(f, "at {}: ", excerpt(&pointer, LONGEST))?;
        }
        let (expected, found) =
            (self.expected.map(Pattern::to_string), self.found.map(json::write));
        write!(f, "expected {}, found {}", shown(expected), shown(found))
    }
}
