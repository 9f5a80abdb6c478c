//! Requests to a judge, in the strictest response format that its server accepts.

use std::sync::Mutex;

use super::settings::JudgeSettings;
use crate::case::Speaker;
use crate::client::chat::{Chat, Completion, message};
use crate::client::{Refusal, Retrier};
use crate::error::Problems;
use crate::target::RunSettings;
use crate::threads::locked;

/// How a reply's form is asked for, strictest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Schema,
    Object,
    /// By the instructions alone, or by the user's own `response_format`.
    Instructions,
}

/// What a request asks for beyond the user's `params`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Extras {
    format: Format,
    /// A temperature of 0, which reasoning models refuse.
    is_greedy: bool,
    /// The server has accepted a request with these extras.
    are_accepted: bool,
}

impl Extras {
    /// The reduced extras to try next, if these may have caused `refusal`.
    fn after(self, refusal: &Refusal) -> Option<Self> {
        let said = refusal.reason.to_lowercase();
        let is_invalid = matches!(refusal.status, 400 | 422);
        if self.is_greedy && is_invalid && said.contains("temperature") {
            return Some(Self { is_greedy: false, ..self });
        }
        // Some servers do not say what they rejected, and some reject a format with status 500.
        let names_format = ["response_format", "json_schema", "json_object", "grammar"]
            .iter()
            .any(|name| said.contains(name));
        let format = match self.format {
            Format::Schema => Format::Object,
            Format::Object => Format::Instructions,
            Format::Instructions => return None,
        };
        (names_format || (is_invalid && !self.are_accepted)).then_some(Self { format, ..self })
    }

    /// The extras as JSON fields of a request.
    fn fields(self, schema: &str) -> Vec<(&'static str, String)> {
        let format = match self.format {
            Format::Schema => Some(format!(
                r#"{{"type":"json_schema","json_schema":{{"name":"verdict","strict":true,"schema":{schema}}}}}"#
            )),
            Format::Object => Some(r#"{"type":"json_object"}"#.into()),
            Format::Instructions => None,
        };
        let format = format.map(|format| ("response_format", format));
        format.into_iter().chain(self.is_greedy.then(|| ("temperature", "0".into()))).collect()
    }
}

pub(super) struct Connection {
    chat: Chat,
    retrier: Retrier,
    extras: Mutex<Extras>,
}

impl Connection {
    /// Reads the API key. No request is sent yet.
    pub fn open(settings: &JudgeSettings, run: &RunSettings) -> Result<Self, Problems> {
        let extras = Extras {
            format: if settings.has_param("response_format") {
                Format::Instructions
            } else {
                Format::Schema
            },
            is_greedy: !settings.has_param("temperature"),
            are_accepted: false,
        };
        let chat = settings.model.connect(run.timeout())?;
        Ok(Self { chat, retrier: run.retrier(), extras: extras.into() })
    }

    pub fn complete(&self, system: &str, user: &str, schema: &str) -> Result<Completion, String> {
        let messages = [message(Speaker::System, system), message(Speaker::User, user)];
        let mut extras = *locked(&self.extras);
        let completion = self.retrier.run(|| {
            loop {
                let error = match self.chat.complete(&messages, &extras.fields(schema)) {
                    Ok(completion) => return Ok(completion),
                    Err(error) => error,
                };
                let fewer = error.refusal.as_ref().and_then(|refusal| extras.after(refusal));
                extras = fewer.ok_or(error)?;
            }
        })?;
        // Remembered only after a success: a text that is too long is refused whatever the extras.
        let mut known = locked(&self.extras);
        *known = Extras {
            format: known.format.max(extras.format),
            is_greedy: known.is_greedy && extras.is_greedy,
            are_accepted: true,
        };
        Ok(completion)
    }
}
