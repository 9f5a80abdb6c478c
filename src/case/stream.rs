//! A streamed response: telling one from an answer, and reading its events.

use std::mem::take;

use super::message_parts::has_words;
use crate::document::json::node_of;
use crate::document::{Node, Value};
use crate::text::is_blank;

/// Server-sent events, or lines of JSON. Events without data are left out.
#[derive(Default)]
pub(crate) struct Stream {
    pub events: Vec<Event>,
    has_done_mark: bool,
    ends_inside_an_event: bool,
}

pub(crate) struct Event {
    pub name: String,
    pub data: String,
    pub json: Option<Node>,
}

impl Event {
    /// What the event calls itself, in its data or else in its name.
    pub fn kind(&self) -> &str {
        let in_data = ["type", "event"].iter().find_map(|key| self.json.as_ref()?.text_at(key));
        in_data.unwrap_or(&self.name)
    }

    /// A tool that fails does not end the answer.
    pub fn is_error(&self) -> bool {
        let error = self.json.as_ref().and_then(|json| json.get("error"));
        self.name == "error"
            || matches!(self.kind(), "error" | "response.failed")
            || (error.is_some_and(has_words) && !self.kind().contains("tool"))
    }
}

impl Stream {
    /// Whether a body that is not labelled as a stream is one that [`Stream::parse`] reads.
    pub fn is_in(text: &str) -> bool {
        is_events(text) || is_chunks(text)
    }

    /// Follows the HTML standard, except that a line of JSON is an event by itself.
    pub fn parse(text: &str) -> Self {
        let (mut stream, mut name, mut data) = (Self::default(), "", Vec::new());
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        for line in text.lines() {
            let (field, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.strip_prefix(' ').unwrap_or(value);
            match field {
                "event" => name = value,
                "data" => data.push(value),
                _ if line.is_empty() => stream.add(take(&mut name), take(&mut data).join("\n")),
                _ if line.starts_with('{') => stream.add("", line.into()),
                _ => {}
            }
        }
        // Some servers leave out the last blank line.
        let last = data.join("\n");
        let is_whole = last == DONE || node_of(&last).is_some_and(|it| it.as_str().is_none());
        stream.ends_inside_an_event = !is_whole && (!name.is_empty() || !data.is_empty());
        stream.add(name, last);
        stream
    }

    fn add(&mut self, name: &str, data: String) {
        if data == DONE {
            self.has_done_mark = true;
        } else if !data.is_empty() || name == "error" {
            self.events.push(Event { name: name.into(), json: node_of(&data), data });
        }
    }

    fn json(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.events.iter().filter_map(|event| event.json.as_ref())
    }

    /// Why the model stopped, if an event says so as a provider does.
    pub fn finish_reason(&self) -> Option<&str> {
        self.json().rev().find_map(|json| {
            let in_first = |list, key| json.get(list)?.items().first()?.text_at(key);
            (in_first("choices", "finish_reason").or(in_first("candidates", "finishReason")))
                .or_else(|| json.get("delta")?.text_at("stop_reason"))
                .or_else(|| json.get("response")?.get("incomplete_details")?.text_at("reason"))
                .or_else(|| json.text_at("done_reason"))
                .filter(|reason| !reason.is_empty())
        })
    }

    /// Whether it stops before its first event, inside one, or before the end that its dialect has.
    pub fn is_cut(&self) -> bool {
        let has = |kind| self.events.iter().any(|event| event.kind() == kind);
        let says = |key, value| self.json().any(|json| json.text_at(key) == Some(value));
        let has_finished = self.has_done_mark || self.finish_reason().is_some();
        self.ends_inside_an_event
            || (self.events.is_empty() && !self.has_done_mark)
            || (has("message_start") && !has("message_stop"))
            || (has("response.created")
                && !has("response.completed")
                && !has("response.incomplete"))
            || (!has_finished && has("text-delta") && !has("finish"))
            || (!has_finished && says("done", "false") && !says("done", "true"))
            || (!has_finished && says("object", "chat.completion.chunk"))
            || (!has_finished && self.json().any(is_geminis))
    }
}

/// OpenAI's chat completions end with this data, and many services copy that.
const DONE: &str = "[DONE]";

fn is_geminis(chunk: &Node) -> bool {
    let first = chunk.get("candidates").and_then(|list| list.items().first());
    first.and_then(|candidate| candidate.get("content")?.get("parts")).is_some()
}

/// Most texts are told apart by their first two bytes.
pub(super) fn is_stream(text: &str) -> bool {
    match text.as_bytes() {
        [b'0'..=b'9' | b'a'..=b'k', b':', ..] => is_data_stream(text),
        [b'd' | b'e' | b'i' | b'r' | b':', ..] => is_events(text),
        [b'{', ..] => is_chunks(text),
        _ => false,
    }
}

/// Server-sent events, each of which ends with a blank line.
fn is_events(text: &str) -> bool {
    let is_json = |line: &str| line[5..].trim_start().starts_with("{\"");
    let pairs = || text.lines().zip(text.lines().skip(1).chain([""]));
    let events = || pairs().filter(|(line, next)| line.starts_with("data:") && is_blank(next));
    ["data:", "event:", "id:", "retry:", ":"].iter().any(|it| text.starts_with(it))
        && text.contains('\n')
        && (events().count() > 1 || events().any(|(line, _)| is_json(line)))
}

/// The AI SDK's lines of a code and JSON. The code says what kind of JSON follows.
fn is_data_stream(text: &str) -> bool {
    let is_part = |line: &str| {
        line.split_once(':').is_some_and(|(code, json)| match node_of(json).map(|it| it.value) {
            Some(Value::Scalar(..)) => ["0", "3", "g"].contains(&code) && json.starts_with('"'),
            Some(_) => code.len() == 1,
            None => false,
        })
    };
    let marks = ["0:\"", "\"messageId\"", "\"toolCallId\"", "\"finishReason\""];
    marks.iter().any(|mark| text.contains(mark))
        && text.lines().filter(|line| !is_blank(line)).all(is_part)
}

/// Lines of JSON that start with a piece of Ollama's, OpenAI's or Gemini's answer.
fn is_chunks(text: &str) -> bool {
    let is_chunk = |line: Node| {
        let first = |key, inner| line.get(key)?.items().first()?.get(inner);
        let role = line.get("message").and_then(|message| message.get("role"));
        (line.get("done").is_some() && line.get("response").or(role).is_some())
            || first("choices", "delta").is_some()
            || is_geminis(&line)
    };
    text.trim_end().split_once('\n').and_then(|(first, _)| node_of(first)).is_some_and(is_chunk)
}
