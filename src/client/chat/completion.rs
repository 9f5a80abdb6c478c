//! Reading the response to a chat completion request.

use crate::case::{Texts, ToolCall, ToolCalls, Usage};
use crate::client::{CallError, Retry, Secrets, reply_json};
use crate::document::Node;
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
    pub usage: Option<Usage>,
    pub tool_calls: Vec<ToolCall>,
}

impl Completion {
    /// If the request `has_tools`, a call to one is an answer by itself.
    pub(super) fn read(body: &str, secrets: &Secrets, has_tools: bool) -> Result<Self, CallError> {
        let response = reply_json(body, secrets)?;
        let Some(choice) = response.get("choices").and_then(|choices| choices.items().first())
        else {
            // Gateways that have already sent 200 report a failure in the body.
            let code = response.get("error").and_then(|error| text(error, "code")?.parse().ok());
            let retry =
                if matches!(code, Some(429_u16 | 500..)) { Retry::Soon } else { Retry::Never };
            let message = format!("the reply has no `choices`: `{}`", secrets.quote(body));
            return Err(CallError::new(message, retry));
        };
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
        let why = match (reason, answer) {
            // vLLM's reasons for a request that the engine dropped.
            ("abort" | "error", _) => {
                let message = with_reason("the server gave up on the answer");
                return Err(CallError::new(message, Retry::Soon));
            }
            ("content_filter", _) if refusal.is_none() => "a content filter withheld the answer",
            ("tool_calls" | "function_call", _) if is_empty => {
                "the model called a tool and gave no answer"
            }
            ("length", _) if is_empty => {
                "the model reached the token limit before it answered; raise the limit in `params`"
            }
            (_, None) => "the model gave no answer",
            (_, Some(mut text)) => {
                let mut whole = whole.unwrap_or_default();
                secrets.hide_in(&mut text);
                secrets.hide_in(&mut whole);
                let usage = response.get("usage").and_then(|usage| Usage::read(usage).ok());
                return Ok(Self {
                    text,
                    whole,
                    is_cut_short: reason == "length",
                    usage,
                    tool_calls,
                });
            }
        };
        Err(CallError::lasting(with_reason(why)))
    }
}

fn calls(message: Option<&Node>, secrets: &Secrets) -> Result<Vec<ToolCall>, CallError> {
    let Some(calls) = message.and_then(|message| message.get("tool_calls")) else {
        return Ok(Vec::new());
    };
    let ToolCalls(mut calls) = ToolCalls::read(calls).map_err(|problems| {
        let why = secrets.quote(problems.first_message());
        CallError::lasting(format!("cannot read the reply's `tool_calls`: {why}"))
    })?;
    calls.each_text(&mut |text| secrets.hide_in(text));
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
        ] {
            assert_eq!(read(json!({"content": content}), reason).unwrap_err().retry, Retry::Never);
        }
        assert_eq!(read(json!({"content": "Osl"}), "abort").unwrap_err().retry, Retry::Soon);
        assert_eq!(read(json!({"content": ""}), "stop").unwrap().text, "");
    }

    #[test]
    fn a_refusal_and_a_cut_answer_are_what_the_model_said() {
        assert_eq!(read(json!({"content": null, "refusal": "No."}), "stop").unwrap().text, "No.");
        assert!(read(json!({"content": "Osl"}), "length").unwrap().is_cut_short);
    }
}
