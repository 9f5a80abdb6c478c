//! Agreement between a metric and labels.

use serde_json::json;

use crate::project;
use crate::support::{Project, assert_near};

fn labelled(metrics: &str, rows: &[(&str, &str)]) -> Project {
    let row = |(output, label): &(&str, &str)| json!({"expected": "Oslo", "output": output, "label": label});
    project(metrics, "calibration", rows.iter().map(row))
}

#[test]
fn min_agreement_fails_the_metric_that_agrees_too_little() {
    let rows = [("Oslo", "yes"), ("in Oslo", "yes"), ("Bergen", "no"), ("Bodø", "no")];
    let ran =
        labelled("{exact_match: {min_agreement: 0.8}, rouge1: {min_agreement: 0.8}}", &rows).run();
    assert_eq!(ran.exits(1).failed(), ["s::agreement::exact_match"]);
    assert_near(&ran.metric("exact_match")["agreement"]["spearman"], 1.0 / 3f64.sqrt(), 1e-6);
    assert_eq!(ran.metric("exact_match")["agreement"]["kappa"], 0.5);
    assert_eq!(ran.metric("rouge1")["agreement"]["kappa"], 1.0);
}

#[test]
fn labels_that_are_all_alike_give_a_message_and_no_nan() {
    let project =
        labelled("{token_f1: {min_agreement: 0.1}}", &[("Oslo", "yes"), ("Bergen", "yes")]);
    let ran = project.evalgate(&["run"]);
    ran.exits(1).says("labels are all alike").never_says("NaN");
}

#[test]
fn scores_that_are_all_alike_do_not_pass() {
    let ran =
        labelled("{exact_match: {min_agreement: 0}}", &[("in Oslo", "yes"), ("Bergen", "no")])
            .run();
    assert_eq!(ran.exits(1).never_says("NaN").failed(), ["s::agreement::exact_match"]);
    assert!(ran.metric("exact_match")["agreement"]["spearman"].is_null());
}

#[test]
fn reasoning_in_a_labelled_output_is_not_scored() {
    let rows = [("<think>Bergen?</think>Oslo", "yes"), ("<think>Oslo?</think>Bergen", "no")];
    let ran = labelled("{contains: {min_agreement: 1}}", &rows).run();
    assert_eq!(ran.exits(0).metric("contains")["agreement"]["kappa"], 1.0);
}
