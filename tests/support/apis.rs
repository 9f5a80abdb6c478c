//! What a model's server says, and where a request holds things, in each of the three APIs.
#![allow(dead_code)] // A benchmark uses a part of this.

use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Anthropic];

    /// The one of three things that is for this API.
    pub fn pick<T>(self, each: [T; 3]) -> T {
        each.into_iter().nth(self as usize).unwrap()
    }

    pub fn name(self) -> &'static str {
        self.pick(["chat", "responses", "anthropic"])
    }

    /// The `target` key of a suite.
    pub fn target(self, url: &str, more: &str) -> String {
        let kind = self.pick(["openai: {", "openai: {api: responses, ", "anthropic: {"]);
        format!("target: {{{kind}base_url: '{url}', model: m, {more}}}}}")
    }

    /// The messages or the items of a request.
    pub fn messages(self, request: &Value) -> &[Value] {
        request[self.pick(["messages", "input", "messages"])].as_array().unwrap()
    }

    /// The id and the text of each tool result in a request.
    pub fn results(self, request: &Value) -> Vec<(&str, &str)> {
        let messages = self.messages(request);
        let blocks = messages.iter().filter_map(|it| it["content"].as_array()).flatten();
        let id = self.pick(["tool_call_id", "call_id", "tool_use_id"]);
        let text = self.pick(["content", "output", "content"]);
        let each = messages.iter().chain(blocks);
        each.filter_map(|it| it[id].as_str().zip(it[text].as_str())).collect()
    }

    /// What a model says in one step, as a later request must hold it: reasoning that `mark` signs, and
    /// then calls to these tools, or else `text`. The calls' ids are `mark` and their number.
    pub fn said(self, mark: &str, text: &str, calls: &[(&str, Value)]) -> Vec<Value> {
        let call = |((name, arguments), number): (&(&str, Value), usize)| {
            let (id, text) = (format!("{mark}{number}"), arguments.to_string());
            let signature = json!({"google": {"thought_signature": format!("signed-{id}")}});
            self.pick([
                json!({"id": id, "type": "function", "function": {"name": name, "arguments": text}, "extra_content": signature}),
                json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name, "arguments": text, "status": "completed"}),
                json!({"type": "tool_use", "id": id, "name": name, "input": arguments}),
            ])
        };
        let mut parts: Vec<_> = calls.iter().zip(1..).map(call).collect();
        let signature = format!("signed-{mark}");
        if self == Self::Chat {
            let mut message =
                json!({"role": "assistant", "content": text, "reasoning_content": signature});
            if !calls.is_empty() {
                (message["content"], message["tool_calls"]) = (Value::Null, parts.into());
            }
            return vec![message];
        } else if self == Self::Responses {
            let text = json!({"type": "output_text", "text": text, "annotations": []});
            let message = json!({"type": "message", "id": format!("msg_{mark}"), "role": "assistant", "status": "completed", "phase": "final_answer", "content": [text]});
            parts.extend(calls.is_empty().then_some(message));
            parts.insert(0, json!({"type": "reasoning", "id": format!("rs_{mark}"), "summary": [], "encrypted_content": signature}));
            return parts;
        }
        parts.extend(calls.is_empty().then(|| json!({"type": "text", "text": text})));
        parts.insert(0, json!({"type": "thinking", "thinking": "Hm.", "signature": signature}));
        vec![json!({"role": "assistant", "content": parts})]
    }

    /// A response that used 100 input and 10 output tokens. `reason` is why the model stopped early, if it did.
    pub fn response(self, said: &[Value], reason: Option<&str>) -> Value {
        let calls =
            ["tool_calls", "tool_use"].iter().any(|it| json!(said).to_string().contains(it));
        let usage = json!({"input_tokens": 100, "output_tokens": 10});
        match self {
            Self::Chat => json!({
                "choices": [{"message": said[0], "finish_reason": reason.unwrap_or(if calls { "tool_calls" } else { "stop" })}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 10},
            }),
            Self::Responses => json!({
                "object": "response", "output": said, "error": null, "usage": usage,
                "status": reason.map_or("completed", |_| "incomplete"),
                "incomplete_details": reason.map(|reason| json!({"reason": reason})),
            }),
            Self::Anthropic => json!({
                "type": "message", "role": "assistant", "content": said[0]["content"], "usage": usage,
                "stop_reason": reason.unwrap_or(if calls { "tool_use" } else { "end_turn" }),
            }),
        }
    }

    pub fn answer(self, text: &str) -> Value {
        self.response(&self.said("a", text, &[]), None)
    }

    /// Calls `look` with the number of results so far, until there are `steps - 1`, and then says `text`.
    pub fn looking(self, request: &Value, steps: usize, text: &str) -> Value {
        match self.results(request).len() {
            done if done + 1 >= steps => self.answer(text),
            done => {
                let call = [("look", json!({"step": done}))];
                self.response(&self.said(&format!("s{done}-"), "", &call), None)
            }
        }
    }
}
