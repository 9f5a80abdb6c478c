//! Reading the response to a chat completion request.

use crate::case::{Content, Finish, ToolCall, Usage};
use crate::client::{CallError, Retry, Secrets, reply_json, reported_error};
use crate::document::json;
use crate::setting::Setting;
use crate::text::{is_blank, without_reasoning};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Completion {
    /// The output without its reasoning, or the model's refusal.
    pub text: String,
    /// The same with any reasoning that stands in it.
    pub whole: String,
    /// The model was stopped at the token limit.
    pub is_cut_short: bool,
    /// A `finish_reason` that does not say whether the text is whole.
    pub unknown_finish: Option<String>,
    pub usage: Option<Usage>,
    pub tool_calls: Vec<ToolCall>,
}

impl Completion {
    /// If the request `has_tools`, a call to one is an answer by itself.
    pub(super) fn read(body: &str, secrets: &Secrets, has_tools: bool) -> Result<Self, CallError> {
        let response = reply_json(body, secrets)?;
        let Some(choice) = response.get("choices").and_then(|choices| choices.items().first())
        else {
            return Err(reported_error(body, secrets).unwrap_or_else(|| {
                CallError::permanent(format!(
                    "the reply has no `choices`: `{}`",
                    secrets.quote(body)
                ))
            }));
        };
        // OpenRouter reports a provider that failed midway beside the part that it wrote.
        if let Some(error) =
            choice.get("error").and_then(|_| reported_error(&json::write(choice), secrets))
        {
            let retry = if error.refusal.is_some() { error.retry } else { Retry::Soon };
            return Err(CallError { retry, ..error });
        }
        let reason = choice.text_at("finish_reason").unwrap_or("none");
        let with_reason = |why: &str| format!("{why} (`finish_reason`: {})", secrets.quote(reason));
        let message = choice.get("message").map(Content::of_assistant).transpose();
        let message = message.map_err(|problem| {
            let why = secrets.quote(&problem.message);
            CallError::permanent(format!("cannot read the reply: {why}"))
        })?;
        let Content { text: whole, has_text, is_refusal, calls, .. } = message.unwrap_or_default();
        let tool_calls = if has_tools { calls } else { Vec::new() };
        let answer = without_reasoning(&whole).filter(|_| has_text).map(String::from);
        let answer = answer.or((!tool_calls.is_empty()).then(String::new));
        let is_empty = tool_calls.is_empty() && answer.as_deref().is_none_or(is_blank);
        let finish = Finish::of(reason);
        let retry = if finish == Finish::Interrupted { Retry::Soon } else { Retry::Never };
        match (finish.fault(is_empty, is_refusal), answer) {
            (None, Some(text)) => {
                let usage = response.get("usage").and_then(|usage| Usage::read(usage).ok());
                let unknown_finish = (finish == Finish::Unknown).then(|| secrets.quote(reason));
                let is_cut_short = finish == Finish::TokenLimit;
                Ok(Self { text, whole, is_cut_short, unknown_finish, usage, tool_calls })
            }
            (why, _) => {
                Err(CallError::new(with_reason(why.unwrap_or("the model gave no answer")), retry))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(message: Value, reason: &str) -> Result<Completion, CallError> {
        let body =
            json!({"choices": [{"message": message, "finish_reason": reason}], "usage": null});
        Completion::read(&body.to_string(), &Secrets::default(), false)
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
            assert_eq!(read(message, "stop").unwrap().text, "Bergen");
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
        assert_eq!(read(json!({"content": ""}), "stop").unwrap().text, "");
    }

    #[test]
    fn a_refusal_and_a_cut_answer_are_what_the_model_said() {
        assert_eq!(read(json!({"content": null, "refusal": "No."}), "stop").unwrap().text, "No.");
        for reason in ["length", "MAX_TOKENS", "model_length"] {
            assert!(read(json!({"content": "Osl"}), reason).unwrap().is_cut_short);
        }
    }
}
