//! A case whose input ends with the assistant's answer, as the examples of a fine-tuning file do.

use std::sync::Arc;

use super::{Case, Content, Expected, ExpectedCall, ExpectedCalls, Input, ToolCall};
use crate::document::{Node, json};
use crate::error::Problems;
use crate::setting::Setting;
use crate::text::is_blank;

impl Case {
    /// Expects that answer's text and calls, unless the case says what it expects.
    pub fn expect_answer_in_input(&mut self) -> Result<(), Problems> {
        let Input::Messages(conversation) = &self.input else { return Ok(()) };
        let says_nothing = self.expected.is_none() && self.expected_calls().is_none();
        let Some(answer) = conversation.answer.as_ref().filter(|_| says_nothing) else {
            return Ok(());
        };
        let mut message = json::parse(&answer.json, &self.place)?;
        message.move_to(&self.place);
        let Content { text, calls, .. } = Content::of_assistant(&message)?;
        let expected_call = |ToolCall { name, arguments, .. }| {
            let parts = [("name", name), ("arguments", arguments)];
            let parts = parts.map(|(key, text)| (key, Node::text(text, self.place.clone())));
            ExpectedCall::read(&Node::map(parts, self.place.clone()))
        };
        let calls: Box<[_]> = calls.into_iter().map(expected_call).collect::<Result<_, _>>()?;
        self.expected = (calls.is_empty() || !is_blank(&text)).then(|| Expected::new(vec![text]));
        let details = Arc::make_mut(self.details.get_or_insert_default());
        details.expected_calls = Some(ExpectedCalls(calls));
        details.expects_its_input = true;
        Ok(())
    }
}
