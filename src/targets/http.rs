//! Any HTTP service.

use std::sync::Arc;

use super::events::Events;
use super::exchange::{read_reply, read_text, request_json, require_fields, require_placeholder};
use super::pointer::{Pointer, follow};
use super::{Built, CallError, Kind, RunSettings, Setup, Started, Target};
use crate::case::{
    Case, Finish, Part, Reply, ReplyKeys, Request, Stream, ToolCall, ToolCalls, Usage,
};
use crate::cassette::Cassette;
use crate::client::http::{Connection, Headers, Method, Received, Service, Url};
use crate::client::template::{JsonTemplate, Placeholder, Template};
use crate::client::{reply_json, reported_error};
use crate::document::{Entry, Node, Value};
use crate::error::{Problem, Problems};
use crate::setting::{Key, Section, Setting, check_keys, has_required_keys, map_schema, section};

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "http",
    about: "An HTTP service, with JSON pointers to the parts of its response.",
    schema: || map_schema(&[Settings::KEYS, &pointer_keys()]),
    build,
}];

section! {
    struct Settings {
        /// Where to send each request. `{{input}}` fills a value, and `${NAME}` reads the environment.
        url: Url,
        /// If left out, `POST`; `GET` if the URL holds a placeholder and there is no `body`.
        method: Option<Method>,
        /// Headers. `${NAME}` reads the environment.
        headers: Headers = Headers::default(),
        /// The JSON to send, with placeholders in its strings. If left out, the case's `id` and `input`.
        body: Option<JsonTemplate>,
        /// In a stream, the name or `type` of the events that hold the output.
        event: Option<String>,
    }
}

/// Each key of a reply is also a key of the target, and holds a pointer to it.
fn pointer_keys() -> Vec<Key> {
    const ABOUT: &str = "A JSON pointer to this part of the reply in the response, in which `*` stands for each item of a \
        list. Without any pointer, the whole response is the output.";
    // Only LangChain's own messages have this key, and `messages` reads those.
    let keys = ReplyKeys::KEYS.iter().filter(|key| key.names[0] != "invalid_tool_calls");
    keys.map(|key| Key { about: ABOUT, schema: Pointer::schema, ..*key }).collect()
}

fn build(node: &Node, _: &Setup<'_>) -> Built {
    let (keys, mut problems) = (pointer_keys(), Problems::default());
    let are_known = problems.keep(check_keys(node, &[Settings::KEYS, &keys])).is_some();
    // A misspelt key is not also reported as missing.
    let is_readable = are_known || has_required_keys(node, &[Settings::KEYS]);
    let settings = is_readable.then(|| problems.keep(Settings::read_keys(node))).flatten();
    let pointer =
        |key: &Key| Some((key.names[0], problems.keep(Pointer::read(node.get(key.names[0])?))?));
    let pointers = keys.iter().filter_map(pointer).collect();
    let Settings { url, method, headers, body, event } =
        settings.filter(|_| problems.is_empty()).ok_or(problems)?;
    let asks_by_url = body.is_none() && url.0.placeholders().next().is_some();
    let method = method.unwrap_or(if asks_by_url { Method::Get } else { Method::Post });
    let http = Http { service: Service { method, url, headers }, body, event, pointers };
    let fault = match (method, &http.body, &http.pointers[..]) {
        (Method::Get, Some(_), _) => Some(("a `GET` request has no `body`", "use `POST`")),
        (.., [("usage", _)]) => {
            Some(("only `usage` would be read", "add `output`, like `/answer`"))
        }
        _ => None,
    };
    if let Some((message, help)) = fault {
        return Err(Problem::at(&node.place, message).help(help).into());
    }
    if method == Method::Get || http.body.is_some() {
        require_placeholder(&http.templates(), &node.place)?;
    }
    Ok(Box::new(http))
}

#[derive(Clone)]
struct Http {
    service: Service,
    body: Option<JsonTemplate>,
    event: Option<String>,
    /// Each pointer, with the key of the reply that it fills.
    pointers: Vec<(&'static str, Pointer)>,
}

impl Http {
    fn templates(&self) -> Vec<&Template> {
        self.service.templates().chain(self.body.iter().flat_map(JsonTemplate::templates)).collect()
    }
}

impl Target for Http {
    fn start(&self, settings: &RunSettings, _: Option<&Arc<Cassette>>) -> Started {
        let (http, connection) = (self.clone(), self.service.connect(settings.limits())?);
        Ok(Arc::new(move |request: &Request| http.ask(&connection, request)))
    }

    fn identity(&self) -> String {
        let body = self.body.as_ref().map(|body| &body.source);
        let pointers: Vec<_> =
            self.pointers.iter().map(|(key, pointer)| (key, &pointer.0)).collect();
        let event = self.event.as_ref().map(|event| format!(" {event}")).unwrap_or_default();
        format!("http {} {}{event}", self.service.identity(), serde_json::json!([body, pointers]))
    }

    fn gives(&self, part: Part<'_>) -> bool {
        let has = |wanted| self.pointers.iter().any(|&(key, _)| key == wanted);
        match part {
            Part::Output => {
                has("output") || self.gives(Part::ToolCalls) || self.pointers.is_empty()
            }
            Part::ToolCalls => has("tool_calls") || has("messages"),
            Part::ContextTexts | Part::ContextIds => has("contexts"),
            Part::Stage(_) => has("stages"),
        }
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        let templates = self.templates();
        require_fields(&templates, cases)?;
        let sends_messages = (self.body.is_none() && self.service.method != Method::Get)
            || templates
                .iter()
                .flat_map(|it| it.placeholders())
                .any(|it| *it == Placeholder::Messages);
        let alone = cases.iter().find(|case| case.earlier_turns() > 0 && !sends_messages);
        let warning = alone.map(|case| {
            Problem::at(&case.place, format!("`{}` is sent without the turns before it", case.id))
                .help("put `\"{{messages}}\"` in the target's `body`")
        });
        Ok(warning.into_iter().collect())
    }
}

impl Http {
    fn ask(&self, connection: &Connection, request: &Request) -> Result<Reply, CallError> {
        let Self { service, body, event, pointers } = self;
        let secrets = &connection.secrets;
        let body = match body {
            Some(body) => Some(body.fill(request)),
            None => (service.method != Method::Get).then(|| request_json(request)),
        };
        let Received { text, is_stream } = connection.receive(Some(request), body.as_deref())?;
        let is_stream = is_stream || Stream::is_in(&text);
        if pointers.is_empty() && is_stream {
            return Err(CallError::permanent(
                "the reply is a stream of events; point `output` at the text in each, like `/choices/0/delta/content`",
            ));
        } else if pointers.is_empty() {
            return read_text(text.strip_suffix('\n').unwrap_or(&text), secrets);
        }
        let pointer_of = |wanted| pointers.iter().find(|it| it.0 == wanted).map(|it| &*it.1.0);
        let mut events = is_stream.then(|| Events::read(&text, event.as_deref(), secrets));
        let fault = events.as_mut().and_then(|events| events.fault.take());
        let reason = events.as_ref().map_or("", |events| &events.reason);
        let finish = Finish::of(reason);
        let response = match &events {
            Some(events) => events.all(),
            None => reply_json(&text, secrets)?,
        };
        let find = |key, pointer: &str| match &events {
            Some(events) => events.find(key, pointer),
            None => Ok(follow(&response, pointer)),
        };
        let found_for = |key| find(key, pointer_of(key)?).ok()?;
        let usage = found_for("usage").and_then(|usage| Usage::read(&usage).ok());
        let paid = |error: CallError| CallError { usage: usage.or(error.usage), ..error };
        fault.map_or(Ok(()), Err).map_err(paid)?;
        let place = response.place.clone();
        let mut entries = Vec::new();
        let calls = found_for("tool_calls").and_then(|calls| ToolCalls::read(&calls).ok());
        let has_calls = calls.is_some_and(|calls| !calls.0.is_ok_and(|it| it.is_empty()));
        let has = |key| pointer_of(key).is_some();
        let has_output = has("output") || has("messages");
        for &(key, Pointer(ref pointer)) in pointers {
            let found = find(key, pointer).map_err(paid)?;
            // APIs leave out the text beside a call, and the calls beside a text.
            let may_lack = match key {
                "output" => has_calls,
                // A pointer that misses the calls would let every forbidden one through.
                "tool_calls" => {
                    has_output
                        && (found.is_some()
                            || has("messages")
                            || !ToolCall::may_be_in("", &response))
                }
                _ => false,
            };
            if may_lack && found.as_ref().is_none_or(|node| node.value == Value::Null) {
                continue;
            }
            let Some(node) = found.filter(|node| key != "output" || node.value != Value::Null)
            else {
                let start = secrets.quote(&text);
                let what =
                    if is_stream { "no event of the stream has" } else { "the reply has no" };
                let message = format!("{what} {key} at `{pointer}`: `{start}`");
                let error = CallError::permanent(message);
                return Err(paid(reported_error(&text, secrets).unwrap_or(error)));
            };
            entries.push(Entry { key: key.into(), place: place.clone(), node });
        }
        let mut reply =
            read_reply(&Node { value: Value::Map(entries), place }, secrets).map_err(paid)?;
        reply.is_cut_short |= finish == Finish::TokenLimit;
        reply.unknown_finish =
            (finish == Finish::Unknown).then(|| reason.into()).or(reply.unknown_finish);
        Ok(reply)
    }
}
