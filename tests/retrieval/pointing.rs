//! Reports that say which hop to fix.

use serde_json::json;

use crate::support::Project;

/// Twenty cases, of which the first `retrieved` have their answer in context and the first
/// `answered` are right.
fn record(project: &Project, retrieved: usize, answered: usize) {
    let case = |n| {
        let answer = format!("answer{n}");
        let context = if n < retrieved { format!("It is {answer}.") } else { "Off topic.".into() };
        let output = if n < answered { &answer } else { "wrong" };
        let tag = if n < 10 { "early" } else { "late" };
        json!({"id": n, "input": n, "expected": answer, "output": output, "contexts": [context], "tags": [tag]})
    };
    project.write_rows("evals/data/cases.jsonl", (0..20).map(case));
}

fn rag(retrieved: usize, answered: usize) -> Project {
    let project = Project::with_suite(
        "{dataset: data/cases.jsonl, metrics: [token_f1, answer_in_context@5]}",
    );
    record(&project, retrieved, answered);
    project
}

/// The words of the first line that starts with `start`.
#[track_caller]
fn row<'a>(text: &'a str, start: &str) -> Vec<&'a str> {
    let line = text.lines().find(|line| line.trim_start().starts_with(start));
    line.unwrap_or_else(|| panic!("no row `{start}` in:\n{text}")).split_whitespace().collect()
}

#[test]
fn each_diagnosis_comes_from_a_suite_with_that_fault() {
    for (retrieved, answered, diagnosis) in [
        (16, 12, "healthy"),
        (16, 11, "generator"),
        (12, 11, "retriever"),
        (12, 12, "leakage"),
        (13, 20, "unclear"),
        (15, 0, "unclear"),
    ] {
        let ran = rag(retrieved, answered).run_and_accept();
        assert_eq!(ran.exits(0).suite()["diagnosis"], diagnosis, "{retrieved}, {answered}");
    }
}

#[test]
fn a_regression_says_whether_the_lost_cases_lost_their_context() {
    let message = |retrieved| {
        let project = rag(20, 20);
        project.run_and_accept().exits(0);
        record(&project, retrieved, 12);
        let ran = project.run();
        let tests = ran.exits(1).suite()["tests"].as_array().unwrap();
        let test = tests.iter().find(|test| test["name"] == "s::regression::token_f1").unwrap();
        test["message"].as_str().unwrap().to_owned()
    };
    let (kept, lost) = (message(20), message(12));
    assert!(kept.contains("look at the generator"), "{kept}");
    assert!(lost.contains("look at the retriever"), "{lost}");
}

#[test]
fn scores_are_broken_down_by_tag() {
    let ran = rag(15, 12).evalgate(&["run", "--accept", "--cases"]);
    assert_eq!(row(&ran.exits(0).stdout, "early"), ["early", "10", "1.000", "1.000"]);
    assert_eq!(row(&ran.stdout, "late"), ["late", "10", "0.200", "0.500"]);
}

#[test]
fn recall_is_tabled_by_stage_with_a_rerankers_headroom() {
    let ran = Project::with_suite(
        "metrics: {recall@1: 0}
regression: off
cases:
  - {input: q1, relevant: a, stages: {candidates: [a, x, y]}, contexts: [a]}
  - {input: q2, relevant: a, stages: {candidates: [x, a, y]}, contexts: [a]}
  - {input: q3, relevant: a, stages: {candidates: [x, y, a]}, contexts: [x]}
  - {input: q4, relevant: a, stages: {candidates: [x, y, z]}, contexts: [x]}",
    )
    .evalgate(&["run", "--cases"]);
    assert_eq!(row(&ran.stdout, "recall by stage")[3..], ["depth", "@1", "@3", "all"]);
    assert_eq!(
        row(&ran.exits(0).stdout, "candidates"),
        ["candidates", "3", "0.250", "0.750", "0.750"]
    );
    assert_eq!(row(&ran.stdout, "final"), ["final", "1", "0.500", "0.500"]);
    ran.says("reranker of `candidates` would take recall@1 from 0.500 to 0.750");
}
