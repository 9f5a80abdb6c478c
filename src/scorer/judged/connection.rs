//! Requests to a judge, in the strictest response format that its server accepts.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use super::settings::JudgeSettings;
use super::verdict::{Bounds, Form};
use crate::case::{Case, Speaker};
use crate::cassette::{Asker, Cassette, ModelClient};
use crate::client::chat::{Answer, Chat, Completion, Model, Question, message};
use crate::client::{CallError, Refusal, Retrier};
use crate::error::Problems;
use crate::targets::RunSettings;
use crate::threads::locked;

/// How a reply's form is asked for, strictest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Schema,
    SchemaWithoutBounds,
    Object,
    /// By the instructions alone, or by the user's own `response_format`.
    Instructions,
}

impl Format {
    /// The request's `response_format`.
    fn json(self, form: &impl Form) -> Option<String> {
        let schema = match self {
            Self::Schema => form.schema(Bounds::Stated),
            Self::SchemaWithoutBounds => form.schema(Bounds::LeftOut),
            Self::Object => return Some(r#"{"type":"json_object"}"#.into()),
            Self::Instructions => return None,
        };
        Some(format!(
            r#"{{"type":"json_schema","json_schema":{{"name":"verdict","strict":true,"schema":{schema}}}}}"#
        ))
    }

    /// The next looser format that makes a different request for this form.
    fn looser(self, form: &impl Form) -> Option<Self> {
        [Self::SchemaWithoutBounds, Self::Object, Self::Instructions]
            .into_iter()
            .find(|&next| next > self && next.json(form) != self.json(form))
    }
}

/// What a request asks for beyond the user's `params`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Extras {
    format: Format,
    /// A temperature of 0, which reasoning models refuse.
    is_greedy: bool,
    /// The instructions have a message of their own, which some chat templates refuse.
    has_system: bool,
}

impl Extras {
    /// The extras as JSON fields of a request.
    fn fields(self, form: &impl Form) -> Vec<(&'static str, String)> {
        let format = self.format.json(form).map(|format| ("response_format", format));
        format.into_iter().chain(self.is_greedy.then(|| ("temperature", "0".into()))).collect()
    }
}

pub(super) struct Connection {
    client: ModelClient,
    model: Model,
    retrier: Retrier,
    strictest: Extras,
    extras: Mutex<Extras>,
    /// Each `response_format` that the server has taken. It may take one schema and refuse another.
    accepted: Mutex<HashSet<Option<String>>>,
    outage: Mutex<Option<(usize, String)>>,
}

impl Connection {
    /// Reads the API key. No request is sent yet.
    pub fn open(
        settings: &JudgeSettings,
        run: &RunSettings,
        cassette: Option<&Arc<Cassette>>,
    ) -> Result<Self, Problems> {
        let strictest = Extras {
            format: if settings.has_param("response_format") {
                Format::Instructions
            } else {
                Format::Schema
            },
            is_greedy: !settings.has_param("temperature"),
            has_system: true,
        };
        let client =
            ModelClient::connect(&settings.model, run.limits(), cassette)?.routed(settings.route);
        let (model, extras) = (settings.model.clone(), strictest.into());
        let (accepted, outage) = Default::default();
        Ok(Self { client, model, retrier: run.retrier(), strictest, extras, accepted, outage })
    }

    /// How many of the latest calls, in a row, found the server down, and how the first did.
    pub fn outage(&self) -> Option<(usize, String)> {
        locked(&self.outage).clone()
    }

    /// Also says whether the server was called, as the cassette may have the verdict.
    pub fn complete(
        &self,
        case: &Case,
        messages: [&str; 2],
        form: &impl Form,
    ) -> (Result<Completion, String>, bool) {
        // It is recorded as it is first asked, since what the server has refused so far depends on order.
        let question = self.question(messages, self.strictest, form);
        let asker = Asker::Judge { for_ref: case.details.as_ref().and_then(|it| it.ref_reply) };
        let mut is_sent = false;
        let completion = self.client.complete((asker, &case.lasting_id()), &question, |chat| {
            is_sent = true;
            self.send(chat, messages, form)
        });
        let completion = completion.map_err(|error| error.message).map(|mut completion| {
            self.client.secrets().hide_in(&mut completion.text);
            completion
        });
        (completion, is_sent)
    }

    fn send(
        &self,
        chat: &Chat,
        messages: [&str; 2],
        form: &impl Form,
    ) -> Result<Answer, CallError> {
        let mut extras = *locked(&self.extras);
        let (mut seems_down, mut refusal) = (false, None);
        let answer = self.retrier.run(|| {
            loop {
                let error = match chat.ask(&self.question(messages, extras, form)) {
                    Ok(answer) => return Ok(answer),
                    Err(error) => error,
                };
                (seems_down, refusal) = (error.is_temporary(), error.refusal.clone());
                let fewer = error.refusal.as_ref().and_then(|it| self.after(it, extras, form));
                extras = fewer.ok_or(error)?;
            }
        });
        let mut outage = locked(&self.outage);
        match answer.as_ref().err().filter(|_| seems_down) {
            Some(why) => outage.get_or_insert_with(|| (0, why.clone())).0 += 1,
            None => *outage = None,
        }
        let answer = answer.map_err(|why| CallError { refusal, ..CallError::permanent(why) })?;
        // The extras are remembered only after a success, as a text that is too long is refused with any.
        locked(&self.accepted).insert(extras.format.json(form));
        let mut known = locked(&self.extras);
        *known = Extras {
            format: known.format.max(extras.format),
            is_greedy: known.is_greedy && extras.is_greedy,
            has_system: known.has_system && extras.has_system,
        };
        Ok(answer)
    }

    fn question(&self, [system, user]: [&str; 2], extras: Extras, form: &impl Form) -> Question {
        let messages = if extras.has_system {
            vec![message(Speaker::System, system), message(Speaker::User, user)]
        } else {
            vec![message(Speaker::User, &format!("{system}\n\n{user}"))]
        };
        self.model.question(&messages, &extras.fields(form))
    }

    /// The reduced extras to try next, if those `sent` may have caused `refusal`.
    fn after(&self, refusal: &Refusal, sent: Extras, form: &impl Form) -> Option<Extras> {
        let said = refusal.reason.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let is_invalid = matches!(refusal.status, 400 | 422);
        if sent.is_greedy && is_invalid && names(&["temperature"]) {
            return Some(Extras { is_greedy: false, ..sent });
        }
        // Gemma's chat template; OpenAI's first reasoning models; Gemma at Google.
        let about_system = ["system role", "does not support 'system'", "developer instruction"];
        if sent.has_system && names(&about_system) {
            return Some(Extras { has_system: false, ..sent });
        }
        // Some servers do not say what they rejected, and some reject a format with status 500.
        let may_be_the_format =
            names(&["response_format", "json_schema", "json_object", "grammar"])
                || (is_invalid && !locked(&self.accepted).contains(&sent.format.json(form)));
        Some(Extras { format: sent.format.looser(form).filter(|_| may_be_the_format)?, ..sent })
    }
}
