//! Public files, read as they were published.

use crate::support::{Project, assert_near, reference, reference_json};

#[test]
#[ignore = "reads the reference data"]
fn nq_open_needs_no_ids_and_no_columns() {
    let path = reference("data/open-qa/predictions/NQ_DPR.jsonl");
    let official = &reference_json("data/open-qa/expected.json")["systems"]["NQ_DPR"]["recomputed"];
    for columns in ["{}", "{input: question, expected: answer, output: prediction}"] {
        let suite = format!(
            "normalise: squad\nmetrics: [exact_match, token_f1]\nregression: off\ndataset: {{path: {path:?}, columns: {columns}}}\n"
        );
        let ran = Project::with_suite(&suite).run();
        for (metric, key) in [("exact_match", "full_em"), ("token_f1", "full_f1")] {
            assert_near(
                &ran.metric(metric)["value"],
                official[key].as_f64().unwrap() / 100.0,
                1e-6,
            );
        }
    }
}

#[test]
#[ignore = "reads the reference data"]
fn the_bare_quotes_of_nq301_stay_as_typed() {
    let path = reference("data/open-qa/NQ301_human.tsv");
    let suite = format!(
        "metrics: [exact_match]\nregression: off\ndataset: {{path: {path:?}, columns: {{id: null, expected: Acceptable?}}}}\n"
    );
    let ran = Project::with_suite(&suite).run();
    let results = ran.suite()["results"].as_array().unwrap();
    let mut read: Vec<&str> = results.iter().map(|case| case["output"].as_str().unwrap()).collect();
    let text = std::fs::read_to_string(path).unwrap();
    let mut typed: Vec<&str> =
        text.lines().skip(1).map(|line| line.split('\t').nth(2).unwrap()).collect();
    read.sort_unstable();
    typed.sort_unstable();
    assert_eq!(read, typed);
}
