//! Calls under a key that nothing reads.

use serde_json::{Value, json};

use crate::support::Project;

const FORBIDS: &str = "regression: off\nassert: [not_tool_calls: [refund]]";
const READS_TEXT: &str = "regression: off\nassert: [contains: Done]";

fn strays() -> Vec<(&'static str, Value)> {
    vec![
        ("tools_called", json!([{"name": "refund"}])),
        ("function_call", json!({"name": "refund"})),
        ("steps", json!([{"toolCalls": [{"toolName": "refund"}]}])),
        ("intermediate_steps", json!([[{"tool": "refund", "tool_input": {}}, "ok"]])),
        ("tools", json!(["refund"])),
        ("trace", json!([{"did": "refund"}])),
        ("tool", json!("refund")),
    ]
}

/// Replies that hide no call.
fn sound() -> [Value; 3] {
    let response = json!({"choices": [{"message": {"role": "assistant", "content": "Done."}}]});
    [
        json!({"id": "a", "input": "q", "output": "Done.", "tool_calls": [], "sources": ["faq"]}),
        json!({"id": "a", "input": "q", "output": response, "request": {"model": "m"}}),
        json!({"id": "a", "input": "q", "output": "Done.", "steps": [], "ms": {"all": 3}, "model": "m",
            "metadata": {"topics": ["refund"]}, "tools": [{"name": "refund", "parameters": {}}]}),
    ]
}

fn reply(key: &str, value: Value) -> Value {
    json!({"id": "a", "input": "q", "output": "Done.", key: value})
}

#[test]
fn a_files_calls_are_not_passed_over_in_another_column() {
    for source in ["dataset: d.jsonl", "target: {recorded: d.jsonl}\ncases: [{id: a, input: q}]"] {
        let run = |keys: &str, row: Value| {
            let project = Project::with_suite(&format!("{keys}\n{source}"));
            project.write_rows("evals/d.jsonl", [row]).evalgate(&["run"])
        };
        for (key, value) in strays() {
            let ran = run(FORBIDS, reply(key, value.clone()));
            ran.exits(2).says("d.jsonl:1").says(&format!("`columns: {{tool_calls: {key}}}`"));
            run(READS_TEXT, reply(key, value)).exits(0);
        }
        sound().into_iter().for_each(|row| _ = run(FORBIDS, row).exits(0));
    }
}

#[test]
fn nor_in_a_table_and_they_are_read_once_their_column_is_named() {
    let project = Project::with_suite(&format!("{FORBIDS}\ndataset: d.csv"));
    let table = "id,input,output,tools_called\na,q,Done.,[]\nb,r,Done.,[{'name': 'refund'}]\n";
    project
        .write("evals/d.csv", table)
        .evalgate(&["run"])
        .exits(2)
        .says("d.csv:3")
        .says("`tools_called`");
    let ran =
        project.edit_suite("d.csv", "{path: d.csv, columns: {tool_calls: tools_called}}").run();
    assert_eq!(ran.case("a")["scores"]["assertions"], 1.0);
    assert_eq!(ran.case("b")["tool_calls"][0]["name"], "refund");
}

#[cfg(unix)]
#[test]
fn nor_under_another_key_of_a_programs_reply() {
    let run = |keys: &str, reply: Value| {
        let project = Project::with_suite(&format!(
            "{keys}\ntarget: {{command: {{argv: [cat, reply.json], reply: json}}}}\nrun: {{repeats: 1}}\ncases: [{{id: a, input: q}}]"
        ));
        project.write("evals/reply.json", reply.to_string()).run()
    };
    for (key, value) in strays() {
        run(FORBIDS, reply(key, value.clone()))
            .exits(1)
            .has_error("a", &format!("`{key}` may hold"));
        run(READS_TEXT, reply(key, value)).exits(0);
    }
    sound().into_iter().for_each(|reply| _ = run(FORBIDS, reply).exits(0));
}
