//! A column that has a field's name is read as that field, or is an error.

use serde_json::json;

use crate::support::Project;

const SUITE: &str = "metrics: [contains]\nsnapshot: exact\ndataset: {path: d.jsonl}\n";

#[test]
fn assertions_in_a_column_are_checked_beside_the_listed_metrics() {
    let project = Project::with_suite(SUITE);
    let row = json!({"input": "q", "expected": "Oslo", "output": "Oslo, sorry", "assert": [{"not_contains": "sorry"}]});
    let ran = project.write_rows("evals/d.jsonl", [row]).run_and_accept();
    assert_eq!(ran.exits(1).failed(), ["s::threshold::assertions"]);
}

#[test]
fn a_column_that_holds_something_else_is_left_out_by_following_the_error() {
    for (column, value) in [
        ("assert", json!("assert f(1) == 2")),
        ("assert", json!(true)),
        ("assert", json!([])),
        ("turns", json!(3)),
        ("messages", json!(12)),
        ("tool_calls", json!(2)),
        ("expected_calls", json!([{"api": "find"}])),
        ("description", json!({"en": "A port"})),
        ("usage", json!("internal")),
        ("must_pass", json!("perhaps")),
    ] {
        let project = Project::with_suite(SUITE);
        let mut row = json!({"id": "a", "input": "q", "expected": "x", "output": "x"});
        project.write_rows("evals/d.jsonl", [row.clone()]).run_and_accept().exits(0);
        row[column] = value;
        let advice = format!("columns: {{{column}: null}}");
        let ran = project.write_rows("evals/d.jsonl", [row]).run();
        ran.exits(2).says("evals/d.jsonl:1").says(&advice);
        project.edit_suite("d.jsonl", &format!("d.jsonl, {advice}")).run().exits(0);
    }
}

#[test]
fn so_is_one_of_a_table_or_of_recorded_replies() {
    let project = Project::with_suite("metrics: {contains: 1}\nregression: off\ndataset: d.csv");
    for (column, cell) in [("Assert", "f(1) == ["), ("metadata", "{'a"), ("Turns", "3")] {
        project.write("evals/d.csv", format!("{column},input,expected,output\n{cell},q,x,x\n"));
        project.run().exits(2).says(&format!("columns: {{{}: null}}", column.to_lowercase()));
    }
    project.write("evals/d.csv", "id,input,expected\na,q,x\n");
    project.write("evals/r.csv", "id,output,tool_calls\na,x,2\n");
    project.edit_suite("dataset", "target: {recorded: {path: r.csv}}\ndataset");
    project.run().exits(2).says("evals/r.csv:2").says("columns: {tool_calls: null}");
    project.edit_suite("r.csv", "r.csv, columns: {tool_calls: null}").run().exits(0);
}

#[test]
fn columns_that_change_no_score_leave_nothing_to_accept() {
    let project = Project::with_suite(SUITE);
    let mut row = json!({"input": "q", "expected": "x", "output": "x"});
    project.write_rows("evals/d.jsonl", [row.clone()]).run_and_accept().exits(0);
    row["description"] = json!("A port");
    row["metadata"] = json!({"source": "inbox"});
    row["tool_calls"] = json!([{"name": "find"}]);
    project.write_rows("evals/d.jsonl", [row]).run().exits(0);
    assert!(!project.has("evals/snapshots/s.snap.new"));
}

#[test]
fn a_map_of_id_to_reply_may_hold_only_calls() {
    let project = Project::with_suite(
        "target: {recorded: r.json}\nregression: off\ncases: [{id: a, input: q, assert: [tool_calls: [refund]]}]",
    );
    project.write("evals/r.json", r#"{"a": {"tool_calls": [{"name": "refund"}]}}"#).run().exits(0);
}

#[test]
fn a_slip_for_a_column_that_adds_checks_is_an_error() {
    for (column, field) in [
        ("asert", "assert"),
        ("assertions", "assert"),
        ("must_pas", "must_pass"),
        ("expected_call", "expected_calls"),
    ] {
        let project = Project::with_suite(SUITE);
        let row = json!({"input": "q", "expected": "x", "output": "x", column: "y"});
        let advice = format!("columns: {{{field}: null}}");
        let ran = project.write_rows("evals/d.jsonl", [row]).run();
        ran.exits(2).says(&format!("did you mean `{field}`?")).says(&advice);
        project.edit_suite("d.jsonl", &format!("d.jsonl, {advice}")).run_and_accept().exits(0);
    }
    let words =
        json!({"input": "q", "expected": "x", "output": "x", "asset": 1, "message": 2, "turn": 3});
    let project = Project::with_suite(SUITE);
    project.write_rows("evals/d.jsonl", [words]).run_and_accept().exits(0).never_says("is ignored");
}

#[test]
fn an_instruction_beside_an_input_is_not_dropped() {
    let project = Project::with_suite(SUITE);
    let row =
        json!({"instruction": "Translate.", "input": "Hei", "expected": "Hi", "output": "Hi"});
    let advice = "columns: {input: [instruction, input]}";
    project.write_rows("evals/d.jsonl", [row]).run().exits(2).says(advice);
    project.edit_suite("d.jsonl", &format!("d.jsonl, {advice}")).run_and_accept().exits(0);
}

#[test]
fn a_cell_that_is_a_list_of_numbers_must_say_whether_it_is_one_answer() {
    let project = Project::with_suite("metrics: {exact_match: 1}\nregression: off\ndataset: d.csv");
    let run =
        |cell| project.write("evals/d.csv", format!("input,expected,output\nq,{cell},5\n")).run();
    run(r#""[5, 6]""#).exits(2).says("evals/d.csv:2").says("one answer or several");
    run(r#""[""5"", ""6""]""#).exits(0);
    run(r#""[""[5, 6]""]""#).exits(1);
}
