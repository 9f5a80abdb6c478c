//! A model's response as a reply, or as an error that says whether to ask again.

use super::{Api, Question};
use crate::case::{Content, Finish, Message, Response, Speaker, Step, Usage};
use crate::client::{CallError, Retry, Secrets, reply_json, reported_error};
use crate::document::{Entry, Node, Value, json};
use crate::text::without_reasoning;

impl Question {
    /// The output keeps any reasoning that stands in it.
    pub fn read(&self, body: &str, secrets: &Secrets) -> Result<Step, CallError> {
        let mut response = reply_json(body, secrets)?;
        self.name_calls(&mut response);
        self.step(&response, body, secrets)
            .map_err(|error| CallError { usage: Usage::of_response(&response), ..error })
    }

    fn step(&self, node: &Node, body: &str, secrets: &Secrets) -> Result<Step, CallError> {
        let said = self.said(node, body, secrets)?;
        let mut response = match self.api {
            Api::Chat => Response::of_choice(node, said),
            Api::Responses => Response::of_items(node),
            Api::Anthropic => Response::of_message(node),
        };
        // llama.cpp and vLLM call a response `completed` even if they cut it at the limit.
        let used = Usage::of_response(node).map(|usage| usage.output_tokens);
        if response.reason == "completed"
            && self.max_output_tokens.is_some_and(|it| Some(it) <= used)
        {
            response.reason = "max_output_tokens";
        }
        let (finish, reason) = (response.finish(), secrets.quote(response.reason));
        let content = response.content.as_mut().map_err(|problem| {
            let why = secrets.quote(&problem.message);
            CallError::permanent(format!("cannot read the reply: {why}"))
        })?;
        if !self.has_tools {
            content.calls.clear();
        }
        if let Some(why) = self.fault(content, finish) {
            let reason = if reason.is_empty() { "none" } else { &reason };
            let retry = if finish == Finish::Interrupted { Retry::Soon } else { Retry::Never };
            return Err(CallError::new(
                format!("{why} (`{}`: {reason})", self.api.reason_key()),
                retry,
            ));
        }
        let mut step = response.into_step(self.to_send_back(said));
        step.reply.unknown_finish = step.reply.unknown_finish.and(Some(reason));
        Ok(step)
    }

    /// The choice, the items or the blocks of a response that reports no failure.
    fn said<'a>(
        &self,
        node: &'a Node,
        body: &str,
        secrets: &Secrets,
    ) -> Result<&'a Node, CallError> {
        let key = self.api.reply_key();
        let list = node.get(key).filter(|it| matches!(it.value, Value::List(_)));
        let said =
            if self.api == Api::Chat { list.and_then(|it| it.items().first()) } else { list };
        if (said.is_none() || node.text_at("status") == Some("failed"))
            && let Some(error) = reported_error(body, secrets)
        {
            return Err(error);
        }
        let said = said.ok_or_else(|| {
            CallError::permanent(format!("the reply has no `{key}`: `{}`", secrets.quote(body)))
        })?;
        // OpenRouter reports a provider that failed midway beside the part that it wrote.
        match said.get("error").and_then(|_| reported_error(&json::write(said), secrets)) {
            Some(error) if error.refusal.is_none() => {
                Err(CallError { retry: Retry::Soon, ..error })
            }
            Some(error) => Err(error),
            None => Ok(said),
        }
    }

    /// Why `content` is not to be scored.
    fn fault(&self, content: &Content, finish: Finish) -> Option<&'static str> {
        // Where the others write an empty text, Anthropic writes no block.
        let has_text = content.has_text || self.api == Api::Anthropic;
        let answer = without_reasoning(&content.text).filter(|_| has_text);
        let is_missing = answer.is_none() && content.calls.is_empty();
        let fault = content.fault(finish, answer.unwrap_or_default());
        fault.or(is_missing.then_some("the model gave no answer"))
    }

    /// Some servers give a call no id, and its result must name one.
    fn name_calls(&self, response: &mut Node) {
        let choices = response.get_mut("choices").into_iter().flat_map(Node::items_mut);
        let lists = choices.filter_map(|it| it.get_mut("message")?.get_mut("tool_calls"));
        for (call, number) in lists.flat_map(Node::items_mut).zip(1..) {
            if call.text_at("id").is_none_or(str::is_empty) {
                call.set("id", format!("call_{}_{number}", self.messages));
            }
        }
    }

    /// What the model said, with its reasoning and signatures, as a later request holds it.
    fn to_send_back(&self, said: &Node) -> Vec<Message> {
        let as_it_is = |node: &Node| Message::of_json(Speaker::Assistant, json::write(node));
        let mut message = match self.api {
            Api::Chat => said.get("message").unwrap_or(said).clone(),
            Api::Responses => return said.items().iter().map(as_it_is).collect(),
            Api::Anthropic => Node::map([("content", said.clone())], said.place.clone()),
        };
        // A server may write unused fields that it does not take in a request.
        let is_unused =
            |it: &Entry| [Value::Null, Value::List(Vec::new())].contains(&it.node.value);
        if let Value::Map(entries) = &mut message.value {
            entries.retain(|it| it.key == "content" || !is_unused(it));
        }
        // A message that only refuses is not taken back without content.
        if let (None, Some(refusal)) = (message.text_at("content"), message.text_at("refusal")) {
            message.set("content", refusal.to_owned());
        }
        message.set("role", "assistant");
        vec![as_it_is(&message)]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(message: Value, reason: &str) -> Result<Step, CallError> {
        let body =
            json!({"choices": [{"message": message, "finish_reason": reason}], "usage": null});
        let question = Question {
            body: String::new(),
            api: Api::Chat,
            has_tools: false,
            messages: 1,
            max_output_tokens: None,
        };
        question.read(&body.to_string(), &Secrets::default())
    }

    fn answer(message: Value) -> String {
        without_reasoning(&read(message, "stop").unwrap().reply.output.unwrap()).unwrap().into()
    }

    #[test]
    fn reasoning_is_not_the_answer() {
        for message in [
            json!({"content": "<think>Oslo?</think>Bergen"}),
            json!({"content": "Oslo?\n</think>\n\nBergen"}),
            json!({"content": "<think>Oslo?</think><think>Oslo!</think>Bergen"}),
            json!({"content": "<thinking>Oslo?</thinking> Bergen"}),
            json!({"content": "Bergen", "reasoning_content": "Oslo?", "refusal": null}),
            json!({"content": [{"type": "thinking", "text": "Oslo?"}, {"type": "text", "text": "Bergen"}]}),
        ] {
            assert_eq!(answer(message), "Bergen");
        }
    }

    #[test]
    fn no_answer_is_an_error_and_never_an_empty_one() {
        for (content, reason) in [
            (json!(null), "stop"),
            (json!("<think>Oslo"), "stop"),
            (json!("<think>Oslo</think>"), "length"),
            (json!(""), "length"),
            (json!(""), "tool_calls"),
            (json!("Osl"), "content_filter"),
            (json!("Osl"), "content_filter: PROHIBITED_CONTENT"),
            (json!("Osl"), "RECITATION"),
            (json!(""), "load"),
        ] {
            assert_eq!(read(json!({"content": content}), reason).unwrap_err().retry, Retry::Never);
        }
        for reason in ["abort", "error", "insufficient_system_resource"] {
            assert_eq!(read(json!({"content": "Osl"}), reason).unwrap_err().retry, Retry::Soon);
        }
        assert_eq!(answer(json!({"content": ""})), "");
    }

    #[test]
    fn a_refusal_and_a_cut_answer_are_what_the_model_said() {
        assert_eq!(answer(json!({"content": null, "refusal": "No."})), "No.");
        for reason in ["length", "MAX_TOKENS", "model_length"] {
            assert!(read(json!({"content": "Osl"}), reason).unwrap().reply.is_cut_short);
        }
    }
}
