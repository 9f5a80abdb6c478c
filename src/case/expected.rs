//! What a case expects: answers, and relevant documents.

use super::{Digest, KeyOrder};
use crate::document::{Node, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::{OneOrMany, Schema, Setting, schema};

/// The acceptable answers. Never none: an unanswerable case has the one answer `""`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Expected {
    answers: Box<[String]>,
    /// The suite gave a map, or a list that holds one, and the one answer is its JSON.
    pub is_structured: bool,
}

impl Expected {
    pub fn new(mut answers: Vec<String>) -> Self {
        if answers.is_empty() {
            answers.push(String::new());
        }
        Self { answers: answers.into(), is_structured: false }
    }

    pub fn answers(&self) -> &[String] {
        &self.answers
    }

    pub fn into_answers(self) -> Box<[String]> {
        self.answers
    }

    /// The only right output is an empty one.
    pub fn is_unanswerable(&self) -> bool {
        self.answers.iter().all(|answer| answer.trim().is_empty())
    }

    pub fn feed(&self, digest: &mut Digest, order: KeyOrder) {
        let order = if self.is_structured { order } else { KeyOrder::AsTyped };
        let mut answers: Vec<&String> = self.answers.iter().collect();
        answers.sort();
        answers.dedup();
        for answer in answers {
            digest.add("expected").add_nested(answer, order);
        }
    }
}

impl Setting for Expected {
    fn read(node: &Node) -> Result<Self, Problems> {
        let nests = |node: &Node| matches!(node.value, Value::Map(_) | Value::List(_));
        match &node.value {
            Value::Null => Err(Problem::at(&node.place, "`expected` has no value")
                .help("give the answer (in quotes, if it is `null`), or write \"\" or [] if the case is meant to be unanswerable")
                .into()),
            Value::Scalar(text, _) => Ok(Self::new(vec![text.clone()])),
            Value::List(items) if !items.iter().any(nests) => Vec::read(node).map(Self::new),
            _ => Ok(Self { answers: Box::new([json::write(node)]), is_structured: true }),
        }
    }

    fn schema() -> Schema {
        schema!({"type": ["string", "number", "boolean", "array", "object"]})
    }
}

/// The grade of each judged document, sorted by id. A plain list of ids gives each the grade 1.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Relevant(Box<[(String, i32)]>);

impl Relevant {
    pub fn new(mut grades: Vec<(String, i32)>) -> Self {
        grades.sort();
        grades.dedup_by(|a, b| a.0 == b.0);
        Self(grades.into())
    }

    pub fn grades(&self) -> &[(String, i32)] {
        &self.0
    }

    pub fn feed(&self, digest: &mut Digest) {
        for (id, grade) in &self.0 {
            digest.add("relevant").add(id).add(&grade.to_string());
        }
    }
}

impl Setting for Relevant {
    fn read(node: &Node) -> Result<Self, Problems> {
        let Value::Map(entries) = &node.value else {
            let OneOrMany(ids) = OneOrMany::<String>::read(node)?;
            return Ok(Self::new(ids.into_iter().map(|id| (id, 1)).collect()));
        };
        let mut problems = Problems::default();
        let mut grades = Vec::new();
        for entry in entries {
            // pandas writes whole numbers as `1.0`.
            let grade = entry.node.as_str().map(|text| text.trim().trim_end_matches(".0"));
            let wrong = || {
                entry.node.mismatch("a whole number as the grade").help("write it like `doc-7: 2`")
            };
            let grade = problems.keep(grade.and_then(|text| text.parse().ok()).ok_or_else(wrong));
            grades.extend(grade.map(|grade| (entry.key.clone(), grade)));
        }
        problems.or(Self::new(grades))
    }

    fn schema() -> Schema {
        schema!({"anyOf": [OneOrMany::<String>::schema(), {"type": "object", "additionalProperties": {"type": "integer"}}]})
    }
}
