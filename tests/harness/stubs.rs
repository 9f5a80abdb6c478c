//! `stubs`, for a function that uses `call_tool`.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// The function `agent` makes the calls that its input lists, and says what they gave.
const SUITE: &str = "
target: {function: agent}
run: {repeats: 1}
metrics: [exact_match]
stubs:
  - {name: find, arguments: {id: 1}, result: {status: shipped, days: 2}}
  - {name: find, result: unknown}
  - {name: refund, error: Too late}
cases:
  - {id: subset, input: 'find {\"id\": 1, \"fast\": true}', expected: '{\"status\":\"shipped\",\"days\":2}'}
  - {id: later, input: 'find {\"id\": 2}; refund {}', expected: unknown; Too late}
  - {id: own, input: 'find {\"id\": 1}; refund {}', expected: lost; Too late, stubs: [{name: find, result: lost}]}
";

fn run(project: &Project, variables: &[(&str, &str)]) -> (Ran, Value) {
    let mut harness = project.harness(&[]);
    let ran = Ran::of(harness.env("EVALGATE_REPORT_DIR", "out").envs(variables.iter().copied()));
    let mut report: Value = serde_json::from_str(&project.read("out/report.json")).unwrap();
    (ran, report["suites"][0].take())
}

fn accepted() -> Project {
    let project = Project::with_suite(SUITE);
    run(&project, &[("EVALGATE_ACCEPT", "1")]).0.exits(0);
    project
}

fn case<'a>(suite: &'a Value, id: &str) -> &'a Value {
    suite["results"].as_array().unwrap().iter().find(|case| case["id"] == id).unwrap()
}

/// The ids of the cases that a run reports as edited.
fn edited_by(old: &str, new: &str) -> Vec<&'static str> {
    let project = accepted();
    let (ran, _) = run(project.edit_suite(old, new), &[]);
    let said = ran.printed();
    let line = said.lines().find(|line| line.contains("edited: ")).unwrap_or_default();
    ["later", "own", "subset"].into_iter().filter(|id| line.contains(id)).collect()
}

#[test]
fn the_first_stub_that_matches_answers_and_the_reply_keeps_both() {
    let (ran, suite) = run(&accepted(), &[]);
    ran.exits(0).never_says("stub");
    assert_eq!(suite["metrics"]["exact_match"]["value"], 1.0);
    assert_eq!(
        case(&suite, "later")["tool_calls"],
        json!([
            {"name": "find", "arguments": {"id": 2}, "result": "unknown"},
            {"name": "refund", "arguments": {}, "error": "Too late"},
        ])
    );
}

#[test]
fn a_call_without_a_stub_gets_an_error_and_is_reported() {
    let project = accepted();
    let (ran, suite) = run(project.edit_suite("name: refund", "name: refunds"), &[]);
    ran.says("a call to `refund` had no stub, and got an error, in 2 cases: `later`, `own`");
    assert_eq!(case(&suite, "own")["tool_calls"][1]["no_stub"], true);
}

#[test]
fn editing_a_stub_edits_the_cases_that_it_applies_to() {
    assert_eq!(edited_by("result: lost", "result: gone"), ["own"]);
    assert_eq!(edited_by("result: unknown", "error: unknown"), ["later", "subset"]);
    assert_eq!(edited_by("Too late}\ncases", "Too soon}\ncases"), ["later", "own", "subset"]);
}

#[test]
fn under_against_an_edited_stub_needs_approval_and_a_moved_one_does_not() {
    let project = accepted();
    project.git(&["init", "-q", "-b", "main"]).commit();
    let refund = "  - {name: refund, error: Too late}\n";
    project.edit_suite(refund, "").edit_suite("\nstubs:\n", &format!("\nstubs:\n{refund}"));
    run(&project, &[("EVALGATE_AGAINST", "main")]).0.exits(0);
    run(project.edit_suite("result: lost", "result: Lost"), &[("EVALGATE_ACCEPT", "1")]).0.exits(0);
    let (ran, _) = run(&project, &[("EVALGATE_AGAINST", "main")]);
    ran.exits(101).says("1 case with another input or other stubs: own");
}

#[test]
fn a_turn_has_its_own_stubs_and_then_those_of_its_conversation() {
    let project = Project::with_suite(
        "target: {function: agent}\nrun: {repeats: 1}\nregression: off\nmetrics: {exact_match: 1}
cases:
  - stubs: [{name: a, result: one}, {name: b, result: two}]
    turns:
      - {input: 'a {}', expected: one}
      - {input: 'a {}; b {}', expected: three; two, stubs: [{name: a, result: three}]}
  - {input: 'a {}', expected: four, stubs: [{name: a, result: four}]}
  - {input: 'a {}', expected: four, stubs: [{name: a, error: four}]}",
    );
    run(&project, &[]).0.exits(0).never_says("repeats another's input");
}

#[test]
fn stubs_that_nothing_uses_are_not_passed_over() {
    let project = Project::with_suite(
        "target: {function: answer}\nregression: off\nmetrics: {exact_match: 1}
stubs: [{name: a, result: b}]\ncases: [{input: 1, expected: 2}]",
    );
    run(&project, &[]).0.exits(0).says("no reply used any of the `stubs`");
    for (old, new, words) in [
        ("{function: answer}", "{command: [cat]}", "the `command` target cannot use `stubs`"),
        ("result: b", "result: b, error: c", "needs either `result` or `error`"),
        ("result: b, error: c", "reslt: b", "did you mean `result`"),
        ("reslt: b", "arguments: 1, result: b", "a map of arguments"),
    ] {
        run(project.edit_suite(old, new), &[]).0.exits(101).says(words).says("evals/s.yaml:4:");
    }
}

#[cfg(feature = "tokio")]
#[test]
fn an_async_function_calls_tools_too() {
    evalgate::harness!()
        .suites("tests/fixtures/docs/stubs.yaml")
        .async_target("agent", |request| async move {
            request.call_tool("find_order", json!({"id": 4711}))
        })
        .check();
}
