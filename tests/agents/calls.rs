//! Tool calls that are recorded, or come from a program.

use serde_json::json;

use crate::support::Project;

const CANCEL: &str = "
metrics: {tool_calls: 1, tool_f1: 1}
cases:
  - id: cancel
    input: Cancel order 4711.
    expected_calls: [{name: cancel, arguments: {id: 4711}}]
";

#[test]
fn every_shape_of_a_call_gives_the_same_call() {
    let openai = json!({"id": "c1", "type": "function", "function": {"name": "cancel", "arguments": "{\"id\": 4711}"}});
    let anthropic =
        json!({"type": "tool_use", "id": "t1", "name": "cancel", "input": {"id": 4711}});
    let responses = json!({"type": "function_call", "call_id": "c1", "name": "cancel", "arguments": "{\"id\":4711}"});
    let langchain =
        json!({"type": "tool_call", "id": "c1", "name": "cancel", "args": {"id": 4711}});
    let (user, text) =
        (json!({"role": "user", "content": "Hi"}), json!({"type": "text", "text": "Done."}));
    for mut reply in [
        json!({"output": "Done.", "tool_calls": [{"name": "cancel", "arguments": {"id": 4711}}]}),
        json!({"output": "Done.", "tool_calls": [openai]}),
        json!({"output": "Done.", "tool_calls": [text, anthropic]}),
        json!({"messages": [user, {"role": "assistant", "content": null, "tool_calls": [openai]},
            {"role": "tool", "tool_call_id": "c1", "content": "ok"}, {"role": "assistant", "content": "Done."}, user]}),
        json!({"messages": [user, {"role": "assistant", "content": [{"type": "text", "text": "Wait."}, anthropic]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "ok"}]},
            {"role": "assistant", "content": [text]}]}),
        json!({"messages": [responses, {"type": "function_call_output", "call_id": "c1", "output": "ok"},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]}),
        json!({"messages": [{"type": "ai", "content": [text, anthropic], "tool_calls": [langchain]}]}),
        json!({"messages": [{"type": "ai", "content": "Done.", "tool_calls": [langchain]}]}),
    ] {
        reply["id"] = json!("cancel");
        let project = Project::with_suite(&format!("target: {{recorded: r.jsonl}}{CANCEL}"));
        let ran = project.write_rows("evals/r.jsonl", [reply.clone()]).run_and_accept();
        let case = ran.exits(0).case("cancel");
        let mut call = json!({"name": "cancel", "arguments": {"id": 4711}});
        if reply.to_string().contains(r#""ok""#) {
            call["result"] = "ok".into();
        }
        assert_eq!(case["tool_calls"], json!([call]), "{reply}");
        assert_eq!(case["output"], "Done.", "{reply}");
    }
}

#[test]
fn a_failure_shows_the_calls_as_a_diff_down_to_the_argument() {
    let project = Project::with_suite(&format!(
        "{CANCEL}    tool_calls: [{{name: cancel, arguments: {{id: 4711}}}}]"
    ));
    project.run_and_accept().exits(0);
    project.edit_suite(
        "tool_calls: [{name: cancel, arguments: {id: 4711}",
        "tool_calls: [{name: cancel, arguments: {id: '4711'}",
    );
    (project.evalgate(&["run"]).exits(1))
        .says(r#"why       `cancel` at /id: expected 4711, found "4711""#)
        .says(r#"expected  - cancel({"id": 4711})"#)
        .says(r#"called    + cancel({"id":"4711"})"#)
        .says(r#"before    cancel({"id":4711})"#);
}

#[test]
fn arguments_that_are_not_json_are_a_miss_and_no_error() {
    let ran = Project::with_suite(&format!(
        "{CANCEL}    tool_calls: [{{name: cancel, arguments: '{{\"id\": 47'}}]"
    ))
    .run();
    assert_eq!((ran.exits(1).value("tool_f1"), &ran.suite()["errors"]), (0.0, &json!(0)));
    assert!(ran.case("cancel")["notes"]["tool_calls"].as_str().unwrap().contains("not valid JSON"));
}

#[test]
fn tool_f1_gives_precision_and_recall_by_tool() {
    let ran = Project::with_suite(
        "
metrics: [tool_f1]
cases:
  - {input: a, expected_calls: [find, refund], tool_calls: [{name: find}, {name: find}]}
  - {input: b, expected_calls: [refund], tool_calls: [{name: refund}]}",
    )
    .run_and_accept();
    let by_tool = &ran.exits(0).metric("tool_f1")["by_type"];
    let figures =
        |tool: &str| ["precision", "recall"].map(|it| by_tool[tool][it].as_f64().unwrap());
    assert_eq!([figures("find"), figures("refund")], [[0.5, 1.0], [1.0, 0.5]]);
    assert_eq!(ran.value("tool_f1"), 0.666667);
}

#[test]
fn an_assertion_in_a_dataset_makes_it_read_the_calls() {
    let project = Project::with_suite("metrics: [assertions]\ndataset: d.jsonl");
    let row = |id, assert| json!({"id": id, "input": id, "assert": [assert], "output": "", "tool_calls": [{"name": "a"}, {"name": "b"}]});
    project.write_rows(
        "evals/d.jsonl",
        [
            row("both", json!({"tool_calls": ["b", "a"]})),
            row("none", json!({"tool_calls": []})),
            row("never", json!({"not_tool_calls": {"value": ["a"], "extra": "allow"}})),
            row("short", json!({"not_tool_calls": ["a"]})),
        ],
    );
    let ran = project.run_and_accept();
    let scores = ["both", "none", "never", "short"]
        .map(|id| ran.case(id)["scores"]["assertions"].as_f64().unwrap());
    assert_eq!(scores, [1.0, 0.0, 0.0, 0.0]);
    ran.says("call 1: a({}) was not expected").says("call 1: a({}) was called");
}

#[test]
fn a_table_gives_calls_as_json_in_its_cells() {
    let project = Project::with_suite("metrics: [tool_calls]\ndataset: d.csv");
    let rows = "input,expected_calls,tool_calls,output\na,\"[{\"\"name\"\": \"\"find\"\"}]\",\"[{\"\"name\"\": \"\"find\"\"}]\",\nb,[],,Hello\nc,find,,Hello\n";
    assert_eq!(
        project.write("evals/d.csv", rows).run_and_accept().exits(0).value("tool_calls"),
        0.666667
    );
}

#[cfg(unix)]
#[test]
fn a_program_gives_calls() {
    let target = "target: {command: {argv: [cat, reply.json], reply: json}}";
    let project = Project::with_suite(&format!("{target}{CANCEL}"));
    project.write(
        "evals/reply.json",
        r#"{"tool_calls": [{"name": "cancel", "arguments": {"id": 4711}}]}"#,
    );
    project.run_and_accept().exits(0);
    project.write("evals/reply.json", r#"{"output": "x", "tool_calls": 3, "messages": 2}"#);
    project.run().exits(1).has_error("cancel", "a tool call with a `name`");
}

#[test]
fn editing_expected_calls_changes_the_fingerprint_and_reordering_keys_does_not() {
    let suite = "metrics: [tool_calls]\nsnapshot: exact\ncases: [{input: q, tool_calls: [], expected_calls: [{name: a, arguments: {x: 1, y: 2}}]}]";
    let project = Project::with_suite(suite);
    project.run_and_accept().exits(0);
    project.edit_suite("x: 1, y: 2", "y: 2.0, x: 1").run().exits(0);
    project.edit_suite("x: 1", "x: 3").run().exits(1);
}

#[test]
fn a_slip_is_refused_with_a_next_step() {
    for (old, new, words) in [
        ("arguments:", "argument:", "unknown key `argument`"),
        ("{id: 4711}", "4711", "a map of arguments"),
        ("{id: 4711}", "{id: {$optinal: 1}}", "did you mean `$optional`"),
        ("name: cancel, ", "", "a tool call with a `name`"),
        ("[{name: cancel, arguments: {id: 4711}}]", "", "write `[]`"),
        ("expected_calls: [{name: cancel, arguments: {id: 4711}}]", "", "has no `expected_calls`"),
        ("tool_f1: 1", "tool_f1: {extra: allow}", "unknown key `extra`"),
        ("metrics:", "target: {command: [cat]}\nmetrics:", "`reply: json`"),
    ] {
        let project = Project::with_suite(&format!("{CANCEL}    output: x"));
        project.edit_suite(old, new).evalgate(&["check"]).exits(2).says(words);
    }
    let unread = Project::with_suite(&format!("{CANCEL}    output: x"));
    unread.edit_suite("{tool_calls: 1, tool_f1: 1}", "{max_words: {value: 3}}");
    unread.evalgate(&["check"]).exits(2).says("nothing checks the `expected_calls`");
}
