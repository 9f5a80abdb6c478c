//! The fields that a suite adds to each request to a model.

use super::Api;
use crate::document::{Entry, Node, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, schema};

/// Fields of a request that people write beside `model`.
pub(super) const COMMON: &[&str] = &[
    "temperature",
    "top_p",
    "top_k",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "seed",
    "stop",
    "stop_sequences",
    "frequency_penalty",
    "presence_penalty",
    "reasoning",
    "reasoning_effort",
    "thinking",
    "response_format",
    "output_config",
    "tool_choice",
];

#[derive(Debug, Clone, Default)]
pub(crate) struct Params(Vec<Entry>);

impl Setting for Params {
    fn read(node: &Node) -> Result<Self, Problems> {
        if !matches!(node.value, Value::Map(_)) {
            return Err(node.mismatch("a map").help("write it like `{temperature: 0}`").into());
        }
        Ok(Self(node.entries().to_vec()))
    }

    fn schema() -> Schema {
        schema!({"type": "object"})
    }
}

impl Params {
    pub(super) fn check(&self, api: Api) -> Result<(), Problem> {
        for Entry { key, place, node } in &self.0 {
            let help = match (api, key.as_str(), json::write(node).as_str()) {
                (_, "model", _) => "move it up, beside `params`",
                (_, "messages", _)
                | (Api::Responses, "input", _)
                | (Api::Anthropic, "system", _) => {
                    "use `system`, `messages` and `prompt`, beside `params`"
                }
                (_, "stream", "true") | (Api::Responses, "background", "true") => {
                    "remove it: replies are read whole"
                }
                (Api::Responses, "previous_response_id" | "conversation", _) => {
                    "use `turns`: each request holds its whole conversation"
                }
                (_, "n", value) if value != "1" => "use `repeats` under `run`",
                _ => continue,
            };
            return Err(Problem::at(place, format!("`{key}` cannot be set in `params`")).help(help));
        }
        Ok(())
    }

    fn get(&self, name: &str) -> Option<&Node> {
        self.0.iter().find(|entry| entry.key == name).map(|entry| &entry.node)
    }

    pub(super) fn max_output_tokens(&self) -> Option<u64> {
        self.get("max_output_tokens")?.as_str()?.parse().ok()
    }

    /// Whether they choose the form of the reply.
    pub(super) fn set_format(&self, api: Api) -> bool {
        self.get(api.format_key()).is_some_and(|it| api == Api::Chat || it.get("format").is_some())
    }

    /// These and `added` as JSON members, each after a comma. A map that both have gets the keys of both.
    pub(super) fn members(&self, api: Api, added: &[(&str, String)]) -> String {
        let member = |name: &str, value: &str| format!(",{}:{value}", json::quoted(name));
        let own = self.0.iter().filter(|it| added.iter().all(|(name, _)| *name != it.key));
        let mut members: Vec<_> = own.map(|it| member(&it.key, &json::write(&it.node))).collect();
        let default = api.default_param().filter(|(name, _)| self.get(name).is_none());
        members.extend(default.map(|(name, value)| member(name, value)));
        members.sort();
        for (name, value) in added {
            let own = self.get(name).map_or(&[][..], Node::entries);
            let more: String =
                own.iter().map(|it| member(&it.key, &json::write(&it.node))).collect();
            let both = value.strip_suffix('}').map(|start| format!("{start}{more}}}"));
            members.push(member(name, both.as_ref().unwrap_or(value)));
        }
        members.concat()
    }
}
