//! The ways in which other tools write a field.

use super::cell;
use super::fields::{CONTEXT_IDS, Field, squash};
use crate::document::{Entry, Node, Value};
use crate::error::Problem;

/// Another tool's layout for a field, recognised by the column's name.
#[derive(Debug, Clone, Copy)]
pub(super) enum Export {
    /// SQuAD's `[{text, answer_start}]`, or Hugging Face's `{text: […], answer_start: […]}`.
    Answers,
    /// promptfoo's `__expected`, which holds an assertion.
    Assertion,
    /// DeepEval's `retrieval_context`, whose passages are joined with `|`.
    Joined,
}

impl Export {
    pub fn of(field: &Field, column: &str) -> Option<Self> {
        match (field.name, squash(column).as_str()) {
            ("expected", _) if column.trim_start().starts_with("__expected") => {
                Some(Self::Assertion)
            }
            ("expected", "answer" | "answers") => Some(Self::Answers),
            ("contexts", "retrievalcontext") => Some(Self::Joined),
            _ => None,
        }
    }

    pub fn read(self, node: Node) -> Result<Node, Problem> {
        Ok(match (self, node.as_str()) {
            (Self::Answers, Some(text)) if text.starts_with('{') => {
                cell::structure(&node).and_then(|map| answer_texts(&map)).unwrap_or(node)
            }
            (Self::Answers, None) => answer_texts(&node).unwrap_or(node),
            (Self::Assertion, Some(text)) => assertion(text, &node)?,
            (Self::Joined, Some(text)) if !text.is_empty() => {
                cell::split(text, &['|'], &node.place)
            }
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

/// The first words of promptfoo's other assertions, which state no answer.
const OTHER_ASSERTIONS: &str = "answer- bleu classifier contains- context- cost eval factuality \
    file finish- fn g-eval gleu grade icontains- is- javascript latency levenshtein llm- meteor \
    model- moderation not- perplexity python regex rouge- ruby select- starts- tool- trace- \
    webhook word-";

fn assertion(text: &str, node: &Node) -> Result<Node, Problem> {
    let (head, value) = text.split_once(':').unwrap_or((text, ""));
    let kind = head.split('(').next().unwrap_or(head);
    let is_other = |word: &str| match word.ends_with('-') {
        true => kind.starts_with(word) && !kind.contains(' '),
        false => kind == word && text.contains(':'),
    };
    match kind {
        "equals" | "contains" | "icontains" | "similar" if !value.trim().is_empty() => {
            Ok(Node::text(value.trim(), node.place.clone()))
        }
        "contains-any" | "icontains-any" if !value.trim().is_empty() => {
            Ok(cell::split(value, &[','], &node.place))
        }
        _ if OTHER_ASSERTIONS.split(' ').any(is_other) => {
            let message = format!("promptfoo's `{kind}` is a check, not an expected answer");
            let help = "give the answer here and the check under `metrics`; if this is the answer, put `equals:` before it";
            Err(Problem::at(&node.place, message).help(help))
        }
        _ => Ok(node.clone()),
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
    if let Some(filled) = half.iter().find(|part| !cell::is_empty(&part.node)) {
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
    let items = |node: Node| match node.value {
        Value::List(items) => items,
        _ => vec![node],
    };
    let (ids, texts) = (items(ids), texts.map_or_else(Vec::new, items));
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
