//! The fields of a reply that have types of their own, and how a file or a program writes them.

use serde::{Deserialize, Serialize};

use super::{Context, Texts};
use crate::document::{Node, Value, json};
use crate::error::Problems;
use crate::setting::{Schema, Section, Setting, schema, section};

/// Text as typed. A list or a map stands for its JSON.
pub(crate) struct Output(String);

impl Setting for Output {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self(node.as_str().map_or_else(|| json::write(node), String::from)))
    }

    fn schema() -> Schema {
        schema!({})
    }
}

impl From<Output> for Option<String> {
    fn from(output: Output) -> Self {
        Some(output.0)
    }
}

/// A stage of retrieval: its name, and the document ids that it passed on.
pub(super) type Stage = (String, Vec<String>);

pub(crate) struct Stages(Vec<Stage>);

impl From<Stages> for Vec<Stage> {
    fn from(stages: Stages) -> Self {
        stages.0
    }
}

impl Texts for Stage {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(&mut self.0);
        self.1.each_text(visit);
    }
}

impl Setting for Stages {
    fn read(node: &Node) -> Result<Self, Problems> {
        let Value::Map(entries) = &node.value else {
            let help = "write it like `{candidates: [doc-1, doc-2]}`";
            return Err(node.mismatch("a map of stages").help(help).into());
        };
        let ranking = |node: &Node| -> Result<Vec<String>, Problems> {
            let hits = Vec::<Node>::read(node)?;
            hits.iter().map(|hit| String::read(hit.get("id").unwrap_or(hit))).collect()
        };
        let stages = entries.iter().map(|entry| Ok((entry.key.clone(), ranking(&entry.node)?)));
        stages.collect::<Result<_, _>>().map(Self)
    }

    fn schema() -> Schema {
        schema!({"type": "object", "additionalProperties": Vec::<Context>::schema()})
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Texts for Usage {
    fn each_text(&mut self, _: &mut dyn FnMut(&mut String)) {}
}

section! {
    struct UsageKeys {
        /// Tokens sent.
        input_tokens as "input_tokens" | "prompt_tokens": u64,
        /// Tokens generated.
        output_tokens as "output_tokens" | "completion_tokens": u64,
    }
}

/// Other keys are passed over, as APIs add totals and details.
impl Setting for Usage {
    fn read(node: &Node) -> Result<Self, Problems> {
        let UsageKeys { input_tokens, output_tokens } = UsageKeys::read_keys(node)?;
        Ok(Self { input_tokens, output_tokens })
    }

    fn schema() -> Schema {
        schema!({"type": "object", "properties": UsageKeys::schema()["properties"]})
    }
}
