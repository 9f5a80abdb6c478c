//! Tests that pass without the gate having held, as each format tells of them.

use serde_json::json;

use crate::fixtures::{accepted, ports, regressed, weak};
use crate::support::Project;

const SMALL: &str = "metrics: {exact_match: 1}\nregression: off\ncases:\n  - {id: a, input: q, expected: x, output: x}\n";

/// The run passes, and every format has `mark` or its like, and `caveats` after the verdict.
fn assert_headline(project: &Project, flags: &[&str], mark: &str, caveats: &str) {
    let run = |format| project.evalgate(&[&["run", "--format", format], flags].concat());
    let markdown = run("markdown").exits(0).stdout.clone();
    let heading = markdown.lines().next().unwrap();
    let (start, words) = heading.split_once(" evalgate: ").unwrap();
    assert_eq!(start, format!("## {mark}"), "{heading}");
    assert!(words.ends_with(caveats), "{heading}");
    let class = [("✅", "passed"), ("⚠️", "doubtful"), ("➖", "untested")];
    let class = class.iter().find(|it| it.0 == mark).unwrap().1;
    run("html")
        .says(&format!("<title>evalgate: {words}</title>"))
        .says(&format!(r#"<h1><svg class="mark {class}""#));
    let text = run("text").stdout;
    assert!(text.contains(&format!("{caveats}. ")) || flags.contains(&"--only"), "{text}");
}

/// The last of four suites went from 1 to 0.5, and the branch has committed that.
pub fn lowered() -> Project {
    let project = Project::new();
    for name in ["a", "b", "c"] {
        project.write(&format!("evals/{name}.yaml"), SMALL);
    }
    project.write("evals/d.yaml", "metrics: [exact_match]\ndataset: d.jsonl");
    project.write_rows("evals/d.jsonl", ports(20, 0)).run_and_accept().exits(0);
    project.git(&["init", "--initial-branch=main"]).commit();
    project.write_rows("evals/d.jsonl", ports(20, 10).map(optional)).run_and_accept().exits(0);
    project
}

fn optional(mut row: serde_json::Value) -> serde_json::Value {
    row["must_pass"] = false.into();
    row
}

/// Adds the suite `close`, in which one case of ten got worse.
pub fn add_inconclusive(project: &Project) -> &Project {
    let suite = "metrics: [exact_match]\nregression: {inconclusive: warn}\ndataset: open.jsonl";
    project.write("evals/close.yaml", suite);
    project.write_rows("evals/open.jsonl", ports(10, 0).map(optional)).run_and_accept().exits(0);
    project.write_rows("evals/open.jsonl", ports(10, 1).map(optional))
}

#[test]
fn an_approval_that_waives_a_drop() {
    let flags = ["--against=main", "--approve=d"];
    assert_headline(&lowered(), &flags, "⚠️", ", but an approval waived the gate of 1 suite");
}

#[test]
fn an_approval_that_nothing_needed_is_no_caveat() {
    let project = accepted(10);
    project.git(&["init", "--initial-branch=main"]).commit();
    let ran = project.evalgate(&["run", "--against=main", "--approve=s", "--format=markdown"]);
    ran.says("## ✅ evalgate: 8 tests passed\n");
}

#[test]
fn an_accepted_drop() {
    let project = Project::with_suite("metrics: [exact_match]\ndataset: c.jsonl");
    project.write_rows("evals/c.jsonl", ports(20, 0).map(optional)).run_and_accept().exits(0);
    project.write_rows("evals/c.jsonl", ports(20, 10).map(optional));
    project.evalgate(&["run", "--accept", "--format=markdown"]).says("| ⚠️ `exact_match`");
    assert_headline(
        &project,
        &["--accept"],
        "⚠️",
        ", but the run was accepted as the baseline of 1 suite",
    );
}

#[test]
fn an_inconclusive_metric_and_a_live_suite() {
    let project = Project::with_suite(&format!("live: true\n{SMALL}"));
    let caveats = ", but 1 metric was inconclusive, and 1 live suite was not run";
    assert_headline(add_inconclusive(&project), &[], "⚠️", caveats);
}

#[test]
fn a_tolerated_error() {
    let suite = json!({
        "target": {"command": ["sh", "-c", "grep -q works && echo yes"]},
        "run": {"max_errors": 1, "repeats": 1},
        "metrics": {"exact_match": 0.5},
        "regression": "off",
        "cases": [{"input": "works", "expected": "yes"}, {"input": "fails", "expected": "yes"}],
    });
    let project = Project::with_suite(&suite.to_string());
    assert_headline(&project, &[], "⚠️", ", but 1 error was tolerated");
}

#[test]
fn a_known_failure() {
    let known = "  - {id: b, input: r, expected: x, output: y, known_failure: not yet}\n";
    let project = Project::with_suite(&format!("{SMALL}{known}"));
    assert_headline(&project, &[], "✅", ", but 1 known failure was not counted");
}

#[test]
fn a_suite_that_no_score_can_fail() {
    let project = Project::with_suite(&SMALL.replace("{exact_match: 1}", "[exact_match]"));
    assert_headline(&project, &[], "➖", ", but 1 suite had no score that could fail");
}

#[test]
fn a_look_passes_no_gate() {
    let flags = ["--only", "port-00009"];
    assert_headline(&regressed(10, 6), &flags, "➖", "1 test passed, but a look is no gate");
}

#[test]
fn a_run_of_mutants() {
    let project = weak();
    project.edit_suite("{skip", "{min: 0.5, skip");
    let caveats = ", but 1 mutant got through, and a run of mutants is no gate";
    assert_headline(&project, &["--mutants"], "⚠️", caveats);
}

#[test]
fn a_shard() {
    let project = Project::with_suite(
        "target: {command: [cat]}\nmetrics: [exact_match]\ncases: [{input: a, expected: a}]",
    );
    let flags = ["--shard=1/1", "--out=out"];
    assert_headline(&project, &flags, "➖", "; a shard only collects replies");
}
