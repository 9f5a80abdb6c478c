//! The calls that evalgate makes itself, to a model target or a judge. They need no server.

use std::sync::Arc;

use super::exchange::{Asker, Draw, Response};
use super::keys::Keys;
use super::passing::is_passing;
use super::player::{MISSED, STOPPED, Unanswered, Wanted};
use super::settings::{JUDGE, TARGET};
use super::shared::Cassette;
use crate::case::Step;
use crate::client::chat::{Answer, Chat, Model, Question};
use crate::client::{CallError, CallLimits, Secrets};
use crate::error::Problems;
use crate::threads::locked;

/// A model, behind the suite's cassette if it has one.
pub(crate) enum ModelClient {
    Direct(Chat),
    /// Without a chat under `replay`, which reads no key.
    Recorded {
        cassette: Arc<Cassette>,
        target: String,
        chat: Option<Chat>,
    },
}

impl ModelClient {
    pub fn connect(
        model: &Model,
        limits: CallLimits,
        cassette: Option<&Arc<Cassette>>,
    ) -> Result<Self, Problems> {
        let Some(cassette) = cassette.cloned() else {
            return model.connect(limits).map(Self::Direct);
        };
        let chat = cassette.mode().sends().then(|| model.connect(limits)).transpose()?;
        Ok(Self::Recorded { cassette, target: model.written_target(), chat })
    }

    /// Records its responses apart from those of a model with the same name at another server.
    pub fn routed(mut self, route: Option<u64>) -> Self {
        if let (Self::Recorded { target, .. }, Some(route)) = (&mut self, route) {
            *target += &format!("#{route:012x}");
        }
        self
    }

    /// To hide in what is said about a response.
    pub fn secrets(&self) -> &Secrets {
        match self {
            Self::Direct(chat) | Self::Recorded { chat: Some(chat), .. } => chat.secrets(),
            Self::Recorded { cassette, .. } => &cassette.secrets,
        }
    }

    /// Whether the cassette held a judge's answer to the `question` when the run began.
    pub fn has_verdict(&self, question: impl FnOnce() -> Question) -> bool {
        let Self::Recorded { cassette, target, .. } = self else { return false };
        let (head, body) = ([JUDGE, "POST", target], question().body);
        let request = cassette.request(head, body.as_bytes(), &mut Keys::new([]));
        cassette.player().has((request.key, Draw { repeat: 0, resend: 0 }))
    }

    /// `send` is called unless the cassette has the answer. It may word the question otherwise for a
    /// server that refuses it, and the answer is still recorded under `question`.
    pub fn complete(
        &self,
        (asker, case): (Asker, &str),
        question: &Question,
        send: impl FnOnce(&Chat) -> Result<Answer, CallError>,
    ) -> Result<Step, CallError> {
        let (cassette, target, chat) = match self {
            Self::Direct(chat) => return send(chat)?.step,
            Self::Recorded { cassette, target, chat } => (cassette, target, chat),
        };
        let (service, repeat, is_sampled) = match asker {
            Asker::Target { repeat } => (TARGET, repeat, true),
            Asker::Judge { .. } => (JUDGE, 0, false),
        };
        let head = [service, "POST", target];
        let request = cassette.request(head, question.body.as_bytes(), &mut Keys::new([]));
        let draw = Draw { repeat, resend: 0 };
        let wanted = Wanted { case: case.into(), asker, request, draw, is_sampled };
        let answered = cassette.player().answer(&wanted, || {
            let chat = chat.as_ref().ok_or_else(|| CallError::permanent(MISSED))?;
            let mut response = to_keep(send(chat))?;
            response.body = Keys::new([]).spelt_out(response.body, &cassette.secrets);
            Ok(response.hide(&cassette.secrets))
        });
        let response = answered.map_err(|unanswered| match unanswered {
            Unanswered::<CallError>::Failed(error) => {
                let why = format!("failed: {}", error.message);
                locked(&cassette.notes).not_kept.insert(wanted.slot(), why);
                error
            }
            Unanswered::Missed => CallError::permanent(MISSED),
            Unanswered::Stopped => CallError::permanent(STOPPED),
        })?;
        let body = response.restored_body(&cassette.secrets);
        let body = String::from_utf8_lossy(&body);
        match response.status {
            ..300 => question.read(&body, self.secrets()),
            _ => Err(CallError::permanent(body)),
        }
    }
}

/// A lasting refusal is kept as its message, so that `max_errors` can allow for it.
fn to_keep(sent: Result<Answer, CallError>) -> Result<Response, CallError> {
    match sent {
        Ok(answer) => Ok(Response::of_today(200, "application/json", answer.body.into())),
        Err(CallError { refusal: Some(refusal), message, .. })
            if refusal.status >= 400 && !is_passing(refusal.status) =>
        {
            Ok(Response::of_today(refusal.status, "text/plain", message.into()))
        }
        Err(error) => Err(error),
    }
}
