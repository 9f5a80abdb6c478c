//! What a built-in retriever searches for.

use std::borrow::Cow;

use crate::case::{Case, Input};
use crate::error::Problem;

/// A qrels file alone gives each case its id as its input, and a search for that finds nothing.
pub(super) fn require_queries(cases: &[Case]) -> Result<(), Problem> {
    let is_bare = |case: &Case| {
        case.id == case.input.text() && case.id.contains(|c: char| c.is_ascii_digit())
    };
    match cases.first() {
        Some(first) if cases.iter().all(is_bare) => {
            Err(Problem::at(&first.place, "the cases have ids, but no text to search for")
                .help("beside the `path` of a qrels file, name the file of its `queries`"))
        }
        _ => Ok(()),
    }
}

/// What to search for: a text input, the user's last message, or the values of a map without its keys and JSON escapes.
pub(super) fn query(input: &Input) -> Cow<'_, str> {
    fn gather(value: &serde_json::Value, words: &mut Vec<String>) {
        use serde_json::Value::{Array, Bool, Null, Number, Object, String};
        match value {
            String(text) => words.push(text.clone()),
            Number(number) => words.push(number.to_string()),
            Array(items) => items.iter().for_each(|item| gather(item, words)),
            Object(fields) => fields.values().for_each(|field| gather(field, words)),
            Null | Bool(_) => {}
        }
    }
    let text = match input {
        Input::Text(text) => return text.text(),
        Input::Messages(conversation) => return conversation.question().into(),
        Input::Map(_) => input.text(),
    };
    let Ok(fields) = serde_json::from_str(&text) else { return text };
    let mut words = Vec::new();
    gather(&fields, &mut words);
    words.join(" ").into()
}
