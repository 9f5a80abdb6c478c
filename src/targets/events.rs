//! The parts of a reply in a stream, where a pointer applies to each event.

use super::merged;
use super::pointer::follow;
use crate::case::{Event, Finish, Stream};
use crate::client::{CallError, Retry, Secrets, reported_error};
use crate::document::{Node, Value, json};
use crate::error::Place;

/// Words in the kinds of event whose text is no part of the answer.
const ASIDES: [&str; 5] = ["reasoning", "thinking", "thought", "tool", "_call"];
const BROKE_OFF: &str = "the stream of events broke off";

pub(super) struct Events<'a> {
    /// Each event, with its data as JSON or else as a text.
    events: Vec<(Event, Node)>,
    /// The suite's `event`.
    wanted: Option<&'a str>,
    secrets: &'a Secrets,
    /// Why the model stopped, in the provider's words.
    pub reason: String,
    /// Why the stream is not to be scored. Its usage still counts.
    pub fault: Option<CallError>,
}

impl<'a> Events<'a> {
    pub fn read(text: &str, wanted: Option<&'a str>, secrets: &'a Secrets) -> Self {
        let stream = Stream::parse(text);
        let refuse = |what: &str, event: &Event| {
            CallError::permanent(format!("the stream has {what}: `{}`", secrets.quote(&event.data)))
        };
        let reason = secrets.quote(stream.finish_reason().unwrap_or_default());
        let mut fault = match stream.events.iter().find(|event| event.is_error()) {
            Some(event) => reported_error(&event.data, secrets).or(Some(refuse("an error", event))),
            None if stream.is_cut() => Some(CallError::new(BROKE_OFF, Retry::Soon)),
            None => Finish::of(&reason).fault(false, false).map(CallError::permanent),
        };
        // In a stream of plain text, a piece such as `42` or `{}` only looks like JSON.
        let has_keys = |it: &Event| it.json.as_ref().is_some_and(|it| !it.entries().is_empty());
        let is_quoted = |it: &Event| it.json.is_some() && it.data.starts_with('"');
        let is_json = stream.events.iter().any(has_keys) || stream.events.iter().all(is_quoted);
        let mut events = Vec::new();
        for event in stream.events {
            let data = match &event.json {
                _ if matches!(event.kind(), "ping" | "end" | "done") && !has_keys(&event) => {
                    continue;
                }
                _ if !is_json => Node::text(&event.data, Place::file("reply")),
                Some(json) => json.clone(),
                None => {
                    fault.get_or_insert_with(|| refuse("an event that is not JSON", &event));
                    continue;
                }
            };
            events.push((event, data));
        }
        Self { events, wanted, secrets, reason, fault }
    }

    /// The data of each event under its name, which may be all that marks it as a call.
    pub fn all(&self) -> Node {
        let named = self.events.iter().map(|(event, data)| (&*event.name, data.clone()));
        Node::map(named, Place::file("reply"))
    }

    /// What the events hold together for this `key` of a reply.
    pub fn find(&self, key: &str, pointer: &str) -> Result<Option<Node>, CallError> {
        let found = self.events.iter().filter_map(|(_, data)| follow(data, pointer));
        let mut found = found.filter(|node| node.value != Value::Null);
        let is_piece = |(_, data): &(_, Node)| follow(data, "/delta/partial_json").is_some();
        let gather = |earlier: Node, later: Node| {
            let place = later.place.clone();
            let (mut items, later) = (earlier.into_items(), later.into_items());
            // Some services send all that they have so far in each event.
            let repeats =
                items.iter().map(json::write).eq(later.iter().take(items.len()).map(json::write));
            if repeats && key != "tool_calls" {
                items.clear();
            }
            items.extend(later);
            Node::list(items, place)
        };
        match key {
            "output" => self.text(pointer),
            "usage" => Ok(self.usage(pointer)),
            "stages" => Ok(found.next_back()),
            "tool_calls" if self.events.iter().any(is_piece) => Err(CallError::permanent(
                "the stream gives tool calls in pieces; ask for the whole response",
            )),
            _ => Ok(found.reduce(gather)),
        }
    }

    /// Anthropic counts the input in its first event, under `message`, and the output in a later one.
    fn usage(&self, pointer: &str) -> Option<Node> {
        let pointer = if pointer == "/message/usage" { "/usage" } else { pointer };
        let holders = self.events.iter().flat_map(|(_, data)| [data.get("message"), Some(data)]);
        let found =
            holders.filter_map(|it| follow(it?, pointer)).filter(|it| it.value != Value::Null);
        found.reduce(|earlier, later| merged("usage", earlier, later))
    }

    /// Returns `None` for no text at all, as streams open with an empty piece whatever follows.
    fn text(&self, pointer: &str) -> Result<Option<Node>, CallError> {
        let is_wanted = |event: &Event| match self.wanted {
            Some(wanted) => event.name == wanted || event.kind() == wanted,
            None => !ASIDES.iter().any(|word| event.kind().contains(word)),
        };
        let (mut text, mut first_kind) = (String::new(), None);
        for (event, data) in self.events.iter().filter(|(event, _)| is_wanted(event)) {
            let (before, kind) = (text.len(), event.kind());
            add_texts(data, pointer, &mut text);
            // The other kind may be a note on progress, or the whole answer again.
            if text.len() > before
                && *first_kind.get_or_insert(kind) != kind
                && self.wanted.is_none()
            {
                let [first, other] =
                    [first_kind.unwrap_or_default(), kind].map(|it| self.secrets.quote(it));
                return Err(CallError::permanent(format!(
                    "events of the kinds `{first}` and `{other}` have text at `{pointer}`; name the one with the answer under `event`"
                )));
            }
        }
        Ok((!text.trim().is_empty()).then(|| Node::text(text, Place::file("reply"))))
    }
}

/// Under `*`, passes over the items that have no text. Gemini marks its reasoning as `thought`.
fn add_texts(node: &Node, pointer: &str, text: &mut String) {
    let (before, after) = pointer.split_once("/*").unwrap_or((pointer, ""));
    if before.len() < pointer.len() {
        let items = follow(node, before).map(Node::into_items).unwrap_or_default();
        return items.iter().for_each(|item| add_texts(item, after, text));
    }
    let holder = pointer.rsplit_once('/').and_then(|(holder, _)| follow(node, holder));
    if holder.is_none_or(|holder| holder.text_at("thought") != Some("true")) {
        text.extend(follow(node, pointer).as_ref().and_then(Node::as_str));
    }
}
