//! A row under `calibration`: a reply, and what a person made of it.

use std::sync::Arc;

use super::trials::trial_case;
use crate::case::{Case, Context, Digest, Expected, Input, Reply, ToolCalls};
use crate::document::{Entry, Node, Value, json};
use crate::error::{Problem, Problems};
use crate::metric::ASSERTIONS;
use crate::order::Order;
use crate::setting::{
    Key, Nullable, OneOrMany, Schema, Section, Setting, check_keys, map_schema, schema, section,
};

/// One label. A row that has several gives one of these for each.
#[derive(Clone)]
pub(crate) struct Labelled {
    pub case: Case,
    pub reply: Reply,
    pub subject: Subject,
    pub label: Label,
}

/// What a label is about.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    EveryMetric,
    Metric(String),
    /// The sentence of an assertion.
    Rubric(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Label {
    Answer(bool),
    Grade(f64),
    /// The person passed over it, and is not to be asked again.
    Skip,
}

impl Label {
    /// Yes is 1 and no is 0.
    pub fn value(self) -> Option<f64> {
        match self {
            Self::Answer(is_yes) => Some(is_yes.into()),
            Self::Grade(grade) => Some(grade),
            Self::Skip => None,
        }
    }

    fn read(node: &Node) -> Result<Self, Problem> {
        match node.as_str().unwrap_or_default().trim().to_lowercase().as_str() {
            "yes" | "y" | "true" => Ok(Self::Answer(true)),
            "no" | "n" | "false" => Ok(Self::Answer(false)),
            "skip" => Ok(Self::Skip),
            _ => f64::read(node).map(Self::Grade).map_err(|_| {
                node.mismatch("`yes`, `no` or a number as the label")
                    .help("write one of those, or leave the label empty")
            }),
        }
    }
}

impl Labelled {
    /// A digest of all that a judge may be shown. It includes the sentence, or else the name of the `metric`.
    pub fn digest(&self, metric: &str) -> u64 {
        let Self { case, reply, subject, .. } = self;
        let mut digest = Digest::default();
        digest.add(if let Subject::Rubric(sentence) = subject { sentence } else { metric });
        digest.add_number(case.fingerprint()).add(&reply.shown().unwrap_or_default());
        digest.add(&reply.history.as_ref().map(|it| it.text()).unwrap_or_default());
        let results = reply.tool_calls.iter().filter_map(|call| Some(call.result.as_ref()?.text()));
        let passages = reply.contexts.iter().filter_map(Context::text);
        passages.chain(results).chain(case.other_output()).for_each(|text| _ = digest.add(text));
        digest.finish()
    }
}

section! {
    struct Texts {
        /// The output that was judged.
        output: String,
        /// For a `preference`, the output that `output` is compared with.
        other: Option<Nullable<String>>,
        /// The sentence of the assertion that the label is for.
        rubric: Option<Nullable<String>>,
        /// One answer, or a list of acceptable ones, for metrics that compare answers.
        expected: Option<Nullable<Expected>>,
        /// The question, for metrics that read it.
        input: Option<Nullable<Input>>,
        /// What was retrieved, for metrics that read it.
        contexts: OneOrMany<Context> = OneOrMany(Vec::new()),
        /// The tools that were called, each with its `result` if it had one.
        tool_calls: Option<ToolCalls>,
        /// What was said before the input, for a turn of a conversation.
        earlier_turns: Option<String>,
    }
}

section! {
    struct LabelKey {
        /// The person's verdict: yes or no, or a number where higher is better. A map gives one for each metric.
        label: Labels,
    }
}

/// The labels that are filled in, each after its metric's name. The name is empty for a plain label.
struct Labels(Vec<(String, Label)>);

impl Setting for Labels {
    fn read(node: &Node) -> Result<Self, Problems> {
        let plain = [Entry::new("", node.clone())];
        let entries = if matches!(node.value, Value::Map(_)) { node.entries() } else { &plain };
        let filled = entries.iter().filter(|entry| !entry.node.is_unfilled());
        let labels = filled.map(|entry| Ok((entry.key.clone(), Label::read(&entry.node)?)));
        Ok(Self(labels.collect::<Result<_, Problem>>()?))
    }

    fn schema() -> Schema {
        let label = schema!({"type": ["string", "number", "boolean", "null"]});
        schema!({"anyOf": [label, {"type": "object", "additionalProperties": label}]})
    }
}

/// It has no labels until someone fills one in.
pub(crate) struct LabelledRow(pub Vec<Labelled>);

impl LabelledRow {
    const KEYS: &[&[Key]] = &[Texts::KEYS, LabelKey::KEYS];

    /// Reads a row of a file, where an export has the texts in its columns `exact.1`, `exact.2` and so on.
    pub fn of_file(row: &Node) -> Result<Self, Problems> {
        let mut parts = Vec::from_iter(row.get("exact").into_iter().flat_map(Node::entries));
        parts.order_by_key(|part| part.key.parse::<usize>().ok());
        let parts = parts.iter().filter_map(|part| part.node.as_str());
        let exact: String = parts.map(|part| part.trim().trim_matches(EXACT_ENDS)).collect();
        if exact.is_empty() {
            return Self::with_texts(row, row);
        }
        let mut texts = json::parse(&exact, &row.place).map_err(|_| {
            Problem::at(&row.place, "the `exact` cells of this row are damaged")
                .help("copy them from a new export, or remove the row")
        })?;
        texts.move_to(&row.place);
        Self::with_texts(row, &texts)
    }

    fn with_texts(row: &Node, texts: &Node) -> Result<Self, Problems> {
        let Labels(labels) = LabelKey::read_keys(row)?.label;
        let Texts { output, other, rubric, expected, input, contexts, tool_calls, earlier_turns } =
            Texts::read_keys(texts)?;
        let mut case =
            trial_case(input.and_then(|it| it.0), expected.and_then(|it| it.0), &row.place);
        if let Some(Nullable(Some(other))) = other {
            Arc::make_mut(case.details.get_or_insert_default()).other_output = Some(other.into());
        }
        let calls = tool_calls.map_or(Ok(Vec::new()), |calls| calls.0);
        let reply = Reply {
            tool_calls: calls.map_err(|why| Problem::at(&row.place, why))?.into(),
            history: earlier_turns.map(|text| text.as_str().into()),
            ..Reply::new(output).with_contexts(contexts.0)
        };
        let rubric = rubric.and_then(|it| it.0);
        let labelled = |(metric, label): (String, Label)| {
            let subject = match (metric.as_str(), &rubric) {
                ("" | ASSERTIONS, Some(sentence)) => Subject::Rubric(sentence.trim().into()),
                ("", None) => Subject::EveryMetric,
                _ => Subject::Metric(metric),
            };
            Labelled { case: case.clone(), reply: reply.clone(), subject, label }
        };
        Ok(Self(labels.into_iter().map(labelled).collect()))
    }
}

/// This stands at both ends of an `exact` cell, so that a spreadsheet neither trims nor interprets it.
pub(crate) const EXACT_ENDS: char = '~';

impl Setting for LabelledRow {
    fn read(node: &Node) -> Result<Self, Problems> {
        check_keys(node, Self::KEYS)?;
        Self::with_texts(node, node)
    }

    fn schema() -> Schema {
        map_schema(Self::KEYS)
    }
}
