//! What a labelled row may be about, and what is said of one that is wrong.

use serde_json::{Value, json};

use crate::mock::*;
use crate::server::{Asked, Response, Server};
use crate::support::Project;

const TWO: &str = "metrics: {right: {use: judge, rubric: Right}, tone: {use: judge, rubric: Kind}}";
const SENTENCE: &str = "metrics: {assertions: {min_agreement: 0.5}}\nassert: [rubric: Is kind]";

/// Any sentence holds of an output without `not`.
pub fn on_sentences(asked: &Asked) -> Response {
    match texts(asked, "criterion").is_empty() {
        true => literal(asked),
        false => grade(u32::from(!texts(asked, "output").concat().contains("not"))),
    }
}

fn labelled(server: &Server, keys: &str, file: &str, rows: &str) -> Project {
    let project = suite(server, &format!("{keys}\ncalibration: data/{file}"), numbered(1));
    project.write(&format!("evals/data/{file}"), rows);
    project
}

fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn a_map_and_columns_give_each_metric_its_own_labels() {
    let server = Server::new(literal);
    let as_map = lines([
        json!({"output": "a", "label": {"right": "yes", "tone": false}}),
        json!({"output": "not b", "label": {"right": "no", "tone": null}}),
        json!({"output": "not c", "label": "yes"}),
        json!({"output": "d", "label": {"tone": "skip"}}),
    ]);
    let as_columns =
        "output;Label.right;LABEL.TONE;label\na;Y;FALSE;\nnot b;n;;\nnot c;;;yes\nd;;;\n";
    for (file, rows) in [("l.jsonl", as_map.as_str()), ("l.csv", as_columns)] {
        let ran = labelled(&server, TWO, file, rows).run();
        let counts = |metric: &str| {
            let found = &ran.exits(0).metric(metric)["agreement"];
            ["true_positive_rate", "true_negative_rate"].map(|rate| {
                [&found[rate]["agreed"], &found[rate]["n"]].map(|it| it.as_u64().unwrap())
            })
        };
        assert_eq!(
            (counts("right"), counts("tone")),
            ([[1, 2], [1, 1]], [[0, 1], [0, 1]]),
            "{file}"
        );
    }
}

#[test]
fn the_labels_of_an_edited_sentence_are_stale_and_test_nothing() {
    let server = Server::new(on_sentences);
    let row = |output, label| json!({"rubric": "Is kind", "output": output, "label": label});
    let rows = lines([row("a", "yes"), row("not b", "no"), row("not c", "yes")]);
    let project = labelled(&server, SENTENCE, "l.jsonl", &rows);
    let ran = project.run();
    let found = &ran.exits(0).never_says("stale").metric("assertions")["agreement"];
    assert_eq!((&found["n"], &found["disagreements"][0]["rubric"]), (&json!(3), &json!("Is kind")));

    let ran = project.edit_suite("Is kind", "Is very kind").run();
    assert_eq!(ran.failed(), ["s::agreement::assertions"]);
    ran.says("3 labels are stale, as no assertion has the sentence `Is kind`");
    ran.says("l.jsonl:1`, `evals/data/l.jsonl:2`, `evals/data/l.jsonl:3`");
    assert_eq!(ran.metric("assertions")["agreement"]["n"], 0);
}

#[test]
fn the_judge_is_shown_a_rows_calls_and_earlier_turns() {
    let server = Server::new(on_sentences);
    let row = json!({
        "rubric": "Is kind", "input": "And now?", "earlier_turns": "user: Hello", "output": "a",
        "tool_calls": [{"name": "find", "arguments": {"id": 7}}], "label": "yes",
    });
    labelled(&server, SENTENCE, "l.jsonl", &lines([row])).evalgate(&["run", "--agreement"]);
    let [asked] = &server.asked()[..] else { panic!("{} calls", server.count()) };
    assert!(user(asked).contains("user: Hello") && user(asked).contains(r#"find({"id":7})"#));
}

#[test]
fn a_suite_without_its_first_label_is_measured_and_fails_its_agreement() {
    let server = Server::new(on_sentences);
    for (keys, metric) in [(JUDGE, "judge"), ("assert: [rubric: Is kind]", "assertions")] {
        let project = suite(&server, &format!("{keys}\ncalibration: data/l.csv"), numbered(1));
        for rows in [None, Some(""), Some("output,label\n"), Some("output,label\na,\n")] {
            rows.into_iter().for_each(|rows| _ = project.write("evals/data/l.csv", rows));
            let ran = project.run();
            assert_eq!(ran.exits(1).failed(), [format!("s::agreement::{metric}")]);
            assert_eq!(ran.says("evalgate label evals/s.yaml").value(metric), 1.0);
        }
    }
}

#[test]
fn a_misspelt_file_fails_beside_one_that_has_labels() {
    let server = Server::new(literal);
    let project = labelled(&server, JUDGE, "l.csv", "output,label\na,yes\nnot b,no\n");
    project.run().exits(0);
    let ran = project.edit_suite("data/l.csv", "[data/l.csv, data/l.cvs]").run();
    assert_eq!(ran.says("did you mean `l.csv`?").failed(), ["s::agreement::judge"]);
    let unjudged = project.edit_suite(JUDGE, "metrics: [exact_match]").run();
    unjudged.exits(2).says("there is no file `evals/data/l.cvs`");
}

#[test]
fn a_label_that_cannot_be_used_is_refused_at_its_row() {
    let server = Server::new(literal);
    let keys = "metrics: {tone: {use: judge, rubric: Kind}, max_words: {value: 9}}\nassert: [contains: '0']";
    for (rows, line, words) in [
        ("output,label\na,yes\nb,maybe\n", 3, "`yes`, `no` or a number as the label"),
        ("output,label.tone\na,yes\nb,no\nc,7\n", 4, "this label is 7, and the others of `tone`"),
        ("output,label.tome\na,\nb,no\n", 3, "did you mean `tone`?"),
        ("output,label.max_words\na,yes\n", 2, "`max_words`, which labels cannot test"),
        ("output,label.assertions\na,yes\n", 2, "give its sentence under `rubric`"),
    ] {
        let ran = labelled(&server, keys, "l.csv", rows).evalgate(&["check"]);
        ran.exits(2).says(words).says(&format!("l.csv:{line}"));
    }
    let one_class = labelled(&server, keys, "l.csv", "output,label.tone\na,yes\nnot b,yes\n");
    one_class.evalgate(&["run", "--agreement"]).exits(1).says("label both good and bad outputs");
}
