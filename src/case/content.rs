//! What a message holds, as any API or library writes it.
//!
//! Each part and key is read, or is known to hold no call and no answer, or is an error. A call that
//! was passed over would let a check that forbids it hold.

use super::message_parts::{PartKind, check_keys, kind_of};
use super::tool_call::{ToolCall, give_result};
use super::tool_result::{LooseResult, is_empty};
use super::{Finish, Speaker};
use crate::document::{Entry, Node, Value};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, schema};
use crate::text::is_blank;

#[derive(Debug, Default)]
pub(crate) struct Content {
    /// Its texts and any refusal, joined. Reasoning that is kept apart is left out.
    pub text: String,
    /// It has a text, if only an empty one.
    pub has_text: bool,
    pub is_refusal: bool,
    pub calls: Vec<ToolCall>,
    /// These are the results whose calls are in other messages.
    pub(super) results: Vec<LooseResult>,
    pub(super) is_cut_short: bool,
    has_reasoning: bool,
}

const REASONING: [&str; 6] = [
    "tool_plan",
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "thinking",
    "thinking_blocks",
];

/// The keys of a message that list its calls.
const CALLS: [&str; 4] = ["tool_calls", "toolCalls", "invalid_tool_calls", "function_call"];

impl Content {
    /// One item of a transcript, and who it is from.
    pub(super) fn of_message(node: &Node) -> Result<(Speaker, Self), Problem> {
        // LangChain's `messages_to_dict` and `dumpd` wrap a message.
        let wrapped = ["data", "kwargs"].iter().find_map(|key| node.get(key));
        let message =
            wrapped.filter(|it| it.get("content").is_some() && node.text_at("role").is_none());
        let (message, outer) = (message.unwrap_or(node), node.text_at("type"));
        let speaker = match message.text_at("role").or(message.text_at("type")).or(outer) {
            Some("assistant" | "ai" | "model") => {
                return Ok((Speaker::Assistant, Self::of_assistant(message)?));
            }
            Some("user" | "human") => Speaker::User,
            Some("system") => Speaker::System,
            Some("developer") => Speaker::Developer,
            // A result may be any data.
            Some("tool" | "function")
                if message.get("function").is_none_or(|it| it.as_str().is_some()) =>
            {
                return Ok((Speaker::Tool, Self::of_result(message)));
            }
            // OpenAI's responses list calls, results and reasoning beside the messages.
            _ if message.text_at("role").is_none() && outer.is_some() => {
                let mut item = Self::default();
                item.add_part(message)?;
                return Ok((
                    if item.results.is_empty() { Speaker::Assistant } else { Speaker::Tool },
                    item,
                ));
            }
            _ => Err(message
                .get("role")
                .unwrap_or(message)
                .mismatch("a message whose `role` is `user`, `assistant`, `tool` or `system`")
                .help("write it like `{role: assistant, content: Hello}`"))?,
        };
        let mut content = Self::default();
        content.add_part(body(message).map_or(&Node::null(&message.place), |it| &it.node))?;
        Ok((speaker, content))
    }

    fn of_result(message: &Node) -> Self {
        let content = message.get("content");
        let blocks = content.into_iter().flat_map(Node::items).filter_map(|it| it.text_at("text"));
        let text = content.and_then(Node::as_str).into_iter().chain(blocks).collect();
        // Vercel's AI SDK puts several results in one message.
        let parts = body(message).into_iter().flat_map(|it| it.node.items());
        let is_result = |part: &&Node| matches!(kind_of(part), Ok(Some((_, PartKind::ToolResult))));
        let mut results: Vec<_> = parts.filter(is_result).map(LooseResult::read).collect();
        if results.is_empty() {
            results.push(LooseResult::read(message));
        }
        Self { text, results, ..Self::default() }
    }

    pub fn of_assistant(message: &Node) -> Result<Self, Problem> {
        let (mut content, body) = (Self::default(), body(message));
        body.iter().try_for_each(|body| content.add_part(&body.node))?;
        let filled = |map, key| Node::get(map, key).filter(|node| !is_empty(node));
        let in_parts = content.calls.len();
        let mut is_listed = vec![false; in_parts];
        for listed in CALLS.iter().filter_map(|key| filled(message, key)) {
            for call in Self::of_calls(listed)? {
                // LangChain lists the calls of the parts again, and has their arguments whole.
                let is_same = |&at: &usize| !is_listed[at] && content.calls[at].is_same_as(&call);
                match (0..in_parts).find(is_same) {
                    Some(at) => {
                        let result = content.calls[at].result.take().or(call.result);
                        (content.calls[at], is_listed[at]) = (ToolCall { result, ..call }, true);
                    }
                    None => content.calls.push(call),
                }
            }
        }
        // LangChain keeps there what the provider wrote, whether or not it has read it.
        let raw = message.get("additional_kwargs");
        for listed in CALLS.iter().chain(&["tool_outputs"]).filter_map(|key| filled(raw?, key)) {
            let mut calls = Self::of_calls(listed)?;
            calls.retain(|call| content.calls.iter().all(|read| read.name != call.name));
            content.calls.extend(calls);
        }
        if let Some(refusal) = filled(message, "refusal").or_else(|| filled(raw?, "refusal")) {
            content.add_text(refusal)?;
            content.is_refusal = true;
        }
        content.has_reasoning |= REASONING.iter().any(|key| filled(message, key).is_some());
        content.is_cut_short = message.text_at("status") == Some("incomplete");
        let is_read = |key: &str| {
            [&CALLS[..], &REASONING, &["refusal", "additional_kwargs"]].concat().contains(&key)
                || body.is_some_and(|body| body.key == key)
        };
        let is_silent = !content.has_text && content.calls.is_empty();
        check_keys(message, is_read, is_silent).map(|()| content)
    }

    /// The items of a response, which make one message.
    pub(super) fn of_items(items: &[Node]) -> Result<Self, Problem> {
        let mut content = Self::default();
        items.iter().try_for_each(|item| content.add_part(item)).map(|()| content)
    }

    /// A list of calls, or a single one. It may be a message's parts, with texts among them.
    fn of_calls(node: &Node) -> Result<Vec<ToolCall>, Problem> {
        let is_part = |node: &Node| match node.text_at("type") {
            Some(kind) => PartKind::named(kind).is_some() || node.get("name").is_none(),
            None => node.entries().iter().any(|entry| PartKind::named(&entry.key).is_some()),
        };
        match &node.value {
            Value::Null => Ok(Vec::new()),
            Value::List(items) => {
                Ok(items.iter().map(Self::of_calls).collect::<Result<Vec<_>, _>>()?.concat())
            }
            _ if is_part(node) && node.get("name").is_none() => {
                Ok(Self::of_items(std::slice::from_ref(node))?.calls)
            }
            _ if node.text_at("type").and_then(PartKind::named) == Some(PartKind::ToolResult) => {
                Ok(Vec::new())
            }
            _ => Ok(vec![ToolCall::read(node)?]),
        }
    }

    pub(super) fn has_only_reasoning(&self) -> bool {
        self.has_reasoning && self.calls.is_empty() && is_blank(&self.text)
    }

    /// Why a response that has this and ends so is not to be scored. `answer` is its text.
    pub fn fault(&self, finish: Finish, answer: &str) -> Option<&'static str> {
        let stalled = self.has_only_reasoning().then_some("the model stopped before it answered");
        finish.fault(self.calls.is_empty() && is_blank(answer), self.is_refusal).or(stalled)
    }

    fn add_text(&mut self, text: &Node) -> Result<(), Problem> {
        self.text += text.as_str().ok_or_else(|| text.mismatch("a text"))?;
        self.has_text = true;
        Ok(())
    }

    fn add_part(&mut self, part: &Node) -> Result<(), Problem> {
        match &part.value {
            Value::Null => return Ok(()),
            Value::Scalar(..) => return self.add_text(part),
            Value::List(parts) => return parts.iter().try_for_each(|part| self.add_part(part)),
            Value::Map(_) if part.text_at("type") == Some("message") => {
                let message = Self::of_assistant(part)?;
                self.text += &message.text;
                self.calls.extend(message.calls);
                self.has_text |= message.has_text;
                self.is_refusal |= message.is_refusal;
                self.is_cut_short |= message.is_cut_short;
                return Ok(());
            }
            Value::Map(_) => {}
        }
        let Some((name, kind)) = kind_of(part)? else { return Ok(()) };
        let key = match kind {
            PartKind::Call => return ToolCall::read(part).map(|call| self.calls.push(call)),
            PartKind::ProvidersCall => {
                self.calls.push(ToolCall::of_provider(name, part));
                return Ok(());
            }
            PartKind::Text if part.text_at("thought") != Some("true") => "text",
            PartKind::Refusal => name,
            PartKind::ToolResult => {
                self.results.extend(give_result(LooseResult::read(part), &mut self.calls));
                return Ok(());
            }
            _ => {
                self.has_reasoning |= matches!(kind, PartKind::Reasoning | PartKind::Text);
                return Ok(());
            }
        };
        self.is_refusal |= kind == PartKind::Refusal;
        self.add_text(part.get(key).unwrap_or(part))?;
        check_keys(part, |other| other == key, false)
    }
}

/// Gemini has `parts` where the others have `content`.
fn body(message: &Node) -> Option<&Entry> {
    let named = |key| message.entries().iter().find(move |entry| entry.key == key);
    let bodies = || ["content", "parts"].into_iter().filter_map(named);
    bodies().find(|body| !is_empty(&body.node)).or(bodies().next())
}

/// A problem with a reply as the error of its case.
pub(super) fn fault(Problem { message, place, help, .. }: Problem) -> Box<str> {
    let place = place.filter(|it| it.path().extension().is_some()).map(|it| format!(" at {it}"));
    let help = help.map(|help| format!("; {help}"));
    let [place, help] = [place, help].map(Option::unwrap_or_default);
    format!("cannot read the reply{place}: {message}{help}").into()
}

/// A list of calls, or a single one; or why they cannot be read.
pub(crate) struct ToolCalls(pub Result<Vec<ToolCall>, Box<str>>);

impl Setting for ToolCalls {
    fn read(node: &Node) -> Result<Self, Problems> {
        match Content::of_calls(node) {
            // This is no API's doing, but a slip in a suite or a column that means something else.
            Err(problem) if node.items().first().unwrap_or(node).as_str().is_some() => {
                Err(problem.into())
            }
            calls => Ok(Self(calls.map_err(fault))),
        }
    }

    fn schema() -> Schema {
        schema!({"type": ["array", "object"], "items": {"type": "object"}})
    }
}

impl From<ToolCalls> for Box<[ToolCall]> {
    fn from(calls: ToolCalls) -> Self {
        calls.0.unwrap_or_default().into()
    }
}
