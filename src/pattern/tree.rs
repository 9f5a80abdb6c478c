//! A JSON pattern that is known to be sound.

use std::fmt;

use super::Expression;
use super::decimal::Decimal;
use crate::document::json::quoted;

/// JSON in which a map whose keys start with `$` is a test.
#[derive(Debug, Clone)]
pub(crate) enum Pattern {
    Null,
    Bool(bool),
    Number(Decimal),
    Text(String),
    List(Vec<Pattern>),
    /// The members are sorted by key.
    Map(Vec<(String, Pattern)>),
    /// All must pass. Sorted by name, and never none.
    Tests(Vec<Test>),
}

#[derive(Debug, Clone)]
pub(crate) enum Test {
    Any,
    AnyOf(Vec<Pattern>),
    Optional(Pattern),
    Not(Pattern),
    Regex(Expression),
    Contains(Pattern),
    Min(Decimal),
    Max(Decimal),
    Length(Pattern),
    Some(Pattern),
    Each(Pattern),
}

/// One line of JSON that is the same however the pattern was written. Signatures hold its digest,
/// so it must never change.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(items) => write!(f, "[{}]", joined(items)),
            Self::Map(members) => {
                let member = |(key, pattern): &(String, Self)| {
                    let escape = if key.starts_with('$') { "$" } else { "" };
                    format!("{}: {pattern}", quoted(&format!("{escape}{key}")))
                };
                write!(f, "{{{}}}", joined(members.iter().map(member)))
            }
            Self::Tests(tests) => write!(f, "{{{}}}", joined(tests)),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, operand) = match self {
            Self::Any => ("any", "true".into()),
            Self::AnyOf(choices) => ("any_of", format!("[{}]", joined(choices))),
            Self::Optional(pattern) => ("optional", pattern.to_string()),
            Self::Not(pattern) => ("not", pattern.to_string()),
            Self::Regex(regex) => ("regex", quoted(regex.as_str())),
            Self::Contains(pattern) => ("contains", pattern.to_string()),
            Self::Min(number) => ("min", number.to_string()),
            Self::Max(number) => ("max", number.to_string()),
            Self::Length(pattern) => ("length", pattern.to_string()),
            Self::Some(pattern) => ("some", pattern.to_string()),
            Self::Each(pattern) => ("each", pattern.to_string()),
        };
        write!(f, "\"${name}\": {operand}")
    }
}

fn joined(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}
