//! The parts and keys that APIs and libraries give a message, and the error for any other.

use super::tool_call::Written;
use crate::document::{Entry, Node, Scalar, Value};
use crate::error::Problem;
use crate::text::{excerpt, is_blank};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PartKind {
    Text,
    Refusal,
    Call,
    /// A call to a tool that OpenAI runs itself, which its type names.
    ProvidersCall,
    ToolResult,
    Reasoning,
    /// An image, a file or a mark.
    Other,
}

impl PartKind {
    /// `name` is a part's `type` or, in the APIs that have none, its key.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "text" | "output_text" | "input_text" => Self::Text,
            "refusal" => Self::Refusal,
            "function" | "custom" | "function_call" | "custom_tool_call" | "mcp_call"
            | "tool_call" | "invalid_tool_call" | "server_tool_call" | "toolcall" | "tool-call"
            | "toolUse" | "functionCall" => Self::Call,
            _ if name.ends_with("tool_use") => Self::Call,
            "web_search_call"
            | "file_search_call"
            | "code_interpreter_call"
            | "clock_call"
            | "image_generation_call"
            | "tool_search_call" => Self::ProvidersCall,
            "tool_search_output" | "toolresult" | "tool-result" | "tool-error" | "toolResult"
            | "functionResponse" | "function_response" => Self::ToolResult,
            _ if name.ends_with("tool_result") || name.ends_with("_call_output") => {
                Self::ToolResult
            }
            "reasoning" | "thinking" | "redacted_thinking" | "redacted-reasoning"
            | "reasoning_content" | "reasoningContent" => Self::Reasoning,
            "image"
            | "image_url"
            | "input_image"
            | "audio"
            | "input_audio"
            | "video"
            | "file"
            | "input_file"
            | "document"
            | "inlineData"
            | "inline_data"
            | "fileData"
            | "file_data"
            | "source"
            | "source-url"
            | "source-document"
            | "step-start"
            | "cachePoint"
            | "mcp_list_tools"
            | "compaction"
            | "container_upload"
            | "reasoning_deadline"
            | "current_time_reminder"
            | "configuration_update" => Self::Other,
            _ => return None,
        })
    }
}

/// The keys that say something about a message or a part, and are no part of what was said.
const LABELS: &[&str] = &[
    "role",
    "type",
    "id",
    "call_id",
    "tool_call_id",
    "name",
    "model",
    "status",
    "phase",
    "origin",
    "stop",
    "stop_reason",
    "stop_sequence",
    "stop_details",
    "finish_reason",
    "content_type",
    "message_id",
    "response_id",
    "annotations",
    "citations",
    "logprobs",
    "cache_control",
    "container",
    "context_management",
    "usage",
    "usage_metadata",
    "metadata",
    "response_metadata",
    "providerOptions",
    "providerMetadata",
    "provider_specific_fields",
    "additional_params",
    "extra_content",
    "extras",
    "native",
    "parsed",
    "signature",
    "thoughtSignature",
    "thought_signature",
];

/// Returns `None` for a part that has nothing but labels.
pub(super) fn kind_of(part: &Node) -> Result<Option<(&str, PartKind)>, Problem> {
    let unknown = |what: &str, name: &str| {
        let message = format!("a part {what} `{}` is not understood", excerpt(name, 40));
        Problem::at(&part.place, message)
            .help("write it as a text or as `{type: tool_call, name, arguments}`, or leave it out")
    };
    if let Some(name) = part.text_at("type") {
        return Ok(Some((
            name,
            PartKind::named(name).ok_or_else(|| unknown("of the type", name))?,
        )));
    }
    let is_given = |entry: &&Entry| entry.node.value != Value::Null;
    let keys = || part.entries().iter().filter(is_given).map(|entry| entry.key.as_str());
    let wrapper = keys().find(|key| Written::WRAPPERS.contains(key));
    let is_label = |key: &&str| *key == "thought" || (LABELS.contains(key) && *key != "name");
    let mut names = wrapper.into_iter().chain(keys().filter(|key| !is_label(key)));
    let Some(name) = names.next() else { return Ok(None) };
    match (PartKind::named(name), names.next()) {
        (Some(kind @ (PartKind::Call | PartKind::Text)), _) | (Some(kind), None) => {
            Ok(Some((name, kind)))
        }
        (Some(_), Some(other)) => Err(unknown("with the key", other)),
        (None, _) => Err(unknown("with the key", name)),
    }
}

/// Refuses an unknown key that has words in a list or a map. A single text, such as a date, is a label
/// unless its key says otherwise, or the message `is_silent` without it.
pub(super) fn check_keys(
    map: &Node,
    is_read: impl Fn(&str) -> bool,
    is_silent: bool,
) -> Result<(), Problem> {
    const TELLING: [&str; 10] = [
        "tool", "call", "function", "action", "text", "content", "message", "output", "answer",
        "response",
    ];
    let is_telling = |key: &str| {
        let key = key.to_lowercase();
        !key.ends_with("id") && TELLING.iter().any(|word| key.contains(word))
    };
    let may_hold = |Entry { key, node, .. }: &&Entry| {
        !is_read(key)
            && !LABELS.contains(&key.as_str())
            && has_words(node)
            && (node.as_str().is_none() || is_silent || is_telling(key))
    };
    map.entries().iter().find(may_hold).map_or(Ok(()), |Entry { key, place, .. }| {
        Err(Problem::at(place, format!("the key `{}` is not understood", excerpt(key, 40))).help(
            "put text under `content`, calls under `tool_calls`, and the rest under `metadata`",
        ))
    })
}

pub(super) fn has_words(node: &Node) -> bool {
    matches!(&node.value, Value::Scalar(text, Scalar::Text) if !is_blank(text))
        || node.children().any(has_words)
}
