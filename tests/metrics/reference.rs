//! Public data, against the figures of sacreBLEU, rouge-score, scipy and scikit-learn.

use serde_json::{Value, json};

use crate::project;
use crate::support::{Ran, assert_near, reference_json, reference_rows};

fn translations(metrics: &str, output: &str, expected: &str) -> Ran {
    let case = |pair: Value| json!({"id": pair["id"], "input": pair["id"], "output": pair[output], "expected": pair[expected]});
    project(metrics, "dataset", reference_rows("data/text/pairs.jsonl").into_iter().map(case))
        .run_and_accept()
}

#[test]
#[ignore = "reads the reference data"]
fn bleu_is_that_of_sacrebleu() {
    let metrics = "{bleu: {}, lowercase: {use: bleu, lowercase: true}, \
        tokenize_none: {use: bleu, tokenize: none}, tokenize_intl: {use: bleu, tokenize: intl}}";
    let ran = translations(metrics, "candidate", "reference");
    assert_eq!(ran.exits(0).value("bleu"), 0.434257);
    let expected = reference_json("data/text/expected.json");
    for name in ["lowercase", "tokenize_none", "tokenize_intl"] {
        let wanted = &expected["corpus_bleu"][name];
        assert_near(&wanted["score"], 100.0 * ran.value(name), 1e-4);
        let settings =
            ran.metric(name)["signature"].as_str().unwrap().trim_start_matches("bleu v1 ");
        assert_eq!(wanted["signature"], format!("nrefs:1|{settings}|version:2.6.0"));
    }
    for pair in reference_rows("data/text/expected-per-pair.jsonl") {
        let score = &ran.case(&pair["id"].to_string())["scores"]["bleu"];
        assert_near(score, pair["bleu"]["score"].as_f64().unwrap() / 100.0, 1e-6);
    }
    assert_eq!(translations("[bleu]", "reference", "candidate").value("bleu"), 0.434781);
}

#[test]
#[ignore = "reads the reference data"]
fn rouge_of_each_ascii_pair_is_that_of_rouge_score() {
    let mut metrics = json!({});
    for name in ["rouge1", "rouge2", "rougeL"] {
        for (group, stem) in [("rouge", false), ("rouge_stemmed", true)] {
            for measure in ["precision", "recall", "f"] {
                metrics[format!("{group}-{name}-{}", &measure[..1])] =
                    json!({"use": name, "stem": stem, "measure": measure});
            }
        }
    }
    let ran = translations(&metrics.to_string(), "candidate", "reference");
    let mut compared = 0;
    let expected = reference_rows("data/text/expected-per-pair.jsonl");
    for (pair, expected) in reference_rows("data/text/pairs.jsonl").iter().zip(expected) {
        if !pair.to_string().is_ascii() {
            continue;
        }
        for (name, score) in ran.case(&pair["id"].to_string())["scores"].as_object().unwrap() {
            let wanted = name.split('-').fold(&expected, |value, key| &value[key]);
            assert_near(score, wanted.as_f64().unwrap(), 1e-6);
            compared += 1;
        }
    }
    assert_eq!(compared, 18 * 470);
}

const COMPARING: &str =
    "[exact_match, token_f1, guarded_f1, contains, bleu, rouge1, rouge2, rougeL]";

/// All of [`COMPARING`], under the reference's normaliser.
fn comparing(key: &str, rows: impl IntoIterator<Item = Value>) -> Ran {
    project(&format!("{COMPARING}\nnormalise: squad"), key, rows).run()
}

/// Checks that the manual's row for `metric` has these cells.
#[track_caller]
fn assert_documented(metric: &str, cells: String) {
    let mut rows = include_str!("../../docs/how/reference-data.md").lines();
    assert!(
        rows.any(|row| row.starts_with(&format!("| `{metric}` |")) && row.contains(&cells)),
        "docs/how/reference-data.md lacks {cells} for `{metric}`"
    );
}

#[test]
#[ignore = "reads the reference data"]
fn agreement_with_people_is_that_of_scipy_and_scikit_learn() {
    let row = |row: Value| json!({"expected": row["answer"], "output": row["prediction"], "label": row["human"]});
    let rows = reference_rows("data/open-qa/expected-judged-answers.jsonl").into_iter().map(row);
    let ran = comparing("calibration", rows);
    ran.exits(0);
    let expected = &reference_json("data/open-qa/expected.json")["judged_answers"];
    for (metric, figure, wanted) in [
        ("exact_match", "spearman", &expected["em"]["spearman"]),
        ("exact_match", "kappa", &expected["em"]["kappa"]),
        ("token_f1", "spearman", &expected["f1"]["spearman_f1_rounded_to_9_places"]),
        ("token_f1", "kappa", &expected["f1"]["kappa_f1_rounded_ge_0.5"]),
    ] {
        assert_near(&ran.metric(metric)["agreement"][figure], wanted.as_f64().unwrap(), 1e-6);
    }
    for (name, metric) in ran.suite()["metrics"].as_object().unwrap() {
        assert_eq!(metric["agreement"]["n"], 1490);
        let [spearman, kappa] =
            ["spearman", "kappa"].map(|key| metric["agreement"][key].as_f64().unwrap());
        assert_documented(name, format!("| {spearman:.3} | {kappa:.3} |"));
    }
}

#[test]
#[ignore = "reads the reference data"]
fn overlap_metrics_fail_on_negation_pairs() {
    let items = reference_json("data/negation/critical_id8_negation.flores.json");
    let pair = |item: &Value| json!({"reference": item["mt_sent"], "paraphrase": item["eng_sent"], "flipped": item["pert_sent"]});
    let ran = comparing("minimal_pairs", items.as_array().unwrap().iter().map(pair));
    assert!(ran.exits(1).failed().contains(&"s::minimal_pairs::rougeL"));
    let expected = &reference_json("data/negation/expected.json")["negation"]["vs_mt"];
    for (metric, theirs) in
        [("rougeL", "rougeL_f"), ("bleu", "sentence_bleu"), ("token_f1", "token_f1")]
    {
        assert_eq!(
            ran.metric(metric)["minimal_pairs"]["separated"],
            expected[theirs]["paraphrase_higher"],
            "{metric}"
        );
    }
    for (name, metric) in ran.suite()["metrics"].as_object().unwrap() {
        let pairs = &metric["minimal_pairs"];
        assert_eq!(pairs["total"], 500);
        assert_documented(name, format!("| {} | {} |", pairs["separated"], pairs["fooled"]));
    }
}
