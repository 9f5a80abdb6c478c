//! The results of tools, and how reports show and mark calls.

use serde_json::{Value, json};

use crate::support::Project;

const UNCHECKED: &str = "metrics: [exact_match]\noutputs: full\ndataset: d.jsonl";

fn with_rows(suite: &str, rows: impl IntoIterator<Item = Value>) -> Project {
    let project = Project::with_suite(suite);
    project.write_rows("evals/d.jsonl", rows);
    project
}

/// In each, `find` gave `shipped` and `refund` failed with `late`. Results that have ids come in reverse.
fn transcripts() -> Vec<Value> {
    let both = |call: &dyn Fn(&str, &str) -> Value| [call("a", "find"), call("b", "refund")];
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let anthropic =
        both(&|id, name| json!({"type": "tool_use", "id": id, "name": name, "input": {}}));
    let responses = both(
        &|id, name| json!({"type": "function_call", "id": "fc", "call_id": id, "name": name, "arguments": "{}"}),
    );
    let openai = both(
        &|id, name| json!({"id": id, "type": "function", "function": {"name": name, "arguments": "{}"}}),
    );
    let gemini = both(&|_, name| json!({"functionCall": {"name": name, "args": {}}}));
    let bedrock =
        both(&|id, name| json!({"toolUse": {"toolUseId": id, "name": name, "input": {}}}));
    let sdk = both(
        &|id, name| json!({"type": "tool-call", "toolCallId": id, "toolName": name, "input": {}}),
    );
    let reused =
        both(&|_, name| json!({"role": "assistant", "tool_calls": [{"id": "0", "name": name}]}));
    vec![
        json!([{"role": "assistant", "content": anthropic}, {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "b", "content": "late", "is_error": true},
            {"type": "tool_result", "tool_use_id": "a", "content": text("shipped"), "is_error": false}]}]),
        json!([responses[0], responses[1],
            {"type": "function_call_output", "call_id": "b", "output": "", "error": "late"},
            {"type": "function_call_output", "call_id": "a", "output": "shipped"}]),
        json!([{"role": "assistant", "tool_calls": openai},
            {"type": "tool", "id": "m1", "tool_call_id": "b", "content": "late", "status": "error"},
            {"role": "tool", "tool_call_id": "a", "content": "shipped"}]),
        json!([{"role": "model", "parts": gemini}, {"role": "user", "parts": [
            {"functionResponse": {"name": "refund", "error": "late"}},
            {"functionResponse": {"name": "find", "response": "shipped"}}]}]),
        json!([{"role": "assistant", "content": bedrock}, {"role": "user", "content": [
            {"toolResult": {"toolUseId": "b", "content": [{"text": "late"}], "status": "error"}},
            {"toolResult": {"toolUseId": "a", "content": [{"text": "shipped"}]}}]}]),
        json!([{"role": "assistant", "content": sdk}, {"role": "tool", "content": [
            {"type": "tool-result", "toolCallId": "b", "output": {"type": "error-text", "value": "late"}},
            {"type": "tool-result", "toolCallId": "a", "output": {"type": "text", "value": "shipped"}}]}]),
        json!([reused[0], {"role": "tool", "tool_call_id": "0", "content": "shipped"},
            reused[1], {"role": "tool", "tool_call_id": "0", "content": "late", "is_error": true}]),
        json!([{"role": "assistant", "content": [
            {"type": "mcp_tool_use", "id": "a", "name": "find", "input": {}},
            {"type": "mcp_tool_result", "tool_use_id": "a", "content": text("shipped")},
            {"type": "mcp_call", "name": "refund", "arguments": "{}", "output": null, "error": "late"}]}]),
    ]
}

#[test]
fn every_shape_of_a_result_is_kept_with_its_call() {
    let calls = json!([
        {"name": "find", "arguments": {}, "result": "shipped"},
        {"name": "refund", "arguments": {}, "error": "late"},
    ]);
    let mut replies: Vec<_> = transcripts().into_iter().map(|it| json!({"messages": it})).collect();
    replies.push(json!({"tool_calls": calls}));
    replies.push(
        json!({"tool_calls": [{"name": "find"}, {"name": "refund"}], "messages": transcripts()[0]}),
    );
    for (id, reply) in replies.iter_mut().enumerate() {
        (reply["id"], reply["input"], reply["expected"]) = (id.into(), id.into(), "x".into());
    }
    let ran = with_rows(UNCHECKED, replies.clone()).run_and_accept();
    for (id, reply) in replies.iter().enumerate() {
        assert_eq!(ran.exits(0).case(&id.to_string())["tool_calls"], calls, "{reply}");
    }
}

#[test]
fn calls_that_no_metric_checks_are_shown_and_stay_out_of_the_baseline() {
    let calls = json!([{"name": "find", "arguments": {"id": 7}, "result": {"at": "depot"}}, {"name": "log"}]);
    let row =
        json!({"id": "a", "input": "q", "expected": "Soon", "output": "Soon", "tool_calls": calls});
    let project = with_rows(UNCHECKED, [row]);
    let ran = project.run_and_accept();
    assert_eq!(ran.exits(0).case("a")["tool_calls"][0]["result"], r#"{"at":"depot"}"#);
    (project.evalgate(&["explain", "evals/s.yaml", "a"]).exits(0))
        .says(r#"calls     1. find({"id":7}) → {"at":"depot"}"#)
        .says("2. log({})");
    assert!(!project.read("evals/snapshots/s.snap").contains("find"));
}

#[test]
fn each_wrong_call_and_argument_is_named_in_the_terminal_and_in_markdown() {
    let call = |n: usize, to: &str| json!({"name": "mail", "arguments": {"body": "x".repeat(170), "n": n, "to": to}});
    let nine = |to| (1..=9).map(|n| call(n, to)).collect::<Vec<_>>();
    let two =
        json!([{"name": "pay", "arguments": {"a": 0, "b": 2, "c": {"d": 0, "e": 0}, "f": 6}}]);
    let rows = [
        json!({"id": "alike", "input": "1", "expected_calls": [call(1, "ann"), call(2, "bo")], "tool_calls": [call(1, "cy"), call(2, "bo")]}),
        json!({"id": "nine", "input": "2", "expected_calls": nine("ann"), "tool_calls": nine("di")}),
        json!({"id": "two", "input": "3", "expected_calls": [{"name": "pay", "arguments": {"a": 1, "b": 2, "c": {"d": 4, "e": 5}}}], "tool_calls": two}),
    ];
    let project = with_rows("metrics: {tool_calls: 1}\nregression: off\ndataset: d.jsonl", rows);
    for format in ["text", "markdown"] {
        let ran = project.evalgate(&["run", "--format", format]);
        (ran.exits(1).says(r#"call 1: `mail` at /to: expected "ann", found "cy""#))
            .never_says(r#"found "bo""#)
            .says("`pay` at /a: expected 1, found 0; at /c/d: expected 4, found 0; at /c/e: expected 5, found 0; at /f: expected no such key, found 6");
        for n in 1..=9 {
            ran.says(&format!(r#"call {n}: `mail` at /to: expected "ann", found "di""#));
        }
    }
}

#[test]
fn each_forbidden_call_is_marked_where_it_stands() {
    let name = |n: usize| if n % 10 == 3 { "wipe" } else { "find" };
    let calls: Vec<_> = (1..=30).map(|n| json!({"name": name(n), "arguments": {"n": n}})).collect();
    for assertion in [
        "not_tool_calls: [wipe]",
        "not_any_of: [tool_calls: [wipe]]",
        "tool_calls: {value: [], ignore: find}",
    ] {
        let suite = format!("assert: [{assertion}]\nregression: off\ndataset: d.jsonl");
        let ran =
            with_rows(&suite, [json!({"input": "q", "tool_calls": calls})]).evalgate(&["run"]);
        let marked = ran.exits(1).stdout.lines().filter_map(|line| line.split_once(". ✕ "));
        let numbers: Vec<_> = marked.filter_map(|it| it.0.split_whitespace().last()).collect();
        assert_eq!(numbers, ["3", "13", "23"], "{assertion}");
    }
}

#[cfg(unix)]
#[test]
fn a_key_in_a_result_is_hidden() {
    let key = "sk-proj-4f9a8b7c6d5e4f3a2b1c0d9e8f7a6b5c";
    let calls = json!([{"name": "env", "result": format!("KEY={key}")}]);
    let row = json!({"id": "a", "input": "q", "expected": "x", "output": "y", "tool_calls": calls});
    let project = with_rows(UNCHECKED, [row]);
    let mut run = project.binary();
    let ran = crate::support::Ran::of(run.args(crate::support::RUN).env("OPENAI_API_KEY", key));
    ran.says("KEY=${OPENAI_API_KEY}").never_says(key);
}
