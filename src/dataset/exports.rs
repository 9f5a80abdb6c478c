//! The ways in which other tools write a field.

use super::fields::{CONTEXT_IDS, Field, squash};
use super::{agents, cell, promptfoo};
use crate::document::{Entry, Node, Value};
use crate::error::Problem;

/// Another tool's layout for a field, recognised by the column's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Export {
    /// SQuAD's `[{text, answer_start}]`, or Hugging Face's `{text: […], answer_start: […]}`.
    Answers,
    /// promptfoo's `__expected`, which holds an assertion.
    Assertion,
    /// DeepEval's `retrieval_context`, whose passages are joined with `|`.
    Joined,
    /// The calls that DeepEval saw.
    CallsMade,
    /// The calls that DeepEval or ADK's first format expects.
    CallsExpected,
    /// ADK's `intermediate_data`.
    Steps,
    /// A message of ADK's.
    Parts,
}

impl Export {
    /// `key` is the innermost that the suite names in the column, or else the column's own name.
    pub fn of(field: &Field, column: &str, key: &str) -> Option<Self> {
        match (field.name, squash(column).as_str(), squash(key).as_str()) {
            ("tool_calls", _, "toolscalled") => Some(Self::CallsMade),
            ("expected_calls", _, "expectedtools" | "expectedtooluse") => Some(Self::CallsExpected),
            ("expected_calls", _, "intermediatedata") => Some(Self::Steps),
            ("input" | "expected", _, "usercontent" | "finalresponse") => Some(Self::Parts),
            ("expected", ..) if promptfoo::is_of_assertions(column) => Some(Self::Assertion),
            ("expected", "answer" | "answers", _) => Some(Self::Answers),
            ("contexts", "retrievalcontext", _) => Some(Self::Joined),
            _ => None,
        }
    }

    pub fn read(self, node: Node) -> Result<Node, Problem> {
        Ok(match (self, node.as_str()) {
            (Self::Answers, Some(text)) if text.starts_with('{') => {
                cell::structure(&node).and_then(|map| answer_texts(&map)).unwrap_or(node)
            }
            (Self::Answers, None) => answer_texts(&node).unwrap_or(node),
            (Self::Assertion, Some(_)) => promptfoo::answer_in(&node)?,
            (Self::Joined, Some(text)) if !text.is_empty() => {
                cell::split(text, &['|'], &node.place)
            }
            (Self::CallsMade | Self::CallsExpected, _) => {
                agents::calls(node, self == Self::CallsExpected)
            }
            (Self::Steps, None) => agents::steps(&node)?,
            (Self::Parts, _) => agents::parts(node)?,
            _ => node,
        })
    }
}

fn answer_texts(answers: &Node) -> Option<Node> {
    let text = |span: &Node| {
        let is_of_span =
            |entry: &Entry| ["text", "answer_start", "answer_end"].contains(&&*entry.key);
        span.get("text").filter(|_| span.entries().iter().all(is_of_span)).cloned()
    };
    match &answers.value {
        Value::List(spans) => {
            Some(Node::list(spans.iter().map(text).collect::<Option<_>>()?, answers.place.clone()))
        }
        _ => text(answers),
    }
}

/// Merges part fields, like `negated.input`, into the field that they belong to.
pub(super) fn join_parts(fields: &mut Vec<Entry>) -> Result<(), Problem> {
    if let Some(at) = fields.iter().position(|field| field.key == CONTEXT_IDS.name) {
        let ids = fields.remove(at).node;
        let texts = fields.extract_if(.., |field| field.key == "contexts").next();
        fields.push(Entry::new("contexts", with_ids(ids, texts.map(|texts| texts.node))?));
    }
    let mut half: Vec<Entry> = fields.extract_if(.., |it| it.key.starts_with("negated.")).collect();
    if let Some(filled) = half.iter().find(|part| !part.node.is_unfilled()) {
        let place = filled.place.clone();
        if fields.iter().any(|field| field.key == "negated") {
            return Err(Problem::at(&place, "the negated half is given twice")
                .help("keep the column `negated`, or the columns for its parts"));
        }
        half.iter_mut().for_each(|part| part.key = part.key.replace("negated.", ""));
        fields.push(Entry::new("negated", Node { value: Value::Map(half), place }));
    }
    Ok(())
}

/// Ragas keeps the ids of contexts apart from their texts.
fn with_ids(ids: Node, texts: Option<Node>) -> Result<Node, Problem> {
    let place = ids.place.clone();
    let (ids, texts) = (ids.into_items(), texts.map_or_else(Vec::new, Node::into_items));
    if ids.is_empty() {
        return Ok(Node::list(texts, place));
    } else if !texts.is_empty() && texts.len() != ids.len() {
        let message = format!("there are {} context ids for {} contexts", ids.len(), texts.len());
        let help = "give each context one id, in the same order";
        return Err(Problem::at(&place, message).help(help));
    }
    let mut texts = texts.into_iter();
    let context = |id| {
        let text = texts.next().map(|text| ("text", text));
        Node::map([("id", id)].into_iter().chain(text), place.clone())
    };
    Ok(Node::list(ids.into_iter().map(context).collect(), place))
}
