//! Spoils the values of JSON in place, so that it stays valid and keeps its keys and layout.

use std::ops::Range;

use regex::regex;
use serde::de::IgnoredAny;

use super::prose::edited;
use crate::document::fence::json_in;

pub(super) enum Value<'a> {
    Text(String),
    /// The number is as it was typed.
    Number(&'a str),
    Bool(bool),
}

/// A value, with the last key before it.
pub(super) struct Leaf<'a> {
    pub key: &'a str,
    pub value: Value<'a>,
    range: Range<usize>,
}

/// A text that is a JSON list or map, or has one as its only block of code.
pub(super) struct Json<'a> {
    text: &'a str,
    body: Range<usize>,
    /// The values in order, apart from `null`.
    pub leaves: Vec<Leaf<'a>>,
}

impl<'a> Json<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let body = Some(json_in(text)).filter(|body| body.starts_with(['{', '[']))?;
        serde_json::from_str::<IgnoredAny>(body).ok()?;
        let start = text.rfind(body)?;
        let (mut leaves, mut key) = (Vec::new(), "");
        for token in tokens(body) {
            let value = match token.as_str() {
                "{" | "}" | "[" | "]" => continue,
                name if body[token.end()..].trim_start().starts_with(':') => {
                    key = name;
                    continue;
                }
                word @ ("true" | "false") => Value::Bool(word == "true"),
                text if text.starts_with('"') => Value::Text(serde_json::from_str(text).ok()?),
                number => Value::Number(number),
            };
            leaves.push(Leaf { key, value, range: start + token.start()..start + token.end() });
        }
        Some(Self { text, body: start..start + body.len(), leaves })
    }

    /// The text with the JSON that `spoil` gives in place of each value for which it gives any.
    pub fn with(&self, mut spoil: impl FnMut(&Leaf<'a>) -> Option<String>) -> String {
        edited(self.text, self.leaves.iter().filter_map(|it| Some((it.range.clone(), spoil(it)?))))
    }

    /// The first third of the values, in lists and maps that are closed again.
    pub fn first_third(&self) -> Option<String> {
        let end = self.leaves[..self.leaves.len() / 3].last()?.range.end;
        let mut closers = Vec::new();
        for token in tokens(&self.text[self.body.start..end]) {
            match token.as_str() {
                "{" => closers.push('}'),
                "[" => closers.push(']'),
                "}" | "]" => _ = closers.pop(),
                _ => {}
            }
        }
        Some(edited(self.text, [(end..self.body.end, closers.iter().rev().collect())]))
    }

    /// The same JSON with a space inside its outer brackets.
    pub fn respaced(&self) -> String {
        let gaps = [self.body.start + 1, self.body.end - 1];
        edited(self.text, gaps.map(|at| (at..at, " ".into())))
    }
}

fn tokens(json: &str) -> impl Iterator<Item = regex::Match<'_>> {
    regex!(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*|true|false|[\[\]{}]"#).find_iter(json)
}
