//! `macro_f1`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Project, assert_near, reference, reference_json};
use crate::{ROWS, project};

const SNAPSHOT: &str = "evals/snapshots/s.snap";
const BOTH: &str = "{macro_f1: , weighted: {use: macro_f1, average: weighted}}";

fn row(id: usize, expected: &str, output: &str) -> Value {
    json!({"id": format!("c{id:03}"), "input": id, "expected": expected, "output": output})
}

/// 200 cases of 12 labels, of which `Fraud` has two, whose output is `fraud`.
fn tickets(fraud: &str) -> Vec<Value> {
    let common = |id: usize| format!("label-{}", id % 11);
    (0..200)
        .map(|id| if id < 2 { row(id, "Fraud", fraud) } else { row(id, &common(id), &common(id)) })
        .collect()
}

fn set(project: &Project, rows: impl IntoIterator<Item = Value>) -> &Project {
    project.write_rows(&format!("evals/{ROWS}"), rows)
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn hint3_scores_as_in_scikit_learn() {
    for (system, expected) in reference_json("data/labels/expected.json").as_object().unwrap() {
        let path = json!(reference(&format!("data/labels/{system}_curekart.csv")));
        let columns = "{input: sentence, expected: label, output: predicted_node}";
        let suite = format!("metrics: {BOTH}\ndataset: {{path: {path}, columns: {columns}}}");
        let ran = Project::with_suite(&suite).run_and_accept();
        assert_eq!(ran.exits(0).metric("macro_f1")["value"], expected["macro"]);
        assert_eq!(ran.metric("weighted")["value"], expected["weighted"]);
        let (ours, theirs) = (&ran.metric("macro_f1")["by_type"], &expected["by_label"]);
        assert_eq!(ours.as_object().unwrap().len(), 22);
        for (label, figures) in theirs.as_object().unwrap() {
            for (name, figure) in figures.as_object().unwrap() {
                assert_near(&ours[label][name], figure.as_f64().unwrap(), 1e-6);
            }
        }
    }
}

#[test]
fn both_averages_follow_their_definition_on_random_labels() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..6 {
        let (labels, cases) = (random.u8(1..7), random.usize(1..40));
        let pairs: Vec<_> =
            (0..cases).map(|_| (random.u8(..labels), random.u8(..=labels))).collect();
        let count =
            |is: &dyn Fn(&(u8, u8)) -> bool| pairs.iter().filter(|it| is(it)).count() as f64;
        let expected: BTreeSet<u8> = pairs.iter().map(|it| it.0).collect();
        let (mut mean, mut weighted) = (0.0, 0.0);
        for &label in &expected {
            let (wanted, given) = (count(&|it| it.0 == label), count(&|it| it.1 == label));
            let f1 = 2.0 * count(&|it| *it == (label, label)) / (wanted + given);
            mean += f1 / expected.len() as f64;
            weighted += f1 * wanted / cases as f64;
        }
        let rows =
            pairs.iter().enumerate().map(|(id, it)| row(id, &it.0.to_string(), &it.1.to_string()));
        let ran = project(BOTH, "regression: off\ndataset", rows).run();
        assert_near(&ran.metric("macro_f1")["value"], mean, 1e-6);
        assert_near(&ran.metric("weighted")["value"], weighted, 1e-6);
    }
}

#[test]
fn losing_a_rare_label_fails_where_accuracy_holds() {
    let project = project("[exact_match, macro_f1]", "dataset", tickets("fraud"));
    project.run_and_accept().exits(0);
    project.run().exits(0);
    let ran = set(&project, tickets("label-3")).run();
    assert_eq!(ran.exits(1).failed(), ["s::regression::macro_f1"]);
    ran.says("the label Fraud is lost: F1 1.000 → 0.000, with 2 of its 2 taken for label-3");
    // `label-3` has 18 cases, and is given to two more.
    assert_near(&ran.metric("macro_f1")["value"], (10.0 + 36.0 / 38.0) / 12.0, 1e-6);
    // A resample shows the loss unless it lacks both cases.
    assert_near(&ran.metric("macro_f1")["regression"]["p_worse"], 1.0 - 0.99_f64.powi(200), 0.015);
    let confusions = json!([{"given": "label-3", "cases": 2.0}]);
    let fraud = json!({"precision": 0.0, "recall": 0.0, "f1": 0.0, "expected": 2.0, "delta": -1.0, "confusions": confusions});
    assert_eq!(ran.metric("macro_f1")["by_type"]["Fraud"], fraud);

    let proposal = format!("{SNAPSHOT}.new");
    project.evalgate(&["compare", SNAPSHOT, &proposal]).exits(1).says("the label fraud is lost");
    let page = project.evalgate(&["run", "--format", "html"]);
    page.says("Confusion matrix").says(r#"title="Fraud: 2 of 2 given label-3""#);
}

#[test]
fn a_label_that_is_lost_within_the_margin_gets_a_warning() {
    let project = project("{macro_f1: {regression: {margin: 0.2}}}", "dataset", tickets("fraud"));
    project.run_and_accept().never_says("is now missed");
    let ran = set(&project, tickets("no idea")).run();
    ran.exits(0).says("the label `Fraud` is now missed in all of its 2 cases");
    assert_eq!(ran.metric("macro_f1")["by_type"]["Fraud"]["confusions"][0]["given"], Value::Null);
}

#[test]
#[ignore = "takes seconds"]
fn branches_that_each_add_a_label_merge_and_a_branch_cannot_accept_a_loss() {
    let mut rows = tickets("fraud");
    // This output is no label until a case expects it.
    rows[100]["output"] = "legal".into();
    let project = project("[macro_f1]", "dataset", rows);
    project.edit_suite(ROWS, "data/*.jsonl").run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    for (label, id) in [("legal", "a"), ("press", "z")] {
        project.git(&["checkout", "-q", "-b", label, "main"]);
        let case = json!({"id": id, "input": label, "expected": label, "output": label});
        project.write_rows(&format!("evals/data/{label}.jsonl"), [case]).run_and_accept().exits(0);
        project.commit().evalgate(&["run", "--against", "main"]).exits(0);
    }
    let ran = project.git(&["merge", "-q", "--no-edit", "legal"]).run();
    assert_near(&ran.exits(0).metric("macro_f1")["by_type"]["legal"]["precision"], 0.5, 0.0);
    assert!(!project.has(&format!("{SNAPSHOT}.new")));

    set(&project, tickets("label-3")).run_and_accept().exits(0);
    project
        .commit()
        .evalgate(&["run", "--against", "main"])
        .exits(1)
        .says("the label Fraud is lost");
}

#[test]
#[ignore = "takes seconds"]
fn under_auto_a_lost_label_fails_and_sampling_does_not() {
    let project = Project::with_suite(
        "target: {recorded: replies.jsonl}\ndataset: cases.jsonl\nrun: {repeats: auto}\nmetrics: [macro_f1]",
    );
    let case =
        |it: Value| json!({"id": it["id"], "input": it["input"], "expected": it["expected"]});
    project.write_rows("evals/cases.jsonl", tickets("").into_iter().map(case));
    let sample = |seed, fraud| {
        let mut random = fastrand::Rng::with_seed(seed);
        let reply = |it: Value| {
            let slip = json!(format!("label-{}", random.usize(..11)));
            json!({"id": it["id"], "output": if random.f64() < 0.1 { &slip } else { &it["output"] }})
        };
        project.write_rows("evals/replies.jsonl", (0..8).flat_map(|_| tickets(fraud)).map(reply))
    };
    sample(0, "fraud").run_and_accept().exits(0);
    (1..4).for_each(|seed| _ = sample(seed, "fraud").run().exits(0));
    let ran = sample(4, "label-3").run();
    ran.exits(1).says("the label Fraud is lost");
    // The default of `false_alarms`.
    assert!(ran.metric("macro_f1")["regression"]["p_chance"].as_f64().unwrap() <= 0.02);
}

#[test]
fn symbols_tell_labels_apart_and_an_error_is_a_miss() {
    let rows = [("C", "C++"), ("C++", "**c++**."), ("A", "a"), ("+", "-"), ("-", "-")];
    let rows = rows.iter().enumerate().map(|(id, it)| row(id, it.0, it.1));
    let errored = json!({"id": "errored", "input": "x", "expected": "A"});
    let ran = project("[macro_f1]", "regression: off\ndataset", rows.chain([errored])).run();
    // `C` and `+` score 0, and each of the others 2/3.
    assert_near(&ran.metric("macro_f1")["value"], 2.0 / 5.0, 1e-6);
}

#[test]
fn a_snapshot_keeps_no_output_that_it_should_not_and_scores_the_same() {
    let long = "a label whose name is much longer than any that a snapshot would keep";
    let rows = [
        row(0, "billing", "my secret"),
        row(1, "billing", long),
        row(2, long, long),
        row(3, long, "billing"),
    ];
    for (outputs, is_kept) in [("excerpt", true), ("none", false)] {
        let project = project("[macro_f1]", &format!("outputs: {outputs}\ndataset"), rows.clone());
        assert_eq!(project.run_and_accept().metric("macro_f1")["by_type"][long]["precision"], 0.5);
        assert_eq!(project.read(SNAPSHOT).contains("secret"), is_kept);
        assert_eq!(project.run().exits(0).metric("macro_f1")["regression"]["baseline"], 0.25);
    }
}

#[test]
fn cases_that_are_no_labels_are_refused_or_warned_of() {
    let check = |rows: Vec<Value>| project("[macro_f1]", "dataset", rows).evalgate(&["check"]);
    check(vec![json!({"input": 1, "expected": ["a", "b"], "output": "a"})])
        .exits(2)
        .says("has 2 expected answers, not one label");
    check((0..2_001).map(|id| row(id, &format!("text {id}"), "")).collect())
        .exits(2)
        .says("2,001 different labels");
    check(vec![row(0, "yes", ""), row(1, "Yes", ""), row(2, "yes?", "")])
        .exits(0)
        .says("takes `Yes` and `yes?` for one label");
}
