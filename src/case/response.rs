//! An output as a file, a program or a service gives it, which may be a provider's whole response.

use super::content::{Content, fault};
use super::stream::is_stream;
use super::{Finish, ToolCall, Usage};
use crate::document::{Node, Value, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Schema, Setting, schema};
use crate::text::excerpt;

/// Text as typed, or the text of a response. Any other list or map stands for its JSON.
pub(crate) struct Output {
    text: String,
    /// The rest of the response, if the output was one.
    pub(super) response: Option<Box<ResponseDetails>>,
}

/// What a response gives a reply beside its text.
#[derive(Default)]
pub(super) struct ResponseDetails {
    pub calls: Vec<ToolCall>,
    pub usage: Option<Usage>,
    pub is_cut_short: bool,
    pub unknown_finish: Option<String>,
    /// Why it is not to be scored.
    pub fault: Option<Box<str>>,
}

/// A provider's response, whether evalgate asked for it or finds it in an output.
pub(crate) struct Response<'a> {
    node: &'a Node,
    pub content: Result<Content, Problem>,
    /// Why the model stopped, in the provider's words.
    pub reason: &'a str,
}

impl<'a> Response<'a> {
    fn new(node: &'a Node, content: Result<Content, Problem>, reason: Option<&'a str>) -> Self {
        Self { node, content, reason: reason.unwrap_or_default() }
    }

    fn failed(node: &'a Node, message: String) -> Self {
        let problem = Problem::at(&node.place, message).help("ask for this reply again");
        Self::new(node, Err(problem), None)
    }

    /// A chat completion, or Gemini's response, with its only `choice`.
    pub fn of_choice(node: &'a Node, choice: &'a Node) -> Self {
        let content = match (at(choice, &["message"]).or(choice.get("content")), choice.get("text"))
        {
            (Some(message), _) => Content::of_assistant(message),
            (None, Some(text)) => Content::of_items(std::slice::from_ref(text)),
            (None, None) if choice.get("delta").is_none() => Ok(Content::default()),
            (None, None) => Err(piece_of_stream(choice)),
        };
        // Inspect has the reason under the last key.
        let mut keys = FINISH.iter().chain(&["stop_reason"]);
        Self::new(node, content, keys.find_map(|key| word(choice, &[key])))
    }

    /// One of OpenAI's responses.
    pub fn of_items(node: &'a Node) -> Self {
        let reason = word(node, &["incomplete_details", "reason"]).or(word(node, &["status"]));
        Self::new(node, Content::of_items(node.get("output").map_or(&[], Node::items)), reason)
    }

    /// One of Anthropic's messages.
    pub fn of_message(node: &'a Node) -> Self {
        let blocks = node.get("content").map_or(&[][..], std::slice::from_ref);
        Self::new(node, Content::of_items(blocks), word(node, &["stop_reason"]))
    }

    pub fn finish(&self) -> Finish {
        match Finish::of(self.reason) {
            finish @ (Finish::Filtered | Finish::Interrupted) => finish,
            _ if self.content.as_ref().is_ok_and(|it| it.is_cut_short) => Finish::TokenLimit,
            finish => finish,
        }
    }

    /// A response that is not to be scored keeps its usage, as it was paid for.
    pub(super) fn into_output(self) -> Output {
        let (finish, usage) = (self.finish(), Usage::of_response(self.node));
        let content = self.content.and_then(|content| match content.fault(finish, &content.text) {
            Some(why) => Err(Problem::at(&self.node.place, why)),
            None => Ok(content),
        });
        let Content { text, calls, .. } = match content {
            Ok(content) => content,
            Err(problem) => return Output::of_fault(problem, usage),
        };
        let details = ResponseDetails {
            calls,
            usage,
            is_cut_short: finish == Finish::TokenLimit,
            unknown_finish: (finish == Finish::Unknown).then(|| excerpt(self.reason, 60)),
            fault: None,
        };
        Output { text, response: Some(details.into()) }
    }
}

impl Output {
    pub(super) fn of_text(text: &str, place: &Place) -> Self {
        // Most texts are told apart by their first byte, and most JSON without being parsed.
        const MARKS: [&str; 7] = [
            "\"choices\"",
            "\"assistant\"",
            "\"candidates\"",
            "\"object\"",
            "\"promptFeedback\"",
            "\"error\"",
            "\"done\"",
        ];
        let may_be_response = text.starts_with('{') && MARKS.iter().any(|it| text.contains(it));
        let read = match may_be_response.then(|| json::parse(text, place).ok()).flatten() {
            Some(mut parsed) => {
                parsed.move_to(place);
                whole_response(&parsed).map(Response::into_output)
            }
            None if is_stream(text) => {
                let problem = Problem::at(place, "it is a stream of events")
                    .help("ask for the whole response, as with `\"stream\": false`");
                Some(Self::of_fault(problem, None))
            }
            None => None,
        };
        read.unwrap_or_else(|| Self { text: text.into(), response: None })
    }

    fn of_fault(problem: Problem, usage: Option<Usage>) -> Self {
        let details = ResponseDetails { usage, fault: Some(fault(problem)), ..Default::default() };
        Self { text: String::new(), response: Some(details.into()) }
    }
}

impl Setting for Output {
    fn read(node: &Node) -> Result<Self, Problems> {
        if let Some(text) = node.as_str() {
            return Ok(Self::of_text(text, &node.place));
        }
        let read =
            whole_response(node).or_else(|| part_of_response(node)).map(Response::into_output);
        Ok(read.unwrap_or_else(|| Self { text: json::write(node), response: None }))
    }

    fn schema() -> Schema {
        schema!({})
    }
}

impl From<Output> for Option<String> {
    fn from(output: Output) -> Self {
        Some(output.text)
    }
}

fn at<'a>(node: &'a Node, path: &[&str]) -> Option<&'a Node> {
    path.iter().try_fold(node, |node, key| node.get(key)).filter(|it| it.value != Value::Null)
}

fn word<'a>(node: &'a Node, path: &[&str]) -> Option<&'a str> {
    at(node, path)?.as_str()
}

/// Returns `None` unless `node` has the marks of a provider's response, which a model's own JSON lacks.
fn whole_response(node: &Node) -> Option<Response<'_>> {
    let has = |key| node.get(key).is_some();
    let first = |key| node.get(key).and_then(|list| list.items().first());
    let kind = word(node, &["type"]).or(word(node, &["object"]));
    let is_choice = |it: &&Node| {
        at(it, &["message", "role"]).or(at(it, &["content", "parts"])).is_some()
            || has_any(it, &FINISH)
            || matches!(kind, Some("text_completion" | "chat.completion" | "chat.completion.chunk"))
    };
    let (content, reason) = if has("status_code") && has("body") {
        // A line of OpenAI's batch files.
        let status = word(node, &["status_code"]).unwrap_or_default();
        let is_of_batch = has("request_id") || at(node, &["body", "error"]).is_some();
        let unread = format!("it is a response with status {}, and no message", excerpt(status, 9));
        return whole_response(node.get("body")?)
            .or(is_of_batch.then(|| Response::failed(node, unread)));
    } else if let (Some(why @ ("expired" | "canceled")), 1) = (kind, node.entries().len()) {
        // This is a line of Anthropic's batch files.
        return Some(Response::failed(node, format!("its request is {why}")));
    } else if kind == Some("succeeded") {
        return whole_response(node.get("message")?);
    } else if let Some(why) = provider_error(node) {
        let message = format!("it is the provider's error `{}`", excerpt(why, 200));
        return Some(Response::failed(node, message));
    } else if let Some(choice) = first("choices").or(first("candidates")).filter(is_choice) {
        let count = at(node, &["choices"]).or(node.get("candidates"))?.items().len();
        if count == 1 {
            return Some(Response::of_choice(node, choice));
        }
        let problem = Problem::at(&node.place, format!("it has {count} choices"));
        (Err(problem.help("point at one message, such as `choices.0.message`")), None)
    } else if let Some(reason) = word(node, &["promptFeedback", "blockReason"]) {
        (Ok(Content::default()), Some(reason))
    } else if kind == Some("response") && has("output") {
        return Some(Response::of_items(node));
    } else if kind == Some("message") && has("stop_reason") {
        return Some(Response::of_message(node));
    } else if let Some(message) = at(node, &["output", "message"]).filter(|_| has("stopReason")) {
        // Bedrock's Converse.
        (Content::of_assistant(message), word(node, &["stopReason"]))
    } else if let Some(said) = at(node, &["message"]).or(at(node, &["response"]))
        && has("model")
        && has("done")
    {
        // Ollama's chat has a message, and its `generate` a text.
        let content = match said.as_str() {
            _ if word(node, &["done"]) == Some("false") => Err(piece_of_stream(node)),
            Some(_) => Content::of_items(std::slice::from_ref(said)),
            None => Content::of_assistant(said),
        };
        (content, word(node, &["done_reason"]))
    } else if word(node, &["message", "role"]) == Some("assistant") && has("finish_reason") {
        // Cohere's chat.
        (Content::of_assistant(node.get("message")?), word(node, &["finish_reason"]))
    } else {
        return None;
    };
    Some(Response::new(node, content, reason))
}

const FINISH: [&str; 2] = ["finish_reason", "finishReason"];

fn has_any(node: &Node, keys: &[&str]) -> bool {
    keys.iter().any(|key| node.get(key).is_some())
}

fn piece_of_stream(node: &Node) -> Problem {
    Problem::at(&node.place, "it is one piece of a stream").help("record the whole response")
}

/// The message of an error as OpenAI, Anthropic or Gemini writes it.
fn provider_error(node: &Node) -> Option<&str> {
    let error = node.get("error")?;
    let kind = word(node, &["type"]);
    if kind == Some("errored") {
        return provider_error(error);
    }
    let is_providers = kind == Some("error")
        || (error.get("code").is_some() && has_any(error, &["param", "status"]));
    word(error, &["message"]).filter(|_| is_providers)
}

/// A response's message, or the list of its items. A model may write such JSON too, so only a list or a
/// map counts, and never a text.
fn part_of_response(node: &Node) -> Option<Response<'_>> {
    let is_message = |it: &Node| {
        matches!(word(it, &["role"]).or(word(it, &["type"])), Some("assistant" | "model" | "ai"))
            && has_any(it, &["content", "parts", "tool_calls"])
    };
    let is_item = |it: &Node| match word(it, &["type"]) {
        Some("message") => is_message(it),
        Some("function_call") => has_any(it, &["call_id"]),
        Some("tool_use") => has_any(it, &["id"]),
        Some("reasoning") => has_any(it, &["summary"]),
        _ => false,
    };
    let content = match &node.value {
        Value::List(items) if items.iter().any(is_item) => Content::of_items(items),
        Value::Map(_) if is_message(node) => Content::of_assistant(node),
        _ => return None,
    };
    Some(Response::new(node, content, None))
}
