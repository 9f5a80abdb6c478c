//! The fields of a reply that have types of their own, and how a file or a program writes them.

use serde::{Deserialize, Serialize};

use super::{Context, Texts};
use crate::document::{Node, Value};
use crate::error::Problems;
use crate::setting::{Schema, Section, Setting, schema, section};

/// A stage of retrieval: its name, and the document ids that it passed on.
pub(super) type Stage = (String, Vec<String>);

impl Texts for Stage {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(&mut self.0);
        self.1.each_text(visit);
    }
}

impl Setting for Vec<Stage> {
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
        stages.collect()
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

impl Usage {
    pub fn of_response(response: &Node) -> Option<Self> {
        Self::read(response.get("usage")?).ok()
    }

    /// The sum of those that are known. A target may claim any usage, so it saturates.
    pub fn sum(each: [Option<Self>; 2]) -> Option<Self> {
        each.into_iter().flatten().reduce(|a, b| Self {
            input_tokens: a.input_tokens.saturating_add(b.input_tokens),
            output_tokens: a.output_tokens.saturating_add(b.output_tokens),
        })
    }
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

/// Counts every token that is billed. Some providers leave cached input out of the first count, and
/// reasoning out of the second. Other keys are passed over.
impl Setting for Usage {
    fn read(node: &Node) -> Result<Self, Problems> {
        let UsageKeys { input_tokens: input, output_tokens: output } = UsageKeys::read_keys(node)?;
        let count = |node: &Node, key: &str| u64::read(node.get(key)?).ok();
        let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"]
            .iter()
            .filter_map(|key| count(node, key))
            .fold(0, u64::saturating_add);
        let details =
            ["completion_tokens_details", "output_tokens_details"].map(|key| node.get(key));
        let mut places = details.into_iter().flatten().chain([node]);
        let reasoning = places.find_map(|node| count(node, "reasoning_tokens")).unwrap_or(0);
        let rest_of_total = count(node, "total_tokens")
            .map(|total| total.saturating_sub(input).saturating_sub(output));
        let more_input = match rest_of_total {
            // A gateway that gives a total may have added the cached tokens to the input already.
            Some(rest) if cached <= input => cached.min(rest),
            _ => cached,
        };
        // Reasoning that exceeds the output cannot be a part of it.
        let reasoning_apart = if reasoning > output { reasoning } else { 0 };
        let more_output =
            rest_of_total.unwrap_or(0).saturating_sub(more_input).max(reasoning_apart);
        Ok(Self {
            input_tokens: input.saturating_add(more_input),
            output_tokens: output.saturating_add(more_output),
        })
    }

    fn schema() -> Schema {
        schema!({"type": "object", "properties": UsageKeys::schema()["properties"]})
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::yaml;
    use crate::error::Place;

    #[test]
    fn every_billed_token_is_counted_once() {
        for (more, counts) in [
            ("total_tokens: 110", (100, 10)),
            ("total_tokens: 1010", (100, 910)),
            ("total_tokens: 0", (100, 10)),
            ("total_tokens: null, cache_read_input_tokens: null", (100, 10)),
            ("total_tokens: 110, completion_tokens_details: {reasoning_tokens: 8}", (100, 10)),
            ("total_tokens: 1010, completion_tokens_details: {reasoning_tokens: 900}", (100, 910)),
            ("output_tokens_details: {reasoning_tokens: 900}", (100, 910)),
            ("total_tokens: 110, prompt_tokens_details: {cached_tokens: 80}", (100, 10)),
            ("cache_creation_input_tokens: 9000", (9100, 10)),
            ("cache_creation_input_tokens: 30, cache_read_input_tokens: 50", (180, 10)),
            ("cache_creation_input_tokens: 9000, total_tokens: 9110", (9100, 10)),
            ("cache_creation_input_tokens: 9000, total_tokens: 110", (9100, 10)),
            ("cache_read_input_tokens: 80, total_tokens: 110", (100, 10)),
            ("cache_read_input_tokens: 80, total_tokens: 195", (180, 15)),
        ] {
            let text = format!("{{prompt_tokens: 100, completion_tokens: 10, {more}}}");
            let usage = Usage::read(&yaml::parse(&text, &Place::file("usage")).unwrap()).unwrap();
            assert_eq!((usage.input_tokens, usage.output_tokens), counts, "{more}");
        }
    }
}
