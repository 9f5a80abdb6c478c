//! How much a run prints.

use serde_json::{Value, json};

use crate::support::Project;
use crate::{SUITE, cases};

const TWO_METRICS: &str = "metrics: {exact_match: 0.9, token_f1: 0.9}\ndataset: cases.jsonl\n";

fn each(mut rows: Vec<Value>, edit: impl Fn(&mut Value)) -> Vec<Value> {
    rows.iter_mut().for_each(edit);
    rows
}

#[test]
fn a_pass_prints_its_metrics_and_the_other_tables_wait_for_a_failure_or_a_flag() {
    let tagged = |wrong| each(cases(40, wrong), |row| row["tags"] = json!(["billing"]));
    let project = Project::accepted(SUITE, tagged(0));
    let passed = project.evalgate(&["run"]).exits(0).printed();
    let first_words: Vec<_> =
        passed.lines().filter_map(|it| it.split_whitespace().next()).collect();
    assert_eq!(first_words, ["s", "metric", "exact_match", "evalgate:"], "{passed}");
    project.evalgate(&["run", "--cases"]).exits(0).says("billing");
    project.set_cases(tagged(9)).evalgate(&["run"]).exits(1).says("billing");
}

#[test]
fn cases_that_fail_on_several_metrics_are_shown_once_but_in_each_message_of_the_json() {
    let project = Project::accepted(TWO_METRICS, cases(40, 0));
    let ran = project.set_cases(cases(40, 9)).evalgate(&["run"]);
    ran.exits(1).says("c000, c001, c002: see s::regression::exact_match");
    for once in ["question 0", "question 2", "If this is intended"] {
        assert_eq!(ran.stdout.matches(once).count(), 1, "{}", ran.stdout);
    }
    assert_eq!(project.run().suite()["tests"].to_string().matches("question 0").count(), 2);
}

#[test]
fn a_case_that_is_shown_already_still_gives_each_metrics_reason() {
    let suite = "metrics: {exact_match: , assertions: }\ndataset: cases.jsonl\n";
    let rows =
        |wrong| each(cases(40, wrong), |row| row["assert"] = json!([{"contains": "answer"}]));
    let project = Project::accepted(suite, rows(0));
    let ran = project.set_cases(rows(9)).evalgate(&["run"]);
    ran.exits(1).says("the output lacks `answer`");
    assert_eq!(ran.stdout.matches("question 0").count(), 1, "{}", ran.stdout);
}

#[test]
fn a_long_output_shows_the_words_that_changed_or_says_why_it_cannot() {
    let greeting = "Hello, and thank you for writing to us about your order. ".repeat(3);
    let rows = |days: u32| {
        each(cases(9, 0), |row| row["output"] = format!("{greeting}You have {days} days.").into())
    };
    let suite = "metrics: {contains: {value: 30 days}}\ndataset: cases.jsonl\n";
    let full = Project::accepted(&format!("{suite}outputs: full"), rows(30));
    let ran = full.set_cases(rows(14)).evalgate(&["run"]);
    ran.exits(1).says("You have [-30-] days.").says("You have {+14+} days.");
    assert!(!ran.stdout.contains("Hello"), "{}", ran.stdout);

    let excerpted = Project::accepted(suite, rows(30));
    let ran = excerpted.set_cases(rows(14)).evalgate(&["run"]);
    ran.exits(1).says("`outputs: full`").says("You have 14 days.").never_says("{+");
}

#[test]
fn each_tool_call_has_a_line_of_its_own() {
    let rows = |wrong| {
        let call = json!([{"name": "find", "arguments": {"id": 1}}]);
        each(cases(9, wrong), |row| {
            [row["tool_calls"], row["expected_calls"]] = [call.clone(), call.clone()]
        })
    };
    let project = Project::accepted(&SUITE.replace(']', ", tool_calls]"), rows(0));
    let ran = project.set_cases(rows(9)).evalgate(&["run"]);
    ran.exits(1).says("now       find({\"id\":1})\n    │         wrong\n").never_says(r"\n");
}
