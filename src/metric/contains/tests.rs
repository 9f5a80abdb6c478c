use crate::case::{Case, Part, Reply};
use crate::metric::Role;
use crate::metric::testing::{expecting, metric, score, try_metric};

fn passes(options: &str, output: &str, expected: &str) -> bool {
    score(&*metric("contains", options), &expecting(&[expected]), &Reply::new(output)) == 1.0
}

#[test]
fn a_value_keeps_its_punctuation_and_may_end_inside_a_word() {
    assert!(passes("value: C++", "It is in c++17.", ""));
    assert!(!passes("value: C++", "It is in C.", ""));
    assert!(passes("value: port", "Ports.", "") && !passes("value: port", "Export it.", ""));
}

#[test]
fn an_expected_answer_or_a_number_must_stand_alone() {
    assert!(passes("", "The port is open.", "port") && !passes("", "Export it.", "port"));
    let number = "{value: '42', extract: last_number}";
    assert!(passes(number, "It is 42.", "") && !passes(number, "It is 142.", ""));
}

#[test]
fn a_blank_value_is_refused() {
    let refused = try_metric("contains", "value: ' '").err().unwrap();
    assert!(refused.to_string().contains("`value` is blank"));
}

#[test]
fn a_case_without_an_answer_is_pointed_to_value() {
    let case = Case { expected: None, ..expecting(&["a"]) };
    assert!(metric("contains", "").admit(&case).unwrap_err().help.ends_with("to look for"));
}

#[test]
fn only_a_failure_says_what_the_output_holds_or_lacks() {
    let note = |options, output| {
        metric("contains", options)
            .score(&expecting(&["a"]), &Reply::new(output))
            .unwrap()
            .note
            .map(|it| it.to_string())
    };
    assert_eq!(note("value: key", "a key"), None);
    assert_eq!(note("value: key", "a door").unwrap(), "the output lacks `key`");
    assert_eq!(note("{value: key, negate: true}", "a key").unwrap(), "the output holds `key`");
}

#[test]
fn it_judges_answers_only_while_it_looks_for_them() {
    let [plain, negated, valued] =
        ["", "negate: true", "value: x"].map(|options| metric("contains", options));
    assert!(plain.is_binary() && plain.role() == Role::Answer);
    assert_eq!([negated.role(), valued.role()], [Role::Reads(Part::Output); 2]);
}
