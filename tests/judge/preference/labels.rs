//! Rows under `calibration` that say which of two outputs is better.

use super::*;

const ROWS: &str =
    "input,output,other,label\nq,a+,b,yes\nq,a,b+,no\nq,c,d,yes\nq,e,f,no\nq,g-,h,yes\n";

fn labelled(judge: &Server, metrics: &str, rows: &str) -> Project {
    let project = suite(judge, metrics);
    project.edit_suite("dataset: data/s.jsonl", "calibration: data/labels.csv");
    project.edit_suite("outputs: full\n", "").write("evals/data/labels.csv", rows);
    project
}

#[test]
fn only_a_win_is_a_yes_and_a_disagreement_shows_both_outputs() {
    let judge = Server::new(fair);
    let project = labelled(&judge, "metrics: {preference: {rubric: r, min_agreement: 0.9}}", ROWS);
    let ran = project.run();
    assert_eq!((ran.failed(), judge.count()), (vec!["s::agreement::preference"], 10));
    let agreement = &ran.metric("preference")["agreement"];
    let rate = |name: &str| [&agreement[name]["agreed"], &agreement[name]["n"]];
    assert_eq!([rate("true_positive_rate"), rate("true_negative_rate")], [[1, 3], [2, 2]]);
    let others = agreement["disagreements"].as_array().unwrap().iter().map(|it| &it["other"]);
    assert_eq!(Vec::from_iter(others), ["h", "d"]);
    project.evalgate(&["run"]).says("other     h").says("output    g-");
}

#[test]
fn a_row_tests_a_preference_if_it_has_two_outputs_and_other_metrics_if_it_has_one() {
    let judge = Server::new(fair);
    let rows = format!("{ROWS}q,a,,yes\nq,b,,no\n");
    let project = labelled(&judge, "metrics: {preference: {rubric: r}, exact_match: }", &rows);
    let with_expected = rows.replace("input,", "expected,input,").replace("\nq,", "\na,q,");
    let ran = project.write("evals/data/labels.csv", with_expected).run();
    let rows_of = |ran: &Ran, name| ran.exits(0).metric(name)["agreement"]["n"].as_u64().unwrap();
    assert_eq!([rows_of(&ran, "preference"), rows_of(&ran, "exact_match")], [5, 2]);
    project.edit_suite("preference: {rubric: r}, ", "");
    assert_eq!(rows_of(&project.run(), "exact_match"), 7);

    let ran = labelled(&judge, METRIC, &rows).evalgate(&["check"]);
    ran.exits(2).says("`other` is missing").says("labels.csv:7");
}

#[test]
fn label_asks_about_each_output_that_differs_and_hides_which_is_new() {
    let project = accepted(&Server::new(fair), "metrics: {preference: {rubric: Which is better}}");
    project.edit_suite("outputs: full", "outputs: full\ncalibration: data/l.csv");
    let export = ["label", "s", "--export", "evals/data/l.csv"];
    project.evalgate(&export).exits(2).says("outputs that differ from the baseline's");
    answer(&project, "++++++++==").evalgate(&export).exits(0).says("8 rows");

    let mut reader = csv::Reader::from_path(project.path("evals/data/l.csv")).unwrap();
    let header = reader.headers().unwrap().clone();
    let [output, label] =
        ["output", "label.preference"].map(|name| header.iter().position(|it| it == name).unwrap());
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&header).unwrap();
    for row in reader.records().map(Result::unwrap) {
        let word = if row[output].ends_with('+') { "yes" } else { "no" };
        writer
            .write_record(
                row.iter().enumerate().map(|(at, it)| if at == label { word } else { it }),
            )
            .unwrap();
    }
    let ran = project.write("evals/data/l.csv", writer.into_inner().unwrap()).run();
    // κ is 1 only if the new output came first in some rows, and second in others.
    let found = &ran.metric("preference")["agreement"];
    assert_eq!((&found["n"], &found["kappa"]), (&json!(8), &json!(1.0)));
}
