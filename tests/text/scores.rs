//! Outputs against expected answers.

use serde_json::{Value, json};

use crate::support::Project;
use crate::{run, scores, warnings};

fn case(output: &str, expected: impl Into<Value>) -> Value {
    json!({"output": output, "expected": expected.into()})
}

/// Checks rows of output, expected and the score that `metric` gives with `options`.
#[track_caller]
fn check(metric: &str, options: &str, rows: &[(&str, &str, f64)]) {
    let cases = rows.iter().map(|&(output, expected, _)| case(output, expected));
    let ran = run(&format!("metrics: {{{metric}: {{{options}}}}}"), cases);
    let expected: Vec<_> = rows.iter().map(|row| Some(row.2)).collect();
    assert_eq!(scores(&ran, metric), expected, "{rows:?}");
}

#[test]
fn case_articles_and_punctuation_count_only_under_none() {
    check("exact_match", "", &[("The Bengal tiger.", "Bengal tiger", 1.0)]);
    check("exact_match", "normalise: none", &[("The Bengal tiger.", "Bengal tiger", 0.0)]);
    check("token_f1", "", &[("16th century", "the 16th century", 1.0)]);
    check("token_f1", "normalise: none", &[("16th century", "the 16th century", 0.8)]);
}

#[test]
fn a_repeated_token_matches_once() {
    check("token_f1", "", &[("tea tea tea", "tea", 0.5)]);
}

#[test]
fn the_best_answer_counts_in_either_order() {
    let cases = [["Lyon", "Paris"], ["Paris", "Lyon"]].map(|answers| case("Paris", answers));
    let ran = run("metrics: [exact_match, token_f1, guarded_f1, contains]", cases);
    for metric in ["exact_match", "token_f1", "guarded_f1", "contains"] {
        assert_eq!(ran.value(metric), 1.0);
    }
}

#[test]
fn empty_answers_and_choice_letters_match_only_themselves() {
    for metric in ["exact_match", "token_f1", "guarded_f1", "contains"] {
        check(
            metric,
            "",
            &[("", "", 1.0), ("Paris", "", 0.0), ("the", "A", 0.0), ("a.", "A", 1.0)],
        );
    }
}

#[test]
fn composed_and_decomposed_letters_are_equal_under_every_normaliser() {
    for name in ["standard", "squad", "unicode", "none"] {
        check("exact_match", &format!("normalise: {name}"), &[("caf\u{e9}", "cafe\u{301}", 1.0)]);
    }
}

#[test]
fn squad_is_the_scripts_own_rule_with_its_faults() {
    let rows =
        [("25", "2.5", 1.0), ("4", "-4", 1.0), ("C#", "C++", 1.0), ("北京大学", "北京", 0.0)];
    check("token_f1", "normalise: squad", &rows);
}

#[test]
fn each_letter_of_a_script_without_spaces_is_a_token() {
    // Two of 4 + 2, and with their vowel signs six letters of 6 + 12.
    let rows = [("北京大学", "北京", 0.666667), ("กรุงเทพมหานคร", "กรุงเทพ", 0.666667)];
    check("token_f1", "", &rows);
    check("token_f1", "normalize: unicode", &rows);
}

#[test]
fn a_metric_overrides_each_of_the_suites_reading_options() {
    let ran = run(
        "numbers: true
extract: last_number
metrics:
  exact_match:
  digits_only: {use: exact_match, numbers: false}
  whole: {use: token_f1, extract: none}
  strict: {use: token_f1, extract: none, normalise: none}",
        [case("So she has eighteen.", "18")],
    );
    let values = ["exact_match", "digits_only", "whole", "strict"].map(|name| ran.value(name));
    assert_eq!(values, [1.0, 0.0, 0.4, 0.0]);
}

#[test]
fn last_number_warns_of_answers_that_are_no_numbers() {
    let cases = [case("2.50", "2.5"), case("Paris", "Paris"), case("no idea", "")];
    let ran = run("extract: last_number\nmetrics: [exact_match]", cases);
    assert_eq!(scores(&ran, "exact_match"), [1.0, 0.0, 1.0].map(Some));
    assert_eq!(warnings(&ran, "has no number: case `c1`").len(), 1);
}

#[test]
fn a_bad_pattern_pointer_or_value_is_a_load_error_with_its_line() {
    for (settings, said) in [
        ("extract: {regex: '(a'}\nmetrics: [exact_match]", "unclosed group"),
        ("metrics: {exact_match: {extract: {pointer: answer}}}", "`/answer`"),
        ("metrics: {contains: {value: ' '}}", "`value` is blank"),
        ("metrics: {answer_in_context@1: {extract: last_number}}", "unknown key `extract`"),
    ] {
        let suite = format!("cases: [{{input: q, expected: a, output: a}}]\n{settings}");
        Project::with_suite(&suite).evalgate(&["run"]).exits(2).says(said).says("s.yaml:2");
    }
}

#[test]
fn contains_looks_for_an_expected_answer_at_word_edges() {
    let rows = |inside: f64| [("It is the Port 8.", "port 8", 1.0), ("port 80", "port 8", inside)];
    check("contains", "", &rows(0.0));
    check("contains", "match: substring", &rows(1.0));
    check("contains", "negate: true", &[("Oslo", "Oslo", 0.0), ("Bergen", "Oslo", 1.0)]);
}

#[test]
fn contains_looks_for_a_value_with_its_punctuation() {
    check("contains", "value: C++", &[("in c++20", "", 1.0), ("in C", "", 0.0)]);
    check("contains", "value: C++, normalise: none", &[("C++", "", 1.0), ("c++", "", 0.0)]);
    check("contains", "value: cat, match: word", &[("A cat.", "", 1.0), ("concat", "", 0.0)]);
    check("contains", "value: as an AI, negate: true", &[("As an\nAI", "", 0.0), ("AI", "", 1.0)]);
    check("contains", "value: 8, extract: last_number", &[("8.0", "", 1.0), ("18", "", 0.0)]);
}

#[test]
fn a_negated_check_does_not_pass_a_reply_without_an_output() {
    let cases = [json!({"output": "fine"}), json!({"contexts": ["a passage"]})];
    let ran = run("metrics: {contains: {value: sorry, negate: true}}", cases);
    assert_eq!(scores(ran.exits(1), "contains"), [Some(1.0), Some(0.0)]);
    assert_eq!(ran.suite()["errors"], 1);
}

#[test]
fn the_last_number_is_read_through_latex() {
    let rows = [
        (r"\boxed{\$7{,}400}", "7400", 1.0),
        (r"7,\!400", "400", 0.0),
        (r"7\,400", "7,400", 1.0),
        (r"-\$8", "8", 0.0),
        (r"-\$8", "−8", 1.0),
        (r"\frac{3}{4}", "3/4", 1.0),
        ("3/4", r"\dfrac34", 1.0),
        ("36 m^2", "36", 1.0),
    ];
    check("exact_match", "extract: last_number", &rows);
}
