//! A model is asked, and given the results of its calls, until it answers.

use super::{Attempts, CallError};
use crate::case::{Message, Reply, Request};
use crate::cassette::{Asker, ModelClient};
use crate::client::chat::{Model, calls_to_answer};

pub(super) struct ToolLoop {
    pub client: ModelClient,
    pub model: Model,
    /// The field of a request that offers the tools.
    pub tools: Option<(&'static str, String)>,
    pub max_steps: usize,
}

impl ToolLoop {
    /// Without stubs, a call to a tool is the model's answer.
    pub fn run(
        &self,
        request: &Request,
        mut messages: Vec<Message>,
        attempts: Attempts<'_>,
    ) -> Result<Reply, CallError> {
        let (opening, mut reply, mut was_paused) = (messages.len(), Reply::default(), false);
        let asker = (Asker::Target { repeat: request.repeat() }, request.id());
        for number in 1..=self.max_steps {
            let question = self.model.question(&messages, self.tools.as_slice());
            let ask = || self.client.complete(asker, &question, |chat| chat.ask(&question));
            let mut step = attempts(&ask)?;
            // The arguments of a call that was cut are not those that the model meant.
            let is_answered = request.stubs.is_some() && !step.reply.is_cut_short;
            let open = step.messages.iter().filter(|_| is_answered).flat_map(calls_to_answer);
            let open: Vec<_> = open.collect();
            messages.append(&mut step.messages);
            for call in &mut step.reply.tool_calls {
                if let Some(id) = call.id.as_ref().filter(|id| open.contains(id)) {
                    let result = request.result_of(call);
                    messages.push(self.model.api.result(id, &result));
                    call.result = Some(result);
                }
            }
            let is_paused = step.is_paused;
            reply = step.after(reply, std::mem::replace(&mut was_paused, is_paused));
            if open.is_empty() && !is_paused {
                break;
            }
            reply.is_out_of_steps = number == self.max_steps;
        }
        let is_turn = request.earlier.is_some();
        Ok(if is_turn { reply.sent_back_as(messages.split_off(opening)) } else { reply })
    }
}
