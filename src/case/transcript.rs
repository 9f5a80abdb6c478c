//! A reply that is given as `messages`: all that an agent said and did.

use serde::{Deserialize, Serialize};

use super::tool_call::{ToolCall, ToolCalls, is_type_of_call};
use super::{Message, Speaker, Texts};
use crate::document::{Node, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, schema};
use crate::text::is_blank;

/// A reply takes `calls` and `text` out of it when it is read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transcript {
    #[serde(skip)]
    pub(super) calls: Vec<ToolCall>,
    /// The assistant's last that is not blank. `None` if it never speaks or calls.
    #[serde(skip)]
    pub(super) text: Option<String>,
    /// What follows the user's last words.
    pub(super) last_turn: Vec<Message>,
    /// How many of the calls come before those words.
    pub(super) earlier_calls: usize,
    /// Whether the text does.
    pub(super) is_text_earlier: bool,
}

impl Transcript {
    fn add(&mut self, node: &Node) -> Result<(), Problems> {
        let (role, content) = (speaker(node)?, text_of(node));
        let blocks = node.get("content").map_or(&[][..], Node::items);
        let has_type = |node: &Node, is_meant: fn(&str) -> bool| {
            node.get("type").and_then(Node::as_str).is_some_and(is_meant)
        };
        // Anthropic's API has the user hand back the results of tools.
        let has_results = blocks.iter().any(|block| has_type(block, |kind| kind == "tool_result"));
        if role == Speaker::User && !has_results {
            self.last_turn.clear();
            (self.earlier_calls, self.is_text_earlier) = (self.calls.len(), true);
            return Ok(());
        } else if role == Speaker::Assistant {
            for call in blocks.iter().chain([node]).filter(|it| has_type(it, is_type_of_call)) {
                self.calls.extend(ToolCall::read(call)?);
            }
            let in_blocks = blocks.iter().any(|block| has_type(block, is_type_of_call));
            // LangChain lists the calls of Anthropic's blocks again.
            for key in ["tool_calls", "function_call"].iter().filter(|_| !in_blocks) {
                let calls = node.get(key).map(ToolCalls::read).transpose()?;
                self.calls.extend(calls.into_iter().flat_map(|calls| calls.0));
            }
            self.text.get_or_insert_default();
            if !is_blank(&content) {
                (self.text, self.is_text_earlier) = (Some(content.clone()), false);
            }
        }
        self.last_turn.push(Message { role, content, json: json::write(node) });
        Ok(())
    }
}

/// By its `role`, or by the `type` that LangChain and OpenAI's responses give in its place.
fn speaker(message: &Node) -> Result<Speaker, Problem> {
    let word = |key| message.get(key).and_then(Node::as_str);
    Ok(match word("role").or(word("type")) {
        Some("user" | "human") => Speaker::User,
        Some("assistant" | "ai" | "function_call" | "reasoning") => Speaker::Assistant,
        Some("tool" | "function" | "function_call_output") => Speaker::Tool,
        Some("system") => Speaker::System,
        Some("developer") => Speaker::Developer,
        _ => Err(message
            .get("role")
            .unwrap_or(message)
            .mismatch("a message whose `role` is `user`, `assistant`, `tool` or `system`")
            .help("write it like `{role: assistant, content: Hello}`"))?,
    })
}

/// Its `content`, or the texts among its blocks, or else its `refusal`.
fn text_of(message: &Node) -> String {
    let content = message.get("content");
    let texts = content.into_iter().flat_map(Node::items).filter_map(|block| {
        let kind = block.get("type")?.as_str()?;
        block.get("text").filter(|_| matches!(kind, "text" | "output_text"))
    });
    content
        .into_iter()
        .chain(texts)
        .chain(message.get("refusal"))
        .filter_map(Node::as_str)
        .collect()
}

impl Setting for Transcript {
    fn read(node: &Node) -> Result<Self, Problems> {
        let Value::List(messages) = &node.value else {
            let help = "write it like `[{role: assistant, content: Hello}]`";
            return Err(node.mismatch("a list of messages").help(help).into());
        };
        let mut transcript = Self::default();
        messages.iter().try_for_each(|message| transcript.add(message))?;
        Ok(transcript)
    }

    fn schema() -> Schema {
        schema!({"type": "array", "items": {"type": "object"}})
    }
}

impl From<Transcript> for Option<Box<Transcript>> {
    fn from(transcript: Transcript) -> Self {
        Some(transcript.into())
    }
}

impl Texts for Box<Transcript> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        for Message { content, json, .. } in &mut self.last_turn {
            visit(content);
            visit(json);
        }
    }
}
