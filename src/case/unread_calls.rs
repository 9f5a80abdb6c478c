//! Calls have no one name or shape. So where a reply does not say what it called, they may be in
//! any list or map that nothing reads.

use super::message_parts::has_words;
use super::response::Output;
use crate::document::Node;
use crate::setting::Setting;

/// Whether `reply` says what was called, if only that nothing was.
pub(crate) fn states_calls(reply: &Node) -> bool {
    let is_response = |output| Output::read(output).is_ok_and(|it| it.response.is_some());
    ["tool_calls", "messages"].iter().any(|key| reply.get(key).is_some())
        || reply.get("output").is_some_and(is_response)
        || reply.get("turns").is_some_and(|turns| turns.items().iter().any(states_calls))
}

/// Whether `node`, which stands under a `key` that nothing reads, could name a tool that was called.
pub(crate) fn may_hold_calls(key: &str, node: &Node) -> bool {
    let is_definition = |tool: &Node| {
        let tool = tool.get("function").unwrap_or(tool);
        ["parameters", "input_schema", "inputSchema"].iter().any(|key| tool.get(key).is_some())
    };
    match (key, node.as_str()) {
        ("metadata" | "tool_choice", _) => false,
        (_, Some(text)) => {
            key.to_lowercase().contains("tool")
                && has_words(node)
                && text.starts_with(char::is_alphabetic)
        }
        ("tools", _) if node.items().first().is_some_and(is_definition) => false,
        _ => has_words(node),
    }
}
