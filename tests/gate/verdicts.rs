use serde_json::json;

use crate::support::{Project, assert_near};
use crate::{PROPOSAL, SNAPSHOT, SUITE, cases};

#[test]
fn the_same_run_twice_holds_and_changes_no_file() {
    for total in [1, 2, 50] {
        let project = Project::accepted(SUITE, cases(total, total / 2));
        let before = project.read(SNAPSHOT);
        let ran = project.run();
        assert_eq!(ran.exits(0).verdict("exact_match"), "held");
        assert_eq!(ran.metric("exact_match")["regression"]["delta"], 0.0);
        assert!(project.read(SNAPSHOT) == before && !project.has(PROPOSAL));
    }
}

#[test]
fn eight_lost_cases_in_a_hundred_regress() {
    let project = Project::accepted(SUITE, cases(100, 0));
    let ran = project.set_cases(cases(100, 8)).run();
    assert_eq!(ran.exits(1).verdict("exact_match"), "regressed");
    assert_eq!(ran.failed(), ["s::regression::exact_match"]);
    assert!(project.has(PROPOSAL));
}

#[test]
fn three_lost_cases_in_150_hold_though_most_resamples_are_worse() {
    let ran = Project::accepted(SUITE, cases(150, 0)).set_cases(cases(150, 3)).run();
    assert_eq!(ran.exits(0).verdict("exact_match"), "held");
    assert_near(
        &ran.metric("exact_match")["regression"]["p_worse"],
        1.0 - 0.98_f64.powi(150),
        0.007,
    );
}

#[test]
fn small_drops_add_up_against_a_baseline_that_stays_put() {
    let project = Project::accepted(SUITE, cases(400, 0));
    assert_eq!(project.set_cases(cases(400, 3)).run().exits(0).verdict("exact_match"), "held");
    assert!(!project.has(PROPOSAL));
    assert_eq!(project.set_cases(cases(400, 6)).run().exits(1).verdict("exact_match"), "regressed");
}

#[test]
fn an_improvement_passes_and_proposes_itself() {
    let project = Project::accepted(SUITE, cases(100, 20));
    assert_eq!(project.set_cases(cases(100, 5)).run().exits(0).verdict("exact_match"), "improved");
    assert_eq!(project.read(PROPOSAL).matches("exact_match=1").count(), 95);
}

#[test]
fn a_metric_of_negation_pairs_counts_pairs_and_not_cases() {
    let pairs = |wrong: usize| {
        let pair = |number: usize| {
            let output = if number < wrong { "yes" } else { "no" };
            let negated =
                json!({"input": format!("not {number}"), "expected": "no", "output": output});
            json!({"input": format!("is {number}"), "expected": "yes", "output": "yes", "negated": negated})
        };
        (0..30).map(pair).collect()
    };
    let project =
        Project::accepted(&SUITE.replace("exact_match", "negation_consistency"), pairs(0));
    project.evalgate(&["check"]).says("scores 30 pairs").says("grow it to 60 pairs");
    let ran = project.set_cases(pairs(1)).run();
    ran.exits(1).says("of 30 pairs, 1 got worse").says("pairs would settle it");
}

#[test]
fn an_inconclusive_run_fails_and_says_what_would_settle_it() {
    let project = Project::accepted(SUITE, cases(30, 0));
    let ran = project.set_cases(cases(30, 1)).run();
    assert_eq!(ran.exits(1).says("cases would settle it").verdict("exact_match"), "inconclusive");
    assert!(ran.metric("exact_match")["regression"]["cases_needed"].as_u64().unwrap() > 30);

    project.write("evals/s.yaml", format!("{SUITE}regression: {{inconclusive: warn}}"));
    project.run().exits(0).says("passes under `inconclusive: warn`");
}

#[test]
fn a_metric_overrides_the_suite_key_by_key() {
    let suite = "dataset: cases.jsonl\nregression: {min_drop: 0.1, margin: 0.2}\nmetrics:
  exact_match:
  token_f1: {regression: {min_drop: 0}}
  guarded_f1: {regression: off}";
    let ran = Project::accepted(suite, cases(100, 0)).set_cases(cases(100, 8)).run();
    assert_eq!([ran.verdict("exact_match"), ran.verdict("token_f1")], ["held", "regressed"]);
    assert_eq!(ran.failed(), ["s::regression::token_f1"]);
    assert!(ran.metric("guarded_f1")["regression"].is_null());
}

#[test]
fn confidence_rounds_and_seed_reach_the_bootstrap() {
    let project = Project::accepted(SUITE, cases(100, 0));
    project.set_cases(cases(100, 5));
    let with = |settings: &str| {
        project.write("evals/s.yaml", format!("{SUITE}regression: {settings}")).run()
    };
    let p_held = |settings: &str| {
        with(settings).metric("exact_match")["regression"]["p_held"].as_f64().unwrap()
    };
    assert_eq!(with("{confidence: 0.999}").verdict("exact_match"), "inconclusive");
    assert_ne!(p_held("{seed: 0}"), p_held("{seed: 1}"));
    with("{rounds: 200}").says("of 200 paired resamples");
}

#[test]
fn another_order_or_crlf_gives_the_same_report() {
    let without_ids = |wrong| {
        cases(60, wrong).into_iter().map(|case| json!({"input": case["input"], "expected": case["expected"], "output": case["output"]}))
    };
    let project = Project::accepted(SUITE, without_ids(10).collect());
    let first = project.set_cases(without_ids(11).collect()).run();
    project
        .write("evals/s.yaml", SUITE.replace('\n', "\r\n"))
        .write(SNAPSHOT, project.read(SNAPSHOT).replace('\n', "\r\n"));
    let second = project.set_cases(without_ids(11).rev().collect()).run();
    assert_eq!(first.exits(0).json(), second.json());
    assert!(!project.has(PROPOSAL));
}

#[test]
fn a_value_equal_to_its_min_passes() {
    // One shared word of one and of nineteen: F1 is 2/20.
    let output: String = (0..19).map(|word| format!("w{word} ")).collect();
    let rows =
        (0..10).map(|case| json!({"input": case, "expected": "w0", "output": output})).collect();
    let project = Project::accepted("metrics: {token_f1: 0.1}\ndataset: cases.jsonl", rows);
    assert_eq!(project.run().exits(0).value("token_f1"), 0.1);
    project.write("evals/s.yaml", "metrics: {token_f1: 0.100001}\ndataset: cases.jsonl");
    project.run().exits(1).says("token_f1 is 0.100000, under its min of 0.100001");
}

#[test]
fn a_must_pass_case_reaches_each_min_by_itself() {
    let suite = |metrics: &str| {
        Project::with_suite(&format!(
            "regression: off\nmetrics: {metrics}\ncases:
  - {{id: near, input: a, expected: red fox, output: red fox cub, must_pass: true}}
  - {{id: lost, input: b, expected: x, must_pass: true}}
  - {{id: right, input: c, expected: x, output: x, must_pass: true}}
run: {{max_errors: 1}}"
        ))
    };
    assert_eq!(suite("{token_f1: 0.5, exact_match: }").run().failed(), ["s::case::lost"]);
    // With no `min` at all the bar is full marks, or the test could never fail.
    assert_eq!(suite("[token_f1]").run().failed(), ["s::case::near", "s::case::lost"]);
}

#[test]
fn a_negated_half_is_a_case_in_the_same_cluster_and_the_pair_counts_once() {
    let project = Project::with_suite(
        "metrics: [exact_match, negation_consistency]\ncases:
  - {id: sees, input: a, expected: yes, output: yes, negated: {input: not a, expected: no, output: no}}
  - {id: blind, input: b, expected: yes, output: yes, negated: {input: not b, expected: no, output: yes}}
  - {id: single, input: c, expected: x, output: x}",
    );
    project.run_and_accept().exits(0);
    let ran = project.run();
    assert_eq!(
        (&ran.suite()["cases"], ran.value("exact_match"), ran.value("negation_consistency")),
        (&json!(5), 0.8, 0.5)
    );
    assert_eq!(ran.metric("negation_consistency")["n"], 2);
    assert_eq!(ran.metric("exact_match")["regression"]["clusters"], 3);
    assert_eq!(ran.case("blind/negated")["scores"], json!({"exact_match": 0.0}));
    ran.says("fewer than 20 independent cases or clusters");

    // The pair's score rests on both halves, so editing either takes it out of the pairing.
    project.write("evals/s.yaml", project.read("evals/s.yaml").replace("not b", "never b"));
    assert_eq!(project.run().metric("negation_consistency")["regression"]["paired"], 1);
}

#[test]
fn a_live_suite_is_checked_but_ignored_until_asked_for() {
    let project = Project::with_suite(&format!("{SUITE}live: true\nregression: off"));
    project.set_cases(cases(3, 0)).run().exits(2).says("every one is live");
    project.write("evals/t.yaml", format!("{SUITE}regression: off"));
    let ran = project.run();
    assert_eq!(
        ran.exits(0).suite()["tests"],
        json!([{"name": "s::run", "passed": null, "ignored": true, "message": ""}])
    );
    assert_eq!(
        project.evalgate(&["run", "--live", "--format", "json"]).exits(0).value("exact_match"),
        1.0
    );
    project.write("evals/s.yaml", "live: true\nmetrcs: [exact_match]").run().exits(2);
}

#[test]
fn one_case_claims_no_certainty() {
    let ran = Project::with_suite(
        "metrics: [token_f1]\ncases: [{input: a, expected: red fox, output: red cub}]",
    )
    .run();
    assert_eq!((ran.value("token_f1"), &ran.metric("token_f1")["ci"]), (0.5, &json!([0.0, 1.0])));
}
