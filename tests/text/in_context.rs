//! `answer_in_context@k`.

use serde_json::{Value, json};

use crate::{run, scores, warnings};

const AT_2: &str = "answer_in_context@2";

fn case(expected: &str, contexts: &[&str]) -> Value {
    json!({"expected": expected, "output": "", "contexts": contexts})
}

#[test]
fn an_answer_counts_when_it_stands_whole_in_one_of_the_first_contexts() {
    let cases = || {
        [
            case("8", &["room 118", "2.8 m"]),
            case("Manning", &["A game.", "Manning's pass"]),
            case("New York", &["He lives in New", "York is old"]),
            case("Oslo", &["Bergen", "Bodø", "Oslo"]),
        ]
    };
    // The suite's `extract` is about outputs, so it changes nothing here.
    let word = run("extract: last_number\nmetrics: [answer_in_context@2]", cases());
    assert_eq!(scores(&word, AT_2), [0.0, 1.0, 0.0, 0.0].map(Some));
    let substring = run("metrics: {answer_in_context@2: {match: substring}}", cases());
    assert_eq!(scores(&substring, AT_2), [1.0, 1.0, 0.0, 0.0].map(Some));
}

#[test]
fn number_words_are_read_in_passages_too() {
    let cases = [case("21", &["twenty-one guns"]), case("one", &["twenty-one guns"])];
    let ran = run("numbers: true\nmetrics: [answer_in_context@2]", cases);
    assert_eq!(scores(&ran, AT_2), [Some(1.0), Some(0.0)]);
}

#[test]
fn no_contexts_score_zero_while_unanswerable_and_yes_no_cases_are_left_out() {
    let cases = [
        case("Oslo", &["Oslo"]),
        case("Oslo", &[]),
        json!({"expected": "Oslo", "output": "Oslo"}),
        case("", &["Oslo"]),
        case("Yes.", &["yes"]),
        case("no", &["no"]),
    ];
    let ran = run("metrics: [answer_in_context@2]", cases);
    assert_eq!(scores(ran.exits(0), AT_2), [Some(1.0), Some(0.0), Some(0.0), None, None, None]);
    assert_eq!(ran.metric(AT_2)["n"], 3);
}

#[test]
fn a_context_without_text_is_an_error_that_says_so() {
    let cases = [case("Oslo", &["Oslo"]), json!({"expected": "Oslo", "contexts": [{"id": "d1"}]})];
    let ran = run("metrics: [answer_in_context@2]", cases);
    ran.exits(1).says("context 1 has an id but no text");
    assert_eq!(ran.value(AT_2), 0.5);
}

#[test]
fn many_short_or_common_answers_get_a_warning_and_a_few_do_not() {
    let with_names = |names: usize| {
        let answers = ["8", "two"].into_iter().chain(std::iter::repeat_n("Oslo", names));
        run("metrics: [answer_in_context@2]", answers.map(|answer| case(answer, &["Oslo"])))
    };
    assert_eq!(warnings(&with_names(3), "2 of 5 cases have an answer so short").len(), 1);
    with_names(20).never_says("so short");
}
