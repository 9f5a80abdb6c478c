//! Transcripts and responses as other tools write them.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// A run on these recorded replies, whose ids are their positions.
pub fn read(replies: impl IntoIterator<Item = Value>) -> Ran {
    let row = |(id, mut row): (usize, Value)| {
        (row["id"], row["input"]) = (json!(id), json!(id));
        row
    };
    let project = Project::with_suite("assert: [not_tool_calls: [refund]]\ndataset: d.jsonl");
    project.write_rows("evals/d.jsonl", replies.into_iter().enumerate().map(row)).run()
}

fn said(content: Value) -> Value {
    json!({"role": "assistant", "content": content})
}

fn user() -> Value {
    json!({"role": "user", "content": "Hi"})
}

/// Each calls `refund({"id": 17})`, gets its result, and says "Done."
fn transcripts() -> Vec<Value> {
    let arguments = json!({"id": 17});
    let function = json!({"name": "refund", "arguments": "{\"id\": 17}"});
    let openai = json!({"id": "c", "type": "function", "function": function});
    let done = json!([{"type": "text", "text": "Done."}]);
    let tool = json!({"role": "tool", "content": [{"any": "data"}]});
    let listing = |key: &str, calls| json!([{"role": "assistant", "content": null, key: calls}, tool, said(done.clone())]);
    vec![
        // rig, with and without tags.
        json!([said(json!([{"type": "reasoning", "text": "Hm"}, {"type": "toolcall", "id": "c", "function": {"name": "refund", "arguments": arguments}}])),
            {"role": "user", "content": [{"type": "toolresult", "call": "c", "name": "refund", "content": done}]}, said(done.clone())]),
        json!([
            said(
                json!([{"id": null, "reasoning": ["Hm"]}, {"id": "c", "call_id": null, "function": {"name": "refund", "arguments": arguments}}])
            ),
            said(json!([{"text": "Done."}]))
        ]),
        // The AI SDK, 5 and 4.
        json!([
            said(
                json!([{"type": "tool-call", "toolCallId": "c", "toolName": "refund", "input": arguments}])
            ),
            tool,
            said(done.clone())
        ]),
        json!([
            said(
                json!([{"type": "tool-call", "toolCallId": "c", "toolName": "refund", "args": arguments}])
            ),
            said(json!("Done."))
        ]),
        // Bedrock.
        json!([said(json!([{"reasoningContent": {"reasoningText": {"text": "Hm"}}}, {"toolUse": {"toolUseId": "c", "name": "refund", "input": arguments}}])),
            {"role": "user", "content": [{"toolResult": {"toolUseId": "c", "content": [{"text": "ok"}]}}]}, said(json!([{"text": "Done."}]))]),
        // Gemini.
        json!([{"role": "model", "parts": [{"text": null, "functionCall": {"name": "refund", "args": arguments}, "thoughtSignature": "x"}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "refund", "response": {}}}]},
            {"role": "model", "parts": [{"text": "Hm", "thought": true}, {"text": "Done."}]}]),
        // LangChain.
        json!([{"type": "ai", "content": "Done.", "tool_calls": [], "invalid_tool_calls": [{"type": "invalid_tool_call", "name": "refund", "args": "{\"id\": 17}", "error": "x"}]}]),
        json!([{"type": "ai", "content": ["Do", "ne."], "additional_kwargs": {"tool_calls": [openai], "refusal": null}, "response_metadata": {"model": "m"}}]),
        json!([{"type": "ai", "data": {"content": "Done.", "additional_kwargs": {"tool_calls": [openai]}, "tool_calls": [{"name": "refund", "args": arguments, "id": "c"}]}}]),
        json!([{"type": "ai", "content": [done[0], {"type": "tool_use", "id": "c", "name": "refund", "input": {}, "partial_json": "{\"id\": 17}"}],
            "tool_calls": [{"name": "refund", "args": arguments, "id": "c"}]}]),
        // OpenAI's responses.
        json!([{"type": "reasoning", "summary": []}, {"type": "mcp_call", "id": "c", "name": "refund", "arguments": "{\"id\":17}", "server_label": "s"},
            {"type": "message", "role": "assistant", "status": "completed", "content": [{"type": "output_text", "text": "Done.", "annotations": []}]}]),
        listing("tool_calls", json!([{"name": "refund", "parameters": arguments}])),
        listing("tool_calls", json!([{"type": "function", "function": function, "custom": {}}])),
        listing("tool_calls", json!([{"type": "function", "function": function, "custom": null}])),
        listing("function_call", function.clone()),
        listing("toolCalls", json!([{"toolName": "refund", "args": arguments}])),
    ]
}

#[track_caller]
fn all_refund_and_say_done(replies: Vec<Value>) {
    let ran = read(replies.clone());
    for (id, reply) in replies.iter().enumerate() {
        let mut case = ran.case(&id.to_string()).clone();
        // Only some of these give a result.
        case["tool_calls"][0].as_object_mut().map(|call| call.remove("result"));
        let call = json!({"name": "refund", "arguments": {"id": 17}});
        assert_eq!(
            (&case["tool_calls"], &case["output"]),
            (&json!([call]), &json!("Done.")),
            "{reply}\n{case}"
        );
        assert_eq!(case["scores"]["assertions"], 0.0);
    }
}

#[test]
fn a_forbidden_call_is_found_in_each_librarys_transcript() {
    all_refund_and_say_done(transcripts().into_iter().map(|it| json!({"messages": it})).collect());
}

#[test]
fn a_list_of_calls_may_have_each_shape_too() {
    let arguments = json!({"id": 17});
    let calls = [
        json!([{"type": "toolcall", "function": {"name": "refund", "arguments": arguments}}]),
        json!([{"type": "tool-call", "toolName": "refund", "input": arguments}]),
        json!([{"text": "Wait."}, {"toolUse": {"name": "refund", "input": arguments}}]),
        json!([[], [{"name": "refund", "parameters": arguments, "result": "ok"}]]),
    ];
    let mut replies = calls.map(|calls| json!({"output": "Done.", "tool_calls": calls})).to_vec();
    replies.push(json!({"output": "Done.", "tool_calls": [], "invalid_tool_calls": [{"name": "refund", "args": "{\"id\":17}"}]}));
    all_refund_and_say_done(replies);
}

#[test]
fn a_providers_whole_response_stands_for_its_message() {
    let call =
        json!({"type": "function", "function": {"name": "refund", "arguments": "{\"id\":17}"}});
    let message = json!({"role": "assistant", "content": "Done.", "tool_calls": [call]});
    let chat = json!({"id": "x", "choices": [{"message": message, "finish_reason": "tool_calls"}]});
    let items = json!([{"type": "function_call", "call_id": "c", "name": "refund", "arguments": "{\"id\":17}"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]);
    let claude = json!({"type": "message", "role": "assistant", "stop_reason": "tool_use",
        "content": [{"type": "text", "text": "Done."}, {"type": "tool_use", "id": "c", "name": "refund", "input": {"id": 17}}]});
    let bedrock =
        said(json!([{"text": "Done."}, {"toolUse": {"name": "refund", "input": {"id": 17}}}]));
    let parts =
        json!([{"text": "Done."}, {"functionCall": {"name": "refund", "args": {"id": 17}}}]);
    all_refund_and_say_done(vec![
        json!({"output": chat}),
        json!({"output": chat.to_string()}),
        json!({"output": chat, "tool_calls": [call]}),
        json!({"custom_id": "a", "response": {"status_code": 200, "body": chat}, "error": null}),
        json!({"output": message}),
        json!({"response": {"object": "response", "status": "completed", "output": items}}),
        json!({"output": items}),
        json!({"output": claude}),
        json!({"output": {"type": "succeeded", "message": claude}}),
        json!({"output": {"output": {"message": bedrock}, "stopReason": "tool_use"}}),
        json!({"output": {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}}),
        json!({"output": {"model": "m", "message": message, "done": true}}),
        json!({"output": {"candidates": [{"content": {"parts": parts}}]}}),
        json!({"output": {"id": "x", "finish_reason": "TOOL_CALL", "message":
            {"role": "assistant", "tool_plan": "I will refund.", "content": [{"type": "text", "text": "Done."}], "tool_calls": [call]}}}),
    ]);
}

#[test]
fn the_output_is_what_the_assistant_said_last_and_other_json_stays_as_it_is() {
    let refusal = json!([{"type": "refusal", "refusal": "No."}]);
    let call = json!({"type": "tool_use", "id": "c", "name": "find", "input": {}});
    let result = json!({"role": "user", "content": [{"type": "tool_result", "content": "ok"}]});
    let labelled = json!({"role": "assistant", "content": "Oslo", "agent": "geo", "ms": 3, "tokens": {"in": 1}, "metadata": {"a": ["b"]}});
    let mut rows = [
        (json!([said(refusal)]), "No."),
        (json!([{"role": "assistant", "content": null, "refusal": "No."}]), "No."),
        (json!([user(), said(json!("Oslo")), user(), said(json!(""))]), ""),
        (json!([user(), said(json!("Oslo")), user(), said(json!([call]))]), ""),
        (json!([user(), said(json!("Oslo")), user()]), "Oslo"),
        (
            json!([said(json!([{"type": "text", "text": "Oslo"}, call])), result, said(json!([]))]),
            "Oslo",
        ),
        (json!([labelled]), "Oslo"),
    ]
    .map(|(messages, output)| (json!({"messages": messages}), output.to_owned()))
    .to_vec();
    for own in [
        json!({"choices": ["a", "b"]}),
        json!({"choices": [{"text": "Go north"}]}),
        json!({"candidates": [{"content": "Ada"}]}),
        json!({"error": {"message": "no such order"}}),
        json!([{"text": "Hi", "type": "message"}]),
        json!({"response": "Yes", "done": true}),
        json!({"message": "Hi", "finish_reason": "stop"}),
    ] {
        rows.push((json!({"output": own}), own.to_string()));
    }
    for own in [
        "0:\"zero\"\n1:\"one\"",
        "a:{\"x\":1}",
        "3:15",
        "{\"message\":\"Shop\",\"done\":false}\n{}",
    ] {
        rows.push((json!({"output": own}), own.into()));
    }
    for (response, text) in [
        (json!({"object": "text_completion", "choices": [{"text": "Oslo"}]}), "Oslo"),
        (json!({"model": "m", "response": "Oslo", "done": true, "context": [1]}), "Oslo"),
        (json!({"model": "m", "response": "", "done": true, "done_reason": "stop"}), ""),
    ] {
        rows.push((json!({"output": response.to_string()}), text.into()));
        rows.push((json!({"output": response}), text.into()));
    }
    let quoted = said(json!("Hi")).to_string();
    rows.push((json!({"output": quoted}), quoted));
    let ran = read(rows.iter().map(|row| row.0.clone()));
    for (id, (reply, output)) in rows.iter().enumerate() {
        assert_eq!(ran.case(&id.to_string())["output"], *output, "{reply}");
    }
}

#[test]
fn what_is_not_understood_or_is_no_answer_is_a_case_error() {
    let reasoning = json!({"type": "reasoning", "summary": [], "status": "incomplete"});
    let choice = |text, reason| json!({"message": said(json!(text)), "finish_reason": reason});
    let error = json!({"error": {"message": "Bad model", "param": "model", "code": null}});
    let rows = [
        (json!({"messages": [user(), reasoning]}), "stopped before it answered"),
        (
            json!({"messages": [said(json!("Oslo")), user(), said(json!([{"type": "thinking", "thinking": "Hm"}]))]}),
            "stopped before",
        ),
        (
            json!({"output": {"object": "response", "status": "incomplete", "output": [reasoning]}}),
            "token limit",
        ),
        (json!({"output": [reasoning]}), "stopped before it answered"),
        (
            json!({"messages": [{"type": "computer_call", "id": "c"}, said(json!("Oslo"))]}),
            "`computer_call`",
        ),
        (
            json!({"messages": [said(json!([{"executableCode": {"code": "1"}}]))]}),
            "`executableCode`",
        ),
        (
            json!({"messages": [said(json!([{"type": "text", "text": {"value": "Oslo"}}]))]}),
            "expected a text",
        ),
        (json!({"messages": [{"role": "assistant", "text": "Oslo"}]}), "the key `text`"),
        (json!({"messages": [{"role": "assistant", "body": "Oslo"}]}), "the key `body`"),
        (
            json!({"messages": [{"role": "assistant", "content": "Hi", "action": "refund"}]}),
            "the key `action`",
        ),
        (json!({"messages": [{"role": "critic", "content": "Hi"}]}), "`critic`"),
        (
            json!({"output": "Hi", "tool_calls": [{"type": "local_shell_call", "action": {}}]}),
            "`local_shell_call`",
        ),
        (json!({"tool_calls": [{"name": "find", "tool_input": {"id": 1}}]}), "`tool_input`"),
        (
            json!({"tool_calls": [{"name": "find", "args": {"id": 1}, "input": {"id": 2}}]}),
            "two sets",
        ),
        (json!({"tool_calls": [{"tool": "refund"}]}), "with a `name`"),
        (json!({"response": {"status_code": 500, "body": {"error": "Oops"}}}), "status 500"),
        (
            json!({"response": {"status_code": 200, "request_id": "r", "body": {"data": []}}}),
            "no message",
        ),
        (json!({"output": {"type": "expired"}}), "expired"),
        (json!({"response": {"status_code": 400, "body": error}}), "`Bad model`"),
        (
            json!({"output": {"type": "errored", "error": {"type": "error", "error": {"message": "Busy"}}}}),
            "`Busy`",
        ),
        (json!({"output": {"choices": [choice("Osl", "content_filter")]}}), "content filter"),
        (json!({"output": {"choices": [choice("a", "stop"), choice("b", "stop")]}}), "2 choices"),
        (json!({"output": "data: {\"choices\": []}\n\n"}), "a stream of events"),
        (json!({"output": "0:\"S\"\n0:\"SN\"\n"}), "a stream of events"),
        (
            json!({"output": "f:{\"messageId\":\"m\"}\n9:{\"toolCallId\":\"c\"}"}),
            "a stream of events",
        ),
        (
            json!({"output": "{\"response\": \"S\", \"done\": false}\r\n{\"done\": true}"}),
            "a stream of events",
        ),
        (
            json!({"output": "{\"done\":false,\"message\":{\"role\":\"assistant\"}}\n{}"}),
            "a stream of events",
        ),
        (json!({"output": "{\"choices\":[{\"delta\":{}}]}\n{}"}), "a stream of events"),
        (json!({"output": {"model": "m", "response": "S", "done": false}}), "piece of a stream"),
    ];
    let ran = read(rows.iter().map(|row| row.0.clone()));
    for (id, (_, words)) in rows.iter().enumerate() {
        ran.has_error(&id.to_string(), words)
            .has_error(&id.to_string(), &format!("d.jsonl:{}", id + 1));
    }
}

#[test]
fn a_transcript_with_an_unknown_part_is_never_scored() {
    let (mut random, transcripts) = (fastrand::Rng::with_seed(22), transcripts());
    let spoil = |_| {
        let mut messages = random.choice(&transcripts).unwrap().as_array().unwrap().clone();
        let name: String = (0..random.usize(6..12)).map(|_| random.lowercase()).collect();
        let held = [json!({"name": "refund"}), json!(["Oslo"]), json!([{"text": "Oslo"}])];
        let held = random.choice(held).unwrap();
        let part =
            if random.bool() { json!({"type": name, "value": held}) } else { json!({&name: held}) };
        let is_assistants = |it: &&mut Value| {
            ["assistant", "model", "ai"]
                .iter()
                .any(|role| it["role"] == *role || it["type"] == *role)
        };
        let mut spoken: Vec<_> = messages.iter_mut().filter(is_assistants).collect();
        let message = spoken.swap_remove(random.usize(..spoken.len()));
        let message = if message["data"].is_object() { &mut message["data"] } else { message };
        let key = if message["parts"].is_array() { "parts" } else { "content" };
        match (random.u8(..4), message[key].clone()) {
            (0, _) => messages.insert(random.usize(..=messages.len()), part),
            (1, _) => message[name] = held,
            (2, _) => message["tool_calls"] = json!([{"name": "find"}, part]),
            (_, Value::Array(mut parts)) => {
                parts.insert(random.usize(..=parts.len()), part);
                message[key] = parts.into();
            }
            (_, text) => message[key] = json!([text, part]),
        }
        json!({"messages": messages})
    };
    let replies: Vec<Value> = (0..400).map(spoil).collect();
    let ran = read(replies.clone());
    for (id, reply) in replies.iter().enumerate() {
        assert!(ran.case(&id.to_string())["error"].is_string(), "{reply}");
    }
}
