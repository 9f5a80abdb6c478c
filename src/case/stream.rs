//! The frames of a streamed response, which are no answer.

use crate::document::{Node, Value, json};
use crate::error::Place;
use crate::text::is_blank;

/// Most texts are told apart by their first two bytes.
pub(super) fn is_stream(text: &str) -> bool {
    match text.as_bytes() {
        [b'0'..=b'9' | b'a'..=b'k', b':', ..] => is_data_stream(text),
        [b'd' | b'e' | b'i' | b'r' | b':', ..] => is_events(text),
        [b'{', ..] => is_chunks(text),
        _ => false,
    }
}

fn parsed(text: &str) -> Option<Node> {
    json::parse(text, &Place::file("")).ok()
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
        line.split_once(':').is_some_and(|(code, json)| match parsed(json).map(|it| it.value) {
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
            || first("candidates", "content").is_some_and(|it| it.get("parts").is_some())
    };
    text.trim_end().split_once('\n').and_then(|(first, _)| parsed(first)).is_some_and(is_chunk)
}
