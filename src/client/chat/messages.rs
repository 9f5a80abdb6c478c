//! A conversation as each API takes it.
//!
//! A suite writes its messages, and evalgate the results of tools, in the form of chat completions,
//! so those are translated. A message that is in the API's own form is sent byte for byte.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Api;
use crate::case::{Message, Speaker};
use crate::text::is_blank;

/// The JSON members of a request that hold `messages`.
pub(super) fn members(api: Api, messages: &[Message]) -> String {
    match api {
        Api::Chat => {
            let each: Vec<_> = messages.iter().map(Message::json).collect();
            format!(r#""messages":[{}]"#, each.join(","))
        }
        Api::Responses => format!(r#""input":[{}]"#, responses_items(messages).join(",")),
        Api::Anthropic => {
            let (system, rest) = messages.split_at(messages.iter().take_while(instructs).count());
            let contents: Vec<_> = system.iter().map(|it| parsed(it)["content"].take()).collect();
            let system = match contents.as_slice() {
                [] => String::new(),
                [only] => format!(r#""system":{only},"#),
                all => format!(r#""system":{},"#, all.iter().flat_map(blocks).collect::<Value>()),
            };
            format!(r#"{system}"messages":[{}]"#, anthropic_messages(rest).join(","))
        }
    }
}

fn instructs(message: &&Message) -> bool {
    matches!(message.role, Speaker::System | Speaker::Developer)
}

fn parsed(message: &Message) -> Value {
    serde_json::from_str(&message.json).unwrap_or_default()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn responses_items(messages: &[Message]) -> Vec<String> {
    let (mut sent, mut custom_calls) = (Vec::new(), HashSet::new());
    for message in messages {
        let fields = parsed(message);
        if let Some(kind) = fields.get("type") {
            custom_calls.extend((kind == "custom_tool_call").then(|| fields["call_id"].clone()));
            sent.push(message.json().into());
            continue;
        }
        let content = responses_content(&fields["content"], message.role);
        if message.role == Speaker::Tool {
            let id = &fields["tool_call_id"];
            let kind = if custom_calls.contains(id) { "custom_tool" } else { "function" };
            let kind = format!("{kind}_call_output");
            sent.push(json!({"type": kind, "call_id": id, "output": content}).to_string());
            continue;
        }
        let calls = items(&fields["tool_calls"]);
        if calls.is_empty() || !message.content.is_empty() {
            let mut item = json!({"role": message.role(), "content": content});
            // OpenAI does without this, but llama.cpp does not.
            if message.role == Speaker::Assistant {
                item["type"] = "message".into();
            }
            sent.push(item.to_string());
        }
        for call in calls {
            let (name, arguments) = (&call["function"]["name"], &call["function"]["arguments"]);
            let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), Into::into);
            let item = json!({"type": "function_call", "call_id": call["id"], "name": name, "arguments": arguments});
            sent.push(item.to_string());
        }
    }
    sent
}

fn responses_content(content: &Value, role: Speaker) -> Value {
    let Value::Array(parts) = content else { return content.clone() };
    // The API takes parts from the assistant only in an item that it wrote itself.
    if role == Speaker::Assistant {
        return parts.iter().filter_map(|part| part["text"].as_str()).collect::<String>().into();
    }
    let part = |part: &Value| match part["type"].as_str() {
        Some("text") => json!({"type": "input_text", "text": part["text"]}),
        Some("image_url") => {
            let image = &part["image_url"];
            let detail = image["detail"].as_str().unwrap_or("auto");
            json!({"type": "input_image", "image_url": image["url"], "detail": detail})
        }
        _ => part.clone(),
    };
    parts.iter().map(part).collect()
}

fn anthropic_messages(messages: &[Message]) -> Vec<String> {
    let is_result = |message: &Message| message.role == Speaker::Tool;
    let result = |message: &Message| {
        let mut fields = parsed(message);
        let mut block = json!({"type": "tool_result", "tool_use_id": fields["tool_call_id"]});
        block["content"] = fields["content"].take();
        if fields["is_error"] == true {
            block["is_error"] = true.into();
        }
        block
    };
    // The results of one step's calls must be in one message.
    let message = |group: &[Message]| match group {
        [only] if !is_result(only) => anthropic_message(only),
        results => {
            let content: Value = results.iter().map(result).collect();
            Some(json!({"role": "user", "content": content}).to_string())
        }
    };
    messages.chunk_by(|a, b| is_result(a) && is_result(b)).filter_map(message).collect()
}

/// Returns `None` for an empty message of the assistant's, which the API gives but does not take back.
fn anthropic_message(message: &Message) -> Option<String> {
    let fields = parsed(message);
    let mut content = blocks(&fields["content"]);
    for call in items(&fields["tool_calls"]) {
        let (name, arguments) = (&call["function"]["name"], &call["function"]["arguments"]);
        let input = arguments.as_str().and_then(|text| serde_json::from_str(text).ok());
        let input: Value = input.unwrap_or_else(|| arguments.clone());
        content.push(json!({"type": "tool_use", "id": call["id"], "name": name, "input": input}));
    }
    if content.is_empty() && message.role == Speaker::Assistant {
        return None;
    }
    let is_text = fields["content"].is_string() && fields["tool_calls"].is_null();
    let content = if is_text { fields["content"].clone() } else { content.into() };
    let role = if instructs(&message) { "system" } else { message.role() };
    let translated = json!({"role": role, "content": content});
    Some(if translated == fields { message.json().into() } else { translated.to_string() })
}

/// A message's content as Anthropic's blocks, which may not be blank.
fn blocks(content: &Value) -> Vec<Value> {
    let block = |part: &Value| {
        let Some(url) = part["image_url"]["url"].as_str() else { return part.clone() };
        let source = match url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((kind, data)) => json!({"type": "base64", "media_type": kind, "data": data}),
            None => json!({"type": "url", "url": url}),
        };
        json!({"type": "image", "source": source})
    };
    let text = content.as_str().filter(|text| !is_blank(text));
    let text = text.map(|text| json!({"type": "text", "text": text}));
    text.into_iter().chain(items(content).iter().map(block)).collect()
}
