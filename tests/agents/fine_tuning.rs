//! Inputs that end with the assistant's answer.

use serde_json::{Value, json};

use crate::support::Project;

fn example(answer: Value) -> Value {
    json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Capital?"}, answer])
}

fn oslo() -> Value {
    example(json!({"role": "assistant", "content": "Oslo", "weight": 1}))
}

/// The target replies with the request that it was sent.
fn echoing(keys: &str, rows: impl IntoIterator<Item = Value>) -> Project {
    let project =
        Project::with_suite(&format!("target: {{command: [cat]}}\nrun: {{repeats: 1}}\n{keys}"));
    project.write_rows("evals/d.jsonl", rows);
    project
}

#[cfg(unix)]
#[test]
fn the_answer_is_expected_and_never_sent() {
    for (columns, row) in [
        ("{}", json!({"input": oslo()})),
        ("{}", json!({"input": oslo(), "expected": "oslo"})),
        ("{input: messages}", json!({"messages": oslo()})),
        ("{input: messages, expected: messages.-1.content}", json!({"messages": oslo()})),
        (
            "{input: messages.-2.content, expected: messages.-1.content}",
            json!({"messages": oslo()}),
        ),
    ] {
        let keys = format!("metrics: [contains]\ndataset: {{path: d.jsonl, columns: {columns}}}");
        let ran = echoing(&keys, [row]).run_and_accept();
        let output = ran.exits(0).suite()["results"][0]["output"].as_str().unwrap();
        assert!(output.contains("Capital?") && !output.contains("Oslo"), "{output}");
        assert_eq!(ran.value("contains"), 0.0);
    }
}

#[cfg(unix)]
#[test]
fn an_answer_that_is_marked_as_a_start_is_sent() {
    let input = example(json!({"role": "assistant", "content": "It is", "prefix": true}));
    let project = echoing("assert: [contains: It is]\ndataset: d.jsonl", [json!({"input": input})]);
    project.run_and_accept().exits(0);
}

#[test]
fn its_text_and_its_calls_are_what_is_expected() {
    let call = json!({"id": "c", "type": "function", "function": {"name": "find", "arguments": "{\"id\": 7}"}});
    let calling = example(json!({"role": "assistant", "tool_calls": [call]}));
    let parts =
        example(json!({"role": "assistant", "content": [{"type": "text", "text": "Oslo"}]}));
    let project = Project::with_suite(
        "metrics: {tool_calls: , exact_match: {tags: text}}\ndataset: d.jsonl\ntarget: {recorded: r.jsonl}",
    );
    let rows = [
        json!({"id": "right", "input": calling, "tool_calls": [call]}),
        json!({"id": "wrong", "input": calling, "tool_calls": [{"name": "find", "arguments": {"id": 8}}]}),
        json!({"id": "text", "input": parts, "tags": "text", "output": "Oslo"}),
    ];
    let cases =
        rows.iter().map(|row| json!({"id": row["id"], "input": row["input"], "tags": row["tags"]}));
    let ran = project
        .write_rows("evals/d.jsonl", cases)
        .write_rows("evals/r.jsonl", rows)
        .run_and_accept();
    let scores =
        ["right", "wrong", "text"].map(|id| &ran.exits(0).case(id)["scores"]["tool_calls"]);
    assert_eq!(
        (scores, ran.value("exact_match")),
        ([1.0, 0.0, 1.0].map(Value::from).each_ref(), 1.0)
    );
}

/// The baseline was written by a release that sent the answer and expected nothing.
#[test]
fn such_a_case_keeps_its_id_and_its_fingerprint() {
    let case = json!({"input": oslo(), "output": "Oslo", "assert": [{"max_words": 3}]});
    let project = Project::with_suite(&format!("snapshot: exact\ncases: [{case}]"));
    project.write("evals/snapshots/s.snap", include_str!("../fixtures/answer-in-input.snap"));
    project.run().exits(0);
    assert!(!project.has("evals/snapshots/s.snap.new"));
}
