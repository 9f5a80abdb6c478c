//! Each metric under a threshold, against a baseline, and on minimal pairs.

use serde_json::{Value, json};

use crate::{ROWS, project};

const SENTENCE: &str = "the server listens on port 8080";

/// A metric, its options, other options, what is expected, a right output and one that scores 0.
const METRICS: &[[&str; 6]] = &[
    ["bleu", "", "lowercase: true", SENTENCE, SENTENCE, "nobody here knows anything about that"],
    ["rouge1", "", "stem: true", SENTENCE, SENTENCE, "no idea"],
    ["rouge2", "", "measure: recall", SENTENCE, SENTENCE, "port the"],
    ["rougeL", "", "extract: last_number", SENTENCE, SENTENCE, "no idea"],
    [
        "entity_f1",
        "",
        "normalise: none",
        r#"{"LOC": "Oslo"}"#,
        r#"[["Oslo", "LOC"]]"#,
        r#"{"PER": "Oslo"}"#,
    ],
    ["slot_f1", "", "numbers: true", r#"{"port": 8080}"#, r#"{"port": 8080}"#, "port 8080"],
    ["regex", "value: port", "value: Port", SENTENCE, SENTENCE, "no idea"],
    ["max_words", "value: 1", "value: 1, negate: true", SENTENCE, "8080", SENTENCE],
    #[cfg(feature = "json-schema")]
    ["json_schema", "value: {type: object}", "value: {type: array}", SENTENCE, "{}", "[]"],
    ["citations", "", "pages: [faq]", SENTENCE, "8080 [network]", "8080 [faq]"],
    ["refusal", "", "phrases: [pass]", SENTENCE, SENTENCE, "I don't know."],
];

fn cases<'a>(expected: &'a str, output: impl Fn(usize) -> &'a str) -> impl Iterator<Item = Value> {
    (0..40).map(move |n| {
        json!({"input": format!("q{n}"), "expected": expected, "output": output(n), "contexts": [{"id": "network"}]})
    })
}

#[test]
#[ignore = "takes seconds"]
fn each_metric_holds_when_unchanged_and_fails_when_a_quarter_turns_wrong() {
    for [name, options, _, expected, right, wrong] in METRICS {
        let project = project(
            &format!("{{{name}: {{min: 0.9, {options}}}}}"),
            "dataset",
            cases(expected, |_| right),
        );
        assert_eq!(project.run_and_accept().exits(0).value(name), 1.0, "{name}");
        assert_eq!(project.run().exits(0).verdict(name), "held");

        project.write_rows(
            &format!("evals/{ROWS}"),
            cases(expected, |n| if n < 10 { wrong } else { right }),
        );
        let ran = project.run();
        assert_eq!(
            ran.exits(1).failed(),
            [format!("s::threshold::{name}"), format!("s::regression::{name}")]
        );
        assert_eq!(ran.verdict(name), "regressed");
        // What is not JSON misses 10 and adds nothing: 60 / 70.
        assert_eq!(ran.value(name), if *name == "slot_f1" { 0.857143 } else { 0.75 }, "{name}");
    }
}

#[test]
fn a_changed_option_makes_the_baseline_incomparable() {
    for [name, options, other_options, expected, right, _] in METRICS {
        let project =
            project(&format!("{{{name}: {{{options}}}}}"), "dataset", cases(expected, |_| right));
        let before = project.run_and_accept();
        project.write(
            "evals/s.yaml",
            format!("metrics: {{{name}: {{{other_options}}}}}\ndataset: {ROWS}"),
        );
        let after = project.run();
        assert_ne!(before.metric(name)["signature"], after.metric(name)["signature"]);
        assert!(after.exits(1).failed().contains(&format!("s::regression::{name}").as_str()));
        assert!(after.metric(name)["regression"]["delta"].is_null(), "{name}");
    }
}

#[test]
fn a_case_without_a_reply_scores_0_on_each_metric_and_lowers_it() {
    for [name, options, other_options, expected, right, _] in METRICS {
        let metrics = format!("{{{name}: {{{options}}}, other: {{use: {name}, {other_options}}}}}");
        let project = project(&metrics, "dataset", []);
        project.write(
            "evals/s.yaml",
            format!(
                "metrics: {metrics}\ndataset: {ROWS}\ntarget: {{recorded: data/replies.jsonl}}"
            ),
        );
        project.write_rows(
            &format!("evals/{ROWS}"),
            ["a", "b"].map(|id| json!({"id": id, "input": id, "expected": expected})),
        );
        project.write_rows(
            "evals/data/replies.jsonl",
            [json!({"id": "a", "output": right, "contexts": [{"id": "network"}]})],
        );
        let ran = project.run();
        assert!(ran.exits(1).failed().contains(&"s::run"));
        assert_eq!(ran.case("b")["scores"], json!({*name: 0.0, "other": 0.0}));
        assert!(ran.value(name) < 0.67, "{name}");
    }
}

#[test]
fn a_bleu_regression_is_judged_on_the_corpus_and_not_on_a_mean_of_sentences() {
    let words =
        |letter: char, count| (0..count).map(|n| format!("{letter}{n} ")).collect::<String>();
    // Thirty sentences of four words turn right, and ten of a hundred turn wrong.
    let rows = |long_are_right: bool| {
        (0..40).map(move |n| {
            let length = if n < 10 { 100 } else { 4 };
            let letter = if (n < 10) == long_are_right { 'a' } else { 'z' };
            json!({"input": n, "expected": words('a', length), "output": words(letter, length)})
        })
    };
    let project = project("[bleu, rouge1]", "dataset", rows(true));
    project.run_and_accept().exits(0);
    let ran = project.write_rows(&format!("evals/{ROWS}"), rows(false)).run();
    // Each sentence scores 0 or 1 on both metrics, so `rouge1` is the mean of sentence BLEU.
    assert_eq!([ran.verdict("bleu"), ran.verdict("rouge1")], ["regressed", "improved"]);
    let corpus = |right: [f64; 4]| {
        (right[0] / 1120.0 * right[1] / 1080.0 * right[2] / 1040.0 * right[3] / 1000.0).powf(0.25)
    };
    let delta = corpus([120.0, 90.0, 60.0, 30.0]) - corpus([1000.0, 990.0, 980.0, 970.0]);
    crate::support::assert_near(&ran.metric("bleu")["regression"]["delta"], delta, 2e-6);
}

#[test]
fn a_minimal_pair_fools_the_overlap_metrics_and_passes_over_the_checks() {
    let pair = json!({
        "reference": "Backups are encrypted with your key",
        "paraphrase": "Your key is used to encrypt backups",
        "flipped": "Backups are not encrypted with your key",
    });
    let metrics = "{bleu: {}, rouge1: {}, rouge2: {}, rougeL: {max_fooled: 1}, max_words: {value: 3}, slot_f1: {}}";
    let ran = project(metrics, "minimal_pairs", [pair]).run();
    assert_eq!(
        ran.exits(1).failed(),
        ["bleu", "rouge1", "rouge2"].map(|name| format!("s::minimal_pairs::{name}"))
    );
    assert_eq!(ran.metric("rougeL")["minimal_pairs"]["fooled"], 1);
    ran.never_says("minimal_pairs::max_words").never_says("minimal_pairs::slot_f1");
}
