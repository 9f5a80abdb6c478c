//! A model that is given the results of its calls makes its reply in steps.

use serde::{Deserialize, Serialize};

use super::tool_call::give_result;
use super::tool_result::LooseResult;
use super::transcript::Transcript;
use super::{Message, Reply, Response, StoredReply};
use crate::text::{is_blank, without_reasoning};

/// One response of a model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    #[serde(with = "StoredReply")]
    pub reply: Reply,
    /// What the model said, as it goes back to the provider.
    pub messages: Vec<Message>,
    /// The provider paused while it ran its own tools, and continues when it is asked again.
    pub is_paused: bool,
    /// The results of the provider's tools that were called in an earlier step.
    late_results: Vec<LooseResult>,
}

impl Response<'_> {
    pub fn into_step(mut self, messages: Vec<Message>) -> Step {
        let late_results = self.content.as_mut().map(|it| std::mem::take(&mut it.results));
        let (late_results, is_paused) =
            (late_results.unwrap_or_default(), self.reason == "pause_turn");
        Step { reply: Reply::of_output(self.into_output()), messages, is_paused, late_results }
    }
}

/// Any other target replies in one step.
impl From<Reply> for Step {
    fn from(reply: Reply) -> Self {
        Self { reply, messages: Vec::new(), is_paused: false, late_results: Vec::new() }
    }
}

impl Step {
    /// The reply of all steps so far. As in a transcript, its output is the last text that is not blank,
    /// but a text that `was_paused` goes on.
    pub fn after(self, earlier: Reply, was_paused: bool) -> Reply {
        let mut calls = earlier.tool_calls.into_vec();
        self.late_results.into_iter().for_each(|result| _ = give_result(result, &mut calls));
        calls.extend(self.reply.tool_calls);
        let [before, text] = [earlier.output, self.reply.output].map(Option::unwrap_or_default);
        let output = match without_reasoning(&text).is_none_or(is_blank) {
            _ if was_paused => before + &text,
            true if !before.is_empty() => before,
            _ => text,
        };
        Reply { output: Some(output), tool_calls: calls.into(), ..self.reply }
    }
}

impl Reply {
    /// Sets the messages that stand for this reply when later turns of its conversation are sent.
    pub(crate) fn sent_back_as(self, messages: Vec<Message>) -> Self {
        let mut transcript = Box::<Transcript>::default();
        transcript.last_turn = messages;
        Self { messages: Some(transcript), ..self }
    }
}
