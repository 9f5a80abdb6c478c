//! Requests to a judge, in the strictest response format that its server accepts.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use super::settings::JudgeSettings;
use super::verdict::{Bounds, Form};
use crate::case::{Case, Message, Speaker, Spend, Step, Usage};
use crate::cassette::{Asker, Cassette, ModelClient};
use crate::client::chat::{Answer, Api, Chat, Model, Question};
use crate::client::{CallError, Refusal, Retrier};
use crate::error::Problems;
use crate::targets::RunSettings;
use crate::text::without_reasoning;
use crate::threads::locked;

/// How a reply's form is asked for, strictest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Schema,
    SchemaWithoutBounds,
    Object,
    /// By the instructions alone, or by the user's own format.
    Instructions,
}

impl Format {
    /// The field of a request that asks for it.
    fn field(self, api: Api, form: &impl Form) -> Option<Field> {
        match self {
            Self::Schema => api.json_format(Some(&form.schema(Bounds::Stated))),
            Self::SchemaWithoutBounds => api.json_format(Some(&form.schema(Bounds::LeftOut))),
            Self::Object => api.json_format(None),
            Self::Instructions => None,
        }
    }

    /// The next looser format that makes a different request for this form.
    fn looser(self, api: Api, form: &impl Form) -> Option<Self> {
        [Self::SchemaWithoutBounds, Self::Object, Self::Instructions]
            .into_iter()
            .find(|&next| next > self && next.field(api, form) != self.field(api, form))
    }
}

/// A name, and a value in JSON.
type Field = (&'static str, String);

/// What a request asks for beyond the user's `params`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Extras {
    format: Format,
    /// The instructions have a message of their own, which some chat templates refuse.
    has_system: bool,
}

pub(super) struct Connection {
    client: ModelClient,
    model: Model,
    retrier: Retrier,
    strictest: Extras,
    extras: Mutex<Extras>,
    /// Cassettes may hold this judge's verdicts under a request with `temperature: 0`, as it once had.
    was_greedy: bool,
    /// Each format that the server has taken. It may take one schema and refuse another.
    accepted: Mutex<HashSet<Option<Field>>>,
    outage: Mutex<Option<(usize, String)>>,
}

impl Connection {
    /// Reads the API key. No request is sent yet.
    pub fn open(
        settings: &JudgeSettings,
        run: &RunSettings,
        cassette: Option<&Arc<Cassette>>,
    ) -> Result<Self, Problems> {
        let api = settings.model.api;
        let format = match api {
            _ if settings.model.sets_format() => Format::Instructions,
            Api::Anthropic => Format::SchemaWithoutBounds,
            Api::Chat | Api::Responses => Format::Schema,
        };
        let strictest = Extras { format, has_system: true };
        let was_greedy = api == Api::Chat && settings.params.get("temperature").is_none();
        let client =
            ModelClient::connect(&settings.model, run.limits(), cassette)?.routed(settings.route);
        let (model, extras) = (settings.model.clone(), strictest.into());
        let (accepted, outage) = Default::default();
        Ok(Self {
            client,
            model,
            retrier: run.retrier(),
            strictest,
            extras,
            was_greedy,
            accepted,
            outage,
        })
    }

    /// How many of the latest calls, in a row, found the server down, and how the first did.
    pub fn outage(&self) -> Option<(usize, String)> {
        locked(&self.outage).clone()
    }

    /// Also says what was spent, which is nothing if the cassette has the verdict.
    pub fn complete(
        &self,
        case: &Case,
        messages: [&str; 2],
        form: &impl Form,
    ) -> (Result<String, String>, Spend) {
        // It is recorded as it is first asked, since what the server has refused so far depends on order.
        let first = |added| self.question(messages, self.strictest, form, added);
        let greedy = || first(Some(("temperature", "0".into())));
        let is_kept_so = self.was_greedy && self.client.has_verdict(greedy);
        let question = if is_kept_so { greedy() } else { first(None) };
        let asker = Asker::Judge { for_ref: case.details.as_ref().and_then(|it| it.ref_reply) };
        let mut spent = Spend::default();
        let step = self.client.complete((asker, &case.lasting_id()), &question, |chat| {
            let mut usage = None;
            let answer = self.send(chat, messages, form, &mut usage);
            spent = Spend::of_call(usage);
            answer
        });
        let text = step.map_err(|error| error.message).and_then(|Step { reply, .. }| {
            if reply.is_cut_short {
                return Err("the judge stopped at the token limit; raise it in `params`".into());
            }
            let answer = reply.output.as_deref().and_then(without_reasoning);
            let mut text = answer.unwrap_or_default().to_owned();
            self.client.secrets().hide_in(&mut text);
            Ok(text)
        });
        (text, spent)
    }

    /// Adds the tokens of every attempt to `usage`.
    fn send(
        &self,
        chat: &Chat,
        messages: [&str; 2],
        form: &impl Form,
        usage: &mut Option<Usage>,
    ) -> Result<Answer, CallError> {
        let mut extras = *locked(&self.extras);
        let (mut seems_down, mut refusal) = (false, None);
        let answer = self.retrier.run(|| {
            loop {
                let answer = chat.ask(&self.question(messages, extras, form, None));
                let step = answer.as_ref().and_then(|answer| answer.step.as_ref());
                *usage = Usage::sum([*usage, step.map_or_else(|it| it.usage, |it| it.reply.usage)]);
                let error = match answer {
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
        locked(&self.accepted).insert(extras.format.field(self.model.api, form));
        let mut known = locked(&self.extras);
        *known = Extras {
            format: known.format.max(extras.format),
            has_system: known.has_system && extras.has_system,
        };
        Ok(answer)
    }

    fn question(
        &self,
        [system, user]: [&str; 2],
        extras: Extras,
        form: &impl Form,
        added: Option<Field>,
    ) -> Question {
        let messages = if extras.has_system {
            vec![Message::new(Speaker::System, system), Message::new(Speaker::User, user)]
        } else {
            vec![Message::new(Speaker::User, &format!("{system}\n\n{user}"))]
        };
        let format = extras.format.field(self.model.api, form);
        self.model.question(&messages, &format.into_iter().chain(added).collect::<Vec<_>>())
    }

    /// The reduced extras to try next, if those `sent` may have caused `refusal`.
    fn after(&self, refusal: &Refusal, sent: Extras, form: &impl Form) -> Option<Extras> {
        let api = self.model.api;
        let said = refusal.reason.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let is_invalid = matches!(refusal.status, 400 | 422);
        // Gemma's chat template; OpenAI's first reasoning models; Gemma at Google.
        let about_system = ["system role", "does not support 'system'", "developer instruction"];
        if sent.has_system && names(&about_system) {
            return Some(Extras { has_system: false, ..sent });
        }
        // Some servers do not say what they rejected, and some reject a format with status 500.
        let may_be_the_format =
            names(&["response_format", "json_schema", "json_object", "grammar"])
                || (is_invalid && !locked(&self.accepted).contains(&sent.format.field(api, form)));
        Some(Extras {
            format: sent.format.looser(api, form).filter(|_| may_be_the_format)?,
            ..sent
        })
    }
}
