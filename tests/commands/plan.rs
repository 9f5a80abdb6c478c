//! The sizes here solve `D n − ½ = (z + 1.0364) √(n (D (1 − D) + noise))`, rounded up to two figures.

use serde_json::json;

use crate::support::{Project, Ran};
use crate::{SUITE, accepted, record};

fn plan(project: &Project, flags: &[&str]) -> Ran {
    project.evalgate(&[&["plan", "evals/s.yaml"], flags].concat())
}

#[test]
fn it_says_how_many_cases_are_needed_and_what_it_assumes() {
    let project = accepted("", 200);
    plan(&project, &["--drop", "0.05"])
        .exits(0)
        .says("310 cases  add 110")
        .says("5% of the answers also flip");
    plan(&project, &["--drop", "0.05", "--noise", "0"]).exits(0).says("160 cases  enough");
}

#[test]
fn it_follows_the_suites_repeats_and_policy() {
    plan(&accepted("run: {repeats: 3}", 30), &["--noise", "0.15"])
        .says("310 cases")
        .says("3 repeats");
    // z = 2.3263 gives 234.5.
    plan(&accepted("regression: {confidence: 0.99}", 30), &["--noise", "0"]).says("240 cases");
    plan(&accepted("regression: {min_drop: 0.05}", 30), &[])
        .exits(0)
        .says("never: `min_drop` is 0.05");
    // Holm over two metrics has z = 1.96, which gives 190.0.
    let project = accepted("", 30);
    project.write(
        "evals/s.yaml",
        SUITE.replace("exact_match", "exact_match, token_f1") + "regression: {correction: holm}",
    );
    let ran = plan(&project, &["--noise", "0"]);
    assert!(
        ["190 cases", "200 cases"].iter().any(|size| ran.stdout.contains(size)),
        "{}",
        ran.stdout
    );
}

#[test]
fn it_counts_clusters_and_needs_no_baseline_nor_target() {
    let project =
        Project::with_suite(&format!("{SUITE}target: {{function: answer}}\nrun: {{repeats: 1}}"));
    let row = |case| json!({"input": format!("q{case}"), "expected": "a", "cluster": format!("d{}", case / 5)});
    project.write_rows("evals/data/cases.jsonl", (0..50).map(row));
    plan(&project, &["--noise", "0"])
        .exits(0)
        .says("50 cases in 10 clusters")
        .says("800 cases in 160 clusters")
        .says("without a baseline");
}

#[test]
fn it_reads_the_baselines_scores() {
    let project = Project::with_suite(SUITE);
    record(&project, 50, 45);
    project.run_and_accept().exits(0);
    plan(&project, &["--drop", "0.2"])
        .exits(0)
        .says("0.100")
        .says("never: its value is below the drop");
}

#[test]
fn a_drop_that_is_no_share_and_an_ungated_suite_are_refused() {
    let project = accepted("regression: off", 5);
    plan(&project, &["--drop", "5"]).exits(2).says("for 5%, write 0.05");
    for drop in ["0", "-0.1", "nan", "much"] {
        plan(&project, &["--drop", drop]).exits(2).says("it must be");
    }
    plan(&project, &[]).exits(2).says("no metric of this suite is compared");
}

#[test]
fn a_metric_that_the_harness_registers_is_planned_from_its_baseline() {
    let cases = "cases: [{id: a, input: a, expected: b, output: b}, {id: c, input: c, expected: d, output: e}]";
    let project = Project::with_suite(&format!("metrics: [exact_match]\n{cases}"));
    project.run_and_accept().exits(0);
    let snapshot = "evals/snapshots/s.snap";
    project.edit(snapshot, "exact_match v1 normalise=standard", "own exact_match version=2");
    project.edit(snapshot, "exact_match", "starts_right");
    project.edit_suite("[exact_match]", "[starts_right]\ntarget: {function: answer}");
    project.evalgate(&["plan", "s"]).exits(0).says("0.500").never_says("without a baseline");
}
