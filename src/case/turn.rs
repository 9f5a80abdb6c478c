//! The turns of one conversation are cases that follow one another in a suite.

use std::ops::Range;

use serde_json::json;

use super::{Case, Message, Reply, SharedText, Speaker, ToolCall};

/// Returns the positions of all turns in the conversation of the case at `position`. A case that is no
/// turn is alone in it.
pub(crate) fn turns_around(cases: &[Case], position: usize) -> Range<usize> {
    let later = cases[position + 1..].iter().take_while(|case| case.earlier_turns() > 0);
    position - cases[position].earlier_turns()..position + 1 + later.count()
}

impl Reply {
    /// Drops what a transcript repeats from before the user's last words, if `case` has a history.
    pub(crate) fn keep_last_turn(&mut self, case: &Case) {
        let Some(transcript) = self.messages.as_mut().filter(|_| case.has_history()) else {
            return;
        };
        let earlier = std::mem::take(&mut transcript.earlier_calls);
        self.tool_calls = self.tool_calls.get(earlier..).unwrap_or_default().into();
        if transcript.is_text_earlier {
            self.output.iter_mut().for_each(String::clear);
        }
    }

    /// Returns the reply to the turn `case`, as the later turns are sent it.
    pub(crate) fn as_messages(&self, case: &Case) -> Vec<Message> {
        if let Some(transcript) = self.messages.as_ref().filter(|it| !it.last_turn.is_empty()) {
            return transcript.last_turn.clone();
        }
        let said = Message::new(Speaker::Assistant, self.output.as_deref().unwrap_or_default());
        if self.tool_calls.is_empty() {
            return vec![said];
        }
        let (turn, mut calls, mut results) = (case.earlier_turns() + 1, Vec::new(), Vec::new());
        for (call, number) in self.tool_calls.iter().zip(1..) {
            let id = call.id.clone().unwrap_or_else(|| format!("call_{turn}_{number}"));
            let function = json!({"name": call.name, "arguments": call.arguments});
            calls.push(json!({"id": id, "type": "function", "function": function}));
            results.extend(call.result.as_ref().map(|result| {
                let json = json!({"role": "tool", "tool_call_id": id, "content": result.text()});
                Message {
                    json: json.to_string().into(),
                    ..Message::new(Speaker::Tool, result.text())
                }
            }));
        }
        // What is said once the results are in follows them.
        let (beside, after) =
            if results.is_empty() { (said.content, None) } else { ("".into(), Some(said)) };
        let content = Some(&*beside).filter(|text| !text.is_empty());
        let json = json!({"role": "assistant", "content": content, "tool_calls": calls});
        let asked =
            Message { role: Speaker::Assistant, json: json.to_string().into(), content: beside };
        [asked]
            .into_iter()
            .chain(results)
            .chain(after.filter(|it| !it.content.is_empty()))
            .collect()
    }

    /// Returns the lines that the turn `case`, with this reply, adds to its conversation's history.
    pub(crate) fn transcript(&self, case: &Case) -> SharedText {
        let start = if self.history.is_some() { "\n" } else { "" };
        let user = if case.input.messages().is_empty() { "user: " } else { "" };
        let asked = case.input.clone().into_text();
        let reply = self.shown_with(ToolCall::with_result).unwrap_or_default();
        let asked = asked.pieces().iter().map(|piece| &**piece);
        SharedText::join([start, user].into_iter().chain(asked).chain(["\nassistant: ", &reply]))
    }

    /// Returns the `history` of the turn after `case`, which shares the pieces of this one's.
    pub(crate) fn next_history(&self, case: &Case) -> SharedText {
        let own = self.transcript(case);
        self.history.iter().chain([&own]).flat_map(SharedText::pieces).cloned().collect()
    }
}
