//! A reply that is given as `messages`: all that an agent said and did.

use serde::{Deserialize, Serialize};

use super::content::{Content, fault};
use super::tool_call::give_result;
use super::{Message, Speaker, Texts, ToolCall};
use crate::document::{Node, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, schema};
use crate::text::is_blank;

/// A reply takes `calls`, `text` and `fault` out of it when it is read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transcript {
    #[serde(skip)]
    pub(super) calls: Vec<ToolCall>,
    /// The calls from this position on were made together, and may have the ids of earlier ones.
    #[serde(skip)]
    last_step: usize,
    /// The last that is not blank in the assistant's last turn. `None` if it never has a turn.
    #[serde(skip)]
    pub(super) text: Option<String>,
    /// Why it is not to be scored.
    #[serde(skip)]
    pub(super) fault: Option<Box<str>>,
    /// The assistant's last message was stopped at the token limit.
    #[serde(skip)]
    pub(super) is_cut_short: bool,
    /// What follows the user's last words.
    pub(super) last_turn: Vec<Message>,
    /// How many of the calls come before those words.
    pub(super) earlier_calls: usize,
    /// Whether `text` comes before those words.
    pub(super) is_text_earlier: bool,
}

impl Transcript {
    fn of(messages: &[Node]) -> Result<Self, Problem> {
        let (mut transcript, mut unanswered) = (Self::default(), None);
        for node in messages {
            let (role, content) = Content::of_message(node)?;
            if role == Speaker::Assistant {
                let is_silent = content.calls.is_empty() && is_blank(&content.text);
                let has_stalled = content.is_cut_short || content.has_only_reasoning();
                unanswered = (is_silent && has_stalled).then_some(node);
            }
            transcript.add(role, content, node);
        }
        unanswered.map_or(Ok(transcript), |node| {
            Err(Problem::at(&node.place, "the model stopped before it answered")
                .help("raise its token limit"))
        })
    }

    fn add(&mut self, role: Speaker, content: Content, node: &Node) {
        let follows_assistant = self.last_turn.last().is_some_and(|it| it.role == role);
        if role == Speaker::Assistant && !follows_assistant {
            self.last_step = self.calls.len();
        }
        self.calls.extend(content.calls);
        let has_results = !content.results.is_empty();
        let (earlier, latest) = self.calls.split_at_mut(self.last_step);
        for result in content.results {
            let late = give_result(result, latest).filter(|it| it.id.is_some());
            late.and_then(|it| give_result(it, earlier));
        }
        // Most APIs have the user hand back the results of tools.
        if role == Speaker::User && !has_results {
            self.last_turn.clear();
            (self.earlier_calls, self.is_text_earlier) = (self.calls.len(), true);
            return;
        } else if role == Speaker::Assistant {
            if self.is_text_earlier || self.text.is_none() {
                self.text = Some(String::new());
            }
            if !is_blank(&content.text) {
                self.text = Some(content.text.clone());
            }
            (self.is_text_earlier, self.is_cut_short) = (false, content.is_cut_short);
        }
        self.last_turn.push(Message {
            role,
            content: content.text.into(),
            json: json::write(node).into(),
        });
    }
}

impl Setting for Box<Transcript> {
    fn read(node: &Node) -> Result<Self, Problems> {
        let Value::List(messages) = &node.value else {
            let help = "write it like `[{role: assistant, content: Hello}]`";
            return Err(node.mismatch("a list of messages").help(help).into());
        };
        let unreadable = |why| Transcript { fault: Some(fault(why)), ..Transcript::default() };
        Ok(Transcript::of(messages).unwrap_or_else(unreadable).into())
    }

    fn schema() -> Schema {
        schema!({"type": "array", "items": {"type": "object"}})
    }
}

impl Texts for Box<Transcript> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        for Message { content, json, .. } in &mut self.last_turn {
            content.each_text(visit);
            json.each_text(visit);
        }
    }
}
