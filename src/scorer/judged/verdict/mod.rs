//! The forms of a judge's reply, and how each is read. An ambiguous reply is an error.

mod grade;
mod lists;
mod winner;

pub(super) use grade::{Grade, Scale};
pub(super) use lists::{Check, Checklist, Claims};
pub(super) use winner::TwoOutputs;

use serde::de::IgnoredAny;

use crate::document::{Node, json};
use crate::error::Place;
use crate::text::excerpt;

/// Whether a schema limits numbers and the lengths of lists. That keeps a small model on the scale,
/// but Claude refuses it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bounds {
    Stated,
    LeftOut,
}

pub(super) trait Form {
    type Verdict;

    /// The key that marks a JSON object as the verdict.
    const KEY: &str;
    const EXAMPLE: &str;

    /// A JSON Schema, as text to keep its key order: a model should give its reason first.
    fn schema(&self, bounds: Bounds) -> String;

    fn read_object(&self, object: &Node) -> Result<Self::Verdict, String>;

    /// Whether the words around the object may hold another verdict.
    fn is_disputed(&self, _verdict: &Self::Verdict, _before: &str, after: &str) -> bool {
        after.contains('{')
    }

    /// The one verdict in `reply`, which may stand in a code fence or a sentence.
    fn read(&self, reply: &str) -> Result<Self::Verdict, String> {
        only_verdict(self, reply)
            .map_err(|why| format!("the judge's reply {why}: `{}`", one_line(reply, 300)))
    }
}

/// The `Err` completes "the judge's reply …".
fn only_verdict<F: Form + ?Sized>(form: &F, reply: &str) -> Result<F::Verdict, String> {
    let found = objects(reply)?;
    let mut verdicts = found.iter().filter(|found| found.object.get(F::KEY).is_some());
    let Found { object, before, after } =
        verdicts.next_back().ok_or_else(|| format!("has no JSON object with `{}`", F::KEY))?;
    let verdict = form.read_object(object)?;
    let written = |object: &Node| object.get(F::KEY).map(json::write);
    let revises = |name: &str| ["final", "revised"].iter().any(|word| name.contains(word));
    if verdicts.any(|other| written(&other.object) != written(object))
        || object.entries().iter().any(|entry| revises(&entry.key.to_lowercase()))
        || form.is_disputed(&verdict, before, after)
    {
        return Err("may hold more than one verdict".into());
    }
    Ok(verdict)
}

struct Found<'a> {
    object: Node,
    before: &'a str,
    after: &'a str,
}

/// The outermost JSON objects in `text`.
fn objects(text: &str) -> Result<Vec<Found<'_>>, String> {
    // Each try may read to the end of the text, so their number is limited.
    const MOST_TRIES: usize = 64;
    let (mut found, mut from) = (Vec::new(), 0);
    for _ in 0..MOST_TRIES {
        let Some(start) = text[from..].find('{').map(|at| from + at) else { return Ok(found) };
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        from = start + 1;
        if let Some(Ok(IgnoredAny)) = values.next() {
            from = start + values.byte_offset();
            let object = json::parse(&text[start..from], &Place::file("reply"))
                .map_err(|_| "repeats a key, or is not sound JSON")?;
            found.push(Found { object, before: &text[..start], after: &text[from..] });
        }
    }
    Err("is not one JSON object".into())
}

pub(super) fn one_line(text: &str, most: usize) -> String {
    excerpt(&text.split_whitespace().take(most).collect::<Vec<_>>().join(" "), most)
}

fn reason(object: &Node) -> String {
    one_line(object.text_at("reason").unwrap_or_default(), 600)
}

/// The schema of an object, in the subset of JSON Schema that OpenAI's strict mode takes.
fn object_schema(properties: &[(&str, &str)]) -> String {
    let members: Vec<_> = properties.iter().map(|(key, of)| format!("\"{key}\":{of}")).collect();
    let keys: Vec<_> = properties.iter().map(|(key, _)| key).collect();
    format!(
        r#"{{"type":"object","properties":{{{}}},"required":{},"additionalProperties":false}}"#,
        members.join(","),
        serde_json::json!(keys),
    )
}

impl Bounds {
    /// `members` of a schema, or nothing.
    fn keep(self, members: String) -> String {
        if self == Self::Stated { members } else { String::new() }
    }
}

const TEXT: &str = r#"{"type":"string"}"#;
