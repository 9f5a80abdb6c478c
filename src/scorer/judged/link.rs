//! Requests to a judge, with as much structure as its server takes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::settings::JudgeSettings;
use crate::client::chat::{Chat, Completion, Endpoint, Params};
use crate::client::{CallError, Retrier};
use crate::document::{Entry, Node, Value, json};
use crate::error::Problems;
use crate::setting::Setting;

/// How a reply's form is asked for, strictest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Schema,
    Object,
    /// By the instructions alone, or by the user's own `response_format`.
    Words,
}

/// What a request asks for beyond the user's `params`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Wishes {
    format: Format,
    /// A temperature of 0, which reasoning models refuse.
    is_greedy: bool,
    /// The server has answered under them.
    are_granted: bool,
}

impl Wishes {
    /// The wishes to try next, if `error` may be a refusal of these.
    fn after(self, error: &CallError) -> Option<Self> {
        let said = error.message.split_once(": HTTP ")?.1.to_lowercase();
        let is_invalid = said.starts_with("400") || said.starts_with("422");
        if self.is_greedy && is_invalid && said.contains("temperature") {
            return Some(Self { is_greedy: false, ..self });
        }
        // Not every server says what it could not take, and some answer 500.
        let names_format = ["response_format", "json_schema", "json_object", "grammar"]
            .iter()
            .any(|name| said.contains(name));
        let format = match self.format {
            Format::Schema => Format::Object,
            Format::Object => Format::Words,
            Format::Words => return None,
        };
        (names_format || (is_invalid && !self.are_granted)).then_some(Self { format, ..self })
    }

    /// As a JSON object.
    fn params(self, schema: &str) -> String {
        let format = match self.format {
            Format::Schema => Some(format!(
                r#"{{"type":"json_schema","json_schema":{{"name":"verdict","strict":true,"schema":{schema}}}}}"#
            )),
            Format::Object => Some(r#"{"type":"json_object"}"#.into()),
            Format::Words => None,
        };
        let format = format.map(|format| format!(r#""response_format":{format}"#));
        let greedy = self.is_greedy.then(|| r#""temperature":0"#.into());
        format!("{{{}}}", format.into_iter().chain(greedy).collect::<Vec<_>>().join(","))
    }
}

pub(super) struct Link {
    timeout: Duration,
    retrier: Retrier,
    wishes: Mutex<Wishes>,
    /// By what they add to the user's `params`.
    chats: Mutex<HashMap<String, Arc<Chat>>>,
}

impl Link {
    pub fn new(settings: &JudgeSettings, timeout: Duration, retrier: Retrier) -> Self {
        let is_set = |name: &str| settings.params.iter().any(|entry| entry.key == name);
        let wishes = Wishes {
            format: if is_set("response_format") { Format::Words } else { Format::Schema },
            is_greedy: !is_set("temperature"),
            are_granted: false,
        };
        Self { timeout, retrier, wishes: wishes.into(), chats: Mutex::default() }
    }

    /// Reads the key, and sends nothing.
    pub fn check(&self, settings: &JudgeSettings) -> Result<(), Problems> {
        self.chat(settings, "{}".into()).map(drop)
    }

    pub fn complete(
        &self,
        settings: &JudgeSettings,
        system: &str,
        user: &str,
        schema: &str,
    ) -> Result<Completion, String> {
        let mut wishes = *locked(&self.wishes);
        let completion = self.retrier.run(|| {
            loop {
                let chat = self.chat(settings, wishes.params(schema));
                let chat = chat.map_err(|problems| CallError::lasting(problems.to_string()))?;
                match chat.complete(Some(system), user) {
                    Ok(completion) => return Ok(completion),
                    Err(error) => wishes = wishes.after(&error).ok_or(error)?,
                }
            }
        })?;
        // Only now, as a text that is too long is refused under any wishes.
        let mut known = locked(&self.wishes);
        *known = Wishes {
            format: known.format.max(wishes.format),
            is_greedy: known.is_greedy && wishes.is_greedy,
            are_granted: true,
        };
        Ok(completion)
    }

    fn chat(&self, settings: &JudgeSettings, added: String) -> Result<Arc<Chat>, Problems> {
        let mut chats = locked(&self.chats);
        if let Some(chat) = chats.get(&added) {
            return Ok(Arc::clone(chat));
        }
        let parsed = json::parse(&added, &settings.place)?;
        let entries: Vec<Entry> = [&settings.params, parsed.entries()].concat();
        let params = Params::read(&Node { value: Value::Map(entries), ..parsed })?;
        let model = Endpoint { params, ..settings.endpoint.clone() }.settle()?;
        let chat = Arc::new(model.connect(self.timeout)?);
        chats.insert(added, Arc::clone(&chat));
        Ok(chat)
    }
}

/// No holder of these locks can leave its value half changed.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
