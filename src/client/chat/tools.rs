//! Tools, and the results of calls to them, as each API takes them.

use serde_json::json;

use super::Api;
use crate::case::{Message, Speaker, ToolResult};
use crate::document::{Entry, Node, Value, json};

/// The names that OpenAI, Anthropic and MCP have for a function's parameters.
const SCHEMA_KEYS: [&str; 3] = ["parameters", "input_schema", "inputSchema"];

impl Api {
    /// Whether `tool` is one that the provider defines, such as a web search, which is sent as it is.
    pub fn defines(self, tool: &Node) -> bool {
        let is_own = |kind| kind == "function" || (kind == "custom" && self == Self::Anthropic);
        self != Self::Chat && tool.text_at("type").is_some_and(|kind| !is_own(kind))
    }

    /// The JSON of a tool that may be written for any of the APIs.
    pub fn tool(self, tool: &Node) -> String {
        let inner = tool.get("function").or(tool.get("custom"));
        let is_as_written = if self == Self::Chat {
            inner.is_some()
        } else {
            inner.is_none() && self.defines(tool)
        };
        if is_as_written {
            return json::write(tool);
        }
        let schema_key = SCHEMA_KEYS[usize::from(self == Self::Anthropic)];
        let mut entries = inner.unwrap_or(tool).entries().to_vec();
        entries.retain(|entry| entry.key != "type");
        let schemas = entries.iter_mut().filter(|it| SCHEMA_KEYS.contains(&&*it.key));
        schemas.for_each(|it| it.key = schema_key.into());
        let no_parameters = (schema_key, r#"{"type":"object","properties":{}}"#);
        let defaults: &[_] = match self {
            Self::Chat => &[],
            Self::Responses if tool.get("custom").is_some() => &[("type", r#""custom""#)],
            // Without `strict: false`, this API makes every optional parameter required.
            Self::Responses => &[("type", r#""function""#), no_parameters, ("strict", "false")],
            Self::Anthropic => &[no_parameters],
        };
        for (key, value) in defaults {
            if entries.iter().all(|entry| entry.key != *key) {
                entries.extend(json::parse(value, &tool.place).map(|node| Entry::new(*key, node)));
            }
        }
        let function = json::write(&Node { value: Value::Map(entries), place: tool.place.clone() });
        match self {
            Self::Chat => format!(r#"{{"type":"function","function":{function}}}"#),
            _ => function,
        }
    }

    /// The message that answers the call with this id. Only Anthropic has a mark for a failure.
    pub fn result(self, id: &str, result: &ToolResult) -> Message {
        let mut message = json!({"role": "tool", "tool_call_id": id, "content": result.text()});
        match self {
            _ if !result.is_error() => {}
            Self::Anthropic => message["is_error"] = true.into(),
            _ => message["content"] = format!("Error: {}", result.text()).into(),
        }
        Message::of_json(Speaker::Tool, message.to_string())
    }
}

/// The ids of the calls in `message` that the provider leaves to its caller.
pub(crate) fn calls_to_answer(message: &Message) -> Vec<String> {
    let Some(message) = json::node_of(&message.json) else { return Vec::new() };
    let list = |key| message.get(key).map_or(&[][..], Node::items);
    let blocks = list("content").iter().filter(|it| it.text_at("type") == Some("tool_use"));
    let ids = list("tool_calls").iter().chain(blocks).filter_map(|call| call.text_at("id"));
    let is_call = matches!(message.text_at("type"), Some("function_call" | "custom_tool_call"));
    ids.chain(message.text_at("call_id").filter(|_| is_call)).map(String::from).collect()
}
