//! Reading the response to a chat completion request.

use super::finish::Finish;
use crate::case::{ToolCall, ToolCalls, Usage};
use crate::client::{CallError, Retry, Secrets, reply_json, reported_error};
use crate::document::{Node, json};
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
        let reason = text(choice, "finish_reason").unwrap_or("none");
        let with_reason = |why: &str| format!("{why} (`finish_reason`: {})", secrets.quote(reason));
        let message = choice.get("message");
        let refusal =
            message.and_then(|message| text(message, "refusal")).filter(|r| !r.is_empty());
        let whole = refusal.map(String::from).or_else(|| content(message?));
        let answer = whole.as_deref().and_then(without_reasoning).map(String::from);
        let tool_calls = calls(message.filter(|_| has_tools), secrets)?;
        let answer = answer.or((!tool_calls.is_empty()).then(String::new));
        let is_empty = tool_calls.is_empty() && answer.as_deref().is_none_or(is_blank);
        let finish = Finish::of(reason);
        let why = match (finish, answer) {
            (Finish::Interrupted, _) => {
                let message = with_reason("the server gave up on the answer");
                return Err(CallError::new(message, Retry::Soon));
            }
            (Finish::Filtered, _) if refusal.is_none() => "a content filter withheld the answer",
            (Finish::ToolCall, _) if is_empty => "the model called a tool and gave no answer",
            (Finish::TokenLimit, _) if is_empty => {
                "the model reached the token limit before it answered; raise the limit in `params`"
            }
            (Finish::Unknown, _) if is_empty => "the model gave no answer",
            (_, None) => "the model gave no answer",
            (_, Some(text)) => {
                let usage = response.get("usage").and_then(|usage| Usage::read(usage).ok());
                let unknown_finish = (finish == Finish::Unknown).then(|| secrets.quote(reason));
                let is_cut_short = finish == Finish::TokenLimit;
                let whole = whole.unwrap_or_default();
                return Ok(Self { text, whole, is_cut_short, unknown_finish, usage, tool_calls });
            }
        };
        Err(CallError::permanent(with_reason(why)))
    }
}

fn calls(message: Option<&Node>, secrets: &Secrets) -> Result<Vec<ToolCall>, CallError> {
    let Some(calls) = message.and_then(|message| message.get("tool_calls")) else {
        return Ok(Vec::new());
    };
    let ToolCalls(calls) = ToolCalls::read(calls).map_err(|problems| {
        let why = secrets.quote(problems.first_message());
        CallError::permanent(format!("cannot read the reply's `tool_calls`: {why}"))
    })?;
    Ok(calls)
}

fn text<'a>(map: &'a Node, key: &str) -> Option<&'a str> {
    map.get(key)?.as_str()
}

/// A string, or the texts in a list of parts. `reasoning` and `reasoning_content` are never read.
fn content(message: &Node) -> Option<String> {
    let content = message.get("content")?;
    let parts = content.items().iter().filter(|part| text(part, "type") == Some("text"));
    let texts: Vec<&str> =
        content.as_str().into_iter().chain(parts.filter_map(|part| text(part, "text"))).collect();
    (!texts.is_empty()).then(|| texts.concat())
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
            json!({"content": "<think>Oslo?</think>Ber<think>Oslo!</think>gen<think>Oslo"}),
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
