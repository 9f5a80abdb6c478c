use serde_json::{Value, json};

use crate::support::{Project, Ran};

const SUITE: &str = "metrics:
  exact_match: {min: 0.9, regression: off}
  token_f1:
  answer_in_context@1:
dataset: cases.jsonl
minimal_pairs:
  - reference: Search needs the index plugin
    paraphrase: The index plugin is required for search
    flipped: Search never needs the index plugin
";

/// Of 40 cases, `wrong` decline to answer.
fn rows(wrong: usize) -> Vec<Value> {
    let row = |service: usize| {
        let port = 8000 + service;
        json!({
            "id": format!("port-{service:02}"),
            "input": format!("Which port does service {service} listen on?"),
            "expected": [port.to_string(), format!("port {port}")],
            "output": if service < wrong { "I could not find that.".into() } else { format!("port {port}") },
            "contexts": [format!("Service {service} listens on {port}.")],
            "tags": [if service.is_multiple_of(2) { "web" } else { "mail" }],
            "must_pass": service == 0,
        })
    };
    (0..40).map(row).collect()
}

fn regressed() -> Project {
    let project = Project::with_suite(SUITE);
    project.set_cases(rows(0)).run_and_accept();
    project.set_cases(rows(6));
    project
}

#[test]
fn the_text_report() {
    insta::assert_snapshot!(regressed().evalgate(&["run"]).exits(1).stdout);
}

#[test]
fn the_coloured_report() {
    let ran = regressed().evalgate(&["run", "--color", "always"]);
    insta::assert_snapshot!(ran.stdout.replace('\u{1b}', "␛"));
}

#[test]
fn the_json_report() {
    insta::assert_snapshot!(regressed().evalgate(&["run", "--format", "json"]).exits(1).stdout);
}

#[test]
fn colour_needs_a_terminal_or_a_request() {
    let project = regressed();
    let is_coloured = |variables: &[(&str, &str)]| {
        Ran::of(project.binary().arg("run").envs(variables.iter().copied()))
            .stdout
            .contains('\u{1b}')
    };
    assert!(!is_coloured(&[]) && is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn cases_are_listed_only_when_asked_for() {
    let project = regressed();
    assert!(project.evalgate(&["run", "--format", "json"]).suite().get("results").is_none());
    let expected = json!({"exact_match": 0.0, "token_f1": 0.0, "answer_in_context@1": 1.0});
    assert_eq!(project.run().case("port-00")["scores"], expected);
    project
        .evalgate(&["run", "--cases"])
        .says("port-39  1.000        1.000     1.000                port 8039");
}

#[test]
fn a_failure_shows_the_expected_answer_as_yaml_read_it() {
    let suite = "metrics: {exact_match: 1}\nregression: off\ncases:\n  - input: a\n    expected: issue # 12\n    output: 'issue # 12'";
    Project::with_suite(suite).evalgate(&["run"]).exits(1).says("expected  issue\n");
}
