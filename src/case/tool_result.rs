//! What a tool gave for a call, in each of the shapes that APIs give it.

use serde::{Deserialize, Serialize};

use super::Texts;
use crate::document::{Node, Value, json};
use crate::text::is_blank;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolResult {
    /// A text, or the JSON of any other value.
    Value(String),
    Error(String),
    /// No stub matched the call. To its caller this is an error like any other.
    NoStub,
}

impl ToolResult {
    /// The keys under which a call, a part or a message has it.
    pub(super) const KEYS: [&'static str; 3] = ["result", "output", "error"];

    /// What the caller is told. Cassettes hold requests that quote it, so it must never change.
    pub fn text(&self) -> &str {
        match self {
            Self::Value(text) | Self::Error(text) => text,
            Self::NoStub => "the tool has no result for these arguments",
        }
    }

    pub fn is_error(&self) -> bool {
        !matches!(self, Self::Value(_))
    }

    /// The key under which a stub and the JSON of a call have its text.
    pub fn key(&self) -> &'static str {
        if self.is_error() { "error" } else { "result" }
    }

    /// Reads it from a map that has it under `error`, or under one of `keys`.
    pub(super) fn in_map(map: &Node, keys: &[&str]) -> Option<Self> {
        let is_error = |it: &&Node| !is_empty(it) && it.as_str() != Some("false");
        if let Some(error) = map.get("error").filter(is_error) {
            return Some(Self::Error(text_of(error)));
        }
        let body = keys.iter().find_map(|key| map.get(key).filter(|it| it.value != Value::Null))?;
        // Vercel's AI SDK wraps the value, and names its type.
        let wrapped = body.text_at("type").zip(body.get("value"));
        let wrapped =
            wrapped.filter(|it| ["text", "json"].contains(&it.0.trim_start_matches("error-")));
        let has_failed = first_text(map, &["is_error", "isError"]) == Some("true")
            || map.text_at("status") == Some("error")
            || body.text_at("type").is_some_and(|kind| kind.ends_with("tool_result_error"))
            || wrapped.is_some_and(|(kind, _)| kind.starts_with("error-"));
        let text = text_of(wrapped.map_or(body, |(_, value)| value));
        Some(if has_failed { Self::Error(text) } else { Self::Value(text) })
    }
}

/// A text, the texts of a list of text blocks, or else the JSON.
fn text_of(body: &Node) -> String {
    let of_block = |block: &Node| match (block.text_at("type"), block.entries().len()) {
        (Some("text" | "input_text"), _) => block.text_at("text").map(String::from),
        (None, 1) => block.get("text").or(block.get("json")).map(text_of),
        _ => None,
    };
    let blocks: Option<Vec<String>> = body.items().iter().map(of_block).collect();
    let blocks = blocks.filter(|it| !it.is_empty()).map(|it| it.join("\n"));
    body.as_str().map(String::from).or(blocks).unwrap_or_else(|| {
        // Anthropic's web search gives each page as a long text that only Anthropic can read.
        let mut body = body.clone();
        for page in
            body.items_mut().iter_mut().filter(|it| it.text_at("type") == Some("web_search_result"))
        {
            page.get_mut("encrypted_content").map(Node::take);
        }
        json::write(&body)
    })
}

impl Texts for ToolResult {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        if let Self::Value(text) | Self::Error(text) = self {
            visit(text);
        }
    }
}

/// A result that stands apart from its call, in a message or a part of its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct LooseResult {
    pub id: Option<String>,
    pub name: Option<String>,
    pub result: ToolResult,
}

impl LooseResult {
    pub fn read(node: &Node) -> Self {
        const WRAPPERS: [&str; 3] = ["toolResult", "functionResponse", "function_response"];
        const IDS: [&str; 7] =
            ["tool_call_id", "tool_use_id", "call_id", "call", "toolCallId", "toolUseId", "id"];
        let node = WRAPPERS.iter().find_map(|key| node.get(key)).unwrap_or(node);
        let result = ToolResult::in_map(node, &["content", "output", "result", "response"]);
        Self {
            id: first_text(node, &IDS).map(Into::into),
            name: first_text(node, &["name", "toolName", "tool_name"]).map(Into::into),
            result: result.unwrap_or(ToolResult::Value(String::new())),
        }
    }
}

/// Whether there is nothing in `node` but nulls and blank texts, as SDKs write for an absent field.
pub(super) fn is_empty(node: &Node) -> bool {
    node.as_str().is_none_or(is_blank) && node.children().all(is_empty)
}

pub(super) fn first_text<'a>(map: &'a Node, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| map.get(key)?.as_str().filter(|text| !is_blank(text)))
}
