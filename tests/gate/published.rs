//! Five published systems on XQuAD English, against the official script and a bootstrap by numpy.

use serde_json::json;

use crate::support::{Project, assert_near, reference, reference_json, reference_rows};
use crate::{PROPOSAL, SNAPSHOT};

impl Project {
    fn use_system(&self, system: &str, columns: &str) -> &Self {
        let (questions, answers) = (
            reference("data/qa/xquad.en.json"),
            reference(&format!("data/qa/predictions/{system}.json")),
        );
        let (questions, answers) = (json!(questions), json!(answers));
        let metrics = "normalise: squad\nmetrics: [exact_match, token_f1]\nrun: {max_errors: 2}";
        self.write("evals/s.yaml", format!("{metrics}\ndataset: {{path: {questions}{columns}}}\ntarget: {{recorded: {answers}}}"))
    }
}

#[test]
#[ignore = "reads the reference data"]
fn the_answers_that_a_system_lacks_are_errors_that_stay_in_the_mean() {
    let project = Project::new();
    let ran = project.use_system("logistic-regression", "").run_and_accept();
    let mean = |key: &str| {
        let rows = reference_rows("data/qa/expected-per-question.jsonl");
        rows.iter().map(|row| row[key]["logistic-regression"].as_f64().unwrap()).sum::<f64>()
            / 1190.0
    };
    assert_eq!(
        (&ran.exits(0).suite()["errors"], &ran.metric("token_f1")["n"]),
        (&json!(2), &json!(1190))
    );
    assert_near(&ran.metric("exact_match")["value"], mean("em"), 1e-6);
    assert_near(&ran.metric("token_f1")["value"], mean("f1"), 1e-6);
    project.write(
        "evals/s.yaml",
        project.read("evals/s.yaml").replace("max_errors: 2", "max_errors: 1"),
    );
    assert_eq!(project.run().exits(1).failed(), ["s::run"]);
}

#[test]
#[ignore = "reads the reference data"]
fn real_systems_get_the_verdicts_that_they_deserve() {
    let changes = [
        ("bert-ensemble", "rnet-ensemble", "regressed", 1),
        ("rnet-ensemble", "slqa-ensemble", "held", 0),
        ("rnet-ensemble", "bert-ensemble", "improved", 0),
        ("bert-ensemble", "bert-ensemble", "held", 0),
    ];
    for (before, now, verdict, exit) in changes {
        let project = Project::new();
        project.use_system(before, "").run_and_accept().exits(0);
        let stored = project.read(SNAPSHOT);
        let ran = project.use_system(now, "").run();
        assert_eq!(
            [ran.exits(exit).verdict("exact_match"), ran.verdict("token_f1")],
            [verdict; 2],
            "{before} to {now}"
        );
        assert_eq!((project.read(SNAPSHOT), project.has(PROPOSAL)), (stored, verdict != "held"));
        if verdict == "regressed" {
            assert_near(&ran.metric("exact_match")["regression"]["p_worse"], 0.969, 0.01);
        }
    }
}

#[test]
#[ignore = "reads the reference data"]
fn shares_and_intervals_match_numpy_by_question_and_by_paragraph() {
    let significance = reference_json("data/qa/expected-significance.json");
    let pairs = significance["pairs"].as_array().unwrap();
    assert_eq!(pairs.len(), 20);
    for (unit, columns) in
        [("by_question", ""), ("by_paragraph", ", columns: {cluster: paragraph}")]
    {
        for both_metrics in pairs.chunks(2) {
            // `a` is the baseline, since the one system with errors is always `b`.
            let (project, system) =
                (Project::new(), |side: &str| both_metrics[0][side].as_str().unwrap());
            project.use_system(system("a"), columns).run_and_accept().exits(0);
            let ran = project.use_system(system("b"), columns).run();
            for pair in both_metrics {
                let metric = if pair["metric"] == "em" { "exact_match" } else { "token_f1" };
                let (ours, theirs) = (&ran.metric(metric)["regression"], &pair[unit]);
                let number = |value: &serde_json::Value| value.as_f64().unwrap();
                assert_near(&ours["delta"], -number(&pair["mean_diff"]), 2e-6);
                assert_near(&ours["p_worse"], number(&theirs["share_gt_0"]), 0.01);
                assert_near(
                    &ours["p_better"],
                    1.0 - number(&theirs["share_gt_0"]) - number(&theirs["share_eq_0"]),
                    0.01,
                );
                assert_near(&ours["ci"][0], -number(&theirs["ci95"][1]), 0.002);
                assert_near(&ours["ci"][1], -number(&theirs["ci95"][0]), 0.002);
                if (unit, metric) == ("by_question", "exact_match") {
                    assert_near(
                        &ours["sign_test"],
                        number(&pair["mcnemar"]["p_exact_two_sided"]),
                        1e-6,
                    );
                }
            }
        }
    }
}
